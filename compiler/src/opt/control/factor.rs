//! Code hoisting: what both arms of a branch compute or load is done once, before the branch. That shortens the arms,
//! often enough for if-conversion, and gives the branch's delay slot something to do.
//!
//! ```text
//! if c then f(a * b) else g(a * b)   =>   t = a * b; if c then f(t) else g(t)
//! ```

use rustc_hash::FxHashMap;

use crate::graph::{Cfg, Flow};
use crate::opt::Context;
use crate::opt::analysis::cost;
use crate::opt::edit::{Appender, Substitution};
use crate::opt::passes::VALUE_NUMBERING;
use crate::tac::{Block, Function, Likelihood, Operation, Temp, Terminator};

/// The pass looks at this many instructions of each arm.
const REACH: usize = 12;
const MIN_DISPATCH_ARMS: usize = 8;
/// An operation moves up to a dispatch if the arms that have it take this share of the runs.
const MIN_SHARE: f32 = 0.55;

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

/// Computes before a switch or a computed `goto` the quick arithmetic that most of its arms begin with, such as the
/// decoding of an interpreter's operands. That fills the cycles in which the jump waits. Value numbering then removes
/// the arms' own copies.
pub fn before_dispatch(function: &mut Function, context: &Context) -> bool {
    let is_dispatch = |block: &Block| block.terminator.edges().len() >= MIN_DISPATCH_ARMS;
    if !function.blocks.values().any(is_dispatch) || !context.runs(VALUE_NUMBERING) {
        return false;
    }
    let flow = Flow::of(function);
    let likelihood = Likelihood::of(function, &flow);
    let mut changed = false;
    for id in function.blocks.ids() {
        if !is_dispatch(&function.blocks[id]) {
            continue;
        }
        let mut shares: Vec<(&Operation, f32)> = Vec::new();
        let mut places = FxHashMap::default();
        for (index, &arm) in flow.cfg.successors(id).iter().enumerate() {
            let is_own = flow.cfg.predecessors(arm).len() == 1 && function.blocks[arm].parameters.is_empty();
            let is_quick = |operation: &Operation| {
                is_own
                    && cost::is_harmless(function, operation)
                    && cost::cycles(function, operation, &context.options.cpu) == 1
            };
            for (_, operation) in movable(&function.blocks[arm]).filter(|(_, operation)| is_quick(operation)) {
                let place = *places.entry(operation).or_insert(shares.len());
                shares.resize(shares.len().max(place + 1), (operation, 0.0));
                shares[place].1 += likelihood.probability(function, id, index);
            }
        }
        let common: Vec<Operation> = shares
            .into_iter()
            .filter(|&(_, share)| share >= MIN_SHARE)
            .map(|(operation, _)| operation.clone())
            .collect();
        for operation in common {
            let ty = function.result_type(&operation).ok().flatten().expect("arithmetic has a result");
            Appender { function, block: id }.compute(ty, operation);
            changed = true;
        }
    }
    changed
}

/// Lists the operations that could as well come first in the block.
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
