//! The options of one compilation.

use std::path::PathBuf;
use std::sync::Arc;

use mipskit_isa::{Convention, CpuModel};

pub use crate::c_dialect::{CDialect, Standard};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    pub sight: Sight,
    /// The names of the passes to leave out.
    pub disabled_passes: Vec<String>,
    /// Describes frames, types and variables for a debugger. Line numbers are always given.
    pub debug: bool,
    pub dialect: CDialect,
    /// Warns where an `int *` is given for an `unsigned *` and the like, which many correct programs do.
    pub warns_of_pointer_sign: bool,
    /// The folders of `-iquote`, which are searched first, and only for names in quotes.
    pub quote_dirs: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    /// The folders of `-isystem`, which are searched after those of `-I`. Their headers draw no warnings.
    pub system_dirs: Vec<PathBuf>,
    /// The files of `-include`, which are read before each source.
    pub forced_includes: Vec<PathBuf>,
    /// Leaves the library's headers out of the search, as `-nostdinc` does.
    pub no_standard_includes: bool,
    /// The `-D` and `-U` flags, in the order given.
    pub macros: Vec<MacroFlag>,
    /// Leaves out MinCaml's checks of array indices.
    pub no_bounds_checks: bool,
    pub backend: Backend,
    pub allocation: crate::regalloc::Options,
    /// The calling convention between the program's own functions. With `None`, the back end uses its default.
    pub convention: Option<Convention>,
    pub nonlocal: Nonlocal,
    pub dynamic: Dynamic,
    pub frames: Frames,
    pub target: Target,
    /// The processor to schedule instructions for.
    pub cpu: CpuModel,
    /// Makes the program count its calls and edges, in the table that [`crate::tac::profile`] describes.
    pub counts_edges: bool,
    /// The file of `--use-profile`.
    pub profile: Option<PathBuf>,
    /// The profile of the optimised code that the first run of `--spill profile` left.
    pub spill_profile: Option<Arc<str>>,
    /// Functions that outside code, such as a unit test, calls by o32 under their own names, even if they are internal.
    pub entry_points: Vec<String>,
    /// Tells which names the library defines. With it, a whole program may make its other names internal.
    pub library_defines: Option<fn(&str) -> bool>,
    /// Checks each intermediate form after each pass. A failure is a bug in the compiler, and panics.
    pub verify: bool,
}

impl Options {
    /// Returns true if a pass that belongs to `level` and above should run.
    pub fn runs(&self, pass: &str, level: Level) -> bool {
        self.level >= level && !self.disabled_passes.iter().any(|disabled| disabled == pass)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    O0,
    O1,
    #[default]
    O2,
}

/// How much of the program the compiler sees. It assumes nothing about the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sight {
    /// These files and the library are the whole program.
    Whole,
    /// These files are about to be linked with objects or assembly.
    Part,
    /// These files become an object, which may be linked with any number of others.
    #[default]
    Object,
    /// This file is a member of our own library.
    Library,
}

impl Sight {
    /// Returns true if a function that these files call but do not define can only be the library's.
    pub fn knows_library(self) -> bool {
        matches!(self, Self::Whole | Self::Library)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// The text is `NAME`, `NAME=text` or `NAME(parameters)=text`.
    Define(String),
    Undefine(String),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    #[default]
    Registers,
    Accumulator,
    /// A stack machine that keeps this many of its top entries in registers.
    Stack(u8),
}

/// How a nested function reaches the variables of the functions around it: by a chain of static links, or by a display.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nonlocal {
    #[default]
    Chain,
    Display,
}

/// How the current binding of a dynamic variable is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dynamic {
    #[default]
    Shallow,
    Deep,
}

/// Where activation records live.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Frames {
    #[default]
    Stack,
    Static,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Target {
    #[default]
    Linux,
    /// The code has no delay slots, and uses only what both SPIM and MARS accept.
    Spim,
}
