//! Loop versioning for register promotion. A loop may use one place on every trip, such as the sum of a matrix product,
//! which for all that the compiler knows lies in an array that the loop walks through. A [`Guard`] shows that it does
//! not, and then a copy of the loop keeps the place in a temporary.
//!
//! ```text
//! loop: store c, (load c) + (load p); p += 8   =>   t = load c; loop: t += load p; p += 8; afterwards: store c, t
//! ```

use super::guard::Guard;
use super::innermost::{Candidate, for_each_innermost};
use super::streams::{Reference, references};
use crate::opt::Context;
use crate::opt::analysis::Memory;
use crate::opt::memory::as_loaded;
use crate::program::{Access, Alias, Location};
use crate::tac::{Block, Edge, Function, Instruction, Operation, Terminator};

/// A larger loop gains too little for the size of its copy.
const MAX_LOOP_SIZE: u32 = 64;
/// Each place holds a register all through the loop.
const MAX_PLACES: usize = 6;
/// A floating-point access is worth this many cycles, since long operations wait for it or it waits for them.
const FLOAT_WORTH: u32 = 4;
/// The test must be repaid within this many trips.
const REPAYING_TRIPS: u32 = 6;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut memory = None;
    for_each_innermost(function, context, |function, candidate| {
        let shape = candidate.shape;
        if shape.blocks.len() > 1 || !candidate.is_busy(REPAYING_TRIPS) || shape.size(function) > MAX_LOOP_SIZE {
            return false;
        }
        let memory = memory.get_or_insert_with(|| Memory::of(function, &shape.flow.cfg, context.effects));
        let references = references(function, candidate, memory).unwrap_or_default();
        let (guard, places) = choose(candidate, &references, memory);
        if !places.is_empty() {
            promote(function, candidate, &guard, &places);
        }
        !places.is_empty()
    })
}

/// Returns the places that are worth keeping in temporaries, each as its references, and the test that allows it.
fn choose<'a>(
    candidate: Candidate<'a>,
    references: &'a [Reference],
    memory: &Memory,
) -> (Guard<'a>, Vec<Vec<&'a Reference>>) {
    let (mut guard, mut places, mut worth) = (Guard::new(candidate), Vec::new(), 0);
    for first in references.iter().filter(|it| !candidate.shape.contains(candidate.definitions.block(it.place.base))) {
        let is_own = |other: &&Reference| {
            other.place.is_same(&first.place) && other.access.width.ty() == first.access.width.ty()
        };
        let (own, others): (Vec<_>, Vec<_>) = references.iter().partition(is_own);
        if own[0].position != first.position || places.len() == MAX_PLACES {
            continue;
        }
        let conflicts = |one: &Reference, other: &Reference| match (one.is_store, other.is_store) {
            (true, true) => one.may_meet(other, memory),
            (true, false) => one.may_feed(other, memory),
            (false, true) => other.may_feed(one, memory),
            (false, false) => false,
        };
        let mut wider = guard.clone();
        let mut rivals = others.into_iter().filter(|other| own.iter().any(|one| conflicts(one, other)));
        if rivals.all(|other| wider.keep_apart(first, other, 0).is_some()) {
            worth += own.len() as u32 * if first.access.width.ty().is_float() { FLOAT_WORTH } else { 1 };
            guard = wider;
            places.push(own);
        }
    }
    if worth * REPAYING_TRIPS < guard.size() {
        places.clear();
    }
    (guard, places)
}

fn promote(function: &mut Function, candidate: Candidate, guard: &Guard, places: &[Vec<&Reference>]) {
    let shape = candidate.shape;
    let (body, _) = shape.copy(function);
    let entry = Edge { target: body, ..shape.entry_edge(function).clone() };
    let before = function.blocks.push(Block::new(Terminator::Jump(entry), Location::NONE));
    let after = function.split_edge(body, 1 - shape.back_edge());
    guard.divert(function, shape, before.into());
    for references in places {
        let first = references[0];
        let alias = if references.iter().all(|it| it.access.alias == first.access.alias) {
            first.access.alias
        } else {
            Alias::ANY
        };
        let access = Access { alias, unaligned: references.iter().any(|it| it.access.unaligned), ..first.access };
        let (address, variable) = (first.place.address(), function.new_temp(access.width.ty()));
        let location = function.blocks[body].instructions[first.position].location;
        function.blocks[before].instructions.push(Instruction::assign(
            variable,
            Operation::Load { address, access },
            location,
        ));
        let mut last_store = None;
        for reference in references {
            let instruction = &mut function.blocks[body].instructions[reference.position];
            if let Operation::Store { value, .. } = instruction.operation {
                *instruction = Instruction::assign(variable, Operation::Copy(value), instruction.location);
                last_store = Some(instruction.location);
            } else {
                instruction.operation = as_loaded(variable.into(), reference.access.width);
            }
        }
        let store =
            |location| Instruction::effect(Operation::Store { address, value: variable.into(), access }, location);
        function.blocks[after].instructions.extend(last_store.map(store));
    }
}
