//! The program's file descriptors.
//!
//! As in Unix, a descriptor refers to a *description*, which duplicates share: a stream, how it was opened, and a
//! position. All of that is plain data, so a snapshot restores it.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::rc::Rc;

use super::errno::Errno;
use super::journal::Handle;
use super::names::{Namespace, Status};
pub use crate::host::Mode;
use crate::host::{Change, FileKind};

pub const MAX_DESCRIPTORS: u32 = 256;
const PIPE_BYTES: usize = 1 << 16;
/// One read of an endless device gives at most this much, so that a system call never takes the host long.
const MAX_DEVICE_BYTES: usize = 1 << 16;

#[derive(Clone)]
pub enum Stream {
    Input,
    Output,
    Errors,
    Device(Device),
    File {
        handle: Handle,
        inode: u32,
    },
    Folder {
        path: Rc<Path>,
        /// The folder's contents when the program last read it from its start. The position counts these.
        entries: Rc<[(String, Status)]>,
    },
    /// One end of the pipe with this inode. The mode says which.
    Pipe(u32),
}

/// One of Linux's devices that need no hardware. The number of each is its inode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Device {
    Null = 4,
    Zero,
    /// It reads as zeros, and a write finds no space.
    Full,
    Random,
}

impl Stream {
    /// Returns the stream for one of the names that every program may use, whatever folders it has been given.
    pub fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"/dev/stdin" => Some(Self::Input),
            b"/dev/stdout" => Some(Self::Output),
            b"/dev/stderr" => Some(Self::Errors),
            b"/dev/null" => Some(Self::Device(Device::Null)),
            b"/dev/zero" => Some(Self::Device(Device::Zero)),
            b"/dev/full" => Some(Self::Device(Device::Full)),
            b"/dev/random" | b"/dev/urandom" => Some(Self::Device(Device::Random)),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Description {
    pub stream: Stream,
    pub mode: Mode,
    pub position: u64,
    pub is_nonblocking: bool,
    /// Each write waits until it is safely stored.
    pub is_synchronous: bool,
}

impl Description {
    fn new(stream: Stream, mode: Mode) -> Self {
        Self { stream, mode, position: 0, is_nonblocking: false, is_synchronous: false }
    }
}

#[derive(Clone, Copy)]
pub struct Descriptor {
    /// An index into `Files::descriptions`.
    description: usize,
    /// The flag `FD_CLOEXEC`. No other program is ever executed, so it is only remembered.
    pub closes_on_exec: bool,
}

#[derive(Clone)]
pub struct Files {
    pub names: Namespace,
    descriptors: Vec<Option<Descriptor>>,
    descriptions: Vec<Option<Description>>,
    /// The contents of each pipe, by its inode.
    pipes: BTreeMap<u32, VecDeque<u8>>,
}

impl Files {
    pub fn new(names: Namespace) -> Self {
        let mut files = Self { names, descriptors: Vec::new(), descriptions: Vec::new(), pipes: BTreeMap::new() };
        for (number, stream) in (0..).zip([Stream::Input, Stream::Output, Stream::Errors]) {
            files.install(number, Description::new(stream, Mode::of_access(number.min(1))));
        }
        files
    }

    /// Opens a file as the simulators do: relative to the current folder, and with the usual permissions.
    pub fn open(&mut self, name: &[u8], mode: Mode) -> Result<u32, Errno> {
        self.open_in(None, name, Mode { withheld: 0o111, ..mode })
    }

    pub fn open_in(&mut self, folder: Option<&Path>, name: &[u8], mode: Mode) -> Result<u32, Errno> {
        let number = self.free_descriptor(0)?;
        let stream = match Stream::named(name) {
            Some(stream) => stream,
            None => {
                let path = self.names.resolve(folder, name)?;
                self.names.require_allowed(&path)?;
                self.open_path(&path, mode)?
            }
        };
        self.install(number, Description::new(stream, mode));
        Ok(number)
    }

