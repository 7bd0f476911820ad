"""`mipskit conform` passes compilers that are right, and fails each one into which a bug has been seeded.

The bugs come through gcc's flags, through edits of its assembly, and from `tiny_compiler.py`. To save time, each is
tried only on the cases that should find it. With `--all`, every level of optimisation and many random programs run too.
"""

import json
import re
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from peers import CLANG, GCC, MIPSKIT, attempt, finish, parallel, scratch
from tiny_compiler import BUGS

TINY: list[str] = [sys.executable, "-S", str(Path(__file__).with_name("tiny_compiler.py")), "{input}", "{output}"]
# It prints the assembly that an earlier run kept in the folder `$0`.
REPLAY: str = 'folder=${1%/*}; name=${1##*/}; exec cat "$0/${folder##*/}/${name%.c}.s"'

# Flags that make gcc break o32 in the same way on both sides of every call, each with cases that must find it.
FLAGS: dict[str, str] = {
    "-fcall-saved-v1": "4-stack/registers", "-fcall-saved-a3": "4-stack/registers",
    "-fcall-saved-t0": "4-stack/registers", "-fcall-saved-t9": "4-stack/registers",
    "-fcall-used-s0": "4-stack/registers", "-fcall-used-s7": "4-stack/registers",
    "-fcall-used-s3": "4-stack/registers", "-fcall-used-k0": "4-stack/registers",
    "-fcall-used-gp": "4-stack/registers",
    "-fcall-saved-$f4 -fcall-saved-$f5": "8-floats/double_registers",
    "-fcall-saved-$f18 -fcall-saved-$f19": "8-floats/float_registers",
    "-fcall-used-$f30 -fcall-used-$f31": "8-floats/double_registers",
    "-funsigned-char": "6-types/narrow_calls", "-fpack-struct": "7-structures/layout",
    "-fpack-struct=4": "7-structures/layout", "-mabi=eabi": "4-stack/parameters", "-EB": "6-types/long_long_calls",
    "-fsingle-precision-constant": "8-floats/rounding", "-freciprocal-math": "8-floats/arithmetic",
    "-ffinite-math-only": "8-floats/rounding", "-fno-signed-zeros": "8-floats/arithmetic",
    "-funsafe-math-optimizations": "8-floats/rounding",
}
# Edits of what gcc writes at a level of optimisation: a pattern, its replacement, and cases that must find it.
EDITS: dict[str, tuple[str, str, str, str]] = {
    "signed comparison as unsigned": ("-O2", r"\bslt\b", "sltu", "3-calls/comparisons"),
    "unsigned comparison as signed": ("-O2", r"\bsltu\b", "slt", "6-types/unsigned_comparisons"),
    "blez as bltz": ("-O0", r"\bblez\b", "bltz", "2-control/conditions"),
    "bgez as bgtz": ("-O2", r"\bbgez\b", "bgtz", "3-calls/comparisons"),
    "logical shift of a signed value": ("-O0", r"\bsra\b", "srl", "5-memory/bits"),
    "signed division of unsigned values": ("-O0", r"\bdivu\b", "div", "6-types/unsigned_arithmetic"),
    "addition that traps": ("-O2", r"\baddu\b", "add", "6-types/unsigned_arithmetic"),
    "signed wide product": ("-O2", r"\bmultu\b", "mult", "6-types/long_long_arithmetic"),
    "no carry": ("-O2", r"\bsltu\t(\$\d+),.*", r"move\t\1,$0", "6-types/long_long_arithmetic"),
    "lh as lhu": ("-O2", r"\blh\b", "lhu", "6-types/narrow"),
    "sb as sh": ("-O2", r"\bsb\t(\$\d+,\d*[02468]\()", r"sh\t\1", "7-structures/"),
    "no sign extension": ("-O2", r"\bseb\b", "move", "6-types/conversions"),
    "low half of a constant added": ("-O0", r"\bori\b", "addiu", "1-integers/constants"),
    "conversion rounds to nearest": ("-O2", r"\btrunc\.w\.d\b", "round.w.d", "8-floats/conversions"),
    "half of a double moved": ("-O2", r"\bmov\.d\b", "mov.s", "8-floats/parameters"),
    "half of $f22 saved": ("-O2", r"\b([ls])dc1\t\$f22\b", r"\1wc1\t$f22", "8-floats/double_registers"),
    "less-or-equal as less": ("-O2", r"\bc\.le\.s\b", "c.lt.s", "8-floats/comparisons"),
    "$a2 and $a3 exchanged": ("-O2", r"\$[67]\b", r"$6$7", "3-calls/parameters"),
    "$v0 and $v1 exchanged": ("-O2", r"\$[23]\b", r"$2$3", "1-integers/constants"),
    "$f12 and $f14 exchanged": ("-O2", r"\$f1[24]\b", r"$f12$f14", "8-floats/parameters"),
    "$s5 and $t5 exchanged": ("-O2", r"\$(21|13)\b", r"$21$13", "4-stack/registers"),
    "$s6 not restored": ("-O2", r"\blw\t\$22,\d+\(\$sp\)", "nop", "4-stack/registers"),
    "delay slot of a call emptied": ("-O2", r"(\tjal\t\w+\n)", r"\1\tnop\n", "3-calls/arguments"),
    "large frame cut to 16 bits": ("-O2", r"\bli\t(\$\d+),-?\d{5,}\t+# 0x\w*0000\n", r"li\t\1,0\n", "5-memory/large_f"),
    "data not aligned": ("-O0", r"\t\.align\t3\n(?=\t\.type\t\w+, @object)", r"\t.align\t0\n", "6-types/shared_arrays"),
    "string without its zero": ("-O0", r'\\000"', '"', "6-types/strings"),
}

