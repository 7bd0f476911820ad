//! Says which way branches go, and so how often each block runs. A profile or the programmer may have told. Otherwise it is
//! guessed from the shape of the code (after Ball and Larus, "Branch Prediction for Free").
//!
//! The optimiser asks through `Hotness`. Selection copies the answer into virtual code, for layout and the allocator.

use rustc_hash::FxHashMap;

use super::{BlockId, Case, Condition, Edge, Function, Operand, Terminator};
use crate::graph::{Flow, LoopId, frequencies};
use crate::ids::Table;
use crate::scalar::Comparison;

/// The probability of an edge after which the program can only stop.
const DOOMED: f32 = 0.001;
/// The probability of leaving a loop in one trip, which its exits share.
const LEAVING: f32 = 0.1;
/// The probabilities that two values are equal, that a value is zero, and that it is negative.
const EQUAL: f32 = 0.3;
const ZERO: f32 = 0.42;
const NEGATIVE: f32 = 0.3;
/// The probability that an unsigned value is below another, which is usually its bound.
const BELOW: f32 = 0.65;
/// The probability of the default of a switch whose cases are far apart.
const SPARSE_DEFAULT: f32 = 0.4;
/// The probability of going on to a loop, where the other edge leads to none.
const TOWARDS_LOOP: f32 = 0.62;
/// The probabilities of returning at once: with a negative number, with another constant, and with anything else.
const ERROR: f32 = 0.15;
const CONSTANT_RETURN: f32 = 0.3;
const OTHER_RETURN: f32 = 0.38;
/// No loop is believed to make more trips than this each time that it is entered.
const MAX_GUESSED_TRIPS: f32 = 33.3;
const MAX_MEASURED_TRIPS: f32 = 10_000.0;

#[derive(Clone, Debug)]
pub struct Likelihood {
    /// How often each block runs for each call of the function.
    pub frequency: Table<BlockId, f32>,
    first_edge: Table<BlockId, f32>,
    /// The probability of each edge of the switches whose edges are not all as likely.
    switches: FxHashMap<BlockId, Vec<f32>>,
}

impl Likelihood {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let clues = Clues::of(function, flow);
        let (mut first_edge, mut switches) = (Table::new(), FxHashMap::default());
        for (id, block) in function.blocks.iter() {
            if let Terminator::Switch { cases, edges, .. } = &block.terminator {
                switches.extend(
                    measured(cases, edges.len()).or_else(|| guessed(cases, edges.len())).map(|shares| (id, shares)),
                );
            }
            first_edge.push(match &block.terminator {
                Terminator::Branch { probability: Some(known), .. } => *known,
                Terminator::Branch { condition, edges, .. } => clues.guess(id, condition, edges),
                terminator => 1.0 / terminator.edges().len().max(1) as f32,
            });
        }
        let mut likelihood = Self { frequency: Table::new(), first_edge, switches };
        let max_trips =
            if function.attributes.measured_calls.is_some() { MAX_MEASURED_TRIPS } else { MAX_GUESSED_TRIPS };
        likelihood.frequency =
            frequencies(&flow.cfg, &flow.loops, max_trips, |block, edge| likelihood.probability(function, block, edge));
        likelihood
    }

    /// Returns the probability that the block is left by its `edge`th edge.
    pub fn probability(&self, function: &Function, block: BlockId, edge: usize) -> f32 {
        match function.blocks[block].terminator {
            Terminator::Branch { .. } if edge == 1 => 1.0 - self.first_edge[block],
            Terminator::Switch { .. } => {
                self.switches.get(&block).map_or(self.first_edge[block], |shares| shares[edge])
            }
            _ => self.first_edge[block],
        }
    }
}

fn measured(cases: &[Case], edges: usize) -> Option<Vec<f32>> {
    cases.first()?.probability?;
    let mut shares = vec![0.0; edges];
    for case in cases {
        shares[case.edge] += case.probability?;
    }
    shares[0] = (1.0 - shares[1..].iter().sum::<f32>()).max(f32::EPSILON);
    Some(shares)
}

/// A switch that picks a few values out of many usually takes its default.
fn guessed(cases: &[Case], edges: usize) -> Option<Vec<f32>> {
    let values: i128 = cases.iter().map(|case| i128::from(case.high) - i128::from(case.low) + 1).sum();
    let is_sparse = i128::from(cases.last()?.high) - i128::from(cases[0].low) >= 2 * values;
    let share = |edge| if edge == 0 { SPARSE_DEFAULT } else { (1.0 - SPARSE_DEFAULT) / (edges - 1) as f32 };
    (is_sparse && edges > 1).then(|| (0..edges).map(share).collect())
}

