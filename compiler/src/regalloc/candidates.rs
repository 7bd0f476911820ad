//! Measures each value for the spill heuristics, and ranks values by a heuristic's score.

use std::cmp::Ordering;

use super::liveness::{LiveSet, value_written, values_read};
use super::{Candidate, Heuristic, Job};
use crate::graph::Cfg;
use crate::ids::Table;
use crate::mips::code::Register;

/// Running totals over the instructions walked so far. A value's share is their growth while it is live.
#[derive(Clone, Copy, Default)]
struct Totals {
    length: f64,
    area: f64,
    calls: f64,
}

/// Everything but the degrees, which the allocator knows best.
pub fn measure(job: &Job) -> Table<Register, Candidate> {
    let function = &*job.function;
    let count = function.registers.len();
    let mut candidates: Table<Register, _> =
        (0..count).map(|index| Candidate { random: draw(index as u64), ..Candidate::default() }).collect();
    count_references(job, &mut candidates);

    let (mut totals, mut since) = (Totals::default(), Table::filled(Totals::default(), count));
    let mut waited = Table::filled(0.0, count);
    let mut settle = |value: Register, since: Totals, now: Totals, is_referenced: bool| {
        let candidate = &mut candidates[value];
        candidate.length += now.length - since.length;
        candidate.area += now.area - since.area;
        candidate.calls += now.calls - since.calls;
        waited[value] += now.length - since.length;
        candidate.distance = candidate.distance.max(waited[value]);
        if is_referenced {
            waited[value] = 0.0;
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
                    settle(value, since[value], totals, true);
                }
                since[value] = totals;
            }
            live.step_back(instruction);
        }
        live.values().iter().for_each(|&value| settle(value, since[value], totals, false));
    }
    candidates
}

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

/// A number from 0 to 1 that looks unrelated to `seed`: the mixing step of SplitMix64.
fn draw(seed: u64) -> f64 {
    let mut bits = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 11) as f64 / (1_u64 << 53) as f64
}

impl Candidate {
    /// Takes in a value that has been coalesced with this one, by a copy that runs `frequency` times.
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

/// How much good spilling a value can do. No heuristic is asked to see past this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Relief {
    Some,
    /// It is read straight after it is written, so its temporaries would be just as much in the way.
    Little,
    /// It is a temporary of an earlier spill. Spilling it again would never end.
    None,
}

/// A value's place in the queue for spilling: the least goes first.
#[derive(Clone, Copy, Debug)]
pub struct Rank {
    pub relief: Relief,
    pub score: f64,
    pub value: Register,
}

impl Rank {
    pub fn new(job: &Job, value: Register, candidate: &Candidate, score: f64) -> Self {
        let relief = match () {
            () if job.is_temporary(value) => Relief::None,
            () if candidate.length <= candidate.defs => Relief::Little,
            () => Relief::Some,
        };
        // A value that is never live has features of 0, and a formula that divides by them is not at fault.
        let is_excused = relief != Relief::Some && score.is_nan();
        Self { relief, score: if is_excused { f64::INFINITY } else { job.checked(score, candidate) }, value }
    }

    pub fn by(heuristic: &dyn Heuristic, job: &Job, value: Register, candidate: &Candidate) -> Self {
        Self::new(job, value, candidate, heuristic.score(candidate))
    }
}

impl Ord for Rank {
    fn cmp(&self, other: &Self) -> Ordering {
        self.relief.cmp(&other.relief).then(self.score.total_cmp(&other.score)).then(self.value.cmp(&other.value))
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
