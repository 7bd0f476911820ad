//! Statements (C11 6.8), and GNU C's statement expressions.
//!
//! The tree has one kind of loop, and has `goto` in place of `break` and `continue`:
//!
//! ```text
//! for (start; test; step) body      start; while (test) { body; next: step } exit:
//! ```

use std::collections::BTreeMap;

use mipskit_sort::StableSort;

use super::convert::Purpose;
use super::jump::{Guard, GuardId};
use super::operand::{Operand, Rvalue};
use super::{Meaning, Translator};
use crate::c::ast::{self, Block, Declaration, For, Label, StatementKind as Syntax, StorageClass};
use crate::c::names::Name;
use crate::c::source::{Checked, Span};
use crate::c::types::Ty;
use crate::scalar::Type;
use crate::tree::{Case, Expr, LabelId, Statement, StatementKind};

/// An enclosing loop or `switch`. Its labels are made when a jump first needs them.
pub struct Breakable {
    guard: Option<GuardId>,
    break_label: Option<LabelId>,
    continue_label: Option<LabelId>,
    /// A `switch` has cases, and a loop has `None`.
    cases: Option<Cases>,
}

struct Cases {
    ty: Ty,
    /// The highest value, the label and the span of each case, keyed by its lowest value.
    ranges: BTreeMap<i128, (i128, LabelId, Span)>,
    default: Option<(LabelId, Span)>,
}

fn label_at(label: Option<LabelId>) -> Option<Statement> {
    label.map(|label| Statement::new(StatementKind::Label(label)))
}

