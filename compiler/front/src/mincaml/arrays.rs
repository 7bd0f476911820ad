//! Derives the lengths of arrays, and which arrays may alias, from the result of type inference.
//!
//! Unification merges two array types only when a value flows between them. So the arrays of one equivalence class of
//! types are made by a known set of `Array.make`s, and arrays of different classes are never the same array. This is
//! Steensgaard's points-to analysis (1996), and type inference has already done its work.
//!
//! ```text
//! let a = Array.make 3 0 in
//! let b = Array.make 5 0 in
//! let c = Array.make 9 0 in        c is in a class of its own, of length 9
//! (if p then a else b).(2)         a and b are in one class, of length 3 to 5, so index 2 is in bounds
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::closures::Closures;
use super::infer::Typing;
use super::syntax::{ExprKind, Literal, Program, VariableKind};
use super::types::{Shape, TypeId};

/// Where the arrays of one class come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The program makes them, each with a length in this range.
    Own { shortest: i32, longest: i32 },
    /// They may come from C or assembly. Such an array may have no length word, and may alias any other array.
    Foreign,
}

impl Origin {
    const UNKNOWN_LENGTH: Self = Self::Own { shortest: 0, longest: i32::MAX };
}

pub struct Arrays<'a> {
    typing: &'a Typing,
    origins: FxHashMap<TypeId, Origin>,
}

impl<'a> Arrays<'a> {
    pub fn of(program: &Program, typing: &'a Typing, closures: &Closures) -> Self {
        let mut arrays = Self { typing, origins: FxHashMap::default() };
        program.for_each_expr(|_, expr| {
            if let ExprKind::MakeArray { length, .. } = &expr.kind {
                let made = match closures.literal(length) {
                    Some(Literal::Int(length @ 0..)) => Origin::Own { shortest: length, longest: length },
                    _ => Origin::UNKNOWN_LENGTH,
                };
                arrays.add(typing.of_expr[expr.id], made);
            }
        });
        let externals = program.variables.iter().filter(|(_, variable)| variable.kind == VariableKind::External);
        arrays.add_foreign(externals.map(|(id, _)| typing.of_variable[id]).collect());
        arrays
    }

    pub fn origin(&self, array: TypeId) -> Origin {
        self.origins.get(&self.typing.types.class(array)).copied().unwrap_or(Origin::UNKNOWN_LENGTH)
    }

    fn add(&mut self, array: TypeId, made: Origin) {
        let known = self.origins.entry(self.typing.types.class(array)).or_insert(made);
        *known = match (*known, made) {
            (Origin::Own { shortest, longest }, Origin::Own { shortest: low, longest: high }) => {
                Origin::Own { shortest: shortest.min(low), longest: longest.max(high) }
            }
            _ => Origin::Foreign,
        };
    }

    /// Marks as foreign every array that can be extracted from a value of one of these types.
    fn add_foreign(&mut self, mut pending: Vec<TypeId>) {
        let types = &self.typing.types;
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            match types.shape(ty) {
                _ if !seen.insert(types.class(ty)) => {}
                Shape::Function(_, result) => pending.push(*result),
                Shape::Array(element) => {
                    self.add(ty, Origin::Foreign);
                    pending.push(*element);
                }
                shape => pending.extend(shape.parts()),
            }
        }
    }
}
