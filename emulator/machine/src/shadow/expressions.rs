//! The `expression-stack` check: an expression between `#@ expr` and `#@ end` leaves the stack as it found it.
//!
//! Copying the whole stack at each mark would make deep recursion quadratic. Instead, a store above the `$sp` of the
//! innermost open expression notes the old value of its word, and `#@ end` compares only those words. An expression
//! opened with `writes` answers for just a few temporaries, and copies them.

use std::collections::BTreeMap;

use crate::Memory;

/// Jumps out of expressions leave marks open. Past this many, all are forgotten.
pub const MAX_OPEN: usize = 1 << 20;
pub const MAX_COPIES: usize = 4 * MAX_OPEN;
/// The most words that one expression with `writes` copies: the nearest temporaries.
pub const MAX_COPIED: usize = 256;

/// An expression whose `#@ end` has not yet run. Translated code pushes and pops those with `writes`.
#[derive(Clone, Debug)]
#[repr(C)]
pub struct Open {
    pub mark: u32,
    pub depth: u32,
    pub stack_pointer: u32,
    /// The `$sp` of the outermost open expression of the same activation.
    pub outermost: u32,
    /// An expression with `writes` has its temporaries in `copies`, from this index on. Any other has `PURE` here.
    pub first_copy: u32,
}

impl Open {
    pub const PURE: u32 = u32::MAX;

    fn copies_start(&self) -> Option<usize> {
        (self.first_copy != Self::PURE).then_some(self.first_copy as usize)
    }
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
    /// Each change is an address, the value before and the value after.
    pub changes: Vec<[u32; 3]>,
}

#[derive(Clone, Default)]
pub struct Expressions {
    pub open: Vec<Open>,
    pure: Vec<Pure>,
    /// The address and the value of each temporary that an open expression answers for.
    pub copies: Vec<[u32; 2]>,
}

/// Returns the first word that an expression must leave alone. The word at `$sp` itself is free.
fn first_word_above(stack_pointer: u32) -> u32 {
    stack_pointer.saturating_add(7) & !3
}

#[inline]
fn words_in_page(memory: &Memory, start: u32, count: usize) -> Option<&[[u8; 4]]> {
    memory.rest_of_page(start).ok()?.as_chunks().0.get(..count)
}

/// Returns whether the copies are of neighbouring words in one page, which still have these values.
#[inline]
fn are_unchanged(copies: &[[u32; 2]], memory: &Memory) -> bool {
    let Some(&[start, _]) = copies.first() else { return true };
    let Some(words) = words_in_page(memory, start, copies.len()) else { return false };
    (0..).zip(words).zip(copies).all(|((index, &word), &copy)| copy == [start + 4 * index, u32::from_le_bytes(word)])
}

impl Expressions {
    /// Begins an expression. With `next_free`, `$sp` points at the word that the next push fills.
    #[inline]
    pub fn open(&mut self, mark: usize, writes: bool, depth: usize, sp: u32, next_free: bool, memory: &Memory) {
        let (mark, depth) = (mark as u32, depth as u32);
        if self.open.len() >= MAX_OPEN || self.copies.len() >= MAX_COPIES {
            *self = Self::default();
        }
        let outermost = self.open.last().filter(|around| around.depth == depth).map_or(sp, |around| around.outermost);
        let first_copy = if writes { self.copies.len() as u32 } else { Open::PURE };
        if writes {
            let end = if next_free { first_word_above(outermost) } else { outermost };
            let (start, end) =
                (first_word_above(sp), end.min(first_word_above(sp).saturating_add(4 * MAX_COPIED as u32)));
            let count = end.saturating_sub(start).div_ceil(4) as usize;
            if count > 0 {
                self.copy_temporaries(start, count, memory);
            }
        } else {
            let floor = first_word_above(sp).min(self.floor());
            self.pure.push(Pure { floor, originals: BTreeMap::new() });
        }
        self.open.push(Open { mark, depth, stack_pointer: sp, outermost, first_copy });
    }

    #[inline]
    fn copy_temporaries(&mut self, start: u32, count: usize, memory: &Memory) {
        let addresses = (0..count as u32).map(|index| start + 4 * index);
        match words_in_page(memory, start, count) {
            Some(words) => {
                self.copies.extend(addresses.zip(words).map(|(address, &word)| [address, u32::from_le_bytes(word)]))
            }
            None => self.copies.extend(addresses.filter_map(|address| Some([address, memory.word(address).ok()?]))),
        }
    }

    /// Returns whether the activation at `depth` has an open expression.
    #[inline]
    pub fn is_open_at(&self, depth: usize) -> bool {
        self.open.last().is_some_and(|open| open.depth as usize >= depth)
    }

    /// Does what [`Self::close`] would, if it can quickly tell that the stack is as it was. Returns whether it could.
    #[inline]
    pub fn close_unchanged(&mut self, depth: usize, stack_pointer: u32, memory: &Memory) -> bool {
        let open = self.open.last().filter(|open| open.depth as usize >= depth && open.stack_pointer == stack_pointer);
        match open.map(Open::copies_start) {
            Some(Some(first)) if are_unchanged(&self.copies[first..], memory) => self.copies.truncate(first),
            Some(None) if self.pure.pop_if(|pure| pure.originals.is_empty()).is_some() => {}
            _ => return false,
        }
        self.open.pop();
        true
    }

    /// Returns the address from which stores to the stack must be shown to `store`.
    #[inline]
    pub fn floor(&self) -> u32 {
        self.pure.last().map_or(u32::MAX, |pure| pure.floor)
    }

    /// Notes the old value of the stack word at `address`, which is about to be written.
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
        let open = self.open.pop_if(|open| open.depth as usize >= depth)?;
        let (mark, stack_pointer, first_copy) = (open.mark as usize, open.stack_pointer, open.copies_start());
        let changed = |[address, before]: [u32; 2]| {
            let after = memory.word(address).ok()?;
            (before != after && address >= first_word_above(stack_pointer)).then_some([address, before, after])
        };
        let changes = match first_copy {
            Some(first) => self.copies.drain(first..).filter_map(changed).collect(),
            None => {
                let originals = self.pure.pop()?.originals;
                let changes: Vec<_> = originals.iter().filter_map(|(&address, &old)| changed([address, old])).collect();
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
        for open in self.open.iter_mut().rev().take_while(|open| open.depth as usize == depth).take(MAX_COPIED) {
            open.stack_pointer = open.stack_pointer.wrapping_add(shift);
        }
    }
}
