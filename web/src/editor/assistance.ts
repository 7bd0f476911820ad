// Completion, and help under the pointer, from the engine's table of instructions and system calls.

import { type Completion, type CompletionContext, type CompletionResult, autocompletion, completeAnyWord } from "@codemirror/autocomplete";
import type { EditorState, Extension } from "@codemirror/state";
import { type Tooltip, hoverTooltip } from "@codemirror/view";
import { html } from "../../../explain/views/elements.js";
import { withCode } from "../dom";
import type { Entry, Reference } from "../engine/protocol";

/** Matches a line up to the number of a system call. */
const CALL_NUMBER = /\b(?:li\s+\$(?:v0|2)|(?:addiu?|ori)\s+\$(?:v0|2)[\s,]+\$(?:zero|0))[\s,]+$/;
const BEFORE_MNEMONIC = /^\s*([\w.$]+\s*:\s*)?$/;

export function describeEntry({ kind, name, number, forms, meaning }: Entry): HTMLElement {
  const heading = number === null ? forms : [`${number}: ${name}`];
  return html("div", { class: "entry" }, heading.map((form) => html("pre", {}, form)), html("p", {}, withCode(meaning), html("i", {}, ` (${kind})`)));
}

function complete(reference: Reference, context: CompletionContext): CompletionResult | null {
  const word = context.matchBefore(/[\w.$]*/)!;
  const before = context.state.sliceDoc(context.state.doc.lineAt(word.from).from, word.from);
  if (/[#"]/.test(before)) return null;
  const offer = (options: Completion[]): CompletionResult => ({ from: word.from, options });
  const documented = (entry: Entry): Completion => ({ label: entry.name, info: () => describeEntry(entry) });
  const calls = reference.entries.filter((entry) => entry.number !== null);
  if (CALL_NUMBER.test(before)) {
    return offer(calls.map((call, at) => ({ ...documented(call), label: `${call.number} ${call.name}`, apply: String(call.number), boost: -at })));
  }
  if (!word.text && !context.explicit) return null;
  if (BEFORE_MNEMONIC.test(before)) {
    const mnemonics = reference.entries.filter((entry) => entry.number === null);
    return offer(mnemonics.map((entry) => ({ ...documented(entry), detail: entry.forms[0].slice(entry.name.length) })));
  }
  if (word.text.startsWith("$")) {
    const floats = Array.from({ length: 32 }, (_, number) => `$f${number}`);
    return offer([...reference.registers, ...floats].map((label) => ({ label })));
  }
  const labels = context.state.doc.toString().matchAll(/^[ \t]*([a-z_][\w.$]*)[ \t]*:/gim);
  return /^\d/.test(word.text) ? null : offer(Array.from(labels, ([, label]) => ({ label })));
}

/** Returns the entries for the word at `position`. A `syscall` also gets that of the number last put in `$v0` above it. */
export function entriesAt(reference: Reference, state: EditorState, position: number): Entry[] {
  const line = state.doc.lineAt(position);
  const words = [...line.text.replace(/#.*/, "").matchAll(/[\w.$]+/g)];
  const word = words.find(({ 0: text, index }) => index <= position - line.from && position - line.from <= index + text.length);
  if (!word) return [];
  const [text, before] = [word[0].toLowerCase(), line.text.slice(0, word.index)];
  const call = (number: string | undefined): Entry[] => reference.entries.filter((entry) => entry.number === Number(number));
  if (CALL_NUMBER.test(before)) return call(text);
  const own = BEFORE_MNEMONIC.test(before) ? reference.entries.filter((entry) => entry.number === null && entry.name === text) : [];
  if (text !== "syscall") return own;
  const above = state.sliceDoc(state.doc.line(Math.max(line.number - 12, 1)).from, line.from).replace(/#.*/g, "");
  return [...call([...above.matchAll(/\bli\s+\$v0[\s,]+(\w+)/g)].at(-1)?.[1]), ...own];
}

/** Enter always starts a new line, unless the user has moved into the list of completions. */
export function assistance(reference: Reference, isAssembly: boolean): Extension {
  const completion = autocompletion({
    override: [isAssembly ? (context): CompletionResult | null => complete(reference, context) : completeAnyWord],
    selectOnOpen: false,
    icons: false,
  });
  const hover = hoverTooltip((view, position): Tooltip | null => {
    const entries = entriesAt(reference, view.state, position);
    return entries.length ? { pos: position, create: () => ({ dom: html("div", {}, entries.map(describeEntry)) }) } : null;
  });
  return [completion, isAssembly ? hover : []];
}
