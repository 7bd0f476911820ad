//! Selects instructions for a comparison, which may be the test of a branch or of a conditional move, or a value.

use mipskit_isa::Op;

use super::Selector;
use crate::mips::code::{BlockId, Immediate, Operation, Register, fits_signed};
use crate::scalar::Comparison::*;
use crate::scalar::{BinaryOp, Type};
use crate::tac::{self, Condition, Operand};

/// A condition that has been computed. If the flag is true, it holds when the word or code is set, and otherwise when
/// that is clear.
#[derive(Clone, Copy)]
pub enum Test {
    /// Any word but 0 counts as set.
    Word(Register, bool),
    /// A word that is 0 or 1.
    Bit(Register, bool),
    /// A floating-point condition code.
    Condition(u8, bool),
}

impl Test {
    fn negated(self) -> Self {
        match self {
            Self::Word(word, sense) => Self::Word(word, !sense),
            Self::Bit(bit, sense) => Self::Bit(bit, !sense),
            Self::Condition(code, sense) => Self::Condition(code, !sense),
        }
    }
}

impl Selector<'_, '_> {
    /// Returns the condition with any constant on the right, made 0 if it can be, and with no test of a mere truth
    /// value.
    fn simplified(&self, mut condition: Condition) -> Condition {
        if condition.left.as_constant().is_some() {
            condition = condition.swapped();
        }
        let against_zero = |comparison| Condition { comparison, right: Operand::int(0), ..condition };
        match (condition.comparison, condition.right.as_int(), self.sole_definition(condition.left)) {
            (Eq | Ne, Some(0), Some(&tac::Operation::Binary(BinaryOp::Compare(comparison), left, right))) => {
                let inner = Condition { comparison, left, right };
                self.simplified(if condition.comparison == Ne {
                    inner
                } else {
                    inner.negated(self.source.type_of(left))
                })
            }
            (Lt, Some(1), _) => against_zero(Le),
            (Ge, Some(1), _) => against_zero(Gt),
            (Le, Some(-1), _) => against_zero(Lt),
            (Gt, Some(-1), _) => against_zero(Ge),
            (LtU, Some(1), _) | (LeU, Some(0), _) => against_zero(Eq),
            (GeU, Some(1), _) | (GtU, Some(0), _) => against_zero(Ne),
            _ => condition,
        }
    }

    fn test(&mut self, condition: Condition) -> Test {
        let Condition { comparison, left, right } = condition;
        let ty = self.source.type_of(left);
        match comparison {
            _ if ty.is_float() => self.test_floats(condition, ty),
            Eq | Ne if right.as_int() == Some(0) && self.possible_bits(left) == 1 => {
                Test::Bit(self.register(left), comparison == Ne)
            }
            Eq | Ne => {
                let difference = match right.as_int() {
                    Some(0) => self.register(left),
                    Some(-0x7fff..0) => self.binary(BinaryOp::Sub, left, right),
                    _ => self.binary(BinaryOp::Xor, left, right),
                };
                Test::Word(difference, comparison == Ne)
            }
            Ge | GeU | Gt | GtU => self.test(condition.negated(ty)).negated(),
            Lt | LtU | Le | LeU => self.test_less(condition),
        }
    }

    fn test_less(&mut self, Condition { comparison, left, right }: Condition) -> Test {
        let (or_equal, unsigned) = (matches!(comparison, Le | LeU), comparison.is_unsigned());
        let (by_register, by_number) = if unsigned { (Op::Sltu, Op::Sltiu) } else { (Op::Slt, Op::Slti) };
        let value = self.register(left);
        let wraps = |number: i32| or_equal && unsigned && number == -1;
        let bound =
            right.as_int().filter(|&number| !wraps(number)).and_then(|number| number.checked_add(or_equal.into()));
        if let Some(bound) = bound.filter(|&bound| fits_signed(bound)) {
            return Test::Bit(self.word_with(by_number, value, bound), true);
        }
        let other = self.register(right);
        Test::Bit(self.word(by_register, &if or_equal { [other, value] } else { [value, other] }), !or_equal)
    }

    /// MARS has only `eq`, `lt` and `le`, so a test that holds of unordered operands is made as its opposite.
    fn test_floats(&mut self, condition: Condition, ty: Type) -> Test {
        let forms = match condition.comparison {
            Eq => [Op::CEqS, Op::CEqD],
            Lt => [Op::CLtS, Op::CLtD],
            Le => [Op::CLeS, Op::CLeD],
            Gt | Ge => return self.test_floats(condition.swapped(), ty),
            Ne | LtU | LeU | GtU | GeU => return self.test_floats(condition.negated(ty), ty).negated(),
        };
        let (left, right) = (self.register(condition.left), self.register(condition.right));
        Test::Condition(self.compare_floats(forms, left, right), true)
    }

    /// Gives the condition code. They are used in turn, so that comparisons can overlap, but SPIM gets only 0 right.
    pub(super) fn compare_floats(&mut self, [single, double]: [Op; 2], left: Register, right: Register) -> u8 {
        let code = self.next_condition;
        self.next_condition = if self.unit.is_spim() || !self.combines { 0 } else { (code + 1) % 8 };
        let op = self.code.kind(left).choose(single, double);
        self.emit(Operation::Compute(op, Immediate::Condition(code)), None, &[left, right]);
        code
    }

