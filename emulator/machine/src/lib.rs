//! Internal to mipskit: the emulator, its cycle model and its checks. Use the `mipskit` crate; this one may change in
//! any release.
//!
//! A [`Machine`] runs instructions until it has something to tell, as a [`Stop`]. It has three engines that agree to
//! the cycle (`docs/engine.md`): a plain scoreboard, a block interpreter, and a translator to the host's code.
//!
//! ```
//! use mipskit_assembler::Image;
//! use mipskit_isa::Reg;
//! use mipskit_machine::{Config, Cpu, Machine, Memory, Permissions, Stop, Unobserved, Watch};
//!
//! // li $t0, 7; mul $t1, $t0, $t0; addu $a0, $t1, $t1; syscall
//! let image = Image::from_words(&[0x2408_0007, 0x7108_4802, 0x0129_2021, 0x0000_000c]);
//! let (config, text) = (Config::default(), &image.segments[0]);
//! let mut memory = Memory::new(config.limits.memory);
//! memory.map(text.address, text.size, Permissions::READ_EXECUTE).unwrap();
//! memory.poke(text.address, &text.bytes).unwrap();
//!
//! let mut machine = Machine::new(&image, &config, Cpu::new(image.entry), memory);
//! assert_eq!(machine.run(&mut Watch::new(Unobserved)), Stop::Syscall { address: image.entry + 12 });
//! assert_eq!(machine.guest.cpu.get(Reg::A0), 98);
//! assert_eq!((machine.counts().cycles, machine.counts().stalls.muldiv), (11, 3));
//! ```

mod blocks;
mod calls;
mod config;
mod cpu;
mod debug;
pub mod host;
mod interpreter;
#[cfg_attr(not(translator), path = "jit/absent.rs")]
mod jit;
mod machine;
mod memory;
mod messages;
mod observer;
mod profile;
mod report;
mod semantics;
mod session;
mod shadow;
mod snapshot;
mod step;
mod stop;
mod system;
mod timing;

pub use calls::{Activation, CallStack, CallViolation, Chain, Difference, StackId};
pub use config::{Checks, Config, Engine, Limits};
pub use cpu::Cpu;
pub use debug::{
    Breakpoint, Condition, Debugger, Edit, Expression, Frame, Goal, Inspector, Pause, RegisterChange, StackWord, Value,
    Variables, Watchpoint, serve_gdb,
};
pub use host::{Host, INPUT_CHUNK_BYTES, Output, Silent, Streams, Wanted};
pub use machine::{Guest, Machine};
pub use memory::{Access, BadAddress, Memory, OutOfMemory, PAGE_BYTES, Permissions};
pub use observer::{Leaving, Observer, Unobserved, Watch};
pub use profile::{CallPath, Profile, RecordedCall};
pub use report::{BuildError, Check, Fault, FaultKind, Outcome, Report, Stalls, Violation};
pub use session::{CLOSED_PIPE_STATUS, CallSetup, Event, Run, Session, Snapshot, run};
pub use stop::{Cause, Exception, Stop};
pub use system::{Display, Keys, Picture, java_text};
pub use timing::{BranchCounts, CacheContents, CacheCounts, Caches, Counts, Rates};
