//! Strength reduction (Allen, Cocke and Kennedy, "Reduction of Operator Strength"): a product or an address that is a
//! linear function of a counter becomes a counter of its own. Addresses that differ by a constant share one.
//!
//! ```text
//! loop: use *(a + 4 * i); i += 1   =>   p = a + 4 * i; loop: use *p; p += 4; i += 1
//! ```

use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::counters::{Counter, counters};
use super::{Shape, prepare, shapes};
use crate::ids::{Id, Table};
use crate::opt::Context;
use crate::opt::analysis::Linear;
use crate::opt::analysis::{Definitions, Expression};
use crate::opt::edit::Appender;
use crate::scalar::{BinaryOp, Type};
use crate::tac::references::WordTypes;
use crate::tac::{BlockId, Function, Likelihood, Operand, Operation, Temp};

/// Each new counter holds a register all through the loop, so one that calls or has inner loops gets only a few.
const FEW_COUNTERS: usize = 3;
const MAX_COUNTERS: usize = 12;
/// A counter costs an instruction on every trip, so it must save about as much.
const MIN_GAIN: f32 = 0.9;
const MAX_TERMS: usize = 6;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let frequency = Likelihood::of(function, &flow).frequency;
    let mut definitions = Definitions::of(function);
    let (types, uses, count) = (WordTypes::of(function), function.use_counts(), function.temps.len());
    for shape in shapes(&flow) {
        let (counters, has_call) = (counters(function, shape, &definitions), shape.has_call(function));
        if !counters.is_empty() {
            let room = if has_call || !shape.is_innermost { FEW_COUNTERS } else { MAX_COUNTERS };
            let forms =
                counters.iter().map(|counter| (counter.current, Operand::from(counter.current).into())).collect();
            let first_new = function.temps.len();
            let addresses = reducible_addresses(function, shape, &types, &uses);
            Reducer { function, shape, definitions: &definitions, frequency: &frequency, counters, forms, room }
                .reduce(&addresses);
            // Only the loops around this one will ask, and to them any block within it will do.
            (first_new..function.temps.len()).for_each(|temp| definitions.place(Temp::new(temp), shape.header));
        }
    }
    function.temps.len() > count
}

/// Returns the addresses that may become counters. Such a counter is a [stray address](crate::tac::references), so one
/// into the collected heap must be finished with before any call.
fn reducible_addresses(
    function: &Function,
    shape: Shape,
    types: &WordTypes,
    uses: &Table<Temp, u32>,
) -> FxHashSet<Temp> {
    let mut addresses = FxHashSet::default();
    for instruction in shape.instructions(function) {
        if let Operation::Load { address, .. } | Operation::Store { address, .. } = instruction.operation {
            addresses.extend(address.base.as_temp());
        }
    }
    if addresses.iter().any(|&address| !types.is_plain(address)) {
        let mut inside: FxHashMap<Operand, u32> = FxHashMap::default();
        for &block in shape.blocks {
            function.blocks[block].for_each_operand(|&operand| *inside.entry(operand).or_default() += 1);
        }
        addresses.retain(|&address| types.is_plain(address) || uses.get(address) == inside.get(&address.into()));
    }
    // The first addresses of inner loops are addresses too.
    for edge in shape.blocks.iter().flat_map(|&block| function.blocks[block].terminator.edges()) {
        if edge.target != shape.header && shape.flow.loops.is_header(edge.target) {
            addresses.extend(edge.arguments.iter().filter_map(|argument| argument.as_temp()));
        }
    }
    if shape.has_call(function) {
        addresses.retain(|&address| types.is_plain(address));
    }
    addresses
}

struct Reducer<'a> {
    function: &'a mut Function,
    shape: Shape<'a>,
    definitions: &'a Definitions,
    frequency: &'a Table<BlockId, f32>,
    counters: Vec<Counter>,
    /// The temporaries that are sums of counters and invariants.
    forms: FxHashMap<Temp, Linear>,
    room: usize,
}

/// The instructions whose results are one new counter, plus a constant.
struct Family {
    form: Linear,
    members: Vec<(BlockId, usize, i32)>,
    gain: f32,
}

