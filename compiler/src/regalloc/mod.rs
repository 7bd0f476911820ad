//! Register allocation gives each value (a virtual register) a physical register, or a stack slot when there are too
//! few registers. Moving a value to a slot is called *spilling* it. K is the number of registers on offer.
//!
//! ```text
//! before                    after, if %a is spilled
//! addiu  %a, %x, 1          addiu  $t1, $t0, 1
//!                           spill  $t1 to slot 0
//! ...                       ...
//!                           reload $t1 from slot 0
//! addu   %b, %a, %x         addu   $t1, $t1, $t0
//! ```
//!
//! Every allocator is given a [`problem`] and returns an [`answer`], which the [`checker`] can judge without trusting
//! the allocator. [`session`] runs those steps in order. An allocator is either [`built_in`] or an [`external`]
//! program.
//!
//! The built-in allocators share [`liveness`], the [`interference`] graph, the measurements that spill heuristics score
//! ([`candidates`]) and the rewriting of spilled values ([`spilling`]). Read [`chaitin`] first, then [`briggs`].
//!
//! Before allocation, physical registers are live only within a block, and no edge is *critical*, which means that none
//! leads from a block with several successors to a block with several predecessors. Afterwards every register is
//! physical, the blocks and edges are the same, and only copies, spills, reloads and constants have come or gone.

mod answer;
mod block_counts;
mod bound;
mod briggs;
mod built_in;
mod candidates;
mod chaitin;
mod checker;
mod colouring;
mod copies;
mod cut;
mod disjoint_sets;
mod external;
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
mod palette;
mod prepare;
mod problem;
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

pub use cut::Cut;
pub use external::{Conversation, ExternalProgram};
pub use formula::Formula;
pub use heuristic::{Candidate, Heuristic};
pub use optimal::Optimality;
pub use options::{Allocator, MIN_REGISTERS, Options, Spill};
pub use palette::{MAX_FLOAT_REGISTERS, MAX_REGISTERS, registers_beyond};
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

    /// Returns true if the allocator recomputes a spilled constant at each use, in place of storing and loading it.
    fn rematerializes(&self) -> bool {
        true
    }
}

/// What the allocation of one function reports, apart from the rewritten code.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The number of values that spend some of their lives out of a register.
    pub spilled_values: u32,
    /// The registers and the spill status of each value.
    pub placements: Table<Register, Placement>,
    /// The steps of `chaitin` or `briggs`, if [`Options::trace`] asked for them.
    pub rounds: Vec<Round>,
    /// The quality of the choice that [`Spill::Optimal`] made, if that heuristic was used.
    pub optimality: Option<Optimality>,
    /// This function's share of the lower bound on spill loads and stores, if [`Options::bound`] asked for it.
    pub bound: Option<u64>,
    /// The time that the allocator took, if [`Options::is_timed`] is set.
    pub time: Option<Duration>,
}

/// Where one value was put.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// A value has more than one register only if its live range was split.
    pub registers: RegisterSet,
    pub is_spilled: bool,
}
