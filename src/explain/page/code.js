// Source, three-address code and assembly side by side, linked by the line of source that each line came from.

/** @typedef {[number, number, number[]]} Cost Executions, cycles, and stalls by cause. */

/** For each line of source, the cost of its instructions and the function that spends most there. */
const sourceLines = new Map();
for (const routine of facts.functions) {
  const own = new Map();
  for (const { place, cost } of routine.rows.filter((row) => row.place)) {
    const key = String(place);
    const line = sourceLines.get(key) ?? { cost: [0, 0, STALL_CAUSES.map(() => 0)], routine, most: 0 };
    sourceLines.set(key, line);
    if (!cost) continue;
    line.cost = [Math.max(line.cost[0], cost[0]), line.cost[1] + cost[1], line.cost[2].map((it, at) => it + cost[2][at])];
    own.set(key, (own.get(key) ?? 0) + cost[1]);
    if (own.get(key) > line.most) Object.assign(line, { routine, most: own.get(key) });
  }
}

/** @type {(cost: Cost | undefined, most: number) => HTMLElement[]} */
function heatCells(cost, most) {
  const [executions, cycles, stalls] = cost ?? [0, 0, []];
  const causes = stalls.flatMap((count, at) => (count ? [`${grouped(count)} ${STALL_CAUSES[at]}`] : []));
  const cell = (kind, count, title) =>
    html("i", { class: kind, title, "--level": 0.9 * Math.sqrt(count / Math.max(most, 1)) }, count > 0 && brief(count));
  return [
    cell("cycles", cycles, `${counted(cycles, "cycle")}, ${shareOfRun(cycles)} of the run; ran ${counted(executions, "time")}`),
    cell("stalls", sum(stalls), causes.join(", ")),
  ];
}

/** @type {(place: Place | null, kind: string, ...content: (Child | Child[])[]) => HTMLElement} */
const codeLine = (place, kind, ...content) =>
  html("div", { class: `line ${kind}`, "data-place": place ? String(place) : undefined }, ...content);

const heatHeading = () => codeLine(null, "heading", html("i", {}, "cycles"), html("i", {}, "stalls"));

/** @type {() => HTMLElement[]} */
function sourceListing() {
  const most = greatest([...sourceLines.values()].map((line) => line.cost[1]));
  return facts.files.flatMap((file, index) => {
    const lines = Object.entries(file.lines).map(([number, text]) => {
      const key = `${index},${number}`;
      const complaints = facts.messages.filter((message) => String(message.place) === key);
      const isLinked = sourceLines.has(key) || complaints.length > 0;
      const cells = [...heatCells(sourceLines.get(key)?.cost, most), html("i", { class: "number" }, number)];
      return [
        codeLine(isLinked && key, classes({ culprit: complaints.length }), cells, html("span", {}, text)),
        ...complaints.map((message) => html("div", { class: "complaint", title: message.text }, message.title)),
      ];
    });
    return lines.length ? [codeLine(null, "file", file.name), ...lines.flat()] : [];
  });
}

/** @type {(routine: object) => HTMLElement[]} */
function assemblyListing(routine) {
  const most = greatest(routine.rows.map((row) => row.cost?.[1] ?? 0));
  const starts = new Map(routine.blocks.map((block, index) => [block.rows.start, index]));
  return routine.rows.flatMap((row, index) => {
    const label = starts.has(index) ? blockName(routine, starts.get(index)) : row.label;
    const text = html("span", { title: hex(row.address) }, instructionText(routine, row));
    const mark = row.mark && html("b", { class: "mark" }, row.mark);
    const line = codeLine(row.place, classes({ cold: !row.cost }), heatCells(row.cost, most), text, mark);
    line.dataset.row = index;
    return label ? [codeLine(null, "label", `${label}:`), line] : [line];
  });
}

/** @type {(routine: object, block: number) => string} */
const blockName = (routine, block) => routine.rows[routine.blocks[block].rows.start].label ?? `B${block}`;

/** With a target inside the function named as its block is. @type {(routine: object, row: object) => string} */
function instructionText(routine, row) {
  const target = (row.target - routine.rows[0].address) / 4;
  const block = routine.blocks.findIndex((block) => block.rows.start === target);
  return block < 0 ? row.text : row.text.replace(/\S+$/, () => blockName(routine, block));
}

/** @type {(state: object) => HTMLElement[]} */
function codeView({ routine, place, row }) {
  const lines = (...content) => html("div", { class: "lines" }, ...content);
  const tacLine = ([place, text]) => codeLine(place, classes({ label: text.endsWith(":") }), html("span", {}, text));
  const panes = [
    facts.files.some((file) => Object.keys(file.lines).length) && pane("source", "Source", lines(heatHeading(), sourceListing())),
    routine.tac && pane("tac", "Three-address code", lines(routine.tac.map(tacLine))),
    pane(
      "assembly",
      ["Machine code", html("span", {}, routine.isCut ? "only the hottest part" : "click a line to link")],
      lines(heatHeading(), assemblyListing(routine)),
    ),
  ].filter(Boolean);

  const link = (key, clicked) => {
    for (const holder of panes) {
      holder.querySelectorAll(".linked").forEach((line) => line.classList.remove("linked"));
      const linked = holder.querySelectorAll(`[data-place="${key}"]`);
      linked.forEach((line) => line.classList.add("linked"));
      if (holder !== clicked) reveal(linked[0]);
    }
  };
  for (const holder of panes) {
    holder.addEventListener("click", (event) => {
      const key = event.target.closest("[data-place]")?.dataset.place;
      if (!key) return;
      const isElsewhere = holder.matches(".source") && !routine.rows.some((row) => String(row.place) === key);
      if (isElsewhere && sourceLines.has(key)) showPlace(key);
      else link(key, holder);
    });
  }
  const hottest = routine.rows.reduce((best, row) => ((row.cost?.[1] ?? 0) > (best.cost?.[1] ?? 0) ? row : best));
  queueMicrotask(() => {
    link(String(place ?? routine.rows[row]?.place ?? hottest.place));
    if (!place) reveal(panes.at(-1).querySelector(`[data-row="${row ?? routine.rows.indexOf(hottest)}"]`));
  });
  return panes;
}

/** @type {(place: Place | string) => void} */
function showPlace(place) {
  show({ view: "code", place, routine: sourceLines.get(String(place))?.routine ?? current.routine });
}
