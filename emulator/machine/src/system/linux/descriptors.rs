//! Linux's calls on open files.

use mipskit_isa::Reg;

use super::status::type_bits;
use super::{Answer, Failure, calls, file_offset, require, words};
use crate::system::System;
use crate::system::caller::Caller;
use crate::system::errno::Errno;
use crate::system::files::{Description, Device, MAX_DESCRIPTORS, Stream};

calls! {
    Read = 3, Write = 4, Close = 6, Lseek = 19, Dup = 41, Pipe = 42, Ioctl = 54, Fcntl = 55, Dup2 = 63, Ftruncate = 93,
    Fsync = 118, Llseek = 140, Flock = 143, Readv = 145, Writev = 146, Fdatasync = 152, Pread = 200, Pwrite = 201,
    Ftruncate64 = 212, Getdents64 = 219, Fcntl64 = 220, Dup3 = 327, Pipe2 = 328, Preadv = 330, Pwritev = 331,
}

/// The flags of `open` that stay with a description or a descriptor.
pub(super) mod flag {
    pub const APPEND: u32 = 0x8;
    pub const DSYNC: u32 = 0x10;
    pub const NONBLOCK: u32 = 0x80;
    pub const ASYNC: u32 = 0x1000;
    pub const CLOEXEC: u32 = 0x8_0000;
}

const MAX_PIECES: u32 = 1024;

