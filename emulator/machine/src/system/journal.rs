//! Every access to the host's files goes through the journal, which can record the accesses and replay them.
//!
//! While snapshots exist, each request to the host is logged with its answer. A run that has gone back to a snapshot
//! makes the same requests again, and gets the logged answers without touching a file. If it makes a different request,
//! the user has changed its course. The rest of the log is then dropped, and the host is asked again.

use std::any::Any;
use std::cell::RefCell;
use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::errno::Errno;
use crate::host::{Change, File, FileStatus, FileSystem, Mode};

/// A file that is open on the host.
#[derive(Clone, Hash)]
pub struct Handle {
    /// The number of the request that opened it.
    number: u64,
    pub path: Rc<Path>,
}

struct HostFiles {
    file_system: Box<dyn FileSystem>,
    /// The open files, by the number of their handle. Each has a flag that is set if the host appends all writes to it.
    files: FxHashMap<u64, (Box<dyn File>, bool)>,
}

impl HostFiles {
    /// Returns the file of a handle. It is opened again if a part of the log that has since been dropped closed it, or
    /// if it must stop appending.
    fn file(&mut self, handle: &Handle, mode: Mode) -> io::Result<&mut dyn File> {
        if self.files.get(&handle.number).is_none_or(|(_, appends)| *appends && !mode.append) {
            let file =
                self.file_system.open(&handle.path, Mode { read: mode.read, write: mode.write, ..Mode::default() })?;
            self.files.insert(handle.number, (file, false));
        }
        Ok(&mut *self.files.get_mut(&handle.number).expect("it has just been opened").0)
    }
}

struct Log {
    host: HostFiles,
    is_recording: bool,
    /// The hash of each request, and its answer.
    entries: VecDeque<(u64, Box<dyn Any>)>,
    /// The number of the first of `entries`.
    first: u64,
}

/// A position in the log. Clones share the log, and each has its own position.
#[derive(Clone)]
pub struct Journal {
    log: Rc<RefCell<Log>>,
    /// The number of requests that the run has made.
    requests: u64,
}

impl Journal {
    pub fn new(file_system: Box<dyn FileSystem>) -> Self {
        let host = HostFiles { file_system, files: FxHashMap::default() };
        let log = Log { host, is_recording: false, entries: VecDeque::new(), first: 0 };
        Self { log: Rc::new(RefCell::new(log)), requests: 0 }
    }

    pub fn record(&self) {
        let mut log = self.log.borrow_mut();
        if !log.is_recording {
            (log.is_recording, log.first) = (true, self.requests);
        }
    }

    /// Drops the rest of the log, so that every later request really goes to the host.
    pub fn forget_the_future(&self) {
        let log = &mut *self.log.borrow_mut();
        log.entries.truncate((self.requests - log.first) as usize);
        log.host.files.retain(|&number, _| number < self.requests);
    }

    fn ask<T: Clone + 'static>(
        &mut self,
        request: impl Hash,
        perform: impl FnOnce(&mut HostFiles) -> io::Result<T>,
    ) -> Result<T, Errno> {
        let hash = self.log.borrow().is_recording.then(|| FxBuildHasher.hash_one(request));
        let answer = hash.and_then(|hash| self.logged(hash)).unwrap_or_else(|| {
            let log = &mut *self.log.borrow_mut();
            let answer = perform(&mut log.host).map_err(Errno::from);
            log.entries.extend(hash.map(|hash| (hash, Box::new(answer.clone()) as Box<dyn Any>)));
            answer
        });
        self.requests += 1;
        answer
    }

    /// Returns the logged answer to the next request. If the log has a different request there, the rest of it is
    /// dropped.
    fn logged<T: Clone + 'static>(&self, hash: u64) -> Option<T> {
        let log = self.log.borrow();
        let (logged_hash, answer) = log.entries.get((self.requests - log.first) as usize)?;
        let answer = answer.downcast_ref::<T>().filter(|_| *logged_hash == hash).cloned();
        drop(log);
        if answer.is_none() {
            self.forget_the_future();
        }
        answer
    }

    pub fn open(&mut self, path: &Path, mode: Mode) -> Result<(Handle, FileStatus), Errno> {
        let number = self.requests;
        let status = self.ask(("open", path, mode), |host| {
            let file = host.file_system.open(path, mode)?;
            let status = file.status()?;
            host.files.insert(number, (file, mode.append));
            Ok(status)
        })?;
        Ok((Handle { number, path: path.into() }, status))
    }

    pub fn close(&mut self, handle: &Handle) {
        let closed = self.ask(("close", handle), |host| Ok(host.files.remove(&handle.number).is_some()));
        debug_assert!(closed.is_ok(), "dropping a file does not fail");
    }

    pub fn read(&mut self, handle: &Handle, mode: Mode, offset: u64, max_bytes: usize) -> Result<Vec<u8>, Errno> {
        self.ask(("read", handle, offset, max_bytes), |host| host.file(handle, mode)?.read_at(offset, max_bytes))
    }

    /// Writes to a file, and returns the offset after the last byte.
    pub fn write(&mut self, handle: &Handle, mode: Mode, offset: u64, bytes: &[u8]) -> Result<u64, Errno> {
        let offset = (!mode.append).then_some(offset);
        self.ask(("write", handle, offset, bytes), |host| host.file(handle, mode)?.write_at(offset, bytes))
    }

    pub fn set_size(&mut self, handle: &Handle, mode: Mode, size: u64) -> Result<(), Errno> {
        self.ask(("set size", handle, size), |host| host.file(handle, mode)?.set_size(size))
    }

    pub fn sync(&mut self, handle: &Handle, mode: Mode) -> Result<(), Errno> {
        self.ask(("sync", handle), |host| host.file(handle, mode)?.sync())
    }

    pub fn file_status(&mut self, handle: &Handle, mode: Mode) -> Result<FileStatus, Errno> {
        self.ask(("file status", handle), |host| host.file(handle, mode)?.status())
    }

    pub fn status(&mut self, path: &Path, follows_link: bool) -> Result<FileStatus, Errno> {
        self.ask(("status", path, follows_link), |host| host.file_system.status(path, follows_link))
    }

    pub fn list(&mut self, path: &Path) -> Result<Vec<String>, Errno> {
        self.ask(("list", path), |host| host.file_system.list(path))
    }

    pub fn read_link(&mut self, path: &Path) -> Result<PathBuf, Errno> {
        self.ask(("read link", path), |host| host.file_system.read_link(path))
    }

    pub fn change(&mut self, path: &Path, change: Change) -> Result<(), Errno> {
        self.ask(("change", path, change), |host| host.file_system.change(path, change))
    }
}
