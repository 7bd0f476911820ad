//! Turns a *parallel move*, whose copies must act as if all of them read before any writes, into a sequence of copies.
//!
//! A copy is safe to emit once no other copy still has to read its destination. When none is safe, the rest form
//! cycles, and setting one value aside turns its cycle into a chain.
//!
//! ```text
//! in parallel        in sequence
//! $t2 <- $t3         move $t2, $t3
//! $t0 <- $t1         move $t9, $t0    $t9 is spare
//! $t1 <- $t0         move $t0, $t1
//!                    move $t1, $t9
//! ```

use crate::mips::code::{Function, Instruction, Kind, Register, RegisterSet};
use crate::program::Location;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub to: Register,
    pub from: Register,
    pub kind: Kind,
}

/// Appends the moves to `code`. They must be of one register class, and no two may share a source or a destination. A
/// cycle is broken with a register of `spare` or, if there is none, with a stack slot.
pub fn sequence(function: &mut Function, mut moves: Vec<Move>, spare: RegisterSet, code: &mut Vec<Instruction>) {
    moves.retain(|step| step.to != step.from);
    let spare = (spare - moves.iter().flat_map(|step| [step.to, step.from]).collect()).iter().next();
    emit_safe(&mut moves, code);
    while let Some(Move { to, from, kind }) = moves.pop() {
        let (set_aside, take_back) = match spare {
            Some(spare) => (
                Instruction::copy(kind, spare, from, Location::NONE),
                Instruction::copy(kind, to, spare, Location::NONE),
            ),
            None => {
                let slot = function.new_spill_slot(kind);
                (
                    Instruction::spill(kind, slot, from, Location::NONE),
                    Instruction::reload(kind, to, slot, Location::NONE),
                )
            }
        };
        code.push(set_aside);
        emit_safe(&mut moves, code);
        code.push(take_back);
    }
}

fn emit_safe(moves: &mut Vec<Move>, code: &mut Vec<Instruction>) {
    while let Some(safe) = moves.iter().position(|step| moves.iter().all(|other| other.from != step.to)) {
        let Move { to, from, kind } = moves.remove(safe);
        code.push(Instruction::copy(kind, to, from, Location::NONE));
    }
}
