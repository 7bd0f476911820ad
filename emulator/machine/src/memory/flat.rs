//! Guest memory as one reservation of the host's address space, so that translated code reaches it with one addition,
//! and the host's page protection does the checking.
//!
//! ```text
//! | the translator's own data | guard | 4 GiB of guest memory | guard |
//! ```
//!
//! A guard is wider than any offset in an instruction. A watched page is read-only, so a store into code faults too.

use std::collections::BTreeMap;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Arc;

use super::mapping::{Mapping, Protection};
use super::{Access, Frame, Memory, OwnedFrame, PAGE_BYTES, PAGES, Page, ZEROS};

pub(crate) const GUARD_BYTES: usize = 64 << 10;
pub(crate) const GUEST_BYTES: usize = 1 << 32;
/// Each run of pages with one protection is a mapping to the system, which allows a process only so many.
const MAX_RUNS: usize = 512;

pub(super) struct Flat {
    mapping: Arc<Mapping>,
    /// The offset of guest address 0.
    origin: usize,
    /// The numbers of the pages at which the host's protection changes.
    runs: BTreeMap<u32, Protection>,
}

impl Flat {
    pub(super) fn frame(&self, number: u32) -> NonNull<Frame> {
        self.mapping.at(self.offset(number)).cast()
    }

    fn offset(&self, number: u32) -> usize {
        self.origin + number as usize * PAGE_BYTES as usize
    }

    fn bytes_of(&self, pages: Range<u32>) -> Range<usize> {
        self.offset(pages.start)..self.offset(pages.end)
    }

    fn protection(&self, number: u32) -> Protection {
        self.runs.range(..=number).next_back().map_or(Protection::None, |(_, &protection)| protection)
    }

    fn protect(&mut self, pages: Range<u32>, protection: Protection) -> Option<()> {
        let inner: Vec<u32> = self.runs.range(pages.start + 1..pages.end).map(|(&number, _)| number).collect();
        if inner.is_empty() && self.protection(pages.start) == protection {
            return Some(());
        }
        let after = self.protection(pages.end);
        for number in inner.into_iter().chain([pages.start, pages.end]) {
            self.runs.remove(&number);
        }
        for (number, protection) in [(pages.start, protection), (pages.end, after)] {
            if self.protection(number) != protection {
                self.runs.insert(number, protection);
            }
        }
        self.mapping.protect(self.bytes_of(pages), protection).filter(|()| self.runs.len() <= MAX_RUNS)
    }

    /// Makes the host's protection follow that of the guest's pages.
    fn follow<'a>(&mut self, pages: Range<u32>, page: impl Fn(u32) -> &'a Page) -> Option<()> {
        let mut start = pages.start;
        while start < pages.end {
            let protection = protection_of(page(start));
            let end = (start..pages.end).find(|&number| protection_of(page(number)) != protection).unwrap_or(pages.end);
            self.protect(start..end, protection)?;
            start = end;
        }
        Some(())
    }
}

fn protection_of(page: &Page) -> Protection {
    match page.permissions {
        Some(permissions) if permissions.write && !page.watched => Protection::Write,
        Some(permissions) if permissions.allow(Access::Load) => Protection::Read,
        _ => Protection::None,
    }
}

impl Memory {
    /// Moves all pages into a reservation that begins with `own_bytes` for the caller. Returns `None` if the system
    /// refuses.
    pub(crate) fn flatten(&mut self, own_bytes: usize) -> Option<Arc<Mapping>> {
        let origin = own_bytes + GUARD_BYTES;
        let mapping = Arc::new(Mapping::reserve(origin + GUEST_BYTES + GUARD_BYTES)?);
        mapping.protect(0..own_bytes, Protection::Write)?;
        let mut flat = Flat { mapping: mapping.clone(), origin, runs: BTreeMap::new() };
        for pages in self.mapped_runs() {
            flat.protect(pages.clone(), Protection::Write)?;
            let frames = pages.clone().filter_map(|number| Some((number, self.page(number).frame.as_ref()?.0)));
            let frames: Vec<_> = frames.collect();
            for run in frames.chunk_by(|low, high| low.0 + 1 == high.0) {
                mapping.prepare_to_write(flat.bytes_of(run[0].0..run[0].0 + run.len() as u32));
            }
            for (number, frame) in frames {
                // SAFETY: the page owns its frame, and its place in the reservation has just been made writable.
                unsafe { flat.frame(number).copy_from_nonoverlapping(frame, 1) };
            }
            flat.follow(pages, |number| self.page(number))?;
        }
        self.tables.iter_mut().flatten().flatten().for_each(|page| page.frame = None);
        self.forget_translations(0..PAGES);
        self.flat = Some(flat);
        Some(mapping)
    }

    /// Returns whether it still lies in the reservation that `flatten` gave.
    pub(crate) fn lies_in(&self, mapping: &Arc<Mapping>) -> bool {
        self.flat.as_ref().is_some_and(|flat| Arc::ptr_eq(&flat.mapping, mapping))
    }

    /// Brings the host's pages in line with the guest's, or else stops being flat.
    pub(super) fn refresh_flat(&mut self, pages: Range<u32>) {
        let Some(mut flat) = self.flat.take() else { return };
        let unmapped = pages.clone().all(|number| self.page(number).permissions.is_none());
        let followed = flat.follow(pages.clone(), |number| self.page(number));
        if followed
            .and_then(|()| if unmapped { flat.mapping.discard(flat.bytes_of(pages)) } else { Some(()) })
            .is_some()
        {
            self.flat = Some(flat);
        } else {
            self.unflatten(&flat);
        }
    }

    fn unflatten(&mut self, flat: &Flat) {
        let readable = flat.mapping.protect(flat.bytes_of(0..PAGES), Protection::Read);
        readable.expect("making a whole reservation read-only needs neither memory nor another mapping");
        for number in self.mapped_runs().into_iter().flatten() {
            // SAFETY: the whole reservation has just been made readable.
            let frame = unsafe { flat.frame(number).as_ref() };
            self.page_mut(number).frame = (*frame != ZEROS).then(|| OwnedFrame::new(frame));
        }
        self.forget_translations(0..PAGES);
    }
}
