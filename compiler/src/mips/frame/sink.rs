//! Clears the way for shrink-wrapping. An allocator stores an argument, or copies it to a callee-saved register, as
//! soon as it arrives. Here such instructions sink past the first tests, to the side that has a use for them.
//!
//! ```text
//! move s0, a0             beqz a0, quick
//! beqz a0, quick    =>    move s0, a0
//! ```

use rustc_hash::FxHashSet;

use crate::mips::code::{BlockId, Function, Instruction, Operation, Register, SlotId};

/// Instructions sink through at most this many blocks, each no longer than `MAX_BLOCK_LENGTH`.
const MAX_BLOCKS: usize = 8;
const MAX_BLOCK_LENGTH: usize = 48;
/// What is not found dead within this many instructions is taken to be live.
const EFFORT: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Home {
    Register(Register),
    Slot(SlotId),
}

impl Home {
    fn is_read_by(self, instruction: &Instruction) -> bool {
        match self {
            Self::Register(register) => instruction.uses().any(|used| used == register),
            Self::Slot(slot) => matches!(instruction.operation, Operation::Reload(_, read) if read == slot),
        }
    }

    fn written_by(instruction: &Instruction) -> Option<Self> {
        match instruction.operation {
            Operation::Spill(_, slot) => Some(Self::Slot(slot)),
            _ => instruction.destination.map(Self::Register),
        }
    }

    fn is_live_at(self, function: &Function, start: BlockId) -> bool {
        let (mut work, mut seen, mut effort) = (vec![start], FxHashSet::default(), 0);
        while let Some(id) = work.pop() {
            let block = &function.blocks[id];
            effort += block.instructions.len();
            let touches = |it: &&Instruction| self.is_read_by(it) || Self::written_by(it) == Some(self);
            match block.instructions.iter().find(touches) {
                _ if effort > EFFORT => return true,
                Some(first) if self.is_read_by(first) => return true,
                Some(_) => {}
                None => work.extend(block.successors.iter().filter(|&&next| seen.insert(next))),
            }
        }
        false
    }
}

pub fn run(function: &mut Function) {
    let mut blocks = vec![Function::ENTRY];
    for visited in 0..MAX_BLOCKS {
        let Some(&id) = blocks.get(visited) else { return };
        let block = &function.blocks[id];
        let is_test =
            block.instructions.len() <= MAX_BLOCK_LENGTH && !block.instructions.iter().any(Instruction::is_call);
        // No edge is critical, so nothing else leads to either successor.
        let (true, &[first, second]) = (is_test, &block.successors[..]) else { continue };
        for position in (0..block.body().len()).rev() {
            let code = &function.blocks[id].instructions;
            let instruction = code[position];
            let Some(home) = Home::written_by(&instruction).filter(|_| may_sink(function, &instruction)) else {
                continue;
            };
            let Some(rest) = passed_by(&instruction, home, &code[position + 1..]) else { continue };
            let users: Vec<BlockId> =
                [first, second].into_iter().filter(|&side| home.is_live_at(function, side)).collect();
            if let [user] = users[..] {
                function.blocks[id].instructions.splice(position.., rest);
                function.blocks[user].instructions.insert(0, instruction);
            }
        }
        blocks.extend([first, second]);
    }
}

fn may_sink(function: &Function, instruction: &Instruction) -> bool {
    let is_saved = instruction.destination.is_some_and(|to| (function.callee_saved - function.reserved).contains(to));
    match instruction.operation {
        Operation::Spill(..) => true,
        Operation::Copy(_) | Operation::Constant(_) => is_saved,
        Operation::Compute(..) => {
            is_saved
                && (instruction.state_read() | instruction.state_written() | instruction.state_spoiled()).is_empty()
        }
        _ => false,
    }
}

/// Returns the rest of the block as it must be once `sinking` has moved below it, or `None` if it cannot move. If
/// `sinking` is a copy, the instructions that read its result read its source instead.
fn passed_by(sinking: &Instruction, home: Home, rest: &[Instruction]) -> Option<Vec<Instruction>> {
    let pass = |&(mut later): &Instruction| {
        if let Some((copy, original)) = sinking.as_copy() {
            later.sources_mut().iter_mut().filter(|source| **source == copy).for_each(|source| *source = original);
        }
        let overwrites_source = later.destination.is_some_and(|written| sinking.sources().contains(&written));
        (!overwrites_source && !home.is_read_by(&later) && Home::written_by(&later) != Some(home)).then_some(later)
    };
    rest.iter().map(pass).collect()
}
