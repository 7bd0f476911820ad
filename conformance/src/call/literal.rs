//! The values that `test:` comments write, such as `-7`, `"text"`, `byte[1, 2]` and `struct{1, table}`.

use std::fmt;

use mipskit_compiler::scalar::Width;

/// The words that give the size of a number, or of an array's numbers. They are named after the assembler's directives.
pub const WIDTH_NAMES: [(&str, Width); 6] = [
    ("byte", Width::I8),
    ("half", Width::I16),
    ("word", Width::I32),
    ("dword", Width::I64),
    ("float", Width::F32),
    ("double", Width::F64),
];

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Integer {
        value: i128,
        long: bool,
    },
    Real {
        value: f64,
        single: bool,
    },
    /// The address of a label, plus a number of bytes.
    Label {
        name: String,
        offset: i32,
    },
    Text(Vec<u8>),
    Array(Vec<Literal>),
    Struct(Vec<Literal>),
    /// A number or an array, with the width of its numbers.
    Typed(Width, Box<Literal>),
    /// A string, array or structure that stands where its address otherwise would.
    Inline(Box<Literal>),
}

impl Literal {
    /// Returns the literal without any word that gives its width.
    pub fn untyped(&self) -> &Self {
        if let Self::Typed(_, inner) = self { inner.untyped() } else { self }
    }

    pub fn as_real(&self) -> Option<f64> {
        match *self.untyped() {
            Self::Integer { value, .. } => Some(value as f64),
            Self::Real { value, .. } => Some(value),
            _ => None,
        }
    }

    pub fn is_number(&self) -> bool {
        self.as_real().is_some()
    }

    /// Returns true for a string, an array or a structure, which all lie in memory.
    pub fn is_block(&self) -> bool {
        matches!(self.untyped(), Self::Text(_) | Self::Array(_) | Self::Struct(_))
    }

    /// Returns the width of the widest number in the literal. The members of a structure have widths of their own, and
    /// do not count.
    pub fn widest(&self) -> Width {
        match self {
            Self::Typed(width, _) => *width,
            Self::Integer { long: true, .. } => Width::I64,
            Self::Real { single: true, .. } => Width::F32,
            Self::Real { .. } => Width::F64,
            Self::Array(items) => items.iter().map(Self::widest).max().unwrap_or(Width::I32),
            Self::Inline(inner) => inner.widest(),
            Self::Integer { .. } | Self::Label { .. } | Self::Text(_) | Self::Struct(_) => Width::I32,
        }
    }

    /// Gives an expected value the widths of the value that was there before, unless it names its own.
    pub fn typed_like(self, before: &Self) -> Self {
        let each = |items: Vec<Self>, before: &[Self]| {
            let like = |(index, item): (usize, Self)| match before.get(index) {
                Some(before) => item.typed_like(before),
                None => item,
            };
            items.into_iter().enumerate().map(like).collect()
        };
        match (self, before) {
            (typed @ Self::Typed(..), _) => typed,
            (plain @ (Self::Integer { .. } | Self::Real { .. } | Self::Array(_)), Self::Typed(width, _)) => {
                Self::Typed(*width, plain.into())
            }
            (
                plain @ (Self::Integer { .. } | Self::Real { .. }),
                Self::Real { .. } | Self::Integer { long: true, .. },
            ) => Self::Typed(before.widest(), plain.into()),
            (Self::Array(items), Self::Array(before)) if !items.iter().any(Self::is_number) => {
                Self::Array(each(items, before))
            }
            (Self::Struct(members), Self::Struct(before)) => Self::Struct(each(members, before)),
            (Self::Inline(inner), Self::Inline(before)) => Self::Inline(inner.typed_like(before).into()),
            (block, Self::Inline(before)) if block.is_block() => Self::Inline(block.typed_like(before).into()),
            (other, _) => other,
        }
    }

    /// Adds the labels that the literal names to `names`.
    pub fn collect_labels(&self, names: &mut Vec<String>) {
        match self {
            Self::Label { name, .. } => names.push(name.clone()),
            Self::Array(items) | Self::Struct(items) => items.iter().for_each(|item| item.collect_labels(names)),
            Self::Typed(_, inner) | Self::Inline(inner) => inner.collect_labels(names),
            Self::Integer { .. } | Self::Real { .. } | Self::Text(_) => {}
        }
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: &[Self]| items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Integer { value, .. } => write!(f, "{value}"),
            Self::Real { value, single: true } => write!(f, "{:?}f", *value as f32),
            Self::Real { value, single: false } => write!(f, "{value:?}"),
            Self::Label { name, offset: 0 } => f.write_str(name),
            Self::Label { name, offset } => write!(f, "{name}{offset:+}"),
            Self::Text(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            Self::Array(items) => write!(f, "[{}]", list(items)),
            Self::Struct(members) => write!(f, "struct{{{}}}", list(members)),
            Self::Typed(_, inner) | Self::Inline(inner) => inner.fmt(f),
        }
    }
}
