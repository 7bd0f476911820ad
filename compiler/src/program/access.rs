//! What is known of a load or a store.

use crate::scalar::Width;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub width: Width,
    pub volatile: bool,
    /// The address need not be a multiple of the width, as in a packed structure.
    pub unaligned: bool,
    pub alias: Alias,
}

impl Access {
    pub const WORD: Self = Self { width: Width::I32, volatile: false, unaligned: false, alias: Alias::ANY };

    /// An aligned access that may touch anything.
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
        let kinds_meet = self.kind == other.kind || self.kind == AliasKind::Any || other.kind == AliasKind::Any;
        let fields_differ =
            self.field.zip(other.field).is_some_and(|(a, b)| a.record == b.record && a.offset != b.offset);
        kinds_meet && !fields_differ
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AliasKind {
    /// Characters, members of unions, and whatever is in doubt.
    Any,
    Short,
    Int,
    LongLong,
    Float,
    Double,
    Pointer,
    /// Set as its object is made and never again, as a closure's variables or an array's length.
    Immutable,
}

/// The member of a structure that the access lies in. Different members of one structure never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    /// Tells the structure's type from all others in the program.
    pub record: u32,
    pub offset: u32,
}
