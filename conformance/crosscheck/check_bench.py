"""Opens the page of `mipskit bench` in headless Chromium, and compares what it shows with the JSON."""

import json
from collections.abc import Iterator
from pathlib import Path

from browser import Browser, chromium
from peers import MIPSKIT, finish, run, scratch

MARKUP: str = "<img src=x onerror=alert(1)>&amp;"
SOURCE: str = "int main(void) { return 0; }\n"
BACKGROUND: str = "getComputedStyle(document.body).backgroundColor"


def checks(browser: Browser, folder: Path) -> Iterator[tuple[str, bool]]:
    page, results, named = folder / "page.html", folder / "results.json", folder / f"{MARKUP}.c"
    named.write_text(SOURCE)
    ways = ["--allocator=briggs", "--spill=degree,cost-degree,optimal", "--regs=6,12"]
    run([MIPSKIT, "bench", "queens", "sha256", named, *ways, "--html", page, "--json", results])
    browser.open(page, "dark")
    dark = browser.evaluate(BACKGROUND)
    browser.open(page, "light")
    yield "has a light and a dark look", browser.evaluate(BACKGROUND) != dark
    yield "needs no other file", browser.requests == [page.as_uri()]
    yield "shows a file's name as text", MARKUP in browser.texts(".heat .word")[1]
    yield "has a point for each heuristic and K in each chart", len(browser.texts("main > figure > svg .mark")) == 3 * 3 * 2
    browser.click("summary", "sha256")
    shown = " ".join(browser.texts("details[open] td"))
    report = json.loads(results.read_text())
    for row in report["rows"] + report["functions"]:
        if row["program"] == "sha256" and row["cycles"] > 0:
            yield f"shows the cycles of {row}", f"{row['cycles']:,}" in shown


def main() -> None:
    with scratch() as folder, chromium() as browser:
        differences = [None if holds else f"not so: the page {claim}" for claim, holds in checks(browser, folder)]
    finish("the bench page", differences)


main()
