//! The shadow of memory outside the stack. Nearly every word there is defined and free to be used, so each has just one
//! byte of *flags*, which is zero for such a word.

use std::ops::Range;

use super::paged::Paged;
use super::shade::Shade;

/// The flags that count how many of a word's last bytes the program may not use.
const FORBIDDEN: u8 = 7;
/// The word has had an undefined bit, and so has a shade of its own.
pub const SHADED: u8 = 8;
pub const SHADES_PER_PAGE: usize = 64;
const MAX_CHANGES: usize = 1 << 16;

#[derive(Clone)]
pub struct Words {
    pub flags: Paged<u8, 4096, 64>,
    /// Only the entries of words that are `SHADED` mean anything. Translated code reads and writes those.
    pub shades: Paged<Shade, SHADES_PER_PAGE, 4096>,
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
        let is_shaded = self.flags_of(address) & SHADED != 0;
        is_shaded.then(|| self.shades.get(address)).flatten().copied().unwrap_or(Shade::DEFINED)
    }

    /// Gives the bits of `mask` in the word at `address` a new shade.
    #[inline]
    pub fn store(&mut self, address: u32, shade: Shade, mask: u32) {
        if self.flags_of(address) & SHADED != 0 {
            let entry = self.shades.entry(address);
            *entry = entry.merge(shade, mask);
        } else if shade.undefined & mask != 0 {
            *self.shades.entry(address) = Shade::DEFINED.merge(shade, mask);
            *self.flags.entry(address) |= SHADED;
            self.note_change(address..address.saturating_add(4));
        }
    }

    /// Makes whole words defined.
    pub fn define(&mut self, words: Range<u32>) {
        self.set_flags(words, SHADED, 0);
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
