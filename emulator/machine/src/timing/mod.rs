//! The cycle model (`docs/cpu.md`): a scoreboard for the pipeline, caches, and the counts that they feed.

pub(crate) mod cache;
mod scoreboard;

use std::ops::{AddAssign, Index, IndexMut};

use mipskit_isa::CpuModel;
use rustc_hash::FxHashMap;

use crate::Stalls;
use cache::CacheState;
pub(crate) use scoreboard::{Pending, Scoreboard};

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

    fn add_miss_cycles(&mut self, side: Side, cycles: u64) {
        self.cycles += cycles;
        match side {
            Side::Instruction => self.stalls.icache += cycles,
            Side::Data => self.stalls.dcache += cycles,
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

/// The counts that do not depend on caches, for a short stretch: one vector, which the host adds in one step.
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
    pub const BOTH: [Self; 2] = [Self::Instruction, Self::Data];
}

/// Everything that a run counts.
#[derive(Clone)]
pub(crate) struct Meter {
    /// Without the cycles to drain the pipeline.
    pub totals: Counts,
    drain_cycles: u64,
    /// By `Side`.
    pub caches: [Option<CacheState>; 2],
    /// Kept only for a profile. Whole blocks are counted elsewhere, and added in when the profile is asked for.
    pub by_address: Option<FxHashMap<u32, Counts>>,
}

impl Meter {
    pub fn new(model: &CpuModel, profile: bool) -> Self {
        Self {
            totals: Counts::default(),
            drain_cycles: if model.costs.is_some() { 0 } else { DRAIN_CYCLES },
            caches: [model.icache, model.dcache].map(|shape| shape.map(CacheState::new)),
            by_address: profile.then(FxHashMap::default),
        }
    }

    pub fn counts(&self) -> Counts {
        let drain = if self.totals.instructions == 0 { 0 } else { self.drain_cycles };
        Counts { cycles: self.totals.cycles + drain, ..self.totals }
    }

    pub fn has_caches(&self) -> bool {
        self.caches.iter().any(Option::is_some)
    }

    /// Counts a cost of the instruction at `address`.
    pub fn charge(&mut self, address: u32, cost: Cost) {
        self.totals.add_times(cost, 1);
        if let Some(by_address) = &mut self.by_address {
            by_address.entry(address).or_default().add_times(cost, 1);
        }
    }

    /// Takes the completed instruction at `address`, and its data, through the caches.
    #[inline]
    pub fn access_caches(&mut self, address: u32, data: Option<u32>) {
        for (side, accessed) in [(Side::Instruction, Some(address)), (Side::Data, data)] {
            if let (Some(cache), Some(accessed)) = (&mut self.caches[side as usize], accessed)
                && !cache.access(accessed)
            {
                self.charge_misses(side, 1);
                self.blame_misses(address, side, 1);
            }
        }
    }

    pub fn charge_misses(&mut self, side: Side, misses: u64) {
        self.totals.add_miss_cycles(side, misses * self.miss_cycles(side));
    }

    /// Puts misses that are in the totals down to an instruction.
    pub fn blame_misses(&mut self, address: u32, side: Side, misses: u64) {
        let cycles = misses * self.miss_cycles(side);
        if let Some(by_address) = &mut self.by_address {
            by_address.entry(address).or_default().add_miss_cycles(side, cycles);
        }
    }

    fn miss_cycles(&self, side: Side) -> u64 {
        self.caches[side as usize].as_ref().map_or(0, |cache| cache.shape.miss_cycles.into())
    }
}
