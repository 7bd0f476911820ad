//! Selects instructions for the operators on words, except multiplication and division.

use mipskit_isa::Op;

use super::{Held, Selector};
use crate::mips::code::{Register, fits_signed};
use crate::scalar::{BinaryOp, Type, UnaryOp};
use crate::tac::Operand;

impl Selector<'_, '_> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: Operand) -> Held {
        let ty = self.source.type_of(operand);
        if ty.is_float() || op.result(ty).is_float() {
            return self.float_unary(op, operand);
        }
        let value = self.register(operand);
        match op {
            UnaryOp::Negate => self.word(Op::Subu, &[Register::ZERO, value]),
            UnaryOp::Complement => {
                let either = self.made_by(operand, BinaryOp::Or).filter(|(_, right)| right.as_temp().is_some());
                let sources =
                    either.map_or([value, Register::ZERO], |(left, right)| [self.register(left), self.register(right)]);
                self.word(Op::Nor, &sources)
            }
            UnaryOp::SignExtend8 => self.extend_sign(value, Op::Seb, 24),
            UnaryOp::SignExtend16 => self.extend_sign(value, Op::Seh, 16),
            UnaryOp::CountLeadingZeros => self.word(Op::Clz, &[value]),
            UnaryOp::ByteSwap => self.swap_bytes(value),
            UnaryOp::Convert(Type::I64) if ty == Type::I32 => {
                return Held { low: value, high: self.word_with(Op::Sra, value, 31) };
            }
            UnaryOp::Convert(to) | UnaryOp::ConvertUnsigned(to) | UnaryOp::Reinterpret(to) if to == ty => {
                return self.value(operand);
            }
            UnaryOp::Convert(_) | UnaryOp::ConvertUnsigned(_) | UnaryOp::Reinterpret(_) => value,
            UnaryOp::Abs | UnaryOp::Sqrt => unreachable!("{op:?} takes a float"),
        }
        .into()
    }

    fn extend_sign(&mut self, value: Register, op: Op, spare_bits: i32) -> Register {
        if !self.unit.is_spim() {
            return self.word(op, &[value]);
        }
        let raised = self.word_with(Op::Sll, value, spare_bits);
        self.word_with(Op::Sra, raised, spare_bits)
    }

    fn swap_bytes(&mut self, value: Register) -> Register {
        let halves = if self.unit.is_spim() {
            let mask = self.integer(0x00ff_00ff);
            let (even, odd) = (self.word(Op::And, &[value, mask]), self.word_with(Op::Srl, value, 8));
            let moved = [self.word_with(Op::Sll, even, 8), self.word(Op::And, &[odd, mask])];
            self.word(Op::Or, &moved)
        } else {
            self.word(Op::Wsbh, &[value])
        };
        self.shift(BinaryOp::RotateRight, halves, Operand::int(16))
    }

    pub(super) fn binary(&mut self, op: BinaryOp, mut left: Operand, mut right: Operand) -> Register {
        use BinaryOp::*;
        if op.is_commutative() && left.as_constant().is_some() {
            (left, right) = (right, left);
        }
        if let Some(result) = self.bit_field(op, left, right) {
            return result;
        }
        let (with_register, with_number) = match op {
            Add => (Op::Addu, Op::Addiu),
            Sub => (Op::Subu, Op::Addiu),
            And => (Op::And, Op::Andi),
            Or => (Op::Or, Op::Ori),
            Xor => (Op::Xor, Op::Xori),
            ShiftLeft | ShiftRight | ShiftRightUnsigned | RotateRight => {
                let value = self.register(left);
                return self.shift(op, value, right);
            }
            Mul | MulHigh | MulHighUnsigned | Div | DivUnsigned | Rem | RemUnsigned => {
                return self.multiply_or_divide(op, left, right);
            }
            Compare(_) => unreachable!("comparisons are made apart"),
        };
        let value = self.register(left);
        match right.as_int().map(|number| if op == Sub { number.wrapping_neg() } else { number }) {
            Some(number) if with_number == Op::Addiu && fits_signed(number) => self.word_with(Op::Addiu, value, number),
            Some(number @ 0..=0xffff) if with_number != Op::Addiu => self.word_with(with_number, value, number),
            Some(-1) if op == Xor => self.word(Op::Nor, &[value, Register::ZERO]),
            _ => {
                let other = self.register(right);
                self.word(with_register, &[value, other])
            }
        }
    }

    fn shift(&mut self, op: BinaryOp, value: Register, mut count: Operand) -> Register {
        let (by_register, by_number) = match op {
            BinaryOp::ShiftLeft => (Op::Sllv, Op::Sll),
            BinaryOp::ShiftRight => (Op::Srav, Op::Sra),
            BinaryOp::ShiftRightUnsigned => (Op::Srlv, Op::Srl),
            _ if self.unit.is_spim() => return self.rotate_by_shifts(value, count),
            _ => (Op::Rotrv, Op::Rotr),
        };
        // The machine itself looks at only five bits of the count.
        if let Some((whole, _)) = self.made_with_number(count, BinaryOp::And).filter(|(_, mask)| mask & 31 == 31) {
            count = whole;
        }
        match count.as_int() {
            Some(count) => self.word_with(by_number, value, count & 31),
            None => {
                let count = self.register(count);
                self.word(by_register, &[value, count])
            }
        }
    }

    fn rotate_by_shifts(&mut self, value: Register, count: Operand) -> Register {
        let raised = match count.as_int() {
            Some(count) => self.word_with(Op::Sll, value, count.wrapping_neg() & 31),
            None => {
                let count = self.register(count);
                let rest = self.word(Op::Subu, &[Register::ZERO, count]);
                self.word(Op::Sllv, &[value, rest])
            }
        };
        let lowered = self.shift(BinaryOp::ShiftRightUnsigned, value, count);
        self.word(Op::Or, &[lowered, raised])
    }
}
