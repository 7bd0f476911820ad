//! All that is particular to x86-64. The code needs nothing beyond SSE2.
//!
//! | Host register | Holds |
//! |---|---|
//! | `rbx` | guest address 0, with the context below it |
//! | `rbp`, `rsi`, `rdi`, `r8` to `r14` | guest registers, zero-extended; `rbp` is `$sp` |
//! | `r13`, `r14d` and `xmm13`, with the shadow checks | the shadow, its suspect integer registers, and its written registers |
//! | `r15d` | the budget of instructions |
//! | `xmm14`, `xmm15` | the other counts |
//! | `xmm1` to `xmm12` | copies of floating-point registers, within a block |
//! | `rax`, `rcx`, `xmm0` | scratch |
//! | `rdx` | scratch too, but a branch's operand across a delay slot that overwrites it |

#![expect(clippy::useless_conversion, reason = "`dynasm!` converts the number of every register")]

/// Assembles into the `code` of its first argument.
macro_rules! asm {
    ($owner:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        dynasmrt::dynasm!($owner.code; .arch x64; $($instructions)*)
    }};
}

mod caches;
mod calls;
mod checks;
mod control;
mod counting;
mod emitter;
mod faults;
mod float;
mod integer;
mod memory;
mod operands;
mod predictor;
mod routines;

pub(super) use counting::cost_of;
pub(super) use emitter::{Job, translate};
pub(super) use faults::{catch_faults, enter};
pub(super) use float::{float_environment, note_float_flags};
pub(super) use routines::Routines;

type Assembler = dynasmrt::VecAssembler<dynasmrt::x64::X64Relocation>;

/// A host register, by its number in instructions.
type Host = u8;

const EAX: Host = 0;
const ECX: Host = 1;
const EDX: Host = 2;
const MAPPED: [Host; 10] = [5, 6, 7, 8, 9, 10, 11, 12, 13, 14];

pub(super) const MAPPED_REGISTERS: usize = MAPPED.len();
