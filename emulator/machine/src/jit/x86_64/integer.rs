//! Instructions that are no branch: the choice among them, and those that compute with integers.

use super::emitter::Emitter;
use super::operands::Arithmetic::{self, Add, And, Or, Subtract, Xor};
use super::operands::Operand::{self, Constant, Memory, Register};
use super::operands::{Comparison, Condition, Flags, home};
use super::{EAX, ECX, EDX, Host};
use crate::cpu::{DISCARD, FIRST_FLOAT, HI, LO, SP, Slot, ZERO};
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::jit::registers::{LONG_BLOCK, make_way};
use crate::semantics::{Kind, MicroOp, kinds, test, written_by};

impl Emitter<'_> {
    /// Translates the block's instruction at `index`.
    pub fn instruction(&mut self, index: u32) {
        let place = (self.version().shape.first_op + index) as usize;
        let (original, instruction) = (self.job.graph.ops[place], self.job.graph.instructions[place].1);
        let op = self.plans[self.at.node].ops[index as usize];
        self.at.restart = index as u16;
        self.check(index);
        self.find_register_for_result(index as usize);
        let (plain, start) = (op.plain(), self.offset());
        let copy = self.operation(plain, index);
        self.at.unfilled = None;
        self.alignments.follow(original);
        let writes = instruction.writes().0;
        if let Some(flags) = self.flags.as_mut().filter(|flags| flags.start < start && writes >> flags.slot & 1 != 0) {
            flags.slot = ZERO;
        }
        self.note_comparison(plain, writes | u128::from(written_by(instruction, original)));
        if (FIRST_FLOAT..HI).contains(&original.d) {
            self.copies.follow(written_by(instruction, original), copy);
        }
        if plain != op {
            self.note_stack_depth();
        }
        self.check_stack_pointer(index);
        self.fetch(index);
    }

    /// Forgets the comparisons that `op` has outdated, and remembers its own if it is one.
    fn note_comparison(&mut self, op: MicroOp, writes: u128) {
        self.comparisons.retain(|comparison| !comparison.involves(writes));
        let has_constant = matches!(op.kind, Kind::Slti | Kind::Sltiu);
        let (right, constant) = if has_constant { (ZERO, op.immediate as i32) } else { (op.t, 0) };
        if (has_constant || matches!(op.kind, Kind::Slt | Kind::Sltu)) && ![op.s, right, DISCARD].contains(&op.d) {
            let condition = less_than(matches!(op.kind, Kind::Slt | Kind::Slti));
            self.comparisons.push(Comparison { result: op.d, condition, left: op.s, right, constant });
        }
    }

    /// A long block moves values in and out of host registers as it goes.
    fn find_register_for_result(&mut self, index: usize) {
        let (shape, mut map) = (&self.version().shape, self.at.recovery.map);
        if shape.length < LONG_BLOCK || index >= shape.jump_index as usize {
            return;
        }
        let usage = &self.plans[self.at.node].usage;
        let Some((place, result)) = make_way(map, &usage[index..]) else { return };
        if usage[index].reads >> result & 1 == 0 {
            let dead_before = index.checked_sub(1).map_or(0, |before| usage[before].dead);
            self.hand_over(place, result, dead_before >> map[place] & 1 != 0);
        } else {
            map[place] = result;
            self.remap(map);
        }
    }

    /// Emits an operation, and returns the vector register in which it leaves a floating-point result, if any.
    fn operation(&mut self, op: MicroOp, index: u32) -> Option<super::float::FloatCopy> {
        use Kind::*;
        match op.kind {
            Float => return self.float(op, index),
            MovzPair | MovnPair => return self.move_pair(op),
            Lb | Lbu | Lh | Lhu | Lw | Ll | LoadPair | LoadIndexed | LoadPairIndexed => return self.load(op, index),
            Sb | Sh | Sw | StorePair | StoreIndexed | StorePairIndexed | PushLink => self.store(op, index),
            Lwl | Lwr | Swl | Swr => self.access_part_of_word(op, index),
            Sc => self.store_conditionally(op, index),
            Mult | Multu | Madd | Maddu | Msub | Msubu => {
                self.multiply(op, self.plans[self.at.node].usage[index as usize].dead)
            }
            MulAndMult => {
                self.multiply(MicroOp { kind: Mult, ..op }, 0);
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

    /// Emits an operation that only writes its destination.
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
            Kind::Addu if immediate != 0 => {
                let (base, index, work) = (self.in_register(s, EAX), self.in_register(t, ECX), work_register(d));
                let start = self.offset();
                self.add_registers(work, base, index, immediate as u8);
                self.keep_flags_from(start);
                self.copy(d, Register(work));
            }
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
            Kind::Slt | Kind::Sltu => self.set_if_less(op.kind == Kind::Slt, op.d, s, t),
            Kind::Slti | Kind::Sltiu => self.set_if_less(op.kind == Kind::Slti, op.d, s, Constant(immediate)),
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
            Kind::Seb | Kind::Seh => {
                let (source, work) = (self.in_register(s, EAX), work_register(d));
                match op.kind == Kind::Seb {
                    true => asm!(self; movsx Rd(work), Rb(source)),
                    false => asm!(self; movsx Rd(work), Rw(source)),
                }
                self.copy(d, Register(work));
            }
            Kind::Wsbh => self.in_place(d, s, |it, work| asm!(it; bswap Rd(work); ror Rd(work), 16)),
            Kind::Movz | Kind::Movn => {
                let source = self.in_register(s, ECX);
                let if_zero = self.test_zero(op.t);
                let (condition, start) =
                    (if op.kind == Kind::Movz { if_zero } else { if_zero.negated() }, self.offset());
                self.in_place(d, d, |it, work| it.move_if(condition, work, source));
                self.keep_flags_from(start);
            }
            Kind::Mul => {
                let (s, t) = if d == t { (t, s) } else { (s, t) };
                let factor = self.in_register(t, ECX);
                self.in_place(d, s, |it, work| asm!(it; imul Rd(work), Rd(factor)));
            }
            kinds!(trapping, products, pair_moves, loads, stores, stack_writes, branches, jumps, fallbacks) => {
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
        // These additions leave the flags alone, which a branch may yet use.
        let (start, is_lea) =
            (self.offset(), matches!((arithmetic, s, t), (Add, Register(_), Register(_) | Constant(_))));
        match (arithmetic, s, t) {
            (Add | Subtract | Or | Xor, _, Constant(0)) => return self.copy(d, s),
            (Add, Constant(0), _) => return self.copy(d, t),
            (Subtract, Constant(0), _) => return self.in_place(d, t, |it, work| asm!(it; neg Rd(work))),
            _ if d == s && !(is_lea && self.live_flags().is_some()) => return self.apply(arithmetic, d, t),
            (Add, Register(s), Register(t)) => self.add_registers(work, s, t, 0),
            (Add, Register(s), Constant(value)) => self.add_constant(work, s, value),
            (And, Register(s), Constant(0xff)) => asm!(self; movzx Rd(work), Rb(s)),
            _ => {
                self.copy(Register(work), s);
                self.apply(arithmetic, Register(work), t);
            }
        }
        if is_lea {
            self.keep_flags_from(start);
        }
        self.copy(d, Register(work));
    }

    fn set_if_less(&mut self, signed: bool, slot: Slot, s: Operand, t: Operand) {
        let (d, start) = (self.operand(slot), self.offset());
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
        self.flags = Some(Flags { slot, condition: less_than(signed), start, end: self.offset() });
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

    /// Emits a multiplication into HI and LO. It need not write the slots that are `dead` afterwards.
    fn multiply(&mut self, op: MicroOp, dead: u128) {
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
            if dead >> LO & 1 == 0 {
                self.copy(low, Register(EAX));
            }
            if dead >> HI & 1 == 0 {
                asm!(self; shr rax, 32);
                self.copy(high, Register(EAX));
            }
            return;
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

    /// Emits a call of `execute_fallback`.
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

    /// Tracks the lowest `$sp`, as `Cpu::set_stack_pointer` does.
    fn note_stack_depth(&mut self) {
        debug_assert_eq!(self.operand(SP), Register(super::MAPPED[0]));
        let (lowest, floor) = (field!(state.cpu.stack.lowest), field!(state.cpu.stack.floor));
        let (deeper, back) =
            self.detour(move |it| asm!(it; cmp ebp, [rbx + floor]; jb >other; mov [rbx + lowest], ebp; other:));
        asm!(self; cmp ebp, [rbx + lowest]; jb =>deeper; =>back);
    }
}

fn less_than(is_signed: bool) -> Condition {
    Condition(if is_signed { test::LESS } else { test::LESS | test::UNSIGNED })
}

pub(super) fn work_register(destination: Operand) -> Host {
    if let Register(host) = destination { host } else { EAX }
}
