//! Passes that reshape the control-flow graph.

pub mod chains;
pub mod factor;
pub mod flags;
pub mod intervals;
pub mod select;
pub mod states;
pub mod superblocks;
pub mod tables;
pub mod thread;
pub mod tidy;
