//! Copies of guest memory that share every page which has not changed between them.
//!
//! Memory notes which pages are *dirty*: stored to, mapped, unmapped or protected since it was last asked. A copy that
//! is kept up to date with those can be cloned for the price of a short list, so a snapshot costs time and room in
//! proportion to what the program has written since the one before.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Memory, PAGE_BYTES, Permissions};

/// Pages are shared in groups of this many, and one by one within a group that has changed.
const GROUP_PAGES: u32 = 64;

static ZEROS: [u8; PAGE_BYTES as usize] = [0; _];

struct SavedBytes {
    bytes: Box<[u8]>,
    _census: Rc<()>,
}

#[derive(Clone, Default)]
struct SavedPage {
    /// This is `None` if the page is not mapped.
    permissions: Option<Permissions>,
    /// This is `None` if the page holds only zeros.
    contents: Option<Rc<SavedBytes>>,
}

impl SavedPage {
    fn bytes(&self) -> &[u8] {
        self.contents.as_ref().map_or(&ZEROS, |contents| &contents.bytes)
    }

    fn is_shared_with(&self, other: &Self) -> bool {
        self.permissions == other.permissions && std::ptr::eq(self.bytes(), other.bytes())
    }
}

#[derive(Clone, Default)]
pub(crate) struct SavedMemory {
    groups: BTreeMap<u32, Rc<[SavedPage; GROUP_PAGES as usize]>>,
    /// The number of this copy's pages that are not all zeros.
    filled_pages: usize,
    /// Every saved page of every clone holds a reference, so the count of references tells how many exist.
    census: Rc<()>,
}

impl SavedMemory {
    /// Brings the copy up to date. Nobody else may take the dirty pages of `memory`.
    pub fn catch_up(&mut self, memory: &mut Memory) {
        for number in memory.take_dirty_pages() {
            let (address, old) = (number * PAGE_BYTES, self.page(number));
            let permissions = memory.permissions(address);
            let contents = permissions.and_then(|_| {
                with_bytes(memory, address, |bytes| match bytes {
                    _ if bytes == old.bytes() => old.contents.clone(),
                    _ if bytes == ZEROS => None,
                    _ => Some(Rc::new(SavedBytes { bytes: bytes.into(), _census: self.census.clone() })),
                })
            });
            let new = SavedPage { permissions, contents };
            if !new.is_shared_with(&old) {
                self.filled_pages += usize::from(new.contents.is_some());
                self.filled_pages -= usize::from(old.contents.is_some());
                let empty = || Rc::new(std::array::from_fn(|_| SavedPage::default()));
                let group = self.groups.entry(number / GROUP_PAGES).or_insert_with(empty);
                Rc::make_mut(group)[(number % GROUP_PAGES) as usize] = new;
            }
        }
        // Reading a page that permits nothing has made it dirty again.
        memory.take_dirty_pages();
    }

    /// Makes both `memory` and this copy of it the same as `earlier`.
    pub fn go_back_to(&mut self, earlier: &Self, memory: &mut Memory) {
        let mut numbers = memory.take_dirty_pages();
        numbers.extend(self.differences(earlier).chain(earlier.differences(self)));
        // Unmapping comes first, to stay within the limit on memory.
        numbers.sort_by_cached_key(|&number| (earlier.page(number).permissions.is_some(), number));
        numbers.dedup();
        numbers.into_iter().for_each(|number| restore_page(memory, number * PAGE_BYTES, &earlier.page(number)));
        memory.take_dirty_pages();
        *self = earlier.clone();
    }

    pub fn filled_bytes(&self) -> usize {
        self.filled_pages * PAGE_BYTES as usize
    }

    /// Returns the bytes of the pages that only other clones of this copy still hold.
    pub fn bytes_held_by_others(&self) -> usize {
        Rc::strong_count(&self.census).saturating_sub(self.filled_pages) * PAGE_BYTES as usize
    }

    fn page(&self, number: u32) -> SavedPage {
        let group = self.groups.get(&(number / GROUP_PAGES));
        group.map(|group| group[(number % GROUP_PAGES) as usize].clone()).unwrap_or_default()
    }

    /// Returns the pages of this copy's groups that `other` does not share.
    fn differences(&self, other: &Self) -> impl Iterator<Item = u32> {
        let groups = self.groups.iter();
        let changed = groups.filter(|(index, group)| !other.groups.get(index).is_some_and(|it| Rc::ptr_eq(it, group)));
        let pages = changed.flat_map(|(index, group)| (index * GROUP_PAGES..).zip(group.iter()));
        pages.filter(|(number, page)| !page.is_shared_with(&other.page(*number))).map(|(number, _)| number)
    }
}

/// Shows `look` the bytes of a mapped page, whatever its permissions.
fn with_bytes<T>(memory: &mut Memory, address: u32, look: impl FnOnce(&[u8]) -> T) -> T {
    if let Ok(bytes) = memory.rest_of_page(address) {
        return look(bytes);
    }
    set_permissions(memory, address, Permissions::READ);
    let result = look(memory.rest_of_page(address).expect("the page has been made readable"));
    set_permissions(memory, address, Permissions::NONE);
    result
}

fn set_permissions(memory: &mut Memory, address: u32, permissions: Permissions) {
    memory.protect(address, PAGE_BYTES, permissions).expect("the page is mapped");
}

fn restore_page(memory: &mut Memory, address: u32, saved: &SavedPage) {
    let Some(permissions) = saved.permissions else { return memory.unmap(address, PAGE_BYTES) };
    memory.map(address, PAGE_BYTES, permissions).expect("these pages have fitted before");
    set_permissions(memory, address, permissions);
    if with_bytes(memory, address, |bytes| bytes != saved.bytes()) {
        let write = if permissions.write { Memory::write } else { Memory::poke };
        write(memory, address, saved.bytes()).expect("the page is mapped");
    }
}
