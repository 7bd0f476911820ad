//! The one observer of a session. It serves the shadow checks and a debugger, either or both.

use std::ops::Range;

use mipskit_isa::Instruction;
use rustc_hash::FxHashSet;

use crate::shadow::{Facts, Shadow};
use crate::system::Witness;
use crate::{Guest, Leaving, Observer};

/// Where a debugger wants the program to stop. It stops before an instruction runs.
#[derive(Clone, Debug, Default)]
pub struct Stops {
    pub breakpoints: FxHashSet<u32>,
    pub watchpoints: Vec<Watchpoint>,
    /// How many instructions have been reached, the next one included. The same on every run of a program.
    pub position: u64,
    /// Stop on reaching this position.
    pub until_position: Option<u64>,
    /// Stop as soon as no more calls than this are under way.
    pub until_depth: Option<u64>,
    pub(super) hit: Option<Hit>,
}

/// Sees the program's own loads and stores, and not those of system calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Watchpoint {
    pub bytes: Range<u32>,
    pub loads: bool,
    pub stores: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hit {
    Breakpoint,
    /// With its index.
    Watchpoint(usize),
    /// The position or the depth was reached.
    Arrived,
}

impl Stops {
    fn test(&mut self, guest: &Guest, facts: &Facts) -> Option<Hit> {
        self.position += 1;
        let touches = |watchpoint: &Watchpoint| {
            let start = facts.address(&guest.cpu);
            let wanted = facts.bytes > 0 && if facts.is_load { watchpoint.loads } else { watchpoint.stores };
            wanted && start < watchpoint.bytes.end && start.saturating_add(facts.bytes.into()) > watchpoint.bytes.start
        };
        let has_arrived = self.until_position.is_some_and(|position| self.position >= position)
            || self.until_depth.is_some_and(|depth| guest.calls.depth() <= depth);
        let breakpoint = self.breakpoints.contains(&facts.pc).then_some(Hit::Breakpoint);
        let watchpoint = self.watchpoints.iter().position(touches).map(Hit::Watchpoint);
        watchpoint.or(breakpoint).or(has_arrived.then_some(Hit::Arrived))
    }
}

pub struct Watcher<'a> {
    pub shadow: Option<Shadow<'a>>,
    pub stops: Option<Stops>,
}

impl Watcher<'_> {
    pub fn is_idle(&self) -> bool {
        self.shadow.is_none() && self.stops.is_none()
    }

    pub fn witness(&mut self) -> &mut dyn Witness {
        match &mut self.shadow {
            Some(shadow) => shadow,
            None => Box::leak(Box::new(())),
        }
    }
}

impl Observer for Watcher<'_> {
    type Prepared = Facts;

    fn prepare(&mut self, address: u32, instruction: Instruction) -> Facts {
        let facts = Facts::of(address, instruction);
        self.shadow.as_ref().map_or(facts, |shadow| shadow.add_marks(facts))
    }

    #[inline]
    fn before(&mut self, guest: &Guest, _: u32, facts: &Facts) -> bool {
        let has_found = self.shadow.as_mut().is_some_and(|shadow| shadow.step(facts, guest));
        let has_hit = self.stops.as_mut().is_some_and(|stops| {
            stops.hit = stops.test(guest, facts);
            stops.hit.is_some()
        });
        has_found || has_hit
    }

    fn called(&mut self, guest: &Guest) {
        if let Some(shadow) = &mut self.shadow {
            shadow.call(guest);
        }
    }

    fn leaving(&mut self, guest: &Guest, _: u32, how: Leaving) {
        if let Some(shadow) = &mut self.shadow {
            shadow.leave(guest, how);
        }
    }
}
