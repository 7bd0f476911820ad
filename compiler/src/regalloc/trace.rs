//! A step-by-step record of graph colouring, which `mipskit explain` shows.

use super::Candidate;
use crate::mips::code::{Function, Register, RegisterSet};

/// One attempt to colour a function. If it spills, the next round has the rewritten code.
#[derive(Clone, Debug)]
pub struct Round {
    /// The code that the graph was built from, which also has the names of the nodes.
    pub function: Function,
    /// The registers on offer, of both classes.
    pub colours: RegisterSet,
    /// Each value, with the colours that calls and arguments deny it. Those colours count towards its degree.
    pub nodes: Vec<(Register, RegisterSet)>,
    pub edges: Vec<(Register, Register)>,
    /// The destination and source of each copy. Either may be a physical register.
    pub copies: Vec<(Register, Register)>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// The node goes on the stack. Unless it has just been chosen, its degree is under K.
    Remove { node: Register, degree: usize },
    /// The two sides of a copy become one node. `kept` may be a physical register.
    Coalesce { kept: Register, gone: Register },
    /// The node's copies are given up, so that it can be removed.
    Freeze { node: Register },
    /// No node can be removed, so the heuristic chooses one. `scores` lists every remaining node, best first. Nodes
    /// whose spilling would not help come last, whatever their scores.
    Choose { node: Register, candidate: Candidate, scores: Vec<(Register, f64)> },
    /// The node is spilled. `chaitin` spills it at once, and `briggs` when it is popped and finds no colour.
    Spill { node: Register },
    /// The node is popped, and takes a colour.
    Assign { node: Register, register: Register },
}
