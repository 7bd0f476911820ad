//! Fills an empty delay slot, or a stall, with an instruction from a successor.
//!
//! The instruction is moved if nothing else leads to that successor. Otherwise it is copied, and the jump goes just
//! past the original. After a branch it also runs on the other way, so it must be harmless there: it cannot fault, and
//! writes nothing that is live. The piece that gains the instruction is the *receiver*, and its successor is the
//! *donor*.
//!
//! ```text
//! top: lw   t0, 0(a0)                lw   t0, 0(a0)
//!      …                        top: …
//!      j    top            =>        j    top
//!      nop                           lw   t0, 0(a0)
//! ```

mod detour;
mod harmless;
mod join;
mod rename;

use mipskit_isa::{CpuModel, ResourceSet};
use mipskit_sort::StableSort;

use super::dependences::{floating_base, stride_of};
use super::liveness::{self, Effect};
use super::memory;
use super::pipeline::{Pipeline, Step};
use crate::ids::Table;
use crate::mips::code::{Function, Immediate, Instruction, Operation, Register, RegisterSet, fits_signed};
use crate::mips::listing::{Listing, Piece, PieceId};
use crate::options::Options;

/// The search goes this many instructions into a successor.
const DEPTH: usize = 10;
/// This many instructions are timed on each side of the jump.
const HORIZON: usize = 14;
const MAX_TRANSFERS: usize = 4;
/// A step is borrowed only if it is undone less often than this.
const MAX_UNDONE: f32 = 0.25;

pub fn run(
    listing: &mut Listing,
    function: &Function,
    options: &Options,
    order: &[PieceId],
    entries: Table<PieceId, Pipeline>,
) {
    let ways_in = listing.ways_in(order);
    let mut receivers: Vec<PieceId> = order.iter().copied().filter(|&id| listing.pieces[id].jump.is_some()).collect();
    receivers
        .stable_sort_by(|&first, &second| listing.pieces[second].frequency.total_cmp(&listing.pieces[first].frequency));
    let live = liveness::live_in(listing, function, order);
    let (cpu, may_reload_in_vain) = (&options.cpu, !options.allocation.counts_every_reload());
    let mut jumps_to = Table::filled(Vec::new(), listing.pieces.len());
    order.iter().for_each(|&id| listing.pieces[id].targets.iter().for_each(|&target| jumps_to[target].push(id)));
    let mut sources = Table::filled(None, listing.pieces.len());
    order.iter().for_each(|&id| listing.pieces[id].successors().for_each(|successor| sources[successor] = Some(id)));
    let written: RegisterSet =
        listing.pieces.values().flat_map(Piece::instructions).filter_map(|it| it.destination).collect();
    let scratch = (written & RegisterSet::INTEGERS) - function.callee_saved.with(Register::RA) - function.reserved;
    // `$at` is not among the registers that `--regs` counts.
    let scratch = if options.allocation.regs.is_none() { scratch.with(Register::AT) } else { scratch };
    let mut filler =
        Filler { listing, function, cpu, may_reload_in_vain, live, ways_in, entries, sources, jumps_to, scratch };
    for &receiver in &receivers {
        for _ in 0..MAX_TRANSFERS {
            let receiver = filler.ending_of(receiver);
            if !filler.fill(receiver) && !filler.refill_slot(receiver) {
                break;
            }
        }
    }
    // A slot that is still empty has no better use than a copy.
    for receiver in receivers {
        filler.fill_by_renaming(filler.ending_of(receiver), true);
    }
}

struct Filler<'a> {
    listing: &'a mut Listing,
    function: &'a Function,
    cpu: &'a CpuModel,
    may_reload_in_vain: bool,
    live: Table<PieceId, ResourceSet>,
    ways_in: Table<PieceId, u32>,
    entries: Table<PieceId, Pipeline>,
    /// Each piece has here one piece that led to it before any instruction moved.
    sources: Table<PieceId, Option<PieceId>>,
    /// Each piece has here all the pieces that jumped to it before any instruction moved.
    jumps_to: Table<PieceId, Vec<PieceId>>,
    /// The registers that the function may change without saving them, and that its callers know it to change.
    scratch: RegisterSet,
}

