"""The processor time of assembling a million lines, against a tenth of them and against GNU as."""

import resource
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance" / "crosscheck"))
from peers import GNU_AS, MIPSKIT, run, scratch  # noqa: E402

# Ten lines, with the labels and references of compiled code.
FUNCTION: str = """\
f{number}:
    addiu $sp, $sp, -32
    sw    $ra, 28($sp)  # a comment
    lui   $t0, %hi(f{earlier})
    lw    $t1, %lo(f{earlier})($t0)
    beq   $t1, $zero, $L{number}
    addu  $v0, $t1, $a0
    jal   f{anywhere}
    li    $a0, 1234
$L{number}: add.d $f0, $f2, $f4
"""


def write_program(path: Path, lines: int) -> None:
    count = lines // 10
    functions = (FUNCTION.format(number=number, earlier=number // 2, anywhere=number * 7 % count) for number in range(count))
    path.write_text(".module fp=32\n.set noreorder\n" + "".join(functions))


def seconds(command: list[str], source: Path) -> float:
    def once() -> float:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        run([*command, source, "-o", source.with_suffix(".o")])
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    return min(once() for _ in range(3))


with scratch() as folder:
    write_program(folder / "small.s", 100_000)
    write_program(folder / "large.s", 1_000_000)
    small, large = (seconds([MIPSKIT, "build", "-c"], folder / name) for name in ("small.s", "large.s"))
    gnu = seconds(GNU_AS, folder / "large.s")
print(f"100,000 lines: {small:.3f} s; 1,000,000 lines: {large:.3f} s, and with GNU as {gnu:.3f} s")
