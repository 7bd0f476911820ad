//! The shadow of memory outside the stack. Nearly every word there is defined and free to be used, so each has just one
//! byte of *flags*, which is zero for such a word.

use std::ops::Range;

use super::paged::Paged;
use super::shade::Shade;

/// The flags that count how many of a word's last bytes the program may not use.
const FORBIDDEN: u8 = 7;
/// The word has an undefined bit.
const UNDEFINED: u8 = 8;
const MAX_CHANGES: usize = 1 << 16;

#[derive(Clone)]
pub struct Words {
    pub flags: Paged<u8, 4096>,
    /// Only the entries of words that are `UNDEFINED` mean anything.
    shades: Paged<Shade, 64>,
    pub changes: Changes,
}

/// Where the flags have changed since the translator last copied them. Missing if it must copy them all.
pub struct Changes(pub Option<Vec<Range<u32>>>);

impl Clone for Changes {
    /// The translator's copy follows the original, and may have gone on since.
    fn clone(&self) -> Self {
        Self(None)
    }
}

impl Words {
    pub fn new() -> Self {
        Self { flags: Paged::new(), shades: Paged::new(), changes: Changes(None) }
    }

    pub fn bytes(&self) -> usize {
        self.flags.bytes() + self.shades.bytes()
    }

    #[inline]
    pub fn flags_of(&self, address: u32) -> u8 {
        self.flags.get(address).copied().unwrap_or(0)
    }

    /// Whether the program may use its word's bytes up to and including the one at `last`.
    #[inline]
    pub fn allows(&self, last: u32) -> bool {
        last % 4 + u32::from(self.flags_of(last) & FORBIDDEN) < 4
    }

    #[inline]
    pub fn shade(&self, address: u32) -> Shade {
        let is_undefined = self.flags_of(address) & UNDEFINED != 0;
        is_undefined.then(|| self.shades.get(address)).flatten().copied().unwrap_or(Shade::DEFINED)
    }

    /// Gives the bits of `mask` in the word at `address` a new shade.
    #[inline]
    pub fn store(&mut self, address: u32, shade: Shade, mask: u32) {
        let old = self.shade(address);
        let new = old.merge(shade, mask);
        if new.undefined != 0 {
            *self.shades.entry(address) = new;
        }
        if (old.undefined == 0) != (new.undefined == 0) {
            *self.flags.entry(address) ^= UNDEFINED;
            self.note_change(address..address.saturating_add(4));
        }
    }

    /// Makes whole words defined.
    pub fn define(&mut self, words: Range<u32>) {
        self.set_flags(words, UNDEFINED, 0);
    }

    /// Forbids so many `bytes` at the end of each of these words, and allows the others.
    pub fn forbid(&mut self, words: Range<u32>, bytes: u32) {
        self.set_flags(words, FORBIDDEN, bytes as u8);
    }

    #[inline]
    fn set_flags(&mut self, words: Range<u32>, mask: u8, value: u8) {
        let mut differences = 0;
        self.flags.update(words.clone(), value != 0, |entries| {
            for flags in entries {
                differences |= *flags & mask ^ value;
                *flags = *flags & !mask | value;
            }
        });
        if differences != 0 {
            self.note_change(words);
        }
    }

    fn note_change(&mut self, words: Range<u32>) {
        match &mut self.changes.0 {
            Some(changes) if changes.len() < MAX_CHANGES => changes.push(words),
            changes => *changes = None,
        }
    }
}
