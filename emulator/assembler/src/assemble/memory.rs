//! Expands the instructions that work with addresses: `la`, loads and stores at a label or a far offset, and accesses
//! that take several instructions.
//!
//! ```text
//! lw $t0, x($t1)    =>    lui  $at, %hi(x)
//!                         addu $at, $at, $t1
//!                         lw   $t0, %lo(x)($at)
//! ```

use mipskit_isa::{Access, Field, Op, Operand, Reg};

use super::Assembler;
use super::expression::Value;
use super::operands::Written;
use super::pseudo::fits_signed;
use crate::behaviour::Expansions::{Gnu, Mars};
use crate::relocation::RelocationKind::{High, Low};

/// An access that takes two instructions.
#[derive(Clone, Copy)]
pub enum Compound {
    /// An unaligned word. The two operations access its left and right parts.
    Word(Op, Op),
    /// An unaligned halfword. The operation loads its upper byte.
    LoadHalf(Op),
    StoreHalf,
    /// Two words, for a register and the next one.
    Pair(Op),
}

impl Assembler<'_> {
    /// Returns whether `offset` fits in an instruction, as every label does in a compact memory map.
    pub(super) fn is_near(&self, offset: Value) -> bool {
        offset.constant().map_or(self.options.memory.is_compact(), fits_signed)
    }

    pub(super) fn load_address(&mut self, to: Reg, offset: Value, base: Reg) {
        match offset.constant() {
            Some(number) if base == Reg::ZERO => return self.load_immediate(to, number),
            _ if self.is_near(offset) => return self.emit_address_part(Op::Addiu, to, base, Low, offset),
            _ => {}
        }
        let sum = if to == base { self.at() } else { to };
        self.emit_address_part(Op::Lui, sum, Reg::ZERO, High, offset);
        self.emit_address_part(Op::Addiu, sum, sum, Low, offset);
        if base != Reg::ZERO {
            self.emit_registers(Op::Addu, to, sum, base);
        }
    }

    /// Emits a load or store at any address. Returns `None` if `data` does not suit `op`.
    pub(super) fn load_or_store(&mut self, op: Op, data: Written, offset: Value, base: Reg) -> Option<()> {
        let number = match (op.operands()[0], data) {
            (Operand::Integer(..) | Operand::Single(..), Written::Integer(register)) => register.number(),
            (Operand::Single(..), Written::Float(register)) => register.number(),
            (Operand::Double(..), Written::Float(register)) if register == register.even() => register.number(),
            // SPIM lets a double start at an odd register, which the hardware's own load does not allow.
            (Operand::Double(..), Written::Float(register)) if self.behaviour.doubles_move_as_words => {
                let single = if op == Op::Ldc1 { Op::Lwc1 } else { Op::Swc1 };
                self.compound_access(Compound::Pair(single), Reg::new(register.number()), offset, base);
                return Some(());
            }
            (Operand::Unsigned(_), Written::Immediate(hint)) => {
                u8::try_from(hint.constant()?).ok().filter(|&it| it < 32)?
            }
            _ => return None,
        };
        self.access(op, number, offset, base);
        Some(())
    }

    /// Emits the load or store `op`, with `data` in its `rt` field.
    pub(super) fn access(&mut self, op: Op, data: u8, offset: Value, base: Reg) {
        let data = Reg::new(data);
        if self.is_near(offset) {
            return self.emit_address_part(op, data, base, Low, offset);
        }
        let is_integer = matches!(op.operands()[0], Operand::Integer(..));
        if self.expands_as(Mars)
            && is_integer
            && matches!(offset.constant(), Some(0..=0xffff))
            && base != self.scratch()
        {
            return self.unsigned_access(op, data, offset, base);
        }
        // As in GNU as, a load builds its address in the register that it is about to fill.
        let fills = op.operands()[0] == Operand::Integer(Field::RT, Access::Write) && data != base && data != Reg::ZERO;
        let upper = if fills && (self.expands_as(Gnu) || base == self.scratch()) { data } else { self.at() };
        self.emit_address_part(Op::Lui, upper, Reg::ZERO, High, offset);
        if base != Reg::ZERO {
            self.emit_registers(Op::Addu, upper, upper, base);
        }
        self.emit_address_part(op, data, upper, Low, offset);
    }

    pub(super) fn compound_access(&mut self, compound: Compound, data: Reg, offset: Value, base: Reg) {
        let direct = offset.constant().filter(|&offset| fits_signed(offset) && fits_signed(offset + 4) && data != base);
        let (offset, base) = direct.map(|offset| (offset, base)).unwrap_or_else(|| {
            let address = self.at();
            self.load_address(address, offset, base);
            (0, address)
        });
        match compound {
            Compound::Word(left, right) => {
                self.emit_immediate(left, data, base, offset + 3);
                self.emit_immediate(right, data, base, offset);
            }
            Compound::LoadHalf(upper) => {
                let lower = self.at();
                self.emit_immediate(upper, data, base, offset + 1);
                self.emit_immediate(Op::Lbu, lower, base, offset);
                self.emit_fields(Op::Sll, &[data.number(), data.number(), 8]);
                self.emit_registers(Op::Or, data, data, lower);
            }
            Compound::StoreHalf => {
                self.emit_immediate(Op::Sb, data, base, offset);
                // If `$at` holds the address, there is no scratch register, so the data is rotated in place and then
                // back.
                let upper = if base == self.scratch() { data } else { self.at() };
                self.emit_fields(if upper == data { Op::Rotr } else { Op::Srl }, &[upper.number(), data.number(), 8]);
                self.emit_immediate(Op::Sb, upper, base, offset + 1);
                if upper == data {
                    self.emit_fields(Op::Rotr, &[data.number(), data.number(), 24]);
                }
            }
            // After `$ra` comes `$zero`, which stores 0 and discards a load.
            Compound::Pair(op) => {
                self.emit_immediate(op, data, base, offset);
                self.emit_immediate(op, Reg::new(data.number() + 1), base, offset + 4);
            }
        }
    }
}