    fn open_path(&mut self, path: &Path, mode: Mode) -> Result<Stream, Errno> {
        let (names, changes) = (&mut self.names, mode.write || mode.create);
        if names.is_dry_run && changes {
            return Ok(Stream::Device(Device::Null));
        }
        let existing = names.status(path, true).ok();
        if !changes && existing.is_some_and(|status| status.kind == FileKind::Folder) {
            return Ok(Stream::Folder { path: path.into(), entries: Rc::new([]) });
        }
        let withheld = mode.withheld | names.umask.unwrap_or(0);
        let (handle, status) = names.journal.open(path, Mode { withheld, ..mode })?;
        names.has_changed |= changes;
        // A program that has set a umask of its own is not held to the host's.
        if existing.is_none() && names.umask.is_some() {
            names.change(path, Change::SetPermissions(0o777 & !withheld))?;
        }
        Ok(Stream::File { handle, inode: names.describe(status).inode })
    }

    /// Opens a pipe, and returns the descriptors of its reading end and its writing end.
    pub fn open_pipe(&mut self) -> Result<[u32; 2], Errno> {
        let reader = self.free_descriptor(0)?;
        let (ends, inode) = ([reader, self.free_descriptor(reader + 1)?], self.names.fresh_inode());
        self.pipes.insert(inode, VecDeque::new());
        for (access, number) in (0..).zip(ends) {
            self.install(number, Description::new(Stream::Pipe(inode), Mode::of_access(access)));
        }
        Ok(ends)
    }

    pub fn free_descriptor(&self, lowest: u32) -> Result<u32, Errno> {
        (lowest..MAX_DESCRIPTORS).find(|&number| self.get(number).is_err()).ok_or(Errno::TOO_MANY_FILES)
    }

    fn install(&mut self, number: u32, description: Description) {
        let index = self.descriptions.iter().position(Option::is_none).unwrap_or(self.descriptions.len());
        put(&mut self.descriptions, index, description);
        put(&mut self.descriptors, number as usize, Descriptor { description: index, closes_on_exec: false });
    }

    /// Makes `new` refer to what `old` does, and closes whatever it referred to before.
    pub fn duplicate(&mut self, old: u32, new: u32, closes_on_exec: bool) -> Result<u32, Errno> {
        let descriptor = Descriptor { closes_on_exec, ..*self.descriptor(old)? };
        if new >= MAX_DESCRIPTORS {
            return Err(Errno::BAD_DESCRIPTOR);
        }
        if new != old {
            if self.get(new).is_ok() {
                self.close(new)?;
            }
            put(&mut self.descriptors, new as usize, descriptor);
        }
        Ok(new)
    }

    pub fn descriptor(&mut self, number: u32) -> Result<&mut Descriptor, Errno> {
        self.descriptors.get_mut(number as usize).and_then(Option::as_mut).ok_or(Errno::BAD_DESCRIPTOR)
    }

    pub fn get(&self, number: u32) -> Result<&Description, Errno> {
        let descriptor = self.descriptors.get(number as usize).copied().flatten();
        descriptor.and_then(|it| self.descriptions[it.description].as_ref()).ok_or(Errno::BAD_DESCRIPTOR)
    }

    pub fn get_mut(&mut self, number: u32) -> Result<&mut Description, Errno> {
        let index = self.descriptor(number)?.description;
        self.descriptions[index].as_mut().ok_or(Errno::BAD_DESCRIPTOR)
    }

    pub fn close(&mut self, number: u32) -> Result<(), Errno> {
        let index = self.descriptor(number)?.description;
        self.descriptors[number as usize] = None;
        let is_last = self.descriptors.iter().flatten().all(|other| other.description != index);
        match self.descriptions[index].take_if(|_| is_last).map(|description| description.stream) {
            Some(Stream::File { handle, .. }) => self.names.journal.close(&handle),
            Some(Stream::Pipe(inode)) if self.pipe_ends(inode).next().is_none() => _ = self.pipes.remove(&inode),
            _ => {}
        }
        Ok(())
    }

    /// Returns how many bytes the pipe holds and how many more it has room for.
    pub fn pipe_level(&self, inode: u32) -> (usize, usize) {
        let held = self.pipes.get(&inode).map_or(0, VecDeque::len);
        (held, PIPE_BYTES - held)
    }

    pub fn pipe_ends(&self, inode: u32) -> impl Iterator<Item = Mode> {
        let ends = self.descriptions.iter().flatten();
        ends.filter(move |end| matches!(end.stream, Stream::Pipe(other) if other == inode)).map(|end| end.mode)
    }

