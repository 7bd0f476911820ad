// The compiler at work: its options, what they do to the cycles, and any stage linked to the source line by line.

import { classes, grouped, html } from "../../../explain/views/elements.js";
import { type Option, arrowKeys, keepInView, labelled, select } from "../dom";
import { lineHue } from "../editor/marks";
import { Refusal } from "../engine/client";
import type { Measurement, Place, Program } from "../engine/protocol";
import { languageOf } from "../project/linking";
import { Analysis } from "./analysis";
import type { Page, Panel } from "./panel";
import { choice, withDefault } from "./setting";

const MAX_LINES = 10_000;
const MAX_MEASUREMENTS = 5;
/** These lines of assembly are for the linker and the debugger, and would only hide the code. */
const BOOKKEEPING = /^\t(\.(loc|file|module|option|set|section|align|globl|ent|end|type|size|frame|f?mask)\b|#@ assume)/;
const STAGE_NAMES = new Map([
  ["ast", "syntax tree"],
  ["tree", "typed tree"],
  ["closures", "closures (MinCaml)"],
  ["stack", "stack-machine code"],
  ["tac", "three-address code"],
  ["quads", "quadruples"],
  ["cfg", "control-flow graph (DOT)"],
  ["ssa", "SSA form"],
  ["virtual", "virtual registers"],
  ["interference", "interference graph (DOT)"],
  ["problem", "allocation problem (JSON)"],
  ["layout", "data layout"],
  ["asm", "assembly"],
]);

/** The options that the Compiler, Pipeline and Explain panels share. The panel that is open holds them. */
export function compilerOptions({ workspace, reference }: Page): HTMLElement {
  const allocates = (): boolean => workspace.setting("backend") === "";
  const counts = Array.from({ length: 22 }, (_, index) => String(index + 4));
  return html(
    "div",
    { class: "controls" },
    choice(workspace, "level", "Optimisation", [["", "-O2, or -O0 to debug"], ["0", "-O0"], ["1", "-O1"], ["2", "-O2"]]),
    choice(workspace, "backend", "Back end", withDefault(["registers", "accumulator", "stack", "stack:2", "stack:4"])),
    choice(workspace, "allocator", "Allocator", withDefault(reference.allocators), { applies: allocates }),
    choice(workspace, "spill", "Spill heuristic", withDefault(reference.heuristics), { applies: allocates }),
    choice(workspace, "regs", "K", withDefault(["all", ...counts]), { applies: allocates }),
    choice(workspace, "cpu", "CPU", withDefault(reference.cpus)),
  );
}

/** Each row is one set of options on the present source, the latest first. */
function measurementTable(measurements: [flags: string, Measurement][]): HTMLElement {
  const rows = measurements.map(([flags, { report, codeBytes, spills }], at) => {
    const before = measurements[at + 1]?.[1].report;
    const isComparable = before?.outcome === "exit" && report.outcome === "exit";
    const rise = isComparable ? (100 * (report.cycles - before.cycles)) / before.cycles : NaN;
    const change = report.outcome !== "exit" ? `ended by a ${report.outcome}` : isComparable && `${rise > 0 ? "+" : ""}${rise.toFixed(1)}%`;
    const cells = [report.instructions, spills, codeBytes].map((count) => html("td", {}, grouped(count)));
    const changeCell = html("td", { class: classes({ bad: rise > 0 || report.outcome !== "exit", good: rise < 0 }) }, change);
    return html("tr", {}, html("th", { scope: "row" }, flags), html("td", { class: "cycles" }, grouped(report.cycles)), changeCell, cells);
  });
  const headings = ["Options", "Cycles", "Change", "Instructions", "Spills and reloads", "Code bytes"];
  return html("table", { class: "measurements" }, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text))), rows);
}

function ignoreRefusal(error: unknown): undefined {
  if (!(error instanceof Refusal)) throw error;
}

