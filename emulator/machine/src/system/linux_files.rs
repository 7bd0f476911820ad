//! Linux's system calls on files. What they tell of a file is its kind and size; owners and times are fixed, so that a
//! run does not depend on when its files were made.

use std::io::{Read, SeekFrom, Write};

use cap_std::fs::Metadata;
use mipskit_isa::Reg;

use super::caller::Caller;
use super::files::{Errno, Mode, Stream};
use super::linux::{Answer, Call, Failure, USER_ID, words};
use super::{Halt, System, clock};
use crate::memory::PAGE_BYTES;

/// `AT_FDCWD`
const CURRENT_FOLDER: u32 = -100i32 as u32;
const APPEND: u32 = 0x8;
const CREATE: u32 = 0x100;
const TRUNCATE: u32 = 0x200;
const EXCLUSIVE: u32 = 0x400;

/// What `stat` tells.
struct Status {
    mode: u32,
    size: u64,
}

impl Status {
    const PIPE: Self = Self { mode: 0o010_600, size: 0 };
    const DEVICE: Self = Self { mode: 0o020_666, size: 0 };

    fn of(metadata: Metadata) -> Self {
        if metadata.is_dir() {
            Self { mode: 0o040_755, size: 4096 }
        } else {
            Self { mode: 0o100_644, size: metadata.len() }
        }
    }

    /// `struct statx`, `struct stat64` or `struct stat`.
    fn record(&self, call: Call) -> Vec<u8> {
        let Self { mode, size } = *self;
        let (low, high, blocks) = (size as u32, (size >> 32) as u32, size.div_ceil(512) as u32);
        let (time, user) = (clock::START.as_secs() as u32, USER_ID);
        let times = [time, 0].repeat(3);
        let (mut record, length) = match call {
            Call::Statx => {
                let head = [0x7ff, PAGE_BYTES, 0, 0, 1, user, user, mode, 1, 0, low, high, blocks, 0, 0, 0];
                ([&head[..], &[time, 0, 0, 0].repeat(4)].concat(), 64)
            }
            Call::Stat | Call::Lstat | Call::Fstat => (
                [&[1, 0, 0, 0, 1, mode, 1, user, user, 0, 0, 0, low, 0], &times[..], &[PAGE_BYTES, blocks]].concat(),
                36,
            ),
            _ => {
                let head = [1, 0, 0, 0, 1, 0, mode, 1, user, user, 0, 0, 0, 0, low, high];
                ([&head, &times[..], &[PAGE_BYTES, 0, blocks]].concat(), 26)
            }
        };
        record.resize(length, 0);
        words(&record)
    }
}

