//! Checks one instruction's operands against the instruction table.

use mipskit_isa::{Op, Operand};
use smallvec::SmallVec;

use super::{Checked, require};
use crate::mips::code::{Class, Fault, Function, Immediate, Instruction, Operation, fits_signed};

/// The classes of the registers that an instruction writes and reads by name.
#[derive(Default)]
struct Classes {
    destination: Option<Class>,
    sources: SmallVec<[Class; 3]>,
}

pub fn check(instruction: &Instruction, function: &Function) -> Checked {
    let wanted = classes(instruction);
    let sources = instruction.sources().iter().map(|&source| function.class(source));
    let registers_fit = instruction.destination.map(|it| function.class(it)) == wanted.destination
        && sources.eq(wanted.sources.iter().copied());
    let immediate_fits = match instruction.operation {
        Operation::Compute(op, immediate) | Operation::Load(op, immediate, _) | Operation::Store(op, immediate, _) => {
            takes(op, immediate)
        }
        Operation::Trap(op, Fault::Bounds(Some(limit))) => takes(op, Immediate::Number(limit.into())),
        Operation::Trap(op, _) => takes(op, Immediate::None),
        Operation::Branch(_, code) => code < 8,
        _ => true,
    };
    require(registers_fit, "has the wrong number or class of registers")
        .and(require(immediate_fits, "has an immediate that does not fit"))
        .map_err(|flaw| format!("`{}` {flaw}", instruction.op().mnemonic()))
}

/// Checks an instruction of code that has its frame.
pub fn check_finished(instruction: &Instruction, function: &Function) -> Checked {
    let mut named = instruction.sources().iter().chain(&instruction.destination);
    if let Some(register) = named.find(|register| register.is_virtual()) {
        return Err(format!("the virtual register {register} is left"));
    }
    let is_abstract = matches!(instruction.immediate(), Immediate::Slot(..))
        || matches!(
            instruction.operation,
            Operation::Constant(_) | Operation::Spill(..) | Operation::Reload(..) | Operation::Entry(_)
        );
    require(!is_abstract, "something is left that is no machine instruction")?;
    check(instruction, function)
}

fn classes(instruction: &Instruction) -> Classes {
    let of = |destination, sources: &[Class]| Classes { destination, sources: sources.into() };
    match instruction.operation {
        // With a destination, a division is the assembler's pseudo-instruction.
        Operation::Compute(Op::Div | Op::Divu, _) => {
            of(instruction.destination.map(|_| Class::Integer), &[Class::Integer; 2])
        }
        Operation::Compute(op, _)
        | Operation::Load(op, ..)
        | Operation::Store(op, ..)
        | Operation::Trap(op, _)
        | Operation::Branch(op, _) => classes_in_table(op),
        Operation::Copy(kind) => of(Some(kind.class()), &[kind.class()]),
        Operation::Constant(constant) => of(Some(constant.kind().class()), &[]),
        Operation::Spill(kind, _) => of(None, &[kind.class()]),
        Operation::Reload(kind, _) => of(Some(kind.class()), &[]),
        Operation::JumpRegister(_) => of(None, &[Class::Integer]),
        _ => Classes::default(),
    }
}

fn classes_in_table(op: Op) -> Classes {
    let mut classes = Classes::default();
    for &operand in op.operands() {
        let (class, count) = match operand {
            Operand::Integer(..) | Operand::Memory => (Class::Integer, 1),
            Operand::Indexed => (Class::Integer, 2),
            Operand::Single(..) | Operand::Double(..) | Operand::HighHalf(..) => (Class::Float, 1),
            _ => continue,
        };
        if operand.access().is_some_and(|access| access.writes()) {
            classes.destination = Some(class);
        } else {
            classes.sources.extend(std::iter::repeat_n(class, count));
        }
    }
    classes
}

/// Tells whether the instruction has a field for this immediate, or needs none and is given none.
fn takes(op: Op, immediate: Immediate) -> bool {
    use Operand::*;
    let is_immediate =
        |it: &&Operand| matches!(it, Signed | Unsigned(_) | Memory | ExtractSize | InsertSize | Condition(..));
    match (op.operands().iter().rfind(is_immediate), immediate) {
        (None, Immediate::None) => true,
        (Some(Signed | Memory), Immediate::Number(number)) => fits_signed(number),
        (Some(Signed | Memory), Immediate::Low(_) | Immediate::Global(_) | Immediate::Absolute(_)) => true,
        (Some(Signed | Memory), Immediate::Slot(..)) => true,
        (Some(Unsigned(field)), Immediate::Number(number)) => number as u32 <= field.max(),
        (Some(Unsigned(_)), Immediate::High(_)) => op == Op::Lui,
        (Some(ExtractSize | InsertSize), Immediate::Bits(position, size)) => {
            size > 0 && u32::from(position) + u32::from(size) <= 32
        }
        (Some(Condition(..)), Immediate::Condition(code)) => code < 8,
        _ => false,
    }
}
