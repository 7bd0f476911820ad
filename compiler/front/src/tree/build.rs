//! Convenient constructors for trees. A new node has no location until `at` gives it one.

use super::{Call, Expr, ExprKind, Function, LabelId, Local, LocalId, Place, Statement, StatementKind, Storage};
use crate::ids::Table;
use crate::program::{Access, Attributes, Location, Signature, SymbolId, Variable};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};

impl Function {
    /// Makes a function with an empty body and no locals. The caller must add the locals for its parameters.
    pub fn new(symbol: SymbolId, signature: Signature, start: Location) -> Self {
        Self {
            symbol,
            signature,
            parameters: Vec::new(),
            locals: Table::new(),
            labels: Table::new(),
            body: Statement::block(Vec::new()),
            attributes: Attributes::default(),
            parent: None,
            start,
            end: start,
        }
    }

    pub fn temporary(&mut self, ty: Type) -> LocalId {
        self.locals.push(Local::scalar(ty, Variable::TEMPORARY))
    }

    pub fn label(&mut self) -> LabelId {
        self.labels.push(None)
    }
}

impl Local {
    pub fn scalar(ty: Type, variable: Variable) -> Self {
        Self { storage: Storage::Scalar(ty.into()), align: ty.size(), volatile: false, variable }
    }

    pub fn bytes(size: u32, align: u32, variable: Variable) -> Self {
        Self { storage: Storage::Bytes(size), align, volatile: false, variable }
    }
}

impl Statement {
    pub fn new(kind: StatementKind) -> Self {
        Self { kind, location: Location::NONE }
    }

    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    pub fn block(statements: Vec<Self>) -> Self {
        Self::new(StatementKind::Block(statements))
    }

    pub fn when(condition: Expr, then: Self, otherwise: Option<Self>) -> Self {
        Self::new(StatementKind::If { condition, then: Box::new(then), otherwise: otherwise.map(Box::new) })
    }

    /// Takes the statement out of its tree, leaving an empty one.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::block(Vec::new()))
    }
}

impl From<Expr> for Statement {
    fn from(expr: Expr) -> Self {
        Self { location: expr.location, kind: StatementKind::Expr(expr) }
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Option<Type>) -> Self {
        Self { kind, ty, location: Location::NONE }
    }

    pub fn at(self, location: Location) -> Self {
        Self { location, ..self }
    }

    /// Returns the type of an expression that must have a value.
    pub fn value_type(&self) -> Type {
        self.ty.expect("an operand has a value")
    }

    pub fn constant(value: Value) -> Self {
        Self::new(ExprKind::Constant(value), Some(value.ty()))
    }

    pub fn int(value: i32) -> Self {
        Self::constant(Value::I32(value))
    }

    pub fn symbol(symbol: SymbolId) -> Self {
        Self::new(ExprKind::Symbol(symbol), Some(Type::I32))
    }

    pub fn local_address(local: LocalId) -> Self {
        Self::new(ExprKind::LocalAddress(local), Some(Type::I32))
    }

    pub fn local(local: LocalId, ty: Type) -> Self {
        Self::new(ExprKind::Read(Place::Local(local)), Some(ty))
    }

    pub fn load(address: Self, access: Access) -> Self {
        Self::new(ExprKind::Read(Place::Memory(Box::new(address), access)), Some(access.width.ty()))
    }

    pub fn assign(place: Place, value: Self) -> Self {
        let ty = value.ty;
        Self::new(ExprKind::Assign(place, Box::new(value)), ty)
    }

    pub fn set_local(local: LocalId, value: Self) -> Self {
        Self::assign(Place::Local(local), value)
    }

    pub fn store(address: Self, access: Access, value: Self) -> Self {
        Self::assign(Place::Memory(Box::new(address), access), value)
    }

    pub fn unary(op: UnaryOp, operand: Self) -> Self {
        let ty = op.result(operand.value_type());
        Self::new(ExprKind::Unary(op, Box::new(operand)), Some(ty))
    }

    pub fn binary(op: BinaryOp, left: Self, right: Self) -> Self {
        let ty = op.result(left.value_type());
        Self::new(ExprKind::Binary(op, Box::new(left), Box::new(right)), Some(ty))
    }

    pub fn compare(comparison: Comparison, left: Self, right: Self) -> Self {
        Self::binary(BinaryOp::Compare(comparison), left, right)
    }

    /// Adds a constant number of bytes to this address.
    pub fn offset(self, bytes: i32) -> Self {
        if bytes == 0 { self } else { Self::binary(BinaryOp::Add, self, Self::int(bytes)) }
    }

    pub fn conditional(condition: Self, then: Self, otherwise: Self) -> Self {
        let ty = then.ty.and(otherwise.ty);
        let (condition, then, otherwise) = (Box::new(condition), Box::new(then), Box::new(otherwise));
        Self::new(ExprKind::Conditional { condition, then, otherwise }, ty)
    }

    pub fn call(callee: Self, arguments: Vec<Self>, signature: Signature) -> Self {
        let ty = signature.result;
        Self::new(ExprKind::Call(Box::new(Call { callee, arguments, signature })), ty)
    }

    /// Makes a direct call whose signature follows from its arguments.
    pub fn call_symbol(function: SymbolId, arguments: Vec<Self>, result: Option<Type>) -> Self {
        let types: Vec<Type> = arguments.iter().map(Self::value_type).collect();
        Self::call(Self::symbol(function), arguments, Signature::of_scalars(&types, result))
    }

    pub fn sequence(statements: Vec<Statement>, value: Option<Self>) -> Self {
        let ty = value.as_ref().and_then(|value| value.ty);
        Self::new(ExprKind::Sequence(statements, value.map(Box::new)), ty)
    }

    /// Takes the expression out of its tree, leaving one that does nothing.
    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::sequence(Vec::new(), None))
    }
}

impl Call {
    /// Returns the callee, if this is a direct call.
    pub fn target(&self) -> Option<SymbolId> {
        match self.callee.kind {
            ExprKind::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }
}
