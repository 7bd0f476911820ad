//! The loads and stores of a loop of one block, and the addresses that each goes through.

use std::ops::Range;

use super::innermost::Candidate;
use crate::opt::analysis::{Expression, Memory, Place, Touch, cost};
use crate::program::{Access, Alias};
use crate::scalar::BinaryOp;
use crate::tac::{Function, Instruction, Operand, Operation, Terminator};

/// An address that changes by the same step on every trip. On the first trip it is the sum of the two `terms`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stream {
    pub terms: [Operand; 2],
    pub step: Operand,
}

impl Stream {
    pub fn fixed_at(address: Operand) -> Self {
        Self { terms: [address, Operand::int(0)], step: Operand::int(0) }
    }

    /// Returns the step, if it is a constant that cannot leap over the unmapped ends of memory.
    pub fn short_step(&self) -> Option<i32> {
        self.step.as_int().filter(|step| step.unsigned_abs() <= 1 << 12)
    }
}

/// A load or a store.
pub struct Reference {
    /// The place of the instruction in its block.
    pub position: usize,
    pub is_store: bool,
    pub access: Access,
    pub place: Place,
    /// The stream that the address follows, if there is one, and the offset from it.
    pub stream: Option<(Stream, i64)>,
}

impl Reference {
    /// Tells whether this store may change what the load gives, in this trip or another.
    pub fn may_feed(&self, load: &Self, memory: &Memory) -> bool {
        // Offsets from one base tell two accesses apart only within one trip.
        self.place.base == load.place.base || memory.may_change(&Touch::Place(self.place), &load.place)
    }

    /// Tells whether the two may touch the same bytes, in any trips. A store may give memory a new type, so types say
    /// nothing of what came before it.
    pub fn may_meet(&self, other: &Self, memory: &Memory) -> bool {
        self.place.base == other.place.base
            || memory.may_overlap(&Place { alias: Alias::ANY, ..self.place }, &other.place)
    }

    /// Returns the two streams, and the distances from the second to the first at which the two accesses overlap.
    pub fn distances(&self, other: &Self) -> Option<(Stream, Stream, Range<i64>)> {
        let ((first, offset), (second, other_offset)) = (self.stream?, other.stream?);
        let middle = other_offset - offset;
        Some((first, second, middle - i64::from(self.place.size) + 1..middle + i64::from(other.place.size)))
    }

    /// Tells whether the other, so many trips later, touches the same bytes. Returns `None` if only a run can tell.
    pub fn meets_after(&self, other: &Self, trips: u32) -> Option<bool> {
        let (first, _, distances) = self.distances(other).filter(|(first, second, _)| first == second)?;
        let step = if trips == 0 { 0 } else { first.short_step()? };
        Some(distances.contains(&(-i64::from(trips) * i64::from(step))))
    }
}

/// Lists the loads and stores in order. Returns `None` unless the loop is one block that a branch can leave, and all
/// else in it is harmless.
pub fn references(function: &Function, candidate: Candidate, memory: &Memory) -> Option<Vec<Reference>> {
    let &[block] = candidate.shape.blocks else { return None };
    let is_branch = matches!(function.blocks[block].terminator, Terminator::Branch { .. });
    (is_branch && candidate.shape.exits().count() == 1).then_some(())?;
    let mut references = Vec::new();
    for (position, Instruction { operation, .. }) in function.blocks[block].instructions.iter().enumerate() {
        match *operation {
            Operation::Load { access, .. } | Operation::Store { access, .. } if !access.volatile => {
                let (read, written) = memory.pointers.places(operation);
                let place = read.or(written)?;
                let stream = stream_of(&place, candidate);
                references.push(Reference { position, is_store: written.is_some(), access, place, stream });
            }
            _ if cost::is_harmless(function, operation) => {}
            _ => return None,
        }
    }
    Some(references)
}

fn stream_of(place: &Place, Candidate { shape, definitions, counters, .. }: Candidate) -> Option<(Stream, i64)> {
    let varies = |operand: Operand| shape.contains(definitions.block(operand));
    if !varies(place.base) {
        return Some((Stream::fixed_at(place.base), place.offset.into()));
    }
    let (base, offset) = definitions.split_constant(place.base);
    let (one, other) = match definitions.expression(base) {
        Some(Expression::Binary(BinaryOp::Add, left, right)) if varies(left) => (left, right),
        Some(Expression::Binary(BinaryOp::Add, left, right)) => (right, left),
        _ => (base, Operand::int(0)),
    };
    let counter = counters.iter().find(|counter| one == counter.current.into() && !varies(other))?;
    Some((Stream { terms: [counter.start, other], step: counter.step }, offset.wrapping_add(place.offset).into()))
}
