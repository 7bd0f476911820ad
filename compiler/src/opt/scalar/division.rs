//! Division by a constant, as a multiplication by its reciprocal (Granlund and Montgomery, "Division by Invariant
//! Integers using Multiplication"). The fewer bits the dividend has, the shorter the sequence.
//!
//! ```text
//! x /u 10   =>   high word of (x * 0xcccccccd) >> 3
//! ```

use rustc_hash::FxHashMap;

use super::fold::{self, Folder, constant_of};
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Expression, Range, ranges};
use crate::scalar::BinaryOp::{self, *};
use crate::scalar::{Comparison, Type, UnaryOp};
use crate::tac::{Condition, Function, Operand, Operation, Temp, Terminator};

pub fn of_words(function: &mut Function, context: &Context) -> bool {
    if !divides(function, Type::I32) {
        return false;
    }
    let mut dividends = FxHashMap::default();
    ranges::walk(function, |ranges, block, index| {
        if let Some(instruction) = function.blocks[block].instructions.get(index)
            && let Some((_, dividend, _)) = as_division(&instruction.operation)
        {
            dividends.insert(instruction.result, ranges.of(dividend));
        }
    });
    let tested = only_tested(function);
    fold::rewrite(function, context, |folder, expression, result| {
        if let Some(test) = tested[result].then(|| is_indivisible(folder, expression)).flatten() {
            return Some(test);
        }
        let range = dividends.get(&Some(result)).unwrap_or(&Range::ANY);
        expand(folder, expression, Type::I32, range.bounds(true).1 as u64)
    })
}

/// Finds the temporaries that are only ever compared with 0.
fn only_tested(function: &Function) -> Table<Temp, bool> {
    let mut other_uses = function.use_counts();
    for block in function.blocks.values() {
        let computed = block.instructions.iter().filter_map(|instruction| match instruction.operation {
            Operation::Binary(Compare(comparison), left, right) => Some(Condition { comparison, left, right }),
            _ => None,
        });
        let branched = if let Terminator::Branch { condition, .. } = block.terminator { Some(condition) } else { None };
        for Condition { comparison, left, right } in computed.chain(branched) {
            if let (Comparison::Eq | Comparison::Ne, Operand::Temp(temp), Some(0)) = (comparison, left, right.as_int())
            {
                other_uses[temp] -= 1;
            }
        }
    }
    other_uses.into_values().map(|uses| uses == 0).collect()
}

/// Multiplying by the inverse of an odd divisor takes just its multiples to the smallest words (Warren, "Hacker's
/// Delight", section 10-17). Gives 1 if the remainder is not 0.
fn is_indivisible(folder: &mut Folder, expression: Expression) -> Option<Operand> {
    let Expression::Binary(op @ (Rem | RemUnsigned), dividend, divisor) = expression else { return None };
    let divisor = divisor.as_int().filter(|&divisor| divisor > 0 && divisor.count_ones() > 1)? as u32;
    let (twos, odd) = (divisor.trailing_zeros(), divisor >> divisor.trailing_zeros());
    // Each of Newton's steps doubles the bits that are right.
    let inverse = (0..4).fold(odd, |guess, _| guess.wrapping_mul(2_u32.wrapping_sub(odd.wrapping_mul(guess))));
    let bias = if op == Rem { (i32::MAX as u32 / odd) >> twos << twos } else { 0 };
    let largest = if op == Rem { (2 * bias) >> twos } else { u32::MAX / divisor };
    let product = folder.by_constant(Mul, dividend, inverse.into());
    let biased = folder.by_constant(Add, product, bias.into());
    let rotated = folder.by_constant(RotateRight, biased, twos.into());
    Some(folder.by_constant(Compare(Comparison::GtU), rotated, largest.into()))
}

/// Expands 64-bit divisions. This must run before 64-bit values are split, which turns their divisions into calls.
pub fn of_pairs(function: &mut Function, context: &Context) -> bool {
    divides(function, Type::I64)
        && fold::rewrite(function, context, |folder, expression, _| expand(folder, expression, Type::I64, u64::MAX))
}

fn as_division(operation: &Operation) -> Option<(BinaryOp, Operand, i64)> {
    let Operation::Binary(op, dividend, divisor) = *operation else { return None };
    constant_of(divisor)
        .filter(|divisor| op.is_division() && !(-1..=1).contains(divisor))
        .map(|divisor| (op, dividend, divisor))
}

fn divides(function: &Function, ty: Type) -> bool {
    let mut divisions = function.instructions().filter_map(|instruction| as_division(&instruction.operation));
    divisions.any(|(_, dividend, _)| function.type_of(dividend) == ty)
}

/// `largest` bounds the dividend as an unsigned number.
fn expand(folder: &mut Folder, expression: Expression, ty: Type, largest: u64) -> Option<Operand> {
    let (op, dividend, divisor) =
        as_division(&expression.into()).filter(|(_, dividend, _)| folder.type_of(*dividend) == ty)?;
    let mut division = Division { folder, width: ty.size() * 8 };
    let quotient = match op {
        Div | Rem => division.signed(dividend, divisor),
        _ => {
            let divisor = divisor as u64 & u64::MAX >> (64 - division.width);
            Some(divisor)
                .filter(|divisor| !divisor.is_power_of_two())
                .map(|divisor| division.unsigned(dividend, divisor, largest))?
        }
    };
    if matches!(op, Div | DivUnsigned) {
        return Some(quotient);
    }
    let multiple = folder.by_constant(Mul, quotient, divisor);
    Some(folder.binary(Sub, dividend, multiple))
}

