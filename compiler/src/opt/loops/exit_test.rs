//! Rewrites a counted loop's test as one for equality, which a branch makes by itself, and moves the test from a
//! counter that nothing else needs to one that is needed anyway.
//!
//! Words wrap, so each rewrite needs a reason why no wrapping can be seen. One serves often: a pointer that is followed
//! on each trip cannot go all round memory. No loop is assumed to end: C11 6.8.5p6 allows that only for some, and
//! MinCaml for none.
//!
//! ```text
//! do { use *p; p += 4; i += 1 } while i < n   =>   end = p + 4 * (n - i)
//!                                                  do { use *p; p += 4 } while p != end
//! ```

use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::counters::{Counter, EXPANSION, Test, counters, test};
use super::induction::add_counter;
use super::{Shape, prepare, shapes};
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::Linear;
use crate::opt::analysis::{Definitions, Range, implication, ranges};
use crate::opt::edit::Appender;
use crate::program::Location;
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{BlockId, Condition, Function, Instruction, Operand, Operation, Temp, Terminator};

/// A longer stride could step over the unmapped ends of memory.
const MAX_STRIDE: u32 = 1 << 12;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let (definitions, uses) = (Definitions::of(function), function.use_counts());
    let counted = |shape| {
        let counters = counters(function, shape, &definitions);
        Some((shape, test(function, shape, &definitions, &counters)?, counters))
    };
    let loops: Vec<_> = shapes(&flow).filter_map(counted).collect();
    let is_open = |test: &Test| test.trips(&definitions).is_none();
    let open = loops.iter().filter(|(_, test, _)| is_open(test)).map(|(shape, test, _)| (shape.preheader, test));
    let ranges = ranges_on_entry(function, open.collect());
    for &(shape, test, ref counters) in &loops {
        let [start, limit] = ranges.get(&shape.preheader).copied().unwrap_or([Range::ANY; 2]);
        let is_closed = shape.is_closed(function);
        let mut rewriter = Rewriter { function, shape, definitions: &definitions, test, is_closed, start, limit };
        rewriter.rewrite(counters, &uses);
    }
    !loops.is_empty()
}

/// Returns the ranges of each test's start and limit, by its loop's preheader.
fn ranges_on_entry(function: &Function, tests: FxHashMap<BlockId, &Test>) -> FxHashMap<BlockId, [Range; 2]> {
    let mut found = FxHashMap::default();
    if !tests.is_empty() {
        ranges::walk(function, |ranges, block, index| {
            if index == function.blocks[block].instructions.len()
                && let Some(test) = tests.get(&block)
            {
                found.insert(block, [test.counter.start, test.limit].map(|operand| ranges.of(operand)));
            }
        });
    }
    found
}

