//! Finds which bits of each word can make a difference, and drops the masks and extensions that change only others.
//!
//! ```text
//! store byte p, (a & 0xffff) + b   =>   store byte p, a + b
//! ```

use crate::graph::Cfg;
use crate::ids::Table;
use crate::opt::Context;
use crate::scalar::BinaryOp::*;
use crate::scalar::{Type, UnaryOp, Width};
use crate::tac::{Function, Instruction, Operand, Operation, Temp};

const ALL: u32 = u32::MAX;
/// After so many sweeps, a parameter that needs more bits needs all.
const PATIENT_SWEEPS: u32 = 3;

pub fn run(function: &mut Function, _: &Context) -> bool {
    if !function.instructions().any(|instruction| passed_through(&instruction.operation).is_some()) {
        return false;
    }
    let needed = needed_bits(function);
    let mut changed = narrow_loads(function);
    for instruction in function.blocks.values_mut().flat_map(|block| &mut block.instructions) {
        if let Some((operand, unchanged)) = passed_through(&instruction.operation)
            && instruction.result.is_some_and(|result| needed[result] & !unchanged == 0)
        {
            instruction.operation = Operation::Copy(operand);
            changed = true;
        }
    }
    changed
}

/// A load whose only use is a mask or an extension becomes the narrow load that does the same.
fn narrow_loads(function: &mut Function) -> bool {
    let uses = function.use_counts();
    let mut loads = Table::filled(None, function.temps.len());
    let mut changed = false;
    for (id, block) in function.blocks.iter_mut() {
        for index in 0..block.instructions.len() {
            let (operand, width) = match block.instructions[index].operation {
                Operation::Load { .. } => {
                    block.instructions[index].result.inspect(|&result| loads[result] = Some((id, index)));
                    continue;
                }
                Operation::Binary(And, Operand::Temp(operand), mask) if mask == Operand::int(0xff) => {
                    (operand, Width::U8)
                }
                Operation::Binary(And, Operand::Temp(operand), mask) if mask == Operand::int(0xffff) => {
                    (operand, Width::U16)
                }
                Operation::Unary(UnaryOp::SignExtend8, Operand::Temp(operand)) => (operand, Width::I8),
                Operation::Unary(UnaryOp::SignExtend16, Operand::Temp(operand)) => (operand, Width::I16),
                _ => continue,
            };
            if let Some((_, load)) = loads[operand].filter(|&(at, _)| at == id && uses[operand] == 1)
                && let Operation::Load { access, .. } = &mut block.instructions[load].operation
                && (access.width.size() == width.size() || access.width.size() > width.size() && !access.volatile)
            {
                access.width = width;
                (block.instructions[index].operation, changed) = (Operation::Copy(operand.into()), true);
            }
        }
    }
    changed
}

/// Returns the operand, and the bits of it that the operation leaves as they are.
fn passed_through(operation: &Operation) -> Option<(Operand, u32)> {
    match *operation {
        Operation::Binary(And, operand, mask) => Some((operand, mask.as_int()? as u32)),
        Operation::Unary(UnaryOp::SignExtend8, operand) => Some((operand, 0xff)),
        Operation::Unary(UnaryOp::SignExtend16, operand) => Some((operand, 0xffff)),
        _ => None,
    }
}

fn needed_bits(function: &Function) -> Table<Temp, u32> {
    let cfg = Cfg::of(function);
    let mut needed: Table<Temp, u32> =
        function.temps.values().map(|temp| if temp.ty == Type::I32 { 0 } else { ALL }).collect();
    let need = |needed: &mut Table<Temp, u32>, operand: Operand, bits| {
        operand.as_temp().into_iter().for_each(|temp| needed[temp] |= bits);
    };
    // This holds the bits that each parameter needed when its block was last left behind.
    let mut passed_on = needed.clone();
    for sweep in 0.. {
        let mut changed = false;
        for &id in cfg.reverse_postorder().iter().rev() {
            let block = &function.blocks[id];
            block.terminator.for_each_input(|&operand| need(&mut needed, operand, ALL));
            for edge in block.terminator.edges() {
                for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                    need(&mut needed, argument, passed_on[parameter]);
                }
            }
            for instruction in block.instructions.iter().rev() {
                let wanted = instruction.result.map_or(ALL, |result| needed[result]);
                operand_bits(function, instruction, wanted, |operand, bits| need(&mut needed, operand, bits));
            }
            let is_header = cfg.predecessors(id).iter().any(|&from| cfg.position(from) >= cfg.position(id));
            for &parameter in &block.parameters {
                if needed[parameter] & !passed_on[parameter] != 0
                    || is_header && sweep > 2 * PATIENT_SWEEPS && passed_on[parameter] != ALL
                {
                    passed_on[parameter] = if sweep < PATIENT_SWEEPS { needed[parameter] } else { ALL };
                    changed |= is_header;
                }
            }
        }
        if !changed {
            break;
        }
    }
    needed
}

/// Gives `need` the bits of each operand that decide the `wanted` bits of the result.
fn operand_bits(function: &Function, instruction: &Instruction, wanted: u32, mut need: impl FnMut(Operand, u32)) {
    let and_below = ALL.unbounded_shr(wanted.leading_zeros());
    let extended = |low: u32| wanted & low | if wanted & !low == 0 { 0 } else { low.div_ceil(2) };
    match instruction.operation {
        Operation::Store { address, value, access } => {
            need(address.base, ALL);
            need(value, !ALL.unbounded_shl(8 * access.width.size()));
        }
        Operation::Copy(value) | Operation::Unary(UnaryOp::Complement, value) => need(value, wanted),
        Operation::Unary(UnaryOp::Negate, value) => need(value, and_below),
        Operation::Unary(UnaryOp::SignExtend8, value) => need(value, extended(0xff)),
        Operation::Unary(UnaryOp::SignExtend16, value) => need(value, extended(0xffff)),
        Operation::Select { condition, then, otherwise } => {
            [(condition, ALL), (then, wanted), (otherwise, wanted)]
                .into_iter()
                .for_each(|(operand, bits)| need(operand, bits));
        }
        Operation::Binary(op, left, right) if function.type_of(left) == Type::I32 => {
            let (left_bits, right_bits) = match (op, right.as_int().map(|constant| constant as u32)) {
                (And, Some(mask)) => (wanted & mask, 0),
                (And | Or | Xor, _) => (wanted, wanted),
                (Add | Sub | Mul, _) => (and_below, and_below),
                (ShiftLeft, Some(count)) => (wanted.wrapping_shr(count), 0),
                (ShiftLeft, None) => (and_below, 31),
                (ShiftRightUnsigned, Some(count)) => (wanted.wrapping_shl(count), 0),
                (ShiftRight, Some(count)) if wanted.leading_zeros() >= count => (wanted.wrapping_shl(count), 0),
                _ => (ALL, if op.is_shift() { 31 } else { ALL }),
            };
            need(left, left_bits);
            need(right, right_bits);
        }
        ref operation => operation.for_each_operand(|&operand| need(operand, ALL)),
    }
}
