//! Finds which registers each operation of a block reads and writes, and drops the results that nothing can see.
//!
//! Translated code may be left before any operation that can fail. Every register can be seen there, and at the branch.
//!
//! ```text
//! addu $t0, $a0, $a1
//! subu $t0, $a0, $a1      =>      subu $t0, $a0, $a1
//! ```

use crate::blocks::{Graph, Shape};
use crate::cpu::{DISCARD, HI, LO, Slot, ZERO};
use crate::semantics::{Kind, MicroOp, kinds, written_by};

/// A set of slots, with a bit for each.
pub(super) type Slots = u128;

pub(super) const fn bit(slot: Slot) -> Slots {
    1 << slot
}

pub(super) fn members(mut slots: Slots) -> impl Iterator<Item = Slot> {
    std::iter::from_fn(move || {
        let lowest = (slots != 0).then(|| slots.trailing_zeros() as Slot);
        slots &= slots.wrapping_sub(1);
        lowest
    })
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    pub reads: Slots,
    pub writes: Slots,
    /// The slots whose values just after the operation nothing can see.
    pub dead: Slots,
}

pub(super) fn cannot_fail(op: MicroOp) -> bool {
    matches!(op.kind, kinds!(computations, products))
}

/// Returns the block's operations and their usage.
pub(super) fn analyse(graph: &Graph, shape: &Shape) -> (Vec<MicroOp>, Vec<Usage>) {
    let usage = shape.ops().map(|place| {
        let (op, instruction) = (graph.ops[place], graph.instructions[place].1);
        let writes = match op.kind {
            kinds!(computations) => bit(op.d),
            Kind::MulAndMult => bit(op.d) | bit(HI) | bit(LO),
            _ => instruction.writes().0 | Slots::from(written_by(instruction, op)),
        };
        Usage { reads: instruction.reads().0 & !bit(ZERO), writes: writes & !(bit(ZERO) | bit(DISCARD)), dead: 0 }
    });
    (graph.ops[shape.ops()].to_vec(), usage.collect())
}

/// Finds the dead slots, discards the operations that write only those, and returns the slots that are dead at the
/// start. The shadow checks may look at the registers, or leave, at an index that `is_watched`.
pub(super) fn drop_dead_results(ops: &mut [MicroOp], usage: &mut [Usage], is_watched: &dyn Fn(usize) -> bool) -> Slots {
    let mut dead = 0;
    for (index, (op, usage)) in ops.iter_mut().zip(usage).enumerate().rev() {
        usage.dead = dead;
        if is_watched(index) || !cannot_fail(*op) {
            dead = 0;
        } else if matches!(op.kind, kinds!(computations)) && dead & bit(op.d) != 0 {
            (op.d, usage.reads, usage.writes) = (DISCARD, 0, 0);
        } else {
            dead = (dead | usage.writes) & !usage.reads;
        }
    }
    dead
}
