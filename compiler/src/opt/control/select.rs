//! If-conversion: a branch round a little arithmetic becomes that arithmetic and a choice.
//!
//! A branch is never mispredicted on this machine, so only the smallest arms are worth running both.
//!
//! ```text
//! if a < b then m = b else m = a   =>   m = select(a < b, b, a)
//! ```

use mipskit_isa::CpuModel;

use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::cost;
use crate::opt::edit::Appender;
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{Block, BlockId, Condition, Edge, Function, Instruction, Likelihood, Operand, Operation, Terminator};

pub fn run(function: &mut Function, context: &Context) -> bool {
    let flow = Flow::of(function);
    let likelihood = Likelihood::of(function, &flow);
    let mut ways_in: Table<BlockId, usize> = function.blocks.ids().map(|id| flow.cfg.predecessors(id).len()).collect();
    let mut changed = false;
    for &id in flow.cfg.reverse_postorder().iter().rev() {
        let probability = likelihood.probability(function, id, 0);
        changed |= convert(function, id, probability, &mut ways_in, &context.options.cpu).is_some();
    }
    function.remove_unreachable();
    changed
}

/// Returns the code of the block that only this edge leads to, if that block ends with a jump, and the edge to where
/// the arm ends.
fn arm<'a>(function: &'a Function, edge: &'a Edge, ways_in: &Table<BlockId, usize>) -> (&'a [Instruction], &'a Edge) {
    let block = &function.blocks[edge.target];
    match &block.terminator {
        Terminator::Jump(onward) if ways_in[edge.target] == 1 && block.parameters.is_empty() => {
            (&block.instructions, onward)
        }
        _ => (&[], edge),
    }
}

fn convert(
    function: &mut Function,
    id: BlockId,
    probability: f32,
    ways_in: &mut Table<BlockId, usize>,
    cpu: &CpuModel,
) -> Option<()> {
    let Terminator::Branch { condition, ref edges, .. } = function.blocks[id].terminator else { return None };
    let [(then, first), (otherwise, second)] = edges.each_ref().map(|edge| arm(function, edge, ways_in));
    if first.target != second.target || then.len() + otherwise.len() > 6 {
        return None;
    }
    let choices: Vec<(Operand, Operand)> =
        first.arguments.iter().copied().zip(second.arguments.iter().copied()).collect();
    let is_safe = then.iter().chain(otherwise).all(|instruction| cost::is_harmless(function, &instruction.operation));
    if !is_safe || !is_cheaper(function, condition, [then, otherwise], &choices, probability, cpu) {
        return None;
    }
    let (target, hoisted) = (first.target, [then, otherwise].concat());
    ways_in[target] -= 1;
    function.blocks[id].instructions.extend(hoisted);
    let (condition, is_inverted) = cheapest_test(function, condition);
    let mut appender = Appender { function, block: id };
    let test = match condition.comparison {
        Comparison::Ne
            if appender.function.type_of(condition.left) == Type::I32
                && choices.iter().any(|(then, otherwise)| then.as_temp().or(otherwise.as_temp()).is_some()) =>
        {
            appender.binary(BinaryOp::Xor, condition.left, condition.right)
        }
        comparison => appender.binary(BinaryOp::Compare(comparison), condition.left, condition.right),
    };
    let mut choose = |(first, second)| {
        let (then, otherwise) = if is_inverted { (second, first) } else { (first, second) };
        appender.compute(appender.function.type_of(then), Operation::Select { condition: test, then, otherwise })
    };
    let arguments = choices.into_iter().map(&mut choose).collect();
    function.blocks[id].terminator = Terminator::Jump(Edge { target, arguments });
    Some(())
}

/// Returns the condition or its opposite, whichever takes one instruction, and whether it is the opposite.
fn cheapest_test(function: &Function, condition: Condition) -> (Condition, bool) {
    use Comparison::*;
    let ty = function.type_of(condition.left);
    let is_constant = condition.right.as_constant().is_some();
    let inverts = !ty.is_float()
        && match condition.comparison {
            Eq | Ge | GeU => true,
            Le | LeU => !is_constant || condition.right == Operand::int(0),
            Gt | GtU => is_constant && condition.right != Operand::int(0),
            Ne | Lt | LtU => false,
        };
    (if inverts { condition.negated(ty) } else { condition }, inverts)
}

