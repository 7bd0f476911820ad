//! Manages the parts of the address space that change as a program runs: the heap, and what `mmap` hands out.

use std::ops::Range;

use super::caller::Caller;
use crate::memory::{Memory, PAGE_BYTES, Permissions};

/// `mmap` works down from here, which is so far below the stack that even a huge frame cannot land in a mapping.
const MAPPINGS_END: u32 = 0x6000_0000;
/// Nothing is mapped this low, so that a null pointer always faults.
pub const NULL_BYTES: u32 = 0x1_0000;

/// The origin of mapped pages that are not simply private memory that began as zeros.
#[derive(Clone, Copy)]
pub enum Backing {
    Shared,
    PrivateFile,
    /// The pages are read-only, and show the file from `offset`.
    SharedFile {
        inode: u32,
        offset: u64,
    },
}

#[derive(Clone)]
pub struct AddressSpace {
    pub heap: Range<u32>,
    pub stack: Range<u32>,
    /// Pages are mapped up to here from the start. The heap needs no new ones below this, and keeps them when it
    /// shrinks.
    premapped_end: u32,
    /// The limit on all mapped bytes together.
    pub limit: u32,
    /// Nothing above here is worth searching for free pages.
    search_end: u32,
    /// The ranges that have a backing. They do not overlap.
    backed: Vec<(Range<u32>, Backing)>,
}

impl AddressSpace {
    pub fn new(heap_start: u32, premapped_end: u32, stack: Range<u32>, limit: u64) -> Self {
        let limit = limit.min(MAPPINGS_END.into()) as u32;
        Self { heap: heap_start..heap_start, stack, premapped_end, limit, search_end: MAPPINGS_END, backed: Vec::new() }
    }

    pub fn available(&self, memory: &Memory) -> u32 {
        u64::from(self.limit).saturating_sub(memory.mapped_bytes()) as u32
    }

    /// Returns whether an access to the unmapped `address` is meant for a frame that has outgrown the stack.
    pub fn is_overflow(&self, address: u32, stack_pointer: u32) -> bool {
        const REACH: u32 = 1 << 16;
        address < self.stack.start
            && address.saturating_add(REACH) >= stack_pointer
            && stack_pointer >= MAPPINGS_END / 2
    }

    pub fn move_break(&mut self, end: u32, caller: &mut Caller) -> Option<()> {
        let pages_end = |end: u32| end.max(self.premapped_end).checked_next_multiple_of(PAGE_BYTES);
        let (old, new) = (pages_end(self.heap.end)?, pages_end(end)?);
        if new > old {
            let is_free = new <= MAPPINGS_END
                && new - old <= self.available(caller.memory)
                && caller.memory.find_unmapped(old..new, new - old).is_some();
            is_free.then(|| caller.memory.map(old, new - old, Permissions::READ_WRITE).ok())??;
        } else {
            caller.memory.unmap(new, old - new);
        }
        caller.syscall_observer.remaps(self.heap.end.min(end)..self.heap.end.max(end), end > self.heap.end);
        self.heap.end = end;
        Some(())
    }

    pub fn map(
        &mut self,
        fixed: Option<u32>,
        bytes: u32,
        permissions: Permissions,
        backing: Option<Backing>,
        caller: &mut Caller,
    ) -> Option<u32> {
        let address = match fixed {
            Some(address) => {
                let end = address.checked_add(bytes).filter(|&end| address >= NULL_BYTES && end <= self.stack.start)?;
                self.unmap(address..end, caller);
                address
            }
            None if bytes > self.available(caller.memory) => return None,
            None => {
                let search = |end| caller.memory.find_unmapped(self.heap.end..end, bytes);
                self.search_end = search(self.search_end).or_else(|| search(MAPPINGS_END))?;
                self.search_end
            }
        };
        caller.memory.map(address, bytes, permissions).ok()?;
        caller.syscall_observer.remaps(address..address + bytes, true);
        self.backed.extend(backing.map(|backing| (address..address + bytes, backing)));
        Some(address)
    }

    pub fn unmap(&mut self, range: Range<u32>, caller: &mut Caller) {
        caller.memory.unmap(range.start, range.end - range.start);
        self.search_end = self.search_end.max(range.end).min(MAPPINGS_END);
        let cut: Vec<_> = self.backed.extract_if(.., |(pages, _)| overlap(pages, &range)).collect();
        for (pages, backing) in cut {
            let after = match backing {
                Backing::SharedFile { inode, offset } => {
                    Backing::SharedFile { inode, offset: offset + u64::from(range.end - pages.start) }
                }
                Backing::Shared | Backing::PrivateFile => backing,
            };
            let rest = [(pages.start..range.start, backing), (range.end..pages.end, after)];
            self.backed.extend(rest.into_iter().filter(|(pages, _)| !pages.is_empty()));
        }
        caller.syscall_observer.remaps(range, false);
    }

    pub fn backings(&self, range: &Range<u32>) -> impl Iterator<Item = Backing> {
        self.backed.iter().filter(|(pages, _)| overlap(pages, range)).map(|&(_, backing)| backing)
    }

    /// Copies `bytes`, which have been written at offset `start` of a file, into every shared mapping of that file.
    pub fn mirror(&self, file: u32, start: u64, bytes: &[u8], memory: &mut Memory) {
        for (pages, backing) in &self.backed {
            let Backing::SharedFile { inode, offset } = *backing else { continue };
            let shown = start.max(offset)..(start + bytes.len() as u64).min(offset + pages.len() as u64);
            if inode == file && !shown.is_empty() {
                let part = &bytes[(shown.start - start) as usize..(shown.end - start) as usize];
                // This fails only where a shrinking heap has taken the pages away.
                let _ = memory.poke(pages.start + (shown.start - offset) as u32, part);
            }
        }
    }
}

fn overlap(one: &Range<u32>, other: &Range<u32>) -> bool {
    one.start < other.end && other.start < one.end
}
