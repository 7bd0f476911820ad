"""Runs the example allocator and policy on the built-in programs, where the checker and the bound judge them."""

import json
import shlex
import sys

from peers import MIPSKIT, ROOT, finish, run


def command(script: str) -> str:
    return "exec:" + shlex.join([sys.executable, str(ROOT / "examples" / script)])


def rows(flags: list[str]) -> list[dict[str, int]]:
    """`bench` fails if any answer is wrong."""
    results: dict[str, list[dict[str, int]]] = json.loads(run([MIPSKIT, "bench", *flags, "--json=-"], seconds=900))
    return results["rows"]


def main() -> None:
    allocated = rows([f"--allocator={command('allocator.py')}", "--regs=4,all", "--bound"])
    allocated += rows(["--allocator=briggs", f"--spill={command('policy.py')}", "--regs=12", "--bound"])
    below = [row["spill_loads"] + row["spill_stores"] < row["spill_bound"] for row in allocated]
    finish("outside allocators", [f"below the bound: {row}" if low else None for row, low in zip(allocated, below, strict=True)])


main()
