//! The data that translated code works on. It lies just below guest memory, so one host register reaches both.

use mipskit_isa::Replacement;

use crate::blocks::{MAX_DECODED_OPS, MAX_VERSIONS};
use crate::calls::Stray;
use crate::cpu::Cpu;
use crate::memory::flat::GUARD_BYTES;
use crate::timing::cache::CacheState;

use super::checks::Views;
use super::copies::WordCopies;
use super::host::MAPPED_REGISTERS;
use super::quarantine::Quarantine;

pub(super) const STACK_WORDS: usize = 2 << 20;
/// This much of the stack is kept free for signal handlers, and for the Rust functions that translated code calls.
pub(super) const STACK_RESERVE_WORDS: usize = 64 << 10;

pub(super) const NEAR_LINES: usize = 2048;

/// Returns whether translated code works on a copy of the cache's lines, with no help from Rust.
pub(super) fn is_near(cache: &CacheState) -> bool {
    let is_simple =
        cache.shape.ways == 1 || cache.shape.ways == 2 && cache.shape.replacement == Replacement::LeastRecentlyUsed;
    is_simple && cache.lines.len() <= NEAR_LINES
}

/// All zeros is a valid value, and the system provides pages only as they are touched.
#[repr(C, align(4096))]
pub(super) struct Context {
    pub words: WordCopies,
    pub quarantine: Quarantine,
    /// A profile's count of how often each of the graph's ops has had each `Freeze`.
    pub blame: [[u64; 3]; MAX_DECODED_OPS],
    /// A profile's count of how often each version has ended by each exit.
    pub runs: [[u64; 2]; MAX_VERSIONS],
    /// The host address of each version that translated code calls.
    pub callees: [usize; MAX_VERSIONS],
    /// The host's stack while translated code runs. It holds a frame for each guest call (`frames`).
    pub stack: [u32; STACK_WORDS],
    pub state: State,
}

#[repr(C)]
pub(super) struct State {
    /// The slots that live in host registers are out of date here.
    pub cpu: Cpu,
    /// The values of those host registers, on entering and leaving.
    pub registers: [u32; MAPPED_REGISTERS],
    /// When the code is left, this is the target of a jump through a register, or the state in which a call came back.
    pub operand: u32,
    /// The number of instructions that may still run.
    pub budget: i32,
    /// The other counts, in the host's own arrangement.
    pub tallies: [[u32; 4]; 2],
    /// What is to be added to the counts of these names in `Meter`.
    pub freezes: [u64; 3],
    pub guesses: u64,
    pub second_accesses: u64,
    /// Each cache and the lines that it holds, indexed by `Side`.
    pub caches: [*mut CacheState; 2],
    pub lines: [*mut u32; 2],
    /// The lines of each cache that `is_near`.
    pub near_lines: [[u32; NEAR_LINES]; 2],
    /// The predictor's counters.
    pub counters: *mut u8,
    /// The start and the end of `CallStack::links`, and the end of its capacity.
    pub links: [*mut u32; 3],
    /// The bits in which `$sp` was misaligned when the outermost frame's activation began.
    pub misalignment: u32,
    /// The stray return that the outermost frame's activation may repeat. Without one, its jump is at no instruction.
    pub stray: Stray,
    /// The host's rounding mode and flags for the guest, and for Rust.
    pub float_environment: u32,
    pub outer_float_environment: u32,
    pub views: Views,
    /// Room for the checks of one instruction, when the scratch registers are too few.
    pub scratch: [u32; 2],
    /// Room for the written registers during a light callout.
    pub written: [u32; 4],
    /// These four are host addresses.
    pub resume: usize,
    pub stack_pointer: usize,
    pub stack_limit: usize,
    pub outer_stack_pointer: usize,
}

/// The distance of guest address 0 from the start of the context.
pub(super) const ORIGIN: usize = size_of::<Context>() + GUARD_BYTES;

/// Gives the displacement of a field of the context from guest address 0.
macro_rules! field {
    ($($path:tt)+) => {
        std::mem::offset_of!($crate::jit::context::Context, $($path)+) as i32 - $crate::jit::context::ORIGIN as i32
    };
}

pub(super) use field;
