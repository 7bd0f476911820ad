"""Compares the code of mipskit, gcc and clang at -O2: cycles, bytes and the time to compile.

All three are linked with our C library and run on our emulator, so only the programs' own code differs.
"""

import argparse
import json
import resource
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance" / "crosscheck"))
from peers import CLANG, GCC, MIPSKIT, PROGRAMS, run, scratch

PEERS: dict[str, list[str]] = {"gcc": GCC, "clang": CLANG}
# Compiling is timed this many times, and the least is taken.
TIMINGS: int = 3


@dataclass
class Figures:
    cycles: int
    code_bytes: int
    seconds: float
    output: bytes


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(commands: list[list[str | Path]]) -> float:
    start = children_seconds()
    for command in commands:
        run(command)
    return children_seconds() - start


def code_bytes(objects: list[Path]) -> int:
    rows = [line.split() for line in run(["mipsel-linux-gnu-size", "-A", *objects]).decode().splitlines()]
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))


def measure(compiler: str, sources: list[Path], flags: list[str], cpu: str) -> Figures:
    with scratch() as folder:
        commands: list[list[str | Path]]
        if compiler in PEERS:
            objects = [folder / f"{number}.o" for number in range(len(sources))]
            start = [*PEERS[compiler], "-O2", "-w", *flags, "-c"]
            commands = [[*start, source, "-o", target] for source, target in zip(sources, objects)]
        else:
            objects = [folder / "all.o"]
            commands = [[MIPSKIT, "build", "-O2", "--cpu", cpu, *flags, "-c", *sources, "-o", objects[0]]]
        seconds = min(timed(commands) for _ in range(TIMINGS))
        output = run([MIPSKIT, "run", "--cpu", cpu, "--report", folder / "report.json", *objects])
        cycles = json.loads((folder / "report.json").read_text())["cycles"]
        return Figures(cycles, code_bytes(objects), seconds, output)


def ratios(figures: dict[str, Figures]) -> list[float]:
    ours, gcc, clang = figures["mipskit"], figures["gcc"], figures["clang"]
    cycles = [ours.cycles / gcc.cycles, ours.cycles / clang.cycles]
    return [*cycles, ours.code_bytes / gcc.code_bytes, ours.seconds / gcc.seconds]


def print_row(name: str, cycles: list[str], shares: list[str]) -> None:
    print(f"{name:<18}" + "".join(f"{cell:>12}" for cell in [*cycles, *shares]), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, default=PROGRAMS, help="a C file, or a folder of them")
    parser.add_argument("--with", dest="shared", action="append", default=[], type=Path, help="a file for them all")
    parser.add_argument("--cpu", default="classic")
    parser.add_argument("-I", dest="includes", action="append", default=[])
    parser.add_argument("-D", dest="macros", action="append", default=[])
    arguments = parser.parse_args()
    flags = [f"-I{folder}" for folder in arguments.includes] + [f"-D{macro}" for macro in arguments.macros]

    compilers = ["mipskit", *PEERS]
    print_row("cycles", compilers, ["/ gcc", "/ clang", "size / gcc", "time / gcc"])
    table: list[list[float]] = []
    for program in arguments.programs:
        sources = (sorted(program.glob("*.c")) if program.is_dir() else [program]) + arguments.shared
        figures = {compiler: measure(compiler, sources, flags, arguments.cpu) for compiler in compilers}
        if len({each.output for each in figures.values()}) > 1:
            sys.exit(f"{program}: the compilers' programs print different things")
        table.append(ratios(figures))
        print_row(program.stem, [f"{each.cycles:,}" for each in figures.values()], [f"{x:.3f}" for x in table[-1]])
    for name, summary in [("geometric mean", geometric_mean), ("worst", max)]:
        print_row(name, [""] * len(compilers), [f"{summary(column):.3f}" for column in zip(*table)])


if __name__ == "__main__":
    main()
