// What every test does with the page. A test fails if any of its pages has a script error.

import { type Page, test as base, expect } from "@playwright/test";

export { expect };

export class Workbench {
  readonly source;
  readonly console;
  readonly status;
  readonly messages;
  readonly notice;
  readonly panel;
  readonly nextLine;

  constructor(readonly page: Page) {
    this.source = page.getByRole("textbox", { name: "Source" });
    this.console = page.getByLabel("Console").locator(".xterm-rows");
    this.status = page.locator("#status");
    this.messages = page.getByLabel("Messages");
    this.notice = page.locator("#notice");
    this.panel = page.locator("#panels > .panel");
    this.nextLine = page.locator("#editor .next-line");
  }

  async open(address = "./") {
    await this.page.goto(address);
    await expect(this.page.locator("#files [aria-selected=true]")).toBeVisible();
    return this;
  }

  async press(...names: string[]) {
    for (const name of names) await this.page.getByRole("button", { name, exact: true }).click();
  }

  choose = (name: string, option: string) => this.page.getByLabel(name, { exact: true }).selectOption(option);
  show = (name: string) => this.page.getByRole("tab", { name, exact: true }).first().click();
  example = (name: string) => this.choose("Examples", name);
  value = (place: string) => this.page.locator(`.value[data-key="${place}"]`);

  async write(text: string) {
    await this.source.click();
    await this.page.keyboard.press("Control+a");
    await this.page.keyboard.insertText(text);
  }

  async upload(files: Record<string, string | Buffer>) {
    const chosen = Object.entries(files).map(([name, it]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(it) }));
    await this.page.locator("input[type=file]").setInputFiles(chosen);
    await expect(this.page.getByRole("tab", { name: Object.keys(files)[0], exact: true })).toBeVisible();
  }

  async setBreakpoint(line: number) {
    await this.page.locator(".cm-lineNumbers .cm-gutterElement:visible", { hasText: new RegExp(`^${line}$`) }).click();
  }

  async setValue(place: string, text: string) {
    await this.value(place).click();
    await this.page.getByLabel(`New value of ${place}`).fill(text);
    await this.page.keyboard.press("Enter");
  }

  pixel = (x: number, y: number) =>
    this.page.getByLabel("Bitmap display").evaluate(
      (canvas: HTMLCanvasElement, [x, y]) => [...canvas.getContext("2d")!.getImageData(x, y, 1, 1).data].slice(0, 3).join(),
      [x, y],
    );

  /** Leaves a picture in `target/web-tests`, for a person to look at. */
  async photograph(name: string) {
    await this.page.evaluate(() => scrollTo(0, 0));
    await this.page.screenshot({ path: test.info().outputPath(`${name}.png`), fullPage: true });
  }
}

export const test = base.extend<{ bench: Workbench }>({
  bench: async ({ context, page }, use) => {
    const errors: string[] = [];
    context.on("weberror", (error) => errors.push(String(error.error().stack)));
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await use(await new Workbench(page).open());
    expect(errors).toEqual([]);
  },
});

export const EXIT = "li $v0, 10\nsyscall\n";
export const printInt = (number: number) => `li $a0, ${number}\nli $v0, 1\nsyscall\n`;
