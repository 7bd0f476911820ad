//! Copies and aggressive coalescing (Chaitin).
//!
//! A copy costs nothing if both sides get the same register. Coalescing makes sure that they do, by giving both sides
//! one name whenever they do not interfere.
//!
//! ```text
//! addiu %a, %x, 1          addiu %a, %x, 1
//! move  %b, %a        =>
//! sw    %b, 0($sp)         sw    %a, 0($sp)
//! ```
//!
//! Only values that a chain of copies connects can ever be merged. So interference is computed only within each such
//! *family* of values, which is a small part of the whole graph.

use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Job;
use super::disjoint_sets::DisjointSets;
use super::liveness::{Liveness, value_written, values_read};
use crate::graph::Lists;
use crate::ids::Table;
use crate::mips::code::{Class, Function, Register};

/// A copy, seen as the wish of its two sides to share a register.
#[derive(Clone, Copy, Debug)]
pub struct Affinity {
    pub to: Register,
    pub from: Register,
    /// The cost of the copy, multiplied by the frequency of its block.
    pub weight: f32,
}

/// Returns the cost of a copy, where a load or a store costs 1. A floating-point copy has a longer latency.
pub fn copy_cost(class: Class) -> f32 {
    if class == Class::Float { 2.0 } else { 1.0 }
}

/// Returns the copies that involve a virtual register, the most expensive first.
pub fn affinities(function: &Function) -> Vec<Affinity> {
    let mut affinities = Vec::new();
    for block in function.blocks.values() {
        for (to, from) in block.instructions.iter().filter_map(|instruction| instruction.as_copy()) {
            let fits =
                to.is_physical() != from.is_physical() || to.is_virtual() && function.kind(to) == function.kind(from);
            if fits && to != from {
                affinities.push(Affinity { to, from, weight: block.frequency * copy_cost(function.class(to)) });
            }
        }
    }
    affinities.stable_sort_by(|first, second| second.weight.total_cmp(&first.weight));
    affinities
}

/// Returns, for each register, the registers that it is copied to or from, in the order of `affinities`.
pub fn partners(function: &Function, affinities: &[Affinity]) -> Lists<Register> {
    let pairs: Vec<_> = affinities.iter().flat_map(|copy| [(copy.to, copy.from), (copy.from, copy.to)]).collect();
    Lists::group(function.registers.len(), &pairs)
}

/// Coalesces every copy that it can, the most expensive first, and updates the job's liveness. Returns true if the
/// function had any copy between two virtual registers.
pub fn coalesce(job: &mut Job) -> bool {
    let mut copies = affinities(job.function);
    copies.retain(|copy| copy.to.is_virtual() && copy.from.is_virtual());
    if copies.is_empty() {
        return false;
    }
    let mut conflicts = conflicts(job.function, &job.liveness, &copies);
    let mut merged = DisjointSets::new(job.function.registers.len());
    for copy in copies {
        let (mut kept, mut gone) = (merged.find(copy.to), merged.find(copy.from));
        if conflicts[kept].len() < conflicts[gone].len() {
            (kept, gone) = (gone, kept);
        }
        if kept != gone && conflicts[gone].iter().all(|&conflict| merged.find(conflict) != kept) {
            merged.join(kept, gone);
            let inherited = std::mem::take(&mut conflicts[gone]);
            conflicts[kept].extend(inherited);
            job.note_merge(kept, gone);
        }
    }
    job.rename(|value| merged.find(value));
    job.liveness = Liveness::of(job.function);
    true
}

/// Returns, for each value, the members of its family that it interferes with.
fn conflicts(function: &Function, liveness: &Liveness, copies: &[Affinity]) -> Table<Register, Vec<Register>> {
    let count = function.registers.len();
    let (mut families, mut is_copied) = (DisjointSets::new(count), Table::filled(false, count));
    for copy in copies {
        families.join(copy.to, copy.from);
        (is_copied[copy.to], is_copied[copy.from]) = (true, true);
    }
    let mut conflicts = Table::filled(Vec::new(), count);
    let mut live: FxHashMap<Register, SmallVec<[Register; 4]>> = FxHashMap::default();
    for (id, block) in function.blocks.iter() {
        if !block.instructions.iter().filter_map(value_written).any(|value| is_copied[value]) {
            continue;
        }
        live.clear();
        for &value in liveness.live_out(id).iter().filter(|&&value| is_copied[value]) {
            live.entry(families.find(value)).or_default().push(value);
        }
        for instruction in block.instructions.iter().rev() {
            if let Some(written) = value_written(instruction).filter(|&value| is_copied[value]) {
                let family = live.entry(families.find(written)).or_default();
                family.retain(|member| *member != written);
                for &member in family.iter().filter(|&&member| instruction.as_copy() != Some((written, member))) {
                    conflicts[written].push(member);
                    conflicts[member].push(written);
                }
            }
            for value in values_read(instruction).filter(|&value| is_copied[value]) {
                let family = live.entry(families.find(value)).or_default();
                if !family.contains(&value) {
                    family.push(value);
                }
            }
        }
    }
    conflicts
}
