#!/usr/bin/env python3
"""A whole register allocator for `--allocator 'exec:python3 examples/allocator.py'`. See docs/own-allocator.md.

It is priority-based colouring: the values that are dearest to spill choose their registers first. One that finds none
lives in a slot, and passes through one of three scratch registers whenever an instruction needs it.
"""

import json
import sys
from collections import Counter, defaultdict
from typing import Any

Json = dict[str, Any]
Name = int | str  # A value is a number, and a physical register a string.
Place = str | dict[str, int]


def conflicts_and_costs(problem: Json) -> tuple[dict[Name, set[Name]], Counter[int]]:
    """Two names conflict if one is written while the other is live. A value's cost is how often it is touched."""
    conflicts: dict[Name, set[Name]] = defaultdict(set)
    costs: Counter[int] = Counter()
    for block in problem["blocks"]:
        live: set[Name] = set(block["live_out"])
        for instruction in reversed(block["instructions"]):
            written = instruction["writes"] + instruction["results"] + instruction["clobbers"]
            copied = instruction["reads"] if instruction["copy"] else []
            for name in written:
                for other in live.difference(written, copied):
                    conflicts[name].add(other)
                    conflicts[other].add(name)
            live.difference_update([] if instruction["updates"] else written)
            live.update(instruction["reads"], instruction["arguments"], instruction["writes"] * instruction["updates"])
            costs.update({name: block["frequency"] for name in instruction["reads"] + written if isinstance(name, int)})
    return conflicts, costs


def register_class(kind: str) -> str:
    return "integer" if kind == "word" else "float"


def choose_homes(problem: Json, scratch: dict[str, list[str]]) -> dict[Name, Place]:
    conflicts, costs = conflicts_and_costs(problem)
    homes: dict[Name, Place] = {}
    for value, _ in costs.most_common():
        group = register_class(problem["values"][value]["kind"])
        taken = [*scratch[group], *(homes.get(other, other) for other in conflicts[value])]
        free = [register for register in problem["registers"][group] if register not in taken]
        free.sort(key=lambda register: register in problem["registers"]["callee_saved"])
        homes[value] = free[0] if free else {"slot": value}
    return homes


def allocate(problem: Json) -> Json:
    # The scratch registers must be ones through which no argument or result passes.
    registers: dict[str, list[str]] = problem["registers"]
    instructions = [instruction for block in problem["blocks"] for instruction in block["instructions"]]
    passing = {name for instruction in instructions for name in instruction["arguments"] + instruction["results"]}
    scratch = {group: [it for it in offered if it not in passing][:3] for group, offered in registers.items()}
    homes = choose_homes(problem, scratch)
    operands: list[list[list[str]]] = []
    edits: list[Json] = []

    def pass_through(value: Name, position: int, block: int, before: int, is_store: bool) -> str:
        """Gives the register in which an instruction finds or leaves the value, and adds any load or store."""
        home = homes.get(value, str(value))
        if isinstance(home, str):
            return home
        kind = problem["values"][value]["kind"]
        register = scratch[register_class(kind)][position]
        ends = {"from": register, "to": home} if is_store else {"from": home, "to": register}
        edits.append({"block": block, "before": before, "kind": kind, **ends})
        return register

    for number, block in enumerate(problem["blocks"]):
        operands.append([])
        for at, instruction in enumerate(block["instructions"]):
            reads = instruction["reads"]
            chosen = [pass_through(name, position, number, at, False) for position, name in enumerate(reads)]
            for name in instruction["writes"]:
                # An update reads its destination too, so that needs a scratch register which no source has.
                position = len(reads) if instruction["updates"] else 0
                if instruction["updates"]:
                    pass_through(name, position, number, at, False)
                chosen.append(pass_through(name, position, number, at + 1, True))
            operands[-1].append(chosen)
    return {"operands": operands, "edits": edits}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(allocate(json.loads(line))), flush=True)
