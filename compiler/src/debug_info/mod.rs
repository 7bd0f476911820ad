//! Writes what `-g` adds to the assembly text: a description of types, functions and variables in DWARF 4, as one
//! compile unit. The description is a tree of *entries*:
//!
//! ```text
//! int twice(int n) {...}      compile_unit
//!                               base_type "int"
//!                               subprogram "twice", with the range of its code
//!                                 formal_parameter "n", of type "int", at frame address - 4
//! ```
//!
//! The assembler makes the rest of what a debugger needs: the line table from `.loc`, and the frames from `.cfi_*`.

mod entries;
mod scopes;
mod types;

use std::collections::BTreeMap;

use gimli::constants::*;
use mipskit_isa::Reg;
use mipskit_sort::{CollectByInsertion, StableSort};

use self::entries::{Attribute, Entries, Value};
use crate::mips::abi::{Content, Record, RecordBase};
use crate::mips::text::{Assembly, Extent, Name};
use crate::program::{Attributes, Globals, Linkage, Location, Role, SourceType, SymbolId, TypeId};

/// A function whose code has been written.
pub struct Function<'a> {
    pub attributes: &'a Attributes,
    pub record: &'a Record,
    /// This is true if each variable's value is in its field of the record at every statement, which optimised code
    /// does not ensure.
    pub keeps_variables: bool,
    /// A debugger can call the function, and find its result, only if it follows o32.
    pub is_o32: bool,
}

/// A name with a type and an address.
struct Variable<'a> {
    name: &'a str,
    ty: TypeId,
    declared: Location,
    /// The last line on which the name is in scope.
    last_line: u32,
    place: Value<'a>,
}

/// Writes the description, after all the code. It does nothing unless `out` has recorded where the code lies, which it
/// does under `-g`.
pub fn write<'a>(out: &mut Assembly, functions: impl Iterator<Item = Function<'a>>) {
    let (globals, extents) = (out.globals, out.take_extents());
    let Some(first) = extents.iter().map(|extent| extent.start).find(|start| start.is_known()) else { return };
    let mut entries = Entries::begin(out);
    let code = entries.ranges(extents.iter().map(|extent| (extent.first_label(), extent.end_label)));
    entries.open(
        DW_TAG_compile_unit,
        [
            (DW_AT_producer, Value::Text("mipskit")),
            (DW_AT_language, Value::Number(DW_LANG_C99.0.into())),
            (DW_AT_name, Value::Text(&globals.files[first.file])),
            (DW_AT_low_pc, Value::Address("0".into())),
            (DW_AT_ranges, code),
            (DW_AT_stmt_list, Value::LineTable),
        ],
    );
    let functions: Vec<_> = functions.collect();
    let kept = functions.iter().filter(|function| function.keeps_variables);
    let lengths = kept.flat_map(|function| variables_in(function.record, Role::ArrayLength));
    let mut lengths: BTreeMap<_, _> =
        lengths.map(|length| (length.ty, Value::Loaded(Box::new(length.place)))).collect_by_insertion();
    globals.types.iter().for_each(|(id, ty)| types::write(&mut entries, id, ty, lengths.remove(&id)));
    // A function's body comes after its entry stub, so the body is the extent that stays in the map.
    let bodies: BTreeMap<SymbolId, &Extent> =
        extents.iter().map(|extent| (extent.function, extent)).collect_by_insertion();
    let mut statics = Statics::new(globals);
    for function in functions {
        write_function(&mut entries, globals, &function, bodies[&function.record.function], &mut statics);
    }
    for (symbol, variable) in statics.at_file_scope() {
        let external = (globals.symbols[symbol].linkage != Linkage::Internal).then_some((DW_AT_external, Value::True));
        entries.leaf(DW_TAG_variable, variable.attributes().chain(external));
    }
    entries.close();
    entries.finish();
}

fn write_function(
    entries: &mut Entries,
    globals: &Globals,
    function: &Function,
    extent: &Extent,
    statics: &mut Statics,
) {
    let symbol = &globals.symbols[extent.function];
    let attributes = [
        (DW_AT_name, Value::Text(function.attributes.source_name.as_deref().unwrap_or(symbol.name()))),
        (DW_AT_prototyped, Value::True),
        (DW_AT_low_pc, Value::Address(extent.first_label().to_string())),
        (DW_AT_high_pc, Value::Distance(extent.first_label(), extent.end_label)),
        (DW_AT_frame_base, Value::FrameAddress),
    ];
    let external = (symbol.linkage != Linkage::Internal).then_some((DW_AT_external, Value::True));
    let result = types::reference(result_type(globals, function.attributes.source_type));
    let convention = (!function.is_o32).then_some((DW_AT_calling_convention, Value::Number(DW_CC_nocall.0.into())));
    entries.open(
        DW_TAG_subprogram,
        attributes.into_iter().chain(convention).chain(external).chain(result).chain(declared_at(extent.start)),
    );
    let in_record = |role| if function.keeps_variables { variables_in(function.record, role) } else { Vec::new() };
    in_record(Role::Parameter).iter().for_each(|it| entries.leaf(DW_TAG_formal_parameter, it.attributes()));
    statics.within(extent).for_each(|variable| entries.leaf(DW_TAG_variable, variable.attributes()));
    let mut locals = in_record(Role::Local);
    for array in locals.iter_mut().filter(|local| has_variable_size(globals, local.ty)) {
        array.place = Value::Loaded(Box::new(array.place.clone()));
    }
    scopes::write(entries, extent, &locals);
    entries.close();
}

