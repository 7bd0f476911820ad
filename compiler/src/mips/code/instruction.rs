//! One instruction of virtual code, and the registers that it reads and writes.
//!
//! An instruction names at most one register that it writes and three that it reads, and reads before it writes. HI, LO
//! and the condition codes are never allocated, and nothing that an allocator inserts touches them.

use mipskit_isa::{Access, Op};

use super::{Kind, Register, RegisterSet, SlotId, TableId};
use crate::program::{Alias, Location, SymbolId};
use crate::scalar::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub operation: Operation,
    pub destination: Option<Register>,
    sources: [Register; 3],
    source_count: u8,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// A machine instruction that neither jumps nor touches memory. Registers are in the order in which it is written.
    Compute(Op, Immediate),
    /// The sources are the base and, in an indexed form, the index.
    Load(Op, Immediate, Memory),
    /// The sources are the value, then as for a load.
    Store(Op, Immediate, Memory),
    Copy(Kind),
    /// Reads no allocated register, and gives the same value anywhere in the function.
    Constant(Constant),
    Spill(Kind, SlotId),
    Reload(Kind, SlotId),
    /// A conditional trap.
    Trap(Op, Fault),
    /// No access to memory moves across it.
    Barrier,
    /// Marks the end of the block with this number, so that a run can count how often it gets there.
    Count(u32),
    /// Begins the function, and writes the registers that bring its arguments.
    Entry(RegisterSet),
    Call(Call),

    // The rest end a block, and nothing else does.
    Jump,
    /// Goes to the first successor if the test holds, and else to the second. The number is the condition code of `bc1t`.
    Branch(Op, u8),
    /// Goes to the address in the source register, which comes from this table or else is a successor's label.
    JumpRegister(Option<TableId>),
    /// Reads the registers that hold the result.
    Return(RegisterSet),
    /// Releases the frame, then jumps.
    TailCall(Call),
    Unreachable,
}

/// The part of an instruction that is not a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Immediate {
    None,
    Number(i32),
    /// The position and the size of a bit-field.
    Bits(u8, u8),
    /// A floating-point condition code.
    Condition(u8),
    /// `%hi` of an address.
    High(Address),
    /// `%lo` of an address.
    Low(Address),
    /// The distance of an address from `$gp`.
    Global(Address),
    /// A whole address, which the assembler splits with the help of `$at`.
    Absolute(Address),
    /// The distance of a byte of a slot from [`super::Function::frame_base`].
    Slot(SlotId, i32),
}

/// An address known to the linker.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub label: Label,
    pub offset: i32,
}

impl Address {
    pub fn of(label: Label) -> Self {
        Self { label, offset: 0 }
    }

    pub fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

/// Returns true if an instruction's sixteen signed bits can hold the number.
pub fn fits_signed(number: i32) -> bool {
    i16::try_from(number).is_ok()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Label {
    Symbol(SymbolId),
    /// An entry in the program's table of constants.
    Literal(u32),
    /// One of this function's jump tables.
    Table(TableId),
    /// This function's activation record, if that has static storage.
    Record,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Integer(i32),
    Float(Value),
    Address(Address),
    /// An address within reach of `$gp`.
    Global(Address),
    /// The upper half of an address, to which [`Immediate::Low`] is added.
    High(Address),
    /// The address of a byte of a slot.
    Slot(SlotId, i32),
    /// The contents of a slot that never changes: an argument that came on the stack.
    Argument(Kind, SlotId),
}

impl Constant {
    pub fn kind(self) -> Kind {
        match self {
            Self::Float(value) => Kind::of(value.ty()),
            Self::Argument(kind, _) => kind,
            _ => Kind::Word,
        }
    }

    /// Returns how many instructions the constant usually takes to make.
    pub fn cost(self) -> u32 {
        match self {
            Self::Integer(value) if fits_signed(value) || value as u32 >> 16 == 0 || value as u16 == 0 => 1,
            Self::Integer(_) | Self::Address(_) => 2,
            _ => 1,
        }
    }

    /// Returns true if the constant is loaded from memory, and so is ready no sooner than a reload would be.
    pub fn is_load(self) -> bool {
        matches!(self, Self::Float(_) | Self::Argument(..))
    }
}

/// What is known of the memory that a load or store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    pub object: Object,
    pub alias: Alias,
    pub volatile: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Unknown,
    Symbol(SymbolId),
    Slot(SlotId),
    /// Tables and literals, which nothing writes.
    ReadOnly,
}

impl Memory {
    pub const UNKNOWN: Self = Self::of(Object::Unknown);

