//! Writes preprocessed tokens as C source again, as `cc -E` does.

use std::io::Write;

use super::assembly::assembly_text;
use super::{Form, Tokens};
use crate::c::lexer::{Kind, Token};
use crate::c::names::Names;
use crate::c::source::{Position, Sources};

/// The first line of [`Form::Portable`] starts with this, and goes on with the flags of its dialect.
pub const PORTABLE: &str = "#pragma mipskit preprocessed";

/// A longer gap between two lines is written as a line marker.
const MOST_BLANK_LINES: u32 = 8;

pub fn text(tokens: &Tokens, form: Form, names: &Names, sources: &Sources) -> Vec<u8> {
    let mut writer = Writer { text: Vec::new(), sources, has_markers: form != Form::Bare, place: None, furthest: 0 };
    match form {
        Form::Assembly => return assembly_text(&tokens.tokens, names, sources),
        Form::Macros => {
            return tokens.macros.iter().flat_map(|line| format!("#define {line}\n").into_bytes()).collect();
        }
        Form::Portable => _ = writeln!(writer.text, "{PORTABLE} {}", tokens.dialect.flags().join(" ")),
        Form::Marked | Form::Bare => {}
    }
    writer.mark(Position { file: 0, line: 1, column: 1 }, false);
    let mut pragmas = tokens.pragmas.iter().peekable();
    let mut previous = None;
    for (index, &token) in tokens.tokens.iter().enumerate() {
        while let Some((_, pragma)) = pragmas.next_if(|&&(before, _)| before == index) {
            writer.end_line();
            _ = writeln!(writer.text, "#pragma {pragma}");
            writer.place = None;
        }
        if token.kind != Kind::End {
            writer.move_to(token, previous.is_some_and(|previous| would_join(previous, token, names)));
            writer.text.extend(names.bytes(token.name));
            previous = Some(token);
        }
    }
    writer.end_line();
    writer.text
}

struct Writer<'a> {
    text: Vec<u8>,
    sources: &'a Sources,
    has_markers: bool,
    /// The file and the line that a reader of the text would believe itself to be at.
    place: Option<(usize, u32)>,
    /// The latest position that a token has come from. The tokens of a macro's expansion go back to earlier ones.
    furthest: u32,
}

impl Writer<'_> {
    fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.text.push(b'\n');
        }
    }

    fn is_at_line_start(&self) -> bool {
        self.text.last().is_none_or(|&byte| byte == b'\n')
    }

    fn mark(&mut self, Position { file, line, .. }: Position, is_system: bool) {
        self.end_line();
        if self.has_markers {
            let name = self.sources.file_name(file).replace('\\', "\\\\").replace('"', "\\\"").replace('\n', " ");
            _ = writeln!(self.text, "# {line} \"{name}\"{}", if is_system { " 3" } else { "" });
        }
        self.place = Some((file, line));
    }

    fn move_to(&mut self, token: Token, needs_space: bool) {
        let position = self.sources.position(token.span.start);
        let goes_back = token.span.start <= self.furthest;
        match self.place.filter(|&(file, _)| file == position.file).map(|(_, line)| position.line.checked_sub(line)) {
            Some(None) if goes_back => {}
            Some(Some(gap @ ..=MOST_BLANK_LINES)) if self.has_markers || gap == 0 => {
                self.text.extend(std::iter::repeat_n(b'\n', gap as usize));
                self.place = Some((position.file, position.line));
            }
            _ => {
                self.mark(position, self.sources.is_system(token.span));
                self.furthest = 0;
            }
        }
        self.furthest = self.furthest.max(token.span.start);
        let spaces = match self.is_at_line_start() {
            true => position.column.min(200) as usize - 1,
            false => usize::from(token.space_before || needs_space),
        };
        self.text.extend(std::iter::repeat_n(b' ', spaces));
    }
}

/// Returns whether two tokens, written with nothing between them, might be read as something else.
fn would_join(first: Token, second: Token, names: &Names) -> bool {
    let (&[.., last], &[next, ..]) = (names.bytes(first.name), names.bytes(second.name)) else { return false };
    let is_operator = |byte: u8| b"+-*/%<>=!&|^.:#?".contains(&byte);
    match (first.kind, second.kind) {
        (Kind::Number, Kind::Punctuator) => next == b'.' || b"+-".contains(&next) && b"eEpP".contains(&last),
        (Kind::Identifier | Kind::Number, kind) => kind != Kind::Punctuator,
        (Kind::Punctuator, Kind::Number) => last == b'.',
        (Kind::Punctuator, Kind::Punctuator) => is_operator(last) && is_operator(next),
        _ => false,
    }
}
