//! Compiles C and MinCaml to MIPS32, assembles the result, and runs it on an emulator that counts cycles and checks the
//! calling convention. Each function does what the command of the same name does, and [`Options`] takes its flags.
//!
//! ```
//! use mipskit::{Options, Outcome};
//!
//! let folder = tempfile::tempdir()?;
//! let file = folder.path().join("echo.s");
//! std::fs::write(&file, "main: li $v0, 5\n syscall\n move $a0, $v0\n li $v0, 1\n syscall\n jr $ra\n")?;
//!
//! let options = Options::new().flags(["--check", "all", "--cpu", "textbook"])?;
//! let program = mipskit::build([&file], &options)?;
//! let run = mipskit::run(&program, &options, &[], b"42\n");
//! assert_eq!((run.report.outcome, &run.stdout[..]), (Outcome::Exit, &b"42"[..]));
//! assert!(run.report.violations.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use mipskit_bench::{
    BenchFailure, BenchOptions, BenchResults, Comparison, FunctionRow, RankingEntry, Row, Setup, bench,
};
pub use mipskit_compiler::regalloc::{Allocator, Candidate, Formula, Heuristic, Spill};
pub use mipskit_conformance::{CaseResult, Compare, Mnemonics, Rules, TestOptions, TestResults, test};
pub use mipskit_driver::{Error, Options, Program, Run, Shard, build, run};
pub use mipskit_machine::{
    BranchCounts, BuildError, CacheCounts, Caches, Check, Fault, FaultKind, Outcome, Rates, Report, Stalls, Violation,
};
