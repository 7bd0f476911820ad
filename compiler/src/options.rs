//! The options of one compilation.

use std::path::PathBuf;
use std::sync::Arc;

pub use mipskit_front::options::{
    Backend, CDialect, Dynamic, Frames, Level, MacroFlag, Nonlocal, Sight, Standard, Target,
};
use mipskit_isa::{Convention, CpuModel};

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

    /// Returns the part that the front ends read.
    pub(crate) fn for_front_ends(&self) -> mipskit_front::options::Options {
        mipskit_front::options::Options {
            level: self.level,
            sight: self.sight,
            debug: self.debug,
            dialect: self.dialect.clone(),
            warns_of_pointer_sign: self.warns_of_pointer_sign,
            quote_dirs: self.quote_dirs.clone(),
            include_dirs: self.include_dirs.clone(),
            system_dirs: self.system_dirs.clone(),
            forced_includes: self.forced_includes.clone(),
            no_standard_includes: self.no_standard_includes,
            macros: self.macros.clone(),
            no_bounds_checks: self.no_bounds_checks,
            backend: self.backend,
            nonlocal: self.nonlocal,
            dynamic: self.dynamic,
            frames: self.frames,
            target: self.target,
            entry_points: self.entry_points.clone(),
        }
    }
}
