//! Describes C's types in the form that the debugger's tables are made from. Nothing is described without `-g`.

use super::Translator;
use crate::c::types::{Class, Length, Qualifiers, Ty};
use crate::program::{Encoding, Member, Role, SourceType, TypeId, Variable};
use crate::scalar::Type;
use crate::tree::{Local, LocalId};

impl Translator<'_> {
    /// Returns the description of a type, or `None` for `void` and without `-g`. The members of a record are filled in
    /// later, by [`Self::describe_records`].
    pub(super) fn describe(&mut self, ty: Ty) -> Option<TypeId> {
        if !self.options.debug {
            return None;
        } else if let Some(&known) = self.described.get(&ty) {
            return known;
        }
        let typedef = self.types.typedef(ty);
        let added = ty.qualifiers.without(typedef.map(|(_, meaning)| meaning.qualifiers).unwrap_or_default());
        let description = match typedef {
            _ if added.contains(Qualifiers::CONST) && !ty.is_array() => {
                SourceType::Const(self.describe_without(ty, Qualifiers::CONST))
            }
            _ if added.contains(Qualifiers::VOLATILE) && !ty.is_array() => {
                SourceType::Volatile(self.describe_without(ty, Qualifiers::VOLATILE))
            }
            Some((name, meaning)) => {
                SourceType::Typedef { name: self.text(name).into_owned(), target: self.describe(meaning) }
            }
            None if ty.is_void() => return None,
            None if ty.is_record() => return Some(self.types.record(ty).id),
            None => match ty.is_array().then(|| self.types.length(ty)) {
                Some(Length::Variable { depth, local }) if depth == self.depth() => {
                    return self.body.function.locals[local].variable.source_type;
                }
                _ => self.description(ty)?,
            },
        };
        let id = Some(self.program.globals.types.push(description));
        // A variably modified type refers to a local by its number, which means something else in the next function.
        if !self.types.is_variably_modified(ty) {
            self.described.insert(ty, id);
        }
        id
    }

    /// Makes the local that holds the length of a variable-length array, where a debugger can find it.
    pub(super) fn new_array_length(&mut self, element: Ty) -> LocalId {
        let array = self.describe(element).map(|element| SourceType::VariableArray { element });
        let source_type = array.map(|array| self.program.globals.types.push(array));
        let variable =
            Variable { name: Some("length".into()), role: Role::ArrayLength, source_type, ..Variable::TEMPORARY };
        self.body.function.locals.push(Local::scalar(Type::I32, variable))
    }

    fn describe_without(&mut self, mut ty: Ty, qualifier: Qualifiers) -> Option<TypeId> {
        ty.qualifiers = ty.qualifiers.without(qualifier);
        self.describe(ty)
    }

    fn description(&mut self, ty: Ty) -> Option<SourceType> {
        let size = ty.width().size();
        let base = |encoding| SourceType::Base { name: ty.class.keywords().to_owned(), size, encoding };
        Some(match ty.class {
            Class::Pointer => SourceType::Pointer(self.describe(self.types.target(ty))),
            Class::Array => {
                let length = if let Length::Fixed(length) = self.types.length(ty) { Some(length) } else { None };
                SourceType::Array { element: self.describe(self.types.target(ty))?, length }
            }
            Class::Function => {
                let function = self.types.function(ty);
                let parameters = function.parameters.iter().flatten().filter_map(|&ty| self.describe(ty)).collect();
                SourceType::Function { result: self.describe(function.result), parameters, variadic: function.variadic }
            }
            _ if ty.is_enum() => {
                let enumeration = self.types.enumeration(ty);
                let named = enumeration
                    .enumerators
                    .iter()
                    .flatten()
                    .map(|&(name, value)| (self.text(name).into_owned(), value));
                SourceType::Enum {
                    name: enumeration.tag.map(|tag| self.text(tag).into_owned()),
                    size,
                    enumerators: named.collect(),
                }
            }
            Class::Bool => base(Encoding::Boolean),
            Class::Char | Class::SignedChar => base(Encoding::SignedChar),
            Class::CharWithoutSign | Class::UnsignedChar => base(Encoding::UnsignedChar),
            _ if ty.is_floating() => base(Encoding::Float),
            _ => base(if ty.is_signed() { Encoding::Signed } else { Encoding::Unsigned }),
        })
    }

    /// Describes the members of every record. This waits for the end of the file, since a record may be used before it
    /// is defined.
    pub(super) fn describe_records(&mut self) {
        for ty in self.types.records().filter(|_| self.options.debug).collect::<Vec<_>>() {
            let Some(layout) = self.types.layout(ty).cloned() else { continue };
            let described = layout.members.iter().filter(|member| !member.is_padding()).filter_map(|member| {
                let name = member.name.map(|name| self.text(name).into_owned());
                Some(Member {
                    name,
                    ty: self.describe(member.ty)?,
                    bit_offset: member.bit_offset,
                    bit_width: member.bit_width,
                })
            });
            let described = described.collect();
            if let SourceType::Record { size, align, members, .. } =
                &mut self.program.globals.types[self.types.record(ty).id]
            {
                (*size, *align, *members) = (Some(layout.size), layout.align, described);
            }
        }
    }
}
