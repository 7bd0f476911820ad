//! Splits text into preprocessing tokens (C11 6.4). Nothing here is an error but an unclosed comment: a stray character
//! is a token too, since it may be skipped or made into a string.

use std::rc::Rc;

use super::names::{Name, Names, word};
use super::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A name or a keyword.
    Identifier,
    Number,
    Character,
    String,
    Punctuator,
    Stray,
    /// The end of the input, or of the list of tokens that is being expanded.
    End,
    /// A marker that the preprocessor puts after the expansion of the macro that it names.
    EndOfMacro,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// The spelling, quotes included.
    pub name: Name,
    pub span: Span,
    pub space_before: bool,
    /// The token names a macro but was met inside that macro's own expansion, so it is never expanded (C11 6.10.3.4p2).
    pub painted: bool,
}

impl Token {
    pub fn new(kind: Kind, name: Name, span: Span) -> Self {
        Self { kind, name, span, space_before: false, painted: false }
    }

    pub fn end(span: Span) -> Self {
        Self::new(Kind::End, word::NOTHING, span)
    }
}

pub struct Lexer {
    text: Rc<[u8]>,
    base: u32,
    at: usize,
    /// In assembly, `$` begins a register and is no part of a name.
    dollars_in_names: bool,
    pub unclosed_comment: Option<Span>,
    /// The places in the text at which a backslash joined two lines.
    pub joins: Vec<u32>,
    /// The `//` comments that such a join made longer.
    pub joined_comments: Vec<Span>,
}

impl Lexer {
    pub fn new(text: Rc<[u8]>, base: u32, dollars_in_names: bool) -> Self {
        Self {
            text,
            base,
            at: 0,
            dollars_in_names,
            unclosed_comment: None,
            joins: Vec::new(),
            joined_comments: Vec::new(),
        }
    }

    pub fn text(&self) -> Rc<[u8]> {
        self.text.clone()
    }

    pub fn position(&self) -> u32 {
        self.base + self.at as u32
    }

    /// Returns the next token of the current line.
    pub fn token(&mut self, names: &mut Names) -> Option<Token> {
        let space_before = self.skip_blanks();
        let start = self.at;
        let (kind, punctuator) = self.scan()?;
        let name = punctuator.unwrap_or_else(|| match &self.text[start..self.at] {
            spelling if kind == Kind::Identifier && spelling.contains(&b'\\') => names.intern(&as_utf8(spelling)),
            spelling => names.intern(spelling),
        });
        Some(Token { space_before, ..Token::new(kind, name, self.span_from(start)) })
    }

    /// Passes over the rest of this line and its ending. Returns false if there is no other line.
    pub fn next_line(&mut self) -> bool {
        loop {
            self.skip_blanks();
            if self.scan().is_none() {
                break;
            }
        }
        let more = self.at < self.text.len();
        self.at += usize::from(more);
        more
    }

