//! Instruction scheduling for the chosen CPU: list scheduling (Gibbons and Muchnick, "Efficient Instruction Scheduling
//! for a Pipelined Architecture"), with every proposed order timed on a model of the pipeline.
//!
//! It runs twice. [`early`] comes before allocation, when nothing but the flow of values ties instructions together,
//! and weighs each stall against the registers that hiding it takes. [`late`] comes last, when spills and the frame's
//! code are there too, and picks an instruction for each delay slot. [`fill`] then fills the slots and stalls that
//! remain.

mod dependences;
pub mod early;
mod fill;
mod hoist;
pub mod late;
mod liveness;
mod memory;
mod pipeline;

use dependences::{Graph, Nodes, members};
use pipeline::Pipeline;

/// Orders the nodes in `wanted`. Among the nodes whose predecessors are placed, the next is always the one of lowest
/// `rank`, which is given the node, the cycles that it would wait, and the nodes placed so far.
fn list<Rank: Ord>(
    graph: &Graph,
    wanted: Nodes,
    mut pipeline: Pipeline,
    mut rank: impl FnMut(usize, u32, Nodes) -> Rank,
) -> Vec<usize> {
    let mut order = Vec::with_capacity(graph.nodes.len());
    let mut placed: Nodes = 0;
    let is_ready = |node: usize, placed: Nodes| graph.nodes[node].predecessors & wanted & !placed == 0;
    let mut ready = members(wanted).filter(|&node| is_ready(node, 0)).fold(0, |ready: Nodes, node| ready | 1 << node);
    while let Some(next) = members(ready).min_by_key(|&node| rank(node, pipeline.wait(&graph.nodes[node].step), placed))
    {
        pipeline.issue(&graph.nodes[next].step);
        order.push(next);
        placed |= 1 << next;
        let freed = members(graph.nodes[next].successors & wanted).filter(|&node| is_ready(node, placed));
        ready = freed.fold(ready & !(1 << next), |ready, node| ready | 1 << node);
    }
    order
}
