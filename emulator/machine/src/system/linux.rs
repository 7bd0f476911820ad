//! Linux's o32 system calls, as far as one process with one thread needs them.
//!
//! The number is in `$v0`, four arguments in `$a0` to `$a3` and the rest from `16($sp)`. The result comes back in
//! `$v0`; `$a3` is 1 if it is an error number and 0 otherwise. Numbers and layouts are those of the kernel's headers
//! for MIPS, which often differ from other processors'.

use std::time::Duration;

use mipskit_isa::Reg;

use super::caller::Caller;
use super::clock::Clock;
use super::files::Errno;
use super::{Halt, Notice, System};
use crate::memory::{PAGE_BYTES, Permissions};

pub const FIRST_NUMBER: u32 = 4000;
pub const LAST_NUMBER: u32 = 4999;
pub const USER_ID: u32 = 1000;
const PROCESS_ID: u32 = 2;
const SIGNALS: u32 = 128;

/// Why a call gave no result.
pub enum Failure {
    Error(Errno),
    Halt(Halt),
}

impl From<Errno> for Failure {
    fn from(error: Errno) -> Self {
        Self::Error(error)
    }
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Error(error.into())
    }
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::BadAddress { .. } => Self::Error(Errno::FAULT),
            _ => Self::Halt(halt),
        }
    }
}

pub type Answer = Result<u32, Failure>;

