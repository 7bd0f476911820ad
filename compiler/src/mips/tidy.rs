//! Puts freshly selected code into the form that allocation expects.

use mipskit_isa::ResourceSet;

use super::code::{BlockId, Function, Instruction, Operation};
use crate::graph::Cfg;
use crate::ids::Table;

/// Splits the critical edges, drops the blocks that nothing reaches, and numbers the rest in reverse postorder.
pub fn order_blocks(function: &mut Function) {
    let cfg = Cfg::of(&*function);
    for &block in cfg.reverse_postorder() {
        let successors = cfg.successors(block);
        for (position, &successor) in successors.iter().enumerate() {
            if successors.len() > 1 && cfg.predecessors(successor).len() > 1 {
                function.split_edge(block, position);
            }
        }
    }
    let cfg = Cfg::of(&*function);
    let mut old: Table<BlockId, _> = std::mem::take(&mut function.blocks).into_values().map(Some).collect();
    for &id in cfg.reverse_postorder() {
        let mut block = old[id].take().expect("each block comes once");
        block.successors.iter_mut().for_each(|successor| *successor = BlockId(cfg.position(*successor)));
        function.blocks.push(block);
    }
}

/// Removes each instruction whose result nothing reads. With `keep_faults`, a load stays for the fault it may cause.
pub fn remove_dead(function: &mut Function, keep_faults: bool) {
    let mut reads = Table::filled(0_u32, function.registers.len());
    function.instructions().flat_map(Instruction::sources).for_each(|&source| reads[source] += 1);
    for block in function.blocks.values_mut().rev() {
        let mut live = ResourceSet::EMPTY;
        block.instructions.reverse();
        block.instructions.retain(|instruction| {
            let is_pure = match instruction.operation {
                // With a destination, it is a pseudo-instruction that may fault.
                Operation::Compute(op, _) => instruction.destination.is_none() || op.implicit_writes().is_empty(),
                Operation::Copy(_) | Operation::Constant(_) => true,
                Operation::Load(.., memory) => !memory.volatile && !keep_faults,
                _ => false,
            };
            let is_read = instruction.destination.is_some_and(|result| result.is_physical() || reads[result] > 0);
            let is_dead = is_pure && !is_read && !live.intersects(instruction.state_written());
            if is_dead {
                instruction.sources().iter().for_each(|&source| reads[source] -= 1);
            } else {
                live = ResourceSet(live.0 & !instruction.state_written().0) | instruction.state_read();
            }
            !is_dead
        });
        block.instructions.reverse();
    }
}
