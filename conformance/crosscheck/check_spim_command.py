"""`mipskit spim` against the real SPIM: the same command line must give the same output."""

import os
from pathlib import Path

from peers import CASES, MIPSKIT, SPIM_BANNER_LINES, attempt, finish, parallel, scratch

EXCEPTIONS: str = """
main:   lw    $t0, 1($sp)
        sw    $t0, 2($sp)
        lw    $t0, 16($zero)
        li    $t1, 0x7fffffff
        addi  $t1, $t1, 1
        teq   $t1, $t1
        break 3
        move  $a0, $t1
        li    $v0, 1
        syscall
        li    $a0, 9
        li    $v0, 17
        syscall
"""
ARGUMENTS: str = """
main:   move  $t0, $a0
        move  $t1, $a1
next:   lw    $a0, 0($t1)
        li    $v0, 4
        syscall
        addiu $t1, $t1, 4
        addiu $t0, $t0, -1
        bnez  $t0, next
        jr    $ra
"""
DELAYS: str = """
        .data
seven:  .word 7
        .text
        .globl __start
__start:
        lui   $t0, 0x1001
        ori   $a0, $zero, 1
        beq   $zero, $zero, over
        addiu $a0, $a0, 1
over:   ori   $v0, $zero, 1
        syscall
        lw    $a0, 0($t0)
        addu  $t1, $a0, $zero
        addu  $a0, $t1, $zero
        syscall
        ori   $v0, $zero, 10
        syscall
"""
HANDLER: str = """
        .ktext 0x80000180
        mfc0  $a0, $13
        li    $v0, 1
        syscall
        mfc0  $k0, $14
        addiu $k0, $k0, 4
        mtc0  $k0, $14
        eret
        .text
        .globl __start
__start:
        jal   main
        li    $v0, 10
        syscall
"""
FILES: str = """
        .data
name:   .asciiz "data.txt"
buffer: .space 64
        .text
main:   la    $a0, name
        li    $a1, 0
        li    $v0, 13
        syscall
        move  $a0, $v0
        la    $a1, buffer
        li    $a2, 63
        li    $v0, 14
        syscall
        la    $a0, buffer
        li    $v0, 4
        syscall
        jr    $ra
"""
SOURCES: dict[str, str] = {
    "exceptions.s": EXCEPTIONS, "arguments.s": ARGUMENTS, "delays.s": DELAYS, "trap.handler": HANDLER, "files.s": FILES,
    "data.txt": "from a file\n",
}
COMMANDS: list[str] = [
    "-file exceptions.s",
    "-quiet -f exceptions.s",
    "-exception_file trap.handler -file exceptions.s",
    "-lstack 1000000 -file arguments.s first -second",
    "-noexception -file delays.s",
    "-notrap -delayed_branches -file delays.s",
    "-notrap -delayed_branches -delayed_loads -file delays.s",
    "-file files.s",
]


def compare(words: list[str], folder: Path) -> str | None:
    banner = SPIM_BANNER_LINES - any(word in ("-noexception", "-notrap") for word in words)
    runs = (attempt([*tool, *words], cwd=folder) for tool in ([MIPSKIT, "spim"], ["spim"]))
    ours, theirs = ((done.stdout.split(b"\n", banner)[-1], done.returncode) for done in runs)
    return None if ours == theirs else f"spim {' '.join(words)}: we give {ours}, SPIM gives {theirs}"


def main() -> None:
    os.environ.pop("MIPSKIT_BANNER", None)
    with scratch() as folder:
        for name, text in SOURCES.items():
            (folder / name).write_text(text)
        commands = [command.split() for command in COMMANDS]
        commands += [["-file", str(case)] for case in sorted((CASES / "check").glob("ok_acc_*.s"))]
        finish("spim command lines", parallel(lambda words: compare(words, folder), commands))


main()
