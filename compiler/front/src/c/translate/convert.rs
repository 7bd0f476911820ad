//! Conversions (C11 6.3): how each is done, and which of them an assignment or a cast may ask for.

use std::fmt;

use super::Translator;
use super::constant::{fold_binary, fold_unary};
use super::operand::Rvalue;
use crate::c::source::{Checked, Reported, Span};
use crate::c::types::{Class, Qualifiers, Ty};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value, Width};
use crate::tree::{Expr, ExprKind};

/// The reason why a value is converted as if by assignment, for messages.
#[derive(Clone, Copy)]
pub enum Purpose {
    Assignment,
    Initialization,
    /// The argument's position counts from 1.
    Argument(usize),
    Return,
}

impl fmt::Display for Purpose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assignment => f.write_str("the assignment"),
            Self::Initialization => f.write_str("the initialiser"),
            Self::Argument(number) => write!(f, "argument {number}"),
            Self::Return => f.write_str("`return`"),
        }
    }
}

impl Rvalue {
    /// Converts from one scalar type to another.
    pub fn convert(self, to: Ty) -> Self {
        let (from, scalar) = (self.ty, to.scalar());
        let fits = || to.range().contains(from.range().start()) && to.range().contains(from.range().end());
        let narrows = to.width().size() < 4 && (from.is_floating() || !fits());
        if from.scalar() == scalar && !narrows {
            return Self { ty: to.unqualified(), precision: None, ..self };
        } else if to.class == Class::Bool {
            return Self::new(to, self.zero_or_one());
        }
        let integer = if from.is_floating() { to } else { from };
        // As gcc does, a pointer is widened with its sign.
        let unsigned = !integer.is_signed() && !integer.is_pointer() && integer.width().size() >= 4;
        let mut expr = self.folded();
        if from.scalar() != scalar {
            let truncates = (from.scalar(), scalar) == (Type::I64, Type::I32);
            expr = fold_unary(
                if unsigned && !truncates { UnaryOp::ConvertUnsigned(scalar) } else { UnaryOp::Convert(scalar) },
                expr,
            );
        }
        Self::new(to, if narrows { narrow(expr, to.width()) } else { expr })
    }

    pub fn promote(self) -> Self {
        Self { ty: self.ty.promoted(), ..self }
    }

    /// Converts a scalar to a condition of the tree, which is a word that is 0 exactly when the scalar is false.
    pub fn condition(self) -> Expr {
        if self.ty.scalar() == Type::I32 { self.folded() } else { self.zero_or_one() }
    }

    pub fn zero_or_one(self) -> Expr {
        let zero = Expr::constant(Value::from_bits(self.ty.scalar(), 0));
        let expr = self.folded();
        match expr.kind {
            ExprKind::Binary(BinaryOp::Compare(_), ..) | ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) => {
                expr
            }
            _ => fold_binary(BinaryOp::Compare(Comparison::Ne), expr, zero),
        }
    }
}

fn narrow(word: Expr, width: Width) -> Expr {
    match width {
        Width::I8 => fold_unary(UnaryOp::SignExtend8, word),
        Width::I16 => fold_unary(UnaryOp::SignExtend16, word),
        _ => fold_binary(BinaryOp::And, word, Expr::int((1 << (width.size() * 8)) - 1)),
    }
}

