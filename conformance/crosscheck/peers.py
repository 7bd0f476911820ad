"""The outside tools that mipskit is compared with, and what every comparison needs."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

ROOT: Path = Path(__file__).resolve().parents[2]
MIPSKIT: str = os.environ.get("MIPSKIT", str(ROOT / "target" / "release" / "mipskit"))
CASES: Path = ROOT / "conformance" / "cases"
PROGRAMS: list[Path] = sorted((ROOT / "benches" / "programs").glob("*.c"))

# Each compiler at its best for our default CPU. Add a level, such as "-O2".
GCC: list[str] = [
    "mipsel-linux-gnu-gcc", "-march=mips32r2", "-mtune=24kf1_1", "-mfp32", "-fno-pic", "-mno-abicalls",
    "-mno-check-zero-division", "-mno-branch-likely",
]
CLANG: list[str] = [
    "clang-19", "--target=mipsel-linux-gnu", "-march=mips32r2", "-mfp32", "-fno-pic", "-mno-abicalls", "-mno-gpopt",
    "-G0",
]
GNU_LINK: list[str] = ["mipsel-linux-gnu-gcc", "-static"]
GNU_AS: list[str] = ["mipsel-linux-gnu-as", "-march=mips32r2", "-mfp32"]
QEMU: list[str] = ["qemu-mipsel"]
SPIM: list[str] = [
    "spim", "-stext", "8000000", "-sdata", "32000000", "-ldata", "256000000", "-lstack", "16000000",
]
SPIM_BANNER_LINES: int = 5


def attempt(
    command: Sequence[str | Path], stdin: bytes = b"", seconds: float = 120, cwd: Path | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Runs a command, whatever its status."""
    if shutil.which(str(command[0])) is None:
        sys.exit(f"{command[0]} is missing; .ci/run lists the packages to install")
    words = [str(word) for word in command]
    return subprocess.run(words, input=stdin, capture_output=True, timeout=seconds, cwd=cwd, check=False)


def run(command: Sequence[str | Path], stdin: bytes = b"", seconds: float = 120, cwd: Path | None = None) -> bytes:
    """Runs a command that must succeed, and returns its standard output."""
    done = attempt(command, stdin, seconds, cwd)
    if done.returncode != 0:
        errors = done.stderr.decode(errors="replace")[-4000:]
        sys.exit(f"status {done.returncode} from {' '.join(done.args)}\n{errors}")
    return done.stdout


def run_spim(program: Path, stdin: bytes = b"") -> bytes:
    """What a program prints in the real SPIM, less the banner."""
    return run([*SPIM, "-file", program], stdin).split(b"\n", SPIM_BANNER_LINES)[-1]


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="mipskit-") as folder:
        yield Path(folder)


def parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


def finish(subject: str, differences: Sequence[str | None]) -> None:
    """Reports one result for each comparison, None where both sides agreed, and exits."""
    found = [difference for difference in differences if difference is not None]
    for difference in found:
        print(difference)
    print(f"{subject}: {len(differences) - len(found)} of {len(differences)} agree")
    sys.exit(1 if found or not differences else 0)
