// Measures the workbench in Chromium: its start, a build, and its speed beside native SPIM.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { type Page, expect, test } from "@playwright/test";

const TRIALS = 5;
/** SPIM does this many times less work, or it would take minutes. */
const SPIM_HANDICAP = 100;

const pathOf = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const read = (path: string): string => readFileSync(pathOf(path), "utf8");
const median = (values: number[]): number => [...values].sort((a, b) => a - b)[values.length >> 1];

async function repeated(measure: () => Promise<number>): Promise<number[]> {
  const values = [];
  while (values.length < TRIALS) values.push(await measure());
  return values;
}

async function open(page: Page, files: Record<string, string>): Promise<void> {
  await page.goto("./");
  const chosen = Object.entries(files).map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) }));
  await page.locator("input[type=file]").setInputFiles(chosen);
  await expect(page.locator("#console-bar")).toContainText(chosen[0].name);
}

/** Presses Run, and returns the milliseconds until the status line matches `awaited`. */
const timeRun = (page: Page, awaited: string): Promise<number> =>
  page.evaluate((pattern) => {
    const [status, start] = [document.getElementById("status")!, performance.now()];
    document.querySelector<HTMLElement>("#controls button")!.click();
    return new Promise<number>((resolve) => {
      new MutationObserver(() => status.textContent!.match(pattern) && resolve(performance.now() - start)).observe(status, { childList: true });
    });
  }, awaited);

test("start", async ({ browser, baseURL }) => {
  const times = await repeated(async () => {
    const page = await browser.newPage();
    await page.goto(baseURL!, { waitUntil: "commit" });
    const ready = await page.waitForFunction(() => document.querySelector("#registers .value") && performance.now());
    return (ready.jsonValue() as Promise<number>).finally(() => page.close());
  });
  console.log(`from an empty cache to the first example built: ${median(times).toFixed(0)} ms`);
});

test("build", async ({ page }) => {
  // No benchmark program is as long as 300 lines, so two are joined.
  const part = (name: string): string => `#define main ${name}\n${read(`../../benches/programs/${name}.c`)}#undef main\n`;
  const renames = "#define seed other_seed\n#define place other_place\n";
  const text = `${part("stackvm")}${renames}${part("queens")}int main(void) { return stackvm() + queens(); }\n`;
  await open(page, { "both.c": text });
  await page.getByRole("tab", { name: "Settings" }).click();
  await page.getByLabel("More flags").fill("--max-instructions 1");
  await page.waitForTimeout(1000);
  const times = await repeated(() => timeRun(page, "limit"));
  console.log(`${text.split("\n").length} lines of C at -O2: first ${times[0].toFixed(0)} ms, median ${median(times).toFixed(0)} ms`);
});

for (const [name, repeats] of Object.entries({ fib: 1000, sieve: 2000 })) {
  test(`speed on ${name}`, async ({ page }) => {
    const source = `../../benches/speed/${name}.s`;
    const timeSpim = async (count: number): Promise<number> => {
      const start = performance.now();
      execFileSync("spim", ["-file", pathOf(source)], { input: `${count}\n` });
      return performance.now() - start;
    };
    const [idle, busy] = [await repeated(() => timeSpim(0)), await repeated(() => timeSpim(repeats / SPIM_HANDICAP))];
    const spim = (median(busy) - median(idle)) * SPIM_HANDICAP;
    await open(page, { [`${name}.s`]: read(source), [`${name}.in`]: `${repeats}\n` });
    const times = await repeated(() => timeRun(page, "Exited"));
    console.log(`${name}.s: first ${(spim / times[0]).toFixed(0)}, median ${(spim / median(times)).toFixed(0)} times SPIM's speed`);
  });
}
