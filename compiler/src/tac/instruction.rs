//! The instructions of a block, and their operands.

use super::{SlotId, Temp};
use crate::program::{Access, Location, Signature, SymbolId};
use crate::scalar::{BinaryOp, Type, UnaryOp, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Operand {
    Temp(Temp),
    /// The address of a slot, plus an offset.
    Slot(SlotId, i32),
    /// The address of a function, static data or a label, plus an offset.
    Symbol(SymbolId, i32),
    Constant(Value),
}

impl Operand {
    pub const fn int(value: i32) -> Self {
        Self::Constant(Value::I32(value))
    }

    pub fn zero(ty: Type) -> Self {
        Self::Constant(Value::from_bits(ty, 0))
    }

    pub fn as_temp(self) -> Option<Temp> {
        if let Self::Temp(temp) = self { Some(temp) } else { None }
    }

    pub fn as_constant(self) -> Option<Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    /// Returns the value of a constant `I32`.
    pub fn as_int(self) -> Option<i32> {
        if let Self::Constant(Value::I32(value)) = self { Some(value) } else { None }
    }

    /// Returns this `I32` plus `bytes`, if the sum needs no instruction.
    pub fn displaced(self, bytes: i32) -> Option<Self> {
        match self {
            Self::Slot(slot, offset) => Some(Self::Slot(slot, offset.wrapping_add(bytes))),
            Self::Symbol(symbol, offset) => Some(Self::Symbol(symbol, offset.wrapping_add(bytes))),
            Self::Constant(Value::I32(value)) => Some(Self::int(value.wrapping_add(bytes))),
            _ => (bytes == 0).then_some(self),
        }
    }
}

impl From<Temp> for Operand {
    fn from(temp: Temp) -> Self {
        Self::Temp(temp)
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::Constant(value)
    }
}

/// The address `base + offset`. The offset may be of any size, and the base may have one of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Operand,
    pub offset: i32,
}

impl Address {
    pub fn plus(self, bytes: i32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl From<Operand> for Address {
    fn from(base: Operand) -> Self {
        Self { base, offset: 0 }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// There is a result exactly when the operation gives a value, except that a call's value may be dropped.
    pub result: Option<Temp>,
    pub operation: Operation,
    pub location: Location,
}

impl Instruction {
    pub fn assign(result: Temp, operation: Operation, location: Location) -> Self {
        Self { result: Some(result), operation, location }
    }

    pub fn effect(operation: Operation, location: Location) -> Self {
        Self { result: None, operation, location }
    }
}

/// An operation that is not explained here means the same as the form of that name in the [tree](crate::tree).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Copy(Operand),
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, Operand, Operand),
    /// Gives `then` if the `I32` condition is not 0, and `otherwise` if it is.
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    /// Makes an `I64` of two words.
    Pair {
        low: Operand,
        high: Operand,
    },
    /// Gives the upper word of an `I64`. Converting it to `I32` gives the lower.
    High(Operand),
    Load {
        address: Address,
        access: Access,
    },
    Store {
        address: Address,
        value: Operand,
        access: Access,
    },
    /// Copies bytes between two places that are either the same or do not overlap.
    CopyBytes {
        to: Operand,
        from: Operand,
        size: u32,
        align: u32,
    },
    ClearBytes {
        to: Operand,
        size: u32,
        align: u32,
    },
    Call(Box<Call>),
    CheckBounds {
        index: Operand,
        length: Operand,
    },
    /// Gives the address of this many more bytes of stack.
    Allocate(Operand),
    SaveStack,
    RestoreStack(Operand),
    Barrier,
    UnnamedArguments,
    FrameAddress,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Operand,
    pub arguments: Vec<Operand>,
    pub signature: Signature,
    /// The block returns at once, with this call's result or none, and nothing points into the caller's record. So the
    /// back end may jump to the callee, where the conventions allow it.
    pub may_be_tail: bool,
}

impl Call {
    pub fn new(callee: Operand, arguments: Vec<Operand>, signature: Signature) -> Self {
        Self { callee, arguments, signature, may_be_tail: false }
    }

    /// Returns the callee, if it is called by name.
    pub fn direct(&self) -> Option<SymbolId> {
        if let Operand::Symbol(symbol, 0) = self.callee { Some(symbol) } else { None }
    }
}

/// Lists the operands of each operation once, for both shared and mutable visits.
macro_rules! operands {
    ($name:ident $(, $mutable:tt)?) => {
        pub fn $name(&$($mutable)? self, mut visit: impl FnMut(&$($mutable)? Operand)) {
            use Operation::*;
            match self {
                Copy(only) | Unary(_, only) | High(only) | Allocate(only) | RestoreStack(only) => visit(only),
                ClearBytes { to: only, .. } | Load { address: Address { base: only, .. }, .. } => visit(only),
                Binary(_, first, second)
                | Pair { low: first, high: second }
                | Store { address: Address { base: first, .. }, value: second, .. }
                | CopyBytes { to: first, from: second, .. }
                | CheckBounds { index: first, length: second } => {
                    visit(first);
                    visit(second);
                }
                Select { condition, then, otherwise } => [condition, then, otherwise].into_iter().for_each(visit),
                Call(call) => {
                    visit(&$($mutable)? call.callee);
                    (&$($mutable)? call.arguments).into_iter().for_each(visit);
                }
                SaveStack | Barrier | UnnamedArguments | FrameAddress => {}
            }
        }
    };
}

impl Operation {
    operands!(for_each_operand);
    operands!(for_each_operand_mut, mut);

    pub fn for_each_use(&self, mut visit: impl FnMut(Temp)) {
        self.for_each_operand(|operand| operand.as_temp().into_iter().for_each(&mut visit));
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let Self::Call(call) = self { Some(call) } else { None }
    }

    /// Returns true if the result depends on the operands alone. A division may still fault.
    pub fn is_arithmetic(&self) -> bool {
        use Operation::*;
        matches!(self, Copy(_) | Unary(..) | Binary(..) | Select { .. } | Pair { .. } | High(_))
    }

    /// Returns true if the operation must happen even if nothing uses its result. An unused load or division need not fault.
    pub fn has_effect(&self) -> bool {
        match self {
            Self::Load { access, .. } => access.volatile,
            Self::SaveStack | Self::UnnamedArguments | Self::FrameAddress => false,
            _ => !self.is_arithmetic(),
        }
    }
}
