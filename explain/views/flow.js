// A function's control-flow graph.

import { blockName, instructionText } from "./code.js";
import { CHARACTER_WIDTH, classes, greatest, grouped, html, note, pane, picture, pressable, sum, svg } from "./elements.js";
import { layOut } from "./layers.js";

/** @import { Block, Choice, Page, Routine } from "./facts.js" */
/** @import { Box, Edge } from "./layers.js" */

const LINE_HEIGHT = 16;
const MOST_BLOCK_LINES = 9;
const MOST_BLOCKS = 600;

/** @type {(page: Page, choice: Choice) => HTMLElement[]} */
export function flowView(page, { routine }) {
  const title = ["Control flow", html("span", {}, "heat is cycles; blue edges close loops; click a block for its code")];
  if (routine.blocks.length > MOST_BLOCKS) {
    return [pane("flow", title, note(`${grouped(routine.blocks.length)} blocks are too many to draw.`))];
  }
  const boxes = routine.blocks.map((block, index) => blockBox(routine, block, index));
  const edges = routine.blocks.flatMap((block, from) => [...new Set(block.successors)].map((to) => ({ from, to })));
  const { width, height } = layOut(boxes, edges);
  const most = greatest(boxes.map((box) => box.cycles));
  const drawn = boxes.map((box) => {
    const [left, size] = [box.x - box.width / 2, { width: box.width, height: box.height, rx: 5 }];
    const open = () => page.show({ view: "code", row: box.row, place: undefined });
    return svg(
      "g",
      { class: "block", transform: `translate(${left} ${box.y})`, ...pressable(box.lines[0], open) },
      svg("rect", size),
      svg("rect", { ...size, class: "warm", "--level": Math.sqrt(box.cycles / Math.max(most, 1)) }),
      box.lines.map((text, at) => svg("text", { x: 8, y: LINE_HEIGHT * (at + 1), class: classes({ title: at === 0 }) }, text)),
    );
  });
  const paths = edges.map((edge) => svg("path", { class: classes({ edge: true, back: edge.isBack }), d: route(edge, boxes) }));
  const holder = pane("flow", title, picture(width, height, [...paths, ...drawn]));
  queueMicrotask(() => drawn[boxes.findIndex((box) => box.cycles === most)].scrollIntoView({ block: "center", inline: "center" }));
  return [holder];
}

/** @type {(routine: Routine, block: Block, index: number) => Box & {lines: string[], row: number, cycles: number}} */
function blockBox(routine, block, index) {
  const rows = routine.rows.slice(block.rows.start, block.rows.end);
  const texts = rows.map((row) => instructionText(routine, row));
  const hidden = texts.length - MOST_BLOCK_LINES;
  if (hidden > 0) texts.splice(MOST_BLOCK_LINES - 4, hidden + 1, `… ${hidden + 1} more`);
  const lines = [`${blockName(routine, index)}  ×${grouped(rows[0].cost?.[0] ?? 0)}`, ...texts];
  return {
    lines,
    row: block.rows.start,
    cycles: sum(rows.map((row) => row.cost?.[1] ?? 0)),
    width: greatest(lines.map((line) => line.length)) * CHARACTER_WIDTH + 16,
    height: lines.length * LINE_HEIGHT + 8,
  };
}

/** @type {(edge: Edge, boxes: Box[]) => string} */
function route({ from, isBack, points }, boxes) {
  if (!points) {
    const { x, y, width, height } = boxes[from];
    const right = x + width / 2;
    return `M${right} ${y + height - 12}C${right + 34} ${y + height - 4} ${right + 34} ${y + 4} ${right} ${y + 12}`;
  }
  // Edges meet a box on the side that they come from, and a back edge keeps clear of the forward one beside it.
  const port = (box, other) => box.x + Math.tanh((other.x - box.x + (isBack ? 70 : 0)) / 150) * box.width * 0.45;
  const [top, bottom] = [points[0], points.at(-1)];
  const start = port(top, points[1]);
  const corners = [
    [start, top.y + top.height],
    ...(top.y + top.height < top.floor ? [[start, top.floor]] : []),
    ...points.slice(1, -1).flatMap((point) => [[point.x, point.y], [point.x, point.floor]]),
    [port(bottom, points.at(-2)), bottom.y],
  ];
  if (isBack) corners.reverse();
  const curves = corners.slice(1).map(([x, y], at) => {
    const [lastX, lastY] = corners[at];
    return `C${lastX} ${(lastY + y) / 2} ${x} ${(lastY + y) / 2} ${x} ${y}`;
  });
  return `M${corners[0].join(" ")}${curves.join("")}`;
}
