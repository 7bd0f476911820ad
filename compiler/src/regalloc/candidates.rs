//! Measures each value for the spill heuristics, and ranks values by a heuristic's score.

use std::cmp::Ordering;

use super::liveness::{LiveSet, value_written, values_read};
use super::{Candidate, Heuristic, Job};
use crate::graph::Cfg;
use crate::ids::Table;
use crate::mips::code::Register;

/// Running totals over the instructions walked so far. A value is charged the amount that they grow while it is live.
#[derive(Clone, Copy, Default)]
struct Totals {
    length: f64,
    area: f64,
    calls: f64,
}

/// Measures every field of each value's [`Candidate`] except `degree`, which the allocator fills in.
pub fn measure(job: &Job) -> Table<Register, Candidate> {
    let function = &*job.function;
    let count = function.registers.len();
    let mut candidates: Table<Register, _> =
        (0..count).map(|index| Candidate { random: pseudo_random(index as u64), ..Candidate::default() }).collect();
    count_references(job, &mut candidates);

    let (mut totals, mut since) = (Totals::default(), Table::filled(Totals::default(), count));
    let mut since_reference = Table::filled(0.0, count);
    let mut charge_live_stretch = |value: Register, since: Totals, now: Totals, is_referenced: bool| {
        let candidate = &mut candidates[value];
        candidate.length += now.length - since.length;
        candidate.area += now.area - since.area;
        candidate.calls += now.calls - since.calls;
        since_reference[value] += now.length - since.length;
        candidate.distance = candidate.distance.max(since_reference[value]);
        if is_referenced {
            since_reference[value] = 0.0;
        }
    };
    let mut live = LiveSet::new(function);
    for &id in Cfg::of(function).reverse_postorder().iter().rev() {
        let block = &function.blocks[id];
        let weight = 5_u64.pow(block.loop_depth.min(10)) as f64;
        live.reset(job.liveness.live_out(id));
        live.values().iter().for_each(|&value| since[value] = totals);
        for instruction in block.instructions.iter().rev() {
            totals.length += 1.0;
            totals.area += weight * live.values().len() as f64;
            totals.calls += f64::from(instruction.is_call());
            for value in value_written(instruction).into_iter().chain(values_read(instruction)) {
                if live.contains(value) {
                    charge_live_stretch(value, since[value], totals, true);
                }
                since[value] = totals;
            }
            live.step_back(instruction);
        }
        live.values().iter().for_each(|&value| charge_live_stretch(value, since[value], totals, false));
    }
    candidates
}

/// Fills in `uses`, `defs`, `cost` and `depth`.
fn count_references(job: &Job, candidates: &mut Table<Register, Candidate>) {
    let constants = job.constants();
    for block in job.function.blocks.values() {
        let (frequency, depth) = (f64::from(block.frequency), f64::from(block.loop_depth));
        for instruction in &block.instructions {
            for value in values_read(instruction) {
                let candidate = &mut candidates[value];
                candidate.uses += 1.0;
                candidate.cost += frequency * constants[value].map_or(1.0, |constant| constant.cost().into());
                candidate.depth = candidate.depth.max(depth);
            }
            if let Some(value) = value_written(instruction) {
                let candidate = &mut candidates[value];
                candidate.defs += 1.0;
                candidate.cost += if constants[value].is_some() { 0.0 } else { frequency };
                candidate.depth = candidate.depth.max(depth);
            }
        }
    }
}

/// Returns a number from 0 to 1 that looks unrelated to `seed`. This is the mixing step of SplitMix64.
fn pseudo_random(seed: u64) -> f64 {
    let mut bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

impl Candidate {
    /// Adds the measurements of a value that was coalesced with this one through a copy that runs `frequency` times.
    pub(super) fn absorb(&mut self, other: Self, frequency: f64) {
        self.cost = (self.cost + other.cost - 2.0 * frequency).max(0.0);
        self.uses += other.uses - 1.0;
        self.defs += other.defs - 1.0;
        self.depth = self.depth.max(other.depth);
        self.length += other.length;
        self.area += other.area;
        self.calls += other.calls;
        self.distance = self.distance.max(other.distance);
    }
}

/// How much spilling a value would lower the register pressure. This takes precedence over any heuristic's score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SpillBenefit {
    Some,
    /// The value is read straight after it is written, so its spill temporaries would be just as much in the way.
    Little,
    /// The value is a temporary of an earlier spill. Spilling it again would never end.
    None,
}

/// A value's position in the queue for spilling. The value with the least rank is spilled first.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    pub benefit: SpillBenefit,
    pub score: f64,
    pub value: Register,
}

impl Rank {
    pub fn new(job: &Job, value: Register, candidate: &Candidate, score: f64) -> Self {
        let benefit = match () {
            () if job.is_temporary(value) => SpillBenefit::None,
            () if candidate.length <= candidate.defs => SpillBenefit::Little,
            () => SpillBenefit::Some,
        };
        // A value that is never live has measurements of 0, so a formula that divides by them is not at fault.
        let is_excused = benefit != SpillBenefit::Some && score.is_nan();
        Self { benefit, score: if is_excused { f64::INFINITY } else { job.checked_score(score, candidate) }, value }
    }

    pub fn by(heuristic: &dyn Heuristic, job: &Job, value: Register, candidate: &Candidate) -> Self {
        Self::new(job, value, candidate, heuristic.score(candidate))
    }
}

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        self.benefit.cmp(&other.benefit).then(self.score.total_cmp(&other.score)).then(self.value.cmp(&other.value))
    }
}

impl PartialOrd for Rank {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Rank {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Rank {}
