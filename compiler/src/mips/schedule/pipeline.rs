//! The scheduler's model of the pipeline: the scoreboard of `docs/cpu.md`, kept as a list of the results still on their
//! way.

use mipskit_isa::{Class, CpuModel, Resource, ResourceSet, Unit};
use smallvec::SmallVec;

use crate::mips::code::{Instruction, Register};

/// A register, HI, LO or a condition code. The last three take numbers that no register has.
pub type Cell = Register;

pub fn cells(resources: ResourceSet) -> impl Iterator<Item = Cell> {
    let cell = |resource: Resource| resource.index() as u32;
    resources.iter().map(cell).map(|number| Register(if number < Register::FIRST_VIRTUAL { number } else { !number }))
}

/// What the pipeline sees of an instruction.
#[derive(Clone)]
pub struct Step {
    pub reads: SmallVec<[Cell; 4]>,
    pub writes: SmallVec<[Cell; 4]>,
    pub latency: u32,
    /// The instruction needs its sources this many cycles sooner than usual.
    lead: u32,
    /// The unit that the instruction uses, and how long it keeps that busy.
    unit: Option<(usize, u32)>,
}

impl Step {
    pub fn of(instruction: &Instruction, cpu: &CpuModel) -> Self {
        let (class, timing) = (instruction.op().class(), cpu.timing(instruction.op()));
        // Lanes that work side by side are taken for one that is so many times as quick.
        let shares = timing.unit == Some(Unit::MultiplyDivide) && !timing.takes_all_lanes;
        let busy = timing.busy.div_ceil(if shares { cpu.multiplier_lanes as u32 } else { 1 });
        let updated = instruction.destination.filter(|_| instruction.reads_destination());
        let values = instruction.sources().iter().copied().chain(updated).filter(|source| source.is_virtual());
        let written = ResourceSet(instruction.writes().0 & !instruction.state_spoiled().0);
        let has_pipeline = cpu.costs.is_none();
        Self {
            reads: values.chain(cells(instruction.reads())).collect(),
            writes: instruction
                .destination
                .into_iter()
                .filter(|result| result.is_virtual())
                .chain(cells(written))
                .collect(),
            latency: if has_pipeline { timing.latency } else { 1 },
            lead: if has_pipeline && class == Class::Jump { cpu.branch_lead } else { 0 },
            unit: timing.unit.filter(|_| has_pipeline).map(|unit| (unit as usize, busy)),
        }
    }
}

#[derive(Clone)]
pub struct Pipeline {
    /// The cycle in which the latest instruction started.
    pub time: u32,
    /// The results that are on their way, with the time at which each is ready.
    pending: SmallVec<[(Cell, u32); 8]>,
    units_free: [u32; 2],
    branch_lead: u32,
}

impl Pipeline {
    pub fn idle(cpu: &CpuModel) -> Self {
        Self { time: 0, pending: SmallVec::new(), units_free: [0; 2], branch_lead: cpu.branch_lead }
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty() && self.units_free.iter().all(|&free| free <= self.time + 1)
    }

    /// Returns the cycles that would be lost before the instruction, if it came next.
    pub fn wait(&self, step: &Step) -> u32 {
        let needed =
            self.pending.iter().filter(|(cell, _)| step.reads.contains(cell)).map(|(_, ready)| ready + step.lead);
        let start = needed.chain(step.unit.map(|(unit, _)| self.units_free[unit])).max();
        start.map_or(0, |start| start.saturating_sub(self.time + 1))
    }

    pub fn issue(&mut self, step: &Step) {
        self.time += 1 + self.wait(step);
        let matters = |ready: u32| ready + self.branch_lead > self.time + 1;
        self.pending.retain(|(cell, ready)| matters(*ready) && !step.writes.contains(cell));
        if matters(self.time + step.latency) {
            self.pending.extend(step.writes.iter().map(|&cell| (cell, self.time + step.latency)));
        }
        if let Some((unit, busy)) = step.unit {
            self.units_free[unit] = self.time + busy;
        }
    }

    /// Returns the state after these instructions.
    pub fn after<'a>(&self, steps: impl IntoIterator<Item = &'a Step>) -> Self {
        let mut pipeline = self.clone();
        steps.into_iter().for_each(|step| pipeline.issue(step));
        pipeline
    }
}
