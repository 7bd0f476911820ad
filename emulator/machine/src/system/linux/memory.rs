//! Linux's calls on the address space.

use std::ops::Range;

use mipskit_isa::Reg;

use super::{Answer, Failure, calls, require};
use crate::memory::{PAGE_BYTES, Permissions};
use crate::system::System;
use crate::system::caller::Caller;
use crate::system::errno::Errno;
use crate::system::files::Stream;
use crate::system::space::Backing;

calls! {
    Brk = 45, Mmap = 90, Munmap = 91, Mprotect = 125, Msync = 144, Cacheflush = 147, Mremap = 167, Mmap2 = 210,
    Madvise = 218,
}

impl System<'_> {
    pub(super) fn memory_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        match call {
            Call::Brk => {
                let end = caller.get(Reg::A0)?;
                if end >= self.space.heap.start && self.space.move_break(end, caller).is_none() {
                    self.refuse_memory()?;
                }
                return Ok(self.space.heap.end);
            }
            Call::Mmap => return self.map(1, caller),
            Call::Mmap2 => return self.map(PAGE_BYTES, caller),
            // Stores into code take effect at once.
            Call::Cacheflush => {}
            // This always fails, and `realloc` then copies the block itself.
            Call::Mremap => return Err(Errno::NO_MEMORY.into()),
            Call::Munmap => {
                let pages = pages_argument(caller)?;
                require(!pages.is_empty(), Errno::INVALID)?;
                self.space.unmap(pages, caller);
            }
            Call::Mprotect => {
                let (pages, rights) = (pages_argument(caller)?, permissions(caller.get(Reg::A2)?));
                let is_shared_file = |backing| matches!(backing, Backing::SharedFile { .. });
                require(!rights.write || !self.space.backings(&pages).any(is_shared_file), Errno::ACCESS)?;
                caller.memory.protect(pages.start, pages.len() as u32, rights).map_err(|_| Errno::NO_MEMORY)?;
            }
            // No mapping of a file can hold changes that the file lacks.
            Call::Msync => require_mapped(&pages_argument(caller)?, caller)?,
            Call::Madvise => self.advise(caller)?,
        }
        Ok(0)
    }

    /// Carries out `mmap`, whose offset in the file counts in units of `unit` bytes.
    fn map(&mut self, unit: u32, caller: &mut Caller) -> Answer {
        const SHARED: u32 = 1;
        const PRIVATE: u32 = 2;
        const FIXED: u32 = 0x10;
        const ANONYMOUS: u32 = 0x800;
        const FIXED_NOREPLACE: u32 = 0x10_0000;
        let (hint, length) = (caller.get(Reg::A0)?, length_argument(caller)?);
        let (rights, flags) = (permissions(caller.get(Reg::A2)?), caller.get(Reg::A3)?);
        let (is_fixed, is_shared) = (flags & (FIXED | FIXED_NOREPLACE) != 0, flags & SHARED != 0);
        require(length > 0 && flags & (SHARED | PRIVATE) != 0, Errno::INVALID)?;
        require(!is_fixed || hint.is_multiple_of(PAGE_BYTES), Errno::INVALID)?;
        if flags & FIXED_NOREPLACE != 0 {
            require(caller.memory.find_unmapped(hint..hint.saturating_add(length), length).is_some(), Errno::EXISTS)?;
        }
        let (mut contents, mut backing) = (Vec::new(), is_shared.then_some(Backing::Shared));
        if flags & ANONYMOUS == 0 && length <= self.space.limit {
            let (descriptor, offset) = (caller.argument(4)?, u64::from(caller.argument(5)?) * u64::from(unit));
            let description = self.files.get(descriptor)?;
            let Stream::File { inode, .. } = description.stream else { return Err(Errno::NO_DEVICE.into()) };
            require(offset.is_multiple_of(PAGE_BYTES.into()), Errno::INVALID)?;
            require(description.mode.read, Errno::ACCESS)?;
            require(!(is_shared && rights.write), Errno::NO_DEVICE)?;
            contents = self.files.read(descriptor, Some(offset), length as usize)?;
            backing = Some(if is_shared { Backing::SharedFile { inode, offset } } else { Backing::PrivateFile });
        }
        let Some(address) = self.space.map(is_fixed.then_some(hint), length, rights, backing, caller) else {
            self.refuse_memory()?;
            return Err(Errno::NO_MEMORY.into());
        };
        caller.memory.poke(address, &contents).map_err(|_| Errno::FAULT)?;
        Ok(address)
    }

    fn advise(&mut self, caller: &mut Caller) -> Result<(), Failure> {
        const DONTNEED: u32 = 4;
        let pages = pages_argument(caller)?;
        require_mapped(&pages, caller)?;
        match caller.get(Reg::A2)? {
            DONTNEED => self.discard(pages, caller)?,
            // These are hints about speed, or concern `fork` and core dumps. `MADV_FREE` lets pages keep their bytes.
            0..=3 | 8 | 10..=23 => {}
            _ => return Err(Errno::INVALID.into()),
        }
        Ok(())
    }

    /// Makes private pages hold zeros again. Those that came from a file would have to be read again, which is refused.
    fn discard(&mut self, pages: Range<u32>, caller: &mut Caller) -> Result<(), Errno> {
        let overlaps = |start: u32, bytes: usize| start < pages.end && pages.start < start + bytes as u32;
        let is_loaded = self.image.segments.iter().any(|segment| overlaps(segment.address, segment.bytes.len()));
        require(!is_loaded && self.space.backings(&pages).next().is_none(), Errno::INVALID)?;
        for page in pages.step_by(PAGE_BYTES as usize) {
            let rights = caller.memory.permissions(page).ok_or(Errno::NO_MEMORY)?;
            caller.memory.unmap(page, PAGE_BYTES);
            caller.memory.map(page, PAGE_BYTES, rights).map_err(|_| Errno::NO_MEMORY)?;
        }
        Ok(())
    }
}

/// Returns the second argument, rounded up to whole pages.
fn length_argument(caller: &mut Caller) -> Result<u32, Failure> {
    Ok(caller.get(Reg::A1)?.checked_next_multiple_of(PAGE_BYTES).ok_or(Errno::NO_MEMORY)?)
}

/// Returns the pages that the first two arguments name.
fn pages_argument(caller: &mut Caller) -> Result<Range<u32>, Failure> {
    let start = caller.get(Reg::A0)?;
    let end = start.checked_add(length_argument(caller)?).filter(|_| start.is_multiple_of(PAGE_BYTES));
    Ok(start..end.ok_or(Errno::INVALID)?)
}

fn require_mapped(pages: &Range<u32>, caller: &Caller) -> Result<(), Errno> {
    let is_mapped = pages.clone().step_by(PAGE_BYTES as usize).all(|page| caller.memory.permissions(page).is_some());
    require(is_mapped, Errno::NO_MEMORY)
}

/// Converts the `PROT_` bits.
fn permissions(bits: u32) -> Permissions {
    Permissions { read: bits & 1 != 0, write: bits & 2 != 0, execute: bits & 4 != 0 }
}
