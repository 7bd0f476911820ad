//! A loop's counters, which change by the same step on every trip, and the tests of them by which it ends.

use super::Shape;
use crate::opt::analysis::Linear;
use crate::opt::analysis::{Definitions, Expression, implication};
use crate::opt::edit::Appender;
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{BlockId, Condition, Function, Operand, Temp};

#[derive(Clone, Copy)]
pub struct Counter {
    /// A parameter of the header.
    pub current: Temp,
    pub next: Operand,
    pub start: Operand,
    /// The step is the same on every trip.
    pub step: Operand,
}

pub fn counters(function: &Function, shape: Shape, definitions: &Definitions) -> Vec<Counter> {
    let counter = |(place, &current): (usize, &Temp)| {
        let (start, next) = shape.arguments(function, place);
        let Expression::Binary(BinaryOp::Add, left, right) = definitions.expression(next)? else { return None };
        let step = if left == current.into() { right } else { Some(left).filter(|_| right == current.into())? };
        let is_counter = function.temps[current].ty == Type::I32 && !shape.contains(definitions.block(step));
        is_counter.then_some(Counter { current, next, start, step })
    };
    function.blocks[shape.header].parameters.iter().enumerate().filter_map(counter).collect()
}

/// A branch, made once in each trip, that stays in the loop while `counter + offset` compares so with the limit.
#[derive(Clone, Copy)]
pub struct Test {
    pub block: BlockId,
    /// The index of the edge that stays.
    pub staying: usize,
    pub counter: Counter,
    pub step: i32,
    pub tested: Operand,
    pub offset: i32,
    pub comparison: Comparison,
    pub limit: Operand,
}

/// Finds the last such test of a counter with a constant step.
pub fn test(function: &Function, shape: Shape, definitions: &Definitions, counters: &[Counter]) -> Option<Test> {
    let at = |block: BlockId| {
        let &[first, second] = shape.flow.cfg.successors(block) else { return None };
        let staying =
            Some(usize::from(shape.contains(second))).filter(|_| shape.contains(first) != shape.contains(second))?;
        let condition = implication::on_edge(function, block, staying)?;
        [condition, condition.swapped()].into_iter().find_map(|Condition { comparison, left, right }| {
            let (base, offset) = definitions.split_constant(left);
            let &counter = counters.iter().find(|counter| base == counter.current.into())?;
            let step = counter.step.as_int().filter(|&step| step != 0 && !shape.contains(definitions.block(right)))?;
            Some(Test { block, staying, counter, step, tested: left, offset, comparison, limit: right })
        })
    };
    shape.blocks.iter().rev().copied().filter(|&block| shape.runs_each_trip(block)).find_map(at)
}

impl Test {
    /// Returns the value that is tested on the first trip.
    pub fn first(&self, definitions: &Definitions) -> Linear {
        Linear::expanded(self.counter.start, definitions, EXPANSION).offset(self.offset)
    }

    /// Returns how far the limit is from the first value.
    pub fn distance(&self, definitions: &Definitions) -> Linear {
        Linear::expanded(self.limit, definitions, EXPANSION).plus(&self.first(definitions), -1)
    }

    /// Appends code that finds how many trips follow the first. The test must be for inequality.
    pub fn emit_repeats(&self, out: &mut Appender, definitions: &Definitions) -> Operand {
        let distance = self.distance(definitions).times(self.step.signum()).emit(out);
        let (stride, shift) = (self.step.unsigned_abs(), self.step.trailing_zeros());
        // The division is exact, so it is a multiplication by the inverse. Each round doubles that one's right bits.
        let odd = stride >> shift;
        let inverse = (0..4).fold(odd, |it, _| it.wrapping_mul(2u32.wrapping_sub(odd.wrapping_mul(it))));
        let scaled = out.binary(BinaryOp::Mul, distance, Operand::int(inverse as i32));
        out.binary(BinaryOp::ShiftRightUnsigned, scaled, Operand::int(shift as i32))
    }

    /// Returns how often the test is made, unless the loop ends elsewhere, if that is a constant.
    pub fn trips(&self, definitions: &Definitions) -> Option<u32> {
        use Comparison::*;
        let step = i64::from(self.step);
        if self.comparison == Ne {
            let distance = i64::from(self.distance(definitions).as_constant()?);
            return u32::try_from(distance / step).ok().filter(|_| distance % step == 0)?.checked_add(1);
        }
        // No object wraps round the end of memory, so addresses in one compare as their offsets do.
        let ((base, start), (limit_base, limit)) =
            (definitions.split_constant(self.counter.start), definitions.split_constant(self.limit));
        let is_address = base != Operand::int(0);
        let is_near = |offset: i32| offset.unsigned_abs() < 1 << 16;
        if base != limit_base
            || base.as_temp().is_some()
            || is_address
                && !(is_near(self.step) && [start, limit].into_iter().all(|at| (-1 << 12..1 << 28).contains(&at)))
        {
            return None;
        }
        let is_unsigned = self.comparison.is_unsigned() && !is_address;
        let number = |word: i32| if is_unsigned { i64::from(word as u32) } else { i64::from(word) };
        let first = number(start.wrapping_add(self.offset));
        let room = match (self.comparison, step > 0) {
            (Lt | LtU, true) => number(limit) - first,
            (Le | LeU, true) => number(limit) - first + 1,
            (Gt | GtU, false) => first - number(limit),
            (Ge | GeU, false) => first - number(limit) + 1,
            _ => return None,
        };
        let repeats = (room.max(0) as u64).div_ceil(step.unsigned_abs()) as i64;
        let last = first + repeats * step;
        u32::try_from(repeats + 1).ok().filter(|_| number(last as i32) == last)
    }
}

/// This many levels of a definition are written out, so that terms can cancel.
pub const EXPANSION: u32 = 4;
