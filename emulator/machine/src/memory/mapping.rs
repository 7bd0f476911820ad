//! A range of the host's address space, with protection by the page.

use std::ffi::c_int;
use std::ops::Range;
use std::ptr::{self, NonNull};

/// What the host may do with a page. No protection lets a page be both written and run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub(crate) enum Protection {
    None = libc::PROT_NONE,
    Read = libc::PROT_READ,
    Write = libc::PROT_READ | libc::PROT_WRITE,
    Execute = libc::PROT_READ | libc::PROT_EXEC,
}

pub(crate) struct Mapping {
    start: NonNull<u8>,
    bytes: usize,
}

// SAFETY: the mapping hands out only raw pointers, and belongs to no thread.
unsafe impl Send for Mapping {}
// SAFETY: as for `Send`.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// Reserves zeros that are out of reach until they are given some protection. Returns `None` if the system refuses.
    pub fn reserve(bytes: usize) -> Option<Self> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the system chooses the address, so nothing is replaced.
        let start = unsafe { libc::mmap(ptr::null_mut(), bytes, libc::PROT_NONE, flags, -1, 0) };
        Some(Self { start: NonNull::new(start.cast()).filter(|_| start != libc::MAP_FAILED)?, bytes })
    }

    pub fn at(&self, offset: usize) -> NonNull<u8> {
        assert!(offset <= self.bytes, "an offset lies within its mapping");
        // SAFETY: it has just been found to be in bounds.
        unsafe { self.start.add(offset) }
    }

    /// Sets the protection of whole pages, which are given in bytes. Returns `None` if the system refuses.
    pub fn protect(&self, pages: Range<usize>, protection: Protection) -> Option<()> {
        self.change(pages, libc::mprotect, protection as c_int)
    }

    /// Asks for the memory of writable pages in one go, which is quicker than a fault for each. This is only a hint.
    pub fn prepare_to_write(&self, pages: Range<usize>) {
        self.change(pages, libc::madvise, libc::MADV_POPULATE_WRITE);
    }

    /// Gives pages back to the system. They then hold zeros.
    pub fn discard(&self, pages: Range<usize>) -> Option<()> {
        self.change(pages, libc::madvise, libc::MADV_DONTNEED)
    }

    fn change(
        &self,
        pages: Range<usize>,
        call: unsafe extern "C" fn(*mut libc::c_void, usize, c_int) -> c_int,
        argument: c_int,
    ) -> Option<()> {
        assert!(pages.end <= self.bytes, "a range lies within its mapping");
        // SAFETY: the range is part of this mapping, and whoever follows a pointer into it answers for its state.
        (unsafe { call(self.at(pages.start).as_ptr().cast(), pages.len(), argument) } == 0).then_some(())
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours alone, and is not used again.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.bytes) };
    }
}
