//! A spill heuristic is a score for each value that could give up its register. The lowest is spilled.

use std::fmt;

use serde::Serialize;

/// Chooses what to spill. Every allocator but `spill-all` and `exact` can be given one.
pub trait Heuristic: Send + Sync {
    /// What tables and reports call it.
    fn name(&self) -> &str;

    /// The candidate with the lowest score is spilled. A score that is not a number is an error.
    fn score(&self, candidate: &Candidate) -> f64;
}

impl fmt::Debug for dyn Heuristic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What is known of a value that could be spilled. A `formula:` has the same names as its variables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The loads and stores that spilling it everywhere would add, each weighed by how often its block runs.
    pub cost: f64,
    /// How many other values compete with it for a register.
    pub degree: f64,
    /// How many instructions read it.
    pub uses: f64,
    /// How many instructions write it.
    pub defs: f64,
    /// The loop depth of the deepest instruction that reads or writes it.
    pub depth: f64,
    /// At how many instructions it is live.
    pub length: f64,
    /// The sum, over the instructions where it is live, of 5 to the loop depth times the number of values live there.
    pub area: f64,
    /// How many calls it is live across.
    pub calls: f64,
    /// How many instructions away its next use is. Graph colouring has no "here", and gives the longest such wait.
    pub distance: f64,
    /// A number from 0 to 1 that is the same in every run.
    pub random: f64,
}
