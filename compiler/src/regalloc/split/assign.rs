//! Gives each segment its register and writes the code, in one forward walk.
//!
//! A segment takes its home register if that is free, and otherwise a register that nothing will need soon. The plan
//! never holds more values than there are registers, so one is always free. A value in the way of a call or an argument
//! is moved aside, and a value that is not in its home register moves there when it can.
//!
//! Last, each edge is *resolved*: it gets the stores, copies and loads that turn the registers at the end of one block
//! into those at the start of the next.
//!
//! ```text
//! end of one block    code on the edge           start of the next
//! a in $t0            move   $t1, $t0            a in $t1
//! b in slot 0         reload $t0 from slot 0     b in $t0
//! ```

use std::ops::Range;

use mipskit_sort::StableSort;

use super::homes::{Homes, NEARBY};
use super::plan::Plan;
use super::segments::{Origin, SegmentId, Segments};
use super::timeline::{End, Link, Start};
use crate::ids::{Id, Table};
use crate::mips::code::{BlockId, Function, Instruction, Kind, Operation, Register, RegisterSet, SlotId};
use crate::program::Location;
use crate::regalloc::Job;
use crate::regalloc::liveness::value_written;
use crate::regalloc::moves::{self, Move};
use crate::regalloc::spilling::Backing;

/// With at least this many registers to choose from, the choice favours the scheduler and not a tight fit.
const ENOUGH_CHOICES: usize = 4;
/// The search for a tight fit looks this many points ahead.
const LOOKAHEAD_POINTS: usize = 200;
/// A function that takes longer than this for each call does not spare registers for its callers.
const MAX_SPARING_CYCLES: f32 = 300.0;

pub fn rewrite(job: &mut Job, plan: &Plan, segments: &Segments, homes: Homes) {
    let mut starting: Vec<_> = segments.all.ids().collect();
    starting.stable_sort_by_key(|&id| (segments.all[id].points.start, segments.all[id].origin != Origin::Entry));
    starting.reverse();
    let mut walker = Walker {
        spared: spared_registers(job.function, &homes),
        backing: backing(job, plan),
        stores: stores(plan),
        current: Table::filled(None, job.function.registers.len()),
        first_register: Table::filled(Register::ZERO, segments.all.len()),
        register: Table::filled(Register::ZERO, segments.all.len()),
        active: Vec::new(),
        occupied: RegisterSet::EMPTY,
        freed_at: [0; Register::FIRST_VIRTUAL as usize],
        code: Vec::new(),
        job,
        plan,
        segments,
        homes,
        starting,
    };
    plan.timeline.order.iter().for_each(|&block| walker.walk(block));
    walker.resolve_edges();
}

/// Returns the registers that the function need not change, so that its callers may keep values there. A function that
/// runs for long spares none, since it gains more from a free choice than its callers would.
fn spared_registers(function: &Function, homes: &Homes) -> RegisterSet {
    let cycles: f32 = function.blocks.values().map(|block| block.frequency * block.instructions.len() as f32).sum();
    if cycles > MAX_SPARING_CYCLES {
        return RegisterSet::EMPTY;
    }
    let returning = function.blocks.values().filter(|block| block.terminator().operation != Operation::Unreachable);
    let changes = |it: &Instruction| it.clobbers() | it.destination.into_iter().filter(|to| to.is_physical()).collect();
    let changed = returning.flat_map(|block| &block.instructions).fold(RegisterSet::EMPTY, |all, it| all | changes(it));
    let arguments = function.blocks[Function::ENTRY].instructions[0].implicit_definitions();
    RegisterSet::ALL - changed - (homes.of.values().flatten().copied().collect::<RegisterSet>() - arguments)
}

/// Returns the slot or constant behind each value that leaves its register. Values whose lives do not overlap share a
/// slot.
fn backing(job: &mut Job, plan: &Plan) -> Table<Register, Option<Backing>> {
    let timeline = plan.timeline;
    let mut backing = Table::filled(None, job.function.registers.len());
    let mut lives = Vec::new();
    for &value in &timeline.values {
        let own = timeline.gaps_of.of(value);
        if let Some(constant) = timeline.constants[value] {
            backing[value] = Some(Backing::Constant(constant));
            // Making a constant later than the code asked for it does not count as a spill, but making it twice does.
            let dropped = own.iter().filter(|&&gap| !plan.kept[gap] && timeline.gaps[gap].start == Start::Read);
            dropped.take(1).for_each(|_| job.note_spill(value));
        } else if own.iter().any(|&gap| !plan.dirty[gap]) {
            job.note_spill(value);
            // A store or a load on an edge lies at the border of a gap, so the life extends by one point each way.
            let (first, last) = (&timeline.gaps[own[0]], &timeline.gaps[own[own.len() - 1]]);
            lives.push((first.points.start - 1, true, value));
            lives.push((last.points.end + 1, false, value));
        }
    }
    lives.stable_sort();
    let mut unused: [Vec<SlotId>; 2] = Default::default();
    for (_, begins, value) in lives {
        let kind = job.function.kind(value);
        let unused = &mut unused[usize::from(kind == Kind::Double)];
        if begins {
            backing[value] = Some(Backing::Slot(unused.pop().unwrap_or_else(|| job.function.new_spill_slot(kind))));
        } else if let Some(Backing::Slot(slot)) = backing[value] {
            unused.push(slot);
            job.function.spilled.push((slot, value));
        }
    }
    backing
}

