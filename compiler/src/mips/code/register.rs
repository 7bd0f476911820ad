//! Registers, real and virtual, under one numbering.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign, Sub};

use mipskit_isa::{FReg, Op, Reg};

use crate::ids::Id;
use crate::scalar::Type;

/// 0 to 31 are the integer registers and 32 to 63 the floating-point ones, of which only the even are used, each
/// standing for its pair. The rest are virtual.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(pub u32);

impl Register {
    pub const FIRST_VIRTUAL: u32 = 64;
    pub const ZERO: Self = Self::integer(Reg::ZERO);
    pub const AT: Self = Self::integer(Reg::AT);
    pub const T9: Self = Self::integer(Reg::T9);
    pub const GP: Self = Self::integer(Reg::GP);
    pub const SP: Self = Self::integer(Reg::SP);
    pub const FP: Self = Self::integer(Reg::FP);
    pub const RA: Self = Self::integer(Reg::RA);

    pub const fn integer(register: Reg) -> Self {
        Self(register.number() as u32)
    }

    pub const fn float(register: FReg) -> Self {
        Self(32 + register.number() as u32)
    }

    pub const fn is_physical(self) -> bool {
        self.0 < Self::FIRST_VIRTUAL
    }

    pub const fn is_virtual(self) -> bool {
        !self.is_physical()
    }

    pub fn as_integer(self) -> Option<Reg> {
        (self.0 < 32).then(|| Reg::new(self.0 as u8))
    }

    pub fn as_float(self) -> Option<FReg> {
        (32..64).contains(&self.0).then(|| FReg::new(self.0 as u8))
    }
}

impl From<Reg> for Register {
    fn from(register: Reg) -> Self {
        Self::integer(register)
    }
}

impl From<FReg> for Register {
    fn from(register: FReg) -> Self {
        Self::float(register)
    }
}

impl Id for Register {
    fn new(index: usize) -> Self {
        Self(index as u32)
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.as_integer(), self.as_float()) {
            (Some(register), _) => register.fmt(f),
            (_, Some(register)) => register.fmt(f),
            _ => write!(f, "%{}", self.0 - Self::FIRST_VIRTUAL),
        }
    }
}

impl fmt::Debug for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Which register file a value lives in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Integer,
    Float,
}

/// What a register holds, which decides how it is copied and spilled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Word,
    Single,
    Double,
}

impl Kind {
    /// An `I64` is held as two words.
    pub fn of(ty: Type) -> Self {
        match ty {
            Type::I32 | Type::I64 => Self::Word,
            Type::F32 => Self::Single,
            Type::F64 => Self::Double,
        }
    }

    pub fn class(self) -> Class {
        if self == Self::Word { Class::Integer } else { Class::Float }
    }

    pub fn size(self) -> u32 {
        if self == Self::Double { 8 } else { 4 }
    }

    pub fn load(self) -> Op {
        [Op::Lw, Op::Lwc1, Op::Ldc1][self as usize]
    }

    pub fn store(self) -> Op {
        [Op::Sw, Op::Swc1, Op::Sdc1][self as usize]
    }

    /// Chooses the form of a floating-point instruction that suits this kind.
    pub fn choose(self, single: Op, double: Op) -> Op {
        if self == Self::Double { double } else { single }
    }
}

/// A set of physical registers, in which bit `n` stands for `Register(n)`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RegisterSet(pub u64);

impl RegisterSet {
    pub const EMPTY: Self = Self(0);
    pub const INTEGERS: Self = Self(0xffff_ffff);
    pub const FLOATS: Self = Self(0x5555_5555 << 32);
    pub const ALL: Self = Self(Self::INTEGERS.0 | Self::FLOATS.0);

    pub const fn of(register: Register) -> Self {
        Self(1 << register.0)
    }

    pub const fn with(self, register: Register) -> Self {
        Self(self.0 | 1 << register.0)
    }

    pub const fn without(self, register: Register) -> Self {
        Self(self.0 & !(1 << register.0))
    }

    pub fn insert(&mut self, register: Register) {
        *self = self.with(register);
    }

    /// No set contains a virtual register.
    pub const fn contains(self, register: Register) -> bool {
        register.is_physical() && self.0 >> register.0 & 1 != 0
    }

    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub const fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(self) -> impl Iterator<Item = Register> + Clone {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let lowest = (rest != 0).then(|| Register(rest.trailing_zeros()))?;
            rest &= rest - 1;
            Some(lowest)
        })
    }
}

impl<R: Into<Register>> FromIterator<R> for RegisterSet {
    fn from_iter<Registers: IntoIterator<Item = R>>(registers: Registers) -> Self {
        registers.into_iter().fold(Self::EMPTY, |set, register| set.with(register.into()))
    }
}

impl BitOr for RegisterSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for RegisterSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for RegisterSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for RegisterSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for RegisterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, register) in self.iter().enumerate() {
            write!(f, "{}{register}", if position == 0 { "" } else { ", " })?;
        }
        Ok(())
    }
}

impl fmt::Debug for RegisterSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{self}}}")
    }
}
