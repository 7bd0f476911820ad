//! The preprocessor (C11 6.10): a file and its headers become one list of tokens.
//!
//! Tokens come from a stack of open files, and directives are carried out as they are met. Before the files stands a
//! stack of *pending* tokens, onto which each macro's expansion is pushed to be scanned again; see [`expand`].

mod assembly;
mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod predefined;
mod text;

use std::path::PathBuf;
use std::rc::Rc;

use mipskit_diagnostics::{Diagnostic, Files};
use rustc_hash::{FxHashMap, FxHashSet};

pub use text::text;

use super::File;
use super::lexer::{Kind, Lexer, Token};
use super::limits::MAX_TOKENS;
use super::names::{Name, Names, word};
use super::source::{Checked, Reported, Sources, Span};
use crate::options::{CDialect, Options, Standard};
use define::Macro;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Language {
    C,
    Assembly,
}

/// What the preprocessor writes when it runs alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// C with line markers, as from `-E`.
    Marked,
    /// C without them, as from `-E -P`.
    Bare,
    /// The macros that are defined at the end, as from `-E -dM`.
    Macros,
    /// C that carries its own dialect, and means the same whatever flags it is later compiled with.
    Portable,
    /// The text of a `.S` file, with its lines where they were.
    Assembly,
}

#[derive(Clone, Debug, Default)]
pub struct Preprocessed {
    pub text: Vec<u8>,
    /// The files that were included, each once and in order. The library's headers are not files.
    pub dependencies: Vec<Dependency>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub path: String,
    /// The file was found through `-isystem`.
    pub is_system: bool,
}

#[derive(Default)]
pub struct Tokens {
    /// The tokens, of which the last is [`Kind::End`].
    pub tokens: Vec<Token>,
    /// Each change made by `#pragma pack`, after the index of the first token that it applies to.
    pub packing: Vec<(usize, Option<u32>)>,
    /// The text of each pragma that is for the compiler, after the index of the token that follows it.
    pub pragmas: Vec<(usize, String)>,
    pub dialect: CDialect,
    pub dependencies: Vec<Dependency>,
    /// For [`Form::Macros`], what follows `#define` for each macro.
    macros: Vec<String>,
}

struct OpenFile {
    lexer: Lexer,
    /// The file's path, or `None` for one of the library's headers.
    path: Option<PathBuf>,
    /// Where `#include_next` goes on in the list of folders.
    next_folder: usize,
    is_system: bool,
    at_line_start: bool,
    conditionals: Vec<Conditional>,
    name: String,
    /// How many tokens and directives have stood outside any conditional. An outermost `#else` counts too.
    outermost_items: usize,
    /// The macro that the latest outermost `#ifndef` asked about. If that conditional is the only item, it guards the
    /// whole file.
    guard: Option<Name>,
}

/// An `#if` whose `#endif` has not come yet.
struct Conditional {
    opened: Span,
    taken: bool,
    in_else: bool,
}

#[derive(Clone, Default)]
struct MacroSlot {
    definition: Option<Rc<Macro>>,
    /// The macro's expansion is being scanned.
    active: bool,
}

struct Preprocessor<'a> {
    names: &'a mut Names,
    sources: &'a mut Sources,
    options: &'a Options,
    files: &'a dyn Files,
    language: Language,
    /// The form of text that is wanted, or `None` if the tokens are for the parser.
    form: Option<Form>,
    included: FxHashSet<String>,
    open: Vec<OpenFile>,
    /// The tokens to read before any more from the files, with the next one last.
    pending: Vec<Token>,
    /// The macros, indexed by [`Name`].
    macros: Vec<MacroSlot>,
    pushed_macros: FxHashMap<Name, Vec<Option<Rc<Macro>>>>,
    /// The contents of the files that said `#pragma once`. A file has many names, but one content.
    included_once: FxHashSet<Rc<[u8]>>,
    /// The files that are empty while a macro is defined, and so need not be scanned again.
    guards: FxHashMap<String, Name>,
    pushed_packing: Vec<Option<u32>>,
    inclusions: usize,
    counter: u32,
    expansion_work: usize,
    argument_depth: usize,
    /// This is set after a missing header or a passed limit, when any further message would only mislead.
    stopped: bool,
    output: Tokens,
}

/// Preprocesses a file. Fails if the errors were such that the tokens are not worth parsing.
pub fn preprocess(
    File { name, source, options, files }: File<'_>,
    form: Option<Form>,
    names: &mut Names,
    sources: &mut Sources,
) -> Checked<Tokens> {
    let own_dialect = portable_dialect(source);
    let is_portable = own_dialect.is_some();
    // The warnings about portable text were given when it was made.
    sources.hides_warnings = is_portable;
    let mut preprocessor = Preprocessor {
        names,
        sources,
        options,
        files,
        language: if form == Some(Form::Assembly) { Language::Assembly } else { Language::C },
        form,
        included: FxHashSet::default(),
        open: Vec::new(),
        pending: Vec::new(),
        macros: Vec::new(),
        pushed_macros: FxHashMap::default(),
        included_once: FxHashSet::default(),
        guards: FxHashMap::default(),
        pushed_packing: Vec::new(),
        inclusions: 0,
        counter: 0,
        expansion_work: 0,
        argument_depth: 0,
        stopped: false,
        output: Tokens { dialect: own_dialect.unwrap_or_else(|| options.dialect.clone()), ..Tokens::default() },
    };
    preprocessor.open_file(name, source, Some(name.into()), 0, false);
    if !is_portable {
        preprocessor.predefine();
    }
    preprocessor.run()
}

