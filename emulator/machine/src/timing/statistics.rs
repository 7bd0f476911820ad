//! The statistics of the caches and the branch predictor, as a report gives them.

use serde::{Deserialize, Serialize};

/// The counts of the caches that the CPU has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Caches {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub icache: Option<CacheCounts>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dcache: Option<CacheCounts>,
}

/// How many accesses found their line in a cache, and how many did not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CacheCounts {
    pub hits: u64,
    pub misses: u64,
}

/// How many conditional branches ran, and how many of them the predictor guessed wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BranchCounts {
    pub count: u64,
    pub mispredicted: u64,
}

/// The same counts as rates, from 0 to 1. A rate is missing if the CPU lacks the part, or the run never used it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rates {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub icache_hit: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dcache_hit: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub misprediction: Option<f64>,
}

// No rate is ever a NaN.
impl Eq for Rates {}

impl Rates {
    pub(crate) fn of(caches: Option<Caches>, branches: Option<BranchCounts>) -> Option<Self> {
        let share = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let hit_rate = |cache: CacheCounts| share(cache.hits, cache.hits + cache.misses);
        (caches.is_some() || branches.is_some()).then(|| Self {
            icache_hit: caches.and_then(|caches| caches.icache).and_then(hit_rate),
            dcache_hit: caches.and_then(|caches| caches.dcache).and_then(hit_rate),
            misprediction: branches.and_then(|branches| share(branches.mispredicted, branches.count)),
        })
    }
}
