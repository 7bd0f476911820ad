//! Reads and writes through a descriptor, for SPIM's calls and Linux's alike.

use super::caller::Caller;
use super::errno::Errno;
use super::files::{Description, Device, Stream};
use super::{Halt, System};

/// The outer error stops the program, and the inner one is its call's result.
pub type Transferred<T> = Result<Result<T, Errno>, Halt>;

impl System<'_> {
    pub(super) fn read(&mut self, caller: &mut Caller, descriptor: u32, buffer: u32, count: u32) -> Transferred<u32> {
        self.read_pieces(caller, descriptor, None, &[[buffer, count]])
    }

    pub(super) fn write(&mut self, caller: &mut Caller, descriptor: u32, buffer: u32, count: u32) -> Transferred<u32> {
        self.write_at(caller, descriptor, None, [buffer, count])
    }

    /// Fills buffers, each given by its address and length, from `offset` or else from the descriptor's position.
    pub(super) fn read_pieces(
        &mut self,
        caller: &mut Caller,
        descriptor: u32,
        offset: Option<u64>,
        pieces: &[[u32; 2]],
    ) -> Transferred<u32> {
        // Programs often ask for more than their buffer holds, knowing that the input is shorter.
        let mut max_bytes = 0;
        for &[buffer, length] in pieces {
            let writable = caller.writable_length(buffer, length)?;
            max_bytes += writable as usize;
            if writable < length || max_bytes >= Caller::MAX_READ_BYTES as usize {
                break;
            }
        }
        let mut bytes = match self.files.get(descriptor) {
            Ok(Description { stream: Stream::Input, .. }) if offset.is_none() => self.console.input.read(max_bytes)?,
            _ => match self.files.read(descriptor, offset, max_bytes) {
                Ok(bytes) => bytes,
                Err(error) => return self.failed(descriptor, error),
            },
        };
        if let Ok(Description { stream: Stream::Device(Device::Random), .. }) = self.files.get(descriptor) {
            bytes.fill_with(|| self.entropy.int() as u8);
        }
        let mut rest = &bytes[..];
        for &[buffer, length] in pieces {
            let piece = rest.split_off(..rest.len().min(length as usize)).unwrap_or_default();
            caller.write(buffer, piece)?;
        }
        Ok(Ok(bytes.len() as u32))
    }

    pub(super) fn write_at(
        &mut self,
        caller: &mut Caller,
        descriptor: u32,
        offset: Option<u64>,
        [buffer, count]: [u32; 2],
    ) -> Transferred<u32> {
        let written = match self.files.get(descriptor).map(|description| &description.stream) {
            Err(error) => Err(error),
            Ok(Stream::Output) if offset.is_none() => Ok(self.console.print(&caller.text(buffer, count)?)?),
            Ok(Stream::Errors) if offset.is_none() => Ok(self.console.print_error(&caller.text(buffer, count)?)?),
            Ok(&Stream::File { inode, .. }) => {
                let bytes = caller.bytes(buffer, count)?;
                let end = self.console.limited(&bytes, |_, bytes| self.files.write(descriptor, offset, bytes))?;
                end.map(|end| self.space.mirror(inode, end.saturating_sub(count.into()), &bytes, caller.memory))
            }
            Ok(Stream::Pipe(_)) => self.files.write(descriptor, offset, &caller.bytes(buffer, count)?).map(drop),
            Ok(_) => self.files.write(descriptor, offset, &[]).map(drop),
        };
        written.map_or_else(|error| self.failed(descriptor, error), |()| Ok(Ok(count)))
    }

    fn failed(&mut self, descriptor: u32, error: Errno) -> Transferred<u32> {
        if error == Errno::AGAIN && self.files.get(descriptor).is_ok_and(|pipe| !pipe.is_nonblocking) {
            return Err(Halt::BadCall("the program would wait for ever on a pipe that only it uses".into()));
        }
        if error == Errno::BROKEN_PIPE {
            self.signals.raise_broken_pipe();
        }
        Ok(Err(error))
    }
}
