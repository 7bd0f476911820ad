//! A record of graph colouring, step by step, for showing to people.

use super::Candidate;
use crate::mips::code::{Function, Register, RegisterSet};

/// One attempt to colour a function. If it spills, the next round has the rewritten code.
#[derive(Clone, Debug)]
pub struct Round {
    /// The code that the graph was built from, which also has the names of the nodes.
    pub function: Function,
    /// The registers on offer, of both classes.
    pub colours: RegisterSet,
    /// Each value, with the colours that calls and arguments deny it. They count towards its degree.
    pub nodes: Vec<(Register, RegisterSet)>,
    pub edges: Vec<(Register, Register)>,
    /// Either side may be physical.
    pub copies: Vec<(Register, Register)>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// The node goes on the stack. Unless it has just been chosen, its degree is under K.
    Remove { node: Register, degree: usize },
    /// The sides of a copy become one node. `kept` may be physical.
    Coalesce { kept: Register, gone: Register },
    /// The node's copies are given up, so that it can be removed.
    Freeze { node: Register },
    /// The graph is stuck, and the heuristic chooses. `scores` has every node that is left, best first; those whose
    /// spilling would not help come last whatever their scores.
    Choose { node: Register, candidate: Candidate, scores: Vec<(Register, f64)> },
    /// The node is to live in memory: at once for `chaitin`, and for `briggs` when it is popped and finds no colour.
    Spill { node: Register },
    /// The node is popped, and takes a colour.
    Assign { node: Register, register: Register },
}
