// Source, three-address code and assembly side by side, linked by the line of source that each line came from.

import { brief, classes, counted, greatest, grouped, hex, html, pane, reveal, sum } from "./elements.js";
import { STALL_CAUSES, shareOfRun } from "./facts.js";

/** @import { Child } from "./elements.js" */
/** @import { Choice, Cost, Facts, Page, Place, Routine, Row } from "./facts.js" */

/** @typedef {{cost: Cost, routine: Routine, most: number}} SourceLine Its cost, and the function that spends most there. */

/** @type {(facts: Facts) => Map<string, SourceLine>} */
function sourceLinesOf(facts) {
  const lines = new Map();
  for (const routine of facts.functions) {
    const own = cyclesByLine(routine);
    for (const { place, cost } of routine.rows.filter((row) => row.place)) {
      const key = String(place);
      const line = lines.get(key) ?? { cost: [0, 0, STALL_CAUSES.map(() => 0)], routine, most: 0 };
      lines.set(key, line);
      if (!cost) continue;
      line.cost = [Math.max(line.cost[0], cost[0]), line.cost[1] + cost[1], line.cost[2].map((it, at) => it + cost[2][at])];
      if (own.get(key) > line.most) Object.assign(line, { routine, most: own.get(key) });
    }
  }
  return lines;
}

/** @type {(routine: Routine) => Map<string, number>} */
function cyclesByLine(routine) {
  const cycles = new Map();
  for (const { place, cost } of routine.rows) {
    if (place) cycles.set(String(place), (cycles.get(String(place)) ?? 0) + (cost?.[1] ?? 0));
  }
  return cycles;
}

/** The hottest instruction of the hottest line. @type {(routine: Routine) => number} */
function hottestRow(routine) {
  const lines = cyclesByLine(routine);
  const heats = routine.rows.map(({ place, cost }) => [lines.get(String(place)) ?? 0, cost?.[1] ?? 0]);
  return heats.reduce((best, [line, own], at) => ((line - heats[best][0] || own - heats[best][1]) > 0 ? at : best), 0);
}

/** @type {(facts: Facts, cost: Cost | undefined, most: number) => HTMLElement[]} */
function heatCells(facts, cost, most) {
  const [executions, cycles, stalls] = cost ?? [0, 0, []];
  const causes = stalls.flatMap((count, at) => (count ? [`${grouped(count)} ${STALL_CAUSES[at]}`] : []));
  const cell = (kind, count, title) =>
    html("i", { class: kind, title, "--level": 0.9 * Math.sqrt(count / Math.max(most, 1)) }, count > 0 && brief(count));
  return [
    cell("cycles", cycles, `${counted(cycles, "cycle")}, ${shareOfRun(facts, cycles)} of the run; ran ${counted(executions, "time")}`),
    cell("stalls", sum(stalls), causes.join(", ")),
  ];
}

/** @type {(place: Place | string | false | null, kind: string, ...content: (Child | Child[])[]) => HTMLElement} */
const codeLine = (place, kind, ...content) =>
  html("div", { class: `line ${kind}`, "data-place": place ? String(place) : undefined, tabindex: place ? -1 : undefined }, ...content);

const heatHeading = () => codeLine(null, "heading", html("i", {}, "cycles"), html("i", {}, "stalls"));

/** @type {(facts: Facts, sourceLines: Map<string, SourceLine>) => HTMLElement[]} */
function sourceListing(facts, sourceLines) {
  const most = greatest([...sourceLines.values()].map((line) => line.cost[1]));
  return facts.files.flatMap((file, index) => {
    const lines = Object.entries(file.lines).map(([number, text]) => {
      const key = `${index},${number}`;
      const complaints = facts.messages.filter((message) => String(message.place) === key);
      const isLinked = sourceLines.has(key) || complaints.length > 0;
      const cells = [...heatCells(facts, sourceLines.get(key)?.cost, most), html("i", { class: "number" }, number)];
      return [
        codeLine(isLinked && key, classes({ culprit: complaints.length }), cells, html("span", {}, text)),
        ...complaints.map((message) => html("div", { class: "complaint", title: message.text }, message.title)),
      ];
    });
    return lines.length ? [codeLine(null, "file", file.name), ...lines.flat()] : [];
  });
}

