//! Linux's `poll`. Only a pipe can be unready, since a read of anything else waits for its input by itself.

use std::time::Duration;

use mipskit_isa::Reg;

use super::{Answer, require};
use crate::system::caller::Caller;
use crate::system::errno::Errno;
use crate::system::files::{Description, MAX_DESCRIPTORS, Stream};
use crate::system::{Halt, System};

pub const NUMBER: u32 = 4188;

const IN: u32 = 1;
const OUT: u32 = 4;
const ERROR: u32 = 8;
const HUNG_UP: u32 = 0x10;
const NOT_OPEN: u32 = 0x20;

/// A pipe is ready for writing while it has room for `PIPE_BUF` bytes.
const ATOMIC_WRITE_BYTES: usize = 4096;

impl System<'_> {
    pub(super) fn poll(&mut self, caller: &mut Caller) -> Answer {
        let (entries, count) = (caller.get(Reg::A0)?, caller.get(Reg::A1)?);
        require(count <= MAX_DESCRIPTORS, Errno::INVALID)?;
        let mut ready = 0;
        for entry in (0..count).map(|index| entries.wrapping_add(8 * index)) {
            // An entry holds a descriptor, 16 bits of wanted events, and 16 bits for the answer.
            let ([descriptor], wanted) = (caller.words(entry)?, caller.bytes(entry.wrapping_add(4), 1)?[0]);
            let events = if (descriptor as i32) < 0 { 0 } else { self.events(descriptor) };
            let events = events & (u32::from(wanted) | ERROR | HUNG_UP | NOT_OPEN);
            caller.write(entry.wrapping_add(6), &(events as u16).to_le_bytes())?;
            ready += u32::from(events != 0);
        }
        match u64::try_from(caller.get(Reg::A2)? as i32) {
            _ if ready > 0 => {}
            Ok(0) => {}
            Ok(milliseconds) => self.clock.sleep(Duration::from_millis(milliseconds)),
            Err(_) => return Err(Halt::BadCall("the program would wait for ever in `poll`".into()).into()),
        }
        Ok(ready)
    }

    fn events(&self, descriptor: u32) -> u32 {
        let Ok(Description { stream, mode, .. }) = self.files.get(descriptor) else { return NOT_OPEN };
        let &Stream::Pipe(inode) = stream else { return IN | OUT };
        let (held, room) = self.files.pipe_level(inode);
        let is_alone = self.files.pipe_ends(inode).all(|end| end.read == mode.read);
        match mode.read {
            true => u32::from(held > 0) * IN + HUNG_UP * u32::from(is_alone),
            false => OUT * u32::from(room >= ATOMIC_WRITE_BYTES) + ERROR * u32::from(is_alone),
        }
    }
}
