//! The code for each operator. A result may share registers with either operand, so no sequence reads a word of an
//! operand after writing the result's word that may replace it.

use mipskit_isa::{FReg, Reg};

use super::Machine;
use crate::mips::abi::Word;
use crate::options::Target;
use crate::scalar::{BinaryOp, Comparison, Type, UnaryOp, Value};
use crate::stack_machine::registers::ValueRegisters;

/// The trap code for division by zero, which Linux and gcc also use.
const DIVIDE_BY_ZERO: u32 = 7;
const TWO_TO_31: f64 = 2_147_483_648.0;

fn format_of(ty: Type) -> &'static str {
    if ty == Type::F32 { "s" } else { "d" }
}

/// Expresses `comparison` as "less than". Returns whether to exchange the operands, and whether to invert the result.
fn as_less_than(comparison: Comparison) -> (bool, bool) {
    use Comparison::*;
    (matches!(comparison, Gt | GtU | Le | LeU), matches!(comparison, Le | LeU | Ge | GeU))
}

impl Machine<'_, '_> {
    pub(super) fn binary(&mut self, op: BinaryOp) {
        let ty = self.left_type();
        self.with_two(Some(op.result(ty)), |machine, left, right, result| match (op, ty) {
            (BinaryOp::Compare(comparison), Type::F32 | Type::F64) => {
                machine.compare_floats(comparison, ty, result.low, left.float, right.float);
            }
            (BinaryOp::Compare(comparison), _) => machine.compare_integers(comparison, ty, result.low, left, right),
            (_, Type::I32) => machine.word_operator(op, result.low, left.low, right.low),
            (_, Type::I64) => machine.wide_operator(op, result, left, right),
            (_, Type::F32 | Type::F64) => {
                let name = match op {
                    BinaryOp::Add => "add",
                    BinaryOp::Sub => "sub",
                    BinaryOp::Mul => "mul",
                    BinaryOp::Div => "div",
                    _ => unreachable!("{op:?} takes integers"),
                };
                op!(machine, &format!("{name}.{}", format_of(ty)), result.float, left.float, right.float);
            }
        });
    }

    fn word_operator(&mut self, op: BinaryOp, result: Reg, left: Reg, right: Reg) {
        let mnemonic = match op {
            BinaryOp::Add => "addu",
            BinaryOp::Sub => "subu",
            BinaryOp::Mul => "mul",
            BinaryOp::And => "and",
            BinaryOp::Or => "or",
            BinaryOp::Xor => "xor",
            BinaryOp::ShiftLeft => "sllv",
            BinaryOp::ShiftRight => "srav",
            BinaryOp::ShiftRightUnsigned => "srlv",
            BinaryOp::RotateRight => "ror",
            BinaryOp::MulHigh | BinaryOp::MulHighUnsigned => {
                op!(self, if op == BinaryOp::MulHigh { "mult" } else { "multu" }, left, right);
                return op!(self, "mfhi", result);
            }
            BinaryOp::Div | BinaryOp::DivUnsigned | BinaryOp::Rem | BinaryOp::RemUnsigned => {
                return self.divide(op, result, left, right);
            }
            BinaryOp::Compare(_) => unreachable!("comparisons are made apart"),
        };
        op!(self, mnemonic, result, left, right);
    }

    fn divide(&mut self, op: BinaryOp, result: Reg, left: Reg, right: Reg) {
        let sign = if matches!(op, BinaryOp::Div | BinaryOp::Rem) { "" } else { "u" };
        let quotient = matches!(op, BinaryOp::Div | BinaryOp::DivUnsigned);
        if self.out.target == Target::Spim {
            // These pseudo-instructions test the divisor themselves.
            return op!(self, &format!("{}{sign}", if quotient { "div" } else { "rem" }), result, left, right);
        }
        op!(self, &format!("div{sign}"), Reg::ZERO, left, right);
        op!(self, "teq", right, Reg::ZERO, DIVIDE_BY_ZERO);
        op!(self, if quotient { "mflo" } else { "mfhi" }, result);
    }

