//! The block interpreter. It runs the common case of every instruction, and counts once for each block.
//!
//! When an instruction cannot simply complete, the interpreter gives up just before it, and the scoreboard takes it
//! from there. So faults, devices and changes to code are handled in one place.

use std::hint::black_box;

use crate::blocks::{End, UNLINKED, VersionId};
use crate::calls::{Role, Transfer};
use crate::machine::{Machine, Position};
use crate::semantics::{Decision, Interruption, Kind, MicroOp, execute};
use crate::timing::{Cost, Lane};
use crate::{Observer, Stop, Watch};

/// The most instructions in one go: so few that a `Cost` cannot overflow.
const SLICE: u64 = 1 << 20;
/// Roughly how many nanoseconds an instruction takes, without an observer and with one.
const EFFORT: [u64; 2] = [2, 20];

/// Why the loop ended.
enum Pause {
    /// The loop stands before a version that it cannot or should not run.
    Before(VersionId),
    /// It stands before an instruction inside a version.
    Inside { version: VersionId, index: usize, decision: Decision, by_observer: bool },
    /// It has run a version and its transfer, but does not know the next version.
    After { version: VersionId, taken: bool, target: u32 },
}

impl Machine<'_> {
    /// Runs from the start of `version`, which fits within `budget` instructions. It stops at versions whose alarm
    /// has gone off only if it should `heed_alarms`, and never at the first.
    pub(crate) fn interpret<O: Observer>(
        &mut self,
        version: VersionId,
        budget: u64,
        heed_alarms: bool,
        watch: &mut Watch<O>,
    ) -> Option<Stop> {
        if O::WATCHES {
            if watch.generation != self.graph.generation {
                (watch.prepared, watch.generation) = (Vec::new(), self.graph.generation);
            }
            let fresh = &self.graph.instructions[watch.prepared.len()..];
            watch
                .prepared
                .extend(fresh.iter().map(|&(address, instruction)| watch.observer.prepare(address, instruction)));
        }
        let (budget, mut spent) = (budget.min(SLICE) as u32, Cost::default());
        let pause = if self.meter.can_freeze() {
            self.run_blocks::<O, true>(version, budget, heed_alarms, &mut spent, watch)
        } else {
            self.run_blocks::<O, false>(version, budget, heed_alarms, &mut spent, watch)
        };
        self.meter.totals.add_times(spent, 1);
        self.effort += u64::from(spent[Lane::Instructions]) * EFFORT[usize::from(O::WATCHES)];
        match pause {
            Pause::Before(next) => self.arrive_at(next),
            Pause::Inside { version, index, decision, by_observer } => {
                self.abandon_block(version, index, decision);
                self.announced = O::WATCHES;
                return by_observer.then_some(Stop::Paused);
            }
            Pause::After { version, taken, target } => return self.leave_block(version, taken, target),
        }
        None
    }

    #[inline(never)]
    fn run_blocks<O: Observer, const MISHAPS: bool>(
        &mut self,
        mut id: VersionId,
        budget: u32,
        heed_alarms: bool,
        total: &mut Cost,
        watch: &mut Watch<O>,
    ) -> Pause {
        let Self { guest, graph, meter, paths, leash, .. } = self;
        let Watch { observer, prepared, .. } = watch;
        let mut spent = Cost::default();
        let (versions, all_ops, recent_jumps) = (&mut graph.versions[..], &graph.ops[..], &graph.recent_jumps);
        let mut version = &mut versions[id as usize];
        let pause = 'run: loop {
            let shape = &version.shape;
            guest.calls.note_writes(shape.writes, &guest.cpu);
            let mut decision = Decision::default();
            let mut ops = all_ops[shape.ops()].iter();
            let prepared = if O::WATCHES { &prepared[shape.ops()] } else { &[] };
            while let Some(op) = ops.next() {
                let index = || shape.length as usize - ops.len() - 1;
                let address = || shape.address_of(index() as u32);
                if O::WATCHES {
                    guest.cpu.pc = address();
                    if observer.before(guest, address(), &prepared[index()]) {
                        break 'run Pause::Inside { version: id, index: index(), decision, by_observer: true };
                    }
                }
                let data = if MISHAPS { op.data_access(&guest.cpu) } else { None };
                let outcome = execute(op, guest, &mut decision);
                if outcome.is_err_and(|interruption| interruption != Interruption::Annul) {
                    break 'run Pause::Inside { version: id, index: index(), decision, by_observer: false };
                }
                if MISHAPS {
                    meter.access_caches(address(), data);
                    meter.uncached_accesses += u64::from(data.is_none() && op.plain().kind == Kind::Sc);
                }
                if outcome.is_err() {
                    break;
                }
            }

            let taken = decision.taken;
            if MISHAPS
                && all_ops[shape.ops()].get(shape.jump_index as usize).is_some_and(|op| op.is_conditional_branch())
            {
                meter.predict(shape.jump(), version.exits[1].address, taken);
            }
            #[cfg(translator)]
            {
                version.history = version.history << 1 | u64::from(taken);
            }
            // This is a real branch, which the host predicts. With an index, each block would wait for the last one's
            // result.
            let exit = if taken {
                black_box(());
                &mut version.exits[1]
            } else {
                &mut version.exits[0]
            };
            exit.runs += 1;
            spent = spent.plus(exit.cost);
            let (mut target, mut next) = (exit.address, exit.next);
            let end = version.shape.end;
            if end != End::Branch {
                let jump = version.shape.jump();
                let role = match end {
                    End::Register(role) => {
                        (target, next) = (decision.target, recent_jumps.find(id, decision.target));
                        role
                    }
                    End::Call if taken => Role::Call,
                    _ => Role::Jump,
                };
                if O::WATCHES {
                    guest.cpu.pc = target;
                }
                guest.follow(Transfer { role, jump, target }, observer);
                let is_shallow = leash.min_depth > 0 && guest.calls.depth() < leash.min_depth;
                if end == End::Syscall || guest.calls.call_violation.is_some() || paths.is_some() || is_shallow {
                    next = UNLINKED;
                }
            }
            let Some(following) = versions.get_mut(next as usize) else {
                break Pause::After { version: id, taken, target };
            };
            (id, version) = (next, following);
            if spent[Lane::Instructions] + version.shape.length > budget
                || heed_alarms && version.runs() >= version.alarm
            {
                break Pause::Before(id);
            }
        };
        *total = spent;
        pause
    }

    /// Stands at the start of a version.
    pub(crate) fn arrive_at(&mut self, version: VersionId) {
        self.guest.cpu.pc = self.graph.versions[version as usize].shape.address;
        self.position = Position::Version(version);
    }

    /// Goes on at `target` after a version that has been counted and whose transfer has been followed.
    pub(crate) fn leave_block(&mut self, version: VersionId, taken: bool, target: u32) -> Option<Stop> {
        self.note_path();
        self.guest.cpu.pc = target;
        let exit = &self.graph.versions[version as usize].exits[usize::from(taken)];
        let known = if exit.next == UNLINKED { self.graph.recent_jumps.find(version, target) } else { exit.next };
        let state = exit.state;
        let next = Some(known).filter(|&known| known != UNLINKED);
        let now = self.meter.totals.instructions;
        let next = next.or_else(|| self.graph.link(version, taken, target, &mut self.guest.memory, now));
        self.position = next.map_or(Position::State(state), Position::Version);
        let shape = &self.graph.versions[version as usize].shape;
        (shape.end == End::Syscall).then(|| Stop::Syscall { address: shape.address_of(shape.length - 1) })
    }

    /// Counts the first `completed` instructions of a version, and leaves the next to the scoreboard.
    pub(crate) fn abandon_block(&mut self, version: VersionId, completed: usize, decision: Decision) {
        let version = &self.graph.versions[version as usize];
        let shape = version.shape;
        self.scoreboard = self.graph.scoreboard(version.state);
        let instructions = &self.graph.instructions[shape.ops()];
        for &(address, instruction) in &instructions[..completed] {
            self.meter.charge(address, self.scoreboard.issue(instruction));
        }
        if completed > shape.jump_index as usize {
            let (address, jump) = instructions[shape.jump_index as usize];
            if self.graph.jump_of(&shape).is_some_and(MicroOp::is_conditional_branch) {
                self.meter.predict(address, version.exits[1].address, decision.taken);
            }
            self.delayed = Some(self.transfer(address, jump, decision));
        }
        self.guest.cpu.pc = shape.address_of(completed as u32);
        self.position = Position::Stepping;
    }
}
