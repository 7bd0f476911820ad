//! Makes a failing program smaller while it still fails, as C-Reduce does. It works on the tree, so every candidate is
//! valid C of the same level. A candidate with undefined behaviour is thrown away before any compiler sees it.
//!
//! It deletes ever shorter runs of statements, replaces `if`s and loops by their bodies, and replaces an expression by
//! the value that it had or by one of its operands.
//!
//! ```text
//! x = 5; y = 9;
//! if (x < y) x = (x + 2) - y;      =>      x = 7 - y;       if the compiler gets `-` wrong
//! outside_int(1, x);                       outside_int(1, x);
//! ```
//!
//! A run of the compiler is slow, so the search stops soon after the program is short.

use std::collections::HashSet;

use super::evaluate::Evaluator;
use super::print;
use super::syntax::{Action, Expression, Operator, Shape, Statement, Tree};
use crate::number::Number;

/// A program of at most this many lines is short enough. The file has five more, for its heading and `main`.
const SHORT_LINES: usize = 18;
/// Once the program is short, at most this many more candidates are tried.
const POLISHING_TRIALS: usize = 30;
const MAX_TRIALS: usize = 600;

pub fn reduce(tree: Tree, fails: &mut dyn FnMut(&str) -> bool) -> Tree {
    let mut reducer = Reducer { tried: [print::source(&tree)].into(), tree, fails, trials_left: MAX_TRIALS };
    loop {
        let before = print::source(&reducer.tree);
        reducer.delete_statements();
        reducer.open_statements();
        reducer.simplify_expressions();
        if reducer.trials_left == 0 || print::source(&reducer.tree) == before {
            return reducer.tree;
        }
    }
}

struct Reducer<'a> {
    tree: Tree,
    fails: &'a mut dyn FnMut(&str) -> bool,
    tried: HashSet<String>,
    trials_left: usize,
}

/// Applies `edit` to the block with this index. Blocks are counted from the entry's body, outer blocks first.
fn with_block<T>(tree: &mut Tree, mut index: usize, edit: impl FnOnce(&mut Vec<Statement>) -> T) -> Option<T> {
    fn find<'a>(block: &'a mut Vec<Statement>, index: &mut usize) -> Option<&'a mut Vec<Statement>> {
        let Some(later) = index.checked_sub(1) else { return Some(block) };
        *index = later;
        block.iter_mut().flat_map(|statement| &mut statement.blocks).find_map(|inner| find(inner, index))
    }
    tree.functions.iter_mut().rev().find_map(|function| find(&mut function.body, &mut index)).map(edit)
}

/// Returns the expression with this index among those whose values are used, outer ones first. The target of an
/// assignment is not among them, but an index within it is.
fn value_at(tree: &mut Tree, mut index: usize) -> Option<&mut Expression> {
    fn within<'a>(expression: &'a mut Expression, is_value: bool, index: &mut usize) -> Option<&'a mut Expression> {
        if is_value {
            let Some(later) = index.checked_sub(1) else { return Some(expression) };
            *index = later;
        }
        let are_values = expression.operator != Operator::Address;
        expression.operands.iter_mut().find_map(|operand| within(operand, are_values, index))
    }
    fn in_block<'a>(block: &'a mut [Statement], index: &mut usize) -> Option<&'a mut Expression> {
        block.iter_mut().find_map(|Statement { action, expressions, blocks }| {
            let first_is_value = !matches!(action, Action::Assign(_) | Action::Step(_) | Action::Evaluate);
            let mut own = expressions.iter_mut().enumerate();
            let found = own.find_map(|(at, expression)| within(expression, at > 0 || first_is_value, index));
            found.or_else(|| blocks.iter_mut().find_map(|inner| in_block(inner, index)))
        })
    }
    let mut functions = tree.functions.iter_mut().rev();
    functions.find_map(|it| within(&mut it.result, true, &mut index).or_else(|| in_block(&mut it.body, &mut index)))
}

/// Returns true if a `break` or a `continue` is anywhere in the block.
fn jumps(block: &[Statement]) -> bool {
    block
        .iter()
        .any(|it| matches!(it.action, Action::Break | Action::Continue) || it.blocks.iter().any(|inner| jumps(inner)))
}

