//! Liveness analysis after allocation finds the registers and other parts of the machine that are live at the start of
//! each piece.

use mipskit_isa::ResourceSet;

use crate::ids::Table;
use crate::mips::code::{Function, Instruction, Operation, Register, RegisterSet};
use crate::mips::listing::{Listing, Piece, PieceId};

pub fn live_in(listing: &Listing, function: &Function, order: &[PieceId]) -> Table<PieceId, ResourceSet> {
    let effects: Vec<Effect> = order.iter().map(|&id| Effect::of(&listing.pieces[id], function)).collect();
    let mut live = Table::filled(ResourceSet::EMPTY, listing.pieces.len());
    let mut sources = Table::filled(Vec::new(), listing.pieces.len());
    for (position, &id) in order.iter().enumerate() {
        listing.pieces[id].successors().for_each(|successor| sources[successor].push(position));
    }
    let (mut work, mut is_waiting): (Vec<usize>, _) = ((0..order.len()).collect(), vec![true; order.len()]);
    // Each piece tells those before it what it needs, so a jump with many targets is not summed up again for each.
    let mut after = vec![ResourceSet::EMPTY; order.len()];
    while let Some(position) = work.pop() {
        is_waiting[position] = false;
        let id = order[position];
        let before = effects[position].given(after[position]);
        if std::mem::replace(&mut live[id], before) != before {
            for &source in &sources[id] {
                let grew = before - after[source] != ResourceSet::EMPTY;
                after[source] = after[source] | before;
                work.extend((grew && !std::mem::replace(&mut is_waiting[source], true)).then_some(source));
            }
        }
    }
    live
}

/// What a piece needs at its start, and what it overwrites.
pub struct Effect {
    needs: ResourceSet,
    overwrites: ResourceSet,
}

impl Effect {
    pub fn of(piece: &Piece, function: &Function) -> Self {
        let mut effect = Self { needs: function.reserved.without(Register::AT).into(), overwrites: ResourceSet::EMPTY };
        piece.instructions().for_each(|instruction| effect.then(instruction.reads(), instruction.writes()));
        if let Some(jump) = &piece.jump {
            effect
                .then(needed_beyond(jump, function).into(), ResourceSet::from(jump.clobbers()) | jump.state_spoiled());
        }
        effect
    }

    fn then(&mut self, reads: ResourceSet, writes: ResourceSet) {
        self.needs.0 |= reads.0 & !self.overwrites.0;
        self.overwrites.0 |= writes.0;
    }

    pub fn before(&self, piece: &Piece, live: &Table<PieceId, ResourceSet>) -> ResourceSet {
        self.given(piece.successors().fold(ResourceSet::EMPTY, |all, successor| all | live[successor]))
    }

    fn given(&self, after: ResourceSet) -> ResourceSet {
        (after - self.overwrites) | self.needs
    }
}

/// Returns the registers that may be read outside the function, once the jump has left it.
fn needed_beyond(jump: &Instruction, function: &Function) -> RegisterSet {
    match jump.operation {
        Operation::Return(_) | Operation::TailCall(_) => {
            jump.implicit_uses() | function.callee_saved.with(Register::RA)
        }
        _ => jump.implicit_uses(),
    }
}
