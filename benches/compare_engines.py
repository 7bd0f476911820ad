"""Compares the emulator's CPU time with that of QEMU, on gcc's executables, and with that of SPIM.

usage: compare_engines.py                      the programs of benches/programs and benches/speed
       compare_engines.py --checks             these and benches/speed/hard under all checks, against a plain run
       compare_engines.py EXECUTABLE [ARG...]  any static executable, with this standard input and folder
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance" / "crosscheck"))
import peers  # noqa: E402

Command = Sequence[str | Path]

# Each takes QEMU about a second.
INTEGER_SCALE: int = 300
FLOATING_POINT_SCALE: int = 20
FLOATING_POINT: set[str] = {"fft", "lattice", "nbody"}
SPEED_REPEATS: dict[str, int] = {"fib": 1000, "sieve": 2000}
# SPIM does this many times less work, or it would take minutes.
SPIM_HANDICAP: int = 100
CHECKS_SCALE: int = 30
ENDLESS_INSTRUCTIONS: int = 300_000_000
# This program leaves translated code on every trip, with or without the checks.
SLOW_ENDLESS_INSTRUCTIONS: dict[str, int] = {"syscalls": 10_000_000}
# The programs of benches/programs that are also built for the stack machine, with a mark around every operand.
STACK_MACHINE: list[str] = ["avltree", "queens", "sha256"]
LIMIT_STATUS: int = 124


def side_by_side(jobs: Sequence[tuple[Command, bytes]]) -> list[tuple[float, bytes]]:
    """The CPU time and output of each command with its input. They share one core, so other load disturbs them alike."""
    core = {min(os.sched_getaffinity(0))}
    with peers.scratch() as folder:
        children = []
        for index, (command, stdin) in enumerate(jobs):
            (folder / f"{index}.in").write_bytes(stdin)
            with open(folder / f"{index}.in", "rb") as source, open(folder / f"{index}.out", "wb") as sink:
                children.append(subprocess.Popen(command, stdin=source, stdout=sink, stderr=subprocess.DEVNULL))
            os.sched_setaffinity(children[-1].pid, core)
        results = []
        for index, child in enumerate(children):
            _, status, usage = os.wait4(child.pid, 0)
            if os.waitstatus_to_exitcode(status) not in (0, LIMIT_STATUS):
                sys.exit(f"{' '.join(map(str, jobs[index][0]))} failed")
            results.append((usage.ru_utime + usage.ru_stime, (folder / f"{index}.out").read_bytes()))
        return results


def row(name: str, cells: Sequence[float | str]) -> None:
    print(f"{name:<24}" + "".join(f"{cell:>14.2f}" if isinstance(cell, float) else f"{cell:>14}" for cell in cells), flush=True)


def over_qemu(executable: Path, arguments: list[str], stdin: bytes, settings: dict[str, Command]) -> list[float]:
    """Prints a row, and gives our time over QEMU's for each of the settings."""
    commands = [[peers.MIPSKIT, "run", "--allow-dir", ".", *flags, executable, "--"] for flags in settings.values()]
    (theirs, expected), *ours = side_by_side([([*it, *arguments], stdin) for it in [[*peers.QEMU, executable], *commands]])
    if any(output != expected for _, output in ours):
        sys.exit(f"{executable.name} does not print what it does under QEMU")
    ratios = [seconds / theirs for seconds, _ in ours]
    row(executable.name, [theirs, *ratios])
    return ratios


def compare_with_qemu(folder: Path, settings: dict[str, Command]) -> None:
    def build(source: Path) -> Path:
        scale = FLOATING_POINT_SCALE if source.stem in FLOATING_POINT else INTEGER_SCALE
        peers.run([*peers.GCC, "-O2", f"-DSCALE={scale}", "-c", source, "-o", folder / f"{source.stem}.o"])
        peers.run([*peers.GNU_LINK, folder / f"{source.stem}.o", "-lm", "-o", folder / source.stem])
        return folder / source.stem

    ratios = {program.name: over_qemu(program, [], b"", settings) for program in peers.parallel(build, peers.PROGRAMS)}
    for group, names in [("integer", ratios.keys() - FLOATING_POINT), ("floating point", FLOATING_POINT)]:
        columns = list(zip(*(ratios[name] for name in names)))
        row(f"{group}: mean", ["", *map(geometric_mean, columns)])
        row(f"{group}: worst", ["", *map(max, columns)])


