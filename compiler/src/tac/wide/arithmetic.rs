//! Expresses each 64-bit operator by operators on words (Warren, *Hacker's Delight*, sections 2-16 and 2-17).

use super::words::{Halves, Words, ZERO};
use crate::scalar::BinaryOp::{self, *};
use crate::scalar::{Comparison, Type, UnaryOp};
use crate::tac::{Condition, Operand, Operation};

impl Words<'_> {
    /// Converts a word or a float to a wide integer.
    pub fn widen(&mut self, op: UnaryOp, value: Operand) -> Halves {
        let signed = matches!(op, UnaryOp::Convert(_));
        let helper = match (self.function.type_of(value), signed) {
            (Type::F32, true) => "__fixsfdi",
            (Type::F32, false) => "__fixunssfdi",
            (Type::F64, true) => "__fixdfdi",
            (Type::F64, false) => "__fixunsdfdi",
            _ => return Halves { low: value, high: if signed { self.sign_of(value) } else { ZERO } },
        };
        let wide = self.call(helper, vec![value], Type::I64);
        self.take_apart(wide)
    }

    pub fn convert_to_float(&mut self, op: UnaryOp, value: Halves) -> Operand {
        let (ty, signed) = (op.result(Type::I64), matches!(op, UnaryOp::Convert(_)));
        if self.is_narrow(value, false) {
            return self.emit(ty, Operation::Unary(UnaryOp::ConvertUnsigned(ty), value.low));
        }
        if signed && self.is_narrow(value, true) {
            return self.emit(ty, Operation::Unary(op, value.low));
        }
        let helper = match (ty, signed) {
            (Type::F32, true) => "__floatdisf",
            (Type::F32, false) => "__floatundisf",
            (_, true) => "__floatdidf",
            (_, false) => "__floatundidf",
        };
        let wide = self.join(value);
        self.call(helper, vec![wide], ty)
    }

    pub fn unary(&mut self, op: UnaryOp, value: Halves) -> Halves {
        match op {
            UnaryOp::Negate => self.binary(Sub, Halves::constant(0), value),
            UnaryOp::Complement => {
                let [low, high] = [value.low, value.high].map(|half| self.word(Operation::Unary(op, half)));
                Halves { low, high }
            }
            UnaryOp::Convert(_) | UnaryOp::ConvertUnsigned(_) => value,
            _ => unreachable!("{op:?} does not take 64 bits"),
        }
    }

    pub fn binary(&mut self, op: BinaryOp, left: Halves, right: Halves) -> Halves {
        match op {
            Add | Sub => {
                let low = self.operate(op, left.low, right.low);
                let carry = match op {
                    _ if right.low == ZERO || op == Add && left.low == ZERO => ZERO,
                    Add => self.operate(Compare(Comparison::LtU), low, right.low),
                    _ => self.operate(Compare(Comparison::LtU), left.low, right.low),
                };
                let high = self.operate(op, left.high, right.high);
                Halves { low, high: self.operate(op, high, carry) }
            }
            And | Or | Xor => {
                Halves { low: self.operate(op, left.low, right.low), high: self.operate(op, left.high, right.high) }
            }
            Mul => self.multiply(left, right),
            Div | DivUnsigned | Rem | RemUnsigned => self.divide(op, left, right),
            _ => unreachable!("{op:?} does not take two 64-bit values"),
        }
    }

    /// If both values are extended words, returns those words and whether they are signed.
    pub fn factors(&self, left: Halves, right: Halves) -> Option<(Operand, Operand, bool)> {
        let signed =
            [false, true].into_iter().find(|&signed| self.is_narrow(left, signed) && self.is_narrow(right, signed));
        signed.map(|signed| (left.low, right.low, signed))
    }

    pub fn whole_product(&mut self, first: Operand, second: Operand, signed: bool) -> Operand {
        let widen = if signed { UnaryOp::Convert(Type::I64) } else { UnaryOp::ConvertUnsigned(Type::I64) };
        let [first, second] = [first, second].map(|word| match word.as_constant() {
            Some(value) => widen.evaluate(value).into(),
            None => self.emit(Type::I64, Operation::Unary(widen, word)),
        });
        self.emit(Type::I64, Operation::Binary(Mul, first, second))
    }

    fn multiply(&mut self, left: Halves, right: Halves) -> Halves {
        let low = self.operate(Mul, left.low, right.low);
        if let Some((first, second, true)) = self.factors(left, right) {
            return Halves { low, high: self.operate(MulHigh, first, second) };
        }
        let mut high = self.operate(MulHighUnsigned, left.low, right.low);
        for (first, second) in [(left.low, right.high), (left.high, right.low)] {
            let cross = self.operate(Mul, first, second);
            high = self.operate(Add, high, cross);
        }
        Halves { low, high }
    }

    fn divide(&mut self, op: BinaryOp, left: Halves, right: Halves) -> Halves {
        if self.is_narrow(left, false) && self.is_narrow(right, false) {
            let op = if matches!(op, Div | DivUnsigned) { DivUnsigned } else { RemUnsigned };
            return Halves { low: self.operate(op, left.low, right.low), high: ZERO };
        }
        let helper = match op {
            Div => "__divdi3",
            DivUnsigned => "__udivdi3",
            Rem => "__moddi3",
            _ => "__umoddi3",
        };
        let arguments = vec![self.join(left), self.join(right)];
        let wide = self.call(helper, arguments, Type::I64);
        self.take_apart(wide)
    }

    /// Emits a shift. Bits move out of the `from` word into the `to` word, which is the high word in a shift to the
    /// left.
    pub fn shift(&mut self, op: BinaryOp, value: Halves, count: Operand) -> Halves {
        let (from, to) = if op == ShiftLeft { (value.low, value.high) } else { (value.high, value.low) };
        let (along, back) =
            if op == ShiftLeft { (ShiftLeft, ShiftRightUnsigned) } else { (ShiftRightUnsigned, ShiftLeft) };
        let (from, to) = match count.as_int().map(|count| count & 63) {
            Some(0) => (from, to),
            Some(count @ 32..) => {
                let moved = self.operate(op, from, Operand::int(count - 32));
                (if op == ShiftRight { self.sign_of(moved) } else { ZERO }, moved)
            }
            Some(count) => {
                let kept = self.operate(along, to, Operand::int(count));
                let crossing = self.operate(back, from, Operand::int(32 - count));
                let to = self.operate(Or, kept, crossing);
                (self.operate(op, from, Operand::int(count)), to)
            }
            None => {
                // Shift by 32 - count in two steps. With a count of 0, a single shift by 32 would not shift at all.
                let rest = self.word(Operation::Unary(UnaryOp::Complement, count));
                let crossing = self.operate(back, from, Operand::int(1));
                let crossing = self.operate(back, crossing, rest);
                let kept = self.operate(along, to, count);
                let near = self.operate(Or, kept, crossing);
                let moved = self.operate(op, from, count);
                let is_far = self.operate(And, count, Operand::int(32));
                let to = self.select(is_far, moved, near);
                let fill = if op == ShiftRight { self.sign_of(from) } else { ZERO };
                (self.select(is_far, fill, moved), to)
            }
        };
        if op == ShiftLeft { Halves { low: from, high: to } } else { Halves { low: to, high: from } }
    }

    pub fn choose(&mut self, condition: Operand, then: Halves, otherwise: Halves) -> Halves {
        let low = self.select(condition, then.low, otherwise.low);
        Halves { low, high: self.select(condition, then.high, otherwise.high) }
    }

    /// Returns a condition on words that holds exactly when the wide comparison does.
    pub fn compare(&mut self, comparison: Comparison, left: Halves, right: Halves) -> Condition {
        use Comparison::*;
        let unsigned = match comparison {
            Lt => LtU,
            Le => LeU,
            Gt => GtU,
            Ge => GeU,
            other => other,
        };
        if let Some((low, other_low, signed)) = self.factors(left, right) {
            return Condition { comparison: if signed { comparison } else { unsigned }, left: low, right: other_low };
        }
        match (unsigned, right.low.as_int()) {
            (Eq | Ne, _) => {
                let Halves { low, high } = self.binary(Xor, left, right);
                Condition { comparison, left: self.operate(Or, low, high), right: ZERO }
            }
            (LtU | GeU, Some(0)) | (LeU | GtU, Some(-1)) => {
                Condition { comparison, left: left.high, right: right.high }
            }
            (LeU | GeU, _) => self.compare(comparison.negated(Type::I64), left, right).negated(Type::I32),
            _ => {
                let by_low = self.operate(Compare(unsigned), left.low, right.low);
                let by_high = self.operate(Compare(comparison), left.high, right.high);
                let highs_differ = self.operate(Xor, left.high, right.high);
                Condition::nonzero(self.select(highs_differ, by_high, by_low))
            }
        }
    }
}
