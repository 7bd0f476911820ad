//! Splits one line of text into tokens, and provides a cursor over them.

use std::ops::Range;

use crate::scalar::{Type, Value, Width};
use crate::tac::print::is_name_byte;

/// An error, with the range of bytes in the line that it concerns.
pub struct ParseError {
    pub message: String,
    pub span: Range<usize>,
    pub help: Option<&'static str>,
}

impl ParseError {
    pub fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self { message: message.into(), span, help: None }
    }

    pub fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }
}

pub type Parsed<T> = Result<T, ParseError>;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A name or a keyword.
    Word(String),
    /// `@"text"`, which is a name even if the text is a keyword.
    Escaped(String),
    /// An integer, which is wide if it has the suffix `L`.
    Integer {
        value: u64,
        is_wide: bool,
    },
    Real(Value),
    Text(Vec<u8>),
    Punctuator(&'static str),
}

/// The operators and punctuation, with the longer ones first.
const PUNCTUATORS: [&str; 34] = [
    "...", "->", ":=", "==", "!=", "<>", "<=", ">=", "<<", ">>", "&&", "||", "+", "-", "*", "/", "%", "&", "|", "^",
    "~", "!", "<", ">", "=", "(", ")", "[", "]", "{", "}", ",", ":", "?",
];

pub struct Line<'source> {
    pub number: u32,
    pub text: &'source [u8],
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
}

impl<'source> Line<'source> {
    pub fn of(number: u32, text: &'source [u8]) -> Parsed<Self> {
        let mut tokens = Vec::new();
        let mut at = 0;
        while let rest @ [first, ..] = &text[at..] {
            if first.is_ascii_whitespace() {
                at += 1;
            } else if matches!(rest, [b'#' | b';', ..] | [b'/', b'/', ..]) {
                break;
            } else {
                let (token, length) = token(rest).map_err(|message| ParseError::new(message, at..at + 1))?;
                tokens.push((token, at..at + length));
                at += length;
            }
        }
        Ok(Self { number, text, tokens, next: 0 })
    }

    pub fn rewind(&mut self) {
        self.next = 0;
    }

    pub fn ahead(&self, distance: usize) -> Option<&Token> {
        self.tokens.get(self.next + distance).map(|(token, _)| token)
    }

    /// Returns the word or punctuator that is `distance` tokens ahead, or "" for any other token.
    pub fn spelling(&self, distance: usize) -> &str {
        match self.ahead(distance) {
            Some(Token::Word(word)) => word,
            Some(Token::Punctuator(":=")) => "=",
            Some(Token::Punctuator(punctuator)) => punctuator,
            _ => "",
        }
    }

    /// Returns true if no space follows the token that is `distance` ahead, as is usual with a prefix operator.
    pub fn touches_next(&self, distance: usize) -> bool {
        matches!(self.tokens.get(self.next + distance..), Some([(_, first), (_, second), ..]) if first.end == second.start)
    }

    pub fn is_done(&self) -> bool {
        self.next >= self.tokens.len()
    }

    pub fn skip(&mut self) {
        self.next += 1;
    }

    pub fn eat(&mut self, spelling: &str) -> bool {
        let found = self.spelling(0) == spelling;
        self.next += usize::from(found);
        found
    }

    /// Returns the range of the next token, or an empty range just past the last token.
    pub fn span(&self) -> Range<usize> {
        let end = self.tokens.last().map_or(0, |(_, span)| span.end);
        self.tokens.get(self.next).map_or(end..end, |(_, span)| span.clone())
    }

    pub fn last_span(&self) -> Range<usize> {
        self.tokens[self.next - 1].1.clone()
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let found = String::from_utf8_lossy(&self.text[self.span()]);
        let found = if self.is_done() { "the end of the line".to_owned() } else { format!("`{found}`") };
        Err(ParseError::new(format!("expected {what}, found {found}"), self.span()))
    }

    pub fn expect(&mut self, spelling: &str) -> Parsed<()> {
        if self.eat(spelling) { Ok(()) } else { self.expected(&format!("`{spelling}`")) }
    }

