//! Builds the activation record of allocated code: lays out its slots, adds the code that makes and releases it, and
//! spells out what stood for several instructions. After this, every instruction is one of the machine's.

mod expand;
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
    let saves: Vec<(Register, SlotId)> = (to_save(function).iter())
        .map(|register| {
            let size = function.kind(register).size();
            (register, function.slots.push(Slot { size, align: size, purpose: Purpose::Saved(register) }))
        })
        .collect();
    let frame = Frame::new(function, unit);
    let region =
        wrap::Region::of(function, saves.iter().map(|&(register, _)| register).collect(), unit.runs(Pass::ShrinkWrap));
    for id in function.blocks.ids() {
        let old = std::mem::take(&mut function.blocks[id].instructions);
        let is_inside = region.contains(id);
        let mut expander = Expander::new(function, &frame, unit, is_inside);
        if region.top == Some(id) {
            prologue(&mut expander, &saves, source.start);
        }
        let (&terminator, body) = old.split_last().expect("a block ends with a terminator");
        body.iter().for_each(|&instruction| expander.expand(instruction));
        let returns = matches!(terminator.operation, Operation::Return(_));
        let released = if returns { popped } else { 0 };
        let leaves = expander.function.blocks[id].successors.iter().any(|&to| !region.contains(to));
        if is_inside && (returns || leaves || matches!(terminator.operation, Operation::TailCall(_))) {
            epilogue(&mut expander, &saves, released, terminator.location);
        } else {
            expander.move_stack_pointer(released as i32, terminator.location);
        }
        expander.expand(terminator);
        function.blocks[id].instructions = expander.code;
    }
    frame
}

fn to_save(function: &Function) -> RegisterSet {
    let mut written = RegisterSet::of(function.frame_base);
    for instruction in function.instructions() {
        written |= instruction.clobbers() | instruction.definitions().collect();
    }
    written & function.callee_saved.with(Register::RA)
}

fn saved_slot(slot: SlotId) -> (Immediate, Memory) {
    (Immediate::Slot(slot, 0), Memory::of(Object::Slot(slot)))
}

fn prologue(out: &mut Expander, saves: &[(Register, SlotId)], location: Location) {
    out.move_stack_pointer(-(out.frame.size as i32), location);
    for &(register, slot) in saves.iter().rev() {
        let (op, (offset, memory)) = (out.function.kind(register).store(), saved_slot(slot));
        out.expand(Instruction::new(Operation::Store(op, offset, memory), None, &[register, Register::SP], location));
    }
    if out.function.frame_base == Register::FP {
        out.expand(Instruction::copy(Kind::Word, Register::FP, Register::SP, location));
    }
}

fn epilogue(out: &mut Expander, saves: &[(Register, SlotId)], popped: u32, location: Location) {
    if out.function.frame_base == Register::FP {
        out.expand(Instruction::copy(Kind::Word, Register::SP, Register::FP, location));
    }
    for &(register, slot) in saves.iter().rev() {
        let (op, (offset, memory)) = (out.function.kind(register).load(), saved_slot(slot));
        out.expand(Instruction::new(Operation::Load(op, offset, memory), Some(register), &[Register::SP], location));
    }
    out.move_stack_pointer((out.frame.size + popped) as i32, location);
}
