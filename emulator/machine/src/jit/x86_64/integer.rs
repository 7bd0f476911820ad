//! Instructions that are no branch: the choice among them, and those that compute with integers.

use dynasmrt::DynasmApi;

use super::allocation::{place_of, scratch_of};
use super::definitions::Comparison;
use super::emitter::Emitter;
use super::float::FloatCopy;
use super::operands::Arithmetic::{self, Add, AddWithCarry, And, Or, Subtract, SubtractWithBorrow, Xor};
use super::operands::Operand::{self, Constant, Memory, Register};
use super::operands::{Condition, Flags, home};
use super::{EAX, ECX, EDX, Host, has_bmi2};
use crate::cpu::{DISCARD, FIRST_FLOAT, HI, LO, SP, Slot};
use crate::jit::code::Progress;
use crate::jit::context::field;
use crate::jit::deferred::can_be_deferred;
use crate::jit::usage::{Slots, Usage, bit, cannot_fail, members};
use crate::semantics::{Kind, MicroOp, kinds, written_by};

impl Emitter<'_> {
    /// Translates the block's instruction at `index`.
    pub fn instruction(&mut self, index: u32) {
        let place = (self.version().shape.first_op + index) as usize;
        let (original, instruction) = (self.job.graph.ops[place], self.job.graph.instructions[place].1);
        let op = self.plans[self.at.node].ops[index as usize];
        (self.at.restart, self.lookahead) = (index as u16, (self.at.node, index as usize));
        self.check(index);
        let copy = self.perform(op, index);
        self.alignments.follow(original);
        if (FIRST_FLOAT..HI).contains(&original.d) {
            self.copies.follow(written_by(instruction, original), copy);
        }
        if op.plain() != op {
            self.note_stack_depth();
        }
        self.check_stack_pointer(index);
        self.fetch(index);
    }

    /// Defers the operation that comes next, or else finds registers for it and emits it.
    pub fn perform(&mut self, op: MicroOp, index: u32) -> Option<FloatCopy> {
        if matches!(op.kind, kinds!(computations)) && op.d == DISCARD {
            return None;
        }
        let (Usage { reads, writes, dead }, reserved) = (self.ahead()[0], self.at.reserved);
        let is_common = cannot_fail(op) || matches!(op.kind, kinds!(simple_accesses, trapping));
        let (op, mut operands) = if is_common { self.fold(op, reads) } else { (op.plain(), reads | writes) };
        self.reserve(if is_common { scratch_of(op) } else { scratch_of(op) | place_of(ECX) });
        self.materialize_operands(operands);
        self.prepare_to_write(writes, dead);
        if can_be_deferred(op) {
            self.forget(dead & !bit(op.d));
            self.defer(op);
            return None;
        }
        if is_common {
            operands |= if op.kind == Kind::Addu && op.immediate != 0 { bit(op.t) } else { 0 };
            operands |= self.carry_in(op.t).filter(|_| op.kind == Kind::Addu).map_or(0, |carry| carry.slots());
            self.allocate_operands(op, operands);
            if self.needs_two_registers(op) {
                self.reserve(place_of(ECX));
            }
            // The scratch register of a product is free again by the time that the results are written.
            self.at.reserved &= if op.kind == Kind::Mult { !place_of(ECX) | reserved } else { !0 };
            let condition = if matches!(op.kind, Kind::Movz | Kind::Movn) { bit(op.t) } else { 0 };
            self.allocate_results(op, operands | condition);
        }
        let copy = self.operation(op, index);
        (self.at.unfilled, self.at.lingering, self.at.reserved) = (None, None, reserved);
        self.at.dirty |= writes;
        self.forget(writes | dead);
        copy
    }

    /// Returns whether `eax` is not enough for the operands that have no register.
    pub fn needs_two_registers(&self, op: MicroOp) -> bool {
        use Kind::*;
        let is_outside = |slot: Slot| !matches!(self.source(slot), Register(_));
        match op.kind {
            Multu | Maddu | Msubu => is_outside(op.s) && is_outside(op.t),
            Sllv | Srlv | Srav => matches!(self.source(op.s), Constant(_)) && is_outside(op.t),
            Sb | Sh | Sw => is_outside(op.s) && matches!(self.source(op.d), Memory(_)),
            _ => false,
        }
    }

    /// Emits an operation, and returns the vector register in which it leaves a floating-point result, if any.
    fn operation(&mut self, op: MicroOp, index: u32) -> Option<FloatCopy> {
        use Kind::*;
        match op.kind {
            Float => return self.float(op, index),
            MovzPair | MovnPair => return self.move_pair(op),
            Lb | Lbu | Lh | Lhu | Lw | Ll | LoadPair | LoadIndexed | LoadPairIndexed => return self.load(op, index),
            Sb | Sh | Sw | StorePair | StoreIndexed | StorePairIndexed | PushLink => self.store(op, index),
            Lwl | Lwr | Swl | Swr => self.access_part_of_word(op, index),
            Sc => self.store_conditionally(op, index),
            Mult | Multu | Madd | Maddu | Msub | Msubu => self.multiply(op, self.ahead()[0].dead),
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
            kinds!(computations) => self.compute(op, self.operand(op.d)),
            kinds!(stack_writes, branches, jumps) => unreachable!("{:?} is no plain operation", op.kind),
        }
        None
    }

    /// Emits an operation that only writes its destination, and puts the result in `d`.
    pub fn compute(&mut self, op: MicroOp, d: Operand) {
        let ([s, t], immediate) = ([op.s, op.t].map(|slot| self.source(slot)), op.immediate as i32);
        // These are the host's numbers for its rotation and its shifts.
        let (rotate, left, right, arithmetic) = (1, 4, 5, 7);
        match op.kind {
            Kind::Addu if immediate != 0 => self.add_shifted(d, s, t, immediate as u8),
            Kind::Addu if let Some(carry) = self.carry_in(op.t) => {
                self.make_comparison(carry);
                self.copy(d, s);
                self.apply(AddWithCarry, d, Constant(0));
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
            Kind::Slt | Kind::Sltu | Kind::Slti | Kind::Sltiu => {
                let condition = self.set_if(self.comparison_in(op), d);
                self.flags = Some(Flags { slot: op.d, condition, end: self.offset() });
            }
            Kind::Sll if d != s && (1..=3).contains(&immediate) => self.add_shifted(d, Constant(0), s, immediate as u8),
            Kind::Sll => self.shift(left, d, s, immediate as u8),
            Kind::Srl => self.shift(right, d, s, immediate as u8),
            Kind::Sra => self.shift(arithmetic, d, s, immediate as u8),
            Kind::Rotr if d != s && has_bmi2() => self.encode_bmi2([0x03, 0x03, 0xf0], d, s, Err(immediate as u8)),
            Kind::Rotr => self.shift(rotate, d, s, immediate as u8),
            Kind::Sllv => self.shift_by_register(left, Some(0x01), d, s, t),
            Kind::Srlv => self.shift_by_register(right, Some(0x03), d, s, t),
            Kind::Srav => self.shift_by_register(arithmetic, Some(0x02), d, s, t),
            Kind::Rotrv => self.shift_by_register(rotate, None, d, s, t),
            Kind::Clz | Kind::Clo => self.in_place(d, s, &|it, work| {
                if op.kind == Kind::Clo {
                    asm!(it; not Rd(work));
                }
                asm!(it; mov ecx, 63; bsr Rd(work), Rd(work); cmovz Rd(work), ecx; xor Rd(work), 31);
            }),
            Kind::Ext => {
                let work = Register(work_register(d));
                if op.t != 0 {
                    self.shift(right, work, s, op.t);
                }
                self.binary(And, work, if op.t == 0 { s } else { work }, Constant(immediate));
                self.copy(d, work);
            }
            Kind::Ins if s == Constant(0) => self.apply(And, d, Constant(!immediate)),
            Kind::Ins => {
                self.shift(left, Register(EAX), s, op.t);
                self.apply(And, Register(EAX), Constant(immediate));
                self.apply(And, d, Constant(!immediate));
                self.apply(Or, d, Register(EAX));
            }
            Kind::Seb | Kind::Seh => {
                let (source, work) = (self.in_register(s, EAX), work_register(d));
                match op.kind == Kind::Seb {
                    true => asm!(self; movsx Rd(work), Rb(source)),
                    false => asm!(self; movsx Rd(work), Rw(source)),
                }
                self.copy(d, Register(work));
            }
            Kind::Wsbh => self.in_place(d, s, &|it, work| asm!(it; bswap Rd(work); ror Rd(work), 16)),
            Kind::Movz | Kind::Movn => {
                let if_nonzero = self.test_nonzero(op.t);
                self.move_if(if op.kind == Kind::Movn { if_nonzero } else { if_nonzero.negated() }, d, s);
            }
            Kind::Mul => match if d == t || matches!(s, Constant(_)) { (t, s) } else { (s, t) } {
                (Constant(left), Constant(right)) => self.copy(d, Constant(left.wrapping_mul(right))),
                (Constant(factor), other) | (other, Constant(factor)) => {
                    self.encode(&[0x69], work_register(d), other);
                    self.code.push_i32(factor);
                    self.copy(d, Register(work_register(d)));
                }
                (s, t) => self.in_place(d, s, &|it, work| it.encode(&[0x0f, 0xaf], work, t)),
            },
            kinds!(trapping, products, pair_moves, loads, stores, stack_writes, branches, jumps, fallbacks) => {
                unreachable!("{:?} has a translation of its own", op.kind)
            }
        }
    }

    /// Lets `change` turn the value of `source` into that of `destination`, in a register.
    fn in_place(&mut self, destination: Operand, source: Operand, change: &dyn Fn(&mut Self, Host)) {
        let work = work_register(destination);
        self.copy(Register(work), source);
        change(self, work);
        self.copy(destination, Register(work));
    }

    fn shift(&mut self, number: u8, d: Operand, s: Operand, count: u8) {
        self.in_place(d, s, &|it, work| {
            it.encode(&[0xc1], number, Register(work));
            it.code.push(count);
        });
    }

    /// Emits a shift or a rotation. BMI2 has one with this `prefix` that takes its count from any register.
    fn shift_by_register(&mut self, number: u8, prefix: Option<u8>, d: Operand, s: Operand, count: Operand) {
        match (prefix.filter(|_| has_bmi2()), s, count) {
            (_, _, Constant(count)) => self.shift(number, d, s, count as u8 % 32),
            (Some(prefix), ..) => {
                let count = self.in_register(count, if matches!(s, Constant(_)) { ECX } else { EAX });
                self.encode_bmi2([0x02, prefix, 0xf7], d, s, Ok(count));
            }
            (None, ..) => {
                self.copy(Register(ECX), count);
                self.in_place(d, s, &|it, work| it.encode(&[0xd3], number, Register(work)));
            }
        }
    }

    /// Emits `d = s op count`, given the opcode's map, its prefix and the opcode. The count is a register or a number.
    fn encode_bmi2(&mut self, [map, prefix, opcode]: [u8; 3], d: Operand, s: Operand, count: Result<Host, u8>) {
        let s = if matches!(s, Constant(_)) { Register(self.in_register(s, EAX)) } else { s };
        let (work, base, start) = (work_register(d), if let Register(host) = s { host } else { 0 }, self.offset());
        self.code.extend([0xc4, !((work >> 3) << 7 | (base >> 3) << 5) & 0xe0 | map]);
        self.code.push((!count.unwrap_or(0) & 15) << 3 | prefix);
        self.encode(&[opcode], work & 7, if let Register(host) = s { Register(host & 7) } else { s });
        self.code.extend(count.err());
        self.keep_flags_from(start);
        self.copy(d, Register(work));
    }

    /// Emits `d = base + (index << scale)`.
    fn add_shifted(&mut self, d: Operand, base: Operand, index: Operand, scale: u8) {
        let (work, start) = (work_register(d), self.offset());
        match (base, index) {
            (Memory(_), Memory(_) | Constant(_)) => {
                self.shift(4, Register(work), index, scale);
                self.apply(Add, Register(work), base);
                return self.copy(d, Register(work));
            }
            (Constant(value), _) => match self.in_register(index, EAX) {
                index if (value, scale) == (0, 1) => self.add_registers(work, index, index, 0),
                index => self.add_scaled(work, value, index, scale),
            },
            _ => {
                let (base, index) = (self.in_register(base, EAX), self.in_register(index, EAX));
                self.add_registers(work, base, index, scale);
            }
        }
        self.keep_flags_from(start);
        self.copy(d, Register(work));
    }

    fn binary(&mut self, arithmetic: Arithmetic, d: Operand, s: Operand, t: Operand) {
        let swaps = arithmetic != Subtract && (d == t || matches!(s, Constant(_)) && !matches!(t, Constant(_)));
        let (s, t) = if swaps { (t, s) } else { (s, t) };
        let (work, start) = (if d == t && d != s { EAX } else { work_register(d) }, self.offset());
        // The host's `lea` and `movzx` leave the flags alone, which a branch or a conditional move may yet use.
        let is_free_to_change = d == s && self.live_flags().is_none();
        match (arithmetic, s, t) {
            (Add | Subtract | Or | Xor, _, Constant(0)) => return self.copy(d, s),
            (Add, Constant(0), _) => return self.copy(d, t),
            (Subtract, Constant(0), _) => return self.in_place(d, t, &|it, work| asm!(it; neg Rd(work))),
            (Add, Register(s), Register(t)) if !is_free_to_change => self.add_registers(work, s, t, 0),
            (Add, Register(s), Constant(value)) if !is_free_to_change => self.add_constant(work, s, value),
            (Add, _, Constant(value)) if self.at.holds_flags => {
                self.copy(Register(work), s);
                self.add_constant(work, work, value);
            }
            _ if d == s => return self.apply(arithmetic, d, t),
            (And, Register(s), Constant(0xff)) => asm!(self; movzx Rd(work), Rb(s)),
            (And, Register(s), Constant(0xffff)) => asm!(self; movzx Rd(work), Rw(s)),
            _ => {
                self.copy(Register(work), s);
                self.apply(arithmetic, Register(work), t);
                return self.copy(d, Register(work));
            }
        }
        self.keep_flags_from(start);
        self.copy(d, Register(work));
    }

    /// Sets `d` to whether a comparison holds, and returns the condition on the host's flags that says the same.
    pub fn set_if(&mut self, comparison: Comparison, d: Operand) -> Condition {
        let work = work_register(d);
        let is_apart = work != EAX && members(comparison.slots()).all(|slot| self.operand(slot) != d);
        if is_apart {
            self.apply(Xor, d, d);
        }
        let condition = self.make_comparison(comparison);
        self.set_byte_if(condition, work);
        if !is_apart {
            asm!(self; movzx Rd(work), Rb(work));
        }
        self.copy(d, Register(work));
        condition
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
    fn multiply(&mut self, op: MicroOp, dead: Slots) {
        let [s, t, low, high] = [op.s, op.t, LO, HI].map(|slot| self.operand(slot));
        if matches!(op.kind, Kind::Mult | Kind::Madd | Kind::Msub) {
            for (scratch, operand) in [(EAX, s), (ECX, t)] {
                match operand {
                    Register(host) => asm!(self; movsxd Rq(scratch), Rd(host)),
                    Memory(place) => asm!(self; movsxd Rq(scratch), DWORD [rbx + place]),
                    Constant(_) => self.copy(Register(scratch), operand),
                }
            }
            asm!(self; imul rax, rcx);
        } else {
            let (other, factor) = if matches!(s, Register(_)) { (t, s) } else { (s, t) };
            let factor = self.in_register(factor, ECX);
            self.copy(Register(EAX), other);
            asm!(self; imul rax, Rq(factor));
        }
        if matches!(op.kind, Kind::Mult | Kind::Multu) {
            if dead & bit(LO) == 0 {
                self.copy(low, Register(EAX));
            }
            if dead & bit(HI) == 0 {
                asm!(self; shr rax, 32);
                self.copy(high, Register(EAX));
            }
            return;
        }
        let subtracts = matches!(op.kind, Kind::Msub | Kind::Msubu);
        let (first, second) = if subtracts { (Subtract, SubtractWithBorrow) } else { (Add, AddWithCarry) };
        if has_bmi2() && self.usable & place_of(ECX) != 0 {
            self.apply(first, low, Register(EAX));
            asm!(self; rorx rax, rax, 32);
            self.apply(second, high, Register(EAX));
        } else {
            asm!(self; mov rcx, rax; shr rcx, 32);
            self.apply(first, low, Register(EAX));
            self.apply(second, high, Register(ECX));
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

pub(super) fn work_register(destination: Operand) -> Host {
    if let Register(host) = destination { host } else { EAX }
}
