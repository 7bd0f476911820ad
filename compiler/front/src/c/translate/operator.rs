//! The unary, binary, logical and conditional operators (C11 6.5.3.3 and 6.5.5 to 6.5.15).

use super::Translator;
use super::bit_field::extract;
use super::constant::{fold_binary, fold_unary, offset};
use super::operand::Rvalue;
use crate::c::ast::{self, Binary, Unary};
use crate::c::source::{Checked, Reported, Span};
use crate::c::types::Ty;
use crate::scalar::{BinaryOp, Type, UnaryOp, Value};
use crate::tree::{Expr, ExprKind};

impl Rvalue {
    /// Wraps the result of arithmetic on wide bit-fields, as gcc does.
    fn wrapped(self, precision: Option<u32>) -> Self {
        let Some(width) = precision else { return self };
        let ty = self.ty;
        Self { precision, ..Self::new(ty, extract(self.folded(), 0, width, ty.is_signed())) }
    }

    fn significant_bits(&self) -> u32 {
        self.precision.unwrap_or(if self.ty.is_integer() { self.ty.bits() } else { 64 })
    }
}

impl Translator<'_> {
    pub(super) fn unary(&mut self, op: Unary, operand: Rvalue, span: Span) -> Checked<Rvalue> {
        let (ty, precision) = (operand.ty.promoted(), operand.precision);
        let expr = match op {
            Unary::Plus if ty.is_arithmetic() => return Ok(operand.promote()),
            Unary::Minus if ty.is_arithmetic() => fold_unary(UnaryOp::Negate, operand.folded()),
            Unary::Complement if ty.is_integer() => fold_unary(UnaryOp::Complement, operand.folded()),
            Unary::Not if ty.is_scalar() => return Ok(Rvalue::new(Ty::INT, not(operand.condition()))),
            _ if ty.is_void() => return Err(self.no_value(span)),
            _ if self.types.complex_part(ty).is_some() => return self.complex_unary(op, operand, span),
            _ if self.types.vector(ty).is_some() && op != Unary::Not => return self.vector_unary(op, operand, span),
            _ => return Err(self.error(span, format!("`{}` cannot take `{}`", op.symbol(), self.spell(operand.ty)))),
        };
        Ok(Rvalue::new(ty, expr).wrapped(precision))
    }

    pub(super) fn binary(&mut self, op: Binary, left: Rvalue, right: Rvalue, span: Span) -> Checked<Rvalue> {
        let takes_floats = op.is_comparison() || matches!(op, Binary::Add | Binary::Sub | Binary::Mul | Binary::Div);
        let suits = |ty: Ty| ty.is_integer() || takes_floats && ty.is_floating();
        let is_offset = |pointer: &Rvalue, index: &Rvalue| pointer.ty.is_pointer() && index.ty.is_integer();
        let both_pointers = left.ty.is_pointer() && right.ty.is_pointer();
        match op {
            _ if suits(left.ty) && suits(right.ty) => Ok(self.arithmetic(op, left, right, span)),
            Binary::Add | Binary::Sub if is_offset(&left, &right) => self.move_pointer(op, left, right, span),
            Binary::Add if is_offset(&right, &left) => self.move_pointer(op, right, left, span),
            Binary::Sub if both_pointers => self.pointer_difference(left, right, span),
            _ if op.is_comparison() && (both_pointers || is_offset(&left, &right) || is_offset(&right, &left)) => {
                self.check_pointers_meet(&left, &right, &format!("`{}`", op.symbol()), span);
                let [left, right] = [left, right].map(|side| side.convert(Ty::VOID_POINTER).folded());
                Ok(Rvalue::new(Ty::INT, fold_binary(op.on_scalars(false), left, right)))
            }
            _ if self.common_complex(left.ty, right.ty).is_some() => self.complex_binary(op, left, right, span),
            _ if self.types.vector(left.ty).or(self.types.vector(right.ty)).is_some() => {
                self.vector_binary(op, left, right, span)
            }
            _ => Err(self.bad_operands(op.symbol(), left.ty, right.ty, span)),
        }
    }

    pub(super) fn bad_operands(&self, symbol: &str, left: Ty, right: Ty, span: Span) -> Reported {
        self.error(span, format!("`{symbol}` cannot take `{}` and `{}`", self.spell(left), self.spell(right)))
    }

    fn arithmetic(&mut self, op: Binary, left: Rvalue, right: Rvalue, span: Span) -> Rvalue {
        let (mut ty, mut bits) = (left.ty.promoted(), left.significant_bits());
        if !op.is_shift() {
            ty = match bits.cmp(&right.significant_bits()) {
                _ if left.precision.or(right.precision).is_none() || left.ty.common(right.ty).is_floating() => {
                    left.ty.common(right.ty)
                }
                std::cmp::Ordering::Less => right.ty.promoted(),
                std::cmp::Ordering::Equal => left.ty.common(right.ty),
                std::cmp::Ordering::Greater => ty,
            };
            bits = bits.max(right.significant_bits());
        }
        let precision = (33..64).contains(&bits).then_some(bits);
        let machine_op = op.on_scalars(ty.is_signed());
        match right.number().filter(|_| ty.is_integer() && !span.expanded && !self.body.unevaluated) {
            Some(0) if machine_op.is_division() => self.warn_as("div-by-zero", span, "division by zero"),
            Some(count) if op.is_shift() && !(0..ty.bits().into()).contains(&count) => {
                self.warn_as(
                    "shift-count-overflow",
                    span,
                    format!("a shift of `{}` must be by 0 to {} places, not {count}", self.spell(ty), ty.bits() - 1),
                );
            }
            _ => {}
        }
        let left = left.convert(ty).wrapped(precision);
        let right = if op.is_shift() { right.convert(Ty::INT) } else { right.convert(ty).wrapped(precision) };
        let constant = left.constant.zip(right.constant).and_then(|(left, right)| machine_op.evaluate(left, right));
        let expr = match constant {
            Some(value) if self.optimising() => Expr::constant(value),
            _ => Expr::binary(machine_op, left.expr, right.expr),
        };
        match op.is_comparison() {
            true => Rvalue { constant, ..Rvalue::new(Ty::INT, expr) },
            false => Rvalue { constant, ..Rvalue::new(ty, expr) }.wrapped(precision),
        }
    }

    /// Returns the size of what a pointer points at.
    fn stride(&self, pointer: Ty, span: Span) -> Checked<Expr> {
        let target = self.types.target(pointer);
        if self.types.is_complete(target) || target.is_void() || target.is_function() {
            Ok(self.size_of(target))
        } else {
            Err(self.incomplete(span, "what this pointer points at", target))
        }
    }

    pub(super) fn move_pointer(&mut self, op: Binary, pointer: Rvalue, index: Rvalue, span: Span) -> Checked<Rvalue> {
        let (ty, stride) = (pointer.ty, self.stride(pointer.ty, span)?);
        let bytes = fold_binary(BinaryOp::Mul, index.convert(Ty::INT).folded(), stride);
        let moved = match bytes.kind {
            ExprKind::Constant(Value::I32(bytes)) => {
                offset(pointer.folded(), if op == Binary::Sub { bytes.wrapping_neg() } else { bytes })
            }
            _ => Expr::binary(op.on_scalars(true), pointer.expr, bytes),
        };
        Ok(Rvalue::new(ty, moved))
    }

    fn pointer_difference(&mut self, left: Rvalue, right: Rvalue, span: Span) -> Checked<Rvalue> {
        if !self.types.compatible_unqualified(self.types.target(left.ty), self.types.target(right.ty)) {
            return Err(self.bad_operands("-", left.ty, right.ty, span));
        }
        let stride = self.stride(left.ty, span)?;
        let bytes = fold_binary(BinaryOp::Sub, left.folded(), right.folded());
        // The division is exact, so a shift needs no rounding.
        let count = match stride.kind {
            ExprKind::Constant(Value::I32(0)) => {
                return Err(self.error(span, "these pointers point at things of no size"));
            }
            ExprKind::Constant(Value::I32(size)) if size.count_ones() == 1 => {
                fold_binary(BinaryOp::ShiftRight, bytes, Expr::int(size.ilog2() as i32))
            }
            _ => fold_binary(BinaryOp::Div, bytes, stride),
        };
        Ok(Rvalue::new(Ty::INT, count))
    }

    /// Warns unless two operands, of which at least one is a pointer, could point at the same thing.
    fn check_pointers_meet(&self, left: &Rvalue, right: &Rvalue, operator: &str, span: Span) {
        let meet = match (self.types.pointee(left.ty), self.types.pointee(right.ty)) {
            (Some(one), Some(other)) => {
                one.is_void() || other.is_void() || self.types.compatible_unqualified(one, other)
            }
            (Some(_), None) => self.is_null(right),
            (None, _) => self.is_null(left),
        };
        if !meet {
            self.warn(span, format!("{operator} mixes `{}` with `{}`", self.spell(left.ty), self.spell(right.ty)));
        }
    }

    pub(super) fn scalar(&mut self, expr: &ast::Expr) -> Checked<Rvalue> {
        match self.value(expr)? {
            value if value.ty.is_scalar() => Ok(value),
            value if self.types.complex_part(value.ty).is_some() => Ok(self.convert_complex(value, Ty::BOOL)),
            value if value.ty.is_void() => Err(self.no_value(expr.span)),
            value => {
                Err(self
                    .error(expr.span, format!("a number or a pointer is needed here, not `{}`", self.spell(value.ty))))
            }
        }
    }

    /// Calls `translate`. If `dead` is set, the code never runs, and so draws no warnings about values.
    pub(super) fn unevaluated_if<T>(&mut self, dead: bool, translate: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.body.unevaluated;
        self.body.unevaluated |= dead;
        let translated = translate(self);
        self.body.unevaluated = outer;
        translated
    }

    pub(super) fn logical(&mut self, is_and: bool, left: &ast::Expr, right: &ast::Expr) -> Checked<Rvalue> {
        let left = self.scalar(left)?.condition();
        let decides = truth(&left).map(|holds| holds != is_and);
        let right = self.unevaluated_if(decides == Some(true), |this| this.scalar(right))?;
        let kind = match decides {
            Some(true) => return Ok(Rvalue::integer(Ty::INT, !is_and)),
            Some(false) => return Ok(Rvalue::new(Ty::INT, right.zero_or_one())),
            None if is_and => ExprKind::And(Box::new(left), Box::new(right.condition())),
            None => ExprKind::Or(Box::new(left), Box::new(right.condition())),
        };
        Ok(Rvalue::new(Ty::INT, Expr::new(kind, Some(Type::I32))))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: Option<&ast::Expr>,
        otherwise: &ast::Expr,
        span: Span,
    ) -> Checked<Rvalue> {
        let (tested, mut setup) = (self.scalar(condition)?, Vec::new());
        let (condition, then) = match then {
            Some(then) => {
                let condition = tested.condition();
                let then = self.unevaluated_if(truth(&condition) == Some(false), |this| this.value(then))?;
                (condition, then)
            }
            None => {
                let tested = self.hold_value(tested, &mut setup);
                (tested.clone().condition(), tested)
            }
        };
        let otherwise = self.unevaluated_if(truth(&condition) == Some(true), |this| this.value(otherwise))?;
        let ty = self.type_of_arms(&then, &otherwise, span)?;
        let [then, otherwise] = [then, otherwise].map(|arm| match ty {
            _ if ty.is_void() => Rvalue::void(vec![self.discard(arm)]),
            _ if self.types.complex_part(ty).is_some() => self.convert_complex(arm, ty),
            _ if ty.is_record() => arm,
            _ => arm.convert(ty),
        });
        let chosen = match truth(&condition) {
            Some(true) => then,
            Some(false) => otherwise,
            None => Rvalue::new(ty, Expr::conditional(condition, then.expr, otherwise.expr)),
        };
        Ok(chosen.after(setup))
    }

    /// Returns the type of a conditional expression (C11 6.5.15p5 and p6).
    fn type_of_arms(&mut self, then: &Rvalue, otherwise: &Rvalue, span: Span) -> Checked<Ty> {
        let (first, second) = (then.ty, otherwise.ty);
        if first.is_arithmetic() && second.is_arithmetic() {
            return Ok(first.common(second));
        } else if first.is_void() || second.is_void() {
            return Ok(Ty::VOID);
        } else if let Some(part) = self.common_complex(first, second) {
            return Ok(self.complex_type(part));
        } else if first.is_record() && self.types.compatible(first, second) {
            return Ok(first);
        } else if ![first, second].iter().all(|ty| ty.is_pointer() || ty.is_integer()) {
            return Err(self.bad_operands("?:", first, second, span));
        }
        self.check_pointers_meet(then, otherwise, "`?:`", span);
        Ok(match (self.types.pointee(first), self.types.pointee(second)) {
            (Some(_), None) => first,
            (None, _) => second,
            _ if self.is_null(otherwise) => first,
            _ if self.is_null(then) => second,
            (Some(one), Some(other)) => {
                let agree = self.types.compatible_unqualified(one, other);
                let target =
                    if agree { self.types.composite(one.unqualified(), other.unqualified()) } else { Ty::VOID };
                self.types.pointer_to(target.qualified(one.qualifiers | other.qualifiers))
            }
        })
    }
}

/// Returns the truth value of a condition, if it is a constant.
pub fn truth(condition: &Expr) -> Option<bool> {
    if let ExprKind::Constant(value) = condition.kind { Some(value.bits() != 0) } else { None }
}

pub fn not(condition: Expr) -> Expr {
    match truth(&condition) {
        Some(holds) => Expr::int((!holds).into()),
        None => Expr::new(ExprKind::Not(Box::new(condition)), Some(Type::I32)),
    }
}
