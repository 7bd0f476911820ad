//! The front end for C11, with GNU C's common extensions. `docs/c.md` describes the language that it takes.
//!
//! ```text
//! bytes ─ lexer ─ preprocess ─ tokens ─ parse ─ ast ─ translate ─ tree
//! ```
//!
//! The file is parsed and translated one declaration at a time. Each stage reports an error where it finds it, gives up
//! on that construct alone, and goes on.

mod ast;
mod lexer;
mod library;
mod limits;
mod names;
mod parse;
mod preprocess;
mod print;
mod source;
mod translate;
mod types;

use mipskit_diagnostics::{Diagnostic, Files};

use crate::options::Options;
use crate::tree::Program;
use names::Names;
use parse::Parser;
use preprocess::{Language, Preprocessed, preprocess};
use source::Sources;
use translate::Translator;

/// Adds a file's functions and data to `program`, which is of no use if there are errors.
pub fn translate(
    program: &mut Program,
    name: &str,
    source: &[u8],
    options: &Options,
    files: &dyn Files,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let file = File { name, source, options, files };
    file.translated(program, diagnostics, |translator| translator.finish());
}

/// The syntax tree of the declarations that are not in the library's headers.
pub fn ast_text(
    name: &str,
    source: &[u8],
    options: &Options,
    files: &dyn Files,
    diagnostics: &mut Vec<Diagnostic>,
) -> String {
    File { name, source, options, files }.preprocessed(Language::C, diagnostics, |tokens, names, sources| {
        print::outline(Parser::new(tokens, names, sources), names, sources)
    })
}

/// The size, alignment and padding of each structure and union that is not in the library's headers.
pub fn layout_text(
    name: &str,
    source: &[u8],
    options: &Options,
    files: &dyn Files,
    diagnostics: &mut Vec<Diagnostic>,
) -> String {
    let file = File { name, source, options, files };
    file.translated(&mut Program::default(), diagnostics, |translator| translator.layouts())
}

/// The text of a `.S` file, with its lines where they were.
pub fn preprocess_assembly(
    name: &str,
    source: &[u8],
    options: &Options,
    files: &dyn Files,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<u8> {
    File { name, source, options, files }.preprocessed(
        Language::Assembly,
        diagnostics,
        |preprocessed, names, sources| preprocess::assembly_text(&preprocessed.tokens, names, sources),
    )
}

#[derive(Clone, Copy)]
struct File<'a> {
    name: &'a str,
    source: &'a [u8],
    options: &'a Options,
    files: &'a dyn Files,
}

impl File<'_> {
    fn preprocessed<T: Default>(
        self,
        language: Language,
        diagnostics: &mut Vec<Diagnostic>,
        then: impl FnOnce(Preprocessed, &Names, &Sources) -> T,
    ) -> T {
        let (mut names, mut sources) = (Names::default(), Sources::default());
        let tokens = preprocess((self.name, self.source), language, self.options, self.files, &mut names, &mut sources);
        let result = tokens.map(|tokens| then(tokens, &names, &sources)).unwrap_or_default();
        diagnostics.extend(sources.into_messages());
        result
    }

    fn translated<T: Default>(
        self,
        program: &mut Program,
        diagnostics: &mut Vec<Diagnostic>,
        then: impl FnOnce(Translator<'_>) -> T,
    ) -> T {
        self.preprocessed(Language::C, diagnostics, |tokens, names, sources| {
            let mut translator = Translator::new(program, names, sources, self.options, self.files);
            for declaration in Parser::new(tokens, names, sources) {
                translator.declaration(&declaration, &mut Vec::new());
            }
            then(translator)
        })
    }
}

/// As in "1 argument" and "2 arguments".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
