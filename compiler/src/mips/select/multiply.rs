//! Selects instructions for multiplication and division, which leave their results in HI and LO.

use mipskit_isa::Op;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Held, Selector};
use crate::mips::code::{Fault, Immediate, Kind, Operation, Register};
use crate::scalar::BinaryOp::{self, *};
use crate::tac::wide::as_product;
use crate::tac::{self, Operand};

/// A multiplication by a number that takes more shifts and additions than this is left to `mul`.
const MAX_STEPS: usize = 3;

/// What the multiplier has worked out in the current block.
#[derive(Default)]
pub struct Products {
    /// The operands of which the block wants the upper word of the product, and the instruction for that.
    wanted_whole: FxHashSet<(Op, Operand, Operand)>,
    /// Copies of LO and HI.
    results: FxHashMap<(Op, Operand, Operand), Held>,
}

impl Products {
    /// A result kept across a call would cost more than it saves.
    pub fn forget(&mut self) {
        self.results.clear();
    }
}

/// Makes a larger multiple of `x` from the last one.
#[derive(Clone, Copy)]
enum Step {
    Shift(u32),
    Add,
    Subtract,
    /// Subtracts the last multiple from `x`.
    SubtractFrom,
    Negate,
}

/// Finds the fewest steps from `x` to `factor * x`, if there are at most `limit`.
fn steps_to(factor: i32, limit: usize) -> Option<Vec<Step>> {
    if factor == 1 {
        return Some(Vec::new());
    }
    let rest = limit.checked_sub(1).filter(|_| factor != 0)?;
    let zeros = factor.trailing_zeros();
    let last_steps = [
        (Step::Shift(zeros), factor >> zeros),
        (Step::Shift(zeros), (factor as u32 >> zeros) as i32),
        (Step::Add, factor.wrapping_sub(1)),
        (Step::Subtract, factor.wrapping_add(1)),
        (Step::SubtractFrom, 1_i32.wrapping_sub(factor)),
        (Step::Negate, factor.wrapping_neg()),
    ];
    let ways = last_steps.into_iter().filter(|&(_, before)| before != factor).filter_map(|(step, before)| {
        let mut steps = steps_to(before, rest)?;
        steps.push(step);
        Some(steps)
    });
    ways.min_by_key(Vec::len)
}

fn whole_op(op: BinaryOp) -> Op {
    match op {
        MulHigh => Op::Mult,
        Div | Rem => Op::Div,
        DivUnsigned | RemUnsigned => Op::Divu,
        _ => Op::Multu,
    }
}

impl Selector<'_, '_> {
    pub(super) fn begin_products(&mut self, block: &tac::Block) {
        self.products = Products::default();
        for instruction in block.instructions.iter().filter(|it| it.result.is_some_and(|result| self.uses[result] > 0))
        {
            if let tac::Operation::Binary(op @ (MulHigh | MulHighUnsigned), left, right) = instruction.operation {
                self.products.wanted_whole.extend([(whole_op(op), left, right), (whole_op(op), right, left)]);
            }
        }
    }

