//! The scoreboard applies the rule of the cycle model: an instruction issues when its sources are ready and its unit is
//! free.
//!
//! It keeps the time at which each register and unit will be ready. An instruction waits for the latest of the times
//! that it needs, and then sets new times for what it writes:
//!
//! ```text
//! lw   $t0, 0($s0)       issues at 1, and $t0 is ready at 3
//! addu $t1, $t0, $t0     could issue at 2, but stalls until 3
//! ```

use std::ops::Range;

use mipskit_isa::{Bypass, Class, CpuModel, Instruction, Resource, Stall, Timing, Unit};
use smallvec::SmallVec;

use super::{Cost, Lane};
use crate::semantics::MicroOp;

/// After the registers come entries for the pipeline as a whole, the floating-point divider and the multiplier's lanes.
const PIPELINE: usize = Resource::COUNT;
const FLOAT_DIVIDER: usize = PIPELINE + 1;
const FIRST_LANE: usize = PIPELINE + 2;
const ENTRIES: usize = FIRST_LANE + CpuModel::MAX_MULTIPLIER_LANES;
/// The clock starts here, so that a register that was ready at time 0 cannot delay even a branch that reads early.
const START: u64 = 8;

/// The time at which something is ready. Below the time are two bits for the cause of a wait until then, and two for
/// the bypass that the result can take. So the greater of two values is the one that ends last, or that wins a tie.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Ready(u64);

impl Ready {
    fn new(time: u64, cause: Stall, bypass: Option<Bypass>) -> Self {
        Self(time << 4 | (cause as u64) << 2 | bypass.map_or(0, |bypass| bypass as u64 + 1))
    }

    fn time(self) -> u64 {
        self.0 >> 4
    }

    fn cause(self) -> Lane {
        [Lane::LoadUse, Lane::Fpu, Lane::Muldiv][self.0 as usize >> 2 & 3]
    }

    fn has_bypass(self) -> bool {
        self.0 & 3 != 0
    }

    fn shifted(self, cycles: i64) -> Self {
        Self(self.0.wrapping_add_signed(cycles << 4))
    }

    /// Returns when the result arrives at a reader that is fed by `bypass`.
    fn through(self, bypass: Bypass) -> Self {
        if self.0 & 3 == bypass as u64 + 1 { self.shifted(bypass.extra_cycles()) } else { self }
    }
}

/// The results that are still in flight, with times counted from now. They are all of the past that can affect the
/// future. Each item is a `Ready`, shifted left over a byte that holds its index in the scoreboard.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Pending(SmallVec<[u32; 4]>);

#[derive(Clone)]
pub(crate) struct Scoreboard<'a> {
    model: &'a CpuModel,
    /// The time at which the last instruction issued.
    now: u64,
    ready: [Ready; ENTRIES],
}

impl<'a> Scoreboard<'a> {
    pub fn new(model: &'a CpuModel, pending: &Pending) -> Self {
        let mut ready = [Ready::default(); ENTRIES];
        for item in &pending.0 {
            ready[(item & 0xff) as usize] = Ready((item >> 8).into());
        }
        Self { model, now: START, ready }
    }

    pub fn pending(&self) -> Pending {
        let harmless = self.now + 1 - u64::from(self.model.branch_lead);
        let mut items = SmallVec::new();
        for (entry, ready) in (0..).zip(&self.ready) {
            if ready.time() + u64::from(ready.has_bypass()) > harmless {
                items.push((ready.shifted(START as i64 - self.now as i64).0 as u32) << 8 | entry);
            }
        }
        Pending(items)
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

        let timing = self.model.timing(instruction.op);
        let sources = self.sources_ready(instruction, timing);
        // The lanes are kept in the order in which they become free.
        let lanes = timing.unit.map_or(0..0, |unit| self.lanes_of(unit));
        let taken = if timing.takes_all_lanes { lanes.clone() } else { lanes.start..lanes.end.min(lanes.start + 1) };
        let last = self.ready[taken.clone()].iter().copied().fold(sources.max(self.ready[PIPELINE]), Ready::max);
        let time_without_lead = (self.now + 1).max(last.time());
        let lead = if class == Class::Jump { self.model.branch_lead.into() } else { 0 };
        let time = time_without_lead.max(sources.time() + lead);
        cost.charge(last.cause(), (time_without_lead - self.now - 1) as u32);
        cost.charge(Lane::Branch, (time - time_without_lead) as u32);
        cost.charge(Lane::Cycles, (time - self.now) as u32);

        self.now = time;
        for destination in instruction.writes().iter() {
            self.ready[destination.index()] =
                Ready::new(time + u64::from(timing.latency), timing.stall, timing.bypass_out);
        }
        if timing.interval > 1 {
            self.ready[PIPELINE] = Ready::new(time + u64::from(timing.interval), timing.stall, None);
        }
        if let Some(unit) = timing.unit {
            self.ready[taken].fill(Ready::new(time + u64::from(timing.busy), unit.stall(), None));
            self.ready[lanes].sort_unstable();
        }
        cost
    }

    fn sources_ready(&self, instruction: Instruction, timing: &Timing) -> Ready {
        let is_store = matches!(instruction.op.class(), Class::Store | Class::Sc);
        let arrival = |source: Resource| {
            // A bypass to a store's address does not apply to its data.
            let bypass = timing.bypass_in.filter(|_| !is_store || source == Resource::integer(instruction.rs()));
            bypass.map_or(self.ready[source.index()], |bypass| self.ready[source.index()].through(bypass))
        };
        instruction.reads().iter().map(arrival).max().unwrap_or_default()
    }

    fn lanes_of(&self, unit: Unit) -> Range<usize> {
        match unit {
            Unit::MultiplyDivide => FIRST_LANE..FIRST_LANE + self.model.multiplier_lanes,
            Unit::FloatDivide => FLOAT_DIVIDER..FLOAT_DIVIDER + 1,
        }
    }

    /// Returns whether a taken branch or jump loses a cycle in a program without delay slots. A branch that a predictor
    /// guesses does not, since it pays for wrong guesses instead.
    pub fn bubbles_after(&self, jump: MicroOp) -> bool {
        !(jump.is_conditional_branch() && self.model.predictor.is_some())
    }

    /// Counts the cycle that is lost to an annulled delay slot, or to a taken branch where there are no delay slots.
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
