//! Implements IEEE 754 arithmetic with integers, so that the four rounding modes and the five flags work the same on
//! every host.
//!
//! Each operation unpacks its operands into `digits × 2^exponent`, computes the exact result, and rounds it once. Where
//! the exact result is too long, it keeps enough digits and a *sticky bit*, which is set if any of the rest were not
//! zero. With three digits, rounding to nearest gives:
//!
//! ```text
//! 100|1000    a tie, so it goes to the even    100
//! 100|1001    the sticky bit breaks the tie    101
//! ```
//!
//! NaNs are MIPS's legacy ones, in which a set top bit of the fraction means *signalling*. For the underflow flag, a
//! result is judged to be tiny after rounding.

use std::cmp::Ordering;

use mipskit_assembler::behaviour::FloatUnit;

/// The exception flags, in the order of the FCSR's fields.
pub(crate) mod flag {
    pub const INEXACT: u32 = 1;
    pub const UNDERFLOW: u32 = 2;
    pub const OVERFLOW: u32 = 4;
    pub const DIVISION_BY_ZERO: u32 = 8;
    pub const INVALID: u32 = 16;
}

/// The rounding modes, numbered as in the FCSR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rounding {
    Nearest,
    TowardZero,
    Up,
    Down,
}

impl Rounding {
    pub fn from_bits(bits: u32) -> Self {
        [Self::Nearest, Self::TowardZero, Self::Up, Self::Down][bits as usize & 3]
    }

