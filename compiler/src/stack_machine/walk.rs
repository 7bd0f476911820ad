//! Translates the tree to abstract stack code, in one recursive walk. The code of the operands comes first, and then
//! the operator.
//!
//! ```text
//! x = (a + 1) * b;      push a
//!                       push 1
//!                       add
//!                       push b
//!                       mul
//!                       set x
//!                       pop
//! ```

use super::code::{Call, Instruction, Mark};
use crate::program::{Globals, Location, Parameter, Signature, SymbolId, SymbolKind};
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::tree::{self, Case, Expr, ExprKind, Function, LabelId, LocalId, Place, Statement, StatementKind};

/// A switch with more cases than this is split by binary search before its cases are tried in turn.
const MAX_LINEAR_CASES: usize = 4;

/// Takes the body out of `function`, and adds the labels and temporaries that its code needs.
pub fn translate(function: &mut Function, globals: &mut Globals) -> Vec<Instruction> {
    let body = function.body.take();
    let mut walk = Walk { function, globals, code: Vec::new(), depth: 0, mark: Mark::Pure, location: Location::NONE };
    walk.statement(&body);
    if !matches!(walk.code.last(), Some(Instruction::Return { .. } | Instruction::TailCall(_))) {
        walk.code.extend([Instruction::Line(walk.function.end), Instruction::Return { with_value: false }]);
    }
    walk.code
}

struct Walk<'a> {
    function: &'a mut Function,
    globals: &'a mut Globals,
    code: Vec<Instruction>,
    /// The number of entries that the code so far leaves on the stack.
    depth: usize,
    /// The strongest claim that still holds of the expression being translated.
    mark: Mark,
    location: Location,
}

