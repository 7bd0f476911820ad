//! The representation of values in registers and in memory. The collector, `compiler/runtime/library/mincaml/heap.c`,
//! reads the same headers.
//!
//! An object is aligned to 8 bytes and begins with a header word. A *record*, which is a tuple or a closure, keeps its
//! pointers first, and a pointer to it points just past the header. A pointer to an array points at the first element,
//! which follows the header and the length.
//!
//! ```text
//! offset                        -8        -4        0         4         8         12
//! int * float * int array                 header    array     int       padding   float
//! int array                     header    length    a.(0)     a.(1)     ...
//! ```

use super::types::Shape;
use crate::program::AliasKind;
use crate::scalar::Type;

/// The allocation function. It takes a size, which is a multiple of 8, and returns the address just past the header of
/// a new object.
pub const ALLOCATE: &str = "__mincaml_allocate";
/// The bump allocator's two words: the address that [`ALLOCATE`] would return next, and the limit on that address. The
/// program defines them, so that they can be near `$gp`.
pub const RUN: &str = "__mincaml_run";

pub const HEADER_BYTES: i32 = 4;
pub const LENGTH_OFFSET: i32 = -4;
/// This limit lets a record's size fit the 16 bits that the header has for it. The other 16 count the pointers.
pub const MAX_FIELDS: usize = 8000;
pub const ARRAY_OF_POINTERS: i32 = 1;
const RECORD_WITH_POINTERS: i32 = 2;

/// The kind of a value, as the machine and the collector see it. A `unit` has no class, since it takes no space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Pointer,
    Int,
    Float,
}

impl Class {
    pub fn of(shape: &Shape) -> Option<Self> {
        match shape {
            Shape::Unit => None,
            Shape::Bool | Shape::Int | Shape::Unknown => Some(Self::Int),
            Shape::Float => Some(Self::Float),
            Shape::Tuple(_) | Shape::Array(_) | Shape::Function(..) => Some(Self::Pointer),
        }
    }

    pub fn ty(self) -> Type {
        if self == Self::Float { Type::F64 } else { Type::I32 }
    }

    pub fn alias_kind(self) -> AliasKind {
        match self {
            Self::Pointer => AliasKind::Pointer,
            Self::Int => AliasKind::Int,
            Self::Float => AliasKind::Double,
        }
    }
}

pub struct Record {
    /// The offset of each field from the address just past the header.
    pub offsets: Vec<i32>,
    pub size: i32,
    pub header: i32,
}

impl Record {
    pub fn of(fields: &[Option<Class>]) -> Self {
        let mut offsets = vec![0; fields.len()];
        let mut end = HEADER_BYTES as u32;
        for class in [Class::Pointer, Class::Int, Class::Float] {
            for (offset, _) in offsets.iter_mut().zip(fields).filter(|(_, field)| **field == Some(class)) {
                let start = end.next_multiple_of(class.ty().size());
                (*offset, end) = (start as i32 - HEADER_BYTES, start + class.ty().size());
            }
        }
        let size = end.next_multiple_of(8) as i32;
        let pointers = fields.iter().filter(|&&field| field == Some(Class::Pointer)).count() as i32;
        Self { offsets, size, header: if pointers == 0 { size } else { pointers << 16 | size | RECORD_WITH_POINTERS } }
    }
}
