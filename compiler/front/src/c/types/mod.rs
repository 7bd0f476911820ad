//! C's types (C11 6.2.5), with the sizes of o32.
//!
//! A [`Ty`] is a small value that answers the common questions by itself. The details, such as what a pointer points at
//! and which members a structure has, are in the file's [`Types`].

mod compatible;
mod layout;
mod spell;

use std::ops::{BitOr, BitOrAssign, RangeInclusive};
use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use layout::{Layout, Member, Placement};

use super::names::Name;
use super::source::Span;
use crate::options::CDialect;
use crate::program::TypeId;
use crate::scalar::{Type, Value, Width};
use crate::tree::LocalId;

/// The kind of a type. The arithmetic types are listed in the order in which the usual arithmetic conversions prefer
/// them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    Void,
    Bool,
    Char,
    /// Plain `char` under `-funsigned-char`.
    CharWithoutSign,
    SignedChar,
    UnsignedChar,
    Short,
    UnsignedShort,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    LongLong,
    UnsignedLongLong,
    Float,
    Double,
    LongDouble,
    Pointer,
    Array,
    Function,
    Record,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Qualifiers(u8);

impl Qualifiers {
    pub const NONE: Self = Self(0);
    pub const CONST: Self = Self(1);
    pub const VOLATILE: Self = Self(2);
    pub const RESTRICT: Self = Self(4);
    pub const ATOMIC: Self = Self(8);

    pub fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn keywords<'a>(self) -> impl Iterator<Item = &'a str> {
        let all = [
            (Self::CONST, "const"),
            (Self::VOLATILE, "volatile"),
            (Self::RESTRICT, "restrict"),
            (Self::ATOMIC, "_Atomic"),
        ];
        all.into_iter().filter(move |&(qualifier, _)| self.contains(qualifier)).map(|(_, keyword)| keyword)
    }
}

impl BitOr for Qualifiers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Qualifiers {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub class: Class,
    /// An index into the table for the type's class. An integer type whose index is not 0 is an enumeration.
    index: u32,
    /// An array has the qualifiers of its elements.
    pub qualifiers: Qualifiers,
    /// The base-2 logarithm of the alignment that an attribute gave the type.
    pub alignment: Option<u8>,
    pub may_alias: bool,
    /// The typedef that the type was called by, for messages and the debugger. It counts from 1, and 0 means none.
    typedef: u32,
}

impl Ty {
    pub const VOID: Self = Self::of(Class::Void);
    pub const BOOL: Self = Self::of(Class::Bool);
    pub const CHAR: Self = Self::of(Class::Char);
    pub const SIGNED_CHAR: Self = Self::of(Class::SignedChar);
    pub const UNSIGNED_CHAR: Self = Self::of(Class::UnsignedChar);
    pub const SHORT: Self = Self::of(Class::Short);
    pub const UNSIGNED_SHORT: Self = Self::of(Class::UnsignedShort);
    pub const INT: Self = Self::of(Class::Int);
    pub const UNSIGNED: Self = Self::of(Class::Unsigned);
    pub const LONG: Self = Self::of(Class::Long);
    pub const UNSIGNED_LONG: Self = Self::of(Class::UnsignedLong);
    pub const LONG_LONG: Self = Self::of(Class::LongLong);
    pub const UNSIGNED_LONG_LONG: Self = Self::of(Class::UnsignedLongLong);
    pub const FLOAT: Self = Self::of(Class::Float);
    pub const DOUBLE: Self = Self::of(Class::Double);
    pub const LONG_DOUBLE: Self = Self::of(Class::LongDouble);
    /// These are the first three derived types of every table.
    pub const VOID_POINTER: Self = Self::of(Class::Pointer);
    pub const CONST_VOID_POINTER: Self = Self { index: 1, ..Self::VOID_POINTER };
    pub const CHAR_POINTER: Self = Self { index: 2, ..Self::VOID_POINTER };
    pub const SIZE: Self = Self::UNSIGNED;

    pub const fn of(class: Class) -> Self {
        Self { class, index: 0, qualifiers: Qualifiers::NONE, alignment: None, may_alias: false, typedef: 0 }
    }

    pub fn plain_char(dialect: &CDialect) -> Self {
        Self::of(if dialect.unsigned_char { Class::CharWithoutSign } else { Class::Char })
    }

    pub fn is_plain_char(self) -> bool {
        matches!(self.class, Class::Char | Class::CharWithoutSign)
    }

