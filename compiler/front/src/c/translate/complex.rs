//! Complex numbers (C11 6.2.5p11 and 6.3.1.6 to 6.3.1.8), and GNU C's complex integers. Products and quotients make no
//! attempt to recover infinities, which only the optional annex G asks for.

use super::Translator;
use super::constant::fold_unary;
use super::operand::{Operand, Rvalue};
use crate::c::ast::{self, Binary, Unary};
use crate::c::source::{Checked, Span};
use crate::c::types::{Class, Lanes, Ty};
use crate::scalar::{BinaryOp, Comparison, UnaryOp};
use crate::tree::{Expr, Statement};

fn combine(op: Binary, left: &Rvalue, right: &Rvalue) -> Rvalue {
    let expr = Expr::binary(op.on_scalars(left.ty.is_signed()), left.expr.clone(), right.expr.clone());
    Rvalue::new(if op.is_comparison() { Ty::INT } else { left.ty }, expr)
}

fn negated(value: &Rvalue) -> Rvalue {
    Rvalue::new(value.ty.promoted(), fold_unary(UnaryOp::Negate, value.expr.clone()))
}

fn zero(ty: Ty) -> Rvalue {
    Rvalue::integer(Ty::INT, 0).convert(ty)
}

impl Translator<'_> {
    pub(super) fn complex_type(&mut self, part: Ty) -> Ty {
        self.type_with_lanes(Lanes { element: part, count: 2, is_complex: true })
    }

    /// If both types are numbers and at least one is complex, returns the real type in which their parts are combined.
    pub(super) fn common_complex(&self, first: Ty, second: Ty) -> Option<Ty> {
        let (one, other) = (self.types.complex_part(first), self.types.complex_part(second));
        let real = |part: Option<Ty>, whole: Ty| part.or(whole.is_arithmetic().then_some(whole));
        one.or(other).and(Some(real(one, first)?.common(real(other, second)?)))
    }

    pub(super) fn make_complex(&mut self, real: Rvalue, imaginary: Rvalue) -> Rvalue {
        let ty = self.complex_type(imaginary.ty);
        self.join_lanes(ty, vec![real, imaginary], Vec::new())
    }

    pub(super) fn imaginary(&mut self, value: Rvalue) -> Rvalue {
        self.make_complex(zero(value.ty), value)
    }

    /// Returns the real and the imaginary part of any number, each converted to the type `part`.
    fn parts(&mut self, value: Rvalue, part: Ty, setup: &mut Vec<Statement>) -> [Rvalue; 2] {
        let mut parts = if value.ty.is_record() { self.split_lanes(value, setup) } else { vec![value] }.into_iter();
        [(); 2].map(|()| self.fold_or_hold(parts.next().unwrap_or(zero(part)).convert(part), setup))
    }

    /// Converts between two number types, of which at least one is complex.
    pub(super) fn convert_complex(&mut self, value: Rvalue, to: Ty) -> Rvalue {
        if self.types.compatible_unqualified(value.ty, to) {
            return value;
        }
        let mut setup = Vec::new();
        let [real, imaginary] = self.parts(value, self.types.complex_part(to).unwrap_or(to), &mut setup);
        match to.class {
            Class::Record => self.join_lanes(to, vec![real, imaginary], setup),
            Class::Bool => self.fold_or_hold(combine(Binary::Or, &real, &imaginary), &mut setup).after(setup),
            _ => real.after(setup),
        }
    }

    pub(super) fn complex_part(&mut self, is_imaginary: bool, operand: &ast::Expr, span: Span) -> Checked<Operand> {
        match self.operand(operand)? {
            whole if self.types.complex_part(whole.ty()).is_some() => {
                Ok(Operand::Object(self.lane(self.in_memory(whole), is_imaginary.into())))
            }
            other if !other.ty().is_arithmetic() => {
                Err(self.error(span, format!("`{}` is not a number, so it has no parts", self.spell(other.ty()))))
            }
            real if is_imaginary => {
                let real = self.load(real, span)?;
                let setup = real.constant.is_none().then(|| self.discard(real.clone()));
                Ok(Operand::Value(zero(real.ty).after(setup.into_iter().collect())))
            }
            real => Ok(real),
        }
    }

    /// Applies a unary operator. In GNU C, `~` gives the conjugate.
    pub(super) fn complex_unary(&mut self, op: Unary, operand: Rvalue, span: Span) -> Checked<Rvalue> {
        if op == Unary::Not {
            let truth = self.convert_complex(operand, Ty::BOOL);
            return self.unary(op, truth, span);
        }
        let (ty, mut setup) = (operand.ty, Vec::new());
        let mut parts = self.split_lanes(operand, &mut setup);
        for (part, is_negated) in parts.iter_mut().zip([op == Unary::Minus, op != Unary::Plus]) {
            if is_negated {
                *part = negated(part);
            }
        }
        Ok(self.join_lanes(ty, parts, setup))
    }

    pub(super) fn complex_binary(&mut self, op: Binary, left: Rvalue, right: Rvalue, span: Span) -> Checked<Rvalue> {
        use Binary::*;
        let (types, mut setup) = ([left.ty, right.ty], Vec::new());
        let part = self.common_complex(left.ty, right.ty).expect("one is complex");
        let [left_is_real, right_is_real] = types.map(|ty| !ty.is_record());
        let ([a, b], [c, d]) = (self.parts(left, part, &mut setup), self.parts(right, part, &mut setup));
        let product = |left, right| combine(Mul, left, right);
        // A real operand has no imaginary part at all. Treating it as zero would give other results for infinities and
        // signed zeros.
        let parts = match op {
            Eq | Ne => {
                let both = combine(if op == Eq { And } else { Or }, &combine(op, &a, &c), &combine(op, &b, &d));
                return Ok(self.fold_or_hold(both, &mut setup).after(setup));
            }
            Add | Sub if right_is_real => [combine(op, &a, &c), b],
            Add | Sub if left_is_real => [combine(op, &a, &c), if op == Sub { negated(&d) } else { d }],
            Add | Sub => [combine(op, &a, &c), combine(op, &b, &d)],
            Mul | Div if right_is_real => [combine(op, &a, &c), combine(op, &b, &c)],
            Mul if left_is_real => [product(&a, &c), product(&a, &d)],
            Mul => [combine(Sub, &product(&a, &c), &product(&b, &d)), combine(Add, &product(&a, &d), &product(&b, &c))],
            Div => self.quotient([a, b], [c, d], &mut setup),
            _ => return Err(self.bad_operands(op.symbol(), types[0], types[1], span)),
        };
        let ty = self.complex_type(part);
        Ok(self.join_lanes(ty, parts.into(), setup))
    }

    /// Divides `a + bi` by `c + di`, by multiplying both by the divisor's conjugate. For floats, the conjugate is first
    /// scaled by its larger part so that no square overflows (Smith, "Algorithm 116: Complex division").
    fn quotient(&mut self, [a, b]: [Rvalue; 2], [c, d]: [Rvalue; 2], setup: &mut Vec<Statement>) -> [Rvalue; 2] {
        use Binary::*;
        let [x, y] = if c.ty.is_floating() {
            let size = |part: &Rvalue| fold_unary(UnaryOp::Abs, part.expr.clone());
            let imaginary_is_larger = Expr::binary(BinaryOp::Compare(Comparison::Lt), size(&c), size(&d));
            let larger = self.fold_or_hold(
                Rvalue::new(c.ty, Expr::conditional(imaginary_is_larger, d.expr.clone(), c.expr.clone())),
                setup,
            );
            [&c, &d].map(|part| self.fold_or_hold(combine(Div, part, &larger), setup))
        } else {
            [c.clone(), d.clone()]
        };
        let cross = |op, first, second| combine(op, &combine(Mul, first, &x), &combine(Mul, second, &y));
        let divisor = self.fold_or_hold(cross(Add, &c, &d), setup);
        [cross(Add, &a, &b), cross(Sub, &b, &a)].map(|part| combine(Div, &part, &divisor))
    }
}
