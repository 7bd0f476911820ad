//! Instructions that are no branch: the choice among them, and those that compute with integers.

use super::emitter::Emitter;
use super::operands::Arithmetic::{self, Add, And, Or, Subtract, Xor};
use super::operands::Operand::{self, Constant, Memory, Register};
use super::operands::{Condition, home};
use super::{EAX, ECX, EDX, Host};
use crate::cpu::{DISCARD, FIRST_FLOAT, HI, LO, SP, Slot};
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::semantics::{Kind, MicroOp, kinds, written_by};

impl Emitter<'_> {
    /// The block's instruction at `index`.
    pub fn instruction(&mut self, index: u32) {
        let place = (self.version().shape.first_op + index) as usize;
        let (op, instruction) = (self.job.graph.ops[place], self.job.graph.instructions[place].1);
        let plain = op.plain();
        let copy = self.operation(plain, index);
        self.alignments.follow(plain);
        if (FIRST_FLOAT..HI).contains(&op.d) {
            self.copies.follow(written_by(instruction, op), copy);
        }
        if plain != op {
            self.note_stack_depth();
        }
        self.fetch(index);
    }

    /// Gives the vector register that it leaves a floating-point result in, if any.
    fn operation(&mut self, op: MicroOp, index: u32) -> Option<super::float::FloatCopy> {
        use Kind::*;
        match op.kind {
            Float => return self.float(op, index),
            MovzPair | MovnPair => return self.move_pair(op),
            Lb | Lbu | Lh | Lhu | Lw | Ll | LoadPair | LoadIndexed | LoadPairIndexed => return self.load(op, index),
            Sb | Sh | Sw | StorePair | StoreIndexed | StorePairIndexed | PushLink => self.store(op, index),
            Lwl | Lwr | Swl | Swr => self.access_part_of_word(op, index),
            Sc => self.store_conditionally(op, index),
            Mult | Multu | Madd | Maddu | Msub | Msubu => self.multiply(op),
            MulAndMult => {
                self.multiply(MicroOp { kind: Mult, ..op });
                self.copy(self.operand(op.d), self.operand(LO));
            }
            Div | Divu => self.divide(op),
            Kind::Add | Addi | Sub => self.add_or_trap(op),
            TrapIf => {
                let right = if op.immediate == 0 { self.operand(op.t) } else { Constant(op.immediate as i32) };
                self.compare(self.operand(op.s), right);
                let trap = self.give_up();
                self.jump_if(Condition(op.d), trap);
            }
            Cfc1 | Ctc1 => self.execute_in_rust(op),
            Privileged => self.leave(Progress::Inside(self.at.restart)),
            kinds!(computations) if op.d == DISCARD => {}
            kinds!(computations) => self.compute(op),
            kinds!(stack_writes, branches, jumps) => unreachable!("{:?} is no plain operation", op.kind),
        }
        None
    }

    /// The operations that only write their destination.
    fn compute(&mut self, op: MicroOp) {
        let ([d, s, t], immediate) = ([op.d, op.s, op.t].map(|slot| self.operand(slot)), op.immediate as i32);
        macro_rules! shift {
            ($op:ident) => {
                self.in_place(d, s, |it, work| asm!(it; $op Rd(work), immediate as i8))
            };
            ($op:ident by register) => {{
                self.copy(Register(ECX), t);
                self.in_place(d, s, |it, work| asm!(it; $op Rd(work), cl))
            }};
        }
        match op.kind {
            Kind::Addu => self.binary(Add, d, s, t),
            Kind::Addiu => self.binary(Add, d, s, Constant(immediate)),
            Kind::Subu => self.binary(Subtract, d, s, t),
            Kind::And => self.binary(And, d, s, t),
            Kind::Andi => self.binary(And, d, s, Constant(immediate)),
            Kind::Or => self.binary(Or, d, s, t),
            Kind::Ori => self.binary(Or, d, s, Constant(immediate)),
            Kind::Xor => self.binary(Xor, d, s, t),
            Kind::Xori => self.binary(Xor, d, s, Constant(immediate)),
            Kind::Nor => {
                let work = work_register(d);
                self.binary(Or, Register(work), s, t);
                asm!(self; not Rd(work));
                self.copy(d, Register(work));
            }
            Kind::Slt | Kind::Sltu => self.set_if_less(op.kind == Kind::Slt, d, s, t),
            Kind::Slti | Kind::Sltiu => self.set_if_less(op.kind == Kind::Slti, d, s, Constant(immediate)),
            Kind::Sll => shift!(shl),
            Kind::Srl => shift!(shr),
            Kind::Sra => shift!(sar),
            Kind::Rotr => shift!(ror),
            Kind::Sllv => shift!(shl by register),
            Kind::Srlv => shift!(shr by register),
            Kind::Srav => shift!(sar by register),
            Kind::Rotrv => shift!(ror by register),
            Kind::Clz | Kind::Clo => self.in_place(d, s, |it, work| {
                if op.kind == Kind::Clo {
                    asm!(it; not Rd(work));
                }
                asm!(it; mov ecx, 63; bsr Rd(work), Rd(work); cmovz Rd(work), ecx; xor Rd(work), 31);
            }),
            Kind::Ext => self.in_place(d, s, |it, work| {
                asm!(it; shr Rd(work), op.t as i8);
                it.apply(And, Register(work), Constant(immediate));
            }),
            Kind::Ins => {
                self.copy(Register(ECX), s);
                asm!(self; shl ecx, op.t as i8; and ecx, immediate);
                self.in_place(d, d, |it, work| asm!(it; and Rd(work), !immediate; or Rd(work), ecx));
            }
            Kind::Seb => self.in_place(d, s, |it, work| asm!(it; movsx Rd(work), Rb(work))),
            Kind::Seh => self.in_place(d, s, |it, work| asm!(it; movsx Rd(work), Rw(work))),
            Kind::Wsbh => self.in_place(d, s, |it, work| asm!(it; bswap Rd(work); ror Rd(work), 16)),
            Kind::Movz | Kind::Movn => {
                let source = self.in_register(s, ECX);
                self.compare(t, Constant(0));
                self.in_place(d, d, |it, work| match op.kind == Kind::Movz {
                    true => asm!(it; cmovz Rd(work), Rd(source)),
                    false => asm!(it; cmovnz Rd(work), Rd(source)),
                });
            }
            Kind::Mul => {
                let (s, t) = if d == t { (t, s) } else { (s, t) };
                let factor = self.in_register(t, ECX);
                self.in_place(d, s, |it, work| asm!(it; imul Rd(work), Rd(factor)));
            }
            kinds!(trapping, products, pair_moves, loads, stores, stack_writes, branches, jumps, rarities) => {
                unreachable!("{:?} has a translation of its own", op.kind)
            }
        }
    }

    /// Lets `change` turn the value of `source` into that of `destination`, in a register.
    fn in_place(&mut self, destination: Operand, source: Operand, change: impl FnOnce(&mut Self, Host)) {
        let work = work_register(destination);
        self.copy(Register(work), source);
        change(self, work);
        self.copy(destination, Register(work));
    }

    fn binary(&mut self, arithmetic: Arithmetic, d: Operand, s: Operand, t: Operand) {
        let swaps = arithmetic != Subtract && (d == t || matches!(s, Constant(_)) && !matches!(t, Constant(_)));
        let (s, t) = if swaps { (t, s) } else { (s, t) };
        let work = if d == t && d != s { EAX } else { work_register(d) };
        match (arithmetic, s, t) {
            (Add | Subtract | Or | Xor, _, Constant(0)) => return self.copy(d, s),
            (Add, Constant(0), _) => return self.copy(d, t),
            (Subtract, Constant(0), _) => return self.in_place(d, t, |it, work| asm!(it; neg Rd(work))),
            _ if d == s => return self.apply(arithmetic, d, t),
            (Add, Register(s), Register(t)) => asm!(self; lea Rd(work), [Rq(s) + Rq(t)]),
            (Add, Register(s), Constant(small @ -128..128)) => asm!(self; lea Rd(work), [BYTE Rq(s) + small as i8]),
            (Add, Register(s), Constant(value)) => asm!(self; lea Rd(work), [Rq(s) + value]),
            (And, Register(s), Constant(0xff)) => asm!(self; movzx Rd(work), Rb(s)),
            _ => {
                self.copy(Register(work), s);
                self.apply(arithmetic, Register(work), t);
            }
        }
        self.copy(d, Register(work));
    }

    fn set_if_less(&mut self, signed: bool, d: Operand, s: Operand, t: Operand) {
        let result = match d {
            Register(host) if d != s && d != t => host,
            _ => ECX,
        };
        asm!(self; xor Rd(result), Rd(result));
        self.compare(s, t);
        if signed {
            asm!(self; setl Rb(result));
        } else {
            asm!(self; setb Rb(result));
        }
        self.copy(d, Register(result));
    }

    fn add_or_trap(&mut self, op: MicroOp) {
        let right = if op.kind == Kind::Addi { Constant(op.immediate as i32) } else { self.operand(op.t) };
        self.copy(Register(EAX), self.operand(op.s));
        self.apply(if op.kind == Kind::Sub { Subtract } else { Add }, Register(EAX), right);
        let overflow = self.give_up();
        asm!(self; jo =>overflow);
        self.copy(self.operand(op.d), Register(EAX));
    }

    fn multiply(&mut self, op: MicroOp) {
        for (scratch, slot) in [(EAX, op.s), (ECX, op.t)] {
            match self.operand(slot) {
                Register(host) if matches!(op.kind, Kind::Mult | Kind::Madd | Kind::Msub) => {
                    asm!(self; movsxd Rq(scratch), Rd(host));
                }
                Memory(place) if matches!(op.kind, Kind::Mult | Kind::Madd | Kind::Msub) => {
                    asm!(self; movsxd Rq(scratch), DWORD [rbx + place]);
                }
                operand => self.copy(Register(scratch), operand),
            }
        }
        asm!(self; imul rax, rcx);
        let (low, high) = (self.operand(LO), self.operand(HI));
        if matches!(op.kind, Kind::Msub | Kind::Msubu) {
            asm!(self; neg rax);
        }
        if matches!(op.kind, Kind::Mult | Kind::Multu) {
            self.copy(low, Register(EAX));
            asm!(self; shr rax, 32);
            return self.copy(high, Register(EAX));
        }
        asm!(self; mov rcx, rax; shr rcx, 32);
        self.apply(Add, low, Register(EAX));
        match high {
            Register(host) => asm!(self; adc Rd(host), ecx),
            _ => asm!(self; adc [rbx + home(HI)], ecx),
        }
    }

    /// The host faults on a division by zero, and on one of the least integer by -1.
    fn divide(&mut self, op: MicroOp) {
        let (special, back) = self.detour(move |emitter| emitter.execute_in_rust(op));
        let divisor = self.in_register(self.operand(op.t), ECX);
        if op.kind == Kind::Div {
            asm!(self; lea eax, [Rq(divisor) + 1]; cmp eax, 1; jbe =>special);
            self.copy(Register(EAX), self.operand(op.s));
            asm!(self; cdq; idiv Rd(divisor));
        } else {
            asm!(self; test Rd(divisor), Rd(divisor); jz =>special);
            self.copy(Register(EAX), self.operand(op.s));
            asm!(self; xor edx, edx; div Rd(divisor));
        }
        self.copy(self.operand(LO), Register(EAX));
        self.copy(self.operand(HI), Register(EDX));
        asm!(self; =>back);
    }

    /// For the operations of `execute_rarity`.
    pub fn execute_in_rust(&mut self, op: MicroOp) {
        let results: &[Slot] = if matches!(op.kind, Kind::Div | Kind::Divu) { &[HI, LO] } else { &[op.d] };
        for slot in [op.s, op.t] {
            if let value @ Register(_) = self.operand(slot) {
                self.copy(Memory(home(slot)), value);
            }
        }
        asm!(self; mov rax, QWORD op.to_bits() as i64);
        self.call_routine(self.job.routines.execute);
        let failed = self.give_up();
        asm!(self; jz =>failed);
        results.iter().for_each(|&slot| self.copy(self.operand(slot), Memory(home(slot))));
    }

    /// As `Cpu::set_stack_pointer`.
    fn note_stack_depth(&mut self) {
        debug_assert_eq!(self.operand(SP), Register(super::MAPPED[0]));
        let (lowest, floor) = (field!(state.cpu.stack.lowest), field!(state.cpu.stack.floor));
        let (deeper, back) =
            self.detour(move |it| asm!(it; cmp ebp, [rbx + floor]; jb >other; mov [rbx + lowest], ebp; other:));
        asm!(self; cmp ebp, [rbx + lowest]; jb =>deeper; =>back);
    }
}

pub(super) fn work_register(destination: Operand) -> Host {
    if let Register(host) = destination { host } else { EAX }
}
