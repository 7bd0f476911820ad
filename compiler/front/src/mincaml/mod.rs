//! The MinCaml front end, which translates source text to the [`tree`] (Sumii, *MinCaml: a simple and efficient
//! compiler for a minimal functional language*, 2005).
//!
//! The parser resolves names, so one syntax tree serves every step. Each later step computes a table about that tree:
//! the type of every expression, how each function reaches its free variables, and what is known about arrays.
//! `docs/mincaml.md` describes the language and its data, and the garbage collector is in
//! `compiler/runtime/library/mincaml`.

mod arrays;
mod builtins;
mod closures;
mod externals;
mod generate;
mod infer;
mod layout;
mod parser;
mod print;
mod syntax;
mod tokens;
mod types;

use mipskit_diagnostics::{Diagnostic, Excerpt};

use crate::options::Options;
use crate::program::Signature;
use crate::{LinkedText, tree};
use closures::Closures;
use externals::Foreign;
use infer::Typing;
use syntax::{Program, Span};

pub use layout::{ALLOCATE, HEADER_BYTES, RUN};

/// Adds the program in `text` to `output`, as `main` and its functions. `library` gives the signatures of the C
/// library's functions.
pub fn translate(
    output: &mut tree::Program,
    name: &str,
    text: &[u8],
    options: &Options,
    library: &dyn Fn(&str) -> Option<Signature>,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let source = Source { name, text };
    let foreign = Foreign { program: output, library, sight: options.sight };
    let translated = analyse(source, Some(foreign), diagnostics)
        .and_then(|(program, typing, closures)| generate::run(output, source, &program, &typing, &closures, options));
    diagnostics.extend(translated.err());
}

/// Returns the syntax tree as text, with one node on each line.
pub fn ast_text(name: &str, text: &[u8], diagnostics: &mut Vec<Diagnostic>) -> LinkedText {
    let shown = parser::parse(Source { name, text }, diagnostics).map(|program| print::syntax_tree(name, &program));
    shown.map_err(|error| diagnostics.push(error)).unwrap_or_default()
}

/// Returns the text of the program after closure conversion, with every function at the top level.
pub fn closures_text(name: &str, text: &[u8], diagnostics: &mut Vec<Diagnostic>) -> LinkedText {
    let shown = analyse(Source { name, text }, None, diagnostics)
        .map(|(program, typing, closures)| print::converted(name, &program, &typing, &closures));
    shown.map_err(|error| diagnostics.push(error)).unwrap_or_default()
}

fn analyse(
    source: Source,
    foreign: Option<Foreign>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(Program, Typing, Closures)> {
    let program = parser::parse(source, warnings)?;
    let typing = infer::run(source, &program, foreign)?;
    let closures = Closures::of(&program, &typing);
    Ok((program, typing, closures))
}

/// Each step stops at its first error, since what follows a wrong type or a missing `in` is mostly noise.
type Result<T> = std::result::Result<T, Diagnostic>;

#[derive(Clone, Copy)]
struct Source<'a> {
    name: &'a str,
    text: &'a [u8],
}

impl Source<'_> {
    fn excerpt(self, span: Span) -> Excerpt {
        Excerpt::of_span(self.name, self.text, span.start as usize..span.end as usize)
    }

    fn error(self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.excerpt(span))
    }
}
