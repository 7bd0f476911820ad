//! `.cfi` directives, which tell a debugger at each instruction where the caller's `$sp` and registers are (DWARF 5,
//! section 6.4). They are worked out from the finished code, so they hold however it was wrapped and scheduled.

use mipskit_isa::Op;

use super::Finished;
use crate::ids::Table;
use crate::mips::code::{Immediate, Instruction, Object, Operation, Purpose, Register, RegisterSet};
use crate::mips::frame::Place;
use crate::mips::listing::PieceId;
use crate::mips::text::Assembly;

#[derive(Clone, Copy, PartialEq, Eq)]
struct State {
    base: Register,
    /// The distance from the base up to where `$sp` was at entry.
    distance: i32,
    saved: RegisterSet,
}

const AT_ENTRY: State = State { base: Register::SP, distance: 0, saved: RegisterSet::EMPTY };

pub struct Unwinder<'a> {
    code: &'a Finished<'a>,
    /// The state at the start of each piece. This is `None` if no directives are wanted.
    states: Option<Table<PieceId, Option<State>>>,
    described: State,
}

impl<'a> Unwinder<'a> {
    pub fn begin(out: &mut Assembly, code: &'a Finished<'a>, order: &[PieceId], is_wanted: bool) -> Self {
        let mut unwinder = Self { code, states: None, described: AT_ENTRY };
        if is_wanted {
            out.line("\t.cfi_startproc");
            let mut states: Table<PieceId, Option<State>> = Table::filled(None, code.listing.pieces.len());
            let mut work = vec![(order[0], AT_ENTRY)];
            while let Some((id, state)) = work.pop() {
                // Where paths meet, a register is in its slot only if all of them have saved it.
                let state = states[id].map_or(state, |known| State { saved: known.saved & state.saved, ..known });
                if states[id] != Some(state) {
                    let piece = &code.listing.pieces[id];
                    let after =
                        piece.instructions().fold(state, |state, instruction| unwinder.after(state, instruction));
                    states[id] = Some(state);
                    work.extend(piece.successors().map(|successor| (successor, after)));
                }
            }
            unwinder.states = Some(states);
        }
        unwinder
    }

    pub fn enter(&mut self, out: &mut Assembly, piece: PieceId) {
        if let Some(state) = self.states.as_ref().and_then(|states| states[piece]) {
            self.describe(out, state);
        }
    }

    pub fn step(&mut self, out: &mut Assembly, instruction: &Instruction) {
        if self.states.is_some() {
            self.describe(out, self.after(self.described, instruction));
        }
    }

    pub fn end(self, out: &mut Assembly) {
        if self.states.is_some() {
            out.line("\t.cfi_endproc");
        }
    }

    fn after(&self, state: State, instruction: &Instruction) -> State {
        let size = self.code.frame.size as i32;
        let moved =
            |distance: i32| if distance > 0 { State { distance, ..state } } else { State { distance, ..AT_ENTRY } };
        match (instruction.operation, instruction.destination, instruction.sources()) {
            (Operation::Copy(_), Some(to), &[from])
                if [to, from] == [Register::FP, Register::SP] || [to, from] == [Register::SP, Register::FP] =>
            {
                if self.code.function.frame_base == Register::FP { State { base: to, ..state } } else { state }
            }
            (Operation::Compute(op, immediate), Some(Register::SP), _) if state.base == Register::SP => match immediate
            {
                Immediate::Number(bytes) => moved(state.distance - bytes),
                _ => moved(if op == Op::Subu { size } else { 0 }),
            },
            (Operation::Call(call), ..) if state.base == Register::SP => {
                State { distance: state.distance - call.popped as i32, ..state }
            }
            (Operation::Store(.., memory), _, &[value, _]) if self.code.frame.fixed.is_none() => match memory.object {
                Object::Slot(slot) if self.code.function.slots[slot].purpose == Purpose::Saved(value) => {
                    State { saved: state.saved.with(value), ..state }
                }
                _ => state,
            },
            _ => state,
        }
    }

    fn describe(&mut self, out: &mut Assembly, state: State) {
        let old = std::mem::replace(&mut self.described, state);
        if (old.base, old.distance) != (state.base, state.distance) {
            out.instruction(".cfi_def_cfa", format_args!("{}, {}", state.base.0, state.distance));
        }
        if old.saved == state.saved {
            return;
        }
        let Finished { function, frame, .. } = self.code;
        for (id, slot) in function.slots.iter() {
            let Purpose::Saved(register) = slot.purpose else { continue };
            // DWARF numbers the registers as we do, with both halves of a double.
            for half in 0..slot.size / 4 {
                let number = register.0 + half;
                match (
                    old.saved.contains(register),
                    state.saved.contains(register),
                    frame.place(function, id, 4 * half as i32, true),
                ) {
                    (false, true, Place::Stack(offset)) => {
                        out.instruction(".cfi_offset", format_args!("{number}, {}", offset - frame.size as i32))
                    }
                    (true, false, _) => out.instruction(".cfi_restore", number),
                    _ => {}
                }
            }
        }
    }
}
