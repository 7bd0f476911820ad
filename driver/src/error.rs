//! The error of the public interface.

use std::fmt;

use mipskit_diagnostics::{Diagnostic, Disk};
use mipskit_machine::Report;

/// Why something could not be done: wrong flags, a missing file, or a program that does not build.
/// It displays as the command line would show it.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// Returns the report that `--report` would write, whose `errors` give each cause with its file and line.
    pub fn report(&self) -> Report {
        Report::of_errors(&self.diagnostics)
    }

    #[doc(hidden)]
    pub fn new(message: impl fmt::Display) -> Self {
        Self { diagnostics: vec![Diagnostic::error(message.to_string())] }
    }

    #[doc(hidden)]
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

#[doc(hidden)]
impl From<Vec<Diagnostic>> for Error {
    fn from(mut diagnostics: Vec<Diagnostic>) -> Self {
        diagnostics.iter_mut().for_each(|diagnostic| diagnostic.load_lines(&Disk));
        Self { diagnostics }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.diagnostics.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for Error {}
