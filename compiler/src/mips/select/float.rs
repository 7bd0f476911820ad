//! Selects instructions for floating-point arithmetic and conversions.

use mipskit_isa::Op;

use super::condition::Test;
use super::{Held, Selector};
use crate::mips::code::{Constant, Immediate, Kind, Operation, Register};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value};
use crate::tac::Operand;

const TWO_TO_31: f64 = 2_147_483_648.0;

impl Selector<'_, '_> {
    fn float(&mut self, kind: Kind, op: Op, sources: &[Register]) -> Register {
        self.compute(kind, op, sources, Immediate::None)
    }

    /// Emits whichever of the two forms suits the first source, with a result of the same kind.
    fn float_like(&mut self, single: Op, double: Op, sources: &[Register]) -> Register {
        let kind = self.code.kind(sources[0]);
        self.float(kind, kind.choose(single, double), sources)
    }

    pub(super) fn float_binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Register {
        if let Some(result) = self.multiply_and_add(op, left, right) {
            return result;
        }
        let sources = [self.register(left), self.register(right)];
        match op {
            BinaryOp::Add => self.float_like(Op::AddS, Op::AddD, &sources),
            BinaryOp::Sub => self.float_like(Op::SubS, Op::SubD, &sources),
            BinaryOp::Mul => self.float_like(Op::MulS, Op::MulD, &sources),
            BinaryOp::Div => self.float_like(Op::DivS, Op::DivD, &sources),
            _ => unreachable!("{op:?} takes integers"),
        }
    }

    /// Release 2 rounds the product before it adds, so the result is that of the two instructions.
    fn multiply_and_add(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Option<Register> {
        let product = |operand: Operand| self.made_by(operand, BinaryOp::Mul).filter(|_| !self.unit.is_spim());
        let (term, (first, second), forms) = match (op, product(left), product(right)) {
            (BinaryOp::Add, _, Some(factors)) => (left, factors, [Op::MaddS, Op::MaddD]),
            (BinaryOp::Add, Some(factors), _) => (right, factors, [Op::MaddS, Op::MaddD]),
            (BinaryOp::Sub, Some(factors), _) => (right, factors, [Op::MsubS, Op::MsubD]),
            // `nmsub` would give a zero the wrong sign.
            (BinaryOp::Sub, _, Some((first, Operand::Constant(second)) | (Operand::Constant(second), first))) => {
                (left, (first, UnaryOp::Negate.evaluate(second).into()), [Op::MaddS, Op::MaddD])
            }
            _ => return None,
        };
        let sources = [term, first, second].map(|operand| self.register(operand));
        Some(self.float_like(forms[0], forms[1], &sources))
    }

    /// Translates an operator that takes a float or gives one.
    pub(super) fn float_unary(&mut self, op: UnaryOp, operand: Operand) -> Held {
        let (from, held) = (self.source.type_of(operand), self.value(operand));
        let (to, value) = (op.result(from), held.low);
        match op {
            UnaryOp::Negate => self.float_like(Op::NegS, Op::NegD, &[value]),
            UnaryOp::Abs => self.float_like(Op::AbsS, Op::AbsD, &[value]),
            UnaryOp::Sqrt => self.float_like(Op::SqrtS, Op::SqrtD, &[value]),
            UnaryOp::Reinterpret(_) if to == from => value,
            UnaryOp::Reinterpret(_) if to.is_float() => self.float_of_words(Kind::of(to), held),
            UnaryOp::Reinterpret(_) => return self.words_of_float(value),
            UnaryOp::ConvertUnsigned(_) if from == Type::I32 && self.possible_bits(operand) >> 31 != 0 => {
                let double = self.double_of_unsigned(value);
                self.convert(double, to)
            }
            UnaryOp::ConvertUnsigned(Type::I32) => self.unsigned_of_float(value),
            _ => self.convert(value, to),
        }
        .into()
    }

    /// Converts between a float and a signed word or another float.
    fn convert(&mut self, value: Register, to: Type) -> Register {
        match (self.code.kind(value), Kind::of(to)) {
            (Kind::Word, to) => {
                let bits = self.float(Kind::Single, Op::Mtc1, &[value]);
                self.float(to, to.choose(Op::CvtSW, Op::CvtDW), &[bits])
            }
            (from, Kind::Word) => {
                let bits = self.float(Kind::Single, from.choose(Op::TruncWS, Op::TruncWD), &[value]);
                self.word(Op::Mfc1, &[bits])
            }
            (from, to) if from == to => value,
            (_, to) => self.float(to, to.choose(Op::CvtSD, Op::CvtDS), &[value]),
        }
    }

    fn flip_sign(&mut self, word: Register) -> Register {
        let sign = self.integer(i32::MIN);
        self.word(Op::Xor, &[word, sign])
    }

    /// Less 2^31, the word is a signed number, and a double holds the sum exactly.
    fn double_of_unsigned(&mut self, word: Register) -> Register {
        let lowered = self.flip_sign(word);
        let sources = [self.convert(lowered, Type::F64), self.constant(Constant::Float(Value::double(TWO_TO_31)))];
        self.float(Kind::Double, Op::AddD, &sources)
    }

    fn unsigned_of_float(&mut self, value: Register) -> Register {
        let is_double = self.code.kind(value) == Kind::Double;
        let limit = if is_double { Value::double(TWO_TO_31) } else { Value::float(TWO_TO_31 as f32) };
        let limit = self.constant(Constant::Float(limit));
        let lowered = self.float_like(Op::SubS, Op::SubD, &[value, limit]);
        let [small, lowered] = [value, lowered].map(|float| self.convert(float, Type::I32));
        let large = self.flip_sign(lowered);
        let code = self.compare_floats([Op::CLeS, Op::CLeD], limit, value);
        self.move_if(Test::Condition(code, true), large, small)
    }

    pub(super) fn float_of_words(&mut self, kind: Kind, words: Held) -> Register {
        let result = self.float(kind, Op::Mtc1, &[words.low]);
        if kind == Kind::Double {
            self.emit(Operation::Compute(Op::Mthc1, Immediate::None), Some(result), &[words.high]);
        }
        result
    }

    pub(super) fn words_of_float(&mut self, value: Register) -> Held {
        if let Some(&Constant::Float(constant)) = self.stand_ins.get(&value) {
            return self.value(Value::I64(constant.bits() as i64).into());
        }
        let low = self.word(Op::Mfc1, &[value]);
        Held {
            low,
            high: if self.code.kind(value) == Kind::Double { self.word(Op::Mfhc1, &[value]) } else { Register::ZERO },
        }
    }
}
