//! Jump threading: where an edge settles the branch at the end of its target, it gets its own copy of that block, which
//! goes straight on. This undoes the flags and result codes that inlining leaves behind.

use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Expression, cost, implication};
use crate::tac::{Block, BlockId, Case, Condition, Edge, Function, Operand, Temp, Terminator};

/// Of a block that is copied, in instructions.
const LARGEST: u32 = 8;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let flow = Flow::of(function);
    let is_candidate = |id: BlockId| {
        let block = &function.blocks[id];
        let size =
            || block.instructions.iter().map(|instruction| cost::operation_size(&instruction.operation)).sum::<u32>();
        // A copy of a header would be a second way into its loop.
        matches!(block.terminator, Terminator::Branch { .. } | Terminator::Switch { .. })
            && flow.cfg.predecessors(id).len() > 1
            && flow.cfg.predecessors(id).iter().all(|&from| flow.cfg.position(from) < flow.cfg.position(id))
            && size() <= LARGEST
    };
    let candidates: Table<BlockId, bool> = function.blocks.ids().map(is_candidate).collect();
    let mut threads = Vec::new();
    for &from in flow.cfg.reverse_postorder() {
        for (index, edge) in function.blocks[from].terminator.edges().iter().enumerate() {
            if candidates[edge.target] {
                let above = || implication::above(function, &flow.cfg, &flow.dominators, from);
                let facts = || implication::on_edge(function, from, index).into_iter().chain(above());
                threads.extend(settled(function, edge, facts).map(|onward| (from, index, edge.target, onward)));
            }
        }
    }
    // Edges that settle a block in the same way share its copy.
    let mut copies = rustc_hash::FxHashMap::default();
    let mut redirected = Vec::new();
    for (from, index, target, onward) in threads {
        let copy = *copies.entry((target, onward)).or_insert_with(|| {
            let original = &function.blocks[target];
            let terminator = Terminator::Jump(original.terminator.edges()[onward].clone());
            let (parameters, instructions) = (original.parameters.clone(), original.instructions.clone());
            function.blocks.push(Block { parameters, instructions, ..Block::new(terminator, original.location) })
        });
        redirected.push((from, index, copy));
    }
    for &(from, index, copy) in &redirected {
        function.blocks[from].terminator.edges_mut()[index].target = copy;
    }
    !redirected.is_empty()
}

/// The edge by which the target is left when it is entered by this one, where `facts` hold.
fn settled<Facts: Iterator<Item = Condition>>(
    function: &Function,
    edge: &Edge,
    facts: impl Fn() -> Facts,
) -> Option<usize> {
    let block = &function.blocks[edge.target];
    let mut constants: smallvec::SmallVec<[(Temp, Operand); 4]> = smallvec::SmallVec::new();
    let value = |constants: &[(Temp, Operand)], operand: Operand| {
        let passed = block.parameters.iter().zip(&edge.arguments).map(|(&parameter, &argument)| (parameter, argument));
        constants
            .iter()
            .copied()
            .chain(passed)
            .find(|&(temp, _)| operand == temp.into())
            .map_or(operand, |(_, value)| value)
    };
    for instruction in &block.instructions {
        let constant = |operand| value(&constants, operand).as_constant();
        let result = match Expression::of(&instruction.operation) {
            Some(Expression::Unary(op, operand)) => constant(operand).map(|operand| op.evaluate(operand)),
            Some(Expression::Binary(op, left, right)) => {
                constant(left).zip(constant(right)).and_then(|(left, right)| op.evaluate(left, right))
            }
            _ => None,
        };
        constants.extend(instruction.result.zip(result.map(Operand::Constant)));
    }
    match &block.terminator {
        Terminator::Switch { value: chooser, cases, .. } => {
            Some(Case::choose(cases, value(&constants, *chooser).as_constant()?.as_integer()?))
        }
        &Terminator::Branch { condition, .. } => {
            let query = Condition {
                left: value(&constants, condition.left),
                right: value(&constants, condition.right),
                ..condition
            };
            let holds = match (query.left, query.right) {
                (Operand::Constant(left), Operand::Constant(right)) => query.comparison.evaluate(left, right),
                (Operand::Slot(..), right)
                    if right == Operand::int(0) && query.comparison == query.comparison.swapped() =>
                {
                    query.comparison == crate::scalar::Comparison::Ne
                }
                _ => facts().find_map(|fact| implication::decide(fact, query, function.type_of(query.left)))?,
            };
            Some(usize::from(!holds))
        }
        _ => None,
    }
}