    /// Reads the text between `<` and `>`, if that comes next. Comments and quotes mean nothing there.
    pub fn angled_header_name(&mut self) -> Option<String> {
        self.skip_blanks();
        let rest = self.text[self.at..].strip_prefix(b"<")?;
        let length = rest.iter().position(|byte| matches!(byte, b'>' | b'\n')).filter(|&end| rest[end] == b'>')?;
        self.at += length + 2;
        Some(String::from_utf8_lossy(&rest[..length]).into_owned())
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: self.base + start as u32, length: (self.at - start).try_into().unwrap_or(1), expanded: false }
    }

    fn skip_blanks(&mut self) -> bool {
        let start = self.at;
        loop {
            match &self.text[self.at..] {
                // 0x1a is the end-of-file mark of DOS editors.
                [b' ' | b'\t' | 0x0b | 0x0c, ..] | [0x1a] => self.at += 1,
                rest @ [b'/', b'/', ..] => {
                    let (start, span) = (self.at, Span { start: self.position(), length: 2, expanded: false });
                    self.at += memchr::memchr(b'\n', rest).unwrap_or(rest.len());
                    let join = self.joins.get(self.joins.partition_point(|&join| (join as usize) < start + 2));
                    self.joined_comments.extend(join.filter(|&&join| join as usize <= self.at).map(|_| span));
                }
                [b'/', b'*', rest @ ..] => {
                    match memchr::memchr_iter(b'*', rest).find(|&at| rest.get(at + 1) == Some(&b'/')) {
                        Some(length) => self.at += length + 4,
                        None => {
                            self.unclosed_comment = Some(Span { start: self.position(), length: 2, expanded: false });
                            self.at = self.text.len();
                        }
                    }
                }
                _ => return self.at > start,
            }
        }
    }

    fn scan(&mut self) -> Option<(Kind, Option<Name>)> {
        let rest = &self.text[self.at..];
        let (kind, length) = match rest {
            [] | [b'\n', ..] => return None,
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => (Kind::Number, number_length(rest)),
            [b'"' | b'\'', ..] => quoted(rest, 0),
            [b'L' | b'u' | b'U', b'"' | b'\'', ..] => quoted(rest, 1),
            [b'u', b'8', b'"', ..] => quoted(rest, 2),
            _ => match self.identifier_length(rest) {
                0 => match punctuator(rest) {
                    Some((name, length)) => {
                        self.at += length;
                        return Some((Kind::Punctuator, Some(name)));
                    }
                    None => (Kind::Stray, first_character(rest).map_or(1, char::len_utf8)),
                },
                length => (Kind::Identifier, length),
            },
        };
        self.at += length;
        Some((kind, None))
    }

    fn identifier_length(&self, text: &[u8]) -> usize {
        let mut length = 0;
        loop {
            length += match &text[length..] {
                [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_', ..] => 1,
                [b'$', ..] if self.dollars_in_names => 1,
                rest @ [0x80..=0xff, ..] => match first_character(rest).filter(|&letter| may_be_in_name(letter)) {
                    Some(letter) => letter.len_utf8(),
                    None => return length,
                },
                rest => match universal_character(rest).filter(|&(letter, _)| may_be_in_name(letter)) {
                    Some((_, length)) => length,
                    None => return length,
                },
            };
        }
    }
}

/// Returns whether a name may hold this character. The set is close to C11 D.1, but leaves out what word processors put
/// in: curly quotes, dashes and odd spaces.
fn may_be_in_name(character: char) -> bool {
    !character.is_ascii()
        && (character.is_alphanumeric() || matches!(character, '\u{300}'..='\u{167f}' | '\u{10000}'..='\u{efffd}'))
}

