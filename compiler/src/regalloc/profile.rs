//! `--spill profile`: a first build marks each block with a number, a run counts them, and a second build weighs spill
//! costs by those counts in place of the compiler's estimates.

use mipskit_isa::Op;

use super::{Options, Spill};
use crate::mips::code::{Function, Immediate, Instruction, Operation};
use crate::program::Location;

/// A block that never ran counts as this share of one run, so that spilling there is cheap but still not free.
const NEVER: f32 = 1.0 / 16.0;

/// Replaces the estimated frequencies with counted ones, if there are any, and returns the estimates.
pub fn weigh_blocks(function: &mut Function, options: &Options, first_block: u32) -> Vec<f32> {
    let (Spill::Profile, Some(counts)) = (&options.spill, &options.profile) else { return Vec::new() };
    let count = |number: u32| counts.get(number as usize).map_or(0.0, |&count| count as f32);
    let calls = count(first_block);
    if calls == 0.0 {
        return Vec::new();
    }
    let numbered = function.blocks.values_mut().zip(first_block..);
    numbered.map(|(block, number)| std::mem::replace(&mut block.frequency, count(number).max(NEVER) / calls)).collect()
}

/// Puts the estimates back, so that the profile changes the allocation alone. In the first build, marks the blocks.
pub fn finish(function: &mut Function, options: &Options, first_block: u32, estimates: Vec<f32>) {
    function.blocks.values_mut().zip(estimates).for_each(|(block, estimate)| block.frequency = estimate);
    if options.wants_profile() {
        for (block, number) in function.blocks.values_mut().zip(first_block..) {
            let after_entry = usize::from(matches!(block.instructions[0].operation, Operation::Entry(_)));
            // Without an instruction of its own, an empty block would be counted whenever the next one runs.
            let mark = [Operation::Count(number), Operation::Compute(Op::Nop, Immediate::None)];
            block.instructions.splice(after_entry..after_entry, mark.map(|it| Instruction::bare(it, Location::NONE)));
        }
    }
}