/// Lists the stores within blocks, last first. A store at a reading point goes before its instruction, and one at a
/// writing point goes after it.
fn stores(plan: &Plan) -> Vec<(usize, Register)> {
    let timeline = plan.timeline;
    let clean = timeline.gaps.iter().filter(|&(id, gap)| !plan.dirty[id] && gap.end != End::Dead);
    let mut stores: Vec<_> = clean
        .filter_map(|(_, gap)| match gap.start {
            Start::Entry => None,
            Start::Read => {
                let was_dirty = plan.dirty[timeline.gaps_of.of(gap.value)[gap.rank - 1]];
                was_dirty.then(|| (2 * gap.first_instruction(), gap.value))
            }
            _ => Some((2 * gap.first_instruction() + 1, gap.value)),
        })
        .collect();
    stores.reverse();
    stores
}

struct Walker<'a, 'f> {
    job: &'a mut Job<'f>,
    plan: &'a Plan<'a>,
    segments: &'a Segments,
    homes: Homes,
    backing: Table<Register, Option<Backing>>,
    /// The segments that have yet to start, last first. `stores` is in the same order.
    starting: Vec<SegmentId>,
    stores: Vec<(usize, Register)>,
    /// The segments that hold registers now.
    active: Vec<SegmentId>,
    occupied: RegisterSet,
    /// The registers that the function has not had to change so far.
    spared: RegisterSet,
    /// Each value's active segment.
    current: Table<Register, Option<SegmentId>>,
    first_register: Table<SegmentId, Register>,
    /// The register that each segment has now, or had when it ended.
    register: Table<SegmentId, Register>,
    freed_at: [usize; Register::FIRST_VIRTUAL as usize],
    code: Vec<Instruction>,
}

impl Walker<'_, '_> {
    fn walk(&mut self, block: BlockId) {
        let points = self.plan.timeline.points[block].clone();
        let old = std::mem::take(&mut self.job.function.blocks[block].instructions);
        self.code = Vec::with_capacity(old.len() + 2);
        self.enter(block, points.start);
        for (instruction, point) in old.into_iter().zip(points.step_by(2)) {
            self.move_to_home_registers(point);
            while let Some(id) = self.next_starting(point) {
                let (register, value) = (self.start(id, point, None), self.segments.all[id].value);
                self.code.push(self.fetch(value, register, instruction.location));
            }
            while let Some((_, value)) = self.stores.pop_if(|store| store.0 == point) {
                self.code.push(self.store(value, self.register_of(value), instruction.location));
            }
            self.vacate_written_registers(point);
            self.rewrite(instruction, point + 1);
            self.release(point + 2);
        }
        self.job.function.blocks[block].instructions = std::mem::take(&mut self.code);
    }

    fn next_starting(&mut self, point: usize) -> Option<SegmentId> {
        self.starting.pop_if(|id| self.segments.all[*id].points.start == point)
    }

    fn enter(&mut self, block: BlockId, point: usize) {
        let (timeline, segments) = (self.plan.timeline, self.segments);
        while self
            .starting
            .pop_if(|id| segments.all[*id].block == block && segments.all[*id].origin == Origin::Entry)
            .is_some()
        {}
        for has_home in [true, false] {
            for (gap, id) in timeline.entering(block).filter_map(|gap| Some((gap, segments.of_gap[gap]?))) {
                if self.homes.of[id].is_some() == has_home {
                    let walked = timeline.links_to.of(gap).iter().filter(|link| link.from < gap);
                    let hottest = walked.max_by(|first, second| first.frequency.total_cmp(&second.frequency));
                    let before =
                        hottest.and_then(|link| segments.of_gap[link.from]).map(|before| self.register[before]);
                    self.start(id, point, before);
                }
            }
        }
    }

