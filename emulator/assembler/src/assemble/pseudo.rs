//! Expands pseudo-instructions, and machine instructions whose operands do not fit one word.
//!
//! ```text
//! blt $t0, $t1, done      =>    slt $at, $t0, $t1
//!                               bne $at, $zero, done
//! and $t0, $t1, 0x10000   =>    lui $at, 1
//!                               and $t0, $t1, $at
//! ```
//!
//! Expansions are as short as we can make them, except in the MARS dialect, where they match MARS's. The expansions
//! that work with addresses are in `memory`.

use mipskit_isa::{Class, FReg, Field, Instruction, Op, Operand, Reg};

use super::Assembler;
use super::cursor::Cursor;
use super::encode::Mismatch;
use super::expression::Value;
use super::memory::Compound;
use super::mipsy::Stack;
use super::operands::Written::{self, Float, Immediate, Integer};
use super::problem::{Outcome, Problem};
use crate::DelaySlots;
use crate::behaviour::Expansions::{Gnu, Mars, Spim};

/// The codes of `break` that Linux, and our machine, report as an overflow and as a division by zero.
const OVERFLOW: u8 = 6;
const DIVIDE_BY_ZERO: u8 = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Relation {
    /// Returns whether the relation is tested as `right < left`. The hardware can only test for less than.
    fn swaps(self) -> bool {
        matches!(self, Self::Greater | Self::LessOrEqual)
    }

    /// Returns whether the relation holds when that test fails.
    fn negates(self) -> bool {
        matches!(self, Self::GreaterOrEqual | Self::LessOrEqual)
    }
}

