//! Superblock formation (Hwu and others, "The Superblock"): where a profile shows that one edge brings most of the runs
//! of a join, that edge gets its own copy of the join. So the usual path becomes one with no side entrances, and what
//! is known at its start still holds at its end, whatever the rare paths do.
//!
//! ```text
//!       x = load p; if rare { call f }            x = load p; if rare { call f; goto join }
//! join: y = load p; …                        =>   y = x; …
//!                                           join: y = load p; …
//! ```

use crate::graph::Flow;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::cost;
use crate::tac::{BlockId, Function, Likelihood, Terminator};

/// An edge must run this often in a million steps for each instruction that is copied for it.
const MIN_RUNS: f32 = 30.0;
/// It must also bring this share of the join's runs.
const MIN_SHARE: f32 = 0.5;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let Some(calls) = function.attributes.measured_calls.filter(|&calls| calls > 0.0) else { return false };
    let flow = Flow::of(function);
    let likelihood = Likelihood::of(function, &flow);
    let count = function.blocks.len();
    // Each block's incoming edges are listed by their source and index, with their runs in a million steps.
    let mut incoming: Table<BlockId, Vec<(BlockId, usize, f32)>> = Table::filled(Vec::new(), count);
    for &id in flow.cfg.reverse_postorder() {
        let block = &function.blocks[id];
        let mut runs = calls * likelihood.frequency[id];
        let may_be_copied = block.label.is_none()
            && matches!(block.terminator, Terminator::Jump(_) | Terminator::Branch { .. } | Terminator::Return(_))
            && flow.cfg.predecessors(id).iter().all(|&from| flow.cfg.position(from) < flow.cfg.position(id));
        let least = (MIN_RUNS * cost::block_size(block).max(1) as f32).max(MIN_SHARE * runs);
        let busiest = incoming[id].iter().copied().max_by(|first, second| first.2.total_cmp(&second.2));
        let mut versions = Vec::new();
        if let Some((from, edge, share)) =
            busiest.filter(|edge| may_be_copied && incoming[id].len() > 1 && edge.2 >= least)
        {
            let copy = function.blocks.push(block.clone());
            function.blocks[from].terminator.edges_mut()[edge].target = copy;
            versions.push((copy, share));
            runs = (runs - share).max(0.0);
        }
        versions.push((id, runs));
        for (version, runs) in versions {
            for (edge, &to) in flow.cfg.successors(id).iter().enumerate() {
                incoming[to].push((version, edge, runs * likelihood.probability(function, id, edge)));
            }
        }
    }
    function.blocks.len() > count
}
