//! Lowers statements.

use rustc_hash::FxHashMap;

use super::{Lowering, UNKNOWN};
use crate::scalar::Type;
use crate::tac::{Case, Operation, Terminator};
use crate::tree::{self, Expr, LabelId, Statement, StatementKind};

impl Lowering<'_> {
    pub(super) fn statement(&mut self, statement: &Statement) {
        self.at(statement.location, |this| match &statement.kind {
            StatementKind::Expr(expr) => this.discard(expr),
            StatementKind::Block(statements) => statements.iter().for_each(|inner| this.statement(inner)),
            StatementKind::If { condition, then, otherwise } => this.conditional(condition, then, otherwise.as_deref()),
            StatementKind::Loop { condition, test_first, body } => this.repeat(condition.as_ref(), *test_first, body),
            other => this.simple_statement(other),
        });
    }

    /// Lowers a statement that contains no others. This is kept out of [`Self::statement`], so that deep nesting takes
    /// little stack.
    #[inline(never)]
    fn simple_statement(&mut self, kind: &StatementKind) {
        match kind {
            StatementKind::Switch { value, cases, default } => self.switch(value, cases, *default),
            StatementKind::Label(label) => self.labels[*label] = Some(self.land(&[])),
            StatementKind::Goto(label) => {
                let holes = self.jump();
                self.gotos.extend(holes.into_iter().map(|hole| (hole, *label)));
            }
            StatementKind::ComputedGoto(address) => self.computed_goto(address),
            StatementKind::Return(value) => {
                let value = value.as_ref().and_then(|value| self.evaluate(value));
                self.finish(Terminator::Return(value.filter(|_| self.function.signature.result.is_some())));
            }
            StatementKind::TailCall(call) => {
                let call = self.call(call);
                self.finish(Terminator::TailCall(call));
            }
            &StatementKind::Copy { ref to, ref from, size, align } => {
                let (to, from) = self.pair(to, from);
                self.push(None, Operation::CopyBytes { to, from, size, align });
            }
            &StatementKind::Clear { ref to, size, align } => {
                let to = self.value(to);
                self.push(None, Operation::ClearBytes { to, size, align });
            }
            StatementKind::CheckBounds { index, length } => {
                let (index, length) = self.pair(index, length);
                self.push(None, Operation::CheckBounds { index, length });
            }
            StatementKind::Allocate { address, size } => {
                let size = self.value(size);
                let bytes = self.compute(Type::I32, Operation::Allocate(size));
                self.assign_local(*address, bytes);
            }
            StatementKind::SaveStack(note) => {
                let taken = self.compute(Type::I32, Operation::SaveStack);
                self.assign_local(*note, taken);
            }
            StatementKind::RestoreStack(note) => {
                let taken = self.read_local(*note);
                self.push(None, Operation::RestoreStack(taken));
            }
            StatementKind::Barrier => self.push(None, Operation::Barrier),
            StatementKind::Trap => _ = self.finish(Terminator::Trap),
            StatementKind::Bind { .. } | StatementKind::OuterGoto { .. } => unreachable!("scopes are resolved first"),
            StatementKind::Expr(_)
            | StatementKind::Block(_)
            | StatementKind::If { .. }
            | StatementKind::Loop { .. } => {
                unreachable!("not simple")
            }
        }
    }

    fn conditional(&mut self, condition: &Expr, then: &Statement, otherwise: Option<&Statement>) {
        let exits = self.condition(condition);
        self.land(&exits.when_true);
        self.statement(then);
        let mut done = exits.when_false;
        if let Some(otherwise) = otherwise {
            let skipping = self.jump();
            self.land(&std::mem::replace(&mut done, skipping));
            self.statement(otherwise);
        }
        self.land(&done);
    }

    fn repeat(&mut self, condition: Option<&Expr>, test_first: bool, body: &Statement) {
        let top = self.land(&[]);
        let (again, done) = match condition {
            Some(condition) if test_first => {
                let exits = self.condition(condition);
                self.land(&exits.when_true);
                self.statement(body);
                (self.jump(), exits.when_false)
            }
            Some(condition) => {
                self.statement(body);
                let exits = self.condition(condition);
                (exits.when_true, exits.when_false)
            }
            None => {
                self.statement(body);
                (self.jump(), Vec::new())
            }
        };
        self.patch(&again, top);
        self.land(&done);
    }

    fn switch(&mut self, value: &Expr, cases: &[tree::Case], default: LabelId) {
        let value = self.value(value);
        let mut labels = vec![default];
        let mut edge_to = FxHashMap::from_iter([(default, 0)]);
        let case = |case: &tree::Case| {
            let edge = *edge_to.entry(case.label).or_insert_with(|| {
                labels.push(case.label);
                labels.len() - 1
            });
            Case { low: case.low, high: case.high, edge, probability: None }
        };
        let cases = cases.iter().map(case).collect();
        let block = self.finish(Terminator::Switch { value, cases, edges: vec![UNKNOWN.into(); labels.len()] });
        self.gotos.extend(labels.into_iter().enumerate().map(|(edge, label)| ((block, edge), label)));
    }

    /// Lowers a computed goto. All of them share one jump, since otherwise each goto would have an edge to each label.
    fn computed_goto(&mut self, address: &Expr) {
        let address = self.value(address);
        let (passed, mut holes) =
            self.dispatch.take().unwrap_or_else(|| (self.function.new_temp(Type::I32), Vec::new()));
        self.assign_temp(passed, address);
        holes.extend(self.jump());
        self.dispatch = Some((passed, holes));
    }
}
