//! C's arithmetic on o32. An operation returns `None` wherever C leaves the result undefined.
//!
//! The compiler has an evaluator of its own, but its values are neither signed nor unsigned, so it cannot tell an
//! overflow from a wrap.

use std::cmp::Ordering;
use std::fmt;

/// An arithmetic type. The order follows the usual arithmetic conversions (C11 6.3.1.8): of two promoted types, the
/// later one wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Char,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    LongLong,
    UnsignedLongLong,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Self; 10] = [
        Self::Char,
        Self::UnsignedChar,
        Self::Short,
        Self::UnsignedShort,
        Self::Int,
        Self::Unsigned,
        Self::LongLong,
        Self::UnsignedLongLong,
        Self::Float,
        Self::Double,
    ];
    pub const INTEGERS: &[Self] = Self::ALL.split_at(8).0;

    pub fn name(self) -> &'static str {
        match self {
            Self::Char => "char",
            Self::UnsignedChar => "unsigned char",
            Self::Short => "short",
            Self::UnsignedShort => "unsigned short",
            Self::Int => "int",
            Self::Unsigned => "unsigned",
            Self::LongLong => "long long",
            Self::UnsignedLongLong => "unsigned long long",
            Self::Float => "float",
            Self::Double => "double",
        }
    }

    /// Returns a short name for use in identifiers, since a compiler need only keep 31 characters of one.
    pub fn word(self) -> String {
        self.name().replace("long long", "llong").replace("unsigned ", "u").replace("unsigned", "uint")
    }

    /// Returns the size in bytes, which in o32 is also the alignment.
    pub fn size(self) -> u32 {
        match self {
            Self::Char | Self::UnsignedChar => 1,
            Self::Short | Self::UnsignedShort => 2,
            Self::Int | Self::Unsigned | Self::Float => 4,
            Self::LongLong | Self::UnsignedLongLong | Self::Double => 8,
        }
    }

    pub fn is_float(self) -> bool {
        self >= Self::Float
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::Char | Self::Short | Self::Int | Self::LongLong)
    }

    pub fn promoted(self) -> Self {
        self.max(Self::Int)
    }

    /// Returns the type in which an operator works on operands of these two types.
    pub fn common(self, other: Self) -> Self {
        self.promoted().max(other)
    }

    /// Returns the type that an unnamed argument of a variadic function is promoted to.
    pub fn as_unnamed(self) -> Self {
        if self.is_float() { Self::Double } else { self.promoted() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub ty: Scalar,
    /// An integer is extended to 64 bits, with its sign if its type is signed.
    pub bits: u64,
}

impl Number {
    pub fn int(value: i32) -> Self {
        Self::wrapping(Scalar::Int, value.into())
    }

    /// Makes a number from as many of the low bits as the type has.
    pub fn from_bits(ty: Scalar, bits: u64) -> Self {
        let spare = 64 - 8 * ty.size();
        let top = bits << spare;
        Self { ty, bits: if ty.is_signed() { (top as i64 >> spare) as u64 } else { top >> spare } }
    }

    /// Converts an integer as C does.
    pub fn wrapping(ty: Scalar, value: i128) -> Self {
        match ty {
            Scalar::Float => Self { ty, bits: (value as f32).to_bits().into() },
            Scalar::Double => Self { ty, bits: (value as f64).to_bits() },
            _ => Self::from_bits(ty, value as u64),
        }
    }

    pub fn real(ty: Scalar, value: f64) -> Self {
        Self { ty, bits: if ty == Scalar::Float { (value as f32).to_bits().into() } else { value.to_bits() } }
    }

    /// Returns the quiet NaN of MIPS32 release 2.
    pub fn nan(ty: Scalar) -> Self {
        Self { ty, bits: if ty == Scalar::Float { 0x7fbf_ffff } else { 0x7ff7_ffff_ffff_ffff } }
    }

    pub fn as_integer(self) -> i128 {
        if self.ty.is_signed() { (self.bits as i64).into() } else { self.bits.into() }
    }

    pub fn as_real(self) -> f64 {
        if self.ty == Scalar::Float { f32::from_bits(self.bits as u32).into() } else { f64::from_bits(self.bits) }
    }

    pub fn is_true(self) -> bool {
        if self.ty.is_float() { self.as_real() != 0.0 } else { self.bits != 0 }
    }

    /// Returns the words that carry the number in a call, the low word first.
    pub fn words(self) -> Vec<u32> {
        [self.bits as u32, (self.bits >> 32) as u32][..self.ty.size().div_ceil(4) as usize].to_vec()
    }

    pub fn convert(self, to: Scalar) -> Option<Self> {
        if self.ty == to {
            Some(self)
        } else if !self.ty.is_float() {
            Some(Self::wrapping(to, self.as_integer()))
        } else if to.is_float() {
            Self::ordinary(to, self.as_real())
        } else {
            Self::fitting(to, self.as_real() as i128).filter(|_| self.as_real().is_finite())
        }
    }

    fn fitting(ty: Scalar, value: i128) -> Option<Self> {
        Some(Self::wrapping(ty, value)).filter(|number| number.as_integer() == value)
    }

    /// Makes the result of integer arithmetic. An unsigned result wraps, and a signed one has to fit.
    fn of_arithmetic(ty: Scalar, value: i128) -> Option<Self> {
        if ty.is_signed() { Self::fitting(ty, value) } else { Some(Self::wrapping(ty, value)) }
    }

    /// Refuses infinities, NaNs and subnormal numbers, for which C promises little and the hardware may trap.
    fn ordinary(ty: Scalar, value: f64) -> Option<Self> {
        let is_normal = if ty == Scalar::Float { (value as f32).is_normal() } else { value.is_normal() };
        (is_normal || value == 0.0).then(|| Self::real(ty, value))
    }

    /// Returns a C constant that has this value in the promoted type. A negative one is in parentheses.
    pub fn literal(self) -> String {
        let text = self.bare_literal();
        if text.starts_with('-') { format!("({text})") } else { text }
    }

    /// Returns the same constant without parentheses, for a place where it is not an operand.
    pub fn bare_literal(self) -> String {
        let suffix = match self.ty {
            Scalar::Unsigned => "u",
            Scalar::LongLong => "LL",
            Scalar::UnsignedLongLong => "ULL",
            Scalar::Float => "f",
            _ => "",
        };
        // The most negative value has no constant of its own type, since C reads the digits before the sign.
        if self.ty.is_signed() && Unary::Negate.apply(self).is_none() {
            return format!("{}{suffix} - 1", self.as_integer() + 1);
        }
        format!("{self}{suffix}")
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ty {
            Scalar::Float => write!(f, "{:?}", f32::from_bits(self.bits as u32)),
            Scalar::Double => write!(f, "{:?}", self.as_real()),
            _ => write!(f, "{}", self.as_integer()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Complement,
}

impl Unary {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }

    pub fn result_type(self, operand: Scalar) -> Scalar {
        if self == Self::Not { Scalar::Int } else { operand.promoted() }
    }

    pub fn apply(self, operand: Number) -> Option<Number> {
        let ty = self.result_type(operand.ty);
        match self {
            Self::Not => Some(Number::int((!operand.is_true()).into())),
            Self::Negate if ty.is_float() => Number::ordinary(ty, -operand.as_real()),
            Self::Negate => Number::of_arithmetic(ty, -operand.as_integer()),
            Self::Complement => Some(Number::wrapping(ty, !operand.as_integer())),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
    And,
    Or,
    Xor,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    LogicalAnd,
    LogicalOr,
}

impl Binary {
    pub const ARITHMETIC: &[Self] = &[Self::Add, Self::Subtract, Self::Multiply];
    pub const DIVISIONS: &[Self] = &[Self::Divide, Self::Remainder];
    pub const SHIFTS: &[Self] = &[Self::ShiftLeft, Self::ShiftRight];
    pub const BITWISE: &[Self] = &[Self::And, Self::Or, Self::Xor];
    pub const COMPARISONS: &[Self] =
        &[Self::Less, Self::LessOrEqual, Self::Greater, Self::GreaterOrEqual, Self::Equal, Self::NotEqual];
    pub const LOGICAL: &[Self] = &[Self::LogicalAnd, Self::LogicalOr];

    /// Returns the operator's symbol, a word for the names of functions, and its precedence.
    fn row(self) -> (&'static str, &'static str, u8) {
        match self {
            Self::Multiply => ("*", "product", 10),
            Self::Divide => ("/", "quotient", 10),
            Self::Remainder => ("%", "remainder", 10),
            Self::Add => ("+", "sum", 9),
            Self::Subtract => ("-", "difference", 9),
            Self::ShiftLeft => ("<<", "shift_left", 8),
            Self::ShiftRight => (">>", "shift_right", 8),
            Self::Less => ("<", "less", 7),
            Self::LessOrEqual => ("<=", "at_most", 7),
            Self::Greater => (">", "greater", 7),
            Self::GreaterOrEqual => (">=", "at_least", 7),
            Self::Equal => ("==", "equal", 6),
            Self::NotEqual => ("!=", "unequal", 6),
            Self::And => ("&", "bits_and", 5),
            Self::Xor => ("^", "bits_xor", 4),
            Self::Or => ("|", "bits_or", 3),
            Self::LogicalAnd => ("&&", "both", 2),
            Self::LogicalOr => ("||", "either", 1),
        }
    }

    pub fn symbol(self) -> &'static str {
        self.row().0
    }

    pub fn word(self) -> &'static str {
        self.row().1
    }

    pub fn precedence(self) -> u8 {
        self.row().2
    }

    /// Returns true if the result is always 0 or 1.
    pub fn is_test(self) -> bool {
        Self::COMPARISONS.contains(&self) || Self::LOGICAL.contains(&self)
    }

    pub fn is_shift(self) -> bool {
        Self::SHIFTS.contains(&self)
    }

    pub fn takes_floats(self) -> bool {
        self.is_test() || self == Self::Divide || Self::ARITHMETIC.contains(&self)
    }

    pub fn result_type(self, left: Scalar, right: Scalar) -> Scalar {
        match self {
            _ if self.is_test() => Scalar::Int,
            _ if self.is_shift() => left.promoted(),
            _ => left.common(right),
        }
    }

    pub fn apply(self, left: Number, right: Number) -> Option<Number> {
        let truth = |holds: bool| Some(Number::int(holds.into()));
        match self {
            Self::LogicalAnd => return truth(left.is_true() && right.is_true()),
            Self::LogicalOr => return truth(left.is_true() || right.is_true()),
            _ if self.is_shift() => return self.shift(left.ty.promoted(), left.as_integer(), right.as_integer()),
            _ => {}
        }
        let ty = left.ty.common(right.ty);
        let (left, right) = (left.convert(ty)?, right.convert(ty)?);
        match (self.is_test(), ty.is_float()) {
            (true, true) => truth(self.holds(left.as_real().partial_cmp(&right.as_real()))),
            (true, false) => truth(self.holds(Some(left.as_integer().cmp(&right.as_integer())))),
            (false, true) => self.on_reals(ty, left.as_real(), right.as_real()),
            (false, false) => self.on_integers(ty, left.as_integer(), right.as_integer()),
        }
    }

    fn holds(self, order: Option<Ordering>) -> bool {
        order.map_or(self == Self::NotEqual, |order| match self {
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
            Self::Equal => order.is_eq(),
            _ => order.is_ne(),
        })
    }

    fn shift(self, ty: Scalar, value: i128, count: i128) -> Option<Number> {
        let count = u32::try_from(count).ok().filter(|&count| count < 8 * ty.size())?;
        match self {
            Self::ShiftRight => Some(Number::wrapping(ty, value >> count)),
            _ => Number::of_arithmetic(ty, value << count).filter(|_| value >= 0),
        }
    }

    fn on_reals(self, ty: Scalar, left: f64, right: f64) -> Option<Number> {
        // A double has more than twice a float's digits, so rounding twice gives the right float.
        let value = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            _ => return None,
        };
        Number::ordinary(ty, value)
    }

    fn on_integers(self, ty: Scalar, left: i128, right: i128) -> Option<Number> {
        let value = match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide => left.checked_div(right)?,
            // A remainder is undefined wherever its quotient is.
            Self::Remainder => Self::Divide.on_integers(ty, left, right).map(|_| left % right)?,
            Self::And => left & right,
            Self::Or => left | right,
            _ => left ^ right,
        };
        Number::of_arithmetic(ty, value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_c_leaves_undefined_has_no_value() {
        let [least, most, minus_one, zero, one] = [i32::MIN, i32::MAX, -1, 0, 1].map(Number::int);
        assert_eq!(Binary::Add.apply(most, one), None);
        assert_eq!(Binary::Remainder.apply(least, minus_one), None);
        assert_eq!(Binary::Divide.apply(one, zero), None);
        assert_eq!(Binary::ShiftLeft.apply(minus_one, one), None);
        assert_eq!(Binary::ShiftLeft.apply(one, Number::int(31)), None);
        assert_eq!(Binary::ShiftRight.apply(one, Number::int(32)), None);
        assert_eq!(Unary::Negate.apply(least), None);
        assert_eq!(Number::real(Scalar::Double, -1.0).convert(Scalar::Unsigned), None);
        assert_eq!(Number::real(Scalar::Double, 2147483648.0).convert(Scalar::Int), None);
        assert_eq!(least.literal(), "(-2147483647 - 1)");
    }
}
