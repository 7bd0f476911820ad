//! Guest memory: 4 GiB of pages, each with its permissions.
//!
//! A page gets host memory when it is first touched, so a short run costs a few allocations and no system call. Loads
//! and stores go through a small cache of translations, whose one comparison checks mapping, permission and alignment.
//! Before code is translated, all pages move into one reservation of the host's address space (`flat`).
//!
//! A page from which code has been decoded is *watched*: the first change to it is reported to the engines.

#![allow(unsafe_code)]

#[cfg_attr(not(translator), path = "no_flat.rs")]
pub(crate) mod flat;
#[cfg(translator)]
pub(crate) mod mapping;
pub(crate) mod snapshot;

use std::ops::Range;
use std::ptr::{self, NonNull};

use flat::Flat;

pub const PAGE_BYTES: u32 = 4096;
const PAGES: u32 = 1 << 20;
const TABLE_PAGES: usize = 1024;
const TRANSLATIONS: usize = 256;

type Frame = [u8; PAGE_BYTES as usize];

static ZEROS: Frame = [0; _];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Load,
    Store,
    Fetch,
}

/// As on MIPS hardware, a page that permits anything can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permissions {
    pub read: bool,
    pub write: bool,
    pub execute: bool,
}

impl Permissions {
    pub const NONE: Self = Self { read: false, write: false, execute: false };
    pub const READ: Self = Self { read: true, ..Self::NONE };
    pub const READ_WRITE: Self = Self { write: true, ..Self::READ };
    pub const READ_EXECUTE: Self = Self { execute: true, ..Self::READ };
    pub const ALL: Self = Self { read: true, write: true, execute: true };

    pub fn allow(self, access: Access) -> bool {
        match access {
            Access::Load => self != Self::NONE,
            Access::Store => self.write,
            Access::Fetch => self.execute,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self { read: self.read | other.read, write: self.write | other.write, execute: self.execute | other.execute }
    }
}

/// The mapping would pass the limit on memory, or the end of the address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutOfMemory;

/// The first address that could not be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BadAddress(pub u32);

/// Why a load or store by an instruction did not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Unaligned,
    Unmapped,
    /// The page was watched, and no longer is. The store may be tried again once decoded code has been dropped.
    CodeChanged,
}

/// The host memory of one page. It is a raw pointer and no `Box`, since cached translations point into it too.
struct OwnedFrame(NonNull<Frame>);

impl OwnedFrame {
    fn new(bytes: &Frame) -> Self {
        Self(Box::leak(Box::new(*bytes)).into())
    }
}

impl Drop for OwnedFrame {
    fn drop(&mut self) {
        // SAFETY: the pointer came from a box, and this value, which cannot be copied, is its only owner.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

struct Page {
    /// This is `None` if the page is untouched, or memory is flat.
    frame: Option<OwnedFrame>,
    /// This is `None` if the page is not mapped.
    permissions: Option<Permissions>,
    watched: bool,
    /// The page is listed in `Memory::dirty`.
    is_dirty: bool,
}

impl Page {
    const UNMAPPED: Self = Self { frame: None, permissions: None, watched: false, is_dirty: false };
}

#[derive(Clone, Copy)]
struct Translation {
    /// The page's guest address.
    page: u32,
    /// The page's host address less its guest address.
    base: *mut u8,
}

impl Translation {
    /// No aligned address has these low bits.
    const NONE: Self = Self { page: u32::MAX, base: ptr::null_mut() };
}

pub struct Memory {
    for_loads: [Translation; TRANSLATIONS],
    for_stores: [Translation; TRANSLATIONS],
    tables: Vec<Option<Box<[Page]>>>,
    mapped_bytes: u64,
    limit: u64,
    flat: Option<Flat>,
    /// The numbers of pages that changed while they were watched.
    changed_code: Vec<u32>,
    /// The numbers of pages that have changed since `take_dirty_pages`, but for the stores of translated code.
    dirty: Vec<u32>,
    /// Translated code has run since then, so any writable page may have changed.
    pub(crate) has_unseen_stores: bool,
}

// SAFETY: every pointer leads into host memory that this value alone owns.
unsafe impl Send for Memory {}

impl Memory {
    /// Makes a memory with nothing mapped, and room for `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self {
            for_loads: [Translation::NONE; _],
            for_stores: [Translation::NONE; _],
            tables: (0..PAGES as usize / TABLE_PAGES).map(|_| None).collect(),
            mapped_bytes: 0,
            limit,
            flat: None,
            changed_code: Vec::new(),
            dirty: Vec::new(),
            has_unseen_stores: false,
        }
    }

