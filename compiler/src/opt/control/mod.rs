//! Passes that reshape the control-flow graph.

pub mod select;
pub mod thread;
pub mod tidy;
