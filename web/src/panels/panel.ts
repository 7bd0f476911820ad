// The panels beside the editor, behind their tabs. Only the open one is kept up to date.

import { html } from "../../../explain/views/elements.js";
import { arrowKeys, byId } from "../dom";
import type { Editor } from "../editor/editor";
import type { Reference, View, Wants } from "../engine/protocol";
import { recall, remember } from "../project/storage";
import type { Workspace } from "../project/workspace";
import type { Runner } from "../run/runner";

/** The parts of the page that a panel may use. */
export interface Page {
  workspace: Workspace;
  editor: Editor;
  runner: Runner;
  reference: Reference;
}

export interface Panel {
  name: string;
  element: HTMLElement;
  /** A wide panel takes the room of the registers too, and the widest some of the editor's. */
  width?: "wide" | "widest";
  /** What it needs in a view, beyond the registers. */
  wants?(): Wants;
  /** Shows a view of the loaded program. `earlier` is the view from before the program last moved. */
  show?(view: View | undefined, earlier: View | undefined): void;
  /** Is called when the panel is opened, and when the project changes while it is open. */
  refresh?(): void;
  close?(): void;
}

export class Panels {
  current: Panel;
  private readonly tabs: HTMLElement;
  private readonly holder = html("div", { class: "panel", role: "tabpanel" });

  constructor(
    private readonly panels: Panel[],
    private readonly onOpen: () => void,
  ) {
    const tab = ({ name }: Panel): HTMLElement => html("button", { role: "tab", onclick: () => this.open(name) }, name);
    this.tabs = html("nav", { role: "tablist", "aria-label": "Panels" }, panels.map(tab));
    arrowKeys(this.tabs, "button", 1, (it) => it.click());
    byId("panels").append(this.tabs, this.holder);
    this.current = panels.find(({ name }) => name === recall("panel")) ?? panels[0];
    this.draw();
  }

  open(name: string): void {
    const panel = this.panels.find((it) => it.name === name);
    if (!panel || panel === this.current) return;
    this.current.close?.();
    this.current = panel;
    remember("panel", name);
    this.draw();
    panel.refresh?.();
    this.onOpen();
  }

  private draw(): void {
    const { name, element, width } = this.current;
    for (const tab of this.tabs.querySelectorAll("button")) {
      tab.setAttribute("aria-selected", String(tab.textContent === name));
      tab.tabIndex = tab.textContent === name ? 0 : -1;
    }
    this.holder.setAttribute("aria-label", `${name} panel`);
    this.holder.replaceChildren(element);
    byId("bench").dataset.width = width ?? "usual";
  }
}
