//! Fills a branch's delay slot, or a stall before it, from the *join* where its two ways meet again. Such an instruction
//! would have run on either way, so it saves a cycle whichever way the branch goes.
//!
//! ```text
//!       beqz  t0, join                 beqz  t0, join
//!       nop                            addiu a0, a0, 1
//!       sb    t1, 0(a1)     =>         sb    t1, 0(a1)
//! join: addiu a0, a0, 1          join: …
//! ```

use mipskit_isa::Class;

use super::{Filler, HORIZON, Transfer};
use crate::mips::code::{Instruction, Operation, Register};
use crate::mips::listing::PieceId;
use crate::mips::schedule::pipeline::Pipeline;

/// At most this many pieces, and this many instructions in each, may lie between the branch and the join.
const MAX_PIECES: usize = 6;
const MAX_LENGTH: usize = 24;
/// If some ways do not come to the join, it must still be reached after this share of the branch's runs.
const MIN_SHARE: f32 = 0.7;

impl Filler<'_> {
    /// Returns true if it moved an instruction.
    pub(super) fn fill_from_join(&mut self, id: PieceId) -> bool {
        let places = if self.listing.pieces[id].is_branch() { self.places(id) } else { Vec::new() };
        if places.is_empty() {
            return false;
        }
        // The region grows from the branch, by pieces that nothing outside it leads to. These are the edges out of it.
        let mut edges: Vec<PieceId> = self.listing.pieces[id].successors().collect();
        let mut region = Vec::new();
        while region.len() < MAX_PIECES {
            let is_enclosed = |&to: &PieceId| {
                to != id && edges.iter().filter(|&&other| other == to).count() as u32 == self.ways_in[to]
            };
            let enclosed = || edges.iter().copied().filter(is_enclosed);
            let next = enclosed().find(|&to| self.ways_in[to] == 1 && self.may_be_passed(to));
            let Some(next) = next.or_else(|| enclosed().find(|&to| self.ways_in[to] > 1)) else { return false };
            edges.retain(|&to| to != next);
            if self.ways_in[next] > 1 && self.take_from_join(id, &places, &region, next, &edges) {
                return true;
            }
            if !self.may_be_passed(next) {
                return false;
            }
            region.push(next);
            edges.extend(self.listing.pieces[next].successors());
        }
        false
    }

    fn may_be_passed(&self, id: PieceId) -> bool {
        let piece = &self.listing.pieces[id];
        let goes_on =
            piece.jump.is_none() && piece.next.is_some() || piece.is_branch() || piece.sole_target().is_some();
        goes_on && piece.body.len() <= MAX_LENGTH
    }

    /// Moves an instruction of `join` up past the pieces of `region`. The `exits` are where the other ways lead.
    fn take_from_join(
        &mut self,
        id: PieceId,
        places: &[Option<usize>],
        region: &[PieceId],
        join: PieceId,
        exits: &[PieceId],
    ) -> bool {
        let (receiver, donor) = (&self.listing.pieces[id], &self.listing.pieces[join]);
        if !exits.is_empty() && donor.frequency < MIN_SHARE * receiver.frequency {
            return false;
        }
        let time = |first: Option<&Instruction>, without: usize| {
            let code = donor.instructions().take(HORIZON).enumerate().filter(|&(position, _)| position != without);
            self.time(&mut Pipeline::idle(self.cpu), first.into_iter().chain(code.map(|(_, it)| it)))
        };
        let choose = |(from, instruction): (Option<usize>, Instruction)| {
            let is_plain = matches!(instruction.operation, Operation::Compute(..) | Operation::Copy(_))
                && instruction.op().class() == Class::Alu;
            let is_harmless = |&exit: &PieceId| is_plain && !instruction.writes().intersects(self.live[exit]);
            let passes = |other: &Instruction| self.may_exchange(other, &instruction);
            let may_move = instruction.destination != Some(Register::SP)
                && exits.iter().all(is_harmless)
                && region.iter().all(|&between| self.listing.pieces[between].instructions().all(passes));
            let (from, present) = (from.filter(|_| may_move)?, time(None, usize::MAX));
            let to =
                places.iter().copied().find(|to| to.is_none_or(|to| receiver.instructions().skip(to).all(passes)))?;
            let transfer = Transfer { donor: id, instruction, from: None, to };
            let pays = time(None, from) < present
                && time(Some(&instruction), from) <= present
                && self.cost(id, Some(transfer)) <= self.cost(id, None);
            pays.then_some((from, to))
        };
        let Some((from, to)) = self.offers(join, false).into_iter().find_map(choose) else { return false };
        let instruction = self.listing.pieces[join].body.remove(from);
        self.listing.pieces[id].insert(to, instruction);
        region.iter().chain([&join]).rev().for_each(|&piece| self.update_liveness(piece));
        true
    }
}
