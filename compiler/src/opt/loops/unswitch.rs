//! Unswitching: a small loop with a branch that goes the same way on every trip becomes two loops, one for each way.
//!
//! ```text
//! loop: if flag then a else b   =>   if flag then (loop: a) else (loop: b)
//! ```

use super::hoist::certain_blocks;
use super::{prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Hotness};
use crate::tac::{BlockId, Edge, Function, Terminator};

/// A loop of more instructions than this is not copied.
const MAX_SIZE: u32 = 40;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let (definitions, hotness) = (Definitions::of(function), Hotness::of(function, &flow, context.heat));
    let mut changed = false;
    for shape in shapes(&flow).filter(|shape| shape.is_innermost && hotness.is_busy(shape.id)) {
        let is_very_busy = hotness.measured(shape.header).is_some() && hotness.heat(shape.header) > 2;
        let largest = MAX_SIZE * if is_very_busy { 4 } else { 1 };
        if shape.size(function) > largest || shape.has_call(function) || !shape.can_be_copied(function) {
            continue;
        }
        // A test that might not have been made could be of a value that was never set.
        let is_certain = certain_blocks(shape);
        let invariant_test = |(place, &block): (u32, &BlockId)| {
            let Terminator::Branch { condition, probability, .. } = function.blocks[block].terminator else {
                return None;
            };
            let is_invariant =
                [condition.left, condition.right].iter().all(|&operand| !shape.contains(definitions.block(operand)));
            (is_invariant && is_certain(block)).then_some((place, block, condition, probability))
        };
        let Some((place, block, condition, probability)) = (0..).zip(shape.blocks).find_map(invariant_test) else {
            continue;
        };
        let (header, _) = shape.copy(function);
        super::settle(function, block, 0);
        super::settle(function, BlockId(header.0 + place), 1);
        let entry = shape.entry_edge(function).clone();
        let edges = [entry.clone(), Edge { target: header, ..entry }];
        function.blocks[shape.preheader].terminator = Terminator::Branch { condition, edges, probability };
        changed = true;
    }
    changed
}
