//! Estimates how large a copy of a function is once the constants among its arguments have been folded into it.

use super::{Expression, cost};
use crate::ids::Table;
use crate::scalar::Value;
use crate::tac::{BlockId, Case, Function, Incoming, Operand, Temp, Terminator};

/// Returns the size in instructions. The estimate is best if the blocks are numbered in reverse postorder.
pub fn size(function: &Function, arguments: &[Operand]) -> u32 {
    let mut constants: Table<Temp, Option<Value>> = Table::filled(None, function.temps.len());
    for (incoming, argument) in function.parameters.iter().zip(arguments) {
        if let Incoming::Scalar(temp) = *incoming {
            constants[temp] = argument.as_constant();
        }
    }
    let value = |constants: &Table<Temp, Option<Value>>, operand: Operand| {
        operand.as_temp().map_or(operand.as_constant(), |temp| constants[temp])
    };
    let mut is_reached = Table::filled(false, function.blocks.len());
    is_reached[BlockId::ENTRY] = true;
    let mut size = 0;
    for (id, block) in function.blocks.iter() {
        if !is_reached[id] {
            continue;
        }
        let mut unfolded = 0;
        for instruction in &block.instructions {
            let known = |operand| value(&constants, operand);
            let result = match Expression::of(&instruction.operation) {
                Some(Expression::Unary(op, operand)) => known(operand).map(|operand| op.evaluate(operand)),
                Some(Expression::Binary(op, left, right)) => {
                    known(left).zip(known(right)).and_then(|(left, right)| op.evaluate(left, right))
                }
                _ => None,
            };
            instruction.result.inspect(|&temp| constants[temp] = result);
            unfolded += if result.is_none() { cost::operation_size(&instruction.operation) } else { 0 };
        }
        let known = |operand| value(&constants, operand);
        let taken = match &block.terminator {
            Terminator::Branch { condition, .. } => (known(condition.left).zip(known(condition.right)))
                .map(|(left, right)| usize::from(!condition.comparison.evaluate(left, right))),
            Terminator::Switch { value, cases, .. } => {
                known(*value).and_then(Value::as_integer).map(|value| Case::choose(cases, value))
            }
            _ => None,
        };
        size += unfolded + if taken.is_none() { cost::terminator_size(&block.terminator) } else { 0 };
        for (index, edge) in block.terminator.edges().iter().enumerate() {
            is_reached[edge.target] |= taken.is_none_or(|taken| taken == index);
        }
    }
    size
}
