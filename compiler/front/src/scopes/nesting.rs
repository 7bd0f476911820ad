//! Finds what nested functions need from the functions that enclose them, and lays out the records that hold it.
//!
//! A function whose nested functions use its variables or labels has a *shared record*. The record holds the function's
//! static link, the variables that they use, the pointers to those functions, and a jump buffer if they jump to its
//! labels.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use crate::program::SymbolId;
use crate::tree::{Expr, ExprKind, Function, LabelId, LocalId, Node, Statement, StatementKind};

/// This is enough for the library's `jmp_buf`, and for glibc's.
pub const JUMP_BUFFER_BYTES: u32 = 256;

#[derive(Default)]
pub struct Scope {
    pub parent: Option<SymbolId>,
    /// The number of functions that enclose this one.
    pub depth: usize,
    /// True if the function uses something of an enclosing function. Otherwise it is an ordinary function, as in gcc.
    pub needs_link: bool,
    /// True if the function needs a link and its address is taken, so that code which knows nothing of links may call
    /// it.
    pub has_stub: bool,
    pub record: Option<Record>,
}

#[derive(Default)]
pub struct Record {
    pub size: u32,
    pub align: u32,
    pub variables: BTreeMap<LocalId, i32>,
    /// The offset of the pointer to each nested function that has a stub.
    pub pointers: BTreeMap<SymbolId, i32>,
    /// The labels that nested functions jump to, in ascending order.
    pub landings: Vec<LabelId>,
    pub jump_buffer: i32,
}

impl Record {
    fn add(&mut self, size: u32, align: u32) -> i32 {
        let offset = self.size.next_multiple_of(align);
        self.size = offset.saturating_add(size);
        self.align = self.align.max(align);
        offset as i32
    }
}

/// The outer variables and labels, and the functions, that the body of one function mentions.
#[derive(Default)]
struct Uses {
    variables: BTreeSet<(SymbolId, LocalId)>,
    labels: BTreeSet<(SymbolId, LabelId)>,
    called: BTreeSet<SymbolId>,
    addressed: BTreeSet<SymbolId>,
}

impl Uses {
    fn collect(&mut self, node: Node<'_>) {
        match node {
            Node::Expr(Expr { kind: ExprKind::Call(call), .. }) if call.target().is_some() => {
                self.called.extend(call.target());
                return call.arguments.iter().for_each(|argument| self.collect(Node::Expr(argument)));
            }
            Node::Expr(Expr { kind: ExprKind::Symbol(symbol), .. }) => self.addressed.extend([*symbol]),
            Node::Expr(Expr { kind: ExprKind::OuterAddress { function, local }, .. }) => {
                self.variables.insert((*function, *local));
            }
            Node::Statement(Statement { kind: StatementKind::OuterGoto { function, label }, .. }) => {
                self.labels.insert((*function, *label));
            }
            _ => {}
        }
        node.for_each_child(&mut |child| self.collect(child));
    }
}

pub struct Nesting {
    scopes: FxHashMap<SymbolId, Scope>,
}

impl Nesting {
    pub fn of(functions: &[Function]) -> Self {
        let scope = |function: &Function| (function.symbol, Scope { parent: function.parent, ..Scope::default() });
        let mut nesting = Self { scopes: functions.iter().map(scope).collect() };
        let mut uses = Vec::new();
        for function in functions {
            nesting.scope_mut(function.symbol).depth = nesting.ancestors(function.symbol).count();
            let mut found = Uses::default();
            found.collect(Node::Statement(&function.body));
            uses.push((function.symbol, found));
        }
        nesting.find_links(&uses);
        nesting.lay_out_records(functions, &uses);
        nesting
    }

    /// Returns the scope of a function, or `None` if the program does not define it.
    pub fn get(&self, function: SymbolId) -> Option<&Scope> {
        self.scopes.get(&function)
    }

    pub fn scope(&self, function: SymbolId) -> &Scope {
        &self.scopes[&function]
    }

    pub fn record(&self, function: SymbolId) -> &Record {
        self.scope(function).record.as_ref().expect("a function that is reached into has a record")
    }

    /// Returns the function whose record a call of `function` must pass, if any.
    pub fn link_target(&self, function: SymbolId) -> Option<SymbolId> {
        self.get(function).filter(|scope| scope.needs_link)?.parent
    }

    fn scope_mut(&mut self, function: SymbolId) -> &mut Scope {
        self.scopes.get_mut(&function).expect("a function of the program")
    }

    fn ancestors(&self, function: SymbolId) -> impl Iterator<Item = SymbolId> {
        std::iter::successors(self.scope(function).parent, |&outer| self.scope(outer).parent)
    }

    /// Finds the functions that need a static link. A function that uses an outer record needs one, and so does every
    /// function between it and the record's owner. The callers of those functions must pass the links, so they use
    /// outer records in turn.
    fn find_links(&mut self, uses: &[(SymbolId, Uses)]) {
        let mut users: FxHashMap<SymbolId, Vec<SymbolId>> = FxHashMap::default();
        let mut reaches = Vec::new();
        for (user, uses) in uses {
            uses.called.union(&uses.addressed).for_each(|&used| users.entry(used).or_default().push(*user));
            reaches.extend(uses.variables.iter().map(|&(owner, _)| (*user, owner)));
            reaches.extend(uses.labels.iter().map(|&(owner, _)| (*user, owner)));
        }
        while let Some((mut function, owner)) = reaches.pop() {
            while let Some(parent) = self.scope(function).parent.filter(|_| function != owner) {
                if !std::mem::replace(&mut self.scope_mut(function).needs_link, true) {
                    self.scope_mut(parent).record.get_or_insert(Record { size: 4, align: 4, ..Record::default() });
                    reaches.extend(users.get(&function).into_iter().flatten().map(|&user| (user, parent)));
                }
                function = parent;
            }
        }
    }

    fn lay_out_records(&mut self, functions: &[Function], uses: &[(SymbolId, Uses)]) {
        let by_symbol: FxHashMap<_, _> = functions.iter().map(|function| (function.symbol, function)).collect();
        let mut all = Uses::default();
        for (_, uses) in uses {
            all.variables.extend(&uses.variables);
            all.labels.extend(&uses.labels);
            all.addressed.extend(&uses.addressed);
        }
        for (owner, id) in all.variables {
            let local = &by_symbol[&owner].locals[id];
            let record = self.record_mut(owner);
            let offset = record.add(local.storage.size(), local.align);
            record.variables.insert(id, offset);
        }
        for function in all.addressed {
            if let Some(parent) = self.link_target(function) {
                self.scope_mut(function).has_stub = true;
                let record = self.record_mut(parent);
                let offset = record.add(4, 4);
                record.pointers.insert(function, offset);
            }
        }
        for (owner, label) in all.labels {
            let record = self.record_mut(owner);
            if record.landings.is_empty() {
                record.jump_buffer = record.add(JUMP_BUFFER_BYTES, 8);
            }
            record.landings.push(label);
        }
    }

    fn record_mut(&mut self, function: SymbolId) -> &mut Record {
        self.scope_mut(function).record.as_mut().expect("a function that is reached into has a record")
    }
}
