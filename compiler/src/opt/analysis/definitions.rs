//! Finds the one definition of each temporary of a function in SSA form.

use crate::graph::BlockId;
use crate::ids::Table;
use crate::scalar::{BinaryOp, UnaryOp};
use crate::tac::{Function, Operand, Operation, Temp};

/// An operation whose result depends on its operands alone, in a form that is cheap to copy, match and hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Expression {
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
    /// The condition comes first, and then the two choices.
    Select(Operand, Operand, Operand),
    /// The low word comes first.
    Pair(Operand, Operand),
    High(Operand),
}

impl Expression {
    pub fn of(operation: &Operation) -> Option<Self> {
        Some(match *operation {
            Operation::Unary(op, operand) => Self::Unary(op, operand),
            Operation::Binary(op, left, right) => Self::Binary(op, left, right),
            Operation::Select { condition, then, otherwise } => Self::Select(condition, then, otherwise),
            Operation::Pair { low, high } => Self::Pair(low, high),
            Operation::High(wide) => Self::High(wide),
            _ => return None,
        })
    }
}

impl From<Expression> for Operation {
    fn from(expression: Expression) -> Self {
        match expression {
            Expression::Unary(op, operand) => Self::Unary(op, operand),
            Expression::Binary(op, left, right) => Self::Binary(op, left, right),
            Expression::Select(condition, then, otherwise) => Self::Select { condition, then, otherwise },
            Expression::Pair(low, high) => Self::Pair { low, high },
            Expression::High(wide) => Self::High(wide),
        }
    }
}

/// The block and the expression of each temporary. Temporaries that are made later are not known.
pub struct Definitions {
    blocks: Table<Temp, BlockId>,
    expressions: Table<Temp, Option<Expression>>,
}

impl Definitions {
    pub fn of(function: &Function) -> Self {
        let mut blocks = Table::filled(BlockId::ENTRY, function.temps.len());
        let mut expressions = Table::filled(None, function.temps.len());
        for (id, block) in function.blocks.iter() {
            block.parameters.iter().for_each(|&parameter| blocks[parameter] = id);
            for instruction in &block.instructions {
                if let Some(result) = instruction.result {
                    blocks[result] = id;
                    expressions[result] = Expression::of(&instruction.operation);
                }
            }
        }
        Self { blocks, expressions }
    }

    /// Constants and the function's parameters belong to the entry.
    pub fn block(&self, operand: Operand) -> BlockId {
        operand.as_temp().and_then(|temp| self.blocks.get(temp).copied()).unwrap_or(BlockId::ENTRY)
    }

    pub fn expression(&self, operand: Operand) -> Option<Expression> {
        *self.expressions.get(operand.as_temp()?)?
    }

    /// Splits an `I32` into something plus a constant.
    pub fn split_constant(&self, operand: Operand) -> (Operand, i32) {
        match (operand, self.expression(operand)) {
            (Operand::Slot(slot, offset), _) => (Operand::Slot(slot, 0), offset),
            (Operand::Symbol(symbol, offset), _) => (Operand::Symbol(symbol, 0), offset),
            (_, Some(Expression::Binary(BinaryOp::Add, base, constant))) => {
                constant.as_int().map_or((operand, 0), |constant| (base, constant))
            }
            _ => operand.as_int().map_or((operand, 0), |constant| (Operand::int(0), constant)),
        }
    }

    /// Notes a temporary that was added or moved.
    pub fn place(&mut self, temp: Temp, block: BlockId) {
        self.blocks.grow(temp.0 as usize + 1, BlockId::ENTRY);
        self.blocks[temp] = block;
    }
}
