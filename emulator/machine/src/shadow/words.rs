//! The shadow of memory outside the stack. Nearly every word there is defined and free to be used, so each has just one
//! byte of *flags*, which is zero for such a word.
//!
//! A page of flags that is all zeros is left out, and those that are wholly forbidden are one shared page. So a large
//! block of the heap costs one step for each page, unless the program touches it.

use std::ops::Range;
use std::rc::Rc;

use super::paged::{Paged, Room};
use super::taint::Taint;

/// The flags that count how many of a word's last bytes the program may not use.
pub const FORBIDDEN: u8 = 7;
/// The word has had an undefined bit, and so has a taint of its own.
pub const TAINTED: u8 = 8;
pub const TAINTS_PER_PAGE: usize = 64;
/// One page of flags covers this many bytes.
pub const FLAG_PAGE_BYTES: u32 = 16 << 10;
/// The flags of a word that is forbidden as a whole.
pub const OFF_LIMITS: u8 = 4;
const MAX_CHANGES: usize = 1 << 16;

type FlagPage = Rc<[u8; FLAG_PAGE_BYTES as usize / 4]>;

#[derive(Clone)]
pub struct Words {
    pub flags: Paged<FlagPage, 64>,
    forbidden_page: FlagPage,
    /// Only the entries of words that are `TAINTED` mean anything. Translated code reads and writes those.
    pub taints: Paged<Box<[Taint; TAINTS_PER_PAGE]>, 4096>,
    pub changes: Changes,
}

/// Where the flags have changed since the translator last copied them. It is `None` if it must copy them all.
pub struct Changes(pub Option<Vec<Range<u32>>>);

