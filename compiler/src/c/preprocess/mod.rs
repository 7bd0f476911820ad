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

use std::path::PathBuf;
use std::rc::Rc;

use mipskit_diagnostics::Files;
use rustc_hash::{FxHashMap, FxHashSet};

pub use assembly::assembly_text;

use super::lexer::{Kind, Lexer, Token};
use super::limits::MAX_TOKENS;
use super::names::{Name, Names, word};
use super::source::{Checked, Reported, Sources, Span};
use crate::options::Options;
use define::Macro;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Assembly,
}

#[derive(Default)]
pub struct Preprocessed {
    /// The last is [`Kind::End`].
    pub tokens: Vec<Token>,
    /// Each change made by `#pragma pack`, after the index of the first token that it applies to.
    pub packing: Vec<(usize, Option<u32>)>,
}

struct OpenFile {
    lexer: Lexer,
    /// `None` for the library's headers.
    path: Option<PathBuf>,
    /// Where `#include_next` goes on in the list of folders.
    next_folder: usize,
    at_line_start: bool,
    conditionals: Vec<Conditional>,
    name: String,
    /// How many tokens and directives have stood outside any conditional. An outermost `#else` counts too.
    outermost_items: usize,
    /// What the latest outermost `#ifndef` asked about. If that is the only item, it guards the whole file.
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
    /// Its expansion is being scanned.
    active: bool,
}

struct Preprocessor<'a> {
    names: &'a mut Names,
    sources: &'a mut Sources,
    options: &'a Options,
    files: &'a dyn Files,
    language: Language,
    open: Vec<OpenFile>,
    /// The next token is the last.
    pending: Vec<Token>,
    /// By name.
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
    /// After a missing header or a passed limit, anything further would only mislead.
    stopped: bool,
    output: Preprocessed,
}

/// Fails if the errors were such that the tokens are not worth parsing.
pub fn preprocess(
    (name, source): (&str, &[u8]),
    language: Language,
    options: &Options,
    files: &dyn Files,
    names: &mut Names,
    sources: &mut Sources,
) -> Checked<Preprocessed> {
    let mut preprocessor = Preprocessor {
        names,
        sources,
        options,
        files,
        language,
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
        output: Preprocessed::default(),
    };
    preprocessor.open_file(name, source, Some(name.into()), 0);
    preprocessor.predefine();
    preprocessor.run()
}

impl Preprocessor<'_> {
    fn run(mut self) -> Checked<Preprocessed> {
        loop {
            let token = self.next_expanded();
            if token.kind == Kind::End {
                let last = self.output.tokens.last().map_or(Span::default(), |last| last.span);
                self.output.tokens.push(Token::end(last));
                return if self.stopped { Err(Reported) } else { Ok(self.output) };
            } else if token.name == word::PRAGMA {
                self.pragma_operator(token);
            } else if token.name == word::EXTENSION {
                // It only silences warnings that we never give.
            } else if self.output.tokens.len() < MAX_TOKENS {
                self.output.tokens.push(token);
            } else {
                self.stop(token.span, format!("this file has more than {MAX_TOKENS} tokens after preprocessing"));
            }
        }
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

    fn open_file(&mut self, name: &str, bytes: &[u8], path: Option<PathBuf>, next_folder: usize) {
        let (text, base) = self.sources.add(name, bytes, path.is_none());
        if self.included_once.is_empty() || !self.included_once.contains(&text) {
            let lexer = Lexer::new(text, base, self.language == Language::C);
            self.open.push(OpenFile {
                lexer,
                path,
                next_folder,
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
        if let Some(span) = file.lexer.unclosed_comment {
            self.stop(span, "this comment is never closed");
        }
        if let Some(conditional) = file.conditionals.last() {
            self.stop(conditional.opened, "this conditional has no `#endif`");
        }
        self.guards.extend(file.guard.filter(|_| file.outermost_items == 1).map(|guard| (file.name, guard)));
    }

    /// The tokens as they were written, with one space wherever there was any.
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

    /// The tokens of text that the preprocessor itself has made, all placed at `span`.
    fn tokenize(&mut self, text: &[u8], span: Span) -> Vec<Token> {
        let mut lexer = Lexer::new(text.into(), 0, self.language == Language::C);
        std::iter::from_fn(|| lexer.token(self.names)).map(|token| Token { span, ..token }).collect()
    }
}
