//! Parses and evaluates expressions, with the operators and precedence of GNU as.
//!
//! The method is *precedence climbing*. `binary` reads one operand, and then takes operators for as long as they bind
//! more tightly than the operator to its left, calling itself for each right operand. In `1 + 2 * 3 - 4`, the call for
//! the right operand of `+` takes `2 * 3`, and returns at the `-`.
//!
//! A value is a number, or a symbol plus a number. Two labels of one section may be subtracted.

use super::Assembler;
use super::cursor::{Cursor, is_blank, lossy};
use super::problem::{Outcome, Problem, Span};
use super::symbols::{Meaning, SymbolId};
use crate::Position;
use crate::behaviour::LeadingZero;

const MAX_NESTING: u32 = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Value {
    pub symbol: Option<SymbolId>,
    pub number: i64,
}

impl Value {
    pub fn of(number: i64) -> Self {
        Self { symbol: None, number }
    }

    pub fn constant(self) -> Option<i64> {
        self.symbol.is_none().then_some(self.number)
    }

    pub fn plus(self, number: i64) -> Self {
        Self { number: self.number.wrapping_add(number), ..self }
    }

    /// Returns the value as a machine word would hold it, so that `0xffffffff` is -1.
    pub fn in_word(self, span: Span) -> Outcome<Self> {
        if !(-(1 << 31)..1 << 32).contains(&self.number) {
            return Err(Problem::new(span, format!("{} does not fit in 32 bits", self.number)));
        }
        Ok(Self { number: (self.number as i32).into(), ..self })
    }
}

type Arithmetic = fn(i64, i64) -> Option<i64>;

/// The binary operators, each with its precedence. Of two that begin alike, the longer comes first. As in GNU as, a
/// true comparison gives -1.
const OPERATORS: [(&str, u8, Arithmetic); 20] = [
    ("+", 4, |a, b| Some(a.wrapping_add(b))),
    ("-", 4, |a, b| Some(a.wrapping_sub(b))),
    ("*", 6, |a, b| Some(a.wrapping_mul(b))),
    ("/", 6, i64::checked_div),
    ("%", 6, i64::checked_rem),
    ("<<", 6, |a, b| a.checked_shl(b.try_into().ok()?)),
    (">>", 6, |a, b| a.checked_shr(b.try_into().ok()?)),
    ("&&", 2, |a, b| Some((a != 0 && b != 0).into())),
    ("||", 1, |a, b| Some((a != 0 || b != 0).into())),
    ("&", 5, |a, b| Some(a & b)),
    ("|", 5, |a, b| Some(a | b)),
    ("^", 5, |a, b| Some(a ^ b)),
    ("==", 3, |a, b| Some(-i64::from(a == b))),
    ("!=", 3, |a, b| Some(-i64::from(a != b))),
    ("!", 5, |a, b| Some(a | !b)),
    ("<>", 3, |a, b| Some(-i64::from(a != b))),
    ("<=", 3, |a, b| Some(-i64::from(a <= b))),
    (">=", 3, |a, b| Some(-i64::from(a >= b))),
    ("<", 3, |a, b| Some(-i64::from(a < b))),
    (">", 3, |a, b| Some(-i64::from(a > b))),
];

