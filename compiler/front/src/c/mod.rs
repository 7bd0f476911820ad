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

use crate::LinkedText;
use crate::options::Options;
use crate::program::Signature;
use crate::tree::Program;
use names::Names;
use parse::Parser;
use preprocess::{Tokens, preprocess};
use source::Sources;
use translate::Translator;

pub use preprocess::{Dependency, Form, Preprocessed};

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

/// Shows the syntax tree of the declarations that are not in the library's headers.
pub fn ast_text(
    name: &str,
    source: &[u8],
    options: &Options,
    files: &dyn Files,
    diagnostics: &mut Vec<Diagnostic>,
) -> LinkedText {
    File { name, source, options, files }.preprocessed(None, diagnostics, |tokens, names, sources| {
        print::outline(Parser::new(tokens, names, sources), names, sources)
    })
}

/// Shows the size, alignment and padding of each structure and union that is not in the library's headers.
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

/// Returns a function that finds the signature of any function that the library's headers declare.
pub fn library_signatures(files: &dyn Files) -> impl Fn(&str) -> Option<Signature> {
    let library = library::Library::new(files);
    move |name| library.prototype(name).map(|prototype| prototype.signature())
}

#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a str,
    pub source: &'a [u8],
    pub options: &'a Options,
    pub files: &'a dyn Files,
}

impl File<'_> {
    pub fn preprocess(self, form: Form, diagnostics: &mut Vec<Diagnostic>) -> Preprocessed {
        self.preprocessed(Some(form), diagnostics, |tokens, names, sources| Preprocessed {
            text: preprocess::text(&tokens, form, names, sources),
            dependencies: tokens.dependencies,
        })
    }

    fn preprocessed<T: Default>(
        self,
        form: Option<Form>,
        diagnostics: &mut Vec<Diagnostic>,
        then: impl FnOnce(Tokens, &Names, &Sources) -> T,
    ) -> T {
        let (mut names, mut sources) = (Names::default(), Sources::default());
        let tokens = preprocess(self, form, &mut names, &mut sources);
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
        self.preprocessed(None, diagnostics, |tokens, names, sources| {
            let dialect = tokens.dialect.clone();
            let mut translator = Translator::new(program, names, sources, self.options, &dialect, self.files);
            for declaration in Parser::new(tokens, names, sources) {
                translator.declaration(&declaration, &mut Vec::new());
            }
            then(translator)
        })
    }
}

/// Writes a count and its noun, as in "1 argument" and "2 arguments".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
