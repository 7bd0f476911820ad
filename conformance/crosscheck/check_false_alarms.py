"""The checker must have nothing to say about what real compilers make, nor about glibc."""

from pathlib import Path

from peers import CLANG, GCC, MIPSKIT, PROGRAMS, ROOT, attempt, finish, parallel, run, scratch

# What the benchmarks leave out: files, mappings, `longjmp` and code written at run time.
LIBRARY_PROGRAMS: list[Path] = [ROOT / "conformance" / "crosscheck" / "system_calls.c"]


def accuse(program: Path, maker: str, level: str, folder: Path) -> str | None:
    built = folder / f"{program.stem}.{maker}{level}.{'elf' if maker == 'glibc' else 's'}"
    if maker == "glibc":
        run([GCC[0], level, "-static", program, "-o", built, "-lm"])
    elif maker != "mipskit":
        run([*(GCC if maker == "gcc" else CLANG), level, "-S", program, "-o", built])
    files: list[str | Path] = [program, level] if maker == "mipskit" else [built]
    done = attempt([MIPSKIT, "run", *files, "--check", "calls" if maker == "glibc" else "all", "--deny", "--allow-dir", "."], cwd=folder)
    if done.returncode != 0 or done.stderr or done.stdout != program.with_suffix(".out").read_bytes():
        return f"{program.name} from {maker} {level}: status {done.returncode}\n{done.stderr.decode(errors='replace')}"
    return None


def main() -> None:
    builds = [(program, maker, level) for program in PROGRAMS for maker in ("mipskit", "gcc", "clang") for level in ("-O0", "-O2")]
    builds += [(program, "glibc", "-O2") for program in PROGRAMS + LIBRARY_PROGRAMS]
    with scratch() as folder:
        finish("runs with no alarm", parallel(lambda build: accuse(*build, folder), builds))


main()
