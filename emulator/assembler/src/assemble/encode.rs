//! Encodes an instruction by matching its operands against the instruction table.
//!
//! Operands that fit the table make one word. Others may still fit a looser form, which `pseudo` expands. If neither
//! works, the error says what the table wanted.
//!
//! ```text
//! addu $t0, $t1, $t2    fits the table
//! addu $t0, $t1, 5      is a looser form, and becomes addiu $t0, $t1, 5
//! addu $t0, $t1, $f0    is an error: expected an integer register
//! ```

use std::sync::LazyLock;

use mipskit_isa::{Field, Instruction, Op, Operand, Reg};
use rustc_hash::FxHashMap;

use super::Assembler;
use super::cursor::{Cursor, lossy};
use super::expression::Value;
use super::operands::{Operands, Written, suggest_register};
use super::problem::{Outcome, Problem, Span};
use super::pseudo::{PSEUDO_INSTRUCTIONS, Pseudo};
use crate::behaviour::Expansions;
use crate::relocation::{RelocationKind, read_word};
use crate::{DelaySlots, MarkKind};

#[derive(Clone, Copy)]
pub enum Mnemonic {
    Machine(Op),
    Pseudo(Pseudo),
}

static MNEMONICS: LazyLock<FxHashMap<&[u8], Mnemonic>> =
    LazyLock::new(|| Mnemonic::all().map(|(name, mnemonic)| (name.as_bytes(), mnemonic)).collect());

impl Mnemonic {
    fn all() -> impl Iterator<Item = (&'static str, Self)> {
        let pseudo = PSEUDO_INSTRUCTIONS.iter().map(|&(name, pseudo)| (name, Self::Pseudo(pseudo)));
        pseudo.chain(Op::ALL.iter().map(|&op| (op.mnemonic(), Self::Machine(op))))
    }

    pub fn names<'a>() -> impl Iterator<Item = &'a str> {
        Self::all().map(|(name, _)| name)
    }

    pub fn find(name: &[u8]) -> Option<Self> {
        find_ignoring_case(&MNEMONICS, name)
    }

    /// Returns whether the last operand is a label or an address.
    fn ends_with_address(self) -> bool {
        match self {
            Self::Machine(op) => {
                matches!(op.operands().last(), Some(Operand::Memory | Operand::Branch | Operand::Jump))
            }
            Self::Pseudo(Pseudo::LoadImmediate) => true,
            Self::Pseudo(pseudo) => pseudo.usage().ends_with("address") || pseudo.usage().ends_with("label"),
        }
    }

    /// Returns the table's own spelling of `name`.
    pub fn spelling(name: &[u8]) -> Option<&'static str> {
        str::from_utf8(MNEMONICS.get_key_value(&*name.to_ascii_lowercase())?.0).ok()
    }
}

pub fn find_ignoring_case<T: Copy>(table: &FxHashMap<&[u8], T>, name: &[u8]) -> Option<T> {
    table.get(name).copied().or_else(|| table.get(&*name.to_ascii_lowercase()).copied())
}

