//! Facts about functions and programs. Each is a value, which a pass computes when it needs it.

mod alignment;
pub mod call_graph;
pub mod cost;
mod definitions;
mod effects;
mod hotness;
pub mod implication;
mod linear;
mod pointers;
mod range;
pub mod ranges;
pub mod ranking;
pub mod specialised;
pub mod statics;

pub use alignment::Alignments;
pub use call_graph::CallGraph;
pub use definitions::{Definitions, Expression};
pub use effects::Effects;
pub use hotness::Hotness;
pub use linear::Linear;
pub use pointers::{Memory, Object, Place, Pointers, Touch};
pub use range::Range;
pub use statics::Statics;
