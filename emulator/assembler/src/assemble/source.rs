//! Keeps the names and text of the files of one assembly, obeys `.include`, and detects a file's dialect.

use std::borrow::Cow;
use std::path::Path;
use std::rc::Rc;

use memchr::{memchr, memchr2, memmem};
use mipskit_diagnostics::{Diagnostic, Excerpt};
use rustc_hash::FxHashMap;

use super::Assembler;
use super::cursor::{Cursor, is_name_byte, literal_end, lossy};
use super::problem::Outcome;
use super::strings::operand_string_end;
use crate::{Dialect, Position};

pub struct Sources<'a> {
    /// The first name is the file's own. The others come from `.include` and `.file`.
    pub names: Vec<String>,
    numbers: FxHashMap<String, u32>,
    texts: FxHashMap<u32, Rc<Cow<'a, [u8]>>>,
    /// The files that are being read, outermost first.
    open: Vec<u32>,
}

impl<'a> Sources<'a> {
    pub fn new(name: &str, source: &'a [u8]) -> Result<Self, Diagnostic> {
        let text =
            clean(source).map_err(|(line, why)| Diagnostic::error(why).at(Excerpt::of_position(name, line, 0)))?;
        let mut sources =
            Self { names: Vec::new(), numbers: FxHashMap::default(), texts: FxHashMap::default(), open: Vec::new() };
        let file = sources.number(name);
        sources.texts.insert(file, Rc::new(text));
        Ok(sources)
    }

    pub fn number(&mut self, name: &str) -> u32 {
        *self.numbers.entry(name.into()).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() as u32 - 1
        })
    }

    pub fn name(&self, file: u32) -> &str {
        &self.names[file as usize]
    }

    /// Returns an excerpt that underlines the word at `position`.
    pub fn excerpt(&self, position: Position) -> Excerpt {
        let name = self.name(position.file);
        let text = self.texts.get(&position.file);
        match text.and_then(|text| lines(text).nth((position.line as usize).checked_sub(1)?)) {
            Some(line) => {
                let start = (position.column.saturating_sub(1) as usize).min(line.len());
                let length = Cursor { line, at: start, end: line.len() }.take_while(is_name_byte).len();
                Excerpt::of_line(name, position.line, line, start..start + length)
            }
            None => Excerpt::of_position(name, position.line, position.column),
        }
    }
}

fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let end = memchr(b'\n', text).unwrap_or(text.len());
        let line = (!text.is_empty()).then(|| &text[..end]);
        text = text.get(end + 1..).unwrap_or_default();
        line
    })
}

/// Replaces `/* */` comments with blanks, so that lines and columns do not move. An error gives a line and a reason.
fn clean(source: &[u8]) -> Result<Cow<'_, [u8]>, (u32, &'static str)> {
    let mut text = Cow::Borrowed(source);
    if memchr(b'\n', &text).is_none() {
        text = text.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect();
    }
    if memmem::find(&text, b"/*").is_some() || memchr(0, &text).is_some() {
        blank_comments(text.to_mut()).map_err(|start| (line_of(&text, start), "this comment has no closing `*/`"))?;
    }
    match memchr(0, &text) {
        Some(zero) => Err((line_of(&text, zero), "this file has a zero byte, so it is not plain text")),
        None => Ok(text),
    }
}

fn line_of(text: &[u8], offset: usize) -> u32 {
    memchr::memchr_iter(b'\n', &text[..offset]).count() as u32 + 1
}

/// Blanks each `/* */` comment, and the zero bytes that clang writes in `#` comments. Fails with the start of a comment
/// that never ends.
fn blank_comments(text: &mut [u8]) -> Result<(), usize> {
    let (mut at, mut line_end) = (0, 0);
    while at < text.len() {
        if at >= line_end {
            line_end = memchr(b'\n', &text[at..]).map_or(text.len(), |newline| at + newline + 1);
        }
        at = match text[at..] {
            [b'#', next, ..] if next != 0 => {
                text[at..line_end].iter_mut().filter(|byte| **byte == 0).for_each(|byte| *byte = b' ');
                line_end
            }
            [b'"', ..] if let Some(end) = operand_string_end(text, at) => end,
            [b'"' | b'\'', ..] => literal_end(&text[..line_end], at),
            [b'/', b'*', ..] => {
                let end = at + 4 + memmem::find(&text[at + 2..], b"*/").ok_or(at)?;
                text[at..end].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
                end
            }
            _ => at + 1,
        };
    }
    Ok(())
}

