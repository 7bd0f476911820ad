//! Cross-jumping: blocks that seldom run and that end in the same instructions share one copy of them. It trades a
//! jump on a rare path for smaller code, and so is the opposite of [tail duplication](super::duplicate).
//!
//! ```text
//! a: li v0, 1; lw ra, 20(sp); lw s0, 16(sp); return        a:    li v0, 1
//! b: li v0, 2; lw ra, 20(sp); lw s0, 16(sp); return   =>   tail: lw ra, 20(sp); lw s0, 16(sp); return
//!                                                          b:    li v0, 2; j tail
//! ```

use mipskit_isa::Class;
use rustc_hash::FxHashMap;

use crate::graph::reverse_postorder;
use crate::mips::code::{Block, BlockId, Function, Instruction, Object, Operation, Register};

/// One instruction less in the code is worth this many cycles in each call.
const SIZE_PRICE: f32 = 0.03;
/// A block is compared with at most this many others, so that the time stays linear.
const MAX_COMPARED: usize = 24;

/// Returns true if it merged anything.
pub fn run(function: &mut Function) -> bool {
    let mut blocks = reverse_postorder(function);
    blocks.retain(|&id| {
        let block = &function.blocks[id];
        block.successors.len() <= 1
            && !block.body().is_empty()
            && is_worth_a_jump(function, id, block.instructions.len())
    });
    let mut hosts: FxHashMap<Option<BlockId>, Vec<BlockId>> = FxHashMap::default();
    let mut changed = false;
    for id in blocks {
        let hosts = hosts.entry(function.blocks[id].successors.first().copied()).or_default();
        let shared = |&host: &BlockId| (common_tail(&function.blocks[id], &function.blocks[host]), host);
        let best = hosts.iter().rev().take(MAX_COMPARED).map(shared).max();
        let pays = |&(length, host): &(usize, BlockId)| {
            // The host only loses the chance to schedule across the start of the tail.
            let is_whole = length == function.blocks[host].instructions.len();
            is_worth_a_jump(function, id, length) && (is_whole || is_worth_a_jump(function, host, 2 * length))
        };
        let Some((length, host)) = best.filter(pays) else {
            hosts.push(id);
            continue;
        };
        let tail = split_off(function, host, length);
        hosts.iter_mut().filter(|other| **other == host).for_each(|other| *other = tail);
        function.blocks[tail].frequency += function.blocks[id].frequency;
        end_early(&mut function.blocks[id], length, tail);
        changed = true;
    }
    changed
}

/// Tells whether the block is better off with a jump in place of its last `length` instructions.
fn is_worth_a_jump(function: &Function, id: BlockId, length: usize) -> bool {
    let block = &function.blocks[id];
    // A jump takes the place of the last instruction, and a return would have filled its own delay slot.
    let saved =
        length.saturating_sub(1 + usize::from(length < block.instructions.len() && block.successors.is_empty()));
    block.frequency * function.importance < SIZE_PRICE * saved as f32
}

/// Counts the instructions at the ends of the two blocks that can stand for each other.
fn common_tail(first: &Block, second: &Block) -> usize {
    let pairs = first.instructions.iter().rev().zip(second.instructions.iter().rev());
    pairs
        .take_while(|&(&one, other)| one == *other || is_never_blamed(other) && is_same_but_for_line(one, other))
        .count()
}

fn is_same_but_for_line(mut one: Instruction, other: &Instruction) -> bool {
    one.location = other.location;
    one == *other
}

/// Tells whether no fault, violation or backtrace can name the instruction's line.
fn is_never_blamed(instruction: &Instruction) -> bool {
    match instruction.operation {
        Operation::Jump | Operation::Return(_) | Operation::Unreachable | Operation::Copy(_) => true,
        Operation::Compute(op, _) => op.class() == Class::Alu,
        Operation::Load(.., memory) | Operation::Store(.., memory) => {
            let base = instruction.sources()[instruction.base_position()];
            memory.object != Object::Unknown
                && [Register::SP, Register::GP].contains(&base)
                && instruction.sources().len() == instruction.base_position() + 1
        }
        _ => false,
    }
}

/// Returns a block that has just the last `length` instructions of this one, and that this one leads to.
fn split_off(function: &mut Function, id: BlockId, length: usize) -> BlockId {
    let block = &function.blocks[id];
    if length == block.instructions.len() && id != Function::ENTRY {
        return id;
    }
    let instructions = block.instructions[block.instructions.len() - length..].to_vec();
    let tail =
        Block { instructions, successors: block.successors.clone(), ..Block::new(block.frequency, block.loop_depth) };
    let tail = function.blocks.push(tail);
    end_early(&mut function.blocks[id], length, tail);
    tail
}

/// Replaces the block's last `length` instructions by a jump.
fn end_early(block: &mut Block, length: usize, to: BlockId) {
    let kept = block.instructions.len() - length;
    let location = block.instructions[kept].location;
    block.instructions.truncate(kept);
    block.jump(to, location);
}
