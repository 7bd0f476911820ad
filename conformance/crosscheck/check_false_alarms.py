"""The checker must have nothing to say about what real compilers make, nor about glibc."""

from pathlib import Path

from peers import CLANG, GCC, MIPSKIT, PROGRAMS, ROOT, attempt, finish, parallel, run, scratch

# What the benchmarks leave out: files, mappings, `longjmp` and code written at run time.
LIBRARY_PROGRAMS: list[Path] = [ROOT / "conformance" / "crosscheck" / "system_calls.c"]
# Jumps that neither call nor return: coroutines, exceptions and `longjmp`.
JUMPS: Path = ROOT / "conformance" / "crosscheck" / "jumps"
JUMP_PROGRAMS: list[Path] = [JUMPS / "coroutines.c", JUMPS / "exceptions.cc", JUMPS / "long_jumps.c"]
OWN_LEVELS: list[str] = ["-O0", "-O1", "-O2"]
LEVELS: list[str] = [*OWN_LEVELS, "-O3", "-Os"]


def accuse(program: Path, maker: str, level: str, folder: Path) -> str | None:
    built = folder / f"{program.stem}.{maker}{level}.{'elf' if maker == 'glibc' else 's'}"
    if maker == "glibc":
        run([GCC[0].replace("gcc", "g++") if program.suffix == ".cc" else GCC[0], level, "-static", program, "-o", built, "-lm"])
    elif maker != "mipskit":
        run([*(GCC if maker == "gcc" else CLANG), level, "-S", program, "-o", built])
    files: list[str | Path] = [program, level] if maker == "mipskit" else [built]
    done = attempt([MIPSKIT, "run", *files, "--strict", "--deny", "--allow-dir", "."], cwd=folder)
    if done.returncode != 0 or done.stderr or done.stdout != program.with_suffix(".out").read_bytes():
        return f"{program.name} from {maker} {level}: status {done.returncode}\n{done.stderr.decode(errors='replace')}"
    return None


def miss(folder: Path) -> str | None:
    """Only glibc's own string functions are exempt, whatever the program calls its own."""
    built = folder / "stream_sum.elf"
    run([GCC[0], "-O2", "-static", JUMPS / "stream_sum.c", "-o", built])
    done = attempt([MIPSKIT, "run", built, "--check", "all", "--deny"])
    return None if b"uninitialized: a branch in `stream_sum`" in done.stderr else "stream_sum.c was not accused"


def main() -> None:
    builds = [(program, "mipskit", level) for program in PROGRAMS for level in OWN_LEVELS]
    builds += [(program, maker, level) for program in PROGRAMS for maker in ("gcc", "clang") for level in LEVELS]
    builds += [(program, "glibc", level) for program in JUMP_PROGRAMS for level in LEVELS]
    builds += [(program, "glibc", "-O2") for program in PROGRAMS + LIBRARY_PROGRAMS]
    with scratch() as folder:
        finish("runs with the right verdict", [*parallel(lambda build: accuse(*build, folder), builds), miss(folder)])


main()
