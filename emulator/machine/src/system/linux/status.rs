//! Linux's calls that read and set what is known about a file. The program owns every file that it can see.

use std::path::PathBuf;
use std::time::Duration;

use mipskit_isa::Reg;

use super::paths::CURRENT_FOLDER;
use super::time::{duration, read_timespec};
use super::{Answer, Failure, USER_ID, calls, require, words};
use crate::host::{Change, FileKind};
use crate::memory::PAGE_BYTES;
use crate::system::System;
use crate::system::caller::Caller;
use crate::system::errno::Errno;
use crate::system::files::{Device, Stream};
use crate::system::names::Status;

calls! {
    Chmod = 15, Lchown = 16, Access = 33, Fchmod = 94, Fchown = 95, Stat = 106, Lstat = 107, Fstat = 108, Chown = 202,
    Stat64 = 213, Lstat64 = 214, Fstat64 = 215, Fchownat = 291, Fstatat64 = 293, Fchmodat = 299, Faccessat = 300,
    Utimensat = 316, Statx = 366, Utimensat64 = 412, Faccessat2 = 439,
}

const AT_SYMLINK_NOFOLLOW: u32 = 0x100;
const AT_EMPTY_PATH: u32 = 0x1000;
/// All files lie on the device with this minor number.
const DEVICE: u32 = 1;

impl System<'_> {
    pub(super) fn status_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        match call {
            Stat | Lstat | Fstat => {
                let status = self.status_argument(call, caller)?;
                require(status.size <= i32::MAX as u64, Errno::OVERFLOW)?;
                caller.write_out(1, &stat(&status))?;
            }
            Stat64 | Lstat64 | Fstat64 | Fstatat64 => {
                let status = self.status_argument(call, caller)?;
                caller.write_out(if call == Fstatat64 { 2 } else { 1 }, &stat64(&status))?;
            }
            Statx => {
                let status = self.status_argument(call, caller)?;
                caller.write_out(4, &statx(&status))?;
            }
            Access | Faccessat | Faccessat2 => {
                let wanted = caller.argument(if call == Access { 1 } else { 2 })?;
                require(wanted < 8, Errno::INVALID)?;
                let owners_rights = self.status_argument(call, caller)?.permissions >> 6;
                require(wanted & !owners_rights == 0, Errno::ACCESS)?;
            }
            Chown | Lchown | Fchown | Fchownat => {
                self.status_argument(call, caller)?;
                let first = if call == Fchownat { 2 } else { 1 };
                for position in [first, first + 1] {
                    require([USER_ID, u32::MAX].contains(&caller.argument(position)?), Errno::NOT_PERMITTED)?;
                }
            }
            Chmod | Fchmod | Fchmodat => {
                let mode = caller.argument(if call == Fchmodat { 2 } else { 1 })?;
                // An untrusted program must not leave a file that runs with its user's rights.
                require(mode & 0o7000 == 0, Errno::NOT_PERMITTED)?;
                let path = match call {
                    Fchmod => self.path_of(caller.get(Reg::A0)?)?,
                    _ => Some(self.path_argument(caller, 0, call == Fchmodat)?),
                };
                path.map_or(Ok(()), |path| self.files.names.change(&path, Change::SetPermissions(mode & 0o777)))?;
            }
            Utimensat | Utimensat64 => self.set_times(call == Utimensat64, caller)?,
        }
        Ok(0)
    }

    /// Returns the status of the file that the call is about.
    fn status_argument(&mut self, call: Call, caller: &mut Caller) -> Result<Status, Failure> {
        use Call::*;
        let (at, flags) = match call {
            Fstat | Fstat64 | Fchown => return Ok(self.files.status(caller.get(Reg::A0)?)?),
            Lstat | Lstat64 | Lchown => (false, AT_SYMLINK_NOFOLLOW),
            Faccessat => (true, 0),
            Statx => (true, caller.argument(2)?),
            Fstatat64 | Faccessat2 => (true, caller.argument(3)?),
            Fchownat => (true, caller.argument(4)?),
            _ => (false, 0),
        };
        let mut name = self.name_argument(caller, 0, at)?;
        if name.text.is_empty() && flags & AT_EMPTY_PATH != 0 {
            match caller.get(Reg::A0)? {
                CURRENT_FOLDER => name.text.push(b'.'),
                descriptor => return Ok(self.files.status(descriptor)?),
            }
        }
        if let Some(stream) = Stream::named(&name.text) {
            return Ok(self.files.status_of(&stream, Default::default())?);
        }
        let path = self.resolve(&name)?;
        Ok(self.files.names.status(&path, flags & AT_SYMLINK_NOFOLLOW == 0)?)
    }

    /// Returns the path of an open file, which must still lead to it. A file that a rehearsal has opened for writing
    /// has none.
    fn path_of(&mut self, descriptor: u32) -> Result<Option<PathBuf>, Errno> {
        match self.files.get(descriptor)?.stream.clone() {
            Stream::Folder { path, .. } => Ok(Some(path.to_path_buf())),
            Stream::File { handle, inode } => {
                require(self.files.names.status(&handle.path, true)?.inode == inode, Errno::NO_ENTRY)?;
                Ok(Some(handle.path.to_path_buf()))
            }
            Stream::Device(Device::Null) if self.files.names.is_dry_run => Ok(None),
            _ => Err(Errno::NOT_PERMITTED),
        }
    }

    fn set_times(&mut self, is_wide: bool, caller: &mut Caller) -> Result<(), Failure> {
        const UTIME_NOW: u32 = (1 << 30) - 1;
        const UTIME_OMIT: u32 = (1 << 30) - 2;
        /// This is the start of the year 10000. A host may not be able to name a later time.
        const LATEST: Duration = Duration::from_secs(253_402_300_800);
        let path = match caller.get(Reg::A1)? {
            0 => self.path_of(caller.get(Reg::A0)?)?,
            _ => Some(self.path_argument(caller, 0, true)?),
        };
        let Some(path) = path.filter(|_| !self.files.names.is_dry_run) else { return Ok(()) };
        let status = self.files.names.status(&path, caller.get(Reg::A3)? & AT_SYMLINK_NOFOLLOW == 0)?;
        require(matches!(status.kind, FileKind::File | FileKind::Folder), Errno::NOT_SUPPORTED)?;
        let (mut times, mut record) = (status.times, caller.get(Reg::A2)?);
        let is_given = record != 0;
        for time in &mut times {
            *time = match if is_given { read_timespec(caller, record, is_wide)? } else { (0, UTIME_NOW) } {
                (_, UTIME_OMIT) => *time,
                (_, UTIME_NOW) => self.clock.since_1970(caller.cycles),
                (seconds, nanoseconds) => duration(seconds, nanoseconds)?,
            };
            require(*time < LATEST, Errno::INVALID)?;
            record = record.wrapping_add(if is_wide { 16 } else { 8 });
        }
        Ok(self.files.names.change(&path, Change::SetTimes(times))?)
    }
}

