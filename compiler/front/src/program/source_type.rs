//! Types as the programmer wrote them, kept for the debugger and for `--emit layout`. No code depends on them.

use crate::ids::define_id;

define_id!(TypeId, "type");

/// A type of the source language. Wherever a [`TypeId`] is optional, `None` means `void`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SourceType {
    Base {
        name: String,
        size: u32,
        encoding: Encoding,
    },
    Pointer(Option<TypeId>),
    Const(Option<TypeId>),
    Volatile(Option<TypeId>),
    Typedef {
        name: String,
        target: Option<TypeId>,
    },
    Array {
        element: TypeId,
        length: Option<u32>,
    },
    /// The length is held by the variable of this type that has the role [`Role::ArrayLength`](super::Role).
    VariableArray {
        element: TypeId,
    },
    /// A structure or a union. It has no size if it is declared but not defined.
    Record {
        name: Option<String>,
        union: bool,
        size: Option<u32>,
        align: u32,
        members: Vec<Member>,
    },
    Enum {
        name: Option<String>,
        size: u32,
        enumerators: Vec<(String, i64)>,
    },
    Function {
        result: Option<TypeId>,
        parameters: Vec<TypeId>,
        variadic: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Boolean,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: Option<String>,
    pub ty: TypeId,
    pub bit_offset: u64,
    /// Only a bit-field has a width.
    pub bit_width: Option<u32>,
}
