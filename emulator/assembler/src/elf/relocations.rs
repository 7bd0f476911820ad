//! Converts relocations to and from the form that o32 files have. There the addend lies in the word itself, and a `%hi`
//! takes the lower half of its addend from the next `%lo` of the same symbol:
//!
//! ```text
//! lui   $t0, %hi(x + 0x18004)         the word holds 2
//! addiu $t0, $t0, %lo(x + 0x18004)    the word holds -0x7ffc, and (2 << 16) - 0x7ffc = 0x18004
//! ```

use std::collections::BTreeMap;

use mipskit_isa::Field;
use mipskit_sort::{CollectByInsertion, StableSort};
use object::elf::{self, RelocationType};
use rustc_hash::FxHashMap;

use crate::relocation::{Relocation, RelocationKind, high_half, read_word, write_word};

/// No ABI has a type for the unadjusted upper half. GNU ld refuses this number, whereas a known one would mislead it.
const UPPER: RelocationType = RelocationType(0xf0);

/// The ELF type of each kind. If a kind has several, we write the first.
const TYPES: [(RelocationKind, RelocationType); 15] = [
    (RelocationKind::Word, elf::R_MIPS_32),
    (RelocationKind::Jump, elf::R_MIPS_26),
    (RelocationKind::Branch, elf::R_MIPS_PC16),
    (RelocationKind::High, elf::R_MIPS_HI16),
    (RelocationKind::Upper, UPPER),
    (RelocationKind::Low, elf::R_MIPS_LO16),
    (RelocationKind::GpRelative, elf::R_MIPS_GPREL16),
    (RelocationKind::GpRelative, elf::R_MIPS_LITERAL),
    (RelocationKind::GpRelativeWord, elf::R_MIPS_GPREL32),
    (RelocationKind::Got, elf::R_MIPS_GOT16),
    (RelocationKind::Call, elf::R_MIPS_CALL16),
    (RelocationKind::ThreadHigh, elf::R_MIPS_TLS_TPREL_HI16),
    (RelocationKind::ThreadLow, elf::R_MIPS_TLS_TPREL_LO16),
    (RelocationKind::ThreadGot, elf::R_MIPS_TLS_GOTTPREL),
    (RelocationKind::ThreadWord, elf::R_MIPS_TLS_DTPREL32),
];

impl RelocationKind {
    pub(super) fn elf_type(self) -> RelocationType {
        TYPES.iter().find(|(kind, _)| *kind == self).expect("each kind has a type").1
    }

    pub(super) fn of_elf_type(number: u32) -> Option<Self> {
        TYPES.iter().find(|(_, elf_type)| elf_type.0 == number).map(|&(kind, _)| kind)
    }

    /// Returns the bits of the word that hold the addend, and later the address.
    fn mask(self) -> u32 {
        match self {
            Self::Word | Self::GpRelativeWord | Self::ThreadWord => !0,
            Self::Jump => Field::TARGET.mask(),
            _ => Field::IMMEDIATE.mask(),
        }
    }
}

fn is_upper_half(relocation: &Relocation, is_local: impl Fn(u32) -> bool) -> bool {
    match relocation.kind {
        RelocationKind::High | RelocationKind::Upper => true,
        RelocationKind::Got => is_local(relocation.symbol),
        _ => false,
    }
}

/// Puts each addend in its word, and returns the relocations in an order that has each `%hi` just before its `%lo`.
pub fn store_addends(bytes: &mut [u8], relocations: &[Relocation], is_local: impl Fn(u32) -> bool) -> Vec<Relocation> {
    let lows = relocations.iter().enumerate().filter(|(_, it)| it.kind == RelocationKind::Low);
    let lows: BTreeMap<(u32, i32), usize> =
        lows.map(|(index, low)| ((low.symbol, low.addend), index)).collect_by_insertion();
    let mut ordered = Vec::new();
    for (index, relocation @ &Relocation { offset, kind, symbol, addend }) in relocations.iter().enumerate() {
        let is_upper = is_upper_half(relocation, &is_local);
        let stored = match kind {
            _ if is_upper => high_half(addend as u32),
            RelocationKind::Jump => addend as u32 >> 2,
            RelocationKind::Branch => addend.wrapping_sub(4) as u32 >> 2,
            _ => addend as u32,
        };
        write_word(bytes, offset, read_word(bytes, offset) & !kind.mask() | stored & kind.mask());
        // As in GNU as, a `%hi` without a `%lo` of its own takes the nearest.
        let after = lows.range((symbol, addend)..=(symbol, i32::MAX)).next();
        let partner = after.or_else(|| lows.range((symbol, i32::MIN)..(symbol, addend)).next_back());
        ordered.push((partner.filter(|_| is_upper).map_or((index, true), |(_, &low)| (low, false)), *relocation));
    }
    ordered.stable_sort_by_key(|&(place, _)| place);
    ordered.into_iter().map(|(_, relocation)| relocation).collect()
}

pub fn clear_addend(bytes: &mut [u8], relocation: &Relocation) {
    write_word(bytes, relocation.offset, read_word(bytes, relocation.offset) & !relocation.kind.mask());
}

/// Finds the addends of `relocations`, which are in the order of the file.
pub fn read_addends(bytes: &[u8], relocations: &mut [Relocation], is_local: impl Fn(u32) -> bool) {
    let mut next_low = FxHashMap::default();
    for relocation in relocations.iter_mut().rev() {
        let Relocation { offset, kind, symbol, .. } = *relocation;
        let word = read_word(bytes, offset);
        let half = i32::from(word as i16);
        relocation.addend = match kind {
            _ if is_upper_half(relocation, &is_local) => {
                (half << 16).wrapping_add(*next_low.get(&symbol).unwrap_or(&0))
            }
            RelocationKind::Word | RelocationKind::GpRelativeWord | RelocationKind::ThreadWord => word as i32,
            RelocationKind::Jump => (word << 6) as i32 >> 4,
            RelocationKind::Branch => (half << 2) + 4,
            _ => half,
        };
        if kind == RelocationKind::Low {
            next_low.insert(symbol, half);
        }
    }
}