/// An operator, with its precedence.
type Operator = (&'static str, u8);

/// This stands to the left of an expression's first operand, and binds less tightly than any operator.
const NO_OPERATOR: Operator = ("", 0);

/// Returns whether `a first b second c` is grouped in one way by GNU as and in the other by C.
fn differs_from_c((first, first_precedence): Operator, (second, second_precedence): Operator) -> bool {
    const LOOSEST_FIRST: [&[&str]; 6] = [&["|"], &["^"], &["&"], &["<<", ">>"], &["+", "-"], &["*", "/", "%"]];
    let in_c = |operator| LOOSEST_FIRST.iter().position(|level| level.contains(&operator));
    in_c(first).zip(in_c(second)).is_some_and(|(a, b)| (a >= b) != (first_precedence >= second_precedence))
}

impl Assembler<'_> {
    pub(super) fn expression(&mut self, cursor: &mut Cursor<'_>) -> Outcome<Value> {
        self.binary(cursor, NO_OPERATOR, 0, false)
    }

    /// Returns `value`, whose text begins at `start`, as a machine word would hold it.
    pub(super) fn word_value(&mut self, value: Value, cursor: &Cursor<'_>, start: usize) -> Outcome<Value> {
        value.in_word(cursor.since(start)).or_else(|problem| {
            self.warn_or_fail(self.behaviour.cuts_wide_numbers && self.options.is_dialect_given, cursor, problem)?;
            Ok(Value { number: (value.number as i32).into(), ..value })
        })
    }

    /// Reads one value of a data list. SPIM and MARS need no commas, so for them `1 -2` is two values.
    pub(super) fn list_item(&mut self, cursor: &mut Cursor<'_>) -> Outcome<Value> {
        self.binary(cursor, NO_OPERATOR, 0, self.behaviour.loose_lists)
    }

    pub(super) fn constant(&mut self, cursor: &mut Cursor<'_>) -> Outcome<i64> {
        cursor.more();
        let (start, value) = (cursor.at, self.list_item(cursor)?);
        value.constant().ok_or_else(|| self.not_constant(value, cursor.since(start)))
    }

    /// Reads a constant from 0 to `max`.
    pub(super) fn bounded(&mut self, cursor: &mut Cursor<'_>, max: u32, what: &str) -> Outcome<u32> {
        cursor.more();
        let (start, number) = (cursor.at, self.constant(cursor)?);
        let problem = || Problem::new(cursor.since(start), format!("{what} must be from 0 to {max}, not {number}"));
        u32::try_from(number).ok().filter(|&number| number <= max).ok_or_else(problem)
    }

    pub(super) fn not_constant(&self, value: Value, span: Span) -> Box<Problem> {
        match value.symbol.filter(|&symbol| self.is_unknown(symbol)) {
            Some(symbol) => {
                let problem = Problem::new(span, format!("`{}` is not a constant", self.symbols.name(symbol)));
                problem.help_if(self.suggest_symbol(symbol))
            }
            None => Problem::new(span, "expected a constant, found an address"),
        }
    }

    /// Returns whether neither this pass nor the previous one has seen a definition of `symbol`.
    pub(super) fn is_unknown(&self, symbol: SymbolId) -> bool {
        self.symbols[symbol].meaning == Meaning::Undefined && self.symbols.guess(symbol) == Meaning::Undefined
    }

    fn binary(&mut self, cursor: &mut Cursor<'_>, before: Operator, depth: u32, in_list: bool) -> Outcome<Value> {
        cursor.peek();
        let start = cursor.at;
        let (mut left, mut previous) = (self.unary(cursor, depth)?, before);
        while !matches!(cursor.peek(), 0 | b',' | b'(' | b')') {
            let rest = &cursor.line[cursor.at..cursor.end];
            let signs_next_item = matches!(rest, [b'-', b'0'..=b'9', ..])
                || matches!(rest, [b'+', b'0'..=b'9', ..]) && matches!(cursor.line[start], b'-' | b'+' | b'0'..=b'9');
            if rest.starts_with(b"//") || in_list && signs_next_item && is_blank(cursor.line[cursor.at - 1]) {
                break;
            }
            let operator = OPERATORS.iter().find(|(text, ..)| rest.starts_with(text.as_bytes()));
            let Some(&(text, precedence, arithmetic)) = operator.filter(|operator| operator.1 > before.1) else {
                break;
            };
            if self.behaviour.warns_of_precedence && differs_from_c(previous, (text, precedence)) {
                let message = format!("`{}` and `{text}` bind here as in GNU as, and not as in C or mipsy", previous.0);
                self.warn(cursor, Problem::new(cursor.at..cursor.at + text.len(), message).help("add brackets"));
            }
            self.clues.rules_out_mars |= text != "+" || left.symbol.is_none();
            (previous, cursor.at) = ((text, precedence), cursor.at + text.len());
            let right = self.binary(cursor, previous, depth, in_list)?;
            let span = || cursor.since(start);
            left = match (text, left.symbol, right.symbol) {
                (_, None, None) => Value::of(arithmetic(left.number, right.number).ok_or_else(|| {
                    let divides = matches!(text, "/" | "%");
                    Problem::new(span(), if divides { "division by zero" } else { "a shift must be from 0 to 63" })
                })?),
                ("+", _, None) => left.plus(right.number),
                ("+", None, _) => right.plus(left.number),
                ("-", _, None) => left.plus(right.number.wrapping_neg()),
                ("-", Some(to), Some(from)) => {
                    Value::of(left.number.wrapping_sub(right.number)).plus(self.distance(from, to, span())?)
                }
                _ => return Err(self.not_constant(if right.symbol.is_some() { right } else { left }, span())),
            };
        }
        Ok(left)
    }

    fn unary(&mut self, cursor: &mut Cursor<'_>, depth: u32) -> Outcome<Value> {
        let (first, start) = (cursor.peek(), cursor.at);
        if depth > MAX_NESTING {
            return Err(Problem::new(start..start + 1, format!("an expression may nest {MAX_NESTING} deep")));
        }
        self.clues.rules_out_mars |= matches!(first, b'(' | b'~' | b'!');
        match first {
            b'(' => {
                cursor.at += 1;
                let value = self.binary(cursor, NO_OPERATOR, depth + 1, false)?;
                cursor.expect(b')').map(|()| value)
            }
            b'+' | b'-' | b'~' | b'!' => {
                cursor.at += 1;
                let value = self.unary(cursor, depth + 1)?;
                match (first, value.constant()) {
                    (b'+', _) => Ok(value),
                    (_, None) => Err(self.not_constant(value, cursor.since(start))),
                    (b'-', Some(number)) => Ok(Value::of(number.wrapping_neg())),
                    (b'~', Some(number)) => Ok(Value::of(!number)),
                    (_, Some(number)) => Ok(Value::of((number == 0).into())),
                }
            }
            b'\'' => Ok(Value::of(cursor.character(self.behaviour.closes_characters)?.into())),
            b'0'..=b'9' => self.number(cursor),
            _ => match cursor.word() {
                b"" => Err(cursor.expected("a value")),
                b"." => Ok(self.here()),
                name => {
                    let symbol = self.symbols.intern(name);
                    Ok(self.value_of(symbol, start))
                }
            },
        }
    }

    /// Reads a number, or a numbered label such as `1f`.
    fn number(&mut self, cursor: &mut Cursor<'_>) -> Outcome<Value> {
        let (start, word) = (cursor.at, cursor.word());
        self.clues.rules_out_mars |= matches!(word, [b'0', b'b' | b'B' | b'o', ..]);
        let (digits, radix) = match word {
            [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
            [b'0', b'b' | b'B', digits @ ..] if !digits.is_empty() => (digits, 2),
            [b'0', b'o', digits @ ..] => (digits, 8),
            [digits @ .., direction @ (b'b' | b'f')] if let Some(number) = parse_digits(digits, 10) => {
                let symbol = self.symbols.numbered(number, *direction == b'f');
                return Ok(self.value_of(symbol, start));
            }
            [b'0', ..] => match self.behaviour.leading_zero {
                LeadingZero::Octal => (word, 8),
                LeadingZero::OctalIfValid if parse_digits(word, 8).is_some() => (word, 8),
                LeadingZero::OctalIfValid | LeadingZero::Decimal => (word, 10),
            },
            _ => (word, 10),
        };
        parse_digits(digits, radix).map(|number| Value::of(number as i64)).ok_or_else(|| {
            let why = match word {
                _ if digits.iter().all(|&digit| char::from(digit).is_digit(radix)) && !digits.is_empty() => {
                    "is too large"
                }
                _ if word.iter().all(u8::is_ascii_digit) => {
                    "is octal, because of its leading zero, but has an 8 or a 9"
                }
                _ if lossy(word).parse::<f64>().is_ok() => "is not an integer",
                _ => "is not a number",
            };
            Problem::new(start..cursor.at, format!("`{}` {why}", lossy(word)))
        })
    }

    /// Returns what `symbol`, written at `column`, stands for at this point.
    fn value_of(&mut self, symbol: SymbolId, column: usize) -> Value {
        let mut meaning = self.symbols[symbol].meaning;
        if meaning == Meaning::Undefined {
            meaning = self.symbols.guess(symbol);
            let info = &mut self.symbols[symbol];
            if !std::mem::replace(&mut info.used_early, true) {
                info.position = Position { column: column as u32 + 1, ..self.written_at };
            }
        }
        let info = &self.symbols[symbol];
        match meaning {
            Meaning::Number(number) => Value::of(number),
            Meaning::Alias(symbol, number) => Value { symbol: Some(symbol), number },
            // A name given by `=` may be set again, so a relocation refers to its section instead. That section may not
            // have been started yet.
            Meaning::Label { section, offset } if info.first_assigned.is_some() && info.binding.is_none() => {
                Value { symbol: Some(self.symbols.section_start(section)), number: offset.into() }
            }
            Meaning::Label { .. } | Meaning::Undefined => Value { symbol: Some(symbol), number: 0 },
        }
    }

    /// Returns the section and offset of a label. For a label that comes later, they are the previous pass's.
    pub(super) fn place_of(&mut self, symbol: SymbolId) -> Option<(u32, u32)> {
        let mut meaning = self.symbols[symbol].meaning;
        if meaning == Meaning::Undefined {
            self.symbols[symbol].relied_on = true;
            meaning = self.symbols.guess(symbol);
        }
        if let Meaning::Label { section, offset } = meaning { Some((section, offset)) } else { None }
    }

    fn distance(&mut self, from: SymbolId, to: SymbolId, span: Span) -> Outcome<i64> {
        match (self.place_of(from), self.place_of(to)) {
            _ if from == to => Ok(0),
            (Some((first, from)), Some((second, to))) if first == second => Ok(i64::from(to) - i64::from(from)),
            (Some(_), Some(_)) => Err(Problem::new(span, "only labels of one section can be subtracted")),
            _ if !self.symbols.has_guesses => {
                self.symbols.needs_guesses = true;
                Ok(0)
            }
            (known, _) => {
                let missing = if known.is_some() { to } else { from };
                let message = format!("`{}` must be defined in this file to be subtracted", self.symbols.name(missing));
                Err(Problem::new(span, message).help_if(self.suggest_symbol(missing)))
            }
        }
    }
}

pub fn parse_digits(digits: &[u8], radix: u32) -> Option<u64> {
    digits.first()?;
    digits.iter().try_fold(0u64, |number, &digit| {
        number.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into())
    })
}
