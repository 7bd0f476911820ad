//! The reasons for which the machine hands control back. These are bare facts, which `messages` puts into words.

use mipskit_isa::Instruction;

use crate::calls::CallViolation;
use crate::memory::Access;

/// The reason why the machine stopped. Running it again continues from the same point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The `syscall` at `address` has been counted, and the program counter has moved on.
    Syscall { address: u32 },
    /// An instruction could not complete, and has changed nothing.
    Exception(Exception),
    /// A `calls` check failed for the first time at this place. The jump and its delay slot have run.
    CallViolation(Box<CallViolation>),
    /// A SPIM-style program has divided by zero for the first time. HI and LO are unchanged.
    ZeroDivisor { address: u32 },
    /// The next instruction would be one more than the limit allows.
    InstructionLimit,
    /// The observer asked for a pause, or the count given to `pause_after` has run out.
    Paused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exception {
    pub address: u32,
    /// The instruction, or `None` if it could not be fetched or decoded.
    pub instruction: Option<Instruction>,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Unaligned {
        address: u32,
        access: Access,
    },
    /// The page is not mapped, or does not permit the access. Device registers are reached this way.
    Unmapped {
        address: u32,
        access: Access,
    },
    Overflow,
    /// The instruction is `break`, `sdbbp`, or a conditional trap whose condition holds.
    Trap,
    /// A floating-point exception that the program enabled.
    FloatingPoint,
    /// The word is not a valid instruction.
    Reserved {
        word: u32,
    },
    BranchInDelaySlot,
    /// The instruction is `mfc0`, `mtc0`, `eret`, `rfe`, or an `rdhwr` of a register that does not exist.
    Privileged,
}
