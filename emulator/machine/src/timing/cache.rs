//! Models which lines a set-associative cache holds. It keeps no data, because only hits and misses matter.
//!
//! An address divided by the line size gives a line number, whose low bits choose a set. A small set is an array that
//! is searched in order. Under LRU replacement, it is kept with the most recently used line first:
//!
//! ```text
//! [A, B, C, D]    use C (a hit)    [C, A, B, D]    use E (a miss)    [E, C, A, B]
//! ```
//!
//! A large set has a hash table and a linked list instead, so that an access takes constant time.

use mipskit_isa::{Cache, Replacement};
use rustc_hash::FxHashMap;

/// Sets with more ways than this are searched through an index.
const MAX_SCANNED_WAYS: u32 = 16;
/// No line has this number, since a line is more than a byte.
const EMPTY: u32 = u32::MAX;

/// What a cache holds at one moment.
pub struct CacheContents {
    pub shape: Cache,
    /// For each set, the first address of each line that it holds.
    pub sets: Vec<Vec<u32>>,
}

#[derive(Clone)]
pub(crate) struct CacheState {
    pub shape: Cache,
    line_shift: u32,
    set_mask: u32,
    /// The numbers of the lines in each set. Using the first line of a set changes nothing, so translated code tests
    /// only for that. A set that has an index lists just the line that it used last.
    pub lines: Box<[u32]>,
    index: Option<Box<Index>>,
    random: Random,
}

impl CacheState {
    pub fn new(shape: Cache) -> Self {
        Self::with_search(shape, shape.ways > MAX_SCANNED_WAYS)
    }

    fn with_search(shape: Cache, is_indexed: bool) -> Self {
        let listed = if is_indexed { 1 } else { shape.ways };
        Self {
            shape,
            line_shift: shape.line_bytes.ilog2(),
            set_mask: shape.sets() - 1,
            lines: vec![EMPTY; (shape.sets() * listed) as usize].into(),
            index: is_indexed.then(|| Box::new(Index::new(shape.sets()))),
            random: Random(0),
        }
    }

    pub fn contents(&self) -> CacheContents {
        let address = |line: u32| line << self.line_shift;
        let scanned = |set: &[u32]| set.iter().copied().filter(|&line| line != EMPTY).map(address).collect();
        let sets = match &self.index {
            Some(index) => {
                index.sets.iter().map(|set| set.ways.iter().map(|way| address(way.line)).collect()).collect()
            }
            None => self.lines.chunks(self.shape.ways as usize).map(scanned).collect(),
        };
        CacheContents { shape: self.shape, sets }
    }

    /// Returns how many entries of `lines` each set has.
    pub fn stride(&self) -> u32 {
        if self.index.is_some() { 1 } else { self.shape.ways }
    }

    #[inline]
    pub fn line_of(&self, address: u32) -> u32 {
        address >> self.line_shift
    }

    #[inline]
    pub fn set_of(&self, line: u32) -> u32 {
        line & self.set_mask
    }

    #[inline]
    pub fn is_first(&self, line: u32) -> bool {
        self.lines[(self.set_of(line) * self.stride()) as usize] == line
    }

    /// Accesses a line, and returns whether that was a hit.
    #[inline]
    pub fn use_line(&mut self, line: u32) -> bool {
        self.is_first(line) || self.search(line)
    }

    fn search(&mut self, line: u32) -> bool {
        let first = (self.set_of(line) * self.stride()) as usize;
        let Cache { ways, replacement, .. } = self.shape;
        if let Some(index) = &mut self.index {
            self.lines[first] = line;
            return index.use_line(first, line, self.shape, &mut self.random);
        }
        let set = &mut self.lines[first..][..ways as usize];
        let found = set.iter().position(|&held| held == line);
        match (replacement, found) {
            (Replacement::FirstInFirstOut | Replacement::Random, Some(_)) => {}
            (Replacement::Random, None) => {
                set[set.iter().position(|&held| held == EMPTY).unwrap_or_else(|| self.random.below(ways))] = line;
            }
            // The line goes in at the front, and pushes the others back as far as its own old place.
            (Replacement::LeastRecentlyUsed, _) | (Replacement::FirstInFirstOut, None) => {
                set[..found.map_or(ways as usize, |way| way + 1)]
                    .iter_mut()
                    .fold(line, |new, way| std::mem::replace(way, new));
            }
        }
        found.is_some()
    }
}

