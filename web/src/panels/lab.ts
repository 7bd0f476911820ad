// MARS's Digital Lab Sim: two digits of seven segments, and a keypad.

import { classes, html, note, svg } from "../../../explain/views/elements.js";
import { button } from "../dom";
import type { View } from "../engine/protocol";
import type { Page, Panel } from "./panel";

/** The strokes of the segments a to g, and of the point, in the order of their bits. */
const SEGMENTS = ["M16 8h32", "M54 14v32", "M54 58v32", "M16 96h32", "M10 58v32", "M10 14v32", "M16 52h32", "M66 96h0"];
/** The segments that usually stand for each hexadecimal digit. */
const SHAPES = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f, 0x77, 0x7c, 0x39, 0x5e, 0x79, 0x71];

function digit(side: string, bits: number): SVGElement {
  const lit = [..."abcdefg."].filter((_, bit) => (bits >> bit) & 1).join(" ");
  const reading = SHAPES.includes(bits) ? SHAPES.indexOf(bits).toString(16) : lit ? `segments ${lit}` : "dark";
  const strokes = SEGMENTS.map((d, bit) => svg("path", { d, class: classes({ segment: true, lit: (bits >> bit) & 1 }) }));
  return svg("svg", { viewBox: "0 0 74 104", width: 111, height: 156, role: "img", "aria-label": `${side} digit: ${reading}` }, strokes);
}

export function labPanel({ runner }: Page): Panel {
  const digits = html("div", { class: "digits" });
  const keys = [..."0123456789abcdef"].map((key) => button(key, "Press this key", () => runner.console.type(key)));
  const element = html(
    "div",
    { class: "scroll" },
    html("div", { class: "lab" }, digits, html("div", { class: "keypad", role: "group", "aria-label": "Keypad" }, keys)),
    note("The bytes at 0xffff0010 and 0xffff0011 light the right and the left digit. Store a row at 0xffff0012, and read its key at 0xffff0014."),
  );
  const show = (view: View | undefined): void => digits.replaceChildren(digit("Left", view?.digits?.[0] ?? 0), digit("Right", view?.digits?.[1] ?? 0));
  show(undefined);
  return { name: "Lab Sim", element, show };
}
