//! Finds the parts of the machine that an instruction reads and writes: registers, HI, LO and the condition codes.

use mipskit_isa::{Class, Op, Reg, Resource, ResourceSet};

use super::{Immediate, Instruction, Operation, Register, RegisterSet};

/// The *state* is HI, LO and the condition codes, which no allocator looks after.
const STATE: ResourceSet = ResourceSet(((1 << Resource::COUNT) - 1) & !(u64::MAX as u128));

impl From<RegisterSet> for ResourceSet {
    fn from(registers: RegisterSet) -> Self {
        Self(registers.without(Register::ZERO).0.into())
    }
}

impl Instruction {
    /// Returns those of HI, LO and the condition codes that the instruction reads.
    pub fn state_read(&self) -> ResourceSet {
        match self.operation {
            Operation::Compute(op, Immediate::Condition(code)) if op.class() != Class::Fcmp => condition(code),
            Operation::Branch(Op::Bc1t | Op::Bc1f, code) => condition(code),
            Operation::Compute(op, _) => op.implicit_reads(),
            _ => ResourceSet::EMPTY,
        }
    }

    /// Returns the parts of the state that get a value.
    pub fn state_written(&self) -> ResourceSet {
        match self.operation {
            Operation::Compute(op, Immediate::Condition(code)) if op.class() == Class::Fcmp => condition(code),
            Operation::Compute(op, _) => op.implicit_writes(),
            _ => ResourceSet::EMPTY,
        }
    }

    /// Returns the parts of the state that are left with no useful value.
    pub fn state_spoiled(&self) -> ResourceSet {
        match self.operation {
            Operation::Compute(Op::Mul, _) => Op::Mult.implicit_writes(),
            Operation::Call(_) => STATE,
            _ => ResourceSet::EMPTY,
        }
    }

    /// Returns all that must be ready for the instruction to start, except virtual registers. A call's arguments need
    /// not be ready.
    pub fn reads(&self) -> ResourceSet {
        let updated = self.destination.filter(|_| self.reads_destination());
        let target = match self.operation {
            Operation::Return(_) => Some(Register::RA),
            Operation::Call(call) | Operation::TailCall(call) if call.callee.is_none() => Some(Register::T9),
            _ => None,
        };
        let named: RegisterSet =
            self.sources().iter().copied().chain(updated).chain(target).filter(|it| it.is_physical()).collect();
        ResourceSet::from(named) | self.state_read()
    }

    /// Returns all that the instruction changes, except virtual registers and what a callee changes.
    pub fn writes(&self) -> ResourceSet {
        let named: RegisterSet = self.destination.into_iter().filter(|it| it.is_physical()).collect();
        let written = ResourceSet::from(named) | self.state_written();
        match self.operation {
            Operation::Call(call) if call.is_inline => written,
            Operation::Call(_) => written.with(Resource::integer(Reg::RA)),
            _ if self.is_macro() => written.with(Resource::integer(Reg::AT)),
            _ => written | self.state_spoiled(),
        }
    }

    /// Returns true if the assembler makes several instructions of this one, with the help of `$at`.
    pub fn is_macro(&self) -> bool {
        matches!(self.immediate(), Immediate::Absolute(_))
            || self.destination.is_some() && matches!(self.op(), Op::Div | Op::Divu)
    }

    /// Returns true if the instruction may stand in a delay slot.
    pub fn fits_slot(&self) -> bool {
        !self.is_macro() && !self.is_note()
    }

    /// Returns true if this stands for no machine instruction.
    pub fn is_note(&self) -> bool {
        matches!(
            self.operation,
            Operation::Barrier | Operation::Count(_) | Operation::Entry(_) | Operation::Unreachable
        )
    }
}

fn condition(code: u8) -> ResourceSet {
    ResourceSet::EMPTY.with(Resource::condition(code))
}
