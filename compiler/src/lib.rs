//! Internal to mipskit: the compiler from C, MinCaml and three-address code to MIPS32 assembly text. Use the `mipskit`
//! crate; this one may change in any release.
//!
//! [`Compiler`] is the whole pipeline, and `docs/architecture.md` says what each module holds.

pub mod graph;

pub mod ids;

pub mod mincaml;

pub mod opt;

pub mod options;

pub mod program;

pub mod scalar;

pub mod tac;

pub mod tree;

pub mod scopes;

pub mod mips;

pub mod regalloc;

pub mod stack_machine;

mod debug_info;
mod insight;
mod c;
mod pipeline;
mod prototype;
mod stage;

pub use insight::{Insight, Inspected, TacLine};
pub use pipeline::{Compiled, Compiler, Input, Language, passes};
pub use prototype::Prototype;
pub use stage::Stage;
