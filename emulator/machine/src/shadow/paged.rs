//! A table with an entry for each word of guest memory, which takes room only where it has been written.

use std::ops::Range;
use std::rc::Rc;

/// One directory covers this many bytes of guest memory.
const DIRECTORY_BYTES: usize = 1 << 20;

/// What owns a page. Clones of a table share the pages that are in an `Rc`, until one of them is written. Translated code
/// can write only those that are in a `Box`.
pub trait Owner: Clone {
    type Page;

    fn own(page: Self::Page) -> Self;
    fn page(&self) -> &Self::Page;
    fn page_mut(&mut self) -> &mut Self::Page;
    fn is_shared(&self) -> bool;
    #[cfg(translator)]
    fn unshared_page(&mut self) -> Option<&mut Self::Page>;
}

impl<P: Clone> Owner for Box<P> {
    type Page = P;

    fn own(page: P) -> Self {
        Self::new(page)
    }

    fn page(&self) -> &P {
        self
    }

    fn page_mut(&mut self) -> &mut P {
        self
    }

    fn is_shared(&self) -> bool {
        false
    }

    #[cfg(translator)]
    fn unshared_page(&mut self) -> Option<&mut P> {
        Some(self)
    }
}

impl<P: Clone> Owner for Rc<P> {
    type Page = P;

    fn own(page: P) -> Self {
        Self::new(page)
    }

    fn page(&self) -> &P {
        self
    }

    #[inline]
    fn page_mut(&mut self) -> &mut P {
        Self::make_mut(self)
    }

    fn is_shared(&self) -> bool {
        Self::strong_count(self) > 1
    }

    #[inline(always)]
    #[cfg(translator)]
    fn unshared_page(&mut self) -> Option<&mut P> {
        Self::get_mut(self)
    }
}

/// The room that something takes: in all, and without what it shares with a snapshot.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub total: usize,
    pub unshared: usize,
}

impl Room {
    pub fn unshared(bytes: usize) -> Self {
        Self { total: bytes, unshared: bytes }
    }

    pub fn of_page(page: &impl Owner) -> Self {
        let total = size_of_val(page.page());
        Self { total, unshared: if page.is_shared() { 0 } else { total } }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { total: self.total + other.total, unshared: self.unshared + other.unshared }
    }
}

type Directory<O, const PAGES: usize> = Box<[Option<O>; PAGES]>;

/// Each directory has `PAGES` pages, and each page is an array of entries that an `O` owns.
#[derive(Clone)]
pub struct Paged<O, const PAGES: usize> {
    directories: Box<[Option<Directory<O, PAGES>>; 1 << 12]>,
}

impl<T: Copy + Default + 'static, O: Owner<Page = [T; WORDS]>, const WORDS: usize, const PAGES: usize> Paged<O, PAGES> {
    const PAGE_BYTES: usize = 4 * WORDS;

    pub fn new() -> Self {
        const { assert!(PAGES * Self::PAGE_BYTES == DIRECTORY_BYTES) };
        Self { directories: Box::new([const { None }; _]) }
    }

    /// Returns the room that the table takes.
    pub fn room(&self) -> Room {
        let directories = || self.directories.iter().flatten();
        let tables = size_of_val(&*self.directories) + directories().count() * size_of::<[Option<O>; PAGES]>();
        let pages = directories().flat_map(|directory| directory.iter().flatten());
        pages.map(Room::of_page).fold(Room::unshared(tables), Room::plus)
    }

    /// Returns the number of the directory, of the page in that, and of the entry in the page.
    const fn path(address: u32) -> (usize, usize, usize) {
        let address = address as usize;
        (address / DIRECTORY_BYTES, address % DIRECTORY_BYTES / Self::PAGE_BYTES, address / 4 % WORDS)
    }

    #[inline]
    pub fn get(&self, address: u32) -> Option<&T> {
        let (directory, page, entry) = Self::path(address);
        Some(&self.directories[directory].as_ref()?[page].as_ref()?.page()[entry])
    }

    /// Returns the owner of the page of an address, if the page exists.
    #[inline]
    pub fn owner(&self, address: u32) -> Option<&O> {
        let (directory, page, _) = Self::path(address);
        self.directories[directory].as_ref()?[page].as_ref()
    }

    pub fn replace_page(&mut self, address: u32, owner: Option<O>) {
        let (directory, page, _) = Self::path(address);
        self.directories[directory].get_or_insert_with(Self::new_directory)[page] = owner;
    }

    /// Returns the page of an address, if it exists and no snapshot shares it.
    #[inline(always)]
    #[cfg(translator)]
    pub fn own_page(&mut self, address: u32) -> Option<&mut [T; WORDS]> {
        let (directory, page, _) = Self::path(address);
        self.directories[directory].as_mut()?[page].as_mut()?.unshared_page()
    }

    #[inline]
    pub fn entry(&mut self, address: u32) -> &mut T {
        &mut self.page(address)[Self::path(address).2]
    }

    #[inline]
    fn page(&mut self, address: u32) -> &mut [T; WORDS] {
        let (directory, page, _) = Self::path(address);
        let pages = self.directories[directory].get_or_insert_with(Self::new_directory);
        pages[page].get_or_insert_with(Self::new_page).page_mut()
    }

    #[cold]
    fn new_directory() -> Directory<O, PAGES> {
        Box::new([const { None }; _])
    }

    #[cold]
    fn new_page() -> O {
        O::own([T::default(); WORDS])
    }

    /// Lets `change` work on the entries of the words in `range`, which is aligned. Unless it `adds` pages, it sees
    /// only those that exist.
    #[inline]
    pub fn update(&mut self, range: Range<u32>, adds: bool, mut change: impl FnMut(&mut [T])) {
        for (address, entries) in Self::pieces(range) {
            if adds || self.get(address).is_some() {
                change(&mut self.page(address)[entries]);
            }
        }
    }

    /// Returns the entries that exist in `range`, which is aligned, in pieces. Each comes with its address.
    #[inline]
    pub fn within(&self, range: Range<u32>) -> impl Iterator<Item = (u32, &[T])> {
        Self::pieces(range).filter_map(|(address, entries)| {
            let (directory, page, _) = Self::path(address);
            Some((address, &self.directories[directory].as_ref()?[page].as_ref()?.page()[entries]))
        })
    }

    /// Returns every page that exists, with its address, in order.
    pub fn pages(&self) -> impl DoubleEndedIterator<Item = (u32, &[T])> {
        let directories = self.directories.iter().enumerate();
        directories.filter_map(|(number, pages)| Some((number, pages.as_ref()?))).flat_map(|(directory, pages)| {
            let start = move |page: usize| (directory * DIRECTORY_BYTES + page * Self::PAGE_BYTES) as u32;
            pages.iter().enumerate().filter_map(move |(number, page)| Some((start(number), &page.as_ref()?.page()[..])))
        })
    }

    /// Cuts `range` at the edges of pages, and returns the first address of each piece, and its entries in that page.
    fn pieces(mut range: Range<u32>) -> impl Iterator<Item = (u32, Range<usize>)> {
        std::iter::from_fn(move || {
            let (address, first) = (range.start, Self::path(range.start).2);
            let words = (range.len() / 4).min(WORDS - first);
            range.start += 4 * words as u32;
            (words > 0).then_some((address, first..first + words))
        })
    }
}
