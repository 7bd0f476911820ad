//! Enters translated code, and takes the guest back when it is left.

use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::bursts;
use super::checks;
use super::code::{CodeCache, Progress, Recovery, Tables};
use super::context::{Context, ORIGIN, STACK_RESERVE_WORDS, STACK_WORDS, State, is_near};
use super::copies::WordCopies;
use super::frames::{self, FrameLayout};
use super::host::{self, Job, Routines};
use super::pins::Pins;
use super::region::Region;
use crate::blocks::{End, Graph, VersionId};
use crate::calls::{Role, Stray, Transfer};
use crate::cpu::{PREDICATE, SP, ZERO};
use crate::machine::Position;
use crate::memory::mapping::Mapping;
use crate::semantics::{Decision, execute};
use crate::shadow::Shadow;
use crate::timing::cache::CacheState;
use crate::timing::{Freeze, Lane, Meter};
use crate::{Cpu, Guest, Machine, Memory, Observer, Stop, Unobserved};

/// The most instructions in one go: so few that a `Cost` cannot overflow.
const SLICE: u64 = 1 << 21;
const SPARE_LINKS: usize = 256;

/// Where translated code was left.
pub(super) struct Departure {
    progress: Progress,
    version: VersionId,
    /// The root of the version's region.
    root: VersionId,
    /// The value of `State::operand`.
    operand: u32,
    /// The shadow checks have seen the next instruction.
    is_shown: bool,
    has_findings: bool,
}

pub(super) struct Translator {
    /// The reservation holds the context and guest memory.
    reservation: Arc<Mapping>,
    code: CodeCache,
    routines: Routines,
    tables: Tables,
    pub pins: Pins,
    /// The versions at which a translated region can be called.
    callable: FxHashSet<VersionId>,
    /// The context has a copy of the shadow's flags, which the shadow's list of changes brings up to date.
    has_flags: bool,
}

impl Translator {
    /// Returns `None` if the system refuses the address space or executable memory.
    pub fn start(memory: &mut Memory, is_checking: bool) -> Option<Box<Self>> {
        let mut code = CodeCache::reserve()?;
        let (routines, bytes) = Routines::generate(is_checking);
        code.append(&bytes)?;
        host::catch_faults()?;
        let reservation = memory.flatten(size_of::<Context>())?;
        Some(Box::new(Self {
            reservation,
            code,
            routines,
            tables: Tables::default(),
            pins: Pins::default(),
            callable: FxHashSet::default(),
            has_flags: false,
        }))
    }

    /// Memory stops being flat when the system will not protect it as the guest asks.
    pub fn holds(&self, memory: &Memory) -> bool {
        memory.lies_in(&self.reservation)
    }

    pub fn has_translated(&self, version: VersionId) -> bool {
        self.tables.entry(version).is_some()
    }

    /// Returns whether the registers are as the version's translation takes for granted.
    pub fn admits(&self, version: VersionId, cpu: &Cpu) -> bool {
        self.tables.entry(version).is_some_and(|entry| {
            entry.alignments.hold_in(cpu) && self.tables.recoveries[entry.recovery as usize].deferred.hold_in(cpu)
        })
    }

    pub fn is_full(&self) -> bool {
        self.code.is_full()
    }

    pub fn clear(&mut self) {
        (self.tables, self.code.used) = (Tables::default(), self.routines.end);
        self.callable.clear();
        self.pins.release();
    }

    fn context(&mut self) -> &mut Context {
        context_in(&mut self.reservation)
    }

    /// Translates a region. After a failure, the translator must not be run.
    pub fn translate(
        &mut self,
        region: &Region,
        guest: &Guest,
        graph: &Graph,
        meter: &Meter,
        shadow: Option<&Shadow>,
        global_pointer: Option<u32>,
    ) -> Option<()> {
        if shadow.is_some() != self.routines.is_checking {
            return None;
        }
        let offset = self.code.used;
        let job = Job {
            region,
            guest,
            graph,
            meter,
            routines: &self.routines,
            pins: &self.pins,
            shadow,
            global_pointer,
            offset,
        };
        self.code.append(&host::translate(job, &mut self.tables))?;
        let root = region.nodes[0].version;
        self.callable.insert(root);
        self.context().callees[root as usize] = self.code.address(offset);
        for &callee in region.nodes.iter().flat_map(|node| &node.callees) {
            if !self.callable.contains(&callee) {
                self.context().callees[callee as usize] = self.code.address(self.routines.leave);
            }
        }
        Some(())
    }

