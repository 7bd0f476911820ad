// The frame of the page: the run's figures, the tabs and the list of functions.

const VIEWS = {
  code: { title: "Code", draw: codeView, isOfFunction: true },
  flow: { title: "Control flow", draw: flowView, isOfFunction: true },
  registers: { title: "Registers", draw: colouringView, isOfFunction: true },
  stack: { title: "Calls and stack", draw: stackView },
  pipeline: { title: "Pipeline", draw: pipelineView },
  run: { title: "Output and messages", draw: runView },
};

const current = { view: "code", routine: facts.functions.find((it) => !it.isLibrary) ?? facts.functions[0] };
const tabs = html("nav", { role: "tablist" });
const main = html("main");

/** @type {(change: {view?: string, routine?: object, place?: Place | string, row?: number}) => void} */
function show({ place, row, ...lasting }) {
  Object.assign(current, lasting);
  const tab = ([view, { title }]) =>
    html("button", { role: "tab", "aria-selected": view === current.view, onclick: () => show({ view }) }, title);
  tabs.replaceChildren(...Object.entries(VIEWS).map(tab));
  const { draw, isOfFunction } = VIEWS[current.view];
  if (isOfFunction && !current.routine) return main.replaceChildren(note("The program has no code."));
  const scrolled = main.querySelector(".functions .scroll")?.scrollTop;
  main.replaceChildren(...(isOfFunction ? [functionList()] : []), ...draw({ ...current, place, row }));
  if (isOfFunction) main.querySelector(".functions .scroll").scrollTop = scrolled ?? 0;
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
      html("span", { class: "faint" }, shareOfRun(routine.cycles)),
    );
  const rest = facts.omittedFunctions > 0 && note(`and ${grouped(facts.omittedFunctions)} colder ones`);
  return pane("functions", "Functions", facts.functions.map(item), rest);
}

/** @type {() => HTMLElement[]} */
function runView() {
  const { report, messages, output, omittedOutput } = facts;
  const row = ([name, cycles]) => {
    const bar = html("div", { class: "bar", "--share": cycles / Math.max(report.cycles, 1) });
    return html("tr", {}, [name, grouped(cycles), shareOfRun(cycles), bar].map((cell) => html("td", {}, cell)));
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
    figure(shareOfRun(sum(Object.values(report.stalls))), "stalled"),
    report.max_stack_bytes !== null && figure(grouped(report.max_stack_bytes), "bytes of stack"),
  );
}

document.title = `${facts.title} · mipskit explain`;
document.body.append(summary(), tabs, main);
const firstComplaint = facts.messages.find((message) => message.place);
if (Object.hasOwn(VIEWS, location.hash.slice(1))) show({ view: location.hash.slice(1) });
else if (firstComplaint) showPlace(firstComplaint.place);
else show({});
