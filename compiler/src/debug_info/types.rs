//! Writes the debugging entry for each type (DWARF 4, chapter 5).

use gimli::constants::*;

use super::entries::{Attribute, Entries, Value};
use crate::program::{Encoding, Member, SourceType, TypeId};

/// Returns the attribute that refers to a type. `void` is described by having no such attribute.
pub fn reference<'a>(ty: Option<TypeId>) -> Option<Attribute<'a>> {
    ty.map(|ty| (DW_AT_type, Value::Type(ty)))
}

fn named(name: Option<&String>) -> Option<Attribute<'_>> {
    name.map(|name| (DW_AT_name, Value::Text(name)))
}

fn sized<'a>(size: u32) -> Attribute<'a> {
    (DW_AT_byte_size, Value::Number(size.into()))
}

/// Writes one type. `length` tells how to find the length of a variable-length array, if the running program keeps it.
pub fn write(entries: &mut Entries, id: TypeId, ty: &SourceType, length: Option<Value>) {
    entries.define(id);
    match ty {
        SourceType::Base { name, size, encoding } => {
            let encoding = (DW_AT_encoding, Value::Number(encoding_of(*encoding).0.into()));
            entries.leaf(DW_TAG_base_type, named(Some(name)).into_iter().chain([sized(*size), encoding]));
        }
        SourceType::Pointer(target) => {
            entries.leaf(DW_TAG_pointer_type, reference(*target).into_iter().chain([sized(4)]))
        }
        SourceType::Const(target) => entries.leaf(DW_TAG_const_type, reference(*target)),
        SourceType::Volatile(target) => entries.leaf(DW_TAG_volatile_type, reference(*target)),
        SourceType::Typedef { name, target } => {
            entries.leaf(DW_TAG_typedef, named(Some(name)).into_iter().chain(reference(*target)));
        }
        SourceType::Array { element, length } => {
            entries.open(DW_TAG_array_type, reference(Some(*element)));
            entries.leaf(DW_TAG_subrange_type, length.map(|length| (DW_AT_count, Value::Number(length.into()))));
            entries.close();
        }
        SourceType::VariableArray { element } => {
            entries.open(DW_TAG_array_type, reference(Some(*element)));
            entries.leaf(DW_TAG_subrange_type, length.map(|length| (DW_AT_count, length)));
            entries.close();
        }
        SourceType::Record { name, union, size, members, .. } => {
            let tag = if *union { DW_TAG_union_type } else { DW_TAG_structure_type };
            entries.open(
                tag,
                named(name.as_ref()).into_iter().chain([size.map_or((DW_AT_declaration, Value::True), sized)]),
            );
            members.iter().for_each(|member| write_member(entries, member));
            entries.close();
        }
        SourceType::Enum { name, size, enumerators } => {
            entries.open(DW_TAG_enumeration_type, named(name.as_ref()).into_iter().chain([sized(*size)]));
            for (name, value) in enumerators {
                entries.leaf(
                    DW_TAG_enumerator,
                    [(DW_AT_name, Value::Text(name)), (DW_AT_const_value, Value::Signed(*value))],
                );
            }
            entries.close();
        }
        SourceType::Function { result, parameters, variadic } => {
            entries
                .open(DW_TAG_subroutine_type, reference(*result).into_iter().chain([(DW_AT_prototyped, Value::True)]));
            parameters.iter().for_each(|&parameter| entries.leaf(DW_TAG_formal_parameter, reference(Some(parameter))));
            if *variadic {
                entries.leaf(DW_TAG_unspecified_parameters, None);
            }
            entries.close();
        }
    }
}

fn write_member(entries: &mut Entries, Member { name, ty, bit_offset, bit_width }: &Member) {
    let place = match *bit_width {
        Some(width) => {
            vec![(DW_AT_data_bit_offset, Value::Number(*bit_offset)), (DW_AT_bit_size, Value::Number(width.into()))]
        }
        None => vec![(DW_AT_data_member_location, Value::Number(bit_offset / 8))],
    };
    entries.leaf(DW_TAG_member, named(name.as_ref()).into_iter().chain(reference(Some(*ty))).chain(place));
}

fn encoding_of(encoding: Encoding) -> DwAte {
    match encoding {
        Encoding::Boolean => DW_ATE_boolean,
        Encoding::Signed => DW_ATE_signed,
        Encoding::Unsigned => DW_ATE_unsigned,
        Encoding::SignedChar => DW_ATE_signed_char,
        Encoding::UnsignedChar => DW_ATE_unsigned_char,
        Encoding::Float => DW_ATE_float,
    }
}