    /// Runs at most `budget` instructions from the start of `version`. Returns `None` if translated code cannot run
    /// now.
    pub fn run(
        &mut self,
        version: VersionId,
        budget: u64,
        guest: &mut Guest,
        graph: &Graph,
        meter: &mut Meter,
        mut shadow: Option<&mut Shadow>,
    ) -> Option<Departure> {
        let slice = budget.checked_sub(self.tables.overrun.into())?.min(SLICE) as i32;
        let mut room = guest.calls.room();
        match (shadow.as_deref_mut(), self.routines.is_checking) {
            (Some(shadow), true) if shadow.findings.is_empty() => room = room.min(self.lend_shadow(shadow, guest)?),
            (None, false) => {}
            _ => return None,
        }
        // The frame of a function that calls nothing is made without a look at the limit.
        let spare_frames = room.checked_sub(1)?;
        let entry = self.tables.entry(version).filter(|_| !guest.cpu.float_status.traps_or_flushes())?;
        let recovery = &self.tables.recoveries[entry.recovery as usize];
        let summary = &self.tables.regions[recovery.region as usize];
        guest.calls.note_writes(summary.writes, &guest.cpu);

        let origin = self.reservation.at(ORIGIN);
        let Context { state, stack, .. } = context_in(&mut self.reservation);
        let frame = summary.frame.begin(stack, guest.calls.current());
        let limit = frame.saturating_sub(spare_frames * FrameLayout::LEAST_BYTES / 4).max(STACK_RESERVE_WORDS);
        let stack_start = stack.as_ptr().addr();
        (state.stack_pointer, state.stack_limit) = (stack_start + 4 * frame, stack_start + 4 * limit);
        (state.resume, state.budget) = (self.code.address(entry.offset as usize), slice);
        state.registers = recovery.map.map(|slot| guest.cpu[slot]);
        state.lend(guest, meter);
        guest.memory.has_unseen_stores = true;
        let prepaid = recovery.owed;

        // SAFETY: the code was made for this context and graph. The state leads to an entry of it and to its frame.
        unsafe { host::enter(&self.routines, self.code.address(0)..self.code.address(self.code.used), origin) };

        let Context { state, stack, .. } = context_in(&mut self.reservation);
        state.give_back(guest, meter);
        let (stack, code) = (&stack[(state.stack_pointer - stack_start) / 4..STACK_WORDS], self.code.address(0));
        let (mut progress, &(mut recovery)) = self.tables.site_before(frames::address_in(stack) - code);
        for (slot, value) in recovery.map.into_iter().zip(state.registers).filter(|&(slot, _)| slot != ZERO) {
            guest.cpu[slot] = value;
        }
        recovery.deferred.materialize_in(&mut guest.cpu);
        if let (Some(twin), Progress::Inside(completed), 1) = (recovery.twin, progress, guest.cpu[PREDICATE]) {
            (recovery.version, recovery.owed) = (twin.version, recovery.owed.plus(twin.lead));
            progress = Progress::Inside(completed.wrapping_add_signed(twin.shift));
        }
        let counted = host::cost_of(slice.wrapping_sub(state.budget) as u32, state.tallies);
        let spent = counted.plus(recovery.owed).minus(prepaid);
        meter.totals.add_times(spent, 1);
        // If the budget was too small for any progress, the scoreboard has to make some.
        let is_stuck = progress == Progress::Spent && spent[Lane::Instructions] == 0;
        let progress = if is_stuck { Progress::Inside(0) } else { progress };
        // A call has pushed its return point as well.
        let stack = &stack[if progress == Progress::Calling { 4 } else { 2 }..];
        frames::unwind(stack, recovery.region, &self.tables, code, graph, &mut guest.calls);
        let root = self.tables.regions[recovery.region as usize].root;
        let Recovery { version, unnoted, is_shown, .. } = recovery;
        let has_findings = shadow.is_some_and(|shadow| {
            state.views.give_back(shadow);
            shadow.catch_up(unnoted);
            shadow.accept_stack_pointer(guest.cpu[SP]);
            let shape = &graph.versions[version as usize].shape;
            let last = |taken: bool| shape.length as usize - 1 - usize::from(!taken && graph.annuls(shape));
            let instructions = match progress {
                Progress::Inside(completed) | Progress::GuardFailed(completed) => {
                    0..usize::from(completed) + usize::from(is_shown)
                }
                Progress::Completed { taken } | Progress::Strayed { taken } => last(taken)..last(taken) + 1,
                Progress::Spent | Progress::Calling | Progress::Returned => 0..0,
            };
            checks::note_writers(shadow, graph, shape, instructions);
            !shadow.findings.is_empty()
        });
        Some(Departure { progress, version, root, operand: state.operand, is_shown, has_findings })
    }

