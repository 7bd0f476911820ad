//! Conditional branches.
//!
//! A delay slot mostly runs before its branch is decided. If it overwrites an operand, then either the comparison comes
//! first and the slot keeps the host's flags, or the operand is copied. A slot that cannot complete has overwritten
//! nothing, so Rust can decide the branch.
//!
//! A deferred comparison that decides the branch is never made into a value: each way knows it as a constant.
//!
//! ```text
//! slt  $t0, $a0, $a1      cmp edi, r9d
//! bnez $t0, less          jl  less          $t0 = 1 is deferred on that way, and $t0 = 0 on this
//! ```

use super::EDX;
use super::allocation::place_of;
use super::definitions::Term;
use super::emitter::Emitter;
use super::operands::Flags;
use super::operands::Operand::{Constant, Register};
use crate::blocks::End;
use crate::cpu::{PREDICATE, ZERO};
use crate::jit::deferred::{constant, is_comparison, is_constant, is_destructive};
use crate::jit::region::Way;
use crate::jit::usage::{Usage, bit};
use crate::semantics::{Kind, MicroOp, kinds};

impl Emitter<'_> {
    /// Returns the delay slot, unless it has been emitted already.
    pub fn delay_slot(&self) -> Option<(MicroOp, Usage)> {
        let (plan, index) = (&self.plans[self.at.node], self.version().shape.jump_index as usize + 1);
        Some((*plan.ops.get(index).filter(|_| !self.at.is_slot_done)?, plan.usage[index]))
    }

    /// Copies any of these terms that the delay slot overwrites to `edx`. Returns whether that is possible.
    pub fn keep_across_slot(&mut self, terms: &mut [Term]) -> bool {
        let Some((op, usage)) = self.delay_slot() else { return true };
        for term in terms {
            if let Term::Slot(slot) = *term
                && (usage.writes & bit(slot) != 0 || op.kind == Kind::Ctc1)
            {
                if matches!(op.kind, Kind::Lwl | Kind::Lwr | Kind::WriteStack | Kind::Ctc1) {
                    return false;
                }
                self.reserve(place_of(EDX));
                self.copy(Register(EDX), self.operand(slot));
                *term = Term::Fixed(Register(EDX));
            }
        }
        true
    }

    fn keeps_flags(&self, op: MicroOp) -> bool {
        let is_load = matches!(op.kind, Kind::Lb | Kind::Lbu | Kind::Lh | Kind::Lhu | Kind::Lw);
        self.is_bare() && (op.kind == Kind::Addiu || is_load && self.is_aligned(op))
    }

    pub fn branch(&mut self, jump: MicroOp) {
        let (node, next) = (&self.job.region.nodes[self.at.node], self.next_node());
        let rank =
            |taken: bool| node.edge(Way::Branch(taken)).map(|edge| (Some(edge.to) == next, u64::MAX - edge.runs));
        // This way falls through. If neither leads to the next node, it is the one that is less used.
        let near = rank(true) > rank(false) || self.version().shape.end == End::Call;
        if jump.kind == Kind::OtherBranch || self.job.meter.predictor.is_some() || self.may_reach_marks() {
            return self.branch_before_slot(jump, near);
        }
        let slot = self.delay_slot();
        let usage = slot.map_or(Usage::default(), |(_, usage)| usage);
        let is_plain_slot =
            slot.is_none_or(|(op, _)| matches!(op.kind, kinds!(computations, products, simple_accesses)));
        let is_watched = self.plans[self.at.node].watched.last().is_some_and(|watched| watched.has_code());
        self.materialize(if is_plain_slot && !is_watched { usage.reads & bit(jump.s) } else { !0 });
        let taken = self.comparison_of_branch(jump);
        let mut to_far = if near { taken.negated() } else { taken };
        let result = self.at.recovery.deferred.of(jump.s).filter(|&op| is_comparison(op)).map_or(ZERO, |op| op.d);

        let mut condition = None;
        if slot.is_some_and(|(op, usage)| usage.writes & to_far.slots() != 0 && self.keeps_flags(op)) {
            self.materialize(self.at.recovery.deferred.results(&|op| !is_constant(op) && op.d != result));
            let made = self.make_comparison(to_far);
            self.flags = Some(Flags { slot: ZERO, condition: made, end: self.offset() });
            (condition, self.at.holds_flags) = (Some(made), true);
        } else if !self.keep_across_slot(&mut to_far.terms) {
            return self.branch_before_slot(jump, near);
        }
        self.at.deciding = result;
        self.link_and_fill(jump, true);
        debug_assert!(!self.at.holds_flags || self.live_flags().is_some(), "the delay slot has kept the flags");
        let result = Some(result).filter(|&result| result != ZERO && usage.writes & bit(result) == 0);
        self.at.recovery.deferred.remove(result.map_or(0, bit));
        (self.at.deciding, self.at.holds_flags, self.at.dirty) = (ZERO, false, self.at.dirty & !bit(PREDICATE));
        self.count_run(!near, 1);
        let value_if = |taken: bool| u32::from(taken == (jump.kind == Kind::Bne));

        // A warm way that joins others gets what it expects before the branch, since an aside would take a second jump.
        let join = node.edge(Way::Branch(!near)).filter(|edge| self.is_warm(edge)).and_then(|edge| {
            let (assignment, _) = self.landings[edge.to].holdings?;
            (assignment == self.landings[self.at.node].usual).then(|| (assignment, self.dead_at(edge.to)))
        });
        self.materialize(join.map_or(0, |(_, dead)| !dead) | self.at.recovery.deferred.results(&is_destructive));
        let mut deferred_result = result;
        if let Some((assignment, dead)) = join {
            let preset = deferred_result.take_if(|&mut result| dead & bit(result) == 0);
            if self.at.reserved != 0 || to_far.slots() & preset.map_or(0, bit) != 0 {
                condition = condition.or_else(|| Some(self.make_comparison(to_far)));
            }
            if let Some(result) = preset {
                self.copy(self.operand(result), Constant(value_if(!near) as i32));
                self.at.dirty |= bit(result);
            }
            self.conform(assignment);
        }
        let condition = condition.unwrap_or_else(|| self.make_comparison(to_far));
        self.at.reserved = 0;
        deferred_result.into_iter().for_each(|result| self.at.recovery.deferred.add(constant(result, value_if(!near))));
        let far = self.label_of_way(!near);
        self.jump_if(condition, far);
        result.into_iter().for_each(|result| self.defer(constant(result, value_if(near))));
        // With delay slots, both ways cost the same and a profile need not tell them apart.
        if !self.job.guest.calls.isa_variant.delay_slots {
            self.count_run(!near, -1);
            self.count_run(near, 1);
        }
        self.follow(near, true);
    }

    /// Decides the branch first, and gives each way a copy of the delay slot.
    fn branch_before_slot(&mut self, jump: MicroOp, near: bool) {
        self.materialize(!0);
        let taken = self.comparison_of_branch(jump);
        let to_far = self.make_comparison(if near { taken.negated() } else { taken });
        let far = self.aside(move |emitter| {
            (emitter.alignments, emitter.copies) = Default::default();
            emitter.finish_branch(jump, !near, false);
        });
        self.jump_if(to_far, far);
        self.finish_branch(jump, near, true);
    }
}
