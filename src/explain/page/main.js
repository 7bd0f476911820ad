// The frame of the page: the run's figures, the tabs, the list of functions and the address.

import { codeView, showPlace } from "./code.js";
import { colouringView } from "./colouring.js";
import { classes, counted, grouped, html, note, pane, sum } from "./elements.js";
import { shareOfRun } from "./facts.js";
import { flowView } from "./flow.js";
import { pipelineView } from "./pipeline.js";
import { stackView } from "./stack.js";

/** @import { Choice, Facts, Page } from "./facts.js" */

/** @type {Facts} */
const facts = JSON.parse(document.getElementById("facts").textContent);

const VIEWS = {
  code: { title: "Code", draw: codeView, isOfFunction: true },
  flow: { title: "Control flow", draw: flowView, isOfFunction: true },
  registers: { title: "Registers", draw: colouringView, isOfFunction: true },
  stack: { title: "Calls and stack", draw: stackView },
  pipeline: { title: "Pipeline", draw: pipelineView },
  run: { title: "Output and messages", draw: runView },
};

const firstRoutine = facts.functions.find((it) => !it.isLibrary) ?? facts.functions[0];
/** @type {Choice} */
let current = { view: "code", routine: firstRoutine };
/** For each view of each function, how far its panes were scrolled. @type {Map<string, number[][]>} */
const scrolls = new Map();
/** @type {Page} */
const page = { facts, show, remember };

const tab = ([view, { title }]) => html("button", { role: "tab", "data-view": view, onclick: () => show({ view }) }, title);
const tabs = html("nav", { role: "tablist" }, Object.entries(VIEWS).map(tab));
const main = html("main", { role: "tabpanel" });

/** The choice as the fragment of an address, such as `#registers?function=main&step=3`. @type {() => string} */
function fragment() {
  const { view, routine, place, step, call } = current;
  const own = { code: { place }, registers: { step }, stack: { call } }[view];
  const parts = Object.entries({ function: VIEWS[view].isOfFunction ? routine?.name : undefined, ...own });
  const query = new URLSearchParams(parts.filter(([, value]) => value !== undefined).map(([name, value]) => [name, String(value)]));
  return `#${view}${query.size ? "?" : ""}${query}`;
}

/** Shows what the address names, and tells whether it names anything. @type {() => boolean} */
function followAddress() {
  const [view, query] = location.hash.slice(1).split("?");
  if (!Object.hasOwn(VIEWS, view)) return false;
  const parts = new URLSearchParams(query);
  const matching = (name, pattern) => parts.get(name)?.match(pattern)?.[0];
  const number = (name) => (matching(name, /^\d+$/) ? Number(parts.get(name)) : undefined);
  const routine = facts.functions.find((it) => it.name === parts.get("function")) ?? current.routine;
  const own = { code: { place: matching("place", /^\d+,\d+$/) }, registers: { step: number("step") }, stack: { call: number("call") } };
  draw({ view, routine, ...own[view] });
  return true;
}

/** @type {(choice: Choice) => void} */
function remember(choice) {
  Object.assign(current, choice);
  history.replaceState(null, "", fragment());
}

/** @type {(choice: Choice) => void} */
function show(choice) {
  draw(choice);
  if (location.hash !== fragment()) history.pushState(null, "", fragment());
}

/** @type {(choice: Choice) => void} */
function draw(choice) {
  const scrolling = () => [...main.querySelectorAll(".pane:not(.functions) > .scroll, .run")];
  const key = () => `${current.view} ${VIEWS[current.view].isOfFunction && current.routine?.name}`;
  if (main.firstChild) scrolls.set(key(), scrolling().map((it) => [it.scrollLeft, it.scrollTop]));
  const listScroll = main.querySelector(".functions .scroll")?.scrollTop ?? 0;
  const hadFocus = main.querySelector(".functions")?.contains(document.activeElement);
  const isOtherRoutine = choice.routine && choice.routine !== current.routine;
  current = { ...current, ...(isOtherRoutine && { place: undefined, row: undefined, step: undefined }), ...choice };

  for (const tab of tabs.children) tab.setAttribute("aria-selected", String(tab.getAttribute("data-view") === current.view));
  const view = VIEWS[current.view];
  if (view.isOfFunction && !current.routine) return main.replaceChildren(note("The program has no code."));
  main.replaceChildren(...(view.isOfFunction ? [functionList()] : []), ...view.draw(page, current));
  main.querySelector(".functions .scroll")?.scrollTo(0, listScroll);
  if (hadFocus) main.querySelector(".functions [aria-current=true]")?.focus();
  // The view has queued its own scrolling, which this follows and overrides unless a line was asked for.
  const kept = choice.place === undefined && choice.row === undefined && scrolls.get(key());
  if (kept) queueMicrotask(() => scrolling().forEach((it, at) => kept[at] && it.scrollTo(kept[at][0], kept[at][1])));
}

/** @type {() => HTMLElement} */
function functionList() {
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

/** @type {() => HTMLElement[]} */
function runView() {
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

/** @type {() => HTMLElement} */
function summary() {
  const { report, title, flags, violations } = facts;
  const figure = (value, name, isBad) => html("div", { class: "figure" }, html("b", { class: classes({ bad: isBad }) }, value), name);
  return html(
    "header",
    {},
    html("div", {}, html("h1", {}, title), html("code", { class: "faint" }, flags)),
    figure(report.outcome === "exit" ? `exit ${report.exit}` : report.outcome, "outcome", report.outcome !== "exit"),
    violations > 0 && figure(grouped(violations), violations === 1 ? "violation" : "violations", true),
    figure(grouped(report.cycles), "cycles"),
    figure(grouped(report.instructions), "instructions"),
    figure(shareOfRun(facts, sum(Object.values(report.stalls))), "stalled"),
    report.max_stack_bytes !== null && figure(grouped(report.max_stack_bytes), "bytes of stack"),
  );
}

document.title = `${facts.title} · mipskit explain`;
document.body.append(summary(), tabs, main);
addEventListener("popstate", followAddress);
if (!followAddress()) {
  const firstComplaint = facts.messages.find((message) => message.place && message.stack);
  const opening = { ...page, show: draw };
  if (firstComplaint) showPlace(opening, firstComplaint.place);
  else draw({});
  remember({});
}
