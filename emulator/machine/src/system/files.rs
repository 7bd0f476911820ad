//! The program's file descriptors, and the folders in which it may open files.
//!
//! A name means what it would to any program started in the current folder, but it must lead into an allowed folder.
//! From there `cap-std` follows it, and refuses a symbolic link that leads out again.

use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use cap_std::fs::{Dir, Metadata, OpenOptions};

const MAX_DESCRIPTORS: usize = 256;

/// An error number of Linux on MIPS, from its `asm/errno.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Errno(pub u32);

impl Errno {
    pub const NO_ENTRY: Self = Self(2);
    pub const NO_PROCESS: Self = Self(3);
    pub const IO: Self = Self(5);
    pub const BAD_DESCRIPTOR: Self = Self(9);
    pub const AGAIN: Self = Self(11);
    pub const NO_MEMORY: Self = Self(12);
    pub const ACCESS: Self = Self(13);
    pub const FAULT: Self = Self(14);
    pub const EXISTS: Self = Self(17);
    pub const NO_DEVICE: Self = Self(19);
    pub const NOT_DIRECTORY: Self = Self(20);
    pub const IS_DIRECTORY: Self = Self(21);
    pub const INVALID: Self = Self(22);
    pub const TOO_MANY_FILES: Self = Self(24);
    pub const NOT_TERMINAL: Self = Self(25);
    pub const NO_SPACE: Self = Self(28);
    pub const NOT_SEEKABLE: Self = Self(29);
    pub const OVERFLOW: Self = Self(79);
    pub const NO_SUCH_CALL: Self = Self(89);
    pub const NOT_EMPTY: Self = Self(93);
}

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NO_ENTRY,
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Self::ACCESS,
            ErrorKind::AlreadyExists => Self::EXISTS,
            ErrorKind::NotADirectory => Self::NOT_DIRECTORY,
            ErrorKind::IsADirectory => Self::IS_DIRECTORY,
            ErrorKind::DirectoryNotEmpty => Self::NOT_EMPTY,
            ErrorKind::InvalidInput | ErrorKind::InvalidFilename => Self::INVALID,
            ErrorKind::StorageFull => Self::NO_SPACE,
            _ => Self::IO,
        }
    }
}

/// How to open a file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mode {
    pub read: bool,
    pub write: bool,
    pub append: bool,
    pub create: bool,
    pub exclusive: bool,
    pub truncate: bool,
}

impl Mode {
    /// By the low two bits of `open`'s flags, which mean the same on every Unix.
    pub fn of_access(flags: u32) -> Self {
        Self { read: flags & 3 != 1, write: flags & 3 != 0, ..Self::default() }
    }
}

#[derive(Clone)]
pub enum Stream {
    Input,
    Output,
    Errors,
    Null,
    /// Duplicated descriptors share the file, and so its position.
    File(Rc<cap_std::fs::File>, Mode),
}

#[derive(Clone)]
pub struct Files {
    /// Each allowed folder, by every absolute name that we know for it.
    allowed: Vec<(PathBuf, Rc<Dir>)>,
    descriptors: Vec<Option<Stream>>,
    /// The last name that led to no allowed folder.
    refused: Option<String>,
    /// The program may have written, made or removed something.
    pub has_changed: bool,
    /// Nothing is to be written, made or removed.
    pub is_rehearsal: bool,
}

impl Files {
    pub fn new(folders: &[PathBuf], is_rehearsal: bool) -> Result<Self, String> {
        let mut allowed = Vec::new();
        for folder in folders {
            let fail = |error| format!("cannot open the folder `{}`: {error}", folder.display());
            let real = folder.canonicalize().map_err(fail)?;
            let directory = Rc::new(Dir::open_ambient_dir(&real, cap_std::ambient_authority()).map_err(fail)?);
            allowed.extend([(absolute(folder).map_err(fail)?, directory.clone()), (real, directory)]);
        }
        Ok(Self::within(allowed, is_rehearsal))
    }

    fn within(allowed: Vec<(PathBuf, Rc<Dir>)>, is_rehearsal: bool) -> Self {
        let descriptors = vec![Some(Stream::Input), Some(Stream::Output), Some(Stream::Errors)];
        Self { allowed, descriptors, refused: None, has_changed: false, is_rehearsal }
    }

    pub fn take_refused(&mut self) -> Option<String> {
        self.refused.take()
    }

