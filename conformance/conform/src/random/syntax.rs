//! The tree of a random program. Every node keeps its children in lists, so that the reducer needs no case for each.
//!
//! An expression changes nothing, since only the entry function stores to globals or through pointers. So the order in
//! which a compiler works out operands cannot show. No function is recursive.

use crate::number::{Binary, Number, Scalar, Unary};

/// The index of a variable in its program.
pub type Name = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Scalar(Scalar),
    Array(Scalar, usize),
    Pointer(Scalar),
    /// The index of a structure in its program.
    Record(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Global,
    /// The index of the function.
    Local(usize),
    Parameter,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub shape: Shape,
    pub storage: Storage,
    /// The initialiser, which may be empty.
    pub initial: Vec<Number>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operator {
    Constant(Number),
    Variable(Name),
    /// Its operand is the index into this array or pointer.
    Element(Name),
    Member(Name, usize),
    Address,
    Unary(Unary),
    Binary(Binary),
    Conditional,
    Cast,
    Call {
        function: usize,
        is_indirect: bool,
    },
    /// Shows its operand to the partner, with this tag.
    Observe(i32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expression {
    pub operator: Operator,
    pub shape: Shape,
    pub operands: Vec<Expression>,
}

impl Expression {
    pub fn of_type(operator: Operator, ty: Scalar, operands: Vec<Self>) -> Self {
        Self { operator, shape: Shape::Scalar(ty), operands }
    }

    pub fn constant(number: Number) -> Self {
        Self::of_type(Operator::Constant(number), number.ty, Vec::new())
    }

    pub fn int(value: i32) -> Self {
        Self::constant(Number::int(value))
    }

    pub fn binary(op: Binary, left: Self, right: Self) -> Self {
        Self::of_type(Operator::Binary(op), op.result_type(left.ty(), right.ty()), vec![left, right])
    }

    /// The type of a number, or of what an array or a pointer leads to.
    pub fn ty(&self) -> Scalar {
        match self.shape {
            Shape::Scalar(ty) | Shape::Array(ty, _) | Shape::Pointer(ty) => ty,
            Shape::Record(_) => unreachable!("a structure is no operand of arithmetic"),
        }
    }

    pub fn visit(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.visit(visit));
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Its expressions are the target and the value.
    Assign(Option<Binary>),
    /// `++` or `--` of its one expression.
    Step(Binary),
    Evaluate,
    /// It has a condition and two blocks.
    If,
    /// It runs its block while `counter` goes from 0 to one less than `rounds`.
    Loop {
        counter: Name,
        rounds: i32,
        is_for: bool,
    },
    /// Each block has a label, or is the default.
    Switch(Vec<Option<i32>>),
    Break,
    Continue,
    Return,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub action: Action,
    pub expressions: Vec<Expression>,
    pub blocks: Vec<Vec<Statement>>,
}

impl Statement {
    pub fn simple(action: Action, expressions: Vec<Expression>) -> Self {
        Self { action, expressions, blocks: Vec::new() }
    }

    pub fn visit(&self, visit: &mut dyn FnMut(&Self)) {
        visit(self);
        self.blocks.iter().flatten().for_each(|statement| statement.visit(visit));
    }
}

#[derive(Clone, Debug)]
pub struct Function {
    pub parameters: Vec<Name>,
    /// For a variadic function, how many of the parameters have names. The others are fetched with `va_arg`.
    pub named: Option<usize>,
    pub shape: Shape,
    pub body: Vec<Statement>,
    /// What it returns at its end.
    pub result: Expression,
}

impl Function {
    pub fn visit_expressions(&self, visit: &mut dyn FnMut(&Expression)) {
        for statement in &self.body {
            statement.visit(&mut |statement| statement.expressions.iter().for_each(|it| it.visit(visit)));
        }
        self.result.visit(visit);
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The types of each structure's members.
    pub records: Vec<Vec<Scalar>>,
    pub variables: Vec<Variable>,
    /// Each calls only those before it. The last is the entry, which the partner calls.
    pub functions: Vec<Function>,
    /// The arguments of the entry.
    pub arguments: Vec<Number>,
}

impl Tree {
    /// The type of each of the scalars that a variable holds.
    pub fn cell_types(&self, shape: Shape) -> Vec<Scalar> {
        match shape {
            Shape::Scalar(ty) | Shape::Pointer(ty) => vec![ty],
            Shape::Array(ty, length) => vec![ty; length],
            Shape::Record(record) => self.records[record].clone(),
        }
    }
}
