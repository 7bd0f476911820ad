//! Lowers an instruction to a micro-operation. This is where the instructions of SPIM and MARS are made to differ from
//! the hardware's.
//!
//! Many instructions share one micro-operation, so the engines have fewer cases:
//!
//! ```text
//! mflo $t0           Addiu  d = $t0, s = LO,     immediate = 0
//! lui  $t0, 1        Addiu  d = $t0, s = $zero,  immediate = 0x10000
//! bc1t label         Bne    s = $fcc0, t = $zero
//! ```

use mipskit_assembler::{Behaviour, Dialect};
use mipskit_isa::{FReg, Flow, Instruction, Op, Operand, Reg, Resource};

use super::fpu::{FloatOp, Operation};
use super::softfloat::Rounding;
use super::test::{EQUAL, GREATER, LESS, LIKELY, LINKS_IF_NOT_TAKEN, LINKS_IF_TAKEN, UNSIGNED};
use super::{Kind, MicroOp, kinds};
use crate::cpu::{DISCARD, FIRST_CONDITION, FIRST_FLOAT, HI, LO, RA, SP, Slot, THREAD_POINTER, ZERO};

/// The variant of MIPS that a program runs on: whether it has delay slots, and whose behaviour it follows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IsaVariant {
    pub behaviour: Behaviour,
    /// In a Linux program, the first and last address of the code that was written for a simulator, and its dialect.
    pub guest: Option<(u32, u32, Dialect)>,
    pub delay_slots: bool,
    /// Some convention in the program has a control link, so pushes of `$fp` matter.
    pub control_links: bool,
}

const SIGN: u32 = 1 << 31;
const NOP: MicroOp = micro(Kind::Addiu, DISCARD, ZERO, ZERO, 0);

const fn micro(kind: Kind, d: Slot, s: Slot, t: Slot, immediate: u32) -> MicroOp {
    MicroOp { kind, d, s, t, immediate }
}

fn copy(to: Slot, from: Slot) -> MicroOp {
    micro(Kind::Addiu, to, from, ZERO, 0)
}

fn constant(to: Slot, value: u32) -> MicroOp {
    micro(Kind::Addiu, to, ZERO, ZERO, value)
}

fn destination(register: Reg) -> Slot {
    if register == Reg::ZERO { DISCARD } else { register.number() }
}

fn single(register: FReg) -> Slot {
    FIRST_FLOAT + register.number()
}

fn pair(register: FReg) -> Slot {
    single(register.even())
}

/// Returns a bit for the slot of each integer and floating-point register that the instruction may change.
pub(crate) fn written_by(instruction: Instruction, op: MicroOp) -> u64 {
    let results = [Reg::V0, Reg::V1, Reg::A0, Reg::A1, Reg::A3].map(Reg::number).into_iter();
    if instruction.op == Op::Syscall {
        results.chain([FIRST_FLOAT, FIRST_FLOAT + 1]).map(|slot| 1 << slot).sum()
    } else if op.kind == Kind::LoadPair {
        3 << op.d
    } else {
        instruction.writes().0 as u64
    }
}

impl MicroOp {
    /// Returns the operation that a `WriteStack` stands for. It behaves as on the hardware in every dialect.
    pub fn unwrapped(self) -> Self {
        let isa_variant =
            IsaVariant { behaviour: *Dialect::Gnu.behaviour(), guest: None, delay_slots: true, control_links: false };
        isa_variant.lower_plainly(Instruction::decode(self.immediate).expect("it was decoded before"), 0)
    }
}

impl IsaVariant {
    /// Returns where control continues after the branch at `address`, if it is not taken or its callee returns.
    pub fn return_point(self, address: u32) -> u32 {
        address.wrapping_add(if self.delay_slots { 8 } else { 4 })
    }

    pub fn lower(mut self, instruction: Instruction, address: u32) -> MicroOp {
        if let Some((.., dialect)) = self.guest.filter(|&(first, last, _)| (first..=last).contains(&address)) {
            self.behaviour = *dialect.behaviour();
        }
        let op = self.lower_plainly(instruction, self.return_point(address));
        let writes_stack_pointer = op.d == SP && instruction.writes().contains(Resource::integer(Reg::SP));
        if op.kind == Kind::Sw && self.control_links && (op.d, op.s) == (Reg::FP.number(), SP) {
            MicroOp { kind: Kind::PushLink, ..op }
        } else if !writes_stack_pointer || matches!(op.kind, kinds!(branches, jumps) | Kind::Sw) {
            op
        } else if op.kind == Kind::Addiu && op.s == SP && op.immediate as i32 >= 0 {
            // A pop makes the stack no deeper.
            op
        } else if op.kind == Kind::Addiu {
            MicroOp { kind: Kind::AddiuStack, ..op }
        } else if op.kind == Kind::Addi {
            MicroOp { kind: Kind::AddiStack, ..op }
        } else {
            micro(Kind::WriteStack, SP, ZERO, ZERO, instruction.word)
        }
    }

