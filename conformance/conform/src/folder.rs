//! The folder that holds the files of the cases. It is the one that the user names, or else a temporary folder that
//! stays only if a case fails.

use std::fs;
use std::path::{Path, PathBuf};

use mipskit_driver::{Error, replace_file};
use tempfile::TempDir;

/// Each source and each partner has this in its first line.
pub const SIGNATURE: &str = "Written by mipskit conform";

pub struct Folder {
    path: PathBuf,
    temporary: Option<TempDir>,
}

/// The paths of one case's files.
pub struct Paths {
    pub source: PathBuf,
    pub assembly: PathBuf,
    pub partner: PathBuf,
}

impl Folder {
    pub fn new(named: Option<&Path>) -> Result<Self, Error> {
        if let Some(path) = named {
            create(path)?;
            return Ok(Self { path: path.to_owned(), temporary: None });
        }
        let made = tempfile::Builder::new().prefix("mipskit-conform-").tempdir();
        let temporary = made.map_err(|error| Error::new(format!("cannot make a temporary folder: {error}")))?;
        Ok(Self { path: temporary.path().to_owned(), temporary: Some(temporary) })
    }

    pub fn is_temporary(&self) -> bool {
        self.temporary.is_some()
    }

    pub fn paths(&self, stem: &str) -> Paths {
        let [source, assembly, partner] =
            ["c", "s", "partner.s"].map(|ending| self.path.join(format!("{stem}.{ending}")));
        Paths { source, assembly, partner }
    }

    /// Refuses a folder in which one of the cases' names belongs to a file that we did not write.
    pub fn claim(&self, stem: &str) -> Result<(), Error> {
        let Paths { source, assembly, partner } = self.paths(stem);
        let is_ours =
            |path: &Path| fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(SIGNATURE));
        // The compiler's output has no signature, but it lies beside a source that has one.
        let files = [(&source, &source), (&partner, &partner), (&assembly, &source)];
        files
            .into_iter()
            .find(|(path, signed)| path.exists() && !is_ours(signed))
            .map_or(Ok(()), |(path, _)| Err(in_the_way(path)))
    }

    pub fn keep(self) -> PathBuf {
        self.temporary.map_or(self.path, TempDir::keep)
    }
}

impl Paths {
    /// Removes the files. One that is missing, or cannot be removed, does no harm.
    pub fn remove(&self) {
        [&self.source, &self.assembly, &self.partner].into_iter().for_each(|path| drop(fs::remove_file(path)));
    }
}

fn create(folder: &Path) -> Result<(), Error> {
    fs::create_dir_all(folder)
        .map_err(|error| Error::new(format!("cannot make the folder `{}`: {error}", folder.display())))
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    path.parent().into_iter().try_for_each(create)?;
    replace_file(path, bytes)
}

pub fn in_the_way(path: &Path) -> Error {
    Error::new(format!(
        "`{}` is there already, and is not written over; name another folder, or remove it first",
        path.display()
    ))
}
