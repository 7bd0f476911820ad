// The registers and the variables, which are always in sight while a program is stepped.

import { hex, html, note } from "../../../explain/views/elements.js";
import { byId } from "../dom";
import type { View } from "../engine/protocol";
import type { Runner } from "../run/runner";
import { type Value, Values } from "./value";

/** Returns the shortest decimal that reads back as the same single-precision number. */
function singleText(value: number): string {
  const texts = Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  return String(texts.find((it) => Math.fround(it) === value) ?? value);
}

export function mountRegisters(runner: Runner): (view: View | undefined, earlier: View | undefined) => void {
  const holder = byId("registers").appendChild(html("div", { class: "scroll" }));
  const values = new Values(holder, runner, 1);
  const row = (name: string, value: Value, meaning = ""): HTMLElement =>
    html("tr", {}, html("th", { scope: "row" }, name), html("td", {}, values.cell(value)), html("td", { class: "meaning", title: meaning }, meaning));
  const table = (title: string, rows: HTMLElement[]): HTMLElement[] => (rows.length ? [html("h2", {}, title), html("table", {}, rows)] : []);

  const floats = (view: View, earlier: View | undefined): HTMLElement[] => {
    const words = Uint32Array.from(view.floats);
    const [singles, doubles] = [new Float32Array(words.buffer), new Float64Array(words.buffer)];
    return view.floats.map((word, at) => {
      const value = { place: `$f${at}`, text: singleText(singles[at]), isChanged: earlier !== undefined && earlier.floats[at] !== word };
      return row(value.place, value, at % 2 === 0 && words[at + 1] !== 0 ? `double ${doubles[at / 2]}` : "");
    });
  };

  return (view, earlier) => {
    if (!view) return values.draw(html("h2", {}, "Registers"), note("They appear once the program builds."));
    const variables = view.variables.map(([place, text]) => {
      const before = earlier?.variables.find(([name]) => name === place)?.[1];
      const cell = values.cell({ place, text, isChanged: before !== undefined && before !== text });
      return html("tr", { class: "variable" }, html("th", { scope: "row" }, place), html("td", {}, cell));
    });
    const integers = view.registers.map(([place, value, meaning], at) =>
      row(place, { place, text: hex(value), isChanged: earlier !== undefined && earlier.registers[at][1] !== value }, meaning || String(value | 0)),
    );
    const counter = row("$pc", { place: "$pc", text: hex(view.address), isChanged: false });
    values.draw(table("Variables", variables), table("Registers", [counter, ...integers]), table("Floating point", floats(view, earlier)));
  };
}
