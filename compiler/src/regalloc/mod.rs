//! Register allocation: gives each value of virtual code a real register, or a place in memory when there are too few.
//!
//! Every allocator is given a [`problem`] and gives back an [`answer`], which a [`checker`] that trusts none of them can
//! judge; [`session`] has those steps in order. An allocator is [`built_in`], or a program [`outside`].
//!
//! The built-in ones share [`liveness`], the [`interference`] graph, the measurements that spill heuristics score
//! ([`candidates`]) and the rewriting of spilled values ([`spilling`]). Read [`chaitin`] first, then [`briggs`].
//!
//! Before, no edge is critical, and physical registers are live only within a block. After, every register is
//! physical, the blocks and edges are the same, and only copies, spills, reloads and constants have come or gone.

mod answer;
mod bound;
mod briggs;
mod built_in;
mod candidates;
mod chaitin;
mod checker;
mod colouring;
mod copies;
mod cut;
mod formula;
mod heuristic;
mod interference;
mod job;
mod linear_scan;
mod liveness;
mod moves;
mod notation;
mod optimal;
mod options;
mod outside;
mod palette;
mod partition;
mod prepare;
mod problem;
mod profile;
mod relaxation;
mod session;
mod show;
mod spill_all;
mod spilling;
mod split;
#[cfg(test)]
mod tests;
mod tournament;
mod trace;

pub use formula::Formula;
pub use heuristic::{Candidate, Heuristic};
pub use optimal::Optimality;
pub use options::{Allocator, FEWEST_REGISTERS, Options, Spill};
pub use outside::{Conversation, Outsider};
pub use palette::{MOST_FLOAT_REGISTERS, MOST_REGISTERS, registers_beyond};
pub use session::Session;
pub use show::{show_interference, show_liveness};
pub use trace::{Round, Step};

use std::time::Duration;

use crate::ids::Table;
use crate::mips::code::{Register, RegisterSet};
use job::Job;
pub(crate) use liveness::{LiveSet, Liveness};
pub(crate) use palette::Palette;

/// A built-in register allocator.
trait Allocate {
    /// Rewrites the job's function with physical registers only.
    fn allocate(&self, job: &mut Job);

    /// Whether it makes a spilled constant again where it is wanted.
    fn rematerializes(&self) -> bool {
        true
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// How many values spend some of their lives out of a register.
    pub spilled_values: u32,
    /// What became of each value.
    pub placements: Table<Register, Placement>,
    /// The steps of `chaitin` or `briggs`, if [`Options::trace`] asked for them.
    pub rounds: Vec<Round>,
    /// How good the choice of [`Spill::Optimal`] is known to be.
    pub optimality: Option<Optimality>,
    /// This function's share of the bound on the program's spill loads and stores, if [`Options::bound`] asked for it.
    pub bound: Option<u64>,
    /// How long the allocator took, if [`Options::is_timed`].
    pub time: Option<Duration>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// More than one only if its live range was split.
    pub registers: RegisterSet,
    pub is_spilled: bool,
}