/** @type {(facts: Facts, routine: Routine) => HTMLElement[]} */
function assemblyListing(facts, routine) {
  const most = greatest(routine.rows.map((row) => row.cost?.[1] ?? 0));
  const starts = new Map(routine.blocks.map((block, index) => [block.rows.start, index]));
  return routine.rows.flatMap((row, index) => {
    const label = starts.has(index) ? blockName(routine, starts.get(index)) : row.label;
    const text = html("span", { title: hex(row.address) }, instructionText(routine, row));
    const mark = row.mark && html("b", { class: "mark" }, row.mark);
    const line = codeLine(row.place, classes({ cold: !row.cost }), heatCells(facts, row.cost, most), text, mark);
    line.dataset.row = String(index);
    return label ? [codeLine(null, "label", `${label}:`), line] : [line];
  });
}

/** @type {(routine: Routine, block: number) => string} */
export const blockName = (routine, block) => routine.rows[routine.blocks[block].rows.start].label ?? `B${block}`;

/** With a target inside the function named as its block is. @type {(routine: Routine, row: Row) => string} */
export function instructionText(routine, row) {
  const target = (row.target - routine.rows[0].address) / 4;
  const block = routine.blocks.findIndex((block) => block.rows.start === target);
  return block < 0 ? row.text : row.text.replace(/\S+$/, () => blockName(routine, block));
}

/** @type {(page: Page, choice: Choice) => HTMLElement[]} */
export function codeView(page, { routine, place, row }) {
  const { facts } = page;
  const sourceLines = sourceLinesOf(facts);
  const lines = (...content) => html("div", { class: "lines" }, ...content);
  const tacLine = ([place, text]) => codeLine(place, classes({ label: text.endsWith(":") }), html("span", {}, text));
  const panes = [
    facts.files.some((file) => Object.keys(file.lines).length) && pane("source", "Source", lines(heatHeading(), sourceListing(facts, sourceLines))),
    routine.tac && pane("tac", "Three-address code", lines(routine.tac.map(tacLine))),
    pane(
      "assembly",
      ["Machine code", html("span", {}, routine.isCut ? "only the hottest part" : "click a line, or use the arrow keys")],
      lines(heatHeading(), assemblyListing(facts, routine)),
    ),
  ].filter(Boolean);

  // One line of each pane is in the order of the Tab key, and the arrow keys move on from there.
  const link = (key, chosen) => {
    for (const holder of panes) {
      holder.querySelectorAll(".linked").forEach((line) => line.classList.remove("linked"));
      const linked = holder.querySelectorAll(`[data-place="${key}"]`);
      linked.forEach((line) => line.classList.add("linked"));
      const isOwn = chosen && holder.contains(chosen);
      holder.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
      (isOwn ? chosen : (linked[0] ?? holder.querySelector("[data-place]")))?.setAttribute("tabindex", "0");
      if (!isOwn) reveal(linked[0]);
    }
  };
  const choose = (line, mayLeave) => {
    const key = line.dataset.place;
    const isElsewhere = sourceLines.has(key) && !routine.rows.some((row) => String(row.place) === key);
    if (mayLeave && isElsewhere && line.closest(".source")) return showPlace(page, key);
    link(key, line);
    line.focus();
    page.remember({ place: key });
  };
  for (const holder of panes) {
    holder.addEventListener("click", (event) => {
      const line = event.target.closest("[data-place]");
      if (line) choose(line, true);
    });
    holder.addEventListener("keydown", (event) => {
      const all = [...holder.querySelectorAll("[data-place]")];
      const distance = { ArrowUp: -1, ArrowDown: 1, Enter: 0 }[event.key];
      const line = all.includes(event.target) && all[all.indexOf(event.target) + distance];
      if (!line) return;
      event.preventDefault();
      choose(line, distance === 0);
    });
  }
  const first = routine.rows[row] ? row : hottestRow(routine);
  queueMicrotask(() => {
    link(String(place ?? routine.rows[first].place));
    if (!place) reveal(panes.at(-1).querySelector(`[data-row="${first}"]`));
  });
  return panes;
}

/** @type {(page: Page, place: Place | string) => void} */
export function showPlace(page, place) {
  const routine = sourceLinesOf(page.facts).get(String(place))?.routine;
  page.show({ view: "code", ...(routine && { routine }), place });
}
