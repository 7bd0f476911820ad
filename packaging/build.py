"""Builds a wheel and an archive for this host in target/dist. It needs Rust and Python 3.11 or later."""

import os
import platform
import shutil
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

ROOT: Path = Path(__file__).resolve().parents[1]
DIST: Path = ROOT / "target" / "dist"
# The archive holds these beside the program.
MANUAL: list[str] = ["LICENSE", "README.md", "CHANGELOG.md", "CONTRIBUTING.md", "docs", "examples"]
# Cargo.toml leaves these unoptimised for a quick build. A package is built once and used often, so here they are not.
COLD_CRATES: list[str] = ["mipskit", "mipskit-bench", "mipskit-conform", "mipskit-conformance"]


def run(*command: str | Path) -> None:
    if subprocess.run(command, cwd=ROOT, check=False).returncode != 0:
        sys.exit(f"`{' '.join(map(str, command))}` failed; docs/install.md says what the build needs")


def install_tools() -> Path:
    """Installs maturin and wheel in an environment of their own, and returns the folder of its programs."""
    environment = ROOT / "target" / "tools" / "maturin"
    scripts = environment / ("Scripts" if os.name == "nt" else "bin")
    if shutil.which("pip", path=scripts) is None:
        run(sys.executable, "-m", "venv", environment)
    requirements = tomllib.loads((ROOT / "pyproject.toml").read_text())["build-system"]["requires"]
    run(scripts / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "wheel", *requirements)
    return scripts


def portability_flags() -> list[str]:
    """Returns maturin's flags for a program that needs nothing from the host but the operating system."""
    # Only the last step of the build gets this flag, so the libraries of an ordinary release build are used again.
    static = ["--", "-C", "target-feature=+crt-static"]
    flags = {"Linux": ["--compatibility", "manylinux2014", *static], "Windows": static}
    return flags.get(platform.system(), [])


def host_name() -> str:
    """Returns a name such as `linux-x64`, made of the words that GitHub's runners use, so that the action finds it."""
    system, machine = platform.system().lower(), platform.machine().lower()
    words = {"darwin": "macos", "x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
    return f"{words.get(system, system)}-{words.get(machine, machine)}"


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """Leaves out Python's caches, and the name of the user who made the archive."""
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return None if "__pycache__" in entry.name else entry


def write_archive(wheel: Path) -> Path:
    """Packs the wheel's own program with the manual, so that both packages hold the same bytes."""
    folder = f"mipskit-{wheel.name.split('-')[1]}-{host_name()}"
    path = DIST / f"{folder}.tar.gz"
    with zipfile.ZipFile(wheel) as packed, tarfile.open(path, "w:gz") as archive:
        (program,) = (entry for entry in packed.infolist() if ".data/scripts/" in entry.filename)
        entry = tarfile.TarInfo(f"{folder}/{Path(program.filename).name}")
        entry.size, entry.mode, entry.mtime = program.file_size, 0o755, int(wheel.stat().st_mtime)
        archive.addfile(entry, packed.open(program))
        for name in MANUAL:
            archive.add(ROOT / name, f"{folder}/{name}", filter=without_owner)
    return path


def main() -> None:
    tools = install_tools()
    shutil.rmtree(DIST, ignore_errors=True)
    optimised = [f"--config=profile.release.package.{name}.opt-level=2" for name in COLD_CRATES]
    run(tools / "maturin", "build", "--release", "--out", DIST, *optimised, *portability_flags())
    if platform.system() == "Linux":
        # A static program also runs where the C library is musl, but maturin will not give a wheel both tags.
        musl = f"+musllinux_1_1_{platform.machine()}"
        run(tools / "wheel", "tags", "--remove", "--platform-tag", musl, *DIST.glob("*.whl"))
    (wheel,) = DIST.glob("*.whl")
    for package in [wheel, write_archive(wheel)]:
        print(f"{package.relative_to(ROOT)}: {package.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
