//! An instruction word together with its operation: its fields, the registers it touches, and its text.

use std::fmt;

use crate::{Access, FReg, Field, Flow, Op, Operand, Reg, Resource, ResourceSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub op: Op,
    pub word: u32,
}

impl Instruction {
    /// Returns `op` with every operand zero. [`Self::with`] fills the operands in.
    pub const fn new(op: Op) -> Self {
        Self { op, word: op.bits() }
    }

    pub const fn with(self, field: Field, value: u32) -> Self {
        let mut word = field.set(self.word, value);
        if matches!(self.op, Op::Clz | Op::Clo) {
            word = Field::RT.set(word, Field::RD.get(word));
        }
        Self { word, ..self }
    }

    pub fn decode(word: u32) -> Option<Self> {
        Op::decode(word).map(|op| Self { op, word })
    }

    pub const fn field(self, field: Field) -> u32 {
        field.get(self.word)
    }

    pub const fn rs(self) -> Reg {
        Reg::new(self.field(Field::RS) as u8)
    }

    pub const fn rt(self) -> Reg {
        Reg::new(self.field(Field::RT) as u8)
    }

    pub const fn rd(self) -> Reg {
        Reg::new(self.field(Field::RD) as u8)
    }

    pub const fn fr(self) -> FReg {
        FReg::new(self.field(Field::FR) as u8)
    }

    pub const fn fs(self) -> FReg {
        FReg::new(self.field(Field::FS) as u8)
    }

    pub const fn ft(self) -> FReg {
        FReg::new(self.field(Field::FT) as u8)
    }

    pub const fn fd(self) -> FReg {
        FReg::new(self.field(Field::FD) as u8)
    }

    /// Returns a shift's amount, or the position for `ext` and `ins`.
    pub const fn shift(self) -> u32 {
        self.field(Field::SHIFT)
    }

    /// Returns the immediate or the offset, sign-extended.
    pub const fn signed(self) -> i32 {
        self.word as i16 as i32
    }

    pub const fn unsigned(self) -> u32 {
        self.word & 0xffff
    }

    /// Returns the width for `ext` and `ins`. It is 0 for an `ins` whose top bit is below its position.
    pub const fn size(self) -> u32 {
        let top = self.field(Field::RD) + 1;
        if matches!(self.op, Op::Ins) { top.saturating_sub(self.shift()) } else { top }
    }

    /// Returns the condition code that a comparison sets, or that a branch or move tests.
    pub const fn condition(self) -> u8 {
        let compares = matches!(self.op.class(), crate::Class::Fcmp);
        self.field(if compares { Field::SET_CONDITION } else { Field::TESTED_CONDITION }) as u8
    }

    /// Returns the code of a `break` or of a trap on two registers, or 0 for any other instruction.
    pub const fn trap_code(self) -> u32 {
        match self.op {
            Op::Break if self.field(Field::BREAK_CODE) != 0 => self.field(Field::BREAK_CODE),
            Op::Break | Op::Teq | Op::Tne | Op::Tge | Op::Tgeu | Op::Tlt | Op::Tltu => self.field(Field::TRAP_CODE),
            _ => 0,
        }
    }

    /// Returns the address that a branch, `j` or `jal` at `address` goes to.
    pub const fn target(self, address: u32) -> Option<u32> {
        let slot = address.wrapping_add(4);
        match self.op.flow() {
            Flow::Branch | Flow::BranchLikely => Some(slot.wrapping_add_signed(self.signed() << 2)),
            Flow::Jump => Some(slot & 0xf000_0000 | self.field(Field::TARGET) << 2),
            Flow::Next | Flow::JumpRegister => None,
        }
    }

    /// Returns the registers that the instruction reads, apart from `$zero`.
    pub fn reads(self) -> ResourceSet {
        self.resources(Access::reads) | self.op.implicit_reads()
    }

