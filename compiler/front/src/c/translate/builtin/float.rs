//! The built-in functions that classify, compare and take apart floating-point numbers.

use super::{Builtin, compare};
use crate::c::ast;
use crate::c::source::Checked;
use crate::c::translate::Translator;
use crate::c::translate::constant::{fold_binary, fold_unary};
use crate::c::translate::operand::Rvalue;
use crate::c::translate::operator::not;
use crate::c::types::Ty;
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tree::{Expr, Statement, StatementKind};

#[derive(Clone, Copy)]
pub enum FloatTest {
    Nan,
    Infinite,
    Finite,
    Normal,
    Sign,
    /// Gives -1 for a negative infinity, 1 for a positive one, and otherwise 0.
    SignOfInfinite,
}

#[derive(Clone, Copy)]
pub enum ComplexOp {
    Real,
    Imaginary,
    Conjugate,
}

#[derive(Clone, Copy)]
pub enum FloatComparison {
    Ordered(Comparison),
    Differ,
    Unordered,
}

impl Builtin {
    pub(super) fn on_floats(name: &str) -> Option<Self> {
        [("", Ty::DOUBLE), ("f", Ty::FLOAT), ("l", Ty::LONG_DOUBLE)].into_iter().find_map(|(suffix, ty)| {
            Some(match name.strip_suffix(suffix)? {
                "inf" | "huge_val" => Self::Number(f64::INFINITY, ty),
                "nan" | "nans" => Self::Number(f64::NAN, ty),
                "fabs" => Self::Float(UnaryOp::Abs, ty),
                "sqrt" => Self::Float(UnaryOp::Sqrt, ty),
                "copysign" => Self::CopySign(ty),
                "powi" => Self::IntegerPower(ty),
                "creal" => Self::Complex(ComplexOp::Real, ty),
                "cimag" => Self::Complex(ComplexOp::Imaginary, ty),
                "conj" => Self::Complex(ComplexOp::Conjugate, ty),
                "isnan" => Self::Classify(FloatTest::Nan),
                "isinf" => Self::Classify(FloatTest::Infinite),
                "isfinite" | "finite" => Self::Classify(FloatTest::Finite),
                "signbit" => Self::Classify(FloatTest::Sign),
                _ => return None,
            })
        })
    }
}

pub fn real(number: f64, ty: Ty) -> Expr {
    Expr::constant(if ty.scalar() == Type::F32 { Value::float(number as f32) } else { Value::double(number) })
}

/// Reinterprets a float as an integer of the same size.
pub fn bits_of(float: Expr) -> Expr {
    let ty = if float.value_type() == Type::F32 { Type::I32 } else { Type::I64 };
    fold_unary(UnaryOp::Reinterpret(ty), float)
}

/// Builds the expression for a test. It reads `value` more than once, so that must have no side effects.
fn test_expression(test: FloatTest, value: &Expr, ty: Ty) -> Expr {
    let magnitude_is =
        |comparison, bound| compare(comparison, fold_unary(UnaryOp::Abs, value.clone()), real(bound, ty));
    let equals = |number| compare(Comparison::Eq, value.clone(), real(number, ty));
    let min_normal = if ty.scalar() == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    match test {
        FloatTest::Nan => compare(Comparison::Ne, value.clone(), value.clone()),
        FloatTest::Infinite => magnitude_is(Comparison::Eq, f64::INFINITY),
        FloatTest::SignOfInfinite => fold_binary(BinaryOp::Sub, equals(f64::INFINITY), equals(f64::NEG_INFINITY)),
        FloatTest::Finite => magnitude_is(Comparison::Lt, f64::INFINITY),
        FloatTest::Normal => fold_binary(
            BinaryOp::And,
            magnitude_is(Comparison::Lt, f64::INFINITY),
            magnitude_is(Comparison::Ge, min_normal),
        ),
        FloatTest::Sign => {
            let bits = bits_of(value.clone());
            let zero = Expr::constant(Value::from_bits(bits.value_type(), 0));
            compare(Comparison::Lt, bits, zero)
        }
    }
}

