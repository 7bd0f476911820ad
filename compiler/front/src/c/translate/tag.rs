//! Structures, unions and enumerations (C11 6.7.2.1 to 6.7.2.3).

use std::rc::Rc;

use super::attribute::Attributes;
use super::declarator::Base;
use super::{Meaning, Translator};
use crate::c::ast::{
    Declarator, Enumerator, Expr, MemberDeclaration, RecordSpecifier, Specifiers, Tagged, TypeSpecifier,
};
use crate::c::limits::{MAX_TYPE_BYTES, MAX_TYPE_PARTS};
use crate::c::names::Name;
use crate::c::source::{Checked, Reported, Span};
use crate::c::types::{Layout, Length, Placement, Record, Ty};
use crate::program::SourceType;

/// A structure or union whose members are being read.
struct RecordInProgress<'ast> {
    specifier: &'ast RecordSpecifier,
    packed: bool,
    layout: Layout,
    /// The span of a flexible array member (an array with no length), which must be the last member.
    flexible: Option<Span>,
}

impl Translator<'_> {
    /// Translates a structure or union specifier. A tag that `stands_alone`, as in `struct s;`, declares a new type
    /// even if an outer scope has one.
    pub(super) fn record(&mut self, specifier: &RecordSpecifier, stands_alone: bool) -> Checked<Ty> {
        let RecordSpecifier { union, tagged, .. } = specifier;
        let ty = match self.earlier_tag(tagged, stands_alone) {
            Some(ty) if ty.is_record() && self.types.record(ty).union == *union => ty,
            Some(other) => return Err(self.wrong_tag(other, tagged.span)),
            None => self.new_record(specifier),
        };
        let Some(declarations) = &tagged.body else { return Ok(ty) };
        let record = self.types.record(ty);
        if record.layout.is_some() || record.being_defined {
            return Err(self.sources.clash(tagged.span, format!("`{}` is defined twice", self.spell(ty)), record.span));
        }
        let attributes = self.attributes(&tagged.attributes, Attributes::default())?;
        let record = self.types.record_mut(ty);
        (record.span, record.being_defined) = (tagged.span, true);
        let mut open =
            RecordInProgress { specifier, packed: attributes.packed, layout: Layout::default(), flexible: None };
        for declaration in declarations {
            _ = match declaration {
                MemberDeclaration::StaticAssert(assertion) => self.static_assert(assertion),
                MemberDeclaration::Members(specifiers, members) => self.members(&mut open, specifiers, members),
            };
        }
        if open.layout.finish(attributes.align) > MAX_TYPE_BYTES {
            return Err(self.error(tagged.span, format!("`{}` is larger than {MAX_TYPE_BYTES} bytes", self.spell(ty))));
        }
        open.layout.may_alias = attributes.may_alias;
        self.types.record_mut(ty).layout = Some(Rc::new(open.layout));
        Ok(ty)
    }

    fn earlier_tag<Item>(&self, tagged: &Tagged<Item>, stands_alone: bool) -> Option<Ty> {
        if tagged.body.is_some() || stands_alone {
            self.tags.get_innermost(tagged.tag?)
        } else {
            self.tags.get(tagged.tag?)
        }
    }

    fn wrong_tag(&self, earlier: Ty, span: Span) -> Reported {
        let declared =
            if earlier.is_record() { self.types.record(earlier).span } else { self.types.enumeration(earlier).span };
        self.sources.clash(span, format!("this tag already names `{}`", self.spell(earlier)), declared)
    }

    fn new_record(&mut self, specifier: &RecordSpecifier) -> Ty {
        let (union, Tagged { tag, span, .. }) = (specifier.union, &specifier.tagged);
        let name = tag.map(|tag| self.text(tag).into_owned());
        let id = self.program.globals.types.push(SourceType::Record {
            name,
            union,
            size: None,
            align: 1,
            members: Vec::new(),
        });
        let ty = self.types.new_record(Record {
            tag: *tag,
            union,
            span: *span,
            id,
            being_defined: false,
            layout: None,
            lanes: None,
        });
        if let Some(tag) = *tag {
            self.tags.bind(tag, ty);
            if self.in_prototype {
                self.warn(
                    *span,
                    format!("`{}` is first declared here, so it is unknown outside this prototype", self.spell(ty)),
                );
            }
        }
        ty
    }

    fn members(
        &mut self,
        open: &mut RecordInProgress<'_>,
        specifiers: &Specifiers,
        members: &[(Declarator, Option<Expr>)],
    ) -> Checked<()> {
        let base = self.base(specifiers, &mut Vec::new())?;
        match &specifiers.ty {
            _ if !members.is_empty() => {}
            Some(TypeSpecifier::Record(inner)) if inner.tagged.tag.is_none() => {
                return self.member_declarator(
                    open,
                    &base,
                    &Declarator { span: specifiers.span, ..Declarator::default() },
                    None,
                );
            }
            _ => self.warn(specifiers.span, "this declares no member"),
        }
        members
            .iter()
            .try_for_each(|(declarator, width)| self.member_declarator(open, &base, declarator, width.as_ref()))
    }

    fn member_declarator(
        &mut self,
        open: &mut RecordInProgress<'_>,
        base: &Base,
        declarator: &Declarator,
        width: Option<&Expr>,
    ) -> Checked<()> {
        let (name, span) = (declarator.name, declarator.span);
        let (ty, attributes) = self.declared_type(base, declarator, &mut Vec::new())?;
        if let Some(flexible) = open.flexible.take() {
            self.error(flexible, "an array with no length must be the last member");
        }
        if self.types.is_variably_modified(ty) {
            return Err(self.error(span, "members whose size is not a constant are not supported"));
        } else if ty.is_function() {
            return Err(self.error(span, "a member cannot be a function; make it a pointer to one"));
        } else if ty.is_array() && self.types.length(ty) == Length::Unknown {
            if open.specifier.union || open.layout.by_name.is_empty() {
                return Err(self.error(span, "an array with no length must follow other members of a structure"));
            }
            open.flexible = Some(span);
        } else if !self.types.is_complete(ty) {
            return Err(self.incomplete(span, "this member", ty));
        } else if width.is_some() && base.align.is_some() {
            return Err(self.error(span, "a bit-field cannot have `_Alignas`"));
        }
        let width = width.map(|width| self.bit_width(width, ty, name.is_some())).transpose()?;
        self.name_member(&mut open.layout, name, ty, span)?;
        let (union, max_align) = (open.specifier.union, open.specifier.packing);
        let placement =
            Placement { union, packed: open.packed || attributes.packed, min_align: attributes.align, max_align };
        open.layout.add(&self.types, name, ty, width, &placement);
        Ok(())
    }

    /// Records a member's name. The members of an anonymous structure or union count as members of the record around
    /// it.
    fn name_member(&self, layout: &mut Layout, name: Option<Name>, ty: Ty, span: Span) -> Checked<()> {
        let anonymous = self.types.layout(ty).filter(|_| name.is_none());
        layout.anonymous_depth = layout.anonymous_depth.max(anonymous.map_or(0, |inner| inner.anonymous_depth + 1));
        if layout.anonymous_depth > MAX_TYPE_PARTS {
            return Err(self.error(span, format!("anonymous members are nested more than {MAX_TYPE_PARTS} deep")));
        }
        let names = || name.into_iter().chain(anonymous.into_iter().flat_map(|inner| inner.by_name.keys().copied()));
        if let Some(taken) = names().filter(|name| layout.by_name.contains_key(name)).min() {
            return Err(self.error(span, format!("two members are called `{}`", self.text(taken))));
        }
        let index = layout.members.len();
        layout.by_name.extend(names().map(|name| (name, index)));
        Ok(())
    }

    fn bit_width(&mut self, width: &Expr, ty: Ty, named: bool) -> Checked<u32> {
        if !ty.is_integer() {
            return Err(
                self.error(width.span, format!("a bit-field must have an integer type, not `{}`", self.spell(ty)))
            );
        }
        let (least, (bits, _)) = (u32::from(named), self.integer_constant(width, "a bit-field's width")?);
        let allowed = u32::try_from(bits).ok().filter(|bits| (least..=ty.bits()).contains(bits));
        allowed.ok_or_else(|| {
            self.error(width.span, format!("this bit-field's width must be from {least} to {}", ty.bits()))
        })
    }

    /// Translates an `enum` specifier. As in gcc, the type is `unsigned` unless a value is negative, and is wider than
    /// an `int` if the values need that.
    pub(super) fn enumeration(&mut self, tagged: &Tagged<Enumerator>) -> Checked<Ty> {
        let ty = match self.earlier_tag(tagged, false) {
            Some(ty) if ty.is_enum() => self.types.current(ty),
            Some(other) => return Err(self.wrong_tag(other, tagged.span)),
            None => self.types.new_enumeration(tagged.tag, tagged.span),
        };
        if let Some(tag) = tagged.tag.filter(|&tag| tagged.body.is_some() || self.tags.get(tag).is_none()) {
            self.tags.bind(tag, ty);
        }
        let Some(enumerators) = &tagged.body else { return Ok(ty) };
        let earlier = self.types.enumeration(ty);
        if earlier.enumerators.is_some() {
            return Err(self.sources.clash(
                tagged.span,
                format!("`{}` is defined twice", self.spell(ty)),
                earlier.span,
            ));
        } else if enumerators.is_empty() {
            return Err(self.error(tagged.span, "an enumeration needs at least one name"));
        }
        let values = self.enumerators(enumerators);
        let sizes = if self.attributes(&tagged.attributes, Attributes::default())?.packed {
            &[1, 2, 4, 8][..]
        } else {
            &[4, 8]
        };
        let signed = values.iter().any(|&value| value < 0);
        let holds_all = |ty: &Ty| values.iter().all(|value| ty.range().contains(value));
        let Some(underlying) = sizes.iter().map(|&size| Ty::integer(size, signed)).find(holds_all) else {
            return Err(self.error(tagged.span, "no integer type holds all the values of this enumeration"));
        };
        let enumeration = self.types.enumeration_mut(ty);
        (enumeration.class, enumeration.span) = (underlying.class, tagged.span);
        enumeration.enumerators =
            Some(enumerators.iter().zip(&values).map(|(it, &value)| (it.name, value as i64)).collect());
        for (enumerator, value) in enumerators.iter().zip(values).filter(|(_, value)| !Ty::INT.range().contains(value))
        {
            self.ordinary.bind(enumerator.name, (Meaning::Enumerator(value, underlying), enumerator.span));
        }
        Ok(self.types.current(ty))
    }

    fn enumerators(&mut self, enumerators: &[Enumerator]) -> Vec<i128> {
        let (mut values, mut next) = (Vec::new(), (0, Ty::INT));
        for &Enumerator { name, span, ref value } in enumerators {
            let given = value.as_ref().and_then(|value| self.integer_constant(value, "an enumerator's value").ok());
            let (value, ty) = given.unwrap_or(next);
            let ty = if Ty::INT.range().contains(&value) { Ty::INT } else { ty };
            if !ty.range().contains(&value) {
                self.error(span, format!("this enumerator is too large for `{}`", self.spell(ty)));
            }
            _ = self.bind_new(name, Meaning::Enumerator(value, ty), span);
            values.push(value);
            next = (value + 1, ty);
        }
        values
    }
}
