//! Resolves the file names that a program uses to the host's files.
//!
//! A name means what it would to any program started in the current folder, but it must lead into an allowed folder.
//! The folders on the way to an allowed one can be passed through, so that `realpath` works, but not used in any other
//! way.
//!
//! Files are numbered in the order in which the program meets them, and have one fixed time unless it sets another. So
//! a run does not depend on where or when its files were made.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use super::clock;
use super::errno::Errno;
use super::journal::Journal;
use crate::host::{Change, FileKind, FileStatus, FileSystem, without_dots};

const MAX_NAME_BYTES: usize = 4095;
/// The lower numbers are those of the standard streams and `/dev/null`.
const FIRST_INODE: u32 = 16;
const USUAL_UMASK: u32 = 0o022;

/// The facts about a file that `stat` reports.
#[derive(Clone, Copy)]
pub struct Status {
    pub kind: FileKind,
    pub permissions: u32,
    pub size: u64,
    pub links: u32,
    pub inode: u32,
    /// The times of last access and last change, counted from 1970.
    pub times: [Duration; 2],
}

impl Status {
    /// Makes a status for something that is not one of the host's files.
    pub fn synthetic(kind: FileKind, permissions: u32, inode: u32) -> Self {
        Self { kind, permissions, size: 0, links: 1, inode, times: [clock::START; 2] }
    }
}

#[derive(Clone)]
pub struct Namespace {
    pub journal: Journal,
    roots: Rc<[PathBuf]>,
    /// The current folder, or `None` if the folder in which we were started has been removed.
    pub current_folder: Option<PathBuf>,
    /// The umask, once the program has set one. Until then, both the host's umask and the usual one apply.
    pub umask: Option<u32>,
    /// The inode number that we have given each file, by the host's identity of it.
    inodes: BTreeMap<(u64, u64), u32>,
    next_inode: u32,
    /// The times that the program has set, by inode.
    times: BTreeMap<u32, [Duration; 2]>,
    /// The last name that led to no allowed folder.
    pub refused: Option<String>,
    /// The program may have written, made or removed something.
    pub has_changed: bool,
    /// No file may be written, made or removed.
    pub is_dry_run: bool,
}

impl Namespace {
    pub fn new(file_system: Box<dyn FileSystem>, is_dry_run: bool) -> Self {
        Self {
            roots: file_system.roots().into(),
            current_folder: file_system.first_folder().ok(),
            journal: Journal::new(file_system),
            umask: None,
            inodes: BTreeMap::new(),
            next_inode: FIRST_INODE,
            times: BTreeMap::new(),
            refused: None,
            has_changed: false,
            is_dry_run,
        }
    }

    pub fn umask(&self) -> u32 {
        self.umask.unwrap_or(USUAL_UMASK)
    }

