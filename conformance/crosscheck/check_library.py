"""Compares the C library with glibc, and measures its mathematics against functions of 113 bits.

Usage: check_library.py [ROUNDS]
"""

import sys
from itertools import zip_longest
from pathlib import Path

from peers import GCC, GNU_LINK, MIPSKIT, QEMU, attempt, finish, parallel, run, scratch

FOLDER: Path = Path(__file__).parent / "library"
ROUNDS: str = sys.argv[1] if len(sys.argv) > 1 else "1500"


def with_our_library(source: Path, folder: Path, *flags: str) -> bytes:
    return run([MIPSKIT, "run", "--deny", "--allow-dir", folder, *flags, source, "--", ROUNDS], seconds=900, cwd=folder)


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
    worst = max((float(error), line.split()[0]) for line in judged.stdout.decode().splitlines() for error in line.split()[1:])
    print(f"largest error: {worst[0]} ulp, in {worst[1]}")
    return None


if __name__ == "__main__":
    checks = [(same_as_glibc, "conversions.c"), (same_as_glibc, "exact.c"), (within_one_ulp, "ulps.c")]
    finish("the C library", parallel(lambda check: check[0](check[1]), checks))
