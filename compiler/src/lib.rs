//! Internal to mipskit: the compiler from C, MinCaml and three-address code to MIPS32 assembly text. Use the `mipskit`
//! crate; this one may change in any release.
//!
//! [`Compiler`] is the whole pipeline, and `docs/architecture.md` says what each module holds.
//!
//! ```
//! use mipskit_compiler::options::Options;
//! use mipskit_compiler::{Compiler, Input, Language};
//! use mipskit_diagnostics::Disk;
//!
//! let inputs = [Input { name: "a.c", source: b"int times8(int n) { return n * 8; }", language: Language::C }];
//! let (options, mut diagnostics) = (Options::default(), Vec::new());
//! let mut compiler = Compiler { inputs: &inputs, options: &options, files: &Disk, diagnostics: &mut diagnostics };
//! assert!(compiler.compile().unwrap().text.contains("sll"));
//! ```

mod debug_info;
pub mod graph;
mod insight;
pub mod mips;
pub mod opt;
pub mod options;
mod pipeline;
mod prototype;
pub mod regalloc;
pub mod stack_machine;
mod stage;
pub mod tac;

pub use c::{Dependency, Form, Preprocessed};
pub use insight::{Insight, Inspected, TacLine};
pub use mipskit_front::{LinkedText, Origin, ids, mincaml, program, scalar, scopes, tree};
use mipskit_front::{c, stack};
pub use pipeline::{Compiled, Compiler, Input, Language, passes};
pub use prototype::Prototype;
pub use stage::Stage;