    /// Lends the shadow to translated code, and returns how many frames that may push.
    fn lend_shadow(&mut self, shadow: &mut Shadow, guest: &Guest) -> Option<usize> {
        let changes = &mut shadow.tables().2.changes.0;
        if !std::mem::replace(&mut self.has_flags, true) {
            *changes = None;
        } else if changes.is_none() {
            let start = std::mem::offset_of!(Context, words);
            self.reservation.discard(start..start + size_of::<WordCopies>())?;
        }
        let Context { state, words, quarantine, .. } = context_in(&mut self.reservation);
        Some(state.views.lend(shadow, guest, &self.tables.callouts, words, quarantine))
    }

    pub fn gather_counts(&mut self, graph: &mut Graph, meter: &mut Meter) {
        let Context { runs, blame, .. } = self.context();
        for (version, runs) in graph.versions.iter_mut().zip(runs) {
            version.exits.iter_mut().zip(runs).for_each(|(exit, runs)| exit.runs += std::mem::take(runs));
        }
        if meter.can_freeze() {
            for (&(address, _), counts) in graph.instructions.iter().zip(blame) {
                for (freeze, count) in Freeze::ALL.into_iter().zip(std::mem::take(counts)) {
                    meter.blame_freezes(address, freeze, count);
                }
            }
        }
    }
}

fn context_in(reservation: &mut Arc<Mapping>) -> &mut Context {
    // SAFETY: the reservation starts with a writable context, zero at first, that only the translator reaches.
    unsafe { reservation.at(0).cast().as_mut() }
}

impl State {
    fn lend(&mut self, guest: &mut Guest, meter: &mut Meter) {
        self.cpu.copy_from(&guest.cpu);
        self.float_environment = host::float_environment(&guest.cpu.float_status);
        self.lines = meter.caches.each_mut().map(|it| it.as_mut().map_or(ptr::null_mut(), |it| it.lines.as_mut_ptr()));
        for (cache, copy) in meter.caches.iter().zip(&mut self.near_lines) {
            if let Some(cache) = cache.as_ref().filter(|cache| is_near(cache)) {
                copy[..cache.lines.len()].copy_from_slice(&cache.lines);
            }
        }
        self.caches = meter.caches.each_mut().map(|it| it.as_mut().map_or(ptr::null_mut(), ptr::from_mut));
        self.counters = meter.predictor.as_mut().map_or(ptr::null_mut(), |it| it.counters.as_mut_ptr());
        self.misalignment = guest.calls.inherited_misalignment();
        self.stray = guest.calls.repeatable_stray().unwrap_or(Stray { jump: u32::MAX, ..Stray::default() });
        // The links are lent even to code that has no use for them. So the pointers are valid whatever stack of
        // activations the guest has been given since the code was made.
        let links = &mut guest.calls.links;
        links.reserve(SPARE_LINKS);
        let start = links.as_mut_ptr();
        self.links = [0, links.len(), links.capacity()].map(|count| start.wrapping_add(count));
    }