/// Finds the least `(m, shift)`, with a shift of at least `least`, for which `n * m >> shift` is `n / divisor` up to
/// `largest`.
fn reciprocal(divisor: u64, largest: u64, least: u32) -> (u128, u32) {
    let divisor = u128::from(divisor);
    let suits = |shift: u32| {
        let multiplier = (1_u128 << shift).div_ceil(divisor);
        let excess = multiplier * divisor - (1 << shift);
        (excess * u128::from(largest) < 1 << shift).then_some((multiplier, shift))
    };
    (least..128).find_map(suits).expect("the bits of the dividend and the divisor together are enough")
}

struct Division<'a, 'b> {
    folder: &'a mut Folder<'b>,
    width: u32,
}

impl Division<'_, '_> {
    fn unsigned(&mut self, dividend: Operand, divisor: u64, largest: u64) -> Operand {
        if divisor > largest / 2 {
            let truth = self.folder.by_constant(Compare(Comparison::GeU), dividend, divisor as i64);
            return if self.width == 32 {
                truth
            } else {
                self.folder.unary(UnaryOp::ConvertUnsigned(Type::I64), truth)
            };
        }
        let (multiplier, shift) = reciprocal(divisor, largest, self.width);
        if multiplier >> self.width == 0 {
            let high = self.high_product(dividend, multiplier as u64);
            return self.shifted(ShiftRightUnsigned, high, shift - self.width);
        }
        let twos = divisor.trailing_zeros();
        if twos > 0 {
            let halved = self.shifted(ShiftRightUnsigned, dividend, twos);
            return self.unsigned(halved, divisor >> twos, largest >> twos);
        }
        // The multiplier has one bit too many. Its top bit adds the dividend, by halves lest the sum overflow.
        let high = self.high_product(dividend, multiplier as u64);
        let difference = self.folder.binary(Sub, dividend, high);
        let half = self.shifted(ShiftRightUnsigned, difference, 1);
        let mean = self.folder.binary(Add, half, high);
        self.shifted(ShiftRightUnsigned, mean, shift - self.width - 1)
    }

    fn signed(&mut self, dividend: Operand, divisor: i64) -> Operand {
        let magnitude = divisor.unsigned_abs();
        let sign = self.shifted(ShiftRight, dividend, self.width - 1);
        let quotient = if magnitude.is_power_of_two() {
            let bias = self.shifted(ShiftRightUnsigned, sign, self.width - magnitude.ilog2());
            let biased = self.folder.binary(Add, dividend, bias);
            self.shifted(ShiftRight, biased, magnitude.ilog2())
        } else if self.width == 32 {
            let (multiplier, shift) = reciprocal(magnitude, 1 << 31, 32);
            let mut high = self.folder.by_constant(MulHigh, dividend, multiplier as i64);
            if multiplier >> 31 != 0 {
                high = self.folder.binary(Add, high, dividend);
            }
            let floor = self.shifted(ShiftRight, high, shift - 32);
            self.folder.binary(Sub, floor, sign)
        } else {
            let absolute = self.negated_if(dividend, sign);
            let quotient = self.unsigned(absolute, magnitude, 1 << 63);
            self.negated_if(quotient, sign)
        };
        if divisor < 0 { self.folder.unary(UnaryOp::Negate, quotient) } else { quotient }
    }

    /// Negates the value if `sign` is -1, and leaves it if `sign` is 0.
    fn negated_if(&mut self, value: Operand, sign: Operand) -> Operand {
        let flipped = self.folder.binary(Xor, value, sign);
        self.folder.binary(Sub, flipped, sign)
    }

    fn shifted(&mut self, op: BinaryOp, value: Operand, count: u32) -> Operand {
        self.folder.by_constant(op, value, count.into())
    }

    /// Computes the upper half of the full unsigned product. For 64 bits that takes long multiplication.
    fn high_product(&mut self, value: Operand, multiplier: u64) -> Operand {
        const WORD: i64 = 0xffff_ffff;
        if self.width == 32 {
            return self.folder.by_constant(MulHighUnsigned, value, multiplier as i64);
        }
        let (low, high) = (self.folder.by_constant(And, value, WORD), self.shifted(ShiftRightUnsigned, value, 32));
        let (low_digit, high_digit) = (multiplier as i64 & WORD, (multiplier >> 32) as i64);
        let first = self.folder.by_constant(Mul, low, low_digit);
        let carry = self.shifted(ShiftRightUnsigned, first, 32);
        let second = self.multiply_add(high, low_digit, carry);
        let kept = self.folder.by_constant(And, second, WORD);
        let third = self.multiply_add(low, high_digit, kept);
        let carries = [second, third].map(|partial| self.shifted(ShiftRightUnsigned, partial, 32));
        let carry = self.folder.binary(Add, carries[0], carries[1]);
        self.multiply_add(high, high_digit, carry)
    }

    fn multiply_add(&mut self, value: Operand, digit: i64, addend: Operand) -> Operand {
        let product = self.folder.by_constant(Mul, value, digit);
        self.folder.binary(Add, addend, product)
    }
}