    fn wide_operator(&mut self, op: BinaryOp, result: ValueRegisters, left: ValueRegisters, right: ValueRegisters) {
        let ValueRegisters { low: carry, high: partial, .. } = self.registers.scratch;
        match op {
            BinaryOp::Add => {
                op!(self, "addu", partial, left.low, right.low);
                op!(self, "sltu", carry, partial, left.low);
            }
            BinaryOp::Sub => op!(self, "sltu", carry, left.low, right.low),
            BinaryOp::Mul => {
                op!(self, "mul", carry, left.low, right.high);
                op!(self, "mul", partial, left.high, right.low);
                op!(self, "addu", carry, carry, partial);
                op!(self, "multu", left.low, right.low);
                op!(self, "mflo", result.low);
                op!(self, "mfhi", result.high);
                return op!(self, "addu", result.high, result.high, carry);
            }
            _ => {}
        }
        self.word_operator(op, result.low, left.low, right.low);
        self.word_operator(op, result.high, left.high, right.high);
        if matches!(op, BinaryOp::Add | BinaryOp::Sub) {
            self.word_operator(op, result.high, result.high, carry);
        }
    }

    fn compare_integers(
        &mut self,
        comparison: Comparison,
        ty: Type,
        result: Reg,
        left: ValueRegisters,
        right: ValueRegisters,
    ) {
        let ValueRegisters { low: low_is_less, high: highs_differ, .. } = self.registers.scratch;
        if ty == Type::I64 {
            op!(self, "xor", highs_differ, left.high, right.high);
        }
        if matches!(comparison, Comparison::Eq | Comparison::Ne) {
            op!(self, "xor", result, left.low, right.low);
            if ty == Type::I64 {
                op!(self, "or", result, result, highs_differ);
            }
            return if comparison == Comparison::Eq {
                op!(self, "sltiu", result, result, 1)
            } else {
                op!(self, "sltu", result, Reg::ZERO, result)
            };
        }
        let (exchange, invert) = as_less_than(comparison);
        let (left, right) = if exchange { (right, left) } else { (left, right) };
        let less = if comparison.is_unsigned() { "sltu" } else { "slt" };
        if ty == Type::I64 {
            op!(self, "sltu", low_is_less, left.low, right.low);
            op!(self, less, result, left.high, right.high);
            op!(self, "movz", result, low_is_less, highs_differ);
        } else {
            op!(self, less, result, left.low, right.low);
        }
        if invert {
            op!(self, "xori", result, result, 1);
        }
    }

    /// MARS has only `eq`, `lt` and `le`, so a test that is true for a NaN is made by inverting its opposite.
    fn compare_floats(&mut self, comparison: Comparison, ty: Type, result: Reg, left: FReg, right: FReg) {
        let invert = comparison == Comparison::Ne || comparison.is_unsigned();
        let (test, left, right) = match if invert { comparison.negated(ty) } else { comparison } {
            Comparison::Lt => ("lt", left, right),
            Comparison::Le => ("le", left, right),
            Comparison::Gt => ("lt", right, left),
            Comparison::Ge => ("le", right, left),
            _ => ("eq", left, right),
        };
        let done = self.new_label();
        op!(self, &format!("c.{test}.{}", format_of(ty)), left, right);
        op!(self, "li", result, 1);
        self.out.jump(if invert { "bc1f" } else { "bc1t" }, &done);
        op!(self, "li", result, 0);
        self.out.label(done);
    }

