"""Clicks through the pages of `mipskit explain` in headless Chromium."""

from collections.abc import Iterator
from pathlib import Path

from browser import Browser, chromium
from peers import MIPSKIT, PROGRAMS, ROOT, finish, run, scratch

Checks = Iterator[tuple[str, bool]]

TABS: list[str] = ["Code", "Control flow", "Registers", "Calls and stack", "Pipeline", "Output"]
MARKUP: str = "</script><img src=x onerror=document.title='run'><!-- {} &amp;"
HOSTILE: str = f'#include <stdio.h>\nint main(void) {{\n  puts("{MARKUP}");\n  return *(volatile int *)0;\n}}\n'
BILLION: str = """
__attribute__((noinline)) unsigned stir(unsigned x) { for (int i = 0; i < 200; i++) x = x * 33 + (x >> 7); return x; }
int main(void) { unsigned x = 1; for (;;) x = stir(x); }
"""


def visit(browser: Browser, folder: Path, source: Path, *flags: str) -> Checks:
    """Opens the page of `source`, and each of its tabs."""
    page = folder / f"{source.stem}.html"
    run([MIPSKIT, "explain", source, *flags, "-o", page])
    browser.open(page)
    for tab in TABS + TABS[:1]:
        browser.click("nav button", tab)
    yield f"{source.name} is under 5 MB", page.stat().st_size < 5_000_000
    yield f"{source.name} needs no other file", browser.requests == [page.as_uri()]
    yield f"{source.name} has no error in its script: {browser.complaints}", not browser.complaints


def shows(browser: Browser, selector: str, text: str = "") -> tuple[str, bool]:
    return f"`{selector}` shows `{text}`", any(text in found for found in browser.texts(selector))


def spilling(browser: Browser, folder: Path) -> Checks:
    yield from visit(browser, folder, ROOT / "examples/tutorial/pressure.c", "-O1", "--allocator=chaitin", "--regs=4")
    browser.click(".functions .item", "weigh")
    browser.click(".source .line", "total +=")
    for pane in [".source", ".tac", ".assembly"]:
        yield shows(browser, f"{pane} .linked")
    yield shows(browser, ".assembly .mark", "reload")
    browser.click("nav button", "Control flow")
    yield shows(browser, ".edge.back")
    browser.click("nav button", "Registers")
    yield shows(browser, ".spills td", "too many values")
    for button, said in [("Next spill", "Stuck"), ("Step", "Spill"), ("Next round", "Rebuild"), ("End", "is coloured")]:
        browser.click(".controls button", button)
        yield shows(browser, ".caption", said)
    yield shows(browser, ".node text", "$t0")
    browser.click("nav button", "Pipeline")
    yield shows(browser, ".caption", "hottest loop, in weigh")
    browser.click(".pipeline .instruction button")
    yield shows(browser, ".source .linked")


def links(browser: Browser, folder: Path) -> Checks:
    yield from visit(browser, folder, ROOT / "examples/methods/nested.c", "--backend=accumulator")
    browser.click("nav button", "Calls and stack")
    browser.click(".tree .item", "innermost")
    for selector, text in [(".edge.static", ""), (".edge.control:not(.implied)", ""), (".records text", "parameter x")]:
        yield shows(browser, selector, text)
    yield shows(browser, ".region", "heap")


def violation(browser: Browser, folder: Path) -> Checks:
    yield from visit(browser, folder, ROOT / "examples/tutorial/square_sum.s")
    yield shows(browser, ".culprit", "jr    $ra")
    yield shows(browser, ".culprit + .complaint", "stack-pointer")


def hostile(browser: Browser, folder: Path) -> Checks:
    (folder / "hostile.c").write_text(HOSTILE)
    yield from visit(browser, folder, folder / "hostile.c")
    yield shows(browser, ".source .line", MARKUP)
    yield shows(browser, ".culprit", "volatile")
    browser.click("nav button", "Output")
    yield "markup stays text", browser.evaluate("document.images.length === 0 && document.title !== 'run'")


def handling(browser: Browser, folder: Path) -> Checks:
    (folder / "short.s").write_text("main: li $a0,42\n li $v0,1\n syscall\n jr $ra\n")
    yield from visit(browser, folder, folder / "short.s")
    yield shows(browser, ".source .linked", "jr")
    browser.evaluate("document.querySelector('.source [tabindex=\"0\"]').focus()")
    browser.send("Input.dispatchKeyEvent", type="keyDown", key="ArrowUp")
    yield shows(browser, ".source .linked:focus", "syscall")
    yield "the address names the line", browser.evaluate("location.hash") == "#code?function=main&place=0%2C3"
    browser.click("nav button", "Control flow")
    browser.click("nav button", "Code")
    yield shows(browser, ".source .linked", "syscall")
    browser.send("Emulation.setDeviceMetricsOverride", width=390, height=800, deviceScaleFactor=1, mobile=False)
    for tab in TABS:
        browser.click("nav button", tab)
        widths = browser.evaluate("[...document.querySelectorAll('.pane, .run')].map(it => it.offsetWidth)")
        yield f"the panes of {tab} fill a phone: {widths}", set(widths) == {390}
    browser.send("Emulation.setDeviceMetricsOverride", width=1440, height=810, deviceScaleFactor=1, mobile=False)


def large(browser: Browser, folder: Path) -> Checks:
    (folder / "billion.c").write_text(BILLION)
    yield from visit(browser, folder, folder / "billion.c", "--max-instructions=1000000000")
    yield shows(browser, ".summary", "1,000,000,000")
    for program in PROGRAMS[::4]:
        yield from visit(browser, folder, program)


def main() -> None:
    with scratch() as folder, chromium() as browser:
        checks = [check for part in [spilling, links, violation, hostile, handling, large] for check in part(browser, folder)]
    finish("the explain page", [None if holds else f"not so: {claim}" for claim, holds in checks])


main()
