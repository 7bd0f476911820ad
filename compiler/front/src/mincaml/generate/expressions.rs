//! Generates expressions, either for their value or in tail position. A `unit` becomes an expression with no type.

use super::Body;
use crate::mincaml::closures::Binding;
use crate::mincaml::syntax::{self, Binary, ExprKind as Syntax, Item, Literal, Unary};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value};
use crate::tree::{Expr, ExprKind, Statement, StatementKind};

pub fn literal_value(literal: Literal) -> Option<Value> {
    match literal {
        Literal::Unit => None,
        Literal::Bool(value) => Some(Value::I32(value.into())),
        Literal::Int(value) => Some(Value::I32(value)),
        Literal::Float(value) => Some(Value::double(value)),
    }
}

pub fn literal(literal: Literal) -> Expr {
    literal_value(literal).map_or_else(|| Expr::sequence(Vec::new(), None), Expr::constant)
}

pub fn is_nothing(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::Sequence(statements, None) if statements.is_empty())
}

/// Makes an expression that runs `setup` and then yields `value`.
pub fn after(setup: Vec<Statement>, value: Expr) -> Expr {
    if setup.is_empty() { value } else { Expr::sequence(setup, Some(value)) }
}

pub fn return_value(value: Expr) -> Statement {
    let location = value.location;
    let leave = |value| Statement::new(StatementKind::Return(value)).at(location);
    if value.ty.is_some() { leave(Some(value)) } else { Statement::block(vec![value.into(), leave(None)]) }
}

impl Body<'_, '_> {
    pub(super) fn value(&mut self, expr: &syntax::Expr) -> Expr {
        let location = self.unit.location(expr.span);
        let value = match &expr.kind {
            Syntax::Literal(value) => literal(*value),
            Syntax::Variable(variable) => self.read(*variable),
            Syntax::Unary(Unary::Not, operand) => not(self.value(operand)),
            Syntax::Unary(Unary::Negate(_), operand) => Expr::unary(UnaryOp::Negate, self.value(operand)),
            Syntax::Binary(operator, left, right) => binary(*operator, self.value(left), self.value(right)),
            Syntax::If { condition, then, otherwise } => self.conditional(condition, then, otherwise),
            Syntax::Block(items, last) => after(self.items(items), self.value(last)),
            Syntax::Call(callee, arguments) => self.call(expr, callee, arguments),
            Syntax::Tuple(fields) => self.make_tuple(expr, fields),
            Syntax::MakeArray { length, element } => self.make_array(length, element, location),
            Syntax::Get { array, index } => self.get(array, index),
            Syntax::Put { array, index, value } => self.put(array, index, value),
        };
        value.at(location)
    }

    /// Generates `expr` in tail position, as a statement that returns its value.
    pub(super) fn tail(&mut self, expr: &syntax::Expr) -> Statement {
        let statement = match &expr.kind {
            Syntax::If { condition, then, otherwise } => {
                Statement::when(self.value(condition), self.tail(then), Some(self.tail(otherwise)))
            }
            Syntax::Binary(Binary::And, left, right) => {
                Statement::when(self.value(left), self.tail(right), Some(return_value(Expr::int(0))))
            }
            Syntax::Binary(Binary::Or, left, right) => {
                Statement::when(self.value(left), return_value(Expr::int(1)), Some(self.tail(right)))
            }
            Syntax::Block(items, last) => {
                let mut statements = self.items(items);
                statements.push(self.tail(last));
                Statement::block(statements)
            }
            Syntax::Call(callee, arguments) => self.tail_call(expr, callee, arguments),
            _ => return_value(self.value(expr)),
        };
        statement.at(self.unit.location(expr.span))
    }

    fn items(&mut self, items: &[Item]) -> Vec<Statement> {
        let mut statements = Vec::new();
        for item in items {
            match item {
                Item::Let(_, value) if self.unit.closures.literal(value).is_some() => {}
                Item::Let(array, _) if matches!(self.unit.closures.bindings[*array], Binding::StaticArray { .. }) => {}
                Item::Let(variable, value) => {
                    let value = self.value(value);
                    statements.push(self.bind(*variable, value));
                }
                Item::LetTuple(variables, tuple) => self.destructure(variables, tuple, &mut statements),
                Item::LetRec(function) => statements.extend(self.make_closure(*function)),
                Item::Do(expr) => statements.push(self.value(expr).into()),
            }
        }
        statements
    }

    /// Generates an `if`. Programs often write `a && b` as `if a then b else false`, so such forms are turned back into
    /// `&&` and `||`, which become jumps when they are used as conditions.
    fn conditional(&mut self, condition: &syntax::Expr, then: &syntax::Expr, otherwise: &syntax::Expr) -> Expr {
        let condition = self.value(condition);
        match (self.unit.closures.literal(then), self.unit.closures.literal(otherwise)) {
            (Some(Literal::Bool(true)), _) => binary(Binary::Or, condition, self.value(otherwise)),
            (Some(Literal::Bool(false)), _) => binary(Binary::And, not(condition), self.value(otherwise)),
            (_, Some(Literal::Bool(true))) => binary(Binary::Or, not(condition), self.value(then)),
            (_, Some(Literal::Bool(false))) => binary(Binary::And, condition, self.value(then)),
            _ => Expr::conditional(condition, self.value(then), self.value(otherwise)),
        }
    }
}

fn not(operand: Expr) -> Expr {
    Expr::new(ExprKind::Not(Box::new(operand)), Some(Type::I32))
}

fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    let operator = match operator {
        Binary::And => return Expr::new(ExprKind::And(Box::new(left), Box::new(right)), Some(Type::I32)),
        Binary::Or => return Expr::new(ExprKind::Or(Box::new(left), Box::new(right)), Some(Type::I32)),
        Binary::Add(_) => BinaryOp::Add,
        Binary::Subtract(_) => BinaryOp::Sub,
        Binary::Multiply(_) => BinaryOp::Mul,
        Binary::Divide(_) => BinaryOp::Div,
        Binary::Modulo => BinaryOp::Rem,
        Binary::Compare(comparison) => BinaryOp::Compare(comparison),
    };
    Expr::binary(operator, left, right)
}
