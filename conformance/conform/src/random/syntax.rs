//! The tree of a random program. Every node keeps its children in lists, so that the reducer needs no case for each
//! kind of node.
//!
//! An expression has no side effects, since only the entry function stores to globals or through pointers. So the order
//! in which a compiler evaluates operands cannot show. No function is recursive.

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
    /// A local of the function with this index.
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
    /// An element of this array or pointer. The operand is the index.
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

    /// Returns the type of a number, or of the elements of an array or a pointer.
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
    /// The statement's expressions are the target and the value.
    Assign(Option<Binary>),
    /// Applies `++` or `--` to the statement's one expression.
    Step(Binary),
    Evaluate,
    /// The statement has a condition and two blocks.
    If,
    /// Runs the statement's block while `counter` goes from 0 to one less than `rounds`.
    Loop {
        counter: Name,
        rounds: i32,
        is_for: bool,
    },
    /// Each of the statement's blocks has a case value, or `None` for the default.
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
    /// For a variadic function, the number of parameters that have names. The others are fetched with `va_arg`.
    pub named: Option<usize>,
    pub shape: Shape,
    pub body: Vec<Statement>,
    /// The expression that the function returns at its end.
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
    /// Each function calls only the ones before it. The last is the entry, which the partner calls.
    pub functions: Vec<Function>,
    /// The arguments of the entry function.
    pub arguments: Vec<Number>,
}

impl Tree {
    /// Returns the type of each of the scalars that a variable holds.
    pub fn cell_types(&self, shape: Shape) -> Vec<Scalar> {
        match shape {
            Shape::Scalar(ty) | Shape::Pointer(ty) => vec![ty],
            Shape::Array(ty, length) => vec![ty; length],
            Shape::Record(record) => self.records[record].clone(),
        }
    }
}
