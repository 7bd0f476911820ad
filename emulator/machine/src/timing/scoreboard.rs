//! The rule of the cycle model: an instruction issues when its sources are ready and its unit is free.

use mipskit_isa::{Class, CpuModel, Instruction, Resource, Stall, Unit};
use smallvec::SmallVec;

use super::{Cost, Lane};

/// The registers, then the two units.
const ENTRIES: usize = Resource::COUNT + 2;
/// Late enough that what was ready at time 0 holds up no branch.
const START: u64 = 8;

/// A time, above two bits for the cause of a wait until then. So of two the greater ends last, or wins the tie.
type Ready = u64;

fn ready_at(time: u64, cause: Option<Stall>) -> Ready {
    time << 2 | cause.map_or(0, |cause| cause as u64 + 1)
}

/// What is still in flight, counted from now: all of the past that can affect the future. Each item is a `Ready`
/// above the byte that numbers its entry.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pending(SmallVec<[u32; 4]>);

#[derive(Clone)]
pub(crate) struct Scoreboard<'a> {
    model: &'a CpuModel,
    /// When the last instruction issued.
    now: u64,
    ready: [Ready; ENTRIES],
}

impl<'a> Scoreboard<'a> {
    pub fn new(model: &'a CpuModel, pending: &Pending) -> Self {
        let mut ready = [0; ENTRIES];
        for item in &pending.0 {
            ready[(item & 0xff) as usize] = (item >> 8).into();
        }
        Self { model, now: START, ready }
    }

    pub fn pending(&self) -> Pending {
        let harmless = self.now + 1 - u64::from(self.model.branch_lead);
        let waiting = (0..).zip(self.ready).filter(|(_, ready)| ready >> 2 > harmless);
        Pending(waiting.map(|(entry, ready)| ((ready - ((self.now - START) << 2)) as u32) << 8 | entry).collect())
    }

    pub fn issue(&mut self, instruction: Instruction) -> Cost {
        let class = instruction.op.class();
        let mut cost = Cost::default();
        cost.charge(Lane::Instructions, 1);
        cost.charge(Lane::Loads, (class == Class::Load).into());
        cost.charge(Lane::Stores, matches!(class, Class::Store | Class::Sc).into());
        if let Some(costs) = self.model.costs {
            cost.charge(Lane::Cycles, costs[class as usize]);
            return cost;
        }

        let sources = instruction.reads().iter().map(|source| self.ready[source.index()]).max().unwrap_or(0);
        let last = sources.max(class.unit().map_or(0, |unit| self.ready[entry_of(unit)]));
        let unhurried = (self.now + 1).max(last >> 2);
        let lead = if class == Class::Jump { self.model.branch_lead.into() } else { 0 };
        let time = unhurried.max((sources >> 2) + lead);
        // A result that has no cause is ready in one cycle, so nothing waits for it here.
        let cause = [Lane::Branch, Lane::LoadUse, Lane::Fpu, Lane::Muldiv][last as usize & 3];
        cost.charge(cause, (unhurried - self.now - 1) as u32);
        cost.charge(Lane::Branch, (time - unhurried) as u32);
        cost.charge(Lane::Cycles, (time - self.now) as u32);

        self.now = time;
        for destination in instruction.writes().iter() {
            self.ready[destination.index()] = ready_at(time + u64::from(self.model.latency(class)), class.stall());
        }
        if let Some(unit) = class.unit() {
            self.ready[entry_of(unit)] = ready_at(time + u64::from(self.model.busy(class)), Some(unit.stall()));
        }
        cost
    }

    /// The cycle lost to an annulled delay slot, or to a taken branch where there are no delay slots.
    pub fn bubble(&mut self) -> Cost {
        let mut cost = Cost::default();
        if self.model.costs.is_none() {
            self.now += 1;
            cost.charge(Lane::Cycles, 1);
            cost.charge(Lane::Branch, 1);
        }
        cost
    }
}

fn entry_of(unit: Unit) -> usize {
    Resource::COUNT + unit as usize
}
