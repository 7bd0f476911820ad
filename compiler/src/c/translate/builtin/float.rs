//! The built-in functions that take floating numbers apart.

use super::{Builtin, compare};
use crate::c::ast;
use crate::c::source::Checked;
use crate::c::translate::Translator;
use crate::c::translate::constant::{fold_binary, fold_unary};
use crate::c::translate::operand::Rvalue;
use crate::c::translate::operator::not;
use crate::c::types::Ty;
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tree::{Expr, Statement};

#[derive(Clone, Copy)]
pub enum FloatTest {
    Nan,
    Infinite,
    Finite,
    Normal,
    Sign,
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

/// The bits of a float as an integer of the same size.
pub fn bits_of(float: Expr) -> Expr {
    let ty = if float.value_type() == Type::F32 { Type::I32 } else { Type::I64 };
    fold_unary(UnaryOp::Reinterpret(ty), float)
}

impl Translator<'_> {
    fn floating_argument(&mut self, argument: &ast::Expr) -> Checked<Rvalue> {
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
        let value = self.floating_argument(argument)?;
        let ty = value.ty.common(Ty::FLOAT);
        let value = self.hold(value.convert(ty).folded(), setup);
        let magnitude_is =
            |comparison, bound| compare(comparison, fold_unary(UnaryOp::Abs, value.clone()), real(bound, ty));
        let least_normal = if ty.scalar() == Type::F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        Ok(Rvalue::new(
            Ty::INT,
            match test {
                FloatTest::Nan => compare(Comparison::Ne, value.clone(), value),
                FloatTest::Infinite => magnitude_is(Comparison::Eq, f64::INFINITY),
                FloatTest::Finite => magnitude_is(Comparison::Lt, f64::INFINITY),
                FloatTest::Normal => fold_binary(
                    BinaryOp::And,
                    magnitude_is(Comparison::Lt, f64::INFINITY),
                    magnitude_is(Comparison::Ge, least_normal),
                ),
                FloatTest::Sign => {
                    let bits = bits_of(value);
                    let zero = Expr::constant(Value::from_bits(bits.value_type(), 0));
                    compare(Comparison::Lt, bits, zero)
                }
            },
        ))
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