def compare_with_spim() -> None:
    settings = {"interpreter": ["--engine", "interpreter"], "auto": [], "--check all": ["--check", "all"]}
    row("\nTimes as fast as SPIM   ", list(settings))
    for name, repeats in SPEED_REPEATS.items():
        program = peers.ROOT / "benches" / "speed" / f"{name}.s"
        spim = [*peers.SPIM, "-file", program]
        ours = [([peers.MIPSKIT, "run", *flags, program], b"%d\n" % repeats) for flags in settings.values()]
        (idle, _), (busy, _), *results = side_by_side([(spim, b"0\n"), (spim, b"%d\n" % (repeats // SPIM_HANDICAP)), *ours])
        row(name, [(busy - idle) * SPIM_HANDICAP / seconds for seconds, _ in results])


def compare_checks() -> None:
    settings = {"--check all": ["--check", "all"], "--strict": ["--strict"]}
    speed = peers.ROOT / "benches" / "speed"

    def over_plain(program: Path, flags: Command, stdin: bytes = b"") -> list[float]:
        jobs = [([peers.MIPSKIT, "run", *flags, *checks, program], stdin) for checks in [[], *settings.values()]]
        (plain, _), *checked = side_by_side(jobs)
        ratios = [seconds / plain for seconds, _ in checked]
        row(program.stem, [plain, *ratios])
        return ratios

    def summarise(group: str, ratios: list[list[float]]) -> None:
        row(f"{group}: mean", ["", *map(geometric_mean, zip(*ratios))])
        row(f"{group}: worst", ["", *map(max, zip(*ratios))])

    def limit(program: Path) -> Command:
        return ["--max-instructions", str(SLOW_ENDLESS_INSTRUCTIONS.get(program.stem, ENDLESS_INSTRUCTIONS))]

    row("CPU time over a plain run", ["run, seconds", *settings])
    with peers.scratch() as folder:
        for source in peers.PROGRAMS:
            peers.run([peers.MIPSKIT, "build", f"-DSCALE={CHECKS_SCALE}", source, "-o", folder / source.stem])
        summarise("C", [over_plain(folder / source.stem, []) for source in peers.PROGRAMS])
        hard = []
        builds: list[tuple[Path, Command]] = [
            *((source, [level]) for source in sorted((speed / "hard").glob("*.c")) for level in ["-O0", "-O2"]),
            *((source, ["--backend=stack"]) for source in peers.PROGRAMS if source.stem in STACK_MACHINE),
        ]
        for source, flags in builds:
            program = folder / f"{source.stem}{flags[0]}"
            peers.run([peers.MIPSKIT, "build", "-DSCALE=5", *flags, source, "-o", program])
            hard.append(over_plain(program, []))
        summarise("hard cases", hard)
    timed = [over_plain(speed / f"{name}.s", [], b"%d\n" % repeats) for name, repeats in SPEED_REPEATS.items()]
    endless = [over_plain(program, limit(program)) for program in sorted((speed / "endless").glob("*.s"))]
    summarise("assembly", timed + endless)


def main() -> None:
    if sys.argv[1:] == ["--checks"]:
        return compare_checks()
    with peers.scratch() as folder:
        settings: dict[str, Command] = {
            "run": [], "--report": ["--report", folder / "report.json"], "--cpu cached": ["--cpu", "cached"],
        }
        row("CPU time over QEMU's", ["QEMU, seconds", *settings])
        if len(sys.argv) > 1:
            over_qemu(Path(sys.argv[1]), sys.argv[2:], b"" if sys.stdin.isatty() else sys.stdin.buffer.read(), settings)
        else:
            compare_with_qemu(folder, settings)
            compare_with_spim()


if __name__ == "__main__":
    main()
