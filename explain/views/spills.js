// @ts-check
// What the allocator that really ran has put in memory, why, and what that cost.

import { showPlace } from "./code.js";
import { grouped, html, note } from "./elements.js";
import { shareOfRun } from "./facts.js";

/** @import { Page, Routine, Spill } from "./facts.js" */

/** @type {(page: Page, routine: Routine) => HTMLElement} */
export function spillTable(page, routine) {
  const { facts } = page;
  if (routine.spills.length === 0) return note(`${facts.allocator} has kept no value of ${routine.name} in memory.`);
  /** @type {(spill: Spill) => HTMLElement} */
  const row = ({ names, slot, place, crossesCall, stores, loads, cycles }) => {
    const line = place && html("button", { class: "link", onclick: () => showPlace(page, place) }, `line ${place[1]}`);
    const reason = crossesCall ? "needed after a call" : "too many values were live at once";
    const figures = [grouped(stores), grouped(loads), grouped(cycles), shareOfRun(facts, cycles)];
    return html(
      "tr",
      {},
      [names ?? html("span", { class: "faint" }, "temporaries"), line, slot, reason].map((cell) => html("td", {}, cell)),
      figures.map((cell) => html("td", { class: "count" }, cell)),
    );
  };
  const headings = [
    ["Holds", "First stored", "Slot", "Why"].map((text) => html("th", {}, text)),
    ["Stores run", "Loads run", "Cycles", "Of the run"].map((text) => html("th", { class: "count" }, text)),
  ];
  return html("table", { class: "spills" }, html("tr", {}, headings.flat()), routine.spills.map(row));
}
