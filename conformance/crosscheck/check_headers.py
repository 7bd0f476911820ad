"""Our POSIX headers and functions against glibc's.

The constants and the sizes of the structures must be glibc's, since gcc's objects are linked with our library. Each
case of the library must also run when gcc compiles it, with the names that _FORTIFY_SOURCE and -ftrapv need.
"""

import re
from pathlib import Path

from peers import CASES, GCC, GNU_LINK, MIPSKIT, QEMU, ROOT, attempt, finish, parallel, run, scratch

INCLUDE: Path = ROOT / "compiler" / "runtime" / "include"
OWN_HEADERS: set[str] = {"spim.h", "stdatomic.h"}
# These differ on purpose, or are not integers.
OWN_CONSTANTS: re.Pattern[str] = re.compile(
    r"NSIG|NULL|NAN|INFINITY|HUGE_VAL.?|MB_CUR_MAX|P_tmpdir|(M|FLT|DBL|LDBL)_\w+|(PRI|SCN)\w+|PTHREAD_\w+_INITIALIZER"
    r"|PTHREAD_KEYS_MAX|PTHREAD_STACK_MIN|ONCE_FLAG_INIT"
)
TYPES: list[str] = [
    "struct stat", "struct dirent", "struct flock", "struct sigaction", "struct rusage", "struct termios", "struct tm",
    "struct sockaddr_storage", "struct sockaddr_in6", "struct addrinfo", "struct utsname", "sigset_t", "siginfo_t",
    "fd_set", "glob_t", "fenv_t", "jmp_buf", "pthread_mutex_t", "pthread_cond_t", "pthread_attr_t", "pthread_rwlock_t",
    "pthread_barrier_t", "sem_t", "mtx_t", "cnd_t", "regex_t", "struct statvfs", "struct msghdr", "posix_spawnattr_t",
    "struct stat64", "struct dirent64", "dev_t", "ino_t", "off_t",
]
MEMBERS: list[str] = [
    "struct stat, st_size", "struct stat, st_mtime", "struct stat, st_blocks", "struct dirent, d_name",
    "struct stat64, st_blocks",
    "struct flock, l_pid", "struct sigaction, sa_mask", "siginfo_t, si_pid", "struct termios, c_cc", "regex_t, re_nsub",
]
PROGRAMS: list[Path] = [
    *(CASES / "library" / f"{name}.c" for name in (
        "command_options", "memory_streams", "numbered_arguments", "parse_time", "posix_strings", "rounding_modes",
        "signal_masks", "threads", "thread_locals", "thread_pipes", "standard_threads",
        "regular_expressions", "wide_text",
    )),
    ROOT / "tests" / "command" / "files.c",
]


def with_glibc(source: Path, folder: Path, *flags: str) -> bytes:
    run([*GNU_LINK, "-w", *flags, source, "-lm", "-o", folder / "theirs"])
    return run([*QEMU, folder / "theirs"], cwd=folder)


def compare_constants() -> list[str | None]:
    headers = sorted(path.relative_to(INCLUDE).as_posix() for path in INCLUDE.rglob("*.h"))
    public = [name for name in headers if name not in OWN_HEADERS and not name.startswith("bits/")]
    includes = "#define _GNU_SOURCE\n" + "".join(f"#include <{name}>\n" for name in public)
    macros = run([MIPSKIT, "cc", "-E", "-dM", "-"], includes.encode()).decode()
    names = re.findall(r"^#define ((?:[A-Z]|_SC_|__NR_)\w*) \S", macros, re.MULTILINE)
    values = [name for name in names if not OWN_CONSTANTS.fullmatch(name)]
    values += [f"sizeof({name})" for name in TYPES] + [f"offsetof({member})" for member in MEMBERS]
    lines = "".join(f'printf("%s %lld\\n", "{value}", (long long)({value}));\n' for value in values)
    with scratch() as folder:
        source = folder / "constants.c"
        source.write_text(f"{includes}int main(void) {{\n{lines}}}\n")
        ours, theirs = run([MIPSKIT, "run", "-w", "-O0", source]), with_glibc(source, folder)
    pairs = zip(ours.decode().splitlines(), theirs.decode().splitlines(), strict=True)
    return [None if mine == other else f"we have {mine}, and glibc has {other}" for mine, other in pairs]


def compare_program(program: Path) -> list[str | None]:
    results: list[str | None] = []
    with scratch() as folder:
        # Under QEMU, a program with 32-bit offsets cannot read the host's folders.
        expected = with_glibc(program, folder, "-D_FILE_OFFSET_BITS=64")
        flags = ["-O2", "-w", "-ftrapv", "-frounding-math", "-D_FORTIFY_SOURCE=2"]
        run([*GCC, *flags, "-c", program, "-o", folder / "theirs.o"])
        for form in (program, folder / "theirs.o"):
            done = attempt([MIPSKIT, "run", "--allow-dir", ".", form], cwd=folder)
            agrees = (done.returncode, done.stdout, done.stderr) == (0, expected, b"")
            printed = (done.stdout + done.stderr).decode()
            results.append(None if agrees else f"{program.name} as {form.name}:\n{printed}")
    return results


RUNS: list[str | None] = [result for results in parallel(compare_program, PROGRAMS) for result in results]
finish("POSIX as in glibc", compare_constants() + RUNS)
