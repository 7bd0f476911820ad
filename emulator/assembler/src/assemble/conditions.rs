//! Conditional assembly, as in GNU as: `.if` and its variants, `.elseif`, `.else` and `.endif`.
//!
//! A stack holds the state of each `.if` that is open. Statements are skipped unless the innermost one is taking a
//! branch.

use super::Assembler;
use super::cursor::Cursor;
use super::problem::{Outcome, Problem};
use super::symbols::Meaning;
use crate::Position;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// The current branch is being assembled.
    Taking,
    /// No branch has been taken yet.
    Waiting,
    /// An earlier branch was taken, or the whole `.if` is being skipped.
    Done,
}

pub struct Condition {
    state: State,
    pub position: Position,
}

impl Assembler<'_> {
    pub(super) fn is_skipping(&self) -> bool {
        self.conditions.last().is_some_and(|condition| condition.state != State::Taking)
    }

    /// Obeys the directive `name` if it is a conditional, and returns whether it was one.
    pub(super) fn condition(&mut self, name: &[u8], cursor: &mut Cursor<'_>) -> Outcome<bool> {
        let span = cursor.span_of(name);
        let test = match name {
            [b'.', b'i', b'f', test @ ..] => {
                let state = if self.is_skipping() { State::Done } else { State::Waiting };
                self.conditions.push(Condition { state, position: self.written_at });
                Some(test)
            }
            b".elseif" => Some(&b""[..]),
            b".else" | b".endif" => None,
            _ => return Ok(false),
        };
        let open = self.conditions.last().ok_or_else(|| Problem::new(span, "there is no `.if` before this"))?;
        let last = self.conditions.len() - 1;
        if name == b".endif" {
            self.conditions.pop();
        } else if open.state != State::Waiting {
            self.conditions[last].state = State::Done;
            cursor.rest();
        } else if test.map_or(Ok(true), |test| self.holds(test, cursor))? {
            self.conditions[last].state = State::Taking;
        }
        Ok(true)
    }

    /// Evaluates a condition. `test` is what follows `.if` in the directive's name, such as `def` in `.ifdef`.
    fn holds(&mut self, test: &[u8], cursor: &mut Cursor<'_>) -> Outcome<bool> {
        let negated = test.starts_with(b"n");
        Ok(match test {
            b"def" | b"ndef" | b"notdef" => {
                let symbol = self.symbols.find(cursor.name()?);
                symbol.is_some_and(|symbol| self.symbols[symbol].meaning != Meaning::Undefined) != negated
            }
            b"b" | b"nb" => cursor.rest().is_empty() != negated,
            b"c" | b"nc" | b"eqs" | b"nes" => {
                let first = cursor.take_while(|byte| byte != b',').trim_ascii();
                cursor.expect(b',')?;
                (first == cursor.rest()) != negated
            }
            b"" | b"ne" => self.constant(cursor)? != 0,
            b"eq" => self.constant(cursor)? == 0,
            b"lt" => self.constant(cursor)? < 0,
            b"le" => self.constant(cursor)? <= 0,
            b"gt" => self.constant(cursor)? > 0,
            b"ge" => self.constant(cursor)? >= 0,
            _ => return Err(Problem::new(cursor.span_of(test), "unknown kind of `.if`")),
        })
    }
}
