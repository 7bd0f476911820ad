//! Short branches that are hard to predict, and so get if-converted.

use mipskit_isa::{Field, Op, Reg};

use super::{COUNTER, Generator, POINTER, SCRATCH};

/// This register points into the data, and is now and then misaligned.
const RISKY: Reg = Reg::T9;

impl Generator<'_> {
    pub(super) fn diamonds(&mut self) {
        // With few registers, the arms, the delay slots and the tests depend on each other.
        let few = [(); 3].map(|()| self.register());
        let all = std::mem::replace(&mut self.registers, few.into());
        self.emit(Op::Addiu, RISKY, POINTER, 0);
        // Fresh values keep the tests from settling on one outcome.
        few.into_iter().for_each(|register| self.emit_three(Op::Rotrv, register, COUNTER, COUNTER));
        for _ in 0..1 + self.random.below(3) {
            self.diamond();
        }
        self.registers = all;
    }

    /// Emits a computation, or a change of `RISKY`. If it `may_fail`, it may also be an access through that.
    fn step(&mut self, may_fail: bool) {
        match self.random.below(8) {
            0 => self.emit(Op::Addiu, RISKY, POINTER, 4),
            1 => {
                let offset = self.random.pick(&[1, 2, 4, 8]);
                self.emit(Op::Addiu, RISKY, RISKY, offset);
            }
            2 | 3 if may_fail => {
                let (op, data) = (self.random.pick(&[Op::Lw, Op::Lw, Op::Sw, Op::Lhu]), self.register());
                self.emit(op, data, RISKY, 0);
            }
            4 => self.computation(),
            _ => {
                let (op, [to, left, right]) =
                    (self.random.pick(&[Op::Addu, Op::Nor, Op::Slt]), [(); 3].map(|()| self.register()));
                self.emit_three(op, to, left, right);
            }
        }
    }

    fn new_step(&mut self, may_fail: bool) -> u32 {
        self.step(may_fail);
        self.words.pop().unwrap()
    }

    /// Emits a jump, or a test of a register against zero, with its delay slot, and returns its place.
    fn leap(&mut self, op: Op, tested: Reg, slot: u32) -> usize {
        self.words.push(Field::RS.set(op.bits(), tested.number().into()));
        let place = self.words.len() - 1;
        self.words.extend(self.delay_slots.then_some(slot));
        place
    }

    fn diamond(&mut self) {
        let mut arms = [Vec::new(), Vec::new()];
        for _ in 0..self.random.below(6) {
            let owners: &[usize] = self.random.pick(&[&[0][..], &[1], &[0, 1]]);
            let step = self.new_step(owners.len() == 2);
            owners.iter().for_each(|&arm| arms[arm].push(step));
        }
        let [slot, first_slot, other_slot] = [(); 3].map(|()| self.new_step(true));
        let mask = 1 << self.random.below(8);
        self.tick(mask);
        let fork = self.leap(Op::Bne, SCRATCH, slot);
        self.words.extend(&arms[0]);
        if self.random.one_in(2) {
            let leap = (!arms[1].is_empty()).then(|| self.leap(Op::J, Reg::ZERO, 0));
            self.aim(fork, self.here());
            self.words.extend(&arms[1]);
            leap.into_iter().for_each(|leap| self.aim(leap, self.here()));
            return (0..self.random.below(4)).for_each(|_| self.step(true));
        }
        // Each arm has its own copy of the next test, as after tail duplication.
        let (tested, second_slot) = (self.register(), self.random.pick(&[first_slot, other_slot]));
        let [op, negated] = self.random.pick(&[[Op::Bltz, Op::Bgez], [Op::Beq, Op::Bne], [Op::Bgtz, Op::Blez]]);
        let first_test = self.leap(op, tested, first_slot);
        let untaken = self.here();
        self.step(true);
        let leap = self.leap(Op::J, Reg::ZERO, 0);
        self.aim(fork, self.here());
        self.words.extend(&arms[1]);
        let second_test = self.leap(negated, tested, second_slot);
        self.aim(second_test, untaken);
        self.aim(first_test, self.here());
        self.step(true);
        self.aim(leap, self.here());
    }
}
