//! The linker's messages, shown at the line of source or assembly that caused them.

use mipskit_diagnostics::{Diagnostic, Excerpt};

use super::{Linker, Origin, SectionId};
use crate::behaviour::Start;
use crate::notes::row_at;
use crate::object::{Definition, ObjectSymbol};
use crate::relocation::Relocation;
use crate::suggest::did_you_mean;
use crate::{Entry, Position};

const MAX_ERRORS: usize = 50;

impl Linker<'_> {
    /// Adds an error, and underlines `name` in each of its lines that has it.
    pub(super) fn report(&mut self, name: &str, describe: impl FnOnce(&Self) -> Diagnostic) {
        if self.errors.len() == MAX_ERRORS {
            self.errors.push(Diagnostic::error("more errors are not shown"));
        } else if self.errors.len() < MAX_ERRORS {
            let mut error = describe(self);
            error.load_lines(self.files);
            let noted = error.notes.iter_mut().filter_map(|note| note.excerpt.as_mut());
            error.excerpt.as_deref_mut().into_iter().chain(noted).for_each(|excerpt| underline(excerpt, name));
            self.errors.push(error);
        }
    }

    fn excerpt(&self, unit: usize, position: Position) -> Excerpt {
        let object = &self.units[unit].object;
        match object.files.get(position.file as usize).filter(|_| position.line != 0) {
            Some(file) => Excerpt::of_position(file, position.line, position.column),
            None => Excerpt::of_position(&object.name, 0, 0),
        }
    }

    /// Returns the line that made the byte at `offset`, preferring the compiler's source to the assembly.
    pub(super) fn excerpt_in(&self, id: SectionId, offset: u32) -> Excerpt {
        let notes = &self.section(id).notes;
        let row = row_at(&notes.source_lines, offset).or(row_at(&notes.assembly_lines, offset));
        self.excerpt(id.unit, row.map(|row| row.position).unwrap_or_default())
    }

    fn definition_excerpt(&self, (unit, symbol): (usize, &ObjectSymbol)) -> Excerpt {
        let compiled = match symbol.definition {
            Definition::InSection { section, offset } => {
                row_at(&self.objects[unit].sections[section as usize].notes.source_lines, offset)
            }
            _ => None,
        };
        self.excerpt(unit, compiled.map_or(symbol.position, |row| row.position))
    }

    pub(super) fn report_duplicate(&mut self, first: (usize, &ObjectSymbol), second: (usize, &ObjectSymbol)) {
        self.report(&first.1.name, |linker| {
            Diagnostic::error(format!("`{}` is defined twice", first.1.name))
                .at(linker.definition_excerpt(second))
                .note_at("the first definition is here", linker.definition_excerpt(first))
        });
    }

    pub(super) fn report_undefined(&mut self, id: SectionId, relocation: Relocation) {
        let name = self.units[id.unit].object.symbols[relocation.symbol as usize].name.clone();
        self.report(&name, |linker| {
            let error = Diagnostic::error(format!("undefined symbol `{name}`"));
            let error = match linker.units[id.unit].origin {
                Origin::Program => error.at(linker.excerpt_in(id, relocation.offset)),
                _ => error.note(format!("the C library needs it, in `{}`", linker.section(id).name)),
            };
            match linker.find_private(&name) {
                Some(private) => error
                    .note_at("this definition is private to its file", linker.definition_excerpt(private))
                    .help(format!("share it with `.globl {name}`; in C, leave out `static`")),
                None => Diagnostic { help: linker.suggest(&name, Some(id.unit)), ..error },
            }
        });
    }

    /// Suggests a name like `name`. Private names are taken only from `unit`, or from every file if it is `None`.
    fn suggest(&self, name: &str, unit: Option<usize>) -> Option<String> {
        let visible = self.objects.iter().enumerate().flat_map(|(index, object)| {
            let is_near = unit.is_none_or(|unit| unit == index);
            let defined = object.symbols.iter().filter(|symbol| symbol.definition != Definition::Undefined);
            defined.filter(move |symbol| is_near || symbol.is_exported()).map(|symbol| &*symbol.name)
        });
        did_you_mean(name, visible)
            .or_else(|| mipskit_isa::Reg::from_name(name).map(|register| format!("did you mean `{register}`?")))
            .or_else(|| {
                did_you_mean(name, self.library.exports.iter().map(|export| export.name).filter(|_| unit.is_some()))
            })
    }

    fn about_program(&self, message: String) -> Diagnostic {
        let excerpt =
            self.objects.iter().rfind(|object| object.archive.is_none()).map(|it| Excerpt::of_position(&it.name, 0, 0));
        Diagnostic { excerpt: excerpt.map(Box::new), ..Diagnostic::error(message) }
    }

    pub(super) fn report_missing_root(&mut self, name: &str) {
        let message = format!("the program has no `{name}`");
        self.report(name, |linker| Diagnostic { help: linker.suggest(name, None), ..linker.about_program(message) });
    }

    pub(super) fn report_no_start(&mut self, has_main: bool) {
        let start = self.dialect.behaviour().start;
        if has_main && start != Start::FirstInstruction {
            self.report_missing_root("__start");
        } else if start == Start::Library || self.options.entry == Entry::Library {
            self.report_missing_root("main");
        } else {
            self.report("", |linker| linker.about_program("the program has no instructions".into()));
        }
    }
}

/// Underlines `name` in the excerpt, preferring an occurrence at or after the excerpt's column.
fn underline(excerpt: &mut Excerpt, name: &str) {
    let Some(text) = excerpt.text.as_deref().filter(|_| !name.is_empty()) else { return };
    let in_name = |character: char| character.is_alphanumeric() || character == '_';
    let whole = text.match_indices(name).map(|(at, _)| at);
    let whole = whole.filter(|&at| !text[..at].ends_with(in_name) && !text[at + name.len()..].starts_with(in_name));
    let columns = whole.take(MAX_ERRORS).map(|at| text[..at].chars().count() as u32 + 1);
    if let Some(column) = columns.min_by_key(|&column| column < excerpt.column) {
        (excerpt.column, excerpt.length) = (column, name.chars().count() as u32);
    }
}
