//! Puts off cheap operations whose results may never be needed in a register: constants, comparisons and small shifts.
//!
//! Whoever uses such a result can often work from its operands instead. The operation is then *materialised* only if
//! something else reads the result, an operand is about to change, or paths join. If translated code is left before
//! that, Rust does the operation.
//!
//! ```text
//! sll  $t0, $a1, 2        no code
//! addu $t1, $a0, $t0      $t1 = $a0 + ($a1 << 2)
//! lw   $t0, 0($t1)        if this faults, Rust does the shift; otherwise it is never done
//! ```

use super::usage::{Slots, bit};
use crate::Cpu;
use crate::cpu::{DISCARD, FIRST_FLOAT, SP, Slot, ZERO};
use crate::semantics::{Kind, MicroOp};

const UNUSED: MicroOp = constant(DISCARD, 0);

pub(super) const fn constant(slot: Slot, value: u32) -> MicroOp {
    MicroOp { kind: Kind::Addiu, d: slot, s: ZERO, t: ZERO, immediate: value }
}

pub(super) fn is_constant(op: MicroOp) -> bool {
    (op.kind, op.s) == (Kind::Addiu, ZERO)
}

pub(super) fn is_comparison(op: MicroOp) -> bool {
    matches!(op.kind, Kind::Slt | Kind::Sltu | Kind::Slti | Kind::Sltiu)
}

pub(super) fn can_be_deferred(op: MicroOp) -> bool {
    let scales = op.kind == Kind::Sll && (1..=3).contains(&op.immediate);
    op.d < FIRST_FLOAT && op.d != SP && (is_constant(op) || is_comparison(op) || scales)
}

/// Returns the operands of an operation that can be deferred.
pub(super) fn operands_of(op: MicroOp) -> Slots {
    let second = if matches!(op.kind, Kind::Slt | Kind::Sltu) { op.t } else { ZERO };
    (bit(op.s) | bit(second)) & !bit(ZERO)
}

/// Returns whether the operation overwrites an operand, so that its result cannot be worked out again afterwards.
pub(super) fn is_destructive(op: MicroOp) -> bool {
    operands_of(op) & bit(op.d) != 0
}

fn evaluate(op: MicroOp, cpu: &Cpu) -> u32 {
    let right = if matches!(op.kind, Kind::Slt | Kind::Sltu) { cpu[op.t] } else { op.immediate };
    match op.kind {
        Kind::Slt | Kind::Slti => u32::from((cpu[op.s] as i32) < right as i32),
        Kind::Sltu | Kind::Sltiu => u32::from(cpu[op.s] < right),
        Kind::Sll => cpu[op.s] << right,
        _ => right,
    }
}

/// The operations that have been put off. None reads another's result, so their order does not matter.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Deferred([MicroOp; 4]);

impl Default for Deferred {
    fn default() -> Self {
        Self([UNUSED; _])
    }
}

impl Deferred {
    pub fn iter(self) -> impl Iterator<Item = MicroOp> {
        self.0.into_iter().filter(|op| op.d != DISCARD)
    }

    /// Returns the results of the operations that pass a test.
    pub fn results(self, test: &dyn Fn(MicroOp) -> bool) -> Slots {
        self.iter().filter(|&op| test(op)).fold(0, |all, op| all | bit(op.d))
    }

    pub fn of(self, slot: Slot) -> Option<MicroOp> {
        self.iter().find(|op| op.d == slot)
    }

    pub fn is_full(self) -> bool {
        !self.0.contains(&UNUSED)
    }

    pub fn add(&mut self, op: MicroOp) {
        *self.0.iter_mut().find(|free| **free == UNUSED).expect("room has been made") = op;
    }

    pub fn remove(&mut self, results: Slots) {
        self.0.iter_mut().filter(|op| results & bit(op.d) != 0).for_each(|op| *op = UNUSED);
    }

    pub fn materialize_in(self, cpu: &mut Cpu) {
        self.iter().for_each(|op| cpu[op.d] = evaluate(op, cpu));
    }

    /// Returns whether each result is what its operation would give.
    pub fn hold_in(self, cpu: &Cpu) -> bool {
        self.iter().all(|op| cpu[op.d] == evaluate(op, cpu))
    }
}
