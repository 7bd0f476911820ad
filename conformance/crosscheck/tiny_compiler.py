"""A course-sized compiler for levels 1 to 4 of `mipskit conform`, into which bugs can be seeded.

    python3 tiny_compiler.py INPUT OUTPUT [spim | gnu | accumulator | first-first | two-registers] [BUG]

It refuses all other C. `spim` has no delay slots and no `.globl`; `gnu` fills its own delay slots. The next two follow
the accumulator convention, and push the last or the first argument first. The last has only $a0 and $a1 for arguments,
and no home area.
"""

import re
import sys
from pathlib import Path

# Each bug, with the level that has to find it.
BUGS: dict[str, int] = {
    "constants-cut-to-16-bits": 1, "subtraction-groups-right": 1, "remainder-binds-loosely": 1, "not-flips-one-bit": 1,
    "at-most-is-less": 1, "compares-by-subtracting": 1, "unsigned-division": 1, "assignment-has-no-value": 1,
    "operand-waits-in-one-register": 1, "uses-s7-unsaved": 1, "else-takes-outer-if": 2, "while-runs-once": 2,
    "no-short-circuit": 2, "logic-gives-operand": 2, "only-positive-is-true": 2, "nested-loops-share-labels": 2,
    "early-return-keeps-frame": 2, "empty-delay-slots": 2, "return-address-unsaved": 3, "no-home-area": 3,
    "stack-aligned-to-4": 3, "locals-in-temporaries": 3, "void-falls-through": 3, "arguments-reversed": 3,
    "stack-arguments-at-0": 4, "fifth-argument-in-t3": 4, "arguments-stored-early": 4, "ten-waiting-operands": 4,
}
PRECEDENCE: dict[str, int] = {
    "||": 1, "&&": 2, "==": 3, "!=": 3, "<": 4, "<=": 4, ">": 4, ">=": 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6,
}
# The left operand is in $t1, and the right one and the result are in $t0.
OPERATIONS: dict[str, str] = {
    "+": "add $t0, $t1, $t0", "-": "sub $t0, $t1, $t0", "*": "mult $t1, $t0; mflo $t0",
    "/": "div $zero, $t1, $t0; mflo $t0", "%": "div $zero, $t1, $t0; mfhi $t0",
    "<": "slt $t0, $t1, $t0", ">": "slt $t0, $t0, $t1",
    "<=": "slt $t0, $t0, $t1; xori $t0, $t0, 1", ">=": "slt $t0, $t1, $t0; xori $t0, $t0, 1",
    "==": "xor $t0, $t1, $t0; sltiu $t0, $t0, 1", "!=": "xor $t0, $t1, $t0; sltu $t0, $zero, $t0",
}
BUGGY_OPERATIONS: dict[tuple[str, str], str] = {
    ("at-most-is-less", "<="): OPERATIONS["<"],
    ("compares-by-subtracting", "<"): "subu $t0, $t1, $t0; srl $t0, $t0, 31",
    ("unsigned-division", "/"): "divu $zero, $t1, $t0; mflo $t0",
}
OUTGOING_WORDS: int = 26
REGISTER_LOCALS: int = 4


