//! A table with an entry for each word of guest memory, which takes room only where it has been written.

use std::ops::Range;

/// Bytes of guest memory under one directory.
const DIRECTORY_BYTES: usize = 1 << 20;

type Directory<T, const WORDS: usize> = Box<[Option<Box<[T; WORDS]>>]>;

/// Each page has `WORDS` entries.
#[derive(Clone)]
pub struct Paged<T, const WORDS: usize> {
    directories: Box<[Option<Directory<T, WORDS>>; 1 << 12]>,
}

impl<T: Copy, const WORDS: usize> Paged<T, WORDS> {
    const PAGE_BYTES: usize = 4 * WORDS;

    pub fn new() -> Self {
        Self { directories: Box::new([const { None }; _]) }
    }

    /// The room that the table takes.
    pub fn bytes(&self) -> usize {
        let pages = |directory: &Directory<T, WORDS>| directory.iter().flatten().count() * size_of::<[T; WORDS]>();
        let directories =
            self.directories.iter().flatten().map(|directory| size_of_val(&**directory) + pages(directory));
        size_of_val(&*self.directories) + directories.sum::<usize>()
    }

    /// The directory, the page in it and the entry in that.
    const fn path(address: u32) -> (usize, usize, usize) {
        let address = address as usize;
        (address / DIRECTORY_BYTES, address % DIRECTORY_BYTES / Self::PAGE_BYTES, address / 4 % WORDS)
    }

    #[inline]
    pub fn get(&self, address: u32) -> Option<&T> {
        let (directory, page, entry) = Self::path(address);
        Some(&self.directories[directory].as_ref()?[page].as_ref()?[entry])
    }

    /// If the page is new, `blank` gives each of its entries by address.
    #[inline]
    pub fn entry(&mut self, address: u32, blank: impl Fn(u32) -> T) -> &mut T {
        &mut self.page(address, blank)[Self::path(address).2]
    }

    #[inline]
    fn page(&mut self, address: u32, blank: impl Fn(u32) -> T) -> &mut [T; WORDS] {
        let (directory, page, _) = Self::path(address);
        let start = address & !(Self::PAGE_BYTES as u32 - 1);
        let pages =
            self.directories[directory].get_or_insert_with(|| vec![None; DIRECTORY_BYTES / Self::PAGE_BYTES].into());
        pages[page].get_or_insert_with(|| Box::new(std::array::from_fn(|word| blank(start + 4 * word as u32))))
    }

    /// Sets the entries of the words in `range`, which is aligned.
    pub fn fill(&mut self, range: Range<u32>, value: T, blank: T) {
        for (address, entries) in Self::pieces(range) {
            self.page(address, |_| blank)[entries].fill(value);
        }
    }

    /// Gives up the pages that lie wholly in `range`, which is aligned, and makes its other entries `blank`.
    pub fn clear(&mut self, range: Range<u32>, blank: T) {
        for (address, entries) in Self::pieces(range) {
            let (directory, page, _) = Self::path(address);
            match self.directories[directory].as_mut().map(|pages| &mut pages[page]) {
                Some(page) if entries.len() == WORDS => *page = None,
                Some(Some(page)) => page[entries].fill(blank),
                _ => {}
            }
        }
    }

    /// Cuts `range` at the edges of pages: the first address of each piece, and its entries in that page.
    fn pieces(mut range: Range<u32>) -> impl Iterator<Item = (u32, Range<usize>)> {
        std::iter::from_fn(move || {
            let (address, first) = (range.start, Self::path(range.start).2);
            let words = (range.len() / 4).min(WORDS - first);
            range.start += 4 * words as u32;
            (words > 0).then_some((address, first..first + words))
        })
    }
}
