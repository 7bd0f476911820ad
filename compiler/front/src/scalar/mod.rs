//! Machine values and the operators on them, shared by the tree and three-address code.
//!
//! Integers wrap around, and are neither signed nor unsigned: each operator says how it reads them. A pointer is an
//! `I32`.

mod evaluate;
mod operator;

use std::fmt;

pub use operator::{BinaryOp, Comparison, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    pub const ALL: [Self; 4] = [Self::I32, Self::I64, Self::F32, Self::F64];

    /// Returns the size in bytes, which in o32 is also the alignment.
    pub fn size(self) -> u32 {
        match self {
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn name(self) -> &'static str {
        Width::from(self).name()
    }
}

/// How a value is stored in memory. Loading a narrow value extends it to `I32`, and storing one drops the high bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Width {
    I8,
    U8,
    I16,
    U16,
    I32,
    I64,
    F32,
    F64,
}

impl Width {
    pub const ALL: [Self; 8] = [Self::I8, Self::U8, Self::I16, Self::U16, Self::I32, Self::I64, Self::F32, Self::F64];

    pub fn size(self) -> u32 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            _ => self.ty().size(),
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::I8 | Self::U8 | Self::I16 | Self::U16 | Self::I32 => Type::I32,
            Self::I64 => Type::I64,
            Self::F32 => Type::F32,
            Self::F64 => Type::F64,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::I8 => "i8",
            Self::U8 => "u8",
            Self::I16 => "i16",
            Self::U16 => "u16",
            Self::I32 => "i32",
            Self::I64 => "i64",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    /// Returns the value that a load gives when the low bytes of `bits` are in memory.
    pub fn read(self, bits: u64) -> Value {
        match self {
            Self::I8 => Value::I32((bits as i8).into()),
            Self::U8 => Value::I32((bits as u8).into()),
            Self::I16 => Value::I32((bits as i16).into()),
            Self::U16 => Value::I32((bits as u16).into()),
            _ => Value::from_bits(self.ty(), bits),
        }
    }
}

impl From<Type> for Width {
    fn from(ty: Type) -> Self {
        match ty {
            Type::I32 => Self::I32,
            Type::I64 => Self::I64,
            Type::F32 => Self::F32,
            Type::F64 => Self::F64,
        }
    }
}

/// A constant. Floats are kept as bits, so that two constants are equal only if they are indistinguishable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    I32(i32),
    I64(i64),
    F32(u32),
    F64(u64),
}

impl Value {
    /// The quiet NaNs of MIPS32 release 2, whose quiet bit is the opposite of most hosts'.
    pub const NAN_F32: Self = Self::F32(0x7fbf_ffff);
    pub const NAN_F64: Self = Self::F64(0x7ff7_ffff_ffff_ffff);

    pub fn float(value: f32) -> Self {
        if value.is_nan() { Self::NAN_F32 } else { Self::F32(value.to_bits()) }
    }

    pub fn double(value: f64) -> Self {
        if value.is_nan() { Self::NAN_F64 } else { Self::F64(value.to_bits()) }
    }

    pub fn from_bits(ty: Type, bits: u64) -> Self {
        match ty {
            Type::I32 => Self::I32(bits as i32),
            Type::I64 => Self::I64(bits as i64),
            Type::F32 => Self::F32(bits as u32),
            Type::F64 => Self::F64(bits),
        }
    }

    /// Returns the value's bits, extended with zeros.
    pub fn bits(self) -> u64 {
        match self {
            Self::I32(value) => (value as u32).into(),
            Self::I64(value) => value as u64,
            Self::F32(bits) => bits.into(),
            Self::F64(bits) => bits,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Self::I32(_) => Type::I32,
            Self::I64(_) => Type::I64,
            Self::F32(_) => Type::F32,
            Self::F64(_) => Type::F64,
        }
    }

    /// Returns an integer's value, read as signed.
    pub fn as_integer(self) -> Option<i64> {
        match self {
            Self::I32(value) => Some(value.into()),
            Self::I64(value) => Some(value),
            Self::F32(_) | Self::F64(_) => None,
        }
    }

    pub fn as_real(self) -> Option<f64> {
        match self {
            Self::F32(bits) => Some(f32::from_bits(bits).into()),
            Self::F64(bits) => Some(f64::from_bits(bits)),
            Self::I32(_) | Self::I64(_) => None,
        }
    }
}

/// Prints the value much as C would: `7`, `7L` (64 bits), `7.0f` or `7.0`.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::I32(value) => write!(f, "{value}"),
            Self::I64(value) => write!(f, "{value}L"),
            Self::F32(bits) => write!(f, "{:?}f", f32::from_bits(bits)),
            Self::F64(bits) => write!(f, "{:?}", f64::from_bits(bits)),
        }
    }
}
