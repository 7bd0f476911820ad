//! Simplifies a select, `test ? a : b`, and replaces it with arithmetic where that is possible.
//!
//! ```text
//! t ? x : x   =>   x
//! t ? 5 : 4   =>   4 + (t != 0)
//! ```

use super::Folder;
use crate::opt::analysis::Expression;
use crate::scalar::BinaryOp::*;
use crate::scalar::Comparison::*;
use crate::scalar::Type;
use crate::tac::{Condition, Operand};

impl Folder<'_> {
    pub(super) fn simplify_select(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Option<Operand> {
        if let Some(constant) = test.as_int() {
            return Some(if constant != 0 { then } else { otherwise });
        }
        if then == otherwise {
            return Some(then);
        }
        let decided = |arm, holds| match self.expression(arm) {
            Some(Expression::Select(inner, then, otherwise)) if inner == test => {
                if holds {
                    then
                } else {
                    otherwise
                }
            }
            _ => arm,
        };
        let arms = (decided(then, true), decided(otherwise, false));
        if arms != (then, otherwise) {
            return Some(self.select(test, arms.0, arms.1));
        }
        if self.type_of(then) == Type::I32
            && let Some(value) = self.by_arithmetic(test, then, otherwise)
        {
            return Some(value);
        }
        self.simpler_test(test, then, otherwise)
    }

    /// A choice can test for either zero or not, so it never needs a negated comparison.
    fn simpler_test(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Option<Operand> {
        if let Some((truth, _)) =
            self.with_constant(Xor, test).filter(|&(truth, one)| one == 1 && self.ones(truth) == 1)
        {
            return Some(self.select(truth, otherwise, then));
        }
        let Condition { comparison, left, right } = self.as_condition(test)?;
        if self.type_of(left) != Type::I32 {
            return None;
        }
        match (comparison, right.as_int()) {
            (Ne, Some(0)) => Some(self.select(left, then, otherwise)),
            (Eq, Some(0)) => Some(self.select(left, otherwise, then)),
            _ => None,
        }
    }

    fn by_arithmetic(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Option<Operand> {
        if let Some(Condition { comparison: comparison @ (Eq | Ne), left, right }) = self.as_condition(test)
            && ((left, right) == (then, otherwise) || (right, left) == (then, otherwise))
        {
            return Some(if comparison == Eq { otherwise } else { then });
        }
        if test == then && otherwise == Operand::int(0) {
            return Some(then);
        }
        let step = match then.as_int().zip(otherwise.as_int()) {
            Some((then, otherwise)) => then.wrapping_sub(otherwise),
            None => {
                self.with_constant(Add, then).filter(|&(base, _)| base == otherwise).map_or(0, |(_, step)| step as i32)
            }
        };
        let is_constant = otherwise.as_int().is_some();
        let truth = |this: &mut Self, comparison| this.by_constant(Compare(comparison), test, 0);
        match step {
            1 => {
                let truth = truth(self, Ne);
                Some(self.binary(Add, otherwise, truth))
            }
            -1 if is_constant && (self.ones(test) != 1 || then == Operand::int(0)) => {
                let falsehood = truth(self, Eq);
                Some(self.binary(Add, falsehood, then))
            }
            -1 if self.ones(test) == 1 => Some(self.binary(Sub, otherwise, test)),
            _ if self.ones(test) == 1 && otherwise == Operand::int(0) && (step as u32).is_power_of_two() => {
                Some(self.by_constant(Mul, test, step.into()))
            }
            _ => self.by_truth_values(test, then, otherwise),
        }
    }

    /// `t ? u : 0` is `t & u`, `t ? 1 : u` is `t | u`, and `t ? x | 1 : x` is `x | t`.
    fn by_truth_values(&mut self, test: Operand, then: Operand, otherwise: Operand) -> Option<Operand> {
        if self.ones(test) != 1 {
            return None;
        }
        if otherwise == Operand::int(0) && self.ones(then) == 1 {
            return Some(self.binary(And, test, then));
        }
        if then == Operand::int(1) && self.ones(otherwise) == 1 || self.with_constant(Or, then) == Some((otherwise, 1))
        {
            return Some(self.binary(Or, test, otherwise));
        }
        None
    }
}
