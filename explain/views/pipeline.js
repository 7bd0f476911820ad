// One turn of the hottest loop in the five stages. An instruction that has to wait does so in ID, and holds up the next
// one in IF. Each wait is the average over the run.

import { showPlace } from "./code.js";
import { brief, counted, grouped, html, note, pane } from "./elements.js";
import { STALL_CAUSES, shareOfRun } from "./facts.js";

/** @import { Page, PathStep } from "./facts.js" */

const STAGE_HUES = { IF: 210, ID: 175, EX: 120, MEM: 50, WB: 285 };
/** A longer wait is drawn as this many cycles, so that a division does not push the rest off the page. */
const LONGEST_DRAWN_WAIT = 4;

/** The cycle in which each instruction enters its first three stages.
 * @param {PathStep[]} steps */
function timed(steps) {
  let [decoded, executed, bubble] = [0, 1, 0];
  return steps.map((step) => {
    const [executions, cycles, stalls] = step.cost;
    const causes = stalls.map((count) => count / Math.max(executions, 1));
    const lost = step.hasBubble ? Math.min(1, causes[3]) : 0;
    causes[3] -= lost;
    const wait = Math.round(cycles / Math.max(executions, 1) - 1 - lost);
    const fetched = bubble ? executed : decoded;
    [decoded, executed] = [executed + bubble, executed + bubble + 1 + Math.max(wait, 0)];
    bubble = Math.ceil(lost);
    return { ...step, causes, wait, fetched, decoded, executed, isLost: bubble > 0 };
  });
}

/** @type {(page: Page) => HTMLElement[]} */
export function pipelineView(page) {
  const { facts } = page;
  const path = facts.hotPath;
  if (!path) return [pane("hot", "Pipeline", note("Nothing ran."))];
  const steps = timed(path.steps);
  const isSkipped = (cycle) => steps.some((it) => cycle >= it.decoded + LONGEST_DRAWN_WAIT && cycle < it.executed - 1);
  const cycles = Array.from({ length: steps.at(-1).executed + 3 }, (_, cycle) => cycle).filter((cycle) => !isSkipped(cycle));
  const row = (step) => {
    const stages = { [step.fetched]: "IF", [step.decoded]: "ID", [step.executed]: "EX", [step.executed + 1]: "MEM", [step.executed + 2]: "WB" };
    const own = cycles.filter((cycle) => cycle >= step.fetched && cycle <= step.executed + 2);
    const cell = (cycle) =>
      stages[cycle]
        ? html("td", { class: "stage", "--hue": STAGE_HUES[stages[cycle]] }, stages[cycle])
        : html("td", { class: "stall" }, isSkipped(cycle + 1) ? "⋯" : "•");
    const reasons = step.causes.flatMap((count, at) => (count >= 0.05 ? [`${brief(count)} ${STALL_CAUSES[at]}`] : []));
    if (step.isLost) reasons.push("the next fetch is lost");
    if (step.isCall) reasons.push("the callee runs here");
    const before = cycles.indexOf(step.fetched);
    return html(
      "tr",
      {},
      html("td", { class: "instruction" }, step.place ? html("button", { onclick: () => showPlace(page, step.place) }, step.text) : step.text),
      before > 0 && html("td", { colspan: before }),
      own.map(cell),
      html("td", { class: "why", colspan: 8 }, reasons.join(", ")),
    );
  };
  const heading = html("tr", {}, html("th", {}), cycles.map((cycle) => html("th", {}, String(cycle + 1))));
  const subject = path.isLoop ? "One turn of the hottest loop, in" : "No loop is hot. This is the usual way through";
  const length = steps.at(-1).executed - 1 + Number(steps.at(-1).isLost);
  const size = path.omitted
    ? `Its first ${steps.length} of ${grouped(steps.length + path.omitted)} instructions are shown.`
    : `${counted(steps.length, "instruction")} in ${counted(length, "cycle")}.`;
  const caption = html("p", { class: "caption" }, `${subject} ${path.function}: ${shareOfRun(facts, path.cycles)} of the run. ${size}`);
  const title = ["Pipeline", html("span", {}, "• is a cycle of waiting; click an instruction for its source")];
  return [pane("hot", title, caption, html("table", { class: "pipeline" }, heading, steps.map(row)))];
}
