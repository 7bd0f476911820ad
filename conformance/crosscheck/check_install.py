"""The packaged crates install a binary that works with no checkout in sight."""

import os
import shutil
import tarfile
from pathlib import Path

from peers import ROOT, attempt, finish, run, scratch

BUILD_SECONDS: int = 1200
# What is tested is that all the files get there, so the builds are the quickest possible.
QUICK: list[str] = [
    "--debug", "--config", "profile.dev.opt-level=0", "--config", "profile.dev.build-override.opt-level=0",
    "--config", "build.incremental=false", "--target-dir", str(ROOT / "target" / "install"),
]
PROGRAMS: dict[str, str] = {
    "a.c": '#include <math.h>\n#include <stdio.h>\nint main(void) { printf("%g", pow(1764, 0.5)); }\n',
    "a.ml": "let rec twice x = x + x in print_int (twice 21)\n",
    "a.s": "main: li $a0, 42\n li $v0, 1\n syscall\n jr $ra\n",
}


def repository(folder: Path) -> Path:
    """The files as they are now, committed or not, as a repository of their own."""
    listed = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), os.fsdecode(listed).split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    identity = ["-c", "user.name=mipskit", "-c", "user.email=mipskit@example.invalid"]
    for command in [["init"], ["add", "."], [*identity, "commit", "--message", "Snapshot"]]:
        run(["git", *command], cwd=folder)
    return folder


def install_from_crates(source: Path, root: Path) -> None:
    run(["cargo", "package", "--workspace", "--no-verify", "--target-dir", source / "target"], cwd=source)
    unpacked = root / "unpacked"
    for crate in (source / "target" / "package").glob("*.crate"):
        with tarfile.open(crate) as archive:
            archive.extractall(unpacked)
    crates = {folder.name.rsplit("-", 1)[0]: folder for folder in unpacked.iterdir()}
    main = crates.pop("mipskit")
    # The crates are not on a registry, so each is said to be where it was unpacked.
    patches = [word for name, folder in crates.items() for word in ["--config", f"patch.crates-io.{name}.path='{folder}'"]]
    run(["cargo", "install", "--path", main, "--root", root, *patches, *QUICK], seconds=BUILD_SECONDS)
    shutil.rmtree(unpacked)


def try_out(root: Path) -> list[str | None]:
    mipskit = root / "bin" / "mipskit"
    results: list[str | None] = []
    for name, text in PROGRAMS.items():
        (root / name).write_text(text)
        done = attempt([mipskit, "run", name], cwd=root)
        results.append(None if done.stdout == b"42" else f"{root.name}: {name} gives {done}")
    for command in [["bench", "--spill", "cost", "--regs", "8", "--shard", "1/9"], ["explain", "a.c", "-o", "a.html"]]:
        done = attempt([mipskit, *command], cwd=root)
        results.append(None if done.returncode == 0 else f"{root.name}: {done}")
    return results


def main() -> None:
    with scratch() as folder:
        source = repository(folder / "source")
        install_from_crates(source, folder / "crates")
        shutil.rmtree(source)
        finish("installed binaries", try_out(folder / "crates"))


main()
