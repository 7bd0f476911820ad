//! Guesses which way branches go, from the shape of the code (after Ball and Larus, "Branch Prediction for Free").

use super::{BlockId, Condition, Function, Terminator};
use crate::graph::{Flow, frequencies};
use crate::ids::Table;
use crate::scalar::Comparison;

/// Of taking an edge after which the program can only stop.
const DOOMED: f32 = 0.001;
/// Of leaving a loop in one trip, shared among its exits.
const LEAVING: f32 = 0.1;
const EQUAL: f32 = 0.3;
const NEGATIVE: f32 = 0.3;

#[derive(Clone, Debug)]
pub struct Likelihood {
    /// How often each block runs for each call of the function.
    pub frequency: Table<BlockId, f32>,
    first_edge: Table<BlockId, f32>,
}

impl Likelihood {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let mut doomed = Table::filled(false, function.blocks.len());
        let mut exits = Table::filled(0_u32, flow.loops.all.len());
        for &block in flow.cfg.reverse_postorder().iter().rev() {
            doomed[block] = match &function.blocks[block].terminator {
                Terminator::Return(_) | Terminator::TailCall(_) => false,
                terminator => terminator.edges().iter().all(|edge| doomed[edge.target]),
            };
            if let Some(id) = flow.loops.innermost(block) {
                let leaves = |&to: &BlockId| !doomed[to] && flow.loops.is_exit(block, to);
                exits[id] += u32::from(flow.cfg.successors(block).iter().any(leaves));
            }
        }
        let guess = |block: BlockId| match &function.blocks[block].terminator {
            Terminator::Branch { probability: Some(known), .. } => *known,
            Terminator::Branch { condition, edges, .. } => {
                let differ =
                    |test: &dyn Fn(BlockId) -> bool, rare: f32| match edges.each_ref().map(|edge| test(edge.target)) {
                        [true, false] => Some(rare),
                        [false, true] => Some(1.0 - rare),
                        _ => None,
                    };
                let exit_count = flow.loops.innermost(block).map_or(1, |id| exits[id].max(1));
                differ(&|to| doomed[to], DOOMED)
                    .or_else(|| differ(&|to| flow.loops.is_exit(block, to), LEAVING / exit_count as f32))
                    .unwrap_or_else(|| by_comparison(condition))
            }
            terminator => 1.0 / terminator.edges().len().max(1) as f32,
        };
        let mut likelihood = Self { frequency: Table::new(), first_edge: function.blocks.ids().map(guess).collect() };
        likelihood.frequency =
            frequencies(&flow.cfg, &flow.loops, |block, edge| likelihood.probability(function, block, edge));
        likelihood
    }

    /// That the block is left by its `edge`th edge.
    pub fn probability(&self, function: &Function, block: BlockId, edge: usize) -> f32 {
        let is_second = edge == 1 && matches!(function.blocks[block].terminator, Terminator::Branch { .. });
        if is_second { 1.0 - self.first_edge[block] } else { self.first_edge[block] }
    }
}

fn by_comparison(condition: &Condition) -> f32 {
    match (condition.comparison, condition.right.as_int()) {
        (Comparison::Eq, _) => EQUAL,
        (Comparison::Ne, _) => 1.0 - EQUAL,
        (Comparison::Lt | Comparison::Le, Some(0)) => NEGATIVE,
        (Comparison::Gt | Comparison::Ge, Some(0)) => 1.0 - NEGATIVE,
        _ => 0.5,
    }
}
