//! Expands constants, spills and accesses to slots into machine instructions. A number that does not fit in one
//! instruction is built in `$at`.

use mipskit_isa::Op;

use super::slots::{Frame, Place};
use crate::mips::Pass;
use crate::mips::code::{
    Address, Constant, Function, Immediate, Instruction, Kind, Label, Memory, Object, Operation, Register, SlotId,
    fits_signed,
};
use crate::mips::unit::Unit;
use crate::program::Location;
use crate::scalar::Value;

pub struct Expander<'a, 'unit> {
    pub function: &'a Function,
    pub frame: &'a Frame,
    unit: &'a mut Unit<'unit>,
    has_record: bool,
    pub code: Vec<Instruction>,
}

impl<'a, 'unit> Expander<'a, 'unit> {
    pub fn new(function: &'a Function, frame: &'a Frame, unit: &'a mut Unit<'unit>, has_record: bool) -> Self {
        Self { function, frame, unit, has_record, code: Vec::new() }
    }

    pub fn expand(&mut self, instruction: Instruction) {
        let location = instruction.location;
        match (instruction.operation, instruction.destination) {
            (Operation::Entry(_), _) => {}
            (Operation::Copy(_), Some(to)) if instruction.sources() == [to] => {}
            (Operation::Constant(constant), Some(to)) => self.constant(to, constant, location),
            (Operation::Reload(kind, slot), Some(to)) => self.load_slot(kind, to, slot, location),
            (Operation::Spill(kind, slot), _) => {
                let store = Operation::Store(kind.store(), Immediate::Slot(slot, 0), Memory::of(Object::Slot(slot)));
                self.expand(Instruction::new(
                    store,
                    None,
                    &[instruction.sources()[0], self.function.frame_base],
                    location,
                ));
            }
            (Operation::Call(call), _) => {
                self.code.push(instruction);
                self.move_stack_pointer(-(call.popped as i32), location);
            }
            _ => match instruction.immediate() {
                Immediate::Slot(slot, offset) => self.at_slot(instruction, slot, offset),
                _ => self.code.push(instruction),
            },
        }
    }

    pub fn move_stack_pointer(&mut self, bytes: i32, location: Location) {
        if bytes != 0 && fits_signed(bytes) {
            self.compute(Op::Addiu, Register::SP, &[Register::SP], Immediate::Number(bytes), location);
        } else if bytes != 0 {
            self.integer(Register::AT, bytes.wrapping_abs(), location);
            let op = if bytes < 0 { Op::Subu } else { Op::Addu };
            self.compute(op, Register::SP, &[Register::SP, Register::AT], Immediate::None, location);
        }
    }

    fn compute(&mut self, op: Op, to: Register, sources: &[Register], immediate: Immediate, location: Location) {
        self.code.push(Instruction::compute(op, to, sources, immediate, location));
    }

    fn load_slot(&mut self, kind: Kind, to: Register, slot: SlotId, location: Location) {
        let load = Operation::Load(kind.load(), Immediate::Slot(slot, 0), Memory::of(Object::Slot(slot)));
        self.expand(Instruction::new(load, Some(to), &[self.function.frame_base], location));
    }

    fn constant(&mut self, to: Register, constant: Constant, location: Location) {
        let sum = |base: Register, offset| Instruction::compute(Op::Addiu, to, &[base], offset, location);
        match constant {
            Constant::Integer(value) if constant.cost() > 1 && self.loads_integers() => {
                self.literal(to, Value::I32(value), location);
            }
            Constant::Integer(value) => self.integer(to, value, location),
            Constant::Global(address) => self.code.push(sum(Register::GP, Immediate::Global(address))),
            Constant::Address(address) => self.at_address(sum(Register::ZERO, Immediate::None), address, false),
            Constant::High(address) => self.compute(Op::Lui, to, &[], Immediate::High(address), location),
            Constant::Slot(slot, offset) => self.at_slot(sum(self.function.frame_base, Immediate::None), slot, offset),
            Constant::Argument(kind, slot) => self.load_slot(kind, to, slot, location),
            Constant::Float(value) => self.literal(to, value, location),
        }
    }

    /// One load beats two instructions, unless it can miss in a cache.
    fn loads_integers(&self) -> bool {
        self.unit.runs(Pass::Literals)
            && self.unit.options.cpu.dcache.is_none()
            && self.unit.storage.has_room_to_spare()
    }

    fn literal(&mut self, to: Register, value: Value, location: Location) {
        let (address, is_near) = self.unit.storage.literal(value);
        let load = Operation::Load(Kind::of(value.ty()).load(), Immediate::None, Memory::of(Object::ReadOnly));
        self.at_address(Instruction::new(load, Some(to), &[Register::ZERO], location), address, is_near);
    }

    fn integer(&mut self, to: Register, value: i32, location: Location) {
        let (high, low) = (value >> 16 & 0xffff, value & 0xffff);
        if fits_signed(value) {
            return self.compute(Op::Addiu, to, &[Register::ZERO], Immediate::Number(value), location);
        }
        if high != 0 {
            self.compute(Op::Lui, to, &[], Immediate::Number(high), location);
        }
        if low != 0 {
            self.compute(Op::Ori, to, &[if high == 0 { Register::ZERO } else { to }], Immediate::Number(low), location);
        }
    }

    /// Gives a load, a store or an `addiu` its base and its offset.
    fn finish(&mut self, mut instruction: Instruction, base: Register, offset: Immediate) {
        let position = instruction.base_position();
        instruction.sources_mut()[position] = base;
        instruction.set_immediate(offset);
        self.code.push(instruction);
    }

    fn at_slot(&mut self, instruction: Instruction, slot: SlotId, offset: i32) {
        match self.frame.place(self.function, slot, offset, self.has_record) {
            Place::Stack(offset) => {
                self.at_offset(instruction, instruction.sources()[instruction.base_position()], offset)
            }
            Place::Static(offset) => {
                let is_near =
                    self.frame.fixed.is_some_and(|record| record.is_near && (0..=record.size as i32).contains(&offset));
                self.at_address(instruction, Address { label: Label::Record, offset }, is_near);
            }
        }
    }

    fn at_offset(&mut self, instruction: Instruction, mut base: Register, offset: i32) {
        let low = i32::from(offset as i16);
        if low != offset {
            self.integer(Register::AT, offset.wrapping_sub(low), instruction.location);
            self.compute(Op::Addu, Register::AT, &[Register::AT, base], Immediate::None, instruction.location);
            base = Register::AT;
        }
        self.finish(instruction, base, Immediate::Number(low));
    }

    fn at_address(&mut self, instruction: Instruction, address: Address, is_near: bool) {
        let own = instruction.destination.filter(|&to| to.as_integer().is_some() && !instruction.reads_destination());
        let scratch = own.unwrap_or(Register::AT);
        if is_near {
            self.finish(instruction, Register::GP, Immediate::Global(address));
        } else if !self.unit.is_spim() {
            self.compute(Op::Lui, scratch, &[], Immediate::High(address), instruction.location);
            self.finish(instruction, scratch, Immediate::Low(address));
        } else if let Some(own) = own.filter(|_| address.offset < 0) {
            // MARS cannot subtract from a label.
            self.compute(
                Op::Addiu,
                own,
                &[Register::ZERO],
                Immediate::Absolute(Address::of(address.label)),
                instruction.location,
            );
            self.at_offset(instruction, own, address.offset);
        } else {
            self.finish(instruction, Register::ZERO, Immediate::Absolute(address));
        }
    }
}
