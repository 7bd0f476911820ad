//! Code hoisting: what both arms of a branch compute or load is done once, before the branch. That shortens the arms,
//! often enough for if-conversion, and gives the branch's delay slot something to do.

use crate::graph::Cfg;
use crate::opt::Context;
use crate::opt::edit::Substitution;
use crate::tac::{Block, Function, Operation, Temp, Terminator};

/// How far into an arm to look.
const REACH: usize = 12;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let cfg = Cfg::of(function);
    let mut substitution = Substitution::new();
    for &id in cfg.reverse_postorder().iter().rev() {
        let (Terminator::Branch { .. }, &[first, second]) = (&function.blocks[id].terminator, cfg.successors(id))
        else {
            continue;
        };
        if [first, second]
            .iter()
            .any(|&arm| cfg.predecessors(arm).len() > 1 || !function.blocks[arm].parameters.is_empty())
        {
            continue;
        }
        loop {
            let mut pairs = movable(&function.blocks[first]).flat_map(|(index, one)| {
                let twin = movable(&function.blocks[second]).find(|(_, other)| one == *other);
                twin.map(|(other_index, _)| (index, other_index))
            });
            let Some((index, other_index)) = pairs.next() else { break };
            drop(pairs);
            let kept = function.blocks[first].instructions.remove(index);
            let twin = function.blocks[second].instructions.remove(other_index);
            let (old, new) = twin.result.zip(kept.result).expect("both give values");
            substitution.replace(old, new.into());
            for instruction in function.blocks[second].instructions.iter_mut().take(2 * REACH) {
                instruction.operation.for_each_operand_mut(|operand| *operand = substitution.resolve(*operand));
            }
            function.blocks[id].instructions.push(kept);
        }
    }
    substitution.apply(function)
}

/// The operations that could as well come first in the block.
fn movable(block: &Block) -> impl Iterator<Item = (usize, &Operation)> {
    let mut local = smallvec::SmallVec::<[Temp; REACH]>::new();
    let early = block.instructions.iter().take(REACH).take_while(|instruction| !instruction.operation.has_effect());
    early.enumerate().filter_map(move |(index, instruction)| {
        let mut is_ready =
            instruction.operation.is_arithmetic() || matches!(instruction.operation, Operation::Load { .. });
        instruction.operation.for_each_use(|temp| is_ready &= !local.contains(&temp));
        local.extend(instruction.result);
        is_ready.then_some((index, &instruction.operation))
    })
}
