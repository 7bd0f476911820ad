//! Partial inlining: many functions test for the usual case, deal with it in a few instructions, and spend the rest of
//! their code on rare ones. A caller then gets a copy of just that *fast path*. The tests have no side effects, so in
//! any other case the copy can call the whole function, which starts again from the beginning.
//!
//! ```text
//! put(b, c):                                  the fast path of put(b, c):
//!     if b.used < b.size                          if b.used < b.size
//!         b.data[b.used++] = c; return   =>           b.data[b.used++] = c; return
//!     grow the buffer, and so on                  put(b, c)
//! ```

use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::analysis::cost;
use crate::opt::memory::promote::remove_unused_slots;
use crate::program::{Location, Passing};
use crate::tac::{Block, BlockId, Call, Function, Instruction, Likelihood, Operand, Operation, Terminator};

/// The tests may take this many instructions, since they run twice in a rare case.
const MAX_TEST_SIZE: u32 = 20;
/// What follows the tests may take this many instructions, or more if a profile vouches for it.
const MAX_WORK_SIZE: u32 = 30;
const MAX_MEASURED_WORK_SIZE: u32 = 100;
/// A path that fewer than this share of the calls take is left to the whole function.
const RARE: f32 = 0.05;
/// At least this share of the calls must stay on the fast path.
const MIN_COVERAGE: f32 = 0.5;

/// Returns a function that does the same, but has only the fast path.
pub fn of(function: &Function, flow: &Flow, likelihood: &Likelihood) -> Option<Function> {
    let has_scalars_only = function.scalar_parameters().count() == function.parameters.len();
    if function.signature.passing != Passing::Standard || !has_scalars_only {
        return None;
    }
    // A *test* is a block that the function may still start again after.
    let mut is_test = Table::filled(false, function.blocks.len());
    let mut room = MAX_TEST_SIZE;
    let mut tests = Vec::new();
    for &id in flow.cfg.reverse_postorder() {
        let block = &function.blocks[id];
        is_test[id] = flow.cfg.predecessors(id).iter().all(|&from| is_test[from])
            && matches!(block.terminator, Terminator::Jump(_) | Terminator::Branch { .. })
            && likelihood.frequency[id] >= RARE
            && cost::block_size(block) <= room
            && !block.instructions.iter().any(|instruction| instruction.operation.has_effect());
        if is_test[id] {
            room -= cost::block_size(block);
            tests.push(id);
        }
    }
    let mut is_slow = Table::filled(false, function.blocks.len());
    let (mut slow_edges, mut coverage) = (Vec::new(), 1.0);
    for &id in tests.iter().rev() {
        let edges = flow.cfg.successors(id).iter().enumerate();
        let runs = |edge: usize| likelihood.frequency[id] * likelihood.probability(function, id, edge);
        let slow: Vec<usize> = edges
            .filter(|&(edge, &to)| if is_test[to] { is_slow[to] } else { !is_short(function, flow, to, runs(edge)) })
            .map(|(edge, _)| edge)
            .collect();
        is_slow[id] = slow.len() == flow.cfg.successors(id).len();
        if !is_slow[id] {
            coverage -= slow.iter().copied().map(runs).sum::<f32>();
            slow_edges.extend(slow.into_iter().map(|edge| (id, edge)));
        }
    }
    (!is_slow[BlockId::ENTRY] && !slow_edges.is_empty() && coverage >= MIN_COVERAGE)
        .then(|| with_restarts(function, &slow_edges))
}

/// Tells whether all that may follow from the block is worth copying, given how often the edge to it `runs`.
fn is_short(function: &Function, flow: &Flow, start: BlockId, runs: f32) -> bool {
    let mut room = match function.attributes.measured_calls {
        _ if runs < RARE => 2 + function.parameters.len() as u32,
        Some(_) => MAX_MEASURED_WORK_SIZE,
        None => MAX_WORK_SIZE,
    };
    let (mut blocks, mut visited) = (vec![start], 0);
    while let Some(&id) = blocks.get(visited) {
        match room.checked_sub(cost::block_size(&function.blocks[id]).max(1)) {
            Some(rest) if flow.loops.depth(id) == 0 => (room, visited) = (rest, visited + 1),
            _ => return false,
        }
        for to in flow.cfg.successors(id) {
            if !blocks.contains(to) {
                blocks.push(*to);
            }
        }
    }
    true
}

/// Returns a copy of the function in which these edges lead to a call of the original. Nothing before them may have a
/// side effect.
pub fn with_restarts(function: &Function, edges: &[(BlockId, usize)]) -> Function {
    let mut copy = function.clone();
    let result = function.signature.result.map(|ty| copy.new_temp(ty));
    let arguments = function.scalar_parameters().map(Operand::Temp).collect();
    let call = Call::new(Operand::Symbol(function.symbol, 0), arguments, function.signature.clone());

    // The call takes the line of the one that the copy replaces.
    let location = Location::NONE;
    let mut restart = Block::new(Terminator::Return(result.map(Operand::Temp)), location);
    restart.instructions.push(Instruction { result, operation: Operation::Call(Box::new(call)), location });
    let restart = copy.blocks.push(restart);
    for &(from, edge) in edges {
        copy.blocks[from].terminator.edges_mut()[edge] = restart.into();
    }
    copy.remove_unreachable();
    remove_unused_slots(&mut copy);
    copy.compact_temps();
    copy
}
