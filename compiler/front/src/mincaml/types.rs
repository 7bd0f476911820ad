//! Types, and their unification (Robinson, 1965).
//!
//! A type is a node of a graph. To unify two types is to make them equal by solving their unknowns, and equal nodes are
//! merged into one class with union-find:
//!
//! ```text
//! unify('a * int, float * 'b)      merges 'a with float, 'b with int, and then the two tuples
//! unify('a, 'a array)              fails the occurs check, since 'a would contain itself
//! ```

use std::fmt::Write;

use crate::ids::{Table, define_id};

define_id!(TypeId, "type");

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Unknown,
    Unit,
    Bool,
    Int,
    Float,
    Tuple(Vec<TypeId>),
    Array(TypeId),
    Function(Vec<TypeId>, TypeId),
}

impl Shape {
    pub fn parts(&self) -> Vec<TypeId> {
        match self {
            Self::Tuple(fields) => fields.clone(),
            Self::Array(element) => vec![*element],
            Self::Function(parameters, result) => parameters.iter().chain([result]).copied().collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnifyError {
    Different,
    /// A type would have to contain itself.
    Circular,
}

#[derive(Clone)]
struct Node {
    shape: Shape,
    /// The node's parent in the union-find forest. The representative of a class is its own parent.
    parent: TypeId,
    /// The number of the last occurs check that visited this node.
    visit: u32,
    /// True if no part of the type is unknown, so that an occurs check can skip it.
    is_ground: bool,
}

#[derive(Clone)]
pub struct Types {
    nodes: Table<TypeId, Node>,
    visits: u32,
}

/// The text of a type is cut off here. A shared part is written each time it is met, so the whole text could be far
/// longer than the program.
const MAX_TEXT_LENGTH: usize = 400;

impl Types {
    pub const UNIT: TypeId = TypeId(0);
    pub const BOOL: TypeId = TypeId(1);
    pub const INT: TypeId = TypeId(2);
    pub const FLOAT: TypeId = TypeId(3);

    pub fn new() -> Self {
        let mut types = Self { nodes: Table::new(), visits: 0 };
        for shape in [Shape::Unit, Shape::Bool, Shape::Int, Shape::Float] {
            types.add(shape);
        }
        types
    }

    pub fn add(&mut self, shape: Shape) -> TypeId {
        let parent = TypeId(self.nodes.len() as u32);
        self.nodes.push(Node { shape, parent, visit: 0, is_ground: false })
    }

    pub fn unknown(&mut self) -> TypeId {
        self.add(Shape::Unknown)
    }

    /// Returns the representative of all the types that have been unified with `ty`.
    pub fn class(&self, mut ty: TypeId) -> TypeId {
        while self.nodes[ty].parent != ty {
            ty = self.nodes[ty].parent;
        }
        ty
    }

    pub fn shape(&self, ty: TypeId) -> &Shape {
        &self.nodes[self.class(ty)].shape
    }

    pub fn unify(&mut self, first: TypeId, second: TypeId) -> Result<(), UnifyError> {
        let (first, second) = (self.compress(first), self.compress(second));
        match (&self.nodes[first].shape, &self.nodes[second].shape) {
            _ if first == second => Ok(()),
            (Shape::Unknown, Shape::Unknown) => self.solve(first.max(second), first.min(second)),
            (Shape::Unknown, _) => self.solve(first, second),
            (_, Shape::Unknown) => self.solve(second, first),
            (one, other) => {
                let (parts, other_parts) = (one.parts(), other.parts());
                if std::mem::discriminant(one) != std::mem::discriminant(other) || parts.len() != other_parts.len() {
                    return Err(UnifyError::Different);
                }
                parts.into_iter().zip(other_parts).try_for_each(|(part, other)| self.unify(part, other))?;
                self.nodes[first.max(second)].parent = first.min(second);
                Ok(())
            }
        }
    }

    /// Makes every type that is still unknown an `int`.
    pub fn default_unknowns_to_int(&mut self) {
        for ty in self.nodes.ids() {
            let class = self.compress(ty);
            if self.nodes[class].shape == Shape::Unknown {
                self.nodes[class].parent = Self::INT;
            }
        }
    }

    fn compress(&mut self, mut ty: TypeId) -> TypeId {
        let class = self.class(ty);
        while ty != class {
            ty = std::mem::replace(&mut self.nodes[ty].parent, class);
        }
        class
    }

    fn solve(&mut self, unknown: TypeId, solution: TypeId) -> Result<(), UnifyError> {
        self.visits += 1;
        self.occurs_check(unknown, solution)?;
        self.nodes[unknown].parent = solution;
        Ok(())
    }

    /// Performs the occurs check, which fails if `unknown` is a part of `ty`. Returns true if `ty` has no unknown part.
    fn occurs_check(&mut self, unknown: TypeId, ty: TypeId) -> Result<bool, UnifyError> {
        let ty = self.compress(ty);
        if ty == unknown {
            return Err(UnifyError::Circular);
        }
        let node = &mut self.nodes[ty];
        if !node.is_ground && std::mem::replace(&mut node.visit, self.visits) != self.visits {
            let mut is_ground = node.shape != Shape::Unknown;
            for part in node.shape.parts() {
                is_ground &= self.occurs_check(unknown, part)?;
            }
            self.nodes[ty].is_ground = is_ground;
        }
        Ok(self.nodes[ty].is_ground)
    }

    /// Writes the types in OCaml's notation, giving each unknown the same name in all of them. A result that is itself
    /// a function is put in parentheses, since that differs from one function with more arguments.
    pub fn texts<const N: usize>(&self, types: [TypeId; N]) -> [String; N] {
        let mut unknowns = Vec::new();
        types.map(|ty| {
            let mut text = String::new();
            self.write(ty, Place::Whole, &mut unknowns, &mut text);
            if text.len() > MAX_TEXT_LENGTH { format!("{}...", &text[..MAX_TEXT_LENGTH]) } else { text }
        })
    }

    fn write(&self, ty: TypeId, place: Place, unknowns: &mut Vec<TypeId>, text: &mut String) {
        if text.len() > MAX_TEXT_LENGTH {
            return;
        }
        let ty = self.class(ty);
        let (separator, inner) = match self.shape(ty) {
            Shape::Unit => return text.push_str("unit"),
            Shape::Bool => return text.push_str("bool"),
            Shape::Int => return text.push_str("int"),
            Shape::Float => return text.push_str("float"),
            Shape::Unknown => {
                let index = unknowns.iter().position(|&known| known == ty).unwrap_or(unknowns.len());
                unknowns.extend((index == unknowns.len()).then_some(ty));
                let _ = write!(text, "'{}{}", (b'a' + (index % 26) as u8) as char, "'".repeat(index / 26));
                return;
            }
            Shape::Array(element) => {
                self.write(*element, Place::InData, unknowns, text);
                return text.push_str(" array");
            }
            Shape::Tuple(_) => (" * ", Place::InData),
            Shape::Function(..) => (" -> ", Place::InFunction),
        };
        let (open, close) = if place >= inner { ("(", ")") } else { ("", "") };
        for (index, part) in self.shape(ty).parts().into_iter().enumerate() {
            text.push_str(if index == 0 { open } else { separator });
            self.write(part, inner, unknowns, text);
        }
        text.push_str(close);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Whole,
    InFunction,
    InData,
}
