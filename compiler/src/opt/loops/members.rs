//! Finds the members of structures that are sure to be there when a loop starts, so that they may be loaded before it.
//!
//! An access to a member shows that its structure exists at least as far as that member. It shows nothing about later
//! members, since programs allocate structures without their tails.

use rustc_hash::FxHashMap;

use super::Shape;
use super::hoist::{certain_blocks, may_stop};
use crate::opt::Context;
use crate::opt::analysis::{Place, Pointers};
use crate::tac::{Function, Instruction, Operand};

/// The search for earlier accesses goes back through this many blocks.
const MAX_BLOCKS_BEFORE: usize = 4;

/// A structure is named by a pointer, its type, and its distance from where the pointer points.
type Structure = (Operand, u32, i64);

/// The offset up to which each structure is known to exist.
#[derive(Default)]
pub struct Members(FxHashMap<Structure, i64>);

impl Members {
    pub fn of(function: &Function, shape: Shape, pointers: &Pointers, context: &Context) -> Self {
        let cfg = &shape.flow.cfg;
        let only_source = |&block: &_| if let &[source] = cfg.predecessors(block) { Some(source) } else { None };
        let blocks_before = std::iter::successors(Some(shape.preheader), only_source).take(MAX_BLOCKS_BEFORE);
        // A call may free what was there before it.
        let before = blocks_before
            .flat_map(|block| function.blocks[block].instructions.iter().rev())
            .take_while(|instruction| instruction.operation.as_call().is_none());
        let is_certain = certain_blocks(shape);
        let first_trip = (shape.blocks.iter())
            .flat_map(|&block| function.blocks[block].instructions.iter().map(move |instruction| (block, instruction)))
            .take_while(|(_, instruction)| !may_stop(&instruction.operation, context))
            .filter_map(|(block, instruction)| is_certain(block).then_some(instruction));
        let mut members = Self::default();
        for Instruction { operation, .. } in before.chain(first_trip) {
            let (read, written) = pointers.places(operation);
            if let Some((structure, end)) = read.or(written).as_ref().and_then(extent) {
                members.0.entry(structure).and_modify(|known| *known = end.max(*known)).or_insert(end);
            }
        }
        members
    }

    pub fn contains(&self, place: &Place) -> bool {
        extent(place).is_some_and(|(structure, end)| self.0.get(&structure).is_some_and(|&known| end <= known))
    }
}

/// Returns the structure that the place lies in, and the offset at which the place ends.
fn extent(place: &Place) -> Option<(Structure, i64)> {
    let (field, offset) = (place.alias.field?, i64::from(place.offset));
    Some(((place.base, field.record, offset - i64::from(field.offset)), offset + i64::from(place.size)))
}
