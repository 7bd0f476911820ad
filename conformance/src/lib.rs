//! Internal to mipskit: the conformance harness. Use the `mipskit` crate; this one may change in any release.
//!
//! A case is a source file whose `test:` comments and `.out` file say what running it must give (`docs/testing.md`).
//!
//! ```
//! use mipskit_conformance::{TestOptions, test};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let case = "# test: call double(21) = 42\ndouble: addu $v0, $a0, $a0\n jr $ra\n";
//! std::fs::write(folder.path().join("double.s"), case).unwrap();
//!
//! let results = test([folder.path()], &TestOptions::default()).unwrap();
//! assert_eq!((results.passed, results.failed), (1, 0));
//! ```

mod baseline;
mod call;
mod case;
mod discover;
pub mod foreign;
pub mod grade;
mod matrix;
pub mod output;
mod pattern;
mod results;
mod suite;
mod trial;

pub use case::{Mnemonics, Rules};
pub use output::Compare;
pub use results::{CaseResult, TestResults};
pub use suite::{Suite, TestOptions, test, test_file};
