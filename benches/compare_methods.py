"""Prints the table of docs/methods.md: the cycles of each method, on its example."""

import json
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance" / "crosscheck"))
from peers import MIPSKIT, ROOT, run, scratch  # noqa: E402

BACK_ENDS: list[str] = ["stack", "accumulator", "stack:4", "registers"]
METHODS: list[tuple[str, str]] = [
    ("expression.c", ""),
    ("calls.c", "--convention o32"),
    ("calls.c", "--convention caller-save"),
    ("calls.c", "--convention two_argument_registers.toml"),
    ("calls.c", "--convention all_on_the_stack.toml"),
    ("calls.c", "--convention accumulator"),
    ("calls.c", "--convention o32 --frames static"),
    ("nested.c", "--nonlocal chain"),
    ("nested.c", "--nonlocal display"),
    ("dynamic.c", "--dynamic shallow"),
    ("dynamic.c", "--dynamic deep"),
]


def cycles(example: str, flags: str, back_end: str) -> str:
    if back_end == "registers" and "accumulator" in flags:
        return ""
    with scratch() as folder:
        command = [MIPSKIT, "run", example, "--backend", back_end, *flags.split(), "--check", "all", "--deny"]
        run([*command, "--report", folder / "report.json"], cwd=ROOT / "examples" / "methods")
        return f"{json.loads((folder / 'report.json').read_text())['cycles']:,}"


print("| Example | Flags |", " | ".join(f"`{back_end}`" for back_end in BACK_ENDS), "|")
print("|---|---|" + "--:|" * len(BACK_ENDS))
for example, flags in METHODS:
    counts = " | ".join(cycles(example, flags, back_end) for back_end in BACK_ENDS)
    print(f"| `{example}` | {flags and f'`{flags}`'} | {counts} |")