    /// The allowed folder that holds `name`, and the way on from there.
    pub fn locate(&mut self, name: &[u8]) -> Result<(Rc<Dir>, PathBuf), Errno> {
        let name = str::from_utf8(name).ok().filter(|name| !name.is_empty()).ok_or(Errno::NO_ENTRY)?;
        let path = absolute(Path::new(name))?;
        let inside = |(root, folder): &(PathBuf, Rc<Dir>)| {
            Some((folder.clone(), Path::new(".").join(path.strip_prefix(root).ok()?)))
        };
        self.allowed.iter().find_map(inside).ok_or_else(|| {
            self.refused = Some(name.to_owned());
            Errno::ACCESS
        })
    }

    pub fn open(&mut self, name: &[u8], mode: Mode) -> Result<u32, Errno> {
        let descriptor = self.free_descriptor(0)?;
        let stream = match name {
            b"/dev/stdin" => Stream::Input,
            b"/dev/stdout" => Stream::Output,
            b"/dev/stderr" => Stream::Errors,
            b"/dev/null" => Stream::Null,
            _ if self.is_rehearsal && (mode.write || mode.create) => self.locate(name).map(|_| Stream::Null)?,
            _ => {
                let (folder, path) = self.locate(name)?;
                // Rust creates a file only to write it, and will not both empty it and append.
                let mut options = OpenOptions::new();
                options.read(mode.read).write(mode.write || mode.create).append(mode.append && mode.write);
                options.create(mode.create).create_new(mode.create && mode.exclusive);
                let file = folder.open_with(path, &options)?;
                self.has_changed |= mode.write || mode.create;
                if mode.truncate && mode.write {
                    file.set_len(0)?;
                }
                Stream::File(Rc::new(file), mode)
            }
        };
        self.install(descriptor, stream)
    }

    pub fn free_descriptor(&self, lowest: u32) -> Result<u32, Errno> {
        (lowest..MAX_DESCRIPTORS as u32).find(|&number| self.get(number).is_err()).ok_or(Errno::TOO_MANY_FILES)
    }

    pub fn install(&mut self, descriptor: u32, stream: Stream) -> Result<u32, Errno> {
        let index = descriptor as usize;
        if index >= MAX_DESCRIPTORS {
            return Err(Errno::BAD_DESCRIPTOR);
        }
        self.descriptors.resize(self.descriptors.len().max(index + 1), None);
        self.descriptors[index] = Some(stream);
        Ok(descriptor)
    }

    pub fn get(&self, descriptor: u32) -> Result<Stream, Errno> {
        self.descriptors.get(descriptor as usize).cloned().flatten().ok_or(Errno::BAD_DESCRIPTOR)
    }

    pub fn close(&mut self, descriptor: u32) -> Result<(), Errno> {
        self.descriptors.get_mut(descriptor as usize).and_then(Option::take).map(drop).ok_or(Errno::BAD_DESCRIPTOR)
    }

    pub fn seek(&self, descriptor: u32, to: SeekFrom) -> Result<u64, Errno> {
        match self.get(descriptor)? {
            Stream::File(file, _) => Ok((&*file).seek(to)?),
            Stream::Null => Ok(0),
            _ => Err(Errno::NOT_SEEKABLE),
        }
    }

    /// Fills `buffer` from `offset`, as far as the file goes, and leaves the file's position alone.
    pub fn read_at(&self, descriptor: u32, offset: u64, buffer: &mut [u8]) -> Result<usize, Errno> {
        let Stream::File(file, Mode { read: true, .. }) = self.get(descriptor)? else { return Err(Errno::NO_DEVICE) };
        let mut file = &*file;
        let position = file.stream_position()?;
        file.seek(SeekFrom::Start(offset))?;
        let count = io::copy(&mut Read::take(file, buffer.len() as u64), &mut &mut *buffer);
        file.seek(SeekFrom::Start(position))?;
        Ok(count? as usize)
    }

    pub fn metadata(&mut self, name: &[u8]) -> Result<Metadata, Errno> {
        let (folder, path) = self.locate(name)?;
        Ok(folder.metadata(path)?)
    }
}

/// The absolute form of `path`, with each `..` cancelling the name before it.
fn absolute(path: &Path) -> io::Result<PathBuf> {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::ParentDir => drop(plain.pop()),
            _ => plain.push(component),
        }
    }
    Ok(plain)
}
