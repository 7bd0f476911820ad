import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { EXIT, Workbench, expect, printInt, test } from "./workbench";

const linkTo = (project: object) => `./#project=${deflateSync(JSON.stringify(project)).toString("base64url")}`;

test("errors appear as the user types, and go when mended", async ({ bench, page }) => {
  await bench.write("main: addd $t0, $t1, $t2\n");
  await expect(bench.messages).toContainText("hello.s:1");
  await expect(page.locator(".cm-lintRange-error")).toHaveText("addd");
  await bench.press("Run");
  await expect(bench.status).toHaveText("The program does not build");
  await bench.write(`main: ${EXIT}`);
  await expect(bench.messages).toBeEmpty();
});

test("completion and help come from the table of instructions", async ({ bench, page }) => {
  await bench.write("main:\n");
  await page.keyboard.type("sysc");
  await expect(page.getByRole("option", { name: "syscall" })).toBeVisible();
  await page.waitForTimeout(200);
  await page.keyboard.press("Tab");
  await page.keyboard.type("\nli $v0, 1");
  await expect(page.getByRole("option", { name: "1 print_int" })).toBeVisible();
  await page.keyboard.type("\nsyscall");
  await expect(page.locator(".cm-line")).toHaveText(["main:", "syscall", "li $v0, 1", "syscall"]);
  await page.locator(".cm-line span", { hasText: "syscall" }).last().hover();
  await expect(page.locator(".cm-tooltip-hover")).toContainText("print_int");
  await bench.show("Help");
  await page.getByLabel("Search").fill("sll");
  await expect(bench.panel.locator(".entry").first()).toContainText("sll $rd");
});

test("C in an assembly file can be renamed with one press", async ({ bench }) => {
  await bench.write("int main(void) { return 7; }\n");
  await bench.press("Treat it as C", "Run");
  await expect(bench.status).toHaveText("Exited with status 7");
});

test("work survives a reload, and two tabs lose nothing of each other's", async ({ bench, page, context }) => {
  await bench.upload({ "a.s": "# a", "b.s": "# b" });
  const other = await new Workbench(await context.newPage()).open();
  await other.show("b.s");
  await other.write("# from the second tab");
  await bench.show("a.s");
  await bench.write("# from the first tab");
  await page.reload();
  await expect(bench.source).toHaveText("# from the first tab");
  await bench.show("b.s");
  await expect(bench.source).toHaveText("# from the second tab");
  await other.write("# again");
  await expect(bench.source).toHaveText("# again");
  await bench.source.press("Control+z");
  await expect(bench.source).toHaveText("# again");
});

test("full storage is reported, and the work stays in the page", async ({ bench, page }) => {
  await page.evaluate(() => {
    for (let size = 1 << 22, key = 0; size > 0; ) {
      try {
        localStorage.setItem(`filler ${key++}`, "x".repeat(size));
      } catch {
        size >>= 1;
      }
    }
  });
  await bench.write(`main: ${printInt(5)}${EXIT}${"# more\n".repeat(100)}`);
  await expect(page.locator("#projects")).toContainText("storage is full");
  await bench.press("Run");
  await expect(bench.console).toHaveText("5");
});

test("a link opens as a new project, and never replaces the reader's", async ({ bench, page }) => {
  await bench.write(`main: ${printInt(1)}${EXIT}`);
  await bench.press("Share");
  const link = await page.getByLabel("Link").inputValue();
  await bench.write("# my own work");
  await page.goto(link);
  await expect(bench.source).toContainText("li $a0, 1");
  await page.reload();
  await expect(page.getByLabel("Project", { exact: true }).locator("option")).toHaveText(["Hello, world", "Hello, world-2"]);
  await bench.choose("Project", "Hello, world");
  await expect(bench.source).toHaveText("# my own work");

  await page.goto(link.slice(0, -8));
  await expect(bench.notice).toContainText("cut short");
  await page.goto(linkTo({ version: 1, files: [["a.s", "t" + " ".repeat(9 << 20)]] }));
  await expect(bench.notice).toContainText("more than 8 MiB");
  await page.goto(linkTo({ version: 2 }));
  await expect(bench.notice).toContainText("later version");
  await expect(bench.source).toHaveText("# my own work");
});

