"""Installs the packages in target/dist as users do, away from Rust and this checkout, and runs the main jobs."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from build import DIST, ROOT, host_name

MAX_WHEEL_BYTES: int = 10_000_000
PROGRAMS: dict[str, str] = {
    "a.c": '#include <math.h>\n#include <stdio.h>\nint main(void) { printf("%g", pow(1764, 0.5)); }\n',
    "a.ml": "let rec twice x = x + x in print_int (twice 21)\n",
    "a.s": "main: li $a0, 42\n li $v0, 1\n syscall\n jr $ra\n",
}


class FreshHost:
    """A folder with a new Python environment, in which commands find only that environment and the shell's tools."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        venv.create(folder / "python", with_pip=True, symlinks=os.name != "nt")
        self.scripts = folder / "python" / ("Scripts" if os.name == "nt" else "bin")
        # Windows cannot start a process without SYSTEMROOT.
        self.variables = {name: os.environ[name] for name in ["SYSTEMROOT", "TEMP"] if name in os.environ}
        self.variables |= {"PATH": str(self.scripts), "HOME": str(folder)}
        if os.name == "posix":
            for tool in ["bash", "cat", "curl", "gzip", "mkdir", "sed", "tar", "tr"]:
                (self.scripts / tool).symlink_to(shutil.which(tool) or sys.exit(f"{tool} is missing"))

    def run(self, program: str | Path, *arguments: str | Path, status: int = 0, **variables: str) -> str:
        """Runs a command that must end with `status`, and returns its standard output."""
        command = [str(word) for word in [self.scripts / program, *arguments]]
        variables = self.variables | variables
        done = subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8", timeout=300, check=False
        )
        if done.returncode != status:
            sys.exit(f"`{' '.join(command)}` ended with {done.returncode}, not {status}\n{done.stdout}{done.stderr}")
        return done.stdout


def expect(subject: str, actual: object, expected: object) -> None:
    if actual != expected:
        sys.exit(f"FAILED: {subject}: expected {expected!r}, got {actual!r}")
    print(f"ok: {subject}")


def check_programs(host: FreshHost, mipskit: Path) -> None:
    for name, text in PROGRAMS.items():
        (host.folder / name).write_text(text)
        expect(f"{mipskit.relative_to(host.folder)} runs {name}", host.run(mipskit, "run", name), "42")


def check_main_jobs(host: FreshHost) -> None:
    mipskit = host.scripts / "mipskit"
    check_programs(host, mipskit)

    # Cycles are the same on every host, so the stored ones must come out here too.
    shutil.copy(ROOT / "benches" / "baseline.csv", host.folder)
    ranking = host.run(mipskit, "bench", "--allocator", "split,briggs", "--regs", "8", "--baseline", "baseline.csv")
    expect("bench finds no wrong run", "none wrong" in ranking, True)

    # On Windows this command has backslashes in it.
    compiler = f'"{mipskit}" build -S {{input}} -o {{output}}'
    host.run(mipskit, "conform", "--compiler", compiler, "--level", "4", "--json", "conform.json")
    results = json.loads((host.folder / "conform.json").read_text())
    expect("conform passes mipskit's own compiler", (results["passed"] > 0, results["failed"]), (True, 0))

    shutil.copytree(ROOT / "conformance" / "cases" / "convention", host.folder / "cases")
    expect("test passes right cases", " 0 failed" in host.run(mipskit, "test", "cases"), True)
    (host.folder / "a.out").write_text("43")
    expect("test fails a wrong answer", " 1 failed" in host.run(mipskit, "test", "a.s", status=1), True)


def check_action(host: FreshHost, archive: Path) -> None:
    """Runs the action's script against a folder that is laid out as GitHub serves a release."""
    release = host.folder / "github" / "owner" / "mipskit" / "releases" / "download" / f"v{archive.name.split('-')[1]}"
    release.mkdir(parents=True)
    shutil.copy(archive, release)
    system, processor = host_name().upper().split("-")
    variables = {
        "GITHUB_SERVER_URL": (host.folder / "github").as_uri(),
        "GITHUB_PATH": str(host.folder / "path"),
        "REPOSITORY": "owner/mipskit",
        "RUNNER_OS": system,
        "RUNNER_ARCH": processor,
        "RUNNER_TEMP": str(host.folder / "runner"),
    }
    host.run("bash", ROOT / "packaging" / "action.sh", status=0, **variables)
    check_programs(host, Path((host.folder / "path").read_text().strip()) / "mipskit")
    host.run("bash", ROOT / "packaging" / "action.sh", status=1, **variables | {"REPOSITORY": "owner/unreleased"})


def check_gradescope(host: FreshHost, wheel: Path) -> None:
    """Runs the example's two scripts in a folder that is laid out as Gradescope's /autograder."""
    example, source = ROOT / "examples" / "assignment", host.folder / "source"
    shutil.copytree(example / "cases", source / "cases")
    shutil.copy(wheel, source)
    for name in ["submission", "results"]:
        (host.folder / name).mkdir()
    shutil.copy(example / "submissions" / "off_by_one.s", host.folder / "submission")
    host.run("bash", example / "gradescope" / "setup.sh", AUTOGRADER_SOURCE=str(source))
    host.run("bash", example / "gradescope" / "run_autograder")
    results = json.loads((host.folder / "results" / "results.json").read_text())
    expect("the Gradescope example gives its score", sum(test["score"] for test in results["tests"]), 6)


def main() -> None:
    wheels, archives = list(DIST.glob("*.whl")), list(DIST.glob("*.tar.gz"))
    expect("target/dist has one wheel and one archive", (len(wheels), len(archives)), (1, 1))
    expect("the wheel is under 10 MB", wheels[0].stat().st_size < MAX_WHEEL_BYTES, True)
    with tempfile.TemporaryDirectory(prefix="mipskit-") as folder:
        host = FreshHost(Path(folder))
        host.run("python", "-m", "pip", "install", "--no-index", wheels[0])
        check_main_jobs(host)
        if os.name == "posix":
            check_action(host, archives[0])
        if sys.platform == "linux":
            headers = subprocess.check_output(["readelf", "--program-headers", "--dynamic", host.scripts / "mipskit"])
            expect("the program needs no shared library", b"INTERP" in headers or b"NEEDED" in headers, False)
            host.run("python", "-m", "pip", "uninstall", "--yes", "mipskit")
            check_gradescope(host, wheels[0])


if __name__ == "__main__":
    main()
