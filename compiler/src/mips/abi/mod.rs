//! These modules say how functions call each other, whichever back end made their code.

mod call_graph;
mod conventions;
mod passing;
mod record;
mod stub;

pub use call_graph::{CallGraph, CallSite, Summary};
pub use conventions::Conventions;
pub use passing::{Argument, HOME_BYTES, Placement, Word};
pub use record::{Content, Field, Record, RecordBase};
pub use stub::write_stub;
