// The project's other settings, and the look of the page.

import { html } from "../../../explain/views/elements.js";
import { type Option, labelled, select } from "../dom";
import { recall, remember } from "../project/storage";
import type { Page, Panel } from "./panel";
import { choice, text, withDefault } from "./setting";

export function settingsPanel({ workspace, runner }: Page): Panel {
  /** A choice of the look is the reader's own, and no part of a project. The style sheet finds it on the root element. */
  const look = (name: string, title: string, options: Option[]): HTMLElement => {
    const apply = (value: string): void => {
      document.documentElement.dataset[name] = value;
      runner.console.restyle();
    };
    apply(recall(name) ?? "");
    return labelled(select(title, options, recall(name) ?? "", (value) => (remember(name, value), apply(value))));
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => runner.console.restyle());
  const element = html(
    "div",
    { class: "scroll settings" },
    html("h2", {}, "This project"),
    choice(workspace, "check", "Checks", [["", "the calling convention"], ["all", "all, which is slower"], ["off", "none"]]),
    choice(workspace, "violations", "At a violation", [["", "warn, and go on"], ["pause", "pause"]], { affectsRun: false }),
    choice(workspace, "dialect", "Dialect", withDefault(["auto", "mars", "spim", "gnu"])),
    text(workspace, "files", "Files to link", "automatic, or main.s, util.s"),
    text(workspace, "arguments", "Arguments", 'first "and second"'),
    text(workspace, "flags", "More flags", "--strict --cpu my.toml"),
    html("h2", {}, "This browser"),
    look("theme", "Theme", [["", "as the system"], "light", "dark"]),
    look("size", "Text size", [["", "normal"], "large", "projector"]),
  );
  return { name: "Settings", element };
}
