//! Represents a value as a linear expression, so that like terms cancel: `(a + 4 * i) - a` is `4 * i`.

use mipskit_sort::StableSort;
use smallvec::SmallVec;

use crate::opt::analysis::{Definitions, Expression};
use crate::opt::edit::Appender;
use crate::scalar::{BinaryOp, UnaryOp};
use crate::tac::Operand;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Linear {
    /// The terms are sorted, and each has a factor that is not 0. A slot or a symbol has no offset.
    pub terms: SmallVec<[(Operand, i32); 3]>,
    pub constant: i32,
}

impl From<Operand> for Linear {
    fn from(operand: Operand) -> Self {
        let (term, constant) = match operand {
            Operand::Temp(_) => (Some(operand), 0),
            Operand::Slot(slot, offset) => (Some(Operand::Slot(slot, 0)), offset),
            Operand::Symbol(symbol, offset) => (Some(Operand::Symbol(symbol, 0)), offset),
            Operand::Constant(value) => (None, value.bits() as i32),
        };
        Self { terms: term.map(|term| (term, 1)).into_iter().collect(), constant }
    }
}

impl Linear {
    /// Returns the form of an expression of words, given its operands' forms.
    pub fn of(expression: Expression, form: impl Fn(Operand) -> Option<Self>) -> Option<Self> {
        match expression {
            Expression::Binary(BinaryOp::Add, left, right) => Some(form(left)?.plus(&form(right)?, 1)),
            Expression::Binary(BinaryOp::Sub, left, right) => Some(form(left)?.plus(&form(right)?, -1)),
            Expression::Binary(BinaryOp::Mul, left, factor) => Some(form(left)?.times(factor.as_int()?)),
            Expression::Binary(BinaryOp::ShiftLeft, left, count) => {
                Some(form(left)?.times(1 << (count.as_int()? & 31)))
            }
            Expression::Unary(UnaryOp::Negate, operand) => Some(form(operand)?.times(-1)),
            _ => None,
        }
    }

    /// Writes the word out through a few levels of its definition.
    pub fn expanded(operand: Operand, definitions: &Definitions, depth: u32) -> Self {
        let expression = definitions.expression(operand).filter(|_| depth > 0);
        let inner = |operand| Some(Self::expanded(operand, definitions, depth - 1));
        expression.and_then(|expression| Self::of(expression, inner)).unwrap_or_else(|| operand.into())
    }

    /// Returns `self + factor * other`.
    pub fn plus(mut self, other: &Self, factor: i32) -> Self {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(term, count) in &other.terms {
            match self.terms.binary_search_by_key(&term, |&(known, _)| known) {
                Ok(place) => self.terms[place].1 = self.terms[place].1.wrapping_add(count.wrapping_mul(factor)),
                Err(place) => self.terms.insert(place, (term, count.wrapping_mul(factor))),
            }
        }
        self.terms.retain(|(_, count)| *count != 0);
        self
    }

    pub fn times(&self, factor: i32) -> Self {
        Self::default().plus(self, factor)
    }

    pub fn offset(self, constant: i32) -> Self {
        Self { constant: self.constant.wrapping_add(constant), ..self }
    }

    pub fn as_constant(&self) -> Option<i32> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Returns how many times the sum holds the term.
    pub fn factor(&self, term: Operand) -> i32 {
        self.terms.iter().find(|&&(known, _)| known == term).map_or(0, |&(_, count)| count)
    }

    /// Appends the code for the sum. Terms with the same factor, or opposite ones, are multiplied together.
    pub fn emit(&self, appender: &mut Appender) -> Operand {
        let mut terms = self.terms.clone();
        terms.stable_sort_by_key(|&(_, count)| (std::cmp::Reverse(count.unsigned_abs()), count < 0));
        let mut constant = self.constant;
        let mut sum = Operand::int(0);
        for like in terms.chunk_by(|first, second| first.1.unsigned_abs() == second.1.unsigned_abs()) {
            let (mut group, factor) = like[0];
            for &(term, count) in &like[1..] {
                group = appender.binary(if count == factor { BinaryOp::Add } else { BinaryOp::Sub }, group, term);
            }
            if let Some(displaced) = group.displaced(constant).filter(|_| factor == 1) {
                (group, constant) = (displaced, 0);
            }
            let multiple = appender.binary(BinaryOp::Mul, group, Operand::int(factor.wrapping_abs()));
            sum = appender.binary(if factor > 0 { BinaryOp::Add } else { BinaryOp::Sub }, sum, multiple);
        }
        appender.binary(BinaryOp::Add, sum, Operand::int(constant))
    }
}
