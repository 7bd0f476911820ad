//! Register allocation: gives each value of virtual code a real register, or a place in memory when there are too few.
//!
//! Five allocators stand behind one trait, [`Allocate`]. They share [`liveness`], the [`interference`] graph, the
//! measurements that spill heuristics score ([`candidates`]), the rewriting of spilled values ([`spilling`]), and a
//! [`checker`] that trusts none of them. Read [`chaitin`] first, then [`briggs`].
//!
//! Before, no edge is critical, and physical registers are live only within a block. After, every register is
//! physical, the blocks and edges are the same, and only copies, spills, reloads and constants have come or gone.

mod briggs;
mod candidates;
mod chaitin;
mod checker;
mod colouring;
mod copies;
mod formula;
mod heuristic;
mod interference;
mod job;
mod linear_scan;
mod liveness;
mod moves;
mod optimal;
mod options;
mod palette;
mod partition;
mod prepare;
mod profile;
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
pub use palette::MOST_REGISTERS;
pub use show::{show_interference, show_liveness};
pub use trace::{Round, Step};

use crate::ids::Table;
use crate::mips::code::{Function, Operation, Register, RegisterSet};
use job::Job;
pub(crate) use liveness::{LiveSet, Liveness};
pub(crate) use palette::Palette;

/// A register allocator.
trait Allocate {
    /// Rewrites the job's function with physical registers only.
    fn allocate(&self, job: &mut Job);

    /// Whether it makes a spilled constant again where it is wanted.
    fn rematerializes(&self) -> bool {
        true
    }
}

impl Allocator {
    fn implementation(self) -> &'static dyn Allocate {
        match self {
            Self::Chaitin => &chaitin::Chaitin,
            Self::Split => &split::Split,
            Self::Briggs => &briggs::Briggs,
            Self::LinearScan => &linear_scan::LinearScan,
            Self::SpillAll => &spill_all::SpillAll,
        }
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    /// More than one only if its live range was split.
    pub registers: RegisterSet,
    pub is_spilled: bool,
}

/// `first_block` numbers the blocks for a profile: it is how many the functions allocated before this one had.
pub fn allocate(function: &mut Function, options: &crate::options::Options, first_block: u32) -> Outcome {
    let original = options.verify.then(|| function.clone());
    let allocation = &options.allocation;
    let palette = Palette::new(function, allocation);
    let estimates = profile::weigh_blocks(function, allocation, first_block);
    let (outcome, residents) = allocate_by_best_score(function, palette, allocation);
    if let Some(Err(problem)) = original.map(|original| checker::check(&original, function, palette, &residents)) {
        panic!("`{}` allocated function {} wrongly: {problem}", allocation.allocator, function.symbol);
    }
    profile::finish(function, allocation, first_block, estimates);
    outcome
}

/// Allocates once for each score that the heuristic has, and keeps the cheapest result.
fn allocate_by_best_score(
    function: &mut Function,
    palette: Palette,
    options: &Options,
) -> (Outcome, prepare::Residents) {
    let formulas = match (options.allocator, &options.spill) {
        // Its own score has no use for frequencies.
        (Allocator::LinearScan, Spill::Profile) => Spill::CostDegree.formulas(),
        (_, spill) => spill.formulas(),
    };
    let once = |function: &mut Function, heuristic: Option<&dyn Heuristic>| {
        let allocator = options.allocator.implementation();
        let mut job = Job::new(function, palette, heuristic.map(|heuristic| heuristic as _));
        job.rematerializes = allocator.rematerializes();
        job.rounds = options.trace.then(Vec::new);
        let residents = prepare::run(&mut job);
        let optimality = matches!(options.spill, Spill::Optimal).then(|| optimal::spill(&mut job));
        allocator.allocate(&mut job);
        (Outcome { optimality, ..job.finish() }, residents)
    };
    match (&options.spill, &formulas[..]) {
        (Spill::Custom(heuristic), _) => once(function, Some(&**heuristic)),
        (_, []) => once(function, None),
        (_, [formula]) => once(function, Some(formula)),
        (_, several) => {
            let attempts = several.iter().map(|formula| {
                let mut attempt = function.clone();
                let outcome = once(&mut attempt, Some(formula));
                (overhead(&attempt), attempt, outcome)
            });
            let (_, best, outcome) = attempts.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are several");
            *function = best;
            outcome
        }
    }
}

/// The expected number of instructions that do nothing but put values in place.
fn overhead(function: &Function) -> f32 {
    let cost = |operation| match operation {
        Operation::Copy(_) | Operation::Spill(..) | Operation::Reload(..) => 1,
        Operation::Constant(constant) => constant.cost(),
        _ => 0,
    };
    let in_block =
        |block: &crate::mips::code::Block| block.instructions.iter().map(|it| cost(it.operation)).sum::<u32>();
    function.blocks.values().map(|block| block.frequency * in_block(block) as f32).sum()
}
