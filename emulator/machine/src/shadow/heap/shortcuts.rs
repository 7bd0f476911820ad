//! The commonest calls of the allocator, done with as little work as possible for translated code.
//!
//! Each shortcut has the same effect as the general code in `heap`, and also updates the translator's `copy` of the
//! flags. It applies when the program itself makes the call, and all that changes lies in one page of each table.
//! Otherwise it returns `None` and has changed nothing.

use std::ops::Range;

use super::super::Shadow;
use super::super::words::{FLAG_PAGE_BYTES, FORBIDDEN, OFF_LIMITS, TAINTED};
use super::blocks::{Blocks, ENTRIES_PER_PAGE};
use super::{Block, Pending, Request, words_around};
use crate::Memory;

type Entries = [u32; ENTRIES_PER_PAGE];
type Flags = [u8; FLAG_PAGE_BYTES as usize / 4];

const PAGE_BYTES: u32 = 4 * ENTRIES_PER_PAGE as u32;
/// Flags are changed in aligned vectors, so that the host never has to wait for a store that only overlaps a load.
const VECTOR: usize = 16;

/// Returns a vector in which the bytes before the place `end` have all their bits set, if it starts at the place `start`.
#[inline(always)]
fn ones_before(end: usize, start: usize) -> &'static [u8; VECTOR] {
    const HALF: usize = 2 * ENTRIES_PER_PAGE;
    static ONES_THEN_ZEROS: [[u8; HALF + VECTOR]; 2] = [[!0; _], [0; _]];
    let place = (HALF + VECTOR + start).wrapping_sub(end) % (2 * HALF);
    ONES_THEN_ZEROS.as_flattened()[place..].first_chunk().expect("a whole vector is left")
}

/// Replaces the bits of `mask` by `last_value` in the flags of the last of these words, and by `value` in the others.
#[inline(always)]
fn set_flags(page: &mut Flags, copy: &mut [u8], words: Range<u32>, mask: u8, [value, last_value]: [u8; 2]) {
    let (first, end) = (words.start as usize / 4, words.end as usize / 4);
    let (vectors, mut start) = (page.as_chunks_mut::<VECTOR>().0, first / VECTOR * VECTOR);
    loop {
        let flags = &mut vectors[start / VECTOR % (size_of::<Flags>() / VECTOR)];
        let (before, earlier, all) = (ones_before(first, start), ones_before(end - 1, start), ones_before(end, start));
        let mut new = *flags;
        for index in 0..VECTOR {
            let wanted = earlier[index] & value | !earlier[index] & last_value;
            new[index] ^= (new[index] ^ wanted) & mask & all[index] & !before[index];
        }
        *flags = new;
        copy[start..start + VECTOR].copy_from_slice(&new);
        start += VECTOR;
        if start >= end {
            return;
        }
    }
}

/// Returns whether no block starts at these places. A short range is read as one whole vector of entries, so that its
/// length costs no branch.
#[inline(always)]
fn are_empty(page: &Entries, places: Range<usize>) -> bool {
    let any = match page[places.start..].first_chunk::<VECTOR>().filter(|_| places.len() <= VECTOR) {
        Some(entries) => {
            let length = places.len() as i32;
            entries.iter().zip(0..).fold(0, |all, (&entry, index)| all | if index < length { entry } else { 0 })
        }
        None => page[places].iter().fold(0, |all, entry| all | entry),
    };
    any == 0
}

/// Returns the places of some words in their page, if they lie in one page and that has no part of the stack.
#[inline(always)]
fn places_of(words: &Range<u32>, stack: &Range<u32>) -> Option<Range<usize>> {
    let (page, first) = (words.start / PAGE_BYTES, words.start % PAGE_BYTES);
    let is_apart = page < stack.start / PAGE_BYTES || page > stack.end / PAGE_BYTES;
    let bytes = words.end.wrapping_sub(words.start);
    (is_apart && (1..=PAGE_BYTES - first).contains(&bytes)).then(|| first as usize / 4..(first + bytes) as usize / 4)
}

