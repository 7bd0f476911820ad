//! An excerpt is a place in a file, with the text of its line, so that a message can show and underline it.

use std::ops::Range;
use std::path::Path;

use crate::Files;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: String,
    /// The line number, counted from 1. Line 0 stands for the whole file.
    pub line: u32,
    /// The column in characters, counted from 1. Column 0 stands for the whole line.
    pub column: u32,
    /// The number of characters to underline. A length of 0 underlines a statement of assembly, up to its comment.
    pub length: u32,
    /// The text of the line without its line ending, or `None` if it has not been loaded.
    pub text: Option<String>,
}

impl Excerpt {
    /// Points at the bytes `span` of the whole file `source`. Finding the line takes time in proportion to
    /// `span.start`.
    pub fn of_span(file: impl Into<String>, source: &[u8], span: Range<usize>) -> Self {
        let start = span.start.min(source.len());
        let line_start = source[..start].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let line = source[..line_start].iter().filter(|&&byte| byte == b'\n').count() + 1;
        let text = lines(&source[line_start..]).next().unwrap_or_default();
        Self::of_line(file, line as u32, text, start - line_start..span.end.saturating_sub(line_start))
    }

    /// Points at the bytes `span` of `text`, which is line number `line` of the file.
    pub fn of_line(file: impl Into<String>, line: u32, text: &[u8], span: Range<usize>) -> Self {
        let start = span.start.min(text.len());
        let characters = |bytes: &[u8]| decode(bytes).chars().count() as u32;
        Self {
            file: file.into(),
            line,
            column: characters(&text[..start]) + 1,
            length: characters(&text[start..span.end.clamp(start, text.len())]).max(1),
            text: Some(decode(text)),
        }
    }

    /// Points at a line and column whose text is not at hand. [`crate::Diagnostic::load_lines`] adds the text later.
    pub fn of_position(file: impl Into<String>, line: u32, column: u32) -> Self {
        Self { file: file.into(), line, column, length: 1, text: None }
    }

    pub(crate) fn load_line(&mut self, files: &dyn Files) {
        if self.text.is_none()
            && self.line > 0
            && let Ok(source) = files.read_text(Path::new(&self.file))
        {
            self.text = lines(&source).nth(self.line as usize - 1).map(decode);
        }
    }
}

fn lines(source: &[u8]) -> impl Iterator<Item = &[u8]> {
    source.split(|&byte| byte == b'\n')
}

fn decode(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).to_owned()
}