fn first_character(text: &[u8]) -> Option<char> {
    text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// Reads `\uXXXX` or `\UXXXXXXXX` (C11 6.4.3), and returns the character and the length of its spelling.
pub fn universal_character(text: &[u8]) -> Option<(char, usize)> {
    let length = match text {
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        _ => return None,
    };
    let digit = |code: u32, &byte: &u8| Some(code << 4 | char::from(byte).to_digit(16)?);
    let character = char::from_u32(text.get(2..length)?.iter().try_fold(0, digit)?)?;
    (character >= '\u{a0}' || "$@`".contains(character)).then_some((character, length))
}

/// Writes out the universal characters of a name, so that both ways of spelling it give the same name.
fn as_utf8(mut spelling: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    while let [first, rest @ ..] = spelling {
        spelling = match universal_character(spelling) {
            Some((character, length)) => {
                bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
                &spelling[length..]
            }
            None => {
                bytes.push(*first);
                rest
            }
        };
    }
    bytes
}

fn number_length(text: &[u8]) -> usize {
    let continues = |pair: &[u8]| {
        matches!(pair, [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] | [_, b'.' | b'_']) || pair[1].is_ascii_alphanumeric()
    };
    1 + text.windows(2).take_while(|pair| continues(pair)).count()
}

/// Scans a literal whose quote follows a prefix. An unclosed one is a stray token that takes the rest of the line.
fn quoted(text: &[u8], prefix: usize) -> (Kind, usize) {
    let quote = text[prefix];
    let mut length = prefix + 1;
    loop {
        length += match text[length..] {
            [] | [b'\n', ..] => return (Kind::Stray, length),
            [b'\\', next, ..] if next != b'\n' => 2,
            [b'"', ..] if quote == b'"' => return (Kind::String, length + 1),
            [b'\'', ..] if quote == b'\'' => return (Kind::Character, length + 1),
            _ => 1,
        };
    }
}

/// Finds the longest punctuator that `text` starts with. Digraphs and trigraphs give what they stand for.
fn punctuator(text: &[u8]) -> Option<(Name, usize)> {
    use word::*;
    Some(match text {
        [b'?', b'?', b'=', b'?', b'?', b'=', ..] => (PASTE, 6),
        [b'?', b'?', b'!', b'?', b'?', b'!', ..] => (OR, 6),
        [b'?', b'?', b'!', b'=', ..] => (BAR_ASSIGN, 4),
        [b'?', b'?', b'\'', b'=', ..] => (CARET_ASSIGN, 4),
        [b'?', b'?', third, ..] if let Some(index) = b"=()<>!'-".iter().position(|byte| byte == third) => {
            ([HASH, LEFT_BRACKET, RIGHT_BRACKET, LEFT_BRACE, RIGHT_BRACE, BAR, CARET, TILDE][index], 3)
        }
        [b'%', b':', b'%', b':', ..] => (PASTE, 4),
        [b'.', b'.', b'.', ..] => (ELLIPSIS, 3),
        [b'<', b'<', b'=', ..] => (SHIFT_LEFT_ASSIGN, 3),
        [b'>', b'>', b'=', ..] => (SHIFT_RIGHT_ASSIGN, 3),
        [first, second, ..] if let Some(name) = two_character_punctuator(*first, *second) => (name, 2),
        _ => (one_character_punctuator(text[0])?, 1),
    })
}

fn two_character_punctuator(first: u8, second: u8) -> Option<Name> {
    use word::*;
    Some(match &[first, second] {
        b"->" => ARROW,
        b"++" => INCREMENT,
        b"--" => DECREMENT,
        b"<<" => SHIFT_LEFT,
        b">>" => SHIFT_RIGHT,
        b"<=" => LESS_EQUAL,
        b">=" => GREATER_EQUAL,
        b"==" => EQUAL,
        b"!=" => NOT_EQUAL,
        b"&&" => AND,
        b"||" => OR,
        b"*=" => STAR_ASSIGN,
        b"/=" => SLASH_ASSIGN,
        b"%=" => PERCENT_ASSIGN,
        b"+=" => PLUS_ASSIGN,
        b"-=" => MINUS_ASSIGN,
        b"&=" => AMPERSAND_ASSIGN,
        b"^=" => CARET_ASSIGN,
        b"|=" => BAR_ASSIGN,
        b"##" => PASTE,
        b"<:" => LEFT_BRACKET,
        b":>" => RIGHT_BRACKET,
        b"<%" => LEFT_BRACE,
        b"%>" => RIGHT_BRACE,
        b"%:" => HASH,
        _ => return None,
    })
}

fn one_character_punctuator(byte: u8) -> Option<Name> {
    use word::*;
    Some(match byte {
        b'(' => LEFT_PAREN,
        b')' => RIGHT_PAREN,
        b'[' => LEFT_BRACKET,
        b']' => RIGHT_BRACKET,
        b'{' => LEFT_BRACE,
        b'}' => RIGHT_BRACE,
        b'.' => DOT,
        b'&' => AMPERSAND,
        b'*' => STAR,
        b'+' => PLUS,
        b'-' => MINUS,
        b'~' => TILDE,
        b'!' => BANG,
        b'/' => SLASH,
        b'%' => PERCENT,
        b'<' => LESS,
        b'>' => GREATER,
        b'^' => CARET,
        b'|' => BAR,
        b'?' => QUESTION,
        b':' => COLON,
        b';' => SEMICOLON,
        b'=' => ASSIGN,
        b',' => COMMA,
        b'#' => HASH,
        _ => return None,
    })
}
