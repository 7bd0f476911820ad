"""Scripted sessions of the real gdb against `mipskit run --gdb`, on loopback."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from peers import MIPSKIT, attempt, finish, parallel, scratch


@dataclass
class Script:
    name: str
    source: str
    # Each command, and a pattern that what gdb prints for it must match.
    dialogue: list[tuple[str, str]]


ASSEMBLY = Script("sum.s", """\
        .data
total:  .word 0
        .text
main:   li    $s0, 3
again:  move  $a0, $s0
        jal   add_to_total
        addiu $s0, $s0, -1
        bnez  $s0, again
        jal   careless
        lw    $t0, 1($sp)

add_to_total:
        lw    $t0, total
        addu  $t0, $t0, $a0
        sw    $t0, total
        jr    $ra

careless:
        li    $s1, 9
        jr    $ra
""", [
    ("break sum.s:7", "line 7"),
    ("break sum.s:14", "line 14"),
    # No `nop` has been put after the three branches before this label.
    ("print (char *)&add_to_total - (char *)&main", "= 28"),
    ("continue", r"14\s+addu"),
    ("backtrace", r"add_to_total .*sum.s:14\n#1 .*sum.s:6"),
    ("print $a0", "= 3"),
    ("set $a0 = 40", ""),
    ("continue", r"7\s+addiu"),
    ("print *(int *)&total", "= 40"),
    ("next", r"8\s+bnez"),
    ("delete", ""),
    ("watch *(int *)&total", "watchpoint"),
    ("continue", r"Old value = 40\nNew value = 42"),
    ("reverse-continue", r"Old value = 42\nNew value = 40"),
    ("delete", ""),
    ("continue", r"SIGUSR1(.|\n)*20\s+jr"),
    ("monitor why", "callee-saved"),
    ("reverse-stepi", r"19\s+li"),
    ("stepi", r"20\s+jr"),
    ("continue", "SIGUSR1"),
    ("continue", r"SIGBUS(.|\n)*10\s+lw"),
    ("continue", "terminated"),
])

C = Script("list.c", """\
#include <stdio.h>

struct point { int x; double weight; } origin = {1, 2.5};

int factorial(int n) {
    if (n < 2)
        return 1;
    return n * factorial(n - 1);
}

int main(void) {
    int values[3] = {4, 5, 6};
    const char *name = "mipskit";
    origin.x = factorial(values[0]);
    printf("%s %d\\n", name, origin.x);
    return 3;
}
""", [
    ("break main", "line 12"),
    ("continue", r"12\s+int values"),
    ("next 2", r"14\s+origin"),
    ("print values", r"\{4, 5, 6\}"),
    ("print name", '"mipskit"'),
    ("print origin", r"\{x = 1, weight = 2.5\}"),
    ("print factorial(5)", "= 120"),
    ("step", r"factorial \(n=4\)"),
    ("break 7", "line 7"),
    ("continue", r"n=1"),
    ("backtrace", r"n=1(.|\n)*n=2(.|\n)*n=3(.|\n)*n=4(.|\n)*main .*list.c:14"),
    ("finish", r"Value returned .* = 1"),
    ("watch origin.x", "watchpoint"),
    ("continue", r"Old value = 1\nNew value = 24"),
    ("reverse-continue", r"Old value = 24\nNew value = 1"),
    ("reverse-continue", r"7\s+return 1"),
    ("delete", ""),
    ("continue", "exited with code 03"),
])

MINCAML = Script("gcd.ml", """\
let rec gcd m n =
  if n = 0 then m else
  gcd n (m - m / n * n) in
let numbers = Array.make 2 18 in
print_int (gcd 12 numbers.(1));
print_int numbers.(2)
""", [
    ("break gcd.ml:3", "line 3"),
    ("continue", r"3\s+gcd n"),
    ("backtrace", r"gcd.*gcd.ml:3\n#1 .*gcd.ml:5"),
    ("delete", ""),
    ("continue", r"SIGABRT(.|\n)*6\s+print_int"),
])

ARRAYS = Script("arrays.c", """\
int corner(int rows, int columns, int grid[rows][columns]) {
    return grid[rows - 1][columns - 1];
}

int main(void) {
    int n = 3, row[n], grid[2][n];
    for (int i = 0; i < n; i++)
        row[i] = i + 1, grid[0][i] = i, grid[1][i] = 10 * i;
    n = 100;
    return corner(2, 3, grid) + row[1];
}
""", [
    ("hbreak 10", "Hardware assisted breakpoint"),
    ("hbreak 2", "Hardware assisted breakpoint"),
    ("continue", r"Breakpoint 1(.|\n)*10\s+return"),
    ("print row", r"= \{1, 2, 3\}"),
    ("print sizeof row", "= 12"),
    ("print grid", r"= \{\{0, 1, 2\}, \{0, 10, 20\}\}"),
    ("continue", "Breakpoint 2"),
    ("print *grid", r"= \{0, 1, 2\}"),
    ("continue", "exited with code 026"),
])

SEPARATOR: str = "@@@"


def converse(script: Script, folder: Path) -> list[str | None]:
    (folder / script.name).write_text(script.source)
    command = [MIPSKIT, "run", script.name, "--gdb", "0"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr is not None
        try:
            invitation = server.stderr.readline()
            connect = re.search(r"target remote 127\.0\.0\.1:\d+", invitation)
            if connect is None:
                return [f"{script.name}: {invitation}"]
            words = ["-ex", connect[0]]
            for line, _ in script.dialogue:
                words += ["-ex", f"echo {SEPARATOR}\\n", "-ex", line]
            # Replies to `monitor` come on standard error.
            gdb = ["sh", "-c", 'exec "$@" 2>&1', "sh", "gdb-multiarch", "-nx", "-batch", *words]
            answers = attempt(gdb, seconds=30, cwd=folder).stdout.decode().split(SEPARATOR)[1:]
        finally:
            server.kill()
    answers += [""] * len(script.dialogue)
    return [
        None if re.search(pattern, answer) else f"{script.name}: `{line}` should give /{pattern}/, but gave {answer}"
        for (line, pattern), answer in zip(script.dialogue, answers)
    ]


def main() -> None:
    with scratch() as folder:
        sessions = parallel(lambda script: converse(script, folder), [ASSEMBLY, C, ARRAYS, MINCAML])
    finish("gdb's answers", [result for session in sessions for result in session])


main()
