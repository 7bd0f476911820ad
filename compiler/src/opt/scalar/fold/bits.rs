//! Simplifies logical operations and shifts, with the help of an analysis of which bits of a result may be set.
//!
//! ```text
//! x ^ x          =>   0
//! (x << 4) & 3   =>   0
//! ```

use super::{Folder, constant_of, integer};
use crate::opt::analysis::{Expression, implication};
use crate::scalar::BinaryOp::{self, *};
use crate::scalar::{Type, UnaryOp, Width};
use crate::tac::{Condition, Operand};

/// Returns the bits that a load may set.
pub fn loaded(width: Width) -> u32 {
    match width {
        Width::U8 => 0xff,
        Width::U16 => 0xffff,
        _ => u32::MAX,
    }
}

/// Returns the bits that may be set in an `I32` result, given those of the operands.
pub fn possible_ones(expression: Expression, ones: impl Fn(Operand) -> u32) -> u32 {
    let up_to = |most: u64| u32::try_from(most).map_or(u32::MAX, |most| u32::MAX.unbounded_shr(most.leading_zeros()));
    match expression {
        Expression::Unary(UnaryOp::CountLeadingZeros, _) => 63,
        Expression::Unary(UnaryOp::ByteSwap, operand) => ones(operand).swap_bytes(),
        Expression::Select(_, then, otherwise) => ones(then) | ones(otherwise),
        Expression::Binary(Compare(_), ..) => 1,
        Expression::Binary(op, left, right) => {
            let (x, y) = (ones(left), ones(right));
            let (wide_x, wide_y) = (u64::from(x), u64::from(y));
            match (op, right.as_int().map(|count| count as u32 % 32)) {
                (And, _) => x & y,
                (Or | Xor, _) => x | y,
                (Add, _) if x & y == 0 => x | y,
                (Add, _) => up_to(wide_x + wide_y) & u32::MAX.unbounded_shl((x | y).trailing_zeros()),
                (Sub, _) => u32::MAX.unbounded_shl((x | y).trailing_zeros()),
                (Mul, _) => up_to(wide_x * wide_y) & u32::MAX.unbounded_shl(x.trailing_zeros() + y.trailing_zeros()),
                (MulHighUnsigned, _) => up_to((wide_x * wide_y) >> 32),
                (DivUnsigned, Some(_)) if y != 0 => up_to(wide_x / wide_y),
                (RemUnsigned, Some(_)) if y != 0 => up_to(wide_x.min(wide_y - 1)),
                (RemUnsigned, _) => up_to(wide_x.min(wide_y)),
                (ShiftLeft, Some(count)) => x << count,
                (ShiftRight, Some(count)) => (x as i32 >> count) as u32,
                (ShiftRightUnsigned, Some(count)) => x >> count,
                (RotateRight, Some(count)) => x.rotate_right(count),
                (DivUnsigned | ShiftRight | ShiftRightUnsigned, _) => up_to(wide_x),
                _ => u32::MAX,
            }
        }
        _ => u32::MAX,
    }
}

