//! Register promotion: a place that a loop keeps reading and writing lives in a temporary while the loop runs.
//!
//! It is loaded before the loop and stored after it. Whatever else in the loop may touch the place, such as a call on a
//! rare path, gets a store before it and a load after. The place is promoted if that is likely to save accesses.
//!
//! ```text
//! loop: store sum, (load sum) + x   =>   t = load sum; loop: t += x; afterwards: store sum, t
//! ```

use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::hoist::{certain_blocks, exists, may_stop};
use super::members::Members;
use super::{Shape, prepare, shapes};
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Memory, Object, Place, Touch};
use crate::opt::memory::as_loaded;
use crate::program::{Access, Alias, Location};
use crate::tac::{BlockId, Function, Instruction, Likelihood, Operation, Temp};

/// This many places are tried in one loop, the busiest first.
const MAX_TRIED: usize = 16;
const MAX_PROMOTED: usize = 8;
/// Promotion must save this many accesses in each trip.
const MIN_GAIN: f32 = 0.4;

struct Candidate {
    place: Place,
    access: Access,
    /// How often the place is read, and how often it is written.
    loads: f32,
    stores: f32,
    /// The first trip is sure to touch the place. With `is_written`, it is sure to write it.
    is_touched: bool,
    is_written: bool,
}

struct Promoter<'a> {
    function: &'a mut Function,
    context: &'a Context<'a>,
    memory: Memory<'a>,
    frequency: Table<BlockId, f32>,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let definitions = Definitions::of(function);
    let (frequency, memory) =
        (Likelihood::of(function, &flow).frequency, Memory::of(function, &flow.cfg, context.effects));
    let mut promoter = Promoter { function, context, memory, frequency };
    let mut changed = false;
    for shape in shapes(&flow) {
        let mut promoted = 0;
        for candidate in promoter.candidates(shape, &definitions) {
            if let Some(delays_stores) = promoter.plan(shape, &candidate).filter(|_| promoted < MAX_PROMOTED) {
                promoter.promote(shape, &candidate, delays_stores);
                (promoted, changed) = (promoted + 1, true);
            }
        }
    }
    changed
}

