//! Assignment (C11 6.5.16), and the operators `++` and `--`.
//!
//! The target of a compound assignment is evaluated only once, so its address may be kept in a temporary:
//!
//! ```text
//! *next() += 2      =>      t = next(); *t = *t + 2
//! ```

use super::Translator;
use super::convert::Purpose;
use super::operand::{Home, Object, Operand, Origin, Rvalue};
use crate::c::ast::{self, Binary};
use crate::c::source::{Checked, Span};
use crate::c::types::Ty;
use crate::scalar::{BinaryOp, UnaryOp, Value};
use crate::tree::{Expr, ExprKind, Place, Statement, StatementKind, Storage};

impl Translator<'_> {
    pub(super) fn assignment(
        &mut self,
        op: Option<Binary>,
        target: &ast::Expr,
        source: &ast::Expr,
        span: Span,
    ) -> Checked<Rvalue> {
        let object = self.modifiable(target);
        let effects = self.effects;
        let (mut value, object) = (self.value(source)?, object?);
        let Some(op) = op else {
            let value = self.convert_as_assigned(value, object.ty, Purpose::Assignment, span)?;
            return Ok(self.store(object, value, true));
        };
        // No call in the right operand may come between the read and the write of the target (C11 6.5.16.2p3).
        let mut setup = Vec::new();
        if self.effects != effects && value.ty.is_scalar() {
            value = self.hold_value(value, &mut setup);
        }
        let object = self.hold_object(object, &mut setup);
        let old = self.load(Operand::Object(object.clone()), span)?;
        let new = self.binary(op, old, value, span)?;
        let new = self.convert_as_assigned(new, object.ty, Purpose::Assignment, span)?;
        Ok(self.store(object, new, true).after(setup))
    }

    pub(super) fn step(&mut self, op: Binary, gives_old: bool, target: &ast::Expr, span: Span) -> Checked<Rvalue> {
        let (object, mut steps) = (self.modifiable(target)?, Vec::new());
        if !object.ty.is_scalar() && self.types.lanes(object.ty).is_none() {
            return Err(self.error(span, format!("`{0}{0}` cannot take `{1}`", op.symbol(), self.spell(object.ty))));
        }
        let object = self.hold_object(object, &mut steps);
        let mut old = self.load(Operand::Object(object.clone()), span)?;
        if gives_old {
            old = self.snapshot(old, &mut steps);
        }
        let kept = gives_old.then(|| old.clone());
        let new = self.binary(op, old, Rvalue::integer(Ty::INT, 1), span)?;
        let new = self.cast(new, object.ty, span)?;
        let stored = self.store(object, new, true);
        let Some(kept) = kept else { return Ok(stored.after(steps)) };
        steps.push(self.discard(stored));
        Ok(kept.after(steps))
    }

    /// Copies a value to a temporary in `setup`, so that no later store can change it.
    pub(super) fn snapshot(&mut self, value: Rvalue, setup: &mut Vec<Statement>) -> Rvalue {
        if value.ty.is_scalar() {
            return self.hold_value(value, setup);
        }
        let (ty, copy) = (value.ty, self.temporary_object(value.ty));
        let stored = self.store(copy.clone(), value, true);
        setup.push(self.discard(stored));
        Rvalue::new(ty, copy.address())
    }

    /// Translates `target`, which must be a modifiable lvalue (C11 6.3.2.1p1).
    pub(super) fn modifiable(&mut self, target: &ast::Expr) -> Checked<Object> {
        let object = match self.operand(target)? {
            Operand::Object(object) if object.origin != Origin::Temporary && !object.ty.is_function() => object,
            _ => return Err(self.error(target.span, "this is not a variable or other object, so it cannot be changed")),
        };
        let problem = match object.ty {
            ty if ty.is_array() => "an array cannot be assigned; copy its elements, as `memcpy` and `strcpy` do",
            ty if ty.is_const() => "this is `const`, so it cannot be changed",
            ty if self.types.has_const(ty) => "this has a `const` member, so it cannot be assigned",
            ty if !self.types.is_complete(ty) => return Err(self.incomplete(target.span, "this object", ty)),
            _ => return Ok(object),
        };
        Err(self.error(target.span, problem))
    }

    /// Stores `value`, which already has the object's type. An object that is not `visible` to the program yet may be
    /// written before the value is complete.
    pub(super) fn store(&mut self, object: Object, mut value: Rvalue, visible: bool) -> Rvalue {
        self.effects += 1;
        let ty = object.ty;
        if let Some(bits) = object.bits {
            return self.store_bits(object, bits, value);
        } else if ty.is_scalar() {
            return Rvalue::new(ty, Expr::assign(object.place(), value.expr));
        }
        let (mut steps, is_aligned) = (Vec::new(), object.align >= self.types.align(ty));
        let object = Object { home: Home::Memory(self.hold(object.clone().address(), &mut steps)), ..object };
        if !is_aligned {
            value = self.hold_value(value, &mut steps);
            steps.push(self.copy(object, self.object_at(value.ty, value.expr.clone())));
            return value.after(steps);
        }
        let address = object.clone().address();
        match self.result_address(&mut value.expr).filter(|_| !visible) {
            Some(result) => {
                if let ExprKind::LocalAddress(unused) = std::mem::replace(result, address.clone()).kind {
                    self.body.function.locals[unused].storage = Storage::Bytes(0);
                }
                steps.push(self.discard(value));
            }
            None => steps.push(self.copy(object, self.object_at(value.ty, value.expr))),
        }
        Rvalue::new(ty, address).after(steps)
    }

    /// If a structure comes straight from a call, returns the argument that tells the callee where to put it.
    fn result_address<'tree>(&self, value: &'tree mut Expr) -> Option<&'tree mut Expr> {
        let ExprKind::Sequence(steps, Some(result)) = &mut value.kind else { return None };
        let [Statement { kind: StatementKind::Expr(Expr { kind: ExprKind::Call(call), .. }), .. }] = &mut steps[..]
        else {
            return None;
        };
        call.arguments.first_mut().filter(|first| match (&first.kind, &result.kind) {
            (ExprKind::LocalAddress(passed), ExprKind::LocalAddress(used)) => {
                passed == used && self.body.function.locals[*used].variable.name.is_none()
            }
            _ => false,
        })
    }

    /// Keeps the side effects of an expression, and drops the work that only its value needs.
    pub(super) fn discard(&self, value: Rvalue) -> Statement {
        discard(value.expr)
    }
}

fn discard(mut expr: Expr) -> Statement {
    match &mut expr.kind {
        ExprKind::Constant(_) | ExprKind::Symbol(_) | ExprKind::LocalAddress(_) => return Statement::block(Vec::new()),
        ExprKind::Sequence(steps, value) => {
            let mut steps = std::mem::take(steps);
            steps.extend(value.take().map(|value| discard(*value)));
            return Statement::block(steps).at(expr.location);
        }
        // A narrow store drops the high bits by itself.
        ExprKind::Assign(Place::Memory(_, access), value) => {
            let (kept_bits, wide) = match &mut value.kind {
                ExprKind::Unary(UnaryOp::SignExtend8, wide) => (8, wide),
                ExprKind::Unary(UnaryOp::SignExtend16, wide) => (16, wide),
                ExprKind::Binary(BinaryOp::And, wide, mask) if let ExprKind::Constant(Value::I32(mask)) = mask.kind => {
                    (mask.trailing_ones(), wide)
                }
                _ => return expr.into(),
            };
            if kept_bits >= access.width.size() * 8 {
                **value = wide.take();
            }
        }
        _ => {}
    }
    expr.into()
}
