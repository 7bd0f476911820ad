//! Generates calls.
//!
//! A function takes its own arguments, and then its free variables or its closure, with [`Passing::Separate`].
//! Arguments that get no register go through a static area, which the caller fills just before the call and the callee
//! reads first thing. So no argument is on the stack, and a tail call is a jump.

use super::expressions::{after, is_nothing, return_value};
use super::{Body, Home, Unit};
use crate::mincaml::builtins::{self, Implementation};
use crate::mincaml::layout::Class;
use crate::mincaml::syntax::{self, FunctionId, VariableId, VariableKind};
use crate::mincaml::types::Shape;
use crate::program::{Access, Data, Location, Parameter, Passing, Signature, SymbolId, SymbolKind};
use crate::scalar::Type;
use crate::tree::{Expr, ExprKind, LabelId, LocalId, Statement, StatementKind, Storage};

/// Counts the arguments of each type, to find those that get no register.
#[derive(Default)]
struct Registers {
    taken: [usize; 2],
}

impl Registers {
    /// Counts the next argument. If it gets no register, returns its position among those of its type in the static
    /// area.
    fn overflow(&mut self, ty: Type) -> Option<usize> {
        let taken = &mut self.taken[usize::from(ty.is_float())];
        *taken += 1;
        taken.checked_sub(Passing::SEPARATE_REGISTERS + 1)
    }
}

impl Unit<'_> {
    /// Returns the symbol for a [`Binding::Label`] variable: an external array, or the static closure of a function.
    pub(super) fn label(&mut self, variable: VariableId) -> SymbolId {
        let Shape::Function(parameters, result) = self.shape(self.typing.of_variable[variable]) else {
            return self.output.globals.symbols.external(&self.program.variables[variable].name, SymbolKind::Data);
        };
        if let Some(&closure) = self.statics.get(&variable) {
            return closure;
        }
        let parameters: Vec<Type> = parameters.iter().filter_map(|&ty| self.class(ty)).map(Class::ty).collect();
        let entry = self.closure_entry(variable, &parameters, self.class(*result).map(Class::ty));
        let closure = self.define(variable, ".closure", SymbolKind::Data);
        let data = self.addresses(closure, &[entry]);
        self.output.globals.data.push(data);
        self.statics.insert(variable, closure);
        closure
    }

    /// Generates the code that a static closure points at. Like the code of any closure, it takes the closure as its
    /// last argument, and it calls the function without that argument.
    fn closure_entry(&mut self, function: VariableId, types: &[Type], result: Option<Type>) -> SymbolId {
        let symbol = self.define(function, ".entry", SymbolKind::Function);
        let mut body = self.body(symbol, result, self.program.variables[function].span);
        let locals: Vec<LocalId> = types.iter().chain(&[Type::I32]).map(|&ty| body.function.temporary(ty)).collect();
        let mut statements = body.receive(&locals);
        let arguments = locals.iter().zip(types).map(|(&local, &ty)| Expr::local(local, ty)).collect();
        let call = body.call_by_name(function, arguments, result, &mut statements);
        statements.push(return_from(call.at(body.function.start)));
        body.finish(statements);
        symbol
    }

    fn overflow_place(&mut self, ty: Type, position: usize) -> Expr {
        let defined = Some(self.location(self.program.main.span));
        let globals = &mut self.output.globals;
        Expr::symbol(*self.overflow.entry((ty, position)).or_insert_with(|| {
            let name = format!("argument.{}.{}", ty.name(), Passing::SEPARATE_REGISTERS + position + 1);
            let symbol = globals.symbols.internal(&name, SymbolKind::Data);
            globals.symbols[symbol].defined = defined;
            globals.data.push(Data::zeroed(symbol, ty.size(), ty.size()));
            symbol
        }))
    }
}

fn overflow_access(ty: Type) -> Access {
    let mut access = Access::plain(ty);
    access.alias.kind = if ty.is_float() { Class::Float } else { Class::Int }.alias_kind();
    access
}

/// Makes a statement that returns the result of `call`. Only a call of one of the program's own functions can become a
/// jump.
fn return_from(call: Expr) -> Statement {
    match call.kind {
        ExprKind::Call(own) if own.signature.passing == Passing::Separate => {
            Statement::new(StatementKind::TailCall(*own)).at(call.location)
        }
        _ => return_value(call),
    }
}

impl Body<'_, '_> {
    /// Makes these locals the function's parameters. Returns the code that fetches those that arrive in the static
    /// area.
    pub(super) fn receive(&mut self, parameters: &[LocalId]) -> Vec<Statement> {
        self.function.signature.passing = Passing::Separate;
        let (mut registers, mut fetches) = (Registers::default(), Vec::new());
        for &local in parameters {
            let ty = self.type_of_local(local);
            if let Some(position) = registers.overflow(ty) {
                let passed = Expr::load(self.unit.overflow_place(ty, position), overflow_access(ty));
                fetches.push(Expr::set_local(local, passed).into());
            } else {
                self.function.parameters.push(local);
                self.function.signature.parameters.push(Parameter::Scalar(ty));
            }
        }
        fetches
    }

    pub(super) fn call(&mut self, call: &syntax::Expr, callee: &syntax::Expr, arguments: &[syntax::Expr]) -> Expr {
        let mut setup = Vec::new();
        let call = self.prepare(call, callee, arguments, &mut setup);
        after(setup, call)
    }

