// A window onto memory, four words to a row.

import { hex, html, note } from "../../../explain/views/elements.js";
import { button, input, labelled, select } from "../dom";
import type { Memory, View } from "../engine/protocol";
import type { Page, Panel } from "./panel";
import { Values } from "./value";

const ROW_WORDS = 4;
const PAGE_BYTES = 512;

const memoryOf = (view: View | undefined): Memory | undefined => (view?.memory && "Ok" in view.memory ? view.memory.Ok : undefined);

const characters = (word: number | null): string =>
  [0, 8, 16, 24].map((shift) => ((word ?? 0) >>> shift) & 255).map((byte) => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·")).join("");

export function memoryPanel({ runner }: Page): Panel {
  const holder = html("div", { class: "scroll words" });
  const values = new Values(holder, runner, ROW_WORDS);
  const where = input({ "aria-label": "Address", placeholder: "label, $sp or 0x…", size: 16, onchange: () => void runner.look(false) });
  const base = select("Base", [["16", "hex"], ["10", "decimal"]], "16", () => void runner.look(false));
  const go = (text: string, title: string, target: (memory: Memory | undefined) => string | number): HTMLElement =>
    button(text, title, () => {
      const place = target(memoryOf(runner.view));
      where.value = typeof place === "number" ? hex(place >>> 0) : place;
      void runner.look(false);
    });
  const controls = html(
    "div",
    { class: "controls" },
    labelled(where),
    go("Data", "Show the static data", () => ""),
    go("Heap", "Show the start of the heap", (memory) => memory?.heap ?? ""),
    go("$sp", "Follow the top of the stack", () => "$sp"),
    go("Next access", "Show where the next instruction loads or stores", (memory) => memory?.nextAccess ?? where.value),
    go("Lower", "Show lower addresses", (memory) => (memory?.start ?? 0) - PAGE_BYTES),
    go("Higher", "Show higher addresses", (memory) => (memory?.start ?? 0) + PAGE_BYTES),
    labelled(base),
  );

  const table = ({ start, words, labels, nextAccess }: Memory, before: Memory | undefined): HTMLElement => {
    const cell = (index: number): HTMLElement => {
      const [address, word] = [start + 4 * index, words[index]];
      const names = labels.filter(([at]) => at - address >= 0 && at - address < 4).map(([, name]) => name).join(", ");
      const old = before?.words[(address - before.start) / 4];
      const text = word === null ? "" : base.value === "16" ? hex(word) : String(word | 0);
      const value = word === null ? html("span", { class: "faint" }, "unmapped") : values.cell({ place: hex(address), text, isChanged: old !== undefined && old !== word });
      const isNext = nextAccess !== null && nextAccess - (nextAccess % 4) === address;
      return html("td", { class: isNext ? "next-access" : undefined }, names && html("small", { title: names }, names), value);
    };
    const rows = Array.from({ length: words.length / ROW_WORDS }, (_, row) => {
      const indices = Array.from({ length: ROW_WORDS }, (_, column) => ROW_WORDS * row + column);
      const text = html("td", { class: "faint" }, indices.map((index) => characters(words[index])).join(""));
      return html("tr", {}, html("th", { scope: "row" }, hex(start + 4 * indices[0])), indices.map(cell), text);
    });
    return html("table", {}, html("tr", {}, ["Address", "+0", "+4", "+8", "+c", "Text"].map((text) => html("th", { scope: "col" }, text))), rows);
  };

  const show = (view: View | undefined, earlier: View | undefined): void => {
    if (!view) values.draw(note("Memory appears once the program builds."));
    else if (view.memory) values.draw("Ok" in view.memory ? table(view.memory.Ok, memoryOf(earlier)) : note(view.memory.Err));
  };
  return { name: "Memory", element: html("div", { class: "rows" }, controls, holder), wants: () => ({ memory: where.value }), show };
}
