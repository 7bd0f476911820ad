import { readFileSync } from "node:fs";
import { EXIT, expect, printInt, test } from "./workbench";

test("the console edits a line, and going back asks for it again", async ({ bench, page }) => {
  await bench.example("Reading numbers");
  await bench.press("Run");
  await expect(bench.status).toHaveText("Waiting for a line of input");
  await page.keyboard.type("49");
  await page.keyboard.press("Backspace");
  await page.keyboard.type("0\n");
  await expect(bench.console).toContainText(/stop: 40\s*A number/);
  await page.keyboard.insertText("2\n0\n");
  await expect(bench.console).toContainText(/stop: 2\s*A number, or 0 to stop: 0\s*The sum is 42/);
  await expect(bench.value("0x10010000")).toHaveText("0x00000028");
  await bench.photograph("memory");

  await bench.setBreakpoint(19);
  await bench.press("Rewind");
  await expect(bench.status).toHaveText("Stopped at a breakpoint before line 19");
  await expect(bench.console).not.toContainText("The sum");
  await bench.setBreakpoint(19);
  await bench.press("Run");
  await expect(bench.status).toHaveText("Waiting for a line of input");
  await page.keyboard.type("8\n0\n");
  await expect(bench.console).toContainText("The sum is 50");
});

test("a program for MARS takes a key without Enter", async ({ bench, page }) => {
  await bench.write(".eqv READ_CHAR 12\nmain: li $v0, READ_CHAR\nsyscall\nmove $a0, $v0\nli $v0, 17\nsyscall\n");
  await bench.press("Run");
  await expect(bench.status).toHaveText("Waiting for a key");
  await page.keyboard.type("y");
  await expect(bench.status).toHaveText("Exited with status 121");
});

test("C reads typed input to its end, or a stored file, and writes files", async ({ bench, page }) => {
  const count = '#include <stdio.h>\nint main(void) { int n = 0; while (getchar() != EOF) n++; fprintf(fopen("n.txt", "w"), "%d", n); return n; }';
  await bench.upload({ "count.c": count });
  await bench.press("Run");
  await expect(bench.status).toContainText("Waiting");
  await page.keyboard.type("abc\n");
  await page.keyboard.press("Control+d");
  await expect(bench.status).toHaveText("Exited with status 4");
  await bench.upload({ "count.in": "123456" });
  await bench.press("Run");
  await expect(bench.status).toHaveText("Exited with status 6");
  const [download] = await Promise.all([page.waitForEvent("download"), bench.press("⤓ n.txt")]);
  expect(readFileSync(await download.path(), "utf8")).toBe("6");
});

test("steps go forwards and back, by line and by instruction", async ({ bench }) => {
  await bench.write(`main: li $t0, 0x12345678\n${printInt(7)}${EXIT}`);
  await expect(bench.panel).toContainText(/lui.*li \$t0, 0x12345678.*ori/);
  await bench.press("Step");
  await expect(bench.value("$t0")).toHaveText("0x12345678");
  await expect(bench.value("$t0")).toHaveClass(/changed/);
  await expect(bench.nextLine).toHaveText("li $a0, 7");
  await bench.press("Step", "Step", "Step");
  await expect(bench.console).toHaveText("7");
  await expect(bench.value("$t0")).not.toHaveClass(/changed/);
  await bench.photograph("stepping");
  await bench.press("Back");
  await expect(bench.console).toHaveText("");
  await bench.setValue("$a0", "-3");
  await bench.press("Step");
  await expect(bench.console).toHaveText("-3");
  await bench.press("Rewind", "Back");
  await expect(bench.status).toHaveText("At the start before line 1");
  await bench.choose("Unit", "Instruction");
  await bench.press("Step");
  await expect(bench.nextLine).toContainText("main:");
  await expect(bench.page.locator("#counts")).toContainText("1 instruction,");
});

test("memory and C's variables show changes and can be edited", async ({ bench }) => {
  await bench.write(`.data\nx: .word 1\n.text\nmain: li $t0, 2\nsw $t0, x\nlw $a0, x\nli $v0, 1\nsyscall\n${EXIT}`);
  await bench.show("Memory");
  await bench.press("Step", "Step");
  await expect(bench.value("0x10010000")).toHaveClass(/changed/);
  await bench.setValue("0x10010000", "oops");
  await expect(bench.notice).toContainText("not changed");
  await bench.setValue("0x10010000", "0x63");
  await bench.press("Run");
  await expect(bench.console).toHaveText("99");

  await bench.upload({ "sum.c": "int main(void) {\n  int total = 4;\n\n  total += 1;\n  return total;\n}\n" });
  await bench.setBreakpoint(3);
  await bench.press("Run");
  await expect(bench.status).toHaveText("Stopped at a breakpoint before line 4");
  await expect(bench.value("total")).toHaveText("4");
  await bench.setValue("total", "40");
  await bench.press("Run");
  await expect(bench.status).toHaveText("Exited with status 41");
});