    pub fn end(&self) -> Parsed<()> {
        if self.is_done() { Ok(()) } else { self.expected("the end of the line") }
    }

    /// Consumes the next token if `read` accepts it.
    pub fn take<T>(&mut self, read: impl FnOnce(&Token) -> Option<T>) -> Option<T> {
        self.ahead(0).and_then(read).inspect(|_| self.skip())
    }

    pub fn name(&mut self) -> Parsed<String> {
        let name = |token: &Token| {
            if let Token::Word(name) | Token::Escaped(name) = token { Some(name.clone()) } else { None }
        };
        self.take(name).map_or_else(|| self.expected("a name"), Ok)
    }

    pub fn text(&mut self) -> Option<Vec<u8>> {
        self.take(|token| if let Token::Text(bytes) = token { Some(bytes.clone()) } else { None })
    }

    pub fn count(&mut self, what: &str, max: u32) -> Parsed<u32> {
        let count = |token: &Token| match *token {
            Token::Integer { value, .. } => u32::try_from(value).ok().filter(|&count| count <= max),
            _ => None,
        };
        self.take(count).map_or_else(|| self.expected(&format!("{what}, at most {max}")), Ok)
    }

    /// Parses an optional `align N`.
    pub fn alignment(&mut self) -> Parsed<Option<u32>> {
        if !self.eat("align") {
            return Ok(None);
        }
        let align = self.count("an alignment", 1 << 16)?;
        if align.is_power_of_two() {
            Ok(Some(align))
        } else {
            Err(ParseError::new("an alignment is a power of two", self.last_span()))
        }
    }

    /// Parses the name of a width, unless it starts a constant that is given by its bits, as in `f64(0x1)`.
    pub fn width(&mut self) -> Option<Width> {
        let width = Width::ALL.into_iter().find(|width| width.name() == self.spelling(0) && self.spelling(1) != "(");
        width.inspect(|_| self.skip())
    }

    /// Parses a number, with any sign. An integer is an `I32` if it has no `L` and fits in 32 bits, signed or unsigned.
    pub fn constant(&mut self) -> Parsed<Option<Value>> {
        if let Some(ty) = Type::ALL.into_iter().find(|ty| ty.name() == self.spelling(0) && self.spelling(1) == "(") {
            self.next += 2;
            let bits = self.take(|token| if let Token::Integer { value, .. } = token { Some(*value) } else { None });
            let bits = bits.map_or_else(|| self.expected("the bits of a constant"), Ok)?;
            return self.expect(")").map(|()| Some(Value::from_bits(ty, bits)));
        }
        let is_negative = self.spelling(0) == "-";
        let value = match self.ahead(is_negative.into()) {
            Some(&Token::Integer { value, is_wide }) => {
                let fits = value <= if is_negative { 1 << 31 } else { u32::MAX.into() };
                Value::from_bits(if fits && !is_wide { Type::I32 } else { Type::I64 }, value)
            }
            Some(&Token::Real(value)) => value,
            _ => return Ok(None),
        };
        self.next += 1 + usize::from(is_negative);
        Ok(Some(if is_negative { crate::scalar::UnaryOp::Negate.evaluate(value) } else { value }))
    }

    /// Returns the names whose address this line takes: those that follow a prefix `&` and are not indexed.
    pub fn addressed_names(&self) -> impl Iterator<Item = &str> {
        (1..self.tokens.len().saturating_sub(1)).filter_map(|at| {
            let token = |at: usize| self.tokens.get(at).map(|(token, _)| token);
            let is_prefix = match token(at - 1)? {
                Token::Punctuator(punctuator) => !matches!(*punctuator, "]" | ")" | "}"),
                Token::Word(word) => super::is_keyword(word),
                _ => false,
            };
            match (token(at)?, token(at + 1)?) {
                (Token::Punctuator("&"), Token::Word(name))
                    if is_prefix && token(at + 2) != Some(&Token::Punctuator("[")) =>
                {
                    Some(name.as_str())
                }
                _ => None,
            }
        })
    }
}

