//! Random programs. Their instructions come from the whole table with any operands, and are set in enough structure
//! (functions, loops, jump tables) that code becomes hot and calls mostly return. Some of it is wrong on purpose.

mod diamonds;

use mipskit_isa::{Class, Field, Flow, Instruction, Op, Operand, Reg};
use proptest::prelude::Rng;
use proptest::test_runner::TestRng;

pub const TEXT: u32 = 0x0040_0000;
pub const DATA: u32 = 0x1000_0000;
pub const DATA_BYTES: u32 = 16 << 10;

/// Random instructions leave these alone: a pointer into `DATA`, a scratch register, and a count of loops and calls.
pub const POINTER: Reg = Reg::GP;
const SCRATCH: Reg = Reg::K0;
const COUNTER: Reg = Reg::K1;

const FRAME_BYTES: i32 = 96;
const SAVED: [Reg; 5] = [Reg::RA, Reg::S0, Reg::S1, Reg::S5, Reg::FP];

pub struct Random(pub TestRng);

impl Random {
    pub fn below(&mut self, bound: u32) -> u32 {
        self.0.next_u32() % bound
    }

    pub fn one_in(&mut self, odds: u32) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// Returns a value that is often at an edge, as an integer, a single or the high half of a double.
    pub fn value(&mut self) -> u32 {
        let edges = [0, 1, 0x7fff_ffff, 0x7f80_0000, 0x7ff0_0000, 0x7ff8_0000, 0x0080_0000, 0x0010_0000, 0x41e0_0000];
        match self.below(6) {
            0 => self.pick(&edges) ^ self.pick(&[0, 0, 1 << 31, !0]),
            1 => self.below(40),
            2 | 3 => 0x3f00_0000 + self.below(0x0200_0000) + self.pick(&[0, 1 << 31]),
            _ => self.0.next_u32(),
        }
    }
}

pub struct Generator<'a> {
    random: &'a mut Random,
    delay_slots: bool,
    /// Callers push `$fp` and an argument, and callees pop them.
    control_links: bool,
    /// The odds against each kind of mistake.
    care: u32,
    registers: Vec<Reg>,
    ops: Vec<Op>,
    words: Vec<u32>,
    functions: Vec<u32>,
    /// The number of words that the function has pushed since it made its frame.
    pushed: u32,
}

fn generator(random: &mut Random, delay_slots: bool, control_links: bool) -> Generator<'_> {
    let free = Reg::all().filter(|it| ![POINTER, SCRATCH, COUNTER, Reg::SP, Reg::RA].contains(it));
    let (care, sparseness, floats) = (random.pick(&[30, 300, u32::MAX]), random.pick(&[1, 2, 4]), !random.one_in(3));
    let is_sound = |it: &Reg| SAVED.contains(it) || !(Reg::S0..=Reg::S7).contains(it);
    let mut registers: Vec<_> = free.filter(|it| (is_sound(it) || care == 30) && random.one_in(sparseness)).collect();
    registers.extend([Reg::V0, Reg::T3]);
    let plain = Op::ALL.iter().copied().filter(|op| op.flow() == Flow::Next && (floats || op.class() < Class::Fmove));
    let is_common =
        |op: &Op| matches!(op.class(), Class::Alu | Class::Load | Class::Store) && !op.mnemonic().starts_with('t');
    let ops = plain.flat_map(|op| vec![op; if is_common(&op) { 3 } else { 1 }]).collect();
    let (words, functions) = (Vec::new(), Vec::new());
    Generator { random, delay_slots, control_links, care, registers, ops, words, functions, pushed: 0 }
}

/// Returns the words of an endless loop of short branches.
pub fn loop_of_diamonds(random: &mut Random) -> Vec<u32> {
    let mut generator = generator(random, true, false);
    generator.diamonds();
    generator.jump(Op::J, TEXT);
    generator.words
}

/// Returns the words of a program that runs for ever, and its entry.
pub fn program(random: &mut Random, delay_slots: bool, control_links: bool) -> (Vec<u32>, u32) {
    let mut generator = generator(random, delay_slots, control_links);
    for _ in 0..1 + generator.random.below(6) {
        generator.function();
    }
    let entry = generator.here();
    generator.statements(1);
    generator.call();
    generator.jump(Op::J, entry);
    (generator.words, entry)
}

