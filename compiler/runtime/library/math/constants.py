"""Writes constants.h and constants.c beside itself. Needs mpmath."""

from pathlib import Path

import mpmath as mp

mp.mp.prec = 1400


def literal(value: mp.mpf) -> str:
    return float(value).hex().replace("0x0.0p+0", "0")


def to_places(value: mp.mpf, bits: int) -> mp.mpf:
    return mp.nint(value * 2**bits) / 2**bits


def parts(value: mp.mpf, *places: int) -> list[str]:
    """Doubles that add up to the value: one for each count of binary places, then two or one for the rest."""
    found = []
    for high in places or [0]:
        found.append(to_places(value, high) if places else mp.mpf(float(value)))
        value -= found[-1]
    return [literal(part) for part in [*found, value]]


def braces(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"


def logarithm_row(centre: int) -> str:
    inverse = to_places(mp.mpf(64) / centre, 12)
    return braces([literal(inverse), braces(parts(-mp.log(inverse), 42))])


def scaled_erfc(x: mp.mpf) -> mp.mpf:
    return mp.erfc(x) * mp.exp(x * x)


def arcsine_tail(s: mp.mpf) -> mp.mpf:
    return (mp.asin(mp.sqrt(s)) / mp.sqrt(s) - 1) / s


PAIRS = {
    "PI": +mp.pi,
    "HALF_PI": mp.pi / 2,
    "LN2": mp.log(2),
    "LOG2_E": 1 / mp.log(2),
    "TWO_OVER_ROOT_PI": 2 / mp.sqrt(mp.pi),
    "LOG_ROOT_TWO_PI": mp.log(2 * mp.pi) / 2,
    "EULER_GAMMA": +mp.euler,
    "SIXTH": mp.mpf(1) / 6,
}
SPLIT = {
    "LN2": (mp.log(2), [42]),
    "LN2_32ND": (mp.log(2) / 32, [40]),
    "HALF_PI": (mp.pi / 2, [32, 65]),
    "LOG2_E": (1 / mp.log(2), [30]),
    "LOG10_E": (1 / mp.log(10), [30]),
}
TWO_OVER_PI = int(2 / mp.pi * 2 ** (32 * 38))
WORDS = [f"0x{TWO_OVER_PI >> 32 * word & 0xFFFFFFFF:08x}" for word in reversed(range(40))]
TABLES = [
    ("2^(i/32).", "pair __exp_table", [braces(parts(mp.mpf(2) ** (mp.mpf(i) / 32))) for i in range(32)]),
    (
        "For c from 45/64 to 91/64: 1/c to 12 binary places, and minus its logarithm, the high part to 42.",
        "struct log_row __log_table",
        [logarithm_row(centre) for centre in range(45, 92)],
    ),
    ("tan((i - 13)/16).", "pair __tan_table", [braces(parts(mp.tan(mp.mpf(i) / 16))) for i in range(-13, 14)]),
    (
        "atan of the middle of each eighth of each binade from 1/32 to 32.",
        "pair __atan_table",
        [braces(parts(mp.atan(mp.ldexp(17 + 2 * i, n - 4)))) for n in range(-5, 5) for i in range(8)],
    ),
    (
        "Chebyshev's approximation to (asin x - x) / x^3 for x up to 1/2, in rising powers of x*x.",
        "double __asin_table",
        [literal(term) for term in reversed(mp.chebyfit(arcsine_tail, [0, 0.25], 13))],
    ),
    (
        "erfc(x) * e^(x*x), for x = (i + 2)/4.",
        "pair __erfc_table",
        [braces(parts(scaled_erfc(mp.mpf(i) / 4))) for i in range(2, 25)],
    ),
    ("zeta(i + 2).", "double __zeta_table", [literal(mp.zeta(i)) for i in range(2, 10)]),
    (
        "The bits of 2/pi, with the binary point after the second word.",
        "u32 __two_over_pi",
        [", ".join(WORDS[i : i + 8]) for i in range(0, len(WORDS), 8)],
    ),
]


def header() -> list[str]:
    lines = [f"#define {name} ((pair){braces(parts(value))})" for name, value in PAIRS.items()]
    lines += ["", "/* All parts but the last are short, so that their products with an integer are exact. */"]
    for name, (value, places) in SPLIT.items():
        lines += [f"#define {name}_PART{i} ({part})" for i, part in enumerate(parts(value, *places), 1)]
    lines += ["", "struct log_row {", "    double inverse;", "    pair logarithm;", "};"]
    for comment, declaration, _ in TABLES:
        lines += ["", f"/* {comment} */", f"extern const {declaration}[];"]
    return lines


def source() -> list[str]:
    lines = ['#include "pair.h"']
    for _, declaration, rows in TABLES:
        lines += ["", f"const {declaration}[] = {{", *(f"    {row}," for row in rows), "};"]
    return lines


for file, text in (("constants.h", header()), ("constants.c", source())):
    Path(__file__).with_name(file).write_text("\n".join(["/* Written by constants.py. */", *text, ""]))
