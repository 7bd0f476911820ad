//! A relocation tells the linker to write a symbol's address, or a part of it, into a word. The kinds follow the MIPS
//! supplement to the System V ABI.
//!
//! ```text
//! lui   $t0, %hi(x)         High, x              lui   $t0, 0x1002
//! addiu $t0, $t0, %lo(x)    Low, x       =>      addiu $t0, $t0, -0x8000      (with x at 0x10018000)
//! ```
//!
//! The *addend* is a constant that is added to the address. Unlike o32's ELF files, we keep it beside the word and not
//! in it, so `%hi` needs no `%lo` to complete it.

use mipskit_isa::Field;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum RelocationKind {
    Word,
    Jump,
    Branch,
    /// The upper half of the address, plus one if the lower half will count as negative (`%hi`).
    High,
    /// The upper half as it is, for MARS's `lui` and `ori`.
    Upper,
    Low,
    GpRelative,
    GpRelativeWord,
    /// The distance from `$gp` to a word of the global offset table (`%got`). That word holds the address, or its `%hi`
    /// if the symbol is local.
    Got,
    /// Like `Got`, but the word always holds the whole address (`%call16`).
    Call,
    ThreadHigh,
    ThreadLow,
    ThreadGot,
    /// A thread-local variable's place, for DWARF.
    ThreadWord,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Relocation {
    pub offset: u32,
    pub kind: RelocationKind,
    pub symbol: u32,
    pub addend: i32,
}

/// The operators that choose a relocation in assembly text.
pub(crate) const OPERATORS: [(&str, RelocationKind); 9] = [
    ("hi", RelocationKind::High),
    ("lo", RelocationKind::Low),
    ("gp_rel", RelocationKind::GpRelative),
    ("gprel", RelocationKind::GpRelative),
    ("got", RelocationKind::Got),
    ("call16", RelocationKind::Call),
    ("tprel_hi", RelocationKind::ThreadHigh),
    ("tprel_lo", RelocationKind::ThreadLow),
    ("gottprel", RelocationKind::ThreadGot),
];

impl RelocationKind {
    pub fn uses_got(self) -> bool {
        matches!(self, Self::Got | Self::Call | Self::ThreadGot)
    }

    /// Returns `word`, which lies at `place`, changed to refer to `target`. An error says why the target is out of
    /// reach.
    pub fn apply(self, word: u32, place: u32, target: u32, gp: u32) -> Result<u32, &'static str> {
        let slot = place.wrapping_add(4);
        let signed = |value: i32| i16::try_from(value).map(|half| half as u32);
        let half = match self {
            Self::Word | Self::ThreadWord => return Ok(target),
            Self::GpRelativeWord => return Ok(target.wrapping_sub(gp)),
            Self::Jump | Self::Branch if !target.is_multiple_of(4) => {
                return Err("is not at a multiple of 4, so no instruction starts there");
            }
            Self::Jump if (slot ^ target) >> 28 != 0 => {
                return Err("is outside the 256 MiB region that this jump can reach");
            }
            Self::Jump => return Ok(Field::TARGET.set(word, target >> 2)),
            Self::Branch => signed(target.wrapping_sub(slot) as i32 >> 2)
                .map_err(|_| "is too far away for a branch, which reaches 128 KiB")?,
            Self::High | Self::ThreadHigh => high_half(target),
            Self::Upper => target >> 16,
            Self::Low | Self::ThreadLow => target,
            Self::GpRelative | Self::Got | Self::Call | Self::ThreadGot => signed(target.wrapping_sub(gp) as i32)
                .map_err(|_| "is too far from `$gp`: small data may take 64 KiB in all")?,
        };
        Ok(Field::IMMEDIATE.set(word, half))
    }
}

/// Returns what `lui` must load so that adding the sign-extended lower half gives `value`.
pub(crate) fn high_half(value: u32) -> u32 {
    value.wrapping_add(0x8000) >> 16
}

pub(crate) fn read_word(bytes: &[u8], offset: u32) -> u32 {
    u32::from_le_bytes(*bytes[offset as usize..].first_chunk().expect("a relocation lies within its section"))
}

pub(crate) fn write_word(bytes: &mut [u8], offset: u32, word: u32) {
    bytes[offset as usize..][..4].copy_from_slice(&word.to_le_bytes());
}