    fn give_back(&mut self, guest: &mut Guest, meter: &mut Meter) {
        host::note_float_flags(self.float_environment, &mut self.cpu.float_status);
        guest.cpu.copy_from(&self.cpu);
        for (freeze, count) in Freeze::ALL.into_iter().zip(std::mem::take(&mut self.freezes)) {
            meter.charge_freezes(freeze, count);
        }
        for (cache, copy) in meter.caches.iter_mut().zip(&self.near_lines) {
            if let Some(CacheState { lines, .. }) = cache.as_mut().filter(|cache| is_near(cache)) {
                lines.copy_from_slice(&copy[..lines.len()]);
            }
        }
        meter.guesses += std::mem::take(&mut self.guesses);
        meter.second_accesses += std::mem::take(&mut self.second_accesses);
        // SAFETY: translated code keeps the end within the capacity, and writes each link that it adds.
        unsafe { guest.calls.links.set_len(self.links[1].offset_from_unsigned(self.links[0])) };
    }
}

impl Machine<'_> {
    /// Goes on from where translated code was left. Also returns the root of a region whose translation might avoid
    /// that.
    pub(super) fn take_over(
        &mut self,
        departure: Departure,
        observer: &mut impl Observer,
    ) -> (Option<Stop>, Option<VersionId>) {
        let Departure { progress, version: id, root, operand, is_shown, has_findings } = departure;
        let version = &self.graph.versions[id as usize];
        let taken = match progress {
            Progress::Inside(completed) | Progress::GuardFailed(completed) => {
                let (shape, mut decision) = (version.shape, Decision::default());
                bursts::catch_up(&self.graph, &shape, completed.into(), &self.guest.cpu, &mut self.meter);
                if let Some(jump) = self.graph.jump_of(&shape).filter(|_| u32::from(completed) > shape.jump_index) {
                    execute(&jump, &mut self.guest, &mut decision).expect("a branch whose slot runs cannot fail");
                }
                self.abandon_block(id, completed.into(), decision);
                self.announced = is_shown;
                return (
                    has_findings.then_some(Stop::Paused),
                    (progress != Progress::Inside(completed)).then_some(root),
                );
            }
            Progress::Spent => {
                self.arrive_at(id);
                return (has_findings.then_some(Stop::Paused), None);
            }
            Progress::Returned => {
                (self.guest.cpu.pc, self.position) = (version.exits[0].address, Position::State(operand));
                return (None, Some(root));
            }
            Progress::Completed { taken } | Progress::Strayed { taken } => taken,
            Progress::Calling => true,
        };
        let (role, target) = match version.shape.end {
            End::Register(role) => (role, operand),
            End::Call if taken => (Role::Call, version.exits[1].address),
            _ => (Role::Jump, version.exits[usize::from(taken)].address),
        };
        let transfer = Transfer { role, jump: version.shape.jump(), target };
        let is_excusing = role == Role::Return && self.guest.calls.unrestored() != 0;
        match progress == Progress::Calling {
            // The shadow has its frame already.
            true => self.guest.follow(transfer, &mut Unobserved),
            false => self.guest.follow(transfer, observer),
        }
        let is_stray = |stray: Stray| (stray.jump, stray.target) == (transfer.jump, target);
        let has_strayed = role == Role::Return && self.guest.calls.repeatable_stray().is_some_and(is_stray);
        if has_strayed {
            self.graph.note_target(id, target);
        }
        let stop = self.leave_block(id, taken, target);
        match (progress, self.position) {
            (Progress::Calling, Position::Version(callee)) => (stop, Some(callee)),
            (Progress::Strayed { .. }, _) => (stop, Some(root)),
            // Another translation may let a return go on, once its mistake has been reported.
            _ => (stop, (has_strayed || is_excusing).then_some(root)),
        }
    }
}
