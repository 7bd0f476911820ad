//! Speculation before allocation: a block that stalls takes harmless instructions from its successors, the likelier
//! first. They cost nothing on the other way, where they fill the same gaps.
//!
//! [`super::fill`] does the like at the very end, but by then the register that an instruction writes is often in use.
//!
//! ```text
//! lw a, 0(p); beqz a, out; addiu q, p, 8   =>   lw a, 0(p); addiu q, p, 8; beqz a, out
//! ```

use mipskit_isa::{Class, CpuModel};
use mipskit_sort::StableSort;

use super::early::{Mates, is_movable};
use super::pipeline::{Pipeline, Step};
use crate::ids::Table;
use crate::mips::code::{BlockId, Constant, Function, Immediate, Instruction, Operation, Register};

/// This many instructions are looked at on each side of the branch.
const HORIZON: usize = 12;

pub struct Hoister<'a> {
    cpu: &'a CpuModel,
    mates: &'a Mates,
    definitions: Table<Register, u32>,
}

impl<'a> Hoister<'a> {
    pub fn new(function: &Function, cpu: &'a CpuModel, mates: &'a Mates) -> Self {
        let mut definitions = Table::filled(0, function.registers.len());
        function.instructions().filter_map(|it| it.destination).for_each(|result| definitions[result] += 1);
        Self { cpu, mates, definitions }
    }

    /// Moves at most `limit` instructions into the block.
    pub fn fill(&self, function: &mut Function, id: BlockId, limit: usize) {
        let block = &function.blocks[id];
        let (Operation::Branch(..), &[first, second]) = (block.terminator().operation, &block.successors[..]) else {
            return;
        };
        let mut successors = [first, second];
        successors
            .stable_sort_by(|&one, &other| function.blocks[other].frequency.total_cmp(&function.blocks[one].frequency));
        for _ in 0..limit {
            let code = &function.blocks[id].instructions;
            let start = code.len() - code.iter().rev().take(HORIZON).take_while(|it| is_movable(function, it)).count();
            let mut stalls = self
                .stalls(&code[start..])
                .into_iter()
                .flat_map(|stall| successors.map(|successor| (successor, start + stall)));
            let found =
                stalls.find_map(|(successor, to)| Some((successor, self.offer(function, &code[to..], successor)?, to)));
            let Some((successor, from, to)) = found else { return };
            let instruction = function.blocks[successor].instructions.remove(from);
            function.blocks[id].instructions.insert(to, instruction);
        }
    }

    /// Returns the positions of the instructions that wait, the last first.
    fn stalls(&self, code: &[Instruction]) -> Vec<usize> {
        let mut pipeline = Pipeline::idle(self.cpu);
        let waits = |&position: &usize| {
            let step = Step::of(&code[position], self.cpu);
            let wait = pipeline.wait(&step);
            pipeline.issue(&step);
            wait > 0
        };
        let mut stalls: Vec<usize> = (0..code.len()).filter(waits).collect();
        stalls.reverse();
        stalls
    }

    /// Finds an instruction of `successor` that could come before all of `passed`, and that it is quicker without.
    fn offer(&self, function: &Function, passed: &[Instruction], successor: BlockId) -> Option<usize> {
        let code = &function.blocks[successor].instructions;
        let code = &code[..code.iter().take(HORIZON).take_while(|it| is_movable(function, it)).count()];
        let time = |without: usize| {
            let mut pipeline = Pipeline::idle(self.cpu);
            code.iter()
                .enumerate()
                .filter(|&(position, _)| position != without)
                .for_each(|(_, it)| pipeline.issue(&Step::of(it, self.cpu)));
            pipeline.time
        };
        (0..code.len()).find(|&position| {
            let instruction = &code[position];
            let is_in_the_way = |earlier: &Instruction| {
                let may_change_memory = matches!(earlier.operation, Operation::Store(..));
                earlier.destination.is_some_and(|result| instruction.sources().contains(&result))
                    || may_change_memory && instruction.memory().is_some()
            };
            self.is_harmless(instruction)
                && !passed.iter().chain(&code[..position]).any(is_in_the_way)
                && time(position) < time(usize::MAX)
        })
    }

    /// Tells whether the instruction cannot fault, needs no record, and gives a value that competes with none for a
    /// register.
    fn is_harmless(&self, instruction: &Instruction) -> bool {
        let is_pure = match instruction.operation {
            Operation::Compute(_, Immediate::Slot(..)) => false,
            Operation::Compute(op, _) => op.class() == Class::Alu && instruction.state_read().is_empty(),
            Operation::Constant(constant @ (Constant::Integer(_) | Constant::Global(_) | Constant::High(_))) => {
                constant.cost() == 1
            }
            Operation::Load(_, Immediate::Global(_), memory) => {
                instruction.sources() == [Register::GP] && !memory.volatile
            }
            _ => false,
        };
        let is_free = |result: Register| self.definitions[result] == 1 && self.mates[result] == [None; 2];
        is_pure && instruction.destination.is_some_and(is_free) && !instruction.sources().contains(&Register::SP)
    }
}
