//! How to compile.

use std::path::PathBuf;

use mipskit_isa::{Convention, CpuModel};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub level: Level,
    /// Names of passes to leave out.
    pub disabled_passes: Vec<String>,
    /// Describe frames, types and variables for a debugger. Lines are always given.
    pub debug: bool,
    pub include_dirs: Vec<PathBuf>,
    /// `-D` and `-U`, in the order given.
    pub macros: Vec<MacroFlag>,
    /// Leave out MinCaml's checks of array indices.
    pub no_bounds_checks: bool,
    pub backend: Backend,
    pub allocation: crate::regalloc::Options,
    /// Between the program's own functions. `None` is the back end's own.
    pub convention: Option<Convention>,
    pub nonlocal: Nonlocal,
    pub dynamic: Dynamic,
    pub frames: Frames,
    pub target: Target,
    /// What to schedule for.
    pub cpu: CpuModel,
    /// Functions that are called from outside by o32 under their own names, even if internal, as a unit test does.
    pub entry_points: Vec<String>,
    /// Check each intermediate form after each pass. A failure is a bug of ours, and panics.
    pub verify: bool,
}

impl Options {
    /// Whether a pass that belongs to `level` and above is to run.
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroFlag {
    /// `NAME`, `NAME=text` or `NAME(parameters)=text`.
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

/// How a nested function reaches the variables of those around it.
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
    /// No delay slots, and only what both SPIM and MARS accept.
    Spim,
}