/// The reason why the operands do not fit an instruction.
pub enum Mismatch {
    TooFew,
    /// The operand at this index should have been what the text describes.
    Wanted(usize, &'static str),
    /// The operand at this index must lie between these two bounds, inclusive.
    OutOfRange(usize, i64, i64),
}

/// One instruction, with the part of an address that must still be put into it.
struct Encoded {
    instruction: Instruction,
    part: Option<(RelocationKind, Value)>,
}

impl Assembler<'_> {
    pub(super) fn instruction(
        &mut self,
        mnemonic: Mnemonic,
        span: Span,
        cursor: &mut Cursor<'_>,
        mark: &mut Option<MarkKind>,
    ) -> Outcome {
        if !self.output.in_code() && !self.behaviour.allows_code_in_data {
            let problem = Problem::new(span, "an instruction cannot go in a data segment");
            let is_skipped = self.behaviour.skips_code_in_data && self.options.is_dialect_given;
            cursor.at = cursor.end;
            return self.warn_or_fail(is_skipped, cursor, problem.help("put `.text` before it"));
        }
        if let Some(opening) = mark.take_if(|mark| matches!(mark, MarkKind::Expr { .. })) {
            self.await_instruction(opening);
        }
        self.begin_instruction(span.clone())?;
        let start = self.output.offset();
        self.has_used_at = false;
        let mut operands = Operands::default();
        let is_machine = self.emit_statement(mnemonic, &mut operands, span.clone(), cursor)?;
        self.list_instruction(&cursor.line[span.clone()], !is_machine);
        self.note_instruction_clues(&cursor.line[span.clone()], &operands.written, is_machine);
        let last = self.output.offset() - 4;
        self.check_expansion(is_machine, last > start, span.clone(), cursor)?;
        self.review_instruction(last, &operands, cursor);
        self.relax_branch(last, cursor.since(span.start), cursor);
        // An expression ends after its last instruction, so that mark waits for the next.
        if let Some(mark) = mark.take_if(|mark| *mark != MarkKind::End) {
            let about_function = matches!(mark, MarkKind::Convention(_) | MarkKind::Unchecked | MarkKind::Heap(_));
            self.output.add_mark(if about_function { start } else { last }, mark, self.mark_position());
        }
        let jumps = Op::decode(read_word(&self.output.section().bytes, last)).is_some_and(Op::has_delay_slot);
        self.output.slot_is_open = jumps && self.delay_slots() == DelaySlots::Filled;
        if jumps && self.delay_slots() == DelaySlots::Padded {
            self.word(Instruction::new(Op::Nop));
        }
        Ok(())
    }

    /// Reads the operands and emits at least one word. Returns whether the statement was a machine instruction.
    fn emit_statement(
        &mut self,
        mnemonic: Mnemonic,
        operands: &mut Operands,
        span: Span,
        cursor: &mut Cursor<'_>,
    ) -> Outcome<bool> {
        if let Mnemonic::Pseudo(Pseudo::LoadReal { double }) = mnemonic {
            return self.load_real(double, cursor).map(|()| false);
        }
        *operands = self.operands(cursor, 6)?;
        self.read_bare_registers(operands, mnemonic.ends_with_address(), cursor.line);
        let has_loaded_constant = self.load_misplaced_constant(mnemonic, &mut operands.written);
        if let [Written::Indexed(register, base)] = operands.written[..] {
            operands.written = [Written::Integer(register), Written::Memory(Value::of(0), base)].into_iter().collect();
            operands.spans.push(operands.spans[0].clone());
        }
        let outcome = match mnemonic {
            Mnemonic::Machine(op) => match self.encode(op, &operands.written) {
                Ok(encoded) => {
                    self.put(encoded);
                    return Ok(!has_loaded_constant);
                }
                Err(mismatch) => self.expand_loose_form(op, &operands.written).ok_or(mismatch),
            },
            Mnemonic::Pseudo(pseudo) => {
                let has_offset = operands.spans.last().is_some_and(|last| cursor.line[last.start] != b'(');
                match self
                    .expands_as(Expansions::Mars)
                    .then(|| self.expand_as_mars(pseudo, &operands.written, has_offset))
                    .flatten()
                {
                    Some(()) => Ok(()),
                    None => self.pseudo(pseudo, &operands.written),
                }
            }
        };
        outcome.map(|()| false).map_err(|mismatch| self.explain(mnemonic, mismatch, operands, span, cursor))
    }

    fn check_expansion(&mut self, is_machine: bool, is_long: bool, span: Span, cursor: &Cursor<'_>) -> Outcome {
        let problem = |message: &str| Problem::new(cursor.since(span.start), message);
        if !is_machine && self.options.no_pseudo_instructions {
            return Err(problem("this is a pseudo-instruction, and only machine instructions are allowed"));
        }
        if self.has_used_at && !self.settings.at && self.behaviour.obeys_noat {
            return Err(problem("this expands into instructions that need `$at`, which `.set noat` forbids"));
        }
        if is_long && self.output.slot_is_open && self.behaviour.obeys_noreorder {
            self.warn(
                cursor,
                problem("this expands into several instructions, and only the first is in the delay slot"),
            );
        }
        Ok(())
    }

