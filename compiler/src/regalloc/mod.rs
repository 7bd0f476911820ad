//! Register allocation.

mod formula;
mod heuristic;
mod options;

pub use formula::Formula;
pub use heuristic::{Candidate, Heuristic};
pub use options::{Allocator, FEWEST_REGISTERS, Options, Spill};
