//! Internal to mipskit: the compiler's front ends, from C and MinCaml to a typed tree, and the parts of a program that
//! all its later forms share. Use the `mipskit` crate; this one may change in any release.
//!
//! This is a crate of its own so that it can be built while the rest of the compiler is.

pub mod c;
mod c_dialect;
pub mod ids;
mod linked_text;
pub mod mincaml;
pub mod options;
pub mod program;
pub mod scalar;
pub mod scopes;
pub mod stack;
pub mod tree;

pub use linked_text::{LinkedText, Origin};
