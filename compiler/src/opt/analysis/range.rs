//! A range says what is known of a word: its bounds as a signed number, and the bits that may be set.

use super::Expression;
use crate::opt::scalar::fold::possible_ones;
use crate::scalar::BinaryOp::{self, *};
use crate::scalar::Comparison::{self, *};
use crate::scalar::{Type, UnaryOp, Value, Width};
use crate::tac::Operand;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub low: i32,
    pub high: i32,
    pub ones: u32,
}

impl Range {
    pub const ANY: Self = Self { low: i32::MIN, high: i32::MAX, ones: u32::MAX };

    pub fn exactly(value: i32) -> Self {
        Self { low: value, high: value, ones: value as u32 }
    }

    /// Gives [`Self::ANY`] if a bound does not fit a word, since the value then wraps.
    pub fn between(low: i64, high: i64) -> Self {
        match (i32::try_from(low), i32::try_from(high)) {
            (Ok(low), Ok(high)) => Self { low, high, ones: u32::MAX }.masked(u32::MAX),
            _ => Self::ANY,
        }
    }

    pub fn of_width(width: Width) -> Self {
        match width {
            Width::I8 => Self::between(-0x80, 0x7f),
            Width::U8 => Self::between(0, 0xff),
            Width::I16 => Self::between(-0x8000, 0x7fff),
            Width::U16 => Self::between(0, 0xffff),
            _ => Self::ANY,
        }
    }

    /// Adds that only these bits may be set, and lets the bits and the bounds sharpen each other.
    fn masked(mut self, ones: u32) -> Self {
        self.ones &= ones;
        if self.ones >> 31 == 0 {
            self.high = self.high.min(self.ones as i32).max(0);
            self.low = self.low.clamp(0, self.high);
        }
        if self.low >= 0 {
            self.ones &= u32::MAX.unbounded_shr(self.high.leading_zeros());
        }
        if self.low == self.high { Self::exactly(self.low) } else { self }
    }

    pub fn constant(self) -> Option<i32> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_natural(self) -> bool {
        self.low >= 0
    }