impl System<'_> {
    /// Reads to guest memory, for SPIM's calls and Linux's alike.
    pub(super) fn read(
        &mut self,
        caller: &mut Caller,
        descriptor: u32,
        buffer: u32,
        count: u32,
    ) -> Result<Result<u32, Errno>, Halt> {
        // Programs often ask for more than their buffer holds, knowing that the input is shorter.
        let most = caller.writable_length(buffer, count)? as usize;
        if let Ok(Stream::Input) = self.files.get(descriptor) {
            let bytes = self.console.input.read(most)?;
            return caller.write(buffer, &bytes).map(|()| Ok(bytes.len() as u32));
        }
        let mut bytes = vec![0; most];
        let length = self.files.get(descriptor).and_then(|stream| match stream {
            Stream::Null => Ok(0),
            Stream::File(file, Mode { read: true, .. }) => Ok((&*file).read(&mut bytes)?),
            _ => Err(Errno::BAD_DESCRIPTOR),
        });
        caller.write(buffer, &bytes[..length.unwrap_or(0)])?;
        Ok(length.map(|length| length as u32))
    }

    pub(super) fn write(
        &mut self,
        caller: &mut Caller,
        descriptor: u32,
        buffer: u32,
        count: u32,
    ) -> Result<Result<u32, Errno>, Halt> {
        match self.files.get(descriptor) {
            Ok(Stream::Output) => self.console.print(&caller.text(buffer, count)?)?,
            Ok(Stream::Errors) => self.console.print_error(&caller.text(buffer, count)?)?,
            Ok(Stream::Null) => {}
            Ok(Stream::File(file, Mode { write: true, .. })) => {
                let written =
                    self.console.limited(&caller.bytes(buffer, count)?, |_, bytes| (&*file).write_all(bytes))?;
                return Ok(written.map(|()| count).map_err(Errno::from));
            }
            _ => return Ok(Err(Errno::BAD_DESCRIPTOR)),
        }
        Ok(Ok(count))
    }

    pub(super) fn descriptor_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        let descriptor = caller.get(Reg::A0)?;
        Ok(match call {
            Read | Write => {
                let (buffer, count) = (caller.get(Reg::A1)?, caller.get(Reg::A2)?);
                (if call == Read { Self::read } else { Self::write })(self, caller, descriptor, buffer, count)??
            }
            Readv | Writev => self.transfer_pieces(call, descriptor, caller)?,
            Pread => {
                let (buffer, count) = (caller.get(Reg::A1)?, caller.get(Reg::A2)?);
                let mut bytes = vec![0; caller.writable_length(buffer, count)? as usize];
                let length = self.files.read_at(descriptor, caller.wide_argument(4)?, &mut bytes)?;
                caller.write(buffer, &bytes[..length])?;
                length as u32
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
            Dup => self.files.install(self.files.free_descriptor(0)?, self.files.get(descriptor)?)?,
            Dup2 | Dup3 => self.files.install(caller.get(Reg::A1)?, self.files.get(descriptor)?)?,
            Fcntl | Fcntl64 => self.control(descriptor, caller)?,
            Ioctl => return Err(self.files.get(descriptor).err().unwrap_or(Errno::NOT_TERMINAL).into()),
            Fsync => self.files.get(descriptor).map(|_| 0)?,
            Ftruncate | Ftruncate64 => {
                let length = if call == Ftruncate { caller.get(Reg::A1)?.into() } else { caller.wide_argument(2)? };
                let Stream::File(file, Mode { write: true, .. }) = self.files.get(descriptor)? else {
                    return Err(Errno::INVALID.into());
                };
                file.set_len(length).map(|()| 0)?
            }
            Fstat | Fstat64 => caller.write_out(1, &self.descriptor_status(descriptor)?.record(call))?,
            Getcwd => return Err(Errno::ACCESS.into()),
            _ => self.name_call(call, caller)?,
        })
    }

    fn transfer_pieces(&mut self, call: Call, descriptor: u32, caller: &mut Caller) -> Answer {
        let (pieces, count) = (caller.get(Reg::A1)?, caller.get(Reg::A2)?);
        if count > 1024 {
            return Err(Errno::INVALID.into());
        }
        let transfer = if call == Call::Readv { Self::read } else { Self::write };
        let mut total = 0u32;
        for piece in 0..count {
            let [buffer, length] = caller.words(pieces.wrapping_add(8 * piece))?;
            let moved = transfer(self, caller, descriptor, buffer, length)??;
            total = total.saturating_add(moved);
            if moved < length {
                break;
            }
        }
        Ok(total)
    }

    fn seek(&self, descriptor: u32, offset: i64, whence: u32) -> Result<u64, Errno> {
        let to = match whence {
            0 if offset >= 0 => SeekFrom::Start(offset as u64),
            1 => SeekFrom::Current(offset),
            2 => SeekFrom::End(offset),
            _ => return Err(Errno::INVALID),
        };
        self.files.seek(descriptor, to)
    }

    fn control(&mut self, descriptor: u32, caller: &mut Caller) -> Answer {
        let stream = self.files.get(descriptor)?;
        Ok(match caller.get(Reg::A1)? {
            // `F_DUPFD`, with or without closing on `exec`
            0 | 1030 => self.files.install(self.files.free_descriptor(caller.get(Reg::A2)?)?, stream)?,
            // `F_GETFD`, `F_SETFD` and `F_SETFL`
            1 | 2 | 4 => 0,
            // `F_GETFL`
            3 => match stream {
                Stream::Input => 0,
                Stream::Output | Stream::Errors => 1,
                Stream::Null => 2,
                Stream::File(_, mode) => {
                    (u32::from(mode.write) << u32::from(mode.read)) | if mode.append { APPEND } else { 0 }
                }
            },
            _ => return Err(Errno::INVALID.into()),
        })
    }

    fn descriptor_status(&self, descriptor: u32) -> Result<Status, Errno> {
        Ok(match self.files.get(descriptor)? {
            Stream::File(file, _) => Status::of(file.metadata()?),
            Stream::Null => Status::DEVICE,
            _ => Status::PIPE,
        })
    }

    /// The calls that take a name. Those that end in `at` have a folder's descriptor before it.
    fn name_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        const REMOVE_FOLDER: u32 = 0x200;
        let relative =
            matches!(call, Openat | Mkdirat | Fstatat64 | Unlinkat | Renameat | Readlinkat | Faccessat | Statx);
        let first = u32::from(relative);
        if matches!(call, Fstatat64 | Statx) && caller.string_in(Reg::A1)?.is_empty() {
            let status = self.descriptor_status(caller.get(Reg::A0)?)?;
            return Ok(caller.write_out(if call == Statx { 4 } else { 2 }, &status.record(call))?);
        }
        let name = name_argument(caller, first, relative)?;
        match call {
            Open | Openat => return Ok(self.files.open(&name, open_mode(caller.argument(first + 1)?))?),
            Creat => return Ok(self.files.open(&name, open_mode(1 | CREATE | TRUNCATE))?),
            // The C library asks for its own name when it starts, and does without.
            Readlink | Readlinkat => return Err(Errno::INVALID.into()),
            Stat | Lstat | Stat64 | Lstat64 | Fstatat64 | Statx => {
                let status = Status::of(self.files.metadata(&name)?);
                caller.write_out(if call == Statx { 4 } else { first + 1 }, &status.record(call))?;
            }
            Access | Faccessat => _ = self.files.metadata(&name)?,
            _ if self.files.is_rehearsal => _ = self.files.locate(&name)?,
            _ => {
                let (folder, path) = self.files.locate(&name)?;
                self.files.has_changed = true;
                match call {
                    Mkdir | Mkdirat => folder.create_dir(path)?,
                    Rmdir => folder.remove_dir(path)?,
                    Unlinkat if caller.get(Reg::A2)? & REMOVE_FOLDER != 0 => folder.remove_dir(path)?,
                    Unlink | Unlinkat => folder.remove_file(path)?,
                    _ => {
                        let new_name = name_argument(caller, 2 * first + 1, relative)?;
                        let (new_folder, new_path) = self.files.locate(&new_name)?;
                        folder.rename(path, &new_folder, new_path)?;
                    }
                }
            }
        }
        Ok(0)
    }
}

fn name_argument(caller: &mut Caller, position: u32, after_folder: bool) -> Result<Vec<u8>, Failure> {
    let name = caller.string_in(Reg::new(Reg::A0.number() + position as u8))?;
    if after_folder && !name.starts_with(b"/") && caller.argument(position - 1)? != CURRENT_FOLDER {
        return Err(Errno::BAD_DESCRIPTOR.into());
    }
    Ok(name)
}

fn open_mode(flags: u32) -> Mode {
    Mode {
        append: flags & APPEND != 0,
        create: flags & CREATE != 0,
        truncate: flags & TRUNCATE != 0,
        exclusive: flags & EXCLUSIVE != 0,
        ..Mode::of_access(flags)
    }
}
