//! Pulls constants out of the arithmetic of addresses, into the offsets of loads and stores, where they cost nothing.
//! Then `a[i - 1]`, `a[i]` and `a[i + 1]` share one address.
//!
//! ```text
//! load a + 4 * (i + 1)   =>   load (a + 4 * i), offset 4
//! ```

use super::fold::{self, Folder};
use crate::graph::Cfg;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::Expression;
use crate::scalar::BinaryOp::*;
use crate::tac::references::WordTypes;
use crate::tac::{Function, Operand, Operation, Temp};

/// A constant that moves must lie well within the reach of an offset, since several may add up.
const NEAR: std::ops::Range<i32> = -0x3000..0x3000;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let has_other_use = other_uses(function);
    fold::rewrite(function, context, |folder, expression, result| {
        let Expression::Binary(op, left, right) = expression else { return None };
        if has_other_use[result] {
            return None;
        }
        let ((left, first), (bare_right, second)) = (split(folder, left), split(folder, right));
        let (right, constant) = match (op, right.as_int()) {
            (Add, None) => (bare_right, first.wrapping_add(second)),
            (Sub, None) => (bare_right, first.wrapping_sub(second)),
            (ShiftLeft, Some(count)) => (right, first.wrapping_shl(count as u32)),
            (Mul, Some(factor)) => (right, first.wrapping_mul(factor)),
            _ => return None,
        };
        (constant != 0 && NEAR.contains(&constant)).then(|| {
            let bare = folder.binary(op, left, right);
            folder.by_constant(Add, bare, constant.into())
        })
    })
}

fn split(folder: &Folder, operand: Operand) -> (Operand, i32) {
    let (base, constant) = folder.displacement(operand);
    if NEAR.contains(&(constant as i32)) { (base, constant as i32) } else { (operand, 0) }
}

/// Finds the temporaries that serve as more than terms of addresses.
fn other_uses(function: &Function) -> Table<Temp, bool> {
    // An address in the collected heap also serves to keep its object alive.
    let types = WordTypes::of(function);
    let mut has_other_use: Table<Temp, bool> = function.temps.ids().map(|temp| !types.is_plain(temp)).collect();
    let mark = |marks: &mut Table<Temp, bool>, operand: &Operand| {
        operand.as_temp().into_iter().for_each(|temp| marks[temp] = true)
    };
    for &id in Cfg::of(function).reverse_postorder().iter().rev() {
        let block = &function.blocks[id];
        block.terminator.for_each_operand(|operand| mark(&mut has_other_use, operand));
        for instruction in block.instructions.iter().rev() {
            match instruction.operation {
                Operation::Load { .. } => {}
                Operation::Store { ref value, .. } => mark(&mut has_other_use, value),
                Operation::Binary(Add | Sub, ..) | Operation::Binary(ShiftLeft | Mul, _, Operand::Constant(_))
                    if instruction.result.is_some_and(|result| !has_other_use[result]) => {}
                ref operation => operation.for_each_operand(|operand| mark(&mut has_other_use, operand)),
            }
        }
    }
    function.temps.iter().for_each(|(temp, info)| has_other_use[temp] |= info.ty != crate::scalar::Type::I32);
    has_other_use
}
