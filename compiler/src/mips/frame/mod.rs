//! Builds the activation record of allocated code: lays out its slots, adds the code that makes and releases it, and
//! spells out what stood for several instructions. After this, every instruction is one of the machine's.

mod expand;
mod sink;
mod slots;
mod wrap;

pub use slots::{Frame, Place};

use super::Pass;
use super::code::{
    Function, Immediate, Instruction, Kind, Memory, Object, Operation, Purpose, Register, RegisterSet, Slot, SlotId,
};
use super::unit::Unit;
use crate::program::Location;
use crate::tac;
use expand::Expander;

/// `popped` is how many bytes of arguments the function takes off the stack.
pub fn build(function: &mut Function, source: &tac::Function, popped: u32, unit: &mut Unit) -> Frame {
    let shrinks = unit.runs(Pass::ShrinkWrap) && !function.returns_twice && function.frame_base == Register::SP;
    if shrinks {
        sink::run(function);
    }
    let saved = wrap::to_save(function, function.instructions());
    let slots: Vec<(Register, SlotId)> = (saved.iter())
        .map(|register| {
            let size = function.kind(register).size();
            (register, function.slots.push(Slot { size, align: size, purpose: Purpose::Saved(register) }))
        })
        .collect();
    let frame = Frame::new(function, unit);
    let regions = wrap::Regions::of(function, saved, shrinks);
    for id in function.blocks.ids() {
        let old = std::mem::take(&mut function.blocks[id].instructions);
        let top = regions.top[id];
        let among = |set: RegisterSet| slots.iter().rev().copied().filter(move |&(register, _)| set.contains(register));
        let mut expander = Expander::new(function, &frame, unit, top.is_some());
        if top == Some(id) {
            prologue(&mut expander, among(regions.saves[id]), source.start);
        } else {
            save(&mut expander, among(regions.saves[id]), old[0].location);
        }
        let (&terminator, body) = old.split_last().expect("a block ends with a terminator");
        body.iter().for_each(|&instruction| expander.expand(instruction));
        let returns = matches!(terminator.operation, Operation::Return(_));
        let released = if returns { popped } else { 0 };
        let leaves = expander.function.blocks[id].successors.iter().any(|&to| regions.top[to] != top);
        if top.is_some() && (returns || leaves || matches!(terminator.operation, Operation::TailCall(_))) {
            epilogue(&mut expander, among(regions.restores[id]), released, terminator.location);
        } else {
            restore(&mut expander, among(regions.restores[id]), terminator.location);
            expander.move_stack_pointer(released as i32, terminator.location);
        }
        expander.expand(terminator);
        function.blocks[id].instructions = expander.code;
    }
    frame
}

fn saved_slot(slot: SlotId) -> (Immediate, Memory) {
    (Immediate::Slot(slot, 0), Memory::of(Object::Slot(slot)))
}

fn save(out: &mut Expander, saves: impl Iterator<Item = (Register, SlotId)>, location: Location) {
    for (register, slot) in saves {
        let (op, (offset, memory)) = (out.function.kind(register).store(), saved_slot(slot));
        out.expand(Instruction::new(Operation::Store(op, offset, memory), None, &[register, Register::SP], location));
    }
}

fn restore(out: &mut Expander, saves: impl Iterator<Item = (Register, SlotId)>, location: Location) {
    for (register, slot) in saves {
        let (op, (offset, memory)) = (out.function.kind(register).load(), saved_slot(slot));
        out.expand(Instruction::new(Operation::Load(op, offset, memory), Some(register), &[Register::SP], location));
    }
}

fn prologue(out: &mut Expander, saves: impl Iterator<Item = (Register, SlotId)>, location: Location) {
    out.move_stack_pointer(-(out.frame.size as i32), location);
    save(out, saves, location);
    if out.function.frame_base == Register::FP {
        out.expand(Instruction::copy(Kind::Word, Register::FP, Register::SP, location));
    }
}

fn epilogue(out: &mut Expander, saves: impl Iterator<Item = (Register, SlotId)>, popped: u32, location: Location) {
    if out.function.frame_base == Register::FP {
        out.expand(Instruction::copy(Kind::Word, Register::SP, Register::FP, location));
    }
    restore(out, saves, location);
    out.move_stack_pointer((out.frame.size + popped) as i32, location);
}
