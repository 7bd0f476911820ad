// The interference graph, coloured one step at a time.

const GRAPH_WIDTH = 1000;
const GRAPH_HEIGHT = 620;
/** A larger graph is drawn without names, and with just the edges of the node in hand. */
const MOST_NAMED_NODES = 70;

/** @type {(round: object, register: string) => string} */
function colourOf(round, register) {
  const index = round.colours.flat().indexOf(register);
  return index < 0 ? "var(--rule)" : `hsl(${(index * 137.5 + 210) % 360} 75% var(--lightness))`;
}

/** The graph after the first `count` steps. @type {(round: object, count: number) => object} */
function replay(round, count) {
  const nodes = round.nodes.map((node) => ({ ...node }));
  const stack = [];
  for (const step of round.steps.slice(0, count)) {
    const node = nodes[step.node];
    if (step.kind === "remove") stack.push(node);
    if (step.kind === "coalesce") node.into = nodes[step.into];
    if (step.kind === "spill") node.isSpilled = true;
    if (step.register) node.register = step.register;
    if (["assign", "spill"].includes(step.kind) && stack.includes(node)) stack.splice(stack.indexOf(node), 1);
  }
  const merged = (node) => (node.into ? merged(node.into) : node);
  return { nodes, stack, merged };
}

/** @type {(round: object, step: object | undefined, isLastRound: boolean) => string} */
function narrate(round, step, isLastRound) {
  const name = (node) => round.nodes[node].name;
  if (!step) {
    const graph = `${counted(round.nodes.length, "value")} and ${counted(round.edges.length, "edge")}`;
    return round.number === 1
      ? `Build: ${graph}. An edge joins two values that are live at once, and a dashed one the two sides of a copy.`
      : `Rebuild: each spilled value now has loads and stores through short-lived new names. That leaves ${graph}.`;
  }
  const limit = round.colours[round.nodes[step.node].class].length;
  const sentences = {
    remove: () =>
      step.degree < limit
        ? `Remove ${name(step.node)}: its degree, ${step.degree}, is under K = ${limit}, so a register will be left for it.`
        : `Remove ${name(step.node)} although its degree is ${step.degree}: its neighbours may yet share registers.`,
    coalesce: () => `Coalesce ${name(step.node)} with ${name(step.into)}: they do not interfere, so their copy can go.`,
    pin: () => `Coalesce ${name(step.node)} with ${step.register}, to or from which it is copied.`,
    freeze: () => `Freeze ${name(step.node)}: give up its copies, so that it can be removed.`,
    choose: () =>
      `Stuck: no node has a degree under K = ${limit}. The heuristic scores ${name(step.node)} lowest: spill cost ` +
      `${brief(step.cost)}, degree ${step.degree}, ${counted(step.uses, "use")} and ${counted(step.defs, "definition")} ` +
      `at loop depth ${step.depth}.`,
    spill: () => `Spill ${name(step.node)}: it will live in the activation record.`,
    assign: () => `Assign ${step.register} to ${name(step.node)}: none of its neighbours has that register.`,
  };
  const ending = isLastRound ? " The graph is coloured." : " The code is rewritten, and colouring starts again.";
  return sentences[step.kind]() + (step === round.steps.at(-1) ? ending : "");
}

/** On an ellipse, in the order of the code, so that no edge passes behind a node for long.
 * @type {(count: number) => {x: number, y: number}[]} */
function ringOf(count) {
  const size = Math.min(1, 0.3 + count / 18);
  const [across, down] = [size * (GRAPH_WIDTH / 2 - 65), size * (GRAPH_HEIGHT / 2 - 28)];
  return Array.from({ length: count }, (_, index) => {
    const even = (2 * Math.PI * index) / count;
    // Names are wider than they are high, so nodes need more room at the top and the bottom.
    const angle = even + (count <= MOST_NAMED_NODES ? 0.13 * Math.sin(2 * even) : 0);
    return { x: GRAPH_WIDTH / 2 + across * Math.sin(angle), y: GRAPH_HEIGHT / 2 - down * Math.cos(angle) };
  });
}

