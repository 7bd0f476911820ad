import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "./workbench";

const pathOf = (path: string) => fileURLToPath(new URL(path, import.meta.url));

function cyclesOnTheCommandLine(file: string, ...flags: string[]) {
  const report = test.info().outputPath("report.json");
  execFileSync(process.env.MIPSKIT ?? pathOf("../../target/debug/mipskit"), ["run", pathOf(file), ...flags, "--report", report]);
  return (JSON.parse(readFileSync(report, "utf8")).cycles as number).toLocaleString("en");
}

test("each option gives the cycles that the command line gives", async ({ bench }) => {
  await bench.example("C under register pressure");
  const cycles = bench.panel.locator(".measurements .cycles").first();
  const native = (...flags: string[]) => cyclesOnTheCommandLine("../examples/pressure/pressure.c", ...flags);
  await expect(cycles).toHaveText(native("--regs=6"));
  await bench.choose("Allocator", "chaitin");
  await bench.choose("Spill heuristic", "degree");
  await expect(cycles).toHaveText(native("--regs=6", "--allocator=chaitin", "--spill=degree"));
  await bench.choose("K", "4");
  await expect(cycles).toHaveText(native("--regs=4", "--allocator=chaitin", "--spill=degree"));
  await bench.photograph("compiler");
  await bench.choose("Back end", "accumulator");
  await expect(cycles).toHaveText(native("--backend=accumulator"));
});

test("every allocator and heuristic works in the browser", async ({ bench, page }) => {
  await bench.example("C under register pressure");
  await expect(bench.panel.locator(".measurements")).toBeVisible();
  for (const [control, flag] of [["Allocator", "allocator"], ["Spill heuristic", "spill"]]) {
    for (const name of (await page.getByLabel(control).locator("option").allTextContents()).slice(1)) {
      await bench.choose(control, name);
      await expect(bench.panel.locator(".measurements tr").nth(1)).toContainText(new RegExp(`--${flag}=${name} .*\\d%`));
    }
    await bench.choose("Allocator", "briggs");
  }
});

test("each stage is linked to the source, both ways", async ({ bench, page }) => {
  await bench.upload({ "f.c": "int f(int x) {\n  x *= 77;\n  return x ^ 55;\n}\n" });
  await bench.show("Compiler");
  await bench.choose("Optimisation", "-O0");
  for (const stage of ["ast", "tree", "stack", "tac", "quads", "triples", "indirect-triples", "ssa", "virtual", "liveness", "asm"]) {
    await bench.panel.locator(".stage").evaluateAll((old) => old.forEach((it) => it.remove()));
    await bench.choose("Stage", stage);
    await page.locator(".cm-line", { hasText: "77" }).click();
    await expect(bench.panel.locator(".linked", { hasText: "77" }), stage).toHaveCount(1);
    await bench.panel.locator(".line", { hasText: "55" }).click();
    await expect(bench.panel.locator(".linked", { hasText: "77" }), stage).toHaveCount(0);
    await expect(bench.panel.locator(".linked", { hasText: "55" }), stage).toHaveCount(1);
  }
  await bench.example("Closures in MinCaml");
  await bench.choose("Stage", "closures");
  await expect(bench.panel.locator(".band", { hasText: "x.2 + n" })).toContainText("6");
});

test("the views of explain work within the page", async ({ bench }) => {
  await bench.example("C under register pressure");
  await bench.show("Pipeline");
  await expect(bench.panel).toContainText("hottest loop");
  await bench.photograph("pipeline");
  await bench.choose("CPU", "cached");
  await bench.show("Explain");
  for (const [view, text] of [["Code", "reload"], ["Control flow", "×"], ["Registers", "too many values"], ["Calls and stack", "main"], ["Caches", "hits"], ["Output and messages", "stalls"]]) {
    await bench.panel.getByRole("tab", { name: view }).click();
    await expect(bench.panel.locator(".view")).toContainText(text);
    await bench.photograph(view);
  }
});

test("the cache panel counts the misses of rows and of columns", async ({ bench, page }) => {
  await bench.example("Rows, columns and the cache");
  await bench.press("Run");
  await expect(bench.panel).toContainText("192 hits, 64 misses");
  await bench.photograph("cache");
  const source = readFileSync(pathOf("../examples/rows/rows.s"), "utf8");
  await bench.write(source.replace("INNER 4", "INNER 64").replace("OUTER 64", "OUTER 4"));
  await bench.press("Run");
  await expect(bench.panel).toContainText("0 hits, 256 misses");
  await page.getByLabel("Ways").selectOption("all");
  await bench.press("Run");
  await expect(bench.panel).toContainText("192 hits, 64 misses");
});

test("test comments get their verdicts", async ({ bench }) => {
  await bench.example("A function with tests");
  await expect(bench.panel.locator("li")).toHaveText([/^PASS/, /^PASS/, /^FAIL largest\(\[-7/]);
  await bench.photograph("tests");
  const source = readFileSync(pathOf("../examples/tested/largest.s"), "utf8");
  await bench.write(source.replace("li\t$v0, 0", "lw\t$v0, 0($a0)"));
  await expect(bench.panel.locator(".verdict")).toContainText("PASS");
  await bench.upload({ "one.ml": "print_int 1", "one.out": "2" });
  await expect(bench.panel.locator(".verdict")).toContainText("FAIL one.ml");
  await bench.upload({
    "reads.c": '#include <stdio.h>\nint twice(int);\nint main(void) { return twice(fgetc(fopen("d.txt", "r"))); } // test: exit 130',
    "twice.s": "# test: call twice(7) = 15\n.globl twice\ntwice: addu $v0, $a0, $a0\njr $ra\n",
    "d.txt": "A",
  });
  await bench.show("twice.s");
  await expect(bench.panel.locator(".verdict")).toHaveText([/^PASS reads.c/, /^FAIL twice.s/]);
});
