//! Finds where a guest register is kept, and emits the host instructions that take any kind of operand.

use dynasmrt::DynamicLabel;

use super::emitter::Emitter;
use super::{EAX, Host, MAPPED};
use crate::cpu::{FIRST_FLOAT, Slot, ZERO};
use crate::jit::context::field;
use crate::jit::registers::RegisterMap;
use crate::semantics::test;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Host),
    /// The value lies at this displacement from `rbx`.
    Memory(i32),
    Constant(i32),
}

use Operand::{Constant, Memory, Register};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add,
    Subtract,
    And,
    Or,
    Xor,
    Compare,
}

/// A condition on the host's flags after a comparison, as bits of [`test`].
#[derive(Clone, Copy)]
pub(super) struct Condition(pub u8);

impl Condition {
    const ORDER: u8 = test::LESS | test::EQUAL | test::GREATER;

    pub fn negated(self) -> Self {
        Self(self.0 ^ Self::ORDER)
    }

    /// Returns the host's number for a test of equality or of `less`, or for the negation of one.
    fn code(self) -> u8 {
        let (order, unsigned) = (self.0 & Self::ORDER, self.0 & test::UNSIGNED != 0);
        match order {
            test::EQUAL => 4,
            test::LESS if unsigned => 2,
            test::LESS => 12,
            _ => self.negated().code() | 1,
        }
    }
}

/// The host's flags still show the comparison by which `slt` or the like has set a register.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    /// This becomes `ZERO` once the register has been overwritten.
    pub slot: Slot,
    /// Under this condition it was set to 1.
    pub condition: Condition,
    /// The offsets of the code that made the flags, and of the end of the code that is known to have kept them.
    pub start: u32,
    pub end: u32,
}

/// A slot holds the result of `slt` or the like, and its operands still have their values.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub result: Slot,
    /// The result is 1 under this condition.
    pub condition: Condition,
    pub left: Slot,
    /// If this is `ZERO`, the right operand is the `constant`.
    pub right: Slot,
    pub constant: i32,
}

impl Comparison {
    pub fn involves(&self, slots: u128) -> bool {
        [self.result, self.left, self.right].into_iter().any(|slot| slot != ZERO && slots >> slot & 1 != 0)
    }
}

/// Returns the displacement of a slot's place in the context.
pub(super) fn home(slot: Slot) -> i32 {
    field!(state.cpu.slots) + 4 * i32::from(slot)
}