/// Returns the record's variables that have this role, in the order of the source.
fn variables_in(record: &Record, role: Role) -> Vec<Variable<'_>> {
    let mut variables = Vec::new();
    for field in &record.fields {
        let Content::Variable(whole) = &field.content else { continue };
        let parts = whole.parts.iter().map(|(offset, part)| (*offset, part));
        for (offset, variable) in [(0, whole)].into_iter().chain(parts).filter(|(_, variable)| variable.role == role) {
            let place = match field.align {
                1 => place_in(record, field.offset + offset),
                align => Value::Within { place: Box::new(place_in(record, field.offset)), align, offset },
            };
            let (described, declared) = (variable.name.as_deref().zip(variable.source_type), variable.declared);
            variables.extend(described.map(|(name, ty)| Variable {
                name,
                ty,
                declared,
                last_line: variable.last_line,
                place,
            }));
        }
    }
    variables.stable_sort_by_key(|variable| (variable.declared.line, variable.declared.column));
    variables
}

/// Returns true for a type whose size is not fixed. The record holds only the address of such a variable.
fn has_variable_size(globals: &Globals, ty: TypeId) -> bool {
    match globals.types[ty] {
        SourceType::VariableArray { .. } | SourceType::Array { length: None, .. } => true,
        SourceType::Array { element: inner, .. }
        | SourceType::Typedef { target: Some(inner), .. }
        | SourceType::Const(Some(inner))
        | SourceType::Volatile(Some(inner)) => has_variable_size(globals, inner),
        _ => false,
    }
}

fn result_type(globals: &Globals, function: Option<TypeId>) -> Option<TypeId> {
    match globals.types[function?] {
        SourceType::Function { result, .. } => result,
        SourceType::Typedef { target, .. } => result_type(globals, target),
        _ => None,
    }
}

fn place_in<'a>(record: &Record, offset: i32) -> Value<'a> {
    match &record.base {
        // `$sp` moves in the prologue and the epilogue, whereas the frame's address does not.
        RecordBase::Register(Reg::SP) => Value::InFrame(offset - record.entry_offset),
        RecordBase::Register(register) => Value::AtRegister(*register, offset),
        RecordBase::Static(label) => Value::AtAddress(format!("{label}{offset:+}")),
    }
}

fn declared_at<'a>(location: Location) -> impl Iterator<Item = Attribute<'a>> {
    let numbers = [(DW_AT_decl_file, location.file.0 + 1), (DW_AT_decl_line, location.line)];
    numbers.into_iter().filter(move |_| location.is_known()).map(|(name, number)| (name, Value::Number(number.into())))
}

impl<'a> Variable<'a> {
    fn attributes(&self) -> impl Iterator<Item = Attribute<'a>> + use<'a> {
        let own = [
            (DW_AT_name, Value::Text(self.name)),
            (DW_AT_type, Value::Type(self.ty)),
            (DW_AT_location, self.place.clone()),
        ];
        own.into_iter().chain(declared_at(self.declared))
    }
}

/// The variables with static storage, in the order of the source.
struct Statics<'a> {
    all: Vec<Static<'a>>,
}

struct Static<'a> {
    symbol: SymbolId,
    variable: Variable<'a>,
    /// The symbol is named `function.name`, or `name.N` because another symbol had the name first.
    is_renamed: bool,
    is_in_function: bool,
}

impl<'a> Statics<'a> {
    fn new(globals: &'a Globals) -> Self {
        let described = globals.data.iter().filter_map(|data| {
            let symbol = &globals.symbols[data.symbol];
            let name = symbol.name().rsplit('.').find(|part| part.parse::<u32>().is_err())?;
            let place = Value::AtAddress(Name::of(globals, data.symbol).to_string());
            let variable = Variable { name, ty: data.source_type?, declared: symbol.defined?, last_line: 0, place };
            Some(Static { symbol: data.symbol, variable, is_renamed: name != symbol.name(), is_in_function: false })
        });
        let mut all: Vec<_> = described.collect();
        all.stable_sort_by_key(|it| (it.variable.declared.file, it.variable.declared.line));
        Self { all }
    }

    /// Returns the static variables that are declared on the lines of a function.
    fn within(&mut self, extent: &Extent) -> impl Iterator<Item = &Variable<'a>> {
        let before = |line| {
            self.all.partition_point(|it| {
                (it.variable.declared.file, it.variable.declared.line) < (extent.start.file, line)
            })
        };
        let inside = before(extent.start.line)..before(extent.last_line() + 1);
        self.all[inside].iter_mut().map(|it| {
            it.is_in_function = true;
            &it.variable
        })
    }

    /// Returns the variables to describe at file scope. MinCaml's globals are declared in `main`, so a function's own
    /// statics are included too, unless that could hide another variable.
    fn at_file_scope(&self) -> impl Iterator<Item = (SymbolId, &Variable<'a>)> {
        self.all.iter().filter(|it| !(it.is_in_function && it.is_renamed)).map(|it| (it.symbol, &it.variable))
    }
}