/// Returns the token that `rest` starts with, and its length.
fn token(rest: &[u8]) -> Result<(Token, usize), String> {
    match rest {
        [b'"', ..] => quoted(rest).map(|(bytes, length)| (Token::Text(bytes), length)),
        [b'@', b'"', ..] => {
            let (bytes, length) = quoted(&rest[1..])?;
            let name = String::from_utf8(bytes).ok().filter(|name| !name.is_empty() && name.bytes().all(is_name_byte));
            Ok((Token::Escaped(name.ok_or("this name has a character that assembly cannot")?), length + 1))
        }
        [b'\'', ..] => match quoted(rest)? {
            (bytes, length) if bytes.len() == 1 => {
                Ok((Token::Integer { value: bytes[0].into(), is_wide: false }, length))
            }
            _ => Err("a character constant holds one byte".into()),
        },
        [b'0'..=b'9', ..] => number(rest),
        [first, ..] if is_name_byte(*first) && !rest.starts_with(b"...") => {
            let length = rest.iter().take_while(|&&byte| is_name_byte(byte)).count();
            let word = str::from_utf8(&rest[..length]).map_err(|_| "this name is not UTF-8")?;
            match word.chars().find(|character| !character.is_ascii() && !character.is_alphanumeric()) {
                Some(stray) => Err(format!("unexpected character {stray:?} (U+{:04X})", u32::from(stray))),
                None => Ok((Token::Word(word.to_owned()), length)),
            }
        }
        _ => match PUNCTUATORS.iter().find(|punctuator| rest.starts_with(punctuator.as_bytes())) {
            Some(punctuator) => Ok((Token::Punctuator(punctuator), punctuator.len())),
            None => Err(format!("unexpected character {:?}", char::from(rest[0]))),
        },
    }
}

fn number(rest: &[u8]) -> Result<(Token, usize), String> {
    let is_hex = matches!(rest, [b'0', b'x' | b'X', ..]);
    let continues = |&at: &usize| match rest[at] {
        b'+' | b'-' => !is_hex && matches!(rest[at - 1], b'e' | b'E'),
        byte => byte.is_ascii_alphanumeric() || byte == b'.',
    };
    let length = (0..rest.len()).take_while(continues).count();
    let text = String::from_utf8_lossy(&rest[..length]);
    let digits = text.strip_suffix(['L', 'l']).unwrap_or(&text);
    let integer = |value| Token::Integer { value, is_wide: digits.len() < text.len() };
    let token = if is_hex {
        u64::from_str_radix(&digits[2..], 16).ok().map(integer)
    } else if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        digits.parse().ok().map(integer)
    } else if let Some(digits) = text.strip_suffix(['f', 'F']) {
        digits.parse().ok().map(|real| Token::Real(Value::float(real)))
    } else {
        text.parse().ok().map(|real| Token::Real(Value::double(real)))
    };
    token.map(|token| (token, length)).ok_or_else(|| format!("`{text}` is not a number of at most 64 bits"))
}

/// Reads the quoted text that `rest` starts with. Returns its bytes, and its length in the source with both quotes.
fn quoted(rest: &[u8]) -> Result<(Vec<u8>, usize), String> {
    let mut bytes = Vec::new();
    let mut at = 1;
    loop {
        let (byte, length) = match &rest[at..] {
            [] => return Err("this quote is not closed on its line".into()),
            [quote, ..] if *quote == rest[0] => return Ok((bytes, at + 1)),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b'0', ..] => (0, 2),
            [b'\\', same @ (b'\\' | b'"' | b'\''), ..] => (*same, 2),
            [b'\\', b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                let digit = |byte: &u8| char::from(*byte).to_digit(16).unwrap_or(0) as u8;
                (digit(high) << 4 | digit(low), 4)
            }
            [b'\\', ..] => return Err(r#"unknown escape; there are \n \t \r \0 \\ \" \' and \xHH"#.into()),
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        at += length;
    }
}
