// Every instruction, directive and system call, with a search, and first the one at the cursor.

import { html, note } from "../../../explain/views/elements.js";
import { input, labelled } from "../dom";
import { describeEntry } from "../editor/assistance";
import type { Entry } from "../engine/protocol";
import type { Page, Panel } from "./panel";

const KEYS =
  "Ctrl+Enter runs, F6 pauses, F7 steps, Shift+F7 steps back, F8 steps over, F4 resets and F9 sets a breakpoint. " +
  "Ctrl+Space offers completions, and Tab takes one. To leave the editor by keyboard, press Escape and then Tab.";

export function helpPanel({ editor, reference }: Page): Panel {
  const [atCursor, list] = [html("div", { "aria-live": "polite" }), html("div", {})];
  const search = input({ type: "search", "aria-label": "Search", placeholder: "addi, print, shift…", oninput: () => drawList() });
  const drawList = (): void => {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = ({ name, number, group, kind, meaning }: Entry): boolean =>
      words.every((word) => `${name} ${number ?? ""} ${group} ${kind} ${meaning}`.toLowerCase().includes(word));
    const isNamed = ({ name }: Entry): boolean => name === words[0];
    const found = [...reference.entries.filter(isNamed), ...reference.entries.filter((entry) => !isNamed(entry) && matches(entry))];
    const items = found.flatMap((entry, at) => [entry.group !== found[at - 1]?.group && html("h2", {}, entry.group), describeEntry(entry)]);
    list.replaceChildren(html("div", {}, items, found.length === 0 && note("Nothing matches.")));
  };
  const drawCursor = (): void => {
    const entries = editor.entriesAtCursor();
    atCursor.replaceChildren(...(entries.length ? [html("h2", {}, "At the cursor"), ...entries.map(describeEntry)] : []));
  };
  const body = html("div", { class: "scroll help", tabindex: 0 }, html("p", { class: "faint" }, KEYS), atCursor, list);
  const element = html("div", { class: "rows" }, html("div", { class: "controls" }, labelled(search)), body);
  editor.cursorMoved.listen(() => element.isConnected && drawCursor());
  return { name: "Help", element, refresh: () => list.firstChild ?? drawList() };
}
