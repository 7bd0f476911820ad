//! A [`Problem`] says what is wrong with one statement, and a [`Report`] collects the errors and warnings of a file.

use std::ops::Range;

use mipskit_diagnostics::{Diagnostic, Excerpt, Severity};
use mipskit_sort::StableSort;

use super::Assembler;
use super::cursor::{Cursor, literal_end};
use crate::Position;

const MAX_SHOWN: usize = 100;
/// Each message holds its line, which in a generated file may be very long.
const MAX_SHOWN_BYTES: usize = 1 << 20;

/// The flag of a warning that MARS gives too, and that its option `we` therefore makes an error.
pub const MARS_WARNS_TOO: &str = "mars";

/// A range of bytes in the current line.
pub type Span = Range<usize>;
pub type Outcome<T = ()> = Result<T, Box<Problem>>;

pub struct Problem {
    span: Span,
    message: String,
    help: Option<String>,
    note: Option<(&'static str, Position)>,
    flag: Option<&'static str>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { span, message: message.into(), help: None, note: None, flag: None })
    }

    pub fn help(self: Box<Self>, help: impl Into<String>) -> Box<Self> {
        self.help_if(Some(help.into()))
    }

    pub fn help_if(mut self: Box<Self>, help: Option<String>) -> Box<Self> {
        self.help = help.or(self.help);
        self
    }

    pub fn also_in_mars(mut self: Box<Self>) -> Box<Self> {
        self.flag = Some(MARS_WARNS_TOO);
        self
    }

    pub fn note(mut self: Box<Self>, message: &'static str, at: Position) -> Box<Self> {
        self.note = Some((message, at));
        self
    }

    /// Looks for a character that was pasted from a slide or a word processor. Such a character explains a failed
    /// statement better than the parser can.
    fn pasted_character(statement: &Cursor<'_>) -> Option<Box<Self>> {
        let (text, mut at) = (&statement.line[..statement.end], statement.at);
        while at < text.len() {
            match text[at] {
                b'"' | b'\'' => at = literal_end(text, at),
                0..0x80 => at += 1,
                byte => {
                    let decoded = statement.character_at(at);
                    let length = decoded.map_or(1, char::len_utf8);
                    if let Some((name, fix)) = decoded.or(windows_1252(byte)).and_then(ascii_fix) {
                        let problem = Self::new(at..at + length, format!("this character is {name}, not ASCII"));
                        return Some(problem.help(fix));
                    }
                    at += length;
                }
            }
        }
        None
    }
}

fn windows_1252(byte: u8) -> Option<char> {
    [(0x91, '‘'), (0x92, '’'), (0x93, '“'), (0x94, '”'), (0x96, '–'), (0x97, '—'), (0xa0, '\u{a0}')]
        .into_iter()
        .find_map(|(code, character)| (code == byte).then_some(character))
}

fn ascii_fix(character: char) -> Option<(&'static str, String)> {
    let (name, ascii) = match character {
        '\u{a0}' | '\u{202f}' => return Some(("a no-break space", "replace it with a plain space".into())),
        '\u{2000}'..='\u{200a}' | '\u{3000}' => return Some(("a wide space", "replace it with a plain space".into())),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {
            return Some(("an invisible mark", "delete it".into()));
        }
        '“' | '”' | '„' | '″' => ("a curly quote", '"'),
        '‘' | '’' | '´' | '′' => ("a curly apostrophe", '\''),
        '–' => ("an en dash", '-'),
        '—' => ("an em dash", '-'),
        '−' | '‐' | '‑' => ("a typeset minus or hyphen", '-'),
        '×' => ("a multiplication sign", 'x'),
        '！'..='～' => ("a full-width form", char::from((character as u32 - 0xfee0) as u8)),
        _ => return None,
    };
    Some((name, format!("replace it with `{ascii}`")))
}

#[derive(Default)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    pub errors: usize,
    warnings: usize,
    shown_bytes: usize,
    /// A limit was passed, so nothing more is read.
    pub stopped: bool,
}

