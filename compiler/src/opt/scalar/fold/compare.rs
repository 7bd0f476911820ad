//! Simplifies comparisons, both as values and as the conditions of branches.
//!
//! ```text
//! (a < b) != 0   =>   a < b
//! ```

use super::{Folder, constant_of, integer};
use crate::opt::analysis::Expression;
use crate::program::Linkage;
use crate::scalar::BinaryOp::*;
use crate::scalar::Comparison::{self, *};
use crate::scalar::{Type, UnaryOp, Value};
use crate::tac::{Condition, Operand};

pub enum Outcome {
    Known(bool),
    Depends(Condition),
}

impl Folder<'_> {
    /// Returns the simplest form of the condition.
    pub(super) fn condition(&mut self, mut condition: Condition) -> Outcome {
        loop {
            if condition.left.as_temp().is_none() && condition.left > condition.right {
                condition = condition.swapped();
            }
            match self.simpler_condition(condition) {
                Some(Outcome::Depends(simpler)) => condition = simpler,
                Some(known) => return known,
                None => return Outcome::Depends(condition),
            }
        }
    }

    pub(super) fn truth(&mut self, comparison: Comparison, left: Operand, right: Operand) -> Option<Operand> {
        let given = Condition { comparison, left, right };
        let is_word = self.type_of(left) == Type::I32;
        if is_word && self.ones(left) == 1 {
            match (comparison, right.as_int()) {
                (Ne, Some(0)) | (Eq, Some(1)) => return Some(left),
                (Eq, Some(0)) | (Ne, Some(1)) if !self.is_used_once(left) || self.as_condition(left).is_none() => {
                    return Some(self.by_constant(Xor, left, 1));
                }
                _ => {}
            }
        }
        match self.condition(given) {
            Outcome::Known(holds) => Some(Operand::int(holds.into())),
            Outcome::Depends(simpler) if simpler != given => {
                Some(self.binary(Compare(simpler.comparison), simpler.left, simpler.right))
            }
            Outcome::Depends(_) => {
                let (word, bit) = self.with_constant(And, left).filter(|_| is_word && self.is_used_once(left))?;
                let tests_one_bit = comparison == Ne && right == Operand::int(0) && (bit as u32).is_power_of_two();
                tests_one_bit.then(|| {
                    let shifted = self.by_constant(ShiftRightUnsigned, word, bit.trailing_zeros().into());
                    self.by_constant(And, shifted, 1)
                })
            }
        }
    }

    /// Returns the condition, if the operand is the result of a comparison.
    pub(super) fn as_condition(&self, operand: Operand) -> Option<Condition> {
        match self.expression(operand)? {
            Expression::Binary(Compare(comparison), left, right) => Some(Condition { comparison, left, right }),
            _ => None,
        }
    }

    fn simpler_condition(&mut self, condition: Condition) -> Option<Outcome> {
        let Condition { comparison, left, right } = condition;
        if let (Operand::Constant(left), Operand::Constant(right)) = (left, right) {
            return Some(Outcome::Known(comparison.evaluate(left, right)));
        }
        if let Some(holds) = self.facts.decide(condition, self.type_of(left)) {
            return Some(Outcome::Known(holds));
        }
        if self.type_of(left).is_float() {
            return self.between_floats(condition);
        }
        let ((left_base, left_offset), (right_base, right_offset)) =
            (self.displacement(left), self.displacement(right));
        let is_near = |offset: i64| (0..1 << 24).contains(&offset);
        let is_ordered = left_base.as_temp().is_none() && is_near(left_offset) && is_near(right_offset);
        if left_base == right_base && (left == right || matches!(comparison, Eq | Ne) || is_ordered) {
            return Some(Outcome::Known(comparison.evaluate(Value::I64(left_offset), Value::I64(right_offset))));
        }
        if let Some(narrower) = self.narrowed(condition) {
            return Some(Outcome::Depends(narrower));
        }
        if let (Eq | Ne, Some(first), Some(second)) = (comparison, self.object(left), self.object(right))
            && first != second
        {
            return Some(Outcome::Known(comparison == Ne));
        }
        let constant = constant_of(right)?;
        match comparison {
            Eq | Ne if self.with_constant(Or, left).is_some_and(|(_, set)| set & !constant != 0) => {
                Some(Outcome::Known(comparison == Ne))
            }
            Eq | Ne => self.equality(comparison, left, constant),
            _ => self.ordering(comparison, left, constant).or_else(|| self.before_shift(comparison, left, constant)),
        }
    }

    /// `x >> 2 < 3` is `x < 12`. Comparing the distance between two pointers with a count takes such a shift.
    fn before_shift(&self, comparison: Comparison, left: Operand, constant: i64) -> Option<Outcome> {
        let shift = if comparison.is_unsigned() { ShiftRightUnsigned } else { ShiftRight };
        let (word, count) = self.with_constant(shift, left).filter(|&(_, count)| (1..15).contains(&count))?;
        let is_worthwhile = self.is_used_once(left) && self.type_of(left) == Type::I32;
        let low_bits = if matches!(comparison, Le | LeU | Gt | GtU) { (1 << count) - 1 } else { 0 };
        // The new constant must fit an instruction.
        let bound =
            (is_worthwhile && (1..0x7fff >> count).contains(&constant)).then(|| constant << count | low_bits)?;
        Some(Outcome::Depends(Condition { comparison, left: word, right: Operand::int(bound as i32) }))
    }

    /// Returns the object inside which a constant address lies. Zero lies in one of its own.
    fn object(&self, address: Operand) -> Option<Operand> {
        let is_inside = match address {
            Operand::Slot(slot, offset) => (offset as u32) < self.function.slots[slot].size,
            Operand::Symbol(symbol, offset) => {
                self.context.statics.data(symbol).is_some_and(|data| (offset as u32) < data.size)
            }
            _ => address == Operand::int(0),
        };
        is_inside.then(|| self.displacement(address).0)
    }

    /// Compares the floats from which two doubles were made.
    fn between_floats(&self, condition: Condition) -> Option<Outcome> {
        let (left, right) = self.as_float(condition.left).zip(self.as_float(condition.right))?;
        Some(Outcome::Depends(Condition { left, right, ..condition }))
    }

    /// Compares the words from which two `I64`s were made.
    fn narrowed(&self, condition: Condition) -> Option<Condition> {
        let words =
            |signed| self.extended_word(condition.left, signed).zip(self.extended_word(condition.right, signed));
        if let Some((left, right)) = words(true) {
            return Some(Condition { left, right, ..condition });
        }
        let (left, right) = words(false)?;
        let comparison = match condition.comparison {
            Lt => LtU,
            Le => LeU,
            Gt => GtU,
            Ge => GeU,
            other => other,
        };
        Some(Condition { comparison, left, right })
    }

    fn equality(&mut self, comparison: Comparison, left: Operand, constant: i64) -> Option<Outcome> {
        let ty = self.type_of(left);
        let against = |left, right| Some(Outcome::Depends(Condition { comparison, left, right }));
        let is_present = match left {
            Operand::Symbol(symbol, 0) => self.context.statics.globals.symbols[symbol].linkage != Linkage::Weak,
            Operand::Temp(temp) => self.is_dereferenced(temp),
            _ => false,
        };
        if is_present && constant == 0 || ty == Type::I32 && constant as u32 & !self.ones(left) != 0 {
            return Some(Outcome::Known(comparison == Ne));
        }
        if ty == Type::I32 && constant != 0 && self.ones(left) == constant as u32 && constant.count_ones() == 1 {
            return Some(Outcome::Depends(Condition {
                comparison: comparison.negated(ty),
                left,
                right: Operand::int(0),
            }));
        }
        let is_last_use = self.is_used_once(left);
        match self.expression(left)? {
            Expression::Binary(Compare(_), first, _) if constant == 0 => {
                let inner = self.as_condition(left)?;
                Some(Outcome::Depends(if comparison == Ne { inner } else { inner.negated(self.type_of(first)) }))
            }
            Expression::Binary(Xor, truth, one) if constant == 0 && one == Operand::int(1) && self.ones(truth) == 1 => {
                against(truth, one)
            }
            Expression::Binary(Xor | Sub, first, second) if constant == 0 && is_last_use => against(first, second),
            Expression::Binary(Add, first, Operand::Constant(addend)) if is_last_use && constant != 0 => {
                against(first, integer(ty, constant.wrapping_sub(addend.as_integer()?)))
            }
            Expression::Unary(UnaryOp::Negate, inner) => against(inner, integer(ty, constant.wrapping_neg())),
            Expression::Unary(UnaryOp::Complement, inner) if is_last_use => against(inner, integer(ty, !constant)),
            Expression::Binary(Rem, dividend, Operand::Constant(divisor))
                if constant == 0 && is_last_use && divisor.bits().is_power_of_two() =>
            {
                let remainder = self.binary(RemUnsigned, dividend, divisor.into());
                against(remainder, Operand::zero(ty))
            }
            Expression::Binary(And, word, sign) if constant == 0 && sign == Operand::int(i32::MIN) => {
                Some(Self::sign_test(comparison, word))
            }
            Expression::Binary(ShiftRight | ShiftRightUnsigned, word, count)
                if constant == 0 && ty == Type::I32 && count == Operand::int(31) =>
            {
                Some(Self::sign_test(comparison, word))
            }
            Expression::Select(test, Operand::Constant(then), Operand::Constant(otherwise)) => {
                let holds = |value: Value| (value.as_integer() == Some(constant)) == (comparison == Eq);
                Some(match (holds(then), holds(otherwise)) {
                    (true, false) => Outcome::Depends(Condition::nonzero(test)),
                    (false, true) => Outcome::Depends(Condition::nonzero(test).negated(Type::I32)),
                    (both, _) => Outcome::Known(both),
                })
            }
            _ => None,
        }
    }

    /// Turns a comparison of the word's top bit with 0 into a test of its sign.
    fn sign_test(comparison: Comparison, word: Operand) -> Outcome {
        let comparison = if comparison == Ne { Lt } else { Ge };
        Outcome::Depends(Condition { comparison, left: word, right: Operand::int(0) })
    }

    /// Decides by the extremes of `left`, or turns to a test against 0, which needs no second register.
    fn ordering(&self, comparison: Comparison, left: Operand, constant: i64) -> Option<Outcome> {
        let ty = self.type_of(left);
        let ones = if ty == Type::I32 { i64::from(self.ones(left) as i32) } else { -1 };
        let greatest_signed = i64::MAX >> (64 - 8 * ty.size());
        let extremes =
            if ones >= 0 || comparison.is_unsigned() { [0, ones] } else { [!greatest_signed, greatest_signed] };
        let [at_least, at_most] = extremes.map(|extreme| {
            comparison.evaluate(Value::from_bits(ty, extreme as u64), Value::from_bits(ty, constant as u64))
        });
        if at_least == at_most {
            return Some(Outcome::Known(at_least));
        }
        let comparison = match (comparison, constant) {
            (LtU, 1) | (LeU, 0) => Eq,
            (GeU, 1) | (GtU, 0) => Ne,
            (GtU, limit) if limit == greatest_signed => Lt,
            (LeU, limit) if limit == greatest_signed => Ge,
            (GeU, limit) if limit == !greatest_signed => Lt,
            (LtU, limit) if limit == !greatest_signed => Ge,
            (Lt, 1) => Le,
            (Ge, 1) => Gt,
            (Gt, -1) => Ge,
            (Le, -1) => Lt,
            _ => return None,
        };
        Some(Outcome::Depends(Condition { comparison, left, right: Operand::zero(ty) }))
    }
}
