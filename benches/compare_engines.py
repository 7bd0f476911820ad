"""Compares the emulator's CPU time with that of QEMU, on gcc's executables, and with that of SPIM.

usage: compare_engines.py                      the programs of benches/programs and benches/speed
       compare_engines.py EXECUTABLE [ARG...]  any static executable, with this standard input and folder
"""

import resource
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance" / "crosscheck"))
import peers  # noqa: E402

Command = Sequence[str | Path]

# About a thousand million instructions a program.
SCALE: int = 100
FLOATING_POINT: set[str] = {"fft", "nbody"}
# SPIM does this many times less work, or it would take minutes.
SPIM_HANDICAP: int = 50
SPEED_REPEATS: dict[str, int] = {"fib": 1000, "sieve": 2000}
TRIES: int = 3


def timed(command: Command, stdin: bytes = b"") -> tuple[float, bytes]:
    """The least user and system time of a few runs, and the output."""
    times = []
    for _ in range(TRIES):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output = peers.run(command, stdin)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        times.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return min(times), output


def row(name: str, cells: Sequence[float | str]) -> None:
    print(f"{name:<24}" + "".join(f"{cell:>14.2f}" if isinstance(cell, float) else f"{cell:>14}" for cell in cells), flush=True)


def over_qemu(executable: Path, arguments: list[str], stdin: bytes, settings: dict[str, Command]) -> list[float]:
    """Prints a row, and gives our time over QEMU's for each of the settings."""
    theirs, expected = timed([*peers.QEMU, executable, *arguments], stdin)
    ratios = []
    for flags in settings.values():
        ours, output = timed([peers.MIPSKIT, "run", "--allow-dir", ".", *flags, executable, "--", *arguments], stdin)
        if output != expected:
            sys.exit(f"{executable.name} does not print what it does under QEMU")
        ratios.append(ours / theirs)
    row(executable.name, [theirs, *ratios])
    return ratios


def compare_with_qemu(folder: Path, settings: dict[str, Command]) -> None:
    def build(source: Path) -> Path:
        peers.run([*peers.GCC, "-O2", f"-DSCALE={SCALE}", "-c", source, "-o", folder / f"{source.stem}.o"])
        peers.run([*peers.GNU_LINK, folder / f"{source.stem}.o", "-lm", "-o", folder / source.stem])
        return folder / source.stem

    ratios = {program.name: over_qemu(program, [], b"", settings) for program in peers.parallel(build, peers.PROGRAMS)}
    for group, names in [("integer", ratios.keys() - FLOATING_POINT), ("floating point", FLOATING_POINT)]:
        columns = list(zip(*(ratios[name] for name in names)))
        row(f"{group}: mean", ["", *map(geometric_mean, columns)])
        row(f"{group}: worst", ["", *map(max, columns)])


def compare_with_spim() -> None:
    engines = ["scoreboard", "interpreter", "auto"]
    row("\nTimes as fast as SPIM   ", engines)
    for name, repeats in SPEED_REPEATS.items():
        program = peers.ROOT / "benches" / "speed" / f"{name}.s"

        def per_repeat(command: Command, count: int) -> float:
            """Without the time to start, which would count against the shorter run."""
            return (timed(command, b"%d\n" % count)[0] - timed(command, b"0\n")[0]) / count

        theirs = per_repeat([*peers.SPIM, "-file", program], repeats // SPIM_HANDICAP)
        row(name, [theirs / per_repeat([peers.MIPSKIT, "run", "--engine", it, program], repeats) for it in engines])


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
