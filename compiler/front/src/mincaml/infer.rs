//! Monomorphic type inference, by unification.
//!
//! Every variable starts with an unknown type, and each use of it adds an equation:
//!
//! ```text
//! let rec f x = x +. 1.0 in ...      f : 'a -> 'b
//!                                    `+.` takes floats, so 'a = float; it gives one, so 'b = float
//! ```
//!
//! The type that the context expects is passed down into each expression, so that an error points at the smallest part
//! that is wrong.

use mipskit_diagnostics::Diagnostic;

use super::externals::{self, Foreign};
use super::syntax::{
    Binary, Expr, ExprId, ExprKind, FunctionId, Item, Literal, Number, Program, Unary, VariableId, VariableKind,
};
use super::types::{Shape, TypeId, Types, UnifyError};
use super::{Result, Source, builtins};
use crate::ids::Table;

/// The result of inference, in which no type is unknown.
pub struct Typing {
    pub types: Types,
    pub of_variable: Table<VariableId, TypeId>,
    pub of_expr: Table<ExprId, TypeId>,
}

pub fn run(source: Source, program: &Program, foreign: Option<Foreign>) -> Result<Typing> {
    let mut types = Types::new();
    let first_type = |variable: &super::syntax::Variable| match builtins::find(&variable.name) {
        Some(builtin) if variable.kind == VariableKind::External => {
            types.add(Shape::Function(builtin.parameters.to_vec(), builtin.result))
        }
        _ => types.unknown(),
    };
    let of_variable = program.variables.values().map(first_type).collect();
    let typing = Typing { types, of_variable, of_expr: Table::filled(Types::UNIT, program.expr_count) };
    let mut inference = Inference { source, program, typing, compared: Vec::new() };
    inference.check(&program.main, Types::UNIT, Reason::Program)?;
    if let Some(foreign) = foreign {
        externals::check(source, program, &mut inference.typing, foreign)?;
    }
    inference.typing.types.default_unknowns_to_int();
    inference.check_externals()?;
    inference.check_comparisons()?;
    Ok(inference.typing)
}

/// The reason why a type is expected, which helps to explain an error.
#[derive(Clone, Copy)]
enum Reason {
    Plain,
    Program,
    BeforeSemicolon,
    Operand(&'static str),
    Argument(VariableId),
}

struct Inference<'a> {
    source: Source<'a>,
    program: &'a Program,
    typing: Typing,
    /// The left operand of each comparison, whose type may not be known until the end.
    compared: Vec<&'a Expr>,
}

impl<'a> Inference<'a> {
    fn check(&mut self, expr: &'a Expr, expected: TypeId, reason: Reason) -> Result<()> {
        self.typing.of_expr[expr.id] = expected;
        let found = match &expr.kind {
            ExprKind::If { condition, then, otherwise } => {
                self.check(condition, Types::BOOL, Reason::Plain)?;
                self.check(then, expected, reason)?;
                return self.check(otherwise, expected, reason);
            }
            ExprKind::Block(items, last) => {
                items.iter().try_for_each(|item| self.item(item))?;
                return self.check(last, expected, reason);
            }
            ExprKind::Literal(Literal::Unit) => Types::UNIT,
            ExprKind::Literal(Literal::Bool(_)) => Types::BOOL,
            ExprKind::Literal(Literal::Int(_)) => Types::INT,
            ExprKind::Literal(Literal::Float(_)) => Types::FLOAT,
            ExprKind::Variable(variable) => self.typing.of_variable[*variable],
            ExprKind::Unary(operator, operand) => {
                let ty = if let Unary::Negate(number) = operator { type_of(*number) } else { Types::BOOL };
                self.check(operand, ty, Reason::Operand(operator.spelling()))?;
                ty
            }
            ExprKind::Binary(Binary::Compare(_), left, right) => {
                let ty = self.infer(left)?;
                self.check(right, ty, Reason::Plain)?;
                self.compared.push(left);
                Types::BOOL
            }
            ExprKind::Binary(operator, left, right) => {
                let ty = operator.number().map_or(Types::BOOL, type_of);
                self.check(left, ty, Reason::Operand(operator.spelling()))?;
                self.check(right, ty, Reason::Operand(operator.spelling()))?;
                ty
            }
            ExprKind::Call(callee, arguments) => self.call(expr, callee, arguments)?,
            ExprKind::Tuple(fields) => {
                let fields = fields.iter().map(|field| self.infer(field)).collect::<Result<_>>()?;
                self.typing.types.add(Shape::Tuple(fields))
            }
            ExprKind::MakeArray { length, element } => {
                self.check(length, Types::INT, Reason::Plain)?;
                let element = self.infer(element)?;
                self.typing.types.add(Shape::Array(element))
            }
            ExprKind::Get { array, index } => self.element(array, index)?,
            ExprKind::Put { array, index, value } => {
                let element = self.element(array, index)?;
                self.check(value, element, Reason::Plain)?;
                Types::UNIT
            }
        };
        self.typing.types.unify(found, expected).map_err(|cause| self.mismatch(expr, found, expected, cause, reason))
    }

