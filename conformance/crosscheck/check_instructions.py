"""Random sequences of instructions must leave the same registers, FCSR and memory in QEMU and in each of our engines.

usage: check_instructions.py [SEED]
"""

import random
import struct
import sys
from collections.abc import Callable
from pathlib import Path

import peers

SEQUENCES: int = 1500
INPUTS: int = 48
ENGINES: list[str] = ["scoreboard", "interpreter", "jit"]

INTEGERS: list[str] = ["$v0", "$a0", "$t0", "$t5", "$s0", "$s3"]
FLOATS: list[str] = [f"$f{number}" for number in range(8)]
MEMORY_WORDS: int = 6
# A record is the state before or after a sequence. $s6 points at the record before, and $s7 at the one after.
FIELDS: list[str] = [*FLOATS, *(f"memory+{4 * word}" for word in range(MEMORY_WORDS)), *INTEGERS, "hi", "lo", "fcsr", "-"]
RECORD_BYTES: int = 4 * len(FIELDS)
MEMORY: int = 4 * len(FLOATS)

EDGE_WORDS: list[int] = [0, 1, 2, 31, 32, 0x7FFF, 0x8000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, 0xFFFFFFFF]
EDGE_NUMBERS: list[float] = [
    0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 1e-38, 1.1754943e-38, 1e-45, 3e38, 2.0**31, 2.0**31 - 0.5, 2.0**31 + 0.5, 2.0**63,
    float("inf"),
]
EDGE_DOUBLES: list[int] = [
    1, 0x000FFFFFFFFFFFFF, 0x0010000000000000, 0x3FEFFFFFFFFFFFFF, 0x7FEFFFFFFFFFFFFF, 0x7FF0000000000001,
    0x7FF7FFFFFFFFFFFF, 0x7FF8000000000000, 0x380FFFFFF0000000, 0x7FC000007F800001,
]
CONDITIONS: list[str] = "f un eq ueq olt ult ole ule sf ngle seq ngl lt nge le ngt".split()

# Mnemonics, and their operands by the letters of `operand`.
FORMS: list[tuple[str, str]] = [
    ("addu subu and or xor nor slt sltu sllv srlv srav rotrv movz movn mul", "r,r,r"),
    ("addiu slti sltiu", "r,r,i"), ("andi ori xori", "r,r,u"), ("lui", "r,u"), ("sll srl sra rotr", "r,r,h"),
    ("clz clo seb seh wsbh mult multu madd maddu msub msubu", "r,r"), ("div divu", "z,r,r"),
    ("mfhi mflo mthi mtlo", "r"), ("ext ins", "r,r,b"), ("movf movt", "r,r,c"),
    ("lb lbu sb lwl lwr swl swr", "r,1"), ("lh lhu sh", "r,2"), ("lw sw", "r,4"), ("lwc1 swc1", "s,4"), ("ldc1 sdc1", "d,8"),
    ("mfc1 mtc1", "r,s"), ("mfhc1 mthc1", "r,d"), ("cfc1", "r,k"),
    ("cvt.s.d cvt.w.d round.w.d trunc.w.d ceil.w.d floor.w.d", "s,d"), ("cvt.d.s cvt.d.w", "d,s"),
    ("cvt.s.w cvt.w.s round.w.s trunc.w.s ceil.w.s floor.w.s", "s,s"),
    *(
        (" ".join(f"{name}.{width}" for name in names.split()), operands.replace("f", width))
        for width in "sd"
        for names, operands in [
            ("add sub mul div", "f,f,f"), ("add sub mul div", "f,f,f"), ("abs neg mov sqrt recip rsqrt", "f,f"),
            ("madd msub nmadd nmsub", "f,f,f,f"), ("movz movn", "f,f,r"), ("movf movt", "f,f,c"),
            (" ".join(f"c.{condition}" for condition in CONDITIONS), "c,f,f"),
        ]
    ),
]
BRANCHES: list[tuple[str, str]] = [
    ("beq bne beql bnel", "r,r"), ("blez bgtz bltz bgez blezl bgtzl bltzl bgezl", "r"), ("bc1t bc1f bc1tl bc1fl", "c"),
]


def operand(letter: str, chance: random.Random) -> str:
    if letter.isdigit():
        return f"{MEMORY + chance.randrange(0, 4 * MEMORY_WORDS, int(letter))}($s7)"
    position = chance.randrange(32)
    choices: dict[str, Callable[[], object]] = {
        "r": lambda: chance.choice([*INTEGERS, *INTEGERS, "$zero"]),
        "z": lambda: "$zero",
        "s": lambda: chance.choice(FLOATS),
        "d": lambda: chance.choice(FLOATS[::2]),
        "c": lambda: f"$fcc{chance.choice([0, 1, 7])}",
        "k": lambda: chance.choice(["$25", "$26", "$28", "$31"]),
        "i": lambda: struct.unpack("<hh", word(chance))[0],
        "u": lambda: struct.unpack("<HH", word(chance))[0],
        "h": lambda: position,
        "b": lambda: f"{position}, {chance.randint(1, 32 - position)}",
    }
    return str(choices[letter]())


def instruction(forms: list[tuple[str, str]], chance: random.Random) -> str:
    mnemonics, letters = chance.choice(forms)
    return f"{chance.choice(mnemonics.split())} {', '.join(operand(letter, chance) for letter in letters.split(','))}"


