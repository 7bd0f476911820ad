//! Closure conversion: decides how each function reaches its *free variables*, the ones that it uses but does not bind.
//!
//! ```text
//! let rec adder n =                        adder(n)        = make_closure(add; n)
//!   let rec twice x = x + n + n in         twice(x; n)     = x + n + n                 lifted
//!   let rec add x = twice x in             add(x; closure) = twice(x; closure.n)       has a closure
//!   add
//! ```
//!
//! - A name that is bound to a literal is replaced by the literal.
//! - Code outside all functions runs only once, so a variable that is bound there is *static*: it has one place in
//!   memory. If it is a short array filled with a literal, its elements are static too.
//! - A function that is only ever called by name receives its other free variables as extra arguments (lambda lifting;
//!   Johnsson, 1985).
//! - Any other function has a closure, which holds its code address and the values of its free variables. If there are
//!   none, the closure is static data, and a call by name does not pass it.
//! - A variable that is bound many functions out is not copied into every closure on the way, which would take
//!   quadratic space. The outermost of those closures holds it, and each of the others holds a *link* to the closure
//!   around it.

use std::collections::BTreeSet;

use super::infer::Typing;
use super::syntax::{Expr, ExprKind, FunctionId, Literal, Program, VariableId, VariableKind};
use super::types::Shape;
use crate::ids::Table;

/// A function with more free variables than this gets a closure. That is cheaper than so many arguments, and the code
/// of a chain of lifted functions would grow quadratically.
const MAX_LIFTED_VARIABLES: usize = 32;

/// A variable that is bound more than this many functions out is reached through links.
const MAX_COPY_DISTANCE: usize = 32;

/// This limits how much a static array adds to the executable.
const MAX_STATIC_ARRAY_LENGTH: i32 = 1024;

pub struct Closures {
    pub bindings: Table<VariableId, Binding>,
    pub environments: Table<FunctionId, Environment>,
    nesting: Nesting,
}

/// Records which functions lie inside which. Functions are numbered in the order in which they begin.
struct Nesting {
    depths: Table<FunctionId, usize>,
    by_depth: Vec<Vec<FunctionId>>,
}

impl Nesting {
    fn of(program: &Program) -> Self {
        let mut nesting = Self { depths: Table::new(), by_depth: Vec::new() };
        for (id, function) in program.functions.iter() {
            let depth = program.variables[function.name].owner.map_or(0, |parent| nesting.depths[parent] + 1);
            nesting.depths.push(depth);
            nesting.by_depth.resize(nesting.by_depth.len().max(depth + 1), Vec::new());
            nesting.by_depth[depth].push(id);
        }
        nesting
    }

    /// Returns the child of `outer` that contains `inner`, and the number of links that lead from `inner` to that
    /// child.
    fn child_containing(&self, inner: FunctionId, outer: FunctionId) -> (FunctionId, usize) {
        let depth = self.depths[outer] + 1;
        let candidates = &self.by_depth[depth];
        (candidates[candidates.partition_point(|&id| id <= inner) - 1], self.depths[inner] - depth)
    }
}

/// How generated code finds the value of a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binding {
    Literal(Literal),
    Static,
    StaticArray {
        length: i32,
        element: Literal,
    },
    /// The name is a fixed address: it is an external, or a function that needs no closure made at run time.
    Label,
    /// Each activation has its own instance of the variable, and inner functions get a copy.
    Local,
}

impl Binding {
    pub fn is_static(self) -> bool {
        matches!(self, Self::Static | Self::StaticArray { .. })
    }
}

pub struct Environment {
    /// The function's free variables that are [`Binding::Local`], in the order in which they are bound. If there is a
    /// link, it comes first, and is represented by the name of the enclosing function.
    pub free: Vec<VariableId>,
    pub in_closure: bool,
}

impl Closures {
    pub fn of(program: &Program, typing: &Typing) -> Self {
        let mut closures = Self { bindings: Table::new(), environments: Table::new(), nesting: Nesting::of(program) };
        for (id, variable) in program.variables.iter() {
            closures.bindings.push(match variable.kind {
                _ if *typing.types.shape(typing.of_variable[id]) == Shape::Unit => Binding::Literal(Literal::Unit),
                VariableKind::Value => Binding::Local,
                VariableKind::Function(_) | VariableKind::External => Binding::Label,
            });
        }
        closures.find_literals(program);
        let Uses { named, as_value, links } = closures.find_uses(program);
        closures.find_static_arrays(program);
        for (id, function) in program.functions.iter() {
            let mut free = closures.free_variables(program, &named[id]);
            if let Some(parent) = program.variables[function.name].owner.filter(|_| links[id] > Some(0)) {
                let link = program.functions[parent].name;
                free.retain(|&variable| variable != link);
                free.insert(0, link);
            }
            let in_closure =
                links[id].is_some() || free.len() > if as_value[function.name] > 0 { 0 } else { MAX_LIFTED_VARIABLES };
            if in_closure {
                closures.bindings[function.name] = Binding::Local;
            }
            closures.environments.push(Environment { free, in_closure });
        }
        closures
    }