test("version 1 of stored work and of links opens whole", async ({ bench, page }) => {
  await page.evaluate(() => {
    localStorage.setItem("mipskit/1/old", '{"name":"Old","settings":{"arguments":"x y"}}');
    localStorage.setItem("mipskit/1/old/count.c", "tint main(int argc, char **argv) { return argc; }");
    localStorage.setItem("mipskit/1/old/data.bin", "bAAE=");
  });
  await page.reload();
  await bench.choose("Project", "Old");
  await expect(page.locator("#files [role=tab]")).toHaveText(["count.c", "data.bin"]);
  await bench.press("Run");
  await expect(bench.status).toHaveText("Exited with status 3");
  await page.goto(linkTo({ version: 1, name: "Sent", open: "b.ml", settings: { level: "1" }, files: [["a.s", "t"], ["b.ml", "tprint_int 4"]] }));
  await expect(bench.source).toHaveText("print_int 4");
});

test("files open as people save them, and save again", async ({ bench, page }) => {
  const text = `.data\ns: .asciiz "héllo"\n.text\nmain: la $a0, s\nli $v0, 4\nsyscall\n${EXIT}`;
  const forms = {
    "marked.s": "\ufeff" + text.replaceAll("\n", "\r\n"),
    "wide.ASM": Buffer.from("\ufeff" + text, "utf16le"),
    "old mac.s": text.replaceAll("\n", "\r"),
  };
  for (const [name, contents] of Object.entries(forms)) {
    await bench.upload({ [name]: contents });
    await bench.press("Reset", "Run");
    await expect(bench.console).toHaveText("héllo");
    await expect(page.locator("#console-bar")).toContainText(name);
  }
  const [download] = await Promise.all([page.waitForEvent("download"), bench.press("Save")]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual(["old mac.s", text]);
  await bench.upload({ "latin.s": Buffer.from(text, "latin1") });
  await expect(bench.notice).toContainText("not UTF-8: line 2");
  await bench.upload({ "hello.s": "# another" });
  await expect(bench.notice).toContainText("new project");
});

test("a program is its lead file with the helpers and includes that it needs", async ({ bench, page }) => {
  await bench.upload({
    "main.asm": `.include "macros.asm"\nmain: jal seven\nshow($v0)\n${EXIT}`,
    "macros.asm": ".macro show(%r)\nmove $a0, %r\nli $v0, 1\nsyscall\n.end_macro\n",
    "seven.asm": ".globl seven\nseven: li $v0, 7\njr $ra\n",
    "exercise.asm": printInt(9),
  });
  for (const [open, program, printed] of [["seven.asm", "main.asm + seven.asm", "7"], ["exercise.asm", "exercise.asm", "9"], ["macros.asm", "main.asm + seven.asm", "7"]]) {
    await bench.show(open);
    await bench.press("Run");
    await expect(page.locator("#console-bar .faint")).toHaveText(program);
    await expect(bench.console).toHaveText(printed);
  }
});

test("the page works offline once it has loaded", async ({ bench, page, context }) => {
  await page.waitForFunction(() => navigator.serviceWorker.controller);
  await context.setOffline(true);
  await page.reload();
  await bench.example("Closures in MinCaml");
  await bench.press("Run");
  await expect(bench.console).toHaveText("42");
});

test("exercises that share a word are still separate programs", async ({ bench, page }) => {
  await bench.upload({
    "jumps.asm": `.text:\n.macro exit\n${EXIT}.end_macro\nmain: b done\nlw $t0, missing\ndone: exit\n`,
    "words.asm": `.data\nb: .word 2\nn: .word 3\nmissing: .word 4\n.text:\nexit: ${EXIT}`,
    "main.c": "int gcd(int, int);\nint main(void) { int a = 4, n = 6, x = 0; return gcd(a, n) + x; }",
    "gcd1.c": "int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }",
    "gcd2.c": "int gcd(int x, int y) { return 1; }",
  });
  for (const [open, program] of [["words.asm", "words.asm"], ["main.c", "main.c + gcd1.c"]]) {
    await bench.show(open);
    await expect(page.locator("#console-bar .faint")).toHaveText(program);
  }
  await bench.show("Settings");
  await page.getByLabel("Files to link").fill("main.c, gcd2.c");
  await bench.press("Run");
  await expect(bench.status).toHaveText("Exited with status 1");
});
