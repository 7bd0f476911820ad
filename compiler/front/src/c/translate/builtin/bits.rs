//! The built-in functions that count and move the bits of an integer.

use super::Builtin;
use crate::c::translate::Translator;
use crate::c::translate::operand::Rvalue;
use crate::c::types::Ty;
use crate::program::SymbolKind;
use crate::scalar::{BinaryOp, UnaryOp};
use crate::tree::{Expr, ExprKind};

#[derive(Clone, Copy)]
pub enum BitOp {
    LeadingZeros,
    TrailingZeros,
    FirstSet,
    RedundantSigns,
    Ones,
    Parity,
    Swap,
}

impl Builtin {
    pub(super) fn on_bits(name: &str) -> Option<Self> {
        let mut widths = [("", Ty::UNSIGNED), ("l", Ty::UNSIGNED), ("ll", Ty::UNSIGNED_LONG_LONG)].into_iter();
        widths.find_map(|(suffix, ty)| {
            let op = match name.strip_suffix(suffix)? {
                "clz" => BitOp::LeadingZeros,
                "ctz" => BitOp::TrailingZeros,
                "ffs" => BitOp::FirstSet,
                "clrsb" => BitOp::RedundantSigns,
                "popcount" => BitOp::Ones,
                "parity" => BitOp::Parity,
                _ => return None,
            };
            Some(Self::Bits(op, ty))
        })
    }
}

impl BitOp {
    fn helper(self) -> &'static str {
        match self {
            Self::LeadingZeros => "clz",
            Self::TrailingZeros => "ctz",
            Self::FirstSet => "ffs",
            Self::RedundantSigns => "clrsb",
            Self::Ones => "popcount",
            Self::Parity => "parity",
            Self::Swap => "bswap",
        }
    }

    /// Applies the operation to a constant of `width` bits.
    fn evaluate(self, value: u64, width: u32) -> u64 {
        let at_top = value << (64 - width);
        u64::from(match self {
            Self::LeadingZeros => at_top.leading_zeros().min(width),
            Self::TrailingZeros => value.trailing_zeros().min(width),
            Self::FirstSet => value.checked_ilog2().map_or(0, |_| value.trailing_zeros() + 1),
            Self::RedundantSigns => at_top.leading_zeros().max(at_top.leading_ones()).min(width) - 1,
            Self::Ones => value.count_ones(),
            Self::Parity => value.count_ones() % 2,
            Self::Swap => return at_top.swap_bytes(),
        })
    }
}

impl Translator<'_> {
    /// Translates the operation. If the machine has no instruction for it, this calls the same helper function as gcc
    /// does.
    pub(super) fn count_bits(&mut self, op: BitOp, ty: Ty, operand: Expr) -> Rvalue {
        let result = if let BitOp::Swap = op { ty } else { Ty::INT };
        if let ExprKind::Constant(value) = operand.kind {
            return Rvalue::integer(result, op.evaluate(value.bits(), ty.bits()));
        }
        let leading_zeros = |word| Expr::unary(UnaryOp::CountLeadingZeros, word);
        let from_top = |word| Expr::binary(BinaryOp::Sub, Expr::int(32), leading_zeros(word));
        Rvalue::new(
            result,
            match (op, ty.bits()) {
                (BitOp::LeadingZeros, 32) => leading_zeros(operand),
                (BitOp::TrailingZeros, 32) => from_top(Expr::binary(
                    BinaryOp::And,
                    Expr::unary(UnaryOp::Complement, operand.clone()),
                    operand.offset(-1),
                )),
                (BitOp::FirstSet, 32) => {
                    from_top(Expr::binary(BinaryOp::And, Expr::unary(UnaryOp::Negate, operand.clone()), operand))
                }
                (BitOp::Swap, 16) => {
                    Expr::binary(BinaryOp::ShiftRightUnsigned, Expr::unary(UnaryOp::ByteSwap, operand), Expr::int(16))
                }
                (BitOp::Swap, 32) => Expr::unary(UnaryOp::ByteSwap, operand),
                (_, bits) => {
                    let name = format!("__{}{}i2", op.helper(), if bits == 64 { 'd' } else { 's' });
                    let helper = self.program.globals.symbols.external(&name, SymbolKind::Function);
                    Expr::call_symbol(helper, vec![operand], Some(result.scalar()))
                }
            },
        )
    }
}
