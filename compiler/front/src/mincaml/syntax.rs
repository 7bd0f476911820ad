//! The syntax tree. Every use of a name points at its binding, so later steps need not deal with shadowing.

use crate::ids::{Table, define_id};
use crate::scalar::Comparison;

define_id!(VariableId, "variable");
define_id!(FunctionId, "function");
define_id!(ExprId, "expr");

/// A range of bytes of the source. Lines and columns count from 1.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub start: u32,
    pub end: u32,
    pub line: u32,
    pub column: u32,
    pub last_line: u32,
}

impl Span {
    pub fn to(self, last: Self) -> Self {
        Self { end: last.end, last_line: last.last_line, ..self }
    }
}

pub struct Program {
    pub variables: Table<VariableId, Variable>,
    /// The functions, in the order in which they begin. So every function that one can name comes before it, apart from
    /// itself and its inner functions.
    pub functions: Table<FunctionId, Function>,
    pub main: Expr,
    pub expr_count: usize,
}

pub struct Variable {
    pub name: String,
    /// The place where the variable is bound or, for an external, first used.
    pub span: Span,
    pub kind: VariableKind,
    /// The function whose body or parameters bind the variable.
    pub owner: Option<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Value,
    Function(FunctionId),
    External,
}

pub struct Function {
    pub name: VariableId,
    pub parameters: Vec<VariableId>,
    pub body: Expr,
}

pub struct Expr {
    pub id: ExprId,
    pub kind: ExprKind,
    pub span: Span,
    /// An upper bound on the depth of the tree that is generated from this expression.
    pub height: u32,
}

pub enum ExprKind {
    Literal(Literal),
    Variable(VariableId),
    Unary(Unary, Box<Expr>),
    Binary(Binary, Box<Expr>, Box<Expr>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// A sequence of `let ... in` and `... ;`. It is kept flat, so that a long program does not make a deep tree.
    Block(Vec<Item>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    Tuple(Vec<Expr>),
    MakeArray {
        length: Box<Expr>,
        element: Box<Expr>,
    },
    Get {
        array: Box<Expr>,
        index: Box<Expr>,
    },
    Put {
        array: Box<Expr>,
        index: Box<Expr>,
        value: Box<Expr>,
    },
}

pub enum Item {
    Let(VariableId, Expr),
    LetTuple(Vec<VariableId>, Expr),
    LetRec(FunctionId),
    Do(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Unit,
    Bool(bool),
    Int(i32),
    Float(f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate(Number),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add(Number),
    Subtract(Number),
    Multiply(Number),
    Divide(Number),
    Modulo,
    Compare(Comparison),
    And,
    Or,
}

/// The type that an arithmetic operator works on, as its spelling shows: `+` or `+.`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Int,
    Float,
}

impl Binary {
    pub const SPELLINGS: [(&str, Self); 17] = [
        ("+.", Self::Add(Number::Float)),
        ("-.", Self::Subtract(Number::Float)),
        ("*.", Self::Multiply(Number::Float)),
        ("/.", Self::Divide(Number::Float)),
        ("<>", Self::Compare(Comparison::Ne)),
        ("<=", Self::Compare(Comparison::Le)),
        (">=", Self::Compare(Comparison::Ge)),
        ("&&", Self::And),
        ("||", Self::Or),
        ("+", Self::Add(Number::Int)),
        ("-", Self::Subtract(Number::Int)),
        ("*", Self::Multiply(Number::Int)),
        ("/", Self::Divide(Number::Int)),
        ("=", Self::Compare(Comparison::Eq)),
        ("<", Self::Compare(Comparison::Lt)),
        (">", Self::Compare(Comparison::Gt)),
        ("mod", Self::Modulo),
    ];

    pub fn spelling(self) -> &'static str {
        Self::SPELLINGS.iter().find(|(_, operator)| *operator == self).expect("every operator is spelled").0
    }

    /// Returns the operator's precedence. A higher one binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Compare(_) => 3,
            Self::Add(_) | Self::Subtract(_) => 4,
            Self::Multiply(_) | Self::Divide(_) | Self::Modulo => 5,
        }
    }

    /// Returns the type of the operands and the result, if the operator is arithmetic.
    pub fn number(self) -> Option<Number> {
        match self {
            Self::Add(number) | Self::Subtract(number) | Self::Multiply(number) | Self::Divide(number) => Some(number),
            Self::Modulo => Some(Number::Int),
            Self::Compare(_) | Self::And | Self::Or => None,
        }
    }
}

impl Unary {
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Not => "not",
            Self::Negate(Number::Int) => "-",
            Self::Negate(Number::Float) => "-.",
        }
    }
}

impl Item {
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Self::Let(_, value) | Self::LetTuple(_, value) | Self::Do(value) => Some(value),
            Self::LetRec(_) => None,
        }
    }
}

impl ExprKind {
    /// Visits the subexpressions in the order in which they are written, but not the bodies of functions.
    pub fn for_each_part<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        match self {
            Self::Literal(_) | Self::Variable(_) => {}
            Self::Unary(_, only) => visit(only),
            Self::Binary(_, first, second)
            | Self::MakeArray { length: first, element: second }
            | Self::Get { array: first, index: second } => [first, second].into_iter().for_each(|part| visit(part)),
            Self::If { condition: first, then: second, otherwise: third }
            | Self::Put { array: first, index: second, value: third } => {
                [first, second, third].into_iter().for_each(|part| visit(part));
            }
            Self::Block(items, last) => items.iter().filter_map(Item::value).chain([&**last]).for_each(visit),
            Self::Call(callee, arguments) => [&**callee].into_iter().chain(arguments).for_each(visit),
            Self::Tuple(fields) => fields.iter().for_each(visit),
        }
    }
}

impl Program {
    /// Visits each `let x = e`.
    pub fn for_each_let(&self, mut visit: impl FnMut(VariableId, &Expr)) {
        self.for_each_expr(|_, expr| {
            let ExprKind::Block(items, _) = &expr.kind else { return };
            for item in items {
                if let Item::Let(variable, value) = item {
                    visit(*variable, value);
                }
            }
        });
    }

    /// Visits each expression before its parts, with the function that it lies in.
    pub fn for_each_expr<'a>(&'a self, mut visit: impl FnMut(Option<FunctionId>, &'a Expr)) {
        fn walk<'a>(expr: &'a Expr, visit: &mut impl FnMut(&'a Expr)) {
            visit(expr);
            expr.kind.for_each_part(|part| walk(part, visit));
        }
        let bodies = self.functions.iter().map(|(id, function)| (Some(id), &function.body));
        for (owner, body) in [(None, &self.main)].into_iter().chain(bodies) {
            walk(body, &mut |expr| visit(owner, expr));
        }
    }
}