impl Clone for Changes {
    /// Asks for a fresh copy, since the translator's follows the original and may have gone on since.
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Words {
    pub fn new() -> Self {
        Self {
            flags: Paged::new(),
            forbidden_page: Rc::new([OFF_LIMITS; _]),
            taints: Paged::new(),
            changes: Changes(None),
        }
    }

    pub fn room(&self) -> Room {
        self.flags.room().plus(self.taints.room())
    }

    #[inline]
    pub fn flags_of(&self, address: u32) -> u8 {
        self.flags.get(address).copied().unwrap_or(0)
    }

    /// Returns the flags of every word in the page of an address, if the page is left out or is the shared one.
    #[inline]
    pub fn uniform_flags(&self, address: u32) -> Option<u8> {
        self.flags.owner(address).map_or(Some(0), |page| Rc::ptr_eq(page, &self.forbidden_page).then_some(OFF_LIMITS))
    }

    /// Returns whether the program may use its word's bytes up to and including the one at `last`.
    #[inline]
    pub fn allows(&self, last: u32) -> bool {
        last % 4 + u32::from(self.flags_of(last) & FORBIDDEN) < 4
    }

    #[inline]
    pub fn taint(&self, address: u32) -> Taint {
        let is_tainted = self.flags_of(address) & TAINTED != 0;
        is_tainted.then(|| self.taints.get(address)).flatten().copied().unwrap_or(Taint::DEFINED)
    }

    /// Gives the bits of `mask` in the word at `address` a new taint.
    #[inline]
    pub fn store(&mut self, address: u32, taint: Taint, mask: u32) {
        if self.flags_of(address) & TAINTED != 0 {
            let entry = self.taints.entry(address);
            *entry = entry.merge(taint, mask);
        } else if taint.undefined & mask != 0 {
            *self.taints.entry(address) = Taint::DEFINED.merge(taint, mask);
            *self.flags.entry(address) |= TAINTED;
            self.note_change(address..address.saturating_add(4));
        }
    }

    /// Returns whether any of these words has a taint of its own.
    #[inline]
    pub fn has_taint(&self, words: Range<u32>) -> bool {
        self.flags.within(words).any(|(_, flags)| flags.iter().fold(0, |all, flags| all | flags) & TAINTED != 0)
    }

    /// Makes whole words defined.
    pub fn define(&mut self, words: Range<u32>) {
        self.set_flags(words, TAINTED, [0, 0]);
    }

    /// Forbids so many `bytes` at the end of each of these words, and allows the others.
    #[inline]
    pub fn forbid(&mut self, words: Range<u32>, bytes: u32) {
        self.set_flags(words, FORBIDDEN, [bytes as u8; 2]);
    }

    /// Allows these words, except for so many `forbidden_bytes` at the end of the last. It also `defines` them, if
    /// asked.
    #[inline]
    pub fn allow(&mut self, words: Range<u32>, forbidden_bytes: u32, defines: bool) {
        self.set_flags(words, if defines { FORBIDDEN | TAINTED } else { FORBIDDEN }, [0, forbidden_bytes as u8]);
    }

    /// Replaces the bits of `mask` by `last_value` in the flags of the last word, and by `value` in the others.
    fn set_flags(&mut self, words: Range<u32>, mask: u8, [value, last_value]: [u8; 2]) {
        let last = if value == last_value { words.end } else { words.end.saturating_sub(4).max(words.start) };
        self.set_many_flags(words.start..last, mask, value);
        self.set_many_flags(last..words.end, mask, last_value);
    }

    #[inline(never)]
    fn set_many_flags(&mut self, words: Range<u32>, mask: u8, value: u8) {
        let mut has_changed = false;
        for piece in pages_of(words.clone()) {
            let (is_whole, uniform) = (piece.len() == FLAG_PAGE_BYTES as usize, self.uniform_flags(piece.start));
            let mut new = uniform.map(|flags| flags & !mask | value);
            if uniform.is_some() && new == uniform {
                continue;
            }
            has_changed = true;
            if !is_whole || !matches!(new, Some(0 | OFF_LIMITS)) {
                self.flags.update(piece.clone(), true, |entries| {
                    entries.iter_mut().for_each(|flags| *flags = *flags & !mask | value);
                    new = (is_whole && entries.iter().fold(0, |all, flags| all | flags ^ value) == 0).then_some(value);
                });
            }
            if let Some(flags @ (0 | OFF_LIMITS)) = new {
                self.flags.replace_page(piece.start, (flags != 0).then(|| self.forbidden_page.clone()));
            }
        }
        if has_changed {
            self.note_change(words);
        }
    }

    #[inline]
    fn note_change(&mut self, words: Range<u32>) {
        match &mut self.changes.0 {
            Some(changes) if changes.len() < MAX_CHANGES => changes.push(words),
            changes => *changes = None,
        }
    }
}

/// Cuts some bytes at the edges of the pages of flags.
pub fn pages_of(mut bytes: Range<u32>) -> impl Iterator<Item = Range<u32>> {
    std::iter::from_fn(move || {
        let end = (bytes.start | (FLAG_PAGE_BYTES - 1)).saturating_add(1).min(bytes.end);
        (bytes.start < end).then(|| std::mem::replace(&mut bytes.start, end)..end)
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn the_flags_agree_with_a_plain_array(changes in vec((0..5u8, 0..9u32, 0..9u32, 0..3u32), 1..12)) {
            let (mut words, mut plain) = (Words::new(), vec![0; 5 * FLAG_PAGE_BYTES as usize / 4]);
            for (kind, first, second, extra) in changes {
                let [start, end] = [first.min(second), first.max(second)].map(|half| half * FLAG_PAGE_BYTES / 2);
                let range = start..end + 4 * extra;
                let entries = &mut plain[range.start as usize / 4..range.end as usize / 4];
                let mut set = |mask: u8, value: u8| entries.iter_mut().for_each(|flags| *flags = *flags & !mask | value);
                match kind {
                    0 => (words.forbid(range, 4), set(FORBIDDEN, 4)),
                    1 => (words.allow(range, 0, false), set(FORBIDDEN, 0)),
                    2 => (words.allow(range, 0, true), set(!0, 0)),
                    3 => (words.define(range), set(TAINTED, 0)),
                    _ => (words.store(start, Taint { undefined: 1, packed_origin: 0 }, 1), plain[start as usize / 4] |= TAINTED),
                };
            }
            prop_assert!((0..).step_by(4).zip(plain).all(|(word, flags)| words.flags_of(word) == flags));
        }
    }
}
