//! Runs one of the built-in allocators. Each rewrites a scratch copy of the function, and the answer is then extracted
//! from that copy.

use super::answer::Answer;
use super::job::Policy;
use super::problem::Problem;
use super::{Allocate, Allocator, Heuristic, Job, Options, Outcome, Spill};
use super::{briggs, chaitin, linear_scan, optimal, spill_all, split};
use crate::mips::code::{Block, Function, Operation};

/// Allocates once for each score that the heuristic has, and keeps the cheapest result. An error says what the
/// heuristic or the policy did wrong.
pub fn solve(problem: &Problem, options: &Options, policy: Option<Policy>) -> Result<(Answer, Outcome), String> {
    let formulas = match (options.allocator, &options.spill) {
        // Linear scan's own score ignores frequencies, so a profile would change nothing.
        (Allocator::LinearScan, Spill::Profile) => Spill::CostDegree.formulas(),
        (_, spill) => spill.formulas(),
    };
    let heuristics: Vec<Option<&dyn Heuristic>> = match &options.spill {
        Spill::Custom(heuristic) => vec![Some(&**heuristic)],
        _ if formulas.is_empty() => vec![None],
        _ => formulas.iter().map(|formula| Some(formula as _)).collect(),
    };
    let allocator = implementation(options.allocator);
    let attempt = |heuristic: Option<&dyn Heuristic>| {
        let mut scratch = problem.function.clone();
        let mut job = Job::for_problem(&mut scratch, problem);
        job.heuristic = heuristic.map(|heuristic| heuristic as _);
        job.policy = policy.map(|policy| policy as _);
        job.rematerializes = allocator.rematerializes();
        job.rounds = options.trace.then(Vec::new);
        let optimality = matches!(options.spill, Spill::Optimal).then(|| optimal::spill(&mut job));
        allocator.allocate(&mut job);
        let outcome = Outcome { optimality, ..job.finish()? };
        Ok((scratch, outcome))
    };
    let attempts = heuristics.into_iter().map(attempt).collect::<Result<Vec<_>, String>>()?;
    let best = attempts.into_iter().min_by(|first, second| overhead(&first.0).total_cmp(&overhead(&second.0)));
    let (rewritten, outcome) = best.expect("there is always one attempt");
    Ok((Answer::from_rewritten(problem, &rewritten), outcome))
}

fn implementation(allocator: Allocator) -> &'static dyn Allocate {
    match allocator {
        Allocator::Split => &split::Split,
        Allocator::Exact => &split::Exact,
        Allocator::Chaitin => &chaitin::Chaitin,
        Allocator::Briggs => &briggs::Briggs,
        Allocator::LinearScan => &linear_scan::LinearScan,
        Allocator::SpillAll => &spill_all::SpillAll,
        Allocator::Exec => unreachable!("valid options give `exec` a program to ask"),
    }
}

/// Estimates how many copies, spills, reloads and constant-making instructions one call of the function executes.
fn overhead(function: &Function) -> f32 {
    let cost = |operation| match operation {
        Operation::Copy(_) | Operation::Spill(..) | Operation::Reload(..) => 1,
        Operation::Constant(constant) => constant.cost(),
        _ => 0,
    };
    let in_block = |block: &Block| block.instructions.iter().map(|it| cost(it.operation)).sum::<u32>();
    function.blocks.values().map(|block| block.frequency * in_block(block) as f32).sum()
}
