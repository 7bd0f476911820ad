//! Prepares a function for allocation, so that no allocator needs a special case.
//!
//! A value that may be read before it is written gets a definition. And wherever very many values are live at once, the
//! least used are *pre-spilled*: they are spilled everywhere before any allocator starts.

use std::collections::BTreeMap;

use mipskit_sort::StableSort;

use super::Job;
use super::liveness::{LiveSet, Liveness, value_written, values_read};
use super::spilling::{self, Backing};
use crate::graph::Cfg;
use crate::ids::Table;
use crate::mips::code::{Constant, Function, Instruction, Kind, Register};
use crate::program::Location;
use crate::scalar::Value;

/// The most values that may be live at once. Far beyond the number of registers, nearly all values end up in memory
/// anyway, and sending them there at once keeps every allocator's time in proportion to the code.
const MAX_LIVE_VALUES: usize = 128;

/// The pre-spilled values, each with the slot or constant that backs it.
pub type PreSpilled = BTreeMap<Register, Backing>;

/// Pre-spills where the pressure is too high, gives every value a definition, and computes the job's liveness.
pub fn run(job: &mut Job) -> PreSpilled {
    let mut pre_spilled = PreSpilled::new();
    let mut evict = |job: &mut Job, values: Vec<Register>| {
        let backing = spilling::spill_groups(job, values.iter().map(|&value| (value, value)));
        pre_spilled.extend(values.into_iter().filter_map(|value| Some((value, backing[value]?))));
    };
    let (liveness, given_up) = Liveness::trace(job.function, job.function.virtual_registers(), MAX_LIVE_VALUES as u32);
    job.liveness = liveness;
    if !given_up.is_empty() {
        let (_, sparsest) = Liveness::trace(job.function, densest_first(job.function), MAX_LIVE_VALUES as u32);
        evict(job, sparsest);
    }
    define_the_undefined(job);
    let spilled = excess_within_blocks(job);
    if !spilled.is_empty() {
        evict(job, spilled);
    }
    pre_spilled
}

/// Orders the values by how often they are read or written for each block that they span, the highest first.
fn densest_first(function: &Function) -> impl Iterator<Item = Register> + use<> {
    let mut usage = Table::filled((0.0, u32::MAX, 0), function.registers.len());
    for (position, &id) in (0..).zip(Cfg::of(function).reverse_postorder()) {
        let block = &function.blocks[id];
        for value in block.instructions.iter().flat_map(|it| values_read(it).chain(value_written(it))) {
            let (weight, first, _) = usage[value];
            usage[value] = (weight + block.frequency, position.min(first), position);
        }
    }
    let density = |value: Register| usage[value].0 / (1 + usage[value].2.saturating_sub(usage[value].1)) as f32;
    let mut values: Vec<_> = function.virtual_registers().collect();
    values.stable_sort_by(|&first, &second| density(second).total_cmp(&density(first)));
    values.into_iter()
}

/// Sets to zero, at the function's entry, each value that may be read before it is written.
fn define_the_undefined(job: &mut Job) {
    let zeroes: Vec<_> = (job.liveness.live_in(Function::ENTRY).iter())
        .map(|&value| Instruction::constant(value, zero(job.function.kind(value)), Location::NONE))
        .collect();
    if !zeroes.is_empty() {
        job.function.blocks[Function::ENTRY].instructions.splice(1..1, zeroes);
        job.liveness = Liveness::of(job.function);
    }
}

pub fn zero(kind: Kind) -> Constant {
    match kind {
        Kind::Word => Constant::Integer(0),
        Kind::Single => Constant::Float(Value::F32(0)),
        Kind::Double => Constant::Float(Value::F64(0)),
    }
}

/// Returns enough values to spill that no point inside a long block has too many live. At such a point, it picks the
/// half whose next reads are furthest away.
fn excess_within_blocks(job: &Job) -> Vec<Register> {
    let mut excess = Vec::new();
    let mut live = LiveSet::new(job.function);
    let mut next_read = Table::filled(usize::MAX, job.function.registers.len());
    for (id, block) in job.function.blocks.iter().filter(|(_, block)| block.instructions.len() > MAX_LIVE_VALUES) {
        live.reset(job.liveness.live_out(id));
        live.values().iter().for_each(|&value| next_read[value] = usize::MAX);
        for (index, instruction) in block.instructions.iter().enumerate().rev() {
            live.step_back(instruction);
            values_read(instruction).for_each(|value| next_read[value] = index);
            if live.values().len() > 2 * MAX_LIVE_VALUES {
                let mut values = live.values().to_vec();
                values.stable_sort_by_key(|&value| next_read[value]);
                excess.extend(values.drain(MAX_LIVE_VALUES..));
                live.reset(&values);
            }
        }
    }
    excess
}