/// An operation whose sources are a register and a register or constant. Each `Op` is the instruction that does the
/// work.
#[derive(Clone, Copy)]
pub enum Binary {
    Plain(Op),
    SetEqual(bool),
    Set(Relation, Op),
    /// A divide, and the move that fetches its result.
    Divide(Op, Op),
    MultiplyUnsigned,
    MultiplyChecked(Op),
    Rotate {
        left: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Unary {
    Move,
    Negate(Op),
    Not,
    Absolute,
    /// Keeps the bits of this mask.
    ZeroExtend(u16),
    /// Adds this constant.
    Step(i8),
}

#[derive(Clone, Copy)]
pub enum Pseudo {
    Alias(Op),
    LoadImmediate,
    LoadAddress,
    LoadReal { double: bool },
    Unary(Unary),
    Binary(Binary),
    Always { links: bool },
    BranchOnZero(Op),
    Branch(Relation, Op),
    Memory(Compound),
    MovePair(Op),
    Stack(Stack),
}

use Relation::{Greater, GreaterOrEqual, Less, LessOrEqual};

pub const PSEUDO_INSTRUCTIONS: &[(&str, Pseudo)] = &[
    ("li", Pseudo::LoadImmediate),
    ("la", Pseudo::LoadAddress),
    ("li.s", Pseudo::LoadReal { double: false }),
    ("li.d", Pseudo::LoadReal { double: true }),
    ("move", Pseudo::Unary(Unary::Move)),
    ("neg", Pseudo::Unary(Unary::Negate(Op::Sub))),
    ("negu", Pseudo::Unary(Unary::Negate(Op::Subu))),
    ("not", Pseudo::Unary(Unary::Not)),
    ("abs", Pseudo::Unary(Unary::Absolute)),
    ("subi", Pseudo::Binary(Binary::Plain(Op::Sub))),
    ("subiu", Pseudo::Binary(Binary::Plain(Op::Subu))),
    ("seq", Pseudo::Binary(Binary::SetEqual(true))),
    ("sne", Pseudo::Binary(Binary::SetEqual(false))),
    ("sle", Pseudo::Binary(Binary::Set(LessOrEqual, Op::Slt))),
    ("sgt", Pseudo::Binary(Binary::Set(Greater, Op::Slt))),
    ("sge", Pseudo::Binary(Binary::Set(GreaterOrEqual, Op::Slt))),
    ("sleu", Pseudo::Binary(Binary::Set(LessOrEqual, Op::Sltu))),
    ("sgtu", Pseudo::Binary(Binary::Set(Greater, Op::Sltu))),
    ("sgeu", Pseudo::Binary(Binary::Set(GreaterOrEqual, Op::Sltu))),
    ("rem", Pseudo::Binary(Binary::Divide(Op::Div, Op::Mfhi))),
    ("remu", Pseudo::Binary(Binary::Divide(Op::Divu, Op::Mfhi))),
    ("mulu", Pseudo::Binary(Binary::MultiplyUnsigned)),
    ("mulo", Pseudo::Binary(Binary::MultiplyChecked(Op::Mult))),
    ("mulou", Pseudo::Binary(Binary::MultiplyChecked(Op::Multu))),
    ("rol", Pseudo::Binary(Binary::Rotate { left: true })),
    ("ror", Pseudo::Binary(Binary::Rotate { left: false })),
    ("rotl", Pseudo::Binary(Binary::Rotate { left: true })),
    ("b", Pseudo::Always { links: false }),
    ("bal", Pseudo::Always { links: true }),
    ("beqz", Pseudo::BranchOnZero(Op::Beq)),
    ("bnez", Pseudo::BranchOnZero(Op::Bne)),
    ("beqzl", Pseudo::BranchOnZero(Op::Beql)),
    ("bnezl", Pseudo::BranchOnZero(Op::Bnel)),
    ("blt", Pseudo::Branch(Less, Op::Slt)),
    ("ble", Pseudo::Branch(LessOrEqual, Op::Slt)),
    ("bgt", Pseudo::Branch(Greater, Op::Slt)),
    ("bge", Pseudo::Branch(GreaterOrEqual, Op::Slt)),
    ("bltu", Pseudo::Branch(Less, Op::Sltu)),
    ("bleu", Pseudo::Branch(LessOrEqual, Op::Sltu)),
    ("bgtu", Pseudo::Branch(Greater, Op::Sltu)),
    ("bgeu", Pseudo::Branch(GreaterOrEqual, Op::Sltu)),
    ("l.s", Pseudo::Alias(Op::Lwc1)),
    ("l.d", Pseudo::Alias(Op::Ldc1)),
    ("s.s", Pseudo::Alias(Op::Swc1)),
    ("s.d", Pseudo::Alias(Op::Sdc1)),
    ("ulw", Pseudo::Memory(Compound::Word(Op::Lwl, Op::Lwr))),
    ("usw", Pseudo::Memory(Compound::Word(Op::Swl, Op::Swr))),
    ("ulh", Pseudo::Memory(Compound::LoadHalf(Op::Lb))),
    ("ulhu", Pseudo::Memory(Compound::LoadHalf(Op::Lbu))),
    ("ush", Pseudo::Memory(Compound::StoreHalf)),
    ("ld", Pseudo::Memory(Compound::Pair(Op::Lw))),
    ("sd", Pseudo::Memory(Compound::Pair(Op::Sw))),
    ("mfc1.d", Pseudo::MovePair(Op::Mfc1)),
    ("mtc1.d", Pseudo::MovePair(Op::Mtc1)),
    // The rest are mipsy's.
    ("push", Pseudo::Stack(Stack::Push)),
    ("pop", Pseudo::Stack(Stack::Pop)),
    ("begin", Pseudo::Stack(Stack::Begin)),
    ("end", Pseudo::Stack(Stack::End)),
    ("dbg_print_int", Pseudo::Stack(Stack::Print { call: 1 })),
    ("dbg_print_str", Pseudo::Stack(Stack::Print { call: 4 })),
    ("dbg_print_char", Pseudo::Stack(Stack::Print { call: 11 })),
    ("copy", Pseudo::Unary(Unary::Move)),
    ("incr", Pseudo::Unary(Unary::Step(1))),
    ("decr", Pseudo::Unary(Unary::Step(-1))),
    ("zeb", Pseudo::Unary(Unary::ZeroExtend(0xff))),
    ("zeh", Pseudo::Unary(Unary::ZeroExtend(0xffff))),
    ("mod", Pseudo::Binary(Binary::Divide(Op::Div, Op::Mfhi))),
    ("modu", Pseudo::Binary(Binary::Divide(Op::Divu, Op::Mfhi))),
];

/// Pairs each operation on two registers with the form that takes a constant in place of the second.
const IMMEDIATE_FORMS: [(Op, Op); 17] = [
    (Op::Add, Op::Addi),
    (Op::Addu, Op::Addiu),
    (Op::Slt, Op::Slti),
    (Op::Sltu, Op::Sltiu),
    (Op::And, Op::Andi),
    (Op::Or, Op::Ori),
    (Op::Xor, Op::Xori),
    (Op::Sllv, Op::Sll),
    (Op::Srlv, Op::Srl),
    (Op::Srav, Op::Sra),
    (Op::Rotrv, Op::Rotr),
    (Op::Teq, Op::Teqi),
    (Op::Tne, Op::Tnei),
    (Op::Tge, Op::Tgei),
    (Op::Tgeu, Op::Tgeiu),
    (Op::Tlt, Op::Tlti),
    (Op::Tltu, Op::Tltiu),
];

pub fn immediate_form(op: Op) -> Option<Op> {
    IMMEDIATE_FORMS.iter().find(|forms| forms.0 == op).map(|forms| forms.1)
}

fn register_form(op: Op) -> Op {
    IMMEDIATE_FORMS.iter().find(|forms| forms.1 == op).map_or(op, |forms| forms.0)
}

pub fn fits_signed(number: i64) -> bool {
    i16::try_from(number).is_ok()
}

/// The last source of an operation.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Register(Reg),
    Constant(i64),
}

type Fit<T = ()> = Result<T, Mismatch>;

fn register(written: &[Written], index: usize) -> Fit<Reg> {
    match written.get(index).ok_or(Mismatch::TooFew)? {
        &Integer(register) => Ok(register),
        _ => Err(Mismatch::Wanted(index, "an integer register")),
    }
}

fn source(written: &[Written], index: usize) -> Fit<Source> {
    match *written.get(index).ok_or(Mismatch::TooFew)? {
        Integer(register) => Ok(Source::Register(register)),
        Immediate(Value { symbol: None, number }) => Ok(Source::Constant(number)),
        Immediate(_) => Err(Mismatch::Wanted(index, "a constant")),
        _ => Err(Mismatch::Wanted(index, "an integer register or a constant")),
    }
}

fn label(written: &[Written], index: usize) -> Fit<Written> {
    match *written.get(index).ok_or(Mismatch::TooFew)? {
        label @ Immediate(Value { symbol: Some(_), .. }) => Ok(label),
        _ => Err(Mismatch::Wanted(index, "a label")),
    }
}

fn address(written: &[Written], index: usize) -> Fit<(Value, Reg)> {
    match *written.get(index).ok_or(Mismatch::TooFew)? {
        Immediate(address) => Ok((address, Reg::ZERO)),
        Written::Memory(offset, base) => Ok((offset, base)),
        _ => Err(Mismatch::Wanted(index, "an address")),
    }
}

impl Pseudo {
    pub fn usage(self) -> &'static str {
        match self {
            Self::Alias(_) => "$fN, address",
            Self::LoadImmediate => "$rd, constant",
            Self::LoadAddress | Self::Memory(_) => "$rt, address",
            Self::LoadReal { .. } => "$fN, number",
            Self::Stack(Stack::Begin | Stack::End) => "",
            Self::Stack(_) | Self::Unary(Unary::Step(_)) => "$rs",
            Self::Unary(_) => "$rd, $rs",
            Self::Binary(_) => "$rd, $rs, $rt",
            Self::Always { .. } => "label",
            Self::BranchOnZero(_) => "$rs, label",
            Self::Branch(..) => "$rs, $rt, label",
            Self::MovePair(_) => "$rt, $fN",
        }
    }
}