impl Walk<'_> {
    fn emit(&mut self, instruction: Instruction) {
        self.code.push(instruction);
    }

    /// Emits an instruction at the current source location, and updates the depth of the stack.
    fn emit_located(&mut self, instruction: Instruction, popped: usize, pushed: usize) {
        self.code.extend([Instruction::Line(self.location), instruction]);
        self.depth = self.depth - popped + pushed;
    }

    fn place_label(&mut self, label: LabelId) {
        self.emit(Instruction::Label { label, depth: self.depth, carries: None });
    }

    fn weaken(&mut self, mark: Mark) {
        self.mark = self.mark.max(mark);
    }

    fn located(&mut self, location: Location, translate: impl FnOnce(&mut Self)) {
        let outer = self.location;
        if location.is_known() {
            self.location = location;
        }
        translate(self);
        self.location = outer;
    }

    fn statement(&mut self, statement: &Statement) {
        self.located(statement.location, |walk| walk.statement_kind(&statement.kind));
    }

    fn statement_kind(&mut self, kind: &StatementKind) {
        match kind {
            StatementKind::Expr(expr) => self.discard(expr),
            StatementKind::Block(statements) => statements.iter().for_each(|statement| self.statement(statement)),
            StatementKind::If { condition, then, otherwise } => {
                let (other, done) = (self.function.label(), self.function.label());
                self.branch(condition, false, if otherwise.is_some() { other } else { done });
                self.statement(then);
                if let Some(otherwise) = otherwise {
                    self.emit(Instruction::Jump(done));
                    self.place_label(other);
                    self.statement(otherwise);
                }
                self.place_label(done);
            }
            StatementKind::Loop { condition, test_first, body } => {
                self.loop_statement(condition.as_ref(), *test_first, body)
            }
            StatementKind::Switch { value, cases, default } => {
                let held = self.function.temporary(value.value_type());
                self.expr(value);
                self.set_and_drop(held);
                self.search_cases(held, value.value_type(), cases, *default);
            }
            StatementKind::Label(label) => self.place_label(*label),
            StatementKind::Goto(label) => self.leave(Instruction::Jump(*label), 0),
            StatementKind::ComputedGoto(target) => {
                self.expr(target);
                self.leave(Instruction::ComputedJump, 1);
            }
            StatementKind::Return(value) => {
                value.iter().for_each(|value| self.expr(value));
                let with_value = value.as_ref().is_some_and(|value| value.ty.is_some());
                self.leave(Instruction::Return { with_value }, with_value.into());
            }
            StatementKind::TailCall(call) => {
                let call = self.call_operands(call);
                let popped = call.entries();
                self.leave(Instruction::TailCall(call), popped);
            }
            StatementKind::Trap => self.emit_located(Instruction::Trap, 0, 0),
            StatementKind::Copy { to, from, size, align } => {
                self.consume(&[to, from], Instruction::Copy { size: *size, align: *align });
            }
            StatementKind::Clear { to, size, align } => {
                self.consume(&[to], Instruction::Clear { size: *size, align: *align })
            }
            StatementKind::CheckBounds { index, length } => self.consume(&[index, length], Instruction::CheckBounds),
            StatementKind::Allocate { address, size } => {
                self.expr(size);
                self.emit_located(Instruction::Allocate, 1, 1);
                self.set_and_drop(*address);
                self.weaken(Mark::None);
            }
            StatementKind::SaveStack(note) => {
                self.emit_located(Instruction::SaveStack, 0, 1);
                self.set_and_drop(*note);
            }
            StatementKind::RestoreStack(note) => {
                self.emit_located(Instruction::PushLocal(*note), 0, 1);
                self.leave(Instruction::RestoreStack, 1);
            }
            StatementKind::Barrier => {}
            StatementKind::Bind { .. } | StatementKind::OuterGoto { .. } => unreachable!("scopes are resolved"),
        }
    }

    fn consume(&mut self, operands: &[&Expr], instruction: Instruction) {
        operands.iter().for_each(|operand| self.expr(operand));
        self.emit_located(instruction, operands.len(), 0);
        self.weaken(Mark::Writes);
    }

    /// Emits an instruction that may jump out of the enclosing expressions, or cut back their stack.
    fn leave(&mut self, instruction: Instruction, popped: usize) {
        self.emit_located(instruction, popped, 0);
        self.weaken(Mark::None);
    }

    fn set_and_drop(&mut self, local: LocalId) {
        self.emit(Instruction::SetLocal(local));
        self.emit_located(Instruction::Drop, 1, 0);
        self.weaken(Mark::Writes);
    }

    fn loop_statement(&mut self, condition: Option<&Expr>, test_first: bool, body: &Statement) {
        let (top, done) = (self.function.label(), self.function.label());
        self.place_label(top);
        if let Some(condition) = condition.filter(|_| test_first) {
            self.branch(condition, false, done);
        }
        self.statement(body);
        match condition.filter(|_| !test_first) {
            Some(condition) => self.branch(condition, true, top),
            None => self.emit_located(Instruction::Jump(top), 0, 0),
        }
        self.place_label(done);
    }

    /// Emits a binary search among `cases` for the value of the local `held`.
    fn search_cases(&mut self, held: LocalId, ty: Type, cases: &[Case], default: LabelId) {
        let test = |comparison, bound: i64| {
            Expr::compare(comparison, Expr::local(held, ty), Expr::constant(Value::from_bits(ty, bound as u64)))
        };
        if cases.len() > MAX_LINEAR_CASES {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let above = self.function.label();
            self.branch(&test(Comparison::Lt, upper[0].low), false, above);
            self.search_cases(held, ty, lower, default);
            self.place_label(above);
            return self.search_cases(held, ty, upper, default);
        }
        for case in cases {
            let inside = if case.low == case.high {
                test(Comparison::Eq, case.low)
            } else {
                Expr::binary(BinaryOp::And, test(Comparison::Ge, case.low), test(Comparison::Le, case.high))
            };
            self.branch(&inside, true, case.label);
        }
        self.leave(Instruction::Jump(default), 0);
    }

    /// Jumps to `label` if the truth value of `condition` equals `when`, and otherwise falls through.
    fn branch(&mut self, condition: &Expr, when: bool, label: LabelId) {
        self.located(condition.location, |walk| match &condition.kind {
            ExprKind::Expected(operand, _) => walk.branch(operand, when, label),
            ExprKind::Not(operand) => walk.branch(operand, !when, label),
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                // `||` short-circuits when its left operand is true, and `&&` when it is false.
                let short_circuits_on = matches!(condition.kind, ExprKind::Or(..));
                let after_short_circuit = if short_circuits_on == when { label } else { walk.function.label() };
                walk.branch(left, short_circuits_on, after_short_circuit);
                walk.branch(right, when, label);
                if after_short_circuit != label {
                    walk.place_label(after_short_circuit);
                }
            }
            _ => {
                walk.expr(condition);
                walk.emit_located(Instruction::JumpIf { when, label }, 1, 0);
            }
        });
    }

    fn discard(&mut self, expr: &Expr) {
        self.expr(expr);
        if expr.ty.is_some() {
            self.emit_located(Instruction::Drop, 1, 0);
        }
    }

    fn expr(&mut self, expr: &Expr) {
        self.located(expr.location, |walk| {
            let outer = std::mem::replace(&mut walk.mark, Mark::Pure);
            walk.emit_located(Instruction::Begin { result: expr.ty, mark: Mark::Pure }, 0, 0);
            let begin = walk.code.len() - 1;
            walk.expr_kind(expr);
            walk.code[begin] = Instruction::Begin { result: expr.ty, mark: walk.mark };
            walk.emit_located(Instruction::End, 0, 0);
            walk.weaken(outer);
        });
    }

    fn expr_kind(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Constant(value) => self.emit_located(Instruction::Push(*value), 0, 1),
            ExprKind::Symbol(symbol) => self.emit_located(Instruction::PushSymbol(*symbol), 0, 1),
            ExprKind::LocalAddress(local) => self.emit_located(Instruction::PushLocalAddress(*local), 0, 1),
            ExprKind::UnnamedArguments => self.emit_located(Instruction::PushUnnamedArguments, 0, 1),
            ExprKind::FrameAddress => self.emit_located(Instruction::PushFrameAddress, 0, 1),
            ExprKind::Read(Place::Local(local)) => self.emit_located(Instruction::PushLocal(*local), 0, 1),
            ExprKind::Read(Place::Memory(address, access)) => {
                self.expr(address);
                self.emit_located(Instruction::Load(*access), 1, 1);
            }
            ExprKind::Assign(place, value) => self.assign(place, value),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, left, right) => match wide_helper(*op).filter(|_| left.ty == Some(Type::I64)) {
                Some(helper) => self.call_helper(helper, &[left, right], Type::I64),
                None => {
                    self.expr(left);
                    self.expr(right);
                    self.emit_located(Instruction::Binary(*op), 2, 1);
                }
            },
            ExprKind::Expected(operand, _) => self.expr(operand),
            ExprKind::Not(_) | ExprKind::And(..) | ExprKind::Or(..) => {
                self.select(expr, &Expr::int(1), &Expr::int(0), expr.ty)
            }
            ExprKind::Conditional { condition, then, otherwise } => self.select(condition, then, otherwise, expr.ty),
            ExprKind::Call(call) => {
                let call = self.call_operands(call);
                self.call(call);
            }
            ExprKind::Sequence(statements, value) => {
                statements.iter().for_each(|statement| self.statement(statement));
                value.iter().for_each(|value| self.expr(value));
            }
            ExprKind::OuterAddress { .. } | ExprKind::DynamicAddress(_) => unreachable!("scopes are resolved"),
        }
    }

    fn assign(&mut self, place: &Place, value: &Expr) {
        match place {
            Place::Local(local) => {
                self.expr(value);
                self.emit_located(Instruction::SetLocal(*local), 1, 1);
            }
            Place::Memory(address, access) => {
                self.expr(address);
                self.expr(value);
                self.emit_located(Instruction::Store(*access), 2, 1);
            }
        }
        self.weaken(Mark::Writes);
    }

    fn unary(&mut self, op: UnaryOp, operand: &Expr) {
        match conversion_helper(op, operand.value_type()) {
            Some(helper) => self.call_helper(helper, &[operand], op.result(operand.value_type())),
            None => {
                self.expr(operand);
                self.emit_located(Instruction::Unary(op), 1, 1);
            }
        }
    }

    fn select(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr, carries: Option<Type>) {
        let (other, done, depth) = (self.function.label(), self.function.label(), self.depth);
        let arm = if carries.is_some() { Self::expr } else { Self::discard };
        self.branch(condition, false, other);
        arm(self, then);
        self.emit_located(Instruction::Jump(done), carries.is_some().into(), 0);
        self.place_label(other);
        arm(self, otherwise);
        self.emit(Instruction::Label { label: done, depth, carries });
    }

    fn call_operands(&mut self, call: &tree::Call) -> Box<Call> {
        let target = call.target();
        let address = Some(&call.callee).filter(|_| target.is_none());
        self.prepare(target, call.signature.clone(), address, call.arguments.iter())
    }

    fn prepare<'e>(
        &mut self,
        target: Option<SymbolId>,
        signature: Signature,
        address: Option<&Expr>,
        arguments: impl Iterator<Item = &'e Expr>,
    ) -> Box<Call> {
        let call = Box::new(Call { target, signature, location: self.location });
        self.emit_located(Instruction::Prepare(call.clone()), 0, 1);
        address.into_iter().for_each(|address| self.expr(address));
        for (argument, &parameter) in arguments.zip(&call.signature.parameters) {
            self.expr(argument);
            if let Parameter::Aggregate { size, align } = parameter {
                self.emit_located(Instruction::PushBytes { size, align }, 1, 1);
            }
        }
        call
    }

    fn call(&mut self, call: Box<Call>) {
        let (popped, pushed) = (call.entries(), call.signature.result.is_some().into());
        self.emit_located(Instruction::Call(call), popped, pushed);
        self.weaken(Mark::Writes);
    }

    fn call_helper(&mut self, name: &str, operands: &[&Expr], result: Type) {
        let types: Vec<_> = operands.iter().map(|operand| operand.value_type()).collect();
        let helper = self.globals.symbols.external(name, SymbolKind::Function);
        let call =
            self.prepare(Some(helper), Signature::of_scalars(&types, Some(result)), None, operands.iter().copied());
        self.call(call);
    }
}

/// Returns the library function for a 64-bit operator whose code is too long to emit inline.
fn wide_helper(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Div => "__divdi3",
        BinaryOp::DivUnsigned => "__udivdi3",
        BinaryOp::Rem => "__moddi3",
        BinaryOp::RemUnsigned => "__umoddi3",
        BinaryOp::ShiftLeft => "__ashldi3",
        BinaryOp::ShiftRight => "__ashrdi3",
        BinaryOp::ShiftRightUnsigned => "__lshrdi3",
        _ => return None,
    })
}

fn conversion_helper(op: UnaryOp, from: Type) -> Option<&'static str> {
    use {Type::*, UnaryOp::*};
    Some(match (from, op) {
        (I64, Convert(F32)) => "__floatdisf",
        (I64, Convert(F64)) => "__floatdidf",
        (I64, ConvertUnsigned(F32)) => "__floatundisf",
        (I64, ConvertUnsigned(F64)) => "__floatundidf",
        (F32, Convert(I64)) => "__fixsfdi",
        (F64, Convert(I64)) => "__fixdfdi",
        (F32, ConvertUnsigned(I64)) => "__fixunssfdi",
        (F64, ConvertUnsigned(I64)) => "__fixunsdfdi",
        _ => return None,
    })
}
