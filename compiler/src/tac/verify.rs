//! The verifier of three-address code. It checks these rules:
//!
//! - Operands and results have the types that their operation asks for.
//! - An edge has an argument for each parameter of its target, of that type, and never leads to the entry.
//! - Computed gotos lead to blocks with labels, and nothing else does.
//! - In SSA form, each temporary is assigned once, at a place that dominates its uses.
//! - In SSA form, no address that may lie outside its object is kept while MinCaml's collector may run. The module
//!   [`references`](super::references) gives the types that say so.

use super::references::verify_references;
use super::{BlockId, Call, Function, Instruction, Operand, Operation, Temp, Terminator};
use crate::graph::{Cfg, Dominators};
use crate::ids::Table;
use crate::program::{Location, Parameter};
use crate::scalar::{BinaryOp, Type, UnaryOp};

/// A broken rule.
#[derive(Debug)]
pub struct Flaw {
    pub block: BlockId,
    pub location: Location,
    pub message: String,
}

type Checked<T = ()> = Result<T, String>;

/// Checks the rules that hold in both plain and SSA form.
pub fn verify(function: &Function) -> Result<(), Flaw> {
    for (id, block) in function.blocks.iter() {
        let flaw = |location| move |message| Flaw { block: id, location, message };
        for instruction in &block.instructions {
            function.check_instruction(instruction).map_err(flaw(instruction.location))?;
        }
        function.check_terminator(&block.terminator).map_err(flaw(block.location))?;
        if !block.parameters.is_empty() && (id == BlockId::ENTRY || block.label.is_some()) {
            return Err(flaw(block.location)("this block cannot have parameters".into()));
        }
    }
    Ok(())
}

/// Checks all the rules.
pub fn verify_ssa(function: &Function) -> Result<(), Flaw> {
    verify(function)?;
    let dominators = Dominators::of(&Cfg::of(function));
    let mut assigned: Table<Temp, Option<BlockId>> = Table::filled(None, function.temps.len());
    function.scalar_parameters().for_each(|temp| assigned[temp] = Some(BlockId::ENTRY));
    for &id in dominators.preorder() {
        let block = &function.blocks[id];
        let mut message = None;
        let mut note = |temp: Option<Temp>, assigns: bool| match temp {
            Some(temp) if assigns && assigned[temp].replace(id).is_some() => {
                message = Some(format!("{temp} is assigned twice"));
            }
            Some(temp) if !assigned[temp].is_some_and(|at| dominators.dominates(at, id)) => {
                message = Some(format!("{temp} is used where it may not have been assigned"));
            }
            _ => {}
        };
        block.parameters.iter().for_each(|&parameter| note(Some(parameter), true));
        for instruction in &block.instructions {
            instruction.operation.for_each_use(|temp| note(Some(temp), false));
            note(instruction.result, true);
        }
        block.terminator.for_each_operand(|operand| note(operand.as_temp(), false));
        if let Some(message) = message {
            return Err(Flaw { block: id, location: block.location, message });
        }
    }
    if function.came_with_strays { Ok(()) } else { verify_references(function) }
}

impl Function {
    fn check_instruction(&self, instruction: &Instruction) -> Checked {
        match (instruction.result, self.result_type(&instruction.operation)?) {
            (Some(result), Some(ty)) if self.temps[result].ty != ty => {
                Err(format!("an {} cannot be assigned to an {} variable", ty.name(), self.temps[result].ty.name()))
            }
            (Some(_), None) => Err("this gives no value to assign".into()),
            (None, Some(_)) if instruction.operation.as_call().is_none() => Err("the result has nowhere to go".into()),
            _ => Ok(()),
        }
    }

    /// Returns the type of the operation's value, if it has one. An error says what is wrong with its operands.
    pub fn result_type(&self, operation: &Operation) -> Checked<Option<Type>> {
        let words = || {
            let mut checked = Ok(());
            operation.for_each_operand(|&operand| checked = checked.clone().and(self.expect(operand, Type::I32)));
            checked
        };
        match *operation {
            Operation::Copy(value) => Ok(Some(self.type_of(value))),
            Operation::Unary(op, operand) => unary_type(op, self.type_of(operand)).map(Some),
            Operation::Binary(op, left, right) => self.binary_type(op, left, right).map(Some),
            Operation::Select { condition, then, otherwise } => {
                self.expect(condition, Type::I32)?;
                self.expect(otherwise, self.type_of(then)).map(|()| Some(self.type_of(then)))
            }
            Operation::Pair { .. } => words().map(|()| Some(Type::I64)),
            Operation::High(wide) => self.expect(wide, Type::I64).map(|()| Some(Type::I32)),
            Operation::Load { access, .. } => words().map(|()| Some(access.width.ty())),
            Operation::Store { address, value, access } => {
                self.expect(address.base, Type::I32)?;
                self.expect(value, access.width.ty()).map(|()| None)
            }
            Operation::Call(ref call) => self.check_call(call).map(|()| call.signature.result),
            Operation::Allocate(_) | Operation::SaveStack | Operation::UnnamedArguments | Operation::FrameAddress => {
                words().map(|()| Some(Type::I32))
            }
            Operation::CopyBytes { .. }
            | Operation::ClearBytes { .. }
            | Operation::CheckBounds { .. }
            | Operation::RestoreStack(_)
            | Operation::Barrier => words().map(|()| None),
        }
    }

