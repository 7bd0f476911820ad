//! Parses operands as they are written, before it is known what the instruction wants.

use mipskit_isa::{FReg, Reg};
use smallvec::SmallVec;

use super::Assembler;
use super::cursor::{Cursor, lossy};
use super::expression::Value;
use super::problem::{Outcome, Problem, Span};
use crate::relocation::{OPERATORS, RelocationKind};
use crate::suggest::did_you_mean;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    Integer(Reg),
    Float(FReg),
    Condition(u8),
    /// An immediate or a label, already truncated to 32 bits.
    Immediate(Value),
    /// A part of an address, such as `%hi(value)`.
    Part(RelocationKind, Value),
    /// `offset(base)`
    Memory(Value, Reg),
    /// `%lo(value)(base)`
    PartMemory(RelocationKind, Value, Reg),
    /// `index(base)`
    Indexed(Reg, Reg),
}

#[derive(Default)]
pub struct Operands {
    pub written: SmallVec<[Written; 4]>,
    pub spans: SmallVec<[Span; 4]>,
}

fn register(name: &[u8]) -> Option<Written> {
    name.starts_with(b"$").then(|| register_by_any_name(name))?
}

/// Recognises a register without its `$`, which some courses' versions of MARS allow. A bare number is never a
/// register.
fn bare_register(name: &[u8]) -> Option<Written> {
    name.first().is_some_and(u8::is_ascii_lowercase).then(|| register_by_any_name(name))?
}

fn register_by_any_name(name: &[u8]) -> Option<Written> {
    Reg::from_name(name).map(Written::Integer).or_else(|| FReg::from_name(name).map(Written::Float)).or(match name {
        [b'$', b'f', b'c', b'c', digit @ b'0'..=b'7'] => Some(Written::Condition(digit - b'0')),
        _ => None,
    })
}

pub fn is_register(name: &[u8]) -> bool {
    register(name).is_some()
}

/// Returns a hint about `name`, which stands where a register should.
pub fn suggest_register(name: &str) -> Option<String> {
    let lower_case = name.to_ascii_lowercase();
    let bare = lower_case.trim_start_matches('$');
    let spellings = [bare, bare.trim_start_matches('r'), &bare.replace('o', "0"), &bare.replace('l', "1")];
    let exact = spellings.iter().map(|bare| format!("${bare}")).find(|name| is_register(name.as_bytes()));
    exact.map(|name| format!("did you mean `{name}`?")).or_else(|| {
        let (family, number) = bare.split_at(bare.find(|c: char| c.is_ascii_digit()).unwrap_or(bare.len()));
        let last = [("t", 9), ("s", 7), ("a", 3), ("v", 1), ("k", 1), ("f", 31), ("", 31)];
        match last.iter().find(|(letter, _)| *letter == family && number.parse::<u32>().is_ok()) {
            _ if !name.starts_with('$') => None,
            Some((_, last)) => Some(format!("there are only `${family}0` to `${family}{last}`")),
            None => {
                let names: Vec<_> = Reg::all().map(|register| register.to_string()).collect();
                did_you_mean(name, names.iter().map(String::as_str))
            }
        }
    })
}

pub fn integer_register(cursor: &mut Cursor<'_>) -> Outcome<Reg> {
    let before = cursor.clone();
    let name = cursor.word();
    match register(name).or(bare_register(name)) {
        Some(Written::Integer(register)) => Ok(register),
        _ => Err(before.expected("an integer register").help_if(suggest_register(&lossy(name)))),
    }
}

