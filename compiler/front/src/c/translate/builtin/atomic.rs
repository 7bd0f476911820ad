//! The `__atomic` and `__sync` functions. No thread is ever interrupted, so each is a plain access between two
//! barriers.

use super::compare;
use super::float::bits_of;
use crate::c::ast::{self, Binary};
use crate::c::source::{Checked, Span};
use crate::c::translate::Translator;
use crate::c::translate::operand::{Object, Operand, Rvalue};
use crate::c::types::{Qualifiers, Ty};
use crate::program::SymbolKind;
use crate::scalar::{Comparison, Type, UnaryOp};
use crate::tree::{Expr, Statement, StatementKind};

#[derive(Clone, Copy)]
pub struct Atomic {
    action: Action,
    /// Its values are passed and returned through pointers, as those of `__atomic_load` are.
    is_indirect: bool,
    /// How many arguments it takes, with those that only say how strictly to order.
    pub arguments: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Load,
    Store,
    Exchange,
    /// Stores the new value if the object has the expected one, and otherwise replaces the expected value with the
    /// object's.
    CompareExchange,
    CompareAndSwap {
        gives_old: bool,
    },
    Update {
        op: Binary,
        is_inverted: bool,
        gives_new: bool,
    },
    TestAndSet,
    Clear,
    Release,
    Fence,
    IsLockFree,
}

impl Atomic {
    pub fn named(name: &str) -> Option<Self> {
        let direct = |action, arguments| Some(Self { action, is_indirect: false, arguments });
        let indirect = |action, arguments| Some(Self { action, is_indirect: true, arguments });
        if let Some(name) = name.strip_prefix("__sync_") {
            return match name {
                "bool_compare_and_swap" => direct(Action::CompareAndSwap { gives_old: false }, 3),
                "val_compare_and_swap" => direct(Action::CompareAndSwap { gives_old: true }, 3),
                "lock_test_and_set" => direct(Action::Exchange, 2),
                "lock_release" => direct(Action::Release, 1),
                "synchronize" => direct(Action::Fence, 0),
                _ => direct(update(name.strip_prefix("fetch_and_"), name.strip_suffix("_and_fetch"))?, 2),
            };
        }
        match name.strip_prefix("__atomic_")? {
            "load_n" => direct(Action::Load, 2),
            "load" => indirect(Action::Load, 3),
            "store_n" => direct(Action::Store, 3),
            "store" => indirect(Action::Store, 3),
            "exchange_n" => direct(Action::Exchange, 3),
            "exchange" => indirect(Action::Exchange, 4),
            "compare_exchange_n" => direct(Action::CompareExchange, 6),
            "compare_exchange" => indirect(Action::CompareExchange, 6),
            "test_and_set" => direct(Action::TestAndSet, 2),
            "clear" => direct(Action::Clear, 2),
            "thread_fence" | "signal_fence" => direct(Action::Fence, 1),
            "always_lock_free" | "is_lock_free" => direct(Action::IsLockFree, 2),
            name => direct(update(name.strip_prefix("fetch_"), name.strip_suffix("_fetch"))?, 3),
        }
    }
}

/// Recognises an update by its operator's name, which is given for one of two forms: fetching first, or fetching
/// afterwards.
fn update(fetches_first: Option<&str>, fetches_after: Option<&str>) -> Option<Action> {
    let name = fetches_first.or(fetches_after)?;
    let op = match name {
        "add" => Binary::Add,
        "sub" => Binary::Sub,
        "and" | "nand" => Binary::And,
        "or" => Binary::Or,
        "xor" => Binary::Xor,
        _ => return None,
    };
    Some(Action::Update { op, is_inverted: name == "nand", gives_new: fetches_first.is_none() })
}

