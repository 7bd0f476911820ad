//! The record of each block of the heap, by the word in which it starts. A freed block stays until its start is handed
//! out again, for the sake of messages.
//!
//! A program may have millions of small blocks, and then most of the time goes on the host's cache misses. So a small
//! block is *packed* into its entry, with its two call sites as places in a short table. Any other entry is the number
//! of a full record, or 0 for no block.
//!
//! ```text
//! | 1 | size: 9 bits | site of the allocation: 11 bits | site of the free, or 0: 11 bits |
//! ```

use std::ops::Range;
use std::rc::Rc;

use super::super::paged::{Paged, Room};

pub const ENTRIES_PER_PAGE: usize = 1024;
const RECORDS_PER_PAGE: usize = 256;
const PACKED: u32 = 1 << 31;
const SITE_BITS: u32 = 11;
const SITES: usize = 1 << SITE_BITS;
const MAX_PACKED_SIZE: u32 = !PACKED >> (2 * SITE_BITS);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Block {
    pub start: u32,
    pub size: u32,
    /// The program's call that made the block.
    pub allocated_at: u32,
    pub freed_at: Option<u32>,
}

impl Block {
    #[inline]
    pub fn end(&self) -> u32 {
        self.start.saturating_add(self.size)
    }
}

#[derive(Clone)]
pub struct Blocks {
    pub entries: Paged<Rc<[u32; ENTRIES_PER_PAGE]>, 256>,
    pub records: Records,
}

/// Gives the entries their meaning.
#[derive(Clone)]
pub struct Records {
    /// Each site has one possible place here, which the first to ask for it keeps. A free place holds 0.
    sites: Vec<u32>,
    /// The full records by number, in pages that snapshots can share.
    pages: Vec<Rc<[Block; RECORDS_PER_PAGE]>>,
    last_number: u32,
    /// The numbers that no entry holds.
    spare: Vec<u32>,
}

impl Records {
    /// Returns the block for the entry of the word at `address`.
    #[inline(always)]
    pub fn block(&self, address: u32, entry: u32) -> Option<Block> {
        let site = |place: u32| self.sites[place as usize % SITES];
        if entry & PACKED == 0 {
            return (entry != 0)
                .then(|| self.pages[entry as usize / RECORDS_PER_PAGE][entry as usize % RECORDS_PER_PAGE]);
        }
        let freed_at = (!(entry as usize).is_multiple_of(SITES)).then(|| site(entry));
        let size = (entry & !PACKED) >> (2 * SITE_BITS);
        Some(Block { start: address & !3, size, allocated_at: site(entry >> SITE_BITS), freed_at })
    }

    /// Returns the size of the block at `pointer`, given the entry of its word, unless it has been freed.
    #[inline(always)]
    pub fn live_size(&self, pointer: u32, entry: u32) -> Option<u32> {
        if entry & PACKED != 0 {
            let is_live = (entry as usize).is_multiple_of(SITES) && pointer.is_multiple_of(4);
            return is_live.then_some((entry & !PACKED) >> (2 * SITE_BITS));
        }
        self.block(pointer, entry).filter(|block| block.start == pointer && block.freed_at.is_none()).map(|it| it.size)
    }

    /// Notes that the live block at `pointer` has been freed by the call at `site`.
    #[cfg(translator)]
    #[inline(always)]
    pub fn mark_freed(&mut self, pointer: u32, entry: &mut u32, site: u32) {
        if let Some(place) = self.place_of(site).filter(|_| *entry & PACKED != 0) {
            *entry |= place;
        } else if let Some(block) = self.block(pointer, *entry) {
            *entry = self.write(*entry, Block { freed_at: Some(site), ..block });
        }
    }

    #[inline(always)]
    fn place_of(&mut self, site: u32) -> Option<u32> {
        let place = (site as usize / 4 % SITES).max(1);
        let held = self.sites.get_mut(place)?;
        *held = if *held == 0 { site } else { *held };
        (*held == site && site != 0).then_some(place as u32)
    }

    #[inline(always)]
    fn pack(&mut self, block: Block) -> Option<u32> {
        (block.size <= MAX_PACKED_SIZE && block.start.is_multiple_of(4)).then_some(())?;
        let freed = block.freed_at.map_or(Some(0), |site| self.place_of(site))?;
        Some(PACKED | block.size << (2 * SITE_BITS) | self.place_of(block.allocated_at)? << SITE_BITS | freed)
    }