#[derive(Clone, Copy)]
struct Transfer {
    donor: PieceId,
    instruction: Instruction,
    /// The position in the donor's body. It is `None` if the donor is nothing but a jump with this in its slot.
    from: Option<usize>,
    /// The position in the receiver's body. It is `None` for the delay slot.
    to: Option<usize>,
}

impl Filler<'_> {
    /// Returns the piece that now has this one's jump. Splitting a piece leaves its jump in the second part.
    fn ending_of(&self, mut id: PieceId) -> PieceId {
        while let Piece { jump: None, next: Some(rest), .. } = self.listing.pieces[id] {
            id = rest;
        }
        id
    }

    /// Fills one gap at the end of the piece, if it can.
    fn fill(&mut self, id: PieceId) -> bool {
        if self.fill_from_join(id) {
            return true;
        }
        if let Some(transfer) = self.best_transfer(id) {
            self.carry_out(id, transfer);
            return true;
        }
        self.borrow_step(id) || self.fill_by_renaming(id, false)
    }

    /// Moves the instruction in the slot up to where the branch waits, if the slot can then be filled again.
    fn refill_slot(&mut self, id: PieceId) -> bool {
        let piece = &self.listing.pieces[id];
        let Some((jump, slot)) = piece.jump.zip(piece.slot).filter(|_| piece.is_branch()) else {
            return false;
        };
        if !self.may_exchange(&jump, &slot) || !self.places(id).contains(&Some(piece.body.len())) {
            return false;
        }
        let before = self.cost(id, None);
        let piece = &mut self.listing.pieces[id];
        piece.body.extend(piece.slot.take());
        let is_filled = self.cost(id, None) <= before && self.fill(id);
        if !is_filled {
            let piece = &mut self.listing.pieces[id];
            piece.slot = piece.body.pop();
        }
        is_filled
    }

    fn best_transfer(&self, id: PieceId) -> Option<Transfer> {
        let receiver = &self.listing.pieces[id];
        let jump = receiver
            .jump
            .filter(|jump| matches!(jump.operation, Operation::Branch(..) | Operation::Jump | Operation::Call(_)))?;
        let places = self.places(id);
        if places.is_empty() || jump.is_call() && (receiver.slot.is_some() || self.function.returns_twice) {
            return None;
        }
        let mut transfers = Vec::new();
        for donor in
            receiver.successors().filter(|&donor| receiver.next != Some(donor) || self.may_take_from_next(id, donor))
        {
            for (from, instruction) in self.offers(donor, receiver.next != Some(donor)) {
                let follows =
                    |at: usize| receiver.instructions().skip(at).all(|passed| self.may_exchange(passed, &instruction));
                let to = places.iter().copied().find(|to| to.is_none_or(follows));
                transfers.extend(to.filter(|_| self.is_harmless(id, donor, &instruction)).map(|to| Transfer {
                    donor,
                    instruction,
                    from,
                    to,
                }));
            }
        }
        let present = transfers.first().map(|_| self.cost(id, None))?;
        let costed = transfers.into_iter().map(|transfer| (self.cost(id, Some(transfer)), transfer));
        costed
            .min_by(|first, second| first.0.total_cmp(&second.0))
            .filter(|&(cost, _)| cost < present)
            .map(|(_, transfer)| transfer)
    }

    /// Fills a branch's slot with a step of a pointer or a counter from its likelier successor, and undoes that on the
    /// other way if it matters there. Returns true if it did.
    fn borrow_step(&mut self, id: PieceId) -> bool {
        let receiver = &self.listing.pieces[id];
        let (true, None, Some(next)) = (receiver.is_branch(), receiver.slot, receiver.next) else { return false };
        let (donor, other) =
            if receiver.taken > 0.5 { (receiver.targets[0], next) } else { (next, receiver.targets[0]) };
        let may_undo = self.ways_in[other] == 1 && receiver.taken.min(1.0 - receiver.taken) < MAX_UNDONE;
        let body = &self.listing.pieces[donor].body;
        let time = |code: &[Instruction]| self.time(&mut Pipeline::idle(self.cpu), code.iter().take(HORIZON));
        for (position, &step) in body.iter().enumerate().take(if self.ways_in[donor] == 1 { DEPTH } else { 0 }) {
            let Some(stride) = stride_of(&step).filter(|&stride| fits_signed(-stride)) else { continue };
            let is_live = step.writes().intersects(self.live[other]);
            let crossed = body[..position].iter().map(|&passed| match floating_base(&passed) {
                Some((base, offset)) if Some(base) == step.destination && fits_signed(offset - stride) => {
                    let mut adjusted = passed;
                    adjusted.set_immediate(Immediate::Number(offset - stride));
                    Some(adjusted)
                }
                _ => self.may_exchange(&passed, &step).then_some(passed),
            });
            let Some(mut rest) = crossed.collect::<Option<Vec<_>>>().filter(|_| may_undo || !is_live) else { continue };
            rest.extend(&body[position + 1..]);
            if time(&rest[..rest.len().min(HORIZON - 1)]) < time(body) {
                let mut undo = step;
                undo.set_immediate(Immediate::Number(-stride));
                self.listing.pieces[other].body.splice(0..0, is_live.then_some(undo));
                (self.listing.pieces[donor].body, self.listing.pieces[id].slot) = (rest, Some(step));
                return true;
            }
        }
        false
    }

    /// Returns the empty slot, or else the places of the stalls near the end.
    fn places(&self, id: PieceId) -> Vec<Option<usize>> {
        let piece = &self.listing.pieces[id];
        if piece.slot.is_none() {
            return vec![None];
        }
        let (skipped, mut pipeline) = self.timed_from(id);
        let mut places = Vec::new();
        for (position, instruction) in piece.instructions().enumerate().skip(skipped) {
            let step = Step::of(instruction, self.cpu);
            places.extend((pipeline.wait(&step) > 0).then_some(Some(position.min(piece.body.len()))));
            pipeline.issue(&step);
        }
        places
    }

    /// Returns how many of the piece's instructions are too far from its end to matter, and the pipeline after them.
    fn timed_from(&self, id: PieceId) -> (usize, Pipeline) {
        let skipped = self.listing.pieces[id].body.len().saturating_sub(HORIZON);
        (skipped, if skipped == 0 { self.entries[id].clone() } else { Pipeline::idle(self.cpu) })
    }

    /// Lists the instructions that could come first in the piece.
    fn offers(&self, id: PieceId, is_jumped_to: bool) -> Vec<(Option<usize>, Instruction)> {
        let piece = &self.listing.pieces[id];
        if piece.body.is_empty() {
            let passes_on = is_jumped_to && piece.sole_target().is_some();
            return piece.slot.filter(|_| passes_on).map(|slot| (None, slot)).into_iter().collect();
        }
        let can_lead = |&(position, instruction): &(usize, &Instruction)| {
            instruction.fits_slot()
                && piece.body[..position].iter().all(|passed| self.may_exchange(passed, instruction))
        };
        piece.body.iter().enumerate().take(DEPTH).filter(can_lead).map(|(position, &it)| (Some(position), it)).collect()
    }

    fn may_exchange(&self, first: &Instruction, second: &Instruction) -> bool {
        let is_ordered = memory::is_ordered(first)
            && memory::is_ordered(second)
            && memory::must_precede(self.function, first, second, false);
        let is_note = first.is_note();
        !is_ordered
            && !is_note
            && !first.writes().intersects(second.reads() | second.writes())
            && !second.writes().intersects(first.reads())
    }

    /// Returns the cycles that the end of the receiver and the starts of its successors take, for each run of the
    /// receiver.
    fn cost(&self, id: PieceId, transfer: Option<Transfer>) -> f32 {
        let receiver = &self.listing.pieces[id];
        let (skipped, mut pipeline) = self.timed_from(id);
        let mut code: Vec<&Instruction> = receiver.instructions().skip(skipped).collect();
        if let Some(transfer) = &transfer {
            code.insert(transfer.to.map_or(code.len(), |to| to - skipped), &transfer.instruction);
        }
        let mut cost = self.time(&mut pipeline, code) + f32::from(receiver.slot.is_none() && transfer.is_none());
        if receiver.jump.is_some_and(|jump| jump.is_call()) {
            pipeline = Pipeline::idle(self.cpu);
        }
        for (successor, share) in receiver.ways() {
            let piece = &self.listing.pieces[successor];
            let whole = || piece.instructions().take(HORIZON);
            let Some(transfer) = transfer.as_ref().filter(|transfer| transfer.donor == successor) else {
                cost += share * self.time(&mut pipeline.clone(), whole());
                continue;
            };
            let Some(from) = transfer.from else { continue };
            let rest =
                || whole().enumerate().filter(|&(position, _)| position != from).map(|(_, instruction)| instruction);
            cost += share * self.time(&mut pipeline.clone(), rest());
            if self.ways_in[successor] > 1 && from > 0 {
                // The paths that still come in at the top run the donor in a new order.
                let entry = &self.entries[successor];
                let loss = self.time(&mut entry.clone(), [&transfer.instruction].into_iter().chain(rest()))
                    - self.time(&mut entry.clone(), whole());
                cost += loss * (piece.frequency / receiver.frequency - share).max(0.0);
            }
        }
        cost
    }

    fn time<'i>(&self, pipeline: &mut Pipeline, code: impl IntoIterator<Item = &'i Instruction>) -> f32 {
        let start = pipeline.time;
        code.into_iter().for_each(|instruction| pipeline.issue(&Step::of(instruction, self.cpu)));
        (pipeline.time - start) as f32
    }

    fn carry_out(&mut self, id: PieceId, Transfer { donor, instruction, from, to }: Transfer) {
        let receiver = &mut self.listing.pieces[id];
        receiver.insert(to, instruction);
        let frequency = receiver.frequency * receiver.ways().find(|way| way.0 == donor).map_or(0.0, |way| way.1);
        let is_run_into = receiver.next == Some(donor);
        let from = from.map(|from| from + usize::from(donor == id && to.is_some_and(|to| to <= from)));
        let piece = &mut self.listing.pieces[donor];
        let landing = match from {
            None => piece.targets[0],
            Some(from) if self.ways_in[donor] == 1 => {
                piece.body.remove(from);
                return self.update_liveness(donor);
            }
            Some(from) if is_run_into => {
                piece.body.remove(from);
                let others = (piece.frequency - frequency).max(0.0);
                self.update_liveness(donor);
                return self.add_detour(donor, instruction, others);
            }
            Some(from) => {
                piece.body[..=from].rotate_right(1);
                self.split_after_first(donor, frequency)
            }
        };
        let receiver = if donor == id && from.is_some() { landing } else { id };
        self.listing.pieces[receiver].targets[0] = landing;
        self.ways_in[landing] += 1;
        self.ways_in[donor] -= 1;
    }

    /// Returns the piece that starts with the second instruction. `bypass` is how often that will be entered directly.
    fn split_after_first(&mut self, id: PieceId, bypass: f32) -> PieceId {
        let piece = &mut self.listing.pieces[id];
        let frequency = (piece.frequency - bypass).max(0.0);
        if let (1, None, Some(next)) = (piece.body.len(), piece.jump, piece.next) {
            piece.frequency = frequency;
            return next;
        }
        let first = Piece {
            labels: std::mem::take(&mut piece.labels),
            body: vec![piece.body.remove(0)],
            frequency,
            ..Piece::default()
        };
        let rest = std::mem::replace(piece, first);
        let rest = self.listing.append(id, rest);
        self.ways_in.push(1);
        self.entries.push(Pipeline::idle(self.cpu));
        self.live.push(ResourceSet(u128::MAX));
        self.update_liveness(rest);
        rest
    }

    fn update_liveness(&mut self, id: PieceId) {
        let piece = &self.listing.pieces[id];
        self.live[id] = Effect::of(piece, self.function).before(piece, &self.live);
    }
}
