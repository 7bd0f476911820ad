//! Passes that keep values out of memory.

pub mod builtins;
pub mod bytes;
pub mod heap;
pub mod loads;
pub mod promote;
pub mod stores;

use crate::scalar::{BinaryOp, UnaryOp, Width};
use crate::tac::{Operand, Operation};

/// Returns what a load of this width gives after `value`, of the same type, was stored.
pub fn as_loaded(value: Operand, width: Width) -> Operation {
    match width {
        Width::I8 => Operation::Unary(UnaryOp::SignExtend8, value),
        Width::I16 => Operation::Unary(UnaryOp::SignExtend16, value),
        Width::U8 => Operation::Binary(BinaryOp::And, value, Operand::int(0xff)),
        Width::U16 => Operation::Binary(BinaryOp::And, value, Operand::int(0xffff)),
        _ => Operation::Copy(value),
    }
}