    pub fn mapped_bytes(&self) -> u64 {
        self.mapped_bytes
    }

    /// Maps every page that the range touches. New pages hold zeros; the others keep their bytes and permissions, and
    /// gain these.
    pub fn map(&mut self, address: u32, bytes: u32, permissions: Permissions) -> Result<(), OutOfMemory> {
        let pages = pages_of(address, bytes);
        let new_pages = pages.clone().filter(|&number| self.page(number).permissions.is_none()).count();
        let total = self.mapped_bytes + new_pages as u64 * u64::from(PAGE_BYTES);
        if total > self.limit || u64::from(address) + u64::from(bytes) > 1 << 32 {
            return Err(OutOfMemory);
        }
        self.change(pages, |old| Some(old.map_or(permissions, |old| old.union(permissions))));
        Ok(())
    }

    /// Frees every page that the range touches.
    pub fn unmap(&mut self, address: u32, bytes: u32) {
        self.change(pages_of(address, bytes), |_| None);
    }

    /// Sets the permissions of every page that the range touches, if all of them are mapped.
    pub fn protect(&mut self, address: u32, bytes: u32, permissions: Permissions) -> Result<(), BadAddress> {
        self.require(address, bytes, |_| true)?;
        self.change(pages_of(address, bytes), |_| Some(permissions));
        Ok(())
    }

    /// Returns `None` if the address is not mapped.
    pub fn permissions(&self, address: u32) -> Option<Permissions> {
        self.page(address / PAGE_BYTES).permissions
    }

    /// Returns the highest page address within `within` at which `bytes` are not mapped.
    pub fn find_unmapped(&self, within: Range<u32>, bytes: u32) -> Option<u32> {
        let mut free = 0;
        let found = (within.start.div_ceil(PAGE_BYTES)..within.end / PAGE_BYTES).rev().find(|&number| {
            free = if self.page(number).permissions.is_none() { free + 1 } else { 0 };
            free >= bytes.div_ceil(PAGE_BYTES).max(1)
        });
        found.map(|number| number * PAGE_BYTES)
    }

    pub fn check(&self, address: u32, bytes: u32, access: Access) -> Result<(), BadAddress> {
        self.require(address, bytes, |permissions| permissions.allow(access))
    }

    /// Returns the bytes from `address` to the end of its page.
    #[inline]
    pub fn rest_of_page(&self, address: u32) -> Result<&[u8], BadAddress> {
        if !self.permissions(address).is_some_and(|permissions| permissions.allow(Access::Load)) {
            return Err(BadAddress(address));
        }
        Ok(&self.frame(address / PAGE_BYTES)[(address % PAGE_BYTES) as usize..])
    }

    pub fn read(&self, address: u32, buffer: &mut [u8]) -> Result<(), BadAddress> {
        self.check(address, u32::try_from(buffer.len()).map_err(|_| BadAddress(address))?, Access::Load)?;
        for (at, part) in pieces(address, buffer.len()) {
            buffer[part.clone()].copy_from_slice(&self.rest_of_page(at)?[..part.len()]);
        }
        Ok(())
    }

    /// Reads a word at any alignment.
    #[inline]
    pub fn word(&self, address: u32) -> Result<u32, BadAddress> {
        if let Some(bytes) = self.rest_of_page(address)?.first_chunk() {
            return Ok(u32::from_le_bytes(*bytes));
        }
        let mut bytes = [0; 4];
        self.read(address, &mut bytes).map(|()| u32::from_le_bytes(bytes))
    }

