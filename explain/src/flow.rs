//! Recovers the control-flow graph from machine code, so that handwritten assembly has one too.
//!
//! This is the textbook's method. The *leaders* are the first instruction, each target of a branch, and each
//! instruction after a branch. A basic block runs from one leader to the next.
//!
//! ```text
//!       li   $t0, 0             block 0, which leads to 1
//! loop: addi $t0, $t0, 1        block 1, which leads to 1 and 2
//!       bne  $t0, $t1, loop
//!       jr   $ra                block 2
//! ```

use std::collections::BTreeSet;
use std::ops::Range;

use mipskit_assembler::Image;
use mipskit_isa::{Flow, Instruction, Op, Reg};
use mipskit_sort::CollectByInsertion;
use serde::Serialize;

const MAX_TEXT_CHARACTERS: usize = 80;

#[derive(Clone, Copy)]
pub struct Code<'a>(pub &'a Image);

/// The places to which a branch or jump, other than a call, can lead.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Either(u32),
    Always(u32),
    /// The jump goes through a register, as for the table of a `switch`.
    Computed,
    Return,
}

#[derive(Serialize)]
pub struct Block {
    /// The indices of the block's instructions.
    pub rows: Range<usize>,
    /// The indices of the blocks that can follow. A branch's target comes before the block that it falls through to.
    pub successors: Vec<usize>,
}

impl Code<'_> {
    pub fn at(self, address: u32) -> Option<Instruction> {
        self.0.word_at(address).and_then(Instruction::decode)
    }

    pub fn text(self, address: u32) -> String {
        self.0
            .instruction_text(address, self.0.word_at(address).unwrap_or(0))
            .chars()
            .take(MAX_TEXT_CHARACTERS)
            .collect()
    }

    /// Returns the address after a branch and its delay slot.
    pub fn after(self, branch: u32) -> u32 {
        branch.wrapping_add(if self.0.delay_slots { 8 } else { 4 })
    }

    pub fn exit(self, address: u32) -> Option<Exit> {
        let instruction = self.at(address).filter(|instruction| !instruction.op.links())?;
        let is_certain = match instruction.op {
            Op::Beq => instruction.rs() == instruction.rt(),
            Op::Bgez => instruction.rs() == Reg::ZERO,
            op => op.flow() == Flow::Jump,
        };
        match (instruction.op.flow(), instruction.target(address)) {
            (Flow::JumpRegister, _) => Some(if instruction.rs() == Reg::RA { Exit::Return } else { Exit::Computed }),
            (_, target) => target.map(if is_certain { Exit::Always } else { Exit::Either }),
        }
    }

    /// Returns the addresses that follow a jump and that no branch names. Only a computed jump can reach them.
    pub fn computed_targets(self, function: Range<u32>) -> BTreeSet<u32> {
        let exits = || function.clone().step_by(4).filter_map(|address| Some((address, self.exit(address)?)));
        let after_jumps =
            exits().filter(|(_, exit)| !matches!(exit, Exit::Either(_))).map(|(address, _)| self.after(address));
        let mut targets: BTreeSet<_> = after_jumps.filter(|address| function.contains(address)).collect_by_insertion();
        for (_, exit) in exits() {
            if let Exit::Either(named) | Exit::Always(named) = exit {
                targets.remove(&named);
            }
        }
        targets
    }

    pub fn blocks(self, function: Range<u32>) -> Vec<Block> {
        let mut leaders = BTreeSet::new();
        leaders.insert(function.start);
        for address in function.clone().step_by(4) {
            let exit = self.exit(address);
            leaders.extend(exit.map(|_| self.after(address)));
            if let Some(Exit::Either(target) | Exit::Always(target)) = exit {
                leaders.insert(target);
            }
        }
        let leaders: Vec<_> = leaders.into_iter().filter(|leader| function.contains(leader)).collect();
        let computed = self.computed_targets(function.clone());
        let row = |address: u32| (address - function.start).div_ceil(4) as usize;
        let block = |(index, &start): (usize, &u32)| {
            let end = leaders.get(index + 1).copied().unwrap_or(function.end);
            let targets = match (start..end).step_by(4).find_map(|address| self.exit(address)) {
                None => vec![end],
                Some(Exit::Either(target)) => vec![target, end],
                Some(Exit::Always(target)) => vec![target],
                Some(Exit::Computed) => computed.iter().copied().collect(),
                Some(Exit::Return) => Vec::new(),
            };
            Block {
                rows: row(start)..row(end),
                successors: targets.iter().filter_map(|it| leaders.binary_search(it).ok()).collect(),
            }
        };
        leaders.iter().enumerate().map(block).collect()
    }
}
