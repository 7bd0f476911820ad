//! Linux's calls that open, make and remove names. Those that end in `at` have a folder's descriptor before each name.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use mipskit_isa::Reg;

use super::descriptors::flag;
use super::{Answer, Failure, calls, require};
use crate::host::{Change, FileKind, Mode};
use crate::system::System;
use crate::system::caller::Caller;
use crate::system::errno::Errno;
use crate::system::files::Stream;

calls! {
    Open = 5, Creat = 8, Link = 9, Unlink = 10, Chdir = 12, Rename = 38, Mkdir = 39, Rmdir = 40, Umask = 60,
    Symlink = 83, Readlink = 85, Truncate = 92, Fchdir = 133, Getcwd = 203, Truncate64 = 211, Openat = 288,
    Mkdirat = 289, Unlinkat = 294, Renameat = 295, Linkat = 296, Symlinkat = 297, Readlinkat = 298, Renameat2 = 351,
}

/// Linux calls this `AT_FDCWD`.
pub(super) const CURRENT_FOLDER: u32 = -100i32 as u32;

const WRITE_ONLY: u32 = 1;
const CREATE: u32 = 0x100;
const TRUNCATE: u32 = 0x200;
const EXCLUSIVE: u32 = 0x400;
const DIRECTORY: u32 = 0x1_0000;
const NOFOLLOW: u32 = 0x2_0000;
/// The flags `O_PATH` and `O_TMPFILE`.
const UNSUPPORTED: u32 = 0x60_0000;

/// A name as the program gave it.
pub(super) struct Name {
    /// The folder that the name is relative to, or `None` for the current one.
    folder: Option<Rc<Path>>,
    pub text: Vec<u8>,
}

impl Name {
    /// Returns the name's last part, without any slashes after that.
    fn last(&self) -> &[u8] {
        self.text.rsplit(|&byte| byte == b'/').find(|part| !part.is_empty()).unwrap_or_default()
    }

    /// Such a name leads to a folder, but is no entry that could be made, moved or removed.
    fn ends_in_dots(&self) -> bool {
        matches!(self.last(), b"." | b"..")
    }
}

