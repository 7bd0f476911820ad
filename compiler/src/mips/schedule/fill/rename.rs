//! Lets an instruction move above a branch although the register that it writes is in use there. The result gets a
//! spare register instead.
//!
//! ```text
//! beqz t1, other                beqz t1, other
//! nop                     =>    sll  at, a0, 2
//! sll  t0, a0, 2                addu v0, at, a1
//! addu v0, t0, a1               # `other` still reads the old t0
//! ```

use mipskit_isa::ResourceSet;
use mipskit_sort::StableSort;

use super::Filler;
use crate::mips::code::{Instruction, Kind, Register, RegisterSet};
use crate::mips::listing::{Piece, PieceId};
use crate::mips::schedule::liveness::Effect;

/// A result may be renamed this far into a successor, if the branch runs often enough to repay the search.
const RENAMING_DEPTH: usize = 4;
const MIN_RENAMING_FREQUENCY: f32 = 0.03;
/// A longer piece is left alone, since each branch to it would go over all of it.
const MAX_RENAMED_LENGTH: usize = 128;

impl Filler<'_> {
    /// Gives an early result of a successor another register, so that it overwrites nothing when it moves up. If
    /// it `may_copy`, the successor's own empty slot may copy the result to the register that later code expects.
    pub(super) fn fill_by_renaming(&mut self, id: PieceId, may_copy: bool) -> bool {
        let piece = &self.listing.pieces[id];
        if !piece.is_branch() || piece.frequency < MIN_RENAMING_FREQUENCY || self.places(id).is_empty() {
            return false;
        }
        let mut ways: Vec<(PieceId, f32)> = piece.ways().filter(|&(successor, _)| successor != id).collect();
        ways.stable_sort_by(|first, second| second.1.total_cmp(&first.1));
        let touched = |piece: &Piece, skipped: usize| {
            piece.instructions().skip(skipped).fold(ResourceSet::EMPTY, |all, it| all | it.reads() | it.writes())
        };
        let near_end = touched(piece, piece.body.len().saturating_sub(2));
        let busy = piece.successors().fold(near_end, |all, successor| all | self.live[successor]);
        ways.retain(|&(successor, _)| self.listing.pieces[successor].body.len() <= MAX_RENAMED_LENGTH);
        ways.retain(|&(successor, _)| !may_copy || has_empty_slot(&self.listing.pieces[successor]));
        for (successor, _) in ways {
            let busy = busy | touched(&self.listing.pieces[successor], 0);
            let Some(spare) = (self.scratch - RegisterSet(busy.0 as u64)).iter().last() else { continue };
            for position in 0..self.listing.pieces[successor].body.len().min(RENAMING_DEPTH) {
                let Some(renamed) = self.renamed(id, successor, position, spare, may_copy) else { continue };
                let original = std::mem::replace(&mut self.listing.pieces[successor], renamed);
                if let Some(transfer) = self.best_transfer(id) {
                    self.carry_out(id, transfer);
                    return true;
                }
                self.listing.pieces[successor] = original;
            }
        }
        false
    }

    /// Returns the piece with the result at `position` in `spare`, if that could move up. A result that is needed beyond
    /// the piece must be copied back.
    fn renamed(
        &self,
        id: PieceId,
        successor: PieceId,
        position: usize,
        spare: Register,
        may_copy: bool,
    ) -> Option<Piece> {
        let original = &self.listing.pieces[successor];
        let mut first = original.body[position];
        let old = first.destination.replace(spare).filter(|&old| old.as_integer().is_some() && old != Register::SP)?;
        let can_lead = original.body[..position].iter().all(|passed| self.may_exchange(passed, &first));
        if first.reads_destination() || !can_lead || !self.is_harmless(id, successor, &first) {
            return None;
        }
        let mut piece = original.clone();
        piece.body[position] = first;
        let Piece { body, jump, slot, .. } = &mut piece;
        for later in body[position + 1..].iter_mut().chain(jump).chain(slot) {
            later.sources_mut().iter_mut().filter(|source| **source == old).for_each(|source| *source = spare);
            if later.writes().intersects(RegisterSet::of(old).into()) {
                break;
            }
        }
        let rest = Piece { body: piece.body[position + 1..].to_vec(), ..piece.clone() };
        let needed = Effect::of(&rest, self.function).before(&rest, &self.live);
        if needed.intersects(RegisterSet::of(old).into()) {
            let is_rewritten = rest.instructions().any(|later| later.destination == Some(old));
            let copy = Instruction::copy(Kind::Word, old, spare, first.location);
            piece.slot = Some((may_copy && !is_rewritten).then_some(copy)?);
        }
        Some(piece)
    }
}

fn has_empty_slot(piece: &Piece) -> bool {
    piece.slot.is_none() && (piece.is_branch() || piece.sole_target().is_some())
}
