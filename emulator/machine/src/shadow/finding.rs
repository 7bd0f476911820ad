//! What the shadow checks find, as plain facts. `messages` puts them into words.

use mipskit_isa::Resource;

use super::heap::Block;
use crate::{Chain, Check};

/// Where an undefined value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// A register that nothing has written since the program started.
    Register(Resource),
    /// A place in the stack that nothing has written, and nothing has read yet.
    Stack,
    /// The load at this address read such a place.
    Load(u32),
    /// The instruction at this address read a stale register, and we wait to see whether that matters.
    StaleRead(u32),
}

/// What an undefined value was about to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    Branch,
    Address,
    SystemCall,
    Allocator,
}

/// How a call changed a register that its caller had set.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clobber {
    pub call: u32,
    pub callee: u32,
    /// The instruction that last wrote the register.
    pub writer: u32,
    pub before: u32,
    pub after: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Holder {
    Register(Resource),
    Memory(u32),
}

#[derive(Clone, Copy, Debug)]
pub enum Harm {
    ClobberedRead {
        register: Resource,
        clobber: Clobber,
    },
    Uninitialized {
        holder: Holder,
        origin: Origin,
        sink: Sink,
    },
    /// `popped_at` is the instruction that raised `$sp` past the address, if that was the last to raise it.
    BelowStack {
        address: u32,
        popped_at: Option<u32>,
    },
    FrameOverwrite {
        address: u32,
        register: Resource,
        saved_at: u32,
        saved_value: u32,
    },
    /// `opened` is the index of the `#@ expr` mark.
    ExpressionMovedStack {
        opened: usize,
        before: u32,
        after: u32,
    },
    ExpressionChangedStack {
        opened: usize,
        address: u32,
        before: u32,
        after: u32,
        writer: u32,
        writes: bool,
    },
    HeapAccess {
        address: u32,
        bytes: u32,
        is_store: bool,
        nearest: Option<Block>,
    },
    BadFree {
        pointer: u32,
        nearest: Option<Block>,
    },
}

impl Harm {
    pub fn check(&self) -> Check {
        match self {
            Self::ClobberedRead { .. } => Check::ClobberedRead,
            Self::Uninitialized { .. } => Check::Uninitialized,
            Self::BelowStack { .. } => Check::BelowStack,
            Self::FrameOverwrite { .. } => Check::FrameOverwrite,
            Self::ExpressionMovedStack { .. } | Self::ExpressionChangedStack { .. } => Check::ExpressionStack,
            Self::HeapAccess { .. } | Self::BadFree { .. } => Check::Heap,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub harm: Harm,
    /// The instruction at fault, or the one after the mark.
    pub pc: u32,
    /// The index of the `#@ end` mark at fault.
    pub mark: Option<usize>,
    /// The calls under way when `pc` ran, if that was some time ago.
    pub chain: Option<Chain>,
}
