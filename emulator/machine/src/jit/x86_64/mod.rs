//! All that is particular to x86-64. The code needs nothing beyond SSE2, and uses BMI2 where the host has it.
//!
//! | Host register | Holds |
//! |---|---|
//! | `rbx` | guest address 0, with the context below it |
//! | `rbp`, `rsi`, `rdi`, `r8` to `r14` | guest registers, zero-extended; `rbp` is `$sp`, except in loops that leave that alone |
//! | `r13`, `r14d` and `xmm13`, with the shadow checks | the shadow, its suspect integer registers, and its written registers |
//! | `r15d` | the budget of instructions |
//! | `xmm14`, `xmm15` | the other counts |
//! | `xmm1` to `xmm12` | copies of floating-point registers, within a block |
//! | `rax`, `xmm0` | scratch |
//! | `rcx`, `rdx` | scratch too, and guest registers between such uses if there are no caches, predictor or shadow checks |
//! | `rdx` | a branch's operand across a delay slot that overwrites it |

#![expect(clippy::useless_conversion, reason = "`dynasm!` converts the number of every register")]

/// Assembles into the `code` of its first argument.
macro_rules! asm {
    ($owner:expr; $($instructions:tt)*) => {{
        #[allow(unused_imports)]
        use dynasmrt::{DynasmApi, DynasmLabelApi};
        dynasmrt::dynasm!($owner.code; .arch x64; $($instructions)*)
    }};
}

mod allocation;
mod branches;
mod caches;
mod calls;
mod checks;
mod control;
mod counting;
mod definitions;
mod emitter;
mod faults;
mod float;
mod integer;
mod memory;
mod operands;
mod predication;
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
const MAPPED: [Host; 12] = [5, 6, 7, 8, 9, 10, 11, 12, 13, 14, EDX, ECX];
/// So many of those are never scratch, without the shadow checks and with them.
const PERMANENT: [usize; 2] = [10, 8];

pub(super) const MAPPED_REGISTERS: usize = MAPPED.len();

fn has_bmi2() -> bool {
    std::arch::is_x86_feature_detected!("bmi2")
}
