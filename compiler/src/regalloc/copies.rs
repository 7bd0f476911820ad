//! Copies, which cost nothing if both sides get one register, and aggressive coalescing, which makes sure of that by
//! giving both sides one name whenever they do not interfere (Chaitin).
//!
//! Only values that a chain of copies connects can ever be merged, so interference is worked out only within each such
//! family. That is a sliver of the whole graph.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Job;
use super::liveness::{Liveness, value_written, values_read};
use super::partition::Partition;
use crate::graph::Lists;
use crate::ids::Table;
use crate::mips::code::{Class, Function, Register};

#[derive(Clone, Copy, Debug)]
pub struct Affinity {
    pub to: Register,
    pub from: Register,
    /// The cycles that the copy takes, all told.
    pub weight: f32,
}

/// What a copy costs beside a load or a store. A floating-point one is slow to deliver.
pub fn copy_cost(class: Class) -> f32 {
    if class == Class::Float { 2.0 } else { 1.0 }
}

/// The copies that touch a value, heaviest first.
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
    affinities.sort_by(|first, second| second.weight.total_cmp(&first.weight));
    affinities
}

/// For each register, those that it is copied to or from, heaviest first.
pub fn partners(function: &Function, affinities: &[Affinity]) -> Lists<Register> {
    let pairs: Vec<_> = affinities.iter().flat_map(|copy| [(copy.to, copy.from), (copy.from, copy.to)]).collect();
    Lists::group(function.registers.len(), &pairs)
}

/// Merges what it can, heaviest copy first, and brings the job's liveness up to date. Says whether there were
/// any copies between values.
pub fn coalesce(job: &mut Job) -> bool {
    let mut copies = affinities(job.function);
    copies.retain(|copy| copy.to.is_virtual() && copy.from.is_virtual());
    if copies.is_empty() {
        return false;
    }
    let mut rivals = rivals(job.function, &job.liveness, &copies);
    let mut merged = Partition::new(job.function.registers.len());
    for copy in copies {
        let (mut kept, mut gone) = (merged.find(copy.to), merged.find(copy.from));
        if rivals[kept].len() < rivals[gone].len() {
            (kept, gone) = (gone, kept);
        }
        if kept != gone && rivals[gone].iter().all(|&rival| merged.find(rival) != kept) {
            merged.join(kept, gone);
            let inherited = std::mem::take(&mut rivals[gone]);
            rivals[kept].extend(inherited);
            job.note_merge(kept, gone);
        }
    }
    job.rename(|value| merged.find(value));
    job.liveness = Liveness::of(job.function);
    true
}

/// For each value, the members of its family that it interferes with.
fn rivals(function: &Function, liveness: &Liveness, copies: &[Affinity]) -> Table<Register, Vec<Register>> {
    let count = function.registers.len();
    let (mut families, mut is_copied) = (Partition::new(count), Table::filled(false, count));
    for copy in copies {
        families.join(copy.to, copy.from);
        (is_copied[copy.to], is_copied[copy.from]) = (true, true);
    }
    let mut rivals = Table::filled(Vec::new(), count);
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
                    rivals[written].push(member);
                    rivals[member].push(written);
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
    rivals
}
