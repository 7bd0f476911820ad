//! Lays out a string, an array or a structure in memory. These three are called *blocks*. Members are aligned as a C
//! compiler would align them.

use mipskit_compiler::scalar::Width;

use super::literal::Literal;

/// A value, with the width of the numbers in it. With `None`, each number's own form gives its width.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub literal: &'a Literal,
    pub element: Option<Width>,
}

pub struct Layout<'a> {
    /// Each item or member with its offset. A string has none.
    pub members: Vec<(u32, Value<'a>)>,
    pub size: u32,
    pub alignment: u32,
}

impl<'a> Value<'a> {
    pub fn new(literal: &'a Literal, element: Option<Width>) -> Self {
        match literal {
            Literal::Typed(width, inner) => Self::new(inner, Some(*width)),
            _ => Self { literal, element },
        }
    }

    /// Returns the block that stands here in place of its address, if the value is `inline`.
    pub fn inlined(self) -> Option<Self> {
        if let Literal::Inline(inner) = self.literal { Some(Self::new(inner, self.element)) } else { None }
    }

    /// Returns the width of a number, or else the width of an address.
    pub fn width(self) -> Width {
        if self.literal.is_number() { self.element.unwrap_or_else(|| self.literal.widest()) } else { Width::I32 }
    }

    /// Returns the layout of a block. Any other value is laid out as an array of one.
    pub fn layout(self) -> Layout<'a> {
        let members: Vec<_> = match self.literal {
            Literal::Text(text) => return Layout { members: Vec::new(), size: text.len() as u32 + 1, alignment: 1 },
            Literal::Array(items) => {
                let element = self.element.unwrap_or_else(|| self.literal.widest());
                items.iter().map(|item| Self::new(item, Some(element))).collect()
            }
            Literal::Struct(members) => members.iter().map(|member| Self::new(member, None)).collect(),
            _ => vec![self],
        };
        let mut layout = Layout { members: Vec::new(), size: 0, alignment: 1 };
        for member in members {
            let (size, alignment) = match member.inlined().map(Self::layout) {
                Some(inner) => (inner.size, inner.alignment),
                None => (member.width().size(), member.width().size()),
            };
            let offset = layout.size.next_multiple_of(alignment);
            layout.members.push((offset, member));
            (layout.size, layout.alignment) = (offset + size, layout.alignment.max(alignment));
        }
        layout.size = layout.size.next_multiple_of(layout.alignment);
        layout
    }
}
