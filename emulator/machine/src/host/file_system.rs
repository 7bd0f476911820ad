//! The traits through which a host gives a program its files. All paths are absolute, and contain no `.` or `..`.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// How to open a file.
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Mode {
    pub read: bool,
    pub write: bool,
    pub append: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
    /// The permission bits that a new file must not get.
    pub withheld: u32,
}

impl Mode {
    /// Takes the mode from the low two bits of `open`'s flags, which mean the same on every Unix.
    pub fn of_access(flags: u32) -> Self {
        Self { read: flags & 3 != 1, write: flags & 3 != 0, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Folder,
    SymbolicLink,
    Pipe,
    Device,
}

#[derive(Clone, Copy, Debug)]
pub struct FileStatus {
    pub kind: FileKind,
    pub size: u64,
    /// The nine bits that say who may read, write and execute.
    pub permissions: u32,
    pub links: u32,
    /// Two names have the same identity exactly when they name the same file.
    pub identity: (u64, u64),
}

/// An operation that makes, removes or alters the file at a path.
#[derive(Clone, Copy, Debug, Hash)]
pub enum Change<'a> {
    MakeFolder {
        permissions: u32,
    },
    /// Makes a symbolic link that holds this path.
    MakeSymbolicLink(&'a Path),
    RemoveFolder,
    RemoveFile,
    RenameTo(&'a Path),
    LinkAs(&'a Path),
    SetPermissions(u32),
    /// Sets the times of last access and last change, counted from 1970.
    SetTimes([Duration; 2]),
}

pub trait FileSystem {
    /// Returns the folder from which the program's relative names start.
    fn first_folder(&self) -> io::Result<PathBuf>;

    /// Returns the folders in which the program may use files. The other methods are given only paths inside these, and
    /// must follow no symbolic link out of them.
    fn roots(&self) -> Vec<PathBuf>;

    fn open(&self, path: &Path, mode: Mode) -> io::Result<Box<dyn File>>;

    fn status(&self, path: &Path, follows_link: bool) -> io::Result<FileStatus>;

    /// Returns the names in a folder, in any order.
    fn list(&self, path: &Path) -> io::Result<Vec<String>>;

    fn read_link(&self, path: &Path) -> io::Result<PathBuf>;

    fn change(&self, path: &Path, change: Change) -> io::Result<()>;
}

/// An open file. It has no position, since the machine keeps that where a snapshot can restore it.
pub trait File {
    /// Reads up to `max_bytes` from `offset`. It returns fewer only if the file has no more.
    fn read_at(&mut self, offset: u64, max_bytes: usize) -> io::Result<Vec<u8>>;

    /// Writes at `offset`, or else at the end. Returns the offset after the last byte.
    fn write_at(&mut self, offset: Option<u64>, bytes: &[u8]) -> io::Result<u64>;

    fn set_size(&mut self, size: u64) -> io::Result<()>;

    fn status(&self) -> io::Result<FileStatus>;

    /// Waits until what has been written is safely stored.
    fn sync(&mut self) -> io::Result<()>;
}

/// A file system with no allowed folders, so that none of its files is ever asked for.
pub struct NoFiles;

impl FileSystem for NoFiles {
    fn first_folder(&self) -> io::Result<PathBuf> {
        Err(ErrorKind::NotFound.into())
    }

    fn roots(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    fn open(&self, _: &Path, _: Mode) -> io::Result<Box<dyn File>> {
        Err(ErrorKind::NotFound.into())
    }

    fn status(&self, _: &Path, _: bool) -> io::Result<FileStatus> {
        Err(ErrorKind::NotFound.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<String>> {
        Err(ErrorKind::NotFound.into())
    }

    fn read_link(&self, _: &Path) -> io::Result<PathBuf> {
        Err(ErrorKind::NotFound.into())
    }

    fn change(&self, _: &Path, _: Change) -> io::Result<()> {
        Err(ErrorKind::NotFound.into())
    }
}
