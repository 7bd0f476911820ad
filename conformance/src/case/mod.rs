//! One test case: its files, and what they expect.

mod comments;
mod expectation;
mod neighbours;
mod rules;

use std::path::{Path, PathBuf};

use mipskit_diagnostics::{Disk, Files};
use mipskit_driver::picture::from_png;
use mipskit_driver::{Language, Options};
use mipskit_machine::Picture;

pub use self::comments::{directives, quotation_length, without_directives};
pub use self::expectation::{Count, Ending, Expectations, ExpectedEnding};
pub use self::neighbours::{Neighbours, Role};
pub use self::rules::{Mnemonics, Rules};

pub struct Case {
    /// The case's source. In an assignment, it may instead be an expected output that has no source.
    pub path: PathBuf,
    pub expectations: Expectations,
    /// The other files of the case's program: first its own, and then the ones that every case has.
    pub companions: Vec<PathBuf>,
    pub input: Option<PathBuf>,
    pub output: Option<PathBuf>,
    pub picture: Option<PathBuf>,
}

impl Case {
    pub fn read(path: PathBuf, shared: &[PathBuf], neighbours: &mut Neighbours) -> Result<Self, String> {
        let source = if Role::of(&path).is_none() { read_text(&path)? } else { Vec::new() };
        let expectations = Expectations::read(&path.display().to_string(), &source).map_err(|it| it.to_string())?;
        let own = expectations.companions.iter().map(|companion| folder_of(&path).join(companion));
        Ok(Self {
            companions: own.chain(shared.iter().cloned()).collect(),
            input: neighbours.find(&path, Role::Input)?,
            output: neighbours.find(&path, Role::Output)?,
            picture: neighbours.find(&path, Role::Picture)?,
            path,
            expectations,
        })
    }

    pub fn has_source(&self) -> bool {
        Role::of(&self.path).is_none()
    }

    /// Returns the command line's options and rules, changed by the flags of `variant` and then by the case's own.
    pub fn settings(&self, options: &Options, rules: &Rules, variant: &[String]) -> Result<(Options, Rules), String> {
        let mut rules = rules.clone();
        let flags = rules.take_from(&self.expectations.flags)?;
        if flags.is_empty() && variant.is_empty() {
            return Ok((options.clone(), rules));
        }
        let options = options.flags(variant).and_then(|options| options.flags_in(&flags, folder_of(&self.path)));
        Ok((options.map_err(|error| error.to_string())?, rules))
    }

    pub fn expected_picture(&self) -> Result<Option<Picture>, String> {
        let read = |path: &Path| {
            from_png(&read_bytes(path)?)
                .map_err(|cause| format!("cannot read the picture `{}`: {cause}", path.display()))
        };
        self.picture.as_deref().map(read).transpose()
    }

    /// Returns true if the source has more than blank lines and lines of comment.
    pub fn has_code(&self) -> Result<bool, String> {
        let is_code = |line: &[u8]| !matches!(line.trim_ascii(), [] | [b'#', ..] | [b'/', b'/', ..]);
        Ok(self.has_source() && read_text(&self.path)?.split(|&byte| byte == b'\n').any(is_code))
    }

    pub fn gives_flag(&self, flag: &str) -> bool {
        self.expectations.flags.iter().any(|word| word.split('=').next() == Some(flag))
    }

    pub fn is_compiled(&self) -> bool {
        let mut files = [&self.path].into_iter().chain(&self.companions);
        files.any(|file| matches!(Language::of_path(file), Some(Language::Compiled(_))))
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// Returns the deepest folder that holds all of `paths`, as they are written.
pub fn common_folder<'a>(paths: impl IntoIterator<Item = &'a Path>) -> &'a Path {
    let shared = |folder: &'a Path, next: &'a Path| folder.ancestors().find(|it| next.starts_with(it));
    paths.into_iter().map(folder_of).reduce(|a, b| shared(a, b).unwrap_or(Path::new(""))).unwrap_or(Path::new(""))
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    Disk.read(path).map_err(|error| format!("cannot read `{}`: {error}", path.display()))
}

pub fn read_text(path: &Path) -> Result<Vec<u8>, String> {
    read_bytes(path).map(|bytes| mipskit_diagnostics::decode_text(&bytes))
}
