//! Selects instructions for the callee's side of a call: its parameters, its slots and its result.

use mipskit_isa::Op;

use super::address::Pointer;
use super::calls::{Copies, registers_of};
use super::memory::Bytes;
use super::{Held, Home, Selector};
use crate::mips::abi::{Argument, HOME_BYTES, Word};
use crate::mips::code::{
    Constant, Function, Immediate, Kind, Memory, Object, Operation, Purpose, Register, RegisterSet, Slot, SlotId,
};
use crate::program::{Passing, Role, Variable};
use crate::scalar::{BinaryOp, Width};
use crate::tac::{self, Incoming, Operand};

/// `$sp` is always a multiple of this.
const STACK_ALIGNMENT: u32 = 8;

pub fn outgoing_slot(code: &mut Function) -> SlotId {
    code.slots.push(Slot { size: 0, align: STACK_ALIGNMENT, purpose: Purpose::AboveOutgoing })
}

impl Selector<'_, '_> {
    pub(super) fn enter(&mut self) {
        let mut arguments = self.placement.parameters.clone();
        let is_variadic = self.source.signature.passing == Passing::Variadic;
        arguments.extend(is_variadic.then(|| self.unnamed_in_registers()));
        let carriers = arguments.iter().map(registers_of).fold(RegisterSet::EMPTY, |all, next| all | next);
        self.emit(Operation::Entry(carriers), None, &[]);
        let arrived: Vec<Vec<Register>> = arguments.iter().map(|argument| self.take_registers(argument)).collect();

        self.choose_homes();
        for ((&incoming, argument), arrived) in self.source.parameters.iter().zip(&arguments).zip(&arrived) {
            match incoming {
                Incoming::Scalar(temp) => self.receive_scalar(temp, argument, arrived),
                Incoming::Aggregate(slot) => self.receive_bytes(slot, argument, arrived),
            }
        }
        if is_variadic {
            // The unnamed arguments in registers join the rest, to make one array.
            let home = self.incoming_bytes(self.placement.end, 0);
            self.store_words(Bytes { memory: Memory::UNKNOWN, ..home }, &arrived[arrived.len() - 1]);
        }
    }

    fn unnamed_in_registers(&self) -> Argument {
        let offset = self.placement.end.min(HOME_BYTES);
        let registers = &self.unit.conventions.of_function(self.source.symbol).arguments[offset as usize / 4..];
        Argument::Words { registers: registers.into(), count: registers.len() as u32, offset }
    }

    fn store_words(&mut self, to: Bytes, words: &[Register]) {
        words.iter().zip((0..).step_by(4)).for_each(|(&word, offset)| self.write(to.plus(offset), word, Width::I32));
    }

    fn incoming_slot(&mut self, offset: u32, size: u32, variable: Option<Variable>) -> SlotId {
        let align = 1 << (offset | STACK_ALIGNMENT).trailing_zeros();
        self.code.slots.push(Slot { size, align, purpose: Purpose::Incoming(offset as i32, variable) })
    }

    pub(super) fn incoming_bytes(&mut self, offset: u32, size: u32) -> Bytes {
        let slot = self.incoming_slot(offset, size, None);
        Bytes {
            pointer: Pointer::slot(slot),
            memory: Memory::of(Object::Slot(slot)),
            align: self.code.slots[slot].align,
        }
    }

    pub(super) fn incoming_address(&mut self, offset: u32) -> Register {
        let slot = self.incoming_slot(offset, 0, None);
        self.constant(Constant::Slot(slot, 0))
    }

    /// Returns where a structure's bytes can stay as they arrive, once those in registers are stored beside the rest.
    fn place_of_arrival(&self, argument: &Argument, align: u32) -> Option<u32> {
        let Argument::Words { registers, offset, .. } = argument else { return None };
        let has_room = registers.is_empty() || self.unit.conventions.of_function(self.source.symbol).home_area;
        let is_aligned = align <= STACK_ALIGNMENT && offset % align == 0;
        (has_room && is_aligned && !self.unit.has_fixed_record[self.source.symbol]).then_some(*offset)
    }

