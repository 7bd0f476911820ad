//! Finds the instructions that control can reach from a point of the assembled code, without entering the functions
//! that it calls. The search is a depth-first walk, which also notes whether any path returns.
//!
//! `guess` uses this to tell how a program must be started, and `mistakes` to tell a whole function from a part of one.

use mipskit_isa::{Class, Field, Flow, Instruction, Op, Reg, Resource};
use rustc_hash::FxHashSet;

use super::Assembler;
use super::symbols::SymbolId;
use crate::notes::at_address;
use crate::relocation::read_word;

/// The search gives up after this many instructions.
const MAX_REACHED: usize = 20_000;
const EXIT_CALLS: [u32; 2] = [10, 17];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    /// No path leads to a `jr $ra`.
    Never,
    Returns,
    /// A path returns after it pops a frame that it did not push, so the search began inside a function.
    Unwinds,
}

pub struct Reachability {
    pub ending: Ending,
    pub reached: FxHashSet<u32>,
}

/// What is known about the path by which the search has arrived at an instruction.
#[derive(Clone, Copy, Default)]
struct Path {
    has_made_frame: bool,
    has_unwound: bool,
    /// `$v0` holds the number of a call that ends the program.
    is_exiting: bool,
}

impl Path {
    fn after(self, instruction: Instruction) -> Self {
        let writes = |register| instruction.writes().contains(Resource::integer(register));
        let constant =
            matches!(instruction.op, Op::Addi | Op::Addiu | Op::Ori).then(|| instruction.field(Field::IMMEDIATE));
        let lowers = matches!(instruction.op, Op::Sub | Op::Subu) || constant.is_some_and(|bits| bits >= 0x8000);
        let is_exit = instruction.rs() == Reg::ZERO && constant.is_some_and(|number| EXIT_CALLS.contains(&number));
        let restores = writes(Reg::SP) && !lowers || writes(Reg::RA) && instruction.op.class() == Class::Load;
        Self {
            has_made_frame: self.has_made_frame || writes(Reg::SP) && lowers,
            has_unwound: self.has_unwound || restores && !self.has_made_frame,
            is_exiting: if writes(Reg::V0) { is_exit } else { self.is_exiting },
        }
    }
}

impl Assembler<'_> {
    pub(super) fn instruction_at(&self, section: u32, offset: u32) -> Option<Instruction> {
        let bytes = &self.output.sections[section as usize].bytes;
        (offset as usize + 4 <= bytes.len()).then(|| Instruction::decode(read_word(bytes, offset)))?
    }

    /// Follows every path from `start`. The branches must still have their relocations.
    pub(super) fn reachability(&self, section: u32, start: u32) -> Reachability {
        let mut reachability = Reachability { ending: Ending::Never, reached: FxHashSet::default() };
        let mut pending = vec![(start, Path::default())];
        while let Some((offset, path)) = pending.pop().filter(|_| reachability.reached.len() < MAX_REACHED) {
            let Some(instruction) =
                self.instruction_at(section, offset).filter(|_| reachability.reached.insert(offset))
            else {
                continue;
            };
            let (goes_on, jumps) = match instruction.op.flow() {
                _ if instruction.op.links() => (true, false),
                Flow::Next => (!(instruction.op == Op::Syscall && path.is_exiting), false),
                Flow::Branch | Flow::BranchLikely => (!is_unconditional(instruction), true),
                Flow::Jump => (false, true),
                Flow::JumpRegister => {
                    let ending = if path.has_unwound { Ending::Unwinds } else { Ending::Returns };
                    reachability.ending =
                        reachability.ending.max(if instruction.rs() == Reg::RA { ending } else { Ending::Never });
                    (false, false)
                }
            };
            let target = jumps.then(|| self.jump_target(section, offset, instruction)).flatten();
            let path = path.after(instruction);
            pending.extend(target.into_iter().chain(goes_on.then_some(offset + 4)).map(|next| (next, path)));
        }
        reachability
    }

    /// Returns the offset of a jump's target, or `None` if that lies outside the section.
    fn jump_target(&self, section: u32, offset: u32, jump: Instruction) -> Option<u32> {
        match at_address(&self.output.sections[section as usize].relocations, offset, |it| it.offset) {
            [relocation, ..] => {
                let (_, target) = self.label_place(SymbolId(relocation.symbol)).filter(|place| place.0 == section)?;
                Some(target.wrapping_add_signed(relocation.addend))
            }
            [] => jump.target(offset).filter(|_| jump.op.flow() != Flow::Jump),
        }
    }
}

fn is_unconditional(branch: Instruction) -> bool {
    branch.op == Op::Beq && branch.rs() == branch.rt() || branch.op == Op::Bgez && branch.rs() == Reg::ZERO
}
