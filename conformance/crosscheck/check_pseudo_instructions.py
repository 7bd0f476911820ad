"""What pseudo-instructions compute from awkward values, in each dialect, against the real SPIM."""

from itertools import product

from peers import MIPSKIT, finish, run, run_spim, scratch

VALUES: list[int] = [0, 1, -1, 5, 32767, 32768, -32768, -32769, 65535, 65536, 123456789, -2147483647, 2147483646]
BINARY: list[str] = "addu subu and or xor nor slt sltu seq sne sgt sgtu sge sgeu sle sleu mul".split()
DIVIDES: list[str] = "div divu rem remu".split()
BRANCHES: list[str] = "beq bne blt ble bgt bge bltu bleu bgtu bgeu".split()


def statements() -> list[str]:
    """Each leaves its result in $a0, with $t0 as its first source. Labels are numbered later."""
    result = []
    for left, right in product(VALUES, VALUES):
        start = f"li $t0, {left}; li $t1, {right}"
        for last in ("$t1", right):
            # SPIM adds 1 to the constant of these two, so it takes -1 for 0.
            branches = [op for op in BRANCHES if (op, last) not in (("bleu", -1), ("bgtu", -1))]
            result += [f"{start}; {op} $a0, $t0, {last}" for op in BINARY + (DIVIDES if right else [])]
            result += [f"{start}; li $a0, 1; {op} $t0, {last}, LABEL; li $a0, 0; LABEL:" for op in branches]
        result += [f"{start}; {op} $t1, $t0, $t1; move $a0, $t1" for op in [*BINARY, "rol", "ror"]]
    for value in VALUES:
        result += [f"li $t0, {value}; {op} $a0, $t0" for op in ("abs", "neg", "negu", "not", "move")]
        result += [f"li $t0, {value}; {op} $a0, $t0, {bits}" for op in ("rol", "ror") for bits in (0, 1, 31)]
        for store, load in [("usw", "ulw"), ("ush", "ulh"), ("ush", "ulhu")]:
            for address in ("cell+1", "3($t1)", "cell+2($zero)"):
                result.append(f"li $t0, {value}; la $t1, cell; {store} $t0, {address}; {load} $a0, {address}")
    return result


def main() -> None:
    tests = statements()
    body = "".join(f"{test.replace('LABEL', f'L{number}').replace('; ', chr(10))}\njal show\n" for number, test in enumerate(tests))
    show = "show: li $v0, 1\nsyscall\nli $a0, 10\nli $v0, 11\nsyscall\njr $ra\n"
    differences: list[str | None] = []
    with scratch() as folder:
        program = folder / "pseudo.s"
        program.write_text(f".data\ncell: .word 0, 0\n.text\nmain:\n{body}li $v0, 10\nsyscall\n{show}")
        expected = run_spim(program).decode().split()
        for dialect in ("spim", "mars", "gnu"):
            results = run([MIPSKIT, "run", "--dialect", dialect, program]).decode().split()
            for test, ours, theirs in zip(tests, results, expected, strict=True):
                differences.append(None if ours == theirs else f"{dialect}: `{test}` gives {ours}, and in SPIM {theirs}")
    finish("pseudo-instructions against SPIM", differences)


main()