impl Translator<'_> {
    /// Returns true for a null pointer constant (C11 6.3.2.3p3).
    pub(super) fn is_null(&self, value: &Rvalue) -> bool {
        let is_plain_void = |target: Ty| self.types.compatible(target, Ty::VOID);
        value.constant.is_some_and(|constant| constant.bits() == 0)
            && (value.ty.is_integer() || self.types.pointee(value.ty).is_some_and(is_plain_void))
    }

    /// Converts a value as if by assignment (C11 6.5.16.1). Mixing pointers with integers or with other pointers is
    /// only a warning, because old programs do it.
    pub(super) fn convert_as_assigned(
        &mut self,
        value: Rvalue,
        to: Ty,
        purpose: Purpose,
        span: Span,
    ) -> Checked<Rvalue> {
        let (from, to) = (value.ty, self.types.current(to).unqualified());
        if self.common_complex(from, to).is_some() {
            return Ok(self.convert_complex(value, to));
        } else if self.types.vector(from).and(self.types.vector(to)).is_some() && self.is_vector_cast(from, to) {
            return Ok(self.reinterpret(value, to));
        }
        let mismatch =
            |what: &str| format!("{purpose} {what}: `{}` is given for `{}`", self.spell(from), self.spell(to));
        match (self.types.pointee(from), self.types.pointee(to)) {
            _ if from.is_void() => return Err(self.no_value(span)),
            _ if from.is_record() && self.types.compatible(from, to) => return Ok(value),
            _ if from.is_arithmetic() && to.is_arithmetic() => self.warn_if_changed(&value, to, span),
            (Some(given), Some(wanted)) => {
                let agree = given.is_void() || wanted.is_void() || self.types.compatible_unqualified(given, wanted);
                if !agree && !given.differs_only_in_sign(wanted) {
                    self.warn_as("incompatible-pointer-types", span, mismatch("has the wrong type of pointer"));
                } else if let Some(lost) =
                    given.qualifiers.without(wanted.qualifiers | Qualifiers::ATOMIC).keywords().next()
                {
                    self.warn_as("discarded-qualifiers", span, mismatch(&format!("discards `{lost}`")));
                } else if !agree && self.options.warns_of_pointer_sign {
                    self.warn_as("pointer-sign", span, mismatch("changes the sign of what is pointed to"));
                }
            }
            (Some(_), None) if to.class == Class::Bool => {}
            (Some(_), None) if to.is_integer() => {
                self.warn_as("int-conversion", span, mismatch("makes an integer from a pointer"))
            }
            (None, Some(_)) if self.is_null(&value) => {}
            (None, Some(_)) if from.is_integer() => {
                self.warn_as("int-conversion", span, mismatch("makes a pointer from an integer"))
            }
            _ => return Err(self.error(span, mismatch("has the wrong type"))),
        }
        Ok(value.convert(to))
    }

    /// Warns of a constant that fits neither the signed nor the unsigned form of the type.
    fn warn_if_changed(&self, value: &Rvalue, to: Ty, span: Span) {
        if let Some(number) = value.number()
            && to.is_integer()
            && to.class != Class::Bool
            && !(-(1 << (to.bits() - 1))..1 << to.bits()).contains(&number)
        {
            let kept = to.number(to.width().read(number as u64));
            self.warn_as(
                "overflow",
                span,
                format!("{number} does not fit in `{}`, and becomes {kept}", self.spell(to)),
            );
        }
    }

    /// Applies a cast (C11 6.5.4).
    pub(super) fn cast(&mut self, value: Rvalue, to: Ty, span: Span) -> Checked<Rvalue> {
        let from = value.ty;
        let floating_and_pointer = from.is_floating() && to.is_pointer() || from.is_pointer() && to.is_floating();
        if to.is_void() {
            Ok(Rvalue::void(vec![self.discard(value)]))
        } else if from.is_void() {
            Err(self.no_value(span))
        } else if from.is_scalar() && to.is_scalar() && !floating_and_pointer && self.types.is_complete(to) {
            Ok(value.convert(to))
        } else if self.common_complex(from, to).is_some() {
            Ok(self.convert_complex(value, to))
        } else if self.is_vector_cast(from, to) {
            Ok(self.reinterpret(value, to))
        } else if to.is_record() && self.types.compatible_unqualified(from, to) {
            Ok(value)
        } else if let Some(member) = self.union_member_of_type(to, from) {
            let union = self.temporary_object(to.unqualified());
            let fill =
                self.store(super::operand::Object { punned: true, ..union.clone().part(member, 0) }, value, false);
            Ok(Rvalue::new(to, union.address()).after(vec![self.discard(fill)]))
        } else {
            Err(self.error(span, format!("`{}` cannot be cast to `{}`", self.spell(from), self.spell(to))))
        }
    }

    /// Finds the member for GNU C's cast of a value to a union that has a member of the value's type.
    fn union_member_of_type(&self, union: Ty, wanted: Ty) -> Option<Ty> {
        let members = &self.types.layout(union).filter(|_| self.types.record(union).union)?.members;
        let whole = members.iter().filter(|member| member.bit_width.is_none());
        whole.map(|member| member.ty).find(|&ty| self.types.compatible_unqualified(ty, wanted))
    }

    pub(super) fn no_value(&self, span: Span) -> Reported {
        self.error(span, "this has type `void`, so it has no value to use")
    }

    pub(super) fn incomplete(&self, span: Span, what: &str, ty: Ty) -> Reported {
        self.error(span, format!("{what} has the incomplete type `{}`", self.spell(ty)))
    }
}
