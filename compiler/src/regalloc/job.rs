//! The working state of a built-in allocator: its copy of the function, its way of choosing, and what it has decided.

use std::cell::OnceCell;
use std::sync::LazyLock;

use super::candidates::{Rank, Relief};
use super::copies::Affinity;
use super::interference::Interference;
use super::liveness::Liveness;
use super::palette::Palette;
use super::partition::Partition;
use super::problem::Problem;
use super::trace::{Round, Step};
use super::{Candidate, Formula, Heuristic, Outcome, Placement, Spill, spilling};
use crate::ids::{Id, Table};
use crate::mips::code::{Constant, Function, Register, RegisterSet};

/// A policy is offered at most this many candidates: those that the allocator would itself spill first.
const MOST_OFFERED: usize = 256;

/// Gives the position of the candidate to spill.
pub type Policy<'a> = &'a dyn Fn(&[Candidate]) -> Result<usize, String>;

pub struct Job<'f> {
    pub function: &'f mut Function,
    /// Whoever changes the function keeps this true.
    pub liveness: Liveness,
    pub palette: Palette,
    /// `None` is the allocator's own.
    pub heuristic: Option<&'f dyn Heuristic>,
    /// If there is one, it chooses in place of any score.
    pub policy: Option<Policy<'f>>,
    /// The first mistake of the heuristic or the policy. The allocation goes on, but its result is not used.
    failure: OnceCell<String>,
    pub rematerializes: bool,
    /// Present if the colouring is being recorded.
    pub rounds: Option<Vec<Round>>,
    /// For each of the values that the function came with.
    placements: Table<Register, Placement>,
    merged: Partition<Register>,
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
            merged: Partition::new(count),
        }
    }

    /// `scratch` is a copy of the problem's function.
    pub fn for_problem(scratch: &'f mut Function, problem: &Problem) -> Self {
        let mut job = Self::new(scratch, problem.palette);
        (job.liveness, job.placements) = (problem.liveness.clone(), Table::filled(Placement::default(), problem.named));
        problem.residents.keys().for_each(|&value| job.note_spill(value));
        job
    }

    /// The registers of the value's class.
    pub fn colours(&self, value: Register) -> RegisterSet {
        self.palette.of(self.function.class(value))
    }

    /// Whether spilling made this name.
    pub fn is_temporary(&self, value: Register) -> bool {
        value.index() >= self.placements.len()
    }

    /// The values that are to be rematerialised if they are spilled.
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

    /// Notes the failure of a score that is not a number, and makes it harmless for the rest of the allocation.
    pub fn checked(&self, score: f64, candidate: &Candidate) -> f64 {
        if !score.is_nan() {
            return score;
        }
        let features = || serde_json::to_string(candidate).expect("a candidate is plain data");
        self.failure.get_or_init(|| format!("its score is not a number (NaN) for the value {}", features()));
        f64::INFINITY
    }

    /// The value to spill: the least, unless a policy prefers another whose spilling would help as much.
    pub fn choose(&self, ranks: impl Iterator<Item = Rank>, candidate: impl Fn(Register) -> Candidate) -> Option<Rank> {
        if self.policy.is_none() {
            return ranks.min();
        }
        let mut offered: Vec<Rank> = ranks.collect();
        offered.sort();
        let least = *offered.first()?;
        offered.retain(|rank| rank.relief == least.relief && rank.relief != Relief::None);
        offered.truncate(MOST_OFFERED);
        offered.sort_by_key(|rank| rank.value);
        let candidates: Vec<_> = offered.iter().map(|rank| candidate(rank.value)).collect();
        Some(self.ask_policy(&candidates).map_or(least, |position| offered[position]))
    }

    /// `None` if there is no choice to make, or no policy that still works.
    pub fn ask_policy(&self, candidates: &[Candidate]) -> Option<usize> {
        let policy = self.policy.filter(|_| candidates.len() > 1 && self.failure.get().is_none())?;
        policy(candidates).map_err(|cause| self.failure.set(cause)).ok()
    }

    /// Renames every register, and drops the copies that this makes pointless.
    pub fn rename(&mut self, mut new_name: impl FnMut(Register) -> Register) {
        for block in self.function.blocks.values_mut() {
            block.instructions.retain_mut(|instruction| {
                instruction.rename(&mut new_name);
                instruction.as_copy().is_none_or(|(to, from)| to != from)
            });
        }
    }

    /// Ends the job with one register for each value.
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
