// What the page draws on the source: the next line to run, messages, and the colours that link lines to a listing.

import type { Diagnostic } from "@codemirror/lint";
import { type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Message } from "../engine/protocol";

export interface Marks {
  nextLine?: number;
  /** Elements to show below the lines of these numbers. */
  notes: [line: number, draw: () => HTMLElement, key: string][];
  linkedLines: number[];
}

/** Gives neighbouring lines colours that are easy to tell apart. */
export const lineHue = (line: number): number => (line * 67) % 360;

class Note extends WidgetType {
  constructor(
    readonly toDOM: () => HTMLElement,
    private readonly key: string,
  ) {
    super();
  }

  eq(other: Note): boolean {
    return other.key === this.key;
  }
}

function decorate({ nextLine, notes, linkedLines }: Marks, text: Text): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  const add = (line: number, decoration: Decoration, end: "from" | "to"): unknown =>
    line <= text.lines && ranges.push(decoration.range(text.line(line)[end]));
  for (const line of linkedLines) add(line, Decoration.line({ class: "band", attributes: { style: `--hue: ${lineHue(line)}` } }), "from");
  if (nextLine) add(nextLine, Decoration.line({ class: "next-line" }), "from");
  for (const [line, draw, key] of notes) add(line, Decoration.widget({ widget: new Note(draw, key), block: true, side: 1 }), "to");
  return Decoration.set(ranges, true);
}

export const setMarks = StateEffect.define<Marks>();

export const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(decorations, { effects, changes, state }) {
    const effect = effects.find((it) => it.is(setMarks));
    return effect ? decorate(effect.value, state.doc) : decorations.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Turns a message about building into an underline. The engine counts characters, and the editor UTF-16 units. */
export function underline({ place, column, length, isError, title, help }: Message, text: Text): Diagnostic {
  const line = text.line(Math.min(place?.line ?? 1, text.lines));
  const offset = (characters: number): number => line.from + [...line.text].slice(0, characters).join("").length;
  const from = column ? offset(column - 1) : line.to - line.text.trimStart().length;
  const statementEnd = line.from + line.text.replace(/\s#.*/, "").trimEnd().length;
  const to = Math.max(from, column && length ? offset(column - 1 + length) : statementEnd);
  return { from, to, severity: isError ? "error" : "warning", message: help ? `${title}\nhelp: ${help}` : title };
}
