//! The shadow of one word, whether it is in a register or in memory.

use mipskit_isa::ResourceSet;

use super::finding::Origin;

/// The undefined bits of a word, and where they came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Taint {
    pub undefined: u32,
    /// An [`Origin`] packed into one word: the address of an instruction or the number of a register, above two bits
    /// for its kind.
    pub packed_origin: u32,
}

impl Taint {
    pub const DEFINED: Self = Self { undefined: 0, packed_origin: 0 };
    /// The bits of a packed origin that give its kind.
    pub const KIND_BITS: u32 = 3;
    /// The value of those bits for `Origin::HomeArea`.
    pub const FROM_HOME_AREA: u32 = 3;

    pub const fn all(origin: Origin) -> Self {
        let packed_origin = match origin {
            Origin::Stack => 0,
            Origin::Register(register) => (register.index() as u32 + 1) << 2,
            Origin::Load(pc) => pc | 1,
            Origin::StaleRead(pc) => pc | 2,
            Origin::HomeArea(call) => call | Self::FROM_HOME_AREA,
        };
        Self { undefined: !0, packed_origin }
    }

    pub fn origin(self) -> Origin {
        match (self.packed_origin & Self::KIND_BITS, self.packed_origin & !Self::KIND_BITS) {
            (0, 0) => Origin::Stack,
            (0, number) => Origin::Register(ResourceSet(1 << (number / 4 - 1)).iter().next().expect("one bit is set")),
            (1, pc) => Origin::Load(pc),
            (2, pc) => Origin::StaleRead(pc),
            (_, call) => Origin::HomeArea(call),
        }
    }

    /// Takes the bits of `mask` from `new`.
    #[inline]
    pub fn merge(self, new: Self, mask: u32) -> Self {
        let packed_origin = if new.undefined & mask != 0 { new.packed_origin } else { self.packed_origin };
        Self { undefined: self.undefined & !mask | new.undefined & mask, packed_origin }
    }
}