    fn choose_homes(&mut self) {
        let mut arrivals = crate::ids::Table::filled(None, self.source.slots.len());
        for (incoming, argument) in self.source.parameters.iter().zip(&self.placement.parameters) {
            if let Incoming::Aggregate(slot) = *incoming {
                arrivals[slot] = self.place_of_arrival(argument, self.source.slots[slot].align);
            }
        }
        for (id, tac::Slot { size, align, variable }) in self.source.slots.iter() {
            // Whole words are stored into a parameter.
            let (size, purpose) = (size.next_multiple_of(4), Purpose::Variable(variable.clone()));
            // A large object can then be copied and cleared by doubles.
            let align = (*align).max(if size >= 16 { STACK_ALIGNMENT } else { 4 });
            let home = if let Some(offset) = arrivals[id] {
                Home::Slot(self.incoming_slot(offset, size, Some(variable.clone())))
            } else if align <= STACK_ALIGNMENT || self.unit.has_fixed_record[self.source.symbol] {
                Home::Slot(self.code.slots.push(Slot { size, align, purpose }))
            } else {
                let padded = self.code.slots.push(Slot { size: size + align, align: STACK_ALIGNMENT, purpose });
                let sources = [self.constant(Constant::Slot(padded, align as i32 - 1)), self.integer(-(align as i32))];
                Home::Pointer(self.word(Op::And, &sources))
            };
            self.homes.push(home);
        }
    }

    fn receive_scalar(&mut self, temp: tac::Temp, argument: &Argument, arrived: &[Register]) {
        let tac::TempInfo { ty, name, .. } = &self.source.temps[temp];
        let variable = Variable { name: name.as_deref().map(Into::into), role: Role::Parameter, ..Variable::TEMPORARY };
        let value = self.receive(argument, *ty, arrived, |selector, width, offset| {
            let slot = selector.incoming_slot(offset, width.size(), Some(variable.clone()));
            selector.constant(Constant::Argument(Kind::of(width.ty()), slot))
        });
        self.bind(temp, value);
    }

    fn receive_bytes(&mut self, slot: tac::SlotId, argument: &Argument, arrived: &[Register]) {
        let home = self.bytes_at(Operand::Slot(slot, 0), 4);
        self.store_words(home, arrived);
        let (done, count) = (arrived.len() as u32, argument.word_count());
        if done < count
            && self.place_of_arrival(argument, self.source.slots[slot].align).is_none()
            && let Word::Stack(offset) = argument.word(done)
        {
            let rest = self.incoming_bytes(offset, 4 * (count - done));
            self.transfer(home.plus(4 * done), Some(rest), 4 * (count - done));
        }
    }

    /// Ends the block with a return.
    pub(super) fn leave(&mut self, value: Option<Held>) {
        let mut copies = Copies::new();
        if let Some(((value, ty), result)) = value.zip(self.source.signature.result).zip(self.placement.result.clone())
        {
            let stack = self.incoming_bytes(0, 0);
            self.send(value, ty, &result, Bytes { memory: Memory::UNKNOWN, ..stack }, &mut copies);
        }
        let results = self.set_registers(&copies);
        self.emit(Operation::Return(results), None, &[]);
    }

    /// The new bytes lie just above the space for outgoing arguments, which moves down with `$sp`.
    pub(super) fn allocate(&mut self, size: Operand) -> Register {
        let alignment = self.unit.conventions.of_function(self.source.symbol).alignment.max(STACK_ALIGNMENT) as i32;
        let padded = self.binary(BinaryOp::Add, size, Operand::int(alignment - 1));
        let mask = self.integer(-alignment);
        let rounded = self.word(Op::And, &[padded, mask]);
        let lowered = self.word(Op::Subu, &[Register::SP, rounded]);
        self.copy(Register::SP, lowered);
        self.compute(Kind::Word, Op::Addiu, &[Register::SP], Immediate::Slot(self.outgoing, 0))
    }
}
