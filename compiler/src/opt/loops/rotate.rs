//! Turns a loop that tests at the top into a guard and a loop that tests at the bottom. Each trip then takes one branch
//! and no jump, and what is hoisted runs only if the loop does.
//!
//! ```text
//! while i < n { body }   =>   if i < n then do { body } while i < n
//! ```

use super::{Shape, prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::cost;
use crate::tac::{Function, Terminator};

/// A header of more instructions than this is not copied.
const MAX_SIZE: u32 = 14;

pub fn run(function: &mut Function, _: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let rotated: Vec<Shape> = shapes(&flow).filter(|&shape| tests_at_top(function, shape)).collect();
    for shape in &rotated {
        let guard = function.blocks.push(function.blocks[shape.header].clone());
        shape.entry_edge(function).target = guard;
    }
    !rotated.is_empty()
}

fn tests_at_top(function: &Function, shape: Shape) -> bool {
    let leaves = |block| shape.flow.cfg.successors(block).iter().any(|&to| !shape.contains(to));
    let header = &function.blocks[shape.header];
    matches!(header.terminator, Terminator::Branch { .. })
        && leaves(shape.header)
        && !leaves(shape.latch)
        && cost::block_size(header) <= MAX_SIZE
}