    pub(super) fn tail_call(
        &mut self,
        call: &syntax::Expr,
        callee: &syntax::Expr,
        arguments: &[syntax::Expr],
    ) -> Statement {
        let mut statements = Vec::new();
        match (self.itself, &callee.kind) {
            (Some((function, start)), &syntax::ExprKind::Variable(name))
                if self.unit.program.functions[function].name == name =>
            {
                self.self_tail_call(function, start, arguments, self.unit.location(call.span), &mut statements);
            }
            _ => {
                let call = self.prepare(call, callee, arguments, &mut statements);
                statements.push(return_from(call));
            }
        }
        Statement::block(statements)
    }

    /// Turns a function's tail call of itself into a loop, in which the free variables stay where they are.
    fn self_tail_call(
        &mut self,
        function: FunctionId,
        start: LabelId,
        arguments: &[syntax::Expr],
        location: Location,
        statements: &mut Vec<Statement>,
    ) {
        let mut assignments = Vec::new();
        for (&parameter, argument) in self.unit.program.functions[function].parameters.iter().zip(arguments) {
            if matches!(argument.kind, syntax::ExprKind::Variable(same) if same == parameter) {
                continue;
            }
            let value = self.value(argument);
            let (Some(ty), Some(&Home::Local(local))) = (value.ty, self.homes.get(&parameter)) else {
                statements.push(value.into());
                continue;
            };
            let next = self.function.temporary(ty);
            statements.push(Expr::set_local(next, value).at(location).into());
            assignments.push(Expr::set_local(local, Expr::local(next, ty)).at(location).into());
        }
        statements.append(&mut assignments);
        statements.push(Statement::new(StatementKind::Goto(start)).at(location));
    }

    /// Adds the code that prepares a call to `setup`, and returns the call, which must run straight after that code.
    fn prepare(
        &mut self,
        call: &syntax::Expr,
        callee: &syntax::Expr,
        arguments: &[syntax::Expr],
        setup: &mut Vec<Statement>,
    ) -> Expr {
        let result = self.unit.type_of(call);
        let prepared = match callee.kind {
            syntax::ExprKind::Variable(name) if self.unit.program.variables[name].kind != VariableKind::Value => {
                let arguments = self.arguments(arguments, setup);
                self.call_by_name(name, arguments, result, setup)
            }
            _ => {
                let closure = self.hold_word(callee, setup);
                let mut arguments = self.arguments(arguments, setup);
                arguments.push(closure.clone());
                self.call_own(Expr::load(closure, Access::immutable(Type::I32)), arguments, result, setup)
            }
        };
        prepared.at(self.unit.location(call.span))
    }

    /// Generates the arguments. A `unit` is not passed, but the code that computes it must still run in its turn.
    fn arguments(&mut self, arguments: &[syntax::Expr], setup: &mut Vec<Statement>) -> Vec<Expr> {
        let values: Vec<Expr> =
            arguments.iter().map(|argument| self.value(argument)).filter(|value| !is_nothing(value)).collect();
        if values.iter().all(|value| value.ty.is_some()) { values } else { self.hold_all(values, setup) }
    }

    fn hold_all(&mut self, values: Vec<Expr>, setup: &mut Vec<Statement>) -> Vec<Expr> {
        values.into_iter().filter_map(|value| self.hold(value, setup)).collect()
    }

    fn call_by_name(
        &mut self,
        name: VariableId,
        mut arguments: Vec<Expr>,
        result: Option<Type>,
        setup: &mut Vec<Statement>,
    ) -> Expr {
        let variable = &self.unit.program.variables[name];
        let VariableKind::Function(function) = variable.kind else {
            return match builtins::find(&variable.name).map(|builtin| builtin.implementation) {
                Some(Implementation::Operator(operator)) => Expr::unary(operator, arguments.remove(0)),
                Some(Implementation::Runtime) => self.unit.call_runtime(&variable.name, arguments, result),
                Some(Implementation::Library) | None => self.unit.call_external(&variable.name, arguments, result),
            };
        };
        let environment = &self.unit.closures.environments[function];
        let extra = if environment.in_closure { &[name] } else { &environment.free[..] };
        arguments.extend(extra.iter().map(|&variable| self.read(variable)));
        self.call_own(Expr::symbol(self.unit.code[function]), arguments, result, setup)
    }

    fn call_own(
        &mut self,
        code: Expr,
        mut arguments: Vec<Expr>,
        result: Option<Type>,
        setup: &mut Vec<Statement>,
    ) -> Expr {
        let mut registers = Registers::default();
        let positions: Vec<_> = arguments.iter().map(|argument| registers.overflow(argument.value_type())).collect();
        if positions.iter().any(Option::is_some) {
            // Evaluate all the arguments first, since any of them may make a call that uses the same static area.
            for (argument, position) in self.hold_all(std::mem::take(&mut arguments), setup).into_iter().zip(positions)
            {
                let ty = argument.value_type();
                match position.map(|position| self.unit.overflow_place(ty, position)) {
                    Some(place) => setup.push(Expr::store(place, overflow_access(ty), argument).into()),
                    None => arguments.push(argument),
                }
            }
        }
        let types: Vec<Type> = arguments.iter().map(Expr::value_type).collect();
        Expr::call(code, arguments, Signature { passing: Passing::Separate, ..Signature::of_scalars(&types, result) })
    }

    fn type_of_local(&self, local: LocalId) -> Type {
        match self.function.locals[local].storage {
            Storage::Scalar(width) => width.ty(),
            Storage::Bytes(_) => unreachable!("every MinCaml value is a scalar"),
        }
    }
}