    /// Returns true if both are integer types that differ in nothing but their sign.
    pub fn differs_only_in_sign(self, other: Self) -> bool {
        let signed = |ty: Self| match ty.class {
            Class::CharWithoutSign | Class::SignedChar | Class::UnsignedChar => Class::Char,
            Class::UnsignedShort => Class::Short,
            Class::Unsigned => Class::Int,
            Class::UnsignedLong => Class::Long,
            Class::UnsignedLongLong => Class::LongLong,
            class => class,
        };
        self.is_integer() && signed(self) == signed(other)
    }

    /// Returns the integer type of `size` bytes.
    pub fn integer(size: u32, signed: bool) -> Self {
        let (if_signed, if_unsigned) = match size {
            1 => (Self::SIGNED_CHAR, Self::UNSIGNED_CHAR),
            2 => (Self::SHORT, Self::UNSIGNED_SHORT),
            4 => (Self::INT, Self::UNSIGNED),
            _ => (Self::LONG_LONG, Self::UNSIGNED_LONG_LONG),
        };
        if signed { if_signed } else { if_unsigned }
    }

    pub fn qualified(self, more: Qualifiers) -> Self {
        Self { qualifiers: self.qualifiers | more, ..self }
    }

    pub fn unqualified(self) -> Self {
        Self { qualifiers: Qualifiers::NONE, ..self }
    }

    pub fn is_const(self) -> bool {
        self.qualifiers.contains(Qualifiers::CONST)
    }

    /// An atomic type counts as volatile. With one thread, it needs only that each access happens, and in order.
    pub fn is_volatile(self) -> bool {
        self.qualifiers.contains(Qualifiers::VOLATILE) || self.qualifiers.contains(Qualifiers::ATOMIC)
    }

    pub fn is_void(self) -> bool {
        self.class == Class::Void
    }

    pub fn is_integer(self) -> bool {
        (Class::Bool..=Class::UnsignedLongLong).contains(&self.class)
    }

    pub fn is_enum(self) -> bool {
        self.is_integer() && self.index != 0
    }

    pub fn is_floating(self) -> bool {
        (Class::Float..=Class::LongDouble).contains(&self.class)
    }

    pub fn is_arithmetic(self) -> bool {
        self.is_integer() || self.is_floating()
    }

    pub fn is_pointer(self) -> bool {
        self.class == Class::Pointer
    }

    pub fn is_scalar(self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    pub fn is_array(self) -> bool {
        self.class == Class::Array
    }

    pub fn is_function(self) -> bool {
        self.class == Class::Function
    }

    pub fn is_record(self) -> bool {
        self.class == Class::Record
    }

    /// Floating types count as signed, and pointers as unsigned.
    pub fn is_signed(self) -> bool {
        use Class::*;
        matches!(self.class, Char | SignedChar | Short | Int | Long | LongLong | Float | Double | LongDouble)
    }

    /// Returns how a scalar is stored in memory. Any other type is handled by its address, which is a word.
    pub fn width(self) -> Width {
        match self.class {
            Class::Char | Class::SignedChar => Width::I8,
            Class::Bool | Class::CharWithoutSign | Class::UnsignedChar => Width::U8,
            Class::Short => Width::I16,
            Class::UnsignedShort => Width::U16,
            Class::LongLong | Class::UnsignedLongLong => Width::I64,
            Class::Float => Width::F32,
            Class::Double | Class::LongDouble => Width::F64,
            _ => Width::I32,
        }
    }

    pub fn scalar(self) -> Type {
        self.width().ty()
    }

    /// Returns the number of bits in an integer's value, including the sign.
    pub fn bits(self) -> u32 {
        if self.class == Class::Bool { 1 } else { self.width().size() * 8 }
    }

    pub fn range(self) -> RangeInclusive<i128> {
        let count = 1 << self.bits();
        if self.is_signed() { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
    }

    /// Returns the number that the bits of an integer or a pointer stand for.
    pub fn number(self, value: Value) -> i128 {
        value.as_integer().filter(|_| self.is_signed()).map_or(value.bits().into(), i128::from)
    }

    /// Returns the type after the integer promotions (C11 6.3.1.1).
    pub fn promoted(self) -> Self {
        if self.is_integer() { Self::of(self.class.max(Class::Int)) } else { self.unqualified() }
    }

    /// Returns the type after the default argument promotions (C11 6.5.2.2p6).
    pub fn as_argument(self) -> Self {
        if self.class == Class::Float { Self::DOUBLE } else { self.promoted() }
    }

    /// Returns the common type of the usual arithmetic conversions (C11 6.3.1.8).
    pub fn common(self, other: Self) -> Self {
        let classes = [self.promoted().class, other.promoted().class];
        // A `long` is no wider than an `unsigned`, so it cannot hold every `unsigned` value.
        let mixed = classes.contains(&Class::Long) && classes.contains(&Class::Unsigned);
        Self::of(if mixed { Class::UnsignedLong } else { classes[0].max(classes[1]) })
    }
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(u32),
    Unknown,
    /// The length is in a local of the function at this depth of nesting.
    Variable {
        depth: usize,
        local: LocalId,
    },
    /// The length is variable, but stands in a prototype, where it is never evaluated.
    Unspecified,
}

#[derive(Clone)]
pub struct FunctionType {
    pub result: Ty,
    /// A function without a prototype has `None`.
    pub parameters: Option<Vec<Ty>>,
    pub variadic: bool,
}

struct Derived {
    /// The type that this one points at, holds or returns.
    target: Ty,
    length: Length,
    function: Option<Rc<FunctionType>>,
    /// The number of pointers, arrays and functions that it takes to write the type.
    parts: u32,
    variably_modified: bool,
}

/// A structure or a union.
pub struct Record {
    pub tag: Option<Name>,
    pub union: bool,
    pub span: Span,
    /// This id tells the record from those of every other file.
    pub id: TypeId,
    pub being_defined: bool,
    pub layout: Option<Rc<Layout>>,
    pub lanes: Option<Lanes>,
}

/// The shape of a complex number or a vector. Such a value is stored, copied and passed as a structure that holds an
/// array of its elements, which are called *lanes*.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lanes {
    pub element: Ty,
    pub count: u32,
    pub is_complex: bool,
}

pub struct Enumeration {
    pub tag: Option<Name>,
    pub span: Span,
    pub class: Class,
    pub enumerators: Option<Vec<(Name, i64)>>,
}

pub struct Types {
    derived: Vec<Derived>,
    pointers: FxHashMap<Ty, Ty>,
    records: Vec<Record>,
    pub with_lanes: FxHashMap<Lanes, Ty>,
    enumerations: Vec<Enumeration>,
    typedefs: Vec<(Name, Ty)>,
}

impl Types {
    pub fn new(dialect: &CDialect) -> Self {
        let (derived, records, with_lanes, enumerations, typedefs) = Default::default();
        let mut types = Self { derived, pointers: FxHashMap::default(), records, with_lanes, enumerations, typedefs };
        for target in [Ty::VOID, Ty::VOID.qualified(Qualifiers::CONST), Ty::plain_char(dialect)] {
            types.pointer_to(target);
        }
        types
    }

