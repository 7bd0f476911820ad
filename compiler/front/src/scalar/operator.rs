//! The operators, with their types and their names.

use super::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum UnaryOp {
    Negate,
    /// Inverts each bit of an integer.
    Complement,
    /// Takes the absolute value of a float.
    Abs,
    Sqrt,
    /// This operator and the next three take an `I32`. To extend with zeros, use `And` with a mask.
    SignExtend8,
    SignExtend16,
    CountLeadingZeros,
    ByteSwap,
    /// Converts to another type, and treats the integer side as signed. Floats become integers by truncation.
    Convert(Type),
    /// Converts to another type, and treats the integer side as unsigned.
    ConvertUnsigned(Type),
    /// Reads the same bits as another type of the same size.
    Reinterpret(Type),
}

impl UnaryOp {
    pub fn result(self, operand: Type) -> Type {
        match self {
            Self::Convert(ty) | Self::ConvertUnsigned(ty) | Self::Reinterpret(ty) => ty,
            _ => operand,
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Negate => "neg".into(),
            Self::Complement => "not".into(),
            Self::Abs => "abs".into(),
            Self::Sqrt => "sqrt".into(),
            Self::SignExtend8 => "extend8".into(),
            Self::SignExtend16 => "extend16".into(),
            Self::CountLeadingZeros => "clz".into(),
            Self::ByteSwap => "bswap".into(),
            Self::Convert(ty) => format!("to_{}", ty.name()),
            Self::ConvertUnsigned(ty) => format!("unsigned_to_{}", ty.name()),
            Self::Reinterpret(ty) => format!("bits_to_{}", ty.name()),
        }
    }
}

/// An operator with two operands of the same type. The exception is the count of a shift or a rotation, which is an
/// `I32` and is taken modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    /// An integer division or remainder by zero is a fault.
    Div,
    DivUnsigned,
    Rem,
    RemUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// This operator and the next two take `I32` operands.
    RotateRight,
    /// Gives the upper word of the 64-bit product.
    MulHigh,
    MulHighUnsigned,
    /// Gives the `I32` 0 or 1.
    Compare(Comparison),
}

impl BinaryOp {
    pub fn result(self, left: Type) -> Type {
        if matches!(self, Self::Compare(_)) { Type::I32 } else { left }
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightUnsigned | Self::RotateRight)
    }

    pub fn is_division(self) -> bool {
        matches!(self, Self::Div | Self::DivUnsigned | Self::Rem | Self::RemUnsigned)
    }

    pub fn is_commutative(self) -> bool {
        match self {
            Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::MulHigh | Self::MulHighUnsigned => true,
            Self::Compare(comparison) => comparison == comparison.swapped(),
            _ => false,
        }
    }

    /// Returns the operator's infix spelling.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::DivUnsigned => "/u",
            Self::Rem => "%",
            Self::RemUnsigned => "%u",
            Self::And => "&",
            Self::Or => "|",
            Self::Xor => "^",
            Self::ShiftLeft => "<<",
            Self::ShiftRight => ">>",
            Self::ShiftRightUnsigned => ">>u",
            Self::RotateRight => "rotr",
            Self::MulHigh => "*h",
            Self::MulHighUnsigned => "*hu",
            Self::Compare(comparison) => comparison.symbol(),
        }
    }
}

/// A comparison. The suffix `U` means "unsigned" for integers and "or unordered" (true for a NaN) for floats, so that
/// every comparison has an opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    LtU,
    LeU,
    GtU,
    GeU,
}

impl Comparison {
    pub const ALL: [Self; 10] =
        [Self::Eq, Self::Ne, Self::Lt, Self::Le, Self::Gt, Self::Ge, Self::LtU, Self::LeU, Self::GtU, Self::GeU];

    /// Returns the same test with the operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Lt => Self::Gt,
            Self::Le => Self::Ge,
            Self::Gt => Self::Lt,
            Self::Ge => Self::Le,
            Self::LtU => Self::GtU,
            Self::LeU => Self::GeU,
            Self::GtU => Self::LtU,
            Self::GeU => Self::LeU,
        }
    }

    /// Returns the test that is true exactly when this one is false, for operands of type `ty`.
    pub fn negated(self, ty: Type) -> Self {
        let (for_integers, for_floats) = match self {
            Self::Eq => (Self::Ne, Self::Ne),
            Self::Ne => (Self::Eq, Self::Eq),
            Self::Lt => (Self::Ge, Self::GeU),
            Self::Le => (Self::Gt, Self::GtU),
            Self::Gt => (Self::Le, Self::LeU),
            Self::Ge => (Self::Lt, Self::LtU),
            Self::LtU => (Self::GeU, Self::Ge),
            Self::LeU => (Self::GtU, Self::Gt),
            Self::GtU => (Self::LeU, Self::Le),
            Self::GeU => (Self::LtU, Self::Lt),
        };
        if ty.is_float() { for_floats } else { for_integers }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Self::LtU | Self::LeU | Self::GtU | Self::GeU)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Eq => "==",
            Self::Ne => "!=",
            Self::Lt => "<",
            Self::Le => "<=",
            Self::Gt => ">",
            Self::Ge => ">=",
            Self::LtU => "<u",
            Self::LeU => "<=u",
            Self::GtU => ">u",
            Self::GeU => ">=u",
        }
    }
}
