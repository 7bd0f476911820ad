//! Implements dynamic scope, by the two classic methods (Aho, Sethi and Ullman, *Compilers*, 7.4).
//!
//! *Shallow access* keeps one cell for each name, which points at its current binding. A new binding saves the old
//! value of the cell in its own activation record:
//!
//! ```text
//! {                               saved = x.binding
//!     _Dynamic int x = 2;         storage = 2;  x.binding = &storage
//!     f(x);                       f(*x.binding)
//! }                               x.binding = saved
//! ```
//!
//! *Deep access* chains the bindings of all names through the activation records, and each use searches the chain from
//! the newest binding. With either method, every way out of a binding's block undoes the binding.

use std::collections::BTreeMap;

use mipskit_sort::{CollectByInsertion, StableSort};
use rustc_hash::FxHashMap;

use super::{define_cell, load, named, return_after, set, store, word};
use crate::options::Dynamic;
use crate::program::{Globals, Linkage, Location, Role, Signature, SymbolId, SymbolKind};
use crate::scalar::{Comparison, Type};
use crate::tree::{
    Expr, ExprKind, Function, LabelId, Local, LocalId, Node, NodeMut, Program, Statement, StatementKind,
};

/// The offsets of the words in a link of the deep chain. A shallow binding has only the first word.
const PREVIOUS: i32 = 0;
const NAME: i32 = 4;
const ADDRESS: i32 = 8;

enum Method {
    /// Shallow access, with the cell of each name.
    Shallow(BTreeMap<SymbolId, SymbolId>),
    Deep {
        newest: SymbolId,
        search: SymbolId,
    },
}

/// Rewrites the program's dynamic variables, and returns the cells that it made for them.
pub fn resolve(program: &mut Program, method: Dynamic) -> Vec<SymbolId> {
    let names = dynamic_names(program);
    if names.is_empty() {
        return Vec::new();
    }
    if names.iter().any(|&name| program.globals.symbols[name].linkage != Linkage::Internal) {
        let value = if method == Dynamic::Deep { "deep" } else { "shallow" };
        program.globals.assumptions.push(("dynamic", value.to_owned()));
    }
    let method = match method {
        Dynamic::Shallow => Method::Shallow(
            names.iter().map(|&name| (name, shallow_cell(&mut program.globals, name))).collect_by_insertion(),
        ),
        Dynamic::Deep => {
            let newest = define_cell(&mut program.globals, "__newest_binding", Linkage::Weak, None);
            let search = search_function(&mut program.globals, newest);
            let method = Method::Deep { newest, search: search.symbol };
            program.functions.push(search);
            method
        }
    };
    for function in &mut program.functions {
        let mut body = function.body.take();
        let mut rewriter = Rewriter {
            method: &method,
            function,
            open: Vec::new(),
            at_label: FxHashMap::default(),
            links: FxHashMap::default(),
        };
        rewriter.find_labels(Node::Statement(&body));
        rewriter.rewrite(NodeMut::Statement(&mut body));
        function.body = body;
    }
    match method {
        Method::Shallow(cells) => cells.into_values().collect(),
        Method::Deep { newest, .. } => vec![newest],
    }
}

fn dynamic_names(program: &Program) -> Vec<SymbolId> {
    let mut names = Vec::new();
    for function in &program.functions {
        Node::Statement(&function.body).walk(&mut |node| match node {
            Node::Statement(Statement { kind: StatementKind::Bind { name, .. }, .. })
            | Node::Expr(Expr { kind: ExprKind::DynamicAddress(name), .. }) => names.push(*name),
            _ => {}
        });
    }
    names.stable_sort();
    names.dedup();
    names
}

/// Defines the cell for a name. The cell of an external name is weak, so that objects compiled separately share it.
fn shallow_cell(globals: &mut Globals, name: SymbolId) -> SymbolId {
    let outermost = &globals.symbols[name];
    let linkage = if outermost.linkage == Linkage::Internal { Linkage::Internal } else { Linkage::Weak };
    define_cell(globals, &format!("{}.binding", outermost.name()), linkage, Some(name))
}

/// Makes the function that searches the deep chain. A name is identified by the address of its outermost binding. The
/// function takes that address, and returns the address of the current binding.
fn search_function(globals: &mut Globals, newest: SymbolId) -> Function {
    let symbol = globals.symbols.internal("__find_binding", SymbolKind::Function);
    globals.symbols[symbol].defined = Some(Location::NONE);
    let mut function = Function::new(symbol, Signature::of_scalars(&[Type::I32], Some(Type::I32)), Location::NONE);
    let name = function.locals.push(Local::scalar(Type::I32, named("name", Role::Parameter)));
    let link = function.locals.push(Local::scalar(Type::I32, named("link", Role::Local)));
    function.parameters.push(name);
    let give = |value| Statement::new(StatementKind::Return(Some(value)));
    let found = Expr::compare(Comparison::Eq, load(word(link).offset(NAME)), word(name));
    let step = Statement::block(vec![
        Statement::when(found, give(load(word(link).offset(ADDRESS))), None),
        set(link, load(word(link).offset(PREVIOUS))),
    ]);
    function.body = Statement::block(vec![
        set(link, load(Expr::symbol(newest))),
        Statement::new(StatementKind::Loop { condition: Some(word(link)), test_first: true, body: Box::new(step) }),
        give(word(name)),
    ]);
    function
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Binding {
    name: SymbolId,
    storage: LocalId,
}

struct Rewriter<'a> {
    method: &'a Method,
    function: &'a mut Function,
    /// The bindings in force at the node being visited, outermost first.
    open: Vec<Binding>,
    at_label: FxHashMap<LabelId, Vec<Binding>>,
    /// For each binding's storage, the local that links it to the binding before.
    links: FxHashMap<LocalId, LocalId>,
}