impl Translator<'_> {
    pub(super) fn floating_argument(&mut self, argument: &ast::Expr) -> Checked<Rvalue> {
        match self.value(argument)? {
            value if value.ty.is_arithmetic() => Ok(value),
            value => Err(self.error(argument.span, format!("a number is needed here, not `{}`", self.spell(value.ty)))),
        }
    }

    pub(super) fn classify(
        &mut self,
        test: FloatTest,
        argument: &ast::Expr,
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let (value, ty) = self.held_float(argument, setup)?;
        Ok(Rvalue::new(Ty::INT, test_expression(test, &value, ty)))
    }

    fn held_float(&mut self, argument: &ast::Expr, setup: &mut Vec<Statement>) -> Checked<(Expr, Ty)> {
        let value = self.floating_argument(argument)?;
        let ty = value.ty.common(Ty::FLOAT);
        Ok((self.hold(value.convert(ty).folded(), setup), ty))
    }

    /// Translates `__builtin_fpclassify`. Its arguments are the results for a NaN, an infinity, a normal number, a
    /// subnormal number and zero, and then the number to classify.
    pub(super) fn category(&mut self, arguments: &[ast::Expr], setup: &mut Vec<Statement>) -> Checked<Rvalue> {
        let (value, ty) = self.held_float(&arguments[5], setup)?;
        let tests =
            [FloatTest::Nan, FloatTest::Infinite, FloatTest::Normal].map(|test| test_expression(test, &value, ty));
        let tests = tests.into_iter().chain([compare(Comparison::Ne, value, real(0.0, ty))]);
        let mut answer = self.argument(&arguments[4], Some(Ty::INT), 5)?.folded();
        for (test, argument) in tests.rev().zip(arguments[..4].iter().rev()) {
            answer = Expr::conditional(test, self.argument(argument, Some(Ty::INT), 1)?.folded(), answer);
        }
        Ok(self.fold_or_hold(Rvalue::new(Ty::INT, answer), setup))
    }

    /// Translates `__builtin_powi` by repeated squaring, as gcc's helper function does.
    pub(super) fn integer_power(
        &mut self,
        ty: Ty,
        arguments: &[ast::Expr],
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let [base, result] = [(); 2].map(|()| self.body.function.temporary(ty.scalar()));
        setup.push(Expr::set_local(base, self.argument(&arguments[0], Some(ty), 1)?.expr).into());
        let power = self.held_argument(&arguments[1], Ty::INT, setup)?;
        let bits = self.body.function.temporary(Type::I32);
        let (float, word) = (|local| Expr::local(local, ty.scalar()), || Expr::local(bits, Type::I32));
        let multiply = |local| Expr::set_local(local, Expr::binary(BinaryOp::Mul, float(local), float(base))).into();
        let step = vec![
            Statement::when(Expr::binary(BinaryOp::And, word(), Expr::int(1)), multiply(result), None),
            multiply(base),
            Expr::set_local(bits, Expr::binary(BinaryOp::ShiftRightUnsigned, word(), Expr::int(1))).into(),
        ];
        let is_negative = compare(Comparison::Lt, power.clone(), Expr::int(0));
        let magnitude = Expr::conditional(is_negative.clone(), fold_unary(UnaryOp::Negate, power.clone()), power);
        setup.extend([Expr::set_local(bits, magnitude).into(), Expr::set_local(result, real(1.0, ty)).into()]);
        let body = Box::new(Statement::block(step));
        setup.push(Statement::new(StatementKind::Loop { condition: Some(word()), test_first: true, body }));
        let reciprocal = Expr::binary(BinaryOp::Div, real(1.0, ty), float(result));
        Ok(Rvalue::new(ty, Expr::conditional(is_negative, reciprocal, float(result))))
    }

    pub(super) fn on_complex(&mut self, op: ComplexOp, part: Ty, argument: &ast::Expr) -> Checked<Rvalue> {
        let (ty, mut setup) = (self.complex_type(part), Vec::new());
        let value = self.argument(argument, Some(ty), 1)?;
        let index = match op {
            ComplexOp::Real => 0,
            ComplexOp::Imaginary => 1,
            ComplexOp::Conjugate => return self.complex_unary(ast::Unary::Complement, value, argument.span),
        };
        Ok(self.split_lanes(value, &mut setup).swap_remove(index).after(setup))
    }

    pub(super) fn compare_floats(
        &mut self,
        comparison: FloatComparison,
        arguments: &[ast::Expr],
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let (left, right) = (self.floating_argument(&arguments[0])?, self.floating_argument(&arguments[1])?);
        let ty = left.ty.common(right.ty).common(Ty::FLOAT);
        let [left, right] = [left, right].map(|side| self.hold(side.convert(ty).folded(), setup));
        let holds = |comparison| compare(comparison, left.clone(), right.clone());
        Ok(Rvalue::new(
            Ty::INT,
            match comparison {
                FloatComparison::Ordered(comparison) => holds(comparison),
                FloatComparison::Differ => fold_binary(BinaryOp::Or, holds(Comparison::Lt), holds(Comparison::Gt)),
                FloatComparison::Unordered => {
                    not(fold_binary(BinaryOp::Or, holds(Comparison::Lt), holds(Comparison::Ge)))
                }
            },
        ))
    }
}
