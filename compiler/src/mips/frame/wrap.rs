//! Shrink-wrapping (Chow, "Minimizing Register Usage Penalty at Procedure Calls"): the record is made only on the paths
//! that need it, so a function that often returns at once does not save registers first.

use crate::graph::{Dominators, Flow};
use crate::mips::code::{
    BlockId, Constant, Function, Immediate, Instruction, Operation, Purpose, Register, RegisterSet,
};

/// The blocks that have the record: all that one block dominates. It is made there, and released on every way out.
pub struct Region {
    /// `None` if the function needs no record.
    pub top: Option<BlockId>,
    dominators: Dominators,
}

impl Region {
    pub fn of(function: &Function, saved: RegisterSet, shrinks: bool) -> Self {
        let Flow { dominators, loops, .. } = Flow::of(function);
        let needy = function
            .blocks
            .iter()
            .filter(|(_, block)| block.instructions.iter().any(|it| needs_record(function, it, saved)));
        let mut top = needy.map(|(id, _)| id).reduce(|first, second| dominators.common(first, second));
        while let Some(block) = top.filter(|&block| loops.depth(block) > 0) {
            top = dominators.immediate(block);
        }
        if function.frame_base != Register::SP || function.returns_twice || top.is_some() && !shrinks {
            top = Some(Function::ENTRY);
        }
        Self { top, dominators }
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.top.is_some_and(|top| self.dominators.dominates(top, block))
    }
}

fn needs_record(function: &Function, instruction: &Instruction, saved: RegisterSet) -> bool {
    let slot = match (instruction.operation, instruction.immediate()) {
        (Operation::Call(_) | Operation::Spill(..) | Operation::Reload(..), _) => return true,
        (Operation::Constant(Constant::Slot(slot, _)), _) | (_, Immediate::Slot(slot, _)) => Some(slot),
        _ => None,
    };
    let is_own = slot.is_some_and(|slot| !matches!(function.slots[slot].purpose, Purpose::Incoming(..)));
    // An address made from `$sp` in two steps would be wrong if `$sp` moved between them.
    let base = instruction.sources().get(instruction.base_position());
    let is_indirect = if slot.is_some() {
        base.is_some_and(|&base| base != Register::SP)
    } else {
        instruction.sources().contains(&Register::SP)
    };
    is_own
        || is_indirect
        || instruction.uses().chain(instruction.definitions()).any(|register| saved.contains(register))
}
