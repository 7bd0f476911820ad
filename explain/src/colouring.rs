//! Converts the steps of graph colouring into a form for the page, in which nodes are numbers.

use std::collections::HashMap;

use mipskit_compiler::mips::code::{Class, Printer, Register};
use mipskit_compiler::program::Symbols;
use mipskit_compiler::regalloc;
use serde::Serialize;

/// If there are more rounds than this, those in the middle are left out.
const MAX_ROUNDS: usize = 8;
const MAX_NODES: usize = 600;
const MAX_CANDIDATES: usize = 6;

#[derive(Serialize)]
pub struct Colouring {
    rounds: Vec<Round>,
}

#[derive(Serialize)]
struct Round {
    number: usize,
    /// The integer registers that are available, and then the floating-point ones.
    colours: [Vec<String>; 2],
    nodes: Vec<Node>,
    edges: Vec<(usize, usize)>,
    copies: Vec<(usize, usize)>,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Node {
    name: String,
    /// The register class, as an index into the round's `colours`.
    class: usize,
    /// The number of colours that calls and arguments deny this node.
    denied: usize,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Step {
    Remove {
        node: usize,
        degree: usize,
    },
    Coalesce {
        node: usize,
        into: usize,
    },
    /// The node is coalesced with a physical register.
    Pin {
        node: usize,
        register: String,
    },
    Freeze {
        node: usize,
    },
    Choose {
        node: usize,
        cost: f64,
        degree: f64,
        uses: f64,
        defs: f64,
        depth: f64,
        scores: Vec<(usize, f64)>,
    },
    Spill {
        node: usize,
    },
    Assign {
        node: usize,
        register: String,
    },
}

/// Converts the rounds of one function. Returns `None` if there is nothing to show, or too much.
pub fn of(rounds: &[regalloc::Round], symbols: &Symbols) -> Option<Colouring> {
    let is_shown = |&(number, _): &(usize, _)| number < MAX_ROUNDS || number == rounds.len();
    let fits = !rounds.is_empty() && rounds.iter().all(|round| round.nodes.len() <= MAX_NODES);
    let shown = (1..).zip(rounds).filter(is_shown).map(|(number, round)| numbered(number, round, symbols));
    fits.then(|| Colouring { rounds: shown.collect() })
}

fn numbered(number: usize, round: &regalloc::Round, symbols: &Symbols) -> Round {
    let printer = Printer { function: &round.function, symbols };
    let indices: HashMap<_, _> = round.nodes.iter().enumerate().map(|(index, (node, _))| (*node, index)).collect();
    let index = |node: Register| indices.get(&node).copied();
    let pairs = |pairs: &[(Register, Register)]| pairs.iter().filter_map(|&(a, b)| index(a).zip(index(b))).collect();
    let colours = |is_float: bool| round.colours.iter().filter(move |colour| colour.as_float().is_some() == is_float);
    let node = |&(node, denied): &(Register, mipskit_compiler::mips::code::RegisterSet)| {
        let is_float = round.function.class(node) == Class::Float;
        let denied = colours(is_float).filter(|&colour| denied.contains(colour)).count();
        // A value that also exists in three-address code keeps the name that it has there.
        let name = round.function.registers[node]
            .name
            .as_deref()
            .map_or_else(|| printer.register(node).to_string(), str::to_owned);
        Node { name, class: is_float.into(), denied }
    };
    let step = |step: &regalloc::Step| {
        Some(match *step {
            regalloc::Step::Remove { node, degree } => Step::Remove { node: index(node)?, degree },
            regalloc::Step::Coalesce { kept, gone } => match index(kept) {
                Some(into) => Step::Coalesce { node: index(gone)?, into },
                None => Step::Pin { node: index(gone)?, register: kept.to_string() },
            },
            regalloc::Step::Freeze { node } => Step::Freeze { node: index(node)? },
            regalloc::Step::Choose { node, candidate, ref scores } => {
                let regalloc::Candidate { cost, degree, uses, defs, depth, .. } = candidate;
                let scores =
                    scores.iter().take(MAX_CANDIDATES).filter_map(|&(other, score)| Some((index(other)?, score)));
                Step::Choose { node: index(node)?, cost, degree, uses, defs, depth, scores: scores.collect() }
            }
            regalloc::Step::Spill { node } => Step::Spill { node: index(node)? },
            regalloc::Step::Assign { node, register } => {
                Step::Assign { node: index(node)?, register: register.to_string() }
            }
        })
    };
    Round {
        number,
        colours: [false, true].map(|is_float| colours(is_float).map(|colour| colour.to_string()).collect()),
        nodes: round.nodes.iter().map(node).collect(),
        edges: pairs(&round.edges),
        copies: pairs(&round.copies),
        steps: round.steps.iter().filter_map(step).collect(),
    }
}
