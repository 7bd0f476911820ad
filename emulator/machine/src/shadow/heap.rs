//! The `heap` check. Marks name the allocator's functions; we read their arguments on the way in and their result on
//! the way out. Memory that the allocator got from the system is forbidden to the program, but for its live blocks.
//!
//! A use after `free` shows only until the block is handed out again, so our allocator holds freed blocks back while
//! this check is on.

use std::ops::Range;
use std::rc::Rc;

use mipskit_assembler::{HeapEntry, Image};

use super::paged::{Paged, Room};
use super::words::Words;
use crate::Memory;

/// The variable in which our allocator is told how many bytes of freed blocks to hold back.
const QUARANTINE_VARIABLE: &str = "__heap_quarantine_limit";
const MAX_QUARANTINE_BYTES: u64 = 8 << 20;
const BLOCKS_PER_PAGE: usize = 256;

#[derive(Clone, Copy, Debug, Default)]
pub struct Block {
    pub start: u32,
    pub size: u32,
    /// The program's call that made the block.
    pub allocated_at: u32,
    pub freed_at: Option<u32>,
}

impl Block {
    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.size)
    }
}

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
    /// The word in which a block starts has the block's number, which is never 0. A freed block stays until its
    /// start is handed out again, for the sake of messages.
    starts: Paged<Rc<[u32; 1024]>, 256>,
    /// The blocks by number, in pages that snapshots can share.
    blocks: Vec<Rc<[Block; BLOCKS_PER_PAGE]>>,
    last_number: u32,
    /// The numbers that `starts` no longer holds.
    spare: Vec<u32>,
    pub request: Request,
}

impl Heap {
    pub fn new() -> Self {
        Self {
            starts: Paged::new(),
            blocks: Vec::new(),
            last_number: 0,
            spare: Vec::new(),
            request: Request::default(),
        }
    }

    /// Returns whether the allocator is running.
    #[inline]
    pub fn is_busy(&self) -> bool {
        self.request.function != Pending::Nothing
    }

    pub fn room(&self) -> Room {
        let room = self.starts.room().plus(Room::unshared(size_of_val(&*self.spare)));
        self.blocks.iter().map(Room::of_page).fold(room, Room::plus)
    }

    #[inline]
    fn block(&self, number: u32) -> Option<&Block> {
        (number != 0).then(|| &self.blocks[number as usize / BLOCKS_PER_PAGE][number as usize % BLOCKS_PER_PAGE])
    }

    #[inline]
    fn block_mut(&mut self, number: u32) -> &mut Block {
        &mut Rc::make_mut(&mut self.blocks[number as usize / BLOCKS_PER_PAGE])[number as usize % BLOCKS_PER_PAGE]
    }

    /// Notes that the system has given out or taken back `range`.
    pub fn remap(&self, range: Range<u32>, mapped: bool, words: &mut Words) {
        words.forbid(words_around(range), if mapped && self.is_busy() { 4 } else { 0 });
    }

    /// Finds the block that holds `address`, or else the closer of those on either side.
    pub fn nearest(&self, address: u32) -> Option<Block> {
        let block = |&number: &u32| self.block(number);
        let earlier = self.starts.pages().rev().filter(|&(start, _)| start <= address);
        let before = earlier.flat_map(|(_, page)| page.iter().rev()).filter_map(block).find(|it| it.start <= address);
        let later = self.starts.pages().filter(|&(start, page)| address.saturating_sub(start) < 4 * page.len() as u32);
        let after = later.flat_map(|(_, page)| page).filter_map(block).find(|it| it.start >= address);
        let distance = |block: &&Block| address.saturating_sub(block.end()) + block.start.saturating_sub(address);
        before.into_iter().chain(after).min_by_key(distance).copied()
    }

    /// Returns the number of the block at `pointer`, unless it has been freed.
    #[inline]
    fn live_block(&self, pointer: u32) -> Option<u32> {
        let number = *self.starts.get(pointer)?;
        self.block(number).filter(|block| block.start == pointer && block.freed_at.is_none()).map(|_| number)
    }

    /// Returns whether the program has the right to give `pointer` to `free` or `realloc`.
    pub fn may_free(&self, pointer: u32) -> bool {
        pointer == 0 || self.live_block(pointer).is_some()
    }

    /// Frees the block at `pointer` for the call at `site`, and returns whether the program had the right to.
    #[inline]
    pub fn free(&mut self, pointer: u32, site: u32, words: &mut Words) -> bool {
        let freed = self.mark_freed(pointer, site);
        freed.inspect(|block| words.forbid(words_around(block.start..block.end()), 4)).is_some() || pointer == 0
    }

    #[inline]
    fn mark_freed(&mut self, pointer: u32, site: u32) -> Option<Block> {
        let block = self.block_mut(self.live_block(pointer)?);
        block.freed_at = Some(site);
        Some(*block)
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
        let unchanged = if result == first { kept.saturating_sub(4) & !3 } else { 0 };
        if let Some(old) = freed.filter(|old| result != first || size.is_none_or(|size| size < old.size)) {
            words.forbid(words_around(old.start.saturating_add(unchanged)..old.end()), 4);
        }
        let Some(size) = size else { return 0..0 };
        let block = Block { start: result, size, allocated_at: site, freed_at: None };
        let changed = words_around(result.saturating_add(unchanged)..block.end());
        self.add(block, changed.clone());
        words.allow(changed, block.end().wrapping_neg() % 4, kept == 0);
        let fresh = words_around(result.saturating_add(kept)..block.end());
        if kept != 0 && words.has_taint(fresh.clone()) {
            words.define(fresh.clone());
        }
        fresh
    }

    /// Records a block, in place of any that started at the same word or among these `words` of it.
    #[inline]
    fn add(&mut self, block: Block, words: Range<u32>) {
        let old_number = std::mem::take(self.starts.entry(block.start));
        self.starts.update(words, false, |numbers| {
            if numbers.iter().fold(0, |all, number| all | number) != 0 {
                self.spare.extend(numbers.iter_mut().filter(|number| **number != 0).map(std::mem::take));
            }
        });
        let number = if old_number != 0 { old_number } else { self.spare.pop().unwrap_or_else(|| self.new_number()) };
        *self.block_mut(number) = block;
        *self.starts.entry(block.start) = number;
    }

    fn new_number(&mut self) -> u32 {
        self.last_number += 1;
        if self.last_number as usize / BLOCKS_PER_PAGE == self.blocks.len() {
            self.blocks.push(Rc::new([Block::default(); _]));
        }
        self.last_number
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