    pub fn lies_in(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high), ones: self.ones | other.ones }
    }

    /// Returns `grown` with each bound that has moved taken to its extreme, so that a loop's analysis ends.
    pub fn widened(self, grown: Self) -> Self {
        let low = if grown.low < self.low { i32::MIN } else { self.low };
        let high = if grown.high > self.high { i32::MAX } else { self.high };
        Self { low, high, ones: u32::MAX }.masked(u32::MAX.unbounded_shl((self.ones | grown.ones).trailing_zeros()))
    }

    /// Returns the bounds as signed or as unsigned numbers.
    pub fn bounds(self, unsigned: bool) -> (i64, i64) {
        match (unsigned, self.low < 0 && self.high >= 0) {
            (false, _) => (self.low.into(), self.high.into()),
            (true, false) => ((self.low as u32).into(), (self.high as u32).into()),
            (true, true) => (0, self.ones.into()),
        }
    }

    pub fn compare(self, comparison: Comparison, other: Self) -> Option<bool> {
        let [(low, high), (other_low, other_high)] = [self, other].map(|range| range.bounds(comparison.is_unsigned()));
        match comparison {
            Eq if high < other_low || other_high < low => Some(false),
            Eq if other.constant().is_some_and(|constant| constant as u32 & !self.ones != 0) => Some(false),
            Eq => (low == high && other_low == other_high).then_some(true),
            Lt | LtU if high < other_low => Some(true),
            Lt | LtU => (low >= other_high).then_some(false),
            Gt | GtU => other.compare(comparison.swapped(), self),
            _ => self.compare(comparison.negated(Type::I32), other).map(|holds| !holds),
        }
    }

    /// Returns the part of the range that can compare so with `other`. It is not empty unless `compare` says so.
    pub fn assuming(self, comparison: Comparison, other: Self) -> Self {
        let ((low, high), (other_low, other_high)) = (self.bounds(false), other.bounds(false));
        let are_natural = self.is_natural() && other.is_natural();
        let (least, most) = match comparison {
            Eq => (other_low, other_high),
            Ne if other.constant() == Some(self.low) => (low + 1, high),
            Ne if other.constant() == Some(self.high) => (low, high - 1),
            Lt => (low, other_high - 1),
            Le => (low, other_high),
            Gt => (other_low + 1, high),
            Ge => (other_low, high),
            LtU if other.is_natural() => (0, other_high - 1),
            LeU if other.is_natural() => (0, other_high),
            GtU if are_natural => (other_low + 1, high),
            GeU if are_natural => (other_low, high),
            _ => return self,
        };
        let (low, high) = (low.max(least), high.min(most));
        if low <= high { Self::between(low, high).masked(self.ones) } else { self }
    }

    /// Works out the range of an `I32` result. Operands of other types are [`Self::ANY`].
    pub fn of(expression: Expression, range: impl Fn(Operand) -> Self) -> Self {
        let bounds = match expression {
            Expression::Unary(op, operand) => range(operand).unary(op),
            Expression::Binary(op, left, right) => range(left).binary(op, range(right)),
            Expression::Select(condition, then, otherwise) => match range(condition).compare(Ne, Self::exactly(0)) {
                Some(holds) => range(if holds { then } else { otherwise }),
                None => range(then).union(range(otherwise)),
            },
            Expression::Pair(..) | Expression::High(_) => Self::ANY,
        };
        bounds.masked(possible_ones(expression, |operand| range(operand).ones))
    }

    fn unary(self, op: UnaryOp) -> Self {
        let (low, high) = self.bounds(false);
        let extended =
            |width| Some(self).filter(|range| range.lies_in(Self::of_width(width))).unwrap_or(Self::of_width(width));
        match (op, self.constant()) {
            (_, Some(constant)) => Self::exactly(op.evaluate(Value::I32(constant)).bits() as i32),
            (UnaryOp::Negate, _) => Self::between(-high, -low),
            (UnaryOp::Complement, _) => Self::between(!high, !low),
            (UnaryOp::SignExtend8, _) => extended(Width::I8),
            (UnaryOp::SignExtend16, _) => extended(Width::I16),
            _ => Self::ANY,
        }
    }

    fn binary(self, op: BinaryOp, other: Self) -> Self {
        if let Some((left, right)) = self.constant().zip(other.constant()) {
            let value = op.evaluate(Value::I32(left), Value::I32(right));
            return value.map_or(Self::ANY, |value| Self::exactly(value.bits() as i32));
        }
        let ((low, high), (other_low, other_high)) = (self.bounds(false), other.bounds(false));
        let (least, most) = self.bounds(true);
        let count = other.constant().map(|count| count & 31);
        match (op, count) {
            (Add, _) => Self::between(low + other_low, high + other_high),
            (Sub, _) => Self::between(low - other_high, high - other_low),
            (Mul, _) => {
                let corners = [low * other_low, low * other_high, high * other_low, high * other_high];
                Self::between(
                    corners.into_iter().fold(i64::MAX, i64::min),
                    corners.into_iter().fold(i64::MIN, i64::max),
                )
            }
            (Div, _) if other_low > 0 => {
                Self::between((low / other_low).min(low / other_high), (high / other_low).max(high / other_high))
            }
            (DivUnsigned, _) if other_low > 0 => Self::between(least / other_high, most / other_low),
            (Rem, _) => {
                let largest = (other_high.max(-other_low) - 1).max(0);
                Self::between(low.clamp(-largest, 0), high.clamp(0, largest))
            }
            (RemUnsigned, _) if other_low >= 0 => Self::between(0, most.min(other_high - 1).max(0)),
            (And, _) => Self::between(0, most.min(other.bounds(true).1)),
            (ShiftLeft, Some(count)) => Self::between(low << count, high << count),
            (ShiftRight, Some(count)) => Self::between(low >> count, high >> count),
            (ShiftRight, None) => Self::between(low.min(0), high.max(0)),
            (ShiftRightUnsigned, Some(count)) => Self::between(least >> count, most >> count),
            (Compare(comparison), _) => {
                self.compare(comparison, other).map_or(Self::ANY, |holds| Self::exactly(holds.into()))
            }
            _ => Self::ANY,
        }
    }
}
