//! Internal to mipskit. This crate turns files and options into an image, and an image into a report. Use the `mipskit`
//! crate; this one may change in any release.
//!
//! ```
//! use mipskit_driver::{Build, Options, ProgramFiles, Source, capture};
//!
//! let sources = [Source::new("three.s", b"main: li $a0, 3\nli $v0, 17\nsyscall".to_vec()).unwrap()];
//! let options = Options::new().flags(["--cpu", "textbook"]).unwrap();
//! let image = Build::new(&sources, options.settings()).image().unwrap().image;
//! let config = &options.settings().machine;
//! let run = capture(&ProgramFiles(&sources), b"", |host| mipskit_machine::run(&image, config, host).report);
//! assert_eq!((run.report.exit, run.report.cycles), (3, 7));
//! ```

mod archives;
mod build;
pub mod cc;
mod command_line;
mod error;
pub mod exec;
mod false_directives;
mod fence;
mod first_run;
pub mod flags;
pub mod gcc_flags;
pub mod interrupt;
mod library;
mod lto;
mod objects;
mod options;
mod output_file;
mod parallel;
pub mod picture;
mod recorded;
mod source;
pub mod spreadsheet;
pub mod values;
mod warnings;

pub use build::{Build, Built, COMPILED_NAME};
pub use command_line::split_command;
pub use error::Error;
pub use exec::Exec;
pub use fence::Fence;
pub use first_run::edge_profile;
pub use library::{Program, Run, build, capture, run};
pub use options::{Options, Settings};
pub use output_file::{check_writable, replace_file};
pub use parallel::{Shard, in_parallel};
pub use recorded::Recorded;
pub use source::{Language, ProgramFiles, Source};
