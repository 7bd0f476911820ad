//! The cycle model (`docs/cpu.md`) has a scoreboard for the pipeline, caches and a branch predictor. This file keeps
//! the counts that they feed.

pub(crate) mod cache;
pub(crate) mod predictor;
mod scoreboard;
mod statistics;

use std::ops::{AddAssign, Index, IndexMut};

use mipskit_isa::CpuModel;
use rustc_hash::FxHashMap;

use crate::{Report, Stalls};
pub use cache::CacheContents;
use cache::CacheState;
use predictor::PredictorState;
pub(crate) use scoreboard::{Pending, Scoreboard};
pub use statistics::{BranchCounts, CacheCounts, Caches, Rates};

/// The cycles in which the last instruction passes through the rest of the pipeline.
const DRAIN_CYCLES: u64 = 4;

/// What a run, or a part of it, has cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub instructions: u64,
    pub cycles: u64,
    pub loads: u64,
    pub stores: u64,
    pub stalls: Stalls,
}

impl Counts {
    pub(crate) fn add_times(&mut self, cost: Cost, times: u64) {
        let totals = [
            (Lane::Instructions, &mut self.instructions),
            (Lane::Cycles, &mut self.cycles),
            (Lane::Loads, &mut self.loads),
            (Lane::Stores, &mut self.stores),
            (Lane::LoadUse, &mut self.stalls.load_use),
            (Lane::Muldiv, &mut self.stalls.muldiv),
            (Lane::Fpu, &mut self.stalls.fpu),
            (Lane::Branch, &mut self.stalls.branch),
        ];
        for (lane, total) in totals {
            *total += u64::from(cost.0[lane as usize]) * times;
        }
    }

    fn add_freeze(&mut self, freeze: Freeze, cycles: u64) {
        self.cycles += cycles;
        match freeze {
            Freeze::InstructionMiss => self.stalls.icache += cycles,
            Freeze::DataMiss => self.stalls.dcache += cycles,
            Freeze::Misprediction => self.stalls.branch += cycles,
        }
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.cycles += other.cycles;
        self.loads += other.loads;
        self.stores += other.stores;
        self.stalls.load_use += other.stalls.load_use;
        self.stalls.muldiv += other.stalls.muldiv;
        self.stalls.fpu += other.stalls.fpu;
        self.stalls.branch += other.stalls.branch;
        self.stalls.icache += other.stalls.icache;
        self.stalls.dcache += other.stalls.dcache;
    }
}

/// The index of one count in a [`Cost`].
#[derive(Clone, Copy)]
pub(crate) enum Lane {
    Instructions,
    Cycles,
    Loads,
    Stores,
    LoadUse,
    Muldiv,
    Fpu,
    Branch,
}

/// The cost of a few instructions, without their cache misses. It is one vector, so that the host can add it in one
/// step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct Cost(pub [u32; 8]);

impl Cost {
    pub fn charge(&mut self, lane: Lane, amount: u32) {
        self.0[lane as usize] += amount;
    }

    #[inline]
    pub fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].wrapping_add(other.0[lane])))
    }

    #[cfg(translator)]
    pub fn minus(self, other: Self) -> Self {
        Self(std::array::from_fn(|lane| self.0[lane].wrapping_sub(other.0[lane])))
    }
}

impl Index<Lane> for Cost {
    type Output = u32;

    #[inline]
    fn index(&self, lane: Lane) -> &u32 {
        &self.0[lane as usize]
    }
}

impl IndexMut<Lane> for Cost {
    #[inline]
    fn index_mut(&mut self, lane: Lane) -> &mut u32 {
        &mut self.0[lane as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Instruction,
    Data,
}

impl Side {
    #[cfg(translator)]
    pub const BOTH: [Self; 2] = [Self::Instruction, Self::Data];

    pub fn miss(self) -> Freeze {
        match self {
            Self::Instruction => Freeze::InstructionMiss,
            Self::Data => Freeze::DataMiss,
        }
    }
}

/// An event that freezes the whole pipeline, and so adds to the total without changing any other stall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Freeze {
    InstructionMiss,
    DataMiss,
    Misprediction,
}

impl Freeze {
    #[cfg(translator)]
    pub const ALL: [Self; 3] = [Self::InstructionMiss, Self::DataMiss, Self::Misprediction];
}

/// The bytes that a load or store has reached.
#[derive(Clone, Copy)]
pub(crate) struct DataAccess {
    pub address: u32,
    pub is_pair: bool,
}

/// Everything that a run counts.
#[derive(Clone)]
pub(crate) struct Meter {
    /// The counts so far, without the cycles that drain the pipeline.
    pub totals: Counts,
    drain_cycles: u64,
    /// The caches, indexed by `Side`.
    pub caches: [Option<CacheState>; 2],
    pub predictor: Option<PredictorState>,
    /// How often each `Freeze` has happened. `penalties` has the cycles that one of each kind costs.
    freezes: [u64; 3],
    penalties: [u64; 3],
    /// The number of branches that the predictor has guessed.
    pub guesses: u64,
    /// The data cache sees one access for each load and store, with two exceptions. This counts the loads and stores
    /// that reach no memory, such as a failing `sc`.
    pub uncached_accesses: u64,
    /// This counts the other exception: doubles that span two lines of one word each.
    pub second_accesses: u64,
    /// For each instruction, how often its data was not in the first line of its set. This is a hint for the
    /// translator.
    pub searches: FxHashMap<u32, u64>,
    /// The counts of each address, if the run is profiled. Whole blocks are counted elsewhere, and are added in when
    /// the profile is asked for.
    pub by_address: Option<FxHashMap<u32, Counts>>,
}

impl Meter {
    pub fn new(model: &CpuModel, profile: bool) -> Self {
        let [icache, dcache] = [model.icache, model.dcache].map(|cache| cache.map_or(0, |cache| cache.miss_cycles));
        Self {
            totals: Counts::default(),
            drain_cycles: if model.costs.is_some() { 0 } else { DRAIN_CYCLES },
            caches: [model.icache, model.dcache].map(|shape| shape.map(CacheState::new)),
            predictor: model.predictor.map(PredictorState::new),
            freezes: [0; _],
            penalties: [icache, dcache, model.predictor.map_or(0, |predictor| predictor.penalty)].map(u64::from),
            guesses: 0,
            uncached_accesses: 0,
            second_accesses: 0,
            searches: FxHashMap::default(),
            by_address: profile.then(FxHashMap::default),
        }
    }