impl System<'_> {
    pub(super) fn descriptor_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        let descriptor = if call == Pipe { 0 } else { caller.get(Reg::A0)? };
        Ok(match call {
            Read | Pread | Readv | Preadv => {
                let (offset, pieces) = transfer_arguments(call, caller)?;
                self.read_pieces(caller, descriptor, offset, &pieces)??
            }
            Write | Pwrite | Writev | Pwritev => {
                let (offset, pieces) = transfer_arguments(call, caller)?;
                self.write_pieces(caller, descriptor, offset, &pieces)?
            }
            Close => self.files.close(descriptor).map(|()| 0)?,
            Lseek => {
                let position = self.seek(descriptor, (caller.get(Reg::A1)? as i32).into(), caller.get(Reg::A2)?)?;
                i32::try_from(position).map_err(|_| Errno::OVERFLOW)? as u32
            }
            Llseek => {
                let offset = i64::from(caller.get(Reg::A1)?) << 32 | i64::from(caller.get(Reg::A2)?);
                let position = self.seek(descriptor, offset, caller.argument(4)?)?;
                caller.write_out(3, &position.to_le_bytes())?
            }
            Dup => self.files.duplicate(descriptor, self.files.free_descriptor(0)?, false)?,
            Dup2 => self.files.duplicate(descriptor, caller.get(Reg::A1)?, false)?,
            Dup3 => {
                let (new, flags) = (caller.get(Reg::A1)?, caller.get(Reg::A2)?);
                require(new != descriptor && flags & !flag::CLOEXEC == 0, Errno::INVALID)?;
                self.files.duplicate(descriptor, new, flags != 0)?
            }
            Pipe => {
                let [reader, writer] = self.files.open_pipe()?;
                caller.set(Reg::V1, writer);
                reader
            }
            Pipe2 => {
                let flags = caller.get(Reg::A1)?;
                require(flags & !(flag::CLOEXEC | flag::NONBLOCK) == 0, Errno::INVALID)?;
                let ends = self.files.open_pipe()?;
                ends.into_iter().try_for_each(|end| self.apply_open_flags(end, flags))?;
                caller.write_out(0, &words(&ends))?
            }
            Fcntl | Fcntl64 => self.control(descriptor, caller)?,
            // No other process shares the program's world, so every lock is free.
            Flock => self.files.get(descriptor).map(|_| 0)?,
            Ioctl => return Err(self.files.get(descriptor).err().unwrap_or(Errno::NOT_TERMINAL).into()),
            Fsync | Fdatasync => match self.files.get(descriptor)?.clone() {
                Description { stream: Stream::File { handle, .. }, mode, .. } => {
                    self.files.names.journal.sync(&handle, mode).map(|()| 0)?
                }
                Description { stream: Stream::Folder { .. } | Stream::Device(_), .. } => 0,
                _ => return Err(Errno::INVALID.into()),
            },
            Ftruncate => self.set_size(descriptor, (caller.get(Reg::A1)? as i32).into())?,
            Ftruncate64 => self.set_size(descriptor, caller.wide_argument(2)? as i64)?,
            Getdents64 => self.read_folder(descriptor, caller)?,
        })
    }

    /// Writes the pieces in turn. If one fails after others have been written, this returns the count of bytes so far.
    fn write_pieces(
        &mut self,
        caller: &mut Caller,
        descriptor: u32,
        offset: Option<u64>,
        pieces: &[[u32; 2]],
    ) -> Answer {
        let mut total = 0u32;
        for &piece in pieces {
            match self.write_at(caller, descriptor, offset.map(|offset| offset + u64::from(total)), piece)? {
                Ok(count) => total = total.saturating_add(count),
                Err(error) if total == 0 => return Err(error.into()),
                Err(_) => break,
            }
        }
        Ok(total)
    }

    pub(super) fn set_size(&mut self, descriptor: u32, size: i64) -> Result<u32, Errno> {
        match self.files.get(descriptor)?.clone() {
            Description { stream: Stream::File { handle, .. }, mode, .. } if mode.write => {
                self.files.names.journal.set_size(&handle, mode, file_offset(size)?).map(|()| 0)
            }
            // In a rehearsal, this stands for a file that was opened for writing.
            Description { stream: Stream::Device(Device::Null), .. } if self.files.names.is_dry_run => Ok(0),
            _ => Err(Errno::INVALID),
        }
    }

    fn seek(&mut self, descriptor: u32, offset: i64, whence: u32) -> Result<u64, Errno> {
        let description = self.files.get(descriptor)?;
        let start = match (&description.stream, whence) {
            (Stream::Device(_), _) => return Ok(0),
            (Stream::Input | Stream::Output | Stream::Errors | Stream::Pipe(_), _) => return Err(Errno::NOT_SEEKABLE),
            (_, 0) => 0,
            (_, 1) => description.position,
            (Stream::File { .. }, 2) => self.files.status(descriptor)?.size,
            _ => return Err(Errno::INVALID),
        };
        let position = file_offset((start as i64).checked_add(offset).ok_or(Errno::INVALID)?)?;
        self.files.get_mut(descriptor)?.position = position;
        Ok(position)
    }

    /// Applies the flags that `open` and `pipe2` have in common to a new descriptor.
    pub(super) fn apply_open_flags(&mut self, descriptor: u32, flags: u32) -> Result<(), Errno> {
        self.files.descriptor(descriptor)?.closes_on_exec = flags & flag::CLOEXEC != 0;
        let description = self.files.get_mut(descriptor)?;
        description.is_nonblocking = flags & flag::NONBLOCK != 0 && !matches!(description.stream, Stream::Input);
        description.is_synchronous = flags & flag::DSYNC != 0;
        Ok(())
    }

    fn control(&mut self, descriptor: u32, caller: &mut Caller) -> Answer {
        const DUPFD: u32 = 0;
        const GETFD: u32 = 1;
        const SETFD: u32 = 2;
        const GETFL: u32 = 3;
        const SETFL: u32 = 4;
        const SETLK: [u32; 4] = [6, 7, 34, 35];
        const GETLK: [u32; 2] = [14, 33];
        const DUPFD_CLOEXEC: u32 = 1030;
        const UNLOCKED: u16 = 2;
        let description = self.files.get_mut(descriptor)?;
        Ok(match caller.get(Reg::A1)? {
            command @ (DUPFD | DUPFD_CLOEXEC) => {
                let lowest = caller.get(Reg::A2)?;
                require(lowest < MAX_DESCRIPTORS, Errno::INVALID)?;
                self.files.duplicate(descriptor, self.files.free_descriptor(lowest)?, command == DUPFD_CLOEXEC)?
            }
            GETFD => self.files.descriptor(descriptor)?.closes_on_exec.into(),
            SETFD => {
                self.files.descriptor(descriptor)?.closes_on_exec = caller.get(Reg::A2)? & 1 != 0;
                0
            }
            GETFL => {
                let Description { mode, is_nonblocking, is_synchronous, .. } = *description;
                let flags =
                    [(mode.append, flag::APPEND), (is_nonblocking, flag::NONBLOCK), (is_synchronous, flag::DSYNC)];
                let access = u32::from(mode.write) << u32::from(mode.read);
                flags.into_iter().filter(|(is_set, _)| *is_set).fold(access, |all, (_, flag)| all | flag)
            }
            SETFL => {
                let flags = caller.get(Reg::A2)?;
                // A read of standard input always waits, so that a run does not depend on when its input arrives.
                let waits = matches!(description.stream, Stream::Input);
                require(flags & flag::ASYNC == 0 && !(waits && flags & flag::NONBLOCK != 0), Errno::INVALID)?;
                description.mode.append = flags & flag::APPEND != 0;
                description.is_nonblocking = flags & flag::NONBLOCK != 0;
                0
            }
            // No other process shares the program's world, so every lock is free.
            command if SETLK.contains(&command) => 0,
            command if GETLK.contains(&command) => caller.write_out(2, &UNLOCKED.to_le_bytes())?,
            _ => return Err(Errno::INVALID.into()),
        })
    }

    /// Stores as many `struct linux_dirent64` as fit in the buffer.
    fn read_folder(&mut self, descriptor: u32, caller: &mut Caller) -> Answer {
        const HEAD_BYTES: usize = 19;
        let (buffer, room) = (caller.get(Reg::A1)?, caller.get(Reg::A2)? as usize);
        let Description { stream: Stream::Folder { path, mut entries }, mut position, .. } =
            self.files.get(descriptor)?.clone()
        else {
            return Err(Errno::NOT_DIRECTORY.into());
        };
        if position == 0 || entries.is_empty() {
            entries = self.files.names.list(&path)?.into();
        }
        let mut records = Vec::new();
        for (name, status) in entries.iter().skip(position.try_into().unwrap_or(usize::MAX)) {
            let length = (HEAD_BYTES + name.len() + 1).next_multiple_of(8);
            let end = records.len() + length;
            if end > room {
                require(!records.is_empty(), Errno::INVALID)?;
                break;
            }
            position += 1;
            records.extend([u64::from(status.inode), position].map(u64::to_le_bytes).as_flattened());
            records.extend((length as u16).to_le_bytes());
            records.push((type_bits(status.kind) >> 12) as u8);
            records.extend(name.as_bytes());
            records.resize(end, 0);
        }
        caller.write(buffer, &records)?;
        let description = self.files.get_mut(descriptor)?;
        (description.stream, description.position) = (Stream::Folder { path, entries }, position);
        Ok(records.len() as u32)
    }
}

/// Returns the offset of a read or write if it has one, and the address and length of each of its buffers.
fn transfer_arguments(call: Call, caller: &mut Caller) -> Result<(Option<u64>, Vec<[u32; 2]>), Failure> {
    use Call::*;
    let (address, count) = (caller.get(Reg::A1)?, caller.get(Reg::A2)?);
    let offset = match call {
        Pread | Pwrite => Some(file_offset(caller.wide_argument(4)? as i64)?),
        Preadv | Pwritev => Some(file_offset(caller.wide_argument(3)? as i64)?),
        _ => None,
    };
    if matches!(call, Read | Write | Pread | Pwrite) {
        return Ok((offset, vec![[address, count]]));
    }
    require(count <= MAX_PIECES, Errno::INVALID)?;
    let pieces: Result<_, _> = (0..count).map(|piece| caller.words(address.wrapping_add(8 * piece))).collect();
    Ok((offset, pieces?))
}
