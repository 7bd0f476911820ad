//! Checks the abstract syntax against C's rules and turns it into the tree, in one walk. The tree spells out what C
//! leaves implicit:
//!
//! ```text
//! short *p; double d;
//! d = p[1] + 1;          d = convert_to_f64(load_i16(p + 2) + 1)
//! ```
//!
//! The files follow the clauses of the standard: [`convert`] is 6.3, [`expression`], [`operator`], [`assign`] and
//! [`call`] are 6.5, [`constant`] is 6.6, [`declaration`], [`declarator`], [`tag`] and [`initializer`] are 6.7,
//! [`statement`] and [`jump`] are 6.8, and [`function`] and [`unit`] are 6.9. An expression becomes an
//! [`operand::Operand`], which is a piece of tree together with the C type that the tree no longer knows.

mod asm;
mod assign;
mod attribute;
mod bit_field;
mod builtin;
mod call;
mod complex;
mod constant;
mod convert;
mod declaration;
mod declarator;
mod describe;
mod expression;
mod format;
mod function;
mod image;
mod initializer;
mod jump;
mod lanes;
mod linkage;
mod operand;
mod operator;
mod statement;
mod tag;
mod unit;
mod vector;
mod warnings;

use std::borrow::Cow;

use mipskit_diagnostics::{Diagnostic, Files};
use rustc_hash::FxHashMap;

pub use attribute::is_known_attribute;
pub use builtin::is_builtin;

use super::library::Library;
use super::names::{Name, Names, Scoped};
use super::source::{Reported, Sources, Span};
use super::types::{Ty, Types};
use crate::ids::Table;
use crate::options::{Backend, CDialect, Level, Options};
use crate::program::{FileId, Location, TypeId};
use crate::tree::{LabelId, LocalId, Program};
use function::Body;
use linkage::{Entity, EntityId};
use unit::Unit;

/// What an ordinary identifier stands for.
#[derive(Clone, Copy)]
enum Meaning {
    Typedef(Ty),
    Enumerator(i128, Ty),
    Automatic(Automatic),
    /// A function, or an object with static storage.
    Entity(EntityId),
    /// The name's declaration had an error, so its uses are not reported.
    Invalid,
}

/// A variable that lives in a function's frame.
#[derive(Clone, Copy)]
struct Automatic {
    ty: Ty,
    /// The number of functions that enclose the variable.
    depth: usize,
    local: LocalId,
    storage: AutomaticStorage,
    /// The alignment that the variable really has, which may exceed the declared one.
    align: u32,
    declared_align: u32,
    register: bool,
}

/// How an automatic variable is reached from its local.
#[derive(Clone, Copy, PartialEq, Eq)]
enum AutomaticStorage {
    Directly,
    /// The variable is a parameter that was written as an array.
    AsPointer,
    /// The local holds the address of a variable-length array.
    Elsewhere,
    /// The local has room to spare and its address is rounded up, since the stack is less aligned than the variable.
    Realigned,
    /// The variable is a parameter of a prototype, and has no local.
    Nowhere,
}

pub struct Translator<'a> {
    program: &'a mut Program,
    names: &'a Names,
    sources: &'a Sources,
    options: &'a Options,
    dialect: &'a CDialect,
    library: Library<'a>,
    types: Types,
    ordinary: Scoped<(Meaning, Span)>,
    tags: Scoped<Ty>,
    /// The labels that `__label__` declared, each with the nesting depth of its function.
    local_labels: Scoped<(usize, LabelId)>,
    entities: Table<EntityId, Entity>,
    /// The entities with linkage, even where their names are out of scope.
    linked: FxHashMap<Name, EntityId>,
    /// The current function. Outside any function it is a dummy, which takes the temporaries of expressions that never
    /// run.
    body: Body,
    enclosing: Vec<Body>,
    unit: Unit,
    /// Counts calls, assignments and other side effects. An expression has none if it leaves this count unchanged.
    effects: u32,
    /// The number of values that range designators have made so far.
    repeated_values: u64,
    /// The places where the library's headers declare typedefs that a program may declare differently.
    replaceable_typedefs: Vec<Span>,
    in_prototype: bool,
    in_static_initializer: bool,
    file_ids: Vec<Option<FileId>>,
    described: FxHashMap<Ty, Option<TypeId>>,
}

