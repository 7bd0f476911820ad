//! The registers that a stack machine works with. All are caller-saved, both in o32 and in the chosen convention.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Convention, FReg, Reg};

use crate::options::Backend;

/// The integer registers in order of preference, which makes `$a0` the accumulator and `$t1` its left operand. `$t9` is
/// kept for calls.
const INTEGERS: [Reg; 15] = [
    Reg::A0,
    Reg::A1,
    Reg::T1,
    Reg::T2,
    Reg::T8,
    Reg::V1,
    Reg::T0,
    Reg::T3,
    Reg::T4,
    Reg::T5,
    Reg::T6,
    Reg::T7,
    Reg::A2,
    Reg::A3,
    Reg::V0,
];

/// The registers that hold one value: an `I32` is in `low`, an `I64` in `low` and `high`, and a float in `float`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ValueRegisters {
    pub low: Reg,
    pub high: Reg,
    pub float: FReg,
}

pub struct Registers {
    /// The number of stack entries that may be in registers between operations.
    pub cached: usize,
    /// The cached entries take these registers in turn, as a ring.
    pub integers: Vec<Reg>,
    pub floats: Vec<FReg>,
    /// The registers for a left operand that comes from memory.
    pub operand: ValueRegisters,
    pub scratch: ValueRegisters,
}

impl Registers {
    pub fn choose(convention: &Convention, backend: Backend) -> Result<Self, Diagnostic> {
        let mut integers: Vec<_> =
            INTEGERS.into_iter().filter(|&register| convention.caller_saved().any(|free| free == register)).collect();
        let mut floats: Vec<_> = convention.float_caller_saved().filter(|&register| register < FReg::F20).collect();
        let takes_frame_pointer = [&convention.arguments, &convention.results, &convention.reserved]
            .iter()
            .any(|list| list.contains(&Reg::FP));
        if integers.len() < 6 || floats.len() < 3 || takes_frame_pointer {
            return Err(Diagnostic::error("this convention leaves a stack machine too few registers").help(
                "it needs `$fp`, six of o32's caller-saved registers other than `$t9`, and three of `$f0` to `$f18`",
            ));
        }
        let mut set_aside =
            || ValueRegisters { low: integers.remove(2), high: integers.remove(2), float: floats.remove(1) };
        let (operand, scratch) = (set_aside(), set_aside());
        let wanted = if let Backend::Stack(entries) = backend { entries.into() } else { 1 };
        let holds_two = integers.len() >= 4 && floats.len() >= 2;
        Ok(Self { cached: if holds_two { wanted } else { wanted.min(1) }, integers, floats, operand, scratch })
    }
}
