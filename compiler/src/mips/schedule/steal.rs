//! Fills an empty delay slot, or a stall, with an instruction from a successor.
//!
//! The instruction is moved if nothing else leads to that successor. Otherwise it is copied, and the jump goes just past
//! the original. After a branch it also runs on the other way, so it must be harmless there: it cannot fault, and writes
//! nothing that is live.

use mipskit_isa::{Class, CpuModel, ResourceSet, Unit};

use super::dependences::{floating_base, stride_of};
use super::liveness::{self, Effect};
use super::memory;
use super::pipeline::{Pipeline, Step};
use crate::ids::Table;
use crate::mips::code::{Function, Immediate, Instruction, Object, Operation, Purpose, Register, fits_signed};
use crate::mips::listing::{Listing, Piece, PieceId};
use crate::options::Options;

/// How far into a successor the search goes.
const DEPTH: usize = 10;
/// How many instructions are timed on each side of the jump.
const HORIZON: usize = 14;
const MOST_THEFTS: usize = 4;
/// A step is borrowed only if it is undone less often than this.
const MOST_UNDONE: f32 = 0.25;

pub fn run(
    listing: &mut Listing,
    function: &Function,
    options: &Options,
    order: &[PieceId],
    entries: Table<PieceId, Pipeline>,
) {
    let ways_in = listing.ways_in(order);
    let mut thieves: Vec<PieceId> = order.iter().copied().filter(|&id| listing.pieces[id].jump.is_some()).collect();
    thieves.sort_by(|&first, &second| listing.pieces[second].frequency.total_cmp(&listing.pieces[first].frequency));
    let live = liveness::live_in(listing, function, order);
    let (cpu, may_reload_in_vain) = (&options.cpu, !options.allocation.counts_every_reload());
    let mut filler = Filler { listing, function, cpu, may_reload_in_vain, live, ways_in, entries };
    for mut thief in thieves {
        for _ in 0..MOST_THEFTS {
            // Splitting a piece leaves its jump in the second part.
            while let Piece { jump: None, next: Some(rest), .. } = filler.listing.pieces[thief] {
                thief = rest;
            }
            match filler.best_theft(thief) {
                Some(theft) => filler.carry_out(thief, theft),
                None if filler.borrow_step(thief) => {}
                None => break,
            }
        }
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
}

#[derive(Clone, Copy)]
struct Theft {
    victim: PieceId,
    instruction: Instruction,
    /// In the victim's body. `None` if the victim is nothing but a jump with this in its slot.
    from: Option<usize>,
    /// In the thief's body, or else its slot.
    to: Option<usize>,
}

impl Filler<'_> {
    fn best_theft(&self, id: PieceId) -> Option<Theft> {
        let thief = &self.listing.pieces[id];
        let jump = thief
            .jump
            .filter(|jump| matches!(jump.operation, Operation::Branch(..) | Operation::Jump | Operation::Call(_)))?;
        let places = self.places(id);
        if places.is_empty() || jump.is_call() && (thief.slot.is_some() || self.function.returns_twice) {
            return None;
        }
        let mut thefts = Vec::new();
        for victim in thief.successors().filter(|&victim| thief.next != Some(victim) || self.ways_in[victim] == 1) {
            for (from, instruction) in self.offers(victim, thief.next != Some(victim)) {
                let follows =
                    |at: usize| thief.instructions().skip(at).all(|passed| self.may_exchange(passed, &instruction));
                let to = places.iter().copied().find(|to| to.is_none_or(follows));
                thefts.extend(to.filter(|_| self.is_harmless(thief, victim, &instruction)).map(|to| Theft {
                    victim,
                    instruction,
                    from,
                    to,
                }));
            }
        }
        let present = thefts.first().map(|_| self.cost(id, None))?;
        let costed = thefts.into_iter().map(|theft| (self.cost(id, Some(theft)), theft));
        costed
            .min_by(|first, second| first.0.total_cmp(&second.0))
            .filter(|&(cost, _)| cost < present)
            .map(|(_, theft)| theft)
    }

    /// Fills a branch's slot with a step of a pointer or a counter from its likelier successor, and undoes that on the
    /// other way if it matters there. Says whether it did.
    fn borrow_step(&mut self, id: PieceId) -> bool {
        let thief = &self.listing.pieces[id];
        let (true, None, Some(next)) = (thief.is_branch(), thief.slot, thief.next) else { return false };
        let (victim, other) = if thief.taken > 0.5 { (thief.targets[0], next) } else { (next, thief.targets[0]) };
        let may_undo = self.ways_in[other] == 1 && thief.taken.min(1.0 - thief.taken) < MOST_UNDONE;
        let body = &self.listing.pieces[victim].body;
        let time = |code: &[Instruction]| self.time(&mut Pipeline::idle(self.cpu), code.iter().take(HORIZON));
        for (position, &step) in body.iter().enumerate().take(if self.ways_in[victim] == 1 { DEPTH } else { 0 }) {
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
                (self.listing.pieces[victim].body, self.listing.pieces[id].slot) = (rest, Some(step));
                return true;
            }
        }
        false
    }

    /// The empty slot, or else the places of the stalls near the end.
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

    /// How many of the piece's instructions are too far from its end to matter, and the pipeline after them.
    fn timed_from(&self, id: PieceId) -> (usize, Pipeline) {
        let skipped = self.listing.pieces[id].body.len().saturating_sub(HORIZON);
        (skipped, if skipped == 0 { self.entries[id].clone() } else { Pipeline::idle(self.cpu) })
    }

    /// The instructions that could come first in the piece.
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

    fn is_harmless(&self, thief: &Piece, victim: PieceId, instruction: &Instruction) -> bool {
        if thief.sole_target().is_some() {
            return true;
        }
        let class = instruction.op().class();
        let is_pure = match instruction.operation {
            Operation::Compute(..) | Operation::Copy(_) => {
                !matches!(class, Class::Div | Class::Divu) && class.unit() != Some(Unit::FloatDivide)
            }
            Operation::Load(.., memory) => {
                let is_mapped =
                    matches!(instruction.sources(), [Register::GP | Register::SP]) && memory.object != Object::Unknown;
                let is_reload =
                    matches!(memory.object, Object::Slot(slot) if self.function.slots[slot].purpose == Purpose::Spill);
                thief.is_branch() && is_mapped && !memory.volatile && (self.may_reload_in_vain || !is_reload)
            }
            _ => false,
        };
        let touched = instruction.reads() | instruction.writes();
        is_pure
            && instruction.destination != Some(Register::SP)
            && match thief.jump {
                Some(Instruction { operation: Operation::Call(call), .. }) => {
                    let by_callee = (call.clobbers | call.arguments).with(Register::AT).with(Register::SP);
                    !touched.intersects(by_callee.into()) && touched.0 >> Register::FIRST_VIRTUAL == 0
                }
                _ => {
                    let other = thief.successors().find(|&other| other != victim);
                    other.is_some_and(|other| !instruction.writes().intersects(self.live[other]))
                }
            }
    }

    /// The cycles that the end of the thief and the starts of its successors take, for each run of the thief.
    fn cost(&self, id: PieceId, theft: Option<Theft>) -> f32 {
        let thief = &self.listing.pieces[id];
        let (skipped, mut pipeline) = self.timed_from(id);
        let mut code: Vec<&Instruction> = thief.instructions().skip(skipped).collect();
        if let Some(theft) = &theft {
            code.insert(theft.to.map_or(code.len(), |to| to - skipped), &theft.instruction);
        }
        let mut cost = self.time(&mut pipeline, code) + f32::from(thief.slot.is_none() && theft.is_none());
        if thief.jump.is_some_and(|jump| jump.is_call()) {
            pipeline = Pipeline::idle(self.cpu);
        }
        for (successor, share) in thief.ways() {
            let piece = &self.listing.pieces[successor];
            let whole = || piece.instructions().take(HORIZON);
            let Some(theft) = theft.as_ref().filter(|theft| theft.victim == successor) else {
                cost += share * self.time(&mut pipeline.clone(), whole());
                continue;
            };
            let Some(from) = theft.from else { continue };
            let rest =
                || whole().enumerate().filter(|&(position, _)| position != from).map(|(_, instruction)| instruction);
            cost += share * self.time(&mut pipeline.clone(), rest());
            if self.ways_in[successor] > 1 && from > 0 {
                // Those that still come in at the top run it in a new order.
                let entry = &self.entries[successor];
                let loss = self.time(&mut entry.clone(), [&theft.instruction].into_iter().chain(rest()))
                    - self.time(&mut entry.clone(), whole());
                cost += loss * (piece.frequency / thief.frequency - share).max(0.0);
            }
        }
        cost
    }

    fn time<'i>(&self, pipeline: &mut Pipeline, code: impl IntoIterator<Item = &'i Instruction>) -> f32 {
        let start = pipeline.time;
        code.into_iter().for_each(|instruction| pipeline.issue(&Step::of(instruction, self.cpu)));
        (pipeline.time - start) as f32
    }

    fn carry_out(&mut self, id: PieceId, Theft { victim, instruction, from, to }: Theft) {
        let thief = &mut self.listing.pieces[id];
        match to {
            Some(position) => thief.body.insert(position, instruction),
            None => thief.slot = Some(instruction),
        }
        let frequency = thief.frequency * thief.ways().find(|way| way.0 == victim).map_or(0.0, |way| way.1);
        let from = from.map(|from| from + usize::from(victim == id && to.is_some_and(|to| to <= from)));
        let piece = &mut self.listing.pieces[victim];
        let landing = match from {
            None => piece.targets[0],
            Some(from) if self.ways_in[victim] == 1 => {
                piece.body.remove(from);
                return self.update_liveness(victim);
            }
            Some(from) => {
                piece.body[..=from].rotate_right(1);
                self.split_after_first(victim, frequency)
            }
        };
        let thief = if victim == id && from.is_some() { landing } else { id };
        self.listing.pieces[thief].targets[0] = landing;
        self.ways_in[landing] += 1;
        self.ways_in[victim] -= 1;
    }

    /// Gives the piece that starts with the second instruction. `bypass` is how often that will be entered directly.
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
