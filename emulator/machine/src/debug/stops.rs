//! Keeps the places where a debugger wants the program to stop. It stops before an instruction runs.
//!
//! Testing each instruction is slow, so the program runs *freely*, on the fastest engine, for as long as no test could
//! succeed. The machine then pauses by itself at a breakpoint's address, or when the calls that `next` steps over have
//! returned.

use std::ops::Range;
use std::rc::Rc;

use mipskit_assembler::Image;
use mipskit_isa::Resource;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::shadow::Facts;
use crate::{Cpu, Guest};

/// A program is not set free for fewer instructions than this.
const MIN_FREE_RUN: u64 = 64;
/// While a goal could be met, this many instructions are tested before the pace is considered again.
const WATCHED_RUN: u64 = 256;

/// The moments that a command such as `step` or `finish` is waiting for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    /// The goal is met only where a line of the program's own begins.
    pub is_line: bool,
    /// The goal is met only with at most this many calls under way.
    pub depth: u64,
}

impl Goal {
    pub const INSTRUCTION: Self = Self { is_line: false, depth: u64::MAX };
    pub const LINE: Self = Self { is_line: true, ..Self::INSTRUCTION };

    pub fn within(self, depth: u64) -> Self {
        Self { depth, ..self }
    }
}

/// Decides, each time that a breakpoint is reached, whether to stop there.
pub type Condition = Rc<dyn Fn(&Guest) -> bool>;

#[derive(Clone)]
pub struct Breakpoint {
    pub address: u32,
    pub condition: Option<Condition>,
}

impl From<u32> for Breakpoint {
    fn from(address: u32) -> Self {
        Self { address, condition: None }
    }
}

/// A watchpoint sees the program's own loads and stores, and not those of system calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watchpoint {
    pub bytes: Range<u32>,
    pub loads: bool,
    pub stores: bool,
}

impl Watchpoint {
    fn sees(&self, guest: &Guest, facts: &Facts) -> bool {
        let start = facts.address(&guest.cpu);
        let is_wanted = facts.bytes > 0 && if facts.is_load { self.loads } else { self.stores };
        is_wanted && start < self.bytes.end && start.saturating_add(facts.bytes.into()) > self.bytes.start
    }
}

/// The instruction at `writer` has given a watched register another value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterChange {
    pub register: Resource,
    pub writer: u32,
    pub old: u32,
    pub new: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Breakpoint,
    /// The watchpoint at this index has seen an access.
    Watchpoint(usize),
    Register(RegisterChange),
    Goal,
    /// Nothing has happened, but the position has reached [`Stops::pause_at`].
    Pause,
}

/// What a hit does.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Mode {
    /// It stops the program.
    #[default]
    Live,
    /// The last one before the position `end` is kept in [`Stops::last_passed`].
    Search { end: u64 },
    /// It is ignored.
    Replay,
}

/// How the next stretch of the program is to be run.
#[derive(Clone, Copy)]
pub enum Pace {
    /// Each instruction is shown to [`Stops::reach`].
    Watched { instructions: u64 },
    /// None is. The machine must pause once fewer than `min_depth` calls are under way.
    Free { instructions: u64, min_depth: u64, heeds_breakpoints: bool },
}

#[derive(Default)]
pub struct Stops {
    /// For each address, the condition of every breakpoint there.
    pub breakpoints: FxHashMap<u32, Vec<Option<Condition>>>,
    pub watchpoints: Vec<Watchpoint>,
    /// The watched registers, each with the value that it had at `position`.
    pub registers: Vec<(Resource, u32)>,
    pub goal: Option<Goal>,
    pub line_starts: FxHashSet<u32>,
    /// The number of instructions that have been reached, the next one included. It is the same on every run.
    pub position: u64,
    /// The address of the latest instruction that was watched.
    pub address: u32,
    /// The position at which the program stops in any mode.
    pub pause_at: u64,
    pub mode: Mode,
    pub last_passed: Option<(u64, Hit)>,
    pub hit: Option<Hit>,
    /// The return point of the last call that the debugger made.
    pub landing: Option<u32>,
}

