//! Generates the expressions of a random program, within its level.

use super::generate::Generator;
use super::syntax::{Expression, Name, Operator, Shape};
use crate::level::Level;
use crate::number::{Binary, Number, Scalar, Unary};

impl Generator {
    pub(super) fn scalar_type(&mut self) -> Scalar {
        match self.rng.below(10) {
            0..3 if self.has(Level::Floats) => self.rng.pick(&[Scalar::Float, Scalar::Double]),
            3..8 if self.has(Level::Types) => self.rng.pick(Scalar::INTEGERS),
            _ => Scalar::Int,
        }
    }

    /// Picks a number. It is usually small, often at the edge of an immediate or of a word, and sometimes anything.
    pub(super) fn number(&mut self, ty: Scalar) -> Number {
        let sign = if self.rng.percent(40) { -1 } else { 1 };
        if ty.is_float() {
            return Number::real(
                ty,
                sign as f64 * self.rng.below(2000) as f64 / self.rng.pick(&[1.0, 8.0, 10.0, 1000.0]),
            );
        }
        let size = match self.rng.below(10) {
            0..4 => self.rng.between(1, 12) as i128,
            4..7 => self.rng.below(300) as i128,
            7 | 8 => (1 << self.rng.pick(&[7, 8, 15, 16, 31, 32])) + self.rng.below(3) as i128 - 1,
            _ => (self.rng.bits() >> self.rng.below(48)).into(),
        };
        Number::wrapping(ty, sign * size)
    }

    pub(super) fn variable(&self, name: Name) -> Expression {
        Expression { operator: Operator::Variable(name), shape: self.tree.variables[name].shape, operands: Vec::new() }
    }

    /// Returns an expression for each of the scalars that a variable itself holds.
    pub(super) fn cells(&self, name: Name) -> Vec<Expression> {
        let shape = self.tree.variables[name].shape;
        let cell = |(index, ty)| match shape {
            Shape::Scalar(_) => Some(self.variable(name)),
            Shape::Array(..) => {
                Some(Expression::of_type(Operator::Element(name), ty, vec![Expression::int(index as i32)]))
            }
            Shape::Record(_) => Some(Expression::of_type(Operator::Member(name, index), ty, Vec::new())),
            Shape::Pointer(_) => None,
        };
        self.tree.cell_types(shape).into_iter().enumerate().filter_map(cell).collect()
    }

    /// Picks a scalar that is in a variable, or is reached through it.
    pub(super) fn scalar_in(&mut self, name: Name, depth: usize) -> Expression {
        let (ty, length) = match self.tree.variables[name].shape {
            Shape::Array(ty, length) if depth > 0 && self.rng.percent(60) => (ty, length),
            Shape::Pointer(ty) => (ty, self.rng.between(1, 2)),
            _ => return self.rng.pick(&self.cells(name)),
        };
        let mask = (1 << length.ilog2()) - 1;
        let index = match depth {
            1.. if mask > 0 => Expression::binary(Binary::And, self.integer(depth - 1), Expression::int(mask)),
            _ => Expression::int(0),
        };
        Expression::of_type(Operator::Element(name), ty, vec![index])
    }

    /// Returns a number or a structure that is always defined. There is a global of each structure type.
    pub(super) fn simplest_value(&self, shape: Shape) -> Expression {
        let global = self.tree.variables.iter().position(|variable| variable.shape == shape);
        global.filter(|_| matches!(shape, Shape::Record(_))).map_or(Expression::int(0), |name| self.variable(name))
    }

    /// Generates an expression that can be assigned to a variable of this shape.
    pub(super) fn of_shape(&mut self, shape: Shape, depth: usize) -> Expression {
        let visible = self.visible.iter().copied();
        match shape {
            Shape::Record(_) => {
                let same: Vec<_> = visible.filter(|&name| self.tree.variables[name].shape == shape).collect();
                let name = self.rng.pick(&same);
                self.call(depth, |result| result == shape).unwrap_or_else(|| self.variable(name))
            }
            Shape::Pointer(ty) => {
                let arrays =
                    visible.filter(|&name| matches!(self.tree.variables[name].shape, Shape::Array(it, _) if it == ty));
                let elements: Vec<_> = arrays.flat_map(|name| self.cells(name).into_iter().rev().skip(1)).collect();
                Expression { operator: Operator::Address, shape, operands: vec![self.rng.pick(&elements)] }
            }
            _ => self.expression(depth),
        }
    }

    pub(super) fn integer(&mut self, depth: usize) -> Expression {
        let value = self.expression(depth);
        if value.ty().is_float() { Expression::of_type(Operator::Cast, Scalar::Int, vec![value]) } else { value }
    }

    pub(super) fn condition(&mut self) -> Expression {
        match self.rng.below(10) {
            0 => self.expression(2),
            1 | 2 => Expression::binary(self.rng.pick(Binary::LOGICAL), self.condition(), self.expression(2)),
            _ => Expression::binary(self.rng.pick(Binary::COMPARISONS), self.expression(1), self.expression(1)),
        }
    }

