//! The `heap` check. Marks name the allocator's functions; we read their arguments on the way in and their result on
//! the way out. Memory that the allocator got from the system is forbidden to the program, but for its live blocks.
//!
//! A use after `free` shows only until the block is handed out again, so our allocator holds freed blocks back while
//! this check is on.

use std::ops::Range;

use mipskit_assembler::{HeapEntry, Image};

use super::paged::Paged;
use super::words::Words;
use crate::Memory;

/// The variable in which our allocator is told how many bytes of freed blocks to hold back.
const QUARANTINE_VARIABLE: &str = "__heap_quarantine_limit";
const MAX_QUARANTINE_BYTES: u64 = 8 << 20;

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
}

#[derive(Clone)]
pub struct Heap {
    /// For the word in which a block starts, its place in `blocks` plus one. A freed block stays until its start is handed
    /// out again, for the sake of messages.
    starts: Paged<u32, 1024, 256>,
    blocks: Vec<Block>,
    /// The entries that `starts` no longer holds.
    spare: Vec<u32>,
    pub request: Option<Request>,
}

impl Heap {
    pub fn new() -> Self {
        Self { starts: Paged::new(), blocks: Vec::new(), spare: Vec::new(), request: None }
    }

    /// Roughly the room that it takes.
    pub fn bytes(&self) -> usize {
        self.starts.bytes() + size_of_val(&*self.blocks)
    }

    /// The system has given out or taken back `range`.
    pub fn remap(&self, range: Range<u32>, mapped: bool, words: &mut Words) {
        words.forbid(words_around(range), if mapped && self.request.is_some() { 4 } else { 0 });
    }

    /// The block that holds `address`, or else the closer of those on either side.
    pub fn nearest(&self, address: u32) -> Option<Block> {
        let block = |&entry: &u32| self.blocks.get((entry as usize).checked_sub(1)?);
        let earlier = self.starts.pages().rev().filter(|&(start, _)| start <= address);
        let before = earlier.flat_map(|(_, page)| page.iter().rev()).filter_map(block).find(|it| it.start <= address);
        let later = self.starts.pages().filter(|&(start, page)| address.saturating_sub(start) < 4 * page.len() as u32);
        let after = later.flat_map(|(_, page)| page).filter_map(block).find(|it| it.start >= address);
        let distance = |block: &&Block| address.saturating_sub(block.end()) + block.start.saturating_sub(address);
        before.into_iter().chain(after).min_by_key(distance).copied()
    }

    fn live_block(&mut self, pointer: u32) -> Option<&mut Block> {
        let block = self.blocks.get_mut((*self.starts.get(pointer)? as usize).checked_sub(1)?)?;
        (block.start == pointer && block.freed_at.is_none()).then_some(block)
    }

    /// Starts a call, and gives back a pointer that it has no right to free.
    pub fn begin(&mut self, request: Request) -> Option<u32> {
        self.request = Some(request);
        let pointer = request.arguments[0];
        let frees = matches!(request.entry, HeapEntry::Free | HeapEntry::Realloc) && pointer != 0;
        (frees && self.live_block(pointer).is_none()).then_some(pointer)
    }

    /// Ends the call, and gives the words that it handed out fresh.
    pub fn finish(&mut self, request: Request, result: u32, words: &mut Words) -> Range<u32> {
        let [first, second] = request.arguments;
        let (size, frees) = match request.entry {
            HeapEntry::Malloc => (Some(first), false),
            HeapEntry::Calloc => (first.checked_mul(second), false),
            HeapEntry::AlignedAlloc => (Some(second), false),
            HeapEntry::Realloc => (Some(second), result != 0 || second == 0),
            HeapEntry::Free => (None, true),
        };
        let kept = if frees { self.free(first, request.site, words) } else { 0 };
        let Some(size) = size.filter(|_| result != 0) else { return 0..0 };
        let block = Block { start: result, size, allocated_at: request.site, freed_at: None };
        self.allocate(block, words);
        words_around(result.saturating_add(kept.min(size))..block.end())
    }

    /// Gives the size of the block.
    fn free(&mut self, pointer: u32, site: u32, words: &mut Words) -> u32 {
        let Some(block) = self.live_block(pointer) else { return 0 };
        block.freed_at = Some(site);
        words.forbid(block.words(), 4);
        block.size
    }

    fn allocate(&mut self, block: Block, words: &mut Words) {
        self.starts.update(
            words_around(block.start..block.start.saturating_add(block.size.max(1))),
            false,
            |entries| {
                self.spare.extend(entries.iter_mut().filter(|entry| **entry != 0).map(std::mem::take));
            },
        );
        let entry = self.spare.pop().unwrap_or_else(|| {
            self.blocks.push(block);
            self.blocks.len() as u32
        });
        self.blocks[entry as usize - 1] = block;
        *self.starts.entry(block.start) = entry;
        words.forbid(block.words(), 0);
        words.forbid(block.end() & !3..block.words().end, block.end().wrapping_neg() % 4);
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
