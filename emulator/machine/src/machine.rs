//! A program in mid-run, and the loop that chooses an engine for each stretch of it.

use mipskit_assembler::Image;

use crate::blocks::{Graph, IDLE, StateId, VersionId};
use crate::calls::{CallStack, Transfer};
use crate::cpu::{Cpu, RA, SP, StackDepth};
use crate::jit::Jit;
use crate::memory::Memory;
use crate::memory::snapshot::SavedMemory;
use crate::profile::{PathRecorder, Profile};
use crate::timing::{Counts, Meter, Scoreboard};
use crate::{Config, Engine, Observer, Stop, Watch};

/// Roughly how many nanoseconds it takes to choose an engine and enter it, or to run one instruction alone.
const STRETCH_EFFORT: u64 = 40;

/// All that the program can see or has done.
pub struct Guest<'a> {
    pub cpu: Cpu,
    pub memory: Memory,
    pub calls: CallStack<'a>,
}

/// Where the state of the pipeline is, and whether a block may start here.
#[derive(Clone, Copy)]
pub(crate) enum Position {
    /// The state is in `Machine::scoreboard`, which goes on up to the next branch.
    Stepping,
    /// The state is in `Machine::scoreboard`, and a block may start here.
    Boundary,
    State(StateId),
    /// The pipeline is in the entry state of this version, which starts here unless the program counter has been moved.
    Version(VersionId),
}

/// Where the machine must pause for a debugger that is not watching each instruction.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leash {
    /// It pauses once fewer calls than this are under way.
    pub min_depth: u64,
    /// It pauses before an instruction that was given to `set_breakpoints`.
    pub heeds_breakpoints: bool,
}

pub struct Machine<'a> {
    pub guest: Guest<'a>,
    pub(crate) graph: Graph<'a>,
    pub(crate) jit: Jit,
    pub(crate) meter: Meter,
    pub(crate) paths: Option<PathRecorder>,
    pub(crate) scoreboard: Scoreboard<'a>,
    pub(crate) position: Position,
    /// The branch whose delay slot is next.
    pub(crate) delayed: Option<Transfer>,
    /// The next instruction has been reached, and any observer has heard of it.
    pub(crate) announced: bool,
    /// Nothing is counted until this address is reached: SPIM's start-up stub is no part of the program.
    pub(crate) stub_until: Option<u32>,
    pub(crate) divided_by_zero: bool,
    pub(crate) instruction_limit: u64,
    /// Guest memory as it was at the latest snapshot that was taken or restored.
    pub(crate) saved_memory: SavedMemory,
    pub(crate) leash: Leash,
    /// An estimate of the nanoseconds that running has taken. It only grows, even when a snapshot is restored.
    pub(crate) effort: u64,
    /// The count of instructions at which to pause. Each instruction of the stub brings it one nearer.
    pause_at: u64,
    /// From this count of instructions on, it also pauses wherever that costs nothing: between two stretches.
    pub(crate) rest_at: u64,
    engine: Engine,
    /// The first reason for which the interpreter ran code that was to be translated.
    fallback: Option<&'static str>,
}

impl<'a> Machine<'a> {
    /// Takes the loaded program in `cpu` and `memory`. The stack's depth is measured from `$sp` as it is now.
    pub fn new(image: &'a Image, config: &'a Config, mut cpu: Cpu, memory: Memory) -> Self {
        cpu.stack = StackDepth { start: cpu[SP], lowest: cpu[SP], floor: cpu[SP].saturating_sub(config.limits.stack) };
        let calls = CallStack::new(image, config, &cpu);
        let jit = Jit::new(config.engine);
        let graph = Graph::new(image, &config.cpu, calls.isa_variant, calls.unusual.clone(), jit.alarm());
        Self {
            scoreboard: graph.scoreboard(IDLE),
            graph,
            jit,
            meter: Meter::new(&config.cpu, config.profile),
            paths: config.call_paths.then(|| PathRecorder::new(cpu.pc)),
            position: Position::Boundary,
            delayed: None,
            announced: false,
            stub_until: image.own_entry.filter(|_| cpu.pc == image.entry),
            divided_by_zero: false,
            instruction_limit: config.limits.instructions.unwrap_or(u64::MAX),
            saved_memory: SavedMemory::default(),
            leash: Leash::default(),
            effort: 0,
            pause_at: u64::MAX,
            rest_at: u64::MAX,
            engine: config.engine,
            fallback: None,
            guest: Guest { cpu, memory, calls },
        }
    }

    /// Runs until there is something to tell. Between runs, the registers and memory may be changed freely.
    pub fn run<O: Observer>(&mut self, watch: &mut Watch<O>) -> Stop {
        loop {
            if let Some(call_violation) = self.guest.calls.call_violation.take() {
                return Stop::CallViolation(call_violation);
            }
            let is_due = self.meter.totals.instructions >= self.pause_at.min(self.rest_at);
            if is_due || self.guest.calls.depth() < self.leash.min_depth {
                self.pause_at = u64::MAX;
                return Stop::Paused;
            }
            self.effort += STRETCH_EFFORT;
            if self.guest.memory.has_changed_code() || self.graph.is_full() || self.jit.is_full() {
                self.drop_decoded_code();
            }
            if let Some(stop) =
                if self.stub_until.is_some() { self.step_in_stub(watch) } else { self.run_stretch(watch) }
            {
                return stop;
            }
        }
    }

    /// Makes `run` pause once, when so many more instructions have completed.
    pub fn pause_after(&mut self, instructions: u64) {
        self.pause_at = self.meter.totals.instructions.saturating_add(instructions);
    }