impl Rewriter<'_> {
    fn find_labels(&mut self, node: Node<'_>) {
        let depth = self.open.len();
        match node {
            Node::Statement(Statement { kind: StatementKind::Bind { name, storage, .. }, .. }) => {
                self.open.push(Binding { name: *name, storage: *storage });
            }
            Node::Statement(Statement { kind: StatementKind::Label(label), .. }) if depth > 0 => {
                self.at_label.insert(*label, self.open.clone());
            }
            _ => {}
        }
        node.for_each_child(&mut |child| self.find_labels(child));
        self.open.truncate(depth);
    }

    fn rewrite(&mut self, mut node: NodeMut<'_>) {
        if let NodeMut::Statement(Statement { kind: StatementKind::Bind { name, storage, .. }, .. }) = node {
            self.open.push(Binding { name: *name, storage: *storage });
        }
        node.reborrow().for_each_child(&mut |child| self.rewrite(child));
        match node {
            NodeMut::Statement(statement) => self.rewrite_statement(statement),
            NodeMut::Expr(expr) => {
                if let ExprKind::DynamicAddress(name) = expr.kind {
                    *expr = self.current_address(name).at(expr.location);
                }
            }
        }
    }

    fn rewrite_statement(&mut self, statement: &mut Statement) {
        let location = statement.location;
        let replacement = match &mut statement.kind {
            StatementKind::Bind { body, .. } => {
                let binding = self.open.pop().expect("pushed on the way down");
                Statement::block(vec![self.bind(binding), body.take(), self.unbind(binding)])
            }
            StatementKind::Goto(label) if !self.open.is_empty() || self.at_label.contains_key(label) => {
                self.jump(*label)
            }
            StatementKind::Return(value) if !self.open.is_empty() => {
                let cleanup = self.unbind_down_to(0);
                return_after(self.function, value.take(), cleanup, location)
            }
            StatementKind::ComputedGoto(target) if !self.open.is_empty() => self.computed_jump(target.take()),
            _ => return,
        };
        *statement = replacement.at(location);
    }

    /// Makes a jump that undoes the bindings of the blocks that it leaves, and makes those of the blocks that it
    /// enters. The only jump that enters a binding's block is the landing of a goto from a nested function.
    fn jump(&mut self, label: LabelId) -> Statement {
        let wanted = self.at_label.get(&label).cloned().unwrap_or_default();
        let common = self.open.iter().zip(&wanted).take_while(|(here, there)| here == there).count();
        let mut steps = self.unbind_down_to(common);
        steps.extend(wanted[common..].iter().map(|&binding| self.bind(binding)));
        steps.push(Statement::new(StatementKind::Goto(label)));
        Statement::block(steps)
    }

    /// Rewrites a computed goto. Which bindings must be undone depends on the label, so the jump becomes a test for
    /// each label.
    fn computed_jump(&mut self, target: Expr) -> Statement {
        let address = self.function.temporary(Type::I32);
        let mut steps = vec![set(address, target)];
        for label in self.function.labels.ids() {
            if let Some(symbol) = self.function.labels[label] {
                let chosen = Expr::compare(Comparison::Eq, word(address), Expr::symbol(symbol));
                steps.push(Statement::when(chosen, self.jump(label), None));
            }
        }
        steps.push(Statement::new(StatementKind::ComputedGoto(word(address))));
        Statement::block(steps)
    }

    fn unbind_down_to(&mut self, depth: usize) -> Vec<Statement> {
        (depth..self.open.len()).rev().map(|index| self.unbind(self.open[index])).collect()
    }

    fn current_address(&self, name: SymbolId) -> Expr {
        match self.method {
            Method::Shallow(_) => load(self.cell(name)),
            Method::Deep { search, .. } => Expr::call_symbol(*search, vec![Expr::symbol(name)], Some(Type::I32)),
        }
    }

    fn bind(&mut self, binding: Binding) -> Statement {
        let (link, cell) = (self.link(binding), self.cell(binding.name));
        let address = Expr::local_address(binding.storage);
        let mut steps = vec![store(link.clone().offset(PREVIOUS), load(cell.clone()))];
        match self.method {
            Method::Shallow(_) => steps.push(store(cell, address)),
            Method::Deep { .. } => steps.extend([
                store(link.clone().offset(NAME), Expr::symbol(binding.name)),
                store(link.clone().offset(ADDRESS), address),
                store(cell, link),
            ]),
        }
        Statement::block(steps)
    }

    fn unbind(&mut self, binding: Binding) -> Statement {
        store(self.cell(binding.name), load(self.link(binding).offset(PREVIOUS)))
    }

    fn cell(&self, name: SymbolId) -> Expr {
        Expr::symbol(match self.method {
            Method::Shallow(cells) => cells[&name],
            Method::Deep { newest, .. } => *newest,
        })
    }

    fn link(&mut self, binding: Binding) -> Expr {
        let size = if matches!(self.method, Method::Deep { .. }) { 12 } else { 4 };
        let new = || self.function.locals.push(Local::bytes(size, 4, named("binding", Role::BindingLink)));
        Expr::local_address(*self.links.entry(binding.storage).or_insert_with(new))
    }
}