    /// Emits the machine instruction `op` with these operands, if they fit it.
    pub(super) fn machine(&mut self, op: Op, written: &[Written]) -> Result<(), Mismatch> {
        self.encode(op, written).map(|encoded| self.put(encoded))
    }

    fn encode(&self, op: Op, written: &[Written]) -> Result<Encoded, Mismatch> {
        let mut encoded = Encoded { instruction: Instruction::new(op), part: None };
        let (mut wanted, mut next) = (op.operands(), 0);
        match (op, written) {
            (Op::Jalr | Op::JalrHb, [_]) => {
                encoded.instruction = encoded.instruction.with(Field::RD, Reg::RA.number().into());
                wanted = &wanted[1..];
            }
            // GNU as writes the hardware's divide with `$zero` first, and takes `div a, b` for `div a, a, b`.
            (Op::Div | Op::Divu, [Written::Integer(Reg::ZERO), _, _]) => next = 1,
            (Op::Div | Op::Divu, [Written::Integer(first), _])
                if self.behaviour.divide_is_macro && *first != Reg::ZERO =>
            {
                return Err(Mismatch::TooFew);
            }
            _ => {}
        }
        let mut leaves_out_condition = written.len() < wanted.len();
        for &operand in wanted {
            match (operand, written.get(next)) {
                (Operand::Condition(..), _) if std::mem::take(&mut leaves_out_condition) => {}
                (Operand::Code(_), None) => {}
                (_, None) => return Err(Mismatch::TooFew),
                (_, Some(&given)) => {
                    self.fill_operand(&mut encoded, operand, given, next)?;
                    next += 1;
                }
            }
        }
        if next < written.len() { Err(Mismatch::Wanted(next, "the end of the statement")) } else { Ok(encoded) }
    }

    fn fill_operand(
        &self,
        encoded: &mut Encoded,
        wanted: Operand,
        given: Written,
        index: usize,
    ) -> Result<(), Mismatch> {
        use {Operand as Wanted, Written as Given};
        let within = |value: Value, min: i64, max: i64| match value.constant() {
            Some(number) if (min..=max).contains(&number) => Ok(number as u32),
            Some(_) => Err(Mismatch::OutOfRange(index, min, max)),
            None => Err(Mismatch::Wanted(index, "a constant")),
        };
        let Instruction { op, .. } = encoded.instruction;
        let position = i64::from(encoded.instruction.shift());
        let takes_bits = self.behaviour.immediates_are_bits
            || self.behaviour.bare_immediates_are_bits && self.options.no_pseudo_instructions;
        let mut set = |field, value: u32| encoded.instruction = encoded.instruction.with(field, value);
        match (wanted, given) {
            (Wanted::Integer(field, _), Given::Integer(register)) => set(field, register.number().into()),
            (Wanted::Double(..), Given::Float(register)) if register != register.even() => {
                return Err(Mismatch::Wanted(index, "an even register, since a double takes a pair"));
            }
            (
                Wanted::Single(field, _) | Wanted::Double(field, _) | Wanted::HighHalf(field, _),
                Given::Float(register),
            ) => {
                set(field, register.number().into());
            }
            (Wanted::Single(field, _), Given::Integer(number))
                if matches!(op, Op::Mtc1 | Op::Mfc1 | Op::Lwc1 | Op::Swc1) =>
            {
                set(field, number.number().into());
            }
            (Wanted::Condition(field, _), Given::Condition(code)) => set(field, code.into()),
            (Wanted::Condition(field, _) | Wanted::Code(field), Given::Immediate(value)) => {
                set(field, within(value, 0, field.max().into())?);
            }
            (Wanted::Control, Given::Integer(number)) => set(Field::RD, number.number().into()),
            (Wanted::Control, Given::Float(number)) => set(Field::RD, number.number().into()),
            (Wanted::Signed, Given::Immediate(value)) => {
                set(Field::IMMEDIATE, within(value, -0x8000, if takes_bits { 0xffff } else { 0x7fff })?);
            }
            (Wanted::Unsigned(field), Given::Immediate(value)) => {
                set(field, within(value, if op == Op::Lui { -0x8000 } else { 0 }, field.max().into())?);
            }
            (Wanted::Signed | Wanted::Unsigned(Field::IMMEDIATE), Given::Part(kind, value))
            | (Wanted::Memory, Given::Part(kind, value)) => encoded.part = Some((kind, value)),
            (Wanted::ExtractSize, Given::Immediate(size)) => set(Field::RD, within(size, 1, 32 - position)? - 1),
            (Wanted::InsertSize, Given::Immediate(size)) => {
                set(Field::RD, position as u32 + within(size, 1, 32 - position)? - 1);
            }
            (Wanted::Memory, Given::Memory(offset, base)) => {
                set(Field::IMMEDIATE, within(offset, -0x8000, 0x7fff)?);
                set(Field::RS, base.number().into());
            }
            (Wanted::Memory, Given::PartMemory(kind, value, base)) => {
                set(Field::RS, base.number().into());
                encoded.part = Some((kind, value));
            }
            (Wanted::Indexed, Given::Indexed(index, base)) => {
                set(Field::RT, index.number().into());
                set(Field::RS, base.number().into());
            }
            (Wanted::Branch, Given::Immediate(label)) if label.symbol.is_some() => {
                encoded.part = Some((RelocationKind::Branch, label));
            }
            (Wanted::Jump, Given::Immediate(label)) if label.symbol.is_some() || label.number % 4 == 0 => {
                encoded.part = Some((RelocationKind::Jump, label));
            }
            _ => return Err(Mismatch::Wanted(index, describe(wanted).0)),
        }
        Ok(())
    }