    /// Computes 1 if the condition holds, and else 0.
    pub(super) fn truth(&mut self, condition: Condition) -> Register {
        let condition = self.simplified(condition);
        let is_greater = matches!(condition.comparison, Gt | GtU) && self.source.type_of(condition.left) == Type::I32;
        // `slt` with its operands exchanged takes a register for a constant, but needs no inverting.
        let exchanged = is_greater && (self.is_in_loop() || condition.right.as_int() == Some(0));
        match self.test(if exchanged { condition.swapped() } else { condition }) {
            Test::Bit(bit, true) => bit,
            Test::Bit(bit, false) => self.word_with(Op::Xori, bit, 1),
            Test::Word(word, true) => self.word(Op::Sltu, &[Register::ZERO, word]),
            Test::Word(word, false) => self.word_with(Op::Sltiu, word, 1),
            test @ Test::Condition(..) => {
                let one = self.integer(1);
                self.move_if(test.negated(), Register::ZERO, one)
            }
        }
    }

    pub(super) fn choose(&mut self, condition: Operand, then: Operand, otherwise: Operand) -> Register {
        let test = self.test(self.simplified(Condition::nonzero(condition)));
        let (if_true, if_false) = (self.register(then), self.register(otherwise));
        if self.cost_of_overwriting(then) < self.cost_of_overwriting(otherwise) {
            self.move_if(test.negated(), if_false, if_true)
        } else {
            self.move_if(test, if_true, if_false)
        }
    }

    /// Ranks an operand, the best lowest. The result starts as a copy of one operand, which is free if that one is
    /// needed no more.
    fn cost_of_overwriting(&self, operand: Operand) -> u32 {
        let Some(temp) = operand.as_temp() else { return if operand.as_int() == Some(0) { 5 } else { 3 } };
        let is_carried = self.definitions[temp].is_none() && self.is_in_loop();
        match self.definition(operand) {
            _ if is_carried && self.is_loop_parameter(temp) => 0,
            Some(_) if self.uses[temp] == 1 => 1,
            Some(_) => 2,
            None => 4,
        }
    }

    fn is_loop_parameter(&self, temp: tac::Temp) -> bool {
        let header = self.flow.loops.innermost(self.source_block).map(|id| self.flow.loops.all[id].header);
        header.into_iter().chain([self.source_block]).any(|block| self.source.blocks[block].parameters.contains(&temp))
    }

    pub(super) fn move_if(&mut self, test: Test, then: Register, otherwise: Register) -> Register {
        let kind = self.code.kind(then);
        let result = self.copy_of(otherwise, kind);
        let form = |forms: [Op; 3]| forms[kind as usize];
        match test {
            Test::Word(word, sense) | Test::Bit(word, sense) => {
                let op = form(if sense { [Op::Movn, Op::MovnS, Op::MovnD] } else { [Op::Movz, Op::MovzS, Op::MovzD] });
                self.emit(Operation::Compute(op, Immediate::None), Some(result), &[then, word]);
            }
            Test::Condition(code, sense) => {
                let op = form(if sense { [Op::Movt, Op::MovtS, Op::MovtD] } else { [Op::Movf, Op::MovfS, Op::MovfD] });
                self.emit(Operation::Compute(op, Immediate::Condition(code)), Some(result), &[then]);
            }
        }
        result
    }

    /// Ends the block.
    pub(super) fn branch(&mut self, condition: Condition, targets: [BlockId; 2]) {
        let condition = self.simplified(condition);
        let Condition { comparison, left, right } = condition;
        let on_sign = match (comparison, right.as_int()) {
            (Lt, Some(0)) => Some(Op::Bltz),
            (Le, Some(0)) => Some(Op::Blez),
            (Gt, Some(0)) => Some(Op::Bgtz),
            (Ge, Some(0)) => Some(Op::Bgez),
            _ => None,
        };
        if let Some(op) = on_sign {
            let value = self.register(left);
            return self.branch_to(op, &[value], targets);
        }
        let equality = |differs: bool| if differs { Op::Bne } else { Op::Beq };
        if let Some((bits, holds_if_zero)) = self.high_bits_tested(condition) {
            return self.branch_to(equality(!holds_if_zero), &[bits, Register::ZERO], targets);
        }
        if matches!(comparison, Eq | Ne) && self.source.type_of(left) == Type::I32 {
            let sources = [self.register(left), self.register(right)];
            return self.branch_to(equality(comparison == Ne), &sources, targets);
        }
        self.next_condition = 0;
        match self.test(condition) {
            Test::Word(word, sense) | Test::Bit(word, sense) => {
                self.branch_to(equality(sense), &[word, Register::ZERO], targets)
            }
            Test::Condition(_, sense) => self.branch_to(if sense { Op::Bc1t } else { Op::Bc1f }, &[], targets),
        }
    }
}
