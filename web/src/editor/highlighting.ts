// How each language is coloured.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import { c } from "@codemirror/legacy-modes/mode/clike";
import { oCaml } from "@codemirror/legacy-modes/mode/mllike";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";
import { extensionOf, languageOf } from "../project/linking";

/** The first word of a statement is its mnemonic, so macros are coloured like instructions. */
function assemblyToken(stream: StringStream, state: { hasMnemonic: boolean }): string | null {
  if (stream.sol()) state.hasMnemonic = false;
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return "comment";
  if (stream.match(/^"(\\.|[^"\\])*"?|^'(\\.|[^'\\])*'?/)) return "string";
  if (!state.hasMnemonic && stream.match(/^[\w.$]+\s*:/)) return "labelName";
  if (stream.match(/^[$%]\w+/)) return "typeName";
  if (stream.match(/^\d[\w.]*/)) return "number";
  if (!stream.match(/^[\w.][\w.$]*/)) {
    if (stream.next() === ";") state.hasMnemonic = false;
    return null;
  }
  if (state.hasMnemonic) return null;
  state.hasMnemonic = true;
  return stream.current().startsWith(".") ? "meta" : "keyword";
}

const ASSEMBLY = StreamLanguage.define({
  name: "mips",
  startState: () => ({ hasMnemonic: false }),
  token: assemblyToken,
  languageData: { commentTokens: { line: "#" } },
});
const [C, MINCAML] = [StreamLanguage.define(c), StreamLanguage.define(oCaml)];

const COLOURS = syntaxHighlighting(
  HighlightStyle.define([
    { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
    { tag: tags.keyword, color: "var(--accent)" },
    { tag: tags.meta, color: "var(--purple)" },
    { tag: tags.string, color: "var(--good)" },
    { tag: [tags.number, tags.atom], color: "var(--number)" },
    { tag: tags.typeName, color: "var(--register)" },
    { tag: [tags.labelName, tags.definition(tags.variableName)], fontWeight: "700" },
  ]),
);

export function highlighting(file: string): Extension {
  const byExtension = new Map([["h", C], ["inc", ASSEMBLY]]);
  const byLanguage = { assembly: ASSEMBLY, c: C, tac: C, mincaml: MINCAML };
  const language = languageOf(file);
  return [(language ? byLanguage[language] : byExtension.get(extensionOf(file))) ?? [], COLOURS];
}