    /// Makes an entry stand for a block, in place of any that it stood for.
    #[inline(always)]
    pub fn set(&mut self, entry: &mut u32, block: Block) {
        let has_record = (1..PACKED).contains(entry);
        *entry = match if has_record { None } else { self.pack(block) } {
            Some(packed) => packed,
            None => self.write(*entry, block),
        }
    }

    /// Fills the record of an entry, or a new one if it has none, and returns its number.
    #[inline(always)]
    fn write(&mut self, entry: u32, block: Block) -> u32 {
        let number =
            if (1..PACKED).contains(&entry) { entry } else { self.spare.pop().unwrap_or_else(|| self.new_number()) };
        Rc::make_mut(&mut self.pages[number as usize / RECORDS_PER_PAGE])[number as usize % RECORDS_PER_PAGE] = block;
        number
    }

    #[cold]
    fn new_number(&mut self) -> u32 {
        // Nothing is packed before the first block, so a program without a heap needs no table of sites.
        self.sites.resize(SITES, 0);
        self.last_number += 1;
        if self.last_number as usize / RECORDS_PER_PAGE == self.pages.len() {
            self.pages.push(Rc::new([Block::default(); _]));
        }
        self.last_number
    }
}

impl Blocks {
    pub fn new() -> Self {
        let records = Records { sites: Vec::new(), pages: Vec::new(), last_number: 0, spare: Vec::new() };
        Self { entries: Paged::new(), records }
    }

    pub fn room(&self) -> Room {
        let Records { sites, pages, spare, .. } = &self.records;
        let room = self.entries.room().plus(Room::unshared(4 * (sites.len() + spare.len())));
        pages.iter().map(Room::of_page).fold(room, Room::plus)
    }

    /// Returns the block at `pointer`, unless it has been freed.
    #[inline(always)]
    pub fn live(&self, pointer: u32) -> Option<Block> {
        let entry = *self.entries.get(pointer)?;
        self.records.live_size(pointer, entry).and(self.records.block(pointer, entry))
    }

    /// Records a block, in place of any that started at the same word or among these `words` of it.
    pub fn add(&mut self, block: Block, words: Range<u32>) {
        let mut own = std::mem::take(self.entries.entry(block.start));
        self.entries.update(words, false, |entries| {
            if entries.iter().fold(0, |all, entry| all | entry) != 0 {
                let numbers = entries.iter_mut().map(std::mem::take).filter(|entry| (1..PACKED).contains(entry));
                self.records.spare.extend(numbers);
            }
        });
        self.records.set(&mut own, block);
        *self.entries.entry(block.start) = own;
    }

    /// Finds the block that holds `address`, or else the closer of those on either side.
    pub fn nearest(&self, address: u32) -> Option<Block> {
        let block = |start: u32, page: &[u32], index: usize| self.records.block(start + 4 * index as u32, page[index]);
        let before = self.entries.pages().rev().filter(|&(start, _)| start <= address).find_map(|(start, page)| {
            (0..page.len()).rev().find_map(|index| block(start, page, index).filter(|it| it.start <= address))
        });
        let mut later =
            self.entries.pages().filter(|&(start, page)| address.saturating_sub(start) < 4 * page.len() as u32);
        let after = later.find_map(|(start, page)| {
            (0..page.len()).find_map(|index| block(start, page, index).filter(|it| it.start >= address))
        });
        let distance = |block: &Block| address.saturating_sub(block.end()) + block.start.saturating_sub(address);
        before.into_iter().chain(after).min_by_key(distance)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_gives_back_what_a_plain_map_would(blocks in vec((0..64u32, 500..520u32, 0..4u32, 0..5u32), 1..40)) {
            // Some of these sites want the same place.
            let site = |number: u32| 0x40_0000 + number * 2 * SITES as u32;
            let (mut table, mut plain) = (Blocks::new(), BTreeMap::new());
            for (start, size, allocated_at, freed_at) in blocks {
                let freed_at = freed_at.checked_sub(1).map(site);
                let block = Block { start: 2 * start, size, allocated_at: site(allocated_at), freed_at };
                table.add(block, 0..0);
                plain.insert(block.start & !3, block);
            }
            for (word, block) in plain {
                prop_assert_eq!(table.records.block(word, *table.entries.entry(word)), Some(block));
            }
        }
    }
}