test("the stack is drawn frame by frame", async ({ bench }) => {
  await bench.example("Recursion and the stack");
  await bench.setBreakpoint(21);
  await bench.press("Run");
  await expect(bench.panel.locator("text.title", { hasText: "fact" })).toHaveCount(6);
  await expect(bench.panel).toContainText("return address");
  await bench.photograph("stack");
  await bench.press("Out");
  await expect(bench.panel.locator("text.title", { hasText: "fact" })).toHaveCount(5);
});

test("a violation and a fault stand at their lines, with a way back to the cause", async ({ bench, page }) => {
  await bench.example("A broken calling convention");
  await bench.press("Run");
  await expect(page.locator(".raised")).toContainText("$s0");
  await bench.photograph("violation");
  await bench.press("Rewind to line 15");
  await expect(bench.nextLine).toContainText("square:");
  await expect(bench.value("$s0")).toHaveText("0x00000007");
  await bench.press("Rewind to line 17");
  await expect(bench.nextLine).toContainText("jr");

  await bench.write(`main: li $t0, 4\nli $t1, 1\nlw $t1, 0($t0)\n${EXIT}`);
  await bench.press("Run");
  await expect(bench.status).toHaveText("Ended by a fault at line 3");
  await bench.press("Rewind to the last change of $t0");
  await expect(bench.nextLine).toHaveText("main: li $t0, 4");
});

test("an endless or flooding program can be paused, slowed and reset", async ({ bench, page }) => {
  await bench.write("main: addiu $t0, $t0, 1\nj main\n");
  await bench.press("Run");
  await expect(page.locator("#counts")).toContainText(/\d,\d{3},\d{3} instructions/);
  await bench.press("Pause");
  await expect(bench.status).toContainText("Paused");
  await bench.press("Reset");
  await page.getByLabel("Speed").fill("0");
  await bench.press("Run");
  await expect(page.locator("#counts")).toContainText(/^2 instructions/);
  await page.getByLabel("Speed").fill("10");
  await bench.write(`main: ${printInt(123456789)}j main\n`);
  await bench.press("Run");
  await expect(bench.console).toContainText("123456789");
  await expect(page.locator("#counts")).toContainText(/\d{3},\d{3} instructions/);
  await bench.press("Pause", "Back");
  await expect(bench.status).toContainText("Paused");
  await expect(bench.console).toContainText("123456789");
  await bench.press("Reset");
  await expect(bench.console).toHaveText("");
});

test("a panic of the engine is reported, and the next run works", async ({ bench, page }) => {
  // The engine panics at a request that it cannot read, so the test spoils one.
  await page.evaluate(() => {
    const post = Worker.prototype.postMessage;
    Worker.prototype.postMessage = function (message) {
      if (message.args?.[0]?.kind === "begin") [message.args[0].kind, Worker.prototype.postMessage] = ["spoilt", post];
      post.call(this, message);
    };
  });
  await bench.press("Run");
  await expect(bench.notice).toContainText(/mipskit itself has failed.*well-formed requests/s);
  await bench.press("Run");
  await expect(bench.console).toHaveText("Hello, world!");
});

test("a program's text stays text", async ({ bench, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await bench.upload({ [`${markup}.c`]: `#include <stdio.h>\n#warning ${markup}\nint main(void) { puts("${markup}"); } // test: stdout ${markup}\n` });
  await bench.press("Run");
  await expect(bench.console).toHaveText(markup);
  await expect(bench.messages).toContainText(markup);
  for (const panel of ["Compiler", "Explain", "Tests"]) {
    await bench.show(panel);
    await expect(bench.panel).toContainText(markup);
  }
  await expect(page.locator("img[src=x]")).toHaveCount(0);
});

test("a game draws on the display and hears keys", async ({ bench, page }) => {
  const header = "# Unit width in pixels: 8\n# Unit height in pixels: 8\n# Display width in pixels: 64\n# Display height in pixels: 64\n# Base Address: 0x10008000\n";
  await bench.write(`${header}main: li $s0, 0xffff0000\nli $t0, 0xff0000\nsw $t0, 4($gp)\nwait: lw $t0, 0($s0)\nbeqz $t0, wait\nlw $t0, 4($s0)\nsw $t0, 32($gp)\nj wait\n`);
  await bench.press("Run");
  await expect.poll(() => bench.pixel(15, 7)).toBe("255,0,0");
  await expect(page.getByLabel("Bitmap display")).toBeFocused();
  await page.keyboard.press("d");
  await expect.poll(() => bench.pixel(0, 8)).toBe("0,0,100");
  await bench.press("Pause", "Run");
  await expect(page.getByLabel("Bitmap display")).toBeFocused();
  await bench.choose("Unit width", "4");
  await expect.poll(() => bench.pixel(4, 0)).toBe("255,0,0");

  await bench.example("A game on the display");
  await bench.press("Run");
  await expect.poll(() => bench.pixel(8 * 12, 8 * 16), { intervals: [20] }).toBe("51,204,85");
  await bench.photograph("snake");
});

test("Digital Lab Sim shows the keys that are pressed", async ({ bench, page }) => {
  await bench.example("Digital Lab Sim");
  await bench.press("Run", "7", "e");
  await expect(page.getByLabel("Left digit: 7")).toBeVisible();
  await expect(page.getByLabel("Right digit: e")).toBeVisible();
  await bench.photograph("lab");
});