impl Folder<'_> {
    pub(super) fn logic(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        let ty = self.type_of(left);
        if left == right {
            return Some(if op == Xor { Operand::zero(ty) } else { left });
        }
        if op == And && ty == Type::I32 && self.ones(left) & self.ones(right) == 0 {
            return Some(Operand::int(0));
        }
        if let Some(constant) = constant_of(right) {
            return self.logic_with_constant(op, left, constant);
        }
        for (this, other) in [(left, right), (right, left)] {
            let Some(Expression::Binary(inner, first, second)) = self.expression(this) else { continue };
            if first != other && second != other {
                continue;
            }
            match (op, inner) {
                (Xor, Xor) => return Some(if first == other { second } else { first }),
                (And, And) | (Or, Or) => return Some(this),
                (And, Or) | (Or, And) => return Some(other),
                _ => {}
            }
        }
        if let Some(truth) = self.interval(op, left, right) {
            return Some(truth);
        }
        if op == And {
            return self.factored(op, left, right);
        }
        self.rotation(left, right, op == Or)
            .or_else(|| self.factored(op, left, right))
            .or_else(|| self.blend(left, right))
    }

    /// `(x >= 48) & (x < 58)` is `x - 48 <u 10`.
    fn interval(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        let tests = [self.as_condition(left)?, self.as_condition(right)?];
        let [first, second] = tests.map(|test| if op == And { test } else { test.negated(Type::I32) });
        let is_worthwhile = op != Xor && self.is_used_once(left) && self.is_used_once(right);
        let (offset, comparison, limit) = implication::both(first, second).filter(|_| is_worthwhile)?;
        let moved = self.by_constant(Add, first.left, offset.into());
        Some(self.by_constant(
            Compare(if op == And { comparison } else { comparison.negated(Type::I32) }),
            moved,
            limit.into(),
        ))
    }

    /// `(a & c) | (b & c)` is `(a | b) & c`, and likewise for a shift by `c`.
    fn factored(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Operand> {
        let Expression::Binary(inner, a, b) = self.expression(left)? else { return None };
        let (c, d) = self.operands(inner, right).filter(|_| self.is_used_once(left) && self.is_used_once(right))?;
        let (first, second, shared) = match inner {
            And | ShiftLeft | ShiftRight | ShiftRightUnsigned if b == d => (a, c, b),
            And if a == c => (b, d, a),
            And if a == d => (b, c, a),
            And if b == c => (a, d, b),
            _ => return None,
        };
        let combined = self.binary(op, first, second);
        Some(self.binary(inner, combined, shared))
    }

    /// `(m & a) | (~m & b)` is `b ^ (m & (a ^ b))`.
    fn blend(&mut self, left: Operand, right: Operand) -> Option<Operand> {
        let both_ways = |(first, second)| [(first, second), (second, first)];
        let (lefts, rights) = (both_ways(self.operands(And, left)?), both_ways(self.operands(And, right)?));
        let pairs = lefts.into_iter().flat_map(|one| rights.into_iter().flat_map(move |two| [(one, two), (two, one)]));
        let ((mask, a), (_, b)) = pairs
            .filter(|_| self.is_used_once(left) && self.is_used_once(right))
            .find(|&((mask, _), (inverse, _))| self.operand_of(UnaryOp::Complement, inverse) == Some(mask))?;
        let differing = self.binary(Xor, a, b);
        let flipped = self.binary(And, mask, differing);
        Some(self.binary(Xor, b, flipped))
    }

    fn logic_with_constant(&mut self, op: BinaryOp, left: Operand, constant: i64) -> Option<Operand> {
        let ty = self.type_of(left);
        let ones = if ty == Type::I32 { i64::from(self.ones(left) as i32) } else { -1 };
        match (op, constant) {
            (Or | Xor, 0) => return Some(left),
            (And, 0) => return Some(Operand::zero(ty)),
            (And, _) if ones & !constant == 0 => return Some(left),
            (Or, _) if ones & !constant == 0 => return Some(integer(ty, constant)),
            (Xor, -1) => return Some(self.unary(UnaryOp::Complement, left)),
            (And, ..0 | 0x1_0000..) if (ones & constant) >> 16 == 0 => {
                return Some(self.by_constant(And, left, ones & constant));
            }
            _ => {}
        }
        match (op, self.expression(left)?) {
            (_, Expression::Binary(inner, operand, earlier @ Operand::Constant(_))) if inner == op => {
                let combined = self.by_constant(op, earlier, constant);
                Some(self.binary(op, operand, combined))
            }
            (And, Expression::Binary(Or | Xor, first, second)) if ty == Type::I32 => {
                let is_masked = |operand| self.ones(operand) & constant as u32 == 0;
                let kept = if is_masked(second) { first } else { Some(second).filter(|_| is_masked(first))? };
                Some(self.by_constant(And, kept, constant))
            }
            (And, Expression::Binary(ShiftRight, operand, Operand::Constant(count)))
                if ty == Type::I32
                    && (constant as u32).leading_zeros() >= count.bits() as u32
                    && self.is_used_once(left) =>
            {
                let shifted = self.binary(ShiftRightUnsigned, operand, count.into());
                Some(self.by_constant(And, shifted, constant))
            }
            (Xor, Expression::Binary(Compare(comparison), first, second))
                if constant == 1 && self.is_used_once(left) =>
            {
                let opposite = Condition { comparison, left: first, right: second }.negated(self.type_of(first));
                Some(self.binary(Compare(opposite.comparison), first, second))
            }
            _ => None,
        }
    }

    /// Recognises two shifts of one word that together rotate it. With a count of 0 they overlap, which only `|` can
    /// bear.
    pub(super) fn rotation(&mut self, left: Operand, right: Operand, may_overlap: bool) -> Option<Operand> {
        let shifts = |up, down| self.operands(ShiftLeft, up).zip(self.operands(ShiftRightUnsigned, down));
        let ((word, up), (other, down)) = shifts(left, right).or_else(|| shifts(right, left))?;
        let negates = |count, other| {
            self.operand_of(UnaryOp::Negate, count) == Some(other)
                || self.operands(Sub, count) == Some((Operand::int(32), other))
        };
        let is_whole = match up.as_int().zip(down.as_int()) {
            Some((up, down)) => up.wrapping_add(down) == 32,
            None => may_overlap && (negates(up, down) || negates(down, up)),
        };
        (word == other && is_whole && self.type_of(word) == Type::I32).then(|| self.binary(RotateRight, word, down))
    }

    pub(super) fn shift(&mut self, op: BinaryOp, left: Operand, count: Operand) -> Option<Operand> {
        let ty = self.type_of(left);
        let width = i64::from(ty.size() * 8);
        if left == Operand::zero(ty) {
            return Some(left);
        }
        if op == ShiftRight && ty == Type::I32 && self.ones(left) >> 31 == 0 {
            return Some(self.binary(ShiftRightUnsigned, left, count));
        }
        let Some(given) = constant_of(count) else {
            if let Some((minuend, subtrahend)) = self.operands(Sub, count)
                && constant_of(minuend).is_some_and(|minuend| minuend % width == 0)
            {
                let negated = self.unary(UnaryOp::Negate, subtrahend);
                return Some(self.binary(op, left, negated));
            }
            let (unmasked, _) = self.with_constant(And, count).filter(|(_, mask)| !mask & (width - 1) == 0)?;
            return Some(self.binary(op, left, unmasked));
        };
        match given & (width - 1) {
            0 => Some(left),
            count if count != given => Some(self.by_constant(op, left, count)),
            count if op == ShiftRightUnsigned && ty == Type::I32 && self.ones(left) >> count == 0 => {
                Some(Operand::int(0))
            }
            count => self.shift_again(op, left, count, width),
        }
    }

    /// Simplifies a shift by a constant of a value that was itself made with a constant.
    fn shift_again(&mut self, op: BinaryOp, left: Operand, count: i64, width: i64) -> Option<Operand> {
        let Expression::Binary(inner, operand, earlier) = self.expression(left)? else { return None };
        let earlier = constant_of(earlier)?;
        let low_bits = |count: i64| (1_u64 << count).wrapping_sub(1) as i64;
        Some(match (inner, op) {
            (RotateRight, RotateRight) => self.by_constant(op, operand, earlier + count),
            (ShiftRight, ShiftRight) => self.by_constant(op, operand, (earlier + count).min(width - 1)),
            _ if inner == op && earlier + count >= width => Operand::zero(self.type_of(left)),
            _ if inner == op => self.by_constant(op, operand, earlier + count),
            (ShiftRight, ShiftRightUnsigned) if count == width - 1 => self.by_constant(op, operand, count),
            (ShiftLeft, ShiftRightUnsigned) if earlier == count => {
                self.by_constant(And, operand, low_bits(width - count))
            }
            (ShiftRight | ShiftRightUnsigned, ShiftLeft) if earlier == count && self.is_used_once(left) => {
                self.by_constant(And, operand, !low_bits(count))
            }
            (ShiftLeft, ShiftRight) if earlier == count && width == 32 && matches!(count, 16 | 24) => {
                self.unary(if count == 16 { UnaryOp::SignExtend16 } else { UnaryOp::SignExtend8 }, operand)
            }
            (Mul, ShiftLeft) if self.is_used_once(left) => self.by_constant(Mul, operand, earlier << count),
            _ => return None,
        })
    }
}