Trial = Callable[[], str | None]


def conform(compiler: list[str], *flags: str) -> list[str]:
    """Gives the message of each case that fails."""
    with scratch() as folder:
        command = [MIPSKIT, "conform", "--compiler", shlex.join(compiler), "--jobs=1", f"--keep={folder}", "--json=-"]
        done = attempt([*command, *flags], seconds=600)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr.decode())
    return [case["message"] for case in json.loads(done.stdout)["cases"] if not case["passed"]]


def passes(compiler: list[str], *flags: str) -> str | None:
    failures = conform(compiler, *flags)
    return f"{shlex.join([*compiler, *flags])} fails {len(failures)} cases:\n{failures[0]}" if failures else None


def fails(bug: str, compiler: list[str], *flags: str) -> str | None:
    """A bug counts as found only by a run of its code."""
    failures = conform(compiler, "--fail-fast", *flags)
    if "--show" in sys.argv:
        print(f"{bug}: {failures[0].splitlines()[0] if failures else ''}")
    if not failures or "does not build" in failures[0] or "the compiler " in failures[0].splitlines()[0]:
        return f"not found: {bug}\n{''.join(failures)}"
    return None


def command(compiler: list[str], *flags: str) -> list[str]:
    return [*compiler, *flags, "-w", "-S", "{input}", "-o", "{output}"]


def edited(bug: str, kept: Path) -> str | None:
    """A replacement that names two registers exchanges them."""
    level, pattern, replacement, cases = EDITS[bug]
    pair = re.fullmatch(r"(\$\w+)(\$\w+)", replacement)

    def replace(match: re.Match[str]) -> str:
        return pair[1 + (match[0] == pair[1])] if pair else match.expand(replacement)

    with scratch() as folder:
        for original in (kept / level).glob(f"{cases}*.c"):
            copy = folder / original.parent.name / original.with_suffix(".s").name
            copy.parent.mkdir(exist_ok=True)
            copy.write_text(re.sub(pattern, replace, original.with_suffix(".s").read_text()))
        return fails(bug, ["sh", "-c", REPLAY, str(folder), "{input}"], f"--only={cases}")


def right_compilers(kept: Path, is_thorough: bool) -> list[Trial]:
    random = f"--random={100 if is_thorough else 4}"
    gcc_levels = ["-O2", "-O0", *(["-O1", "-O3", "-Os", "-Og"] if is_thorough else [])]
    clang_levels = ["-O2", "-O0", *(["-O1", "-O3", "-Os", "-Oz"] if is_thorough else [])]
    trials: list[Trial] = []
    trials += [partial(passes, command(GCC, level), random, f"--keep={kept / level}") for level in gcc_levels]
    trials += [partial(passes, command(CLANG, level), random) for level in clang_levels]
    # With no flags of ours, Debian's compilers write position-independent code.
    plain = [] if is_thorough else ["--only=3-calls/", "--only=9-indirect/"]
    trials += [partial(passes, command(compiler, "-O2"), *plain) for compiler in [GCC[:1], CLANG[:2]]]
    course = kept / "course.toml"
    course.write_text('arguments = ["$a0", "$a1"]\nalignment = 4\nhome-area = false\n')
    conventions = {"spim": "o32", "gnu": "o32", "accumulator": "accumulator", "first-first": "accumulator"}
    for style, convention in {**conventions, "two-registers": str(course)}.items():
        trials.append(partial(passes, [*TINY, style], "--level=4", random, f"--convention={convention}"))
    unsaved = ["-ffixed-fp", *(f"-fcall-used-s{number}" for number in range(8))]
    trials.append(partial(passes, command(GCC, "-O2", *unsaved), "--convention=caller-save", "--only=4-stack/"))
    return trials


def wrong_compilers(kept: Path) -> list[Trial]:
    trials: list[Trial] = [partial(edited, bug, kept) for bug in EDITS]
    for bug, cases in FLAGS.items():
        trials.append(partial(fails, bug, command(GCC, "-O2", *bug.split()), f"--only={cases}"))
    for style, convention in [("spim", "accumulator"), ("spim", str(kept / "course.toml")), ("two-registers", "o32")]:
        flags = ["--only=3-calls/parameters", f"--convention={convention}"]
        trials.append(partial(fails, f"{style} under {convention}", [*TINY, style], *flags))
    for bug, level in BUGS.items():
        style = "gnu" if bug == "empty-delay-slots" else "spim"
        trials.append(partial(fails, bug, [*TINY, style, bug], f"--only={level}-"))
    return trials


if __name__ == "__main__":
    with scratch() as assembly:
        results = parallel(lambda trial: trial(), right_compilers(assembly, "--all" in sys.argv))
        results += parallel(lambda trial: trial(), wrong_compilers(assembly))
    finish("right and wrong compilers under conform", results)
