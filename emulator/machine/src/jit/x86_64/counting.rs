//! Counts cycles and the rest, exactly, with about one addition for each turn of a loop.
//!
//! The counters may be behind or ahead of the truth by a constant that depends only on the place in the code: what is
//! *owed* there. An edge needs code only if it leads to a node that expects another constant, as in Ball and Larus,
//! "Optimally profiling and tracing programs". Nothing is owed at a call or a return.

use super::emitter::Emitter;
use super::operands::Operand::Register;
use super::{EAX, Host};
use crate::cpu::PREDICATE;
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::timing::{Cost, Lane};

const BUDGET: Host = 15;

/// The lanes of the two vector registers. Most blocks add nothing to the second, whose cycles are only those that no
/// other count explains.
const TALLIES: [&[Lane]; 2] =
    [&[Lane::Loads, Lane::Stores, Lane::LoadUse, Lane::Branch], &[Lane::Muldiv, Lane::Fpu, Lane::Cycles]];

fn explained_cycles(cost: Cost) -> u32 {
    let lanes = [Lane::Instructions, Lane::LoadUse, Lane::Muldiv, Lane::Fpu, Lane::Branch];
    lanes.into_iter().fold(0, |sum, lane| sum.wrapping_add(cost[lane]))
}

fn tallies_of(mut cost: Cost) -> [[u32; 4]; 2] {
    cost[Lane::Cycles] = cost[Lane::Cycles].wrapping_sub(explained_cycles(cost));
    TALLIES.map(|lanes| std::array::from_fn(|index| lanes.get(index).map_or(0, |&lane| cost[lane])))
}

/// Returns what translated code has counted.
pub(in crate::jit) fn cost_of(instructions: u32, tallies: [[u32; 4]; 2]) -> Cost {
    let mut cost = Cost::default();
    cost[Lane::Instructions] = instructions;
    for (lanes, values) in TALLIES.into_iter().zip(tallies) {
        lanes.iter().zip(values).for_each(|(&lane, value)| cost[lane] = value);
    }
    cost[Lane::Cycles] = cost[Lane::Cycles].wrapping_add(explained_cycles(cost));
    cost
}

impl Emitter<'_> {
    /// Adds to the counters until just `owed` remains. Returns whether the flags now show the sign of the budget.
    pub fn settle(&mut self, owed: Cost) -> bool {
        let due = std::mem::replace(&mut self.at.recovery.owed, owed).minus(owed);
        for (vector, tally) in [14u8, 15].into_iter().zip(tallies_of(due)).filter(|&(_, tally)| tally != [0; 4]) {
            let tally = self.constant(tally);
            asm!(self; paddd Rx(vector), [=>tally]);
        }
        match due[Lane::Instructions] as i32 {
            0 => return false,
            few @ -128..128 => asm!(self; sub r15d, BYTE few as i8),
            many => asm!(self; sub r15d, many),
        }
        true
    }

    /// Settles before the end of a block, and leaves if the budget is spent.
    pub fn settle_within_budget(&mut self, owed: Cost) {
        if !self.settle(owed) {
            asm!(self; test r15d, r15d);
        }
        let spent = if self.at.recovery.twin.is_some() { self.give_up() } else { self.departure(Progress::Spent) };
        asm!(self; jl =>spent);
        self.max_owed = self.max_owed.max(owed[Lane::Instructions] as i32 + self.version().shape.length as i32);
    }

    /// Adds to the counters if the predicate is set.
    pub fn count_if_predicate(&mut self, cost: Cost) {
        if cost[Lane::Instructions] != 0 {
            self.add_constant(EAX, BUDGET, (cost[Lane::Instructions] as i32).wrapping_neg());
            let if_set = self.test_nonzero(PREDICATE);
            self.move_if(if_set, Register(BUDGET), Register(EAX));
        }
        for (vector, tally) in [14u8, 15].into_iter().zip(tallies_of(cost)).filter(|&(_, tally)| tally != [0; 4]) {
            let tally = self.constant(tally);
            self.copy(Register(EAX), self.operand(PREDICATE));
            asm!(self; neg eax; movd xmm0, eax; pshufd xmm0, xmm0, 0; pand xmm0, [=>tally]; paddd Rx(vector), xmm0);
        }
    }

    /// Adds the cost of the block, which has ended this way, to what is owed.
    pub fn owe(&mut self, taken: bool) {
        self.at.recovery.twin = None;
        self.at.recovery.owed = self.at.recovery.owed.plus(self.version().exits[usize::from(taken)].cost);
    }

    /// For a profile, changes the count of the block's runs that end this way.
    pub fn count_run(&mut self, taken: bool, change: i32) {
        if self.job.meter.by_address.is_some() {
            let counter = field!(runs) + 16 * self.at.recovery.version as i32 + 8 * i32::from(taken);
            asm!(self; add QWORD [rbx + counter], change);
        }
    }
}
