//! Writes one instruction as text.

use std::fmt::{self, Display, Formatter, from_fn};

use mipskit_isa::{Class, Op};

use super::{Finished, Writer, literal_label};
use crate::mips::code::{Address, Fault, Immediate, Instruction, Kind, Label, Object, Operation, Purpose, Register};
use crate::mips::text::Name;
use crate::mips::unit::Unit;

/// The code of a trap for division by zero, as Linux and gcc have it.
const DIVIDE_BY_ZERO: u32 = 7;

/// Spells operands while the text is being added to.
#[derive(Clone, Copy)]
struct Speller<'a> {
    unit: &'a Unit<'a>,
    code: &'a Finished<'a>,
}

impl Writer<'_, '_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) {
        match instruction.operation {
            Operation::Count(number) => return self.out.line(format_args!("\t#@ block {number}")),
            _ if instruction.is_note() => return,
            _ => self.out.locate(instruction.location),
        }
        if instruction.is_macro() {
            self.out.allow_macros(true);
        } else if instruction.destination == Some(Register::AT) || instruction.sources().contains(&Register::AT) {
            self.out.allow_macros(false);
        }
        if let (Op::Divu, Some(_), [dividend, _]) = (instruction.op(), instruction.destination, instruction.sources()) {
            // SPIM takes 0x80000000 / 0xffffffff for an overflow, and leaves HI and LO as they were.
            self.out.instruction("mthi", dividend);
            self.out.instruction("mtlo", Register::ZERO);
        }
        let speller = Speller { unit: self.unit, code: self.code };
        self.out.instruction(speller.mnemonic(instruction), from_fn(|f| speller.operands(f, instruction)));
        let is_spill =
            |object| matches!(object, Object::Slot(slot) if self.code.function.slots[slot].purpose == Purpose::Spill);
        match instruction.operation {
            Operation::Load(.., memory) if is_spill(memory.object) => self.out.mark_last("reload"),
            Operation::Store(.., memory) if is_spill(memory.object) => self.out.mark_last("spill"),
            Operation::Trap(_, Fault::Bounds(_)) => self.out.mark_last("bounds"),
            _ => {}
        }
    }

    pub(super) fn jump(&mut self, jump: &Instruction, target: &str) {
        self.out.locate(jump.location);
        if jump.sources().contains(&Register::AT) {
            self.out.allow_macros(false);
        }
        let mnemonic = jump.op().mnemonic();
        match (jump.operation, jump.sources()) {
            (Operation::Call(call) | Operation::TailCall(call), _) => match call.callee {
                Some(callee) if call.to_body => self.out.instruction(mnemonic, self.out.body_name(callee)),
                Some(callee) => self.out.instruction(mnemonic, self.out.name(callee)),
                None => self.out.instruction(mnemonic, Register::T9),
            },
            (Operation::Return(_), _) => self.out.instruction(mnemonic, Register::RA),
            (Operation::JumpRegister(_), [address]) => self.out.instruction(mnemonic, address),
            (Operation::Branch(op, _), [value, Register::ZERO]) => {
                self.out.instruction(if op == Op::Beq { "beqz" } else { "bnez" }, format_args!("{value}, {target}"));
            }
            (_, [left, right]) => self.out.instruction(mnemonic, format_args!("{left}, {right}, {target}")),
            (_, [value]) => self.out.instruction(mnemonic, format_args!("{value}, {target}")),
            _ => self.out.instruction(mnemonic, target),
        }
    }
}

/// Returns the number, if the instruction does nothing but load it.
fn loaded_number(instruction: &Instruction) -> Option<i32> {
    match (instruction.operation, instruction.sources()) {
        (Operation::Compute(Op::Addiu | Op::Ori, Immediate::Number(number)), [Register::ZERO]) => Some(number),
        _ => None,
    }
}

