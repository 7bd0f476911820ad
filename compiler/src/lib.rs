//! Internal to mipskit: the compiler from C, MinCaml and three-address code to MIPS32 assembly text. Use the `mipskit`
//! crate; this one may change in any release.

pub mod graph;

pub mod ids;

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
