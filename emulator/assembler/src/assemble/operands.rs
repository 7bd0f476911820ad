//! Operands as they are written, before it is known what the instruction wants.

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
    /// An immediate or a label, already cut to 32 bits.
    Immediate(Value),
    /// `%hi(value)` and its like.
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
    name.starts_with(b"$").then_some(())?;
    Reg::from_name(name).map(Written::Integer).or_else(|| FReg::from_name(name).map(Written::Float)).or(match name {
        [b'$', b'f', b'c', b'c', digit @ b'0'..=b'7'] => Some(Written::Condition(digit - b'0')),
        _ => None,
    })
}

pub fn is_register(name: &[u8]) -> bool {
    register(name).is_some()
}

/// What to say of `name`, which stands where a register should.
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
    match register(name) {
        Some(Written::Integer(register)) => Ok(register),
        _ => Err(before.expected("an integer register").help_if(suggest_register(&lossy(name)))),
    }
}

impl Assembler<'_> {
    pub(super) fn operands(&mut self, cursor: &mut Cursor<'_>, most: usize) -> Outcome<Operands> {
        let mut operands = Operands::default();
        while operands.written.len() < most && cursor.more() {
            let (start, written) = (cursor.at, self.operand(cursor)?);
            match (operands.written.last_mut(), written) {
                // Commas mean nothing to SPIM and MARS, so `4, ($sp)` is `4($sp)`.
                (
                    Some(last @ &mut Written::Immediate(offset)),
                    Written::Memory(Value { symbol: None, number: 0 }, base),
                ) if cursor.line[start] == b'(' => {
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

    fn operand(&mut self, cursor: &mut Cursor<'_>) -> Outcome<Written> {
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
            b'(' if opens_base(cursor) => return Ok(Written::Memory(Value::of(0), base(cursor)?)),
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
        let value = self.expression(cursor)?.in_word(cursor.since(start))?;
        Ok(if cursor.peek() == b'(' { Written::Memory(value, base(cursor)?) } else { Written::Immediate(value) })
    }

    /// `%hi(value)`. A number added after the bracket goes inside it, as in GNU as.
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

/// Whether the `(` at the cursor holds a register, and not an expression.
fn opens_base(cursor: &Cursor<'_>) -> bool {
    let mut inside = Cursor { at: cursor.at + 1, ..*cursor };
    is_register(inside.word())
}

fn base(cursor: &mut Cursor<'_>) -> Outcome<Reg> {
    cursor.expect(b'(')?;
    let register = integer_register(cursor)?;
    cursor.expect(b')').map(|()| register)
}
