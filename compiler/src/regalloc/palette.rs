//! The *palette* is the set of registers that may hold values: the K colours of each register class.

use mipskit_isa::{FReg, Reg};

use super::Options;
use crate::mips::code::{Class, Function, Register, RegisterSet};

/// `--regs K` takes the first K. Caller- and callee-saved registers alternate, so that any K has some of each.
#[rustfmt::skip]
static INTEGERS: [Reg; 25] = [
    Reg::T0, Reg::S0, Reg::T1, Reg::S1, Reg::T2, Reg::S2, Reg::T3, Reg::S3, Reg::T4, Reg::S4, Reg::T5, Reg::S5,
    Reg::T6, Reg::S6, Reg::T7, Reg::S7, Reg::T8, Reg::T9, Reg::V1, Reg::V0, Reg::A3, Reg::A2, Reg::A1, Reg::A0, Reg::FP,
];
#[rustfmt::skip]
static FLOATS: [FReg; 16] = [
    FReg::F4, FReg::F20, FReg::F6, FReg::F22, FReg::F8, FReg::F24, FReg::F10, FReg::F26,
    FReg::F16, FReg::F28, FReg::F18, FReg::F30, FReg::F2, FReg::F0, FReg::F14, FReg::F12,
];

/// The number of integer registers that can hold values, which is the largest K that makes a difference.
pub const MAX_REGISTERS: u32 = INTEGERS.len() as u32;
pub const MAX_FLOAT_REGISTERS: u32 = FLOATS.len() as u32;

/// Returns the registers that `--regs` and `--float-regs` withhold. A floating-point register stands for its pair.
pub fn registers_beyond(regs: u32, float_regs: u32) -> (&'static [Reg], &'static [FReg]) {
    (INTEGERS.get(regs as usize..).unwrap_or_default(), FLOATS.get(float_regs as usize..).unwrap_or_default())
}

/// The first use of a callee-saved register costs a save and a restore.
pub const SAVE_COST: f32 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Palette {
    pub all: RegisterSet,
    pub callee_saved: RegisterSet,
}

impl Palette {
    pub fn new(function: &Function, options: &Options) -> Self {
        let first = |order: &[Register], count: Option<u32>| -> RegisterSet {
            let usable = order.iter().copied().filter(|&register| !function.reserved.contains(register));
            usable.take(count.unwrap_or(MAX_REGISTERS) as usize).collect()
        };
        let all =
            first(&INTEGERS.map(Register::from), options.regs) | first(&FLOATS.map(Register::from), options.float_regs);
        Self { all, callee_saved: function.callee_saved & all }
    }

    pub fn of(self, class: Class) -> RegisterSet {
        self.all & if class == Class::Integer { RegisterSet::INTEGERS } else { RegisterSet::FLOATS }
    }
}

/// Picks among registers that would all be correct.
pub struct Picker {
    /// The callee-saved registers that nothing uses yet.
    pub unsaved: RegisterSet,
    last: Register,
}

impl Picker {
    pub fn new(palette: Palette) -> Self {
        Self { unsaved: palette.callee_saved, last: Register::ZERO }
    }

    /// Takes the first free register of `hints`, or else one that needs no new save. It goes round the registers in
    /// turn, because reusing a register at once adds a dependence that limits the scheduler.
    pub fn pick(&mut self, free: RegisterSet, hints: impl IntoIterator<Item = Register>) -> Option<Register> {
        let cheap = free - self.unsaved;
        let register = hints.into_iter().find(|&hint| free.contains(hint)).or_else(|| {
            let next = cheap.iter().find(|&register| register > self.last);
            next.or(cheap.iter().next()).or(free.iter().next()).inspect(|&register| self.last = register)
        })?;
        self.unsaved = self.unsaved.without(register);
        Some(register)
    }
}