    fn is_allowed(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Returns whether `path` is in an allowed folder, or on the way to one.
    pub fn is_visible(&self, path: &Path) -> bool {
        self.is_allowed(path) || self.roots.iter().any(|root| root.starts_with(path))
    }

    /// Returns the path of `name`, which is relative to `folder` or else to the current folder. The path need not
    /// exist. If the name ends with a slash, it must not be anything but a folder.
    pub fn resolve(&mut self, folder: Option<&Path>, name: &[u8]) -> Result<PathBuf, Errno> {
        if name.len() > MAX_NAME_BYTES {
            return Err(Errno::NAME_TOO_LONG);
        }
        let name = str::from_utf8(name).ok().filter(|name| !name.is_empty()).ok_or(Errno::NO_ENTRY)?;
        let path = without_dots(&folder.or(self.current_folder.as_deref()).unwrap_or(Path::new("")).join(name));
        if !self.is_visible(&path) {
            self.refused = Some(name.to_owned());
            return Err(Errno::ACCESS);
        }
        let must_be_folder = name.ends_with('/') || name.ends_with("/.");
        if must_be_folder && self.status(&path, true).is_ok_and(|status| status.kind != FileKind::Folder) {
            return Err(Errno::NOT_DIRECTORY);
        }
        Ok(path)
    }

    /// Refuses a folder that is only on the way to an allowed one.
    pub fn require_allowed(&mut self, path: &Path) -> Result<(), Errno> {
        if !self.is_allowed(path) {
            self.refused = Some(path.display().to_string());
            return Err(Errno::ACCESS);
        }
        Ok(())
    }

    pub fn status(&mut self, path: &Path, follows_link: bool) -> Result<Status, Errno> {
        if !self.is_allowed(path) {
            let inode = self.inode((u64::MAX, rustc_hash::FxBuildHasher.hash_one(path)));
            return Ok(Status::synthetic(FileKind::Folder, 0o111, inode));
        }
        let status = self.journal.status(path, follows_link)?;
        Ok(self.describe(status))
    }

    pub fn describe(&mut self, FileStatus { kind, size, permissions, links, identity }: FileStatus) -> Status {
        let inode = self.inode(identity);
        // The size and the links of a folder differ from one kind of disk to another.
        let (size, links) = if kind == FileKind::Folder { (4096, 1) } else { (size, links) };
        let times = self.times.get(&inode).copied().unwrap_or([clock::START; 2]);
        Status { kind, permissions, size, links, inode, times }
    }

    fn inode(&mut self, identity: (u64, u64)) -> u32 {
        let next = &mut self.next_inode;
        *self.inodes.entry(identity).or_insert_with(|| std::mem::replace(next, next.wrapping_add(1)))
    }

    /// Returns an inode number that no file has, for a pipe.
    pub fn fresh_inode(&mut self) -> u32 {
        self.next_inode = self.next_inode.wrapping_add(1);
        self.next_inode.wrapping_sub(1)
    }

    /// Returns the entries of a folder: `.` and `..`, and then the others sorted by name.
    pub fn list(&mut self, path: &Path) -> Result<Vec<(String, Status)>, Errno> {
        let mut names = self.journal.list(path)?;
        names.sort();
        let own = [(".", path), ("..", path.parent().unwrap_or(path))].map(|(name, path)| (name.into(), path.into()));
        let others = names.into_iter().map(|name| (name.clone(), path.join(name)));
        let describe = |(name, path): (String, PathBuf)| {
            let follows_link = name == "." || name == "..";
            Some((name, self.status(&path, follows_link).ok()?))
        };
        Ok(own.into_iter().chain(others).filter_map(describe).collect())
    }

    pub fn read_link(&mut self, path: &Path) -> Result<PathBuf, Errno> {
        if self.is_allowed(path) { self.journal.read_link(path) } else { Err(Errno::INVALID) }
    }

    pub fn change(&mut self, path: &Path, change: Change) -> Result<(), Errno> {
        if matches!(change, Change::MakeFolder { .. }) && !self.is_allowed(path) {
            return Err(Errno::EXISTS);
        }
        self.require_allowed(path)?;
        if let Change::RenameTo(other) | Change::LinkAs(other) = change {
            self.require_allowed(other)?;
        }
        // A link that could lead out of its folder would mislead whoever looks at the folder after the run.
        if let Change::MakeSymbolicLink(target) = change
            && !target.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(Errno::NOT_PERMITTED);
        }
        if self.is_dry_run {
            return Ok(());
        }
        self.has_changed = true;
        let removed = matches!(change, Change::RemoveFile | Change::RemoveFolder).then(|| self.status(path, false));
        self.journal.change(path, change)?;
        match (change, removed) {
            (Change::SetTimes(times), _) => {
                let inode = self.status(path, true)?.inode;
                self.times.insert(inode, times);
            }
            (Change::MakeFolder { permissions }, _) if self.umask.is_some() => {
                self.journal.change(path, Change::SetPermissions(permissions))?;
            }
            // The host may give the number of a removed file to a new one.
            (_, Some(Ok(Status { links: 1, inode, .. }))) => _ = self.times.remove(&inode),
            _ => {}
        }
        Ok(())
    }
}
