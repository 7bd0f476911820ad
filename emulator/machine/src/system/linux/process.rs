//! Linux's calls about the process itself: its identity, its limits and its one thread.

use mipskit_isa::Reg;

use super::{Answer, PROCESS_ID, USER_ID, calls, require, words};
use crate::system::caller::Caller;
use crate::system::errno::Errno;
use crate::system::files::MAX_DESCRIPTORS;
use crate::system::{Halt, System};

calls! {
    Exit = 1, Waitpid = 7, Getpid = 20, Getuid = 24, Getgid = 47, Geteuid = 49, Getegid = 50, Getppid = 64,
    Getrlimit = 76, Wait4 = 114, Sysinfo = 116, Uname = 122, SchedYield = 162, Gettid = 222, Futex = 238,
    ExitGroup = 246, SetTidAddress = 252, SetThreadArea = 283, SetRobustList = 309, Prlimit64 = 338, Getrandom = 353,
    Rseq = 367, Futex64 = 422,
}

impl System<'_> {
    pub(super) fn process_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        Ok(match call {
            Exit | ExitGroup => return Err(Halt::Exit(caller.peek(Reg::A0) as u8).into()),
            Getpid | Gettid | SetTidAddress => PROCESS_ID,
            Getppid => 1,
            Getuid | Geteuid | Getgid | Getegid => USER_ID,
            Waitpid | Wait4 => return Err(Errno::NO_CHILD.into()),
            SetThreadArea => {
                let pointer = caller.get(Reg::A0)?;
                caller.cpu.set_thread_pointer(pointer);
                0
            }
            // These calls matter only to other threads of the kernel's, and there are none.
            SetRobustList | SchedYield => 0,
            Futex | Futex64 => self.futex(call == Futex64, caller)?,
            // The C library tries this and does without, so it deserves no warning.
            Rseq => return Err(Errno::NO_SUCH_CALL.into()),
            Uname => {
                let names = ["Linux", "mipskit", "6.1.0", "#1", "mips", ""].map(|name| format!("{name:\0<65}"));
                caller.write_out(0, names.concat().as_bytes())?
            }
            Sysinfo => {
                let mut record = [0; 16];
                (record[4], record[5], record[13]) = (self.space.limit, self.space.available(caller.memory), 1);
                caller.write_out(0, &words(&record))?
            }
            Getrlimit => {
                let limit = self.resource_limit(caller.get(Reg::A0)?)?.unwrap_or(i32::MAX as u32);
                caller.write_out(1, &words(&[limit; 2]))?
            }
            Prlimit64 => {
                require([0, PROCESS_ID].contains(&caller.get(Reg::A0)?), Errno::NO_PROCESS)?;
                let limit = self.resource_limit(caller.get(Reg::A1)?)?.map_or(u64::MAX, u64::from);
                let limits = [limit.to_le_bytes(); 2].concat();
                // The limits are the user's to set, so the program may only ask for those that it has.
                let new = caller.get(Reg::A2)?;
                require(new == 0 || caller.bytes(new, 16)? == limits, Errno::NOT_PERMITTED)?;
                caller.write_out_if_wanted(3, &limits)?
            }
            Getrandom => {
                let bytes: Vec<u8> = (0..caller.get(Reg::A1)?.min(1 << 16)).map(|_| self.entropy.int() as u8).collect();
                caller.write_out(0, &bytes)?;
                bytes.len() as u32
            }
        })
    }

    /// Returns the limit on a resource, or `None` if there is no limit.
    fn resource_limit(&self, resource: u32) -> Result<Option<u32>, Errno> {
        const STACK: u32 = 3;
        const OPEN_FILES: u32 = 5;
        const ADDRESS_SPACE: u32 = 6;
        const RESOURCES: u32 = 16;
        match resource {
            STACK => Ok(Some(self.space.stack.len() as u32)),
            OPEN_FILES => Ok(Some(MAX_DESCRIPTORS)),
            ADDRESS_SPACE => Ok(Some(self.space.limit)),
            RESOURCES.. => Err(Errno::INVALID),
            _ => Ok(None),
        }
    }

    /// Carries out `futex`. The kernel knows of only one thread, so there is nobody to wake, and nobody to be woken by.
    fn futex(&mut self, is_wide: bool, caller: &mut Caller) -> Answer {
        const WAIT: u32 = 0;
        const WAKE: u32 = 1;
        const WAIT_BITSET: u32 = 9;
        const WAKE_BITSET: u32 = 10;
        const BY_REAL_TIME: u32 = 0x100;
        let (address, operation) = (caller.get(Reg::A0)?, caller.get(Reg::A1)?);
        let command = operation & 0x7f;
        if command == WAKE || command == WAKE_BITSET {
            return Ok(0);
        }
        require(command == WAIT || command == WAIT_BITSET, Errno::NO_SUCH_CALL)?;
        require(caller.words(address)? == [caller.get(Reg::A2)?], Errno::AGAIN)?;
        let timeout = caller.get(Reg::A3)?;
        if timeout == 0 {
            return Err(Halt::BadCall("the program's only thread would wait for ever on a lock".into()).into());
        }
        let start = match command {
            WAIT => Default::default(),
            _ if operation & BY_REAL_TIME != 0 => self.clock.since_1970(caller.cycles),
            _ => self.clock.since_start(caller.cycles),
        };
        self.clock.sleep(super::time::read_time(caller, timeout, is_wide)?.saturating_sub(start));
        Err(Errno::TIMED_OUT.into())
    }
}
