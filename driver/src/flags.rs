//! The flags that say how to build and run. They are here and not in the commands, because cases and the library take
//! them too.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser};
use mipskit_compiler::options::{Backend, Dynamic, Frames, Level, Nonlocal, Target};
use mipskit_compiler::regalloc::{Allocator, Spill};
use mipskit_machine::{Checks, Display, Engine, Keys};

use crate::gcc_flags::GccFlags;
use crate::values::{self, OrExec, choice};

#[derive(Parser, Clone, Debug)]
pub struct Flags {
    #[command(flatten)]
    pub build: BuildFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
    #[command(flatten)]
    pub allocation: AllocationFlags,
    #[command(flatten)]
    pub run: RunFlags,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Building")]
pub struct BuildFlags {
    /// How hard to optimise: 0, 1 or 2
    #[arg(short = 'O', value_name = "LEVEL", default_value = "2", value_parser = values::level)]
    pub level: Level,

    /// Describe lines, frames, types and variables for a debugger
    #[arg(short = 'g')]
    pub debug: bool,

    /// Search this folder for included files
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,

    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub define: Vec<String>,

    /// Undefine a macro
    #[arg(short = 'U', value_name = "NAME")]
    pub undefine: Vec<String>,

    /// Show no warnings from building
    #[arg(short = 'w')]
    pub no_warnings: bool,

    #[command(flatten)]
    pub gcc: GccFlags,

    /// How to generate code: registers, accumulator, stack, or stack:N, which keeps the top N entries in registers
    #[arg(long, default_value = "registers", value_parser = values::backend)]
    pub backend: Backend,

    /// The calling convention: o32, caller-save, accumulator, cool or a TOML file [default: o32; accumulator for the
    /// stack back ends]
    #[arg(long, value_name = "NAME|FILE")]
    pub convention: Option<PathBuf>,

    /// How nested functions reach the variables around them
    #[arg(long, default_value = "chain", value_parser = choice(&[("chain", Nonlocal::Chain), ("display", Nonlocal::Display)]))]
    pub nonlocal: Nonlocal,

    /// How the binding of a _Dynamic variable is found
    #[arg(long, default_value = "shallow", value_parser = choice(&[("shallow", Dynamic::Shallow), ("deep", Dynamic::Deep)]))]
    pub dynamic: Dynamic,

    /// Where activation records live
    #[arg(long, default_value = "stack", value_parser = choice(&[("stack", Frames::Stack), ("static", Frames::Static)]))]
    pub frames: Frames,

    /// What to generate code for; code for spim runs in both SPIM and MARS
    #[arg(long, default_value = "linux", value_parser = choice(&[("linux", Target::Linux), ("spim", Target::Spim)]))]
    pub target: Target,

    /// Read assembly as this tool does. With this flag, a file with an unknown extension is assembly too
    #[arg(long, default_value = "auto", value_parser = choice(&values::DIALECTS))]
    pub dialect: values::DialectChoice,

    /// Leave out these optimisations; `mipskit passes` lists them
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = values::pass)]
    pub disable_pass: Vec<String>,

    /// Do not check the indices of MinCaml's arrays
    #[arg(long)]
    pub no_bounds_checks: bool,

    /// Optimise for the counts that `mipskit run --write-profile` wrote to FILE
    #[arg(long, value_name = "FILE")]
    pub use_profile: Option<PathBuf>,

    /// Check the compiler's work after each pass and each register allocation
    #[arg(long)]
    pub verify: bool,

    /// How long an `exec:` allocator or spill policy may take over each answer [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    pub exec_timeout: Option<Duration>,
}

// These flags are apart from `BuildFlags` because `bench` takes a list for each of them.
#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Building")]
pub struct MachineFlags {
    /// The CPU to count cycles on and to schedule for: classic, textbook, cached, 4kc, 24kf or a TOML file
    #[arg(long, value_name = "NAME|FILE", default_value = "classic")]
    pub cpu: PathBuf,

    /// How many floating-point registers may hold values, from 4 to 16 [default: all]
    #[arg(long, value_name = "K", value_parser = values::float_register_count)]
    pub float_regs: Option<u32>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Register allocation")]
pub struct AllocationFlags {
    /// The register allocator: split, chaitin, briggs, linear-scan, spill-all, exact or exec:COMMAND
    #[arg(long, default_value = "split")]
    pub allocator: OrExec<Allocator>,

    /// How to choose the value to spill: degree, fewest-uses, most-uses, cost, cost-degree, cost-degree2, area,
    /// best-of-three, furthest-use, random, profile, optimal, formula:EXPR or exec:COMMAND [default: the allocator's
    /// own]
    #[arg(long, value_name = "HEURISTIC")]
    pub spill: Option<OrExec<Spill>>,

    /// How many integer registers may hold values, from 4 to 25 [default: all]
    #[arg(long, value_name = "K", value_parser = values::register_count)]
    pub regs: Option<u32>,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// Which mistakes to look for: calls, all, off, or a comma-separated list of checks [default: calls; all in `test`]
    #[arg(long, value_name = "CHECKS")]
    pub check: Option<Checks>,

    /// Enforce the whole calling convention, even where SPIM and MARS do not; `--check` then defaults to all
    #[arg(long)]
    pub strict: bool,

    /// End the run at the first mistake that a check finds [default in `test`]
    #[arg(long, overrides_with = "no_deny")]
    pub deny: bool,

    /// Warn about each mistake that a check finds, and go on
    #[arg(long, overrides_with = "deny")]
    pub no_deny: bool,

    /// How to emulate: auto, interpreter, jit or scoreboard; all give the same results
    #[arg(long, default_value = "auto")]
    pub engine: Engine,

    /// Stop after this many instructions [default: none; 2000000000 in `test`]
    #[arg(long, value_name = "N", value_parser = values::count)]
    pub max_instructions: Option<u64>,

    /// Stop a program that takes more memory, such as 67108864 or 64M [default: 256M]
    #[arg(long, value_name = "BYTES", value_parser = values::bytes)]
    pub max_memory: Option<u64>,

    /// How much of that memory the stack may take [default: 8M]
    #[arg(long, value_name = "BYTES", value_parser = values::bytes)]
    pub max_stack: Option<u64>,

    /// Stop a program that prints more [default: none; 16M in `test`]
    #[arg(long, value_name = "BYTES", value_parser = values::bytes)]
    pub max_output: Option<u64>,

    /// A folder in which the program may open files
    #[arg(long, value_name = "DIR")]
    pub allow_dir: Vec<PathBuf>,

    /// Add a variable to the program's environment, which is otherwise empty
    #[arg(long = "env", value_name = "NAME=VALUE", value_parser = values::variable)]
    pub environment: Vec<String>,

    /// MARS's Bitmap Display, with a word for each square of UNIT pixels [default: 512x256:1@0x10010000]
    #[arg(long, value_name = "WxH[:UNIT][@ADDRESS]")]
    pub display: Option<Display>,

    /// Type each TEXT on the memory-mapped keyboard once N instructions have run [default: standard input]
    #[arg(long, value_name = "N:TEXT,...")]
    pub keys: Option<Keys>,
}
