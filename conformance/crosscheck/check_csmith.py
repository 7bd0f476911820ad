"""Csmith's random programs print the same checksum from mipskit, at -O0 and -O2, as from gcc under QEMU.

With no arguments it tries a few fixed seeds. `check_csmith.py FIRST COUNT` goes on from FIRST until COUNT programs
have finished in gcc's build; some that Csmith writes run for ever, and a few crash.
"""

import subprocess
import sys

from peers import GCC, GNU_LINK, MIPSKIT, QEMU, attempt, finish, parallel, run, scratch

# Each of these finishes at once.
SEEDS: list[int] = [5000, 5001, 5002, 5003, 5005, 5006, 5007, 5008, 5009, 5010]
HEADERS: str = "-I/usr/include/csmith"
# What gcc's build may take, and the instructions that ours may then need without optimising.
SECONDS: float = 2
INSTRUCTIONS: int = 20_000_000_000
UNFINISHED: str = "unfinished"


def compare(seed: int, seconds: float = SECONDS) -> str | None:
    with scratch() as folder:
        run(["csmith", "--max-funcs", "4", "--seed", str(seed), "--output", "random.c"], cwd=folder)
        run([*GCC, "-O0", "-w", HEADERS, "-c", "random.c"], cwd=folder)
        run([*GNU_LINK, "random.o", "-o", "random"], cwd=folder)
        try:
            theirs = attempt([*QEMU, "random"], seconds=seconds, cwd=folder)
        except subprocess.TimeoutExpired:
            return UNFINISHED
        if theirs.returncode != 0:
            return UNFINISHED
        expected = theirs.stdout
        for level in ["-O0", "-O2"]:
            limit = f"--max-instructions={INSTRUCTIONS}"
            done = attempt([MIPSKIT, "run", level, HEADERS, "--verify", "--deny", limit, "random.c"], cwd=folder)
            if (done.returncode, done.stdout) != (0, expected):
                return f"seed {seed} at {level}: status {done.returncode}, {done.stdout!r} for {expected!r}"
    return None


def main() -> None:
    if len(sys.argv) == 1:
        finish("Csmith", parallel(lambda seed: compare(seed, 120), SEEDS))
    seed, count = map(int, sys.argv[1:])
    results: list[str | None] = []
    while len(results) < count:
        batch = range(seed, seed + count - len(results))
        results += [result for result in parallel(compare, batch) if result != UNFINISHED]
        seed = batch.stop
    finish("Csmith", results)


if __name__ == "__main__":
    main()
