//! Linux's o32 system calls, as far as one process with one thread needs them. Each call either does what it says or
//! fails.
//!
//! The number is in `$v0`, four arguments in `$a0` to `$a3` and the rest from `16($sp)`. The result comes back in
//! `$v0`; `$a3` is 1 if it is an error number and 0 otherwise. Numbers and layouts are those of the kernel's headers
//! for MIPS, which often differ from other processors'.

mod descriptors;
mod memory;
mod paths;
mod poll;
mod process;
mod signals;
mod status;
mod time;

use mipskit_isa::Reg;

pub use self::signals::{SIGNAL_RETURN, Signals};
use super::caller::Caller;
use super::errno::Errno;
use super::{Halt, Notice, System};

pub const FIRST_NUMBER: u32 = 4000;
pub const LAST_NUMBER: u32 = 4999;
pub const USER_ID: u32 = 1000;
const PROCESS_ID: u32 = 2;

/// The reason why a call gave no result.
pub enum Failure {
    Error(Errno),
    Halt(Halt),
}

impl From<Errno> for Failure {
    fn from(error: Errno) -> Self {
        Self::Error(error)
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

type Answer = Result<u32, Failure>;

/// Declares an enum of calls, with their numbers counted from [`FIRST_NUMBER`].
macro_rules! calls {
    ($($name:ident = $number:literal),* $(,)?) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Call { $($name,)* }

        impl Call {
            pub(super) fn from_number(number: u32) -> Option<Self> {
                match number - super::FIRST_NUMBER {
                    $($number => Some(Self::$name),)*
                    _ => None,
                }
            }
        }
    };
}
use calls;

impl System<'_> {
    pub(super) fn linux_call(&mut self, number: u32, caller: &mut Caller) -> Result<(), Halt> {
        let (result, failed) = match self.answer(number, caller) {
            Ok(result) => (result, false),
            Err(Failure::Error(Errno(error))) => (error, true),
            Err(Failure::Halt(halt)) => return Err(halt),
        };
        caller.set(Reg::V0, result);
        caller.set(Reg::A3, failed.into());
        self.signals.deliver(caller)
    }

    fn answer(&mut self, number: u32, caller: &mut Caller) -> Answer {
        if let Some(call) = descriptors::Call::from_number(number) {
            self.descriptor_call(call, caller)
        } else if let Some(call) = paths::Call::from_number(number) {
            self.path_call(call, caller)
        } else if let Some(call) = status::Call::from_number(number) {
            self.status_call(call, caller)
        } else if let Some(call) = memory::Call::from_number(number) {
            self.memory_call(call, caller)
        } else if let Some(call) = time::Call::from_number(number) {
            self.time_call(call, caller)
        } else if let Some(call) = signals::Call::from_number(number) {
            self.signals.call(call, caller)
        } else if let Some(call) = process::Call::from_number(number) {
            self.process_call(call, caller)
        } else if number == poll::NUMBER {
            self.poll(caller)
        } else {
            self.notice(Notice::UnknownLinuxCall(number));
            Err(Errno::NO_SUCH_CALL.into())
        }
    }
}

/// Fails with `error` unless `condition` holds.
fn require(condition: bool, error: Errno) -> Result<(), Errno> {
    if condition { Ok(()) } else { Err(error) }
}

/// Converts a file's size or an offset in it, which must not be negative.
fn file_offset(offset: i64) -> Result<u64, Errno> {
    u64::try_from(offset).map_err(|_| Errno::INVALID)
}

pub fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}