    /// Writes all of the bytes or none.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<(), BadAddress> {
        self.check(address, u32::try_from(bytes.len()).map_err(|_| BadAddress(address))?, Access::Store)?;
        for (at, part) in pieces(address, bytes.len()) {
            self.unwatch(at / PAGE_BYTES);
            self.mark_dirty(at / PAGE_BYTES);
            // SAFETY: the page is writable and not watched, so the host may write it, and the piece ends within it.
            let frame = unsafe { self.touch(at / PAGE_BYTES).as_mut() };
            frame[(at % PAGE_BYTES) as usize..][..part.len()].copy_from_slice(&bytes[part]);
        }
        Ok(())
    }

    /// Writes to mapped pages whatever their permissions, as a loader or a debugger does.
    pub fn poke(&mut self, address: u32, bytes: &[u8]) -> Result<(), BadAddress> {
        self.require(address, u32::try_from(bytes.len()).map_err(|_| BadAddress(address))?, |_| true)?;
        for (at, part) in pieces(address, bytes.len()) {
            let permissions = self.permissions(at);
            self.change(pages_of(at, 1), |_| Some(Permissions::ALL));
            self.write(at, &bytes[part])?;
            self.change(pages_of(at, 1), |_| permissions);
        }
        Ok(())
    }

    /// Does an instruction's load of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub(crate) fn load<const N: usize>(&mut self, address: u32) -> Result<[u8; N], Refusal> {
        let host = match cached::<N>(&self.for_loads, address) {
            Some(host) => host,
            None => self.translate(address, N as u32, Access::Load)?,
        };
        // SAFETY: a translation is dropped when its page changes, and an aligned access stays within its page.
        Ok(unsafe { host.cast::<[u8; N]>().read() })
    }

    /// Does an instruction's store of 1, 2, 4 or 8 bytes.
    #[inline(always)]
    pub(crate) fn store<const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Result<(), Refusal> {
        let host = match cached::<N>(&self.for_stores, address) {
            Some(host) => host,
            None => self.translate(address, N as u32, Access::Store)?,
        };
        // SAFETY: as for `load`.
        unsafe { host.cast::<[u8; N]>().write(bytes) };
        Ok(())
    }

    pub(crate) fn fetch(&self, address: u32) -> Result<u32, Refusal> {
        if !address.is_multiple_of(4) {
            return Err(Refusal::Unaligned);
        }
        self.check(address, 1, Access::Fetch).and_then(|()| self.word(address)).map_err(|_| Refusal::Unmapped)
    }

    /// Asks to hear of the next change to the page that holds `address`.
    pub(crate) fn watch(&mut self, address: u32) {
        let number = address / PAGE_BYTES;
        if !std::mem::replace(&mut self.page_mut(number).watched, true) {
            self.refresh(number..number + 1);
        }
    }

    pub(crate) fn has_changed_code(&self) -> bool {
        !self.changed_code.is_empty()
    }

    /// Returns the numbers of the watched pages that have changed. They are no longer watched.
    pub(crate) fn take_changed_code(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.changed_code)
    }

    /// Returns the numbers of the pages that may have been written, mapped, unmapped or protected since the last call.
    pub(crate) fn take_dirty_pages(&mut self) -> Vec<u32> {
        if std::mem::take(&mut self.has_unseen_stores) {
            self.mark_writable_pages_dirty();
        }
        let dirty = std::mem::take(&mut self.dirty);
        dirty.iter().for_each(|&number| self.page_mut(number).is_dirty = false);
        self.for_stores = [Translation::NONE; _];
        dirty
    }

    fn mark_writable_pages_dirty(&mut self) {
        for number in self.mapped_runs().into_iter().flatten() {
            if self.page(number).permissions.is_some_and(|permissions| permissions.write) {
                self.mark_dirty(number);
            }
        }
    }

    fn mark_dirty(&mut self, number: u32) {
        if !std::mem::replace(&mut self.page_mut(number).is_dirty, true) {
            self.dirty.push(number);
        }
    }

    fn mapped_runs(&self) -> Vec<Range<u32>> {
        let tables = (0..).step_by(TABLE_PAGES).zip(&self.tables);
        let pages = tables.filter_map(|(first, table)| Some((first..).zip(table.as_ref()?))).flatten();
        let mut runs: Vec<Range<u32>> = Vec::new();
        for (number, _) in pages.filter(|(_, page)| page.permissions.is_some()) {
            match runs.last_mut() {
                Some(run) if run.end == number => run.end += 1,
                _ => runs.push(number..number + 1),
            }
        }
        runs
    }

    #[cold]
    #[inline(never)]
    fn translate(&mut self, address: u32, bytes: u32, access: Access) -> Result<*mut u8, Refusal> {
        if !address.is_multiple_of(bytes) {
            return Err(Refusal::Unaligned);
        }
        self.check(address, 1, access).map_err(|_| Refusal::Unmapped)?;
        let number = address / PAGE_BYTES;
        if access == Access::Store {
            self.mark_dirty(number);
            if self.unwatch(number) {
                return Err(Refusal::CodeChanged);
            }
        }
        let page = number * PAGE_BYTES;
        let base = self.touch(number).as_ptr().cast::<u8>().wrapping_sub(page as usize);
        let translations = if access == Access::Store { &mut self.for_stores } else { &mut self.for_loads };
        translations[number as usize % TRANSLATIONS] = Translation { page, base };
        Ok(base.wrapping_add(address as usize))
    }

    fn require(&self, address: u32, bytes: u32, fit: impl Fn(Permissions) -> bool) -> Result<(), BadAddress> {
        match pages_of(address, bytes).find(|&number| !self.page(number).permissions.is_some_and(&fit)) {
            Some(number) => Err(BadAddress(address.max(number * PAGE_BYTES))),
            None if u64::from(address) + u64::from(bytes) > 1 << 32 => Err(BadAddress(0)),
            None => Ok(()),
        }
    }

    /// Stops watching a page, and returns whether it was watched.
    fn unwatch(&mut self, number: u32) -> bool {
        let watched = std::mem::take(&mut self.page_mut(number).watched);
        if watched {
            self.changed_code.push(number);
            self.refresh(number..number + 1);
        }
        watched
    }

    /// Maps, unmaps or protects pages.
    fn change(&mut self, pages: Range<u32>, new: impl Fn(Option<Permissions>) -> Option<Permissions>) {
        let mut changed: Option<Range<u32>> = None;
        for number in pages {
            let &Page { permissions: old, watched, .. } = self.page(number);
            let permissions = new(old);
            if permissions == old {
                continue;
            }
            changed = Some(changed.map_or(number, |range| range.start)..number + 1);
            self.mark_dirty(number);
            if watched {
                self.changed_code.push(number);
            }
            self.mapped_bytes += permissions.map_or(0, |_| u64::from(PAGE_BYTES));
            self.mapped_bytes -= old.map_or(0, |_| u64::from(PAGE_BYTES));
            let page = self.page_mut(number);
            (page.permissions, page.watched) = (permissions, false);
            if permissions.is_none() {
                page.frame = None;
            }
        }
        if let Some(changed) = changed {
            self.refresh(changed);
        }
    }

    /// Brings the translations and the host's protection in line with the pages.
    fn refresh(&mut self, pages: Range<u32>) {
        self.forget_translations(pages.clone());
        self.refresh_flat(pages);
    }

    fn forget_translations(&mut self, pages: Range<u32>) {
        for number in pages.take(TRANSLATIONS) {
            self.for_loads[number as usize % TRANSLATIONS] = Translation::NONE;
            self.for_stores[number as usize % TRANSLATIONS] = Translation::NONE;
        }
    }

    #[inline]
    fn page(&self, number: u32) -> &Page {
        match &self.tables[number as usize / TABLE_PAGES] {
            Some(table) => &table[number as usize % TABLE_PAGES],
            None => const { &Page::UNMAPPED },
        }
    }

    fn page_mut(&mut self, number: u32) -> &mut Page {
        let table = &mut self.tables[number as usize / TABLE_PAGES];
        let table = table.get_or_insert_with(|| (0..TABLE_PAGES).map(|_| Page::UNMAPPED).collect());
        &mut table[number as usize % TABLE_PAGES]
    }

    /// Returns the bytes of a page that the guest may read.
    #[inline]
    fn frame(&self, number: u32) -> &Frame {
        let frame =
            self.flat.as_ref().map(|flat| flat.frame(number)).or(self.page(number).frame.as_ref().map(|it| it.0));
        // SAFETY: the host may read what the guest may, and no frame changes or goes while `self` is borrowed.
        frame.map_or(&ZEROS, |frame| unsafe { frame.as_ref() })
    }

    /// Returns the host memory of a mapped page.
    fn touch(&mut self, number: u32) -> NonNull<Frame> {
        match &self.flat {
            Some(flat) => flat.frame(number),
            None => self.page_mut(number).frame.get_or_insert_with(|| OwnedFrame::new(&ZEROS)).0,
        }
    }
}

#[inline(always)]
fn cached<const N: usize>(translations: &[Translation; TRANSLATIONS], address: u32) -> Option<*mut u8> {
    let translation = &translations[(address / PAGE_BYTES) as usize % TRANSLATIONS];
    let page_and_misalignment = address & (!(PAGE_BYTES - 1) | (N as u32 - 1));
    (translation.page == page_and_misalignment).then(|| translation.base.wrapping_add(address as usize))
}

/// Returns the numbers of the pages that a range touches, up to the end of the address space.
fn pages_of(address: u32, bytes: u32) -> Range<u32> {
    match bytes {
        0 => 0..0,
        _ => address / PAGE_BYTES..address.saturating_add(bytes - 1) / PAGE_BYTES + 1,
    }
}

/// Cuts a buffer that starts at `address` where pages end. Returns each piece's address and its place in the buffer.
fn pieces(address: u32, length: usize) -> impl Iterator<Item = (u32, Range<usize>)> {
    pages_of(address, length as u32).map(move |number| {
        let start = address.max(number * PAGE_BYTES);
        let offset = (start - address) as usize;
        (start, offset..length.min(offset + (PAGE_BYTES - start % PAGE_BYTES) as usize))
    })
}
