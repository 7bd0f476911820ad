//! Reads types and variables from the entries of `.debug_info` (DWARF 5, chapters 4 and 5).

#![allow(non_upper_case_globals, reason = "the patterns are DWARF's own names")]

use std::ops::Range;
use std::rc::Rc;

use gimli::constants::*;
use gimli::{AttributeValue, Dwarf, EndianSlice, LittleEndian, UnitOffset, UnitRef};
use mipskit_assembler::Image;
use rustc_hash::FxHashMap;

use super::{Formula, Length, Member, Record, Style, Type, Variable, Variables};

type Reader<'a> = EndianSlice<'a, LittleEndian>;
type Entry<'a> = gimli::DebuggingInformationEntry<Reader<'a>>;

/// Types nest no deeper than this, unless damage has made one contain itself.
const MAX_TYPE_DEPTH: u32 = 64;

pub fn read(image: &Image) -> Variables {
    let section = |id: gimli::SectionId| Reader::new(image.debug_section(id.name()), LittleEndian);
    let Ok(dwarf) = Dwarf::load(|id| Ok::<_, std::convert::Infallible>(section(id)));
    let mut variables = Variables { frames: image.debug_section(".debug_frame").to_vec(), ..Variables::default() };
    let mut units = dwarf.units();
    while let Ok(Some(header)) = units.next()
        && let Ok(unit) = dwarf.unit(header)
    {
        UnitReader { unit: unit.unit_ref(&dwarf), variables: &mut variables, types: FxHashMap::default() }.read();
    }
    variables
}

struct UnitReader<'a, 'data> {
    unit: UnitRef<'a, Reader<'data>>,
    variables: &'a mut Variables,
    types: FxHashMap<UnitOffset, Type>,
}