impl Generator<'_> {
    fn here(&self) -> u32 {
        TEXT + 4 * self.words.len() as u32
    }

    fn errs(&mut self) -> bool {
        self.random.one_in(self.care)
    }

    fn emit(&mut self, op: Op, rt: Reg, rs: Reg, immediate: i32) {
        let instruction = Instruction::new(op).with(Field::RT, rt.number().into()).with(Field::RS, rs.number().into());
        self.words.push(instruction.word | immediate as u32 & 0xffff);
    }

    fn emit_three(&mut self, op: Op, rd: Reg, rs: Reg, rt: Reg) {
        self.emit(op, rt, rs, i32::from(rd.number()) << Field::RD.shift);
    }

    fn load_constant(&mut self, register: Reg, value: u32) {
        self.emit(Op::Lui, register, Reg::ZERO, (value >> 16) as i32);
        self.emit(Op::Ori, register, register, value as i32);
    }

    fn register(&mut self) -> Reg {
        if self.errs() { Reg::new(self.random.below(32) as u8) } else { self.random.pick(&self.registers) }
    }

    /// Makes an instruction with random operands. Its target, if it has one, is left zero.
    fn random_instruction(&mut self, op: Op) -> u32 {
        op.operands().iter().fold(op.bits(), |word, &operand| {
            let any = self.random.0.next_u32();
            word | match operand {
                Operand::Integer(field, _) => field.set(0, self.register().number().into()),
                Operand::Single(field, _) | Operand::Double(field, _) | Operand::HighHalf(field, _) => {
                    field.set(0, if self.errs() { any } else { any % 20 })
                }
                Operand::Condition(field, _) => field.set(0, any % 2 * self.random.below(8)),
                Operand::Control => Field::RD.set(0, self.random.pick(&[0, 2, 25, 26, 28, 29, 31])),
                Operand::Signed => self.random.value() & 0xffff,
                Operand::Memory => {
                    let on_stack = self.random.one_in(3) && self.pushed == 0;
                    let (base, offset) =
                        if on_stack { (Reg::SP, 8 + any % 32) } else { (POINTER, (any % 8192).wrapping_sub(4096)) };
                    let base = if self.errs() { self.register() } else { base };
                    let is_part = matches!(op, Op::Lwl | Op::Lwr | Op::Swl | Op::Swr);
                    let size = if self.errs() || is_part { 1 } else { op.memory_bytes().max(1) };
                    Field::RS.set((offset / size * size) & 0xffff, base.number().into())
                }
                Operand::Indexed => {
                    let index = if self.errs() { self.register() } else { Reg::ZERO };
                    Field::RS.set(Field::RT.set(0, index.number().into()), POINTER.number().into())
                }
                Operand::Branch | Operand::Jump => 0,
                _ => any & operand.mask(),
            }
        })
    }

    fn instruction(&mut self) {
        let op = self.random.pick(&self.ops);
        // Translated code does not run while floating-point exceptions are enabled, so most programs leave them off.
        if op == Op::Ctc1 && !self.errs() {
            let control = self.random.pick(&[25, 26, 31]);
            return self.emit(Op::Ctc1, Reg::ZERO, Reg::ZERO, control << Field::FS.shift);
        }
        let word = if self.errs() { self.random.0.next_u32() } else { self.random_instruction(op) };
        self.words.push(word);
    }

    fn delay_slot(&mut self) {
        if self.delay_slots {
            self.instruction();
        }
    }

    fn quiet_delay_slot(&mut self) {
        self.words.extend(self.delay_slots.then_some(0));
    }

    fn aim(&mut self, index: usize, target: u32) {
        let word = &mut self.words[index];
        *word = match Op::decode(*word).map(Op::flow) {
            Some(Flow::Jump) => Field::TARGET.set(*word, target / 4),
            _ => Field::IMMEDIATE.set(*word, (target / 4).wrapping_sub(TEXT / 4 + index as u32 + 1)),
        };
    }

    fn jump(&mut self, op: Op, target: u32) {
        let word = self.random_instruction(op);
        self.words.push(word);
        self.aim(self.words.len() - 1, target);
        self.delay_slot();
    }

    /// Aims the branch just emitted past its delay slot and `body`.
    fn skipping(&mut self, body: impl FnOnce(&mut Self)) {
        let branch = self.words.len() - 1;
        self.delay_slot();
        body(self);
        self.aim(branch, self.here());
    }

    fn function(&mut self) {
        self.functions.push(self.here());
        let frame = FRAME_BYTES + if self.errs() { 4 } else { 0 };
        self.emit(Op::Addiu, Reg::SP, Reg::SP, -frame);
        let slots = SAVED.into_iter().zip((64..).step_by(4));
        slots.clone().for_each(|(register, offset)| self.emit(Op::Sw, register, Reg::SP, offset));
        self.statements(0);
        for (register, offset) in slots {
            if !self.errs() {
                self.emit(Op::Lw, register, Reg::SP, offset);
            }
        }
        let popped = if self.control_links || self.errs() { 8 } else { 0 };
        self.emit(Op::Addiu, Reg::SP, Reg::SP, frame + popped);
        match self.random.below(8) {
            0 if self.functions.len() > 1 && !self.control_links => {
                let earlier = self.random.pick(&self.functions[..self.functions.len() - 1]);
                return self.jump(Op::J, earlier);
            }
            1 => {
                self.emit_three(Op::Or, SCRATCH, Reg::RA, Reg::ZERO);
                self.emit(Op::Jr, Reg::ZERO, SCRATCH, 0);
            }
            _ => self.emit(Op::Jr, Reg::ZERO, Reg::RA, 0),
        }
        // A result that is still in flight gives the return another state.
        if self.delay_slots {
            let op = self.random.pick(&[Op::Nop, Op::Nop, Op::Mult, Op::Divu]);
            let word = self.random_instruction(op);
            self.words.push(word);
        }
    }

    fn statements(&mut self, depth: u32) {
        for _ in 0..1 + self.random.below(7 - 2 * depth.min(3)) {
            match self.random.below(if depth < 3 { 17 } else { 7 }) {
                0 => {
                    let (register, value) = (self.register(), self.random.value());
                    self.load_constant(register, value);
                }
                1 => self.oddity(),
                7 | 8 => {
                    let branches = Op::ALL.iter().filter(|op| matches!(op.flow(), Flow::Branch | Flow::BranchLikely));
                    let op = self.random.pick(&branches.copied().filter(|op| !op.links()).collect::<Vec<_>>());
                    let word = self.random_instruction(op);
                    self.words.push(word);
                    self.skipping(|it| it.statements(depth + 1));
                }
                9 | 10 => {
                    let head = self.here();
                    self.statements(depth + 1);
                    self.tick(7);
                    self.emit(Op::Bne, Reg::ZERO, SCRATCH, 0);
                    self.aim(self.words.len() - 1, head);
                    self.delay_slot();
                }
                11 | 12 => self.call(),
                13 => self.switch(depth),
                14 | 15 => self.diamonds(),
                3 | 16 => self.idiom(),
                // A long block moves values between host registers as it goes.
                2 if self.random.one_in(4) => (0..50 + self.random.below(50)).for_each(|_| self.instruction()),
                _ => (0..1 + self.random.below(6)).for_each(|_| self.instruction()),
            }
        }
    }

    /// Leaves in `SCRATCH` some bits of a number that keeps changing.
    fn tick(&mut self, mask: i32) {
        self.emit(Op::Addiu, COUNTER, COUNTER, 0x1357);
        self.emit(
            Op::Srl,
            COUNTER,
            Reg::ZERO,
            i32::from(SCRATCH.number()) << Field::RD.shift | 5 << Field::SHIFT.shift,
        );
        self.emit(Op::Andi, SCRATCH, SCRATCH, mask);
    }

    /// Emits an instruction that only computes, as most in compiled code do.
    fn computation(&mut self) {
        use Op::*;
        let op =
            self.random.pick(&[Addu, Addiu, Subu, Sll, Srav, Slt, Sltiu, Lui, Ori, Nor, Mul, Ext, Movn, Mflo, Madd]);
        let word = self.random_instruction(op);
        self.words.push(word);
    }

    /// Emits an operation that the translator defers, a use of its result, and perhaps something between the two.
    fn idiom(&mut self) {
        let [result, left, right] = [(); 3].map(|()| self.register());
        match self.random.below(5) {
            0 => self.emit(Op::Addiu, result, Reg::ZERO, 4),
            1 => self.emit(
                Op::Sll,
                left,
                Reg::ZERO,
                i32::from(result.number()) << Field::RD.shift | 2 << Field::SHIFT.shift,
            ),
            2 | 3 => self.emit_three(Op::Slt, result, left, right),
            _ => return self.carry(),
        }
        (0..self.random.below(2)).for_each(|_| self.instruction());
        match self.random.pick(&[Op::Addu, Op::Movz, Op::Mul, Op::Sllv, Op::Sb, Op::Beq, Op::Bne, Op::Bne]) {
            Op::Sb => self.emit(Op::Sb, result, POINTER, 0),
            op @ (Op::Beq | Op::Bne) => {
                self.emit(op, Reg::ZERO, result, 0);
                self.skipping(Self::computation);
            }
            op => self.emit_three(op, left, right, result),
        }
    }

    /// Emits a comparison and a sum that takes it in, as for 64-bit numbers. Their registers are often the same.
    fn carry(&mut self) {
        let few = [(); 3].map(|()| self.register());
        let [carry, left, right, sum, other] = [(); 5].map(|()| self.random.pick(&few));
        self.emit_three(Op::Sltu, carry, left, right);
        (0..self.random.below(2)).for_each(|_| self.computation());
        let (first, second) = self.random.pick(&[(carry, other), (other, carry)]);
        self.emit_three(Op::Addu, sum, first, second);
    }

    fn oddity(&mut self) {
        match self.random.below(5) {
            0 => {
                self.tick(0x7f);
                self.emit(Op::Ctc1, SCRATCH, Reg::ZERO, 31 << Field::FS.shift);
            }
            1 => {
                let depth = 8 * self.random.below(100) as i32;
                self.emit(Op::Addiu, SCRATCH, Reg::SP, 0);
                self.emit(Op::Addiu, Reg::SP, Reg::SP, -depth);
                self.emit_three(Op::Addu, Reg::SP, SCRATCH, Reg::ZERO);
            }
            // Now and then, the program stores over its next instruction.
            2 => {
                self.tick(0x1ff);
                self.emit(Op::Bne, Reg::ZERO, SCRATCH, 0);
                self.skipping(|it| {
                    it.load_constant(SCRATCH, it.here() + 12);
                    it.emit(Op::Sh, COUNTER, SCRATCH, 0);
                });
                self.emit(Op::Addiu, Reg::V0, Reg::V0, 1);
            }
            _ => {
                let (register, op) = (self.register(), self.random.pick(&[Op::Lw, Op::Lh, Op::Sw, Op::Ldc1, Op::Lwr]));
                let mask = self.random.pick(&[0xff8, 0xffc, 0xffe, 0x3ff8]);
                self.tick(mask);
                self.emit_three(Op::Addu, SCRATCH, SCRATCH, POINTER);
                self.emit(op, if op == Op::Ldc1 { Reg::V0 } else { register }, SCRATCH, 0);
            }
        }
    }

    fn call(&mut self) {
        let callees = [(); 2].map(|()| self.random.pick(&self.functions));
        // A call may be recursive, so it is made only sometimes.
        self.tick(1);
        self.emit(Op::Bne, Reg::ZERO, SCRATCH, 0);
        self.skipping(|it| {
            if it.control_links {
                it.emit(Op::Sw, Reg::FP, Reg::SP, 0);
                it.emit(Op::Addiu, Reg::SP, Reg::SP, -8);
                it.pushed += 2;
            }
            match it.random.below(6) {
                0 | 1 => {
                    it.load_constant(Reg::T9, callees[0]);
                    it.load_constant(Reg::T8, callees[1]);
                    it.tick(2);
                    it.emit_three(Op::Movn, Reg::T9, Reg::T8, SCRATCH);
                    it.emit_three(Op::Jalr, Reg::RA, Reg::T9, Reg::ZERO);
                    it.delay_slot();
                }
                2 if !it.control_links => {
                    let op = it.random.pick(&[Op::Bgezal, Op::Bltzal, Op::Bgezall, Op::Bltzall]);
                    it.jump(op, callees[0]);
                }
                _ => it.jump(Op::Jal, callees[0]),
            }
            it.pushed = 0;
        });
    }

    fn switch(&mut self, depth: u32) {
        let cases = self.random.pick(&[2, 8]);
        self.tick(8 * (cases - 1));
        self.load_constant(Reg::AT, self.here() + 16 + 4 * u32::from(self.delay_slots));
        self.emit_three(Op::Addu, Reg::AT, Reg::AT, SCRATCH);
        self.emit(Op::Jr, Reg::ZERO, Reg::AT, 0);
        self.delay_slot();
        let table = self.words.len();
        (0..cases).for_each(|_| self.words.extend([Op::J.bits(), 0]));
        let mut breaks = Vec::new();
        for case in 0..cases as usize {
            self.aim(table + 2 * case, self.here());
            self.statements(depth + 2);
            if self.random.one_in(2) {
                breaks.push(self.words.len());
                self.words.push(Op::J.bits());
                self.quiet_delay_slot();
            }
        }
        breaks.into_iter().for_each(|index| self.aim(index, self.here()));
    }
}
