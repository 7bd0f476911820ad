//! The text of a translation unit, and messages about it.
//!
//! Each inclusion of a file takes the next range of one space of positions, so a place anywhere is a single number.
//! Lines ending in a backslash are joined as the file is added (C11 5.1.1.2, phase 2), and the table of lines remembers
//! where they began.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use mipskit_diagnostics::{Diagnostic, Excerpt, Severity};

use super::limits::MAX_MESSAGES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub length: u16,
    /// The text came from a macro's body, and this is where the macro was used.
    pub expanded: bool,
}

/// An error has been reported; the caller gives up on the construct and goes on with the next.
#[derive(Clone, Copy, Debug)]
pub struct Reported;

pub type Checked<T> = Result<T, Reported>;

struct SourceFile {
    base: u32,
    text: Rc<[u8]>,
    line_starts: Vec<u32>,
    /// How the file's lines are numbered. The first entry has the file's own name, and the rest come from `#line`.
    numberings: Vec<Numbering>,
    /// The positions from which each [`Choice`] is the latest, in rising order.
    choices: Vec<(u32, Option<usize>)>,
    /// The position after the furthest token that has been given its choice.
    reached: u32,
}

/// What one `#pragma GCC diagnostic` says of a warning.
struct Choice {
    flag: String,
    /// This is `None` if the warning is to be ignored.
    severity: Option<Severity>,
    /// The choice that was the latest before this one.
    earlier: Option<usize>,
}

impl SourceFile {
    fn numbering(&self, line_index: usize) -> &Numbering {
        &self.numberings[self.numberings.partition_point(|it| it.first_index <= line_index) - 1]
    }
}

struct Numbering {
    first_index: usize,
    first_line: u32,
    name: usize,
    is_system: bool,
}

/// A place as the user numbers it.
#[derive(Clone, Copy)]
pub struct Position {
    /// An index for [`Sources::file_name`].
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

#[derive(Default)]
pub struct Sources {
    files: Vec<SourceFile>,
    file_names: Vec<String>,
    end: u32,
    messages: RefCell<Vec<Diagnostic>>,
    errors: Cell<usize>,
    pub hides_warnings: bool,
    choices: Vec<Choice>,
    latest_choice: Option<usize>,
    pushed_choices: Vec<Option<usize>>,
}

impl Sources {
    /// Returns the text with its lines joined, the position of its first byte, and the places of the joins.
    pub fn add(&mut self, name: &str, bytes: &[u8], is_system: bool) -> (Rc<[u8]>, u32, Vec<u32>) {
        let (text, line_starts, joins) = join_lines(bytes);
        let (text, base) = (Rc::<[u8]>::from(text), self.end);
        self.end += text.len() as u32 + 1;
        let numberings = vec![Numbering { first_index: 0, first_line: 1, name: self.file_names.len(), is_system }];
        self.file_names.push(name.to_owned());
        self.files.push(SourceFile {
            base,
            text: text.clone(),
            line_starts,
            numberings,
            choices: Vec::new(),
            reached: 0,
        });
        (text, base, joins)
    }

    pub fn total_bytes(&self) -> usize {
        self.end as usize
    }

    /// Gives a number, and perhaps a file name, to the line after the one that holds `position`.
    pub fn renumber(&mut self, position: u32, first_line: u32, name: Option<String>, is_system: bool) {
        let (file, index) = self.find(position);
        let name = match name {
            Some(name) => {
                self.file_names.push(name);
                self.file_names.len() - 1
            }
            None => self.position(position).file,
        };
        self.files[file].numberings.push(Numbering { first_index: index + 1, first_line, name, is_system });
    }

    /// Obeys `#pragma GCC diagnostic ACTION "-WFLAG"`.
    pub fn choose_warning(&mut self, action: &str, flag: Option<&str>) {
        match (action, flag) {
            ("push", _) => self.pushed_choices.push(self.latest_choice),
            ("pop", _) => self.latest_choice = self.pushed_choices.pop().flatten(),
            ("ignored" | "warning" | "error", Some(flag)) => {
                let earlier = self.latest_choice.replace(self.choices.len());
                let severity = if action == "error" { Severity::Error } else { Severity::Warning };
                let severity = (action != "ignored").then_some(severity);
                self.choices.push(Choice { flag: flag.to_owned(), severity, earlier });
            }
            _ => {}
        }
    }

    /// Records which pragmas govern a token. Positions alone cannot tell, since they do not rise across `#include`.
    pub fn note_token(&mut self, span: Span) {
        if self.choices.is_empty() {
            return;
        }
        let index = self.file_index(span.start);
        let file = &mut self.files[index];
        if file.choices.last().and_then(|&(_, choice)| choice) != self.latest_choice {
            file.choices.push((span.start.max(file.reached), self.latest_choice));
        }
        file.reached = file.reached.max(span.start + 1);
    }

    /// Returns the pragma that governs a warning at this place, if any does.
    fn choice_for(&self, warning: &Diagnostic, span: Span) -> Option<&Choice> {
        let flag = warning.flag?;
        let changes = &self.files[self.file_index(span.start)].choices;
        let latest = changes[..changes.partition_point(|&(from, _)| from <= span.start)].last().and_then(|it| it.1);
        let mut choices = std::iter::successors(latest, |&it| self.choices[it].earlier).map(|it| &self.choices[it]);
        choices.find(|choice| choice.flag == flag)
    }

