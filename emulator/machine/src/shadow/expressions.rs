//! The `expression-stack` check: an expression between `#@ expr` and `#@ end` leaves the stack as it found it.
//!
//! Copying the whole stack at each mark would make deep recursion quadratic. Instead, a store above the `$sp` of the
//! innermost open expression notes the old value of its word, and `#@ end` compares only those words. An expression
//! opened with `writes` answers for just a few temporaries, and copies them.

use std::collections::BTreeMap;

use crate::Memory;

/// Jumps out of expressions leave marks open. Past this many, all are forgotten.
const MAX_OPEN: usize = 1 << 20;
/// The most words that one expression with `writes` copies: the nearest temporaries.
const MAX_COPIED: usize = 256;

#[derive(Clone)]
struct Open {
    mark: usize,
    depth: usize,
    stack_pointer: u32,
    /// The `$sp` of the outermost open expression of the same activation.
    outermost: u32,
    /// For an expression with `writes`, where its temporaries start in `copies`.
    first_copy: Option<usize>,
}

/// An open expression without `writes`.
#[derive(Clone)]
struct Pure {
    /// Stores to words from here up matter to this expression or to one around it.
    floor: u32,
    originals: BTreeMap<u32, u32>,
}

pub struct Closed {
    pub mark: usize,
    pub stack_pointer: u32,
    pub writes: bool,
    /// Address, value before and value after.
    pub changes: Vec<[u32; 3]>,
}

#[derive(Clone, Default)]
pub struct Expressions {
    open: Vec<Open>,
    pure: Vec<Pure>,
    copies: Vec<(u32, u32)>,
}

/// The word at `$sp` is left out.
fn first_word_above(stack_pointer: u32) -> u32 {
    stack_pointer.saturating_add(7) & !3
}

impl Expressions {
    /// With `next_free`, `$sp` points at the word that the next push fills.
    pub fn open(&mut self, mark: usize, writes: bool, depth: usize, sp: u32, next_free: bool, memory: &Memory) {
        if self.open.len().max(self.copies.len() / 4) >= MAX_OPEN {
            *self = Self::default();
        }
        let outermost = self.open.last().filter(|around| around.depth == depth).map_or(sp, |around| around.outermost);
        let first_copy = writes.then_some(self.copies.len());
        if writes {
            let end = if next_free { first_word_above(outermost) } else { outermost };
            let temporaries = (first_word_above(sp)..end).step_by(4).take(MAX_COPIED);
            self.copies.extend(temporaries.filter_map(|address| Some((address, memory.word(address).ok()?))));
        } else {
            let floor = first_word_above(sp).min(self.floor());
            self.pure.push(Pure { floor, originals: BTreeMap::new() });
        }
        self.open.push(Open { mark, depth, stack_pointer: sp, outermost, first_copy });
    }

    /// Stores to the stack from here up must be shown to `store`.
    pub fn floor(&self) -> u32 {
        self.pure.last().map_or(u32::MAX, |pure| pure.floor)
    }

    /// The stack word at `address` is about to be written.
    #[inline]
    pub fn store(&mut self, address: u32, memory: &Memory) {
        if let Some(pure) = self.pure.last_mut()
            && address >= pure.floor
        {
            pure.originals.entry(address).or_insert(memory.word(address).unwrap_or(0));
        }
    }

    /// Ends the innermost expression, if the activation at `depth` or a deeper one opened it.
    pub fn close(&mut self, depth: usize, memory: &Memory) -> Option<Closed> {
        let Open { mark, stack_pointer, first_copy, .. } = self.open.pop_if(|open| open.depth >= depth)?;
        let changed = |(address, before): (u32, u32)| {
            let after = memory.word(address).ok()?;
            (before != after && address >= first_word_above(stack_pointer)).then_some([address, before, after])
        };
        let changes = match first_copy {
            Some(first) => self.copies.drain(first..).filter_map(changed).collect(),
            None => {
                let originals = self.pure.pop()?.originals;
                let changes: Vec<_> = originals.iter().filter_map(|(&address, &old)| changed((address, old))).collect();
                // What this expression answers for is settled, so the ones around it do not repeat the report.
                if let Some(around) = self.pure.last_mut() {
                    for (address, before) in originals.range(..first_word_above(stack_pointer)) {
                        if *address >= around.floor {
                            around.originals.entry(*address).or_insert(*before);
                        }
                    }
                }
                changes
            }
        };
        Some(Closed { mark, stack_pointer, writes: first_copy.is_some(), changes })
    }

    /// Shifts what the open expressions of an activation expect of `$sp`, so that one missing pop gives one report.
    pub fn excuse(&mut self, depth: usize, shift: u32) {
        for open in self.open.iter_mut().rev().take_while(|open| open.depth == depth).take(MAX_COPIED) {
            open.stack_pointer = open.stack_pointer.wrapping_add(shift);
        }
    }
}
