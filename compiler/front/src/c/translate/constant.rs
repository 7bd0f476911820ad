//! Constant expressions (C11 6.6). Arithmetic is folded as each operand is built, by the evaluator that the optimiser
//! uses. The initialiser of a static object may also hold addresses, such as `&table[2]`, so it is evaluated from its
//! finished tree.

use super::Translator;
use crate::c::ast;
use crate::c::source::Checked;
use crate::c::types::Ty;
use crate::program::{Linkage, SymbolId};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tree::{Expr, ExprKind, Place};

/// A value that the linker can put in static data.
#[derive(Clone, Copy)]
pub enum Constant {
    Number(Value),
    Address(SymbolId, i32),
    /// The difference between the addresses of two labels.
    Difference(SymbolId, SymbolId),
}

pub fn fold_unary(op: UnaryOp, operand: Expr) -> Expr {
    match operand.kind {
        ExprKind::Constant(value) => Expr::constant(op.evaluate(value)),
        _ => Expr::unary(op, operand),
    }
}

pub fn fold_binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    match (&left.kind, &right.kind) {
        (&ExprKind::Constant(x), &ExprKind::Constant(y)) if let Some(value) = op.evaluate(x, y) => {
            Expr::constant(value)
        }
        (_, ExprKind::Constant(Value::I32(1))) if op == BinaryOp::Mul => left,
        (_, ExprKind::Constant(Value::I32(0))) if op.is_shift() => left,
        _ => Expr::binary(op, left, right),
    }
}

/// Adds `bytes` to an address, and merges it with a constant that the address already ends in.
pub fn offset(address: Expr, bytes: i32) -> Expr {
    match address.kind {
        ExprKind::Constant(Value::I32(base)) => Expr::int(base.wrapping_add(bytes)),
        ExprKind::Binary(BinaryOp::Add, base, addend) if let ExprKind::Constant(Value::I32(more)) = addend.kind => {
            base.offset(more.wrapping_add(bytes))
        }
        _ => address.offset(bytes),
    }
}

impl Translator<'_> {
    /// Evaluates an integer constant expression. `what` names the expression in an error.
    pub(super) fn integer_constant(&mut self, expr: &ast::Expr, what: &str) -> Checked<(i128, Ty)> {
        let value = self.value(expr)?;
        if !value.ty.is_integer() {
            return Err(self.error(expr.span, format!("{what} must be an integer, not `{}`", self.spell(value.ty))));
        }
        let number = value.number().ok_or_else(|| self.error(expr.span, format!("{what} must be a constant")))?;
        Ok((number, value.ty))
    }

    /// Evaluates a tree if it is constant. Like gcc, this goes beyond the standard: it reads `const` objects, and
    /// subtracts two addresses within one object.
    pub(super) fn evaluate(&self, expr: &Expr) -> Option<Constant> {
        let truth = |holds: bool| Constant::Number(Value::I32(holds.into()));
        Some(match &expr.kind {
            &ExprKind::Constant(value) => Constant::Number(value),
            &ExprKind::Symbol(symbol) => Constant::Address(symbol, 0),
            ExprKind::Read(Place::Memory(address, access)) if !access.volatile => match self.evaluate(address)? {
                Constant::Address(symbol, offset) => self.unit.read_constant(symbol, offset as u32, access.width)?,
                _ => return None,
            },
            ExprKind::Unary(op, operand) => match self.evaluate(operand)? {
                Constant::Number(value) => Constant::Number(op.evaluate(value)),
                _ => return None,
            },
            ExprKind::Binary(op, left, right) => self.combine(*op, self.evaluate(left)?, self.evaluate(right)?)?,
            ExprKind::Expected(operand, _) => self.evaluate(operand)?,
            ExprKind::Not(operand) => truth(!self.holds(operand)?),
            ExprKind::And(left, right) => truth(self.holds(left)? && self.holds(right)?),
            ExprKind::Or(left, right) => truth(self.holds(left)? || self.holds(right)?),
            ExprKind::Conditional { condition, then, otherwise } => {
                self.evaluate(if self.holds(condition)? { then } else { otherwise })?
            }
            _ => return None,
        })
    }

    fn holds(&self, condition: &Expr) -> Option<bool> {
        match self.evaluate(condition)? {
            Constant::Number(value) => Some(value.bits() != 0),
            Constant::Address(symbol, _) => self.is_never_null(symbol).then_some(true),
            Constant::Difference(..) => None,
        }
    }

    fn is_never_null(&self, symbol: SymbolId) -> bool {
        self.program.globals.symbols[symbol].linkage != Linkage::Weak
    }

    fn combine(&self, op: BinaryOp, left: Constant, right: Constant) -> Option<Constant> {
        use Constant::{Address, Difference, Number};
        let is_label = |symbol| self.program.globals.symbols[symbol].kind == crate::program::SymbolKind::Label;
        Some(match (op, left, right) {
            (_, Number(x), Number(y)) => Number(op.evaluate(x, y)?),
            (BinaryOp::Add, Address(symbol, offset), Number(Value::I32(more)))
            | (BinaryOp::Add, Number(Value::I32(more)), Address(symbol, offset)) => {
                Address(symbol, offset.wrapping_add(more))
            }
            (BinaryOp::Sub, Address(symbol, offset), Number(Value::I32(less))) => {
                Address(symbol, offset.wrapping_sub(less))
            }
            (BinaryOp::Sub | BinaryOp::Compare(_), Address(one, x), Address(other, y)) if one == other => {
                Number(op.evaluate(Value::I32(x), Value::I32(y))?)
            }
            (BinaryOp::Sub, Address(one, 0), Address(other, 0)) if is_label(one) && is_label(other) => {
                Difference(one, other)
            }
            (
                BinaryOp::Compare(test @ (Comparison::Eq | Comparison::Ne)),
                Address(symbol, _),
                Number(Value::I32(0)),
            ) if self.is_never_null(symbol) => Number(Value::from_bits(Type::I32, (test == Comparison::Ne).into())),
            _ => return None,
        })
    }
}
