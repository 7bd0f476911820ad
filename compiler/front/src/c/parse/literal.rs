//! Computes the values of constants (C11 6.4.4) and string literals (6.4.5). Source text is UTF-8, and so are narrow
//! strings. Bytes in a narrow string that are not UTF-8 stay as they are.

use super::Parser;
use crate::c::ast::{Expr, ExprKind, StringLiteral};
use crate::c::lexer::{Kind, Token, universal_character};
use crate::c::source::Checked;
use crate::c::types::Ty;
use crate::scalar::{Type, Value};

impl Parser<'_> {
    pub(super) fn number(&self, token: Token) -> Checked<ExprKind> {
        let text = self.names.text(token.name);
        let suffix_start = text.trim_end_matches(|letter| "ijIJlLuUfF".contains(letter)).len();
        let Some(mark) = text[suffix_start..].find(['i', 'j', 'I', 'J']) else { return self.real_number(&text, token) };
        let real = [&text[..suffix_start + mark], &text[suffix_start + mark + 1..]].concat();
        Ok(ExprKind::Imaginary(Box::new(Expr { kind: self.real_number(&real, token)?, span: token.span })))
    }

    fn real_number(&self, text: &str, token: Token) -> Checked<ExprKind> {
        let (radix, rest) = match text.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &text[2..]),
            [b'0', b'b' | b'B', ..] => (2, &text[2..]),
            [b'0', ..] => (8, text),
            _ => (10, text),
        };
        let (digits, suffix) =
            rest.split_at(rest.find(|digit: char| !digit.is_digit(radix.max(10))).unwrap_or(rest.len()));
        let floating = suffix.starts_with(if radix == 16 { ['.', 'p', 'P'] } else { ['.', 'e', 'E'] });
        let constant = if floating { floating_constant(text) } else { integer_constant(digits, radix, suffix) };
        constant.map_err(|problem| {
            let problem = match ["df", "dd", "dl"].iter().any(|end| suffix.to_lowercase().ends_with(end)) {
                true if floating => "is a decimal float, and those are not supported",
                _ => problem,
            };
            self.sources.error(token.span, format!("`{text}` {problem}"))
        })
    }

    pub(super) fn character(&self, token: Token) -> Checked<ExprKind> {
        let (element, inside) = split_prefix(self.names.bytes(token.name));
        let mut units = Vec::new();
        self.decode(inside, element.unwrap_or(Ty::CHAR), token, &mut units)?;
        if units.len() > 1 {
            self.sources.warn_as(
                "multichar",
                token.span,
                "this constant holds more than one character; a string needs double quotes",
            );
        }
        let value = match (&units[..], element) {
            ([], _) => return Err(self.sources.error(token.span, "a character constant cannot be empty")),
            (&[byte], None) if self.plain_char.is_signed() => i64::from(byte as i8),
            (_, None) => i64::from(units.iter().fold(0, |packed, byte| packed << 8 | byte) as i32),
            (&[.., last], Some(ty)) if ty.is_signed() => i64::from(last as i32),
            (&[.., last], Some(_)) => i64::from(last),
        };
        let ty = element.unwrap_or(Ty::INT);
        Ok(ExprKind::Integer { value: value as u64, ty, written_unsigned: !ty.is_signed() })
    }

    /// Parses one or more adjacent string literals, and joins them.
    pub(super) fn string(&mut self) -> Checked<StringLiteral> {
        let pieces = &self.tokens[self.at..];
        let pieces = &pieces[..pieces.iter().take_while(|token| token.kind == Kind::String).count()];
        if pieces.is_empty() {
            return Err(self.expected("a string"));
        }
        let mut element = None;
        for piece in pieces {
            let (prefix, _) = split_prefix(self.names.bytes(piece.name));
            if prefix.is_some() && *element.get_or_insert(prefix) != prefix {
                return Err(self.sources.error(piece.span, "strings with different prefixes cannot be joined"));
            }
        }
        let element = element.flatten().filter(|ty| !ty.is_plain_char()).unwrap_or(self.plain_char);
        let mut units = Vec::new();
        for &piece in pieces {
            self.decode(split_prefix(self.names.bytes(piece.name)).1, element, piece, &mut units)?;
        }
        self.at += pieces.len();
        let size = element.width().size() as usize;
        Ok(StringLiteral {
            element,
            bytes: units.iter().flat_map(|unit| unit.to_le_bytes().into_iter().take(size)).collect(),
        })
    }

    pub(super) fn string_text(&mut self) -> Checked<String> {
        Ok(String::from_utf8_lossy(&self.string()?.bytes).into_owned())
    }

    fn decode(&self, mut text: &[u8], element: Ty, token: Token, units: &mut Vec<u32>) -> Checked<()> {
        let size = element.width().size();
        let push = |units: &mut Vec<u32>, character: char| match size {
            1 => units.extend(character.encode_utf8(&mut [0; 4]).bytes().map(u32::from)),
            2 => units.extend(character.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
            _ => units.push(character.into()),
        };
        loop {
            let (plain, rest) = text.split_at(text.iter().position(|&byte| byte == b'\\').unwrap_or(text.len()));
            if plain.windows(3).any(|three| matches!(three, [b'?', b'?', last] if b"=/'()!<>-".contains(last))) {
                self.sources.warn_as("trigraphs", token.span, "a trigraph inside a literal is kept as it is written");
            }
            for chunk in plain.utf8_chunks() {
                chunk.valid().chars().for_each(|character| push(units, character));
                units.extend(chunk.invalid().iter().map(|&byte| u32::from(byte)));
            }
            let length = match (rest, universal_character(rest)) {
                ([] | [_], _) => return Ok(()),
                (_, Some((character, length))) => {
                    push(units, character);
                    length
                }
                _ => {
                    let (unit, length) = self.escape(&rest[1..], token)?;
                    if unit >> (8 * size) != 0 {
                        self.sources.warn(token.span, "an escape sequence is too large for its character type");
                    }
                    units.push(unit as u32 & u32::MAX >> (32 - 8 * size));
                    length + 1
                }
            };
            text = &rest[length..];
        }
    }

    /// Decodes the escape sequence that follows a backslash. Returns its value and its length.
    fn escape(&self, text: &[u8], token: Token) -> Checked<(u64, usize)> {
        let digits = |text: &[u8], radix: u32| {
            let digits = text.iter().map_while(|&byte| char::from(byte).to_digit(radix));
            digits.fold((0u64, 0), |(value, count), digit| {
                (value.saturating_mul(radix.into()) | u64::from(digit), count + 1)
            })
        };
        let simple = match text[0] {
            b'0'..=b'7' => return Ok(digits(&text[..text.len().min(3)], 8)),
            b'x' => {
                return match digits(&text[1..], 16) {
                    (_, 0) => Err(self.sources.error(token.span, "`\\x` needs hexadecimal digits after it")),
                    (value, count) => Ok((value, count + 1)),
                };
            }
            b'u' | b'U' => return Err(self.sources.error(token.span, "this is not a valid universal character name")),
            b'a' => 7,
            b'b' => 8,
            b't' => 9,
            b'n' => 10,
            b'v' => 11,
            b'f' => 12,
            b'r' => 13,
            b'e' | b'E' => 27,
            itself @ (b'\\' | b'\'' | b'"' | b'?') => itself,
            other => {
                self.sources.warn(token.span, format!("unknown escape sequence `\\{}`", other.escape_ascii()));
                other
            }
        };
        Ok((simple.into(), 1))
    }
}

