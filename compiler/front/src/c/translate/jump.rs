//! Labels and jumps (C11 6.8.1 and 6.8.6).
//!
//! Some declarations *guard* the rest of their block: a jump may not enter there, or must do something as it leaves.
//!
//! ```text
//! {
//!     int a[n];           a guard: no jump may enter the rest of the block
//!     if (x) goto out;    becomes: free the stack of a; goto out
//! }
//! out:
//! ```
//!
//! The guards of a function form a tree. Each label and each jump records the innermost guard around it, and the path
//! between the two tells what the jump leaves and what it would enter.

use mipskit_diagnostics::Diagnostic;
use rustc_hash::FxHashMap;

use super::Translator;
use super::operand::Rvalue;
use crate::c::limits::MAX_GUARDS;
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::c::types::Ty;
use crate::ids::{Table, define_id};
use crate::program::{SymbolId, SymbolKind};
use crate::tree::{Expr, LabelId, LocalId, NodeMut, Statement, StatementKind};

define_id!(GuardId, "guard");

pub enum Guard {
    VariableType,
    /// A variable-length array, with the local that holds the stack position from before it.
    Stack(LocalId),
    Cleanup(Statement),
    Binding {
        name: SymbolId,
        storage: LocalId,
    },
    StatementExpression,
}

struct OpenGuard {
    guard: Guard,
    span: Span,
    parent: Option<GuardId>,
    depth: u32,
    /// The index in its block of the first statement that the guard covers.
    start: usize,
}

struct Goto {
    label: LabelId,
    span: Span,
    guard: Option<GuardId>,
    /// A placeholder that the tree jumps to until the label is placed, if the jump may have to leave guards on the way.
    placeholder: Option<LabelId>,
}

#[derive(Default)]
pub struct Jumps {
    guards: Table<GuardId, OpenGuard>,
    pub guard: Option<GuardId>,
    labels: FxHashMap<Name, LabelId>,
    placed: FxHashMap<LabelId, (Span, Option<GuardId>)>,
    /// Each mention of a label, for reporting the labels that are never placed.
    mentioned: Vec<(LabelId, Name, Span)>,
    gotos: Vec<Goto>,
    pub breakables: Vec<super::statement::Breakable>,
}

impl Jumps {
    /// Returns the guards that a jump leaves, innermost first, and the guards that it enters.
    fn path(&self, mut from: Option<GuardId>, mut to: Option<GuardId>) -> [Vec<&OpenGuard>; 2] {
        let depth = |guard: Option<GuardId>| guard.map_or(0, |guard| self.guards[guard].depth);
        let (mut left, mut entered) = (Vec::new(), Vec::new());
        while from != to {
            let (end, passed) = if depth(from) >= depth(to) { (&mut from, &mut left) } else { (&mut to, &mut entered) };
            let guard = &self.guards[end.expect("the deeper end is inside a guard")];
            passed.push(guard);
            *end = guard.parent;
        }
        [left, entered]
    }

    /// Returns the statements to run on the way from one guard out to another.
    pub fn leaving(&self, from: Option<GuardId>, to: Option<GuardId>) -> Vec<Statement> {
        let [left, _] = self.path(from, to);
        left.into_iter().filter_map(|opened| opened.guard.on_leaving()).collect()
    }

    /// Returns the statements to run before a `return`. They leave the stack alone, since returning frees it anyway.
    pub fn cleanups(&self) -> Vec<Statement> {
        let mut steps = self.leaving(self.guard, None);
        steps.retain(|step| !matches!(step.kind, StatementKind::RestoreStack(_)));
        steps
    }

    /// Ends the guards that a block has opened since `outer`.
    pub fn close(&mut self, outer: Option<GuardId>, block: &mut Vec<Statement>) {
        let [closed, _] = self.path(self.guard, outer);
        for opened in closed {
            if let Guard::Binding { name, storage } = opened.guard {
                let body = Box::new(Statement::block(block.split_off(opened.start)));
                block.push(Statement::new(StatementKind::Bind { name, storage, body }));
            }
            block.extend(opened.guard.on_leaving());
        }
        self.guard = outer;
    }
}

impl Guard {
    fn on_leaving(&self) -> Option<Statement> {
        match self {
            Self::Stack(note) => Some(Statement::new(StatementKind::RestoreStack(*note))),
            Self::Cleanup(call) => Some(call.clone()),
            Self::VariableType | Self::Binding { .. } | Self::StatementExpression => None,
        }
    }
}

