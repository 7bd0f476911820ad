//! Selects one `ext` or `ins` for the shifts and masks that read or write a bit-field.
//!
//! ```text
//! y = (x >> 4) & 0xff   =>   ext y, x, 4, 8
//! ```

use mipskit_isa::Op;
use mipskit_sort::StableSort;

use super::Selector;
use crate::mips::code::{Immediate, Kind, Operation, Register};
use crate::scalar::BinaryOp::{self, *};
use crate::scalar::{Comparison, Width};
use crate::tac::{self, Condition, Operand};

/// [`Selector::possible_bits`] looks this many instructions back.
const DEPTH: u32 = 4;

/// Returns the position and the size of the ones in a mask, if they are all together.
fn field_of(mask: u32) -> Option<(u32, u32)> {
    let (position, size) = (mask.trailing_zeros(), mask.count_ones());
    (mask != 0 && (mask >> position).trailing_ones() == size).then_some((position, size))
}

impl Selector<'_, '_> {
    /// Returns a mask outside which the word is zero.
    pub(super) fn possible_bits(&self, operand: Operand) -> u32 {
        self.bits_within(operand, DEPTH)
    }

    fn bits_within(&self, operand: Operand, depth: u32) -> u32 {
        let definition =
            operand.as_temp().and_then(|temp| self.definitions[temp]).filter(|_| depth > 0 && self.combines);
        let Some((operation, _)) = definition else { return operand.as_int().map_or(u32::MAX, |number| number as u32) };
        let bits = |operand: Operand| self.bits_within(operand, depth - 1);
        match *operation {
            tac::Operation::Load { access, .. } if access.width == Width::U8 => 0xff,
            tac::Operation::Load { access, .. } if access.width == Width::U16 => 0xffff,
            tac::Operation::Select { then, otherwise, .. } => bits(then) | bits(otherwise),
            tac::Operation::Binary(op, left, right) => match (op, right.as_int()) {
                (Compare(_), _) => 1,
                (And, _) => bits(left) & bits(right),
                (Or | Xor, _) => bits(left) | bits(right),
                (ShiftLeft, Some(count)) => bits(left) << (count & 31),
                (ShiftRightUnsigned, Some(count)) => bits(left) >> (count & 31),
                _ => u32::MAX,
            },
            _ => u32::MAX,
        }
    }

