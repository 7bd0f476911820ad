//! Exact counts of blocks, for the bound and for the allocator `exact`, which tries to meet it. A first build marks each
//! block with a number, and a run counts the marks. An edge profile would not do, since selection adds branches that it
//! has not counted, and a frequency that is too high would make the bound untrue.
//!
//! The mark is at the end of its block. So even if `exit` or `longjmp` leaves a block half done, every instruction in
//! it has run at least as often as its count says. The [bound](super::bound) relies on that.

use mipskit_isa::Op;

use super::Options;
use crate::ids::Table;
use crate::mips::code::{BlockId, Function, Immediate, Instruction, Operation};
use crate::program::Location;

/// A block that never ran counts as this share of one run, so that spilling there is cheap but still not free.
const COUNT_IF_NEVER_RUN: f32 = 1.0 / 16.0;

/// Returns how often each block ran to its end, if a first run has counted that.
pub fn counts(function: &Function, options: &Options, first_block: u32) -> Option<Table<BlockId, u64>> {
    let counts = options.block_counts.as_ref().filter(|_| options.uses_block_counts())?;
    Some(function.blocks.ids().map(|id| counts.get((first_block + id.0) as usize).copied().unwrap_or(0)).collect())
}

/// Replaces the estimated frequencies with counted ones, if there are any, and returns the estimates.
pub fn weigh_blocks(function: &mut Function, options: &Options, first_block: u32) -> Vec<f32> {
    let counts = counts(function, options, first_block).filter(|counts| counts[Function::ENTRY] > 0);
    let Some(counts) = counts else { return Vec::new() };
    let frequency = |id| (counts[id] as f32).max(COUNT_IF_NEVER_RUN) / counts[Function::ENTRY] as f32;
    function.blocks.iter_mut().map(|(id, block)| std::mem::replace(&mut block.frequency, frequency(id))).collect()
}

/// Puts the estimates back, so that the counts change only the allocation. In the first build, it marks the blocks.
pub fn finish(function: &mut Function, options: &Options, first_block: u32, estimates: Vec<f32>) {
    function.blocks.values_mut().zip(estimates).for_each(|(block, estimate)| block.frequency = estimate);
    if options.wants_block_counts() {
        for (block, number) in function.blocks.values_mut().zip(first_block..) {
            // Without an instruction of its own, a block that falls through would be counted whenever the next one
            // runs.
            let mark = [Operation::Count(number), Operation::Compute(Op::Nop, Immediate::None)];
            block.insert_before_terminator(mark.map(|it| Instruction::bare(it, Location::NONE)));
        }
    }
}