impl<'a> Translator<'a> {
    pub fn new(
        program: &'a mut Program,
        names: &'a Names,
        sources: &'a Sources,
        options: &'a Options,
        dialect: &'a CDialect,
        files: &'a dyn Files,
    ) -> Self {
        Self {
            program,
            names,
            sources,
            options,
            dialect,
            library: Library::new(files),
            types: Types::new(dialect),
            ordinary: Scoped::default(),
            tags: Scoped::default(),
            local_labels: Scoped::default(),
            entities: Table::new(),
            linked: FxHashMap::default(),
            body: Body::default(),
            enclosing: Vec::new(),
            unit: Unit::default(),
            effects: 0,
            repeated_values: 0,
            replaceable_typedefs: Vec::new(),
            in_prototype: false,
            in_static_initializer: false,
            file_ids: Vec::new(),
            described: FxHashMap::default(),
        }
    }

    /// Returns true if constants may be folded. Otherwise the code is meant to be read beside its source, and `7 + 5`
    /// stays a sum.
    fn optimising(&self) -> bool {
        self.options.level > Level::O0 && self.options.backend == Backend::Registers
    }

    fn depth(&self) -> usize {
        self.enclosing.len()
    }

    fn scoped<T>(&mut self, translate: impl FnOnce(&mut Self) -> T) -> T {
        self.ordinary.enter();
        self.tags.enter();
        let translated = translate(self);
        self.tags.leave();
        self.ordinary.leave();
        translated
    }

    fn meaning(&self, name: Name) -> Option<Meaning> {
        self.ordinary.get(name).map(|(meaning, _)| meaning)
    }

    fn location(&mut self, span: Span) -> Location {
        let position = self.sources.position(span.start);
        if self.file_ids.len() <= position.file {
            self.file_ids.resize(position.file + 1, None);
        }
        let new = || self.program.globals.file(self.sources.file_name(position.file));
        let file = *self.file_ids[position.file].get_or_insert_with(new);
        Location { file, line: position.line, column: position.column }
    }

    fn text(&self, name: Name) -> Cow<'a, str> {
        self.names.text(name)
    }

    fn spell(&self, ty: Ty) -> String {
        self.types.spell(ty, self.names)
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Reported {
        self.sources.error(span, message)
    }

    fn warn(&self, span: Span, message: impl Into<String>) {
        self.sources.warn(span, message);
    }

    fn warn_as(&self, flag: &'static str, span: Span, message: impl Into<String>) {
        self.sources.warn_as(flag, span, message);
    }

    /// Reports an unknown name, with the header or the spelling that was probably meant.
    fn unknown(&self, diagnostic: Diagnostic, name: Name, span: Span) -> Reported {
        if !self.sources.would_show(&diagnostic, span) {
            return Reported;
        }
        let help = self.library.advice(&self.text(name)).or_else(|| self.suggest(name, self.ordinary.visible_names()));
        self.sources.report(span, Diagnostic { help, ..diagnostic })
    }

    fn suggest(&self, name: Name, candidates: impl Iterator<Item = Name>) -> Option<String> {
        const MAX_COMPARED_BYTES: usize = 64;
        let text = self.text(name);
        let near = candidates.filter(|&other| other != name).map(|other| self.text(other));
        let near = near.filter(|other| other.len().abs_diff(text.len()) <= 2 && other.len() <= MAX_COMPARED_BYTES);
        let (distance, nearest) = near.map(|other| (strsim::osa_distance(&text, &other), other)).min()?;
        (distance * 3 <= text.len()).then(|| format!("did you mean `{nearest}`?"))
    }
}
