//! Simplifies unary operators, and operations on the two words of a 64-bit value.

use super::{Folder, constant_of};
use crate::opt::analysis::Expression;
use crate::scalar::BinaryOp::*;
use crate::scalar::Type::*;
use crate::scalar::UnaryOp::{self, *};
use crate::scalar::Value;
use crate::tac::Operand;

impl Folder<'_> {
    pub(super) fn simplify_unary(&mut self, op: UnaryOp, operand: Operand) -> Option<Operand> {
        let ty = self.type_of(operand);
        let fits = |bits: u32| ty == I32 && self.ones(operand) >> (bits - 1) == 0;
        match op {
            SignExtend8 if fits(8) => return Some(operand),
            SignExtend16 if fits(16) => return Some(operand),
            ConvertUnsigned(to) if to.is_float() && (ty.is_float() || fits(32)) || (ty, to) == (I64, I32) => {
                return Some(self.unary(Convert(to), operand));
            }
            Convert(I64) if fits(32) => return Some(self.unary(ConvertUnsigned(I64), operand)),
            Convert(I32) if ty == I64 => return self.low_word(operand),
            Convert(F32) if ty == F64 => return self.in_single_precision(operand),
            Convert(to) | ConvertUnsigned(to) if ty == I64 && to.is_float() => {
                if let Some(word) = self.extended_word(operand, false) {
                    return Some(self.unary(ConvertUnsigned(to), word));
                }
                let word = self.extended_word(operand, true).filter(|_| op == Convert(to))?;
                return Some(self.unary(op, word));
            }
            _ => {}
        }
        match (op, self.expression(operand)?) {
            (Negate | Complement | ByteSwap, Expression::Unary(inner, original)) if inner == op => Some(original),
            (Reinterpret(_), Expression::Unary(Reinterpret(_), original)) => Some(original),
            (SignExtend16, Expression::Unary(SignExtend8 | SignExtend16, _)) => Some(operand),
            (SignExtend8, Expression::Unary(SignExtend8 | SignExtend16, original))
            | (Abs, Expression::Unary(Abs | Negate, original)) => Some(self.unary(op, original)),
            (Negate, Expression::Binary(Sub, left, right)) if !ty.is_float() => Some(self.binary(Sub, right, left)),
            _ => None,
        }
    }

    /// Finds the word of which an `I64` is the extension.
    pub fn extended_word(&self, wide: Operand, signed: bool) -> Option<Operand> {
        if let Operand::Constant(Value::I64(value)) = wide {
            let fits = if signed { i32::try_from(value).is_ok() } else { value >> 32 == 0 };
            return fits.then_some(Operand::int(value as i32));
        }
        match self.expression(wide)? {
            Expression::Unary(Convert(I64), word) if signed => Some(word),
            Expression::Unary(ConvertUnsigned(I64), word) if !signed || self.ones(word) >> 31 == 0 => Some(word),
            _ => None,
        }
        .filter(|&word| self.type_of(word) == I32)
    }

    fn low_word(&mut self, wide: Operand) -> Option<Operand> {
        match self.expression(wide)? {
            Expression::Pair(low, _) => Some(low),
            _ => self.extended_word(wide, true).or_else(|| self.extended_word(wide, false)),
        }
    }

    /// A double has more than twice a float's digits, so one operation on floats, rounded twice, is rounded rightly.
    fn in_single_precision(&mut self, double: Operand) -> Option<Operand> {
        let float = |operand| self.as_float(operand);
        match self.expression(double)? {
            Expression::Unary(op @ (Negate | Abs | Sqrt), operand) => {
                float(operand).map(|operand| self.unary(op, operand))
            }
            Expression::Binary(op, left, right) if self.is_used_once(double) => {
                float(left).zip(float(right)).map(|(left, right)| self.binary(op, left, right))
            }
            _ => float(double),
        }
    }

    /// Finds the float that equals the double.
    pub(super) fn as_float(&self, double: Operand) -> Option<Operand> {
        match double.as_constant() {
            Some(value) => {
                let narrow = Convert(F32).evaluate(value);
                (Convert(F64).evaluate(narrow) == value).then_some(narrow.into())
            }
            None => self.operand_of(Convert(F64), double).filter(|&narrow| self.type_of(narrow) == F32),
        }
    }

    pub(super) fn simplify_pair(&mut self, low: Operand, high: Operand) -> Option<Operand> {
        if let Some((low, high)) = low.as_int().zip(high.as_int()) {
            return Some(Value::I64(i64::from(high) << 32 | i64::from(low as u32)).into());
        }
        let whole = self.operand_of(Convert(I32), low)?;
        (self.expression(high) == Some(Expression::High(whole))).then_some(whole)
    }

    pub(super) fn simplify_high(&mut self, wide: Operand) -> Option<Operand> {
        if let Some(value) = constant_of(wide) {
            return Some(Operand::int((value >> 32) as i32));
        }
        if let Expression::Pair(_, high) = self.expression(wide)? {
            return Some(high);
        }
        if self.extended_word(wide, false).is_some() {
            return Some(Operand::int(0));
        }
        self.extended_word(wide, true).map(|word| self.by_constant(ShiftRight, word, 31))
    }
}