impl Reducer<'_> {
    /// Takes the candidate if its behaviour is defined and it still fails.
    fn offer(&mut self, candidate: Tree) -> bool {
        if self.trials_left == 0 || Evaluator::new(&candidate).run().is_none() {
            return false;
        }
        let source = print::source(&candidate);
        if !self.tried.insert(source.clone()) {
            return false;
        }
        self.trials_left -= 1;
        let is_taken = (self.fails)(&source);
        if is_taken {
            self.tree = candidate;
            if source.lines().count() <= SHORT_LINES {
                self.trials_left = self.trials_left.min(POLISHING_TRIALS);
            }
        }
        is_taken
    }

    fn offer_edit(&mut self, block: usize, edit: impl FnOnce(&mut Vec<Statement>)) -> bool {
        let mut candidate = self.tree.clone();
        with_block(&mut candidate, block, edit);
        self.offer(candidate)
    }

    fn length_of(&mut self, block: usize) -> Option<usize> {
        with_block(&mut self.tree, block, |statements| statements.len()).filter(|_| self.trials_left > 0)
    }

    fn delete_statements(&mut self) {
        let mut block = 0;
        while let Some(mut run) = self.length_of(block) {
            while run > 0 {
                // Later statements go first, since nothing depends on them.
                let mut end = self.length_of(block).unwrap_or(0);
                while end > 0 {
                    let start = end.saturating_sub(run);
                    self.offer_edit(block, |statements| drop(statements.drain(start..end)));
                    end = start;
                }
                run /= 2;
            }
            block += 1;
        }
    }

    /// Puts one of a statement's blocks in its place, or removes an arm of a `switch`.
    fn open_statements(&mut self) {
        let mut block = 0;
        while let Some(length) = self.length_of(block) {
            for at in (0..length).rev() {
                let statement = with_block(&mut self.tree, block, |it| it[at].clone()).expect("the block is there");
                for (arm, inner) in statement.blocks.iter().enumerate().rev() {
                    let mut inner = inner.clone();
                    inner.pop_if(|last| last.action == Action::Break && statement.action != Action::If);
                    let can_open = statement.action == Action::If || !jumps(&inner);
                    if can_open && self.offer_edit(block, |statements| drop(statements.splice(at..=at, inner))) {
                        break;
                    }
                    self.offer_edit(block, |statements| {
                        if let Statement { action: Action::Switch(labels), blocks, .. } = &mut statements[at] {
                            labels.remove(arm);
                            blocks.remove(arm);
                        }
                    });
                }
            }
            block += 1;
        }
    }

    fn simplify_expressions(&mut self) {
        let mut index = 0;
        while let Some(expression) = value_at(&mut self.tree, index).filter(|_| self.trials_left > 0).cloned() {
            let is_replaced = self.simpler(&expression).into_iter().any(|replacement| {
                let mut candidate = self.tree.clone();
                *value_at(&mut candidate, index).expect("it is in the original") = replacement;
                self.offer(candidate)
            });
            index += usize::from(!is_replaced);
        }
    }

    /// Returns simpler replacements for an expression. Each has the same promoted type, so that the types around it
    /// stay the same.
    fn simpler(&self, expression: &Expression) -> Vec<Expression> {
        let ty = match (&expression.operator, expression.shape) {
            (Operator::Constant(_), _) => return Vec::new(),
            (_, Shape::Scalar(ty)) => ty.promoted(),
            (Operator::Call { .. }, shape) => {
                let global = self.tree.variables.iter().position(|variable| variable.shape == shape);
                let plain = |name| Expression { operator: Operator::Variable(name), shape, operands: Vec::new() };
                return global.map(plain).into_iter().collect();
            }
            _ => return Vec::new(),
        };
        let mut last = None;
        let mut watcher = |seen: &Expression, value: Number| last = (seen == expression).then_some(value).or(last);
        let mut evaluator = Evaluator::new(&self.tree);
        evaluator.watcher = Some(&mut watcher);
        evaluator.run();
        let constant = last.and_then(|value| value.convert(ty)).unwrap_or(Number::wrapping(ty, 1));
        let has_type = |operand: &&Expression| matches!(operand.shape, Shape::Scalar(it) if it.promoted() == ty);
        [Expression::constant(constant)]
            .into_iter()
            .chain(expression.operands.iter().filter(has_type).cloned())
            .collect()
    }
}
