//! Selects the addressing mode of a load or a store, which is a base register and a 16-bit offset.

use mipskit_isa::Op;

use super::{Home, Selector};
use crate::mips::code::{Address, Constant, Immediate, Kind, Label, Register, SlotId, fits_signed};
use crate::program::SymbolId;
use crate::scalar::BinaryOp;
use crate::tac::{self, Operand, Operation};

/// An address with what is constant in it gathered, from which any offset can be reached.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub index: Option<Register>,
    pub anchor: Anchor,
    pub offset: i32,
}

#[derive(Clone, Copy)]
pub enum Anchor {
    None,
    Symbol(SymbolId),
    Slot(SlotId),
}

impl Pointer {
    pub fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }

    pub fn slot(slot: SlotId) -> Self {
        Self { index: None, anchor: Anchor::Slot(slot), offset: 0 }
    }
}

impl From<Register> for Pointer {
    fn from(base: Register) -> Self {
        Self { index: Some(base), anchor: Anchor::None, offset: 0 }
    }
}

impl Selector<'_, '_> {
    pub(super) fn symbol_address(&mut self, symbol: SymbolId, offset: i32) -> Register {
        let address = Address { label: Label::Symbol(symbol), offset };
        self.constant(if self.unit.storage.reaches(address) {
            Constant::Global(address)
        } else {
            Constant::Address(address)
        })
    }

    pub(super) fn add_number(&mut self, register: Register, number: i32) -> Register {
        match number {
            0 => register,
            _ if fits_signed(number) => self.word_with(Op::Addiu, register, number),
            _ => {
                let number = self.integer(number);
                self.word(Op::Addu, &[register, number])
            }
        }
    }

    /// Returns the terms of a sum that serves only as an address.
    pub(super) fn address_terms(&self, base: Operand) -> Option<(Operand, Operand)> {
        let &Operation::Binary(BinaryOp::Add, left, right) = self.definition(base)? else { return None };
        let temp = base.as_temp()?;
        let terms = if left.as_temp().is_some() { (left, right) } else { (right, left) };
        (self.address_uses[temp] == self.uses[temp] || self.uses[temp] == 1).then_some(terms)
    }

    pub(super) fn pointer(&mut self, address: tac::Address) -> Pointer {
        let mut pointer = Pointer { index: None, anchor: Anchor::None, offset: address.offset };
        let mut rest = address.base;
        while let Some((inner, term)) = self.address_terms(rest)
            && self.absorb(&mut pointer, term)
        {
            rest = inner;
        }
        if !self.absorb(&mut pointer, rest) {
            pointer.index = Some(self.register(rest));
        }
        pointer
    }

    /// Adds a term to the constant part, if it can be.
    fn absorb(&self, pointer: &mut Pointer, term: Operand) -> bool {
        let (anchor, offset) = match (term, pointer.anchor) {
            (Operand::Constant(number), anchor) if fits_signed(number.bits() as i32) => (anchor, number.bits() as i32),
            (Operand::Symbol(symbol, offset), Anchor::None) => (Anchor::Symbol(symbol), offset),
            (Operand::Slot(slot, offset), Anchor::None) => match self.homes[slot] {
                Home::Slot(slot) => (Anchor::Slot(slot), offset),
                Home::Pointer(_) => return false,
            },
            _ => return false,
        };
        *pointer = Pointer { anchor, ..pointer.plus(offset) };
        true
    }

    /// Returns the base and the offset for an instruction.
    pub(super) fn reach(&mut self, pointer: Pointer) -> (Register, Immediate) {
        let Pointer { index, anchor, offset } = pointer;
        match anchor {
            Anchor::None => self.offset_from(index.unwrap_or(Register::ZERO), offset),
            Anchor::Slot(slot) if index.is_none() || !self.unit.has_fixed_record[self.source.symbol] => {
                (self.indexed(self.code.frame_base, index), Immediate::Slot(slot, offset))
            }
            Anchor::Slot(slot) => {
                let start = self.constant(Constant::Slot(slot, 0));
                let base = self.indexed(start, index);
                self.offset_from(base, offset)
            }
            Anchor::Symbol(symbol) => self.reach_symbol(symbol, index, offset),
        }
    }

    fn reach_symbol(&mut self, symbol: SymbolId, index: Option<Register>, offset: i32) -> (Register, Immediate) {
        let address = Address { label: Label::Symbol(symbol), offset };
        if self.unit.storage.reaches(address) {
            return (self.indexed(Register::GP, index), Immediate::Global(address));
        }
        // In a loop, one register with the symbol's whole address serves every offset.
        let is_shared = self.combines && self.is_in_loop() && fits_signed(offset);
        if is_shared || self.unit.is_spim() && offset < 0 {
            let start = self.symbol_address(symbol, 0);
            let base = self.indexed(start, index);
            return self.offset_from(base, offset);
        }
        if self.unit.is_spim() {
            return (index.unwrap_or(Register::ZERO), Immediate::Absolute(address));
        }
        // Bytes within one aligned unit have the same upper half.
        let unit = self.unit.storage.alignment(symbol).min(1 << 15) as i32;
        let high = self.constant(Constant::High(Address { offset: offset & -unit, ..address }));
        (self.indexed(high, index), Immediate::Low(address))
    }

    /// Puts the address itself in a register.
    pub(super) fn materialize(&mut self, pointer: Pointer) -> Register {
        match self.reach(pointer) {
            (base, Immediate::Number(0)) => base,
            (_, Immediate::Absolute(_)) | (_, Immediate::Slot(..)) if pointer.index.is_none() => match pointer.anchor {
                Anchor::Symbol(symbol) => self.symbol_address(symbol, pointer.offset),
                Anchor::Slot(slot) => self.constant(Constant::Slot(slot, pointer.offset)),
                Anchor::None => unreachable!("only an anchor gives such an offset"),
            },
            (index, Immediate::Absolute(address)) => {
                let start = self.constant(Constant::Address(address));
                self.word(Op::Addu, &[start, index])
            }
            (base, offset) => self.compute(Kind::Word, Op::Addiu, &[base], offset),
        }
    }

    fn offset_from(&mut self, base: Register, offset: i32) -> (Register, Immediate) {
        let low = i32::from(offset as i16);
        if low == offset {
            return (base, Immediate::Number(offset));
        }
        let high = self.integer(offset.wrapping_sub(low));
        (self.indexed(high, Some(base)), Immediate::Number(low))
    }

    /// The sum is made once for all the arrays that share the base.
    pub(super) fn indexed(&mut self, base: Register, index: Option<Register>) -> Register {
        let Some(index) = index.filter(|&index| index != Register::ZERO) else { return base };
        let here = self.source_block;
        // `$sp` may have moved since, and a value kept across a call costs more than one addition.
        let is_at_hand =
            |&&(_, block): &&(Register, _)| index != Register::SP && self.flow.dominators.dominates(block, here);
        if let Some(&(sum, _)) = self.sums.get(&(base, index)).filter(is_at_hand) {
            return sum;
        }
        let sum = self.word(Op::Addu, &[index, base]);
        if self.combines && self.block == here {
            self.sums.insert((base, index), (sum, here));
        }
        sum
    }
}
