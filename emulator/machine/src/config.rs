//! The settings of a run.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use mipskit_assembler::{Behaviour, Image};
use mipskit_isa::{Convention, CpuModel};

use crate::{Check, Display, Keys};

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub cpu: CpuModel,
    pub checks: Checks,
    /// The convention of the program's own functions, except those that have a `#@ convention` mark.
    pub convention: Convention,
    /// The user chose `convention`, so it holds in full even for SPIM's and MARS's programs.
    pub is_convention_given: bool,
    /// Holds the program to the letter of its convention. It goes with [`Checks::STRICT`].
    pub strict: bool,
    /// In a whole program, tolerates a `main` that does not restore registers, and reads of registers that start as
    /// zero. Both are still reported.
    pub lenient: bool,
    /// Reports `clobbered-read`, but tolerates it.
    pub tolerates_clobbered_reads: bool,
    /// The first violation that is not tolerated ends the run.
    pub deny: bool,
    pub engine: Engine,
    pub limits: Limits,
    /// A system call takes as long as hundreds of instructions, so a grader limits them apart.
    pub max_system_calls: Option<u64>,
    /// The program's `argv`, starting with its name.
    pub arguments: Vec<Vec<u8>>,
    /// The program's environment, with each variable as `NAME=VALUE`.
    pub environment: Vec<String>,
    /// The bitmap display. Its memory is mapped whether or not the program has declared it.
    pub display: Option<Display>,
    /// The keyboard's registers take these keys, in place of standard input.
    pub keys: Option<Keys>,
    /// Where the program may open files.
    pub allowed_folders: Vec<PathBuf>,
    /// Leaves files as they are, and drops whatever the program writes to them.
    pub is_dry_run: bool,
    /// Counts executions, cycles and stalls for each address.
    pub profile: bool,
    /// Counts cycles for each path of calls, and records the first activations. This keeps the run in the interpreter.
    pub call_paths: bool,
    /// Takes the place of the behaviour of the program's dialect. `mipskit spim` and `mipskit mars` set it.
    pub behaviour: Option<Behaviour>,
}

impl Config {
    pub fn behaviour_of(&self, image: &Image) -> &Behaviour {
        self.behaviour.as_ref().unwrap_or(image.behaviour())
    }
}

/// The ways to execute a program. All of them give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Starts in the interpreter, and translates what is hot where the host allows it.
    #[default]
    Auto,
    Interpreter,
    /// Translates code as soon as it runs, where the host allows it.
    Jit,
    /// Runs one instruction at a time. This is the plain model that the others are tested against.
    Scoreboard,
}

impl Engine {
    pub const ALL: [Self; 4] = [Self::Auto, Self::Interpreter, Self::Jit, Self::Scoreboard];

    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Interpreter => "interpreter",
            Self::Jit => "jit",
            Self::Scoreboard => "scoreboard",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Engine {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|engine| engine.name() == name);
        found
            .ok_or_else(|| format!("unknown engine `{name}`; the engines are {}", Self::ALL.map(Self::name).join(", ")))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub instructions: Option<u64>,
    /// The most memory that the program may have mapped, in bytes, including its stack.
    pub memory: u64,
    /// The most that the stack may take, in bytes.
    pub stack: u32,
    pub output: Option<u64>,
}

impl Limits {
    /// Returns the size of the stack. Under a small limit on memory, it leaves half to the rest of the program.
    pub fn stack_bytes(&self) -> u32 {
        u64::from(self.stack).min(self.memory / 2) as u32
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { instructions: None, memory: 256 << 20, stack: 8 << 20, output: None }
    }
}

/// A set of checks. It parses from `calls`, `all`, `off` and the checks' names, with commas between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checks(u32);

impl Checks {
    pub const OFF: Self = Self(0);
    pub const CALLS: Self = Self::OFF
        .with(Check::StackPointer)
        .with(Check::ReturnAddress)
        .with(Check::CalleeSaved)
        .with(Check::StackAlignment);
    /// Every check but `home-area`, which correct programs for SPIM and MARS seldom pass.
    pub const ALL: Self = Self(Self::STRICT.0 & !(1 << Check::HomeArea as u32));
    pub const STRICT: Self = Self((1 << Check::ALL.len()) - 1);

    pub const fn with(self, check: Check) -> Self {
        Self(self.0 | 1 << check as u32)
    }

    pub const fn contains(self, check: Check) -> bool {
        self.0 >> check as u32 & 1 != 0
    }

    /// Returns whether any of the checks has to watch each instruction.
    pub const fn needs_shadow(self) -> bool {
        self.0 & !Self::CALLS.with(Check::GlobalPointer).0 != 0
    }
}

impl Default for Checks {
    fn default() -> Self {
        Self::CALLS
    }
}

impl FromStr for Checks {
    type Err = String;

    fn from_str(names: &str) -> Result<Self, String> {
        names.split(',').try_fold(Self::OFF, |checks, name| match name.trim() {
            "off" => Ok(checks),
            "calls" => Ok(Self(checks.0 | Self::CALLS.0)),
            "all" => Ok(Self(checks.0 | Self::ALL.0)),
            name => match name.parse() {
                Ok(check) => Ok(checks.with(check)),
                Err(message) => Err(format!("{message}; the groups are calls, all, off")),
            },
        })
    }
}