/// Returns the `S_IFMT` bits of a mode.
pub(super) fn type_bits(kind: FileKind) -> u32 {
    match kind {
        FileKind::Pipe => 0o010_000,
        FileKind::Device => 0o020_000,
        FileKind::Folder => 0o040_000,
        FileKind::File => 0o100_000,
        FileKind::SymbolicLink => 0o120_000,
    }
}

impl Status {
    fn mode(&self) -> u32 {
        type_bits(self.kind) | self.permissions
    }

    fn blocks(&self) -> u32 {
        self.size.div_ceil(512) as u32
    }

    /// Returns the times of last access, last change and last change of status.
    fn short_times(&self) -> Vec<u32> {
        let [accessed, changed] = self.times.map(|time| [time.as_secs() as u32, time.subsec_nanos()]);
        [accessed, changed, changed].concat()
    }
}

fn record(parts: &[&[u32]], length: usize) -> Vec<u8> {
    let mut fields = parts.concat();
    fields.resize(length, 0);
    words(&fields)
}

fn stat(status: &Status) -> Vec<u8> {
    let Status { inode, links, size, .. } = *status;
    let head = [DEVICE, 0, 0, 0, inode, status.mode(), links, USER_ID, USER_ID, 0, 0, 0, size as u32, 0];
    record(&[&head, &status.short_times(), &[PAGE_BYTES, status.blocks()]], 36)
}

fn stat64(status: &Status) -> Vec<u8> {
    let Status { inode, links, size, .. } = *status;
    let head = [DEVICE, 0, 0, 0, inode, 0, status.mode(), links, USER_ID, USER_ID, 0, 0, 0, 0];
    let size = [size as u32, (size >> 32) as u32];
    record(&[&head, &size, &status.short_times(), &[PAGE_BYTES, 0, status.blocks()]], 26)
}

fn statx(status: &Status) -> Vec<u8> {
    const BASIC_FIELDS: u32 = 0x7ff;
    let Status { inode, links, size, .. } = *status;
    let head = [BASIC_FIELDS, PAGE_BYTES, 0, 0, links, USER_ID, USER_ID, status.mode(), inode, 0];
    let size = [size as u32, (size >> 32) as u32, status.blocks(), 0, 0, 0];
    let [accessed, changed] =
        status.times.map(|time| [time.as_secs() as u32, (time.as_secs() >> 32) as u32, time.subsec_nanos(), 0]);
    record(&[&head, &size, &accessed, &[0; 4], &changed, &changed, &[0, 0, 0, DEVICE]], 64)
}