    pub fn pointer_to(&mut self, target: Ty) -> Ty {
        if let Some(&pointer) = self.pointers.get(&target) {
            return pointer;
        }
        let pointer = self.derive(Class::Pointer, target, Length::Unknown, None);
        self.pointers.insert(target, pointer);
        pointer
    }

    pub fn array_of(&mut self, element: Ty, length: Length) -> Ty {
        self.derive(Class::Array, element.unqualified(), length, None).qualified(element.qualifiers)
    }

    pub fn function_type(&mut self, function: FunctionType) -> Ty {
        self.derive(Class::Function, function.result, Length::Unknown, Some(Rc::new(function)))
    }

    fn derive(&mut self, class: Class, target: Ty, length: Length, function: Option<Rc<FunctionType>>) -> Ty {
        let parameters = function.iter().flat_map(|function| function.parameters.iter().flatten());
        let parts = parameters.fold(self.parts(target) + 1, |parts, &ty| parts.saturating_add(self.parts(ty)));
        let variably_modified =
            matches!(length, Length::Variable { .. } | Length::Unspecified) || self.is_variably_modified(target);
        self.derived.push(Derived { target, length, function, parts, variably_modified });
        Ty { index: self.derived.len() as u32 - 1, ..Ty::of(class) }
    }

    pub fn new_record(&mut self, record: Record) -> Ty {
        self.records.push(record);
        Ty { index: self.records.len() as u32 - 1, ..Ty::of(Class::Record) }
    }

    pub fn new_enumeration(&mut self, tag: Option<Name>, span: Span) -> Ty {
        self.enumerations.push(Enumeration { tag, span, class: Class::Unsigned, enumerators: None });
        Ty { index: self.enumerations.len() as u32, ..Ty::UNSIGNED }
    }

    /// Records a typedef, and returns the same type under its new name.
    pub fn named(&mut self, name: Name, ty: Ty) -> Ty {
        self.typedefs.push((name, ty));
        Ty { typedef: self.typedefs.len() as u32, ..ty }
    }

    /// Returns the typedef name that the type was called by, and the type that the name stands for.
    pub fn typedef(&self, ty: Ty) -> Option<(Name, Ty)> {
        Some(self.typedefs[(ty.typedef as usize).checked_sub(1)?])
    }

