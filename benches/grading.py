"""The time and memory of grading 300 submissions by 20 cases, when a tenth of the submissions never end."""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "conformance" / "crosscheck"))
from peers import MIPSKIT

SUBMISSIONS: int = 300
CASES: int = 20
RIGHT: Path = Path(__file__).resolve().parents[1] / "examples" / "assignment" / "submissions" / "right.s"

# Each of these goes at the start of `sum`, which every case reaches.
ENDLESS: list[str] = [
    "stuck: j stuck",
    "stuck: sw $zero, -4($sp)\n addi $sp, $sp, -4\n lw $t0, 0($sp)\n addi $sp, $sp, 4\n j stuck",
    "stuck: li $a0, 7\n li $v0, 1\n syscall\n j stuck",
    "stuck: li $a0, 0\n li $v0, 9\n syscall\n j stuck",
    "stuck: jal leaf\n j stuck\nleaf: jr $ra",
    "stuck: li $a0, 4096\n li $v0, 9\n syscall\n sw $v0, 0($v0)\n j stuck",
]


def write_cases(folder: Path) -> None:
    """Half of the cases call `sum` three times, and the others run the submission's `main`."""
    folder.mkdir()
    for number in range(CASES):
        values = list(range(number, 5 * number + 3))
        if number % 2 == 0:
            calls = (f"# test: call sum({values[:n]}, {n}) = {sum(values[:n])}\n" for n in (1, 2, len(values)))
            (folder / f"{number}.s").write_text("".join(calls))
        else:
            (folder / f"{number}.in").write_text("".join(f"{value}\n" for value in [len(values), *values]))
            (folder / f"{number}.out").write_text(f"Sum: {sum(values)}\n")


def write_submissions(folder: Path) -> list[Path]:
    folder.mkdir()
    paths = [folder / f"{number:03}.s" for number in range(SUBMISSIONS)]
    for number, path in enumerate(paths):
        loop = ENDLESS[number // 10 % len(ENDLESS)] if number % 10 == 0 else ""
        path.write_text(RIGHT.read_text().replace("\nsum:", f"\nsum: {loop}\n"))
    return paths


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_cases(folder / "cases")
        command = [MIPSKIT, "grade", folder / "cases", *write_submissions(folder / "class"), "--jobs", "2"]
        outputs = ["--csv", folder / "grades.csv", "--json", folder / "grades.json", "--feedback", folder / "feedback"]
        start = time.monotonic()
        subprocess.run([str(word) for word in command + outputs], check=True, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - start
        with (folder / "grades.csv").open() as grades:
            scores = [float(row["score"]) for row in csv.DictReader(grades)]
    if scores != [0 if number % 10 == 0 else CASES for number in range(SUBMISSIONS)]:
        sys.exit(f"wrong scores: {scores}")
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"{seconds:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of processor time, {used.ru_maxrss / 1024:.0f} MiB")


if __name__ == "__main__":
    main()
