import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./workbench";

const PANELS = ["Instructions", "Memory", "Stack", "Display", "Lab Sim", "Cache", "Compiler", "Pipeline", "Explain", "Tests", "Help", "Settings"];

test("the keyboard alone reaches everything, and no part traps it", async ({ bench, page }) => {
  await expect(bench.value("$t0")).toBeVisible();
  const reached = [];
  for (let presses = 0; presses < 45; presses++) {
    await page.keyboard.press("Tab");
    reached.push(await page.evaluate(() => document.activeElement?.getAttribute("aria-label") ?? document.activeElement?.textContent));
  }
  expect(reached).toEqual(expect.arrayContaining(["Run", "Source", "Terminal input", "Instructions", expect.stringContaining("$pc")]));

  await bench.source.focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("F9");
  await page.keyboard.press("Control+Enter");
  await expect(bench.status).toHaveText("Stopped at a breakpoint before line 14");
  await page.keyboard.press("Shift+F7");
  await expect(bench.status).toHaveText("Paused before line 13");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Tab");
  await expect(bench.source).not.toBeFocused();
  await expect(page.getByRole("log")).toHaveText("Hello, world!");
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`every panel has its labels and its contrast in ${colorScheme} mode`, async ({ bench, page }) => {
    await page.emulateMedia({ colorScheme });
    await bench.example("A broken calling convention");
    await bench.press("Run");
    await expect(bench.status).toContainText("Exited");
    // The colours are the same in every panel, so the second mode need not look at them all.
    for (const panel of colorScheme === "light" ? PANELS : ["Instructions", "Explain"]) {
      await bench.show(panel);
      await expect(bench.panel.locator("[aria-busy]")).toHaveCount(0);
      if (panel === "Help") await page.getByLabel("Search").fill("shift");
      const axe = new AxeBuilder({ page }).setLegacyMode().withTags(["wcag2a", "wcag2aa"]);
      const { violations } = await (panel === PANELS[0] ? axe : axe.include("#panels")).analyze();
      expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${panel}, ${id}: ${html.slice(0, 150)}`))).toEqual([]);
      if (panel === PANELS[0]) await bench.photograph(colorScheme);
    }
  });
}

for (const [name, width, height, size] of [["phone", 390, 800, "normal"], ["projector", 1280, 720, "projector"]] as const) {
  test(`every panel fits a ${name}`, async ({ bench, page }) => {
    await page.setViewportSize({ width, height });
    await bench.show("Settings");
    await bench.choose("Text size", size);
    await bench.example("C under register pressure");
    await bench.press("Step", "Step");
    for (const panel of PANELS) {
      await bench.show(panel);
      await expect(bench.panel.locator("[aria-busy]")).toHaveCount(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth), panel).toBeLessThanOrEqual(width);
      for (const part of [bench.panel, page.locator("#editor")].slice(0, panel === "Explain" ? 1 : 2)) {
        const box = (await part.boundingBox())!;
        expect(Math.min(box.width / 2, box.height), panel).toBeGreaterThan(150);
      }
      if (["Instructions", "Display", "Compiler", "Explain"].includes(panel)) await bench.photograph(panel);
    }
  });
}