    pub(super) fn multiply_or_divide(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Register {
        if op != Mul {
            let both = self.both_results(whole_op(op), left, right);
            return if matches!(op, Div | DivUnsigned) { both.low } else { both.high };
        }
        let value = self.register(left);
        if let Some(steps) =
            right.as_int().and_then(|factor| steps_to(factor, if self.combines { MAX_STEPS } else { 1 }))
        {
            return steps.into_iter().fold(value, |last, step| match step {
                Step::Shift(count) => self.word_with(Op::Sll, last, count as i32),
                Step::Add => self.word(Op::Addu, &[last, value]),
                Step::Subtract => self.word(Op::Subu, &[last, value]),
                Step::SubtractFrom => self.word(Op::Subu, &[value, last]),
                Step::Negate => self.word(Op::Subu, &[Register::ZERO, last]),
            });
        }
        if let Some(whole) =
            [Op::Multu, Op::Mult].into_iter().find(|&op| self.products.wanted_whole.contains(&(op, left, right)))
        {
            return self.both_results(whole, left, right).low;
        }
        let other = self.register(right);
        self.word(Op::Mul, &[value, other])
    }

    /// Reads both LO and HI. A read that nothing uses is removed later.
    fn both_results(&mut self, op: Op, left: Operand, right: Operand) -> Held {
        let divides = matches!(op, Op::Div | Op::Divu);
        let key = if divides { (op, left, right) } else { (op, left.min(right), left.max(right)) };
        if let Some(&both) = self.products.results.get(&key).filter(|_| self.combines) {
            return both;
        }
        let sources = [self.register(left), self.register(right)];
        let may_fault = divides && right.as_int().is_none_or(|divisor| divisor == 0 || divisor == -1);
        let both = if may_fault && self.unit.is_spim() {
            // With three operands it is a pseudo-instruction, which tests the divisor itself.
            Held { low: self.word(op, &sources), high: self.word(Op::Mfhi, &[]) }
        } else {
            self.emit(Operation::Compute(op, Immediate::None), None, &sources);
            if may_fault {
                self.emit(Operation::Trap(Op::Teq, Fault::DivideByZero), None, &[sources[1], Register::ZERO]);
            }
            self.read_hi_and_lo()
        };
        self.products.results.insert(key, both);
        both
    }

    fn read_hi_and_lo(&mut self) -> Held {
        let [low, high] = [Op::Mflo, Op::Mfhi].map(|op| self.compute(Kind::Word, op, &[], Immediate::None));

        Held { low, high }
    }

    /// Translates all that [`crate::tac::wide`] leaves whole: a product of two words, alone or added to a sum.
    pub(super) fn wide_binary(
        &mut self,
        operation: &tac::Operation,
        op: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> Held {
        let definition = |operand: Operand| Some(self.definitions[operand.as_temp()?]?.0);
        let product = |operation: &tac::Operation| as_product(operation, definition, self.source);
        let (sum, (first, second, signed)) =
            match (op, definition(left).and_then(product), definition(right).and_then(product)) {
                (Mul, ..) => (None, product(operation).expect("other products are split")),
                (_, _, Some(product)) => (Some(left), product),
                (Add, Some(product), _) => (Some(right), product),
                _ => return self.wide_difference(left, right),
            };
        if let Some(sum) = sum.map(|sum| self.value(sum)) {
            self.emit(Operation::Compute(Op::Mtlo, Immediate::None), None, &[sum.low]);
            self.emit(Operation::Compute(Op::Mthi, Immediate::None), None, &[sum.high]);
        }
        let [with_sign, without] = match op {
            Mul => [Op::Mult, Op::Multu],
            Add => [Op::Madd, Op::Maddu],
            _ => [Op::Msub, Op::Msubu],
        };
        let sources = [self.register(first), self.register(second)];
        self.emit(Operation::Compute(if signed { with_sign } else { without }, Immediate::None), None, &sources);
        self.read_hi_and_lo()
    }

    fn wide_difference(&mut self, left: Operand, right: Operand) -> Held {
        let (left, right) = (self.value(left), self.value(right));
        let borrow = self.word(Op::Sltu, &[left.low, right.low]);
        let high = self.word(Op::Subu, &[left.high, right.high]);
        Held { low: self.word(Op::Subu, &[left.low, right.low]), high: self.word(Op::Subu, &[high, borrow]) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_make_the_factor() {
        let near_powers = (0..32).flat_map(|power| (-9..=9).map(move |offset| (1_i32 << power).wrapping_add(offset)));
        for factor in near_powers.flat_map(|factor| [factor, factor.wrapping_neg()]) {
            let Some(steps) = steps_to(factor, MAX_STEPS) else { continue };
            let made = steps.into_iter().fold(1_i32, |last, step| match step {
                Step::Shift(count) => last << count,
                Step::Add => last.wrapping_add(1),
                Step::Subtract => last.wrapping_sub(1),
                Step::SubtractFrom => 1_i32.wrapping_sub(last),
                Step::Negate => last.wrapping_neg(),
            });
            assert_eq!(made, factor);
        }
        assert_eq!(
            [8, 7, -7, 10, 12345].map(|factor| Some(steps_to(factor, MAX_STEPS)?.len())),
            [Some(1), Some(2), Some(2), Some(3), None]
        );
    }
}