    pub const fn of(object: Object) -> Self {
        Self { object, alias: Alias::ANY, volatile: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    DivideByZero,
    /// A check of an array's bounds. It holds the number that the instruction compares with, if it takes one.
    Bounds(Option<i16>),
    Trap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Call {
    /// If this is `None`, the callee's address is in `$t9`, which is then among the arguments.
    pub callee: Option<SymbolId>,
    pub arguments: RegisterSet,
    pub results: RegisterSet,
    /// The registers that the call may change, including the results.
    pub clobbers: RegisterSet,
    /// The call goes past the callee's entry stub.
    pub to_body: bool,
    /// The callee is inline assembly, whose text is written in place of a jump.
    pub is_inline: bool,
    /// The bytes of arguments that the callee takes off the stack.
    pub popped: u32,
}

impl Instruction {
    pub fn new(operation: Operation, destination: Option<Register>, sources: &[Register], location: Location) -> Self {
        let mut padded = [Register::ZERO; 3];
        padded[..sources.len()].copy_from_slice(sources);
        Self { operation, destination, sources: padded, source_count: sources.len() as u8, location }
    }

    /// Makes an instruction that names no register.
    pub fn bare(operation: Operation, location: Location) -> Self {
        Self::new(operation, None, &[], location)
    }

    pub fn compute(op: Op, to: Register, sources: &[Register], immediate: Immediate, location: Location) -> Self {
        Self::new(Operation::Compute(op, immediate), Some(to), sources, location)
    }

    pub fn copy(kind: Kind, to: Register, from: Register, location: Location) -> Self {
        Self::new(Operation::Copy(kind), Some(to), &[from], location)
    }

    pub fn constant(to: Register, constant: Constant, location: Location) -> Self {
        Self::new(Operation::Constant(constant), Some(to), &[], location)
    }

    pub fn spill(kind: Kind, slot: SlotId, from: Register, location: Location) -> Self {
        Self::new(Operation::Spill(kind, slot), None, &[from], location)
    }

    pub fn reload(kind: Kind, to: Register, slot: SlotId, location: Location) -> Self {
        Self::new(Operation::Reload(kind, slot), Some(to), &[], location)
    }

    /// Returns the registers that are named as inputs. The destination is not among them, even if it is read.
    pub fn sources(&self) -> &[Register] {
        &self.sources[..self.source_count.into()]
    }

    pub fn sources_mut(&mut self) -> &mut [Register] {
        &mut self.sources[..self.source_count.into()]
    }

    /// Returns true if part or all of the destination's old value survives, as with `movn`, `ins`, `lwr` and `mthc1`.
    pub fn reads_destination(&self) -> bool {
        match self.operation {
            Operation::Compute(Op::Mthc1, _) => true,
            // It comes first of its pair, and `lwr` replaces all that it leaves.
            Operation::Load(Op::Lwl, ..) => false,
            Operation::Compute(op, _) | Operation::Load(op, ..) => {
                op.operands().first().is_some_and(|operand| operand.access() == Some(Access::ReadWrite))
            }
            _ => false,
        }
    }

    /// Returns the physical registers that are read without being named.
    pub fn implicit_uses(&self) -> RegisterSet {
        match self.operation {
            Operation::Call(call) | Operation::TailCall(call) => call.arguments,
            Operation::Return(results) => results,
            _ => RegisterSet::EMPTY,
        }
    }

    /// Returns the physical registers that get a value without being named.
    pub fn implicit_definitions(&self) -> RegisterSet {
        match self.operation {
            Operation::Call(call) => call.results,
            Operation::Entry(arguments) => arguments,
            _ => RegisterSet::EMPTY,
        }
    }

    /// Returns the physical registers whose values do not survive a call.
    pub fn clobbers(&self) -> RegisterSet {
        if let Operation::Call(call) = self.operation { call.clobbers } else { RegisterSet::EMPTY }
    }

    /// Returns every register that is read, perhaps with repeats.
    pub fn uses(&self) -> impl Iterator<Item = Register> + '_ {
        let updated = self.destination.filter(|_| self.reads_destination());
        self.sources().iter().copied().chain(updated).chain(self.implicit_uses().iter())
    }

    /// Returns every register that gets a value.
    pub fn definitions(&self) -> impl Iterator<Item = Register> + use<> {
        self.destination.into_iter().chain(self.implicit_definitions().iter())
    }

    /// Replaces each register that is named.
    pub fn rename(&mut self, mut new_name: impl FnMut(Register) -> Register) {
        for source in self.sources_mut() {
            *source = new_name(*source);
        }
        self.destination = self.destination.map(new_name);
    }

    /// Returns the destination and the source of a copy.
    pub fn as_copy(&self) -> Option<(Register, Register)> {
        self.destination.filter(|_| matches!(self.operation, Operation::Copy(_))).map(|to| (to, self.sources[0]))
    }

    /// Returns the constant that the instruction makes. It can be rematerialised, or repeated anywhere in place of a reload.
    pub fn as_constant(&self) -> Option<Constant> {
        if let Operation::Constant(constant) = self.operation { Some(constant) } else { None }
    }

    /// Returns what is known of the memory that a load or a store touches.
    pub fn memory(&self) -> Option<Memory> {
        match self.operation {
            Operation::Load(.., memory) | Operation::Store(.., memory) => Some(memory),
            _ => None,
        }
    }

    /// Returns the position of a load's or a store's base among its sources.
    pub fn base_position(&self) -> usize {
        usize::from(matches!(self.operation, Operation::Store(..)))
    }

    pub fn immediate(&self) -> Immediate {
        match self.operation {
            Operation::Compute(_, immediate) | Operation::Load(_, immediate, _) | Operation::Store(_, immediate, _) => {
                immediate
            }
            _ => Immediate::None,
        }
    }

    pub fn set_immediate(&mut self, new: Immediate) {
        if let Operation::Compute(_, old) | Operation::Load(_, old, _) | Operation::Store(_, old, _) =
            &mut self.operation
        {
            *old = new;
        }
    }

    /// Returns the machine instruction that this is, or one that takes as long.
    pub fn op(&self) -> Op {
        use Operation::*;
        match self.operation {
            Compute(op, _) | Load(op, ..) | Store(op, ..) | Trap(op, _) | Branch(op, _) => op,
            Copy(Kind::Word) => Op::Or,
            Copy(Kind::Single) => Op::MovS,
            Copy(Kind::Double) => Op::MovD,
            Constant(constant) if constant.is_load() => Op::Lw,
            Constant(_) => Op::Addiu,
            Spill(kind, _) => kind.store(),
            Reload(kind, _) => kind.load(),
            Barrier | Count(_) | Entry(_) | Unreachable => Op::Nop,
            Call(call) if call.callee.is_some() => Op::Jal,
            Call(_) => Op::Jalr,
            TailCall(call) if call.callee.is_some() => Op::J,
            Jump => Op::J,
            JumpRegister(_) | Return(_) | TailCall(_) => Op::Jr,
        }
    }

    pub fn is_call(&self) -> bool {
        matches!(self.operation, Operation::Call(_))
    }

    pub fn is_terminator(&self) -> bool {
        use Operation::*;
        matches!(self.operation, Jump | Branch(..) | JumpRegister(_) | Return(_) | TailCall(_) | Unreachable)
    }
}
