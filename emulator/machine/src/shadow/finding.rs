//! A finding holds the facts of a mistake that the shadow checks have found. `messages` puts it into words.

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
    /// The value lay in the home area of the call at this address, where the callee may have overwritten it.
    HomeArea(u32),
}

/// What an undefined value was about to decide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sink {
    Branch,
    Address,
    SystemCall,
    Allocator,
}

/// How a call changed a register that its caller had set. If `after` equals `before`, it only had the right to.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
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

/// What a caller has done wrong with its callee's home area.
#[derive(Clone, Copy, Debug)]
pub enum HomeUse {
    /// The caller's whole frame has only so many bytes.
    Unreserved {
        reserved: u32,
    },
    Save {
        register: Resource,
        saved_at: u32,
    },
    /// The instruction at `used_at` needs a value that was kept there.
    Value {
        used_at: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum FindingKind {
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
    /// A store into the frame of the caller that `test: call` stands for, which begins at `frame`.
    AboveArguments {
        address: u32,
        frame: u32,
    },
    /// `argument` is an index for [`super::Shadow::guarded`].
    Overrun {
        argument: usize,
        address: u32,
        bytes: u32,
        is_store: bool,
    },
    /// A system call's string starts in a label's data and ends outside it.
    StringOverrun {
        start: u32,
        end: u32,
        is_store: bool,
    },
    HomeArea {
        misuse: HomeUse,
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

impl FindingKind {
    pub fn check(&self) -> Check {
        match self {
            Self::ClobberedRead { .. } => Check::ClobberedRead,
            Self::Uninitialized { .. } => Check::Uninitialized,
            Self::BelowStack { .. } => Check::BelowStack,
            Self::FrameOverwrite { .. } | Self::AboveArguments { .. } => Check::FrameOverwrite,
            Self::Overrun { .. } | Self::StringOverrun { .. } => Check::Overrun,
            Self::HomeArea { .. } => Check::HomeArea,
            Self::ExpressionMovedStack { .. } | Self::ExpressionChangedStack { .. } => Check::ExpressionStack,
            Self::HeapAccess { .. } | Self::BadFree { .. } => Check::Heap,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub kind: FindingKind,
    /// The instruction at fault, or the one after the mark.
    pub pc: u32,
    /// The index of the `#@ end` mark at fault.
    pub mark: Option<usize>,
    /// The calls under way when `pc` ran, if that was some time ago.
    pub chain: Option<Chain>,
    /// A lenient run reports it, but does not hold it against the program.
    pub is_tolerated: bool,
}

impl Finding {
    pub fn new(kind: FindingKind, pc: u32) -> Self {
        Self { kind, pc, mark: None, chain: None, is_tolerated: false }
    }
}
