"""The assembly and objects of gcc and clang through our assembler and linker, and our objects through GNU ld."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from peers import CLANG, GCC, GNU_LINK, MIPSKIT, PROGRAMS, QEMU, attempt, finish, parallel, run, scratch

LINKING: Path = Path(__file__).with_name("linking.c")


def compare(job: tuple[Path, list[str]]) -> list[str | None]:
    program, compiler = job
    expected = program.with_suffix(".out").read_bytes()

    def judge(what: str, command: Sequence[str | Path]) -> str | None:
        done = attempt(command)
        if (done.returncode, done.stdout, done.stderr) == (0, expected, b""):
            return None
        return f"{program.name}, {' '.join(compiler)}, {what}: status {done.returncode}\n{done.stderr.decode()[:2000]}"

    with scratch() as folder:
        assembly, theirs, ours, linked = (folder / name for name in ("a.s", "theirs.o", "ours.o", "linked"))
        run([*compiler, "-O2", "-g", "-S", program, "-o", assembly])
        run([*compiler, "-c", assembly, "-o", theirs])
        results = [judge("its assembly", [MIPSKIT, "run", assembly]), judge("its object", [MIPSKIT, "run", theirs])]
        run([MIPSKIT, "build", assembly, "-o", linked])
        results.append(judge("our executable of its assembly, under QEMU", [*QEMU, linked]))
        run([MIPSKIT, "build", "-c", assembly, "-o", ours])
        run([*GNU_LINK, ours, "-lm", "-o", linked])
        return [*results, judge("our object of its assembly, through GNU ld", [*QEMU, linked])]


JOBS: list[tuple[Path, list[str]]] = [
    *product([*PROGRAMS, LINKING], [GCC, CLANG]),
    (LINKING, [*GCC, "-G8", "-fcommon"]),
    (LINKING, [*GCC, "-mabicalls", "-fpie"]),
]
finish("gcc's and clang's files", [result for results in parallel(compare, JOBS) for result in results])
