//! The built-in functions that add, subtract or multiply, and tell whether the true result fits in a type. The operands
//! and the result may all have different types.

use super::{Builtin, compare};
use crate::c::ast::{self, Binary};
use crate::c::source::Checked;
use crate::c::translate::Translator;
use crate::c::translate::constant::{fold_binary, fold_unary};
use crate::c::translate::convert::Purpose;
use crate::c::translate::operand::Rvalue;
use crate::c::translate::operator::not;
use crate::c::types::Ty;
use crate::scalar::{BinaryOp, Comparison, UnaryOp, Value};
use crate::tree::{Expr, Statement};

impl Builtin {
    /// Recognises `add_overflow`, `add_overflow_p`, `saddl_overflow` and the like.
    pub(super) fn checked(name: &str) -> Option<Self> {
        let (start, end) = name.split_once("_overflow")?;
        let operators = [("add", Binary::Add), ("sub", Binary::Sub), ("mul", Binary::Mul)].into_iter();
        let (op, (sign, length)) = operators.filter_map(|(word, op)| Some((op, start.split_once(word)?))).next()?;
        Some(match (sign, length, end) {
            ("", "", "") => Self::Overflow(op, None),
            ("", "", "_p") => Self::WouldOverflow(op),
            ("s" | "u", "" | "l" | "ll", "") => {
                Self::Overflow(op, Some(Ty::integer(if length == "ll" { 8 } else { 4 }, sign == "s")))
            }
            _ => return None,
        })
    }
}

impl Translator<'_> {
    pub(super) fn checked_arithmetic(
        &mut self,
        builtin: Builtin,
        arguments: &[ast::Expr],
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let (op, fixed) = match builtin {
            Builtin::Overflow(op, fixed) => (op, fixed),
            Builtin::WouldOverflow(op) => (op, None),
            _ => unreachable!("only these two check arithmetic"),
        };
        let mut operands = Vec::new();
        for (argument, number) in arguments.iter().zip(1..) {
            let mut value = self.value(argument)?;
            if let Some(ty) = fixed.filter(|_| number < 3) {
                value = self.convert_as_assigned(value, ty, Purpose::Argument(number), argument.span)?;
            }
            let stores = number == 3 && matches!(builtin, Builtin::Overflow(..));
            let ty = if stores { self.types.pointee(value.ty).filter(|ty| !ty.is_const()) } else { Some(value.ty) };
            let Some(ty) = ty.filter(|ty| ty.is_integer()) else {
                return Err(self.error(
                    argument.span,
                    format!("{} is needed here", if stores { "a pointer to an integer" } else { "an integer" }),
                ));
            };
            operands.push((self.hold_value(value, setup), ty));
        }
        let [(left, _), (right, _), (destination, ty)] =
            <[_; 3]>::try_from(operands).ok().expect("the count was checked");
        let (wrapped, overflows) = self.exact_result(op, [left, right], ty, setup);
        if destination.ty.is_pointer() {
            let stored = self.store(self.object_at(ty, destination.expr), wrapped.convert(ty), true);
            setup.push(self.discard(stored));
        }
        Ok(Rvalue::new(Ty::BOOL, overflows))
    }

    /// Returns the low 64 bits of the true result, and a test of whether that result lies outside the range of `ty`.
    fn exact_result(
        &mut self,
        op: Binary,
        operands: [Rvalue; 2],
        ty: Ty,
        setup: &mut Vec<Statement>,
    ) -> (Rvalue, Expr) {
        let wide = |number: i128| Expr::constant(Value::I64(number as i64));
        let is_narrow = operands.iter().all(|operand| operand.ty.bits() <= 32);
        let signed = operands.each_ref().map(|operand| operand.ty.is_signed());
        let [x, y] = operands.map(|operand| self.hold(operand.convert(Ty::LONG_LONG).folded(), setup));
        let low = self.hold(fold_binary(op.on_scalars(true), x.clone(), y.clone()), setup);
        let [x_negative, y_negative] = [(&x, signed[0]), (&y, signed[1])]
            .map(|(value, signed)| if signed { compare(Comparison::Lt, value.clone(), wide(0)) } else { Expr::int(0) });
        // `high` is the part of the result above the low 64 bits. It only has to be exact when that part is 0 or -1.
        let high = match op {
            Binary::Mul if is_narrow && signed == [false; 2] => Expr::int(0),
            _ if is_narrow => fold_unary(UnaryOp::Negate, compare(Comparison::Lt, low.clone(), wide(0))),
            Binary::Add => {
                let carry = compare(Comparison::LtU, low.clone(), x);
                fold_binary(BinaryOp::Sub, fold_binary(BinaryOp::Sub, carry, x_negative), y_negative)
            }
            Binary::Sub => fold_binary(
                BinaryOp::Sub,
                fold_binary(BinaryOp::Sub, y_negative, x_negative),
                compare(Comparison::LtU, x, y),
            ),
            _ => {
                let [a, b] = [(x, &x_negative), (y, &y_negative)].map(|(value, negative)| {
                    self.hold(
                        Expr::conditional(negative.clone(), fold_unary(UnaryOp::Negate, value.clone()), value),
                        setup,
                    )
                });
                let too_large = compare(Comparison::GtU, b, Expr::binary(BinaryOp::DivUnsigned, wide(-1), a.clone()));
                let too_large = Expr::conditional(compare(Comparison::Ne, a, wide(0)), too_large, Expr::int(0));
                let negative = fold_binary(
                    BinaryOp::And,
                    fold_binary(BinaryOp::Xor, x_negative, y_negative),
                    compare(Comparison::Ne, low.clone(), wide(0)),
                );
                Expr::conditional(too_large, Expr::int(1), fold_unary(UnaryOp::Negate, negative))
            }
        };
        let high = self.hold(high, setup);
        let fits = |upper: i32, comparison, bound| {
            fold_binary(
                BinaryOp::And,
                compare(Comparison::Eq, high.clone(), Expr::int(upper)),
                compare(comparison, low.clone(), wide(bound)),
            )
        };
        let fits_negative = if ty.is_signed() { fits(-1, Comparison::GeU, *ty.range().start()) } else { Expr::int(0) };
        let overflows = not(fold_binary(BinaryOp::Or, fits(0, Comparison::LeU, *ty.range().end()), fits_negative));
        (Rvalue::new(Ty::LONG_LONG, low), overflows)
    }
}