impl Promoter<'_> {
    /// Returns the place of a plain load or store.
    fn accessed(&self, operation: &Operation) -> Option<(Place, Access)> {
        let (Operation::Load { access, .. } | Operation::Store { access, .. }) = *operation else { return None };
        let (read, written) = self.memory.pointers.places(operation);
        read.or(written).filter(|_| !access.volatile).map(|place| (place, access))
    }

    fn is_access_to(&self, operation: &Operation, candidate: &Candidate) -> bool {
        self.accessed(operation).is_some_and(|(place, access)| {
            place.is_same(&candidate.place) && access.width.ty() == candidate.access.width.ty()
        })
    }

    fn candidates(&self, shape: Shape, definitions: &Definitions) -> Vec<Candidate> {
        let is_certain = certain_blocks(shape);
        let members = Members::of(self.function, shape, &self.memory.pointers, self.context);
        let (mut candidates, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut has_stopped = false;
        for &block in shape.blocks {
            for Instruction { operation, .. } in &self.function.blocks[block].instructions {
                has_stopped |= may_stop(operation, self.context);
                let is_invariant = |(place, _): &(Place, Access)| !shape.contains(definitions.block(place.base));
                let Some((place, access)) = self.accessed(operation).filter(is_invariant) else { continue };
                let number =
                    *numbers.entry((place.base, place.offset, place.size, access.width.ty())).or_insert_with(|| {
                        candidates.push(Candidate {
                            place,
                            access,
                            loads: 0.0,
                            stores: 0.0,
                            is_touched: false,
                            is_written: false,
                        });
                        candidates.len() - 1
                    });
                let candidate = &mut candidates[number];
                if candidate.place.alias != place.alias {
                    (candidate.place.alias, candidate.access.alias) = (Alias::ANY, Alias::ANY);
                }
                candidate.access.unaligned |= access.unaligned;
                let (is_store, is_sure) =
                    (matches!(operation, Operation::Store { .. }), is_certain(block) && !has_stopped);
                *(if is_store { &mut candidate.stores } else { &mut candidate.loads }) += self.frequency[block];
                candidate.is_touched |= is_sure || members.contains(&place);
                candidate.is_written |= is_sure && is_store;
            }
        }
        candidates
            .stable_sort_by(|first, second| (second.loads + second.stores).total_cmp(&(first.loads + first.stores)));
        candidates.truncate(MAX_TRIED);
        candidates
    }

    /// Tells whether something other than a plain access may read the place, and whether it may change it.
    fn conflict(&self, operation: &Operation, candidate: &Candidate) -> (bool, bool) {
        if operation.is_arithmetic() || self.is_access_to(operation, candidate) {
            return (false, false);
        }
        let (read, write) = self.memory.touches(operation);
        (
            read.is_some_and(|read| self.memory.may_read(&read, &candidate.place)),
            write.is_some_and(|write| self.memory.may_change(&write, &candidate.place)),
        )
    }

    /// Allocated memory takes the type of its latest store, so a store must not be put off past one of another type.
    fn may_be_retyped(&self, shape: Shape, candidate: &Candidate) -> bool {
        let is_declared = matches!(candidate.place.object, Some(Object::Slot(_) | Object::Symbol(_)));
        let bytes = Place { alias: Alias::ANY, ..candidate.place };
        let is_other_type = |write: &Touch| match write {
            Touch::Place(Place { object: Some(Object::Slot(_) | Object::Symbol(_)), .. }) => false,
            _ => self.memory.may_change(write, &bytes) && !self.memory.may_change(write, &candidate.place),
        };
        let mut writes = shape.instructions(self.function).filter_map(|it| self.memory.touches(&it.operation).1);
        !is_declared && writes.any(|write| is_other_type(&write))
    }

    /// Returns `None` if promotion does not pay. Otherwise tells whether the stores are put off until the loop ends.
    fn plan(&self, shape: Shape, candidate: &Candidate) -> Option<bool> {
        let is_lasting = exists(&candidate.place, self.function, self.context);
        if !is_lasting && !candidate.is_touched {
            return None;
        }
        let entries = self.frequency[shape.preheader];
        let (mut reloads, mut flushes) = (entries, entries);
        for &block in shape.blocks {
            for Instruction { operation, .. } in &self.function.blocks[block].instructions {
                let (reads, changes) = self.conflict(operation, candidate);
                // A call may free the memory.
                if changes && !is_lasting && operation.as_call().is_some() {
                    return None;
                }
                reloads += if changes { self.frequency[block] } else { 0.0 };
                flushes += if reads || changes { self.frequency[block] } else { 0.0 };
            }
        }
        let is_read_only = matches!(candidate.place.object, Some(Object::Symbol(symbol)) if self.context.statics.data(symbol).is_none_or(|data| data.read_only));
        let is_writable = candidate.is_written || is_lasting && !is_read_only;
        let delays_stores = is_writable && candidate.stores > flushes && !self.may_be_retyped(shape, candidate);
        let gain = candidate.loads - reloads + if delays_stores { candidate.stores - flushes } else { 0.0 };
        let least = MIN_GAIN * self.frequency[shape.header] * if shape.has_call(self.function) { 2.0 } else { 1.0 };
        (gain >= least).then_some(delays_stores)
    }

    fn promote(&mut self, shape: Shape, candidate: &Candidate, delays_stores: bool) {
        let (address, access) = (candidate.place.address(), candidate.access);
        let variable: Temp = self.function.new_temp(access.width.ty());
        let load = Instruction::assign(variable, Operation::Load { address, access }, Location::NONE);
        let store = Instruction::effect(Operation::Store { address, value: variable.into(), access }, Location::NONE);
        let mut first = None;
        for &block in shape.blocks {
            let mut emitted = Vec::new();
            for instruction in std::mem::take(&mut self.function.blocks[block].instructions) {
                let (reads, changes) = self.conflict(&instruction.operation, candidate);
                let is_access = self.is_access_to(&instruction.operation, candidate);
                first = first.or(is_access.then_some(instruction.location));
                match instruction.operation {
                    Operation::Load { access, .. } if is_access => {
                        emitted
                            .push(Instruction { operation: as_loaded(variable.into(), access.width), ..instruction });
                    }
                    Operation::Store { value, .. } if is_access => {
                        emitted.push(Instruction::assign(variable, Operation::Copy(value), instruction.location));
                        emitted.extend((!delays_stores).then_some(instruction));
                    }
                    _ => {
                        emitted.extend((delays_stores && (reads || changes)).then(|| store.clone()));
                        emitted.push(instruction);
                        emitted.extend(changes.then(|| load.clone()));
                    }
                }
            }
            self.function.blocks[block].instructions = emitted;
        }
        self.function.blocks[shape.preheader]
            .instructions
            .push(Instruction { location: first.unwrap_or(Location::NONE), ..load });
        for (_, exit) in shape.exits().filter(|_| delays_stores) {
            self.function.blocks[exit].instructions.insert(0, store.clone());
        }
    }
}