    fn infer(&mut self, expr: &'a Expr) -> Result<TypeId> {
        let ty = self.typing.types.unknown();
        self.check(expr, ty, Reason::Plain).map(|()| ty)
    }

    fn item(&mut self, item: &'a Item) -> Result<()> {
        match item {
            Item::Let(variable, value) => self.check(value, self.typing.of_variable[*variable], Reason::Plain),
            Item::LetTuple(variables, value) => {
                let tuple = Shape::Tuple(self.types_of(variables));
                let tuple = self.typing.types.add(tuple);
                self.check(value, tuple, Reason::Plain)
            }
            Item::LetRec(function) => self.function(*function),
            Item::Do(expr) => self.check(expr, Types::UNIT, Reason::BeforeSemicolon),
        }
    }

    fn function(&mut self, function: FunctionId) -> Result<()> {
        let function = &self.program.functions[function];
        let (parameters, result) = (self.types_of(&function.parameters), self.typing.types.unknown());
        self.typing.of_variable[function.name] = self.typing.types.add(Shape::Function(parameters, result));
        self.check(&function.body, result, Reason::Plain)
    }

    fn call(&mut self, call: &Expr, callee: &'a Expr, arguments: &'a [Expr]) -> Result<TypeId> {
        let ty = self.infer(callee)?;
        let types = &mut self.typing.types;
        if *types.shape(ty) == Shape::Unknown {
            let function = Shape::Function(arguments.iter().map(|_| types.unknown()).collect(), types.unknown());
            let function = types.add(function);
            types.unify(ty, function).expect("new unknowns fit anything");
        }
        let Shape::Function(parameters, result) = types.shape(ty).clone() else {
            let [ty] = types.texts([ty]);
            let error = self.source.error(callee.span, format!("this has type `{ty}`, so it cannot be called"));
            return Err(error.help("is an operator or a `;` missing after it?"));
        };
        if parameters.len() != arguments.len() {
            return Err(self.wrong_count(call, ty, parameters.len(), arguments.len()));
        }
        let reason = if let ExprKind::Variable(name) = callee.kind { Reason::Argument(name) } else { Reason::Plain };
        arguments.iter().zip(parameters).try_for_each(|(argument, ty)| self.check(argument, ty, reason))?;
        Ok(result)
    }

    fn element(&mut self, array: &'a Expr, index: &'a Expr) -> Result<TypeId> {
        let element = self.typing.types.unknown();
        let ty = self.typing.types.add(Shape::Array(element));
        self.check(array, ty, Reason::Plain)?;
        self.check(index, Types::INT, Reason::Plain)?;
        Ok(element)
    }

    fn types_of(&self, variables: &[VariableId]) -> Vec<TypeId> {
        variables.iter().map(|&variable| self.typing.of_variable[variable]).collect()
    }

