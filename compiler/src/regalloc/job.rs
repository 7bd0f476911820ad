//! The working state of a built-in allocator: its copy of the function, its spill heuristic, and its decisions so far.

use std::cell::OnceCell;
use std::sync::LazyLock;

use mipskit_sort::StableSort;

use super::candidates::{Rank, SpillBenefit};
use super::copies::Affinity;
use super::disjoint_sets::DisjointSets;
use super::interference::Interference;
use super::liveness::Liveness;
use super::palette::Palette;
use super::problem::Problem;
use super::trace::{Round, Step};
use super::{Candidate, Formula, Heuristic, Outcome, Placement, Spill, spilling};
use crate::ids::{Id, Table};
use crate::mips::code::{Constant, Function, Register, RegisterSet};

/// A policy is offered at most this many candidates: those that the allocator would itself spill first.
const MAX_POLICY_CANDIDATES: usize = 256;

/// A spill policy is given the candidates, and returns the index of the one to spill.
pub type Policy<'a> = &'a dyn Fn(&[Candidate]) -> Result<usize, String>;

pub struct Job<'f> {
    pub function: &'f mut Function,
    /// Code that changes the function must bring this up to date.
    pub liveness: Liveness,
    pub palette: Palette,
    /// With `None`, the allocator uses its own heuristic.
    pub heuristic: Option<&'f dyn Heuristic>,
    /// A policy, if there is one, chooses in place of any score.
    pub policy: Option<Policy<'f>>,
    /// The first mistake of the heuristic or the policy. The allocation goes on, but its result is not used.
    failure: OnceCell<String>,
    pub rematerializes: bool,
    /// The record of the colouring, if one is being kept.
    pub rounds: Option<Vec<Round>>,
    /// The placement of each value that the function had before allocation. Spill temporaries have no entry.
    placements: Table<Register, Placement>,
    merged: DisjointSets<Register>,
}

impl<'f> Job<'f> {
    pub fn new(function: &'f mut Function, palette: Palette) -> Self {
        let count = function.registers.len();
        Self {
            function,
            liveness: Liveness::default(),
            palette,
            heuristic: None,
            policy: None,
            failure: OnceCell::new(),
            rematerializes: true,
            rounds: None,
            placements: Table::filled(Placement::default(), count),
            merged: DisjointSets::new(count),
        }
    }

    /// Starts a job on `scratch`, which is a copy of the problem's function.
    pub fn for_problem(scratch: &'f mut Function, problem: &Problem) -> Self {
        let mut job = Self::new(scratch, problem.palette);
        (job.liveness, job.placements) =
            (problem.liveness.clone(), Table::filled(Placement::default(), problem.original_register_count));
        problem.pre_spilled.keys().for_each(|&value| job.note_spill(value));
        job
    }

    /// Returns the registers on offer in the value's class.
    pub fn colours(&self, value: Register) -> RegisterSet {
        self.palette.of(self.function.class(value))
    }

    /// Returns true if the value is a temporary that spilling introduced.
    pub fn is_temporary(&self, value: Register) -> bool {
        value.index() >= self.placements.len()
    }

    /// Returns, for each value, the constant to rematerialise if the value is spilled.
    pub fn constants(&self) -> Table<Register, Option<Constant>> {
        match self.rematerializes {
            true => spilling::constants(self.function),
            false => Table::filled(None, self.function.registers.len()),
        }
    }

    pub fn heuristic_or_cost_by_degree(&self) -> &dyn Heuristic {
        static CHAITINS: LazyLock<Formula> = LazyLock::new(|| Spill::CostDegree.formulas().remove(0));
        self.heuristic.unwrap_or(&*CHAITINS)
    }

    /// Returns the score unless it is NaN. A NaN is recorded as a failure and replaced, so that allocation can finish.
    pub fn checked_score(&self, score: f64, candidate: &Candidate) -> f64 {
        if !score.is_nan() {
            return score;
        }
        let features = || serde_json::to_string(candidate).expect("a candidate is plain data");
        self.failure.get_or_init(|| format!("its score is not a number (NaN) for the value {}", features()));
        f64::INFINITY
    }

