//! Internal to mipskit: the emulator, its cycle model and its checks.

mod report;

pub use report::{BuildError, Check, Fault, FaultKind, Outcome, Report, Stalls, Violation};