const flagsOf = ({ flags, typedFlags }: Program): string => [...flags.filter((flag) => !flag.startsWith("--display")), typedFlags].join(" ").trim();

export function compilerPanel(page: Page, options: HTMLElement): Panel {
  const { editor, reference } = page;
  const stages = reference.stages.map((name): Option => [name, STAGE_NAMES.get(name) ?? name.replace("-", " ")]);
  const stage = select("Stage", stages, "asm", () => void analysis.run());
  const [figures, listing] = [html("div", { class: "figures", tabindex: 0 }), html("div", { class: "scroll" })];
  const element = html("div", { class: "rows" }, figures, html("div", { class: "controls" }, labelled(stage)), listing);
  let places: (Place | null)[] = [];
  let [measured, measurements] = ["", [] as [string, Measurement][]];

  const link = (place: Place): Element | null => {
    const lines = [...listing.querySelectorAll(".line")];
    lines.forEach((line, at) => line.classList.toggle("linked", places[at]?.line === place.line && places[at]?.file === place.file));
    return listing.querySelector(".linked");
  };
  const choose = (line: HTMLElement): void => {
    listing.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    line.tabIndex = 0;
    const place = places[Number(line.dataset.index)];
    if (place) editor.reveal(place, "select");
  };
  arrowKeys(listing, ".line", 1, choose);
  editor.cursorMoved.listen((place) => {
    const first = element.isConnected ? link(place) : null;
    if (!listing.contains(document.activeElement)) keepInView(first);
  });

  const drawStage = (lines: [Place | null, string][]): void => {
    const shown = lines.filter(([, text]) => !BOOKKEEPING.test(text)).slice(0, MAX_LINES);
    places = shown.map(([place]) => place);
    const rows = shown.map(([place, text], index) => {
      const attributes = { class: classes({ line: true, band: place }), "--hue": place ? lineHue(place.line) : undefined, "data-index": index };
      const line = html("div", { ...attributes, tabindex: index ? -1 : 0, onclick: () => choose(line) }, html("i", { class: "number" }, place && String(place.line)), text || " ");
      return line;
    });
    listing.replaceChildren(html("div", { class: "lines stage" }, rows, shown.length === MAX_LINES && html("p", { class: "note" }, "The rest is left out.")));
    editor.mark({ linked: places.filter((place) => place !== null) });
    link(editor.cursor);
  };

  const analysis = new Analysis(
    page,
    listing,
    async (engine, { program, files }) => {
      const source = JSON.stringify([program.arguments, program.typedInput, [...page.workspace.project.files]]) + program.files;
      if (source !== measured) figures.replaceChildren();
      if (source !== measured) [measured, measurements] = [source, []];
      const isCompiled = program.files.some((name) => ![undefined, "assembly"].includes(languageOf(name)));
      if (isCompiled) drawStage(await engine.ask("stage", { program, stage: stage.value }, files));
      else drawStage([[null, "Assembly is not compiled. Open C or MinCaml to see the stages."]]);
      if (measurements[0]?.[0] === flagsOf(program)) return;
      listing.removeAttribute("aria-busy");
      figures.setAttribute("aria-busy", "true");
      // A file without a `main` has stages, but no run.
      const measurement = await engine.ask("measure", { program }, files).catch(ignoreRefusal);
      if (measurement) measurements = [[flagsOf(program), measurement] as [string, Measurement], ...measurements].slice(0, MAX_MEASUREMENTS);
      figures.replaceChildren(measurement ? measurementTable(measurements) : "");
      figures.removeAttribute("aria-busy");
    },
    () => stage.value,
  );
  const refresh = (): void => {
    if (options.parentElement !== element) element.prepend(options);
    if (!analysis.isOpen) editor.mark({ linked: places.filter((place) => place !== null) });
    analysis.refresh();
  };
  const close = (): void => {
    editor.mark({ linked: [] });
    analysis.close();
  };
  return { name: "Compiler", element, width: "wide", refresh, close };
}
