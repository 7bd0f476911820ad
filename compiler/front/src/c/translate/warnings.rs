//! Warnings about code that is legal but seldom what was meant. Each rule is narrow enough that a correct program
//! rarely meets it, and has a way to say "I meant that": parentheses, a cast to `void`, or a macro.

use mipskit_diagnostics::Diagnostic;
use rustc_hash::FxHashSet;

use super::Translator;
use super::operand::{Rvalue, without_offset};
use crate::c::ast::{self, Binary, ExprKind as Syntax};
use crate::c::source::Span;
use crate::ids::Table;
use crate::program::Symbols;
use crate::scalar::{BinaryOp, Comparison};
use crate::tree::{Expr, ExprKind, LabelId, LocalId, Node, Place, Statement, StatementKind};

impl Translator<'_> {
    fn warn_unless_in_macro(&self, flag: &'static str, span: Span, message: impl Into<String>, help: &str) {
        if !span.expanded {
            self.sources.report(span, Diagnostic::warning(message).help(help).flag(flag));
        }
    }

    pub(super) fn check_condition(&self, condition: &ast::Expr) {
        if let Syntax::Assign(None, ..) = condition.kind {
            self.warn_unless_in_macro(
                "parentheses",
                condition.span,
                "this condition assigns",
                "compare with `==`, or put parentheses around the assignment",
            );
        }
    }

    pub(super) fn check_loop_condition(&self, condition: &Expr, span: Span) {
        if let ExprKind::Binary(BinaryOp::Compare(Comparison::GeU), _, bound) = &condition.kind
            && super::operator::truth(bound) == Some(false)
        {
            self.warn_unless_in_macro(
                "type-limits",
                span,
                "an unsigned number is never below 0, so this always holds",
                "count with a signed type",
            );
        }
    }

    pub(super) fn check_operands(&self, op: Binary, operands: [&ast::Expr; 2], span: Span) {
        let is_comparison = |expr: &ast::Expr| matches!(expr.kind, Syntax::Binary(op, ..) if op.is_comparison());
        let is_ordering = |op: Binary| op.is_comparison() && !matches!(op, Binary::Eq | Binary::Ne);
        match op {
            Binary::And | Binary::Or | Binary::Xor if is_comparison(operands[0]) != is_comparison(operands[1]) => {
                self.warn_unless_in_macro(
                    "parentheses",
                    span,
                    format!("the comparison is done before `{}`", op.symbol()),
                    "add parentheses",
                );
            }
            _ if is_ordering(op) && matches!(operands[0].kind, Syntax::Binary(first, ..) if is_ordering(first)) => {
                self.warn_unless_in_macro(
                    "parentheses",
                    span,
                    "this compares the 0 or 1 that the first comparison gives",
                    "write `a < b && b < c`",
                );
            }
            _ if op.is_comparison()
                && operands.iter().any(|it| matches!(it.kind, Syntax::String(_)) && !it.span.expanded) =>
            {
                self.warn_unless_in_macro(
                    "address",
                    span,
                    "this compares addresses, not characters",
                    "compare strings with `strcmp`",
                );
            }
            _ => {}
        }
    }

    /// Warns of an expression statement that assigns nothing and calls nothing.
    pub(super) fn check_unused_value(&self, expr: &ast::Expr, value: &Rvalue) {
        let help = match expr.kind {
            _ if value.ty.is_void() => return,
            Syntax::Call(..) | Syntax::Parenthesized(_) => return,
            Syntax::Binary(Binary::Eq, ..) => "assign with a single `=`",
            Syntax::Name(_) if self.types.pointee(value.ty).is_some_and(|target| target.is_function()) => {
                "a call needs `()`"
            }
            _ => "cast it to `void` if that is meant",
        };
        self.warn_unless_in_macro("unused-value", expr.span, "this has no effect", help);
    }

    pub(super) fn check_returned(&self, value: &Rvalue, span: Span) {
        if value.ty.is_pointer()
            && let ExprKind::LocalAddress(local) = without_offset(&value.expr).kind
            && let Some(name) = &self.body.function.locals[local].variable.name
        {
            let message = format!("this points at `{name}`, which is gone once the function returns");
            self.warn_unless_in_macro(
                "return-local-addr",
                span,
                message,
                "make it `static`, take it from `malloc`, or let the caller pass it in",
            );
        }
    }

    /// Warns of a missing `return` and of uninitialised variables in the finished function, which ends at `end`.
    pub(super) fn check_function(&self, end: Span) {
        let function = &self.body.function;
        if self.sources.error_count() > 0 || self.sources.is_system(end) {
            return;
        }
        let mut reachability = Reachability { symbols: &self.program.globals.symbols, targets: FxHashSet::default() };
        if !self.body.result.is_void() && reachability.falls_through(&function.body, true) {
            self.warn_as(
                "return-type",
                end,
                format!("the function can end here without returning `{}`", self.spell(self.body.result)),
            );
        }
        // A nested function may set any variable.
        if self.body.has_nested {
            return;
        }
        let mut uses = Uses { of: Table::filled(Use::None, function.locals.len()), assigning: None, is_dead: false };
        uses.collect(Node::Statement(&function.body));
        for &(local, span) in self.body.unset.iter().filter(|&&(local, _)| uses.of[local] == Use::Read) {
            let name = function.locals[local].variable.name.as_deref().unwrap_or_default();
            self.warn_unless_in_macro(
                "uninitialized",
                span,
                format!("`{name}` is used, but is never given a first value"),
                "initialise it",
            );
        }
    }
}