    /// Finds a variable that `user` has no copy of. Returns the function whose closure holds it, and the number of
    /// links that lead there.
    pub fn holder(&self, program: &Program, user: FunctionId, variable: VariableId) -> (FunctionId, usize) {
        self.nesting
            .child_containing(user, program.variables[variable].owner.expect("only a function's variables are local"))
    }

    pub fn literal(&self, expr: &Expr) -> Option<Literal> {
        match expr.kind {
            ExprKind::Literal(literal) => Some(literal),
            ExprKind::Variable(variable) => match self.bindings[variable] {
                Binding::Literal(literal) => Some(literal),
                _ => None,
            },
            _ => None,
        }
    }

    fn find_literals(&mut self, program: &Program) {
        program.for_each_let(|variable, value| {
            if let Some(literal) = self.literal(value) {
                self.bindings[variable] = Binding::Literal(literal);
            }
        });
    }

    fn find_static_arrays(&mut self, program: &Program) {
        program.for_each_let(|variable, value| {
            if let (Binding::Static, ExprKind::MakeArray { length, element }) = (self.bindings[variable], &value.kind)
                && let Some(Literal::Int(length @ 0..=MAX_STATIC_ARRAY_LENGTH)) = self.literal(length)
                && let Some(element) = self.literal(element)
            {
                self.bindings[variable] = Binding::StaticArray { length, element };
            }
        });
    }

    /// Finds which functions use which variables, and marks the static variables.
    fn find_uses(&mut self, program: &Program) -> Uses {
        let mut named = Table::filled(BTreeSet::new(), program.functions.len());
        let mut as_value = Table::filled(0, program.variables.len());
        let mut links = Table::filled(None, program.functions.len());
        program.for_each_expr(|mut user, expr| match expr.kind {
            ExprKind::Call(ref callee, _) => {
                if let ExprKind::Variable(variable) = callee.kind {
                    as_value[variable] -= 1;
                }
            }
            ExprKind::Variable(variable) => {
                as_value[variable] += 1;
                let Some(owner) = program.variables[variable].owner else {
                    if user.is_some() && self.bindings[variable] == Binding::Local {
                        self.bindings[variable] = Binding::Static;
                    }
                    return;
                };
                let depths = &self.nesting.depths;
                if let Some(inner) = user.filter(|&inner| depths[inner] - depths[owner] > MAX_COPY_DISTANCE) {
                    let (holder, count) = self.nesting.child_containing(inner, owner);
                    links[inner] = links[inner].max(Some(count));
                    // A function cannot be given its free variables from that far, so it needs a closure.
                    as_value[variable] += 1;
                    user = Some(holder);
                }
                while let Some(id) = user.filter(|&id| id != owner && program.functions[id].name != variable)
                    && named[id].insert(variable)
                {
                    user = program.variables[program.functions[id].name].owner;
                }
            }
            _ => {}
        });
        for id in program.functions.ids().rev() {
            if let (Some(count @ 1..), Some(parent)) = (links[id], program.variables[program.functions[id].name].owner)
            {
                links[parent] = links[parent].max(Some(count - 1));
            }
        }
        Uses { named, as_value, links }
    }

    /// Returns the free variables of a function that mentions the variables in `named`. A function that calls a lifted
    /// function needs all the free variables of the callee too.
    fn free_variables(&self, program: &Program, named: &BTreeSet<VariableId>) -> Vec<VariableId> {
        let mut free = BTreeSet::new();
        for &variable in named {
            match (self.bindings[variable], program.variables[variable].kind) {
                (Binding::Local, _) => free.extend([variable]),
                (Binding::Label, VariableKind::Function(callee)) => free.extend(&self.environments[callee].free),
                _ => {}
            }
        }
        free.into_iter().collect()
    }
}

struct Uses {
    /// For each function, the variables of enclosing functions that it or its inner functions mention.
    named: Table<FunctionId, BTreeSet<VariableId>>,
    /// How often each variable is used as a value, and not just called.
    as_value: Table<VariableId, i32>,
    /// For each function whose closure lies on a path of links, the most links that may be followed from there.
    links: Table<FunctionId, Option<usize>>,
}