    pub(super) fn bit_field(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Register> {
        if self.unit.is_spim() {
            return None;
        }
        match (op, right.as_int()) {
            (And, Some(mask)) => self.masked(left, mask as u32),
            (ShiftRightUnsigned | ShiftRight, Some(count @ 1..32)) => self.lowered(op, left, count as u32),
            (Or | Xor | Add, None) => self
                .assembled(op, left, right)
                .or_else(|| self.merged(left, right))
                .or_else(|| self.merged(right, left)),
            _ => None,
        }
    }

    /// Returns a word that is zero exactly when the condition holds, and `true`, or when it fails, and `false`. It does
    /// so for a test of high bits, where that saves making a constant that no instruction can hold.
    pub(super) fn high_bits_tested(
        &mut self,
        Condition { comparison, left, right }: Condition,
    ) -> Option<(Register, bool)> {
        use Comparison::*;
        let number = right.as_int().filter(|_| self.combines && !self.unit.is_spim())? as u32;
        let (value, mask) = match (comparison, self.sole_definition(left)) {
            (Eq | Ne, Some(&tac::Operation::Binary(And, value, mask))) if number == 0 => (value, mask.as_int()? as u32),
            (LtU | GeU, _) if number > 0x7fff && number.is_power_of_two() => (left, number.wrapping_neg()),
            (LeU | GtU, _) if number >= 0x7fff && number.wrapping_add(1).is_power_of_two() => (left, !number),
            _ => return None,
        };
        let (position, size) = field_of(mask).filter(|&(position, _)| mask > 0xffff && position > 0)?;
        Some((self.extract(value, position, size), matches!(comparison, Eq | LtU | LeU)))
    }

    fn extract(&mut self, from: Operand, position: u32, size: u32) -> Register {
        let from = self.register(from);
        self.compute(Kind::Word, Op::Ext, &[from], Immediate::Bits(position as u8, size as u8))
    }

    fn insert(&mut self, into: Operand, field: Operand, position: u32, size: u32) -> Register {
        let (into, field) = (self.register(into), self.register(field));
        let result = self.copy_of(into, Kind::Word);
        self.emit(Operation::Compute(Op::Ins, Immediate::Bits(position as u8, size as u8)), Some(result), &[field]);
        result
    }

    fn masked(&mut self, value: Operand, mask: u32) -> Option<Register> {
        if let Some((0, size)) = field_of(mask) {
            let shifted = self.made_with_number(value, ShiftRightUnsigned).or(self.made_with_number(value, ShiftRight));
            return match shifted {
                Some((whole, count @ 0..32)) if count as u32 + size <= 32 => {
                    Some(self.extract(whole, count as u32, size))
                }
                _ => (size > 16).then(|| self.extract(value, 0, size)),
            };
        }
        // `ins` overwrites its operand, and in a loop the mask would cost nothing but a register.
        let (position, size) = field_of(!mask).filter(|_| mask > 0xffff && self.combines)?;
        let is_last_use = self.sole_definition(value).is_some();
        (is_last_use || !self.is_in_loop()).then(|| self.insert(value, Operand::int(0), position, size))
    }

    fn lowered(&mut self, op: BinaryOp, value: Operand, count: u32) -> Option<Register> {
        if let Some((whole, mask)) =
            self.made_with_number(value, And).filter(|&(_, mask)| mask > 0 || op == ShiftRightUnsigned)
        {
            let (_, size) = field_of(mask as u32 >> count).filter(|&(position, _)| position == 0)?;
            return Some(self.extract(whole, count, size));
        }
        let (whole, raised) = self.made_with_number(value, ShiftLeft).filter(|_| op == ShiftRightUnsigned)?;
        Some(self.extract(whole, count.checked_sub(raised as u32)?, 32 - count))
    }

    /// Puts a word together from three or four pieces, as from bytes. If they are inserted from the lowest up, each may
    /// overwrite all the bits above it.
    fn assembled(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Register> {
        let mut terms = vec![left, right];
        while let Some((index, parts)) =
            terms.iter().enumerate().find_map(|(index, &term)| Some((index, self.made_by(term, op)?)))
            && terms.len() < 4
        {
            terms[index] = parts.0;
            terms.push(parts.1);
        }
        terms.stable_sort_by_key(|&term| self.possible_bits(term));
        let place = |pair: &[Operand]| {
            let (value, position) = self.made_with_number(pair[1], ShiftLeft)?;
            let is_above = (1..32).contains(&position) && self.possible_bits(pair[0]) >> position == 0;
            is_above.then_some((value, position as u32))
        };
        let fields: Vec<_> = terms.windows(2).map(place).collect::<Option<_>>().filter(|_| terms.len() > 2)?;
        let lowest = self.register(terms[0]);
        let result = self.copy_of(lowest, Kind::Word);
        for (value, position) in fields {
            let (value, bits) = (self.register(value), Immediate::Bits(position as u8, 32 - position as u8));
            self.emit(Operation::Compute(Op::Ins, bits), Some(result), &[value]);
        }
        Some(result)
    }

    /// Merges two words with no bit in common, of which `field` is some value moved into its place.
    fn merged(&mut self, rest: Operand, field: Operand) -> Option<Register> {
        let (inner, outer_mask) = self.made_with_number(field, And).unwrap_or((field, -1));
        let (mut value, position) = self.made_with_number(inner, ShiftLeft).unwrap_or((inner, 0));
        let position = position as u32 & 31;
        let mut mask = outer_mask as u32 & u32::MAX << position;
        if let Some((whole, inner_mask)) = self.made_with_number(value, And) {
            (value, mask) = (whole, mask & (inner_mask as u32) << position);
        }
        if self.possible_bits(rest) & self.possible_bits(field) != 0 {
            return None;
        }
        // Where the value is known to be zero, it does not matter whether the field covers it.
        let cleared = self.made_with_number(rest, And).map(|(whole, kept)| (whole, !kept as u32));
        let needed = self.possible_bits(value) << position;
        let (into, mask) = match cleared {
            Some((whole, hole)) if hole & needed == mask & needed => (whole, hole),
            _ if value != field && self.sole_definition(rest).is_some() && self.possible_bits(rest) & mask == 0 => {
                (rest, mask)
            }
            _ => return None,
        };
        let (_, size) = field_of(mask).filter(|&(start, _)| start == position)?;
        Some(self.insert(into, value, position, size))
    }
}
