// All the views of one run, behind their tabs, with the run's figures and the list of functions.

import { cachesView } from "./caches.js";
import { codeView, showPlace } from "./code.js";
import { colouringView } from "./colouring.js";
import { classes, counted, grouped, html, note, pane, sum } from "./elements.js";
import { shareOfRun } from "./facts.js";
import { flowView } from "./flow.js";
import { pipelineView } from "./pipeline.js";
import { stackView } from "./stack.js";

/** @import { Choice, Facts, Page } from "./facts.js" */

export const VIEWS = {
  code: { title: "Code", draw: codeView, isOfFunction: true },
  flow: { title: "Control flow", draw: flowView, isOfFunction: true },
  registers: { title: "Registers", draw: colouringView, isOfFunction: true },
  stack: { title: "Calls and stack", draw: stackView },
  pipeline: { title: "Pipeline", draw: pipelineView },
  caches: { title: "Caches", draw: (page) => [cachesView(page.facts.caches)] },
  run: { title: "Output and messages", draw: runView },
};

/** Puts the views into `holder`. `onChoice` hears of each choice that the reader makes, and whether it is a new view.
 * @param {HTMLElement} holder
 * @param {Facts} facts
 * @param {(choice: Choice, isNewView: boolean) => void} onChoice */
export function mountExplanation(holder, facts, onChoice) {
  /** @type {Choice} */
  const current = { view: "code", routine: facts.functions.find((it) => !it.isLibrary) ?? facts.functions[0] };
  /** For each view of each function, how far its panes were scrolled. @type {Map<string, number[][]>} */
  const scrolls = new Map();
  /** @type {Page} */
  const page = {
    facts,
    show: (choice) => (draw(choice), onChoice(current, true)),
    remember: (choice) => onChoice(Object.assign(current, choice), false),
  };

  const tab = ([view, { title }]) => html("button", { role: "tab", "data-view": view, onclick: () => page.show({ view }) }, title);
  const offered = Object.entries(VIEWS).filter(([view]) => view !== "caches" || facts.caches.length > 0);
  const tabs = html("nav", { role: "tablist", "aria-label": "Views of the run" }, offered.map(tab));
  const main = html("div", { class: "view", role: "tabpanel" });

  /** @type {(choice: Choice) => void} */
  function draw(choice) {
    const scrolling = () => [...main.querySelectorAll(".pane:not(.functions) > .scroll, .run")];
    const key = () => `${current.view} ${VIEWS[current.view].isOfFunction && current.routine?.name}`;
    if (main.firstChild) scrolls.set(key(), scrolling().map((it) => [it.scrollLeft, it.scrollTop]));
    const listScroll = main.querySelector(".functions .scroll")?.scrollTop ?? 0;
    const hadFocus = main.querySelector(".functions")?.contains(document.activeElement);
    const isOtherRoutine = choice.routine && choice.routine !== current.routine;
    Object.assign(current, isOtherRoutine && { place: undefined, row: undefined, step: undefined }, choice);

    for (const tab of tabs.children) tab.setAttribute("aria-selected", String(tab.getAttribute("data-view") === current.view));
    const view = VIEWS[current.view];
    main.setAttribute("aria-label", view.title);
    if (view.isOfFunction && !current.routine) return main.replaceChildren(note("The program has no code."));
    main.replaceChildren(...(view.isOfFunction ? [functionList(page, current)] : []), ...view.draw(page, current));
    main.querySelector(".functions .scroll")?.scrollTo(0, listScroll);
    if (hadFocus) main.querySelector(".functions [aria-current=true]")?.focus();
    // The view has queued its own scrolling, which this follows and overrides unless a line was asked for.
    const kept = choice.place === undefined && choice.row === undefined && scrolls.get(key());
    if (kept) queueMicrotask(() => scrolling().forEach((it, at) => kept[at] && it.scrollTo(kept[at][0], kept[at][1])));
  }

  /** Opens on the first complaint, or else on the hottest line. */
  function open() {
    const firstComplaint = facts.messages.find((message) => message.place && message.stack);
    if (firstComplaint) showPlace({ ...page, show: draw }, firstComplaint.place);
    else draw({});
    page.remember({});
  }

  holder.replaceChildren(summary(facts), tabs, main);
  return { current, draw, open };
}

/** @type {(page: Page, current: Choice) => HTMLElement} */
function functionList({ facts, show }, current) {
  const item = (routine) =>
    html(
      "button",
      {
        class: classes({ item: true, library: routine.isLibrary }),
        title: routine.name,
        "aria-current": routine === current.routine,
        "--share": routine.cycles / Math.max(facts.report.cycles, 1),
        onclick: () => show({ routine }),
      },
      html("span", {}, routine.name),
      html("span", { class: "faint" }, shareOfRun(facts, routine.cycles)),
    );
  const rest = facts.omittedFunctions > 0 && note(`and ${grouped(facts.omittedFunctions)} colder ones`);
  return pane("functions", "Functions", facts.functions.map(item), rest);
}

/** @type {(page: Page) => HTMLElement[]} */
function runView({ facts }) {
  const { report, messages, output, omittedOutput } = facts;
  const row = ([name, cycles]) => {
    const bar = html("div", { class: "bar", "--share": cycles / Math.max(report.cycles, 1) });
    return html("tr", {}, [name, grouped(cycles), shareOfRun(facts, cycles), bar].map((cell) => html("td", {}, cell)));
  };
  const causes = [["instructions", report.instructions], ...Object.entries(report.stalls).map(([name, it]) => [`${name} stalls`, it])];
  const content = [
    messages.length > 0 && [html("h2", {}, "Messages"), ...messages.map((message) => html("pre", {}, message.text))],
    [html("h2", {}, "Cycles"), html("table", {}, causes.map(row))],
    [html("h2", {}, "Output"), html("pre", { class: "output" }, output)],
    omittedOutput > 0 && note(`and ${counted(omittedOutput, "more byte")}`),
  ];
  return [html("div", { class: "scroll run" }, content)];
}

/** @type {(facts: Facts) => HTMLElement} */
function summary(facts) {
  const { report, title, flags, violations } = facts;
  const figure = (value, name, isBad) => html("div", { class: "figure" }, html("b", { class: classes({ bad: isBad }) }, value), name);
  return html(
    "div",
    { class: "summary" },
    html("div", {}, html("h1", {}, title), html("code", { class: "faint" }, flags)),
    figure(report.outcome === "exit" ? `exit ${report.exit}` : report.outcome, "outcome", report.outcome !== "exit"),
    violations > 0 && figure(grouped(violations), violations === 1 ? "violation" : "violations", true),
    figure(grouped(report.cycles), "cycles"),
    figure(grouped(report.instructions), "instructions"),
    figure(shareOfRun(facts, sum(Object.values(report.stalls))), "stalled"),
    report.max_stack_bytes !== null && figure(grouped(report.max_stack_bytes), "bytes of stack"),
  );
}