    pub fn counts(&self) -> Counts {
        let drain = if self.totals.instructions == 0 { 0 } else { self.drain_cycles };
        Counts { cycles: self.totals.cycles + drain, ..self.totals }
    }

    /// Adds what the caches and the predictor have counted.
    pub fn add_statistics(&self, report: Report) -> Report {
        let (caches, branches) = (self.cache_counts(), self.branch_counts());
        Report { caches, branches, rates: Rates::of(caches, branches), ..report }
    }

    fn cache_counts(&self) -> Option<Caches> {
        let Counts { instructions, loads, stores, .. } = self.totals;
        let counts = |side: Side, accesses: u64| {
            let misses = self.freezes[side.miss() as usize];
            self.caches[side as usize].as_ref().map(|_| CacheCounts { hits: accesses - misses, misses })
        };
        let icache = counts(Side::Instruction, instructions);
        let dcache = counts(Side::Data, loads + stores + self.second_accesses - self.uncached_accesses);
        icache.or(dcache).map(|_| Caches { icache, dcache })
    }

    fn branch_counts(&self) -> Option<BranchCounts> {
        let mispredicted = self.freezes[Freeze::Misprediction as usize];
        self.predictor.as_ref().map(|_| BranchCounts { count: self.guesses, mispredicted })
    }

    /// Returns whether there is a cache or a predictor, whose costs depend on more than the state of the pipeline.
    pub fn can_freeze(&self) -> bool {
        self.caches.iter().any(Option::is_some) || self.predictor.is_some()
    }

    /// Counts a cost of the instruction at `address`.
    pub fn charge(&mut self, address: u32, cost: Cost) {
        self.totals.add_times(cost, 1);
        if let Some(by_address) = &mut self.by_address {
            by_address.entry(address).or_default().add_times(cost, 1);
        }
    }

    /// Passes the completed instruction at `address`, and its data, through the caches.
    #[inline]
    pub fn access_caches(&mut self, address: u32, data: Option<DataAccess>) {
        self.access_cache(Side::Instruction, address, address);
        let Some(data) = data else { return };
        self.access_cache(Side::Data, address, data.address);
        if data.is_pair && self.splits_pairs() {
            self.second_accesses += 1;
            self.access_cache(Side::Data, address, data.address.wrapping_add(4));
        }
    }

    pub fn splits_pairs(&self) -> bool {
        self.caches[Side::Data as usize].as_ref().is_some_and(|cache| cache.shape.line_bytes == 4)
    }

    #[inline]
    pub fn access_cache(&mut self, side: Side, instruction: u32, address: u32) {
        let Some(cache) = &mut self.caches[side as usize] else { return };
        let line = cache.line_of(address);
        if cache.is_first(line) {
            return;
        }
        if side == Side::Data {
            *self.searches.entry(instruction).or_default() += 1;
        }
        if !cache.use_line(line) {
            self.record_freeze(instruction, side.miss());
        }
    }

    /// Tells the predictor, if there is one, which way a conditional branch went.
    pub fn predict(&mut self, branch: u32, target: u32, taken: bool) {
        let Some(predictor) = &mut self.predictor else { return };
        self.guesses += 1;
        if !predictor.observe(branch, target, taken) {
            self.record_freeze(branch, Freeze::Misprediction);
        }
    }

    fn record_freeze(&mut self, address: u32, freeze: Freeze) {
        self.charge_freezes(freeze, 1);
        self.blame_freezes(address, freeze, 1);
    }

    pub fn charge_freezes(&mut self, freeze: Freeze, count: u64) {
        self.freezes[freeze as usize] += count;
        self.totals.add_freeze(freeze, count * self.penalties[freeze as usize]);
    }

    /// Charges events that are already in the totals to one instruction of the profile.
    pub fn blame_freezes(&mut self, address: u32, freeze: Freeze, count: u64) {
        if let Some(by_address) = &mut self.by_address {
            by_address.entry(address).or_default().add_freeze(freeze, count * self.penalties[freeze as usize]);
        }
    }
}