impl Dialect {
    /// Takes the first look that `--dialect auto` takes at a file. The result is `Gnu` if the file has `.module`,
    /// `.nan`, or both `__start` and `.set noreorder`. Otherwise it is `Spim`, and [`crate::guess_dialect`] then tells
    /// SPIM from MARS.
    ///
    /// If any file or object of a program is `Gnu`, all its files must be assembled with [`crate::DelaySlots::Padded`].
    pub fn detect(source: &[u8]) -> Self {
        let Ok(text) = clean(source) else { return Self::Spim };
        let has = |word: &[u8], fits: fn(&[u8], &[u8]) -> bool| {
            memmem::find(&text, word).is_some() && lines(&text).any(|line| has_statement(line, fits))
        };
        let gnu = has(b".module", |first, _| first == b".module")
            || has(b".nan", |first, _| first == b".nan")
            || has(b"noreorder", |first, second| first == b".set" && second == b"noreorder")
                && has(b"__start", |first, second| first == b"__start" || second == b"__start");
        if gnu { Self::Gnu } else { Self::Spim }
    }
}

/// Returns whether `fits` accepts the first two words of some statement on `line`, or the two words after one of its
/// labels.
fn has_statement(line: &[u8], fits: fn(&[u8], &[u8]) -> bool) -> bool {
    let mut statement = Cursor::statement(line, 0);
    loop {
        if fits(statement.word(), statement.clone().word()) {
            return true;
        } else if statement.eat(b':') {
            continue;
        } else if line.get(statement.end) != Some(&b';') {
            return false;
        }
        statement = Cursor::statement(line, statement.end + 1);
    }
}

impl Assembler<'_> {
    pub(super) fn read_file(&mut self, file: u32) {
        let text = Rc::clone(&self.sources.texts[&file]);
        self.sources.open.push(file);
        let (mut rest, mut number) = (&text[..], 1);
        while !rest.is_empty() {
            let line_end = |from: usize| memchr(b'\n', &rest[from..]).map_or(rest.len(), |newline| from + newline);
            let (mut end, position) = (line_end(0), Position { file, line: number, column: 0 });
            if self.behaviour.strings_span_lines
                && let Some(quote) = memchr2(b'"', b'#', &rest[..end]).filter(|&at| rest[at] == b'"')
                && let Some(string_end) = operand_string_end(rest, quote).filter(|&string_end| string_end > end)
            {
                end = line_end(string_end);
                number += line_of(rest, end) - 1;
            }
            self.line(&rest[..end], position);
            (rest, number) = (rest.get(end + 1..).unwrap_or_default(), number + 1);
        }
        self.sources.open.pop();
    }

    pub(super) fn include(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, name) = (cursor.at, cursor.string()?);
        let (file, span) = (self.find_file(&name, cursor, start, true)?, cursor.since(start));
        if self.sources.open.contains(&file) {
            return Err(self.stop(span, format!("`{}` includes itself", self.sources.name(file))));
        }
        let text = &self.sources.texts[&file];
        self.count_expansion(lines(text).count() + 1, text.len(), span.clone())?;
        let before = self.clues;
        self.nested(span, |assembler| assembler.read_file(file))?;
        self.note_include_clues(&name, before);
        Ok(())
    }

    pub(super) fn include_binary(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, name) = (cursor.at, cursor.string()?);
        let file = self.find_file(&name, cursor, start, false)?;
        let bytes = Rc::clone(&self.sources.texts[&file]);
        self.emit(&bytes, cursor.since(start))
    }

    /// Looks for a file beside the including file, and then in the include folders.
    fn find_file(&mut self, name: &[u8], cursor: &Cursor<'_>, start: usize, is_text: bool) -> Outcome<u32> {
        let name = lossy(name);
        let beside = Path::new(self.sources.name(self.written_at.file)).parent().unwrap_or(Path::new(""));
        let folders = std::iter::once(beside).chain(self.options.include_folders.iter().map(|folder| &**folder));
        let paths: Vec<std::path::PathBuf> = folders.map(|folder| folder.join(&*name).components().collect()).collect();
        // Whatever uses the file's macros and constants would be an error too, so reading stops.
        let problem = |assembler: &mut Self, why: String| {
            assembler.stop(cursor.since(start), format!("cannot include `{name}`: {why}"))
        };
        let mut first_error = None;
        for path in paths {
            let path_name = path.to_string_lossy();
            let known = self.sources.numbers.get(&*path_name).filter(|file| self.sources.texts.contains_key(file));
            if let Some(&file) = known {
                return Ok(file);
            }
            match if is_text { self.files.read_text(&path) } else { self.files.read(&path) } {
                Ok(mut bytes) => {
                    if is_text {
                        bytes =
                            clean(&bytes).map_err(|(line, why)| problem(self, format!("line {line}: {why}")))?.into();
                    }
                    let file = self.sources.number(&path_name);
                    self.sources.texts.insert(file, Rc::new(bytes.into()));
                    return Ok(file);
                }
                Err(error) => first_error = first_error.or(Some(error.to_string())),
            }
        }
        Err(problem(self, first_error.unwrap_or_default()))
    }
}