impl Assembler<'_> {
    /// Expands the machine instruction `op`, whose operands do not fit as they are.
    pub(super) fn expand_loose_form(&mut self, op: Op, written: &[Written]) -> Option<()> {
        let fit = match (op, written) {
            (Op::J, [Integer(_)]) => self.machine(Op::Jr, written),
            (Op::Jal, [Integer(_), ..]) => self.machine(Op::Jalr, written),
            (Op::Beq | Op::Bne | Op::Beql | Op::Bnel, &[left @ Integer(_), Immediate(_), _]) => {
                let (right, label) = (source(written, 1).ok()?, label(written, 2).ok()?);
                let right = Integer(self.in_register(right));
                self.machine(op, &if self.expands_as(Mars) { [right, left, label] } else { [left, right, label] })
            }
            (Op::Div | Op::Divu, _) => self.binary_form(Binary::Divide(op, Op::Mflo), written),
            // Old compilers name a register that MIPS I needed for this.
            (Op::TruncWS | Op::TruncWD, [_, _, Integer(_)]) => self.machine(op, &written[..2]),
            (_, &[first, _]) if op.operands().get(1) == Some(&Operand::Memory) => {
                let (offset, base) = address(written, 1).ok()?;
                return self.load_or_store(op, first, offset, base);
            }
            (_, &[first @ Float(_), second]) if op.class() != Class::Fcmp => self.machine(op, &[first, first, second]),
            (Op::Teq | Op::Tne | Op::Tge | Op::Tgeu | Op::Tlt | Op::Tltu, _) => {
                self.machine(immediate_form(op)?, written)
            }
            (Op::Sub | Op::Subu | Op::Nor | Op::Mul, _) => self.binary_form(Binary::Plain(op), written),
            (Op::Addi | Op::Addiu | Op::Slti | Op::Sltiu | Op::Andi | Op::Ori | Op::Xori, [.., Integer(_)]) => {
                return None;
            }
            (_, &[first, part @ Written::Part(..)]) => {
                self.machine(immediate_form(op).unwrap_or(op), &[first, first, part])
            }
            (_, [.., Written::Part(..)]) => self.machine(immediate_form(op)?, written),
            _ if op.operands().len() == 3 && immediate_form(register_form(op)).is_some() => {
                self.binary_form(Binary::Plain(register_form(op)), written)
            }
            _ => return None,
        };
        fit.ok()
    }

    pub(super) fn pseudo(&mut self, pseudo: Pseudo, written: &[Written]) -> Fit {
        let count = pseudo.usage().split_terminator(',').count();
        if written.len() > count {
            return Err(Mismatch::Wanted(count, "the end of the statement"));
        }
        let zero = Integer(Reg::ZERO);
        match pseudo {
            Pseudo::Alias(op) => {
                return self.machine(op, written).or_else(|why| self.expand_loose_form(op, written).ok_or(why));
            }
            Pseudo::LoadImmediate | Pseudo::LoadAddress => match (register(written, 0)?, written.get(1), pseudo) {
                (to, Some(&Written::Part(kind, value)), _) => {
                    self.emit_address_part(Op::Addiu, to, Reg::ZERO, kind, value)
                }
                (to, Some(&Written::PartMemory(kind, value, base)), _) => {
                    self.emit_address_part(Op::Addiu, to, base, kind, value)
                }
                (_, Some(Integer(_) | Written::Memory(..)), Pseudo::LoadImmediate) => {
                    return Err(Mismatch::Wanted(1, "a constant"));
                }
                (to, ..) => address(written, 1).map(|(offset, base)| self.load_address(to, offset, base))?,
            },
            Pseudo::LoadReal { .. } => unreachable!("its operand is not an integer, so it is read apart"),
            Pseudo::Unary(unary) => {
                let in_place = written.len() == 1 && !matches!(unary, Unary::Move);
                self.unary_form(unary, register(written, 0)?, register(written, usize::from(!in_place))?);
            }
            Pseudo::Binary(binary) => self.binary_form(binary, written)?,
            Pseudo::Always { links: true } => self.machine(Op::Bgezal, &[zero, label(written, 0)?])?,
            Pseudo::Always { .. } if self.expands_as(Gnu) => {
                self.machine(Op::Beq, &[zero, zero, label(written, 0)?])?
            }
            Pseudo::Always { .. } => self.machine(Op::Bgez, &[zero, label(written, 0)?])?,
            Pseudo::BranchOnZero(op) => {
                self.machine(op, &[Integer(register(written, 0)?), zero, label(written, 1)?])?
            }
            Pseudo::Branch(relation, compare) => {
                self.branch(relation, compare, register(written, 0)?, source(written, 1)?, label(written, 2)?)?;
            }
            Pseudo::Memory(compound) => {
                let (data, (offset, base)) = (register(written, 0)?, address(written, 1)?);
                self.compound_access(compound, data, offset, base);
            }
            Pseudo::Stack(stack) if count == 0 => self.stack_form(stack, Reg::FP),
            Pseudo::Stack(stack) => self.stack_form(stack, register(written, 0)?),
            Pseudo::MovePair(op) => {
                let integer = register(written, 0)?.number();
                let float = match written.get(1).ok_or(Mismatch::TooFew)? {
                    Float(register) => register.number(),
                    Integer(number) => number.number(),
                    _ => return Err(Mismatch::Wanted(1, "a floating-point register")),
                };
                self.emit_fields(op, &[integer, float]);
                self.emit_fields(op, &[integer + 1, float + 1]);
            }
        }
        Ok(())
    }

    pub(super) fn load_immediate(&mut self, to: Reg, number: i64) {
        let unsigned = u16::try_from(number).is_ok();
        if fits_signed(number) && !(unsigned && self.expands_as(Spim)) {
            self.emit_immediate(Op::Addiu, to, Reg::ZERO, number);
        } else if unsigned {
            self.emit_immediate(Op::Ori, to, Reg::ZERO, number);
        } else {
            self.load_halves(to, number);
        }
    }

    fn load_halves(&mut self, to: Reg, number: i64) {
        let upper = if self.expands_as(Mars) { self.at() } else { to };
        self.emit_immediate(Op::Lui, upper, Reg::ZERO, number >> 16);
        if number & 0xffff != 0 || self.expands_as(Mars) {
            self.emit_immediate(Op::Ori, to, upper, number);
        }
    }

    /// Returns a register that holds `source`. A constant is first loaded into `$at`, unless `$zero` will do.
    fn in_register(&mut self, source: Source) -> Reg {
        match source {
            Source::Register(register) => return register,
            Source::Constant(0) if !self.expands_as(Mars) => return Reg::ZERO,
            Source::Constant(number) if !self.expands_as(Mars) => self.load_immediate(self.scratch(), number),
            Source::Constant(number) if fits_signed(number) => {
                self.emit_immediate(Op::Addi, self.scratch(), Reg::ZERO, number)
            }
            Source::Constant(number) => self.load_halves(self.scratch(), number),
        }
        self.at()
    }

    /// Expands `li.s` and `li.d`.
    pub(super) fn load_real(&mut self, double: bool, cursor: &mut Cursor<'_>) -> Outcome {
        cursor.more();
        let name = cursor.clone().word();
        let register = FReg::from_name(name).ok_or_else(|| cursor.expected("a floating-point register"))?;
        cursor.word();
        let (bits, words) = match double {
            true if register != register.even() => {
                return Err(Problem::new(cursor.span_of(name), "a double needs an even register"));
            }
            true => (self.real::<f64>(cursor, |n| n as f64)?.to_bits(), 2),
            false => (self.real::<f32>(cursor, |n| n as f32)?.to_bits().into(), 1),
        };
        for word in 0..words {
            let from = self.in_register(Source::Constant(((bits >> (32 * word)) as i32).into()));
            self.emit_fields(Op::Mtc1, &[from.number(), register.number() + word]);
        }
        Ok(())
    }

    fn unary_form(&mut self, unary: Unary, to: Reg, from: Reg) {
        match unary {
            Unary::Move if self.expands_as(Gnu) => self.emit_registers(Op::Or, to, from, Reg::ZERO),
            Unary::Move => self.emit_registers(Op::Addu, to, Reg::ZERO, from),
            Unary::Negate(op) => self.emit_registers(op, to, Reg::ZERO, from),
            Unary::Not => self.emit_registers(Op::Nor, to, from, Reg::ZERO),
            Unary::ZeroExtend(mask) => self.emit_immediate(Op::Andi, to, from, mask.into()),
            Unary::Step(amount) => self.emit_immediate(Op::Addiu, to, from, amount.into()),
            Unary::Absolute => {
                let sign = self.at();
                self.emit_fields(Op::Sra, &[sign.number(), from.number(), 31]);
                self.emit_registers(Op::Xor, to, sign, from);
                self.emit_registers(Op::Subu, to, to, sign);
            }
        }
    }

    /// Expands a binary operation. If there are only two operands, the first is also a source.
    fn binary_form(&mut self, binary: Binary, written: &[Written]) -> Fit {
        if written.len() > 3 {
            return Err(Mismatch::Wanted(3, "the end of the statement"));
        }
        let last = written.len().max(2) - 1;
        let (to, left, right) = (register(written, 0)?, register(written, last - 1)?, source(written, last)?);
        match binary {
            Binary::Plain(op) => {
                let shifts = matches!(op, Op::Sllv | Op::Srlv | Op::Srav | Op::Rotrv);
                if matches!(right, Source::Constant(amount) if shifts && !(0..32).contains(&amount)) {
                    return Err(Mismatch::OutOfRange(last, 0, 31));
                }
                self.operate(op, to, left, right);
            }
            Binary::SetEqual(equal) => self.set_equal(equal, to, left, right),
            Binary::Set(relation, compare) => self.set_if(relation, compare, to, left, right),
            Binary::Divide(divide, fetch) => self.divide(divide, fetch, to, left, right),
            Binary::MultiplyUnsigned => {
                let right = self.in_register(right);
                self.emit_fields(Op::Multu, &[left.number(), right.number()]);
                self.emit_fields(Op::Mflo, &[to.number()]);
            }
            Binary::MultiplyChecked(multiply) => self.multiply_checked(multiply, to, left, right),
            Binary::Rotate { left: leftward } => self.rotate(leftward, to, left, right),
        }
        Ok(())
    }

    /// Emits `op to, left, right`. This takes one instruction if `right` is a register, or a constant that fits.
    fn operate(&mut self, op: Op, to: Reg, left: Reg, right: Source) {
        let right = match right {
            // MARS has no short form of `addu` or `subu` with a constant.
            Source::Constant(number) if self.expands_as(Mars) && matches!(op, Op::Addu | Op::Subu) => {
                self.load_halves(self.scratch(), number);
                self.at()
            }
            Source::Constant(number) => {
                let (short, number) = match op {
                    Op::Sub if !self.expands_as(Mars) => (Some(Op::Addi), -number),
                    Op::Subu => (Some(Op::Addiu), -number),
                    _ => (immediate_form(op), number),
                };
                let operands = [Integer(to), Integer(left), Immediate(Value::of(number))];
                let keeps_sign = |short: &Op| short.operands()[2] != Operand::Signed || fits_signed(number);
                if short.filter(keeps_sign).is_some_and(|short| self.machine(short, &operands).is_ok()) {
                    return;
                }
                self.in_register(right)
            }
            Source::Register(register) => register,
        };
        self.emit_registers(op, to, left, right);
    }

    fn set_equal(&mut self, equal: bool, to: Reg, left: Reg, right: Source) {
        let mut difference = to;
        if self.expands_as(Mars) {
            let right = self.in_register(right);
            self.emit_registers(Op::Subu, to, left, right);
        } else if matches!(right, Source::Constant(0) | Source::Register(Reg::ZERO)) {
            difference = left;
        } else {
            self.operate(Op::Xor, to, left, right);
        }
        if !equal {
            self.emit_registers(Op::Sltu, to, Reg::ZERO, difference);
        } else if self.expands_as(Mars) {
            self.emit_immediate(Op::Ori, self.scratch(), Reg::ZERO, 1);
            self.emit_registers(Op::Sltu, to, difference, self.scratch());
        } else {
            self.emit_immediate(Op::Sltiu, to, difference, 1);
        }
    }

    fn set_if(&mut self, relation: Relation, compare: Op, to: Reg, left: Reg, right: Source) {
        let right = if self.expands_as(Mars) { Source::Register(self.in_register(right)) } else { right };
        if !self.test(relation, compare, to, left, right) {
            if self.expands_as(Mars) {
                self.emit_immediate(Op::Ori, self.scratch(), Reg::ZERO, 1);
                self.emit_registers(Op::Subu, to, self.scratch(), to);
            } else {
                self.emit_immediate(Op::Xori, to, to, 1);
            }
        }
    }

    /// Emits a comparison that sets `to` to 1 or 0, and returns whether 1 means that the relation holds.
    fn test(&mut self, relation: Relation, compare: Op, to: Reg, left: Reg, right: Source) -> bool {
        if relation.swaps() {
            let right = self.in_register(right);
            self.emit_registers(compare, to, right, left);
        } else {
            self.operate(compare, to, left, right);
        }
        !relation.negates()
    }

    fn branch(&mut self, relation: Relation, compare: Op, left: Reg, right: Source, label: Written) -> Fit {
        let (signed, mars) = (compare == Op::Slt, self.expands_as(Mars));
        let holds_if_set = match right {
            Source::Constant(0) | Source::Register(Reg::ZERO) if signed && !mars => {
                let op = [Op::Bltz, Op::Blez, Op::Bgtz, Op::Bgez][relation as usize];
                return self.machine(op, &[Integer(left), label]);
            }
            Source::Constant(number) if mars && signed && relation == LessOrEqual && fits_signed(number) => {
                self.emit_immediate(Op::Addi, self.scratch(), left, -1);
                self.emit_immediate(Op::Slti, self.scratch(), self.scratch(), number);
                true
            }
            Source::Constant(number)
                if mars && signed && relation.swaps() && !fits_signed(number) && number < i32::MAX.into() =>
            {
                self.load_halves(self.scratch(), number + 1);
                self.emit_registers(compare, self.scratch(), left, self.scratch());
                relation == LessOrEqual
            }
            // `x <= n` is `x < n + 1`, unless n is the largest unsigned number.
            Source::Constant(number)
                if !mars && relation.swaps() && fits_signed(number + 1) && (signed || number != -1) =>
            {
                self.operate(compare, self.scratch(), left, Source::Constant(number + 1));
                relation == LessOrEqual
            }
            _ => self.test(relation, compare, self.scratch(), left, right),
        };
        let flag = Integer(self.at());
        self.machine(if holds_if_set { Op::Bne } else { Op::Beq }, &[flag, Integer(Reg::ZERO), label])
    }

    /// Emits `break code`, after a branch `op first, second` that steps over it.
    fn break_unless(&mut self, op: Op, first: Reg, second: Reg, code: u8) {
        let has_slot = self.delay_slots() != DelaySlots::None;
        let branch =
            Instruction::new(op).with(Field::RS, first.number().into()).with(Field::RT, second.number().into());
        self.word(branch.with(Field::IMMEDIATE, 1 + u32::from(has_slot)));
        if has_slot {
            self.word(Instruction::new(Op::Nop));
        }
        self.emit_fields(Op::Break, &[code]);
    }

    fn divide(&mut self, divide: Op, fetch: Op, to: Reg, left: Reg, right: Source) {
        let divisor = self.in_register(right);
        // To GNU as, `rem $zero, a, b` is the bare divide.
        let is_bare = to == Reg::ZERO && self.behaviour.divide_is_macro;
        if matches!(right, Source::Register(_) | Source::Constant(0)) && !is_bare {
            self.break_unless(Op::Bne, divisor, Reg::ZERO, DIVIDE_BY_ZERO);
        }
        self.emit_fields(divide, &[left.number(), divisor.number()]);
        if !is_bare {
            self.emit_fields(fetch, &[to.number()]);
        }
    }

    fn multiply_checked(&mut self, multiply: Op, to: Reg, left: Reg, right: Source) {
        let (right, high) = (self.in_register(right), self.at());
        self.emit_fields(multiply, &[left.number(), right.number()]);
        self.emit_fields(Op::Mfhi, &[high.number()]);
        let mut expected_high = Reg::ZERO;
        if multiply == Op::Mult {
            self.emit_fields(Op::Mflo, &[to.number()]);
            self.emit_fields(Op::Sra, &[to.number(), to.number(), 31]);
            expected_high = to;
        }
        self.break_unless(Op::Beq, high, expected_high, OVERFLOW);
        self.emit_fields(Op::Mflo, &[to.number()]);
    }

    fn rotate(&mut self, leftward: bool, to: Reg, from: Reg, amount: Source) {
        let opposite = |assembler: &mut Self| match amount {
            Source::Constant(bits) => Source::Constant(-bits & 31),
            Source::Register(bits) => {
                assembler.emit_registers(Op::Subu, assembler.scratch(), Reg::ZERO, bits);
                Source::Register(assembler.at())
            }
        };
        let amount = if let Source::Constant(bits) = amount { Source::Constant(bits & 31) } else { amount };
        if self.expands_as(Mars) {
            let (forth, back) = if leftward { (Op::Sllv, Op::Srlv) } else { (Op::Srlv, Op::Sllv) };
            let opposite = opposite(self);
            self.operate(back, self.scratch(), from, opposite);
            self.operate(forth, to, from, amount);
            self.emit_registers(Op::Or, to, to, self.scratch());
        } else {
            let rightward = if leftward { opposite(self) } else { amount };
            self.operate(Op::Rotrv, to, from, rightward);
        }
    }
}
