//! Turns three-address code back into a tree, for the stack machines.
//!
//! A `.tac` file enters the compiler after the tree stage, so each of its instructions has to become a statement again.
//! Blocks become labels, and temporaries and slots become locals.

use crate::ids::Id;
use crate::program::{Location, Role, Variable};
use crate::scalar::{BinaryOp, Type, UnaryOp};
use crate::tac::{self, Edge, Incoming, Operand, Operation, SlotId, Temp, Terminator};
use crate::tree::{Call, Case, Expr, ExprKind, Function, LabelId, Local, LocalId, Statement, StatementKind};

pub fn tree_of_tac(source: &tac::Function) -> Function {
    let mut function = Function::new(source.symbol, source.signature.clone(), source.start);
    function.attributes = source.attributes.clone();
    function.end = source.end;
    for temp in source.temps.values() {
        let variable = Variable { name: temp.name.as_deref().map(str::to_owned), ..Variable::TEMPORARY };
        function.locals.push(Local::scalar(temp.ty, variable));
    }
    for slot in source.slots.values() {
        function.locals.push(Local::bytes(slot.size, slot.align, slot.variable.clone()));
    }
    function.labels = source.blocks.values().map(|block| block.label).collect();
    let mut builder = TreeBuilder { source, function, body: Vec::new() };
    for &incoming in &source.parameters {
        let local = match incoming {
            Incoming::Scalar(temp) => LocalId(temp.0),
            Incoming::Aggregate(slot) => builder.slot(slot),
        };
        builder.function.locals[local].variable.role = Role::Parameter;
        builder.function.parameters.push(local);
    }
    for (id, block) in source.blocks.iter() {
        builder.add(StatementKind::Label(LabelId(id.0)), Location::NONE);
        for instruction in &block.instructions {
            let kind = builder.operation(instruction.result, &instruction.operation);
            builder.add(kind, instruction.location);
        }
        let kind = builder.terminator(&block.terminator);
        builder.add(kind, block.location);
    }
    Function { body: Statement::block(builder.body), ..builder.function }
}

struct TreeBuilder<'a> {
    source: &'a tac::Function,
    function: Function,
    body: Vec<Statement>,
}

