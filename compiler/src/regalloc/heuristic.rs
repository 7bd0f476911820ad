//! A spill heuristic gives a score to each value that could give up its register. The lowest score is spilled.

use std::fmt;

use serde::Serialize;

/// Chooses what to spill. Every allocator but `spill-all` and `exact` can be given one.
pub trait Heuristic: Send + Sync {
    /// Returns the name under which tables and reports show the heuristic.
    fn name(&self) -> &str;

    /// Scores a candidate. The one with the lowest score is spilled. A score that is not a number is an error.
    fn score(&self, candidate: &Candidate) -> f64;
}

impl fmt::Debug for dyn Heuristic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// The measurements of a value that could be spilled. The variables of a `formula:` have the same names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The loads and stores that spilling the value everywhere would add, each weighted by how often its block runs.
    pub cost: f64,
    /// The number of other values that compete with this one for a register.
    pub degree: f64,
    /// The number of instructions that read the value.
    pub uses: f64,
    /// The number of instructions that write the value.
    pub defs: f64,
    /// The loop depth of the deepest instruction that reads or writes the value.
    pub depth: f64,
    /// The number of instructions at which the value is live.
    pub length: f64,
    /// The sum, over the instructions where the value is live, of 5 to the power of the loop depth, times the number of
    /// values live there.
    pub area: f64,
    /// The number of calls that the value is live across.
    pub calls: f64,
    /// The number of instructions until the value's next use. Graph colouring has no current position in the code, so
    /// it gives the longest such distance.
    pub distance: f64,
    /// A number from 0 to 1 that is the same in every run.
    pub random: f64,
}