    fn put(&mut self, Encoded { instruction, part }: Encoded) {
        let word = match part {
            Some((kind, Value { symbol: Some(symbol), number })) => {
                self.output.relocate(kind, symbol, number);
                Ok(instruction.word)
            }
            Some((RelocationKind::Jump, address)) => {
                Ok(Field::TARGET.set(instruction.word, address.number as u32 >> 2))
            }
            Some((kind, value)) => kind.apply(instruction.word, 0, value.number as u32, self.options.memory.gp),
            None => Ok(instruction.word),
        };
        let word = word.unwrap_or_else(|why| {
            self.fail_at(self.position, format!("this address {why}"), None);
            instruction.word
        });
        self.output.push(&word.to_le_bytes());
    }

    pub(super) fn word(&mut self, instruction: Instruction) {
        self.put(Encoded { instruction, part: None });
    }

    /// Returns the scratch register, and notes that the current expansion has used it.
    pub(super) fn at(&mut self) -> Reg {
        self.has_used_at = true;
        self.scratch()
    }

    /// Returns `$at`, or the register that `.set at=` has put in its place.
    pub(super) fn scratch(&self) -> Reg {
        self.settings.scratch
    }

    /// Emits `op` with `values` as its register, code and shift operands, in the order in which they are written.
    pub(super) fn emit_fields(&mut self, op: Op, values: &[u8]) {
        let fields = op.operands().iter().map(|operand| match *operand {
            Operand::Integer(field, _)
            | Operand::Single(field, _)
            | Operand::Unsigned(field)
            | Operand::Code(field) => field,
            _ => unreachable!("`{op}` has an operand that is not one small field"),
        });
        self.word(
            fields.zip(values).fold(Instruction::new(op), |built, (field, &value)| built.with(field, value.into())),
        );
    }

    pub(super) fn emit_registers(&mut self, op: Op, first: Reg, second: Reg, third: Reg) {
        self.emit_fields(op, &[first.number(), second.number(), third.number()]);
    }

    /// Emits an instruction of the form `op rt, rs, immediate` or `op rt, immediate(rs)`.
    pub(super) fn emit_immediate(&mut self, op: Op, rt: Reg, rs: Reg, immediate: i64) {
        self.emit_address_part(op, rt, rs, RelocationKind::Low, Value::of(immediate));
    }

    /// Emits an instruction of the same forms, whose immediate is the part of `value` that `kind` chooses.
    pub(super) fn emit_address_part(&mut self, op: Op, rt: Reg, rs: Reg, kind: RelocationKind, value: Value) {
        let instruction = Instruction::new(op).with(Field::RT, rt.number().into()).with(Field::RS, rs.number().into());
        self.put(Encoded { instruction, part: Some((kind, value)) });
    }