impl Emitter<'_> {
    pub fn operand(&self, slot: Slot) -> Operand {
        match self.at.recovery.map.iter().position(|&held| held == slot) {
            _ if slot == ZERO => Constant(0),
            Some(index) => Register(MAPPED[index]),
            None => Memory(home(slot)),
        }
    }

    /// Copies a value, and leaves the host's flags alone. From memory to memory it goes through `eax`.
    pub fn copy(&mut self, to: Operand, from: Operand) {
        let start = self.offset();
        match (to, from) {
            _ if to == from => {}
            (Register(to), Register(from)) => asm!(self; mov Rd(to), Rd(from)),
            (Register(to), Memory(from)) => asm!(self; mov Rd(to), [rbx + from]),
            (Register(to), Constant(value)) => asm!(self; mov Rd(to), value),
            (Memory(to), Constant(value)) => asm!(self; mov DWORD [rbx + to], value),
            (Memory(to), _) => {
                let from = self.in_register(from, EAX);
                asm!(self; mov [rbx + to], Rd(from));
            }
            (Constant(_), _) => unreachable!("a write to $zero is lowered to one that is discarded"),
        }
        self.keep_flags_from(start);
    }

    /// The code from `start` on has left the host's flags alone.
    pub fn keep_flags_from(&mut self, start: u32) {
        let now = self.offset();
        self.flags.iter_mut().filter(|flags| flags.end >= start).for_each(|flags| flags.end = now);
    }

    pub fn live_flags(&self) -> Option<Flags> {
        self.flags.filter(|flags| flags.end == self.offset())
    }

    /// Makes the host's flags tell whether a slot is zero, and returns the condition for that.
    pub fn test_zero(&mut self, slot: Slot) -> Condition {
        if let Some(flags) = self.live_flags().filter(|flags| flags.slot == slot && slot != ZERO) {
            return flags.condition.negated();
        }
        // Comparing again saves waiting for the result of `slt`.
        if let Some(comparison) = self.comparisons.iter().find(|comparison| comparison.result == slot).copied() {
            let right =
                if comparison.right == ZERO { Constant(comparison.constant) } else { self.operand(comparison.right) };
            self.compare(self.operand(comparison.left), right);
            return comparison.condition.negated();
        }
        self.compare(self.operand(slot), Constant(0));
        Condition(test::EQUAL)
    }

    pub fn move_if(&mut self, condition: Condition, to: Host, from: Host) {
        // The opcode of `cmovcc` is 0f 40 plus the condition's code.
        let prefix = 0x40 | (to >> 3) << 2 | from >> 3;
        self.code.extend([prefix, 0x0f, 0x40 | condition.code(), 0xc0 | (to & 7) << 3 | from & 7]);
    }

    /// Sets `to` to `base + index * 2^scale`, and leaves the host's flags alone.
    ///
    /// The assembler would add a displacement of zero. On many hosts a `lea` of three parts takes twice as long as one
    /// of two, so this one is encoded here.
    pub fn add_registers(&mut self, to: Host, base: Host, index: Host, scale: u8) {
        let needs_displacement = |base: Host| base & 7 == 5;
        let (base, index) = if scale == 0 && needs_displacement(base) { (index, base) } else { (base, index) };
        let (prefix, mode) =
            (0x40 | (to >> 3) << 2 | (index >> 3) << 1 | base >> 3, u8::from(needs_displacement(base)));
        self.code.extend([prefix, 0x8d, mode << 6 | (to & 7) << 3 | 4, scale << 6 | (index & 7) << 3 | base & 7]);
        self.code.extend((mode == 1).then_some(0u8));
    }

    /// Sets `to` to `base + value` with the shortest `lea`, which leaves the host's flags alone.
    pub fn add_constant(&mut self, to: Host, base: Host, value: i32) {
        if value == 0 {
            return self.copy(Register(to), Register(base));
        }
        let (prefix, is_short) = (0x40 | (to >> 3) << 2 | base >> 3, i8::try_from(value).is_ok());
        self.code.extend([prefix, 0x8d, if is_short { 0x40 } else { 0x80 } | (to & 7) << 3 | base & 7]);
        // `r12` can be named only in a byte for base and index.
        self.code.extend((base & 7 == 4).then_some(0x24u8));
        self.code.extend(&value.to_le_bytes()[..if is_short { 1 } else { 4 }]);
    }

    /// Returns the operand's own register, or else `scratch` with its value.
    pub fn in_register(&mut self, operand: Operand, scratch: Host) -> Host {
        if let Register(host) = operand {
            return host;
        }
        self.copy(Register(scratch), operand);
        scratch
    }

    /// Emits `left = left op right`, which may need `eax`.
    pub fn apply(&mut self, arithmetic: Arithmetic, left: Operand, right: Operand) {
        macro_rules! emit {
            ($op:ident) => {
                match (left, right) {
                    (Register(left), Register(right)) => asm!(self; $op Rd(left), Rd(right)),
                    (Register(left), Memory(right)) => asm!(self; $op Rd(left), [rbx + right]),
                    (Register(left), Constant(value)) => asm!(self; $op Rd(left), DWORD value),
                    (Memory(left), Constant(value)) => asm!(self; $op DWORD [rbx + left], DWORD value),
                    (Memory(left), _) => {
                        let right = self.in_register(right, EAX);
                        asm!(self; $op [rbx + left], Rd(right));
                    }
                    (Constant(_), _) => {
                        self.copy(Register(EAX), left);
                        self.apply(arithmetic, Register(EAX), right);
                    }
                }
            };
        }
        match (arithmetic, left, right) {
            (Arithmetic::Add, Register(left), Constant(small @ -128..128)) => {
                asm!(self; add Rd(left), BYTE small as i8)
            }
            (Arithmetic::And, Register(left), Constant(small @ -128..128)) => {
                asm!(self; and Rd(left), BYTE small as i8)
            }
            (Arithmetic::Add, ..) => emit!(add),
            (Arithmetic::Subtract, ..) => emit!(sub),
            (Arithmetic::And, ..) => emit!(and),
            (Arithmetic::Or, ..) => emit!(or),
            (Arithmetic::Xor, ..) => emit!(xor),
            (Arithmetic::Compare, ..) => emit!(cmp),
        }
    }

    /// Sets the host's flags by comparing two operands. May need `eax`.
    pub fn compare(&mut self, left: Operand, right: Operand) {
        match (left, right) {
            (Register(left), Constant(0)) => asm!(self; test Rd(left), Rd(left)),
            _ => self.apply(Arithmetic::Compare, left, right),
        }
    }

    pub fn jump_if(&mut self, condition: Condition, label: DynamicLabel) {
        let (order, unsigned) = (condition.0 & Condition::ORDER, condition.0 & test::UNSIGNED != 0);
        let [less, equal, greater] = [test::LESS, test::EQUAL, test::GREATER].map(|bit| order & bit != 0);
        match (less, equal, greater, unsigned) {
            (false, false, false, _) => {}
            (true, true, true, _) => asm!(self; jmp =>label),
            (false, true, false, _) => asm!(self; je =>label),
            (true, false, true, _) => asm!(self; jne =>label),
            (true, false, false, false) => asm!(self; jl =>label),
            (true, true, false, false) => asm!(self; jle =>label),
            (false, false, true, false) => asm!(self; jg =>label),
            (false, true, true, false) => asm!(self; jge =>label),
            (true, false, false, true) => asm!(self; jb =>label),
            (true, true, false, true) => asm!(self; jbe =>label),
            (false, false, true, true) => asm!(self; ja =>label),
            (false, true, true, true) => asm!(self; jae =>label),
        }
    }

    /// Moves guest registers between the host's and the context. Keeps the flags and the scratch registers.
    pub fn remap(&mut self, map: RegisterMap) {
        let old = std::mem::replace(&mut self.at.recovery.map, map);
        let changes = || (0..map.len()).filter(|&index| old[index] != map[index]);
        changes().for_each(|index| self.spill(index, old[index]));
        changes().for_each(|index| self.copy(Register(MAPPED[index]), Memory(home(map[index]))));
    }

    /// Gives a host register to the slot that the next instruction writes without reading it.
    pub fn hand_over(&mut self, index: usize, result: Slot, is_old_value_dead: bool) {
        let old = std::mem::replace(&mut self.at.recovery.map[index], result);
        self.comparisons.retain(|comparison| !comparison.involves(1 << old));
        if !is_old_value_dead {
            self.spill(index, old);
        }
        self.at.unfilled = Some(index);
    }

    fn spill(&mut self, index: usize, slot: Slot) {
        if slot >= FIRST_FLOAT || self.writes >> slot & 1 != 0 || self.job.routines.common_map.contains(&slot) {
            self.copy(Memory(home(slot)), Register(MAPPED[index]));
        }
    }
}
