//! Internal to mipskit: the built-in suite for other people's C compilers (`docs/conform.md`). Use the `mipskit`
//! command; this crate may change in any release.
//!
//! Every case, whether written by hand, generated or random, becomes a `Program`: some C, and the calls that must pass
//! between the compiler's code and ours. The *oracle* works out the right answers. The *partner* is assembly that we
//! write for the other side of each call, and it traps at anything wrong.
//!
//! ```text
//! suite, random ─ oracle ─ program ─┬─ the compiler under test ─┬─ judge ─ explain
//!                                   └─ partner ─────────────────┘
//! ```

mod abi;
mod explain;
mod folder;
mod judge;
mod level;
mod number;
mod oracle;
mod partner;
mod plan;
mod program;
mod random;
mod results;
mod rng;
mod run;
mod suite;

pub use level::Level;
pub use plan::{Selection, export};
pub use results::{Results, Score};
pub use run::{Compile, Conform, Request};
