//! Guards the files that commands write. A mistake such as `--report a.c b.c` must not overwrite a source or a case.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use mipskit_diagnostics::Disk;
use mipskit_driver::{Error, check_writable, replace_file};

use super::Failure;
use crate::terminal;

/// People write the files that have these extensions. They are sources in the languages that courses compile, and
/// cases.
const SOURCE_EXTENSIONS: [&str; 28] = [
    "c", "h", "i", "ml", "mli", "tac", "s", "asm", "mips", "inc", "handler", "in", "out", "toml", "cc", "cpp", "hpp",
    "cl", "tig", "decaf", "java", "py", "rs", "go", "hs", "sh", "y", "l",
];

/// This much of an existing file tells whether a command wrote it.
const HEAD_BYTES: u64 = 512;

/// The kind of file that a command writes. An output may always replace an earlier output of its own kind.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// An executable or an object.
    Elf,
    Json,
    /// JUnit XML or an HTML page.
    Markup,
    /// A table whose first column has this name.
    Csv(&'static str),
    /// A file that its contents do not identify. These are the extensions that it usually has.
    Named(&'static [&'static str]),
}

impl Kind {
    fn describes(self, path: &Path, head: &[u8]) -> bool {
        match self {
            Self::Elf => head.starts_with(b"\x7fELF"),
            Self::Json => head.starts_with(b"{") && String::from_utf8_lossy(head).contains("\"version\""),
            Self::Markup => head.starts_with(b"<?xml") || head.to_ascii_lowercase().starts_with(b"<!doctype html"),
            Self::Csv(column) => head.starts_with(format!("{column},").as_bytes()),
            Self::Named(extensions) => extension_of(path).is_some_and(|it| extensions.contains(&it.as_str())),
        }
    }
}

/// A file to write, or `-` for standard output.
pub struct Output<'a> {
    path: &'a Path,
    /// The file holds results from an earlier run, which may be read as a baseline and then brought up to date.
    pub holds_results: bool,
}

impl<'a> Output<'a> {
    /// Refuses, before any work is done, a path that names one of `inputs`, a source or a case.
    pub fn new(path: &'a Path, kind: Kind, inputs: &[PathBuf]) -> Result<Self, Failure> {
        let mut output = Self { path, holds_results: false };
        if output.is_standard() || !fs::metadata(path).is_ok_and(|file| file.is_file()) {
            return Ok(output);
        }
        output.refuse_if_among(inputs)?;
        let mut head = Vec::new();
        let _ = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let is_foreign = |name: &Path| is_source(name, inputs) && !kind.describes(name, &head);
        if !head.is_empty() && (is_foreign(path) || is_foreign(&target)) {
            return Err(output.refusal("looks like a source or part of a case"));
        }
        output.holds_results = matches!(kind, Kind::Json | Kind::Csv(_)) && kind.describes(path, &head);
        Ok(output)
    }

    /// Is like [`Self::new`], for a flag that may be absent.
    pub fn optional(path: &'a Option<PathBuf>, kind: Kind, inputs: &[PathBuf]) -> Result<Option<Self>, Failure> {
        path.as_deref().map(|path| Self::new(path, kind, inputs)).transpose()
    }

    pub fn is_standard(&self) -> bool {
        self.path == Path::new("-")
    }

    /// Writes the file, unless the command turned out to read it, as it does a file that a source includes.
    pub fn save(&self, bytes: &[u8]) -> Result<(), Failure> {
        if self.is_standard() {
            return Ok(terminal::write(bytes)?);
        }
        if !self.holds_results && self.path.is_file() {
            self.refuse_if_among(&Disk::paths_read())?;
        }
        Ok(replace_file(self.path, bytes)?)
    }

    /// Finds out before a long run whether its result could be saved.
    pub fn check_writable(&self) -> Result<(), Failure> {
        if self.is_standard() { Ok(()) } else { check_writable(self.path).map_err(Failure::of_arguments) }
    }

    fn refuse_if_among(&self, inputs: &[PathBuf]) -> Result<(), Failure> {
        let Ok(target) = self.path.canonicalize() else { return Ok(()) };
        let mut inputs = inputs.iter().map(PathBuf::as_path).chain([Path::new("/dev/stdin")]);
        if inputs.any(|input| input.canonicalize().is_ok_and(|input| input == target)) {
            return Err(self.refusal("is an input"));
        }
        Ok(())
    }

    fn refusal(&self, reason: &str) -> Failure {
        Failure::of_arguments(Error::new(format!(
            "`{}` {reason}, so it is not written over; name another file, or remove this one first",
            self.path.display()
        )))
    }
}

/// Returns whether `path` looks like a source, by its extension. The inputs' extensions count too, because if the
/// output's name is forgotten, a pattern such as `*.cl` puts an input in its place.
fn is_source(path: &Path, inputs: &[PathBuf]) -> bool {
    extension_of(path).is_some_and(|extension| {
        SOURCE_EXTENSIONS.contains(&extension.as_str())
            || inputs.iter().any(|input| extension_of(input).as_ref() == Some(&extension))
    })
}

fn extension_of(path: &Path) -> Option<String> {
    path.extension().and_then(OsStr::to_str).map(str::to_ascii_lowercase)
}
