//! Uses the ranges of words: for constants, for branches that go one way, and for masks, extensions, signs and checks
//! that make no difference.
//!
//! ```text
//! if 0 <= i && i < 10 then use(i & 0xff, i / 2)   =>   if 0 <= i && i < 10 then use(i, i /u 2)
//! ```

use crate::opt::Context;
use crate::opt::analysis::Range;
use crate::opt::analysis::ranges::{self, Ranges};
use crate::opt::edit::Substitution;
use crate::scalar::BinaryOp::*;
use crate::scalar::{Comparison, Type, UnaryOp, Width};
use crate::tac::{Case, Condition, Function, Instruction, Operand, Operation, Terminator};

pub fn run(function: &mut Function, _: &Context) -> bool {
    let mut constants = Substitution::new();
    let (mut instructions, mut terminators) = (Vec::new(), Vec::new());
    ranges::walk(function, |ranges, id, index| {
        let block = &function.blocks[id];
        if index == 0 {
            for &parameter in &block.parameters {
                if let Some(constant) = ranges.of(parameter.into()).constant() {
                    constants.replace(parameter, Operand::int(constant));
                }
            }
        }
        match block.instructions.get(index) {
            Some(instruction) => instructions.extend(simpler(instruction, ranges).map(|simpler| (id, index, simpler))),
            None => terminators.extend(narrower(function, &block.terminator, ranges).map(|narrower| (id, narrower))),
        }
    });
    let changed = !instructions.is_empty() || !terminators.is_empty();
    for (block, index, operation) in instructions {
        // A check becomes a copy that nothing uses.
        let result = function.blocks[block].instructions[index].result.unwrap_or_else(|| function.new_temp(Type::I32));
        let instruction = &mut function.blocks[block].instructions[index];
        (instruction.result, instruction.operation) = (Some(result), operation);
    }
    terminators.into_iter().for_each(|(block, terminator)| function.blocks[block].terminator = terminator);
    function.remove_unreachable();
    constants.apply(function) | changed
}

fn simpler(instruction: &Instruction, ranges: &Ranges) -> Option<Operation> {
    if let Some(constant) = instruction.result.and_then(|result| ranges.of(result.into()).constant()) {
        return Some(Operation::Copy(Operand::int(constant))).filter(|_| instruction.operation.is_arithmetic());
    }
    let is_natural = |operand| ranges.of(operand).is_natural();
    let fits = |operand, width| ranges.of(operand).lies_in(Range::of_width(width));
    let is_below = |left, right| ranges.decide(Condition { comparison: Comparison::LtU, left, right }) == Some(true);
    Some(match instruction.operation {
        Operation::Binary(And, value, mask) if ranges.of(value).ones & !(mask.as_int()? as u32) == 0 => {
            Operation::Copy(value)
        }
        Operation::Binary(Rem | RemUnsigned, left, right) if is_natural(right) && is_below(left, right) => {
            Operation::Copy(left)
        }
        Operation::Binary(Div, left, right) if is_natural(left) && is_natural(right) => {
            Operation::Binary(DivUnsigned, left, right)
        }
        Operation::Binary(Rem, left, right) if is_natural(left) && is_natural(right) => {
            Operation::Binary(RemUnsigned, left, right)
        }
        Operation::Unary(UnaryOp::SignExtend8, value) if fits(value, Width::I8) => Operation::Copy(value),
        Operation::Unary(UnaryOp::SignExtend16, value) if fits(value, Width::I16) => Operation::Copy(value),
        Operation::Unary(UnaryOp::ConvertUnsigned(ty), value) if ty.is_float() && is_natural(value) => {
            Operation::Unary(UnaryOp::Convert(ty), value)
        }
        Operation::Select { condition, then, otherwise } => {
            Operation::Copy(if ranges.decide(Condition::nonzero(condition))? { then } else { otherwise })
        }
        Operation::CheckBounds { index, length } if is_below(index, length) => Operation::Copy(index),
        _ => return None,
    })
}

fn narrower(function: &Function, terminator: &Terminator, ranges: &Ranges) -> Option<Terminator> {
    if let Some(taken) = ranges.taken(terminator) {
        return Some(Terminator::Jump(terminator.edges()[taken].clone()));
    }
    let Terminator::Switch { value, cases, edges } = terminator else { return None };
    let (low, high) = Some(ranges.of(*value).bounds(false)).filter(|_| function.type_of(*value) == Type::I32)?;
    let possible: Vec<Case> = cases.iter().copied().filter(|case| low <= case.high && case.low <= high).collect();
    (possible.len() < cases.len()).then(|| Terminator::Switch { value: *value, cases: possible, edges: edges.clone() })
}
