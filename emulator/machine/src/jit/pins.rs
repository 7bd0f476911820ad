//! Finds the lines of the instruction cache that translated code need not test.
//!
//! A hit on the first, or most recently used, line of a set changes nothing in the cache. If that line is the only one
//! of its set in all translated code, it stays first for as long as translated code runs. It can then be *pinned*,
//! which means that its code has no test. The emulator checks the pins each time it enters translated code. If one has
//! failed, all translations are dropped and its set is never pinned again.

use rustc_hash::FxHashMap;

use super::region::Region;
use crate::blocks::Graph;
use crate::timing::cache::CacheState;

/// The lines of one set that have been translated.
#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Only(u32),
    Pinned(u32),
    Several,
}

#[derive(Default)]
pub(super) struct Pins {
    by_set: FxHashMap<u32, Claim>,
    pinned: Vec<u32>,
}

impl Pins {
    pub fn is_pinned(&self, line: u32, cache: &CacheState) -> bool {
        self.by_set.get(&cache.set_of(line)) == Some(&Claim::Pinned(line))
    }

    /// Notes the lines of a region that is to be translated, and pins what it can if it `may_pin`. Returns whether the
    /// earlier pins still hold.
    pub fn claim(&mut self, region: &Region, graph: &Graph, cache: &CacheState, may_pin: bool) -> bool {
        let line_bytes = cache.shape.line_bytes;
        let shapes = region.nodes.iter().map(|node| graph.versions[node.version as usize].shape);
        let lines = shapes.flat_map(|it| it.address / line_bytes..=it.address_of(it.length - 1) / line_bytes);
        let mut holds = true;
        for line in lines.clone() {
            let claim = self.by_set.entry(cache.set_of(line)).or_insert(Claim::Only(line));
            if ![Claim::Only(line), Claim::Pinned(line)].contains(claim) {
                holds &= !matches!(std::mem::replace(claim, Claim::Several), Claim::Pinned(_));
            }
        }
        for line in lines.filter(|&line| may_pin && cache.is_first(line)) {
            if let Some(claim @ Claim::Only(_)) = self.by_set.get_mut(&cache.set_of(line)) {
                *claim = Claim::Pinned(line);
                self.pinned.push(line);
            }
        }
        holds
    }

    /// Returns whether every pinned line is still the first of its set.
    pub fn hold_in(&mut self, cache: &CacheState) -> bool {
        let displaced = self.pinned.iter().filter(|&&line| !cache.is_first(line));
        displaced.map(|&line| self.by_set.insert(cache.set_of(line), Claim::Several)).count() == 0
    }

    /// Gives up the pins, since all translations have been dropped.
    pub fn release(&mut self) {
        self.pinned.clear();
        for claim in self.by_set.values_mut() {
            if let Claim::Pinned(line) = *claim {
                *claim = Claim::Only(line);
            }
        }
    }
}
