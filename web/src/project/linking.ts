// Which of a project's files make up the program.
//
// A project may hold several programs, as a folder of exercises does. The open file leads, unless another file includes
// it or uses a name that it exports. A file is linked if it has no `main`, and defines a name that the program lacks.

import type { Files } from "../engine/protocol";

export type Language = "assembly" | "c" | "mincaml" | "tac";

const LANGUAGES: Record<string, Language> = { s: "assembly", asm: "assembly", mips: "assembly", c: "c", ml: "mincaml", tac: "tac" };

export const extensionOf = (name: string): string => name.match(/\.(\w+)$/)?.[1].toLowerCase() ?? "";
export const languageOf = (name: string): Language | undefined => new Map(Object.entries(LANGUAGES)).get(extensionOf(name));

interface Unit {
  name: string;
  hasMain: boolean;
  /** The names of the files that it includes, without their folders. */
  includes: string[];
  defines: Set<string>;
  /** The names that it clearly means other files to use. */
  exports: Set<string>;
  /** The names that it may need from another file. */
  uses: Set<string>;
  calls: Set<string>;
}

const matches = (text: string, pattern: RegExp): string[] => Array.from(text.matchAll(pattern), (match) => match[1]);
const baseName = (path: string): string => path.replace(/.*[/\\]/, "").toLowerCase();

/** Removes all that lies within braces, which leaves the declarations at the top level of C. */
function outsideBraces(code: string): string {
  let depth = 0;
  return code.replace(/[{}]|[^{}]+/g, (piece) => {
    if (piece === "{") return depth++ === 0 ? piece : "";
    if (piece === "}") return --depth === 0 ? piece : "";
    return depth === 0 ? piece : "";
  });
}

function scan(name: string, text: string): Unit {
  const language = languageOf(name);
  const includes = matches(text, /^[ \t]*(?:\.|#[ \t]*)include[ \t]*["<]([^">\n]+)/gim).map(baseName);
  const quotations = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])'/.source;
  const comments = language === "assembly" ? /#.*/.source : /\/\/.*|\/\*[^]*?(?:\*\/|$)/.source;
  const code = text.replace(new RegExp(`${quotations}|${comments}`, "g"), " ");
  const [defines, exports, uses] = (language === "assembly" ? assemblyNames(code) : compiledNames(language, code)).map((it) => new Set(it));
  const calls = language === "assembly" ? new Set(matches(code, /\bjal\s+([\w.$]+)/gi)) : uses;
  return { name, includes, defines, exports, uses, calls, hasMain: language === "mincaml" || defines.has("main") || defines.has("__start") };
}

type Names = [defines: string[], exports: string[], uses: string[]];

const WORD = /([\w.$]+)/g;

function assemblyNames(code: string): Names {
  const label = /^[ \t]*([a-z_][\w.$]*)[ \t]*[:=]/gim;
  const defines = [...matches(code, label), ...matches(code, /\.(?:eqv|equ|set|macro|l?comm)[ \t]+([\w.$]+)/gi)];
  const exports = matches(code, /\.globa?l\b(.*)/gi).flatMap((names) => matches(names, WORD));
  const operands = code.replace(label, "").replace(/^[ \t]*(\.globa?l\b.*|[\w.]+)/gim, "");
  return [defines, exports, matches(operands, WORD)];
}

function compiledNames(language: Language | undefined, code: string): Names {
  if (language === "mincaml") return [[], [], matches(code, /(\w+)/g)];
  if (language === "tac") {
    const functions = matches(code, /^function[ \t]+([\w.]+)/gm);
    return [functions, functions, matches(code, WORD)];
  }
  const declarations = outsideBraces(code.replace(/^[ \t]*#.*/gm, "")).split(/[;}]/);
  const namesIn = (declaration: string): string[] => matches(`${declaration.replace(/\([^]*\)/, "(")};`, /\b([a-z_]\w*)\s*[([=,;]/gi);
  const isDefinition = (declaration: string): boolean => !/\b(extern|static|typedef)\b|\)\s*$/.test(declaration);
  const defines = language === "c" ? declarations.filter(isDefinition).flatMap(namesIn) : [];
  const externs = matches(code, /\bextern\b([^;{]*)/g).flatMap(namesIn);
  return [defines, defines, [...matches(code, /\b(\w+)\s*\(/g), ...externs]];
}

/** Scanning is repeated only for a file that has changed. */
const scanned = new Map<string, { text: string; unit: Unit }>();

function unitsOf(files: Files): Unit[] {
  for (const name of scanned.keys()) if (!files.has(name)) scanned.delete(name);
  return [...files].flatMap(([name, text]) => {
    if (typeof text !== "string") return [];
    if (scanned.get(name)?.text !== text) scanned.set(name, { text, unit: scan(name, text) });
    return [scanned.get(name)!.unit];
  });
}

const isElf = (files: Files, name: string): boolean => {
  const contents = files.get(name);
  return typeof contents === "object" && String.fromCharCode(...contents.subarray(0, 4)) === "\x7fELF";
};

/** A label that only happens to be missing from another exercise does not make a file its helper. */
const serves = (helper: Unit, program: Set<Unit>): boolean =>
  [...program].some(
    (unit) => unit !== helper && [...helper.defines].some((name) => !unit.defines.has(name) && (unit.calls.has(name) || (unit.uses.has(name) && helper.exports.has(name)))),
  );

export function programFiles(files: Files, openFile: string, lastLead: string): string[] {
  if (isElf(files, openFile)) return [openFile];
  const units = unitsOf(files);
  const includedBy = (unit: Unit): Unit[] => units.filter((other) => other !== unit && unit.includes.includes(baseName(other.name)));
  const included = new Set(units.flatMap(includedBy));
  const sources = units.filter((unit) => languageOf(unit.name) && !included.has(unit));

  /** Returns the lead and its helpers, and all the files that those include. */
  const programOf = (lead: Unit): Set<Unit> => {
    const program = new Set([lead]);
    const lacks = (name: string): boolean =>
      [...program].some((unit) => unit.uses.has(name)) && ![...program].some((unit) => unit.defines.has(name));
    for (const unit of program) {
      includedBy(unit).forEach((other) => program.add(other));
      for (const helper of sources) if (!helper.hasMain && [...helper.defines].some(lacks)) program.add(helper);
    }
    return program;
  };

  const open = units.find((unit) => unit.name === openFile);
  const leads = [...sources].sort((a, b) => Number(b.hasMain) - Number(a.hasMain) || Number(b.name === lastLead) - Number(a.name === lastLead));
  const user = open && leads.find((lead) => lead !== open && programOf(lead).has(open) && (included.has(open) || serves(open, programOf(lead))));
  const stem = (name: string): string => name.replace(/\.\w+$/, "");
  const namesake = leads.find((it) => it === open) ?? leads.find((it) => stem(it.name) === stem(openFile));
  const lead = user ?? namesake ?? leads.find((it) => it.name === lastLead) ?? leads[0];
  return lead ? [...programOf(lead)].filter((unit) => sources.includes(unit)).map((unit) => unit.name) : [];
}
