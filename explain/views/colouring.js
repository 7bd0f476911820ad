// The interference graph, coloured one step at a time.

import { CHARACTER_WIDTH, brief, classes, counted, greatest, html, note, pane, svg } from "./elements.js";
import { spillTable } from "./spills.js";

/** @import { Child } from "./elements.js" */
/** @import { Choice, Facts, Page, Round, Step } from "./facts.js" */

/** The least room for a graph, and for each of its nodes. It is never scaled, so its names stay readable. */
const [GRAPH_WIDTH, GRAPH_HEIGHT, WIDTH_PER_NODE, HEIGHT_PER_NODE] = [340, 300, 22, 14];
/** A larger graph is drawn without names, and with just the edges of the node in hand. */
const MOST_NAMED_NODES = 70;

/** @type {(round: Round, register: string) => string} */
function colourOf(round, register) {
  const index = round.colours.flat().indexOf(register);
  return index < 0 ? "var(--rule)" : `hsl(${(index * 137.5 + 210) % 360} 75% var(--lightness))`;
}

/** The graph after the first `count` steps.
 * @param {Round} round
 * @param {number} count */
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

/** A node's degree also counts the registers that it cannot have, which are no nodes of the picture.
 * @type {(round: Round, state: ReturnType<typeof replay>, step: Step) => string} */
function degreeText(round, { nodes, stack, merged }, step) {
  const node = merged(nodes[step.node]);
  const ends = round.edges.map((edge) => edge.map((end) => merged(nodes[end]))).filter((edge) => edge.includes(node));
  const isPresent = (other) => other !== node && !stack.includes(other) && !other.isSpilled && !other.register;
  const neighbours = new Set(ends.flat().filter(isPresent)).size;
  const denied = step.degree - neighbours;
  if (denied <= 0) return String(step.degree);
  return `${step.degree} (${counted(neighbours, "neighbour")}, and ${counted(denied, "register")} that calls or arguments deny it)`;
}

/** @type {(round: Round, state: ReturnType<typeof replay>, step: Step | undefined, isLastRound: boolean) => string} */
function narrate(round, state, step, isLastRound) {
  const name = (node) => round.nodes[node].name;
  if (!step) {
    const graph = `${counted(round.nodes.length, "value")} and ${counted(round.edges.length, "edge")}`;
    return round.number === 1
      ? `Build: ${graph}. An edge joins two values that are live at once, and a dashed one the two sides of a copy.` +
          (round.nodes.some((node) => node.denied) ? " A red +N counts the registers that calls or arguments deny a value." : "")
      : `Rebuild: each spilled value now has loads and stores through short-lived new names. That leaves ${graph}.`;
  }
  const limit = round.colours[round.nodes[step.node].class].length;
  const sentences = {
    remove: () =>
      step.degree < limit
        ? `Remove ${name(step.node)}: its degree, ${degreeText(round, state, step)}, is under K = ${limit}, so a register will be left for it.`
        : `Remove ${name(step.node)} although its degree is ${degreeText(round, state, step)}: its neighbours may yet share registers.`,
    coalesce: () => `Coalesce ${name(step.node)} with ${name(step.into)}: they do not interfere, so their copy can go.`,
    pin: () => `Coalesce ${name(step.node)} with ${step.register}, to or from which it is copied.`,
    freeze: () => `Freeze ${name(step.node)}: give up its copies, so that it can be removed.`,
    choose: () =>
      `Stuck: no node has a degree under K = ${limit}. The heuristic scores ${name(step.node)} lowest: spill cost ` +
      `${brief(step.cost)}, degree ${degreeText(round, state, step)}, ${counted(step.uses, "use")} and ${counted(step.defs, "definition")} ` +
      `at loop depth ${step.depth}.`,
    spill: () => `Spill ${name(step.node)}: it will live in the activation record.`,
    assign: () => `Assign ${step.register} to ${name(step.node)}: none of its neighbours has that register.`,
  };
  const ending = isLastRound ? " The graph is coloured." : " The code is rewritten, and colouring starts again.";
  return sentences[step.kind]() + (step === round.steps.at(-1) ? ending : "");
}

