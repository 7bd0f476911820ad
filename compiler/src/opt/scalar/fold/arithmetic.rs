//! Simplifies sums, products and quotients by algebraic identities.
//!
//! ```text
//! (x + 1) + 2   =>   x + 3
//! (x - y) + y   =>   x
//! ```

use super::{Folder, constant_of, integer};
use crate::scalar::BinaryOp::{self, *};
use crate::scalar::{Type, UnaryOp, Value};
use crate::tac::Operand;

impl Folder<'_> {
    pub(super) fn simplify_integer(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        match op {
            Add => self.sum(left, right),
            Sub => self.difference(left, right),
            Mul => self.product(left, constant_of(right)?),
            Div | DivUnsigned | Rem | RemUnsigned => self.quotient(op, left, right),
            And | Or | Xor => self.logic(op, left, right),
            ShiftLeft | ShiftRight | ShiftRightUnsigned | RotateRight => self.shift(op, left, right),
            MulHigh | MulHighUnsigned => (right == Operand::int(0)).then_some(right),
            Compare(_) => None,
        }
    }

    fn sum(&mut self, left: Operand, right: Operand) -> Option<Operand> {
        if let Some(constant) = constant_of(right) {
            return self.plus_constant(left, constant);
        }
        for (this, other) in [(left, right), (right, left)] {
            if let Some(negated) = self.operand_of(UnaryOp::Negate, this) {
                return Some(self.binary(Sub, other, negated));
            }
            if let Some((minuend, _)) = self.operands(Sub, this).filter(|&(_, subtrahend)| subtrahend == other) {
                return Some(minuend);
            }
        }
        if left == right && left.as_temp().is_some() {
            return Some(self.by_constant(ShiftLeft, left, 1));
        }
        self.rotation(left, right, false)
    }

    fn plus_constant(&mut self, left: Operand, constant: i64) -> Option<Operand> {
        if constant == 0 {
            return Some(left);
        }
        if let Operand::Slot(..) | Operand::Symbol(..) = left {
            return left.displaced(constant as i32);
        }
        if let Some((inner, earlier)) = self.with_constant(Add, left) {
            return Some(self.by_constant(Add, inner, earlier.wrapping_add(constant)));
        }
        if let Some((minuend, subtrahend)) = self.operands(Sub, left)
            && minuend.as_constant().is_some()
            && self.is_used_once(left)
        {
            let minuend = self.by_constant(Add, minuend, constant);
            return Some(self.binary(Sub, minuend, subtrahend));
        }
        let inverted = self.operand_of(UnaryOp::Complement, left).filter(|_| constant == 1)?;
        Some(self.unary(UnaryOp::Negate, inverted))
    }

    fn difference(&mut self, left: Operand, right: Operand) -> Option<Operand> {
        if let Some(constant) = constant_of(right) {
            return Some(self.by_constant(Add, left, constant.wrapping_neg()));
        }
        match constant_of(left) {
            Some(0) => return Some(self.unary(UnaryOp::Negate, right)),
            Some(-1) => return Some(self.unary(UnaryOp::Complement, right)),
            _ => {}
        }
        let ((left_base, left_offset), (right_base, right_offset)) =
            (self.displacement(left), self.displacement(right));
        if left_base == right_base {
            return Some(integer(self.type_of(left), left_offset.wrapping_sub(right_offset)));
        }
        if let (Some(constant), Some(_)) = (constant_of(left), self.with_constant(Add, right)) {
            let minuend = integer(self.type_of(left), constant.wrapping_sub(right_offset));
            return Some(self.binary(Sub, minuend, right_base));
        }
        if let Some(negated) = self.operand_of(UnaryOp::Negate, right) {
            return Some(self.binary(Add, left, negated));
        }
        if let Some(other) = self.other_addend(left, right) {
            return Some(other);
        }
        if let Some(other) = self.other_addend(right, left) {
            return Some(self.unary(UnaryOp::Negate, other));
        }
        if let Some((_, subtrahend)) = self.operands(Sub, right).filter(|&(minuend, _)| minuend == left) {
            return Some(subtrahend);
        }
        let (first, second) = self.operands(Add, left)?;
        [(first, second), (second, first)].into_iter().find_map(|(shared, rest)| {
            let other = self.other_addend(right, shared)?;
            Some(self.binary(Sub, rest, other))
        })
    }

    /// Finds what was added to `addend` to make `sum`.
    fn other_addend(&self, sum: Operand, addend: Operand) -> Option<Operand> {
        let (first, second) = self.operands(Add, sum)?;
        if first == addend { Some(second) } else { (second == addend).then_some(first) }
    }

    /// Splits the integer into something plus a constant.
    pub fn displacement(&self, operand: Operand) -> (Operand, i64) {
        match operand {
            Operand::Slot(slot, offset) => (Operand::Slot(slot, 0), offset.into()),
            Operand::Symbol(symbol, offset) => (Operand::Symbol(symbol, 0), offset.into()),
            _ => self.with_constant(Add, operand).unwrap_or((operand, 0)),
        }
    }

    fn product(&mut self, left: Operand, factor: i64) -> Option<Operand> {
        let ty = self.type_of(left);
        let bits = Value::from_bits(ty, factor as u64).bits();
        match factor {
            0 => return Some(Operand::zero(ty)),
            -1 => return Some(self.unary(UnaryOp::Negate, left)),
            _ if bits.is_power_of_two() => return Some(self.by_constant(ShiftLeft, left, bits.ilog2().into())),
            _ => {}
        }
        if self.as_condition(left).is_some() {
            return Some(self.select(left, integer(ty, factor), Operand::zero(ty)));
        }
        let shifted = || self.with_constant(ShiftLeft, left).map(|(inner, count)| (inner, 1 << (count & 63)));
        let (inner, earlier) = self.with_constant(Mul, left).or_else(shifted).filter(|_| self.is_used_once(left))?;
        Some(self.by_constant(Mul, inner, earlier.wrapping_mul(factor)))
    }

    fn quotient(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        let ty = self.type_of(left);
        let is_natural = |operand| ty == Type::I32 && self.ones(operand) >> 31 == 0;
        if matches!(op, Div | Rem) && is_natural(left) && is_natural(right) {
            return Some(self.binary(if op == Div { DivUnsigned } else { RemUnsigned }, left, right));
        }
        if let Some((one, count)) = self.operands(ShiftLeft, right)
            && one == integer(ty, 1)
        {
            return match op {
                DivUnsigned => Some(self.binary(ShiftRightUnsigned, left, count)),
                RemUnsigned => {
                    let mask = self.by_constant(Add, right, -1);
                    Some(self.binary(And, left, mask))
                }
                _ => None,
            };
        }
        let (divisor, bits) = (constant_of(right)?, right.as_constant()?.bits());
        match (op, divisor) {
            (Div, 1) => Some(left),
            (Div, -1) => Some(self.unary(UnaryOp::Negate, left)),
            (Rem, 1 | -1) => Some(Operand::zero(ty)),
            (DivUnsigned, _) if bits.is_power_of_two() => {
                Some(self.by_constant(ShiftRightUnsigned, left, bits.ilog2().into()))
            }
            (RemUnsigned, _) if bits.is_power_of_two() => Some(self.by_constant(And, left, divisor.wrapping_sub(1))),
            (RemUnsigned, _) if ty == Type::I32 && u64::from(self.ones(left)) < bits => Some(left),
            _ => None,
        }
    }

    /// Uses only the identities that give the same number for every operand.
    pub(super) fn simplify_real(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        let negated = |operand| self.operand_of(UnaryOp::Negate, operand);
        match (op, negated(left), negated(right)) {
            (Add, _, Some(right)) => return Some(self.binary(Sub, left, right)),
            (Add, Some(left), _) => return Some(self.binary(Sub, right, left)),
            (Sub, _, Some(right)) => return Some(self.binary(Add, left, right)),
            (Mul | Div, Some(left), Some(right)) => return Some(self.binary(op, left, right)),
            _ => {}
        }
        let constant = right.as_constant()?;
        let real = constant.as_real()?;
        match op {
            Mul | Div if real == 1.0 => Some(left),
            Sub if constant.bits() == 0 => Some(left),
            Mul if real == 2.0 => Some(self.binary(Add, left, left)),
            Mul if !real.is_nan() => {
                let (left, right) = (negated(left)?, UnaryOp::Negate.evaluate(constant));
                Some(self.binary(Mul, left, right.into()))
            }
            Div if real.to_bits() << 12 == 0 && (1e-30..1e30).contains(&real.abs()) => {
                let reciprocal = UnaryOp::Convert(constant.ty()).evaluate(Value::double(1.0 / real));
                Some(self.binary(Mul, left, reciprocal.into()))
            }
            _ => None,
        }
    }
}
