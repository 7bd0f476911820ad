//! Parses the text of `test: call`, such as `sort([3, 1, 2] -> [1, 2, 3], 3) = 0`, and of `test: set` and
//! `test: expect`.

use std::str::FromStr;

use mipskit_isa::{FReg, Reg, Resource};

use super::literal::{Literal, WIDTH_NAMES};
use super::state::{Assignment, Place, State};
use crate::case::quotation_length;

/// This limit is generous, because a linked list nests one level for each of its nodes.
const MAX_NESTING: usize = 100;

#[derive(Clone, Debug)]
pub struct Call {
    /// The call as written, without its result.
    pub text: String,
    pub function: String,
    pub arguments: Vec<Argument>,
    pub result: Option<Literal>,
    /// The `set` and `expect` comments below the call.
    pub state: State,
}

#[derive(Clone, Debug)]
pub struct Argument {
    pub before: Literal,
    /// The contents that the memory behind the argument must have after the call.
    pub after: Option<Literal>,
}

impl Call {
    pub fn expects_something(&self) -> bool {
        let expects_memory = self.arguments.iter().any(|argument| argument.after.is_some());
        self.result.is_some() || expects_memory || !self.state.expected.is_empty()
    }

    /// Returns the function's name, and the labels that the call names.
    pub fn names(&self) -> Vec<String> {
        let mut names = vec![self.function.clone()];
        let arguments = self.arguments.iter().flat_map(|it| [&it.before].into_iter().chain(&it.after));
        arguments.chain(&self.result).for_each(|literal| literal.collect_labels(&mut names));
        names.extend(self.state.names());
        names
    }
}

impl FromStr for Call {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (function, rest) = text.split_once('(').ok_or("a call is written `name(arguments) = result`")?;
        let mut reader = Reader { rest };
        let arguments = reader.list(")", Reader::argument)?;
        let written = text[..text.len() - reader.rest.len()].to_owned();
        let result = if reader.eat_equals() { Some(reader.literal(0)?) } else { None };
        reader.finish(if result.is_some() { "nothing more" } else { "`=`" })?;
        Ok(Self { text: written, function: function.trim().to_owned(), arguments, result, state: State::default() })
    }
}

impl FromStr for Assignment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut reader = Reader { rest: text };
        let place = reader.place()?;
        if !reader.eat_equals() {
            return Err(reader.expected("`=`"));
        }
        let value = reader.literal(0)?;
        reader.finish("nothing more")?;
        Self::new(place, value)
    }
}

struct Reader<'a> {
    rest: &'a str,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn eat_equals(&mut self) -> bool {
        self.eat("==") || self.eat("=")
    }

    /// Reads the characters of a name, and also any that are in `others`.
    fn word(&mut self, others: &str) -> &'a str {
        let text = self.rest.trim_start();
        let is_part = |c: char| c.is_alphanumeric() || "_.$".contains(c) || others.contains(c);
        let length = text.find(|c| !is_part(c)).unwrap_or(text.len());
        let length = length - usize::from(text[..length].ends_with('-') && text[length..].starts_with('>'));
        self.rest = &text[length..];
        &text[..length]
    }

    fn expected(&self, wanted: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {wanted}, but the comment ends here"),
            rest => format!("expected {wanted} at `{rest}`"),
        }
    }

    fn finish(&self, wanted: &str) -> Result<(), String> {
        if self.rest.trim().is_empty() { Ok(()) } else { Err(self.expected(wanted)) }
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
        let is_address = before.is_block() || matches!(before, Literal::Label { .. });
        if after.as_ref().is_some_and(|after| !is_address || !after.is_block()) {
            return Err("`->` stands between two strings, arrays or structures".into());
        }
        Ok(Argument { after: after.map(|after| after.typed_like(&before)), before })
    }

    fn place(&mut self) -> Result<Place, String> {
        let start = self.rest;
        let name = self.word("");
        if name.starts_with('$') {
            let register = match name {
                "$hi" => Some(Resource::HI),
                "$lo" => Some(Resource::LO),
                _ => Reg::from_name(name).map(Resource::integer).or(FReg::from_name(name).map(Resource::float)),
            };
            return register.map(Place::Register).ok_or_else(|| format!("there is no register `{name}`"));
        }
        self.rest = start;
        match self.literal(0) {
            Ok(address @ (Literal::Label { .. } | Literal::Integer { .. })) => Ok(Place::Memory(address)),
            _ => Err(Reader { rest: start }.expected("a register, a label or an address")),
        }
    }

    fn literal(&mut self, depth: usize) -> Result<Literal, String> {
        if depth > MAX_NESTING {
            return Err(format!("values may nest {MAX_NESTING} deep at most"));
        }
        for (open, close) in [("[", "]"), ("{", "}")] {
            if self.eat(open) {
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
        let start = self.rest;
        if let Some(number) = number(self.word("+-")) {
            return Ok(number);
        }
        self.rest = start;
        let name = self.word("");
        if !name.starts_with(|c: char| c.is_alphabetic() || "_.".contains(c)) {
            return Err(Reader { rest: start }.expected("a number, a label, a string or an array"));
        }
        self.after_name(name, depth)
    }

    /// Parses what follows a name. The name is a keyword if a value follows it, and otherwise a label.
    fn after_name(&mut self, name: &str, depth: usize) -> Result<Literal, String> {
        let next = self.rest.trim_start();
        let has_value =
            !next.is_empty() && !next.starts_with([',', ')', ']', '}', '=', '+']) && !next.starts_with("->");
        let keyword = name.trim_start_matches('.');
        let width = WIDTH_NAMES.iter().find(|(known, _)| *known == keyword || keyword.strip_suffix('s') == Some(known));
        match (keyword, width) {
            ("struct", _) if self.eat("{") => self.list("}", |reader| reader.literal(depth + 1)).map(Literal::Struct),
            ("inline", _) if has_value => match self.literal(depth + 1)? {
                block if block.is_block() => Ok(Literal::Inline(block.into())),
                _ => Err("a string, an array or a structure must follow `inline`".into()),
            },
            (_, Some(&(_, width))) if has_value => match self.literal(depth + 1)? {
                value if value.is_number() || matches!(value, Literal::Array(_)) => {
                    Ok(Literal::Typed(width, value.into()))
                }
                _ => Err(format!("a number or an array must follow `{name}`")),
            },
            _ => Ok(Literal::Label { name: name.to_owned(), offset: self.offset()? }),
        }
    }

    fn offset(&mut self) -> Result<i32, String> {
        let sign = match self.rest.trim_start() {
            next if next.starts_with("->") => return Ok(0),
            _ if self.eat("+") => 1,
            _ if self.eat("-") => -1,
            _ => return Ok(0),
        };
        match number(self.word("")) {
            Some(Literal::Integer { value, long: false }) => Ok((sign * value) as i32),
            _ => Err("a number of bytes must follow the sign after a label".into()),
        }
    }
}

fn number(word: &str) -> Option<Literal> {
    let word = word.to_ascii_lowercase();
    let word = if word.starts_with('_') { word } else { word.replace('_', "") };
    let digits = word.trim_start_matches(['+', '-']).trim_end_matches(['u', 'l']);
    let magnitude = match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None if digits.starts_with("0b") => u64::from_str_radix(&digits[2..], 2).ok(),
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