impl System<'_> {
    pub(super) fn path_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        const REMOVE_FOLDER: u32 = 0x200;
        const NO_REPLACE: u32 = 1;
        let at = matches!(call, Openat | Mkdirat | Unlinkat | Renameat | Renameat2 | Linkat | Symlinkat | Readlinkat);
        // This is the position of the argument after the first name.
        let next = 1 + u32::from(at);
        match call {
            Open | Openat => {
                let flags = caller.argument(next)?;
                let permissions = if flags & CREATE != 0 { caller.argument(next + 1)? } else { 0 };
                return Ok(self.open(&self.name_argument(caller, 0, at)?, flags, permissions)?);
            }
            Creat => {
                let name = self.name_argument(caller, 0, at)?;
                return Ok(self.open(&name, WRITE_ONLY | CREATE | TRUNCATE, caller.get(Reg::A1)?)?);
            }
            Truncate | Truncate64 => {
                let size = if call == Truncate {
                    (caller.get(Reg::A1)? as i32).into()
                } else {
                    caller.wide_argument(2)? as i64
                };
                let descriptor = self.open(&self.name_argument(caller, 0, at)?, WRITE_ONLY, 0)?;
                let result = self.set_size(descriptor, size);
                self.files.close(descriptor).and(result)?;
            }
            Mkdir | Mkdirat => {
                let permissions = caller.argument(next)? & 0o777 & !self.files.names.umask.unwrap_or(0);
                self.change(caller, 0, at, Change::MakeFolder { permissions })?;
            }
            Rmdir => self.change(caller, 0, at, Change::RemoveFolder)?,
            Unlink | Unlinkat => match if at { caller.argument(next)? } else { 0 } {
                0 => self.change(caller, 0, at, Change::RemoveFile)?,
                REMOVE_FOLDER => self.change(caller, 0, at, Change::RemoveFolder)?,
                _ => return Err(Errno::INVALID.into()),
            },
            Rename | Renameat | Renameat2 => {
                let new = self.name_argument(caller, next, at)?;
                require(!new.ends_in_dots(), Errno::BUSY)?;
                let new = self.resolve(&new)?;
                match if call == Renameat2 { caller.argument(4)? } else { 0 } {
                    0 => {}
                    NO_REPLACE => require(self.files.names.status(&new, false).is_err(), Errno::EXISTS)?,
                    _ => return Err(Errno::INVALID.into()),
                }
                self.change(caller, 0, at, Change::RenameTo(&new))?;
            }
            Link | Linkat => {
                require(!at || caller.argument(4)? == 0, Errno::INVALID)?;
                let new = self.name_argument(caller, next, at)?;
                require(!new.ends_in_dots(), Errno::EXISTS)?;
                let new = self.resolve(&new)?;
                self.change(caller, 0, at, Change::LinkAs(&new))?;
            }
            Symlink | Symlinkat => {
                let target = String::from_utf8(caller.string_in(Reg::A0)?).map_err(|_| Errno::INVALID)?;
                self.change(caller, 1, at, Change::MakeSymbolicLink(Path::new(&target)))?;
            }
            Readlink | Readlinkat => {
                let name = self.name_argument(caller, 0, at)?;
                // The C library asks for its own name when it starts, and does without. That deserves no warning.
                require(name.text != b"/proc/self/exe", Errno::NO_ENTRY)?;
                let path = self.resolve(&name)?;
                let target = self.files.names.read_link(&path)?;
                let (bytes, room) = (target.as_os_str().as_encoded_bytes(), caller.argument(next + 1)? as i32);
                require(room > 0, Errno::INVALID)?;
                let bytes = &bytes[..bytes.len().min(room as usize)];
                return Ok(caller.write_out(next, bytes).map(|_| bytes.len() as u32)?);
            }
            Chdir | Fchdir => {
                let path = match call {
                    Chdir => self.path_argument(caller, 0, at)?,
                    _ => self.folder_of(caller.get(Reg::A0)?)?.to_path_buf(),
                };
                require(self.files.names.status(&path, true)?.kind == FileKind::Folder, Errno::NOT_DIRECTORY)?;
                self.files.names.current_folder = Some(path);
            }
            Getcwd => {
                let path = self.resolve(&Name { folder: None, text: b".".into() })?;
                let bytes = [path.as_os_str().as_encoded_bytes(), &[0]].concat();
                require(bytes.len() <= caller.get(Reg::A1)? as usize, Errno::RANGE)?;
                return Ok(caller.write_out(0, &bytes).map(|_| bytes.len() as u32)?);
            }
            Umask => {
                let old = self.files.names.umask();
                self.files.names.umask = Some(caller.get(Reg::A0)? & 0o777);
                return Ok(old);
            }
        }
        Ok(0)
    }

    fn open(&mut self, name: &Name, flags: u32, permissions: u32) -> Result<u32, Errno> {
        require(flags & UNSUPPORTED == 0, Errno::NOT_SUPPORTED)?;
        require(flags & CREATE == 0 || !(name.ends_in_dots() || name.text.ends_with(b"/")), Errno::IS_DIRECTORY)?;
        if flags & DIRECTORY != 0 {
            require(flags & CREATE == 0, Errno::INVALID)?;
            require(self.kind(name, flags & NOFOLLOW == 0)? == FileKind::Folder, Errno::NOT_DIRECTORY)?;
        }
        if flags & NOFOLLOW != 0 && !name.text.starts_with(b"/dev/") {
            require(self.kind(name, false) != Ok(FileKind::SymbolicLink), Errno::LOOP)?;
        }
        let mode = Mode {
            append: flags & flag::APPEND != 0,
            create: flags & CREATE != 0,
            truncate: flags & TRUNCATE != 0,
            exclusive: flags & EXCLUSIVE != 0,
            withheld: !permissions & 0o777,
            ..Mode::of_access(flags)
        };
        let descriptor = self.files.open_in(name.folder.as_deref(), &name.text, mode)?;
        self.apply_open_flags(descriptor, flags).map(|()| descriptor)
    }

    fn kind(&mut self, name: &Name, follows_link: bool) -> Result<FileKind, Errno> {
        let path = self.resolve(name)?;
        Ok(self.files.names.status(&path, follows_link)?.kind)
    }

    fn change(&mut self, caller: &mut Caller, position: u32, at: bool, change: Change) -> Result<(), Failure> {
        let name = self.name_argument(caller, position, at)?;
        let path = self.resolve(&name)?;
        if name.ends_in_dots() {
            self.files.names.status(&path, true)?;
            return Err(Failure::Error(match change {
                Change::RemoveFolder if name.last() == b"." => Errno::INVALID,
                Change::RemoveFolder => Errno::NOT_EMPTY,
                Change::RemoveFile => Errno::IS_DIRECTORY,
                Change::RenameTo(_) => Errno::BUSY,
                Change::MakeFolder { .. } | Change::MakeSymbolicLink(_) => Errno::EXISTS,
                Change::LinkAs(_) | Change::SetPermissions(_) | Change::SetTimes(_) => Errno::NOT_PERMITTED,
            }));
        }
        Ok(self.files.names.change(&path, change)?)
    }

    fn folder_of(&self, descriptor: u32) -> Result<Rc<Path>, Errno> {
        match &self.files.get(descriptor)?.stream {
            Stream::Folder { path, .. } => Ok(path.clone()),
            _ => Err(Errno::NOT_DIRECTORY),
        }
    }

    /// Reads the name in the argument at `position`, or if the call is an `at` form, in the two arguments from there.
    pub(super) fn name_argument(&self, caller: &mut Caller, position: u32, at: bool) -> Result<Name, Failure> {
        let text = caller.string_in(Reg::new(Reg::A0.number() + position as u8 + u8::from(at)))?;
        let is_relative = at && !text.is_empty() && !text.starts_with(b"/");
        let descriptor = if is_relative { caller.argument(position)? } else { CURRENT_FOLDER };
        let folder = (descriptor != CURRENT_FOLDER).then(|| self.folder_of(descriptor)).transpose()?;
        Ok(Name { folder, text })
    }

    pub(super) fn resolve(&mut self, name: &Name) -> Result<PathBuf, Errno> {
        self.files.names.resolve(name.folder.as_deref(), &name.text)
    }

    pub(super) fn path_argument(&mut self, caller: &mut Caller, position: u32, at: bool) -> Result<PathBuf, Failure> {
        let name = self.name_argument(caller, position, at)?;
        Ok(self.resolve(&name)?)
    }
}
