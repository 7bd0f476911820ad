//! Lowers expressions, either to a value or, for a condition, to jumps.

use super::{Hole, Home, Lowering, UNKNOWN};
use crate::ids::Id;
use crate::program::{Access, Location};
use crate::scalar::{BinaryOp, Comparison, Type};
use crate::tac::{Address, BlockId, Call, Condition, Instruction, Operand, Operation, Temp, Terminator};
use crate::tree::{self, Expr, ExprKind, LocalId, Place};

/// The probability of an outcome that the programmer does not expect.
const UNEXPECTED: f32 = 0.05;

/// The jumps out of a condition, which the textbook calls its true list and its false list.
pub(super) struct Exits {
    pub when_true: Vec<Hole>,
    pub when_false: Vec<Hole>,
}

/// An operand that is held while later operands are evaluated. It records where and when it was evaluated.
struct Held {
    operand: Operand,
    block: BlockId,
    index: usize,
    clock: u32,
}

impl Lowering<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Operand {
        self.evaluate(expr).expect("an operand has a value")
    }

    pub(super) fn discard(&mut self, expr: &Expr) {
        if let Some(call) = self.evaluate(expr).and_then(|value| self.just_computed(value))
            && call.operation.as_call().is_some()
        {
            call.result = None;
        }
    }

    pub(super) fn evaluate(&mut self, expr: &Expr) -> Option<Operand> {
        self.at(expr.location, |this| {
            let operation = match &expr.kind {
                ExprKind::Constant(value) => return Some((*value).into()),
                ExprKind::Symbol(symbol) => return Some(Operand::Symbol(*symbol, 0)),
                ExprKind::LocalAddress(local) => match this.homes[*local] {
                    Home::Slot(slot, _) => return Some(Operand::Slot(slot, 0)),
                    Home::Temp(_) => unreachable!("a variable whose address is taken has a slot"),
                },
                ExprKind::Read(Place::Local(local)) => return Some(this.read_local(*local)),
                ExprKind::Assign(Place::Local(local), value) => {
                    let value = this.value(value);
                    return Some(this.assign_local(*local, value));
                }
                ExprKind::Assign(Place::Memory(address, access), value) => {
                    return Some(this.store(address, value, *access));
                }
                ExprKind::And(..) | ExprKind::Or(..) => return Some(this.truth_value(expr)),
                ExprKind::Conditional { condition, then, otherwise } => {
                    return this.choice(expr.ty, condition, [then, otherwise]);
                }
                ExprKind::Sequence(statements, value) => {
                    statements.iter().for_each(|statement| this.statement(statement));
                    return this.evaluate(value.as_ref()?);
                }
                ExprKind::Expected(value, _) => return this.evaluate(value),
                ExprKind::Call(call) => return this.call_for_value(call),
                ExprKind::Read(Place::Memory(address, access)) => {
                    let (base, offset) = split_offset(address);
                    Operation::Load { address: Address { base: this.value(base), offset }, access: *access }
                }
                ExprKind::Unary(op, operand) => Operation::Unary(*op, this.value(operand)),
                ExprKind::Binary(op, left, right) => {
                    let (left, right) = this.pair(left, right);
                    Operation::Binary(*op, left, right)
                }
                ExprKind::Not(operand) => {
                    Operation::Binary(BinaryOp::Compare(Comparison::Eq), this.value(operand), Operand::int(0))
                }
                ExprKind::UnnamedArguments => Operation::UnnamedArguments,
                ExprKind::FrameAddress => Operation::FrameAddress,
                ExprKind::OuterAddress { .. } | ExprKind::DynamicAddress(_) => {
                    unreachable!("scopes are resolved first")
                }
            };
            Some(this.compute(expr.ty.expect("an operation has a type"), operation))
        })
    }

    /// Lowers a condition to jumping code, in which `&&`, `||` and `!` make no instructions and only direct the jumps
    /// of their operands.
    pub(super) fn condition(&mut self, expr: &Expr) -> Exits {
        self.at(expr.location, |this| match &expr.kind {
            ExprKind::Not(operand) => {
                let Exits { when_true, when_false } = this.condition(operand);
                Exits { when_true: when_false, when_false: when_true }
            }
            &ExprKind::Expected(ref operand, truth) => {
                let exits = this.condition(operand);
                for &(block, edge) in if truth { &exits.when_false } else { &exits.when_true } {
                    if let Terminator::Branch { probability, .. } = &mut this.function.blocks[block].terminator {
                        *probability = Some([UNEXPECTED, 1.0 - UNEXPECTED][edge]);
                    }
                }
                exits
            }
            ExprKind::And(left, right) => {
                let left = this.condition(left);
                this.land(&left.when_true);
                let right = this.condition(right);
                Exits { when_true: right.when_true, when_false: merge(left.when_false, right.when_false) }
            }
            ExprKind::Or(left, right) => {
                let left = this.condition(left);
                this.land(&left.when_false);
                let right = this.condition(right);
                Exits { when_true: merge(left.when_true, right.when_true), when_false: right.when_false }
            }
            ExprKind::Sequence(statements, Some(value)) => {
                statements.iter().for_each(|statement| this.statement(statement));
                this.condition(value)
            }
            ExprKind::Constant(value) if value.bits() == 0 => Exits { when_true: Vec::new(), when_false: this.jump() },
            ExprKind::Constant(_) => Exits { when_true: this.jump(), when_false: Vec::new() },
            &ExprKind::Binary(BinaryOp::Compare(comparison), ref left, ref right) => {
                let (left, right) = this.pair(left, right);
                this.branch(Condition { comparison, left, right })
            }
            _ => {
                let value = this.value(expr);
                this.branch(Condition::nonzero(value))
            }
        })
    }

    fn branch(&mut self, condition: Condition) -> Exits {
        let block = self.finish(Terminator::branch(condition, UNKNOWN, UNKNOWN));
        Exits { when_true: vec![(block, 0)], when_false: vec![(block, 1)] }
    }

    fn truth_value(&mut self, condition: &Expr) -> Operand {
        let [one, zero] =
            [1, 0].map(|value| Expr::new(ExprKind::Constant(crate::scalar::Value::I32(value)), Some(Type::I32)));
        self.choice(Some(Type::I32), condition, [&one, &zero]).expect("it has a type")
    }

    fn choice(&mut self, ty: Option<Type>, condition: &Expr, arms: [&Expr; 2]) -> Option<Operand> {
        let result = ty.map(|ty| self.function.new_temp(ty));
        let exits = self.condition(condition);
        let mut done = Vec::new();
        for (holes, arm) in [exits.when_true, exits.when_false].into_iter().zip(arms) {
            self.land(&holes);
            match result {
                // An arm that never ends, such as a tail call, may have no value.
                Some(result) => self.evaluate(arm).into_iter().for_each(|value| self.assign_temp(result, value)),
                None => self.discard(arm),
            }
            done.extend(self.jump());
        }
        self.land(&done);
        result.map(Operand::Temp)
    }

    /// Lowers a store. An index is added to its base after the value is computed, so that the two instructions print as
    /// one, `a[i] = x`.
    fn store(&mut self, address: &Expr, value: &Expr, access: Access) -> Operand {
        let (base, offset) = split_offset(address);
        let (base, value) = match &base.kind {
            ExprKind::Binary(BinaryOp::Add, base, index) => {
                let parts = self.values([base, index, value].into_iter());
                (self.compute(Type::I32, Operation::Binary(BinaryOp::Add, parts[0], parts[1])), parts[2])
            }
            _ => self.pair(base, value),
        };
        self.push(None, Operation::Store { address: Address { base, offset }, value, access });
        value
    }

    pub(super) fn call(&mut self, call: &tree::Call) -> Box<Call> {
        let mut arguments = self.values(std::iter::once(&call.callee).chain(&call.arguments));
        let callee = arguments.remove(0);
        Box::new(Call::new(callee, arguments, call.signature.clone()))
    }

    fn call_for_value(&mut self, call: &tree::Call) -> Option<Operand> {
        let call = self.call(call);
        let no_return = call.direct().is_some_and(|callee| self.symbols[callee].no_return);
        let result = call.signature.result.map(|ty| self.function.new_temp(ty));
        self.push(result, Operation::Call(call));
        if no_return {
            self.finish(Terminator::Unreachable);
        }
        result.map(Operand::Temp)
    }

    pub(super) fn pair(&mut self, first: &Expr, second: &Expr) -> (Operand, Operand) {
        let held = self.hold(first);
        let second = self.value(second);
        (self.release(held), second)
    }

    fn values<'tree>(&mut self, exprs: impl Iterator<Item = &'tree Expr>) -> Vec<Operand> {
        let held: Vec<_> = exprs.map(|expr| self.hold(expr)).collect();
        // Release the last operand first, since an inserted copy shifts the positions of the instructions after it.
        let mut values: Vec<_> = held.into_iter().rev().map(|held| self.release(held)).collect();
        values.reverse();
        values
    }

    fn hold(&mut self, expr: &Expr) -> Held {
        let operand = self.value(expr);
        let block = self.block();
        Held { operand, block, index: self.function.blocks[block].instructions.len(), clock: self.clock }
    }

    /// Returns a held operand for use. If it is a variable that has been assigned in the meantime, as in `x + (x = 1)`,
    /// a copy is inserted at the place where it was read.
    fn release(&mut self, held: Held) -> Operand {
        match held.operand {
            Operand::Temp(temp) if self.assigned.get(temp).is_some_and(|&when| when > held.clock) => {
                let copy = self.function.new_temp(self.function.temps[temp].ty);
                let instruction = Instruction::assign(copy, Operation::Copy(held.operand), Location::NONE);
                self.function.blocks[held.block].instructions.insert(held.index, instruction);
                copy.into()
            }
            operand => operand,
        }
    }

    pub(super) fn read_local(&mut self, local: LocalId) -> Operand {
        match self.homes[local] {
            Home::Temp(temp) => temp.into(),
            Home::Slot(slot, access) => {
                self.compute(access.width.ty(), Operation::Load { address: Operand::Slot(slot, 0).into(), access })
            }
        }
    }

    /// Assigns a local, and returns an operand that holds the value afterwards.
    pub(super) fn assign_local(&mut self, local: LocalId, value: Operand) -> Operand {
        match self.homes[local] {
            Home::Temp(temp) => {
                self.clock += 1;
                self.assigned[temp] = self.clock;
                self.assign_temp(temp, value);
                temp.into()
            }
            Home::Slot(slot, access) => {
                self.push(None, Operation::Store { address: Operand::Slot(slot, 0).into(), value, access });
                value
            }
        }
    }

    pub(super) fn assign_temp(&mut self, temp: Temp, value: Operand) {
        match self.just_computed(value) {
            Some(instruction) => instruction.result = Some(temp),
            None => self.push(Some(temp), Operation::Copy(value)),
        }
    }

    /// Returns the latest instruction, if it computed `value` into a temporary that is not a variable.
    fn just_computed(&mut self, value: Operand) -> Option<&mut Instruction> {
        let temp = value.as_temp().filter(|temp| temp.index() >= self.assigned.len())?;
        self.function.blocks[self.current?].instructions.last_mut().filter(|last| last.result == Some(temp))
    }
}

fn merge(first: Vec<Hole>, second: Vec<Hole>) -> Vec<Hole> {
    let (mut longer, shorter) = if first.len() < second.len() { (second, first) } else { (first, second) };
    longer.extend(shorter);
    longer
}

/// Splits an address such as `p + 4 + 8` into its base and its constant offset.
fn split_offset(mut address: &Expr) -> (&Expr, i32) {
    let mut offset = 0_i32;
    while let ExprKind::Binary(BinaryOp::Add, base, addend) = &address.kind
        && let ExprKind::Constant(value) = addend.kind
    {
        offset = offset.wrapping_add(value.bits() as i32);
        address = base;
    }
    (address, offset)
}
