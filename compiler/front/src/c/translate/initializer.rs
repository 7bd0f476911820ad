//! Initialisers (C11 6.7.9) and compound literals (6.5.2.5).
//!
//! Braces, designators and omitted braces are resolved first, into a flat list of *entries* that say what goes where. A
//! later entry overrides an earlier one.
//!
//! ```text
//! struct { int x, y; } p[2] = { 1, 2, [1].y = 4 };
//!
//! offset 0: 1     offset 4: 2     offset 12: 4     the rest is zero
//! ```
//!
//! The list then becomes static data (see [`super::image`]) or code.

use rustc_hash::FxHashMap;

use super::Translator;
use super::bit_field::Bits;
use super::convert::Purpose;
use super::operand::{Object, Operand, Rvalue};
use crate::c::ast::{self, Designator, ExprKind as Syntax, Initializer, InitializerItem, StringLiteral, TypeName};
use crate::c::limits::MAX_REPEATED_VALUES;
use crate::c::source::{Checked, Span};
use crate::c::types::{Length, Ty};
use crate::program::{Field, TypeId};
use crate::tree::{Expr, Statement, StatementKind};

/// If an automatic object has more entries than this, and all are constant, copying it from a template is shorter than
/// storing each entry.
const MAX_SEPARATE_STORES: usize = 16;

/// An initialiser, flattened to a list of entries.
pub struct Contents {
    /// The type of the object. An array that was declared with no length has been given one.
    pub ty: Ty,
    pub span: Span,
    pub entries: Vec<Entry>,
    /// The first bit past all the entries.
    pub end: u64,
    overrides: bool,
    setup: Vec<Statement>,
    /// The index of the member that each union holds, keyed by the union's offset and type.
    chosen: FxHashMap<(u64, TypeId), usize>,
    /// The number of range designators around the item that is being read.
    repeating: u32,
}

#[derive(Clone)]
pub struct Entry {
    pub subobject: Subobject,
    pub content: Content,
    pub span: Span,
}

#[derive(Clone)]
pub enum Content {
    Value(Rvalue),
    /// These bytes start at the entry's subobject, but may end anywhere.
    Bytes(Vec<u8>),
    Zero,
}

/// A part of the object that is being initialised.
#[derive(Clone, Copy)]
pub struct Subobject {
    pub ty: Ty,
    /// The offset in bytes. A bit-field has the offset of its structure.
    pub offset: u64,
    pub bits: Option<Bits>,
    field: Option<Field>,
    in_union: bool,
    /// The alignment of the structure that holds a bit-field.
    record_align: u32,
}

impl Subobject {
    pub fn first_bit(&self) -> u64 {
        self.offset * 8 + self.bits.map_or(0, |bits| bits.offset)
    }
}

/// An array or a record that is being filled (the *current object* of C11 6.7.9p17), and the index of its next element
/// or member.
type CurrentObject = (Subobject, u64);

