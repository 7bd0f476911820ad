//! The allocation of one function: what every allocator is given, and what it reports back.

use std::sync::LazyLock;

use super::copies::Affinity;
use super::interference::Interference;
use super::liveness::Liveness;
use super::palette::Palette;
use super::partition::Partition;
use super::trace::{Round, Step};
use super::{Formula, Heuristic, Outcome, Placement, Spill, spilling};
use crate::ids::{Id, Table};
use crate::mips::code::{Constant, Function, Register, RegisterSet};

pub struct Job<'f> {
    pub function: &'f mut Function,
    /// Whoever changes the function keeps this true.
    pub liveness: Liveness,
    pub palette: Palette,
    /// `None` is the allocator's own.
    pub heuristic: Option<&'f dyn Heuristic>,
    pub rematerializes: bool,
    /// Present if the colouring is being recorded.
    pub rounds: Option<Vec<Round>>,
    /// For each of the values that the function came with.
    placements: Table<Register, Placement>,
    merged: Partition<Register>,
}

impl<'f> Job<'f> {
    pub fn new(function: &'f mut Function, palette: Palette, heuristic: Option<&'f dyn Heuristic>) -> Self {
        let count = function.registers.len();
        Self {
            function,
            liveness: Liveness::default(),
            palette,
            heuristic,
            rematerializes: true,
            rounds: None,
            placements: Table::filled(Placement::default(), count),
            merged: Partition::new(count),
        }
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

    pub fn finish(mut self) -> Outcome {
        let spilled_values = self.placements.values().filter(|placement| placement.is_spilled).count() as u32;
        let placements = self.placements.ids().map(|value| self.placements[self.merged.find(value)]).collect();
        Outcome { spilled_values, placements, rounds: self.rounds.unwrap_or_default(), optimality: None }
    }
}
