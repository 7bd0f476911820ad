//! The registers, and one numbering of everything that an instruction can read or write.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

macro_rules! constants {
    ($($name:ident = $number:literal,)*) => { $(pub const $name: Self = Self($number);)* };
}

/// An integer register.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(u8);

const NAMES: [&str; 32] = [
    "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7", "s0", "s1", "s2",
    "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "fp", "ra",
];

impl Reg {
    constants! {
        ZERO = 0, AT = 1, V0 = 2, V1 = 3, A0 = 4, A1 = 5, A2 = 6, A3 = 7,
        T0 = 8, T1 = 9, T2 = 10, T3 = 11, T4 = 12, T5 = 13, T6 = 14, T7 = 15,
        S0 = 16, S1 = 17, S2 = 18, S3 = 19, S4 = 20, S5 = 21, S6 = 22, S7 = 23,
        T8 = 24, T9 = 25, K0 = 26, K1 = 27, GP = 28, SP = 29, FP = 30, RA = 31,
    }

    /// Uses only the low five bits of `number`.
    pub const fn new(number: u8) -> Self {
        Self(number & 31)
    }

    pub const fn number(self) -> u8 {
        self.0
    }

    /// Returns the number in a form that indexes an array of 32 without a bounds check.
    pub const fn index(self) -> usize {
        (self.0 & 31) as usize
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..32).map(Self)
    }

    /// Returns the o32 name, without `$`.
    pub const fn name(self) -> &'static str {
        NAMES[self.index()]
    }

    /// Parses a name or a number, with or without `$`.
    pub fn from_name(name: impl AsRef<[u8]>) -> Option<Self> {
        let name = name.as_ref();
        Some(Self(match *name.strip_prefix(b"$").unwrap_or(name) {
            [b't', digit @ b'0'..=b'7'] => 8 + (digit - b'0'),
            [b't', digit @ b'8'..=b'9'] => 24 + (digit - b'8'),
            [b's', digit @ b'0'..=b'7'] => 16 + (digit - b'0'),
            [b'a', digit @ b'0'..=b'3'] => 4 + (digit - b'0'),
            [b'v', digit @ b'0'..=b'1'] => 2 + (digit - b'0'),
            [b'k', digit @ b'0'..=b'1'] | [b'k', b't', digit @ b'0'..=b'1'] => 26 + (digit - b'0'),
            [b'z', b'e', b'r', b'o'] => 0,
            [b'a', b't'] => 1,
            [b'g', b'p'] => 28,
            [b's', b'p'] => 29,
            [b'f', b'p'] | [b's', b'8'] => 30,
            [b'r', b'a'] => 31,
            ref digits => register_number(digits)?,
        }))
    }
}

/// A 32-bit floating-point register. A double lives in an even register and the next (the mode called FR=0).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FReg(u8);

impl FReg {
    constants! {
        F0 = 0, F1 = 1, F2 = 2, F3 = 3, F4 = 4, F5 = 5, F6 = 6, F7 = 7,
        F8 = 8, F9 = 9, F10 = 10, F11 = 11, F12 = 12, F13 = 13, F14 = 14, F15 = 15,
        F16 = 16, F17 = 17, F18 = 18, F19 = 19, F20 = 20, F21 = 21, F22 = 22, F23 = 23,
        F24 = 24, F25 = 25, F26 = 26, F27 = 27, F28 = 28, F29 = 29, F30 = 30, F31 = 31,
    }

    /// Uses only the low five bits of `number`.
    pub const fn new(number: u8) -> Self {
        Self(number & 31)
    }

    pub const fn number(self) -> u8 {
        self.0
    }

    pub const fn index(self) -> usize {
        (self.0 & 31) as usize
    }

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..32).map(Self)
    }

    /// Returns the register of the same pair that holds the low word of a double.
    pub const fn even(self) -> Self {
        Self(self.0 & !1)
    }

    /// Returns the register of the same pair that holds the high word of a double.
    pub const fn odd(self) -> Self {
        Self(self.0 | 1)
    }

    /// Parses `f0` to `f31`, with or without `$`.
    pub fn from_name(name: impl AsRef<[u8]>) -> Option<Self> {
        let name = name.as_ref();
        register_number(name.strip_prefix(b"$").unwrap_or(name).strip_prefix(b"f")?).map(Self)
    }
}

fn register_number(digits: &[u8]) -> Option<u8> {
    match *digits {
        [ones @ b'0'..=b'9'] => Some(ones - b'0'),
        [tens @ b'0'..=b'3', ones @ b'0'..=b'9'] => Some((tens - b'0') * 10 + (ones - b'0')).filter(|&n| n < 32),
        _ => None,
    }
}

/// Anything that an instruction can read or write, memory apart: an integer register (0-31), a floating-point register
/// (32-63), HI, LO or one of the eight condition codes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource(u8);

impl Resource {
    pub const COUNT: usize = 74;
    pub const HI: Self = Self(64);
    pub const LO: Self = Self(65);

    pub const fn integer(register: Reg) -> Self {
        Self(register.0)
    }

    pub const fn float(register: FReg) -> Self {
        Self(32 + register.0)
    }

    pub const fn condition(code: u8) -> Self {
        Self(66 + (code & 7))
    }

    pub const fn index(self) -> usize {
        self.0 as usize
    }

    pub fn as_integer(self) -> Option<Reg> {
        (self.0 < 32).then_some(Reg(self.0))
    }

    pub fn as_float(self) -> Option<FReg> {
        (32..64).contains(&self.0).then(|| FReg(self.0 - 32))
    }
}

/// A set of resources, in which bit `n` stands for the resource of index `n`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct ResourceSet(pub u128);

impl ResourceSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self((1 << Resource::COUNT) - 1);

    pub const fn with(self, resource: Resource) -> Self {
        Self(self.0 | 1 << resource.0)
    }

    pub const fn without(self, resource: Resource) -> Self {
        Self(self.0 & !(1 << resource.0))
    }

    pub const fn contains(self, resource: Resource) -> bool {
        self.0 >> resource.0 & 1 != 0
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns the integer registers as a mask, in which bit `n` stands for register `n`.
    pub const fn integers(self) -> u32 {
        self.0 as u32
    }

    /// Returns the floating-point registers as a mask, in which bit `n` stands for `$fn`.
    pub const fn floats(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn iter(self) -> impl Iterator<Item = Resource> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| Resource(rest.trailing_zeros() as u8))?;
            rest &= rest - 1;
            Some(lowest)
        })
    }
}

impl BitAnd for ResourceSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for ResourceSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for ResourceSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "${}", self.name())
    }
}

impl fmt::Display for FReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "$f{}", self.0)
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0..32 => Reg(self.0).fmt(f),
            32..64 => FReg(self.0 - 32).fmt(f),
            64 => f.write_str("HI"),
            65 => f.write_str("LO"),
            _ => write!(f, "$fcc{}", self.0 - 66),
        }
    }
}

macro_rules! debug_as_display {
    ($($type:ty),*) => {$(
        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    )*};
}
debug_as_display!(Reg, FReg, Resource);

impl fmt::Debug for ResourceSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