    fn check_externals(&self) -> Result<()> {
        let variables = &self.program.variables;
        let is_undefined = |&id: &VariableId| {
            let shape = self.typing.types.shape(self.typing.of_variable[id]);
            variables[id].kind == VariableKind::External && !matches!(shape, Shape::Function(..) | Shape::Array(_))
        };
        let Some(undefined) = variables.ids().find(is_undefined).map(|id| &variables[id]) else { return Ok(()) };
        let error = self.source.error(undefined.span, format!("`{}` is not defined", undefined.name));
        let bound = variables.values().filter(|other| other.kind != VariableKind::External && other.name != "_");
        let distances = bound.map(|other| (strsim::osa_distance(&other.name, &undefined.name), other));
        Err(match distances.min_by_key(|&(distance, _)| distance) {
            Some((0, other)) => error.note_at("this one is out of scope there", self.source.excerpt(other.span)),
            Some((distance, other)) if distance <= undefined.name.len() / 3 => {
                error.help(format!("did you mean `{}`?", other.name))
            }
            _ => error.note("only a function or an array can come from another file"),
        })
    }

    fn check_comparisons(&self) -> Result<()> {
        for operand in &self.compared {
            let ty = self.typing.of_expr[operand.id];
            if !matches!(self.typing.types.shape(ty), Shape::Int | Shape::Bool | Shape::Float) {
                let [ty] = self.typing.types.texts([ty]);
                let message = format!("this has type `{ty}`, but only `int`, `bool` and `float` can be compared");
                return Err(self.source.error(operand.span, message));
            }
        }
        Ok(())
    }

    fn wrong_count(&self, call: &Expr, function: TypeId, wanted: usize, given: usize) -> Diagnostic {
        let [ty] = self.typing.types.texts([function]);
        let plural = if wanted == 1 { "" } else { "s" };
        let message = format!("a function of type `{ty}` takes {wanted} argument{plural}, but is given {given}");
        self.source.error(call.span, message).help(if given < wanted {
            "MinCaml has no partial application; and `f -1` subtracts, so write `f (-1)`"
        } else {
            "is a `;` missing? A function that a call returns is called as `(f a) b`"
        })
    }

    fn mismatch(&self, expr: &Expr, found: TypeId, expected: TypeId, cause: UnifyError, reason: Reason) -> Diagnostic {
        let types = &self.typing.types;
        let [found_text, expected_text] = types.texts([found, expected]);
        let message = format!("this has type `{found_text}`, but `{expected_text}` is expected");
        let error = self.source.error(expr.span, message);
        match (reason, types.shape(found), types.shape(expected)) {
            _ if cause == UnifyError::Circular => error.note("a type cannot contain itself"),
            (Reason::Program, ..) => error.note("a program has type `unit`").help("print the result"),
            (Reason::BeforeSemicolon, ..) => error.help("to drop a value, write `let _ = ... in` in place of `;`"),
            (Reason::Operand(operator), Shape::Float, Shape::Int) if operator != "mod" => error
                .help(format!("`{operator}` takes ints; for floats write `{operator}.`, or convert with `truncate`")),
            (Reason::Operand(operator), Shape::Int, Shape::Float) => {
                error.help(format!("`{operator}` takes floats; write `2.0` for `2`, or convert with `float_of_int`"))
            }
            (Reason::Operand("-" | "-."), Shape::Function(..), _) => error.help("`f -1` subtracts, so write `f (-1)`"),
            (Reason::Argument(callee), ..) => {
                let [ty] = types.texts([self.typing.of_variable[callee]]);
                let name = &self.program.variables[callee].name;
                error.note(format!("`{name}` has type `{ty}`; a function in MinCaml has one type only"))
            }
            _ => error,
        }
    }
}

fn type_of(number: Number) -> TypeId {
    match number {
        Number::Int => Types::INT,
        Number::Float => Types::FLOAT,
    }
}
