//! The shadow of memory outside the stack. Nearly every word there is defined and free to be used, so each has just one
//! byte of *flags*, which is zero for such a word.

use std::ops::Range;
use std::rc::Rc;

use super::paged::{Paged, Room};
use super::taint::Taint;

/// The flags that count how many of a word's last bytes the program may not use.
const FORBIDDEN: u8 = 7;
/// The word has had an undefined bit, and so has a taint of its own.
pub const TAINTED: u8 = 8;
pub const TAINTS_PER_PAGE: usize = 64;
const MAX_CHANGES: usize = 1 << 16;
/// The flags of this many words are changed and copied at once, with no loop, which suits most blocks of the heap.
pub const VECTOR_WORDS: usize = 16;

/// Returns a vector whose first `count` bytes have all their bits set.
#[inline]
fn leading_ones(count: usize) -> &'static [u8; VECTOR_WORDS] {
    static ONES_THEN_ZEROS: [[u8; VECTOR_WORDS]; 2] = [[!0; _], [0; _]];
    ONES_THEN_ZEROS.as_flattened()[VECTOR_WORDS - count..].first_chunk().expect("the count is at most a vector")
}

#[derive(Clone)]
pub struct Words {
    pub flags: Paged<Rc<[u8; 4096]>, 64>,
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
        Self { flags: Paged::new(), taints: Paged::new(), changes: Changes(None) }
    }

    pub fn room(&self) -> Room {
        self.flags.room().plus(self.taints.room())
    }

    #[inline]
    pub fn flags_of(&self, address: u32) -> u8 {
        self.flags.get(address).copied().unwrap_or(0)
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
    #[inline(always)]
    fn set_flags(&mut self, words: Range<u32>, mask: u8, [value, last_value]: [u8; 2]) {
        let count = words.len() / 4;
        let vector = self.flags.rest_of_page_mut(words.start).and_then(|rest| rest.first_chunk_mut::<VECTOR_WORDS>());
        let Some(vector) = vector.filter(|_| (1..=VECTOR_WORDS).contains(&count)) else {
            let last = words.end.saturating_sub(4).max(words.start);
            self.set_many_flags(words.start..last, mask, value);
            return self.set_many_flags(last..words.end, mask, last_value);
        };
        let (all, earlier) = (leading_ones(count), leading_ones(count - 1));
        *vector = std::array::from_fn(|index| {
            vector[index] & !(all[index] & mask) | earlier[index] & value | (all[index] ^ earlier[index]) & last_value
        });
        self.note_change(words.start..words.start.saturating_add(4 * VECTOR_WORDS as u32));
    }

    #[inline(never)]
    fn set_many_flags(&mut self, words: Range<u32>, mask: u8, value: u8) {
        let mut differences = 0;
        self.flags.update(words.clone(), value != 0, |entries| {
            differences |= entries.iter().fold(0, |all, flags| all | flags & mask ^ value);
            entries.iter_mut().for_each(|flags| *flags = *flags & !mask | value);
        });
        if differences != 0 {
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
