//! Types as a graph whose equal nodes are merged (union-find), and their unification (Robinson, 1965).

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
pub enum Clash {
    Different,
    /// A type would have to contain itself.
    Circular,
}

#[derive(Clone)]
struct Node {
    shape: Shape,
    /// Itself, if it stands for its class.
    merged_into: TypeId,
    /// The last occurs check that came here.
    visit: u32,
    /// No part of it is unknown, so no occurs check need enter.
    complete: bool,
}

#[derive(Clone)]
pub struct Types {
    nodes: Table<TypeId, Node>,
    visits: u32,
}

/// A shared part is written each time it is met, so a type can be far longer than its program.
const LONGEST_TEXT: usize = 400;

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
        let merged_into = TypeId(self.nodes.len() as u32);
        self.nodes.push(Node { shape, merged_into, visit: 0, complete: false })
    }

    pub fn unknown(&mut self) -> TypeId {
        self.add(Shape::Unknown)
    }

    /// The node that stands for all that have been unified with `ty`.
    pub fn class(&self, mut ty: TypeId) -> TypeId {
        while self.nodes[ty].merged_into != ty {
            ty = self.nodes[ty].merged_into;
        }
        ty
    }

    pub fn shape(&self, ty: TypeId) -> &Shape {
        &self.nodes[self.class(ty)].shape
    }

    pub fn unify(&mut self, first: TypeId, second: TypeId) -> Result<(), Clash> {
        let (first, second) = (self.compress(first), self.compress(second));
        match (&self.nodes[first].shape, &self.nodes[second].shape) {
            _ if first == second => Ok(()),
            (Shape::Unknown, Shape::Unknown) => self.solve(first.max(second), first.min(second)),
            (Shape::Unknown, _) => self.solve(first, second),
            (_, Shape::Unknown) => self.solve(second, first),
            (one, other) => {
                let (parts, other_parts) = (one.parts(), other.parts());
                if std::mem::discriminant(one) != std::mem::discriminant(other) || parts.len() != other_parts.len() {
                    return Err(Clash::Different);
                }
                parts.into_iter().zip(other_parts).try_for_each(|(part, other)| self.unify(part, other))?;
                self.nodes[first.max(second)].merged_into = first.min(second);
                Ok(())
            }
        }
    }

    /// Makes an `int` of every type that is still unknown.
    pub fn settle(&mut self) {
        for ty in self.nodes.ids() {
            let class = self.compress(ty);
            if self.nodes[class].shape == Shape::Unknown {
                self.nodes[class].merged_into = Self::INT;
            }
        }
    }

    fn compress(&mut self, mut ty: TypeId) -> TypeId {
        let class = self.class(ty);
        while ty != class {
            ty = std::mem::replace(&mut self.nodes[ty].merged_into, class);
        }
        class
    }

    fn solve(&mut self, unknown: TypeId, solution: TypeId) -> Result<(), Clash> {
        self.visits += 1;
        self.check_absent(unknown, solution)?;
        self.nodes[unknown].merged_into = solution;
        Ok(())
    }

    /// The occurs check. Tells whether `ty` is complete.
    fn check_absent(&mut self, unknown: TypeId, ty: TypeId) -> Result<bool, Clash> {
        let ty = self.compress(ty);
        if ty == unknown {
            return Err(Clash::Circular);
        }
        let node = &mut self.nodes[ty];
        if !node.complete && std::mem::replace(&mut node.visit, self.visits) != self.visits {
            let mut complete = node.shape != Shape::Unknown;
            for part in node.shape.parts() {
                complete &= self.check_absent(unknown, part)?;
            }
            self.nodes[ty].complete = complete;
        }
        Ok(self.nodes[ty].complete)
    }

    /// In OCaml's notation, with unknowns named alike throughout. A function that gives a function has the result in
    /// parentheses, since that is not the type of one function of more arguments.
    pub fn texts<const N: usize>(&self, types: [TypeId; N]) -> [String; N] {
        let mut unknowns = Vec::new();
        types.map(|ty| {
            let mut text = String::new();
            self.write(ty, Place::Whole, &mut unknowns, &mut text);
            if text.len() > LONGEST_TEXT { format!("{}...", &text[..LONGEST_TEXT]) } else { text }
        })
    }

    fn write(&self, ty: TypeId, place: Place, unknowns: &mut Vec<TypeId>, text: &mut String) {
        if text.len() > LONGEST_TEXT {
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