    /// Gives a register to a segment that starts at this point. `near` is the register that its value comes from.
    fn start(&mut self, id: SegmentId, point: usize, near: Option<Register>) -> Register {
        let segment = &self.segments.all[id];
        let free = self.free_at(point);
        let register = self.homes.of[id].filter(|&home| free.contains(home)).unwrap_or_else(|| {
            let partners = self.segments.partners.of(id).iter().filter_map(|&partner| self.homes.register_of(partner));
            let register = self.pick(free, point..segment.points.end, near.into_iter().chain(partners));
            self.spared = self.spared.without(register);
            register
        });
        self.active.push(id);
        self.current[segment.value] = Some(id);
        self.first_register[id] = register;
        self.occupy(id, register);
        register
    }

    fn free_at(&self, point: usize) -> RegisterSet {
        self.plan.timeline.registers - self.occupied - self.plan.timeline.fixed[point]
    }

    fn occupy(&mut self, id: SegmentId, register: Register) {
        self.register[id] = register;
        self.occupied.insert(register);
        self.homes.unsaved = self.homes.unsaved.without(register);
        self.job.note_register(self.segments.all[id].value, register);
    }

    /// Ends the segments that do not reach this point.
    fn release(&mut self, point: usize) {
        self.active.retain(|&id| {
            let segment = &self.segments.all[id];
            if segment.points.end <= point {
                self.occupied = self.occupied.without(self.register[id]);
                self.freed_at[self.register[id].index()] = point;
                self.current[segment.value] = None;
            }
            segment.points.end > point
        });
    }

    /// Returns the best of the `free` registers to hold a value over `points`.
    fn pick(&self, free: RegisterSet, points: Range<usize>, mut hints: impl Iterator<Item = Register>) -> Register {
        let narrowed = |set: RegisterSet, unwanted: RegisterSet| Some(set - unwanted).filter(|rest| !rest.is_empty());
        let taken = &self.homes.taken;
        let lasting = taken[points.clone()].iter().try_fold(free, |set, &taken| narrowed(set, taken).ok_or(set));
        let (Ok(mut choices) | Err(mut choices)) = lasting;
        choices = narrowed(choices, self.homes.unsaved).unwrap_or(choices);
        if let Some(hint) = hints.find(|&hint| choices.contains(hint)) {
            return hint;
        }
        // A register that will soon be taken is of no use to a longer segment, so a short one should have it.
        if choices.len() < ENOUGH_CHOICES && choices.len() > 1 {
            let ahead = taken[points.end..].iter().take(LOOKAHEAD_POINTS);
            choices = ahead.map(|&taken| choices & taken).find(|soon| !soon.is_empty()).unwrap_or(choices);
        }
        choices = narrowed(choices, self.plan.timeline.needs_save).unwrap_or(choices);
        for &soon in taken[points.end..].iter().take(NEARBY) {
            choices = narrowed(choices, soon).unwrap_or(choices);
        }
        let freed_at = |register: &Register| self.freed_at[register.index()];
        let has_rested = |register: &Register| freed_at(register) == 0 || freed_at(register) + NEARBY <= points.start;
        let changed = (choices - self.spared).iter().min_by_key(freed_at);
        // A register that the function changes anyway is best, unless it was in use a moment ago.
        let register = changed.filter(has_rested).or_else(|| choices.iter().min_by_key(freed_at));
        register.expect("the plan leaves a register free")
    }

    /// Moves each value that will leave the block into its home register, if that has become free.
    fn move_to_home_registers(&mut self, point: usize) {
        for index in 0..self.active.len() {
            let id = self.active[index];
            let (segment, current_register) = (&self.segments.all[id], self.register[id]);
            let Some(home) = self.homes.of[id].filter(|&home| home != current_register && segment.is_live_out) else {
                continue;
            };
            if self.free_at(point).contains(home) {
                self.code.push(Instruction::copy(
                    self.job.function.kind(segment.value),
                    home,
                    current_register,
                    Location::NONE,
                ));
                self.occupied = self.occupied.without(current_register);
                self.occupy(id, home);
            }
        }
    }

    /// Moves every value that outlives the instruction out of the registers that it writes.
    fn vacate_written_registers(&mut self, point: usize) {
        let written = self.plan.timeline.fixed[point + 1];
        let outlives = |id: SegmentId| self.segments.all[id].points.end > point + 1;
        while self.occupied.intersects(written) {
            let mut active = self.active.iter().copied();
            let Some(id) = active.find(|&id| outlives(id) && written.contains(self.register[id])) else { return };
            let (from, free) = (self.register[id], self.free_at(point) - written);
            let kind = |id: SegmentId| self.job.function.kind(self.segments.all[id].value);
            let mut moves = Vec::new();
            if free.is_empty() {
                // The only usable register belongs to an operand on its last use, so the two values swap registers.
                let mut dying = self.active.iter().copied().filter(|&other| !outlives(other));
                let other = dying.find(|&other| !written.contains(self.register[other])).expect("the plan leaves room");
                let to = self.register[other];
                moves.extend([Move { to, from, kind: kind(id) }, Move { to: from, from: to, kind: kind(other) }]);
                self.occupy(other, from);
                self.occupy(id, to);
            } else {
                let to = self.pick(free, point..self.segments.all[id].points.end, self.homes.of[id].into_iter());
                moves.push(Move { to, from, kind: kind(id) });
                self.occupied = self.occupied.without(from);
                self.occupy(id, to);
            }
            moves::sequence(self.job.function, moves, RegisterSet::EMPTY, &mut self.code);
        }
    }