    pub fn file_name(&self, file: usize) -> &str {
        &self.file_names[file]
    }

    pub fn position(&self, position: u32) -> Position {
        let (file, index) = self.find(position);
        let file = &self.files[file];
        let numbering = file.numbering(index);
        Position {
            file: numbering.name,
            line: numbering.first_line.saturating_add((index - numbering.first_index) as u32),
            column: position - file.base - file.line_starts[index] + 1,
        }
    }

    /// Returns the line's index in its file, whatever `#line` says.
    pub fn physical_line(&self, span: Span) -> usize {
        self.find(span.start).1
    }

    pub fn is_in_main_file(&self, span: Span) -> bool {
        self.file_index(span.start) == 0
    }

    /// Returns whether the place is in a header of the C library, or in one that was found through `-isystem`.
    pub fn is_system(&self, span: Span) -> bool {
        let (file, index) = self.find(span.start);
        self.files[file].numbering(index).is_system
    }

    pub fn excerpt(&self, span: Span) -> Excerpt {
        let (file, index) = self.find(span.start);
        let (file, position) = (&self.files[file], self.position(span.start));
        let end = file.line_starts.get(index + 1).map_or(file.text.len(), |&end| end as usize);
        let line = file.text[file.line_starts[index] as usize..end].trim_ascii_end();
        let start = position.column as usize - 1;
        Excerpt::of_line(self.file_name(position.file), position.line, line, start..start + usize::from(span.length))
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Reported {
        self.report(span, Diagnostic::error(message))
    }

    pub fn warn(&self, span: Span, message: impl Into<String>) {
        self.report(span, Diagnostic::warning(message));
    }

    /// Reports a warning that gcc has too, and calls `-Wflag`.
    pub fn warn_as(&self, flag: &'static str, span: Span, message: impl Into<String>) {
        self.report(span, Diagnostic::warning(message).flag(flag));
    }

    /// Reports an error about something that clashes with an earlier one.
    pub fn clash(&self, span: Span, message: impl Into<String>, earlier: Span) -> Reported {
        if self.has_given_up() {
            return Reported;
        }
        self.report(span, Diagnostic::error(message).note_at("the earlier one is here", self.excerpt(earlier)))
    }

    pub fn report(&self, span: Span, diagnostic: Diagnostic) -> Reported {
        if !self.would_show(&diagnostic, span) {
            return Reported;
        }
        self.errors.set(self.errors.get() + usize::from(diagnostic.is_error()));
        let diagnostic =
            if self.has_given_up() { diagnostic.note("too many errors; stopping here") } else { diagnostic };
        let requested = self.choice_for(&diagnostic, span).and_then(|choice| choice.severity);
        self.messages.borrow_mut().push(Diagnostic { requested, ..diagnostic.at(self.excerpt(span)) });
        Reported
    }

    pub fn would_show(&self, diagnostic: &Diagnostic, span: Span) -> bool {
        let warnings = self.messages.borrow().len() - self.errors.get();
        match diagnostic.is_error() {
            _ if self.has_given_up() => false,
            // The library's headers are sound, so after an error they can only echo it.
            true => self.errors.get() == 0 || !self.is_system(span),
            false if self.choice_for(diagnostic, span).is_some_and(|choice| choice.severity.is_none()) => false,
            false => warnings < MAX_MESSAGES && !self.hides_warnings && !self.is_system(span),
        }
    }

    pub fn error_count(&self) -> usize {
        self.errors.get()
    }

    pub fn has_given_up(&self) -> bool {
        self.errors.get() >= MAX_MESSAGES
    }

    pub fn into_messages(self) -> Vec<Diagnostic> {
        self.messages.into_inner()
    }

    fn file_index(&self, position: u32) -> usize {
        self.files.partition_point(|file| file.base <= position) - 1
    }

    fn find(&self, position: u32) -> (usize, usize) {
        let index = self.file_index(position);
        let file = &self.files[index];
        (index, file.line_starts.partition_point(|&start| start <= position - file.base) - 1)
    }
}

/// Turns every kind of line ending into `\n` and removes those after a backslash. Also returns the start of each line,
/// and of each line that was joined to the one before.
fn join_lines(mut rest: &[u8]) -> (Vec<u8>, Vec<u32>, Vec<u32>) {
    let mut text = Vec::with_capacity(rest.len());
    let (mut line_starts, mut joins) = (vec![0], Vec::new());
    while let Some(end) = memchr::memchr2(b'\n', b'\r', rest) {
        // Blanks after the backslash cannot be seen in an editor, so they are forgiven, as gcc does.
        match rest[..end].trim_ascii_end().strip_suffix(b"\\") {
            Some(continued) => {
                text.extend_from_slice(continued);
                joins.push(text.len() as u32);
            }
            None => {
                text.extend_from_slice(&rest[..end]);
                text.push(b'\n');
            }
        }
        line_starts.push(text.len() as u32);
        rest = &rest[end + if rest[end..].starts_with(b"\r\n") { 2 } else { 1 }..];
    }
    text.extend_from_slice(rest);
    (text, line_starts, joins)
}