impl TreeBuilder<'_> {
    fn add(&mut self, kind: StatementKind, location: Location) {
        self.body.push(Statement { kind, location });
    }

    fn slot(&self, slot: SlotId) -> LocalId {
        LocalId::new(self.source.temps.len() + slot.index())
    }

    fn value(&self, operand: Operand) -> Expr {
        match operand {
            Operand::Temp(temp) => Expr::local(LocalId(temp.0), self.source.temps[temp].ty),
            Operand::Slot(slot, offset) => Expr::local_address(self.slot(slot)).offset(offset),
            Operand::Symbol(symbol, offset) => Expr::symbol(symbol).offset(offset),
            Operand::Constant(value) => Expr::constant(value),
        }
    }

    fn call(&self, call: &tac::Call) -> Call {
        let arguments = call.arguments.iter().map(|&argument| self.value(argument)).collect();
        Call { callee: self.value(call.callee), arguments, signature: call.signature.clone() }
    }

    fn operation(&mut self, result: Option<Temp>, operation: &Operation) -> StatementKind {
        let local = || LocalId(result.expect("the operation gives a value").0);
        let widened = |operand| Expr::unary(UnaryOp::ConvertUnsigned(Type::I64), self.value(operand));
        let value = match *operation {
            Operation::Copy(operand) => self.value(operand),
            Operation::Unary(op, operand) => Expr::unary(op, self.value(operand)),
            Operation::Binary(op, left, right) => Expr::binary(op, self.value(left), self.value(right)),
            Operation::Select { condition, then, otherwise } => {
                Expr::conditional(self.value(condition), self.value(then), self.value(otherwise))
            }
            Operation::Pair { low, high } => Expr::binary(
                BinaryOp::Or,
                widened(low),
                Expr::binary(BinaryOp::ShiftLeft, widened(high), Expr::int(32)),
            ),
            Operation::High(wide) => Expr::unary(
                UnaryOp::Convert(Type::I32),
                Expr::binary(BinaryOp::ShiftRight, self.value(wide), Expr::int(32)),
            ),
            Operation::Load { address, access } => Expr::load(self.value(address.base).offset(address.offset), access),
            Operation::Store { address, value, access } => {
                Expr::store(self.value(address.base).offset(address.offset), access, self.value(value))
            }
            Operation::Call(ref call) => Expr::new(ExprKind::Call(Box::new(self.call(call))), call.signature.result),
            Operation::UnnamedArguments => Expr::new(ExprKind::UnnamedArguments, Some(Type::I32)),
            Operation::FrameAddress => Expr::new(ExprKind::FrameAddress, Some(Type::I32)),
            Operation::CopyBytes { to, from, size, align } => {
                return StatementKind::Copy { to: self.value(to), from: self.value(from), size, align };
            }
            Operation::ClearBytes { to, size, align } => {
                return StatementKind::Clear { to: self.value(to), size, align };
            }
            Operation::CheckBounds { index, length } => {
                return StatementKind::CheckBounds { index: self.value(index), length: self.value(length) };
            }
            Operation::Allocate(size) => return StatementKind::Allocate { address: local(), size: self.value(size) },
            Operation::SaveStack => return StatementKind::SaveStack(local()),
            Operation::RestoreStack(note) => {
                let held = self.function.temporary(Type::I32);
                let restore = Statement::new(StatementKind::RestoreStack(held));
                return StatementKind::Block(vec![Expr::set_local(held, self.value(note)).into(), restore]);
            }
            Operation::Barrier => return StatementKind::Barrier,
        };
        StatementKind::Expr(if result.is_some() { Expr::set_local(local(), value) } else { value })
    }

    fn terminator(&mut self, terminator: &Terminator) -> StatementKind {
        match terminator {
            Terminator::Jump(edge) => self.follow(edge).kind,
            Terminator::Branch { condition, edges: [taken, other], .. } => {
                let holds =
                    Expr::compare(condition.comparison, self.value(condition.left), self.value(condition.right));
                Statement::when(holds, self.follow(taken), Some(self.follow(other))).kind
            }
            Terminator::Switch { value, cases, edges } => {
                let labels: Vec<_> = edges.iter().map(|_| self.function.label()).collect();
                let cases = cases
                    .iter()
                    .map(|case| Case { low: case.low, high: case.high, label: labels[case.edge] })
                    .collect();
                let mut steps = vec![Statement::new(StatementKind::Switch {
                    value: self.value(*value),
                    cases,
                    default: labels[0],
                })];
                for (edge, label) in edges.iter().zip(labels) {
                    steps.extend([Statement::new(StatementKind::Label(label)), self.follow(edge)]);
                }
                StatementKind::Block(steps)
            }
            Terminator::ComputedGoto { address, .. } => StatementKind::ComputedGoto(self.value(*address)),
            Terminator::Return(value) => StatementKind::Return(value.map(|value| self.value(value))),
            Terminator::TailCall(call) => StatementKind::TailCall(self.call(call)),
            Terminator::Trap | Terminator::Unreachable => StatementKind::Trap,
        }
    }

    /// Translates a jump along an edge. Its arguments are passed all at once, so each goes through a temporary.
    fn follow(&mut self, edge: &Edge) -> Statement {
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        for (&argument, &parameter) in edge.arguments.iter().zip(&self.source.blocks[edge.target].parameters) {
            let ty = self.source.temps[parameter].ty;
            let held = self.function.temporary(ty);
            reads.push(Expr::set_local(held, self.value(argument)).into());
            writes.push(Expr::set_local(LocalId(parameter.0), Expr::local(held, ty)).into());
        }
        let jump = Statement::new(StatementKind::Goto(LabelId(edge.target.0)));
        Statement::block(reads.into_iter().chain(writes).chain([jump]).collect())
    }
}