impl Shadow<'_> {
    /// Frees a block for the jump that is entering the allocator, and returns its size.
    #[inline(always)]
    pub fn free_quickly(&mut self, pointer: u32, copy: &mut [u8]) -> Option<u32> {
        let site = self.last_jump.from;
        (!self.is_library(site)).then_some(())?;
        let Blocks { entries, records } = &mut self.heap.blocks;
        let entry = &mut entries.own_page(pointer)?[pointer as usize / 4 % ENTRIES_PER_PAGE];
        let size = records.live_size(pointer, *entry)?;
        let words = words_around(pointer..pointer.saturating_add(size));
        places_of(&words, &self.stack.range)?;
        set_flags(self.words.flags.own_page(pointer)?, copy, words, FORBIDDEN, [OFF_LIMITS; 2]);
        records.mark_freed(pointer, entry, site);
        Some(size)
    }

    /// Returns the size of the block at `pointer`, unless it has been freed.
    #[inline]
    pub fn live_size(&self, pointer: u32) -> Option<u32> {
        self.heap.blocks.records.live_size(pointer, *self.heap.blocks.entries.get(pointer)?)
    }

    /// Records the result of the request: a new block, or one that has grown in place.
    #[inline(always)]
    pub fn finish_quickly(&mut self, result: u32, copy: &mut [u8]) -> Option<()> {
        let Request { function, arguments: [first, second], jump } = self.heap.request;
        (result != 0 && !self.is_library(jump)).then_some(())?;
        let size = match function {
            Pending::Malloc => first,
            Pending::Calloc => first.checked_mul(second)?,
            Pending::Realloc if result == first => return self.grow_quickly(result, second, jump, copy),
            _ => return None,
        };
        let block = Block { start: result, size, allocated_at: jump, freed_at: None };
        let (words, Blocks { entries, records }) = (words_around(result..block.end()), &mut self.heap.blocks);
        let (page, places) = (entries.own_page(result)?, places_of(&words, &self.stack.range)?);
        are_empty(page, places.start + 1..places.end).then_some(())?;
        let entry = &mut page[places.start];
        let values = [0, block.end().wrapping_neg() as u8 % 4];
        set_flags(self.words.flags.own_page(result)?, copy, words, FORBIDDEN | TAINTED, values);
        records.set(entry, block);
        Some(())
    }

    #[inline(always)]
    fn grow_quickly(&mut self, start: u32, size: u32, site: u32, copy: &mut [u8]) -> Option<()> {
        let Blocks { entries, records } = &mut self.heap.blocks;
        let old_size = records.live_size(start, *entries.get(start)?).filter(|old| (8..=size).contains(old))?;
        let block = Block { start, size, allocated_at: site, freed_at: None };
        let changed = words_around(start.checked_add((old_size - 1) & !3)?..block.end());
        let (places, forbidden_bytes) = (places_of(&changed, &self.stack.range)?, block.end().wrapping_neg() as u8 % 4);
        let (first, is_one_word) = (changed.start as usize / 4, places.len() == 1);
        let is_empty =
            |page: &Entries| if is_one_word { page[places.start] == 0 } else { are_empty(page, places.clone()) };
        entries.owner(changed.start).is_none_or(|page| is_empty(page)).then_some(())?;
        let (entry, flags) = (entries.own_page(start)?, self.words.flags.own_page(changed.start)?);
        // The general code would define the new words if they had a taint.
        if is_one_word {
            let flags = Some(&mut flags[first % size_of::<Flags>()]).filter(|flags| **flags & TAINTED == 0)?;
            (*flags, copy[first]) = (forbidden_bytes, forbidden_bytes);
        } else {
            (first..changed.end as usize / 4).all(|word| copy[word] & TAINTED == 0).then_some(())?;
            set_flags(flags, copy, changed, FORBIDDEN, [0, forbidden_bytes]);
        }
        records.set(&mut entry[start as usize / 4 % ENTRIES_PER_PAGE], block);
        Some(())
    }

    /// Returns where the shadow's own tables have a word, if they do.
    #[inline(always)]
    pub fn entries_of(&self, address: u32) -> Option<[*const u8; 2]> {
        Some([std::ptr::from_ref(self.heap.blocks.entries.get(address)?).cast(), self.words.flags.get(address)?])
    }

    /// Returns how many bytes of freed blocks our allocator holds back.
    pub fn quarantine_bytes(&self, memory: &Memory) -> u32 {
        Some(self.heap.quarantine_variable).filter(|&it| it != 0).and_then(|it| memory.word(it).ok()).unwrap_or(0)
    }
}
