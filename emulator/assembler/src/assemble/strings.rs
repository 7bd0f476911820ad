//! Reads strings and characters. Each dialect has its own rules for their escapes and endings.

use super::Assembler;
use super::cursor::{Cursor, is_blank, literal_end};
use super::problem::{Outcome, Problem};
use crate::behaviour::Escapes;

/// A string as it was read, with anything that is doubtful about it.
#[derive(Default)]
struct Literal {
    bytes: Vec<u8>,
    is_closed: bool,
    ends_with_escape: bool,
    has_line_break: bool,
    /// The string has an escape such as `\033` or `\x1b`, which MARS would garble.
    has_character_code: bool,
    /// The offset of the first backslash that was left out.
    dropped_backslash: Option<usize>,
}

/// Returns the offset just after the string that opens at `start`, if that string is the whole operand of a directive.
/// It may end on a later line. A quote that opens the next directive's string does not close this one.
pub fn operand_string_end(text: &[u8], start: usize) -> Option<usize> {
    let follows_directive = |at: usize| {
        let before = text[..at].trim_ascii_end();
        [".ascii", ".asciiz", ".asciz", ".string"].iter().any(|name| before.ends_with(name.as_bytes()))
    };
    let end = follows_directive(start).then(|| literal_end(text, start))?;
    let is_closed = end > start + 1 && text[end - 1] == b'"' && !follows_directive(end - 1);
    let next = text[end..].iter().find(|&&byte| !is_blank(byte));
    (is_closed && matches!(next, None | Some(b'\n' | b'#' | b';'))).then_some(end)
}

impl Cursor<'_> {
    /// Reads a string that is not data, such as a file's name.
    pub fn string(&mut self) -> Outcome<Vec<u8>> {
        self.peek();
        let (start, literal) = (self.at, self.literal(Escapes::Spim)?);
        if literal.is_closed { Ok(literal.bytes) } else { Err(self.unclosed(start)) }
    }

    fn unclosed(&self, start: usize) -> Box<Problem> {
        Problem::new(self.since(start), "this string has no closing quote")
    }

    fn literal(&mut self, escapes: Escapes) -> Outcome<Literal> {
        if !self.eat(b'"') {
            return Err(self.expected("a string in double quotes"));
        }
        let mut literal = Literal::default();
        while self.at < self.end && !literal.is_closed {
            match (self.byte(), self.byte_after(1)) {
                (b'"', _) => (literal.is_closed, self.at) = (true, self.at + 1),
                (b'\\', _) => self.string_escape(escapes, &mut literal),
                // The carriage return of a Windows line ending is not part of the text.
                (b'\r', b'\n' | 0) => self.at += 1,
                (byte, _) => {
                    literal.bytes.push(byte);
                    literal.has_line_break |= byte == b'\n';
                    (literal.ends_with_escape, self.at) = (false, self.at + 1);
                }
            }
        }
        Ok(literal)
    }

    fn string_escape(&mut self, escapes: Escapes, literal: &mut Literal) {
        let start = self.at;
        literal.ends_with_escape = true;
        literal.has_character_code |= match self.line[start + 1..self.end] {
            [b'0'..=b'3', b'0'..=b'7', b'0'..=b'7', ..] | [b'e', b'[', ..] => true,
            [b'x', high, low, ..] => high.is_ascii_hexdigit() && low.is_ascii_hexdigit(),
            _ => false,
        };
        let value = match self.byte_after(1) {
            b'0' if escapes == Escapes::Mars => {
                self.at += 2;
                Some(0)
            }
            letter if escapes == Escapes::Mars && !b"ntrbf\\'\"".contains(&letter) => {
                self.at += 1;
                None
            }
            _ => self.escape(),
        };
        match value {
            Some(byte) => literal.bytes.push(byte),
            None if escapes == Escapes::Spim => literal.bytes.push(b'\\'),
            None => {
                literal.dropped_backslash.get_or_insert(start);
                if !matches!(self.byte(), 0 | b'\r') {
                    literal.bytes.push(self.byte());
                    self.at += 1;
                }
            }
        }
    }

    /// Reads a character in apostrophes.
    pub fn character(&mut self, needs_closing: bool) -> Outcome<u8> {
        let start = self.at;
        self.at += 1;
        let value = match self.byte() {
            b'\\' => self.escape(),
            byte => (self.at < self.end).then(|| (self.at += 1, byte).1),
        };
        let closed = self.byte() == b'\'';
        self.at += usize::from(closed);
        value.filter(|_| closed || !needs_closing).ok_or_else(|| {
            let problem = Problem::new(start..self.at, "apostrophes must hold one ASCII character or one escape");
            problem.help("a string goes in double quotes")
        })
    }

    /// Reads one of C's escapes, or just the backslash if it starts none.
    fn escape(&mut self) -> Option<u8> {
        self.at += 1;
        let simple = match self.byte() {
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            b'a' => 7,
            b'b' => 8,
            b'v' => 11,
            b'f' => 12,
            b'e' => 27,
            byte @ (b'\\' | b'"' | b'\'') => byte,
            b'0'..=b'7' => return Some(self.digits(8, 3)),
            b'x' | b'X' if self.byte_after(1).is_ascii_hexdigit() => {
                self.at += 1;
                return Some(self.digits(16, 2));
            }
            _ => return None,
        };
        self.at += 1;
        Some(simple)
    }

    fn digits(&mut self, radix: u32, max: usize) -> u8 {
        let (start, mut value) = (self.at, 0);
        while let Some(digit) = char::from(self.byte()).to_digit(radix).filter(|_| self.at < start + max) {
            value = value * radix + digit;
            self.at += 1;
        }
        value as u8
    }
}

impl Assembler<'_> {
    /// Reads one string of a data directive such as `.ascii`, and returns its bytes.
    pub(super) fn data_string(&mut self, cursor: &mut Cursor<'_>) -> Outcome<Vec<u8>> {
        cursor.peek();
        let (start, mut literal) = (cursor.at, cursor.literal(self.behaviour.escapes)?);
        self.clues.rules_out_mars |= literal.has_character_code;
        if let Some(at) = literal.dropped_backslash {
            let problem = Problem::new(at..at + 1, "this backslash starts no escape, so it is left out");
            self.warn(cursor, problem.help("a backslash is written `\\\\`"));
        }
        if literal.has_line_break {
            let help = "a line break is written `\\n`";
            self.warn_at(self.written_at, "this string goes on in the next line, and holds the line break", help);
        }
        if !literal.is_closed {
            let mut problem = cursor.unclosed(start);
            if self.behaviour.lines_close_strings && !literal.ends_with_escape && literal.bytes.pop().is_some() {
                problem = problem.help("as in MARS, it ends with the line and loses its last character");
            }
            self.warn_or_fail(self.behaviour.lines_close_strings, cursor, problem)?;
        }
        Ok(literal.bytes)
    }
}
