"""Our linker against GNU ld, on seeded random sets of objects and archives.

Each object defines or refers to a few shared names, in any of ELF's ways. It lists those names' addresses in a section
called `probes`, and its own number among the constructors. Both linkers must refuse the same sets. Of the others,
they must take the same members in the same order, and give each name the same definition.
"""

import random
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

from peers import GNU_AS, MIPSKIT, attempt, finish, parallel, run, scratch

NAMES: list[str] = ["alpha", "beta", "gamma", "delta", "epsilon"]
WAYS: dict[str, int] = {
    "absent": 9, "reference": 5, "weak reference": 2, "data": 2, "function": 1, "weak": 3, "common": 3,
}
LISTS: list[str] = [".init_array", ".init_array.00101", ".init_array.00200", ".ctors", ".ctors.65434", ".ctors.65000"]
START: str = """
    .globl __start
__start:
    .word __start_probes, __stop_probes, __init_array_start, __init_array_end
"""
PT_LOAD: int = 1
STB_LOCAL: int = 0
SHT_SYMTAB: int = 2


def assembly(number: int, chance: random.Random, alignments: dict[str, int]) -> str:
    """A definition holds its object's number. `alignments` gathers what each common symbol asks for."""
    lines = [START] if number == 1 else []
    probes = [str(number)]
    for name in NAMES:
        way = chance.choices(list(WAYS), list(WAYS.values()))[0]
        binding = ".weak" if way.startswith("weak") else ".globl"
        if way == "common":
            alignment = chance.choice([4, 16, 64])
            alignments[f"{number} {name}"] = alignment
            lines.append(f".comm {name}, {chance.choice([12, 40, 100])}, {alignment}")
        elif way == "weak reference":
            lines.append(f".weak {name}")
        elif way in ("data", "weak", "function"):
            section, kind = (".text", "function") if way == "function" else (".data", "object")
            lines.append(f"{section}; {binding} {name}; .type {name}, @{kind}; .size {name}, 4; {name}: .word {number}")
        probes.append("1" if way == "absent" else name)
    lines.append(f'.section probes, "aw"; .word {", ".join(probes)}')
    lines.append(f'.section {chance.choice(LISTS)}, "aw"; .word {number}, {100 + number}')
    return "\n".join(lines) + "\n"


class Executable:
    """Just enough of an ELF file to read its memory and the sizes of its symbols."""

    def __init__(self, path: Path) -> None:
        self.bytes: bytes = path.read_bytes()
        self.entry: int = self.fields(24, 1)[0]

    def fields(self, offset: int, count: int) -> tuple[int, ...]:
        return struct.unpack_from(f"<{count}I", self.bytes, offset)

    def table(self, offset_at: int, count_at: int, words: int) -> list[tuple[int, ...]]:
        offset, count = self.fields(offset_at, 1)[0], struct.unpack_from("<H", self.bytes, count_at)[0]
        return [self.fields(offset + 4 * words * index, words) for index in range(count)]

    def word(self, address: int) -> int:
        for kind, offset, start, _, stored, *_ in self.table(28, 44, 8):
            if kind == PT_LOAD and start <= address < start + stored:
                return self.fields(offset + address - start, 1)[0]
        return 0

    def words(self, start: int, end: int) -> list[int]:
        return [self.word(address) for address in range(start, end, 4)]

    def global_sizes(self) -> Iterator[tuple[int, int]]:
        for _, kind, _, _, offset, size, *_ in self.table(32, 48, 10):
            for symbol in range(offset, offset + size, 16) if kind == SHT_SYMTAB else ():
                _, address, length, info = self.fields(symbol, 4)
                if (info & 0xFF) >> 4 != STB_LOCAL and length > 0:
                    yield address, length


def outcome(path: Path, alignments: dict[str, int]) -> list[str]:
    """What each object that was taken sees of each name, and then the order of the constructors."""
    executable = Executable(path)
    probes_start, probes_end, list_start, list_end = executable.words(executable.entry, executable.entry + 16)
    probes, sizes = executable.words(probes_start, probes_end), dict(executable.global_sizes())
    seen = []
    for first in range(0, len(probes), 1 + len(NAMES)):
        number = probes[first]
        for name, address in zip(NAMES, probes[first + 1 :], strict=False):
            if address == 0:
                seen.append(f"{number}: no {name}")
            elif address > 1 and executable.word(address) != 0:
                seen.append(f"{number}: {name} of {executable.word(address)}")
            elif address > 1:
                excess = address % alignments.get(f"{number} {name}", 1)
                seen.append(f"{number}: common {name} of {sizes.get(address)} bytes, misaligned by {excess}")
    return [*seen, f"constructors {executable.words(list_start, list_end)}"]


def make_inputs(folder: Path, chance: random.Random, alignments: dict[str, int]) -> list[str]:
    inputs: list[str] = []
    count = 0
    for place in range(chance.randint(2, 5)):
        is_archive = place > 0 and chance.random() < 0.7
        objects = []
        for _ in range(chance.randint(1, 4) if is_archive else 1):
            count += 1
            objects.append(f"{count}.o")
            run([*GNU_AS, "-o", objects[-1]], assembly(count, chance, alignments).encode(), cwd=folder)
        if is_archive:
            run(["mipsel-linux-gnu-ar", "rcs", f"{place}.a", *objects], cwd=folder)
        inputs.extend([f"{place}.a"] if is_archive else objects)
    return inputs


def compare(seed: int) -> str | None:
    alignments: dict[str, int] = {}
    with scratch() as folder:
        inputs = make_inputs(folder, random.Random(seed), alignments)
        # We search all the archives again for what is still undefined at the end.
        again = ["--start-group", *(name for name in inputs if name.endswith(".a")), "--end-group"]
        theirs = attempt(["mipsel-linux-gnu-ld", "-o", "theirs", *inputs], cwd=folder)
        ours = attempt([MIPSKIT, "build", "-o", "ours", *inputs], cwd=folder)
        if b"undefined reference" in theirs.stderr and ours.returncode == 0:
            grouped = attempt(["mipsel-linux-gnu-ld", "-o", "theirs", *inputs, *again], cwd=folder)
            return f"seed {seed}: only we link it" if b"undefined reference" in grouped.stderr else None
        if theirs.returncode != 0 or ours.returncode != 0:
            agree = theirs.returncode != 0 and ours.returncode == 1
            return None if agree else f"seed {seed}: only one links it\n{(theirs.stderr + ours.stderr).decode()}"
        expected, actual = outcome(folder / "theirs", alignments), outcome(folder / "ours", alignments)
        return None if actual == expected else f"seed {seed}: GNU ld gives\n{expected}\nand we give\n{actual}"


finish("sets of objects and archives", parallel(compare, range(int(sys.argv[1]) if sys.argv[1:] else 200)))
