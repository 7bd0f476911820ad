//! Fills a branch's delay slot from its fall-through block even when other edges also lead to that block, which is then
//! a *join*. Those edges must be rarer, since they make a detour through a copy of the instruction that moved.
//!
//! ```text
//!       beq  t0, t1, rare              beq  t0, t1, rare
//!       nop                            and  a0, t2, a1
//! join: and  a0, t2, a1     =>   join: …
//!       …                      detour: j    join
//!                                      and  a0, t2, a1
//! ```

use mipskit_isa::ResourceSet;
use smallvec::smallvec;

use super::Filler;
use crate::mips::code::{Instruction, Operation};
use crate::mips::listing::{Piece, PieceId};
use crate::mips::schedule::pipeline::Pipeline;

/// A branch may take an instruction from a join only if at least this share of the join's runs fall through from it.
const MIN_DETOUR_SHARE: f32 = 0.62;

impl Filler<'_> {
    /// Tells whether an instruction may move up from the piece that this one runs into. If others lead there too, they
    /// need a detour through a copy of it, so they must be rare.
    pub(super) fn may_take_from_next(&self, id: PieceId, next: PieceId) -> bool {
        let (piece, shared) = (&self.listing.pieces[id], &self.listing.pieces[next]);
        let arriving = piece.frequency * (1.0 - piece.taken);
        self.ways_in[next] == 1
            || piece.is_branch()
                && piece.slot.is_none()
                && piece.targets[0] != next
                && shared.labels.is_empty()
                && arriving >= MIN_DETOUR_SHARE * shared.frequency.max(1.0)
                && self.jumps_to.get(next).is_some_and(|jumps| self.are_all_other_ways_in(jumps, next))
    }

    fn are_all_other_ways_in(&self, jumps: &[PieceId], next: PieceId) -> bool {
        let is_direct = |&jump: &PieceId| {
            let piece = &self.listing.pieces[jump];
            (piece.is_branch() || piece.sole_target().is_some()) && piece.targets[0] == next
        };
        jumps.len() as u32 + 1 == self.ways_in[next] && jumps.iter().all(is_direct)
    }

    /// Sends the jumps to a piece through a new one, which runs the instruction that the piece has lost.
    pub(super) fn add_detour(&mut self, to: PieceId, instruction: Instruction, frequency: f32) {
        let jump = Some(Instruction::bare(Operation::Jump, instruction.location));
        let detour = Piece { jump, slot: Some(instruction), targets: smallvec![to], frequency, ..Piece::default() };
        let detour = self.listing.pieces.push(detour);
        self.listing.heads.push(detour);
        let jumps = std::mem::replace(&mut self.jumps_to[to], vec![detour]);
        jumps.iter().for_each(|&jump| self.listing.pieces[jump].targets[0] = detour);
        self.ways_in.push(jumps.len() as u32);
        self.ways_in[to] = 2;
        self.entries.push(Pipeline::idle(self.cpu));
        self.live.push(ResourceSet::EMPTY);
        self.update_liveness(detour);
    }
}