/// Declares the calls that we answer.
macro_rules! calls {
    ($($name:ident = $number:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Call { $($name,)* }

        impl Call {
            fn from_number(number: u32) -> Option<Self> {
                match number - FIRST_NUMBER {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}

calls! {
    Exit = 1, Read = 3, Write = 4, Open = 5, Close = 6, Creat = 8, Unlink = 10, Time = 13, Lseek = 19, Getpid = 20,
    Getuid = 24, Access = 33, Kill = 37, Rename = 38, Mkdir = 39, Rmdir = 40, Dup = 41, Times = 43, Brk = 45,
    Getgid = 47, Geteuid = 49, Getegid = 50, Ioctl = 54, Fcntl = 55, Umask = 60, Dup2 = 63, Getppid = 64,
    Getrlimit = 76, Getrusage = 77, Gettimeofday = 78, Readlink = 85, Mmap = 90, Munmap = 91, Ftruncate = 93,
    Stat = 106, Lstat = 107, Fstat = 108, Sysinfo = 116, Fsync = 118, Uname = 122, Mprotect = 125, Llseek = 140,
    Readv = 145, Writev = 146, Cacheflush = 147, SchedYield = 162, Nanosleep = 166, Mremap = 167, RtSigaction = 194,
    RtSigprocmask = 195, Pread = 200, Getcwd = 203, Sigaltstack = 206, Mmap2 = 210, Ftruncate64 = 212, Stat64 = 213,
    Lstat64 = 214, Fstat64 = 215, Madvise = 218, Fcntl64 = 220, Gettid = 222, Tkill = 236,
    Futex = 238, ExitGroup = 246, SetTidAddress = 252, ClockGettime = 263, ClockGetres = 264, ClockNanosleep = 265,
    Tgkill = 266, SetThreadArea = 283, Openat = 288, Mkdirat = 289, Fstatat64 = 293, Unlinkat = 294, Renameat = 295,
    Readlinkat = 298, Faccessat = 300, SetRobustList = 309, Dup3 = 327, Prlimit64 = 338, Getrandom = 353, Statx = 366,
    Rseq = 367, ClockGettime64 = 403, ClockGetres64 = 406, ClockNanosleep64 = 407, Futex64 = 422,
}

impl System<'_> {
    pub(super) fn linux_call(&mut self, number: u32, caller: &mut Caller) -> Result<(), Halt> {
        let answer = match Call::from_number(number) {
            Some(call) => self.process_call(call, caller),
            None => {
                self.notice(Notice::UnknownLinuxCall(number));
                Err(Errno::NO_SUCH_CALL.into())
            }
        };
        let (result, failed) = match answer {
            Ok(result) => (result, false),
            Err(Failure::Error(Errno(error))) => (error, true),
            Err(Failure::Halt(halt)) => return Err(halt),
        };
        caller.set(Reg::V0, result);
        caller.set(Reg::A3, failed.into());
        Ok(())
    }

    fn process_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        use Call::*;
        Ok(match call {
            Exit | ExitGroup => return Err(Halt::Exit(caller.peek(Reg::A0) as u8).into()),
            Getpid | Gettid | SetTidAddress => PROCESS_ID,
            Getppid => 1,
            Getuid | Geteuid | Getgid | Getegid => USER_ID,
            Umask => 0o22,
            SetThreadArea => {
                let pointer = caller.get(Reg::A0)?;
                caller.cpu.set_thread_pointer(pointer);
                0
            }
            // With one thread, these have nothing to do.
            SetRobustList | SchedYield | Sigaltstack | Madvise => 0,
            Futex | Futex64 if caller.get(Reg::A1)? & 0x7f == 1 => 0,
            Futex | Futex64 => return Err(Errno::AGAIN.into()),
            // The C library tries this and does without.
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
                caller.write_out(1, &words(&[self.resource_limit(caller.peek(Reg::A0), i32::MAX as u32); 2]))?
            }
            Prlimit64 => {
                let limit = self.resource_limit(caller.get(Reg::A1)?, u32::MAX);
                let high = if limit == u32::MAX { u32::MAX } else { 0 };
                caller.write_out_if_wanted(3, &words(&[limit, high, limit, high]))?
            }
            Getrandom => {
                let bytes: Vec<u8> = (0..caller.get(Reg::A1)?.min(1 << 16)).map(|_| self.entropy.int() as u8).collect();
                caller.write_out(0, &bytes)?;
                bytes.len() as u32
            }
            RtSigaction => self.set_signal_action(caller)?,
            RtSigprocmask => caller.write_out_if_wanted(2, &[0; SIGNALS as usize / 8])?,
            Kill | Tkill | Tgkill => self.send_signal(call, caller)?,
            Time | Times | Getrusage | Gettimeofday | ClockGettime | ClockGettime64 | ClockGetres | ClockGetres64 => {
                self.time_call(call, caller)?
            }
            Nanosleep | ClockNanosleep | ClockNanosleep64 => self.sleep(call, caller)?,
            Brk | Mmap | Mmap2 | Munmap | Mremap | Mprotect | Cacheflush => self.memory_call(call, caller)?,
            _ => self.descriptor_call(call, caller)?,
        })
    }

    fn resource_limit(&self, resource: u32, unlimited: u32) -> u32 {
        const STACK: u32 = 3;
        if resource == STACK { self.space.stack.len() as u32 } else { unlimited }
    }

    fn set_signal_action(&mut self, caller: &mut Caller) -> Answer {
        let (signal, new) = (caller.get(Reg::A0)?, caller.get(Reg::A1)?);
        if !(1..=SIGNALS).contains(&signal) {
            return Err(Errno::INVALID.into());
        }
        let old = self.signal_actions.get(&signal).copied().unwrap_or_default();
        if new != 0 {
            self.signal_actions.insert(signal, caller.words(new)?);
        }
        Ok(caller.write_out_if_wanted(2, &words(&old))?)
    }

    fn send_signal(&mut self, call: Call, caller: &mut Caller) -> Answer {
        /// `SIGCHLD`, `SIGWINCH`, `SIGURG` and `SIGCONT`
        const HARMLESS: [u32; 4] = [18, 20, 21, 25];
        const IGNORE: u32 = 1;
        let signal = caller.argument(if call == Call::Tgkill { 2 } else { 1 })?;
        if ![0, PROCESS_ID].contains(&caller.get(Reg::A0)?) {
            return Err(Errno::NO_PROCESS.into());
        }
        match self.signal_actions.get(&signal).map_or(0, |[_flags, handler, ..]| *handler) {
            _ if signal > SIGNALS => Err(Errno::INVALID.into()),
            IGNORE => Ok(0),
            0 if signal == 0 || HARMLESS.contains(&signal) => Ok(0),
            _ => Err(Halt::Signal(signal).into()),
        }
    }

    fn time_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        let (now, used) = (self.clock.since_1970(caller.cycles), Clock::processor_time(caller.cycles));
        let ticks = |time: Duration| (time.as_millis() / 10) as u32;
        Ok(match call {
            Call::Time => {
                caller.write_out_if_wanted(0, &words(&[now.as_secs() as u32]))?;
                now.as_secs() as u32
            }
            Call::Times => {
                caller.write_out_if_wanted(0, &words(&[ticks(used), 0, 0, 0]))?;
                ticks(self.clock.since_start(caller.cycles))
            }
            Call::Getrusage => {
                let mut record = [0; 18];
                record[..2].copy_from_slice(&[used.as_secs() as u32, used.subsec_micros()]);
                caller.write_out(1, &words(&record))?
            }
            Call::Gettimeofday => {
                caller.write_out_if_wanted(0, &words(&[now.as_secs() as u32, now.subsec_micros()]))?
            }
            _ => {
                let time = match call {
                    Call::ClockGetres | Call::ClockGetres64 => Clock::processor_time(1),
                    _ => self.read_clock(caller.get(Reg::A0)?, caller.cycles)?,
                };
                let (seconds, nanoseconds) = (time.as_secs() as u32, time.subsec_nanos());
                let is_wide = matches!(call, Call::ClockGettime64 | Call::ClockGetres64);
                let record: &[u32] = if is_wide { &[seconds, 0, nanoseconds, 0] } else { &[seconds, nanoseconds] };
                caller.write_out_if_wanted(1, &words(record))?
            }
        })
    }

    fn read_clock(&self, clock: u32, cycles: u64) -> Result<Duration, Errno> {
        match clock {
            0 | 5 | 11 => Ok(self.clock.since_1970(cycles)),
            1 | 4 | 6 | 7 => Ok(self.clock.since_start(cycles)),
            2 | 3 => Ok(Clock::processor_time(cycles)),
            _ => Err(Errno::INVALID),
        }
    }

    fn sleep(&mut self, call: Call, caller: &mut Caller) -> Answer {
        const ABSOLUTE: u32 = 1;
        let record = caller.argument(if call == Call::Nanosleep { 0 } else { 2 })?;
        let [seconds, nanoseconds] = match call {
            Call::ClockNanosleep64 => caller.words(record).map(|[seconds, _, nanoseconds]| [seconds, nanoseconds])?,
            _ => caller.words(record)?,
        };
        if (seconds as i32) < 0 || nanoseconds >= 1_000_000_000 {
            return Err(Errno::INVALID.into());
        }
        let mut time = Duration::new(seconds.into(), nanoseconds);
        if call != Call::Nanosleep && caller.get(Reg::A1)? & ABSOLUTE != 0 {
            time = time.saturating_sub(self.read_clock(caller.get(Reg::A0)?, caller.cycles)?);
        }
        self.clock.sleep(time);
        Ok(0)
    }

    fn memory_call(&mut self, call: Call, caller: &mut Caller) -> Answer {
        let address = caller.get(Reg::A0)?;
        if call == Call::Brk {
            if address >= self.space.heap.start && self.space.move_break(address, caller).is_none() {
                self.refuse_memory()?;
            }
            return Ok(self.space.heap.end);
        }
        if call == Call::Cacheflush {
            // Stores into code take effect at once.
            return Ok(0);
        }
        let length = caller.get(Reg::A1)?.checked_next_multiple_of(PAGE_BYTES).ok_or(Errno::NO_MEMORY)?;
        if matches!(call, Call::Mmap | Call::Mmap2) {
            return self.map(call, address, length, caller);
        }
        let end = address.checked_add(length).filter(|_| address % PAGE_BYTES == 0).ok_or(Errno::INVALID)?;
        match call {
            Call::Munmap => self.space.unmap(address..end, caller),
            Call::Mprotect => {
                let rights = permissions(caller.get(Reg::A2)?);
                caller.memory.protect(address, length, rights).map_err(|_| Errno::NO_MEMORY)?;
            }
            // `realloc` then copies the block itself.
            _ => return Err(Errno::NO_MEMORY.into()),
        }
        Ok(0)
    }

    fn map(&mut self, call: Call, hint: u32, length: u32, caller: &mut Caller) -> Answer {
        const SHARED: u32 = 1;
        const FIXED: u32 = 0x10;
        const ANONYMOUS: u32 = 0x800;
        let (rights, flags) = (permissions(caller.get(Reg::A2)?), caller.get(Reg::A3)?);
        if length == 0 || flags & FIXED != 0 && !hint.is_multiple_of(PAGE_BYTES) {
            return Err(Errno::INVALID.into());
        }
        let mut contents = Vec::new();
        if flags & ANONYMOUS == 0 && length <= self.space.available(caller.memory) {
            if flags & SHARED != 0 && rights.write {
                return Err(Errno::NO_DEVICE.into());
            }
            let unit = if call == Call::Mmap2 { PAGE_BYTES } else { 1 };
            contents.resize(length as usize, 0);
            self.files.read_at(caller.argument(4)?, u64::from(caller.argument(5)?) * u64::from(unit), &mut contents)?;
        }
        let Some(address) = self.space.map((flags & FIXED != 0).then_some(hint), length, rights, caller) else {
            self.refuse_memory()?;
            return Err(Errno::NO_MEMORY.into());
        };
        caller.memory.poke(address, &contents).map_err(|_| Errno::FAULT)?;
        Ok(address)
    }
}

/// From the `PROT_` bits.
fn permissions(bits: u32) -> Permissions {
    Permissions { read: bits & 1 != 0, write: bits & 2 != 0, execute: bits & 4 != 0 }
}

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
