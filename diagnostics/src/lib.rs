//! Internal to mipskit: messages about source files, and the one way in which the compiler and the assembler read
//! files. Use the `mipskit` crate; this one may change in any release.
//!
//! ```
//! use mipskit_diagnostics::{Diagnostic, Excerpt};
//!
//! let text = b"main:\n  addd $t0, $t1, $t2\n";
//! let error = Diagnostic::error("unknown instruction `addd`").at(Excerpt::of_span("a.s", text, 8..12));
//! assert_eq!(error.excerpt.as_ref().map(|at| (at.line, at.column)), Some((2, 3)));
//! assert!(error.to_string().contains("addd $t0, $t1, $t2"));
//! ```

mod excerpt;
mod files;
mod render;

pub use excerpt::Excerpt;
pub use files::{Disk, Files, MAX_FILE_BYTES, MemoryFiles, decode_text, without_dots};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// An error or a warning, with everything that is needed to show it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub excerpt: Option<Box<Excerpt>>,
    pub notes: Vec<Note>,
    pub help: Option<String>,
    /// The name that gcc gives a warning of this kind, as in `-Wformat`.
    pub flag: Option<&'static str>,
    /// What a `#pragma GCC diagnostic` asks this warning to be, whatever the command line says.
    pub requested: Option<Severity>,
}

/// A further fact, such as where a name was first defined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub message: String,
    pub excerpt: Option<Excerpt>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        let (excerpt, notes, help, flag, requested) = Default::default();
        Self { severity: Severity::Error, message, excerpt, notes, help, flag, requested }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn at(mut self, excerpt: Excerpt) -> Self {
        self.excerpt = Some(Box::new(excerpt));
        self
    }

    pub fn note(mut self, message: impl Into<String>) -> Self {
        self.notes.push(Note { message: message.into(), excerpt: None });
        self
    }

    pub fn note_at(mut self, message: impl Into<String>, excerpt: Excerpt) -> Self {
        self.notes.push(Note { message: message.into(), excerpt: Some(excerpt) });
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn flag(mut self, flag: &'static str) -> Self {
        self.flag = Some(flag);
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Loads the text of each excerpt that has only a line number. If its file is gone, just the number is shown.
    pub fn load_lines(&mut self, files: &dyn Files) {
        let noted = self.notes.iter_mut().filter_map(|note| note.excerpt.as_mut());
        for excerpt in self.excerpt.as_deref_mut().into_iter().chain(noted) {
            excerpt.load_line(files);
        }
    }
}
