//! The `heap` check. Marks name the allocator's functions; we read their arguments on the way in and their result on
//! the way out. Memory that the allocator got from the system is forbidden to the program, but for its live blocks.
//!
//! A use after `free` shows only until the block is handed out again, so our allocator holds freed blocks back while
//! this check is on.

mod blocks;
#[cfg(translator)]
mod shortcuts;

use std::ops::Range;

use mipskit_assembler::{HeapEntry, Image};

pub use self::blocks::Block;
use self::blocks::Blocks;
use super::taint::Taint;
use super::words::Words;
use crate::Memory;

/// The variable in which our allocator is told how many bytes of freed blocks to hold back.
const QUARANTINE_VARIABLE: &str = "__heap_quarantine_limit";
pub const MAX_QUARANTINE_BYTES: u64 = 8 << 20;

/// Which function of the allocator is running. Translated code reads and writes this as a byte.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum Pending {
    #[default]
    Nothing,
    Malloc,
    Calloc,
    Realloc,
    AlignedAlloc,
    /// The block has been freed on entry, so the return has nothing left to do.
    Free,
}

impl From<HeapEntry> for Pending {
    fn from(entry: HeapEntry) -> Self {
        match entry {
            HeapEntry::Malloc => Self::Malloc,
            HeapEntry::Calloc => Self::Calloc,
            HeapEntry::Realloc => Self::Realloc,
            HeapEntry::AlignedAlloc => Self::AlignedAlloc,
            HeapEntry::Free => Self::Free,
        }
    }
}

/// The call of the allocator that has not yet returned, if there is one.
#[derive(Clone, Copy, Default)]
pub struct Request {
    pub function: Pending,
    pub arguments: [u32; 2],
    /// The address of the call or jump that entered the allocator.
    pub jump: u32,
}

#[derive(Clone)]
pub struct Heap {
    pub blocks: Blocks,
    /// The address of the `QUARANTINE_VARIABLE`, or 0.
    #[cfg(translator)]
    quarantine_variable: u32,
    pub request: Request,
}

impl Heap {
    #[cfg_attr(not(translator), expect(unused_variables))]
    pub fn new(image: &Image) -> Self {
        Self {
            blocks: Blocks::new(),
            #[cfg(translator)]
            quarantine_variable: image.symbol(QUARANTINE_VARIABLE).map_or(0, |variable| variable.address),
            request: Request::default(),
        }
    }

    /// Returns whether the allocator is running.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.request.function != Pending::Nothing
    }

    /// Notes that the system has given out or taken back `range`.
    pub fn remap(&self, range: Range<u32>, mapped: bool, words: &mut Words) {
        words.forbid(words_around(range), if mapped && self.is_busy() { 4 } else { 0 });
    }

    /// Returns whether the program has the right to give `pointer` to `free` or `realloc`.
    #[inline]
    pub fn may_free(&self, pointer: u32) -> bool {
        pointer == 0 || self.blocks.live(pointer).is_some()
    }

    /// Frees the block at `pointer` for the call at `site`, and returns whether the program had the right to.
    #[inline]
    pub fn free(&mut self, pointer: u32, site: u32, words: &mut Words) -> bool {
        let freed = self.mark_freed(pointer, site);
        freed.inspect(|block| words.forbid(words_around(block.start..block.end()), 4)).is_some() || pointer == 0
    }

    #[inline]
    fn mark_freed(&mut self, pointer: u32, site: u32) -> Option<Block> {
        let block = Block { freed_at: Some(site), ..self.blocks.live(pointer)? };
        self.blocks.add(block, 0..0);
        Some(block)
    }

    /// Ends the call at `site`, and returns the words that it handed out fresh. Outside the stack, they have been made
    /// defined.
    #[inline]
    pub fn finish(&mut self, request: Request, site: u32, result: u32, words: &mut Words) -> Range<u32> {
        let [first, second] = request.arguments;
        let (size, freed) = match request.function {
            Pending::Nothing | Pending::Free => (None, None),
            Pending::Malloc => (Some(first), None),
            Pending::Calloc => (first.checked_mul(second), None),
            Pending::Realloc if result != 0 || second == 0 => (Some(second), self.mark_freed(first, site)),
            Pending::Realloc | Pending::AlignedAlloc => (Some(second), None),
        };
        let size = size.filter(|_| result != 0);
        let kept = freed.zip(size).map_or(0, |(old, size)| old.size.min(size));
        // A block that is resized in place changes only at its end, and must cost no more than that.
        let unchanged = if result == first { kept.saturating_sub(1) & !3 } else { 0 };
        if let Some(old) = freed.filter(|old| result != first || size.is_none_or(|size| size < old.size)) {
            words.forbid(words_around(old.start.saturating_add(unchanged)..old.end()), 4);
        }
        let Some(size) = size else { return 0..0 };
        let block = Block { start: result, size, allocated_at: site, freed_at: None };
        let changed = words_around(result.saturating_add(unchanged)..block.end());
        self.blocks.add(block, changed.clone());
        words.allow(changed, block.end().wrapping_neg() % 4, kept == 0);
        let first_new = result.saturating_add(kept);
        let mut fresh = words_around(first_new..block.end());
        // The bytes that `realloc` kept in the first of these words stay as they were.
        if kept != 0 && !first_new.is_multiple_of(4) {
            words.store(fresh.start, Taint::DEFINED, !0 << (first_new % 4 * 8));
            fresh.start = fresh.start.saturating_add(4).min(fresh.end);
        }
        if kept != 0 && words.has_taint(fresh.clone()) {
            words.define(fresh.clone());
        }
        fresh
    }
}

/// Asks the allocator of a program that has just been loaded to hold back a small share of the memory left to it.
pub fn start_quarantine(image: &Image, memory: &mut Memory, memory_limit: u64) {
    if let Some(variable) = image.symbol(QUARANTINE_VARIABLE) {
        let bytes = (memory_limit.saturating_sub(memory.mapped_bytes()) / 32).min(MAX_QUARANTINE_BYTES) as u32;
        // A program may give that name to something that cannot be written, and then has no use for the word.
        memory.write(variable.address, &bytes.to_le_bytes()).ok();
    }
}

#[inline]
fn words_around(bytes: Range<u32>) -> Range<u32> {
    bytes.start & !3..bytes.end.saturating_add(3) & !3
}
