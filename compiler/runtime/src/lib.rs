//! Internal to mipskit: the C library and MinCaml's, compiled. Use the `mipskit` crate; this one may change in any
//! release.
//!
//! ```
//! use mipskit_compiler::options::Target;
//!
//! assert!(mipskit_runtime::header("stdio.h").is_some());
//! assert!(mipskit_runtime::library(Target::Linux).defines("printf"));
//! ```

mod headers;
mod standalone;

use mipskit_assembler::Library;
use mipskit_compiler::options::Target;

pub use headers::header;

pub fn library(target: Target) -> Library<'static> {
    Library::open(match target {
        Target::Linux => include_bytes!(concat!(env!("OUT_DIR"), "/linux.library")),
        Target::Spim => include_bytes!(concat!(env!("OUT_DIR"), "/spim.library")),
    })
}

/// The compiler's `text` for [`Target::Spim`] and the parts of the library that it reaches, as one file that SPIM and
/// MARS run. The program must link.
pub fn standalone(text: &str) -> String {
    standalone::link(text, include_str!(concat!(env!("OUT_DIR"), "/spim.s")).split('\x0c'))
}
