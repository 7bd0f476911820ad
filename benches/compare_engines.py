"""Compares the emulator's CPU time with that of QEMU, on gcc's executables, and with that of SPIM.

usage: compare_engines.py                      the programs of benches/programs and benches/speed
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
FLOATING_POINT: set[str] = {"fft", "nbody"}
SPEED_REPEATS: dict[str, int] = {"fib": 1000, "sieve": 2000}
# SPIM does this many times less work, or it would take minutes.
SPIM_HANDICAP: int = 100


def side_by_side(jobs: Sequence[tuple[Command, bytes]]) -> list[tuple[float, bytes]]:
    """The CPU time and output of each command with its input. They share one core, so other load disturbs them alike."""
    core = {min(os.sched_getaffinity(0))}
    with peers.scratch() as folder:
        children = []
        for index, (command, stdin) in enumerate(jobs):
            (folder / f"{index}.in").write_bytes(stdin)
            with open(folder / f"{index}.in", "rb") as source, open(folder / f"{index}.out", "wb") as sink:
                children.append(subprocess.Popen(command, stdin=source, stdout=sink))
            os.sched_setaffinity(children[-1].pid, core)
        results = []
        for index, child in enumerate(children):
            _, status, usage = os.wait4(child.pid, 0)
            if status != 0:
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


def main() -> None:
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
