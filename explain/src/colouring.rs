//! The steps of graph colouring, with nodes by number.

use std::collections::HashMap;

use mipskit_compiler::mips::code::{Class, Printer, Register};
use mipskit_compiler::program::Symbols;
use mipskit_compiler::regalloc;
use serde::Serialize;

/// Of more rounds, those in the middle are left out.
const MOST_ROUNDS: usize = 8;
const MOST_NODES: usize = 600;
const MOST_RIVALS: usize = 6;

#[derive(Serialize)]
pub struct Colouring {
    rounds: Vec<Round>,
}

#[derive(Serialize)]
struct Round {
    number: usize,
    /// The integer registers on offer, then the floating-point ones.
    colours: [Vec<String>; 2],
    nodes: Vec<Node>,
    edges: Vec<(usize, usize)>,
    copies: Vec<(usize, usize)>,
    steps: Vec<Step>,
}

#[derive(Serialize)]
struct Node {
    name: String,
    /// An index into the colours.
    class: usize,
    /// How many colours calls and arguments deny it.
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
    /// Coalescing with a physical register.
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

/// `None` if there is nothing to show, or too much.
pub fn of(rounds: &[regalloc::Round], symbols: &Symbols) -> Option<Colouring> {
    let is_shown = |&(number, _): &(usize, _)| number < MOST_ROUNDS || number == rounds.len();
    let fits = !rounds.is_empty() && rounds.iter().all(|round| round.nodes.len() <= MOST_NODES);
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
        // A value that three-address code has too is called as it is there.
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
                let scores = scores.iter().take(MOST_RIVALS).filter_map(|&(rival, score)| Some((index(rival)?, score)));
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
