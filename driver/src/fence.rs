//! Limits the files that an untrusted source may read, whether by `.include`, `.incbin` or `#include`, or by making a
//! message quote one.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use mipskit_diagnostics::{Disk, Files};

const MAX_FILE_BYTES: u64 = 8 << 20;

/// The files that one untrusted source may read. All of these paths have their symbolic links resolved.
#[derive(Debug)]
pub struct Fence {
    /// The source's own file or folder comes first, and then the folders that everyone may read.
    roots: Vec<PathBuf>,
    /// These files and folders stay out of reach even where they lie within a root.
    secrets: Arc<[PathBuf]>,
    files_read: Mutex<Vec<PathBuf>>,
    has_refused: AtomicBool,
}

impl Fence {
    pub fn new(own: PathBuf, shared: &[PathBuf], secrets: Arc<[PathBuf]>) -> Self {
        let roots = [own].into_iter().chain(shared.iter().filter_map(|folder| folder.canonicalize().ok())).collect();
        Self { roots, secrets, files_read: Mutex::default(), has_refused: false.into() }
    }

    /// Returns the same fence with no record of what was asked of it.
    pub fn fresh(&self) -> Self {
        Self::new(self.roots[0].clone(), &self.roots[1..], self.secrets.clone())
    }

    pub fn files_read(&self) -> Vec<PathBuf> {
        self.files_read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Returns whether the source asked for a file that is missing or out of reach.
    pub fn has_refused(&self) -> bool {
        self.has_refused.load(Ordering::Relaxed)
    }

    pub fn is_secret(&self, path: &Path) -> bool {
        !path.is_symlink()
            && path.canonicalize().is_ok_and(|path| path != self.roots[0] && self.secrets.contains(&path))
    }

    fn allows(&self, path: &Path) -> bool {
        let covering = || self.secrets.iter().filter(|secret| path.starts_with(secret) && **secret != self.roots[0]);
        self.roots.iter().any(|root| path.starts_with(root) && !covering().any(|secret| secret.starts_with(root)))
    }
}

impl Files for Fence {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // A file that is out of reach looks like one that is missing. Reading a pipe or a device could take for ever.
        let Some(real) = path.canonicalize().ok().filter(|real| self.allows(real) && real.is_file()) else {
            self.has_refused.store(true, Ordering::Relaxed);
            return Err(io::Error::new(ErrorKind::NotFound, "there is no such file within the submission"));
        };
        if real.metadata()?.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)));
        }
        let bytes = Disk.read(&real)?;
        let mut files_read = self.files_read.lock().unwrap_or_else(PoisonError::into_inner);
        if !files_read.contains(&real) {
            files_read.push(real);
        }
        Ok(bytes)
    }
}