impl Translator<'_> {
    /// Opens a guard over whatever is added to `block` from now on.
    pub(super) fn open_guard(&mut self, guard: Guard, span: Span, block: &[Statement]) -> Checked<()> {
        let jumps = &mut self.body.jumps;
        let depth = jumps.guard.map_or(0, |parent| jumps.guards[parent].depth) + 1;
        if depth > MAX_GUARDS {
            let what = "variable-length arrays, dynamic bindings, cleanups and statement expressions";
            return Err(self.error(span, format!("more than {MAX_GUARDS} {what} are open here")));
        }
        jumps.guard =
            Some(jumps.guards.push(OpenGuard { guard, span, parent: jumps.guard, depth, start: block.len() }));
        Ok(())
    }

    pub(super) fn check_entry(&self, from: Option<GuardId>, to: Option<GuardId>, span: Span) -> Checked<()> {
        let [_, entered] = self.body.jumps.path(from, to);
        for opened in entered {
            let what = match opened.guard {
                Guard::VariableType | Guard::Stack(_) => "the scope of a variable-length array",
                Guard::Binding { .. } => "the scope of a dynamic binding",
                Guard::StatementExpression => "a statement expression",
                Guard::Cleanup(_) => continue,
            };
            let error = Diagnostic::error(format!("a jump cannot enter {what}"));
            return Err(self
                .sources
                .report(span, error.note_at("that begins here", self.sources.excerpt(opened.span))));
        }
        Ok(())
    }

    /// Returns the nesting depth of the function that has the label, and the label.
    fn label_named(&mut self, name: Name, span: Span) -> (usize, LabelId) {
        let own_depth = self.depth();
        let (depth, label) = self.local_labels.get(name).unwrap_or_else(|| {
            (own_depth, *self.body.jumps.labels.entry(name).or_insert_with(|| self.body.function.label()))
        });
        self.enclosing.get_mut(depth).unwrap_or(&mut self.body).jumps.mentioned.push((label, name, span));
        (depth, label)
    }

    pub(super) fn place_label(&mut self, name: Name, span: Span) -> Checked<Statement> {
        let (depth, mut label) = self.label_named(name, span);
        if depth != self.depth() {
            label = *self.body.jumps.labels.entry(name).or_insert_with(|| self.body.function.label());
        }
        match self.body.jumps.placed.insert(label, (span, self.body.jumps.guard)) {
            Some((earlier, _)) => {
                Err(self.sources.clash(span, format!("label `{}` is defined twice", self.text(name)), earlier))
            }
            None => Ok(Statement::new(StatementKind::Label(label))),
        }
    }

    pub(super) fn goto(&mut self, name: Name, span: Span) -> StatementKind {
        let (depth, label) = self.label_named(name, span);
        if let Some(outer) = self.enclosing.get_mut(depth) {
            outer.jumps.gotos.push(Goto { label, span, guard: outer.jumps.guard, placeholder: None });
            return StatementKind::OuterGoto { function: outer.function.symbol, label };
        }
        let guard = self.body.jumps.guard;
        let has_work = !self.body.jumps.leaving(guard, None).is_empty();
        let placeholder = has_work.then(|| self.body.function.label());
        self.body.jumps.gotos.push(Goto { label, span, guard, placeholder });
        StatementKind::Goto(placeholder.unwrap_or(label))
    }

    pub(super) fn label_address(&mut self, name: Name, span: Span) -> Checked<Rvalue> {
        let Some(function) = self.body.name else {
            return Err(self.error(span, "a label can be named only inside a function"));
        };
        let (depth, label) = self.label_named(name, span);
        let (text, location) = (format!("{}.{}", self.text(function), self.text(name)), self.location(span));
        let symbols = &mut self.program.globals.symbols;
        let owner = self.enclosing.get_mut(depth).unwrap_or(&mut self.body);
        let symbol = *owner.function.labels[label].get_or_insert_with(|| symbols.internal(&text, SymbolKind::Label));
        symbols[symbol].defined = Some(location);
        Ok(Rvalue::new(Ty::VOID_POINTER, Expr::symbol(symbol)))
    }

    /// Checks and completes the jumps at the end of a function, when the place of every label is known.
    pub(super) fn resolve_jumps(&mut self) {
        let jumps = &self.body.jumps;
        for &(_, name, span) in jumps.mentioned.iter().filter(|(label, ..)| !jumps.placed.contains_key(label)) {
            self.error(span, format!("there is no label `{}` in this function", self.text(name)));
        }
        let mut routes = FxHashMap::default();
        for goto in &jumps.gotos {
            let Some(&(_, target)) = jumps.placed.get(&goto.label) else { continue };
            if let (Ok(()), Some(placeholder)) = (self.check_entry(goto.guard, target, goto.span), goto.placeholder) {
                let mut steps = jumps.leaving(goto.guard, target);
                steps.push(Statement::new(StatementKind::Goto(goto.label)));
                routes.insert(placeholder, steps);
            }
        }
        if !routes.is_empty() {
            NodeMut::Statement(&mut self.body.function.body).rewrite(&mut |node| {
                if let NodeMut::Statement(statement) = node
                    && let StatementKind::Goto(label) = statement.kind
                    && let Some(steps) = routes.remove(&label)
                {
                    statement.kind = StatementKind::Block(steps);
                }
            });
        }
    }
}