impl Speller<'_> {
    fn mnemonic(self, instruction: &Instruction) -> &'static str {
        match instruction.operation {
            _ if loaded_number(instruction).is_some() => "li",
            Operation::Copy(Kind::Word) => "move",
            Operation::Compute(Op::Addiu, Immediate::Absolute(_)) => "la",
            Operation::Compute(Op::Mfhc1, _) if self.unit.is_spim() => "mfc1",
            Operation::Compute(Op::Mthc1, _) if self.unit.is_spim() => "mtc1",
            _ => instruction.op().mnemonic(),
        }
    }

    fn operands(self, f: &mut Formatter<'_>, instruction: &Instruction) -> fmt::Result {
        let (is_spim, immediate) = (self.unit.is_spim(), instruction.immediate());
        let offset = from_fn(|f| self.immediate(f, immediate));
        // Release 1 reaches the upper half of a double by the name of the odd register.
        let upper = |pair: Register| Register(pair.0 + u32::from(is_spim));
        match (instruction.operation, instruction.destination, instruction.sources()) {
            (Operation::Load(..) | Operation::Store(..), loaded, sources) => {
                let data = loaded.unwrap_or(sources[0]);
                match sources[instruction.base_position()..] {
                    [Register::ZERO] if instruction.is_macro() => write!(f, "{data}, {offset}"),
                    [base, index] => write!(f, "{data}, {index}({base})"),
                    ref base => write!(f, "{data}, {offset}({})", base[0]),
                }
            }
            (Operation::Compute(Op::Addiu, Immediate::Absolute(_)), Some(to), _) => write!(f, "{to}, {offset}"),
            (_, Some(to), _) if loaded_number(instruction).is_some() => write!(f, "{to}, {offset}"),
            (Operation::Compute(Op::Mtc1, _), Some(to), [from]) => write!(f, "{from}, {to}"),
            (Operation::Compute(Op::Mthc1, _), Some(to), [from]) => write!(f, "{from}, {}", upper(to)),
            (Operation::Compute(Op::Mfhc1, _), Some(to), &[from]) => write!(f, "{to}, {}", upper(from)),
            // Without `$zero`, GNU as would take it for the pseudo-instruction.
            (Operation::Compute(Op::Div | Op::Divu, _), None, [left, right]) if !is_spim => {
                write!(f, "$zero, {left}, {right}")
            }
            (Operation::Compute(op, Immediate::Condition(code)), _, [left, right]) if op.class() == Class::Fcmp => {
                match code {
                    0 => write!(f, "{left}, {right}"),
                    _ => write!(f, "{offset}, {left}, {right}"),
                }
            }
            (Operation::Trap(_, Fault::DivideByZero), _, [divisor, zero]) => {
                write!(f, "{divisor}, {zero}, {DIVIDE_BY_ZERO}")
            }
            (Operation::Trap(_, Fault::Bounds(Some(number))), _, [tested]) => write!(f, "{tested}, {number}"),
            (_, destination, sources) => {
                for (position, register) in destination.iter().chain(sources).enumerate() {
                    f.write_str(if position == 0 { "" } else { ", " })?;
                    register.fmt(f)?;
                }
                if immediate == Immediate::None { Ok(()) } else { write!(f, ", {offset}") }
            }
        }
    }

    fn immediate(self, f: &mut Formatter<'_>, immediate: Immediate) -> fmt::Result {
        let address = |address| from_fn(move |f| self.address(f, address));
        match immediate {
            Immediate::None => Ok(()),
            Immediate::Number(number) => number.fmt(f),
            Immediate::Bits(position, size) => write!(f, "{position}, {size}"),
            Immediate::Condition(code) if self.unit.is_spim() => code.fmt(f),
            Immediate::Condition(code) => write!(f, "$fcc{code}"),
            Immediate::High(of) => write!(f, "%hi({})", address(of)),
            Immediate::Low(of) => write!(f, "%lo({})", address(of)),
            Immediate::Global(of) => write!(f, "%gp_rel({})", address(of)),
            Immediate::Absolute(whole) => self.address(f, whole),
            Immediate::Slot(..) => unreachable!("slots have been given offsets"),
        }
    }

    fn address(self, f: &mut Formatter<'_>, Address { label, offset }: Address) -> fmt::Result {
        let (globals, function) = (self.unit.globals, self.code.source.symbol);
        match label {
            Label::Symbol(symbol) => Name::of(globals, symbol).fmt(f),
            Label::Literal(number) => literal_label(number).fmt(f),
            Label::Table(table) => super::table_label(function, table).fmt(f),
            Label::Record => Name::of(globals, function).with_suffix(".record").fmt(f),
        }?;
        match offset {
            0 => Ok(()),
            // Without the spaces, MARS misreads a name that ends in `e`.
            _ if self.unit.is_spim() => write!(f, " + {offset}"),
            _ => write!(f, "{offset:+}"),
        }
    }
}
