//! Rough sizes and times, in machine instructions and cycles.

use mipskit_isa::{CpuModel, Op};

use crate::scalar::{BinaryOp, Type, UnaryOp};
use crate::tac::{Block, Function, Operation, Terminator};

pub fn operation_size(operation: &Operation) -> u32 {
    match operation {
        Operation::Copy(_) | Operation::Pair { .. } | Operation::High(_) | Operation::Barrier => 0,
        Operation::Call(call) => 2 + call.arguments.len() as u32,
        Operation::Binary(op, ..) if op.is_division() => 4,
        Operation::CopyBytes { size, .. } => (size / 2).clamp(2, 12),
        Operation::ClearBytes { size, .. } => (size / 4).clamp(1, 8),
        Operation::Select { .. } | Operation::CheckBounds { .. } => 2,
        _ => 1,
    }
}

pub fn terminator_size(terminator: &Terminator) -> u32 {
    match terminator {
        Terminator::Jump(_) | Terminator::Unreachable => 0,
        Terminator::Return(_) | Terminator::Trap => 1,
        Terminator::Branch { .. } | Terminator::ComputedGoto { .. } => 2,
        Terminator::Switch { cases, .. } => 4 + cases.len() as u32,
        Terminator::TailCall(call) => 2 + call.arguments.len() as u32,
    }
}

pub fn block_size(block: &Block) -> u32 {
    terminator_size(&block.terminator)
        + block.instructions.iter().map(|instruction| operation_size(&instruction.operation)).sum::<u32>()
}

pub fn function_size(function: &Function) -> u32 {
    function.blocks.values().map(block_size).sum()
}

/// Returns how long the CPU takes to give the result of some arithmetic.
pub fn cycles(function: &Function, operation: &Operation, cpu: &CpuModel) -> u32 {
    let is_float = |operand| function.type_of(operand).is_float();
    let op = match *operation {
        Operation::Binary(op, left, _) if op.is_division() && is_float(left) => Op::DivD,
        Operation::Binary(op, ..) if op.is_division() => Op::Div,
        Operation::Unary(UnaryOp::Sqrt, _) => Op::SqrtD,
        Operation::Binary(BinaryOp::Mul, left, _) if is_float(left) => Op::MulD,
        Operation::Binary(BinaryOp::Mul | BinaryOp::MulHigh | BinaryOp::MulHighUnsigned, ..) => Op::Mul,
        Operation::Binary(_, operand, _) | Operation::Unary(_, operand) if function.type_of(operand) != Type::I32 => {
            Op::AddD
        }
        Operation::Unary(UnaryOp::Convert(_) | UnaryOp::ConvertUnsigned(_), _) => Op::CvtDW,
        _ => return operation_size(operation),
    };
    cpu.timing(op).latency.max(2)
}

/// Returns machine instructions that, one after the other, take about as long as an operation on words or floats.
pub fn instructions(function: &Function, operation: &Operation) -> &'static [Op] {
    use Type::{F32, F64};
    match *operation {
        Operation::Load { access, .. } if access.unaligned => &[Op::Lwl, Op::Lwr],
        Operation::Load { .. } => &[Op::Lw],
        Operation::Binary(op, left, right) => match (op, function.type_of(left)) {
            (BinaryOp::Div, F32) => &[Op::DivS],
            (BinaryOp::Div, F64) => &[Op::DivD],
            (BinaryOp::Mul, F64) => &[Op::MulD],
            (BinaryOp::Compare(_), F32 | F64) => &[Op::CLtD],
            (_, F32 | F64) => &[Op::AddD],
            (BinaryOp::Mul, _) if right.as_int().is_some_and(is_shift_and_add) => &[Op::Sll, Op::Addu],
            (BinaryOp::Mul, _) => &[Op::Mul],
            (BinaryOp::MulHigh | BinaryOp::MulHighUnsigned, _) => &[Op::Mult, Op::Mfhi],
            _ if op.is_division() => &[Op::Div, Op::Mflo],
            _ => &[Op::Addu],
        },
        Operation::Unary(op, operand) => match (op, function.type_of(operand), op.result(function.type_of(operand))) {
            (UnaryOp::Sqrt, F32, _) => &[Op::SqrtS],
            (UnaryOp::Sqrt, ..) => &[Op::SqrtD],
            (UnaryOp::Reinterpret(_), ..) => &[Op::Mtc1],
            (_, F32 | F64, F32 | F64) => &[Op::AddD],
            (_, F32 | F64, _) => &[Op::TruncWD, Op::Mfc1],
            (_, _, F32 | F64) => &[Op::Mtc1, Op::CvtDW],
            _ => &[Op::Addu],
        },
        Operation::Select { then, .. } if function.type_of(then).is_float() => &[Op::MovD],
        _ => &[Op::Addu],
    }
}

fn is_shift_and_add(factor: i32) -> bool {
    factor.count_ones() <= 2 || factor.wrapping_add(factor & factor.wrapping_neg()).count_ones() == 1
}

/// Tells whether the operation is arithmetic that may run where the program would not have run it.
pub fn is_harmless(function: &Function, operation: &Operation) -> bool {
    match *operation {
        Operation::Binary(op, _, divisor) if op.is_division() && !function.type_of(divisor).is_float() => {
            divisor.as_constant().is_some_and(|divisor| divisor.bits() != 0)
        }
        _ => operation.is_arithmetic(),
    }
}