/// Returns the character type that a literal's prefix asks for, and the text between its quotes.
fn split_prefix(spelling: &[u8]) -> (Option<Ty>, &[u8]) {
    let (element, length) = match spelling {
        [b'u', b'8', ..] => (Some(Ty::CHAR), 2),
        [b'u', ..] => (Some(Ty::UNSIGNED_SHORT), 1),
        [b'U', ..] => (Some(Ty::UNSIGNED), 1),
        [b'L', ..] => (Some(Ty::INT), 1),
        _ => (None, 0),
    };
    (element, &spelling[length + 1..spelling.len() - 1])
}

/// Parses an integer constant. Its type is the first that the suffix allows and the value fits (C11 6.4.4.1p5).
fn integer_constant(digits: &str, radix: u32, suffix: &str) -> Result<ExprKind, &'static str> {
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "is too large for any integer type",
        _ if radix == 8 => "starts with 0, so it is octal and cannot have the digits 8 or 9",
        _ => "is not a valid number",
    })?;
    let length = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let unsigned = length.is_some();
    let first = match length.unwrap_or(suffix) {
        "" => 0,
        "l" | "L" => 2,
        "ll" | "LL" => 4,
        _ => return Err("has an invalid suffix"),
    };
    let candidates = [Ty::INT, Ty::UNSIGNED, Ty::LONG, Ty::UNSIGNED_LONG, Ty::LONG_LONG, Ty::UNSIGNED_LONG_LONG];
    let allowed = |ty: &Ty| if ty.is_signed() { !unsigned } else { unsigned || radix != 10 };
    let ty = candidates.into_iter().skip(first).filter(allowed).find(|ty| ty.range().contains(&value.into()));
    Ok(ExprKind::Integer {
        value,
        ty: ty.unwrap_or(Ty::UNSIGNED_LONG_LONG),
        written_unsigned: unsigned || value > i64::MAX as u64,
    })
}