/** On an ellipse, in the order of the code, so that no edge passes behind a node for long.
 * @type {(count: number, width: number, height: number) => {x: number, y: number}[]} */
function ringOf(count, width, height) {
  const size = Math.min(1, 0.55 + count / 18);
  const [across, down] = [size * (width / 2 - 65), size * (height / 2 - 28)];
  return Array.from({ length: count }, (_, index) => {
    const even = (2 * Math.PI * index) / count;
    // Names are wider than they are high, so nodes need more room at the top and the bottom.
    const angle = even + (count <= MOST_NAMED_NODES ? 0.13 * Math.sin(2 * even) : 0);
    return { x: width / 2 + across * Math.sin(angle), y: height / 2 - down * Math.cos(angle) };
  });
}

/** @type {(round: Round, state: ReturnType<typeof replay>, step: Step | undefined, holder: Element) => SVGElement} */
function drawGraph(round, { nodes, stack, merged }, step, holder) {
  const isDense = nodes.length > MOST_NAMED_NODES;
  const named = isDense ? 0 : nodes.length;
  const across = Math.max(holder.clientWidth - 20, GRAPH_WIDTH, named * WIDTH_PER_NODE);
  const down = Math.max(holder.clientHeight - 20, GRAPH_HEIGHT, named * HEIGHT_PER_NODE);
  ringOf(nodes.length, across, down).forEach((point, index) => Object.assign(nodes[index], point));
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
    const [width, height] = [greatest(lines.map((text) => text.length)) * CHARACTER_WIDTH + 10, lines.length * 14 + 9];
    const kind = classes({ node: true, gone: removed.has(node) || node.into, spilled: isSpilled, current: node === inHand });
    return svg(
      "g",
      { class: kind, transform: `translate(${node.x} ${node.y})`, "--colour": register && colourOf(round, register) },
      svg("title", {}, node.name + (node.denied ? `: calls and arguments deny it ${counted(node.denied, "register")}` : "")),
      svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: node.class ? 2 : 10 }),
      lines.map((text, at) => svg("text", { y: 14 * at + 16 - height / 2 }, text)),
      node.denied > 0 && lines.length > 0 && svg("text", { class: "denied", x: width / 2 + 3, y: 4 }, `+${node.denied}`),
    );
  };
  const boxes = [...nodes.filter((node) => node !== inHand), inHand].filter(Boolean).map(box);
  const frame = { width: across, height: down, class: classes({ dense: isDense }) };
  return svg("svg", frame, round.edges.map(line(false)), round.copies.map(line(true)), boxes);
}

/** @type {(facts: Facts, round: Round, state: ReturnType<typeof replay>, step: Step | undefined) => (Child | Child[])[]} */
function drawAside(facts, round, { nodes, stack }, step) {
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

/** @type {(page: Page, choice: Choice) => HTMLElement[]} */
export function colouringView(page, { routine, step: firstStep }) {
  const { facts } = page;
  if (!facts.allocator || !routine.isCompiled) return [pane("spilled", "Spills", note("No registers were allocated for this code."))];
  const spills = pane("spilled", ["Spills", html("span", {}, `as ${facts.allocator} made them`)], spillTable(page, routine));
  const title = ["Interference graph", html("span", {}, facts.colourer)];
  if (!routine.colouring) {
    spills.lastChild.append(note("The interference graph of this function is too large to draw."));
    return [spills];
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
    page.remember({ step: Number(slider.value) });
    caption.textContent = narrate(round, state, step, round === rounds.at(-1));
    position.textContent = `round ${round.number} of ${rounds.at(-1).number}, step ${count} of ${round.steps.length}`;
    graph.replaceChildren(drawGraph(round, state, step, graph));
    aside.lastChild.replaceChildren(html("div", {}, drawAside(facts, round, state, step)));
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
  queueMicrotask(() => go(firstStep ?? 0));
  const colouring = html("section", { class: "pane colouring" }, html("h2", {}, title), controls, caption, graph);
  return [html("div", { class: "rows" }, spills, html("div", { class: "columns" }, colouring, aside))];
}
