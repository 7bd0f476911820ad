//! The options that the front ends read.

use std::path::PathBuf;

pub use crate::c_dialect::{CDialect, Standard};

/// A part of the compiler's own `Options`, which describes each field.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    pub sight: Sight,
    pub debug: bool,
    pub dialect: CDialect,
    pub warns_of_pointer_sign: bool,
    pub quote_dirs: Vec<PathBuf>,
    pub include_dirs: Vec<PathBuf>,
    pub system_dirs: Vec<PathBuf>,
    pub forced_includes: Vec<PathBuf>,
    pub no_standard_includes: bool,
    pub macros: Vec<MacroFlag>,
    pub no_bounds_checks: bool,
    pub backend: Backend,
    pub nonlocal: Nonlocal,
    pub dynamic: Dynamic,
    pub frames: Frames,
    pub target: Target,
    pub entry_points: Vec<String>,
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