    /// Lowers a branch that is taken if `s` and `t` compare in one of the ways that `order` lists.
    fn lower_branch(self, op: Op, order: u8, s: Slot, t: Slot, return_point: u32) -> MicroOp {
        if s == t && order & EQUAL != 0 {
            return micro(Kind::Jump, if op.links() { RA } else { DISCARD }, ZERO, ZERO, return_point);
        }
        let likely = if op.flow() == Flow::BranchLikely && self.delay_slots { LIKELY } else { 0 };
        let links = match (op.links(), self.behaviour.links_if_not_taken) {
            (false, _) => 0,
            (true, false) => LINKS_IF_TAKEN,
            (true, true) => LINKS_IF_TAKEN | LINKS_IF_NOT_TAKEN,
        };
        let bits = order | likely | links;
        let kind = match bits {
            EQUAL => Kind::Beq,
            LESS => Kind::Bltz,
            GREATER => Kind::Bgtz,
            _ if bits == LESS | GREATER => Kind::Bne,
            _ if bits == LESS | EQUAL => Kind::Blez,
            _ if bits == GREATER | EQUAL => Kind::Bgez,
            _ => Kind::OtherBranch,
        };
        micro(kind, bits, s, t, return_point)
    }

    fn lower_plainly(self, instruction: Instruction, return_point: u32) -> MicroOp {
        let (rs, rt) = (instruction.rs().number(), instruction.rt().number());
        let (to_rd, to_rt) = (destination(instruction.rd()), destination(instruction.rt()));
        let (fs, ft, fd) = (instruction.fs(), instruction.ft(), instruction.fd());
        let (offset, position) = (instruction.signed() as u32, instruction.shift());
        let condition = FIRST_CONDITION + instruction.condition();
        let field = ((1u64 << instruction.size()) - 1) as u32;
        let behaviour = &self.behaviour;

        let three = |kind| micro(kind, to_rd, rs, rt, 0);
        let signed = |kind| micro(kind, to_rt, rs, ZERO, offset);
        let unsigned = |kind| micro(kind, to_rt, rs, ZERO, instruction.unsigned());
        let shift = |kind| micro(kind, to_rd, rt, rs, position);
        let store = |kind| micro(kind, rt, rs, ZERO, offset);
        let indexed = |kind, data, mask| micro(kind, data, rs, rt, mask);
        let trap = |bits| micro(Kind::TrapIf, bits, rs, rt, 0);
        let trap_immediate = |bits| micro(Kind::TrapIf, bits, rs, ZERO, offset);
        let move_single = |kind, test| micro(kind, single(fd), single(fs), test, 0);
        let move_pair = |kind, test| micro(kind, pair(fd), pair(fs), test, 0);
        let pair_access = |kind| match behaviour.doubles_move_as_words && ft != FReg::F31 {
            true => micro(kind, single(ft), rs, 3, offset),
            false => micro(kind, pair(ft), rs, 7, offset),
        };
        let branch = |order, s, t| self.lower_branch(instruction.op, order, s, t, return_point);
        let float = |operation| self.lower_float(instruction, operation, 0);
        let to_integer = |rounding: Rounding| self.lower_float(instruction, Operation::ToInteger, rounding as u8);

        match instruction.op {
            Op::Addu | Op::Or | Op::Add if rt == ZERO => copy(to_rd, rs),
            Op::Addu | Op::Or | Op::Add if rs == ZERO => copy(to_rd, rt),
            Op::Add => three(Kind::Add),
            Op::Addu => three(Kind::Addu),
            Op::Sub => three(Kind::Sub),
            Op::Subu => three(Kind::Subu),
            Op::And => three(Kind::And),
            Op::Or => three(Kind::Or),
            Op::Xor => three(Kind::Xor),
            Op::Nor => three(Kind::Nor),
            Op::Slt => three(Kind::Slt),
            Op::Sltu => three(Kind::Sltu),
            Op::Addi => signed(if rs == ZERO { Kind::Addiu } else { Kind::Addi }),
            Op::Addiu => signed(Kind::Addiu),
            Op::Slti => signed(Kind::Slti),
            Op::Sltiu => signed(Kind::Sltiu),
            Op::Andi => unsigned(Kind::Andi),
            Op::Ori => unsigned(if rs == ZERO { Kind::Addiu } else { Kind::Ori }),
            Op::Xori => unsigned(Kind::Xori),
            Op::Lui => constant(to_rt, instruction.unsigned() << 16),
            Op::Sll => shift(Kind::Sll),
            Op::Srl => shift(Kind::Srl),
            Op::Sra => shift(Kind::Sra),
            Op::Rotr => shift(Kind::Rotr),
            Op::Sllv => shift(Kind::Sllv),
            Op::Srlv => shift(Kind::Srlv),
            Op::Srav => shift(Kind::Srav),
            Op::Rotrv => shift(Kind::Rotrv),
            Op::Seb => shift(Kind::Seb),
            Op::Seh => shift(Kind::Seh),
            Op::Wsbh => shift(Kind::Wsbh),
            Op::Clz => three(Kind::Clz),
            Op::Clo => three(Kind::Clo),
            Op::Ext => micro(Kind::Ext, to_rt, rs, position as u8, field),
            Op::Ins => micro(Kind::Ins, to_rt, rs, position as u8, field << position),
            Op::Movz => three(Kind::Movz),
            Op::Movn => three(Kind::Movn),
            Op::Movf => micro(Kind::Movz, to_rd, rs, condition, 0),
            Op::Movt => micro(Kind::Movn, to_rd, rs, condition, 0),

            Op::Mult => three(Kind::Mult),
            Op::Multu => three(Kind::Multu),
            Op::Madd => three(Kind::Madd),
            Op::Maddu => three(Kind::Maddu),
            Op::Msub => three(Kind::Msub),
            Op::Msubu => three(Kind::Msubu),
            Op::Mul if behaviour.mul_sets_hi_lo => three(Kind::MulAndMult),
            Op::Mul => three(Kind::Mul),
            Op::Div => micro(Kind::Div, DISCARD, rs, rt, behaviour.zero_divisor_keeps_hi_lo.into()),
            Op::Divu => micro(Kind::Divu, DISCARD, rs, rt, behaviour.zero_divisor_keeps_hi_lo.into()),
            Op::Mfhi => copy(to_rd, HI),
            Op::Mflo => copy(to_rd, LO),
            Op::Mthi => copy(HI, rs),
            Op::Mtlo => copy(LO, rs),

            Op::J => micro(Kind::Jump, DISCARD, ZERO, ZERO, return_point),
            Op::Jal => micro(Kind::Jump, RA, ZERO, ZERO, return_point),
            Op::Jr | Op::JrHb | Op::Jalr | Op::JalrHb => micro(Kind::JumpRegister, to_rd, rs, ZERO, return_point),
            Op::Beq | Op::Beql => branch(EQUAL, rs, rt),
            Op::Bne | Op::Bnel => branch(LESS | GREATER, rs, rt),
            Op::Blez | Op::Blezl => branch(LESS | EQUAL, rs, ZERO),
            Op::Bgtz | Op::Bgtzl => branch(GREATER, rs, ZERO),
            Op::Bltz | Op::Bltzl | Op::Bltzal | Op::Bltzall => branch(LESS, rs, ZERO),
            Op::Bgez | Op::Bgezl | Op::Bgezal | Op::Bgezall => branch(GREATER | EQUAL, rs, ZERO),
            Op::Bc1f | Op::Bc1fl => branch(EQUAL, condition, ZERO),
            Op::Bc1t | Op::Bc1tl => branch(LESS | GREATER, condition, ZERO),

            Op::Lb => signed(Kind::Lb),
            Op::Lbu => signed(Kind::Lbu),
            Op::Lh => signed(Kind::Lh),
            Op::Lhu => signed(Kind::Lhu),
            Op::Lw => signed(Kind::Lw),
            Op::Ll => signed(Kind::Ll),
            Op::Lwl => signed(Kind::Lwl),
            Op::Lwr => signed(Kind::Lwr),
            Op::Sb => store(Kind::Sb),
            Op::Sh => store(Kind::Sh),
            Op::Sw => store(Kind::Sw),
            Op::Swl => store(Kind::Swl),
            Op::Swr => store(Kind::Swr),
            Op::Sc if behaviour.sc_is_plain_store => store(Kind::Sw),
            Op::Sc => micro(Kind::Sc, rt, rs, behaviour.sc_always_succeeds.into(), offset),
            Op::Lwc1 => micro(Kind::Lw, single(ft), rs, ZERO, offset),
            Op::Swc1 => micro(Kind::Sw, single(ft), rs, ZERO, offset),
            Op::Ldc1 => pair_access(Kind::LoadPair),
            Op::Sdc1 => pair_access(Kind::StorePair),
            Op::Lwxc1 => indexed(Kind::LoadIndexed, single(fd), !0),
            Op::Ldxc1 => indexed(Kind::LoadPairIndexed, pair(fd), !0),
            Op::Luxc1 => indexed(Kind::LoadPairIndexed, pair(fd), !7),
            Op::Swxc1 => indexed(Kind::StoreIndexed, single(fs), !0),
            Op::Sdxc1 => indexed(Kind::StorePairIndexed, pair(fs), !0),
            Op::Suxc1 => indexed(Kind::StorePairIndexed, pair(fs), !7),

            Op::Nop | Op::Ssnop | Op::Ehb | Op::Pause | Op::Sync | Op::Syscall => NOP,
            Op::Pref | Op::Prefx | Op::Cache | Op::Synci => NOP,
            Op::Break | Op::Sdbbp => micro(Kind::TrapIf, EQUAL, ZERO, ZERO, 0),
            Op::Tge => trap(GREATER | EQUAL),
            Op::Tgeu => trap(GREATER | EQUAL | UNSIGNED),
            Op::Tlt => trap(LESS),
            Op::Tltu => trap(LESS | UNSIGNED),
            Op::Teq => trap(EQUAL),
            Op::Tne => trap(LESS | GREATER),
            Op::Tgei => trap_immediate(GREATER | EQUAL),
            Op::Tgeiu => trap_immediate(GREATER | EQUAL | UNSIGNED),
            Op::Tlti => trap_immediate(LESS),
            Op::Tltiu => trap_immediate(LESS | UNSIGNED),
            Op::Teqi => trap_immediate(EQUAL),
            Op::Tnei => trap_immediate(LESS | GREATER),
            // These read the CPU's number, the step for `synci`, the cycles per tick of the counter, and the thread
            // pointer.
            Op::Rdhwr if instruction.rd().number() == 0 => constant(to_rt, 0),
            Op::Rdhwr if instruction.rd().number() == 1 => constant(to_rt, 32),
            Op::Rdhwr if instruction.rd().number() == 3 => constant(to_rt, 1),
            Op::Rdhwr if instruction.rd().number() == 29 => copy(to_rt, THREAD_POINTER),
            Op::Rdhwr | Op::Mfc0 | Op::Mtc0 | Op::Eret | Op::Rfe => MicroOp { kind: Kind::Privileged, ..NOP },
            Op::Cfc0 | Op::Ctc0 | Op::Tlbr | Op::Tlbwi | Op::Tlbwr | Op::Tlbp => {
                MicroOp { kind: Kind::Privileged, ..NOP }
            }

            Op::Mfc1 => copy(to_rt, single(fs)),
            Op::Mfhc1 => copy(to_rt, single(fs.odd())),
            Op::Mtc1 => copy(single(fs), rt),
            Op::Mthc1 => copy(single(fs.odd()), rt),
            Op::Cfc1 => micro(Kind::Cfc1, to_rt, ZERO, ZERO, fs.number().into()),
            Op::Ctc1 => micro(Kind::Ctc1, DISCARD, rt, ZERO, fs.number().into()),
            Op::MovS => copy(single(fd), single(fs)),
            Op::NegS => micro(Kind::Xori, single(fd), single(fs), ZERO, SIGN),
            Op::AbsS => micro(Kind::Andi, single(fd), single(fs), ZERO, !SIGN),
            Op::MovzS => move_single(Kind::Movz, rt),
            Op::MovnS => move_single(Kind::Movn, rt),
            Op::MovfS => move_single(Kind::Movz, condition),
            Op::MovtS => move_single(Kind::Movn, condition),
            Op::MovD => move_pair(Kind::MovzPair, ZERO),
            Op::MovzD => move_pair(Kind::MovzPair, rt),
            Op::MovnD => move_pair(Kind::MovnPair, rt),
            Op::MovfD => move_pair(Kind::MovzPair, condition),
            Op::MovtD => move_pair(Kind::MovnPair, condition),

            Op::AddS | Op::AddD => float(Operation::Add),
            Op::SubS | Op::SubD => float(Operation::Subtract),
            Op::MulS | Op::MulD => float(Operation::Multiply),
            Op::DivS | Op::DivD => float(Operation::Divide),
            Op::SqrtS | Op::SqrtD => float(Operation::SquareRoot),
            Op::RecipS | Op::RecipD => float(Operation::Reciprocal),
            Op::RsqrtS | Op::RsqrtD => float(Operation::ReciprocalRoot),
            Op::MaddS | Op::MaddD => float(Operation::MultiplyAdd),
            Op::MsubS | Op::MsubD => float(Operation::MultiplySubtract),
            Op::NmaddS | Op::NmaddD => float(Operation::NegatedMultiplyAdd),
            Op::NmsubS | Op::NmsubD => float(Operation::NegatedMultiplySubtract),
            Op::NegD => float(Operation::Negate),
            Op::AbsD => float(Operation::Absolute),
            Op::CvtSD | Op::CvtDS => float(Operation::Convert),
            Op::CvtSW | Op::CvtSL | Op::CvtDW | Op::CvtDL => float(Operation::FromInteger),
            Op::RoundWS | Op::RoundWD | Op::RoundLS | Op::RoundLD => to_integer(Rounding::Nearest),
            Op::CeilWS | Op::CeilWD | Op::CeilLS | Op::CeilLD => to_integer(Rounding::Up),
            Op::FloorWS | Op::FloorWD | Op::FloorLS | Op::FloorLD => to_integer(Rounding::Down),
            Op::TruncWS | Op::TruncWD | Op::TruncLS | Op::TruncLD => to_integer(Rounding::TowardZero),
            Op::CvtWS | Op::CvtWD | Op::CvtLS | Op::CvtLD if behaviour.conversions_truncate => {
                to_integer(Rounding::TowardZero)
            }
            Op::CvtWS | Op::CvtWD | Op::CvtLS | Op::CvtLD => {
                self.lower_float(instruction, Operation::ToInteger, FloatOp::CURRENT_ROUNDING)
            }
            Op::CFS
            | Op::CFD
            | Op::CUnS
            | Op::CUnD
            | Op::CEqS
            | Op::CEqD
            | Op::CUeqS
            | Op::CUeqD
            | Op::COltS
            | Op::COltD
            | Op::CUltS
            | Op::CUltD
            | Op::COleS
            | Op::COleD
            | Op::CUleS
            | Op::CUleD
            | Op::CSfS
            | Op::CSfD
            | Op::CNgleS
            | Op::CNgleD
            | Op::CSeqS
            | Op::CSeqD
            | Op::CNglS
            | Op::CNglD
            | Op::CLtS
            | Op::CLtD
            | Op::CNgeS
            | Op::CNgeD
            | Op::CLeS
            | Op::CLeD
            | Op::CNgtS
            | Op::CNgtD => self.lower_float(instruction, Operation::Compare, instruction.op.compare_condition()),
        }
    }

    /// Lowers a floating-point computation. The instruction table tells how wide each operand is.
    fn lower_float(self, instruction: Instruction, operation: Operation, mut detail: u8) -> MicroOp {
        let is_wide = |position: usize| matches!(instruction.op.operands()[position], Operand::Double(..));
        let (wide_result, wide_source) = (is_wide(0), is_wide(1));
        let slot = |register, wide| if wide { pair(register) } else { single(register) };
        if operation.has_addend() {
            detail = slot(instruction.fr(), wide_source);
        }
        let d = if operation == Operation::Compare {
            FIRST_CONDITION + instruction.condition()
        } else {
            slot(instruction.fd(), wide_result)
        };
        let float = FloatOp {
            operation,
            wide_source,
            wide_result,
            unit: self.behaviour.float_unit,
            is_cast: matches!(instruction.op, Op::CvtWS | Op::CvtWD),
            detail,
        };
        micro(Kind::Float, d, slot(instruction.fs(), wide_source), slot(instruction.ft(), wide_source), float.pack())
    }
}
