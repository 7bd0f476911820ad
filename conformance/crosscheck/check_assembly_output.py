"""What we compile runs elsewhere: our ELF and our `-S` text through GNU as under QEMU, and `--target spim` in SPIM."""

from collections.abc import Callable
from pathlib import Path

from peers import CASES, GNU_AS, GNU_LINK, MIPSKIT, PROGRAMS, QEMU, finish, parallel, run, run_spim, scratch


def our_elf(source: Path, level: str, folder: Path) -> bytes:
    run([MIPSKIT, "build", level, source, "-o", folder / "program"])
    return run([*QEMU, folder / "program"])


def gnu_tools(source: Path, level: str, folder: Path) -> bytes:
    run([MIPSKIT, "build", level, "-S", source, "-o", folder / "program.s"])
    run([*GNU_AS, "--fatal-warnings", folder / "program.s", "-o", folder / "program.o"])
    run([*GNU_LINK, folder / "program.o", "-lm", "-o", folder / "program"])
    return run([*QEMU, folder / "program"])


def real_spim(source: Path, level: str, folder: Path) -> bytes:
    run([MIPSKIT, "build", level, "-S", "--target", "spim", source, "-o", folder / "program.s"])
    return run_spim(folder / "program.s")


Way = Callable[[Path, str, Path], bytes]


def compare(job: tuple[Way, Path, str]) -> str | None:
    way, source, level = job
    with scratch() as folder:
        agrees = way(source, level, folder) == source.with_suffix(".out").read_bytes()
    return None if agrees else f"{source.name} at {level} prints something else by way of {way.__name__}"


if __name__ == "__main__":
    cases = [case for case in sorted((CASES / "calls").glob("*.c")) if "test:" not in case.read_text()]
    # SPIM is by far the slowest, so it starts first.
    jobs = [(real_spim, source, "-O2") for source in PROGRAMS + cases]
    jobs += [(our_elf, source, level) for source in PROGRAMS for level in ["-O0", "-O2"]]
    jobs += [(gnu_tools, source, "-O2") for source in PROGRAMS + cases] + [(gnu_tools, case, "-O0") for case in cases]
    finish("compiled code under QEMU and SPIM", parallel(compare, jobs))
