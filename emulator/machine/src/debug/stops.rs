//! Where a debugger wants the program to stop. It stops before an instruction runs.

use std::ops::Range;

use mipskit_assembler::Image;
use rustc_hash::FxHashSet;

use crate::Guest;
use crate::shadow::Facts;

/// The moments that a command such as `step` or `finish` is waiting for.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// Only where a line of the program's own begins.
    pub is_line: bool,
    /// With at most so many calls under way.
    pub depth: u64,
    /// From this position on.
    position: u64,
}

impl Goal {
    pub const INSTRUCTION: Self = Self { is_line: false, depth: u64::MAX, position: 0 };
    pub const LINE: Self = Self { is_line: true, ..Self::INSTRUCTION };

    pub fn within(self, depth: u64) -> Self {
        Self { depth, ..self }
    }

    pub(crate) fn at(position: u64) -> Self {
        Self { position, ..Self::INSTRUCTION }
    }
}

/// Sees the program's own loads and stores, and not those of system calls.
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Breakpoint,
    /// With its index.
    Watchpoint(usize),
    Goal,
}

#[derive(Default)]
pub struct Stops {
    pub breakpoints: FxHashSet<u32>,
    pub watchpoints: Vec<Watchpoint>,
    pub goal: Option<Goal>,
    pub line_starts: FxHashSet<u32>,
    /// How many instructions have been reached, the next one included. The same on every run of a program.
    pub position: u64,
    /// Of the instruction at `position`.
    pub address: u32,
    /// Up to this position the program is being run again, and nothing stops it sooner.
    pub replay_until: u64,
    /// The last hit that a replay has passed, with its position.
    pub passed: Option<(u64, Hit)>,
    pub hit: Option<Hit>,
    /// Where the last call that the debugger made returns to.
    pub landing: Option<u32>,
}

impl Stops {
    pub fn rewound(self) -> Self {
        Self { position: 0, passed: None, hit: None, landing: None, ..self }
    }

    /// Tells whether to stop before this instruction.
    pub fn reach(&mut self, guest: &Guest, facts: &Facts) -> bool {
        (self.position, self.address) = (self.position + 1, facts.pc);
        let hit = self.test(guest, facts);
        if self.position <= self.replay_until {
            self.passed = hit.map(|hit| (self.position, hit)).or(self.passed);
            self.hit = (self.position == self.replay_until).then_some(Hit::Goal);
        } else {
            self.hit = hit;
        }
        self.hit.is_some()
    }

    /// Tells whether `address`, which holds no code, is where a call of the debugger's has returned.
    pub fn land(&mut self, address: u32) -> bool {
        let has_landed = self.landing == Some(address);
        if has_landed {
            (self.position, self.address, self.hit) = (self.position + 1, address, Some(Hit::Breakpoint));
        }
        has_landed
    }

    fn test(&self, guest: &Guest, facts: &Facts) -> Option<Hit> {
        let is_reached = |goal: Goal| {
            let is_place = !goal.is_line || self.line_starts.is_empty() || self.line_starts.contains(&facts.pc);
            self.position >= goal.position && guest.calls.depth() <= goal.depth && is_place
        };
        let watchpoint = self.watchpoints.iter().position(|watchpoint| watchpoint.sees(guest, facts));
        (watchpoint.map(Hit::Watchpoint))
            .or_else(|| self.breakpoints.contains(&facts.pc).then_some(Hit::Breakpoint))
            .or_else(|| self.goal.is_some_and(is_reached).then_some(Hit::Goal))
    }
}

/// The addresses at which the program's own code passes from one line to another.
pub fn line_starts(image: &Image) -> impl Iterator<Item = u32> {
    let line = |address| image.location(address).map(|location| (location.file, location.line));
    let is_function = |address| image.function_at(address).is_some_and(|function| function.address == address);
    let rows = image.source_lines().iter().chain(image.assembly_lines()).map(|row| row.address);
    rows.filter(move |&address| {
        let is_own = image.code_at(address).is_some_and(|code| !code.library) && line(address).is_some();
        is_own && (line(address) != line(address.wrapping_sub(4)) || is_function(address))
    })
}
