"""Compares the C library with glibc, measures its mathematics against functions of 113 bits, and runs it in SPIM.

Usage: check_library.py [ROUNDS]
"""

import sys
from itertools import zip_longest
from pathlib import Path

from peers import CASES, GCC, GNU_LINK, MIPSKIT, QEMU, attempt, finish, parallel, run, run_spim, scratch

FOLDER: Path = Path(__file__).parent / "library"
SPIM_CASES: list[str] = [
    "library/mathematics.c", "library/printf_formats.c", "library/read_input.c", "library/strtod_rounding.c",
    "mincaml/externals_as_values.ml", "mincaml/gc_inside_loop.ml",
]
ROUNDS: str = sys.argv[1] if len(sys.argv) > 1 else "1500"


def with_our_library(source: Path, folder: Path) -> bytes:
    return run([MIPSKIT, "run", "--deny", "--allow-dir", folder, source, "--", ROUNDS], seconds=900, cwd=folder)


def with_glibc(source: Path, folder: Path) -> bytes:
    run([*GCC, "-O1", "-w", "-fno-builtin", "-c", source, "-o", folder / "glibc.o"])
    run([*GNU_LINK, folder / "glibc.o", "-lm", "-o", folder / "glibc"])
    return run([*QEMU, folder / "glibc", ROUNDS], seconds=900)


def same_as_glibc(name: str) -> str | None:
    with scratch() as folder:
        ours, theirs = with_our_library(FOLDER / name, folder), with_glibc(FOLDER / name, folder)
    for number, (our_line, their_line) in enumerate(zip_longest(ours.splitlines(), theirs.splitlines()), 1):
        if our_line != their_line:
            return f"{name}, line {number} of the output:\n  mipskit {our_line!r}\n  glibc   {their_line!r}"
    return None


def within_one_ulp(name: str) -> str | None:
    with scratch() as folder:
        run(["cc", "-O1", "-w", "-DJUDGE", FOLDER / name, "-lm", "-o", folder / "judge"])
        judged = attempt([folder / "judge", ROUNDS], with_our_library(FOLDER / name, folder), seconds=900)
    if judged.returncode != 0:
        return f"{name}:\n{judged.stdout.decode()}"
    rows = [line.split() for line in judged.stdout.decode().splitlines()]
    print("largest error: {} ulp, in {}".format(*max((float(error), row[0]) for row in rows for error in row[1:])))
    return None


def same_in_spim(name: str) -> str | None:
    case = CASES / name
    given = case.with_suffix(".in")
    with scratch() as folder:
        run([MIPSKIT, "build", "-S", "--target", "spim", case, "-o", folder / "program.s"])
        printed = run_spim(folder / "program.s", given.read_bytes() if given.exists() else b"")
    return None if printed == case.with_suffix(".out").read_bytes() else f"{name} prints something else in SPIM"


if __name__ == "__main__":
    checks = [(same_as_glibc, "conversions.c"), (same_as_glibc, "exact.c"), (within_one_ulp, "ulps.c")]
    checks += [(same_in_spim, name) for name in SPIM_CASES]
    finish("the C library", parallel(lambda check: check[0](check[1]), checks))