    /// Returns the registers that the instruction writes, apart from `$zero`.
    pub fn writes(self) -> ResourceSet {
        self.resources(Access::writes) | self.op.implicit_writes()
    }

    fn resources(self, wanted: impl Fn(Access) -> bool) -> ResourceSet {
        let chosen = self.op.operands().iter().filter(|operand| operand.access().is_some_and(&wanted));
        let all = chosen.fold(ResourceSet::EMPTY, |set, &operand| set | self.named_by(operand));
        all.without(Resource::integer(Reg::ZERO))
    }

    /// Returns the registers that one of the instruction's operands stands for.
    pub fn named_by(self, operand: Operand) -> ResourceSet {
        let integer = |field| Resource::integer(Reg::new(self.field(field) as u8));
        let float = |field| FReg::new(self.field(field) as u8);
        let set = ResourceSet::EMPTY;
        match operand {
            Operand::Integer(field, _) => set.with(integer(field)),
            Operand::Single(field, _) => set.with(Resource::float(float(field))),
            Operand::Double(field, _) => {
                set.with(Resource::float(float(field).even())).with(Resource::float(float(field).odd()))
            }
            Operand::HighHalf(field, _) => set.with(Resource::float(float(field).odd())),
            Operand::Condition(field, _) => set.with(Resource::condition(self.field(field) as u8)),
            Operand::Memory => set.with(integer(Field::RS)),
            Operand::Indexed => set.with(integer(Field::RS)).with(integer(Field::RT)),
            _ => set,
        }
    }

    /// Disassembles the instruction at `address`, and shows any target as a number.
    pub fn display(self, address: u32) -> impl fmt::Display {
        self.display_with(address, |target| format!("{target:#010x}"))
    }

    /// Disassembles the instruction at `address`, and asks `label` for the name of any target.
    pub fn display_with(self, address: u32, label: impl Fn(u32) -> String) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            f.write_str(self.op.mnemonic())?;
            let mut separator = " ";
            for (position, &operand) in self.op.operands().iter().enumerate() {
                if !self.is_implied(position) {
                    f.write_str(std::mem::replace(&mut separator, ", "))?;
                    match self.target(address).filter(|_| matches!(operand, Operand::Branch | Operand::Jump)) {
                        Some(target) => f.write_str(&label(target))?,
                        None => self.write_operand(operand, f)?,
                    }
                }
            }
            Ok(())
        })
    }

    /// Returns whether the operand at `position` has its default value, so that a listing leaves it out.
    fn is_implied(self, position: usize) -> bool {
        let operands = &self.op.operands()[position..];
        match operands[0] {
            Operand::Code(_) => operands.iter().all(|code| self.word & code.mask() == 0),
            Operand::Condition(field, _) => position == 0 && self.field(field) == 0,
            _ => position == 0 && matches!(self.op, Op::Jalr | Op::JalrHb) && self.rd() == Reg::RA,
        }
    }

    fn write_operand(self, operand: Operand, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match operand {
            Operand::Integer(field, _) => write!(f, "{}", Reg::new(self.field(field) as u8)),
            Operand::Single(field, _) | Operand::Double(field, _) | Operand::HighHalf(field, _) => {
                write!(f, "$f{}", self.field(field))
            }
            Operand::Condition(field, _) => write!(f, "$fcc{}", self.field(field)),
            Operand::Control => write!(f, "${}", self.field(Field::RD)),
            Operand::Signed | Operand::Branch | Operand::Jump => write!(f, "{}", self.signed()),
            Operand::Unsigned(Field::IMMEDIATE) if self.unsigned() > 9 => write!(f, "{:#x}", self.unsigned()),
            Operand::Unsigned(field) | Operand::Code(field) => write!(f, "{}", self.field(field)),
            Operand::ExtractSize | Operand::InsertSize => write!(f, "{}", self.size()),
            Operand::Memory => write!(f, "{}({})", self.signed(), self.rs()),
            Operand::Indexed => write!(f, "{}({})", self.rt(), self.rs()),
        }
    }
}
