//! Closure conversion: how each function reaches the variables that it does not bind.
//!
//! - A name for a literal is the literal.
//! - Outside all functions nothing runs twice, so a variable bound there is *static*: it has one place in memory.
//!   If it is a short array of a literal, so have its elements.
//! - A function that is only ever called by name gets the rest as further arguments (lambda lifting; Johnsson, 1985).
//! - Any other has a closure, which holds its code address and their values. With none to hold, the closure is static
//!   data, and calls by name do without it.
//! - A variable that is bound very far out is not copied into every closure on the way, which would take quadratic
//!   room. The outermost of those closures holds it, and each of the others holds a *link* to the one around it.

use std::collections::BTreeSet;

use super::infer::Typing;
use super::syntax::{Expr, ExprKind, FunctionId, Literal, Program, VariableId, VariableKind};
use super::types::Shape;
use crate::ids::Table;

/// Past this, a closure is cheaper than the arguments, and a chain of functions would otherwise grow quadratically.
const MOST_LIFTED: usize = 32;

/// A variable that is bound more than this many functions out is reached through links.
const FARTHEST_COPIED: usize = 32;

/// Bounds what an array adds to the executable.
const LONGEST_STATIC_ARRAY: i32 = 1024;

pub struct Closures {
    pub reach: Table<VariableId, Reach>,
    pub environments: Table<FunctionId, Environment>,
    nesting: Nesting,
}

/// Which functions lie inside which. They are numbered in the order in which they begin.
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

    /// The child of `outer` that `inner` lies in, and how many links lead from `inner` to it.
    fn way_out(&self, inner: FunctionId, outer: FunctionId) -> (FunctionId, usize) {
        let depth = self.depths[outer] + 1;
        let candidates = &self.by_depth[depth];
        (candidates[candidates.partition_point(|&id| id <= inner) - 1], self.depths[inner] - depth)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reach {
    Literal(Literal),
    Static,
    StaticArray {
        length: i32,
        element: Literal,
    },
    /// A function without a closure of its own making, or an external.
    Label,
    /// Each activation has its own, and inner functions get a copy.
    Local,
}

impl Reach {
    pub fn is_static(self) -> bool {
        matches!(self, Self::Static | Self::StaticArray { .. })
    }
}

pub struct Environment {
    /// The [`Reach::Local`] variables that come from outside, in the order of their bindings. A link
    /// comes first, and is the name of the function around this one.
    pub free: Vec<VariableId>,
    pub in_closure: bool,
}

impl Closures {
    pub fn of(program: &Program, typing: &Typing) -> Self {
        let mut closures = Self { reach: Table::new(), environments: Table::new(), nesting: Nesting::of(program) };
        for (id, variable) in program.variables.iter() {
            closures.reach.push(match variable.kind {
                _ if *typing.types.shape(typing.of_variable[id]) == Shape::Unit => Reach::Literal(Literal::Unit),
                VariableKind::Value => Reach::Local,
                VariableKind::Function(_) | VariableKind::External => Reach::Label,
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
                links[id].is_some() || free.len() > if as_value[function.name] > 0 { 0 } else { MOST_LIFTED };
            if in_closure {
                closures.reach[function.name] = Reach::Local;
            }
            closures.environments.push(Environment { free, in_closure });
        }
        closures
    }

    /// For a variable that `user` has no copy of, the function whose closure holds it and the number of links to that.
    pub fn holder(&self, program: &Program, user: FunctionId, variable: VariableId) -> (FunctionId, usize) {
        self.nesting.way_out(user, program.variables[variable].owner.expect("only a function's variables are local"))
    }

    pub fn literal(&self, expr: &Expr) -> Option<Literal> {
        match expr.kind {
            ExprKind::Literal(literal) => Some(literal),
            ExprKind::Variable(variable) => match self.reach[variable] {
                Reach::Literal(literal) => Some(literal),
                _ => None,
            },
            _ => None,
        }
    }

    fn find_literals(&mut self, program: &Program) {
        program.for_each_let(|variable, value| {
            if let Some(literal) = self.literal(value) {
                self.reach[variable] = Reach::Literal(literal);
            }
        });
    }

    fn find_static_arrays(&mut self, program: &Program) {
        program.for_each_let(|variable, value| {
            if let (Reach::Static, ExprKind::MakeArray { length, element }) = (self.reach[variable], &value.kind)
                && let Some(Literal::Int(length @ 0..=LONGEST_STATIC_ARRAY)) = self.literal(length)
                && let Some(element) = self.literal(element)
            {
                self.reach[variable] = Reach::StaticArray { length, element };
            }
        });
    }

    /// Also finds the static variables.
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
                    if user.is_some() && self.reach[variable] == Reach::Local {
                        self.reach[variable] = Reach::Static;
                    }
                    return;
                };
                let depths = &self.nesting.depths;
                if let Some(inner) = user.filter(|&inner| depths[inner] - depths[owner] > FARTHEST_COPIED) {
                    let (holder, count) = self.nesting.way_out(inner, owner);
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

    /// To call a lifted function, a function needs all that the callee does.
    fn free_variables(&self, program: &Program, named: &BTreeSet<VariableId>) -> Vec<VariableId> {
        let mut free = BTreeSet::new();
        for &variable in named {
            match (self.reach[variable], program.variables[variable].kind) {
                (Reach::Local, _) => free.extend([variable]),
                (Reach::Label, VariableKind::Function(callee)) => free.extend(&self.environments[callee].free),
                _ => {}
            }
        }
        free.into_iter().collect()
    }
}

struct Uses {
    /// What each function, with those inside it, names of the variables of the functions around it.
    named: Table<FunctionId, BTreeSet<VariableId>>,
    /// How often each variable is named other than to call it.
    as_value: Table<VariableId, i32>,
    /// If a search for a far variable comes to a function's closure, how many more links it may follow from there.
    links: Table<FunctionId, Option<usize>>,
}
