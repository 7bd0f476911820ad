"""Linux's system calls must give what a real kernel gives under QEMU."""

from itertools import zip_longest
from pathlib import Path

from peers import GNU_LINK, MIPSKIT, QEMU, finish, run, scratch


def lines_printed(command: list[str | Path]) -> list[str]:
    with scratch() as folder:
        return run(command, cwd=folder).decode().splitlines()


def main() -> None:
    with scratch() as folder:
        program = folder / "linux_calls"
        run([*GNU_LINK, "-O1", "-w", Path(__file__).resolve().with_name("linux_calls.c"), "-o", program])
        theirs = lines_printed([*QEMU, program])
        ours = lines_printed([MIPSKIT, "run", program, "--deny", "--allow-dir", "."])
    pairs = zip_longest(ours, theirs)
    finish("Linux's calls", [None if our == their else f"mipskit: {our}\nQEMU:    {their}" for our, their in pairs])


main()
