//! A table with an entry for each word of guest memory, which takes room only where it has been written.

use std::ops::Range;

/// Bytes of guest memory under one directory.
pub const DIRECTORY_BYTES: usize = 1 << 20;

type Directory<T, const WORDS: usize, const PAGES: usize> = Box<[Option<Box<[T; WORDS]>>; PAGES]>;

/// Each directory has `PAGES` pages, and each page `WORDS` entries.
#[derive(Clone)]
pub struct Paged<T, const WORDS: usize, const PAGES: usize> {
    pub directories: Box<[Option<Directory<T, WORDS, PAGES>>; 1 << 12]>,
}

impl<T: Copy + Default, const WORDS: usize, const PAGES: usize> Paged<T, WORDS, PAGES> {
    const PAGE_BYTES: usize = 4 * WORDS;

    pub fn new() -> Self {
        const { assert!(PAGES * Self::PAGE_BYTES == DIRECTORY_BYTES) };
        Self { directories: Box::new([const { None }; _]) }
    }

    /// The room that the table takes.
    pub fn bytes(&self) -> usize {
        let pages =
            |directory: &Directory<T, WORDS, PAGES>| directory.iter().flatten().count() * size_of::<[T; WORDS]>();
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

    #[inline]
    pub fn entry(&mut self, address: u32) -> &mut T {
        &mut self.page(address)[Self::path(address).2]
    }

    #[inline]
    fn page(&mut self, address: u32) -> &mut [T; WORDS] {
        let (directory, page, _) = Self::path(address);
        let pages = self.directories[directory].get_or_insert_with(|| Box::new([const { None }; _]));
        pages[page].get_or_insert_with(|| Box::new([T::default(); _]))
    }

    /// Lets `change` work on the entries of the words in `range`, which is aligned. Unless it `adds` pages, it sees only
    /// those that exist.
    #[inline]
    pub fn update(&mut self, range: Range<u32>, adds: bool, mut change: impl FnMut(&mut [T])) {
        for (address, entries) in Self::pieces(range) {
            if adds || self.get(address).is_some() {
                change(&mut self.page(address)[entries]);
            }
        }
    }

    /// The entries that exist in `range`, which is aligned, in pieces. Each comes with its address.
    #[inline]
    pub fn within(&self, range: Range<u32>) -> impl Iterator<Item = (u32, &[T])> {
        Self::pieces(range).filter_map(|(address, entries)| {
            let (directory, page, _) = Self::path(address);
            Some((address, &self.directories[directory].as_ref()?[page].as_ref()?[entries]))
        })
    }

    /// Every page that exists, with its address, in order.
    pub fn pages(&self) -> impl DoubleEndedIterator<Item = (u32, &[T])> {
        let directories = self.directories.iter().enumerate();
        directories.filter_map(|(number, pages)| Some((number, pages.as_ref()?))).flat_map(|(directory, pages)| {
            let start = move |page: usize| (directory * DIRECTORY_BYTES + page * Self::PAGE_BYTES) as u32;
            pages.iter().enumerate().filter_map(move |(number, page)| Some((start(number), &page.as_ref()?[..])))
        })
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
