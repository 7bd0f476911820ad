// The views of `mipskit explain`, for a whole run of the program.

import { html } from "../../../explain/views/elements.js";
import { mountExplanation } from "../../../explain/views/explanation.js";
import type { Choice, Facts } from "../../../explain/views/facts.js";
import { pipelineView } from "../../../explain/views/pipeline.js";
import { Analysis } from "./analysis";
import type { Page, Panel } from "./panel";

function panelOfFacts(page: Page, options: HTMLElement, name: string, draw: (holder: HTMLElement, facts: Facts) => void): Panel {
  const holder = html("div", { class: "rows explanation" });
  const element = html("div", { class: "rows" }, holder);
  const analysis = new Analysis(page, holder, async (engine, { program, files }) => draw(holder, await engine.ask("explain", { program }, files)));
  const refresh = (): void => {
    if (options.parentElement !== element) element.prepend(options);
    analysis.refresh();
  };
  return { name, element, width: name === "Explain" ? "widest" : "wide", refresh, close: analysis.close };
}

/** Moves the editor to the line that a view has chosen. */
function follow({ editor }: Page, facts: Facts, { place }: Choice): void {
  const [file, line] = String(place).split(",").map(Number);
  if (facts.files[file]) editor.reveal({ file: facts.files[file].name, line }, "select");
}

export const pipelinePanel = (page: Page, options: HTMLElement): Panel =>
  panelOfFacts(page, options, "Pipeline", (holder, facts) => {
    const show = (choice: Choice): void => follow(page, facts, choice);
    holder.replaceChildren(html("div", { class: "view" }, pipelineView({ facts, show, remember: show })));
  });

export function explainPanel(page: Page, options: HTMLElement): Panel {
  let last: Choice = {};
  return panelOfFacts(page, options, "Explain", (holder, facts) => {
    const explanation = mountExplanation(holder, facts, (choice) => {
      if (choice.place !== last.place) follow(page, facts, choice);
      last = { ...choice };
    });
    // New options leave the reader on the same view of the same function.
    const routine = facts.functions.find(({ name }) => name === last.routine?.name);
    if (routine) explanation.draw({ view: last.view, routine });
    else explanation.draw({ view: last.view ?? "code" });
  });
}
