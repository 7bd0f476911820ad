//! Finds where a guest register is kept, and emits the host instructions that take any kind of operand.

use dynasmrt::{DynamicLabel, DynasmApi};

use super::emitter::Emitter;
use super::{EAX, Host, MAPPED};
use crate::cpu::{Slot, ZERO};
use crate::jit::context::field;
use crate::semantics::test;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Host),
    /// The value lies at this displacement from `rbx`.
    Memory(i32),
    Constant(i32),
}

use Operand::{Constant, Memory, Register};

/// An operation of two operands, with the number that the host's opcodes have for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add = 0,
    Or = 1,
    AddWithCarry = 2,
    SubtractWithBorrow = 3,
    And = 4,
    Subtract = 5,
    Xor = 6,
    Compare = 7,
}

/// A condition on the host's flags after a comparison, as bits of [`test`].
#[derive(Clone, Copy)]
pub(super) struct Condition(pub u8);

impl Condition {
    const ORDER: u8 = test::LESS | test::EQUAL | test::GREATER;

    pub fn negated(self) -> Self {
        Self(self.0 ^ Self::ORDER)
    }

    /// Returns the same condition for operands in the other order.
    pub fn mirrored(self) -> Self {
        let is_symmetric = (self.0 & test::LESS != 0) == (self.0 & test::GREATER != 0);
        if is_symmetric { self } else { Self(self.0 ^ (test::LESS | test::GREATER)) }
    }

    /// Returns the host's number for a condition that can both hold and fail.
    fn code(self) -> u8 {
        const AT_MOST: u8 = test::LESS | test::EQUAL;
        match (self.0 & Self::ORDER, self.0 & test::UNSIGNED != 0) {
            (test::EQUAL, _) => 4,
            (test::LESS, true) => 2,
            (test::LESS, false) => 12,
            (AT_MOST, true) => 6,
            (AT_MOST, false) => 14,
            _ => self.negated().code() | 1,
        }
    }
}

/// The host's flags still tell whether a slot is zero.
#[derive(Clone, Copy)]
pub(super) struct Flags {
    /// This becomes `ZERO` once the slot has been overwritten.
    pub slot: Slot,
    /// Under this condition the slot is not zero.
    pub condition: Condition,
    /// The offset of the end of the code that is known to have kept the flags.
    pub end: u32,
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
            None => self.at.lingering.filter(|it| it.0 == slot).map_or(Memory(home(slot)), |(_, host)| Register(host)),
        }
    }

    /// Emits an instruction of 32 bits whose operands are a register, or a further opcode, and `other`.
    pub fn encode(&mut self, opcode: &[u8], register: Host, other: Operand) {
        const RBX: Host = 3;
        let (mode, base) = if let Register(host) = other { (0xc0, host) } else { (0x80, RBX) };
        let prefix = (register >> 3) << 2 | base >> 3;
        self.code.extend((prefix != 0).then_some(0x40 | prefix));
        self.code.extend(opcode);
        self.code.push(mode | (register & 7) << 3 | base & 7);
        match other {
            Register(_) => {}
            Memory(place) => self.code.push_i32(place),
            Constant(_) => unreachable!("a constant is no place"),
        }
    }

    /// Copies a value, and leaves the host's flags alone. From memory to memory it goes through `eax`.
    pub fn copy(&mut self, to: Operand, from: Operand) {
        let start = self.offset();
        match (to, from) {
            _ if to == from => {}
            (Register(to), Register(_) | Memory(_)) => self.encode(&[0x8b], to, from),
            (Register(to), Constant(value)) => asm!(self; mov Rd(to), value),
            (Memory(to), Constant(value)) => asm!(self; mov DWORD [rbx + to], value),
            (Memory(_), _) => {
                let from = self.in_register(from, EAX);
                self.encode(&[0x89], from, to);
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

    /// Copies a value if a condition holds. It may need `eax`, unless the value is there.
    pub fn move_if(&mut self, condition: Condition, to: Operand, from: Operand) {
        let start = self.offset();
        if let Register(to) = to {
            let from = if matches!(from, Constant(_)) { Register(self.in_register(from, EAX)) } else { from };
            self.encode(&[0x0f, 0x40 | condition.code()], to, from);
        } else {
            self.copy(Register(EAX), from);
            self.move_if(condition.negated(), Register(EAX), to);
            self.copy(to, Register(EAX));
        }
        self.keep_flags_from(start);
    }

    /// Sets the low byte of a register to whether a condition holds.
    pub fn set_byte_if(&mut self, condition: Condition, host: Host) {
        self.code.extend([0x40 | host >> 3, 0x0f, 0x90 | condition.code(), 0xc0 | host & 7]);
    }

    /// Sets `to` to `index * 2^scale + value`, and leaves the host's flags alone.
    pub fn add_scaled(&mut self, to: Host, value: i32, index: Host, scale: u8) {
        let prefix = 0x40 | (to >> 3) << 2 | (index >> 3) << 1;
        self.code.extend([prefix, 0x8d, (to & 7) << 3 | 4, scale << 6 | (index & 7) << 3 | 5]);
        self.code.push_i32(value);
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
        let number = arithmetic as u8;
        match (left, right) {
            (Constant(_), _) => {
                self.copy(Register(EAX), left);
                self.apply(arithmetic, Register(EAX), right);
            }
            (_, Constant(value)) => {
                let is_short = i8::try_from(value).is_ok();
                self.encode(&[if is_short { 0x83 } else { 0x81 }], number, left);
                self.code.extend(&value.to_le_bytes()[..if is_short { 1 } else { 4 }]);
            }
            (Register(left), _) => self.encode(&[number << 3 | 3], left, right),
            (Memory(_), _) => {
                let right = self.in_register(right, EAX);
                self.encode(&[number << 3 | 1], right, left);
            }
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
}
