//! Types as the programmer wrote them, kept for the debugger and for `--emit layout`. No code depends on them.

use crate::ids::define_id;

define_id!(TypeId, "type");

/// A missing [`TypeId`] is `void`.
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
    /// Its length is held by the variable of this type that has the role [`Role::ArrayLength`](super::Role).
    VariableArray {
        element: TypeId,
    },
    /// With no size, it is declared and not defined.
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
    /// Of a bit-field.
    pub bit_width: Option<u32>,
}
