"""The instruction table against GNU as and objdump, on words that cover every major opcode and function."""

import random
import re
from pathlib import Path

from peers import GNU_AS, MIPSKIT, attempt, finish, run, scratch

OBJDUMP: list[str] = ["mipsel-linux-gnu-objdump", "-d", "-M", "gpr-names=numeric"]
HEADER: str = ".module fp=32\n.set noreorder\n.set noat\n"
# What objdump knows of MIPS32 release 2 and we leave out: coprocessor 2, paired singles, and a chip's or kernel's instructions.
LEFT_OUT: re.Pattern[str] = re.compile(r".*c2.*|udi.*|.*\.p[slu]\b.*|c[0-3]|cop.|jalx|wait|deret|[de]i|(rd|wr)pgpr|\.word")
# Words that decode, but that the architecture calls unpredictable or a later release dropped, so GNU as refuses them.
UNPREDICTABLE: re.Pattern[str] = re.compile(
    r"rfe|c[ft]c0.*|b..zall? \$ra.*|jalr(\.hb)? \$ra|jalr(\.hb)? (\$\w+), \3|.*(\.[dl]\b|d.?c1|uxc1|hc1).*\$f\d*[13579]\b.*"
)


def sample_words() -> list[int]:
    chance = random.Random(1)
    # Each field is often zero or small, since most instructions need some fields to be so.
    def field() -> int:
        return chance.choice([0, 0, 0, 1, 16, 17, 20, 21, chance.randrange(32), chance.randrange(32)])

    groups = [0, 1, 16, 17, 19, 28, 31]
    opcodes = [*range(64)] * 150 + groups * 8000 + [0, 17] * 40000
    return sorted({
        opcode << 26 | field() << 21 | field() << 16 | field() << 11 | field() << 6 | chance.choice([0, *range(64)])
        for opcode in opcodes
    })


def words_of(object_file: Path) -> list[int]:
    binary = object_file.with_suffix(".bin")
    run(["mipsel-linux-gnu-objcopy", "-O", "binary", "-j", ".text", object_file, binary])
    code = binary.read_bytes()
    return [int.from_bytes(code[at : at + 4], "little") for at in range(0, len(code), 4)]


def as_source(text: str, word: int) -> str:
    """Our listing's text with its target as a number or a distance, and a divide as GNU as spells the machine's."""
    mnemonic, *operands = text.replace(",", " ").split()
    if mnemonic in ("j", "jal"):
        operands = [str((word & 0x3FFFFFF) * 4)]
    elif mnemonic.startswith("b") and mnemonic != "break":
        operands[-1] = f".+{4 + 4 * ((word & 0xFFFF ^ 0x8000) - 0x8000)}"
    elif mnemonic in ("div", "divu"):
        operands.insert(0, "$zero")
    return f"{mnemonic} {', '.join(operands)}".strip()


def is_predictable(text: str, word: int) -> bool:
    mnemonic, *operands = text.replace(",", " ").split()
    if mnemonic in ("ext", "ins"):
        return 0 < int(operands[3]) <= 32 - int(operands[2])
    if mnemonic in ("clz", "clo"):
        return word >> 16 & 31 == word >> 11 & 31
    return not UNPREDICTABLE.fullmatch(text)


def of_release_2(texts: list[str], folder: Path) -> list[str]:
    """objdump decodes every extension of the architecture, and GNU as refuses them."""
    (folder / "all.s").write_text("".join(f"{text}\n" for text in texts))
    errors = attempt([*GNU_AS, folder / "all.s", "-o", folder / "all.o"]).stderr.decode()
    refused = {int(line) for line in re.findall(r":(\d+): (?:Error|Warning)", errors)}
    return [text for line, text in enumerate(texts, 1) if line not in refused]


def main() -> None:
    with scratch() as folder:
        words = sample_words()
        (folder / "words.s").write_text(HEADER + "".join(f".word {word}\n" for word in words))
        run([*GNU_AS, folder / "words.s", "-o", folder / "words.o"])
        line = re.compile(r"^ *[0-9a-f]+:?\s+([0-9a-f]{8})\s+([^#\n]*)", re.MULTILINE)
        listings = [run([MIPSKIT, "disasm", folder / "words.o"]), run([*OBJDUMP, folder / "words.o"])]
        ours, theirs = ({int(word, 16): text for word, text in line.findall(listing.decode())} for listing in listings)
        unknown = [text for word, text in theirs.items() if ours[word].startswith(".word")]
        missing = {text.split()[0] for text in of_release_2(unknown, folder)}
        differences: dict[str, str | None] = {
            mnemonic: f"we do not decode `{mnemonic}`" for mnemonic in sorted(missing) if not LEFT_OUT.fullmatch(mnemonic)
        }
        known = [(as_source(text, word), word) for word, text in ours.items() if not text.startswith(".word")]
        known = [(text, word) for text, word in known if is_predictable(text, word)]
        source = folder / "known.s"
        source.write_text(HEADER + "".join(f"{text}\n" for text, _ in known))
        for name, command in [("GNU as", [*GNU_AS, "-mno-fix-loongson3-llsc"]), ("mipskit", [MIPSKIT, "build", "-c"])]:
            run([*command, source, "-o", folder / "known.o"])
            for (text, word), made in zip(known, words_of(folder / "known.o")):
                mnemonic = text.split()[0]
                if differences.setdefault(mnemonic, None) is None and made != word:
                    differences[mnemonic] = f"{word:08x} is `{text}`, of which {name} makes {made:08x}"
    finish("mnemonics against GNU as", list(differences.values()))


main()
