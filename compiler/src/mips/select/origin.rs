//! Finds the object that each pointer was derived from, so that the scheduler can tell accesses apart.

use crate::graph::Cfg;
use crate::ids::Table;
use crate::program::SymbolId;
use crate::scalar::BinaryOp;
use crate::tac::{Function, Operand, Operation, SlotId, Temp};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// No address that the function names went into it.
    Plain,
    Symbol(SymbolId),
    Slot(SlotId),
    /// It may be the distance between two pointers, so even a sum with it may point anywhere.
    Mixed,
}

/// Returns `None` for a temporary that the analysis has not reached.
pub fn of_operand(operand: Operand, origins: &Table<Temp, Option<Origin>>) -> Option<Origin> {
    match operand {
        Operand::Temp(temp) => origins[temp],
        Operand::Slot(slot, _) => Some(Origin::Slot(slot)),
        Operand::Symbol(symbol, _) => Some(Origin::Symbol(symbol)),
        Operand::Constant(_) => Some(Origin::Plain),
    }
}

/// The analysis gives up after this many sweeps, since a chain of loops can need one more sweep for each loop.
const MAX_SWEEPS: usize = 8;

pub fn origins(function: &Function, cfg: &Cfg) -> Table<Temp, Option<Origin>> {
    let mut origins = Table::filled(None, function.temps.len());
    function.scalar_parameters().for_each(|temp| origins[temp] = Some(Origin::Plain));
    for _ in 0..MAX_SWEEPS {
        let mut is_settled = true;
        for &id in cfg.reverse_postorder() {
            let block = &function.blocks[id];
            for instruction in &block.instructions {
                instruction
                    .result
                    .inspect(|&result| origins[result] = Some(of_result(&instruction.operation, &origins)));
            }
            for edge in block.terminator.edges() {
                for (&parameter, &argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                    let (old, arriving) = (origins[parameter], of_operand(argument, &origins));
                    origins[parameter] = if old.is_none() || old == arriving { arriving } else { Some(Origin::Mixed) };
                    is_settled &= origins[parameter] == old || cfg.position(edge.target) > cfg.position(id);
                }
            }
        }
        if is_settled {
            return origins;
        }
    }
    Table::filled(None, function.temps.len())
}

fn of_result(operation: &Operation, origins: &Table<Temp, Option<Origin>>) -> Origin {
    let of = |operand: Operand| of_operand(operand, origins).unwrap_or(Origin::Mixed);
    match *operation {
        Operation::Copy(pointer) => of(pointer),
        Operation::Binary(BinaryOp::Sub, pointer, Operand::Constant(_)) => of(pointer),
        Operation::Binary(BinaryOp::Add, pointer, index) if of(index) == Origin::Plain => of(pointer),
        Operation::Binary(BinaryOp::Add, index, pointer) if of(index) == Origin::Plain => of(pointer),
        Operation::Select { then, otherwise, .. } if of(then) == of(otherwise) => of(then),
        Operation::Binary(BinaryOp::Compare(_), ..) => Origin::Plain,
        _ if operation.is_arithmetic() => {
            let mut is_plain = true;
            operation.for_each_operand(|&operand| is_plain &= of(operand) == Origin::Plain);
            if is_plain { Origin::Plain } else { Origin::Mixed }
        }
        _ => Origin::Plain,
    }
}
