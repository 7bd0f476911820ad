// The verdicts of the program's `test:` comments.

import { counted, html } from "../../../explain/views/elements.js";
import { button, withCode } from "../dom";
import type { Files, Verdict } from "../engine/protocol";
import { Analysis } from "./analysis";
import type { Page, Panel } from "./panel";

const ADVICE =
  "This program has no tests. A comment such as `# test: call square(7) = 49` or `# test: exit 3` makes one, and so does " +
  "a file of expected output, such as `main.out` beside `main.s`.";

function hasTests(name: string, files: Files): boolean {
  const stem = name.replace(/\.\w+$/, "").toLowerCase();
  const isExpectation = (other: string): boolean => other.toLowerCase().replace(/\.(out|out\.txt|output|expected|png)$/, "\0") === `${stem}\0`;
  return /\btest\s*:/i.test(String(files.get(name))) || [...files.keys()].some(isExpectation);
}

function drawVerdict(name: string, { passed, skipped, message, cycles, parts }: Verdict): (HTMLElement | false)[] {
  const word = (isRight: boolean): HTMLElement => html("b", { class: isRight ? "good" : "bad" }, isRight ? "PASS" : "FAIL");
  return [
    html("p", { class: "verdict", role: "status" }, skipped ? html("b", {}, "SKIP") : word(passed), ` ${name}, ${counted(cycles, "cycle")}`),
    parts.length > 1 && html("ul", {}, parts.map(([title, isRight]) => html("li", {}, word(isRight), " ", html("code", {}, title)))),
    message !== "" && html("pre", {}, message),
  ];
}

export function testsPanel(page: Page): Panel {
  const element = html("div", { class: "scroll run tests", tabindex: 0 });
  const analysis = new Analysis(page, element, async (engine, { program, files }) => {
    const [lead, ...helpers] = program.files;
    const tested = program.files.filter((name) => hasTests(name, files));
    if (tested.length === 0) return element.replaceChildren(html("p", { class: "note" }, withCode(ADVICE)));
    const stop = (): void => {
      engine.stopIfBusyFor(0);
      element.removeAttribute("aria-busy");
      progress.replaceChildren("The test was stopped. It starts again when you edit the program.");
    };
    const progress = html("p", { class: "note" }, "Testing. A program that never ends fails after 2 billion instructions. ", button("Stop", "Stop the test", stop));
    element.replaceChildren(progress);
    // A helper's tests call its functions, so they need no lead.
    for (const name of tested) {
      const linked = name === lead ? program.files : [name, ...helpers.filter((other) => other !== name)];
      progress.before(html("div", {}, drawVerdict(name, await engine.ask("test", { program: { ...program, files: linked } }, files))));
    }
    progress.remove();
  });
  return { name: "Tests", element, refresh: analysis.refresh, close: analysis.close };
}