class Compiler:
    """Parses and writes code in one pass. Locals and waiting operands lie below $fp, and outgoing arguments at $sp."""

    def __init__(self, source: str, style: str, bug: str) -> None:
        self.tokens: list[str] = re.findall(r"\w+|[<>=!]=|&&|\|\||\S", re.sub(r"//.*", "", source))[::-1]
        self.style, self.bug = style, bug
        self.pushes = style in ("accumulator", "first-first")
        self.lines = [".text", ".set noreorder"] if style == "gnu" else [".text"]
        self.labels = self.words = self.most_words = self.waiting = 0
        self.places: dict[str, str] = {}
        self.name = self.latest_loop = ""

    def take(self, token: str) -> bool:
        return self.tokens[-1] == token and bool(self.tokens.pop())

    def expect(self, token: str) -> None:
        if not self.take(token):
            sys.exit(f"expected `{token}`, but found `{self.tokens[-1]}`")

    def emit(self, text: str) -> None:
        for line in text.split("; "):
            self.lines.append(line if self.style == "gnu" else re.sub(r"(divu?) \$zero, ", r"\1 ", line))
            if self.style == "gnu" and line[0] in "bj" and not line.endswith(":") and not self.skips_slot(line):
                self.lines.append("nop")

    def skips_slot(self, line: str) -> bool:
        return self.bug == "empty-delay-slots" and line.startswith("j ") and not line.endswith("_end")

    def label(self) -> str:
        self.labels += 1
        return f"L{self.labels}"

    def word(self) -> str:
        self.words += 1
        self.most_words = max(self.most_words, self.words)
        return f"{-4 * self.words}($fp)"

    def store(self, place: str, register: str = "$t0") -> None:
        self.emit(f"sw {register}, {place}" if "(" in place else f"move {place}, {register}")

    def load(self, register: str, place: str) -> None:
        self.emit(f"lw {register}, {place}" if "(" in place else f"move {register}, {place}")

    def hold(self) -> str:
        """Keeps $t0 until `release`."""
        place, self.waiting = self.word(), self.waiting + 1
        if self.bug == "operand-waits-in-one-register" or self.bug == "ten-waiting-operands" and self.waiting > 10:
            place = "$t2"
        self.store(place)
        return place

    def release(self, count: int) -> None:
        self.words, self.waiting = self.words - count, self.waiting - count

    def declare(self) -> str:
        name, number = self.tokens.pop(), len(self.places)
        if name in self.places or not name.isidentifier():
            sys.exit(f"`{name}` cannot be declared")
        first = "$t" if self.bug == "locals-in-temporaries" else "$s"
        self.places[name] = f"{first}{number + 4}" if number < REGISTER_LOCALS and not self.pushes else self.word()
        return self.places[name]

    def argument_place(self, index: int, count: int, base: str, offset: int) -> str:
        """`offset` from `base` is where $sp points at the call."""
        if self.style == "first-first" or self.bug == "arguments-reversed":
            index = count - 1 - index
        if self.pushes:
            return f"{offset + 4 + 4 * index}({base})"
        if self.style == "two-registers" and index >= 2:
            return f"{offset + 4 * index - 8}({base})"
        if index < 4:
            return f"$a{index}"
        if self.bug == "fifth-argument-in-t3" and index == 4:
            return "$t3"
        return f"{offset + 4 * index - (16 if self.bug == 'stack-arguments-at-0' else 0)}({base})"

    def call(self, name: str) -> None:
        held: list[str] = []
        while not self.take(")"):
            self.expression()
            held.append(self.hold())
            if self.bug == "arguments-stored-early" and len(held) > 4:
                held[-1] = f"{4 * len(held) - 4}($sp)"
                self.store(held[-1])
            self.take(",")
        if self.pushes:
            self.emit(f"sw $fp, 0($sp); addiu $sp, $sp, {-4 - 4 * len(held)}")
        for index, place in enumerate(held):
            self.load("$t0", place)
            self.store(self.argument_place(index, len(held), "$sp", 0))
        self.release(len(held))
        self.emit(f"jal {name}; move $t0, {'$a0' if self.pushes else '$v0'}")

    def operand(self) -> None:
        token = self.tokens.pop()
        if token in "-!":
            self.operand()
            logical = "xori $t0, $t0, 1" if self.bug == "not-flips-one-bit" else "sltiu $t0, $t0, 1"
            self.emit("sub $t0, $zero, $t0" if token == "-" else logical)
        elif token == "(":
            self.expression()
            self.expect(")")
        elif token.isdigit():
            self.emit(f"li $t0, {int(token) & 0xFFFF if self.bug == 'constants-cut-to-16-bits' else token}")
        elif self.take("("):
            self.call(token)
        elif token not in self.places:
            sys.exit(f"`{token}` is not declared")
        elif self.take("="):
            self.expression()
            self.store(self.places[token])
            if self.bug == "assignment-has-no-value":
                self.emit("li $t0, 0")
        else:
            self.load("$t0", self.places[token])

    def expression(self, least: int = 1) -> None:
        self.operand()
        while True:
            operator = self.tokens[-1]
            own = 5 if (self.bug, operator) == ("remainder-binds-loosely", "%") else PRECEDENCE.get(operator, 0)
            if own < least:
                return
            self.tokens.pop()
            if operator in ("&&", "||") and self.bug != "no-short-circuit":
                end = self.label()
                self.emit(f"{'beq' if operator == '&&' else 'bne'} $t0, $zero, {end}")
                self.expression(own + 1)
                self.emit(f"{end}:" if self.bug == "logic-gives-operand" else f"{end}:; sltu $t0, $zero, $t0")
                continue
            left = self.hold()
            self.expression(own + ((self.bug, operator) != ("subtraction-groups-right", "-")))
            self.load("$t1", left)
            self.release(1)
            eager = f"sltu $t0, $zero, $t0; sltu $t1, $zero, $t1; {'and' if operator == '&&' else 'or'} $t0, $t0, $t1"
            self.emit(BUGGY_OPERATIONS.get((self.bug, operator), OPERATIONS.get(operator, eager)))

    def condition(self, otherwise: str) -> None:
        self.expect("(")
        self.expression()
        self.expect(")")
        self.emit(f"blez $t0, {otherwise}" if self.bug == "only-positive-is-true" else f"beq $t0, $zero, {otherwise}")

    def statement(self, is_arm: bool = False) -> None:
        if self.take("{"):
            while not self.take("}"):
                self.statement()
        elif self.take("if"):
            otherwise, end = self.label(), self.label()
            self.condition(otherwise)
            self.statement(is_arm=True)
            self.emit(f"j {end}; {otherwise}:")
            if not (is_arm and self.bug == "else-takes-outer-if") and self.take("else"):
                self.statement()
            self.emit(f"{end}:")
        elif self.take("while"):
            self.loop()
        elif self.take("int"):
            place = self.declare()
            if self.take("="):
                self.expression()
                self.store(place)
            self.expect(";")
        else:
            returns = self.take("return")
            if self.tokens[-1] != ";":
                self.expression()
            self.expect(";")
            if returns and is_arm and self.bug == "early-return-keeps-frame":
                self.emit("move $v0, $t0; jr $ra")
            elif returns:
                self.emit(f"j {self.name}_end")

    def loop(self) -> None:
        top, end = self.label(), self.label()
        self.emit(f"{top}:")
        self.latest_loop = top
        self.condition(end)
        self.statement()
        if self.bug != "while-runs-once":
            self.emit(f"j {self.latest_loop if self.bug == 'nested-loops-share-labels' else top}")
        self.emit(f"{end}:")

    def function(self) -> None:
        is_void = self.take("void")
        if not is_void:
            self.expect("int")
        self.name, self.places = self.tokens.pop(), {}
        self.words = self.most_words = REGISTER_LOCALS
        self.expect("(")
        parameters: list[str] = []
        while not (self.take("void") and self.take(")") or self.take(")")):
            self.expect("int")
            parameters.append(self.declare())
            self.take(",")
        if self.take(";"):
            return
        before, self.lines = self.lines, []
        for index, place in enumerate(parameters):
            self.load("$t0", self.argument_place(index, len(parameters), "$fp", 0 if self.pushes else 8))
            self.store(place)
        self.statement()
        body, self.lines = self.lines, before
        self.emit(f".globl {self.name}; {self.name}:" if self.style == "gnu" else f"{self.name}:")
        if self.pushes:
            self.emit(f"move $fp, $sp; sw $ra, 0($sp); addiu $sp, $sp, {-4 * self.most_words - 4}")
            self.lines += body
            self.emit(f"{self.name}_end:; move $a0, $t0; lw $ra, 0($fp); addiu $sp, $fp, {4 + 4 * len(parameters)}")
            self.emit("lw $fp, 0($sp); jr $ra")
        else:
            self.frame(body, is_void)

    def frame(self, body: list[str], is_void: bool) -> None:
        words = self.most_words + (0 if self.bug == "no-home-area" else OUTGOING_WORDS)
        size = 4 * (words if self.bug == "stack-aligned-to-4" else words + words % 2)
        saved = range(REGISTER_LOCALS - (self.bug == "uses-s7-unsaved"))
        self.emit(f"addiu $sp, $sp, -8; sw $ra, 4($sp); sw $fp, 0($sp); move $fp, $sp; addiu $sp, $sp, {-size}")
        self.emit("; ".join(f"sw $s{index + 4}, {-4 - 4 * index}($fp)" for index in saved))
        self.lines += body
        self.emit(f"{self.name}_end:; move $v0, $t0")
        if is_void and self.bug == "void-falls-through":
            return
        self.emit("; ".join(f"lw $s{index + 4}, {-4 - 4 * index}($fp)" for index in saved))
        self.emit("move $sp, $fp" if self.bug == "return-address-unsaved" else "move $sp, $fp; lw $ra, 4($sp)")
        self.emit("lw $fp, 0($sp)")
        self.lines += ["jr $ra", "addiu $sp, $sp, 8"][:: 1 if self.style == "gnu" else -1]


def main(source: str, output: str, style: str = "spim", bug: str = "") -> None:
    compiler = Compiler(Path(source).read_text(), style, bug)
    while compiler.tokens:
        compiler.function()
    Path(output).write_text("".join(f"{line}\n" if line.endswith(":") else f"\t{line}\n" for line in compiler.lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