    fn derivation(&self, ty: Ty) -> Option<&Derived> {
        (Class::Pointer..=Class::Function).contains(&ty.class).then(|| &self.derived[ty.index as usize])
    }

    pub fn parts(&self, ty: Ty) -> u32 {
        self.derivation(ty).map_or(0, |derived| derived.parts)
    }

    pub fn is_variably_modified(&self, ty: Ty) -> bool {
        self.derivation(ty).is_some_and(|derived| derived.variably_modified)
    }

    /// Returns the type that a pointer points at, an array holds or a function returns.
    pub fn target(&self, ty: Ty) -> Ty {
        let target = self.current(self.derived[ty.index as usize].target);
        if ty.is_array() { target.qualified(ty.qualifiers) } else { target }
    }

    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        ty.is_pointer().then(|| self.target(ty))
    }

    /// Brings an enumeration type up to date. It may have been named before its values showed which integer type it
    /// needs.
    pub fn current(&self, ty: Ty) -> Ty {
        if ty.is_enum() { Ty { class: self.enumeration(ty).class, ..ty } } else { ty }
    }

    pub fn length(&self, array: Ty) -> Length {
        self.derived[array.index as usize].length
    }

    pub fn function(&self, ty: Ty) -> Rc<FunctionType> {
        self.derived[ty.index as usize].function.clone().expect("a function type")
    }

    pub fn record(&self, ty: Ty) -> &Record {
        &self.records[ty.index as usize]
    }

    pub fn record_mut(&mut self, ty: Ty) -> &mut Record {
        &mut self.records[ty.index as usize]
    }

    pub fn records(&self) -> impl Iterator<Item = Ty> {
        (0..self.records.len() as u32).map(|index| Ty { index, ..Ty::of(Class::Record) })
    }

    /// Returns the layout of a structure or union that has been defined.
    pub fn layout(&self, ty: Ty) -> Option<&Rc<Layout>> {
        if ty.is_record() { self.record(ty).layout.as_ref() } else { None }
    }

    pub fn lanes(&self, ty: Ty) -> Option<Lanes> {
        if ty.is_record() { self.record(ty).lanes } else { None }
    }

    /// Returns the type of the two parts of a complex type.
    pub fn complex_part(&self, ty: Ty) -> Option<Ty> {
        self.lanes(ty).filter(|lanes| lanes.is_complex).map(|lanes| lanes.element)
    }

    pub fn vector(&self, ty: Ty) -> Option<Lanes> {
        self.lanes(ty).filter(|lanes| !lanes.is_complex)
    }

    pub fn enumeration(&self, ty: Ty) -> &Enumeration {
        &self.enumerations[ty.index as usize - 1]
    }

    pub fn enumeration_mut(&mut self, ty: Ty) -> &mut Enumeration {
        &mut self.enumerations[ty.index as usize - 1]
    }

    /// Returns the size in bytes, if it is known at compile time.
    pub fn size(&self, ty: Ty) -> Option<u32> {
        match ty.class {
            Class::Void | Class::Function => None,
            Class::Record => self.layout(ty).map(|layout| layout.size),
            Class::Array => match self.length(ty) {
                Length::Fixed(length) => self.size(self.target(ty))?.checked_mul(length),
                _ => None,
            },
            _ if ty.is_enum() && self.enumeration(ty).enumerators.is_none() => None,
            _ => Some(ty.width().size()),
        }
    }

    /// Returns true for an object type that has a size, even if that is known only at run time.
    pub fn is_complete(&self, ty: Ty) -> bool {
        if ty.is_array() { self.length(ty) != Length::Unknown } else { self.size(ty).is_some() }
    }

    pub fn align(&self, ty: Ty) -> u32 {
        match ty.class {
            _ if let Some(logarithm) = ty.alignment => 1 << logarithm,
            Class::Void => 1,
            Class::Array => self.align(self.target(ty)),
            Class::Record => self.layout(ty).map_or(1, |layout| {
                // gcc aligns an atomic structure like the integer of its size.
                let is_whole = ty.qualifiers.contains(Qualifiers::ATOMIC) && matches!(layout.size, 2 | 4 | 8);
                layout.align.max(if is_whole { layout.size } else { 1 })
            }),
            _ => ty.width().size(),
        }
    }

    /// Returns the element type of an array of any number of dimensions, and any other type unchanged.
    pub fn innermost(&self, mut ty: Ty) -> Ty {
        while ty.is_array() {
            ty = self.target(ty);
        }
        ty
    }

    /// Returns true if the type, or any part of it, is `const`.
    pub fn has_const(&self, ty: Ty) -> bool {
        ty.is_const() || self.layout(self.innermost(ty)).is_some_and(|layout| layout.has_const)
    }
}