    /// Divides a magnitude by `2^shift` and rounds it. Also returns whether the result is inexact.
    fn shift(self, negative: bool, magnitude: u128, shift: i32) -> (u128, bool) {
        if shift <= 0 {
            return (magnitude << -shift, false);
        }
        let shift = shift.min(127);
        let (kept, lost, half) = (magnitude >> shift, magnitude & ((1 << shift) - 1), 1 << (shift - 1));
        let away = match self {
            Self::Nearest => lost > half || lost == half && kept & 1 == 1,
            Self::TowardZero => false,
            Self::Up => !negative,
            Self::Down => negative,
        };
        (kept + u128::from(away && lost != 0), lost != 0)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Format {
    fraction_bits: i32,
    exponent_bits: i32,
}

impl Format {
    pub fn of(wide: bool) -> Self {
        if wide { Self { fraction_bits: 52, exponent_bits: 11 } } else { Self { fraction_bits: 23, exponent_bits: 8 } }
    }

    pub fn sign(self, negative: bool) -> u64 {
        u64::from(negative) << (self.fraction_bits + self.exponent_bits)
    }

    pub fn one(self) -> u64 {
        ((1 - self.min_exponent()) as u64) << self.fraction_bits
    }

    /// If `bits` is a NaN in the format `from`, returns it in this format, with IEEE's bit for a quiet NaN set.
    pub fn quiet_nan(self, bits: u64, from: Self) -> Option<u64> {
        let (negative, Nan { .. }) = from.unpack(bits) else { return None };
        let fraction = bits << (64 - from.fraction_bits) | 1 << 63;
        Some(self.sign(negative) | self.infinity() | fraction >> (64 - self.fraction_bits))
    }

    fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// Returns the smallest exponent of a normal number.
    fn min_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1))
    }

    fn unpack(self, bits: u64) -> (bool, Magnitude) {
        let unsigned = bits & !self.sign(true);
        let (biased, fraction) = ((unsigned >> self.fraction_bits) as i32, bits & ((1 << self.fraction_bits) - 1));
        let magnitude = match unsigned.cmp(&self.infinity()) {
            Ordering::Greater => Nan { signalling: fraction >> (self.fraction_bits - 1) == 1 },
            Ordering::Equal => Infinite,
            Ordering::Less if unsigned == 0 => Zero,
            Ordering::Less => {
                let digits = fraction | u64::from(biased != 0) << self.fraction_bits;
                let shift = digits.leading_zeros() as i32 - 11;
                let exponent = biased.max(1) - 1 + self.min_exponent() - self.fraction_bits - shift;
                Finite(u128::from(digits) << shift, exponent)
            }
        };
        (bits != unsigned, magnitude)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Magnitude {
    Zero,
    /// The value is `digits × 2^exponent`, with the top digit in bit 52.
    Finite(u128, i32),
    Infinite,
    Nan {
        signalling: bool,
    },
}

use Magnitude::{Finite, Infinite, Nan, Zero};

/// The settings and flags of a computation. Its operands and results are bit patterns in `format`.
pub(super) struct Arithmetic {
    pub format: Format,
    pub rounding: Rounding,
    pub flush_to_zero: bool,
    /// Decides which NaN or integer an invalid operation gives.
    pub kind: FloatUnit,
    pub flags: u32,
}

impl Arithmetic {
    pub fn add(&mut self, left: u64, right: u64) -> u64 {
        let ((left_negative, a), (right_negative, b)) = (self.format.unpack(left), self.format.unpack(right));
        let cancelled = self.format.sign(self.rounding == Rounding::Down);
        match (a, b) {
            (Nan { .. }, _) | (_, Nan { .. }) => self.propagate([a, b]),
            (Infinite, Infinite) if left_negative != right_negative => self.invalid(),
            (Zero, Zero) if left_negative != right_negative => cancelled,
            (Infinite, _) | (_, Zero) => left,
            (_, Infinite) | (Zero, _) => right,
            (Finite(a, a_exponent), Finite(b, b_exponent)) => {
                let exponent = a_exponent.max(b_exponent) - 64;
                let term = |negative: bool, digits: u128, own: i32| {
                    let (kept, lost) = Rounding::TowardZero.shift(false, digits, exponent - own);
                    (kept | u128::from(lost)) as i128 * if negative { -1 } else { 1 }
                };
                match term(left_negative, a, a_exponent) + term(right_negative, b, b_exponent) {
                    0 => cancelled,
                    sum => self.round(sum < 0, sum.unsigned_abs(), exponent),
                }
            }
        }
    }

    pub fn subtract(&mut self, left: u64, right: u64) -> u64 {
        self.add(left, right ^ self.format.sign(true))
    }

    pub fn multiply(&mut self, left: u64, right: u64) -> u64 {
        let ((left_negative, a), (right_negative, b)) = (self.format.unpack(left), self.format.unpack(right));
        let negative = left_negative != right_negative;
        match (a, b) {
            (Nan { .. }, _) | (_, Nan { .. }) => self.propagate([a, b]),
            (Infinite, Zero) | (Zero, Infinite) => self.invalid(),
            (Infinite, _) | (_, Infinite) => self.infinity(negative),
            (Zero, _) | (_, Zero) => self.format.sign(negative),
            (Finite(a, a_exponent), Finite(b, b_exponent)) => self.round(negative, a * b, a_exponent + b_exponent),
        }
    }

    pub fn divide(&mut self, left: u64, right: u64) -> u64 {
        let ((left_negative, a), (right_negative, b)) = (self.format.unpack(left), self.format.unpack(right));
        let negative = left_negative != right_negative;
        match (a, b) {
            (Nan { .. }, _) | (_, Nan { .. }) => self.propagate([a, b]),
            (Infinite, Infinite) | (Zero, Zero) => self.invalid(),
            (Infinite, _) => self.infinity(negative),
            (Zero, _) | (_, Infinite) => self.format.sign(negative),
            (_, Zero) => {
                self.flags |= flag::DIVISION_BY_ZERO;
                self.infinity(negative)
            }
            (Finite(a, a_exponent), Finite(b, b_exponent)) => {
                let quotient = (a << 62) / b;
                self.round(negative, quotient | u128::from(quotient * b != a << 62), a_exponent - b_exponent - 62)
            }
        }
    }

    pub fn square_root(&mut self, value: u64) -> u64 {
        match self.format.unpack(value) {
            (_, nan @ Nan { .. }) => self.propagate([nan]),
            (_, Zero) | (false, Infinite) => value,
            (true, _) => self.invalid(),
            (false, Finite(digits, exponent)) => {
                let shift = 64 + (exponent & 1);
                let root = (digits << shift).isqrt();
                self.round(false, root | u128::from(root * root != digits << shift), (exponent - shift) / 2)
            }
        }
    }

    pub fn convert(&mut self, value: u64, from: Format) -> u64 {
        match from.unpack(value) {
            (_, nan @ Nan { .. }) => self.propagate([nan]),
            (negative, Zero) => self.format.sign(negative),
            (negative, Infinite) => self.infinity(negative),
            (negative, Finite(digits, exponent)) => self.round(negative, digits, exponent),
        }
    }

    pub fn convert_integer(&mut self, value: i64) -> u64 {
        if value == 0 { 0 } else { self.round(value < 0, value.unsigned_abs().into(), 0) }
    }

    /// Rounds to an integer of `bits` bits. On MIPS, a value that does not fit gives the greatest integer, whatever its
    /// sign.
    pub fn round_to_integer(&mut self, value: u64, from: Format, bits: u32, is_cast: bool) -> u64 {
        let limit = 1u64 << (bits - 1);
        match from.unpack(value) {
            (_, Zero) => return 0,
            (negative, Finite(digits, exponent)) if exponent < 64 => {
                let (magnitude, lost) = self.rounding.shift(negative, digits, -exponent);
                if magnitude < u128::from(limit + u64::from(negative)) {
                    self.flags |= if lost { flag::INEXACT } else { 0 };
                    return if negative { (magnitude as u64).wrapping_neg() } else { magnitude as u64 };
                }
            }
            _ => {}
        }
        self.flags |= flag::INVALID;
        match (self.kind, from.unpack(value)) {
            (FloatUnit::X86, _) => limit,
            (FloatUnit::Java, (_, Nan { .. })) if is_cast => 0,
            (FloatUnit::Java, (true, _)) if is_cast => limit,
            (FloatUnit::Java | FloatUnit::Mips, _) => limit - 1,
        }
    }

    /// Compares two numbers, and returns `None` if either is a NaN.
    pub fn compare(&mut self, left: u64, right: u64, format: Format, quiet_signals: bool) -> Option<Ordering> {
        let [left, right] = [left, right].map(|bits| match format.unpack(bits) {
            (_, Nan { signalling }) => {
                self.flags |= if signalling || quiet_signals { flag::INVALID } else { 0 };
                None
            }
            (negative, _) => Some((bits & !format.sign(true)) as i64 * if negative { -1 } else { 1 }),
        });
        Some(left?.cmp(&right?))
    }

    /// Rounds and packs `digits × 2^exponent`. Any lost digits must show in a sticky lowest bit, well below the last
    /// one kept.
    fn round(&mut self, negative: bool, digits: u128, exponent: i32) -> u64 {
        let (fraction_bits, min_exponent) = (self.format.fraction_bits, self.format.min_exponent());
        let top = exponent + digits.ilog2() as i32;
        if top < min_exponent && self.flush_to_zero {
            self.flags |= flag::UNDERFLOW | flag::INEXACT;
            return self.format.sign(negative);
        }
        let (kept, lost) = self.rounding.shift(negative, digits, top.max(min_exponent) - fraction_bits - exponent);
        // The leading digit, and any carry out of it, are added into the exponent's field.
        let bits = (((top.max(min_exponent) - min_exponent) as u128) << fraction_bits) + kept;
        if bits >= self.format.infinity().into() {
            self.flags |= flag::OVERFLOW | flag::INEXACT;
            let stays_finite = self.rounding.shift(negative, 3, 2).0 == 0;
            return self.infinity(negative) - u64::from(stays_finite);
        }
        if lost {
            let (unbounded, _) = self.rounding.shift(negative, digits, top - fraction_bits - exponent);
            let tiny = top + i32::from(unbounded >> (fraction_bits + 1) != 0) < min_exponent;
            self.flags |= flag::INEXACT | if tiny { flag::UNDERFLOW } else { 0 };
        }
        self.format.sign(negative) | bits as u64
    }

    fn infinity(&self, negative: bool) -> u64 {
        self.format.sign(negative) | self.format.infinity()
    }

    fn propagate<const N: usize>(&mut self, operands: [Magnitude; N]) -> u64 {
        if operands.contains(&Nan { signalling: true }) { self.invalid() } else { self.nan() }
    }

    fn invalid(&mut self) -> u64 {
        self.flags |= flag::INVALID;
        self.nan()
    }

    fn nan(&self) -> u64 {
        let top_bit = 1 << (self.format.fraction_bits - 1);
        match self.kind {
            FloatUnit::Mips => self.infinity(false) | (top_bit - 1),
            FloatUnit::X86 => self.infinity(true) | top_bit,
            FloatUnit::Java => self.infinity(false) | top_bit,
        }
    }
}