/// A linear congruential generator with Knuth's constants, so that random replacement is the same in every run.
#[derive(Clone)]
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as usize
    }
}

/// Finds a line, or the one to replace, in constant time however many ways there are.
#[derive(Clone)]
struct Index {
    /// The way of each line that the cache holds.
    ways: FxHashMap<u32, u32>,
    sets: Vec<Ring>,
}

/// The ways of a set that are in use, linked in a ring from the oldest to the newest.
#[derive(Clone, Default)]
struct Ring {
    ways: Vec<Way>,
    oldest: u32,
}

#[derive(Clone, Copy)]
struct Way {
    line: u32,
    older: u32,
    newer: u32,
}

impl Index {
    fn new(sets: u32) -> Self {
        Self { ways: FxHashMap::default(), sets: vec![Ring::default(); sets as usize] }
    }

    fn use_line(&mut self, set: usize, line: u32, shape: Cache, random: &mut Random) -> bool {
        let ring = &mut self.sets[set];
        if let Some(&way) = self.ways.get(&line) {
            if shape.replacement == Replacement::LeastRecentlyUsed {
                ring.make_newest(way);
            }
            return true;
        }
        let used = ring.ways.len() as u32;
        let way = if used < shape.ways {
            ring.ways.push(Way { line, older: used, newer: used });
            used
        } else {
            let way = if shape.replacement == Replacement::Random { random.below(used) as u32 } else { ring.oldest };
            self.ways.remove(&std::mem::replace(&mut ring.ways[way as usize].line, line));
            way
        };
        ring.make_newest(way);
        self.ways.insert(line, way);
        false
    }
}

impl Ring {
    fn make_newest(&mut self, way: u32) {
        let Way { older, newer, .. } = self.ways[way as usize];
        if way == self.oldest {
            self.oldest = newer;
            return;
        }
        self.link(older, newer);
        self.link(self.ways[self.oldest as usize].older, way);
        self.link(way, self.oldest);
    }

    fn link(&mut self, older: u32, newer: u32) {
        self.ways[older as usize].newer = newer;
        self.ways[newer as usize].older = older;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const POLICIES: [Replacement; 3] =
        [Replacement::LeastRecentlyUsed, Replacement::FirstInFirstOut, Replacement::Random];

    #[test]
    fn an_index_finds_what_a_scan_does() {
        let mut random = Random(7);
        for (replacement, ways) in POLICIES.into_iter().flat_map(|policy| [1, 2, 8, 32].map(|ways| (policy, ways))) {
            let shape = Cache { bytes: 16 * ways, ways, line_bytes: 4, replacement, ..Cache::STANDARD };
            let [mut scanned, mut indexed] = [false, true].map(|is_indexed| CacheState::with_search(shape, is_indexed));
            for _ in 0..2000 {
                let line = random.below(6 * ways) as u32;
                assert_eq!(scanned.use_line(line), indexed.use_line(line), "{shape:?}");
            }
        }
    }

    /// A loop over one line more than fits is the worst case for the other two policies.
    #[test]
    fn only_random_replacement_survives_a_loop_that_is_just_too_large() {
        let hits = POLICIES.map(|replacement| {
            let mut cache =
                CacheState::new(Cache { bytes: 16, ways: 4, line_bytes: 4, replacement, ..Cache::STANDARD });
            (0..1000).filter(|access| cache.use_line(access % 5)).count()
        });
        assert!(matches!(hits, [0, 0, 500..700]), "{hits:?}");
    }
}