impl Report {
    /// Returns whether further errors are only counted, and so need no suggestions.
    pub fn is_full(&self) -> bool {
        self.errors >= MAX_SHOWN || self.errors > 0 && self.shown_bytes > MAX_SHOWN_BYTES
    }

    fn add(&mut self, severity: Severity, describe: impl FnOnce() -> Diagnostic) {
        let (is_shown, count) = match severity {
            Severity::Error => (!self.is_full(), &mut self.errors),
            Severity::Warning => (self.warnings < MAX_SHOWN && self.shown_bytes <= MAX_SHOWN_BYTES, &mut self.warnings),
        };
        *count += 1;
        if is_shown {
            let diagnostic = Diagnostic { severity, ..describe() };
            self.shown_bytes += diagnostic.excerpt.as_ref().and_then(|at| at.text.as_ref()).map_or(0, String::len);
            self.diagnostics.push(diagnostic);
        }
    }

    /// Returns the diagnostics, sorted by line if they are all in one file.
    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        let file = |diagnostic: &Diagnostic| diagnostic.excerpt.as_ref().map(|at| at.file.clone());
        if self.diagnostics.windows(2).all(|pair| file(&pair[0]) == file(&pair[1])) {
            self.diagnostics.stable_sort_by_key(|diagnostic| diagnostic.excerpt.as_ref().map(|at| at.line));
        }
        let hidden = self.errors - self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
        if hidden > 0 {
            self.diagnostics.push(Diagnostic::error(format!("{hidden} more errors are not shown")));
        }
        self.diagnostics
    }
}

impl Assembler<'_> {
    pub(super) fn fail(&mut self, statement: &Cursor<'_>, problem: Box<Problem>) {
        let pasted = if self.report.is_full() { None } else { Problem::pasted_character(statement) };
        self.report_problem(Severity::Error, statement.line, pasted.unwrap_or(problem));
    }

    pub(super) fn warn(&mut self, statement: &Cursor<'_>, problem: Box<Problem>) {
        self.report_problem(Severity::Warning, statement.line, problem);
    }

    /// Reports doubtful input. It is a warning if the dialect accepts the input, and otherwise an error.
    pub(super) fn warn_or_fail(&mut self, is_accepted: bool, statement: &Cursor<'_>, problem: Box<Problem>) -> Outcome {
        if !is_accepted {
            return Err(problem);
        }
        self.warn(statement, problem);
        Ok(())
    }

    /// Stops the reading of the file, and returns the error that says why.
    pub(super) fn stop(&mut self, span: Span, message: impl Into<String>) -> Box<Problem> {
        self.report.stopped = true;
        Problem::new(span, message)
    }

    fn report_problem(&mut self, severity: Severity, line: &[u8], problem: Box<Problem>) {
        let (sources, written_at, used_at) = (&self.sources, self.written_at, self.position);
        self.report.add(severity, || {
            let at = Excerpt::of_line(sources.name(written_at.file), written_at.line, line, problem.span);
            let mut diagnostic =
                Diagnostic { help: problem.help, flag: problem.flag, ..Diagnostic::error(problem.message).at(at) };
            if let Some((message, at)) = problem.note {
                diagnostic = diagnostic.note_at(message, sources.excerpt(at));
            }
            if (written_at.file, written_at.line) != (used_at.file, used_at.line) {
                diagnostic = diagnostic.note_at("in the macro used here", sources.excerpt(used_at));
            }
            diagnostic
        });
    }

    pub(super) fn warn_at(&mut self, position: Position, message: &str, help: &str) {
        self.report.add(Severity::Warning, || Diagnostic::error(message).at(self.sources.excerpt(position)).help(help));
    }

    /// Reports an error that is found only after its statement has been assembled.
    pub(super) fn fail_at(&mut self, position: Position, message: String, help: Option<String>) {
        let at = || self.sources.excerpt(position);
        self.report.add(Severity::Error, || Diagnostic { help, ..Diagnostic::error(message).at(at()) });
    }
}
