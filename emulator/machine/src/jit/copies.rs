//! Flat copies of the shadow's tables for memory outside the stack, which translated code reads in one step.
//!
//! Flags that forbid too much only send an access to Rust. So when a whole page that was forbidden becomes allowed, its
//! copy is left *stale* until the program touches it, and a large block that is freed untouched costs nothing here.

use std::ops::Range;
use std::ptr;

use crate::shadow::translated::{FLAG_PAGE_BYTES, OFF_LIMITS, TAINTED, TAINTS_PER_PAGE, Taint, Words, pages_of};

/// The flags of every word of the stack, so that an access which expects other memory notices.
const ON_STACK: u8 = 0xff;
const WORDS: usize = 1 << 30;

/// All zeros is a valid value. Only Rust writes these.
#[repr(C)]
pub(super) struct WordCopies {
    /// There is a byte of flags for each word, and a page more for the second word of a double.
    pub flags: [u8; WORDS + 4096],
    /// Whether each page of flags is wholly forbidden in the copy.
    is_forbidden: [bool; WORDS / (FLAG_PAGE_BYTES as usize / 4)],
    /// For each page of taints that a tainted word lies in, the host address that the taint of guest address 0 would
    /// have there.
    pub taint_pages: [usize; WORDS / TAINTS_PER_PAGE],
}

fn page_around(address: u32) -> Range<u32> {
    let start = address / FLAG_PAGE_BYTES * FLAG_PAGE_BYTES;
    start..start.saturating_add(FLAG_PAGE_BYTES)
}

impl WordCopies {
    fn flags_in(&mut self, bytes: &Range<u32>) -> &mut [u8] {
        &mut self.flags[bytes.start as usize / 4..bytes.end.div_ceil(4) as usize]
    }

    /// Makes the changes that the shadow has listed. Without a list, the copies must be all zeros.
    #[inline(never)]
    pub fn renew(&mut self, words: &mut Words, stack: &Range<u32>) {
        let mut changes = words.changes.0.take().unwrap_or_else(|| {
            self.flags_in(stack).fill(ON_STACK);
            let pages: Vec<_> = words.taints.pages().map(|(address, _)| address).collect();
            pages.into_iter().for_each(|address| self.locate_taints(words, address));
            words.flags.pages().map(|(address, _)| page_around(address)).collect()
        });
        for bytes in changes.drain(..) {
            // A word's first taint is a change of its own.
            if words.flags_of(bytes.start) & TAINTED != 0 {
                self.locate_taints(words, bytes.start);
            }
            for piece in pages_of(bytes) {
                let is_forbidden = self.is_forbidden[(piece.start / FLAG_PAGE_BYTES) as usize];
                match words.uniform_flags(piece.start) {
                    Some(_) if is_forbidden => {}
                    uniform if is_forbidden || uniform == Some(OFF_LIMITS) => {
                        self.copy(page_around(piece.start), words, stack)
                    }
                    _ => self.copy(piece, words, stack),
                }
            }
        }
        words.changes.0 = Some(changes);
    }

    /// Brings the page of an address up to date if it is stale.
    pub fn touch(&mut self, address: u32, words: &Words, stack: &Range<u32>) {
        if self.is_forbidden[(address / FLAG_PAGE_BYTES) as usize] && words.uniform_flags(address) == Some(0) {
            self.copy(page_around(address), words, stack);
        }
    }

    /// Copies the flags of some bytes of one page.
    fn copy(&mut self, bytes: Range<u32>, words: &Words, stack: &Range<u32>) {
        let copy = self.flags_in(&bytes);
        match words.flags.owner(bytes.start) {
            Some(page) => copy.copy_from_slice(&page[(bytes.start % FLAG_PAGE_BYTES) as usize / 4..][..copy.len()]),
            None => copy.fill(0),
        }
        self.is_forbidden[(bytes.start / FLAG_PAGE_BYTES) as usize] =
            words.uniform_flags(bytes.start) == Some(OFF_LIMITS);
        let on_stack = bytes.start.max(stack.start)..bytes.end.min(stack.end);
        if !on_stack.is_empty() {
            self.flags_in(&on_stack).fill(ON_STACK);
        }
    }

    fn locate_taints(&mut self, words: &mut Words, address: u32) {
        let taint = ptr::from_mut(words.taints.entry(address)).expose_provenance();
        let word = address as usize / 4;
        self.taint_pages[word / TAINTS_PER_PAGE] = taint.wrapping_sub(word * size_of::<Taint>());
    }
}
