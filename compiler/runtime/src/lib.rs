//! Internal to mipskit: the C library and MinCaml's, compiled.
//!
//! ```
//! assert!(mipskit_runtime::header("stdio.h").is_some());
//! assert!(mipskit_runtime::header("conio.h").is_none());
//! ```

mod headers;

pub use headers::header;