    pub(super) fn unary(&mut self, op: UnaryOp) {
        let (ty, value) = self.pop();
        // An entry's registers depend only on the entries below it, so the result has the same registers as the
        // operand.
        self.push(op.result(ty));
        let ValueRegisters { low: first, high: second, .. } = self.registers.scratch;
        match op {
            UnaryOp::Negate | UnaryOp::Abs if ty.is_float() => {
                // We work on the sign bit directly, because `neg.d` and `abs.d` are arithmetic and do not preserve a
                // NaN.
                let upper = if ty == Type::F64 { value.float.odd() } else { value.float };
                op!(self, "mfc1", first, upper);
                op!(self, "li", second, if op == UnaryOp::Abs { i32::MAX } else { i32::MIN });
                op!(self, if op == UnaryOp::Abs { "and" } else { "xor" }, first, first, second);
                op!(self, "mtc1", first, upper);
            }
            UnaryOp::Negate if ty == Type::I64 => {
                self.wide_operator(
                    BinaryOp::Sub,
                    value,
                    ValueRegisters { low: Reg::ZERO, high: Reg::ZERO, ..value },
                    value,
                );
            }
            UnaryOp::Negate => op!(self, "subu", value.low, Reg::ZERO, value.low),
            UnaryOp::Abs => unreachable!("only floats have `Abs`"),
            UnaryOp::Complement => {
                [value.low, value.high]
                    .iter()
                    .take(ty.size() as usize / 4)
                    .for_each(|word| op!(self, "nor", word, word, Reg::ZERO));
            }
            UnaryOp::Sqrt => op!(self, &format!("sqrt.{}", format_of(ty)), value.float, value.float),
            UnaryOp::SignExtend8 | UnaryOp::SignExtend16 => {
                let shift = if op == UnaryOp::SignExtend8 { 24 } else { 16 };
                op!(self, "sll", value.low, value.low, shift);
                op!(self, "sra", value.low, value.low, shift);
            }
            UnaryOp::CountLeadingZeros => op!(self, "clz", value.low, value.low),
            UnaryOp::ByteSwap => {
                op!(self, "li", second, 0x00ff_00ff);
                op!(self, "and", first, value.low, second);
                op!(self, "ror", first, first, 8);
                op!(self, "ror", value.low, value.low, 24);
                op!(self, "and", value.low, value.low, second);
                op!(self, "or", value.low, value.low, first);
            }
            UnaryOp::Reinterpret(to) => {
                value.words(to).zip(value.words(ty)).for_each(|(to, from)| self.move_word(to, from))
            }
            UnaryOp::Convert(to) => self.convert(value, ty, to, true),
            UnaryOp::ConvertUnsigned(to) => self.convert(value, ty, to, false),
        }
    }

    /// Converts a value in place. Conversions between floats and 64-bit integers are library calls, and never come
    /// here.
    fn convert(&mut self, value: ValueRegisters, from: Type, to: Type, signed: bool) {
        let scratch = self.registers.scratch;
        match (from.is_float(), to.is_float()) {
            _ if from == to => {}
            (false, false) if to == Type::I32 => {}
            (false, false) if signed => op!(self, "sra", value.high, value.low, 31),
            (false, false) => op!(self, "li", value.high, 0),
            (true, true) => op!(self, &format!("cvt.{}.{}", format_of(to), format_of(from)), value.float, value.float),
            (false, true) if signed => {
                op!(self, "mtc1", value.low, value.float);
                op!(self, &format!("cvt.{}.w", format_of(to)), value.float, value.float);
            }
            (false, true) => {
                // Subtracting 2^31 makes it a signed number. Adding 2^31 back in a double is exact.
                self.flip_sign(value.low);
                self.convert(value, Type::I32, Type::F64, true);
                self.set_constant(scratch, Value::double(TWO_TO_31));
                op!(self, "add.d", value.float, value.float, scratch.float);
                self.convert(value, Type::F64, to, true);
            }
            (true, false) if signed => {
                op!(self, &format!("trunc.w.{}", format_of(from)), scratch.float, value.float);
                self.move_word(Word::Integer(value.low), Word::Float(scratch.float));
            }
            (true, false) => {
                let (small, done) = (self.new_label(), self.new_label());
                self.convert(value, from, Type::F64, true);
                self.set_constant(scratch, Value::double(TWO_TO_31));
                op!(self, "c.le.d", scratch.float, value.float);
                self.out.jump("bc1f", &small);
                op!(self, "sub.d", value.float, value.float, scratch.float);
                self.convert(value, Type::F64, Type::I32, true);
                self.flip_sign(value.low);
                self.out.jump("j", &done);
                self.out.label(small);
                self.convert(value, Type::F64, Type::I32, true);
                self.out.label(done);
            }
        }
    }

    fn flip_sign(&mut self, register: Reg) {
        op!(self, "li", self.registers.scratch.low, i32::MIN);
        op!(self, "xor", register, register, self.registers.scratch.low);
    }
}
