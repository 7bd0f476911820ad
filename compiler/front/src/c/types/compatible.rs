//! Compatible and composite types (C11 6.2.7).
//!
//! Two declarations of one name must have compatible types, and the name then gets their *composite* type, which has
//! the information of both. The composite of `int []` and `int [3]` is `int [3]`.

use super::{Class, FunctionType, Length, Ty, Types};

impl Types {
    pub fn compatible(&self, first: Ty, second: Ty) -> bool {
        let (first, second) = (self.current(first), self.current(second));
        if first.class != second.class || first.qualifiers != second.qualifiers {
            return false;
        }
        match first.class {
            _ if first.index == second.index => true,
            Class::Record => false,
            Class::Pointer => self.compatible(self.target(first), self.target(second)),
            Class::Array => match (self.length(first), self.length(second)) {
                (Length::Fixed(one), Length::Fixed(other)) if one != other => false,
                _ => self.compatible(self.target(first), self.target(second)),
            },
            Class::Function => self.functions_compatible(&self.function(first), &self.function(second)),
            // An enumeration is compatible with its integer type, but not with another enumeration.
            _ => first.is_enum() != second.is_enum(),
        }
    }

    pub fn compatible_unqualified(&self, first: Ty, second: Ty) -> bool {
        self.compatible(first.unqualified(), second.unqualified())
    }

    fn functions_compatible(&self, first: &FunctionType, second: &FunctionType) -> bool {
        let parameters_agree = match (&first.parameters, &second.parameters) {
            (Some(one), Some(other)) => {
                one.len() == other.len() && one.iter().zip(other).all(|(&one, &other)| self.compatible(one, other))
            }
            (Some(only), None) | (None, Some(only)) => only.iter().all(|ty| ty.as_argument().class == ty.class),
            (None, None) => true,
        };
        parameters_agree && first.variadic == second.variadic && self.compatible(first.result, second.result)
    }

    /// Returns the composite of two compatible types.
    pub fn composite(&mut self, first: Ty, second: Ty) -> Ty {
        if first.index == second.index || self.derivation(first).is_none() {
            return first;
        }
        let target = self.composite(self.target(first), self.target(second));
        let composite = match first.class {
            Class::Pointer => self.pointer_to(target),
            Class::Array => match (self.length(first), self.length(second)) {
                (Length::Unknown | Length::Unspecified, length) | (_, length @ Length::Fixed(_)) | (length, _) => {
                    self.array_of(target, length)
                }
            },
            _ => {
                let (first, second) = (self.function(first), self.function(second));
                let parameters = match (&first.parameters, &second.parameters) {
                    (Some(one), Some(other)) => {
                        Some(one.iter().zip(other).map(|(&one, &other)| self.composite(one, other)).collect())
                    }
                    (one, other) => one.as_ref().or(other.as_ref()).cloned(),
                };
                self.function_type(FunctionType { result: target, parameters, variadic: first.variadic })
            }
        };
        composite.qualified(first.qualifiers)
    }
}
