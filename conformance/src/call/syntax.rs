//! The text of `test: call`, such as `sort([3, 1, 2] -> [1, 2, 3], 3) = 0`.

use std::fmt;
use std::str::FromStr;

use crate::expectation::quotation_length;

/// Arrays of arrays are rows reached by pointers; nobody needs more levels than this.
const MAX_NESTING: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The call as written, without its result.
    pub text: String,
    pub function: String,
    pub arguments: Vec<Argument>,
    pub result: Option<Literal>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub before: Literal,
    /// What a string or an array must hold after the call.
    pub after: Option<Literal>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Integer { value: i128, long: bool },
    Real { value: f64, single: bool },
    Text(Vec<u8>),
    Array(Vec<Literal>),
}

impl Literal {
    pub fn as_real(&self) -> Option<f64> {
        match *self {
            Self::Integer { value, .. } => Some(value as f64),
            Self::Real { value, .. } => Some(value),
            Self::Text(_) | Self::Array(_) => None,
        }
    }

    pub fn is_number(&self) -> bool {
        self.as_real().is_some()
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer { value, .. } => write!(f, "{value}"),
            Self::Real { value, single: true } => write!(f, "{:?}f", *value as f32),
            Self::Real { value, single: false } => write!(f, "{value:?}"),
            Self::Text(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            Self::Array(items) => write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
        }
    }
}

impl FromStr for Call {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (function, rest) = text.split_once('(').ok_or("a call is written `name(arguments) = result`")?;
        let mut reader = Reader { rest };
        let arguments = reader.list(")", Reader::argument)?;
        let written = text[..text.len() - reader.rest.len()].to_owned();
        let result = if reader.eat("==") || reader.eat("=") { Some(reader.literal(0)?) } else { None };
        if !reader.rest.trim().is_empty() {
            return Err(reader.expected(if result.is_some() { "nothing more" } else { "`=`" }));
        }
        Ok(Self { text: written, function: function.trim().to_owned(), arguments, result })
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl Reader<'_> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, wanted: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {wanted}, but the call ends here"),
            rest => format!("expected {wanted} at `{rest}`"),
        }
    }

    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T, String>) -> Result<Vec<T>, String> {
        let mut items = Vec::new();
        while !self.eat(close) {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn argument(&mut self) -> Result<Argument, String> {
        let before = self.literal(0)?;
        let after = if self.eat("->") { Some(self.literal(0)?) } else { None };
        match (&before, &after) {
            (_, None) | (Literal::Text(_), Some(Literal::Text(_))) | (Literal::Array(_), Some(Literal::Array(_))) => {
                Ok(Argument { before, after })
            }
            _ => Err("`->` stands between two strings or two arrays".into()),
        }
    }

    fn literal(&mut self, depth: usize) -> Result<Literal, String> {
        for (open, close) in [("[", "]"), ("{", "}")] {
            if depth < MAX_NESTING && self.eat(open) {
                return self.list(close, |reader| reader.literal(depth + 1)).map(Literal::Array);
            }
        }
        self.rest = self.rest.trim_start();
        if let Some(length) = quotation_length(self.rest) {
            let (quoted, rest) = self.rest.split_at(length);
            self.rest = rest;
            let bytes = unescape(&quoted[1..length - 1])?;
            return match (quoted.starts_with('"'), &bytes[..]) {
                (true, _) => Ok(Literal::Text(bytes)),
                (false, &[byte]) => Ok(Literal::Integer { value: byte.into(), long: false }),
                (false, _) => Err(format!("{quoted} is not one byte")),
            };
        }
        let length =
            self.rest.find(|c: char| !c.is_ascii_alphanumeric() && !"+-._".contains(c)).unwrap_or(self.rest.len());
        let number = number(&self.rest[..length]).ok_or_else(|| self.expected("a number, a string or an array"))?;
        self.rest = &self.rest[length..];
        Ok(number)
    }
}

fn number(word: &str) -> Option<Literal> {
    let word = word.to_ascii_lowercase().replace('_', "");
    let digits = word.trim_start_matches(['+', '-']).trim_end_matches(['u', 'l']);
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => digits.parse().ok().or(match word.as_str() {
            "true" => Some(1),
            "false" | "null" => Some(0),
            _ => None,
        }),
    };
    if let Some(magnitude) = magnitude {
        let value = if word.starts_with('-') { -i128::from(magnitude) } else { magnitude.into() };
        let fits_a_word = (i128::from(i32::MIN)..=u32::MAX.into()).contains(&value);
        return Some(Literal::Integer { value, long: word.contains("ll") && word != "null" || !fits_a_word });
    }
    let double = word.parse().ok().map(|value| Literal::Real { value, single: false });
    double.or_else(|| Some(Literal::Real { value: word.strip_suffix('f')?.parse().ok()?, single: true }))
}

fn unescape(text: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    while let Some((&byte, tail)) = rest.split_first() {
        let (value, length) = match (byte, tail) {
            (b'\\', [b'n', ..]) => (b'\n', 2),
            (b'\\', [b't', ..]) => (b'\t', 2),
            (b'\\', [b'r', ..]) => (b'\r', 2),
            (b'\\', [b'0', ..]) => (0, 2),
            (b'\\', [quoted @ (b'\\' | b'\'' | b'"'), ..]) => (*quoted, 2),
            (b'\\', _) => {
                let hex = tail.strip_prefix(b"x").and_then(|digits| str::from_utf8(digits.get(..2)?).ok());
                let value = hex.and_then(|digits| u8::from_str_radix(digits, 16).ok());
                (value.ok_or(r#"the escapes are \n \t \r \0 \\ \' \" and \xNN"#)?, 4)
            }
            _ => (byte, 1),
        };
        bytes.push(value);
        rest = &rest[length..];
    }
    Ok(bytes)
}
