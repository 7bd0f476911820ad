//! Emits the merged arms of a branch that is if-converted (`jit::hammocks`).
//!
//! The code stands in the main arm. If it is left while the predicate is set, Rust goes on in the *twin*, which is the
//! same place in the other arm.

use super::allocation::{place_of, scratch_of};
use super::emitter::{Emitter, Plan};
use super::operands::Flags;
use super::operands::Operand::Register;
use super::{EAX, ECX};
use crate::cpu::{DISCARD, PREDICATE};
use crate::jit::code::Twin;
use crate::jit::deferred::Deferred;
use crate::jit::hammocks::{self, Hammock, Place, predicate_of};
use crate::jit::usage::{Usage, bit, cannot_fail, drop_dead_results};
use crate::semantics::{Kind, MicroOp};
use crate::timing::Cost;

/// One node's code converts at most this many branches in a row.
const MAX_CONVERSIONS: u8 = 12;

impl Emitter<'_> {
    /// Converts the block's branch if that pays, and returns whether it has. The cursor is then at the branch that ends
    /// the main arm.
    pub fn convert_branch(&mut self) -> bool {
        let Some(hammock) = self.find_hammock() else { return false };
        let jump = self.job.graph.jump_of(&self.version().shape).expect("a hammock starts with a branch");
        self.at.conversions += 1;
        hammock.nodes.iter().for_each(|&node| self.landings[node].is_postponed = true);
        // The edges of the main arm get more than one copy, so no copy may leave operations deferred for them.
        for edge in &self.job.region.nodes[hammock.ends[0].node].edges {
            let landing = &mut self.landings[edge.to];
            landing.holdings.get_or_insert((landing.usual, Deferred::default()));
        }
        let merged = self.plan_of(&hammock);
        self.plans.push(merged);
        let plan = self.plans.len() - 1;

        let taken = self.comparison_of_branch(jump);
        (self.lookahead, self.at.recovery.twin) = ((plan, 0), None);
        self.allocate_early(PREDICATE, taken.slots());
        let place = self.operand(PREDICATE);
        let condition = self.set_if(if hammock.main_way { taken.negated() } else { taken }, place);
        self.forget(bit(PREDICATE));
        self.flags = Some(Flags { slot: PREDICATE, condition, end: self.offset() });
        self.at.dirty |= bit(PREDICATE);
        self.link_and_fill(jump, true);
        self.count_if_predicate(hammock.extra);

        let owed = self.pay_for_arms(&hammock);
        for (index, step) in hammock.steps.iter().enumerate() {
            let (op, before) = (self.plans[plan].ops[index + 1], self.alignments);
            self.lookahead = (plan, index + 1);
            if let [Some(main), Some(other)] = step.places {
                self.stand_in([main, other], owed, hammock.extra);
            }
            match predicate_of(&hammock.steps[index..]).filter(|_| op.d != DISCARD) {
                Some(arm) => self.perform_if(arm == 1, op),
                None => drop(self.perform(op, self.at.restart.into())),
            }
            self.alignments.follow(step.op);
            if step.places.iter().any(Option::is_none) {
                self.alignments = self.alignments.meet(before);
            }
        }
        self.stand_in(hammock.ends, owed, hammock.extra);
        self.at.is_slot_done = hammock.includes_slots;
        true
    }

    fn find_hammock(&self) -> Option<Hammock> {
        // If the delay slot failed, Rust would need the predicate of the previous branch.
        let needs_old_predicate =
            self.at.recovery.twin.is_some() && self.delay_slot().is_some_and(|(op, _)| !cannot_fail(op));
        (self.is_bare() && self.at.conversions < MAX_CONVERSIONS && !needs_old_predicate).then_some(())?;
        let code = |node: usize| (&self.plans[node].ops[..], &self.plans[node].usage[..]);
        let hammock = hammocks::find(self.at.node, self.job.region, self.job.graph, &code)?;
        let expects_nothing = |to: usize| self.landings[to].holdings.is_none_or(|it| it.1 == Deferred::default());
        let has_plain_exits =
            self.job.region.nodes[hammock.ends[0].node].edges.iter().all(|edge| expects_nothing(edge.to));
        let is_in_loop = |&node: &usize| self.landings[node].usual == self.landings[self.at.node].usual;
        (has_plain_exits && hammock.nodes.iter().all(is_in_loop)).then_some(hammock)
    }

    /// Does the counting for both arms, and any test of the budget, at their start. Returns what is then owed at the
    /// start of the branch's block.
    fn pay_for_arms(&mut self, &Hammock { starts, ends, extra, .. }: &Hammock) -> Cost {
        let owed = self.at.recovery.owed;
        self.stand_in(ends, owed, extra);
        let best = self.best_to_owe().minus(ends[0].before);
        self.stand_in(starts, owed, extra);
        if self.tests_budget(ends[0].node) {
            self.settle_within_budget(best.plus(starts[0].before));
        } else {
            self.settle(best.plus(starts[0].before));
        }
        best
    }

    /// Returns a plan that has a blank for setting the predicate, then the steps, then the closing branch.
    fn plan_of(&self, hammock: &Hammock) -> Plan {
        let Place { node, index, .. } = hammock.ends[0];
        let (end, mut plan) = (&self.plans[node], Plan::default());
        plan.ops.push(end.ops[usize::from(index)]);
        plan.usage.push(Usage::default());
        for (index, step) in hammock.steps.iter().enumerate() {
            let kept = predicate_of(&hammock.steps[index..]).map_or(0, |_| step.usage.writes | bit(PREDICATE));
            plan.ops.push(step.op);
            plan.usage.push(Usage { reads: step.usage.reads | kept, ..step.usage });
        }
        plan.ops.extend(&end.ops[usize::from(index)..]);
        plan.usage.extend(&end.usage[usize::from(index)..]);
        drop_dead_results(&mut plan.ops, &mut plan.usage, &|_| false);
        plan
    }

    /// Moves the cursor to a place in the main arm, with its twin. So much was `owed` at the start of the branch's
    /// block, and the `extra` has been counted if the other arm is the real one.
    fn stand_in(&mut self, [main, other]: [Place; 2], owed: Cost, extra: Cost) {
        let version = |place: Place| self.job.region.nodes[place.node].version;
        let lead = other.before.minus(main.before).minus(extra);
        let twin = Twin { version: version(other), shift: other.index as i16 - main.index as i16, lead };
        let recovery = &mut self.at.recovery;
        (recovery.version, recovery.owed, recovery.twin) = (version(main), owed.plus(main.before), Some(twin));
        (self.at.node, self.at.restart) = (main.node, main.index);
    }

    /// Emits an operation whose result is kept only if the predicate `is_set`, or else only if it is not.
    fn perform_if(&mut self, is_set: bool, op: MicroOp) {
        let Usage { reads, writes, dead } = self.ahead()[0];
        self.reserve(scratch_of(op));
        self.materialize_operands(reads);
        self.prepare_to_write(writes, dead);
        self.allocate_operands(op, reads);
        if self.needs_two_registers(op) {
            self.reserve(place_of(ECX));
        }
        let value = if (op.kind, op.immediate) == (Kind::Addiu, 0) {
            self.source(op.s)
        } else {
            self.compute(op, Register(EAX));
            Register(EAX)
        };
        let if_set = self.test_nonzero(PREDICATE);
        self.move_if(if is_set { if_set } else { if_set.negated() }, self.operand(op.d), value);
        (self.at.dirty, self.at.reserved) = (self.at.dirty | writes, 0);
        self.forget(writes | dead);
    }
}
