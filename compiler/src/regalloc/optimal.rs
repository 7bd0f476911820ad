//! `--spill optimal`: the cheapest set of values to spill everywhere, as an integer program.
//!
//! Each value has a variable that is 1 if it is spilled, and the goal is the least total cost. At each point where more
//! values are live than there are registers, enough of them must be spilled. One that the instruction there reads or
//! writes does not count, since it needs a register anyway.
//!
//! That brings the pressure down to K, which a colouring needs but which may not be enough for one. The allocator then
//! runs as usual, and whatever more it spills, it chooses by its own score.

use std::collections::BTreeMap;
use std::fmt;

use microlp::{ComparisonOp, OptimizationDirection, Problem, SolveOptions};

use super::liveness::{registers_live_before, value_written, values_read};
use super::{Job, candidates, copies, spilling};
use crate::ids::Table;
use crate::mips::code::{Class, Register, RegisterSet};

/// Unlike a limit on time, this gives the same answer on every run.
const NODE_LIMIT: u64 = 500;
/// The most terms in a program that the solver is given. A larger one keeps the greedy answer.
const TERM_LIMIT: usize = 200_000;

/// How good a function's choice is known to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Optimality {
    /// The spill cost of the chosen values.
    pub cost: f64,
    /// No choice costs less than this.
    pub bound: f64,
}

impl Optimality {
    pub fn is_proved(self) -> bool {
        self.bound >= self.cost
    }

    /// The share of the cost that a better choice might yet save.
    pub fn gap(self) -> f64 {
        if self.is_proved() { 0.0 } else { 1.0 - self.bound / self.cost }
    }
}

impl fmt::Display for Optimality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_proved() {
            f.write_str("proved optimal for spilling everywhere at the estimated frequencies")
        } else {
            write!(f, "gap {:.2}%", 100.0 * self.gap())
        }
    }
}

/// At least `count` of `values`, which are sorted, must be spilled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Demand {
    values: Vec<Register>,
    count: usize,
}

impl Demand {
    /// Whatever meets this demand meets `other` too.
    fn implies(&self, other: &Self) -> bool {
        let elsewhere = self.values.iter().filter(|value| other.values.binary_search(value).is_err());
        self.count >= other.count + elsewhere.count()
    }
}

pub fn spill(job: &mut Job) -> Optimality {
    copies::coalesce(job);
    let costs = candidates::measure(job).values().map(|candidate| candidate.cost).collect();
    let demands = demands(job);
    let (chosen, optimality) = solve(&demands, &costs);
    spilling::spill(job, chosen);
    optimality
}

fn demands(job: &Job) -> Vec<Demand> {
    let function = &*job.function;
    let mut demands: Vec<Demand> = Vec::new();
    for class in [Class::Integer, Class::Float] {
        // `values` want registers other than `taken`, and `operands` get them even if spilled.
        let mut point = |values: &[Register], operands: &[Register], taken: RegisterSet| {
            let in_class = |value: &&Register| function.class(**value) == class;
            let others = values.iter().filter(in_class).filter(|value| !operands.contains(value));
            let wanted = others.clone().count() + operands.iter().filter(in_class).count();
            let mut values: Vec<_> = others.copied().filter(|&value| !job.is_temporary(value)).collect();
            let count = wanted.saturating_sub((job.palette.of(class) - taken).len()).min(values.len());
            values.sort();
            let demand = Demand { values, count };
            if count > 0 && !demands.last().is_some_and(|last| last.implies(&demand)) {
                while demands.pop_if(|last| demand.implies(last)).is_some() {}
                demands.push(demand);
            }
        };
        job.liveness.walk(function, |_, instruction, live| {
            let (written, read) =
                (Vec::from_iter(value_written(instruction)), Vec::from_iter(values_read(instruction)));
            point(live.values(), &written, live.physical | instruction.clobbers());
            let mut before: Vec<_> = live.values().iter().copied().filter(|value| !written.contains(value)).collect();
            before.extend(read.iter().filter(|&&value| !live.contains(value) || written.contains(&value)));
            // A copy from a spilled value becomes a load, and needs no register for it.
            let operands = if instruction.as_copy().is_some() { &[] } else { &read[..] };
            point(&before, operands, registers_live_before(instruction, live.physical));
        });
    }
    demands.sort();
    demands.dedup();
    demands
}

fn solve(demands: &[Demand], costs: &Table<Register, f64>) -> (Vec<Register>, Optimality) {
    let total = |chosen: &[Register]| chosen.iter().map(|&value| costs[value]).sum::<f64>();
    let unproved = |chosen: Vec<Register>, bound: f64| (Optimality { cost: total(&chosen), bound }, chosen);
    let greedy = greedy(demands, costs);
    let terms: usize = demands.iter().map(|demand| demand.values.len()).sum();
    if total(&greedy) == 0.0 || terms > TERM_LIMIT {
        let (optimality, chosen) = unproved(greedy, 0.0);
        return (chosen, optimality);
    }

    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let mut variables = BTreeMap::new();
    for demand in demands {
        let mut variable = |value| *variables.entry(value).or_insert_with(|| problem.add_binary_var(costs[value]));
        let sum: Vec<_> = demand.values.iter().map(|&value| (variable(value), 1.0)).collect();
        problem.add_constraint(&sum[..], ComparisonOp::Ge, demand.count as f64);
    }
    let start = variables.iter().map(|(value, &variable)| (variable, f64::from(greedy.binary_search(value).is_ok())));
    let mut options = SolveOptions::default();
    options.node_limit = Some(NODE_LIMIT);
    options.warm_start = Some(start.collect());
    let outcome = problem.solve_with(options).ok();
    let (optimality, chosen) = match outcome.as_ref().and_then(|outcome| Some((outcome, outcome.solution()?))) {
        Some((outcome, solution)) => {
            let chosen = variables.iter().filter(|(_, variable)| solution.var_value(**variable) > 0.5);
            let chosen: Vec<_> = chosen.map(|(&value, _)| value).collect();
            let bound = if outcome.is_optimal() { total(&chosen) } else { outcome.stats().best_bound.unwrap_or(0.0) };
            unproved(chosen, bound)
        }
        None => unproved(greedy, 0.0),
    };
    (chosen, optimality)
}

/// A first answer for the solver to better: meets each demand in turn with its cheapest values. Sorted.
fn greedy(demands: &[Demand], costs: &Table<Register, f64>) -> Vec<Register> {
    let mut is_chosen = Table::filled(false, costs.len());
    for demand in demands {
        let mut values = demand.values.clone();
        values.sort_by(|&a, &b| is_chosen[b].cmp(&is_chosen[a]).then(costs[a].total_cmp(&costs[b])));
        values[..demand.count].iter().for_each(|&value| is_chosen[value] = true);
    }
    is_chosen.ids().filter(|&value| is_chosen[value]).collect()
}