    pub fn status(&mut self, number: u32) -> Result<Status, Errno> {
        let Description { stream, mode, .. } = self.get(number)?.clone();
        self.status_of(&stream, mode)
    }

    pub fn status_of(&mut self, stream: &Stream, mode: Mode) -> Result<Status, Errno> {
        let pipe = |inode| Status::synthetic(FileKind::Pipe, 0o600, inode);
        Ok(match stream {
            Stream::Input => pipe(1),
            Stream::Output => pipe(2),
            Stream::Errors => pipe(3),
            Stream::Pipe(inode) => pipe(*inode),
            Stream::Device(device) => Status::synthetic(FileKind::Device, 0o666, *device as u32),
            Stream::Folder { path, .. } => self.names.status(path, true)?,
            Stream::File { handle, .. } => {
                let status = self.names.journal.file_status(handle, mode)?;
                self.names.describe(status)
            }
        })
    }

    /// Reads from `offset`, or else from the descriptor's position, which then advances. The console is not read here.
    /// A pipe that has nothing yet gives `EAGAIN`.
    pub fn read(&mut self, number: u32, offset: Option<u64>, max_bytes: usize) -> Result<Vec<u8>, Errno> {
        let Description { stream, mode, position, .. } = self.get(number)?.clone();
        match stream {
            _ if !mode.read => Err(Errno::BAD_DESCRIPTOR),
            Stream::Device(Device::Null) => Ok(Vec::new()),
            Stream::Device(_) => Ok(vec![0; max_bytes.min(MAX_DEVICE_BYTES)]),
            Stream::Folder { .. } => Err(Errno::IS_DIRECTORY),
            Stream::File { handle, .. } => {
                let bytes = self.names.journal.read(&handle, mode, offset.unwrap_or(position), max_bytes)?;
                self.get_mut(number)?.position += if offset.is_none() { bytes.len() as u64 } else { 0 };
                Ok(bytes)
            }
            _ if offset.is_some() => Err(Errno::NOT_SEEKABLE),
            Stream::Pipe(inode) => {
                let has_writer = self.pipe_ends(inode).any(|end| end.write);
                let pipe = self.pipes.entry(inode).or_default();
                if pipe.is_empty() && has_writer && max_bytes > 0 {
                    return Err(Errno::AGAIN);
                }
                Ok(pipe.drain(..max_bytes.min(pipe.len())).collect())
            }
            Stream::Input | Stream::Output | Stream::Errors => Err(Errno::BAD_DESCRIPTOR),
        }
    }

    /// Writes all of `bytes` or fails. `offset` is used as in [`Self::read`]. For a file, returns the offset after the
    /// last byte.
    pub fn write(&mut self, number: u32, offset: Option<u64>, bytes: &[u8]) -> Result<u64, Errno> {
        let Description { stream, mode, position, is_synchronous, .. } = self.get(number)?.clone();
        match stream {
            _ if !mode.write => Err(Errno::BAD_DESCRIPTOR),
            Stream::Device(Device::Full) => Err(Errno::NO_SPACE),
            Stream::Device(_) => Ok(0),
            Stream::File { handle, .. } => {
                let end = self.names.journal.write(&handle, mode, offset.unwrap_or(position), bytes)?;
                self.get_mut(number)?.position = if offset.is_none() { end } else { position };
                if is_synchronous {
                    self.names.journal.sync(&handle, mode)?;
                }
                Ok(end)
            }
            _ if offset.is_some() => Err(Errno::NOT_SEEKABLE),
            Stream::Pipe(inode) if !self.pipe_ends(inode).any(|end| end.read) => Err(Errno::BROKEN_PIPE),
            Stream::Pipe(inode) => {
                let pipe = self.pipes.entry(inode).or_default();
                if pipe.len() + bytes.len() > PIPE_BYTES {
                    return Err(Errno::AGAIN);
                }
                pipe.extend(bytes);
                Ok(0)
            }
            Stream::Input | Stream::Output | Stream::Errors | Stream::Folder { .. } => Err(Errno::BAD_DESCRIPTOR),
        }
    }
}

fn put<T: Clone>(table: &mut Vec<Option<T>>, index: usize, item: T) {
    table.resize(table.len().max(index + 1), None);
    table[index] = Some(item);
}