    pub(super) fn expression(&mut self, depth: usize) -> Expression {
        let Some(inner) = depth.checked_sub(1) else { return self.leaf(0) };
        match self.rng.below(24) {
            0 | 1 => self.leaf(depth),
            2 | 3 => {
                let operand = self.expression(inner);
                let choices = if self.has(Level::Memory) && !operand.ty().is_float() { 4 } else { 3 };
                let op = [Unary::Negate, Unary::Negate, Unary::Not, Unary::Complement][self.rng.below(choices)];
                Expression::of_type(Operator::Unary(op), op.result_type(operand.ty()), vec![operand])
            }
            4 if self.has(Level::Memory) => {
                let operands = vec![self.condition(), self.expression(inner), self.expression(inner)];
                Expression::of_type(Operator::Conditional, operands[1].ty().common(operands[2].ty()), operands)
            }
            5 | 6 if self.has(Level::Types) => {
                Expression::of_type(Operator::Cast, self.scalar_type(), vec![self.expression(inner)])
            }
            7..10 => self.call(inner, |result| matches!(result, Shape::Scalar(_))).unwrap_or_else(|| self.leaf(depth)),
            10 if self.may_call() => {
                let operand = self.as_argument(|generator| generator.expression(inner));
                Expression::of_type(Operator::Observe(self.tag()), operand.ty(), vec![operand])
            }
            _ => {
                let left = self.expression(inner);
                let (op, right) = self.operation_on(left.ty(), true, inner);
                Expression::binary(op, left, right)
            }
        }
    }

    /// Picks an operator that takes a left operand of this type, and generates its right operand.
    pub(super) fn operation_on(&mut self, left: Scalar, may_test: bool, depth: usize) -> (Binary, Expression) {
        let group = match self.rng.below(16) {
            0..3 => Binary::DIVISIONS,
            3..5 if may_test => Binary::COMPARISONS,
            5 if may_test && self.has(Level::Control) => Binary::LOGICAL,
            6 | 7 if self.has(Level::Memory) => Binary::BITWISE,
            8 | 9 if self.has(Level::Memory) => Binary::SHIFTS,
            _ => Binary::ARITHMETIC,
        };
        let op =
            Some(self.rng.pick(group)).filter(|op| op.takes_floats() || !left.is_float()).unwrap_or(Binary::Divide);
        let bits = 8 * left.promoted().size() as usize;
        let right = match op {
            _ if op.is_shift() && self.rng.percent(60) => Expression::int(self.rng.below(bits) as i32),
            _ if op.is_shift() => {
                Expression::binary(Binary::And, self.integer(depth), Expression::int(bits as i32 - 1))
            }
            _ if op.takes_floats() => self.expression(depth),
            _ => self.integer(depth),
        };
        // Even where it is never run, a constant zero divisor may upset a compiler that folds constants.
        // Half of the other divisors are constants too, since a large divisor makes nearly every quotient zero.
        let is_replaced = Binary::DIVISIONS.contains(&op) && (is_constant(&right) || self.rng.percent(50));
        (op, if is_replaced { Expression::int(self.rng.pick(&[2, 3, 4, 7, -8, 10, 1000, 65_536])) } else { right })
    }

    fn leaf(&mut self, depth: usize) -> Expression {
        if self.rng.percent(25) {
            let ty = self.scalar_type().promoted();
            return Expression::constant(self.number(ty));
        }
        let name = self.rng.pick(&self.visible);
        self.scalar_in(name, depth)
    }

    fn may_call(&self) -> bool {
        self.has(Level::Stack) || self.has(Level::Calls) && !self.is_in_arguments
    }

    fn as_argument<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let was_in_arguments = std::mem::replace(&mut self.is_in_arguments, true);
        let made = make(self);
        self.is_in_arguments = was_in_arguments;
        made
    }

    /// Generates a call of an earlier function whose result has a wanted shape.
    fn call(&mut self, depth: usize, is_wanted: impl Fn(Shape) -> bool) -> Option<Expression> {
        let earlier = 0..self.tree.functions.len() - 1;
        let candidates: Vec<_> = earlier.filter(|&index| is_wanted(self.tree.functions[index].shape)).collect();
        let function = self.rng.try_pick(&candidates).filter(|_| self.may_call() && depth > 0)?;
        let callee = &self.tree.functions[function];
        let shapes: Vec<_> = callee.parameters.iter().map(|&name| self.tree.variables[name].shape).collect();
        let (shape, is_variadic) = (callee.shape, callee.named.is_some());
        let operands = self.as_argument(|generator| {
            let argument = |shape| match (generator.of_shape(shape, depth - 1), shape) {
                // No prototype converts an unnamed argument.
                (value, Shape::Scalar(ty)) if is_variadic && value.ty().as_unnamed() != ty => {
                    Expression::of_type(Operator::Cast, ty, vec![value])
                }
                (value, _) => value,
            };
            shapes.into_iter().map(argument).collect()
        });
        let is_indirect = self.has(Level::Indirect) && self.rng.percent(40);
        Some(Expression { operator: Operator::Call { function, is_indirect }, shape, operands })
    }
}

fn is_constant(expression: &Expression) -> bool {
    let is_arithmetic = matches!(
        expression.operator,
        Operator::Constant(_) | Operator::Unary(_) | Operator::Binary(_) | Operator::Conditional | Operator::Cast
    );
    is_arithmetic && expression.operands.iter().all(is_constant)
}