fn floating_constant(text: &str) -> Result<ExprKind, &'static str> {
    let (text, ty) = match (text.strip_suffix(['f', 'F']), text.strip_suffix(['l', 'L'])) {
        (Some(text), _) => (text, Ty::FLOAT),
        (_, Some(text)) => (text, Ty::LONG_DOUBLE),
        _ => (text, Ty::DOUBLE),
    };
    let value = match text.strip_prefix("0x").or_else(|| text.strip_prefix("0X")) {
        Some(text) => hexadecimal_float(text, ty.scalar()),
        None if ty == Ty::FLOAT => text.parse().ok().map(Value::float),
        None => text.parse().ok().map(Value::double),
    };
    Ok(ExprKind::Floating(value.ok_or("is not a valid floating constant")?, ty))
}

/// Parses a hexadecimal floating constant. It rounds only once, to nearest with ties to even.
fn hexadecimal_float(text: &str, ty: Type) -> Option<Value> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
    let mut mantissa = None;
    for digit in whole.chars().chain(fraction.chars()) {
        let (digit, so_far) = (u128::from(digit.to_digit(16)?), mantissa.unwrap_or(0u128));
        // Past the hundredth bit, all that matters for rounding is whether any digit is not zero.
        let full = so_far >> 100 != 0;
        exponent += if full { 4 } else { 0 };
        mantissa = Some(if full { so_far | u128::from(digit != 0) } else { so_far << 4 | digit });
    }
    let mantissa = mantissa?;
    let (precision, min_exponent, infinity) =
        if ty == Type::F32 { (24, -149, 0xff << 23) } else { (53, -1074, 0x7ff << 52) };
    let Some(top_bit) = mantissa.checked_ilog2() else { return Some(Value::from_bits(ty, 0)) };
    let unit_exponent = (exponent + i64::from(top_bit) + 1 - precision).max(min_exponent);
    let rounded = match (unit_exponent - exponent).min(120) {
        dropped @ ..=0 => mantissa << -dropped,
        dropped => (mantissa + (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped,
    };
    // The leading bit of a normal number carries into the exponent field, and supplies the last 1 that it needs.
    let bits = (((unit_exponent - min_exponent) as u128) << (precision - 1)) + rounded;
    Some(Value::from_bits(ty, bits.min(infinity) as u64))
}
