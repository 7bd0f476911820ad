// Drawing a directed graph in layers (Sugiyama, Tagawa and Toda): turn the back edges round, put each node below its
// predecessors, give long edges a waypoint in each layer, and draw each node towards its neighbours.

import { greatest, sum } from "./elements.js";

/** @typedef {{width: number, height: number, x?: number, y?: number, layer?: number}} Box `x` is its middle. */
/** @typedef {{from: number, to: number, isBack?: boolean, points?: Box[]}} Edge `points` run from the top down. */

const BOX_GAP = 22;
const LAYER_GAP = 44;

/** Sets `isBack`, and gives the nodes in an order in which all other edges go forwards.
 * @type {(count: number, edges: Edge[]) => number[]} */
function forwardOrder(count, edges) {
  const leaving = Array.from({ length: count }, () => []);
  edges.forEach((edge) => leaving[edge.from].push(edge));
  const [states, order] = [new Array(count).fill("new"), []];
  const visit = (node) => {
    states[node] = "open";
    for (const edge of leaving[node]) {
      edge.isBack = states[edge.to] === "open";
      if (states[edge.to] === "new") visit(edge.to);
    }
    states[node] = "done";
    order.push(node);
  };
  states.forEach((_, node) => states[node] === "new" && visit(node));
  return order.reverse();
}

/** @type {(boxes: Box[], edges: Edge[]) => {width: number, height: number}} */
export function layOut(boxes, edges) {
  const order = forwardOrder(boxes.length, edges);
  const entering = boxes.map(() => []);
  edges.forEach((edge) => edge.isBack || entering[edge.to].push(edge.from));
  for (const node of order) boxes[node].layer = greatest(entering[node].map((from) => boxes[from].layer + 1));

  const layers = [];
  const add = (box) => (layers[box.layer] ??= []).push(Object.assign(box, { above: [], below: [], x: 0 }));
  boxes.forEach(add);
  for (const edge of edges.filter((edge) => edge.from !== edge.to)) {
    const [top, bottom] = edge.isBack ? [boxes[edge.to], boxes[edge.from]] : [boxes[edge.from], boxes[edge.to]];
    const waypoints = Array.from({ length: bottom.layer - top.layer - 1 }, (_, at) => ({ width: 0, layer: top.layer + 1 + at }));
    waypoints.forEach(add);
    edge.points = [top, ...waypoints, bottom];
    edge.points.slice(1).forEach((box, at) => (box.above.push(edge.points[at]), edge.points[at].below.push(box)));
  }
  for (let sweep = 0; sweep < 9; sweep++) {
    for (const layer of sweep % 2 ? [...layers].reverse() : layers) settle(layer, sweep % 2 ? "below" : "above");
  }

  const all = layers.flat();
  const left = all.reduce((least, box) => Math.min(least, box.x - box.width / 2), Infinity) - 2 * BOX_GAP;
  let y = 4;
  for (const layer of layers) {
    const height = greatest(layer.map((box) => box.height ?? 0));
    layer.forEach((box) => Object.assign(box, { x: box.x - left, y, floor: y + height }));
    y += height + LAYER_GAP;
  }
  return { width: greatest(all.map((box) => box.x + box.width / 2)) + 2 * BOX_GAP, height: y };
}

/** Puts each box as near to the middle of its neighbours on one side as the others let it.
 * @type {(layer: Box[], side: "above" | "below") => void} */
function settle(layer, side) {
  for (const box of layer) box.wish = box[side].length ? sum(box[side].map((it) => it.x)) / box[side].length : box.x;
  layer.sort((a, b) => a.wish - b.wish);
  let edge = -Infinity;
  for (const box of layer) {
    box.x = Math.max(box.wish, edge + box.width / 2);
    edge = box.x + box.width / 2 + BOX_GAP;
  }
  const drift = sum(layer.map((box) => box.x - box.wish)) / layer.length;
  layer.forEach((box) => (box.x -= drift));
}