    fn explain(
        &self,
        mnemonic: Mnemonic,
        mismatch: Mismatch,
        operands: &Operands,
        span: Span,
        cursor: &Cursor<'_>,
    ) -> Box<Problem> {
        let name = lossy(&cursor.line[span.clone()]).to_ascii_lowercase();
        let text = |index: usize| lossy(&cursor.line[operands.spans[index].clone()]);
        let unknown = |index: usize| match operands.written[index] {
            Written::Immediate(Value { symbol: Some(symbol), .. }) if self.is_unknown(symbol) => Some(symbol),
            _ => None,
        };
        // A misspelt register reads as a label, and makes any later operand look wrong too.
        for index in (0..operands.written.len()).filter(|&index| unknown(index).is_some()) {
            if let Some(help) = suggest_register(&text(index)) {
                return Problem::new(operands.spans[index].clone(), format!("unknown register `{}`", text(index)))
                    .help(help);
            }
        }
        let usage = match mnemonic {
            Mnemonic::Machine(op) => {
                op.operands().iter().map(|&operand| describe(operand).1).collect::<Vec<_>>().join(", ")
            }
            Mnemonic::Pseudo(pseudo) => pseudo.usage().into(),
        };
        let usage = format!("the form is `{}`", format!("{name} {usage}").trim_end());
        match mismatch {
            Mismatch::TooFew => {
                Problem::new(cursor.since(span.start), format!("`{name}` needs more operands")).help(usage)
            }
            Mismatch::OutOfRange(index, min, max) => {
                let message = format!("this operand of `{name}` must be from {min} to {max}");
                Problem::new(operands.spans[index].clone(), message)
            }
            Mismatch::Wanted(index, wanted) => {
                let problem =
                    Problem::new(operands.spans[index].clone(), format!("expected {wanted}, found `{}`", text(index)));
                let misspelt = unknown(index).filter(|_| wanted == "a constant").and_then(|it| self.suggest_symbol(it));
                problem.help(misspelt.or_else(|| likely_mistake(&name, &operands.written)).unwrap_or(usage))
            }
        }
    }
}

/// Suggests the instruction or operand that a beginner probably meant.
fn likely_mistake(name: &str, written: &[Written]) -> Option<String> {
    use Written::{Immediate, Integer};
    Some(match (name, written) {
        ("move", [Integer(_), Immediate(_)]) => "`li` loads a constant, and `la` an address".into(),
        ("li" | "la", [Integer(_), Integer(_)]) => "`move` copies a register".into(),
        ("addi" | "addiu" | "andi" | "ori" | "xori" | "slti" | "sltiu", [Integer(_), Integer(_), Integer(_)]) => {
            format!("`{}` takes a register there", name.replace('i', ""))
        }
        ("lw" | "lh" | "lhu" | "lb" | "lbu" | "sw" | "sh" | "sb", [Integer(_), Integer(base)]) => {
            format!("the memory that `{base}` points at is `0({base})`")
        }
        _ => return None,
    })
}

/// Returns a description of an operand, and how it is shown in an instruction's usage.
fn describe(operand: Operand) -> (&'static str, &'static str) {
    match operand {
        Operand::Integer(Field::RS, _) => ("an integer register", "$rs"),
        Operand::Integer(Field::RT, _) => ("an integer register", "$rt"),
        Operand::Integer(..) => ("an integer register", "$rd"),
        Operand::Single(..) | Operand::Double(..) | Operand::HighHalf(..) => ("a floating-point register", "$fN"),
        Operand::Condition(..) => ("a condition code", "[$fccN]"),
        Operand::Control => ("a register's number", "$N"),
        Operand::Signed | Operand::Unsigned(_) => ("a constant", "constant"),
        Operand::Code(_) => ("a constant", "[code]"),
        Operand::ExtractSize | Operand::InsertSize => ("a constant", "size"),
        Operand::Memory => ("an address", "offset($base)"),
        Operand::Indexed => ("an indexed address", "$index($base)"),
        Operand::Branch | Operand::Jump => ("a label", "label"),
    }
}
