//! Why the machine hands control back. These are bare facts; the wording of messages is elsewhere.

use mipskit_isa::Instruction;

use crate::calls::Breach;
use crate::memory::Access;

/// Running again goes on from where the machine stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The `syscall` at `address` has been counted, and the program counter has moved on.
    Syscall { address: u32 },
    /// An instruction could not complete, and has changed nothing.
    Exception(Exception),
    /// A `calls` check failed at a place where it had not before. The jump and its delay slot have run.
    Breach(Box<Breach>),
    /// The first division by zero of a SPIM-style program, which has left HI and LO alone.
    ZeroDivisor { address: u32 },
    /// The next instruction would be one more than the limit allows.
    InstructionLimit,
    /// The observer asked for it, or the count given to `pause_after` has run out.
    Paused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exception {
    pub address: u32,
    /// Missing if it could not be fetched or decoded.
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
    /// `break`, `sdbbp`, or a conditional trap whose condition holds.
    Trap,
    /// A floating-point exception that the program enabled.
    FloatingPoint,
    /// The word is no instruction.
    Reserved {
        word: u32,
    },
    BranchInDelaySlot,
    /// `mfc0`, `mtc0`, `eret`, `rfe`, or an `rdhwr` of a register that does not exist.
    Privileged,
}
