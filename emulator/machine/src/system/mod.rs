//! This is the operating system that a program sees: its start-up state, system calls, files and devices
//! (`docs/system-calls.md`). The numbers of SPIM's, MARS's and Linux's calls do not collide, so all three sets are
//! always available.

mod caller;
mod clock;
mod console;
mod devices;
mod errno;
mod exceptions;
mod files;
mod input;
mod journal;
mod linux;
mod loader;
mod names;
mod numbers;
mod random;
mod simulator_calls;
mod space;
mod transfer;

use std::collections::{BTreeMap, BTreeSet};

use mipskit_assembler::{Behaviour, Image};
use mipskit_isa::Reg;

pub use self::caller::{Caller, SyscallObserver};
use self::clock::Clock;
pub use self::console::{Console, OutputLimit};
pub use self::devices::{Devices, Display, Keys, Picture};
pub use self::exceptions::{Coprocessor, Emulated, code};
use self::files::Files;
use self::linux::Signals;
pub use self::linux::{FIRST_NUMBER as FIRST_LINUX_CALL, SIGNAL_RETURN};
pub use self::loader::{END_OF_CODE, argument_registers, check_display, load};
pub use self::names::Namespace;
pub use self::numbers::java_text;
use self::random::JavaRandom;
pub use self::space::{AddressSpace, NULL_BYTES};
use crate::memory::Access;
use crate::{Config, Wanted};

/// A program that is refused memory this often is assumed to be asking in an endless loop.
const MAX_MEMORY_REFUSALS: u32 = 1000;
const MAX_NOTICES: usize = 20;

/// Why a system call did not return.
#[derive(Debug)]
pub enum Halt {
    Exit(u8),
    UnknownCall(u32),
    /// The call cannot be carried out, for this reason.
    BadCall(String),
    BadAddress {
        address: u32,
        access: Access,
    },
    Signal(u32),
    /// The registers are ready for the handler of a signal, which is at this address.
    CallHandler(u32),
    OutOfMemory,
    OutputLimit,
    /// The call is to be made again when more input has arrived. It must have changed nothing but the console.
    NeedsInput(Wanted),
    /// The observer found a violation that must stop the call.
    Denied,
}

impl From<OutputLimit> for Halt {
    fn from(_: OutputLimit) -> Self {
        Self::OutputLimit
    }
}

impl From<Wanted> for Halt {
    fn from(wanted: Wanted) -> Self {
        Self::NeedsInput(wanted)
    }
}

/// The reason why a call failed, in the cases where the program's user should be told too.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Notice {
    UnknownLinuxCall(u32),
    FileRefused(String),
    MemoryRefused,
}

#[derive(Clone)]
pub struct System<'a> {
    image: &'a Image,
    behaviour: &'a Behaviour,
    pub console: Console,
    pub coprocessor: Coprocessor,
    pub devices: Devices,
    pub space: AddressSpace,
    files: Files,
    pub clock: Clock,
    random_streams: BTreeMap<u32, JavaRandom>,
    streams_opened: i64,
    entropy: JavaRandom,
    pub signals: Signals,
    memory_refusals: u32,
    noticed: BTreeSet<Notice>,
    /// The notice from the last call, if the same one had not come up before.
    pub new_notice: Option<Notice>,
}

impl<'a> System<'a> {
    pub fn new(image: &'a Image, config: &'a Config, console: Console, names: Namespace, space: AddressSpace) -> Self {
        let behaviour = config.behaviour_of(image);
        Self {
            image,
            behaviour,
            console,
            coprocessor: Coprocessor::new(behaviour),
            devices: Devices::new(image, config),
            space,
            files: Files::new(names),
            clock: Clock::default(),
            random_streams: BTreeMap::new(),
            streams_opened: 0,
            entropy: JavaRandom::new(0),
            signals: Signals::default(),
            memory_refusals: 0,
            noticed: BTreeSet::new(),
            new_notice: None,
        }
    }

    /// Returns the journal through which the host's files are reached.
    pub fn journal(&self) -> &journal::Journal {
        &self.files.names.journal
    }

    pub fn call(&mut self, caller: &mut Caller) -> Result<(), Halt> {
        let result = match caller.get(Reg::V0)? {
            number @ linux::FIRST_NUMBER..=linux::LAST_NUMBER => self.linux_call(number, caller),
            number => self.simulator_call(number, caller),
        };
        if let Some(name) = self.files.names.refused.take() {
            self.notice(Notice::FileRefused(name));
        }
        result
    }

    /// Returns whether the program has been told that there is no more memory, which explains a fault that follows.
    pub fn ran_out_of_memory(&self) -> bool {
        self.memory_refusals > 0
    }

    pub fn has_changed_files(&self) -> bool {
        self.files.names.has_changed
    }

    fn refuse_memory(&mut self) -> Result<(), Halt> {
        self.notice(Notice::MemoryRefused);
        self.memory_refusals += 1;
        if self.memory_refusals < MAX_MEMORY_REFUSALS { Ok(()) } else { Err(Halt::OutOfMemory) }
    }

    fn notice(&mut self, notice: Notice) {
        if self.noticed.len() < MAX_NOTICES && self.noticed.insert(notice.clone()) {
            self.new_notice = Some(notice);
        }
    }
}