fn portable_dialect(source: &[u8]) -> Option<CDialect> {
    let flags = source.strip_prefix(text::PORTABLE.as_bytes())?.split(|&byte| byte == b'\n').next()?;
    let mut dialect = CDialect::default();
    String::from_utf8_lossy(flags).split_whitespace().all(|flag| dialect.set(flag)).then_some(dialect)
}

impl Preprocessor<'_> {
    fn run(mut self) -> Checked<Tokens> {
        loop {
            let token = self.next_expanded();
            if token.kind == Kind::End {
                let last = self.output.tokens.last().map_or(Span::default(), |last| last.span);
                self.output.tokens.push(Token::end(last));
                return if self.stopped { Err(Reported) } else { Ok(self.finish()) };
            } else if token.name == word::PRAGMA {
                self.pragma_operator(token);
            } else if token.name == word::EXTENSION {
                // `__extension__` only silences warnings that we never give.
            } else if self.output.tokens.len() < MAX_TOKENS {
                self.sources.note_token(token.span);
                self.output.tokens.push(token);
            } else {
                self.stop(token.span, format!("this file has more than {MAX_TOKENS} tokens after preprocessing"));
            }
        }
    }

    fn finish(mut self) -> Tokens {
        let CDialect { standard, is_strict, no_asm, .. } = self.output.dialect;
        let is_strict = is_strict || no_asm;
        let is_old = standard < Standard::C99;
        let keywords = [
            (word::ASM, is_strict),
            (word::TYPEOF, is_strict),
            (word::RESTRICT, is_old),
            (word::INLINE, is_old && is_strict),
        ];
        for (keyword, _) in keywords.into_iter().filter(|&(_, is_ordinary)| is_ordinary) {
            let ordinary = self.names.distinct_copy(keyword);
            // The library's headers are written in one dialect for all.
            let uses =
                self.output.tokens.iter_mut().filter(|it| it.name == keyword && !self.sources.is_system(it.span));
            uses.for_each(|token| token.name = ordinary);
        }
        self.output.macros = self.macros.iter().filter_map(|slot| slot.definition.as_ref()?.text.clone()).collect();
        self.output
    }

    /// Reports an error after which nothing more is read.
    fn stop(&mut self, span: Span, message: impl Into<String>) -> Reported {
        let reported = self.error(span, message);
        self.stopped = true;
        reported
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Reported {
        if self.stopped { Reported } else { self.sources.error(span, message) }
    }

    fn open_file(&mut self, name: &str, bytes: &[u8], path: Option<PathBuf>, next_folder: usize, is_system: bool) {
        let (text, base, joins) = self.sources.add(name, bytes, is_system);
        if self.included_once.is_empty() || !self.included_once.contains(&text) {
            let mut lexer = Lexer::new(text, base, self.language == Language::C);
            lexer.joins = joins;
            self.open.push(OpenFile {
                lexer,
                path,
                next_folder,
                is_system,
                at_line_start: true,
                conditionals: Vec::new(),
                name: name.to_owned(),
                outermost_items: 0,
                guard: None,
            });
        }
    }

    fn file(&mut self) -> &mut OpenFile {
        self.open.last_mut().expect("a file is open")
    }

    fn token_in_line(&mut self) -> Option<Token> {
        self.open.last_mut()?.lexer.token(self.names)
    }

    fn rest_of_line(&mut self) -> Vec<Token> {
        std::iter::from_fn(|| self.token_in_line()).collect()
    }

    fn next_from_files(&mut self) -> Token {
        while let Some(file) = self.open.last_mut().filter(|_| !self.stopped) {
            let first_in_line = std::mem::take(&mut file.at_line_start);
            let token = file.lexer.token(self.names);
            file.outermost_items += usize::from(token.is_some() && file.conditionals.is_empty());
            match token {
                Some(hash) if first_in_line && hash.name == word::HASH => self.directive(hash),
                Some(token) => return Token { space_before: token.space_before || first_in_line, ..token },
                None if file.lexer.next_line() => file.at_line_start = true,
                None => self.close_file(),
            }
        }
        Token::end(Span::default())
    }

    fn close_file(&mut self) {
        let file = self.open.pop().expect("a file is open");
        for &span in &file.lexer.joined_comments {
            let warning = Diagnostic::warning("this comment ends in a backslash, so the next line is part of it")
                .help("end the line with another character; in Shift-JIS and GBK, many characters end in that byte");
            self.sources.report(span, warning.flag("comment"));
        }
        if let Some(span) = file.lexer.unclosed_comment {
            self.stop(span, "this comment is never closed");
        }
        if let Some(conditional) = file.conditionals.last() {
            self.stop(conditional.opened, "this conditional has no `#endif`");
        }
        self.guards.extend(file.guard.filter(|_| file.outermost_items == 1).map(|guard| (file.name, guard)));
    }

    /// Returns the tokens as they were written, with one space wherever there was any.
    fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.space_before && !text.is_empty() {
                text.push(' ');
            }
            text += &self.names.text(token.name);
        }
        text
    }

    /// Splits text that the preprocessor itself has made into tokens, all placed at `span`.
    fn tokenize(&mut self, text: &[u8], span: Span) -> Vec<Token> {
        let mut lexer = Lexer::new(text.into(), 0, self.language == Language::C);
        std::iter::from_fn(|| lexer.token(self.names)).map(|token| Token { span, ..token }).collect()
    }
}
