//! MARS's expansions of the pseudo-instructions that take an address.
//!
//! They are longer than they need to be, but we match them word for word, because hardware courses dump the words and
//! graders count them.

use mipskit_isa::{Op, Reg};

use super::Assembler;
use super::expression::Value;
use super::memory::Compound;
use super::operands::Written::{self, Float, Immediate, Integer, Memory};
use super::pseudo::Pseudo;
use crate::relocation::RelocationKind::{High, Low, Upper};

impl Assembler<'_> {
    /// Expands `pseudo` as MARS does. `has_offset` tells `0($t0)` from `($t0)`. Returns `None` where the usual
    /// expansion is MARS's too, or where MARS's is wrong.
    pub(super) fn expand_as_mars(&mut self, pseudo: Pseudo, written: &[Written], has_offset: bool) -> Option<()> {
        let (data, offset, base) = match *written {
            [data, Immediate(address)] => (data, address, Reg::ZERO),
            [data, Memory(offset, base)] if base != self.scratch() => (data, offset, base),
            _ => return None,
        };
        let is_number = offset.symbol.is_none();
        let has_offset = has_offset || offset != Value::of(0);
        match (pseudo, data) {
            (Pseudo::LoadAddress, Integer(to)) if !has_offset => self.emit_immediate(Op::Addi, to, base, 0),
            (Pseudo::LoadAddress, Integer(to)) if !is_number || base != Reg::ZERO => {
                self.load_address_as_mars(to, offset, base)
            }
            (Pseudo::Alias(op), Float(data)) if has_offset && is_number && base != Reg::ZERO => {
                let fits = op.memory_bytes() == 4 || data == data.even();
                fits.then(|| self.far_access(op, Reg::new(data.number()), offset, base))?;
            }
            (Pseudo::Memory(compound), Integer(data)) if data != base && data != self.scratch() => {
                self.compound_as_mars(compound, data, offset, base, has_offset);
            }
            _ => return None,
        }
        Some(())
    }

    fn load_address_as_mars(&mut self, to: Reg, offset: Value, base: Reg) {
        match offset.constant() {
            None if self.is_near(offset) && offset.number == 0 => {
                return self.emit_address_part(Op::Addi, to, base, Low, offset);
            }
            Some(0..=0xffff) => self.emit_address_part(Op::Ori, self.scratch(), Reg::ZERO, Low, offset),
            _ => {
                self.emit_address_part(Op::Lui, self.scratch(), Reg::ZERO, Upper, offset);
                self.emit_address_part(
                    Op::Ori,
                    if base == Reg::ZERO { to } else { self.scratch() },
                    self.scratch(),
                    Low,
                    offset,
                );
            }
        }
        if base != Reg::ZERO {
            self.emit_registers(Op::Add, to, base, self.scratch());
        }
    }

    /// Emits a load or store whose offset fits in 16 bits only as an unsigned number.
    pub(super) fn unsigned_access(&mut self, op: Op, data: Reg, offset: Value, base: Reg) {
        self.emit_address_part(Op::Ori, self.scratch(), Reg::ZERO, Low, offset);
        self.add_base(base);
        self.emit_immediate(op, data, self.scratch(), 0);
    }

    fn far_access(&mut self, op: Op, data: Reg, offset: Value, base: Reg) {
        self.emit_address_part(Op::Lui, self.scratch(), Reg::ZERO, High, offset);
        self.add_base(base);
        self.emit_address_part(op, data, self.scratch(), Low, offset);
    }

    fn add_base(&mut self, base: Reg) {
        if base != Reg::ZERO {
            self.emit_registers(Op::Addu, self.scratch(), self.scratch(), base);
        }
    }

    fn compound_as_mars(&mut self, compound: Compound, data: Reg, offset: Value, base: Reg, has_offset: bool) {
        let is_short = base != Reg::ZERO && offset.symbol.is_none() && self.is_near(offset);
        let part = |assembler: &mut Self, op, data, further: i64| match !has_offset || is_short && further == 0 {
            true => assembler.emit_address_part(op, data, base, Low, offset.plus(further)),
            false => assembler.far_access(op, data, offset.plus(further), base),
        };
        let turn = |assembler: &mut Self, out: Op, along: Op| {
            assembler.emit_fields(out, &[assembler.scratch().number(), data.number(), 24]);
            assembler.emit_fields(along, &[data.number(), data.number(), 8]);
            assembler.emit_registers(Op::Or, data, data, assembler.scratch());
        };
        match compound {
            Compound::Word(left, right) => {
                part(self, left, data, 3);
                part(self, right, data, 0);
            }
            Compound::LoadHalf(upper) => {
                part(self, upper, data, 1);
                part(self, Op::Lbu, self.scratch(), 0);
                self.emit_fields(Op::Sll, &[data.number(), data.number(), 8]);
                self.emit_registers(Op::Or, data, data, self.scratch());
            }
            Compound::StoreHalf => {
                part(self, Op::Sb, data, 0);
                turn(self, Op::Sll, Op::Srl);
                part(self, Op::Sb, data, 1);
                turn(self, Op::Srl, Op::Sll);
            }
            Compound::Pair(op) => {
                part(self, op, data, 0);
                part(self, op, Reg::new(data.number() + 1), 4);
            }
        }
    }
}
