"""The C cases state their own right answers. gcc must agree with them, and must refuse what the error cases refuse."""

import re
import signal
from pathlib import Path

from peers import CASES, GCC, GNU_LINK, QEMU, attempt, finish, parallel, scratch

# What gcc has and we lack, what we have and it lacks, and our own limits.
OURS_ALONE: re.Pattern[str] = re.compile(
    r"supported|complex numbers|atomics|threads|128-bit|decimal|inline assembly|size is not a constant|argument must be 0"
    r"|1 GiB|make more than|takes 1, 2, 4|assembly can use|never defined"
)
# gcc recovers from a syntax error at another place, and nothing else knows `_Dynamic`. It looks into inline assembly
# only in a file without other errors. Handwritten assembly cannot call glibc, which is position-independent.
NOT_COMPARED: set[str] = {"syntax.c", "unclosed_block.c", "dynamic.c", "extensions.c", "inline_assembly.c", "unseen_part.c"}


def companions(case: Path) -> list[Path]:
    return [case.with_name(name) for name in re.findall(r"test: with (\S+)", case.read_text())]


def runs(case: Path) -> str | None:
    with scratch() as folder:
        program = folder / "program"
        # Strict mode keeps glibc's headers from declaring names that the standard leaves to programs.
        strict = ["-std=c17"] if companions(case) else []
        built = attempt([*GNU_LINK, "-w", "-fomit-frame-pointer", *strict, case, *companions(case), "-lm", "-latomic", "-o", program])
        done = built if built.returncode != 0 else attempt([*QEMU, program])
    status = -signal.SIGSEGV if "test: fault unmapped" in case.read_text() else 0
    return None if done.returncode == status else f"{case.name}: {done.stderr.decode(errors='replace')[:400]}"


def refused(case: Path) -> str | None:
    lines = enumerate(case.read_text().splitlines(), 1)
    marked = {number for number, line in lines if "test: error" in line and not OURS_ALONE.search(line)}
    messages = attempt([*GCC, "-std=gnu17", "-fsyntax-only", case]).stderr.decode(errors="replace")
    reported = {int(number) for number in re.findall(rf"{re.escape(case.name)}:(\d+):", messages)}
    missed = sorted(number for number in marked if not reported & {number, number + 1})
    return f"{case.name}: gcc says nothing of lines {missed}" if missed else None


def main() -> None:
    cases = sorted((CASES / "c").glob("*.c"))
    parts = {part for case in cases for part in companions(case)}
    errors = [case for case in sorted((CASES / "errors").glob("*.c")) if case.name not in NOT_COMPARED]
    finish("C cases", parallel(runs, [case for case in cases if case not in parts and case.name not in NOT_COMPARED]) + parallel(refused, errors))


if __name__ == "__main__":
    main()
