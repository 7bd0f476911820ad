//! Finds the loads and stores that translated code need not take through the data cache.
//!
//! A *burst* is a series of accesses through one base register, with no other access among them, such as the saves in a
//! function's prologue. They lie so close that no two of their lines share a set. So their order does not matter, and
//! one that lies between two others no more than a line apart touches no line of its own. It is skipped. When
//! translated code is left in the middle of a burst, Rust makes the accesses so far once more, which changes nothing
//! for those not skipped.
//!
//! ```text
//! sw $s0, 16($sp)     goes through the cache
//! sw $s1, 20($sp)     is skipped
//! sw $ra, 24($sp)     goes through the cache
//! ```

use mipskit_isa::Replacement;

use crate::Cpu;
use crate::blocks::{Graph, Shape};
use crate::semantics::{Kind, MicroOp, kinds};
use crate::timing::{Meter, Side};

/// The offset of each access from the base, with its place in the block.
type Burst = Vec<(i32, usize)>;

fn bursts_of(graph: &Graph, shape: &Shape, meter: &Meter) -> Vec<Burst> {
    let Some(cache) = meter.caches[Side::Data as usize].as_ref().map(|cache| cache.shape) else { return Vec::new() };
    // A profile blames the very access that missed, and random replacement depends on the order of all misses.
    if meter.by_address.is_some() || meter.splits_pairs() || cache.replacement == Replacement::Random {
        return Vec::new();
    }
    let reach = (cache.sets() - 1) * cache.line_bytes / 2;
    let is_simple = |op: MicroOp| {
        let is_plain = matches!(op.kind, kinds!(loads, stores)) && op.kind != Kind::Sc;
        is_plain && !op.is_indexed()
    };
    let (mut bursts, mut base) = (Vec::<Burst>::new(), None);
    for (index, place) in shape.ops().take(shape.length as usize - usize::from(graph.annuls(shape))).enumerate() {
        let (op, instruction) = (graph.ops[place], graph.instructions[place].1);
        let offset = op.immediate as i32;
        match bursts.last_mut() {
            _ if !is_simple(op) => base = base.filter(|_| instruction.op.memory_bytes() == 0),
            Some(burst) if base == Some(op.s) && burst[0].0.abs_diff(offset) <= reach => burst.push((offset, index)),
            _ => {
                bursts.push(vec![(offset, index)]);
                base = Some(op.s);
            }
        }
        base = base.filter(|&slot| instruction.writes().0 >> slot & 1 == 0);
    }
    bursts
}

/// Returns whether the access of each instruction of a block is skipped.
pub(super) fn skipped_accesses(graph: &Graph, shape: &Shape, meter: &Meter) -> Vec<bool> {
    let line_bytes = meter.caches[Side::Data as usize].as_ref().map_or(0, |cache| cache.shape.line_bytes);
    let mut skipped = vec![false; shape.length as usize];
    for mut burst in bursts_of(graph, shape, meter) {
        burst.sort_unstable();
        let mut last_made = burst[0].0;
        for (position, &(offset, index)) in burst.iter().enumerate().skip(1) {
            let is_covered = burst.get(position + 1).is_some_and(|&(next, _)| next.abs_diff(last_made) <= line_bytes);
            skipped[index] = offset == last_made || is_covered;
            if !skipped[index] {
                last_made = offset;
            }
        }
    }
    skipped
}

/// Brings the data cache up to date after translated code was left in the middle of a block. `completed` is the number
/// of the block's instructions that had run.
pub(super) fn catch_up(graph: &Graph, shape: &Shape, completed: usize, cpu: &Cpu, meter: &mut Meter) {
    for burst in bursts_of(graph, shape, meter) {
        let done = burst.partition_point(|&(_, index)| index < completed);
        for &(_, index) in burst[..done].iter().filter(|_| done < burst.len()) {
            let access = graph.ops[shape.ops()][index].data_access(cpu).expect("a burst has only loads and stores");
            meter.access_cache(Side::Data, shape.address_of(index as u32), access.address);
        }
    }
}