impl Translator<'_> {
    pub(super) fn contents(&mut self, ty: Ty, initializer: &Initializer) -> Checked<Contents> {
        let (span, (entries, setup, chosen)) = (initializer.span(), Default::default());
        let mut contents = Contents { ty, span, entries, end: 0, overrides: false, setup, chosen, repeating: 0 };
        let whole = Subobject { ty, offset: 0, bits: None, field: None, in_union: false, record_align: 1 };
        let length = match initializer {
            Initializer::List(items, _) => self.braced(&mut contents, whole, items, span)?,
            Initializer::Expr(expr) if let Some(string) = self.string_for(ty, expr) => {
                self.put_string(&mut contents, whole, string, span)?
            }
            Initializer::Expr(_) if ty.is_array() => {
                return Err(self.error(span, "an array's initialiser must be a list in braces"));
            }
            Initializer::Expr(expr) => {
                self.value(expr).and_then(|value| self.put_value(&mut contents, whole, value, span)).map(|()| 0)?
            }
        };
        if ty.is_array() && self.types.length(ty) == Length::Unknown {
            contents.ty = self.fixed_array(self.types.target(ty), length, span)?;
        }
        Ok(contents)
    }

    fn bit_size(&self, subobject: Subobject) -> u64 {
        subobject
            .bits
            .map_or_else(|| u64::from(self.types.size(subobject.ty).unwrap_or(0)) * 8, |bits| bits.width.into())
    }

    fn put(&self, contents: &mut Contents, entry: Entry) {
        let start = entry.subobject.first_bit();
        let bits = if let Content::Bytes(bytes) = &entry.content {
            bytes.len() as u64 * 8
        } else {
            self.bit_size(entry.subobject)
        };
        contents.overrides |= start < contents.end;
        contents.end = contents.end.max(start + bits);
        // Adjacent bytes are merged, so that a table of a million numbers becomes one entry.
        if let Some(Entry { subobject, content: Content::Bytes(run), .. }) = contents.entries.last_mut()
            && let Content::Bytes(bytes) = &entry.content
            && subobject.offset + run.len() as u64 == entry.subobject.offset
            && contents.repeating == 0
        {
            return run.extend(bytes);
        }
        contents.entries.push(entry);
    }

    /// Clears whatever earlier items put in a subobject.
    fn reset(&self, contents: &mut Contents, subobject: Subobject, span: Span) {
        if subobject.first_bit() < contents.end && !subobject.ty.is_scalar() {
            self.put(contents, Entry { subobject, content: Content::Zero, span });
        }
    }

    fn put_value(&mut self, contents: &mut Contents, subobject: Subobject, value: Rvalue, span: Span) -> Checked<()> {
        let mut value = self.convert_as_assigned(value, subobject.ty, Purpose::Initialization, span)?;
        if contents.repeating > 0 && !self.in_static_initializer {
            value = self.hold_value(value, &mut contents.setup);
        }
        let in_long_list =
            contents.entries.len() > MAX_SEPARATE_STORES && contents.repeating == 0 && subobject.bits.is_none();
        let content =
            match value.constant.filter(|_| in_long_list && subobject.ty.is_scalar() && self.in_static_initializer) {
                Some(number) => {
                    Content::Bytes(number.bits().to_le_bytes()[..subobject.ty.width().size() as usize].to_vec())
                }
                None => Content::Value(value),
            };
        self.put(contents, Entry { subobject, content, span });
        Ok(())
    }

    fn string_for<'ast>(&self, array: Ty, expr: &'ast ast::Expr) -> Option<&'ast StringLiteral> {
        match &expr.unparenthesized().kind {
            Syntax::String(string) if array.is_array() && self.types.target(array).is_integer() => Some(string),
            _ => None,
        }
    }

    /// Initialises an array from a string. Returns the string's length, including its terminating zero.
    fn put_string(
        &mut self,
        contents: &mut Contents,
        subobject: Subobject,
        string: &StringLiteral,
        span: Span,
    ) -> Checked<u64> {
        let (element, size) = (self.types.target(subobject.ty), string.element.width().size() as usize);
        if element.width().size() as usize != size {
            let (given, wanted) = (self.spell(string.element), self.spell(element));
            return Err(self.error(span, format!("a string of `{given}` cannot initialise an array of `{wanted}`")));
        }
        let mut bytes = [&string.bytes, &[0; 4][..size]].concat();
        let length = bytes.len() / size;
        if let Length::Fixed(room) = self.types.length(subobject.ty) {
            if length > room as usize + 1 {
                self.warn(span, format!("this string is too long for an array of {room}"));
            }
            bytes.truncate(room as usize * size);
        }
        self.reset(contents, subobject, span);
        self.put(contents, Entry { subobject, content: Content::Bytes(bytes), span });
        Ok(length as u64)
    }

    /// Reads a list in braces. For an array, it returns the number of elements that the list reaches.
    fn braced(
        &mut self,
        contents: &mut Contents,
        subobject: Subobject,
        items: &[InitializerItem],
        span: Span,
    ) -> Checked<u64> {
        self.reset(contents, subobject, span);
        match items {
            [] if subobject.ty.is_scalar() => {
                return self.put_value(contents, subobject, Rvalue::integer(Ty::INT, 0), span).map(|()| 0);
            }
            [InitializerItem { designators, value: Initializer::Expr(expr) }]
                if designators.is_empty()
                    && let Some(string) = self.string_for(subobject.ty, expr) =>
            {
                return self.put_string(contents, subobject, string, expr.span);
            }
            [InitializerItem { designators, value: Initializer::Expr(expr) }]
                if designators.is_empty() && self.types.complex_part(subobject.ty).is_some() =>
            {
                let value = self.value(expr)?;
                return self.put_value(contents, subobject, value, expr.span).map(|()| 0);
            }
            _ => {}
        }
        let (mut levels, mut length, mut outcome) = (vec![(subobject, 0)], 0, Ok(()));
        for InitializerItem { designators, value } in items {
            let ranges = self.designate(contents, &mut levels, designators, value.span())?;
            let first_entry = contents.entries.len();
            contents.repeating += ranges.len() as u32;
            let placed = self.item(contents, &mut levels, value);
            contents.repeating -= ranges.len() as u32;
            if let Ok(false) = placed {
                self.warn(
                    value.span(),
                    format!("`{}` has no room for this initialiser, so it is ignored", self.spell(subobject.ty)),
                );
            }
            outcome = outcome.and(placed.map(drop));
            for &(copies, stride) in ranges.iter().rev() {
                self.repeat(contents, first_entry, copies, stride, value.span())?;
            }
            length = length.max(levels[0].1);
        }
        outcome.map(|()| length)
    }

    /// Puts an item in the next subobject, and descends into aggregates whose braces were left out. Returns false if
    /// there is no room.
    fn item(
        &mut self,
        contents: &mut Contents,
        levels: &mut Vec<CurrentObject>,
        initializer: &Initializer,
    ) -> Checked<bool> {
        let (span, mut operand) = (initializer.span(), None::<Operand>);
        while let Some(subobject) = self.next_subobject(contents, levels, span) {
            let expr = match initializer {
                Initializer::List(items, _) => return self.braced(contents, subobject, items, span).map(|_| true),
                Initializer::Expr(expr) => expr,
            };
            if let Some(string) = self.string_for(subobject.ty, expr) {
                return self.put_string(contents, subobject, string, span).map(|_| true);
            }
            let given = operand.take().map_or_else(|| self.operand(expr), Ok)?;
            let is_number = subobject.ty.is_scalar() || self.types.complex_part(subobject.ty).is_some();
            if is_number || subobject.ty.is_record() && self.types.compatible_unqualified(subobject.ty, given.ty()) {
                let value = self.load(given, span)?;
                return self.put_value(contents, subobject, value, span).map(|()| true);
            } else if self.types.size(subobject.ty) == Some(0) {
                break;
            }
            operand = Some(given);
            levels.push((subobject, 0));
        }
        Ok(false)
    }

    /// Leaves the aggregates that are full, and takes the next subobject of the innermost one that is not.
    fn next_subobject(
        &self,
        contents: &mut Contents,
        levels: &mut Vec<CurrentObject>,
        span: Span,
    ) -> Option<Subobject> {
        loop {
            if let Some(subobject) = self.take_subobject(contents, levels.last_mut()?, span) {
                return Some(subobject);
            } else if levels.len() == 1 {
                return None;
            }
            levels.pop();
        }
    }

    fn take_subobject(
        &self,
        contents: &mut Contents,
        (whole, next): &mut CurrentObject,
        span: Span,
    ) -> Option<Subobject> {
        let Some(layout) = self.types.layout(whole.ty) else {
            let (element, length) = match whole.ty.is_array() {
                true => (self.types.target(whole.ty), self.types.length(whole.ty)),
                false => (whole.ty, Length::Fixed(1)),
            };
            if matches!(length, Length::Fixed(length) if *next >= length.into()) {
                return None;
            }
            let offset = whole.offset + *next * u64::from(self.types.size(element)?);
            *next += 1;
            return Some(Subobject { ty: element, offset, ..*whole });
        };
        let (index, member) =
            layout.members.iter().enumerate().skip(*next as usize).find(|(_, member)| !member.is_padding())?;
        let record = self.types.record(whole.ty);
        *next = if record.union { layout.members.len() } else { index + 1 } as u64;
        if record.union && contents.chosen.insert((whole.offset, record.id), index) != Some(index) {
            self.reset(contents, *whole, span);
        }
        let bits = member.bit_width.map(|width| Bits { offset: member.bit_offset, width });
        Some(Subobject {
            ty: member.ty.qualified(whole.ty.qualifiers),
            offset: whole.offset + if bits.is_some() { 0 } else { member.bit_offset / 8 },
            bits,
            field: Some(Field { record: record.id.0, offset: member.offset() }),
            in_union: whole.in_union || record.union,
            record_align: layout.align,
        })
    }

    /// Makes the designated subobject the next to be filled. For a range, that is its last element. Returns, for each
    /// range, the number of other elements and the distance between them.
    fn designate(
        &mut self,
        contents: &mut Contents,
        levels: &mut Vec<CurrentObject>,
        designators: &[Designator],
        span: Span,
    ) -> Checked<Vec<(u64, u64)>> {
        let mut ranges = Vec::new();
        for (position, designator) in designators.iter().enumerate() {
            if position == 0 {
                levels.truncate(1);
            } else {
                self.descend(contents, levels, span);
            }
            let ty = levels[levels.len() - 1].0.ty;
            let indices = match designator {
                &Designator::Member(name, span) => {
                    self.path_to_member(ty, name, span)?.iter().map(|&(index, _)| index as u64).collect()
                }
                Designator::Index(first, last) => {
                    let low = self.designated_index(ty, first)?;
                    let high = last.as_ref().map_or(Ok(low), |last| self.designated_index(ty, last))?;
                    if high < low {
                        return Err(self.error(first.span, "this range is empty"));
                    }
                    ranges.extend(
                        (high > low).then(|| (high - low, self.types.size(self.types.target(ty)).unwrap_or(0).into())),
                    );
                    vec![high]
                }
            };
            for (position, index) in indices.into_iter().enumerate() {
                if position > 0 {
                    self.descend(contents, levels, span);
                }
                levels.last_mut().expect("the list's own level stays").1 = index;
            }
        }
        Ok(ranges)
    }

    fn descend(&self, contents: &mut Contents, levels: &mut Vec<CurrentObject>, span: Span) {
        let subobject = self.next_subobject(contents, levels, span).expect("a designated subobject exists");
        levels.push((subobject, 0));
    }

    fn designated_index(&mut self, array: Ty, index: &ast::Expr) -> Checked<u64> {
        if !array.is_array() {
            return Err(self.error(
                index.span,
                format!("`{}` is not an array, so its initialiser has no indices", self.spell(array)),
            ));
        }
        let length = if let Length::Fixed(length) = self.types.length(array) { length } else { i32::MAX as u32 };
        match self.integer_constant(index, "an index in an initialiser")?.0 {
            number if (0..length.into()).contains(&number) => Ok(number as u64),
            number => Err(self.error(index.span, format!("index {number} is outside `{}`", self.spell(array)))),
        }
    }

    /// Copies the entries from `first_entry` onwards into the `copies` elements before their own.
    fn repeat(
        &mut self,
        contents: &mut Contents,
        first_entry: usize,
        copies: u64,
        stride: u64,
        span: Span,
    ) -> Checked<()> {
        let last = contents.entries.split_off(first_entry);
        let weight =
            |entry: &Entry| if let Content::Bytes(bytes) = &entry.content { 1 + bytes.len() as u64 / 64 } else { 1 };
        self.repeated_values += last.iter().map(weight).sum::<u64>().max(1) * copies;
        if self.repeated_values > MAX_REPEATED_VALUES {
            return Err(self.error(
                span,
                format!("the ranges in this file's initialisers make more than {MAX_REPEATED_VALUES} values"),
            ));
        }
        contents.overrides = true;
        for distance in (0..=copies).rev().map(|copy| copy * stride) {
            // An entry that clears a whole union around the range is not part of an element.
            let inside =
                last.iter().filter(|entry| distance == copies * stride || self.bit_size(entry.subobject) <= stride * 8);
            for entry in inside {
                let moved = if self.bit_size(entry.subobject) <= stride * 8 { distance } else { 0 };
                contents.entries.push(Entry {
                    subobject: Subobject { offset: entry.subobject.offset - moved, ..entry.subobject },
                    ..entry.clone()
                });
            }
        }
        Ok(())
    }

    /// Emits the code that gives an automatic object its contents.
    pub(super) fn initialize(
        &mut self,
        object: Object,
        mut contents: Contents,
        out: &mut Vec<Statement>,
    ) -> Checked<()> {
        let size = self.object_size(object.ty, "this object", contents.span)?;
        if contents.end > u64::from(size) * 8 {
            return Err(
                self.error(contents.span, "only in a static variable can an array with no length be initialised")
            );
        }
        out.append(&mut contents.setup);
        let covered: u64 = contents
            .entries
            .iter()
            .map(|entry| match &entry.content {
                Content::Bytes(bytes) => bytes.len() as u64 * 8,
                _ => self.bit_size(entry.subobject),
            })
            .sum();
        let is_dense = contents.entries.len() > MAX_SEPARATE_STORES && covered * 4 >= u64::from(size) * 8;
        if is_dense && let Some(template) = self.template(&contents, size) {
            let template = Object {
                align: object.align.min(4),
                ..self.object_at(object.ty.unqualified(), Expr::symbol(template))
            };
            out.push(self.copy(object, template));
            return Ok(());
        }
        let clear = |object: Object, size| {
            Statement::new(StatementKind::Clear { align: object.align, to: object.address(), size })
        };
        let has_bits = contents.entries.iter().any(|entry| entry.subobject.bits.is_some());
        let cleared = !object.ty.is_scalar() && (contents.overrides || has_bits || covered < u64::from(size) * 8);
        if cleared {
            out.push(clear(object.clone(), size));
        }
        for Entry { subobject, content, .. } in contents.entries {
            let part = if object.ty.is_scalar() {
                object.clone()
            } else {
                object.clone().part(subobject.ty, subobject.offset as u32)
            };
            let align = if subobject.bits.is_some() { part.align.min(subobject.record_align) } else { part.align };
            let part = Object {
                align,
                bits: subobject.bits,
                field: subobject.field,
                punned: part.punned || subobject.in_union,
                ..part
            };
            out.push(match content {
                Content::Value(value)
                    if cleared && !contents.overrides && value.constant.is_some_and(|it| it.bits() == 0) =>
                {
                    continue;
                }
                Content::Value(value) => {
                    let stored = self.store(part, value, false);
                    self.discard(stored)
                }
                Content::Bytes(bytes) => {
                    let ty = self.types.array_of(Ty::CHAR, Length::Fixed(bytes.len() as u32));
                    let source = self.string_symbol(bytes.strip_suffix(&[0]).unwrap_or(&bytes), 1);
                    self.unit.align_data(source, 4);
                    self.copy(part, Object { align: 4, ..self.object_at(ty, Expr::symbol(source)) })
                }
                Content::Zero => clear(part, self.types.size(subobject.ty).unwrap_or(0)),
            });
        }
        Ok(())
    }

    pub(super) fn compound_literal(&mut self, ty: &TypeName, initializer: &Initializer, span: Span) -> Checked<Object> {
        let mut setup = Vec::new();
        let ty = self.type_name(ty, &mut setup)?;
        if !ty.is_array() || self.types.length(ty) != Length::Unknown {
            self.object_size(ty, "a compound literal", span)?;
        }
        if self.depth() == 0 && !self.body.unevaluated || self.in_static_initializer {
            let symbol = self.literal_symbol("literal");
            let ty = self.define_static(symbol, ty, initializer)?;
            return Ok(self.object_at(ty, Expr::symbol(symbol)));
        }
        let contents = self.contents(ty, initializer)?;
        self.object_size(contents.ty, "a compound literal", span)?;
        let object = self.temporary_object(contents.ty);
        self.initialize(object.clone(), contents, &mut setup)?;
        let (ty, align) = (object.ty, object.align);
        Ok(Object { align, ..self.object_at(ty, Expr::sequence(setup, Some(object.address()))) })
    }
}