    /// Keeps these instructions out of all blocks, so that even translated code comes back before it runs one.
    pub(crate) fn set_breakpoints(&mut self, addresses: impl ExactSizeIterator<Item = u32> + Clone) {
        let known = &self.graph.breakpoints;
        if addresses.len() != known.len() || !addresses.clone().all(|address| known.contains(&address)) {
            self.drop_decoded_code();
            self.graph.breakpoints = addresses.collect();
        }
    }

    /// Counts the instruction that raised an exception and moves past it: the caller has done its work.
    pub fn retire(&mut self, observer: &mut impl Observer) {
        self.resume_stepping();
        let address = self.guest.cpu.pc;
        if let Ok(instruction) = self.fetch(address) {
            self.count(address, instruction, None);
        }
        self.advance(observer);
    }

    /// Moves past the instruction that raised an exception, without counting it.
    pub fn skip(&mut self, observer: &mut impl Observer) {
        self.resume_stepping();
        self.advance(observer);
    }

    /// Goes on at `address` in the same activation. A branch that was waiting for its delay slot is forgotten.
    pub fn jump(&mut self, address: u32) {
        self.resume_stepping();
        (self.guest.cpu.pc, self.delayed, self.announced, self.position) = (address, None, false, Position::Boundary);
    }

    /// Calls `callee` with the registers as they are, to return to `$ra`.
    pub fn enter(&mut self, callee: u32, observer: &mut impl Observer) {
        let return_point = self.guest.cpu[RA];
        self.jump(callee);
        self.stub_until = None;
        self.guest.call(return_point, callee, return_point, observer);
        self.note_path();
    }

    /// Returns the address of the branch, if the next instruction is in its delay slot.
    pub fn delayed_branch(&self) -> Option<u32> {
        self.delayed.map(|transfer| transfer.jump)
    }

    /// Notes that the interpreter has to run what [`Engine::Jit`] would have translated. `reason` follows "because".
    pub(crate) fn note_fallback(&mut self, reason: &'static str) {
        if self.engine == Engine::Jit {
            self.fallback.get_or_insert(reason);
        }
    }

    /// Returns the reason for the first fallback, if there has been one.
    pub fn fallback(&self) -> Option<&'static str> {
        self.fallback
    }

    /// Returns the counts of the instructions that have completed so far.
    pub fn counts(&self) -> Counts {
        self.meter.counts()
    }

    pub fn max_stack_bytes(&self) -> u32 {
        self.guest.cpu.stack.start - self.guest.cpu.stack.lowest
    }

    /// Returns the profile so far. The parts that the configuration did not ask for are empty.
    pub fn profile(&mut self) -> Profile {
        self.gather_translated_counts();
        let mut by_address = self.meter.by_address.clone().unwrap_or_default();
        if self.meter.by_address.is_some() {
            self.graph.add_to_profile(&mut by_address);
        }
        let mut profile =
            self.paths.as_ref().map_or_else(Profile::default, |paths| paths.profile(self.meter.totals.cycles));
        profile.addresses = by_address.into_iter().filter(|(_, counts)| *counts != Counts::default()).collect();
        profile.addresses.sort_unstable_by_key(|&(address, _)| address);
        profile
    }

    fn step_in_stub<O: Observer>(&mut self, watch: &mut Watch<O>) -> Option<Stop> {
        let stop = self.step(&mut watch.observer);
        if stop.is_none() && self.pause_at != u64::MAX {
            self.pause_at -= 1;
        }
        // The stub ends with its call, even if a debugger has sent that elsewhere.
        self.stub_until.take_if(|entry| *entry == self.guest.cpu.pc || matches!(self.position, Position::Boundary));
        stop
    }

    fn run_stretch<O: Observer>(&mut self, watch: &mut Watch<O>) -> Option<Stop> {
        let budget = self.pause_at.min(self.instruction_limit).saturating_sub(self.meter.totals.instructions);
        match self.version_here() {
            Some(version) if u64::from(self.graph.versions[version as usize].shape.length) <= budget => {
                self.run_version(version, budget, watch)
            }
            _ if self.leash.heeds_breakpoints && self.is_before_breakpoint() => Some(Stop::Paused),
            _ => self.step(&mut watch.observer),
        }
    }

    fn is_before_breakpoint(&self) -> bool {
        !self.announced && self.graph.breakpoints.contains(&self.guest.cpu.pc)
    }

    fn version_here(&mut self) -> Option<VersionId> {
        let address = self.guest.cpu.pc;
        let state = match self.position {
            _ if self.announced || self.engine == Engine::Scoreboard => return None,
            Position::Stepping => return None,
            Position::Boundary => self.graph.state_of(&self.scoreboard),
            Position::State(state) => state,
            Position::Version(id) if self.graph.versions[id as usize].shape.address == address => return Some(id),
            Position::Version(id) => self.graph.versions[id as usize].state,
        };
        self.graph.version(address, state, &mut self.guest.memory, self.meter.totals.instructions)
    }

    pub(crate) fn drop_decoded_code(&mut self) {
        self.resume_stepping();
        self.gather_translated_counts();
        self.jit.clear();
        if let Some(by_address) = &mut self.meter.by_address {
            self.graph.add_to_profile(by_address);
        }
        self.graph.clear(&self.guest.memory.take_changed_code(), self.meter.totals.instructions);
    }

    /// Records the chain of calls. This must be called after each transfer, once the totals include it.
    pub(crate) fn note_path(&mut self) {
        if let Some(paths) = &mut self.paths {
            paths.note(&self.guest, self.meter.totals.cycles);
        }
    }
}