    /// Picks the value to spill. That is the one of least rank, unless a policy prefers another of the same benefit.
    pub fn choose(&self, ranks: impl Iterator<Item = Rank>, candidate: impl Fn(Register) -> Candidate) -> Option<Rank> {
        if self.policy.is_none() {
            return ranks.min();
        }
        let mut offered: Vec<Rank> = ranks.collect();
        offered.stable_sort();
        let least = *offered.first()?;
        offered.retain(|rank| rank.benefit == least.benefit && rank.benefit != SpillBenefit::None);
        offered.truncate(MAX_POLICY_CANDIDATES);
        offered.stable_sort_by_key(|rank| rank.value);
        let candidates: Vec<_> = offered.iter().map(|rank| candidate(rank.value)).collect();
        Some(self.ask_policy(&candidates).map_or(least, |position| offered[position]))
    }

    /// Returns the policy's choice, or `None` if there is no choice to make, no policy, or an earlier failure.
    pub fn ask_policy(&self, candidates: &[Candidate]) -> Option<usize> {
        let policy = self.policy.filter(|_| candidates.len() > 1 && self.failure.get().is_none())?;
        policy(candidates).map_err(|cause| self.failure.set(cause)).ok()
    }

    /// Renames every register, and drops each copy whose two sides become the same.
    pub fn rename(&mut self, mut new_name: impl FnMut(Register) -> Register) {
        for block in self.function.blocks.values_mut() {
            block.instructions.retain_mut(|instruction| {
                instruction.rename(&mut new_name);
                instruction.as_copy().is_none_or(|(to, from)| to != from)
            });
        }
    }

    /// Replaces each value in the code by its one register, which completes the allocation.
    pub fn assign(&mut self, registers: &Table<Register, Option<Register>>) {
        for (value, register) in registers.iter().filter_map(|(value, &register)| Some((value, register?))) {
            self.note_register(value, register);
        }
        self.rename(|value| registers[value].expect("every value has a register"));
    }

    pub fn note_register(&mut self, value: Register, register: Register) {
        if !self.is_temporary(value) {
            self.placements[value].registers.insert(register);
        }
    }

    pub fn note_spill(&mut self, value: Register) {
        if !self.is_temporary(value) {
            self.placements[value].is_spilled = true;
        }
    }

    pub fn note_merge(&mut self, kept: Register, gone: Register) {
        self.merged.join(kept, gone);
        if self.function.registers[kept].name.is_none() {
            self.function.registers[kept].name = self.function.registers[gone].name.clone();
        }
    }

    pub fn is_tracing(&self) -> bool {
        self.rounds.is_some()
    }

    pub fn begin_round(&mut self, nodes: &[Register], graph: &Interference, copies: &[Affinity]) {
        if !self.is_tracing() {
            return;
        }
        let edges = nodes.iter().flat_map(|&node| graph.neighbours[node].iter().map(move |&other| (node, other)));
        let round = Round {
            function: self.function.clone(),
            colours: self.palette.all,
            nodes: nodes.iter().map(|&node| (node, graph.forbidden[node] & self.colours(node))).collect(),
            edges: edges.filter(|(node, other)| node < other).collect(),
            copies: copies.iter().map(|copy| (copy.to, copy.from)).collect(),
            steps: Vec::new(),
        };
        self.rounds.get_or_insert_default().push(round);
    }

    pub fn record(&mut self, step: Step) {
        if let Some(round) = self.rounds.as_mut().and_then(|rounds| rounds.last_mut()) {
            round.steps.push(step);
        }
    }

    pub fn finish(mut self) -> Result<Outcome, String> {
        self.failure.take().map_or(Ok(()), Err)?;
        let spilled_values = self.placements.values().filter(|placement| placement.is_spilled).count() as u32;
        let placements = self.placements.ids().map(|value| self.placements[self.merged.find(value)]).collect();
        Ok(Outcome { spilled_values, placements, rounds: self.rounds.unwrap_or_default(), ..Outcome::default() })
    }
}
