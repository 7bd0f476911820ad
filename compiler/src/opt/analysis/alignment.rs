//! Finds the alignment of each address. It may follow from how the address is computed, or from an earlier access that
//! would have faulted if the address were unaligned. The type of a pointer is not trusted.

use rustc_hash::FxHashMap;

use super::{Definitions, Expression, Statics};
use crate::graph::{Cfg, Dominators};
use crate::scalar::BinaryOp;
use crate::tac::{BlockId, Function, Operand, Operation};

const MAX_ALIGNMENT: u32 = 8;
/// The analysis looks through this many levels of a definition.
const DEPTH: u32 = 5;

/// A block, and the index of an instruction in it.
type Site = (BlockId, usize);

pub struct Alignments<'a> {
    statics: Statics<'a>,
    definitions: Definitions,
    dominators: Dominators,
    /// The first access of a word or more through each base.
    accesses: FxHashMap<Operand, Site>,
}

impl<'a> Alignments<'a> {
    pub fn of(function: &Function, statics: Statics<'a>) -> Self {
        let (cfg, definitions, mut accesses) = (Cfg::of(function), Definitions::of(function), FxHashMap::default());
        for &block in cfg.reverse_postorder() {
            for (index, instruction) in function.blocks[block].instructions.iter().enumerate() {
                if let Operation::Load { address, access } | Operation::Store { address, access, .. } =
                    instruction.operation
                    && !access.unaligned
                {
                    let (base, offset) = definitions.split_constant(address.base);
                    if access.width.size() >= 4 && offset.wrapping_add(address.offset) % 4 == 0 {
                        accesses.entry(base).or_insert((block, index));
                    }
                }
            }
        }
        Self { statics, definitions, dominators: Dominators::of(&cfg), accesses }
    }

    pub fn at(&self, function: &Function, site: Site, address: Operand) -> u32 {
        self.through(function, site, address, DEPTH)
    }

    fn through(&self, function: &Function, site: Site, word: Operand, depth: u32) -> u32 {
        let inner = |operand| self.through(function, site, operand, depth - 1);
        let bits = match (word, self.definitions.expression(word).filter(|_| depth > 0)) {
            (Operand::Slot(slot, offset), _) => function.slots[slot].align | offset as u32,
            (Operand::Symbol(symbol, offset), _) => {
                self.statics.data(symbol).map_or(1, |data| data.align) | offset as u32
            }
            (Operand::Constant(value), _) => value.bits() as u32,
            (_, Some(Expression::Binary(BinaryOp::Add | BinaryOp::Sub, left, right))) => inner(left) | inner(right),
            (_, Some(Expression::Binary(BinaryOp::Mul, left, right))) => inner(left) * inner(right),
            (_, Some(Expression::Binary(BinaryOp::ShiftLeft, left, count))) => {
                inner(left) << (count.as_int().unwrap_or(0) & 31)
            }
            _ => 1,
        };
        let is_past =
            |made: &Site| if made.0 == site.0 { made.1 < site.1 } else { self.dominators.dominates(made.0, site.0) };
        // A 64-bit integer is reached as two words, so no access proves more.
        let proved = if self.accesses.get(&word).is_some_and(is_past) { 4 } else { 1 };
        proved.max(1 << (bits | MAX_ALIGNMENT).trailing_zeros())
    }
}
