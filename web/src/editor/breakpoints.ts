// Breakpoints, which stay with their lines as the text changes.

import { type EditorState, type Extension, RangeSet, StateEffect, StateField } from "@codemirror/state";
import { type EditorView, GutterMarker, gutter, keymap, lineNumbers } from "@codemirror/view";
import { html } from "../../../explain/views/elements.js";

const DOT = new (class extends GutterMarker {
  toDOM(): Node {
    return html("span", { class: "breakpoint", title: "Breakpoint" }, "●");
  }
})();

/** Replaces the breakpoints with those on the lines of these numbers. */
export const setBreakpoints = StateEffect.define<number[]>();

const field = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(markers, { effects, changes, state }) {
    const moved = (): number[] => positionsOf(markers).map((position) => state.doc.lineAt(changes.mapPos(position, 1)).number);
    const lines = effects.find((effect) => effect.is(setBreakpoints))?.value ?? (changes.empty ? undefined : moved());
    const existing = lines && [...new Set<number>(lines)].filter((line) => line <= state.doc.lines);
    return existing ? RangeSet.of(existing.map((line) => DOT.range(state.doc.line(line).from)), true) : markers;
  },
});

function positionsOf(markers: RangeSet<GutterMarker>): number[] {
  const positions = [];
  for (const cursor = markers.iter(); cursor.value; cursor.next()) positions.push(cursor.from);
  return positions;
}

export const breakpointLines = (state: EditorState): number[] =>
  positionsOf(state.field(field)).map((position) => state.doc.lineAt(position).number);

export function toggleBreakpoint(view: EditorView, position = view.state.selection.main.head): boolean {
  const [line, lines] = [view.state.doc.lineAt(position).number, breakpointLines(view.state)];
  const isSet = lines.includes(line);
  view.dispatch({ effects: setBreakpoints.of(isSet ? lines.filter((other) => other !== line) : [...lines, line]) });
  return true;
}

const domEventHandlers = { click: (view: EditorView, line: { from: number }): boolean => toggleBreakpoint(view, line.from) };

export const breakpoints: Extension = [
  field,
  gutter({ class: "cm-breakpoints", markers: (view) => view.state.field(field), domEventHandlers }),
  lineNumbers({ domEventHandlers }),
  keymap.of([{ key: "F9", run: (view) => toggleBreakpoint(view) }]),
];