struct Rewriter<'a> {
    function: &'a mut Function,
    shape: Shape<'a>,
    definitions: &'a Definitions,
    test: Test,
    is_closed: bool,
    start: Range,
    limit: Range,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, counters: &[Counter], uses: &Table<Temp, u32>) {
        let Test { counter, step, tested, offset, .. } = self.test;
        let Some(distance) = self.distance(counters) else { return };
        let own = [counter.current.into(), counter.next, tested];
        let mut inside = 0;
        for block in self.shape.blocks.iter().map(|&block| &self.function.blocks[block]) {
            block.for_each_operand(|operand| inside += u32::from(own.contains(operand)));
        }
        let mut temps: Vec<Temp> = own.iter().filter_map(|operand| operand.as_temp()).collect();
        temps.stable_sort();
        temps.dedup();
        // It takes one use to make each of the other temporaries, one to test and one to go round.
        let is_needed = inside > temps.len() as u32 + 1;
        let is_used_after = temps.iter().map(|&temp| uses[temp]).sum::<u32>() > inside;
        let has_one_exit = self.shape.exits().count() == 1;

        let others = counters.iter().filter(|other| other.current != counter.current && !is_needed);
        let mut replacements = others.filter_map(|&other| Some((other, self.ratio(other, &distance)?)));
        let replacement = replacements.find(|&(_, ratio)| !is_used_after || has_one_exit || ratio == 1);
        let (survivor, ratio) = replacement.unwrap_or((counter, 1));
        let at_latch = self.test.block == self.shape.latch;
        let (left, lead) = match replacement {
            _ if at_latch && (replacement.is_some() || offset == 0) => (survivor.next, step * ratio),
            Some(_) => (survivor.current.into(), 0),
            None => (tested, offset),
        };
        let end = self.expanded(survivor.start).plus(&distance, ratio).offset(lead);
        let only_counts = !is_needed && !is_used_after && replacement.is_none() && at_latch;
        let (left, right) = if only_counts && end.as_constant() != Some(0) {
            // A counter that runs the other way is tested against 0, and so needs no register for its limit.
            let start = self.emit(&distance.clone().offset(step));
            (add_counter(self.function, self.shape, start, Operand::int(step.wrapping_neg())).next, Operand::int(0))
        } else if left == tested && end == self.expanded(self.test.limit) {
            (left, self.test.limit)
        } else {
            (left, self.emit(&end))
        };
        if let Terminator::Branch { condition, .. } = &mut self.function.blocks[self.test.block].terminator {
            *condition = Condition { comparison: [Comparison::Ne, Comparison::Eq][self.test.staying], left, right };
        }
        if replacement.is_none() || !is_used_after {
            return;
        }
        let value = if has_one_exit {
            self.expanded(counter.start).plus(&distance, 1)
        } else {
            let gap = self.emit(&self.expanded(survivor.start).plus(&self.expanded(counter.start), -1));
            Linear::from(Operand::from(survivor.current)).plus(&gap.into(), -1)
        };
        self.assign_at_exits(&value, &temps);
    }

    fn expanded(&self, operand: Operand) -> Linear {
        Linear::expanded(operand, self.definitions, EXPANSION)
    }

    fn emit(&mut self, form: &Linear) -> Operand {
        form.emit(&mut Appender { function: self.function, block: self.shape.preheader })
    }

    /// Returns how far the counter goes from the first trip to the one on which the test fails.
    fn distance(&mut self, counters: &[Counter]) -> Option<Linear> {
        use Comparison::*;
        let Test { step, comparison, limit, .. } = self.test;
        if let Some(trips) = self.test.trips(self.definitions) {
            let distance = i32::try_from(i64::from(trips - 1) * i64::from(step)).ok()?;
            return Some(Linear::default().offset(distance));
        }
        let (sign, stride) = (step.signum(), step.unsigned_abs());
        let is_strict = match (comparison, step > 0) {
            (Ne, _) => return Some(self.test.distance(self.definitions)),
            (Lt | LtU, true) | (Gt | GtU, false) => true,
            (Le | LeU, true) | (Ge | GeU, false) => false,
            _ => return None,
        };
        // If the counter could wrap without failing the test, a stride of a power of two would never fail it.
        let ((least, most), (low, high)) =
            (Range::ANY.bounds(comparison.is_unsigned()), self.limit.bounds(comparison.is_unsigned()));
        let is_far_from_wrapping = (least..=most).contains(&(if step > 0 { high } else { low } + i64::from(step)));
        let cannot_be_endless = self.is_closed && counters.iter().any(|&counter| self.is_followed(counter));
        if !stride.is_power_of_two()
            || stride > MAX_STRIDE
            || !(is_strict && stride == 1 || cannot_be_endless || is_far_from_wrapping)
        {
            return None;
        }
        let mut distance = self.test.distance(self.definitions).offset(if is_strict { 0 } else { sign });
        let is_guarded = self.is_guarded();
        if stride > 1 {
            let rounded = distance.times(sign).offset(stride as i32 - 1);
            distance = if distance.terms.iter().all(|&(_, count)| count % step == 0) {
                Linear { constant: rounded.constant & -(stride as i32), ..rounded }.times(sign)
            } else if !self.shape.is_innermost || self.shape.has_call(self.function) {
                return None;
            } else {
                let sum = self.emit(&rounded);
                let mut before = Appender { function: self.function, block: self.shape.preheader };
                Linear::from(before.binary(BinaryOp::And, sum, Operand::int(-(stride as i32)))).times(sign)
            };
        }
        if is_guarded {
            return Some(distance);
        }
        // The test may fail at once, with the limit far behind. Against 0 it is already as cheap as can be.
        if limit == Operand::int(0) || !self.shape.is_innermost {
            return None;
        }
        let first = self.test.first(self.definitions);
        let (then, otherwise) = (self.emit(&distance.plus(&first, 1)), self.emit(&first));
        let mut before = Appender { function: self.function, block: self.shape.preheader };
        let condition = before.binary(BinaryOp::Compare(comparison), otherwise, limit);
        let last = before.compute(Type::I32, Operation::Select { condition, then, otherwise });
        Some(Linear::from(last).plus(&first, -1))
    }

    /// Tells whether the test is known to hold of the first value, or of the one that would have come before it.
    fn is_guarded(&self) -> bool {
        let Test { counter, step, offset, comparison, limit, .. } = self.test;
        if offset == step && self.start.compare(comparison, self.limit) == Some(true) {
            return true;
        }
        let flow = self.shape.flow;
        let wanted = [0, step].map(|back| self.expanded(counter.start).offset(offset.wrapping_sub(back)));
        let facts = || implication::above(self.function, &flow.cfg, &flow.dominators, self.shape.preheader);
        let holds_of = |left: Operand| {
            let query = Condition { comparison, left, right: limit };
            facts().any(|fact| {
                [query, query.swapped()]
                    .into_iter()
                    .any(|query| implication::decide(fact, query, Type::I32) == Some(true))
            })
        };
        let words = facts()
            .flat_map(|fact| [fact.left, fact.right])
            .filter(|&operand| self.function.type_of(operand) == Type::I32);
        let constants = wanted.iter().filter_map(|form| form.as_constant().map(Operand::int));
        words.filter(|&operand| wanted.contains(&self.expanded(operand))).chain(constants).any(holds_of)
    }

    /// Returns how many times as fast the other counter runs, if it comes to its last value only on the last trip.
    fn ratio(&self, other: Counter, distance: &Linear) -> Option<i32> {
        let stride =
            other.step.as_int().filter(|&stride| stride != 0 && stride.checked_rem(self.test.step) == Some(0))?;
        let ratio = stride.checked_div(self.test.step)?;
        let is_short = distance.as_constant().is_some_and(|distance| distance.checked_mul(ratio).is_some())
            || self.test.comparison != Comparison::Ne && self.is_narrow(ratio);
        let cannot_wrap = || self.is_followed(other) && (self.is_closed || self.indexes_from_constant(other, ratio));
        (ratio % 2 != 0 || is_short || cannot_wrap()).then_some(ratio)
    }

    /// Tells whether the counter is a pointer that moves in short strides, and through which each trip loads or stores.
    fn is_followed(&self, pointer: Counter) -> bool {
        let follows = |instruction: &Instruction| match instruction.operation {
            Operation::Load { address, .. } | Operation::Store { address, .. } => {
                address.base == pointer.current.into()
            }
            _ => false,
        };
        let mut always_run = self.shape.blocks.iter().filter(|&&block| self.shape.runs_each_trip(block));
        pointer.step.as_int().is_some_and(|stride| (1..=MAX_STRIDE).contains(&stride.unsigned_abs()))
            && always_run.any(|&block| self.function.blocks[block].instructions.iter().any(follows))
    }

    /// Tells whether the start and the limit lie so close that their distance can be multiplied by `ratio`.
    fn is_narrow(&self, ratio: i32) -> bool {
        let (low, high) = self.start.union(self.limit).bounds(self.test.comparison.is_unsigned());
        let margin = i64::from(self.test.offset.unsigned_abs()) + i64::from(MAX_STRIDE);
        (high - low + margin).checked_mul(ratio.into()).is_some_and(|distance| i32::try_from(distance).is_ok())
    }

    /// Tells whether the pointer is an array plus the counter, and the limit is a small index. The first index lies
    /// within the array, so the two are less than all memory apart.
    fn indexes_from_constant(&self, pointer: Counter, ratio: i32) -> bool {
        let array = self.expanded(pointer.start).plus(&self.expanded(self.test.counter.start), ratio.wrapping_neg());
        let is_small = |constant: i32| constant.unsigned_abs() < 1 << 16;
        self.test.limit.as_int().is_some_and(is_small)
            && is_small(array.constant)
            && matches!(array.terms[..], [(_, 1)])
    }

    /// After the loop, the tested counter has this value, and the sums of it and a constant follow from that.
    fn assign_at_exits(&mut self, value: &Linear, temps: &[Temp]) {
        for (_, block) in self.shape.exits() {
            let rest = std::mem::take(&mut self.function.blocks[block].instructions);
            let value = value.emit(&mut Appender { function: self.function, block });
            let assign = |&temp: &Temp| {
                let offset = Operand::int(self.definitions.split_constant(temp.into()).1);
                Instruction::assign(temp, Operation::Binary(BinaryOp::Add, value, offset), Location::NONE)
            };
            self.function.blocks[block].instructions.extend(temps.iter().map(assign).chain(rest));
        }
    }
}