impl Reducer<'_> {
    fn reduce(&mut self, addresses: &FxHashSet<Temp>) {
        let shape = self.shape;
        let mut families: Vec<Family> = Vec::new();
        let mut products = Vec::new();
        for &block in shape.blocks.iter().filter(|&&block| shape.flow.loops.innermost(block) == Some(shape.id)) {
            let share = self.frequency[block] / self.frequency[shape.header];
            for index in 0..self.function.blocks[block].instructions.len() {
                let instruction = &self.function.blocks[block].instructions[index];
                let (Some(result), Some(expression)) = (instruction.result, Expression::of(&instruction.operation))
                else {
                    continue;
                };
                let is_product = matches!(expression, Expression::Binary(BinaryOp::Mul, _, factor) if factor.as_int().is_none_or(|factor| factor.count_ones() > 1))
                    && 3.0 * share >= MIN_GAIN;
                let form = Linear::of(expression, |operand| self.form(operand))
                    .or_else(|| self.product(expression, block, index).filter(|_| is_product));
                let Some(form) = form.filter(|form| form.terms.len() <= MAX_TERMS && self.varies(form)) else {
                    continue;
                };
                if addresses.contains(&result) {
                    self.join(&mut families, &form, (block, index), share);
                } else if is_product && form.terms.iter().any(|&(_, count)| count != 1) {
                    products.push(Family { form: form.clone(), members: vec![(block, index, 0)], gain: share });
                }
                self.forms.insert(result, form);
            }
        }
        families.retain(|family| family.gain >= MIN_GAIN);
        families.stable_sort_by(|first, second| second.gain.total_cmp(&first.gain));
        // A product that only feeds addresses is no longer used, and its counter goes with it.
        for family in families.into_iter().take(self.room).chain(products.into_iter().take(self.room)) {
            let counter = self.counter(&family.form, Operand::int(1));
            for (block, index, offset) in family.members {
                self.function.blocks[block].instructions[index].operation =
                    Operation::Binary(BinaryOp::Add, counter.into(), Operand::int(offset));
            }
        }
    }

    fn form(&self, operand: Operand) -> Option<Linear> {
        match operand.as_temp().and_then(|temp| self.forms.get(&temp)) {
            Some(form) => Some(form.clone()),
            None => self.is_invariant(operand).then(|| operand.into()),
        }
    }

    fn is_invariant(&self, operand: Operand) -> bool {
        self.function.type_of(operand) == Type::I32 && !self.shape.contains(self.definitions.block(operand))
    }

    fn counters_in(&self, form: &Linear) -> impl Iterator<Item = (Counter, i32)> {
        self.counters
            .iter()
            .map(|&counter| (counter, form.factor(counter.current.into())))
            .filter(|&(_, factor)| factor != 0)
    }

    fn varies(&self, form: &Linear) -> bool {
        self.counters_in(form).next().is_some()
    }

    /// Gives a counter of its own to the product of a counter and an invariant.
    fn product(&mut self, expression: Expression, block: BlockId, index: usize) -> Option<Linear> {
        let Expression::Binary(BinaryOp::Mul, left, right) = expression else { return None };
        let (varying, factor) = if self.is_invariant(right) { (left, right) } else { (right, left) };
        let form = self.form(varying).filter(|form| self.varies(form) && self.is_invariant(factor))?;
        if self.frequency[block] * 3.0 < MIN_GAIN * self.frequency[self.shape.header]
            || self.counters.len() > 2 * MAX_COUNTERS
        {
            return None;
        }
        let counter = self.counter(&form, factor);
        self.function.blocks[block].instructions[index].operation = Operation::Copy(counter.into());
        Some(Operand::from(counter).into())
    }

    fn join(&self, families: &mut Vec<Family>, form: &Linear, (block, index): (BlockId, usize), share: f32) {
        if matches!(form.terms[..], [(_, 1)]) {
            return;
        }
        let is_scaled = self.counters_in(form).any(|(_, factor)| factor != 1);
        let gain = share * (f32::from(u8::from(is_scaled)) + (form.terms.len() as f32 - 1.0).clamp(0.0, 2.0));
        let offset = |family: &Family| form.constant.wrapping_sub(family.form.constant);
        let is_full = families.len() > 4 * MAX_COUNTERS;
        match families
            .iter_mut()
            .find(|family| family.form.terms == form.terms && offset(family).unsigned_abs() < 0x4000)
        {
            Some(family) => {
                family.members.push((block, index, offset(family)));
                family.gain += gain;
            }
            None if is_full => {}
            None => families.push(Family { form: form.clone(), members: vec![(block, index, 0)], gain }),
        }
    }

    /// Adds a counter that is always `form * factor`.
    fn counter(&mut self, form: &Linear, factor: Operand) -> Temp {
        let (mut start, mut step) = (form.clone(), Linear::default());
        for (counter, count) in self.counters_in(form) {
            start = start
                .plus(&Operand::from(counter.current).into(), count.wrapping_neg())
                .plus(&counter.start.into(), count);
            step = step.plus(&counter.step.into(), count);
        }
        let mut before = Appender { function: self.function, block: self.shape.preheader };
        let [start, step] = [start, step].map(|form| {
            let sum = form.emit(&mut before);
            before.binary(BinaryOp::Mul, sum, factor)
        });
        let counter = add_counter(self.function, self.shape, start, step);
        self.counters.push(counter);
        counter.current
    }
}

pub fn add_counter(function: &mut Function, shape: Shape, start: Operand, step: Operand) -> Counter {
    let current = function.new_temp(Type::I32);
    let next = Appender { function, block: shape.latch }.binary(BinaryOp::Add, current.into(), step);
    function.blocks[shape.header].parameters.push(current);
    shape.entry_edge(function).arguments.push(start);
    function.blocks[shape.latch].terminator.edges_mut()[shape.back_edge()].arguments.push(next);
    Counter { current, next, start, step }
}
