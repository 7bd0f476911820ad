"""What the real gdb makes of `-g`, with the program running under QEMU."""

import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from peers import GNU_AS, GNU_LINK, MIPSKIT, QEMU, attempt, finish, parallel, run, scratch

SOURCES: Path = Path(__file__).resolve().parent / "dwarf"

# A command for gdb, and a pattern for what it prints. `break @word` stops at the line that has that word in a comment.
Script = list[tuple[str, str]]

C_CALLS: Script = [
    ("break @measured", ""),
    ("continue", r"area .* at shapes.c:23"),
    ("print box.corners", r"\{\{x = 1, y = 2\}, \{x = 3, y = 4\}\}"),
    ("print total", "1099511627796"),
    ("backtrace", r"#0 +area .*#\d .* sum .*shapes.c:3[01].*main .*shapes.c:43"),
]
C_VARIABLES: Script = [
    ("break @shadowed", ""),
    ("continue", r"main \(\) at shapes.c:41"),
    ("print i", "= 20"),
    ("print squares", "= 0.25"),
    ("print function", r"\(int \(\*\)\(int\)\) 0x\w+ <sum>"),
    ("print grid", r"\{\{1, 2, 3\}, \{4, 5, 6\}\}"),
    ("break sum", ""),
    ("continue", r"sum \(n=2\) at shapes.c:28"),
    ("delete", ""),
    *C_CALLS,
    ("info args", r"shape = 0x\w+ <box>.*factor = 2.5.*unit = 109 'm'.*fourth = 4.*offset = \{x = 8, y = 9\}"),
    ("info locals", r"calls = 7.*width = 2.*height = 2"),
    ("print *shape", r'"box", corners = .*colour = GREEN, filled = 1, depth = -3, \{scale = 1.5, bits = \d+\}, next = 0x0'),
    ("frame 3", r"sum \(n=2\)"),
    ("print here", "= 20"),
    ("up", "main"),
    ("info locals", r"\Afunction = [^\n]*\nsquares = [^\n]*\n\Z"),
    ("print squares", r"\{0, 1, 4\}"),
    ("frame 0", ""),
    ("next", r"24\s+return width"),
    ("finish", r"Value returned is \$\d+ = 139"),
]
SHARED: Script = [
    ("break @added", ""),
    ("continue", r"add \(amount=5\)"),
    ("up", r"outer \(start=3, factor=1.5\)"),
    ("info locals", r"total = 4\nhalves = \{0.5, 2.5\}"),
]
MINCAML: Script = [
    ("break @bottom", ""),
    ("continue", r"sum \(n=0\) at sum.ml:4"),
    ("backtrace", r"#1 .* sum \(n=1\) at sum.ml:5.*#2 .* sum \(n=2\).*#3 .* at sum.ml:7"),
    ("frame 2", ""),
    ("print twice", "= 4"),
]
ASSEMBLY: Script = [
    ("break @counted", ""),
    ("continue", r"next \(\) at count.s:12"),
    ("print $v0", "= 42"),
    ("backtrace", r"#1 .* main \(\) at count.s:6"),
]


@dataclass
class Session:
    source: str
    flags: list[str]
    script: Script
    through_gnu_tools: bool = False


SESSIONS: list[Session] = [
    Session("nested.c", ["-O0"], SHARED),
    Session("nested.c", ["--backend", "accumulator"], SHARED),
    Session("shapes.c", ["-O0"], C_VARIABLES),
    Session("shapes.c", ["-O0"], C_CALLS, through_gnu_tools=True),
    Session("shapes.c", ["-O1"], C_CALLS),
    Session("shapes.c", ["--backend", "stack"], [*C_VARIABLES[:4], *C_CALLS, ("info args", r"factor = 2.5.*fourth = 4")]),
    Session("sum.ml", ["-O0"], MINCAML),
    Session("count.s", [], ASSEMBLY),
]


def build(session: Session, program: Path) -> None:
    command = [MIPSKIT, "build", "-g", *session.flags, session.source]
    if session.through_gnu_tools:
        assembly, relocatable = program.with_suffix(".s"), program.with_suffix(".o")
        run([*command, "-S", "-o", assembly], cwd=SOURCES)
        run([*GNU_AS, assembly, "-o", relocatable])
        run([*GNU_LINK, relocatable, "-o", program])
    else:
        run([*command, "-o", program], cwd=SOURCES)


def debug(session: Session) -> list[str | None]:
    lines = (SOURCES / session.source).read_text().splitlines()

    def line_of(word: re.Match[str]) -> str:
        return f"{session.source}:{next(number for number, line in enumerate(lines, 1) if word[1] in line)}"

    with scratch() as folder:
        program, socket = folder / "program", folder / "socket"
        build(session, program)
        commands = ["set width 0", f"target remote {socket}"]
        for command, _ in session.script:
            commands += [r"echo \f", re.sub(r"@(\w+)", line_of, command)]
        with subprocess.Popen([*QEMU, "-g", socket, program], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as qemu:
            try:
                while qemu.poll() is None and not socket.exists():
                    time.sleep(0.01)
                arguments = [word for command in commands for word in ("-ex", command)]
                done = attempt(["gdb-multiarch", "-batch", "-nx", *arguments, program], cwd=SOURCES)
            finally:
                qemu.kill()
    answers = done.stdout.decode().split("\f")[1:]
    return [
        None if re.search(wanted, answer, re.DOTALL) else f"{session.source} {session.flags}: `{command}` gives\n{answer}{done.stderr.decode()}"
        for (command, wanted), answer in zip(session.script, answers, strict=True)
        if wanted
    ]


finish("gdb's answers", [result for results in parallel(debug, SESSIONS) for result in results])
