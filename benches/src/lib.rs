//! Internal to mipskit: allocators and spill heuristics compared by cycles. Use the `mipskit` crate; this one may
//! change in any release.
//!
//! Each program is optimised once, then allocated, checked, run and measured in every way asked for. The
//! [`BenchResults`] are plain rows; the ranking, the page and the comparison with a baseline are views of them.
//!
//! ```
//! use mipskit_bench::{BenchOptions, bench};
//! use mipskit_compiler::regalloc::Allocator;
//!
//! let mut options = BenchOptions::default();
//! options.allocators = vec![Allocator::Briggs];
//! options.regs = vec![4, 16];
//! let results = bench(["sha256"], &options)?;
//! assert!(results.rows[0].spill_loads > results.rows[1].spill_loads);
//! # Ok::<(), mipskit_driver::Error>(())
//! ```

mod baseline;
mod conditions;
mod measure;
mod options;
mod page;
mod programs;
mod ranking;
mod results;
mod rival;
mod runner;
mod spreadsheet;
mod statistics;
mod subject;
mod table;
mod terminal;
mod tune;

pub use baseline::Comparison;
pub use options::BenchOptions;
pub use ranking::RankingEntry;
pub use results::{BenchFailure, BenchResults, FunctionRow, Row, Setup};
pub use runner::{bench, bench_with_progress};
pub use tune::{Gain, TuneOptions, Tuned, tune};
