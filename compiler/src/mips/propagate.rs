//! Copy propagation on allocated code. An allocator often copies an argument to a safe register, and copies it back for
//! the first call although the original is still there. A copy or a constant is dropped if its register already has
//! that value. An instruction that reads a copy reads the original instead, so that it need not wait for the copy.
//!
//! ```text
//! move s0, a0; lw a1, 4(s0); move a0, s0; call f   =>   move s0, a0; lw a1, 4(a0); call f
//! ```

use super::code::{BlockId, Constant, Function, Instruction, Operation, Register, RegisterSet};
use crate::graph::Cfg;
use crate::ids::Table;

/// At most this many facts are remembered at once.
const MAX_FACTS: usize = 12;

/// Each fact is an instruction whose result is still in its register, and whose source has not changed since.
type Facts = Vec<Instruction>;

pub fn run(function: &mut Function) {
    let cfg = Cfg::of(&*function);
    let mut at_end: Table<BlockId, Facts> = Table::filled(Vec::new(), function.blocks.len());
    for &id in cfg.reverse_postorder() {
        // A block that has not been visited yet has no facts, so none is carried round a loop.
        let mut facts = cfg.predecessors(id).first().map(|&first| at_end[first].clone()).unwrap_or_default();
        facts.retain(|fact| {
            cfg.predecessors(id).iter().all(|&from| at_end[from].iter().any(|other| is_same(fact, other)))
        });
        let (reserved, kept) = (function.reserved, function.callee_saved);
        function.blocks[id].instructions.retain_mut(|instruction| {
            if facts.iter().any(|fact| makes_needless(fact, instruction)) {
                return false;
            }
            // A copy into a callee-saved register can wait for a delay slot, or sink, if nothing near reads it.
            let copies = facts.iter().filter_map(Instruction::as_copy);
            let saving = copies.filter(|&(to, from)| kept.contains(to) && !kept.contains(from));
            for source in instruction.sources_mut() {
                *source = saving.clone().find(|&(copy, _)| copy == *source).map_or(*source, |(_, original)| original);
            }
            let changed: RegisterSet = instruction.clobbers() | instruction.definitions().collect();
            facts.retain(|fact| !mentions(fact, changed));
            if is_fact(instruction)
                && !mentions(instruction, reserved.without(Register::ZERO))
                && facts.len() < MAX_FACTS
            {
                facts.push(*instruction);
            }
            true
        });
        at_end[id] = facts;
    }
}

fn is_fact(instruction: &Instruction) -> bool {
    match instruction.operation {
        Operation::Copy(_) => true,
        // The function's own arguments on the stack are overwritten before a tail call.
        Operation::Constant(constant) => !matches!(constant, Constant::Argument(..) | Constant::Slot(..)),
        _ => false,
    }
}

fn mentions(instruction: &Instruction, registers: RegisterSet) -> bool {
    instruction.destination.iter().chain(instruction.sources()).any(|&register| registers.contains(register))
}

fn is_same(first: &Instruction, second: &Instruction) -> bool {
    first.destination == second.destination
        && first.operation == second.operation
        && first.sources() == second.sources()
}

fn makes_needless(fact: &Instruction, instruction: &Instruction) -> bool {
    let copies_back = fact.as_copy().is_some_and(|(to, from)| instruction.as_copy() == Some((from, to)));
    is_same(fact, instruction) || copies_back && fact.operation == instruction.operation
}
