//! Defers operations (`jit::deferred`), and lets later ones work from the operands of a result instead of the result.
//!
//! A slot's *definition* is the cheap operation that gave it its value, for as long as the operands stay the same. It
//! is known while the operation is deferred, and for the rest of the block after it has been materialised.

use super::emitter::Emitter;
use super::operands::Operand::{self, Constant, Register};
use super::operands::{Condition, Flags};
use crate::cpu::{GP, Slot, ZERO};
use crate::jit::deferred::{constant, is_comparison, is_constant, is_destructive, operands_of};
use crate::jit::usage::{Slots, bit, members};
use crate::semantics::{Kind, MicroOp, kinds, test};

/// One side of a comparison.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Term {
    /// The value is wherever the slot is kept at the time.
    Slot(Slot),
    Fixed(Operand),
}

#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub terms: [Term; 2],
    pub condition: Condition,
}

impl Comparison {
    pub fn slots(&self) -> Slots {
        self.terms.iter().fold(0, |all, term| if let Term::Slot(slot) = term { all | bit(*slot) } else { all })
    }

    pub fn negated(self) -> Self {
        Self { condition: self.condition.negated(), ..self }
    }
}

impl Emitter<'_> {
    fn definition(&self, slot: Slot) -> Option<MicroOp> {
        self.at.recovery.deferred.of(slot).or_else(|| self.definitions.iter().copied().find(|op| op.d == slot))
    }

    /// Returns the deferred comparison that gives a slot, if the host's carry flag can stand for its result.
    pub fn carry_in(&self, slot: Slot) -> Option<Comparison> {
        let op = self.at.recovery.deferred.of(slot).filter(|op| op.kind == Kind::Sltu)?;
        Some(self.comparison_in(op)).filter(|it| matches!(it.terms[0], Term::Slot(_)))
    }

    fn constant_in(&self, slot: Slot) -> Option<u32> {
        match slot {
            ZERO => Some(0),
            GP if self.job.global_pointer.is_some() => self.job.global_pointer,
            _ => self.definition(slot).filter(|&op| is_constant(op)).map(|op| op.immediate),
        }
    }

    pub fn operands_of_deferred(&self) -> Slots {
        self.at.recovery.deferred.iter().fold(0, |all, op| all | operands_of(op))
    }

    pub fn operands_of_definitions(&self) -> Slots {
        self.definitions.iter().fold(self.operands_of_deferred(), |all, &op| all | operands_of(op))
    }

    /// Returns where to read a slot that is either materialised or a constant.
    pub fn source(&self, slot: Slot) -> Operand {
        let place = self.operand(slot);
        let is_at_hand = matches!(place, Register(_)) && self.at.recovery.deferred.of(slot).is_none();
        self.constant_in(slot).filter(|_| !is_at_hand).map_or(place, |value| Constant(value as i32))
    }

    /// Rewrites an operation that `reads` some slots in terms of their definitions. Returns it with the slots that must
    /// still be materialised. An `Addu` with an `immediate` first shifts `t` to the left by so much.
    pub fn fold(&self, op: MicroOp, reads: Slots) -> (MicroOp, Slots) {
        use Kind::*;
        let variables = reads & !self.at.recovery.deferred.results(&is_constant);
        let scaled = |slot: Slot| self.definition(slot).filter(|shift| shift.kind == Sll && op.s != op.t);
        let with_constant = |kind, s, immediate| (MicroOp { kind, s, t: ZERO, immediate, ..op }, bit(s));
        match (op.kind, self.constant_in(op.s), self.constant_in(op.t)) {
            (Addiu, Some(left), _) => (constant(op.d, left.wrapping_add(op.immediate)), 0),
            (Ori, Some(left), _) => (constant(op.d, left | op.immediate), 0),
            (Addu, ..) if op.s != op.t && self.carry_in(op.t).is_some() => (op, variables & bit(op.s)),
            (Addu, ..) if op.s != op.t && self.carry_in(op.s).is_some() => {
                (MicroOp { s: op.t, t: op.s, ..op }, variables & bit(op.t))
            }
            (Addu, ..) => match [(op.s, op.t), (op.t, op.s)].into_iter().find_map(|(s, t)| Some((s, scaled(t)?))) {
                Some((s, shift)) => (MicroOp { s, t: shift.s, immediate: shift.immediate, ..op }, variables & bit(s)),
                None => (op, variables),
            },
            (Slt, _, Some(right)) => with_constant(Slti, op.s, right),
            (Sltu, _, Some(right)) => with_constant(Sltiu, op.s, right),
            (Movz | Movn, ..) if self.definition(op.t).is_some_and(is_comparison) => (op, bit(op.s) | bit(op.d)),
            (Subu | And | Or | Xor | Nor | Mul, ..) => (op, variables),
            (kinds!(simple_accesses), ..) => (op, variables),
            _ => (op, reads),
        }
    }

    /// Emits the deferred operations that give these slots.
    pub fn materialize(&mut self, slots: Slots) {
        for op in self.at.recovery.deferred.iter().filter(|op| slots & bit(op.d) != 0) {
            self.at.recovery.deferred.remove(bit(op.d));
            self.compute(op, self.operand(op.d));
            self.at.dirty |= bit(op.d);
            self.definitions.extend((!is_destructive(op)).then_some(op));
        }
    }

    /// Does the same for the next operation, and gives the results registers if it can.
    pub fn materialize_operands(&mut self, slots: Slots) {
        for op in self.at.recovery.deferred.iter().filter(|op| slots & bit(op.d) != 0) {
            self.allocate_early(op.d, operands_of(op));
            self.materialize(bit(op.d));
        }
    }

    /// Materialises the results that depend on slots which are about to be written, unless they are `dead` by then.
    pub fn prepare_to_write(&mut self, writes: Slots, dead: Slots) {
        let dependent = self.at.recovery.deferred.results(&|op| operands_of(op) & writes != 0);
        self.materialize(dependent & !(writes | dead | bit(self.at.deciding)));
    }

    /// Forgets what was known of slots that have been written, or are dead.
    pub fn forget(&mut self, slots: Slots) {
        self.at.recovery.deferred.remove(slots);
        self.definitions.retain(|&op| (operands_of(op) | bit(op.d)) & slots == 0);
        self.flags.iter_mut().filter(|flags| slots & bit(flags.slot) != 0).for_each(|flags| flags.slot = ZERO);
    }

    /// Defers an operation, whose operands have been materialised.
    pub fn defer(&mut self, op: MicroOp) {
        self.prepare_to_write(bit(op.d), 0);
        self.forget(bit(op.d));
        if self.at.recovery.deferred.is_full() {
            let others = self.at.recovery.deferred.results(&|other| other.d != self.at.deciding);
            self.materialize(members(others).next().map_or(0, bit));
        }
        self.at.recovery.deferred.add(op);
    }

    fn term(&self, slot: Slot) -> Term {
        self.constant_in(slot).map_or(Term::Slot(slot), |value| Term::Fixed(Constant(value as i32)))
    }

    /// Returns the comparison that an operation such as `slt` makes.
    pub fn comparison_in(&self, op: MicroOp) -> Comparison {
        let has_constant = matches!(op.kind, Kind::Slti | Kind::Sltiu);
        let right = if has_constant { Term::Fixed(Constant(op.immediate as i32)) } else { self.term(op.t) };
        let unsigned = if matches!(op.kind, Kind::Slt | Kind::Slti) { 0 } else { test::UNSIGNED };
        Comparison { terms: [self.term(op.s), right], condition: Condition(test::LESS | unsigned) }
    }

    /// Returns the comparison that holds if a branch is taken, and materialises what that needs.
    pub fn comparison_of_branch(&mut self, jump: MicroOp) -> Comparison {
        let tests_zero = matches!(jump.kind, Kind::Beq | Kind::Bne) && jump.t == ZERO;
        if let Some(op) = self.definition(jump.s).filter(|&op| tests_zero && is_comparison(op)) {
            let comparison = self.comparison_in(op);
            return if jump.kind == Kind::Bne { comparison } else { comparison.negated() };
        }
        let comparison = Comparison { terms: [self.term(jump.s), self.term(jump.t)], condition: Condition(jump.d) };
        self.materialize(comparison.slots());
        comparison
    }

    /// Sets the host's flags, and returns the condition on them under which the comparison holds. May need `eax`.
    pub fn make_comparison(&mut self, comparison: Comparison) -> Condition {
        let [left, right] = comparison.terms.map(|term| match term {
            Term::Slot(slot) => self.operand(slot),
            Term::Fixed(operand) => operand,
        });
        if matches!(left, Constant(_)) {
            self.compare(right, left);
            return comparison.condition.mirrored();
        }
        self.compare(left, right);
        comparison.condition
    }

    /// Makes the host's flags tell whether a slot is other than zero, and returns the condition for that.
    pub fn test_nonzero(&mut self, slot: Slot) -> Condition {
        if let Some(flags) = self.live_flags().filter(|flags| flags.slot == slot && slot != ZERO) {
            return flags.condition;
        }
        let terms = [self.term(slot), Term::Fixed(Constant(0))];
        let plainly = Comparison { terms, condition: Condition(test::LESS | test::GREATER) };
        let definition = self.definition(slot).filter(|&op| is_comparison(op));
        let condition = self.make_comparison(definition.map_or(plainly, |op| self.comparison_in(op)));
        self.flags = Some(Flags { slot, condition, end: self.offset() });
        condition
    }
}