impl Assembler<'_> {
    pub(super) fn operands(&mut self, cursor: &mut Cursor<'_>, max: usize) -> Outcome<Operands> {
        let mut operands = Operands::default();
        while operands.written.len() < max && cursor.more() {
            let (start, written) = (cursor.at, self.operand(cursor, operands.spans.first())?);
            match (operands.written.last_mut(), written) {
                // Commas mean nothing to SPIM and MARS, so `4, ($sp)` is `4($sp)`.
                (
                    Some(last @ &mut Written::Immediate(offset)),
                    Written::Memory(Value { symbol: None, number: 0 }, base),
                ) if cursor.line[start] == b'(' && operands.spans.len() > 1 => {
                    *last = Written::Memory(offset, base);
                }
                _ => {
                    operands.written.push(written);
                    operands.spans.push(cursor.since(start));
                }
            }
        }
        Ok(operands)
    }

    /// Turns each operand such as `t0`, which has been read as a label, into a register. Programs do have labels such
    /// as `s1` and `zero`. So the name stays a label where the instruction wants an address, and also where it is a
    /// defined label and another operand has a `$`.
    pub(super) fn read_bare_registers(&mut self, operands: &mut Operands, ends_with_address: bool, line: &[u8]) {
        let count = operands.written.len().saturating_sub(ends_with_address.into());
        for (written, span) in operands.written[..count].iter_mut().zip(&operands.spans) {
            if let Written::Immediate(Value { symbol: Some(symbol), .. }) = *written
                && let Some(register) = bare_register(&line[span.clone()])
                && !(operands.spans.iter().any(|other| line[other.start] == b'$') && self.place_of(symbol).is_some())
            {
                *written = register;
                (self.has_bare_registers, self.clues.is_surely_mars) = (true, true);
            }
        }
    }

    /// Returns whether the `(` at the cursor opens a base register, and not an expression. A bare name such as `(sp)`
    /// counts as a register only in code that writes other registers without `$`.
    fn opens_base(&self, cursor: &Cursor<'_>, first_operand: Option<&Span>) -> bool {
        let mut inside = Cursor { at: cursor.at + 1, ..*cursor };
        let name = inside.word();
        let is_first_bare = || first_operand.is_some_and(|span| bare_register(&cursor.line[span.clone()]).is_some());
        is_register(name)
            || bare_register(name).is_some() && inside.eat(b')') && (self.has_bare_registers || is_first_bare())
    }

    fn operand(&mut self, cursor: &mut Cursor<'_>, first_operand: Option<&Span>) -> Outcome<Written> {
        let start = cursor.at;
        match cursor.byte() {
            b'$' => match register(cursor.word()) {
                Some(Written::Integer(index)) if cursor.byte() == b'(' => {
                    // Without commas, `lw $t0($sp)` is two operands; `encode` sorts that out.
                    return Ok(Written::Indexed(index, base(cursor)?));
                }
                Some(register) => return Ok(register),
                None => cursor.at = start,
            },
            b'(' if self.opens_base(cursor, first_operand) => return Ok(Written::Memory(Value::of(0), base(cursor)?)),
            b'%' => {
                let (kind, value) = self.part(cursor)?;
                let based = cursor.peek() == b'(';
                return Ok(if based {
                    Written::PartMemory(kind, value, base(cursor)?)
                } else {
                    Written::Part(kind, value)
                });
            }
            _ => {}
        }
        let value = self.expression(cursor)?;
        let value = self.word_value(value, cursor, start)?;
        Ok(if cursor.peek() == b'(' { Written::Memory(value, base(cursor)?) } else { Written::Immediate(value) })
    }

    /// Reads an operand such as `%hi(value)`. A number that is added after the bracket goes inside it, as in GNU as.
    fn part(&mut self, cursor: &mut Cursor<'_>) -> Outcome<(RelocationKind, Value)> {
        let start = cursor.at;
        cursor.at += 1;
        let name = lossy(cursor.word());
        let Some(&(_, kind)) = OPERATORS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&name)) else {
            let help = match name {
                _ if is_register(format!("${name}").as_bytes()) => format!("did you mean `${name}`?"),
                _ if name.starts_with("tls") => "compile with `-fno-pic` or `-ftls-model=local-exec`".into(),
                _ => "there are `%hi`, `%lo` and `%gp_rel`, and the parameters of a macro".into(),
            };
            return Err(Problem::new(cursor.since(start), format!("unknown operator `%{name}`")).help(help));
        };
        Ok((kind, self.expression(cursor)?.in_word(cursor.since(start))?))
    }
}

fn base(cursor: &mut Cursor<'_>) -> Outcome<Reg> {
    cursor.expect(b'(')?;
    let register = integer_register(cursor)?;
    cursor.expect(b')').map(|()| register)
}