/// Finds which statements control can reach, in one forward pass. A backward jump reaches nothing that matters here.
struct Reachability<'a> {
    symbols: &'a Symbols,
    targets: FxHashSet<LabelId>,
}

impl Reachability<'_> {
    /// Returns true if control can come out at the end of a statement, given whether it comes in at the start.
    fn falls_through(&mut self, statement: &Statement, enters: bool) -> bool {
        use StatementKind::*;
        let holds = super::operator::truth;
        match &statement.kind {
            Expr(crate::tree::Expr { kind: ExprKind::Call(call), .. }) => {
                enters && !call.target().is_some_and(|callee| self.symbols[callee].no_return)
            }
            Block(statements) => statements.iter().fold(enters, |enters, inner| self.falls_through(inner, enters)),
            If { condition, then, otherwise } => {
                let skips = enters && holds(condition) != Some(true);
                self.falls_through(then, enters && holds(condition) != Some(false))
                    | otherwise.as_ref().map_or(skips, |it| self.falls_through(it, skips))
            }
            Loop { condition, test_first, body } => {
                (self.falls_through(body, enters) || enters && *test_first) && condition.is_some()
            }
            Bind { body, .. } => self.falls_through(body, enters),
            Label(label) => enters || self.targets.contains(label),
            Goto(label) => {
                self.targets.extend(enters.then_some(*label));
                false
            }
            Switch { cases, default, .. } => {
                self.targets.extend(cases.iter().map(|case| case.label).chain([*default]).filter(|_| enters));
                false
            }
            ComputedGoto(_) | Return(_) | Trap | OuterGoto { .. } => false,
            _ => enters,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    None,
    Read,
    /// The variable is given a value that does not depend on its own, or may be given one through its address.
    Set,
}

struct Uses {
    of: Table<LocalId, Use>,
    /// The variable that is being assigned, until its new value turns out to read it.
    assigning: Option<LocalId>,
    /// The code being visited is under a condition that is always false.
    is_dead: bool,
}

impl Uses {
    fn collect(&mut self, node: Node<'_>) {
        match node {
            Node::Expr(Expr { kind: ExprKind::Assign(Place::Local(local), value), .. }) => {
                let outer = self.assigning.replace(*local);
                self.collect(Node::Expr(value));
                if std::mem::replace(&mut self.assigning, outer).is_some() {
                    self.of[*local] = Use::Set;
                }
            }
            // `(void) x;` is how a program says that it does not use `x`.
            Node::Statement(Statement {
                kind: StatementKind::Expr(Expr { kind: ExprKind::Read(Place::Local(_)), .. }),
                ..
            }) => {}
            Node::Expr(Expr { kind: ExprKind::Read(Place::Local(local)), .. }) => {
                self.of[*local] = self.of[*local].max(if self.is_dead { Use::None } else { Use::Read });
                self.assigning.take_if(|assigned| assigned == local);
            }
            // In `if (0 && (x = f())) use(x);` the assignment has been folded away, so the use must not count either.
            Node::Statement(Statement { kind: StatementKind::If { condition, then, otherwise }, .. })
                if super::operator::truth(condition) == Some(false) =>
            {
                let was_dead = std::mem::replace(&mut self.is_dead, true);
                self.collect(Node::Statement(then));
                self.is_dead = was_dead;
                otherwise.iter().for_each(|otherwise| self.collect(Node::Statement(otherwise)));
            }
            Node::Expr(Expr { kind: ExprKind::LocalAddress(local), .. }) => self.of[*local] = Use::Set,
            _ => node.for_each_child(&mut |child| self.collect(child)),
        }
    }
}