/// The facts about a function on which the guesses are based.
struct Clues<'a> {
    function: &'a Function,
    flow: &'a Flow,
    /// No path from the block comes to a return.
    doomed: Table<BlockId, bool>,
    /// Some path from the block enters a loop.
    before_loop: Table<BlockId, bool>,
    exits: Table<LoopId, u32>,
}

impl<'a> Clues<'a> {
    fn of(function: &'a Function, flow: &'a Flow) -> Self {
        let mut doomed = Table::filled(false, function.blocks.len());
        let mut before_loop = doomed.clone();
        let mut exits = Table::filled(0_u32, flow.loops.all.len());
        for &block in flow.cfg.reverse_postorder().iter().rev() {
            let successors = flow.cfg.successors(block);
            let returns = matches!(function.blocks[block].terminator, Terminator::Return(_) | Terminator::TailCall(_));
            doomed[block] = !returns && successors.iter().all(|&to| doomed[to]);
            before_loop[block] = flow.loops.is_header(block) || successors.iter().any(|&to| before_loop[to]);
            if let Some(id) = flow.loops.innermost(block) {
                exits[id] += u32::from(successors.iter().any(|&to| !doomed[to] && flow.loops.is_exit(block, to)));
            }
        }
        Self { function, flow, doomed, before_loop, exits }
    }

    /// Guesses the probability of a branch's first edge.
    fn guess(&self, block: BlockId, condition: &Condition, edges: &[Edge; 2]) -> f32 {
        // A test that holds of one edge alone gives that edge the probability.
        let differ = |test: &dyn Fn(&Edge) -> bool, probability: f32| match edges.each_ref().map(test) {
            [true, false] => Some(probability),
            [false, true] => Some(1.0 - probability),
            _ => None,
        };
        let around = self.flow.loops.innermost(block);
        let exit_count = around.map_or(1, |id| self.exits[id].max(1));
        let certain = differ(&|edge| self.doomed[edge.target], DOOMED)
            .or_else(|| differ(&|edge| self.flow.loops.is_exit(block, edge.target), LEAVING / exit_count as f32));
        certain.unwrap_or_else(|| {
            let [first, second] = edges.each_ref().map(|edge| match self.returned(edge) {
                Some(Some(..0)) => ERROR,
                Some(Some(_)) => CONSTANT_RETURN,
                Some(None) => OTHER_RETURN,
                None => 0.5,
            });
            let towards_loop = differ(&|edge| around.is_none() && self.before_loop[edge.target], TOWARDS_LOOP);
            [first, 1.0 - second].into_iter().chain(towards_loop).fold(by_comparison(condition), combined)
        })
    }

    /// Tells whether the edge leads straight to a return, and if so which number that returns, if it is known.
    fn returned(&self, edge: &Edge) -> Option<Option<i32>> {
        let edge = match &self.function.blocks[edge.target].terminator {
            Terminator::Jump(onward) => onward,
            _ => edge,
        };
        let block = &self.function.blocks[edge.target];
        let Terminator::Return(value) = block.terminator else { return None };
        let place = block.parameters.iter().position(|&parameter| value == Some(parameter.into()));
        Some(place.map(|place| edge.arguments[place]).or(value).and_then(Operand::as_int))
    }
}

/// Returns the probability that two independent clues give together.
fn combined(first: f32, second: f32) -> f32 {
    first * second / (first * second + (1.0 - first) * (1.0 - second))
}

fn by_comparison(condition: &Condition) -> f32 {
    match (condition.comparison, condition.right.as_int()) {
        (Comparison::Eq, Some(0)) => ZERO,
        (Comparison::Ne, Some(0)) => 1.0 - ZERO,
        (Comparison::LtU | Comparison::LeU, _) => BELOW,
        (Comparison::GtU | Comparison::GeU, _) => 1.0 - BELOW,
        (Comparison::Eq, _) => EQUAL,
        (Comparison::Ne, _) => 1.0 - EQUAL,
        (Comparison::Lt | Comparison::Le, Some(0)) => NEGATIVE,
        (Comparison::Gt | Comparison::Ge, Some(0)) => 1.0 - NEGATIVE,
        _ => 0.5,
    }
}