    fn register_of(&self, value: Register) -> Register {
        self.current[value].map_or(value, |id| self.register[id])
    }

    fn is_in_class(&self, value: Register) -> bool {
        value.is_virtual() && self.job.colours(value) == self.plan.timeline.registers
    }

    /// Emits the instruction that writes at this point, and the store that follows it.
    fn rewrite(&mut self, old: Instruction, point: usize) {
        let mut new = old;
        new.sources_mut().iter_mut().for_each(|source| *source = self.register_of(*source));
        let source = new.as_copy().map(|(_, from)| from);
        self.release(point);
        let is_stored = self.stores.pop_if(|store| store.0 == point).is_some();
        let written = value_written(&old).filter(|&value| self.is_in_class(value));
        if let Some(value) = written {
            // A copy whose result is not wanted in a register becomes a store of its source, or nothing.
            let lasts = |id: &SegmentId| self.segments.all[*id].points.end > point + 1;
            match (self.next_starting(point), source.filter(|source| source.is_physical())) {
                (id, Some(source)) if !id.as_ref().is_some_and(lasts) => {
                    return self.code.extend(is_stored.then(|| self.store(value, source, old.location)));
                }
                (Some(id), source) => new.destination = Some(self.start(id, point, source)),
                (None, _) if old.reads_destination() => new.destination = Some(self.register_of(value)),
                (None, _) => return,
            }
        }
        match new.as_copy() {
            Some((to, from)) if to == from => {}
            Some((to, from)) if self.is_in_class(from) => self.code.push(self.fetch(from, to, old.location)),
            _ => self.code.push(new),
        }
        if let Some(value) = written.filter(|_| is_stored) {
            self.code.push(self.store(value, self.register_of(value), old.location));
        }
    }

    fn fetch(&self, value: Register, to: Register, location: Location) -> Instruction {
        let backing = self.backing[value].expect("a value that is fetched has a slot or is a constant");
        backing.fetch(self.job.function.kind(value), to, location)
    }

    fn store(&self, value: Register, from: Register, location: Location) -> Instruction {
        let Some(Backing::Slot(slot)) = self.backing[value] else { panic!("{value} is stored but has no slot") };
        Instruction::spill(self.job.function.kind(value), slot, from, location)
    }

    fn resolve_edges(&mut self) {
        let timeline = self.plan.timeline;
        let mut links = Vec::new();
        for &block in &timeline.order {
            let Some(first) = timeline.entering(block).next() else { continue };
            // Every value that enters a block has a link for each edge, in the same order.
            let edges = timeline.links_to.of(first);
            for (index, edge) in edges.iter().enumerate() {
                links.clear();
                links.extend(timeline.entering(block).map(|gap| timeline.links_to.of(gap)[index]));
                let code = self.edge_code(&links);
                let blocks = &mut self.job.function.blocks;
                match edges.len() {
                    _ if code.is_empty() => {}
                    1 => drop(blocks[block].instructions.splice(0..0, code)),
                    _ => blocks[timeline.gaps[edge.from].block].insert_before_terminator(code),
                }
            }
        }
    }

    fn edge_code(&mut self, links: &[Link]) -> Vec<Instruction> {
        let (mut code, mut moves, mut loads) = (Vec::new(), Vec::new(), Vec::new());
        let mut spare = self.plan.timeline.registers - self.homes.unsaved;
        for link in links {
            let value = self.plan.timeline.gaps[link.to].value;
            let from = self.segments.of_gap[link.from].map(|id| self.register[id]);
            let to = self.segments.of_gap[link.to].map(|id| self.first_register[id]);
            if let Some(from) = from.filter(|_| self.plan.dirty[link.from] && !self.plan.dirty[link.to]) {
                code.push(self.store(value, from, Location::NONE));
            }
            match (from, to) {
                (Some(from), Some(to)) if from == to => spare = spare.without(to),
                (Some(from), Some(to)) => moves.push(Move { to, from, kind: self.job.function.kind(value) }),
                (None, Some(to)) => loads.push(self.fetch(value, to, Location::NONE)),
                (_, None) => {}
            }
        }
        moves::sequence(self.job.function, moves, spare, &mut code);
        code.extend(loads);
        code
    }
}