impl<'data> UnitReader<'_, 'data> {
    fn read(&mut self) {
        // The unit, function and blocks around the current entry, each with its depth and its code.
        let mut scopes: Vec<(isize, Rc<[Range<u32>]>)> = Vec::new();
        let mut entries = self.unit.unit.entries();
        while let Ok(Some(entry)) = entries.next_dfs() {
            while scopes.pop_if(|(depth, _)| *depth >= entry.depth()).is_some() {}
            match entry.tag() {
                DW_TAG_compile_unit | DW_TAG_subprogram | DW_TAG_lexical_block | DW_TAG_inlined_subroutine => {
                    scopes.push((entry.depth(), self.code_of(entry)));
                }
                DW_TAG_variable | DW_TAG_formal_parameter if !entry.has_attr(DW_AT_declaration) => {
                    let scope = scopes.last().filter(|(depth, _)| depth + 1 == entry.depth());
                    let variable = scope.and_then(|(_, code)| self.variable(entry, code.clone())).map(Rc::new);
                    let Variables { locals, globals, .. } = &mut *self.variables;
                    if scopes.len() > 1 { locals } else { globals }.extend(variable);
                }
                DW_TAG_structure_type | DW_TAG_union_type => self.add_record(entry),
                DW_TAG_enumerator => {
                    let enumerator = self.enumerator(entry);
                    self.variables.enumerators.extend(enumerator);
                }
                _ => {}
            }
        }
    }

    fn code_of(&self, entry: &Entry<'data>) -> Rc<[Range<u32>]> {
        let mut ranges = self.unit.die_ranges(entry).ok();
        let ranges = std::iter::from_fn(|| ranges.as_mut()?.next().ok()?);
        ranges.map(|range| range.begin as u32..range.end as u32).collect()
    }

    fn name(&self, entry: &Entry<'data>) -> Option<String> {
        Some(self.unit.attr_string(entry.attr_value(DW_AT_name)?).ok()?.to_string_lossy().into_owned())
    }

    fn formula(&self, entry: &Entry<'data>, attribute: DwAt) -> Option<Formula> {
        Some(Formula::new(entry.attr_value(attribute)?.exprloc_value()?.0.slice(), self.unit.encoding()))
    }

    fn referred(&self, entry: &Entry<'data>, attribute: DwAt) -> Option<Entry<'data>> {
        let AttributeValue::UnitRef(offset) = entry.attr_value(attribute)? else { return None };
        self.unit.entry(offset).ok()
    }

    fn children(&self, parent: &Entry<'data>) -> Vec<Entry<'data>> {
        let mut tree = self.unit.entries_tree(Some(parent.offset())).ok();
        let mut children = tree.as_mut().and_then(|tree| tree.root().ok()).map(|root| root.children());
        std::iter::from_fn(|| Some(children.as_mut()?.next().ok()??.entry().clone())).collect()
    }

    fn variable(&mut self, entry: &Entry<'data>, scope: Rc<[Range<u32>]>) -> Option<Variable> {
        // gcc gives the name and the type of a global only at its first declaration.
        let declaration = self.referred(entry, DW_AT_specification).unwrap_or_else(|| entry.clone());
        let ty = self.type_of(if entry.has_attr(DW_AT_type) { entry } else { &declaration }, 0);
        Some(Variable { name: self.name(&declaration)?, ty, address: self.formula(entry, DW_AT_location), scope })
    }

    fn enumerator(&self, entry: &Entry<'data>) -> Option<(String, i64)> {
        let value = entry.attr_value(DW_AT_const_value)?;
        Some((self.name(entry)?, value.udata_value().map(|value| value as i64).or(value.sdata_value())?))
    }

    fn record_key(&self, entry: &Entry<'data>) -> usize {
        self.unit.header.offset().0 + entry.offset().0
    }

    fn add_record(&mut self, entry: &Entry<'data>) {
        let Some(bytes) = number(entry, DW_AT_byte_size) else { return };
        let members = self.children(entry).into_iter().filter(|child| child.tag() == DW_TAG_member);
        let member = |child: Entry<'data>| {
            let in_bytes = number(&child, DW_AT_data_member_location).map(|bytes| 8 * u64::from(bytes));
            let bit_offset = number(&child, DW_AT_data_bit_offset).map(u64::from).or(in_bytes).unwrap_or(0);
            Member {
                name: self.name(&child),
                ty: self.type_of(&child, 0),
                bit_offset,
                bits: number(&child, DW_AT_bit_size),
            }
        };
        let record = Record { bytes, members: members.map(member).collect() };
        self.variables.records.insert(self.record_key(entry), record);
    }

    /// Returns the type that `user` refers to.
    fn type_of(&mut self, user: &Entry<'data>, depth: u32) -> Type {
        let Some(entry) = self.referred(user, DW_AT_type).filter(|_| depth < MAX_TYPE_DEPTH) else {
            return Type::Opaque;
        };
        if let Some(known) = self.types.get(&entry.offset()) {
            return known.clone();
        }
        let bytes = number(&entry, DW_AT_byte_size).unwrap_or(0);
        let ty = match entry.tag() {
            DW_TAG_base_type => base_type(&entry, bytes),
            DW_TAG_pointer_type => Type::Pointer(self.type_of(&entry, depth + 1).into()),
            DW_TAG_typedef | DW_TAG_const_type | DW_TAG_volatile_type | DW_TAG_restrict_type | DW_TAG_atomic_type => {
                self.type_of(&entry, depth + 1)
            }
            DW_TAG_structure_type | DW_TAG_union_type => Type::Record(self.record_key(&entry)),
            DW_TAG_enumeration_type if (1..=8).contains(&bytes) => {
                let names: Rc<[_]> = self.children(&entry).iter().filter_map(|child| self.enumerator(child)).collect();
                let is_signed = bytes >= 4 || names.iter().any(|(_, value)| *value < 0);
                Type::Integer { bytes, is_signed, style: Style::Enumeration(names) }
            }
            DW_TAG_array_type => {
                let (element, dimensions) = (self.type_of(&entry, depth + 1), self.children(&entry));
                let array =
                    |element: Type, dimension| Type::Array { element: element.into(), length: self.length(dimension) };
                dimensions.iter().take(MAX_TYPE_DEPTH as usize).rev().fold(element, array)
            }
            _ => Type::Opaque,
        };
        self.types.insert(entry.offset(), ty.clone());
        ty
    }

    fn length(&self, dimension: &Entry<'data>) -> Length {
        let by = |(attribute, extra)| match number(dimension, attribute) {
            Some(number) => Some(Length::Fixed(number.wrapping_add(extra))),
            None => Some(Length::Computed { formula: self.formula(dimension, attribute)?, extra }),
        };
        [(DW_AT_count, 0), (DW_AT_upper_bound, 1)].into_iter().find_map(by).unwrap_or(Length::Unknown)
    }
}

fn number(entry: &Entry, attribute: DwAt) -> Option<u32> {
    entry.attr_value(attribute)?.udata_value()?.try_into().ok()
}

fn base_type(entry: &Entry, bytes: u32) -> Type {
    let Some(AttributeValue::Encoding(encoding)) = entry.attr_value(DW_AT_encoding) else { return Type::Opaque };
    let integer = |is_signed, style| Type::Integer { bytes, is_signed, style };
    match (encoding, bytes) {
        (DW_ATE_float, 4 | 8) => Type::Float { bytes },
        (DW_ATE_boolean, 1..=8) => integer(false, Style::Boolean),
        (DW_ATE_signed, 1..=8) => integer(true, Style::Number),
        (DW_ATE_unsigned, 1..=8) => integer(false, Style::Number),
        (DW_ATE_signed_char, 1) => integer(true, Style::Character),
        (DW_ATE_unsigned_char, 1) => integer(false, Style::Character),
        _ => Type::Opaque,
    }
}
