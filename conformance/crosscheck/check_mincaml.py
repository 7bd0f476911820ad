"""Compares MinCaml with OCaml, on the cases and on random programs.

Usage: check_mincaml.py [FIRST_SEED COUNT]
"""

import re
import sys
from pathlib import Path

from peers import CASES, MIPSKIT, ROOT, attempt, finish, parallel, run, scratch
from random_mincaml import Generator

# What MinCaml has and OCaml's library lacks, or reads differently.
PRELUDE: str = """
module Array = struct include Array let create = make end
let print_byte code = print_char (Char.chr code)
let read_int () = Scanf.scanf " %d" Fun.id
let read_float () = Scanf.scanf " %f" Fun.id
let pow = Float.pow
;;
"""
WAYS: list[list[str]] = [["-O2"], ["-O0"], ["--regs", "5"], ["--backend", "accumulator"]]


def in_ocaml(text: str, stdin: bytes, folder: Path) -> bytes:
    (folder / "peer.ml").write_text(PRELUDE + text)
    return run(["ocaml", "-w", "-a", folder / "peer.ml"], stdin)


def check_case(case: Path) -> str | None:
    """The cases are run against their stored output elsewhere, so it is enough that OCaml prints that too."""
    given = case.with_suffix(".in")
    with scratch() as folder:
        theirs = in_ocaml(case.read_text(), given.read_bytes() if given.exists() else b"", folder)
    return None if theirs == case.with_suffix(".out").read_bytes() else f"{case}: OCaml prints something else"


def check_random(seed: int) -> str | None:
    text = Generator(seed).program()
    with scratch() as folder:
        theirs = in_ocaml(text, b"", folder)
        (folder / "random.ml").write_text(text)
        for way in WAYS:
            ours = attempt([MIPSKIT, "run", "--check", "all", "--deny", *way, folder / "random.ml"])
            if ours.returncode != 0 or ours.stdout != theirs:
                ending = f"status {ours.returncode}\n{ours.stderr.decode()[:800]}"
                return f"random_mincaml.py {seed} differs with {' '.join(way)}: {ending}"
    return None


def is_also_ocaml(case: Path) -> bool:
    return not re.search(r"test: (error|fault|exit|with)|Not OCaml", case.read_text())


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:] or [0, 24])
    stored = [*(CASES / "mincaml").glob("*.ml"), *(ROOT / "benches" / "programs").glob("*.ml")]
    cases = [] if sys.argv[1:] else list(filter(is_also_ocaml, sorted(stored)))
    finish("MinCaml and OCaml", parallel(check_case, cases) + parallel(check_random, range(first, first + count)))