def sequence(chance: random.Random) -> list[str]:
    lines = [instruction(FORMS, chance) for _ in range(chance.choice([1, 1, 2, 5, 12]))]
    if len(lines) > 2:
        lines.insert(chance.randrange(len(lines) - 1), instruction(BRANCHES, chance) + ", 2f")
    if chance.randrange(8) == 0:
        # Halved operands cannot overflow.
        lines += ["sra $v0, $v0, 1", "sra $t5, $t5, 1", f"{chance.choice(['add', 'sub'])} $a0, $v0, $t5"]
    return lines


def word(chance: random.Random) -> bytes:
    return struct.pack("<I", chance.choice([chance.choice(EDGE_WORDS), chance.getrandbits(32)]))


def pair(chance: random.Random) -> bytes:
    def number() -> float:
        return chance.choice([chance.choice(EDGE_NUMBERS), chance.uniform(0, 100)]) * chance.choice([1, -1])

    return chance.choice([
        word(chance) + word(chance), struct.pack("<d", number()), struct.pack("<ff", number(), number()),
        struct.pack("<Q", chance.choice(EDGE_DOUBLES) | chance.getrandbits(1) << 63),
    ])


def record(chance: random.Random) -> bytes:
    pairs = b"".join(pair(chance) for _ in range((len(FLOATS) + MEMORY_WORDS) // 2))
    # Any rounding mode, flags and conditions, with no exception enabled.
    fcsr = chance.getrandbits(32) & chance.choice([0, 0xFE800007, 0xFE80007F]) | chance.choice([0, 4])
    return pairs + b"".join(word(chance) for _ in range(len(INTEGERS) + 2)) + struct.pack("<II", fcsr, 0)


def moves() -> tuple[list[str], list[str]]:
    """Code that takes the state from one record, and code that puts it in the other."""
    special = {"hi": ("mthi $t9", "mfhi $t9"), "lo": ("mtlo $t9", "mflo $t9"), "fcsr": ("ctc1 $t9, $31", "cfc1 $t9, $31")}
    loads: list[str] = []
    stores: list[str] = []
    for index, field in enumerate(FIELDS):
        before, after = f"{4 * index}($s6)", f"{4 * index}($s7)"
        if field in special:
            loads += [f"lw $t9, {before}", special[field][0]]
            stores += [special[field][1], f"sw $t9, {after}"]
        elif field.startswith("$"):
            unit = "c1" if field in FLOATS else ""
            loads.append(f"lw{unit} {field}, {before}")
            stores.append(f"sw{unit} {field}, {after}")
        else:
            loads += [f"lw $t9, {before}", f"sw $t9, {after}"]
    return loads, stores


def program(sequences: list[list[str]], inputs: bytes) -> str:
    loads, stores = moves()
    lines = [".module oddspreg", ".set noreorder", ".globl __start", "__start: la $s7, results"]
    for body in sequences:
        lines += ["la $s6, inputs", f"addiu $s5, $s6, {len(inputs)}", "1: jal load", "nop", *body]
        lines += ["2: jal store", "nop", "bne $s6, $s5, 1b", "nop"]
    lines += ["li $v0, 4004", "li $a0, 1", "la $a1, results", "subu $a2, $s7, $a1", "syscall"]
    lines += ["li $v0, 4001", "li $a0, 0", "syscall"]
    lines += ["load:", *loads, "jr $ra", "nop"]
    lines += ["store:", *stores, f"addiu $s6, $s6, {RECORD_BYTES}", "jr $ra", f"addiu $s7, $s7, {RECORD_BYTES}"]
    lines += [".data", ".align 3", "inputs:", *(f".byte {byte}" for byte in inputs)]
    return "\n".join([*lines, ".bss", ".align 3", f"results: .space {len(sequences) * len(inputs)}", ""])


def difference(engine: str, body: list[str], inputs: bytes, expected: bytes, found: bytes) -> str | None:
    for start in range(0, len(inputs), RECORD_BYTES):
        before, theirs, ours = (struct.unpack_from(f"<{len(FIELDS)}I", it, start) for it in (inputs, expected, found))
        if theirs != ours:
            state = " ".join(f"{field}={value:x}" for field, value in zip(FIELDS, before))
            wrong = [f"{field} is {b:#x}, not {a:#x}" for field, a, b in zip(FIELDS, theirs, ours) if a != b]
            return f"{engine}: {'; '.join(body)}\n  from {state}\n  {'; '.join(wrong)}"
    return None


def main() -> None:
    chance = random.Random(int(sys.argv[1]) if len(sys.argv) > 1 else 1)
    sequences = [sequence(chance) for _ in range(SEQUENCES)]
    inputs = b"".join(record(chance) for _ in range(INPUTS))
    with peers.scratch() as folder:
        executable: Path = folder / "sequences"
        peers.run([*peers.GNU_AS, "-o", folder / "sequences.o"], program(sequences, inputs).encode())
        peers.run(["mipsel-linux-gnu-ld", "-o", executable, folder / "sequences.o"])
        expected = peers.run([*peers.QEMU, "-cpu", "24Kf", executable])
        results = {name: peers.run([peers.MIPSKIT, "run", "--check", "off", "--engine", name, executable]) for name in ENGINES}
    parts = [slice(index * len(inputs), (index + 1) * len(inputs)) for index in range(SEQUENCES)]
    peers.finish("instruction sequences against QEMU", [
        difference(engine, body, inputs, expected[part], found[part])
        for engine, found in results.items()
        for body, part in zip(sequences, parts)
    ])


if __name__ == "__main__":
    main()
