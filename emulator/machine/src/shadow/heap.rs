//! The `heap` check. Marks name the allocator's functions; we read their arguments on the way in and their result on
//! the way out. Memory that the allocator got from the system is forbidden to the program, but for its live blocks.
//!
//! A use after `free` shows only until the block is handed out again, so our allocator holds freed blocks back while
//! this check is on.

use std::collections::BTreeMap;
use std::ops::Range;

use mipskit_assembler::{HeapEntry, Image};

use super::paged::Paged;
use crate::Memory;

/// The variable in which our allocator is told how many bytes of freed blocks to hold back.
const QUARANTINE_VARIABLE: &str = "__heap_quarantine_limit";
const MAX_QUARANTINE_BYTES: u64 = 8 << 20;

// The state of a word is how many of its first bytes the program may use.
const OPEN: u8 = 4;
const FORBIDDEN: u8 = 0;

#[derive(Clone, Copy, Debug)]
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

    fn words(&self) -> Range<u32> {
        words_around(self.start..self.end())
    }
}

/// A call of the allocator that has not yet returned.
#[derive(Clone, Copy)]
pub struct Request {
    pub entry: HeapEntry,
    pub arguments: [u32; 2],
    pub site: u32,
    pub return_address: u32,
    pub stack_pointer: u32,
}

#[derive(Clone)]
pub struct Heap {
    words: Paged<u8, 4096>,
    /// By start. A freed block stays until its memory is used again, for the sake of messages.
    blocks: BTreeMap<u32, Block>,
    pub request: Option<Request>,
}

impl Heap {
    pub fn new() -> Self {
        Self { words: Paged::new(), blocks: BTreeMap::new(), request: None }
    }

    /// Roughly the room that it takes. The nodes of a B-tree are at least half full.
    pub fn bytes(&self) -> usize {
        self.words.bytes() + 2 * self.blocks.len() * size_of::<Block>()
    }

    /// The system has given out or taken back `range`.
    pub fn remap(&mut self, range: Range<u32>, mapped: bool) {
        if mapped && self.request.is_some() {
            self.words.fill(words_around(range), FORBIDDEN, OPEN);
        } else {
            self.words.clear(words_around(range), OPEN);
        }
    }

    /// Forbids `bytes`, as far as the table can say so: it leaves out a last word of which they are only the start.
    pub fn forbid(&mut self, bytes: Range<u32>) {
        let end = bytes.end & !3;
        if bytes.start < end {
            self.words.fill(bytes.start & !3..end, FORBIDDEN, OPEN);
            *self.words.entry(bytes.start, |_| OPEN) = (bytes.start % 4) as u8;
        }
    }

    /// Whether the program may use its word's bytes up to and including the one at `last`.
    #[inline]
    pub fn allows(&self, last: u32) -> bool {
        self.words.get(last).is_none_or(|&usable| last % 4 < usable.into())
    }

    /// The block that holds `address`, or else the closer of those on either side.
    pub fn nearest(&self, address: u32) -> Option<Block> {
        let before = self.blocks.range(..=address).next_back().map(|(_, block)| block);
        let after = self.blocks.range(address..).next().map(|(_, block)| block);
        let distance = |block: &&Block| address.saturating_sub(block.end()) + block.start.saturating_sub(address);
        before.into_iter().chain(after).min_by_key(distance).copied()
    }

    /// Starts a call, and gives back a pointer that it has no right to free.
    pub fn begin(&mut self, request: Request) -> Option<u32> {
        self.request = Some(request);
        let pointer = request.arguments[0];
        let frees = matches!(request.entry, HeapEntry::Free | HeapEntry::Realloc) && pointer != 0;
        (frees && self.blocks.get(&pointer).is_none_or(|block| block.freed_at.is_some())).then_some(pointer)
    }

    /// Ends the call, and gives the words that it handed out fresh.
    pub fn finish(&mut self, request: Request, result: u32) -> Range<u32> {
        self.request = None;
        let [first, second] = request.arguments;
        let (size, frees) = match request.entry {
            HeapEntry::Malloc => (Some(first), false),
            HeapEntry::Calloc => (first.checked_mul(second), false),
            HeapEntry::AlignedAlloc => (Some(second), false),
            HeapEntry::Realloc => (Some(second), result != 0 || second == 0),
            HeapEntry::Free => (None, true),
        };
        let kept = if frees { self.free(first, request.site) } else { 0 };
        let Some(size) = size.filter(|_| result != 0) else { return 0..0 };
        let block = Block { start: result, size, allocated_at: request.site, freed_at: None };
        self.allocate(block);
        words_around(result.saturating_add(kept.min(size))..block.end())
    }

    /// Gives the size of the block.
    fn free(&mut self, pointer: u32, site: u32) -> u32 {
        let Some(block) = self.blocks.get_mut(&pointer).filter(|block| block.freed_at.is_none()) else { return 0 };
        block.freed_at = Some(site);
        self.words.fill(block.words(), FORBIDDEN, OPEN);
        block.size
    }

    fn allocate(&mut self, block: Block) {
        while let Some((&start, old)) = self.blocks.range(..block.end()).next_back()
            && (start >= block.start || old.end() > block.start)
        {
            self.blocks.remove(&start);
        }
        self.blocks.insert(block.start, block);
        self.words.clear(block.words(), OPEN);
        if !block.end().is_multiple_of(4) {
            *self.words.entry(block.end(), |_| OPEN) = (block.end() % 4) as u8;
        }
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

fn words_around(bytes: Range<u32>) -> Range<u32> {
    bytes.start & !3..bytes.end.saturating_add(3) & !3
}
