//! What the compiler knows about a load or a store, and whether two accesses can touch the same memory.

use crate::scalar::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub width: Width,
    pub volatile: bool,
    /// The address may not be a multiple of the width, as in a packed structure.
    pub unaligned: bool,
    pub alias: Alias,
}

impl Access {
    pub const WORD: Self = Self { width: Width::I32, volatile: false, unaligned: false, alias: Alias::ANY };

    /// Returns an aligned access that may touch any memory.
    pub fn plain(width: impl Into<Width>) -> Self {
        Self { width: width.into(), ..Self::WORD }
    }

    pub fn immutable(width: impl Into<Width>) -> Self {
        Self { alias: Alias { kind: AliasKind::Immutable, field: None }, ..Self::plain(width) }
    }
}

/// What the source language promises about the memory that an access touches (C11 6.5p7).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Alias {
    pub kind: AliasKind,
    pub field: Option<Field>,
}

impl Alias {
    pub const ANY: Self = Self { kind: AliasKind::Any, field: None };

    pub fn may_overlap(self, other: Self) -> bool {
        let are_members = self.field.is_some() && other.field.is_some();
        let is_wild = |kind| kind == AliasKind::Any || kind == AliasKind::Byte && !are_members;
        let kinds_meet = self.kind == other.kind || is_wild(self.kind) || is_wild(other.kind);
        let fields_differ =
            self.field.zip(other.field).is_some_and(|(a, b)| a.record == b.record && a.offset != b.offset);
        kinds_meet && !fields_differ
    }
}

/// The type through which memory is accessed. Accesses of two different kinds never overlap, unless one is `Any`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AliasKind {
    /// This is the kind of characters, of members of unions, and of whatever is in doubt.
    Any,
    Short,
    Int,
    LongLong,
    Float,
    Double,
    Pointer,
    /// A member of a structure that is one character. It may overlap anything but a member of another kind.
    Byte,
    /// The memory is written when its object is made and never again, like a closure's variables or an array's length.
    Immutable,
}

/// The member of a structure that the access lies in. Different members of one structure never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// A number that tells the structure's type from all others in the program.
    pub record: u32,
    pub offset: u32,
}
