//! A place in a file, with the text of its line.

use std::ops::Range;
use std::path::Path;

use crate::Files;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub file: String,
    /// From 1; 0 stands for the whole file.
    pub line: u32,
    /// In characters, from 1; 0 stands for the whole line.
    pub column: u32,
    /// How many characters to underline; 0 stands for a statement of assembly, up to its comment.
    pub length: u32,
    /// The line without its ending, once known.
    pub text: Option<String>,
}

impl Excerpt {
    /// The bytes `span` of `source`. Takes time in proportion to `span.start`.
    pub fn of_span(file: impl Into<String>, source: &[u8], span: Range<usize>) -> Self {
        let start = span.start.min(source.len());
        let line_start = source[..start].iter().rposition(|&byte| byte == b'\n').map_or(0, |newline| newline + 1);
        let line = source[..line_start].iter().filter(|&&byte| byte == b'\n').count() + 1;
        let text = lines(&source[line_start..]).next().unwrap_or_default();
        Self::of_line(file, line as u32, text, start - line_start..span.end.saturating_sub(line_start))
    }

    /// The bytes `span` of `text`, which is line number `line`.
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

    /// A place known by number alone; [`crate::Diagnostic::load_lines`] adds its text.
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
