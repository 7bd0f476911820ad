"""Our objects call gcc's and are called by them, with generated signatures, under our linker and under GNU ld.

One file defines functions that print every value they are given and return a new one; the other calls them and prints
the results. Whichever compiler builds which file, the output must be what gcc gives alone.
"""

import random
import sys
from dataclasses import dataclass
from pathlib import Path

from peers import GCC, GNU_LINK, MIPSKIT, QEMU, finish, parallel, run, scratch

FUNCTIONS: int = 60
RECORDS: int = 16
INTEGERS: dict[str, int] = {
    "_Bool": 1, "char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32, "unsigned": 32,
    "long long": 64, "unsigned long long": 64,
}
FLOATS: list[str] = ["float", "double", "long double"]
PROMOTED: list[str] = ["int", "unsigned", "long long", "double", "double"]


@dataclass
class Type:
    name: str
    # The way to each scalar in it, with that scalar's type.
    leaves: list[tuple[str, str]]


def scalar(name: str) -> Type:
    return Type(name, [("", name)])


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.records: list[Type] = []
        self.header = ["#include <stdarg.h>", "int printf(const char *, ...);"]
        self.callees: list[str] = []
        self.calls: list[str] = []
        for number in range(RECORDS):
            self.add_record(number)
        for number in range(FUNCTIONS):
            self.add_function(f"f{number}")

    def any_type(self, scalars: list[str]) -> Type:
        if self.records and self.random.random() < 0.3:
            return self.random.choice(self.records)
        return scalar(self.random.choice(scalars))

    def member(self, name: str) -> tuple[str, list[tuple[str, str]]]:
        roll = self.random.random()
        if roll < 0.25:
            base = self.random.choice([each for each in INTEGERS if each != "_Bool"])
            gap = self.random.choice(["", "", "", f" {base} : 0;", f" {base} : 3;"])
            return f"{base} {name} : {self.random.randint(1, INTEGERS[base])};{gap}", [(f".{name}", base)]
        member = self.any_type([*INTEGERS, "char", "char", *FLOATS])
        if len(member.leaves) > 6:
            member = scalar("char")
        indices = [f"[{index}]" for index in range(self.random.randint(1, 3))] if roll < 0.5 else [""]
        bound = f"[{len(indices)}]" if indices[0] else ""
        leaves = [(f".{name}{index}{path}", leaf) for index in indices for path, leaf in member.leaves]
        return f"{member.name} {name}{bound};", leaves

    def add_record(self, number: int) -> None:
        keyword = "union" if self.random.random() < 0.15 else "struct"
        attribute = self.random.choice(["", "", "", "", "__attribute__((packed))", "__attribute__((aligned(16)))"])
        members = [self.member(f"m{index}") for index in range(self.random.randint(1, 5))]
        self.header.append(f"{keyword} r{number} {{ {' '.join(text for text, _ in members)} }} {attribute};")
        leaves = [leaf for _, leaves in members[: 1 if keyword == "union" else None] for leaf in leaves]
        self.records.append(Type(f"{keyword} r{number}", leaves))
        name = self.records[-1].name
        self.calls.append(f'printf("{name} %d %d\\n", (int)sizeof({name}), (int)_Alignof({name}));')

    def define(self, name: str, of: Type) -> str:
        def value(leaf: str) -> str:
            if leaf in FLOATS:
                return str(self.random.randint(-99999, 99999) / 64)
            return f"({leaf}){self.random.getrandbits(INTEGERS[leaf])}ull"

        return f"{of.name} {name}; " + " ".join(f"{name}{path} = {value(leaf)};" for path, leaf in of.leaves)

    @staticmethod
    def show(name: str, of: Type) -> str:
        def one(path: str, leaf: str) -> str:
            conversion, cast = ("%.6f", "double") if leaf in FLOATS else ("%lld", "long long")
            return f'printf(" {conversion}", ({cast}){name}{path});'

        return " ".join(one(path, leaf) for path, leaf in of.leaves)

    def add_function(self, name: str) -> None:
        scalars = [*INTEGERS, *FLOATS * self.random.choice([1, 8])]
        named = [self.any_type(scalars) for _ in range(self.random.randint(0, 7))]
        unnamed = []
        if self.random.random() < 0.3:
            named = named[: self.random.randint(0, 2)] + [self.any_type(PROMOTED)]
            unnamed = [self.any_type(PROMOTED) for _ in range(self.random.randint(1, 5))]
        result = self.any_type(scalars)
        parameters = [f"{each.name} a{index}" for index, each in enumerate(named)] + ["..."] * bool(unnamed)
        signature = f"{result.name} {name}({', '.join(parameters) or 'void'})"
        arguments = [(f"a{index}", each) for index, each in enumerate(named + unnamed)]

        body = [f"va_list rest; va_start(rest, a{len(named) - 1});"] if unnamed else []
        body += [f"{each.name} {argument} = va_arg(rest, {each.name});" for argument, each in arguments[len(named) :]]
        body += [self.show(*argument) for argument in arguments] + [self.define("result", result), "return result;"]
        call = [f'printf("{name}");', *(self.define(*argument) for argument in arguments)]
        call += [f"{result.name} result = {name}({', '.join(argument for argument, _ in arguments)});"]
        call += [self.show("result", result), 'printf("\\n");']
        self.header.append(f"{signature};")
        self.callees.append(f"{signature} {{ {' '.join(body)} }}")
        self.calls.append(f"{{ {' '.join(call)} }}")

    def write(self, folder: Path) -> None:
        (folder / "callee.c").write_text("\n".join([*self.header, *self.callees, ""]))
        (folder / "caller.c").write_text("\n".join([*self.header, "int main(void) {", *self.calls, "}", ""]))


def under_gnu(objects: list[Path]) -> bytes:
    program = objects[0].with_suffix(".elf")
    run([*GNU_LINK, *objects, "-o", program])
    return run([*QEMU, program])


def under_ours(objects: list[Path]) -> bytes:
    return run([MIPSKIT, "run", "--deny", *objects])


def compare(seed: int) -> list[str | None]:
    results: list[str | None] = []
    with scratch() as folder:
        Generator(seed).write(folder)
        for side in ["caller", "callee"]:
            run([*GCC, "-O1", "-w", "-c", folder / f"{side}.c", "-o", folder / f"{side}.o"])
        expected = under_gnu([folder / "caller.o", folder / "callee.o"]).splitlines()
        for side, other in [("caller", "callee"), ("callee", "caller")]:
            for flags in [["-O0"], ["-O2"], ["--convention", "caller-save"], ["--backend", "accumulator"]]:
                run([MIPSKIT, "build", *flags, "-c", folder / f"{side}.c", "-o", folder / "ours.o"])
                for link in [under_gnu, under_ours]:
                    found = link([folder / "ours.o", folder / f"{other}.o"]).splitlines()
                    wrong = next((pair for pair in zip(expected, found) if pair[0] != pair[1]), "too few lines")
                    place = f"seed {seed}, our {side} with {' '.join(flags)}, {link.__name__}"
                    results.append(None if found == expected else f"{place}: {wrong}")
    return results


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
    finish("ABI against gcc", [result for results in parallel(compare, seeds) for result in results])