/// Tells whether choosing is expected to take no more cycles than branching.
fn is_cheaper(
    function: &Function,
    condition: Condition,
    arms: [&[Instruction]; 2],
    choices: &[(Operand, Operand)],
    probability: f32,
    cpu: &CpuModel,
) -> bool {
    /// The cycles of the branch, with its share of an empty delay slot and of the stalls that a longer block would
    /// hide.
    const BRANCH: f32 = 1.6;
    let differing = || choices.iter().filter(|(first, second)| first != second);
    if differing().any(|&(choice, _)| function.type_of(choice) != Type::I32)
        || function.type_of(condition.left) == Type::I64
    {
        return false;
    }
    let cycles = arms.map(|arm| {
        arm.iter().map(|instruction| cost::cycles(function, &instruction.operation, cpu)).sum::<u32>() as f32
    });
    let is_computed = |value: Operand| {
        arms.iter().copied().flatten().any(|instruction| instruction.result.map(Operand::Temp) == Some(value))
    };
    let is_constant = |value: Operand| value.as_temp().is_none() && value != Operand::int(0);
    let (mut branching, mut choosing) =
        (BRANCH + probability * cycles[0] + (1.0 - probability) * cycles[1], cycles[0] + cycles[1]);
    if cycles[0] > 0.0 && cycles[1] > 0.0 {
        branching += 0.5;
    }
    for &(first, second) in differing() {
        let is_truth = first.as_int().zip(second.as_int()).is_some_and(|(first, second)| first.abs_diff(second) == 1);
        let is_count = [(first, second), (second, first)].into_iter().any(|(sum, base)| {
            let adds_one = |instruction: &Instruction| {
                instruction.operation == Operation::Binary(BinaryOp::Add, base, Operand::int(1))
            };
            arms.iter()
                .copied()
                .flatten()
                .any(|instruction| instruction.result.map(Operand::Temp) == Some(sum) && adds_one(instruction))
        });
        let constants = u8::from(is_constant(first)) + u8::from(is_constant(second));
        choosing += if is_count {
            0.0
        } else if is_truth {
            0.5
        } else {
            1.0 + 0.75 * f32::from(constants)
        };
        branching += if is_computed(first) || is_computed(second) { 0.0 } else { 0.35 + 0.25 * f32::from(constants) };
    }
    // A branch makes these tests by itself.
    let is_equality = matches!(condition.comparison, Comparison::Eq | Comparison::Ne);
    if is_equality != (condition.right == Operand::int(0)) {
        choosing += if is_equality && condition.right.as_temp().is_none() { 0.5 } else { 0.8 };
    }
    choosing <= branching
}

/// Undoes a choice between two comparisons, as 64-bit ones become, where a branch tests it. That gives two branches, of
/// which each needs only its own operands.
pub fn split_tests(function: &mut Function, _: &Context) -> bool {
    let mut uses = None;
    let mut changed = false;
    for id in function.blocks.ids() {
        let block = &function.blocks[id];
        let Terminator::Branch { condition, .. } = block.terminator else { continue };
        let definition = |operand: Operand| {
            let mut latest = block.instructions.iter().rev().take(8);
            latest
                .find(|instruction| instruction.result.map(Operand::Temp) == Some(operand))
                .map(|found| &found.operation)
        };
        let Some(&Operation::Select { condition: chooser, then, otherwise }) = definition(condition.left) else {
            continue;
        };
        let uses = uses.get_or_insert_with(|| function.use_counts());
        let is_used_once = |operand: Operand| operand.as_temp().is_some_and(|temp| uses[temp] == 1);
        let is_comparison =
            |arm| matches!(definition(arm), Some(Operation::Binary(BinaryOp::Compare(_), ..))) && is_used_once(arm);
        if is_used_once(condition.left) && is_comparison(then) && is_comparison(otherwise) {
            let (original, location) = (block.terminator.clone(), block.location);
            let edges = [then, otherwise].map(|left| {
                let mut terminator = original.clone();
                if let Terminator::Branch { condition, .. } = &mut terminator {
                    condition.left = left;
                }
                function.blocks.push(Block::new(terminator, location)).into()
            });
            function.blocks[id].terminator =
                Terminator::Branch { condition: Condition::nonzero(chooser), edges, probability: None };
            changed = true;
        }
    }
    changed
}
