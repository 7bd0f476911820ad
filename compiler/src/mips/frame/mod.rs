//! Builds the activation record of allocated code: lays out its slots, adds the code that makes and releases it, and
//! spells out what stood for several instructions. After this, every instruction is one of the machine's.

mod expand;
mod sink;
mod slots;
mod wrap;

pub use slots::{Frame, Place};

use super::Pass;
use super::code::{Function, Immediate, Instruction, Kind, Memory, Object, Operation, Purpose, Register, Slot, SlotId};
use super::unit::Unit;
use crate::graph::Cfg;
use crate::program::Location;
use crate::tac;
use expand::Expander;
use wrap::State;

/// `popped` is how many bytes of arguments the function takes off the stack.
pub fn build(function: &mut Function, source: &tac::Function, popped: u32, unit: &mut Unit) -> Frame {
    let shrinks = unit.runs(Pass::ShrinkWrap) && !function.returns_twice && function.frame_base == Register::SP;
    if shrinks {
        sink::run(function);
    }
    let saved = wrap::to_save(function);
    let slots: Vec<(Register, SlotId)> = (saved.iter())
        .map(|register| {
            let size = function.kind(register).size();
            (register, function.slots.push(Slot { size, align: size, purpose: Purpose::Saved(register) }))
        })
        .collect();
    let frame = Frame::new(function, unit);
    let cfg = Cfg::of(&*function);
    let states = wrap::states(function, &cfg, saved, shrinks);
    for id in function.blocks.ids() {
        // An edge's code goes at the start of its target if nothing else leads there, and else at the end of its source.
        let before = match *cfg.predecessors(id) {
            [] => State::BARE,
            [only] => states[only],
            _ => states[id],
        };
        let after = match *cfg.successors(id) {
            [] if wrap::leaves(&function.blocks[id]) => State::BARE,
            [only] if cfg.predecessors(only).len() > 1 => states[only],
            _ => states[id],
        };
        let old = std::mem::take(&mut function.blocks[id].instructions);
        let (&terminator, body) = old.split_last().expect("a block ends with a terminator");
        let start = if before.has_record { old[0].location } else { source.start };
        let released = if matches!(terminator.operation, Operation::Return(_)) { popped } else { 0 };
        let mut expander = Expander::new(function, &frame, unit, states[id].has_record);
        change_state(&mut expander, [before, states[id]], &slots, 0, start);
        body.iter().for_each(|&instruction| expander.expand(instruction));
        change_state(&mut expander, [states[id], after], &slots, released, terminator.location);
        expander.expand(terminator);
        function.blocks[id].instructions = expander.code;
    }
    frame
}

/// Adds the code that leads from one state to another, and that takes `popped` bytes of arguments off the stack. A
/// function's prologue and its epilogue are both such changes.
fn change_state(
    out: &mut Expander,
    [from, to]: [State; 2],
    slots: &[(Register, SlotId)],
    popped: u32,
    location: Location,
) {
    let (makes, releases) = (!from.has_record && to.has_record, from.has_record && !to.has_record);
    let has_frame_pointer = out.function.frame_base == Register::FP;
    if makes {
        out.move_stack_pointer(-(out.frame.size as i32), location);
    }
    if releases && has_frame_pointer {
        out.expand(Instruction::copy(Kind::Word, Register::SP, Register::FP, location));
    }
    for &(register, slot) in slots.iter().rev() {
        let (kind, offset, memory) =
            (out.function.kind(register), Immediate::Slot(slot, 0), Memory::of(Object::Slot(slot)));
        if (to.saved - from.saved).contains(register) {
            let store = Operation::Store(kind.store(), offset, memory);
            out.expand(Instruction::new(store, None, &[register, Register::SP], location));
        } else if (from.saved - to.saved).contains(register) {
            let load = Operation::Load(kind.load(), offset, memory);
            out.expand(Instruction::new(load, Some(register), &[Register::SP], location));
        }
    }
    if makes && has_frame_pointer {
        out.expand(Instruction::copy(Kind::Word, Register::FP, Register::SP, location));
    }
    out.move_stack_pointer((popped + if releases { out.frame.size } else { 0 }) as i32, location);
}