impl Translator<'_> {
    pub(super) fn atomic(&mut self, atomic: Atomic, arguments: &[ast::Expr], span: Span) -> Checked<Rvalue> {
        use Action::*;
        let (Atomic { action, is_indirect, .. }, mut steps) = (atomic, Vec::new());
        if action == IsLockFree {
            let size = self.argument(&arguments[0], Some(Ty::SIZE), 1)?.folded();
            return Ok(Rvalue::new(Ty::BOOL, compare(Comparison::LeU, size, Expr::int(4))));
        }
        let mut rest = arguments.iter().zip(1..);
        let mut next = || rest.next().expect("the count was checked");
        let object = (action != Fence).then(|| self.atomic_object(action, next().0, &mut steps)).transpose()?;
        let ty = object.as_ref().map_or(Ty::VOID, |object| object.ty.unqualified());
        let expected = match action {
            CompareExchange => Some(Operand::Object(self.pointed_at(next(), ty, &mut steps)?)),
            CompareAndSwap { .. } => Some(Operand::Value(self.given(next(), ty, false, &mut steps)?)),
            _ => None,
        };
        let given = match action {
            Load | Fence | IsLockFree => None,
            TestAndSet | Clear | Release => Some(Rvalue::integer(Ty::INT, action == TestAndSet).convert(ty)),
            // The number that is added to a pointer counts bytes.
            Update { .. } if ty.is_pointer() => Some(self.given(next(), Ty::INT, false, &mut steps)?),
            _ => Some(self.given(next(), ty, is_indirect, &mut steps)?),
        };
        let gives_indirectly = is_indirect && matches!(action, Load | Exchange);
        let destination = gives_indirectly.then(|| self.pointed_at(next(), ty, &mut steps)).transpose()?;
        for (order, _) in rest {
            let order = self.scalar(order)?;
            steps.push(self.discard(order));
        }
        self.effects += 1;
        steps.push(Statement::new(StatementKind::Barrier));
        let Some(object) = object else { return Ok(Rvalue::void(steps)) };
        let mut result = self.perform(action, object, expected, given, &mut steps, span)?;
        steps.push(Statement::new(StatementKind::Barrier));
        if let Some((destination, value)) = destination.and_then(|it| Some((it, result.take()?))) {
            steps.push(self.stored(destination, value));
        }
        Ok(match result {
            Some(result) => result.after(steps),
            None => Rvalue::void(steps),
        })
    }

    fn perform(
        &mut self,
        action: Action,
        object: Object,
        expected: Option<Operand>,
        given: Option<Rvalue>,
        steps: &mut Vec<Statement>,
        span: Span,
    ) -> Checked<Option<Rvalue>> {
        use Action::*;
        if let (Store | Clear | Release, Some(given)) = (action, &given) {
            steps.push(self.stored(object, given.clone()));
            return Ok(None);
        }
        let old = self.load(Operand::Object(object.clone()), span)?;
        let old = self.snapshot(old, steps);
        let Some(mut new) = given else { return Ok(Some(old)) };
        if let Some(expected) = expected {
            let replaced = if let Operand::Object(object) = &expected { Some(object.clone()) } else { None };
            let expected = self.load(expected, span)?;
            let is_same = self.has_same_bytes(old.clone(), expected);
            let is_same = self.hold(is_same, steps);
            let otherwise = replaced.map(|replaced| self.stored(replaced, old.clone()));
            steps.push(Statement::when(is_same.clone(), self.stored(object, new), otherwise));
            return Ok(Some(if action == (CompareAndSwap { gives_old: true }) {
                old
            } else {
                Rvalue::new(Ty::BOOL, is_same)
            }));
        }
        if let Update { op, is_inverted, .. } = action {
            let combined = Expr::binary(op.on_scalars(true), old.expr.clone(), new.expr);
            let combined = if is_inverted { Expr::unary(UnaryOp::Complement, combined) } else { combined };
            new = self.hold_value(Rvalue::new(old.ty.promoted(), combined).convert(old.ty), steps);
        }
        steps.push(self.stored(object, new.clone()));
        Ok(Some(match action {
            Update { gives_new: true, .. } => new,
            TestAndSet => old.convert(Ty::BOOL),
            _ => old,
        }))
    }

    fn stored(&mut self, object: Object, value: Rvalue) -> Statement {
        let stored = self.store(object, value, true);
        self.discard(stored)
    }

    fn atomic_object(&mut self, action: Action, pointer: &ast::Expr, setup: &mut Vec<Statement>) -> Checked<Object> {
        let value = self.value(pointer)?;
        let is_flag = matches!(action, Action::TestAndSet | Action::Clear);
        let needs_word = matches!(action, Action::Update { .. } | Action::Release);
        let problem = match self.types.pointee(value.ty).map(|ty| if is_flag { Ty::UNSIGNED_CHAR } else { ty }) {
            Some(ty) if ty.is_const() && action != Action::Load => "a pointer to something that is not `const`",
            Some(ty)
                if ty.is_integer()
                    || ty.is_pointer()
                    || !needs_word && !ty.is_array() && self.types.size(ty).is_some() =>
            {
                let address = self.hold(value.expr, setup);
                return Ok(self.object_at(ty.qualified(Qualifiers::VOLATILE), address));
            }
            _ if needs_word => "a pointer to an integer or to a pointer",
            _ => "a pointer to an object",
        };
        Err(self.error(pointer.span, format!("{problem} is needed here, not `{}`", self.spell(value.ty))))
    }

    fn pointed_at(&mut self, (pointer, _): (&ast::Expr, usize), ty: Ty, setup: &mut Vec<Statement>) -> Checked<Object> {
        let value = self.value(pointer)?;
        let suits = |target: Ty| target.is_void() || self.types.size(target) == self.types.size(ty);
        if !self.types.pointee(value.ty).is_some_and(suits) {
            let (wanted, given) = (self.spell(ty), self.spell(value.ty));
            return Err(self.error(pointer.span, format!("a pointer to `{wanted}` is needed here, not `{given}`")));
        }
        let address = self.hold(value.expr, setup);
        Ok(Object { punned: true, ..self.object_at(ty, address) })
    }

    fn given(
        &mut self,
        (argument, number): (&ast::Expr, usize),
        ty: Ty,
        is_indirect: bool,
        setup: &mut Vec<Statement>,
    ) -> Checked<Rvalue> {
        let value = match is_indirect {
            true => self
                .pointed_at((argument, number), ty, setup)
                .and_then(|it| self.load(Operand::Object(it), argument.span))?,
            false => self.value(argument).and_then(|value| self.cast(value, ty, argument.span))?,
        };
        Ok(self.snapshot(value, setup))
    }

    fn has_same_bytes(&mut self, first: Rvalue, second: Rvalue) -> Expr {
        match self.types.layout(first.ty).map(|layout| layout.size) {
            Some(size) => {
                let memcmp = self.program.globals.symbols.external("memcmp", SymbolKind::Function);
                let arguments = vec![first.expr, second.expr, Expr::int(size as i32)];
                compare(Comparison::Eq, Expr::call_symbol(memcmp, arguments, Some(Type::I32)), Expr::int(0))
            }
            None if first.ty.is_floating() => compare(Comparison::Eq, bits_of(first.expr), bits_of(second.expr)),
            None => compare(Comparison::Eq, first.expr, second.expr),
        }
    }
}