/** @type {(round: object, state: object, step: object | undefined) => SVGElement} */
function drawGraph(round, { nodes, stack, merged }, step) {
  const isDense = nodes.length > MOST_NAMED_NODES;
  ringOf(nodes.length).forEach((point, index) => Object.assign(nodes[index], point));
  const inHand = step && merged(nodes[step.node]);
  const removed = new Set(stack);
  const line = (isCopy) => (ends) => {
    const [a, b] = ends.map((end) => merged(nodes[end]));
    const isGone = [a, b].some((node) => node !== inHand && (removed.has(node) || node.isSpilled));
    const kind = classes({ copy: isCopy, gone: isGone, near: !isCopy && !isGone && (a === inHand || b === inHand) });
    return a !== b && svg("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, class: kind });
  };
  const box = (node) => {
    const { register, isSpilled } = merged(node);
    const lines = isDense && node !== inHand ? [] : [node.name.slice(0, 16), register ?? (isSpilled && "spilled")].filter(Boolean);
    const [width, height] = [greatest(lines.map((text) => text.length)) * CHARACTER_WIDTH + 10, lines.length * 13 + 9];
    const kind = classes({ node: true, gone: removed.has(node) || node.into, spilled: isSpilled, current: node === inHand });
    return svg(
      "g",
      { class: kind, transform: `translate(${node.x} ${node.y})`, "--colour": register && colourOf(round, register) },
      svg("title", {}, node.name + (node.denied ? `: calls and arguments deny it ${counted(node.denied, "register")}` : "")),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: node.class ? 2 : 10 }),
      lines.map((text, at) => svg("text", { y: 13 * at + 15 - height / 2 }, text)),
    );
  };
  const boxes = [...nodes.filter((node) => node !== inHand), inHand].filter(Boolean).map(box);
  const frame = { viewBox: `0 0 ${GRAPH_WIDTH} ${GRAPH_HEIGHT}`, class: classes({ dense: isDense }) };
  return svg("svg", frame, round.edges.map(line(false)), round.copies.map(line(true)), boxes);
}

/** @type {(round: object, state: object, step: object | undefined) => (Child | Child[])[]} */
function drawAside(round, { nodes, stack }, step) {
  const chip = (text, colour) => html("span", { class: "chip", "--colour": colour }, text);
  const score = ([node, score]) => html("tr", {}, html("td", {}, nodes[node].name), html("td", {}, score?.toPrecision(3) ?? "∞"));
  const offered = round.colours.filter((_, kind) => nodes.some((node) => node.class === kind));
  const spilled = nodes.filter((node) => node.isSpilled);
  const isStandIn = facts.allocator !== facts.colourer;
  return [
    offered.flat().map((register) => chip(register, colourOf(round, register))),
    step?.scores && [html("h2", {}, "Lowest scores"), html("table", { class: "scores" }, step.scores.map(score))],
    spilled.length > 0 && [html("h2", {}, "Spilled"), ...spilled.map((node) => chip(node.name))],
    [html("h2", {}, "Stack, top first"), ...[...stack].reverse().map((node) => chip(node.name))],
    isStandIn &&
      html("p", { class: "faint" }, `The program ran as allocated by ${facts.allocator}, which colours no graph. ` +
        `These are the steps of ${facts.colourer} on the same code.`),
  ];
}

/** @type {(state: object) => HTMLElement[]} */
function colouringView({ routine }) {
  const title = ["Interference graph", html("span", {}, facts.colourer ?? "")];
  if (!routine.colouring) {
    const isAllocated = facts.colourer && routine.tac;
    const why = isAllocated ? "This graph is too large for the page; try -O1." : "No registers were allocated for this code.";
    return [pane("colouring", title, note(why))];
  }
  const { rounds } = routine.colouring;
  const moments = rounds.flatMap((round) => [undefined, ...round.steps].map((step, count) => ({ round, step, count })));
  const [caption, graph] = [html("p", { class: "caption", "aria-live": "polite" }), html("div", { class: "graph" })];
  const [aside, position] = [pane("aside", "Registers"), html("span", { class: "faint" })];
  const slider = html("input", { type: "range", min: 0, max: moments.length - 1, value: 0, "aria-label": "step" });
  const go = (index) => {
    slider.value = index;
    const { round, step, count } = moments[slider.value];
    const state = replay(round, count);
    caption.textContent = narrate(round, step, round === rounds.at(-1));
    position.textContent = `round ${round.number} of ${rounds.at(-1).number}, step ${count} of ${round.steps.length}`;
    graph.replaceChildren(drawGraph(round, state, step));
    aside.lastChild.replaceChildren(html("div", {}, drawAside(round, state, step)));
  };
  const at = () => Number(slider.value);
  const nextWhere = (test) => moments.findIndex((moment, index) => (index > at() && test(moment)) || index === moments.length - 1);
  const button = (text, target) => html("button", { onclick: () => go(target()) }, text);
  slider.addEventListener("input", () => go(at()));
  const controls = html(
    "div",
    { class: "controls" },
    button("Back", () => at() - 1),
    button("Step", () => at() + 1),
    button("Next spill choice", () => nextWhere(({ step }) => step?.kind === "choose")),
    button("Next round", () => nextWhere(({ step }) => !step)),
    button("End", () => moments.length),
    slider,
    position,
  );
  go(0);
  return [html("section", { class: "pane colouring" }, html("h2", {}, title), controls, caption, graph), aside];
}