impl Stops {
    /// Decides how to go on. `has_reached` says that the next instruction has been counted in `position` already.
    pub fn pace(&self, guest: &Guest, has_reached: bool) -> Pace {
        let instructions = self.pause_at.saturating_sub(self.position + 1);
        let needs_every_instruction = !self.watchpoints.is_empty() || !self.registers.is_empty();
        match self.goal {
            _ if instructions < MIN_FREE_RUN => Pace::Watched { instructions: u64::MAX },
            _ if self.mode == Mode::Replay => Pace::Free { instructions, min_depth: 0, heeds_breakpoints: false },
            _ if needs_every_instruction => Pace::Watched { instructions: u64::MAX },
            Some(goal) if guest.calls.depth() <= goal.depth => Pace::Watched { instructions: WATCHED_RUN },
            _ if !has_reached && self.breakpoints.contains_key(&guest.cpu.pc) => Pace::Watched { instructions: 1 },
            goal => {
                let min_depth = goal.map_or(0, |goal| goal.depth + 1);
                Pace::Free { instructions, min_depth, heeds_breakpoints: true }
            }
        }
    }

    /// Counts an instruction that is about to run, and returns whether to stop before it.
    pub fn reach(&mut self, guest: &Guest, facts: &Facts) -> bool {
        let change = self.register_change(&guest.cpu).map(Hit::Register);
        (self.position, self.address) = (self.position + 1, facts.pc);
        let hit = match self.mode {
            Mode::Live => change.or(self.test(guest, facts)),
            Mode::Search { end } => {
                // Going back stops before the instruction that changed the register, as it does before a store.
                let hits = [(self.position - 1, change), (self.position, self.test(guest, facts))];
                let mut hits = hits.into_iter().filter_map(|(position, hit)| Some((position, hit?)));
                self.last_passed = hits.rfind(|&(position, _)| position < end).or(self.last_passed);
                None
            }
            Mode::Replay => None,
        };
        self.hit = hit.or((self.position >= self.pause_at).then_some(Hit::Pause));
        self.hit.is_some()
    }

    /// Returns whether `address`, which holds no code, is where a call of the debugger's has returned.
    pub fn land(&mut self, address: u32) -> bool {
        let has_landed = self.landing == Some(address);
        if has_landed {
            (self.position, self.address, self.hit) = (self.position + 1, address, Some(Hit::Breakpoint));
        }
        has_landed
    }

    /// Notes the values of the watched registers, and returns one that has changed since they were last noted.
    pub fn register_change(&mut self, cpu: &Cpu) -> Option<RegisterChange> {
        let mut change = None;
        for (register, value) in &mut self.registers {
            let (register, old) = (*register, std::mem::replace(value, cpu.resource(*register)));
            if old != *value {
                change = Some(RegisterChange { register, writer: self.address, old, new: *value });
            }
        }
        change
    }

    fn test(&self, guest: &Guest, facts: &Facts) -> Option<Hit> {
        let is_reached = |goal: Goal| {
            let is_place = !goal.is_line || self.line_starts.is_empty() || self.line_starts.contains(&facts.pc);
            guest.calls.depth() <= goal.depth && is_place
        };
        let holds = |condition: &Option<Condition>| condition.as_ref().is_none_or(|condition| condition(guest));
        let watchpoint = self.watchpoints.iter().position(|watchpoint| watchpoint.sees(guest, facts));
        (watchpoint.map(Hit::Watchpoint))
            .or_else(|| self.breakpoints.get(&facts.pc)?.iter().any(holds).then_some(Hit::Breakpoint))
            .or_else(|| self.goal.is_some_and(is_reached).then_some(Hit::Goal))
    }
}

/// Returns the addresses at which the program's own code passes from one line to another.
pub fn line_starts(image: &Image) -> impl Iterator<Item = u32> {
    let line = |address| image.location(address).map(|location| (location.file, location.line));
    let is_function = |address| image.function_at(address).is_some_and(|function| function.address == address);
    let rows = image.source_lines().iter().chain(image.assembly_lines()).map(|row| row.address);
    rows.filter(move |&address| {
        let is_own = image.code_at(address).is_some_and(|code| !code.library) && line(address).is_some();
        is_own && (line(address) != line(address.wrapping_sub(4)) || is_function(address))
    })
}
