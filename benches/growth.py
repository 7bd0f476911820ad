"""Checks that time and memory grow in step with the input: ten times as much may cost at most fifteen times as much.

Usage: growth.py [SHAPE...]
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

MIPSKIT: str = os.environ.get("MIPSKIT", str(Path(__file__).resolve().parents[1] / "target" / "release" / "mipskit"))
FACTOR: int = 10
MOST_GROWTH: float = 15
# The small input is timed several times, since its time is short enough for noise to matter.
SMALL_RUNS: int = 3


def repeated(count: int, line: Callable[[int], str]) -> str:
    return "".join(line(index) + "\n" for index in range(count))


def c_main(body: str, result: str) -> str:
    """A C program whose values the compiler cannot know, and whose calls it cannot remove."""
    return (
        "#include <stdio.h>\nvolatile unsigned input = 5;\nunsigned total;\n"
        "__attribute__((noinline)) int acquire(int key) { return key + input; }\n"
        "__attribute__((noinline)) void release(unsigned key) { total = total * 5 + key; }\n"
        f'int main(void) {{\n{body}printf("%u\\n", (unsigned)({result}));\n}}\n'
    )


def cleanup(count: int) -> str:
    """Acquires many resources, and on a failure jumps into the chain that releases them."""
    acquiring = repeated(count, lambda n: f"int held{n} = acquire({n}); if (held{n} < 0) goto failed{n};")
    releasing = repeated(count, lambda n: f"release(held{count - 1 - n}); failed{count - 1 - n}:;")
    return c_main(acquiring + releasing, "total")


def live(count: int) -> str:
    """Keeps many variables live through a loop of many branches."""
    starts = repeated(count, lambda n: f"unsigned x{n} = input ^ {n};")
    steps = repeated(count, lambda n: f"if (x{(5 * n + 1) % count} & 2) x{n} -= x{(11 * n + 3) % count} + input;")
    sums = repeated(count, lambda n: f"sum = sum * 5 + x{n};")
    loop = f"for (unsigned trip = 0; trip < input; trip++) {{\n{steps}}}\n"
    return c_main(f"{starts}{loop}unsigned sum = 0;\n{sums}", "sum")


def ifs(count: int) -> str:
    """Makes many conditional calls in a row."""
    steps = repeated(count, lambda n: f"if (x & {1 << n % 11}) {{ release(x ^ {n}); y -= x; }} x = x * 17 + y + {n};")
    return c_main(f"unsigned x = input, y = 2;\n{steps}", "x + y")


def wide(count: int) -> str:
    """Has one long block of 64-bit arithmetic in a loop."""
    steps = repeated(count, lambda n: f"x = x * {2 * n + 3}ULL + (y >> {n % 61}); y ^= x - {n};")
    loop = f"for (unsigned trip = 0; trip < input; trip++) {{\n{steps}}}\n"
    return c_main(f"unsigned long long x = input, y = 9;\n{loop}", "x + (y >> 32)")


def switch(count: int) -> str:
    """Has one switch with many cases, in a loop."""
    cases = repeated(count, lambda n: f"case {n}: x{n % 4} += x{(n + 1) % 4} * {n + 2} ^ x{(n + 3) % 4}; break;")
    loop = f"for (unsigned trip = 0; trip < {count}; trip++) switch ((x0 + trip) % {count}) {{\n{cases}}}\n"
    return c_main(f"unsigned x0 = input, x1 = 1, x2 = 2, x3 = 3;\n{loop}", "x0 + x1 + x2 + x3")


def continuations(count: int) -> str:
    """Is MinCaml in continuation-passing style, where each function is nested in the last and uses earlier values."""
    opening = repeated(count, lambda n: f"let rec next{n + 1} x{n + 1} =")
    closing = repeated(count, lambda n: f"in mix x{count - 1 - n} x{(count - n) // 2} next{count - n}")
    mix = "let rec mix a b next = next ((a + b) mod 9973) in\n"
    return f"{mix}let rec start x0 =\n{opening}print_int (x{count} + x0)\n{closing}in start 1\n"


def forced_inlining(count: int) -> str:
    """Has a chain of `always_inline` functions, each of which calls the one before twice."""
    head = "static inline __attribute__((always_inline)) void"
    chain = repeated(count, lambda n: f"{head} level{n + 1}(void) {{ level{n}(); level{n}(); }}")
    main = f"int main(void) {{ if (input) level{count}(); }}\n"
    return f"volatile int input;\n{head} level0(void) {{ input++; }}\n{chain}{main}"


def labels(count: int) -> str:
    """Is assembly with a label on every other instruction."""
    steps = repeated(count, lambda n: f"step{n}: addiu $t0, $t0, 3\nbnez $t0, step{n + 1}")
    return f"main: li $t0, 0\n{steps}step{count}: li $v0, 10\nsyscall\n"


def blocks(count: int) -> str:
    """Is assembly that runs many short blocks, again and again."""
    block = "addu $t0, $t0, $s0\nandi $t1, $t0, 2\nbnez $t1, 1f\nxori $t0, $t0, 0x2b\n1:"
    return (
        f"main: li $s0, 60\nli $t0, 0\nagain:\n.rept {count}\n{block}\n.endr\n"
        "addiu $s0, $s0, -1\nbeqz $s0, done\nj again\ndone: li $v0, 10\nsyscall\n"
    )


@dataclass(frozen=True)
class Shape:
    write: Callable[[int], str]
    suffix: str
    small: int
    flags: tuple[str, ...] = ()


SHAPES: list[Shape] = [
    Shape(cleanup, "c", 500, ("--verify",)),
    Shape(live, "c", 200, ("--verify",)),
    Shape(ifs, "c", 3_000, ("--allocator", "briggs")),
    Shape(wide, "c", 400, ("--allocator", "briggs")),
    Shape(switch, "c", 3_000),
    Shape(continuations, "ml", 200),
    Shape(forced_inlining, "c", 24),
    Shape(labels, "s", 20_000, ("--profile",)),
    Shape(labels, "s", 20_000, ("--trace",)),
    Shape(blocks, "s", 10_000),
]


def measure(shape: Shape, count: int, folder: Path) -> tuple[float, float]:
    """Gives the seconds of CPU time and the peak megabytes that one run takes."""
    source = folder / f"shape.{shape.suffix}"
    source.write_text(shape.write(count))
    with open(folder / "errors", "w+b") as errors:
        child = subprocess.Popen([MIPSKIT, "run", str(source), *shape.flags], stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            errors.seek(0)
            sys.exit(f"{shape.write.__name__} {count} failed:\n{errors.read(2000).decode(errors='replace')}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    names = sorted({shape.write.__name__ for shape in SHAPES})
    wanted = sys.argv[1:] or names
    if not set(wanted) <= set(names):
        sys.exit(f"the shapes are {', '.join(names)}")
    print("| Shape | Flags | Sizes | Seconds | Times as long | MB | Times as much |\n|---|---|--:|--:|--:|--:|--:|")
    worst = 0.0
    with tempfile.TemporaryDirectory() as folder:
        for shape in (shape for shape in SHAPES if shape.write.__name__ in wanted):
            small = sorted(measure(shape, shape.small, Path(folder)) for _ in range(SMALL_RUNS))[SMALL_RUNS // 2]
            large = measure(shape, FACTOR * shape.small, Path(folder))
            time, memory = large[0] / small[0], large[1] / small[1]
            worst = max(worst, time, memory)
            print(
                f"| `{shape.write.__name__}` | {' '.join(shape.flags)} | {shape.small:,}; {FACTOR * shape.small:,} "
                f"| {small[0]:.2f}; {large[0]:.2f} | {time:.1f} | {small[1]:.0f}; {large[1]:.0f} | {memory:.1f} |",
                flush=True,
            )
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
