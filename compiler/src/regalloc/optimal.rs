//! `--spill optimal` finds the cheapest set of values to spill everywhere, by solving an integer program.
//!
//! Each value has a variable that is 1 if the value is spilled, and the goal is the least total spill cost. At each
//! point where more values are live than there are registers, enough of them must be spilled. Spilling a value that the
//! instruction at that point reads or writes does not help, since it needs a register there anyway.
//!
//! ```text
//! K = 2, and a, b and c cost 5, 3 and 4      minimise 5a + 3b + 4c
//! a, b, c live where c is read               a + b >= 1
//! a, b, c live where b is read               a + c >= 1        so spill a
//! ```
//!
//! These spills bring the register pressure down to K. A colouring needs that, but may still be impossible. The
//! allocator then runs as usual, and chooses any further spills by its own score.

use std::collections::BTreeMap;
use std::fmt;

use microlp::{ComparisonOp, OptimizationDirection, Problem, SolveOptions};
use mipskit_sort::StableSort;

use super::liveness::{registers_live_before, value_written, values_read};
use super::{Job, candidates, copies, spilling};
use crate::ids::Table;
use crate::mips::code::{Class, Register, RegisterSet};

/// The solver stops after this many branch-and-bound nodes. Unlike a time limit, that gives the same answer on every
/// run.
const MAX_SEARCH_NODES: u64 = 500;
/// An integer program with more terms than this is not given to the solver, and keeps the greedy answer.
const MAX_TERMS: usize = 200_000;

/// How close a function's choice of spills is known to be to the optimum.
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

    /// Returns the share of the cost that a better choice might still save.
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
struct Constraint {
    values: Vec<Register>,
    count: usize,
}

impl Constraint {
    /// Returns true if every choice that meets this constraint also meets `other`.
    fn implies(&self, other: &Self) -> bool {
        let elsewhere = self.values.iter().filter(|value| other.values.binary_search(value).is_err());
        self.count >= other.count + elsewhere.count()
    }
}

/// Spills the cheapest set of values that brings the pressure down to K everywhere.
pub fn spill(job: &mut Job) -> Optimality {
    copies::coalesce(job);
    let costs = candidates::measure(job).values().map(|candidate| candidate.cost).collect();
    let constraints = constraints(job);
    let (chosen, optimality) = solve(&constraints, &costs);
    spilling::spill(job, chosen);
    optimality
}

fn constraints(job: &Job) -> Vec<Constraint> {
    let function = &*job.function;
    let mut constraints: Vec<Constraint> = Vec::new();
    for class in [Class::Integer, Class::Float] {
        // Adds the constraint of one point. `values` are live and cannot have the `taken` registers. `operands` need
        // registers even if they are spilled.
        let mut point = |values: &[Register], operands: &[Register], taken: RegisterSet| {
            let in_class = |value: &&Register| function.class(**value) == class;
            let others = values.iter().filter(in_class).filter(|value| !operands.contains(value));
            let wanted = others.clone().count() + operands.iter().filter(in_class).count();
            let mut values: Vec<_> = others.copied().filter(|&value| !job.is_temporary(value)).collect();
            let count = wanted.saturating_sub((job.palette.of(class) - taken).len()).min(values.len());
            values.stable_sort();
            let constraint = Constraint { values, count };
            if count > 0 && !constraints.last().is_some_and(|last| last.implies(&constraint)) {
                while constraints.pop_if(|last| constraint.implies(last)).is_some() {}
                constraints.push(constraint);
            }
        };
        job.liveness.walk(function, |_, instruction, live| {
            let (written, read) =
                (Vec::from_iter(value_written(instruction)), Vec::from_iter(values_read(instruction)));
            point(live.values(), &written, live.physical | instruction.clobbers());
            let mut before: Vec<_> = live.values().iter().copied().filter(|value| !written.contains(value)).collect();
            before.extend(read.iter().filter(|&&value| !live.contains(value) || written.contains(&value)));
            // A copy from a spilled value becomes a load, so its source needs no register.
            let operands = if instruction.as_copy().is_some() { &[] } else { &read[..] };
            point(&before, operands, registers_live_before(instruction, live.physical));
        });
    }
    constraints.stable_sort();
    constraints.dedup();
    constraints
}

fn solve(constraints: &[Constraint], costs: &Table<Register, f64>) -> (Vec<Register>, Optimality) {
    let total = |chosen: &[Register]| chosen.iter().map(|&value| costs[value]).sum::<f64>();
    let unproved = |chosen: Vec<Register>, bound: f64| (Optimality { cost: total(&chosen), bound }, chosen);
    let greedy = greedy(constraints, costs);
    let terms: usize = constraints.iter().map(|constraint| constraint.values.len()).sum();
    if total(&greedy) == 0.0 || terms > MAX_TERMS {
        let (optimality, chosen) = unproved(greedy, 0.0);
        return (chosen, optimality);
    }

    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let mut variables = BTreeMap::new();
    for constraint in constraints {
        let mut variable = |value| *variables.entry(value).or_insert_with(|| problem.add_binary_var(costs[value]));
        let sum: Vec<_> = constraint.values.iter().map(|&value| (variable(value), 1.0)).collect();
        problem.add_constraint(&sum[..], ComparisonOp::Ge, constraint.count as f64);
    }
    let start = variables.iter().map(|(value, &variable)| (variable, f64::from(greedy.binary_search(value).is_ok())));
    let mut options = SolveOptions::default();
    options.node_limit = Some(MAX_SEARCH_NODES);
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

/// Returns a sorted first answer for the solver to improve. It meets each constraint in turn with its cheapest values.
fn greedy(constraints: &[Constraint], costs: &Table<Register, f64>) -> Vec<Register> {
    let mut is_chosen = Table::filled(false, costs.len());
    for constraint in constraints {
        let mut values = constraint.values.clone();
        values.stable_sort_by(|&a, &b| is_chosen[b].cmp(&is_chosen[a]).then(costs[a].total_cmp(&costs[b])));
        values[..constraint.count].iter().for_each(|&value| is_chosen[value] = true);
    }
    is_chosen.ids().filter(|&value| is_chosen[value]).collect()
}