impl Translator<'_> {
    /// Returns the statements that `fill` makes in the current scope, followed by those that end the scope.
    pub(super) fn in_block(&mut self, fill: impl FnOnce(&mut Self, &mut Vec<Statement>)) -> Vec<Statement> {
        let (mut out, outer) = (Vec::new(), self.body.jumps.guard);
        fill(self, &mut out);
        self.body.jumps.close(outer, &mut out);
        for (_, (meaning, _)) in self.ordinary.innermost() {
            if let Meaning::Automatic(variable) = meaning {
                self.body.function.locals[variable.local].variable.last_line = self.body.line;
            }
        }
        out
    }

    fn in_scope(&mut self, fill: impl FnOnce(&mut Self, &mut Vec<Statement>)) -> Statement {
        match <[Statement; 1]>::try_from(self.scoped(|this| this.in_block(fill))) {
            Ok([only]) => only,
            Err(statements) => Statement::block(statements),
        }
    }

    pub(super) fn block_items(&mut self, block: &Block, out: &mut Vec<Statement>) {
        self.with_local_labels(block, |this| block.items.iter().for_each(|item| this.statement(item, out)));
    }

    fn with_local_labels<T>(&mut self, block: &Block, translate: impl FnOnce(&mut Self) -> T) -> T {
        self.local_labels.enter();
        for &name in &block.local_labels {
            self.local_labels.bind(name, (self.depth(), self.body.function.label()));
        }
        let translated = translate(self);
        self.local_labels.leave();
        self.body.line = self.location(block.end).line;
        translated
    }

    /// Translates the body of a conditional or a loop, in a scope of its own.
    fn inner(&mut self, statement: &ast::Statement) -> Statement {
        self.in_scope(|this, out| this.statement(statement, out))
    }

    fn statement(&mut self, statement: &ast::Statement, out: &mut Vec<Statement>) {
        let location = self.location(statement.span);
        self.body.line = location.line;
        let translated = match &statement.kind {
            Syntax::Empty => return,
            Syntax::Declaration(declaration) => return self.declaration(declaration, out),
            Syntax::Labeled(labels, inner) => {
                self.labels(labels, out);
                return self.statement(inner, out);
            }
            Syntax::Expr(expr) => self.effect(expr),
            Syntax::Block(block) => Ok(self.in_scope(|this, out| this.block_items(block, out))),
            Syntax::If { condition, then, otherwise } => {
                self.scoped(|this| this.if_statement(condition, then, otherwise.as_deref()))
            }
            Syntax::Switch(value, body) => self.scoped(|this| this.switch(value, body)),
            Syntax::While(condition, body) => {
                self.scoped(|this| this.loop_statement(Some(condition), None, body, true))
            }
            Syntax::DoWhile(body, condition) => {
                self.scoped(|this| this.loop_statement(Some(condition), None, body, false))
            }
            Syntax::For(parts) => Ok(self.in_scope(|this, out| this.for_statement(parts, out))),
            other => self.simple_statement(other, statement.span),
        };
        out.extend(translated.map(|done| if done.location.is_known() { done } else { done.at(location) }));
    }

    fn simple_statement(&mut self, statement: &Syntax, span: Span) -> Checked<Statement> {
        match statement {
            Syntax::Goto(label) => Ok(Statement::new(self.goto(*label, span))),
            Syntax::ComputedGoto(address) => match self.value(address)? {
                value if value.ty.is_pointer() => Ok(Statement::new(StatementKind::ComputedGoto(value.expr))),
                value => {
                    Err(self.error(address.span, format!("`goto *` needs a pointer, not `{}`", self.spell(value.ty))))
                }
            },
            Syntax::Break => self.break_or_continue(true, span),
            Syntax::Continue => self.break_or_continue(false, span),
            Syntax::Return(value) => self.return_statement(value.as_ref(), span),
            Syntax::Asm(asm) => self.asm_statement(asm, span),
            _ => unreachable!("it holds other statements"),
        }
    }

    fn test(&mut self, condition: &ast::Expr) -> Checked<Expr> {
        self.check_condition(condition);
        Ok(self.scalar(condition)?.condition())
    }

    fn if_statement(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Statement,
        otherwise: Option<&ast::Statement>,
    ) -> Checked<Statement> {
        let condition = self.test(condition);
        let holds = condition.as_ref().ok().and_then(super::operator::truth);
        let then = self.unevaluated_if(holds == Some(false), |this| this.inner(then));
        let otherwise =
            otherwise.map(|otherwise| self.unevaluated_if(holds == Some(true), |this| this.inner(otherwise)));
        Ok(Statement::when(condition?, then, otherwise))
    }

    fn for_statement(&mut self, For { start, condition, step, body }: &For, out: &mut Vec<Statement>) {
        if let Syntax::Declaration(declaration) = &start.kind
            && let Declaration::Names(specifiers, _) = &**declaration
            && let Some(storage @ (StorageClass::Static | StorageClass::Extern | StorageClass::Typedef)) =
                specifiers.storage
        {
            self.error(start.span, format!("a declaration in the head of a `for` cannot be `{}`", storage.keyword()));
        }
        self.statement(start, out);
        for (name, (meaning, span)) in self.ordinary.innermost() {
            if matches!(meaning, Meaning::Entity(id) if self.entities[id].ty.is_function()) && declares(start, name) {
                self.error(span, "the head of a `for` can declare only variables, and this is a function");
            }
        }
        out.extend(self.loop_statement(condition.as_ref(), step.as_ref(), body, true));
    }

    fn loop_statement(
        &mut self,
        condition: Option<&ast::Expr>,
        step: Option<&ast::Expr>,
        body: &ast::Statement,
        test_first: bool,
    ) -> Checked<Statement> {
        let early = condition.filter(|_| test_first).map(|condition| self.test(condition));
        let step = step.map(|step| self.effect(step));
        let (body, breakable) = self.breakable(None, body);
        let (written, condition) =
            (condition, early.or_else(|| condition.map(|condition| self.test(condition))).transpose()?);
        if let Some((written, condition)) = written.zip(condition.as_ref()) {
            self.check_loop_condition(condition, written.span);
        }
        let body = Statement::block(
            [body].into_iter().chain(label_at(breakable.continue_label)).chain(step.transpose()?).collect(),
        );
        let condition = condition.filter(|condition| super::operator::truth(condition) != Some(true));
        let repeat = Statement::new(StatementKind::Loop { condition, test_first, body: Box::new(body) });
        Ok(Statement::block([repeat].into_iter().chain(label_at(breakable.break_label)).collect()))
    }

    fn breakable(&mut self, cases: Option<Cases>, body: &ast::Statement) -> (Statement, Breakable) {
        self.body.jumps.breakables.push(Breakable {
            guard: self.body.jumps.guard,
            break_label: None,
            continue_label: None,
            cases,
        });
        (self.inner(body), self.body.jumps.breakables.pop().expect("pushed above"))
    }

    fn break_or_continue(&mut self, is_break: bool, span: Span) -> Checked<Statement> {
        let Some(breakable) =
            self.body.jumps.breakables.iter_mut().rfind(|breakable| is_break || breakable.cases.is_none())
        else {
            return Err(self.error(
                span,
                if is_break {
                    "`break` must be inside a loop or a `switch`"
                } else {
                    "`continue` must be inside a loop"
                },
            ));
        };
        let label = if is_break { &mut breakable.break_label } else { &mut breakable.continue_label };
        let (label, guard) = (*label.get_or_insert_with(|| self.body.function.label()), breakable.guard);
        Ok(then(self.body.jumps.leaving(self.body.jumps.guard, guard), StatementKind::Goto(label)))
    }

    fn switch(&mut self, value: &ast::Expr, body: &ast::Statement) -> Checked<Statement> {
        let value = self.value(value).and_then(|chosen| match chosen.ty.is_integer() {
            true => Ok(chosen.promote()),
            false => Err(self.error(value.span, format!("`switch` needs an integer, not `{}`", self.spell(chosen.ty)))),
        });
        let ty = value.as_ref().map_or(Ty::LONG_LONG, |value| value.ty);
        let (body, mut breakable) = self.breakable(Some(Cases { ty, ranges: BTreeMap::new(), default: None }), body);
        let Cases { ranges, default, .. } = breakable.cases.expect("a switch has cases");
        let default = default.map_or_else(
            || *breakable.break_label.get_or_insert_with(|| self.body.function.label()),
            |(label, _)| label,
        );
        // The tree reads the values as signed, so an unsigned range may break in two.
        let signed = Ty::integer(ty.width().size(), true);
        let as_signed = |number: i128| signed.number(signed.width().read(number as u64)) as i64;
        let greatest = *signed.range().end();
        let mut cases = Vec::new();
        for (low, (high, label, _)) in ranges {
            let halves = [(low, high.min(greatest)), (low.max(greatest + 1), high)]
                .into_iter()
                .filter(|(low, high)| low <= high);
            cases.extend(halves.map(|(low, high)| Case { low: as_signed(low), high: as_signed(high), label }));
        }
        cases.stable_sort_by_key(|case| case.low);
        let jump = Statement::new(StatementKind::Switch { value: value?.folded(), cases, default });
        Ok(Statement::block([jump, body].into_iter().chain(label_at(breakable.break_label)).collect()))
    }

    /// Places a statement's labels. Cases that stand together share one label.
    fn labels(&mut self, labels: &[(Label, Span)], out: &mut Vec<Statement>) {
        let mut shared = None;
        for (label, span) in labels {
            match label {
                Label::Named(name) => out.extend(self.place_label(*name, *span)),
                Label::Case(first, last) => {
                    _ = self.case(Some((first, last.as_ref())), &mut shared, *span);
                }
                Label::Default => _ = self.case(None, &mut shared, *span),
            }
        }
        out.extend(label_at(shared));
    }

    fn case(
        &mut self,
        values: Option<(&ast::Expr, Option<&ast::Expr>)>,
        shared: &mut Option<LabelId>,
        span: Span,
    ) -> Checked<()> {
        let label = *shared.get_or_insert_with(|| self.body.function.label());
        let Some(index) = self.body.jumps.breakables.iter().rposition(|breakable| breakable.cases.is_some()) else {
            return Err(self.error(span, "`case` and `default` must be inside a `switch`"));
        };
        self.check_entry(self.body.jumps.breakables[index].guard, self.body.jumps.guard, span)?;
        let mut number = |expr| self.integer_constant(expr, "the value of a `case`").map(|(number, _)| number);
        let range = match values {
            Some((first, last)) => Some((number(first)?, last.map(number).transpose()?)),
            None => None,
        };
        let cases = self.body.jumps.breakables[index].cases.as_mut().expect("a switch has cases");
        let Some((low, high)) = range else {
            let earlier = cases.default.replace((label, span));
            return earlier.map_or(Ok(()), |(_, earlier)| {
                Err(self.sources.clash(span, "this `switch` has a `default` already", earlier))
            });
        };
        let [low, high] =
            [low, high.unwrap_or(low)].map(|number| cases.ty.number(cases.ty.width().read(number as u64)));
        match cases.ranges.range(..=high).next_back() {
            _ if high < low => self.warn(span, "this range is empty"),
            Some((&start, &(end, _, earlier))) if end >= low => {
                return Err(self.sources.clash(
                    span,
                    format!("this `switch` has a case for {} already", low.max(start)),
                    earlier,
                ));
            }
            _ => _ = cases.ranges.insert(low, (high, label, span)),
        }
        Ok(())
    }

    fn return_statement(&mut self, value: Option<&ast::Expr>, span: Span) -> Checked<Statement> {
        let (result, mut steps) = (self.body.result, Vec::new());
        let mut returned = match value.map(|expr| Ok((self.value(expr)?, expr.span))).transpose()? {
            None if result.is_void() => None,
            None => {
                self.warn_as(
                    "return-type",
                    span,
                    format!("`return` has no value, but the function returns `{}`", self.spell(result)),
                );
                None
            }
            Some((value, span)) if result.is_void() => {
                if !value.ty.is_void() {
                    self.warn_as("return-type", span, "the function returns `void`, so this value is dropped");
                }
                steps.push(self.discard(value));
                None
            }
            Some((value, span)) => {
                let value = self.convert_as_assigned(value, result, Purpose::Return, span)?;
                self.check_returned(&value, span);
                match self.body.result_address.map(|address| Expr::local(address, Type::I32)) {
                    Some(address) => {
                        let stored = self.store(self.object_at(result, address.clone()), value, false);
                        steps.push(self.discard(stored));
                        Some(address)
                    }
                    None => Some(value.expr),
                }
            }
        };
        let cleanups = self.body.jumps.cleanups();
        if !cleanups.is_empty() {
            returned = returned.map(|value| self.hold(value, &mut steps));
            steps.extend(cleanups);
        }
        Ok(then(steps, StatementKind::Return(returned.or_else(|| self.is_main().then(|| Expr::int(0))))))
    }

    /// Translates `({ ... })`. Its value is that of its last statement, if that is an expression.
    pub(super) fn statement_expression(&mut self, block: &Block, span: Span) -> Checked<Rvalue> {
        if self.depth() == 0 || self.in_prototype {
            return Err(self.error(span, "a statement expression can stand only inside a function"));
        }
        self.effects += 1;
        let in_static_initializer = std::mem::take(&mut self.in_static_initializer);
        let mut result = Ok(None);
        let steps = self.scoped(|this| {
            this.in_block(|this, out| {
                let opened = this.open_guard(Guard::StatementExpression, span, out);
                result = opened.and_then(|()| this.with_local_labels(block, |this| this.items_and_value(block, out)));
            })
        });
        self.in_static_initializer = in_static_initializer;
        Ok(match result? {
            Some(value) => value.after(steps),
            None => Rvalue::void(steps),
        })
    }

    fn items_and_value(&mut self, block: &Block, out: &mut Vec<Statement>) -> Checked<Option<Rvalue>> {
        let Some((mut last, others)) = block.items.split_last() else { return Ok(None) };
        let outermost = self.body.jumps.guard;
        others.iter().for_each(|item| self.statement(item, out));
        if let Syntax::Labeled(labels, inner) = &last.kind {
            self.labels(labels, out);
            last = inner;
        }
        let Syntax::Expr(expr) = &last.kind else {
            self.statement(last, out);
            return Ok(None);
        };
        // The value is computed inside the block, since it may hold a jump or need something that the end of the block
        // undoes.
        let value = self.value(expr)?;
        Ok(if value.ty.is_void() {
            out.push(self.discard(value));
            None
        } else if self.body.jumps.guard == outermost {
            Some(value)
        } else {
            let copy = self.temporary_object(value.ty);
            let stored = self.store(copy.clone(), value, false);
            out.push(self.discard(stored));
            Some(self.load(Operand::Object(copy), expr.span)?)
        })
    }
}

fn declares(statement: &ast::Statement, name: Name) -> bool {
    let Syntax::Declaration(declaration) = &statement.kind else { return false };
    matches!(&**declaration, Declaration::Names(_, names) if names.iter().any(|(it, _)| it.name == Some(name)))
}

/// Returns a statement that runs `steps` and then `last`.
fn then(mut steps: Vec<Statement>, last: StatementKind) -> Statement {
    if steps.is_empty() {
        return Statement::new(last);
    }
    steps.push(Statement::new(last));
    Statement::block(steps)
}
