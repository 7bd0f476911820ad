//! Passes on arithmetic.

pub mod addresses;
pub mod dead_code;
pub mod division;
pub mod fold;
pub mod propagate;
pub mod rebase;
pub mod sink;
pub mod unused_bits;
