"""Random, well-typed MinCaml programs that end, and that mean the same in OCaml.

Only statements have effects, so the order of operands does not matter, and numbers are kept small.

Usage: random_mincaml.py SEED
"""

import random
import sys
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    kind: str
    """`int`, `float`, `bool`, `unit`, `tuple`, `array` or `function`."""
    parts: tuple["Type", ...] = ()
    """A function's result is last."""

    def has_function(self) -> bool:
        return self.kind == "function" or any(part.has_function() for part in self.parts)


INT, FLOAT, BOOL, UNIT = (Type(kind) for kind in ("int", "float", "bool", "unit"))
Scope = list[tuple[str, Type]]

# `churn` makes enough garbage for several collections, to overwrite whatever was wrongly freed.
PRELUDE: str = """\
let rec tame x = if abs_float x < 1e6 then x else 0.75 in
let rec slot i = abs i mod 3 in
let bin = Array.make 1 (0, Array.make 0 0) in
let rec churn n = if n = 0 then () else (bin.(0) <- (n, Array.make (n mod 5) (-1)); churn (n - 1)) in
"""


class Generator:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def type(self, depth: int) -> Type:
        kind = self.random.choice(["tuple", "array", "function", "scalar", "scalar"]) if depth else "scalar"
        if kind == "scalar":
            return self.random.choices([INT, FLOAT, BOOL, UNIT], [6, 5, 2, 1])[0]
        count = 1 if kind == "array" else self.random.randint(2, 4)
        return Type(kind, tuple(self.type(depth - 1) for _ in range(count)))

    def function(self, ty: Type, scope: Scope, depth: int) -> tuple[str, str]:
        """A name and its definition. If the first parameter is an int, the function may recurse on it."""
        name, parameters = self.name(), [(self.name(), part) for part in ty.parts[:-1]]
        inner, result = scope + parameters, ty.parts[-1]
        body = self.expr(result, inner, depth)
        if parameters[0][1] == INT and self.random.random() < 0.6:
            count = parameters[0][0]
            again = " ".join([name, f"({count} - 1)", *(self.expr(part, inner, 1) for _, part in parameters[1:])])
            if self.random.random() < 0.4:
                got = self.name()
                again = f"let {got} = {again} in {self.expr(result, inner + [(got, result)], 1)}"
            body = f"if {count} mod 3 <= 0 then {body} else {again}"
        return name, f"let rec {name} {' '.join(parameter for parameter, _ in parameters)} = {body} in\n"

    def definition(self, scope: Scope, depth: int) -> tuple[str, Scope]:
        ty, name = self.type(2), self.name()
        if self.random.random() < 0.4:
            count = self.random.choice([1, 2, 3, 24])
            ty = Type("function", (INT, *(self.type(int(count < 9)) for _ in range(count))))
            name, text = self.function(ty, scope, depth)
            return text, scope + [(name, ty)]
        if ty.kind == "tuple" and self.random.random() < 0.5:
            fields = [(self.name(), part) for part in ty.parts]
            pattern = ", ".join(field for field, _ in fields)
            return f"let ({pattern}) = {self.expr(ty, scope, depth)} in\n", scope + fields
        return f"let {name} = {self.expr(ty, scope, depth)} in\n", scope + [(name, ty)]

    def uses(self, ty: Type, scope: Scope, depth: int) -> str | None:
        """A way to get a `ty` out of some variable."""
        found = [(name, held) for name, held in scope if held == ty or (depth > 0 and held.parts[-1:] == (ty,))]
        if not found:
            return None
        name, held = self.random.choice(found)
        if held == ty:
            return name
        if held.kind == "array":
            return f"{name}.(slot {self.expr(INT, scope, depth - 1)})"
        if held.kind == "tuple":
            return f"(let ({'_, ' * (len(held.parts) - 1)}last) = {name} in last)"
        return f"({name} {' '.join(self.expr(part, scope, min(depth - 1, 1)) for part in held.parts[:-1])})"

    def expr(self, ty: Type, scope: Scope, depth: int) -> str:
        roll = self.random.random()
        if depth > 0 and roll < 0.25:
            text, inner = self.definition(scope, depth - 1)
            return f"({text}{self.expr(ty, inner, depth - 1)})"
        if depth > 0 and roll < 0.35:
            return "(if {} then {} else {})".format(*(self.expr(part, scope, depth - 1) for part in (BOOL, ty, ty)))
        used = self.uses(ty, scope, depth) if depth <= 0 or roll < 0.7 else None
        return used or self.fresh(ty, scope, depth)

    def fresh(self, ty: Type, scope: Scope, depth: int) -> str:
        def part(ty: Type) -> str:
            return self.expr(ty, scope, depth - 1)

        choose = self.random.choice
        if ty.kind == "function":
            name, text = self.function(ty, scope, depth - 1)
            return f"({text}{name})"
        if ty.kind == "tuple":
            return f"({', '.join(map(part, ty.parts))})"
        if ty.kind == "array":
            return f"(Array.make {choose([3, 3, 4, 90])} {part(ty.parts[0])})"
        if ty == UNIT or depth <= 0:
            literals = {INT: range(-9, 99), FLOAT: [0.5, -2.25, 3.0, 0.1], BOOL: ["true", "false"], UNIT: [""]}
            return f"({choose(literals[ty])})"
        if ty == INT:
            arithmetic = f"({part(INT)} {choose('+-*')} {part(INT)})"
            return f"({choose([arithmetic, f'truncate {part(FLOAT)}'])} mod 10007)"
        if ty == FLOAT:
            return choose([f"(tame ({part(FLOAT)} {choose('+-*/')}. {part(FLOAT)}))", f"(float_of_int {part(INT)})"])
        compared = choose([INT, FLOAT, BOOL])
        operator = choose(["=", "<>", "<", ">", "<=", ">="] + (["&&", "||"] * 3 if compared == BOOL else []))
        return f"({choose(['', 'not'])} ({part(compared)} {operator} {part(compared)}))"

    def show(self, value: str, ty: Type, scope: Scope) -> str:
        if ty.kind == "tuple":
            fields = [(self.name(), part) for part in ty.parts]
            shown = "; ".join(self.show(name, part, scope) for name, part in fields)
            return f"(let ({', '.join(name for name, _ in fields)}) = {value} in {shown})"
        if ty.kind == "array":
            return self.show(f"{value}.({self.random.randrange(3)})", ty.parts[0], scope)
        if ty.kind == "function":
            arguments = " ".join(self.expr(part, scope, 1) for part in ty.parts[:-1])
            return self.show(f"({value} {arguments})", ty.parts[-1], scope)
        printer = {INT: "print_int {}", FLOAT: "print_float {}", BOOL: "print_int (if {} then 1 else 0)", UNIT: "{}"}
        return f"({printer[ty].format(value)}; print_newline ())"

    def statements(self) -> str:
        scope: Scope = []
        text = ""
        for _ in range(8):
            definition, scope = self.definition(scope, 4)
            text += definition
            name, ty = self.random.choice(scope)
            if ty.kind == "array" and not ty.has_function():
                text += f"{name}.({self.random.randrange(3)}) <- {self.expr(ty.parts[0], scope, 2)};\n"
        return text + "churn 6000;\n" + ";\n".join(self.show(name, ty, scope) for name, ty in scope)

    def program(self) -> str:
        """Variables at the top level and in a function are kept in different ways, so there are both."""
        return f"{PRELUDE}let rec inside _ =\n{self.statements()} in\ninside ();\n{self.statements()}\n"


if __name__ == "__main__":
    print(Generator(int(sys.argv[1])).program(), end="")