    fn expect(&self, operand: Operand, wanted: Type) -> Checked {
        let found = self.type_of(operand);
        if found == wanted { Ok(()) } else { Err(format!("expected an {}, found an {}", wanted.name(), found.name())) }
    }

    fn binary_type(&self, op: BinaryOp, left: Operand, right: Operand) -> Checked<Type> {
        let ty = self.type_of(left);
        let applies = match op {
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div | BinaryOp::Compare(_) => true,
            BinaryOp::RotateRight | BinaryOp::MulHigh | BinaryOp::MulHighUnsigned => ty == Type::I32,
            _ => !ty.is_float(),
        };
        if !applies {
            return Err(format!("`{}` does not apply to an {}", op.symbol(), ty.name()));
        }
        self.expect(right, if op.is_shift() { Type::I32 } else { ty }).map(|()| op.result(ty))
    }

    fn check_call(&self, call: &Call) -> Checked {
        self.expect(call.callee, Type::I32)?;
        let wanted = call.signature.parameters.iter().map(|parameter| match *parameter {
            Parameter::Scalar(ty) => ty,
            Parameter::Aggregate { .. } => Type::I32,
        });
        self.check_arguments(&call.arguments, wanted)
    }

    fn check_arguments(&self, arguments: &[Operand], wanted: impl ExactSizeIterator<Item = Type>) -> Checked {
        if arguments.len() != wanted.len() {
            return Err(format!("expected {} arguments, found {}", wanted.len(), arguments.len()));
        }
        arguments.iter().zip(wanted).try_for_each(|(&argument, ty)| self.expect(argument, ty))
    }

    fn check_terminator(&self, terminator: &Terminator) -> Checked {
        for edge in terminator.edges() {
            let target = self.blocks.get(edge.target).filter(|_| edge.target != BlockId::ENTRY);
            let target = target.ok_or_else(|| format!("no edge may lead to {}", edge.target))?;
            if target.label.is_some() != matches!(terminator, Terminator::ComputedGoto { .. }) {
                return Err("labels are for computed gotos alone".into());
            }
            self.check_arguments(&edge.arguments, target.parameters.iter().map(|&temp| self.temps[temp].ty))?;
        }
        match terminator {
            Terminator::Branch { condition, .. } => self.expect(condition.right, self.type_of(condition.left)),
            Terminator::Switch { value, .. } if self.type_of(*value).is_float() => {
                Err("a switch takes an integer".into())
            }
            Terminator::Switch { cases, edges, .. } => {
                let rising = cases.is_sorted_by(|first, second| first.high < second.low);
                let sound = rising && cases.iter().all(|case| case.low <= case.high && case.edge < edges.len());
                if sound { Ok(()) } else { Err("the cases of this switch overlap or are empty".into()) }
            }
            Terminator::ComputedGoto { address, .. } => self.expect(*address, Type::I32),
            Terminator::Return(Some(value)) => {
                self.expect(*value, self.signature.result.ok_or("this function has no result to return")?)
            }
            Terminator::TailCall(call) => self.check_call(call),
            Terminator::Jump(_) | Terminator::Return(None) | Terminator::Trap | Terminator::Unreachable => Ok(()),
        }
    }
}

fn unary_type(op: UnaryOp, ty: Type) -> Checked<Type> {
    let applies = match op {
        UnaryOp::Negate => true,
        UnaryOp::Complement => !ty.is_float(),
        UnaryOp::Abs | UnaryOp::Sqrt => ty.is_float(),
        UnaryOp::SignExtend8 | UnaryOp::SignExtend16 | UnaryOp::CountLeadingZeros | UnaryOp::ByteSwap => {
            ty == Type::I32
        }
        UnaryOp::Convert(to) | UnaryOp::ConvertUnsigned(to) => to != ty,
        UnaryOp::Reinterpret(to) => to != ty && to.size() == ty.size(),
    };
    if applies { Ok(op.result(ty)) } else { Err(format!("`{}` does not apply to an {}", op.name(), ty.name())) }
}
