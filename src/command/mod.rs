//! Parses the command line, and hands it to one of the commands. Each command has a module with its arguments.
//!
//! The doc comments on the structures of arguments are the text of `--help`.

mod bench;
mod build;
mod cc;
mod confined;
mod conform;
mod debug;
mod disasm;
mod explain;
mod grade;
mod interactive;
mod launch;
mod manual;
mod mars;
mod output;
mod passes;
mod peer;
mod run;
mod source_text;
mod spim;
mod stats;
mod suite_flags;
mod tap;
mod test;
mod tune;

use std::ffi::OsStr;
use std::process::ExitCode;
use std::slice;

use clap::{ArgMatches, Args, Command};
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::gcc_flags::respell;
use mipskit_driver::{Build, Error, Options, interrupt};

use crate::terminal;

const ABOUT: &str = "Compiles C and MinCaml to MIPS32, assembles it, and runs it on an emulator that counts cycles and \
                     checks the calling convention";

/// One of the commands, such as `mipskit run`.
struct Subcommand {
    name: &'static str,
    /// Adds its arguments and its help.
    describe: fn(Command) -> Command,
    execute: fn(&ArgMatches) -> Status,
}

const fn subcommand<A: Args>(name: &'static str, execute: fn(&ArgMatches) -> Status) -> Subcommand {
    Subcommand { name, describe: A::augment_args, execute }
}

const SUBCOMMANDS: &[Subcommand] = &[
    subcommand::<run::Arguments>("run", |flags| parsed::<run::Arguments>(flags).execute(&options(flags)?)),
    subcommand::<build::Arguments>("build", |flags| parsed::<build::Arguments>(flags).execute(&options(flags)?)),
    subcommand::<cc::Arguments>("cc", |flags| parsed::<cc::Arguments>(flags).execute()),
    subcommand::<test::Arguments>("test", |flags| parsed::<test::Arguments>(flags).execute(options(flags)?)),
    subcommand::<grade::Arguments>("grade", |flags| parsed::<grade::Arguments>(flags).execute(options(flags)?)),
    subcommand::<conform::Arguments>("conform", |flags| parsed::<conform::Arguments>(flags).execute(options(flags)?)),
    subcommand::<bench::Arguments>("bench", |flags| parsed::<bench::Arguments>(flags).execute(options(flags)?)),
    subcommand::<tune::Arguments>("tune", |flags| parsed::<tune::Arguments>(flags).execute(options(flags)?)),
    subcommand::<explain::Arguments>("explain", |flags| parsed::<explain::Arguments>(flags).execute(&options(flags)?)),
    subcommand::<debug::Arguments>("debug", |flags| parsed::<debug::Arguments>(flags).execute(&options(flags)?)),
    subcommand::<disasm::Arguments>("disasm", |flags| parsed::<disasm::Arguments>(flags).execute(&options(flags)?)),
    subcommand::<spim::Arguments>("spim", |flags| parsed::<spim::Arguments>(flags).execute()),
    subcommand::<mars::Arguments>("mars", |flags| parsed::<mars::Arguments>(flags).execute()),
    subcommand::<passes::Arguments>("passes", |flags| parsed::<passes::Arguments>(flags).execute()),
    subcommand::<manual::Completions>("completions", |flags| parsed::<manual::Completions>(flags).execute()),
    subcommand::<manual::Page>("man", |flags| parsed::<manual::Page>(flags).execute()),
    subcommand::<confined::Arguments>("confined", |flags| parsed::<confined::Arguments>(flags).execute()),
];

/// Why a command stopped early, and the status to exit with.
pub struct Failure {
    pub error: Error,
    pub status: u8,
}

impl Failure {
    fn of_arguments(error: Error) -> Self {
        Self { error, status: 2 }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, status: 1 }
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Error::from(diagnostics).into()
    }
}

type Status = Result<ExitCode, Failure>;

pub fn execute() -> Status {
    let matches = matches()?;
    let (name, flags) = matches.subcommand().expect("a command is required");
    // The debugger has its own use for Ctrl-C.
    if name != "debug" {
        interrupt::install().map_err(Error::new)?;
    }
    (find(name.as_ref()).expect("only these commands were described").execute)(flags)
}

fn find(name: &OsStr) -> Option<&'static Subcommand> {
    SUBCOMMANDS.iter().find(|subcommand| name == subcommand.name)
}

/// Describes a command line that has these commands.
fn describe(subcommands: &[Subcommand]) -> Command {
    Command::new("mipskit")
        .version(env!("CARGO_PKG_VERSION"))
        .about(ABOUT)
        .after_help("Examples:\n  mipskit run prog.c --stats\n  mipskit test cases/\n  mipskit bench")
        .subcommands(subcommands.iter().map(|subcommand| (subcommand.describe)(Command::new(subcommand.name))))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args_override_self(true)
        .max_term_width(120)
}

/// Parses the command line. Any command that builds also takes gcc's spelling of its flags, such as `-std=c99`.
fn matches() -> Result<ArgMatches, Failure> {
    let words: Vec<_> = std::env::args_os().collect();
    let Some(chosen) = words.get(1).and_then(|name| find(name)) else {
        return Ok(describe(SUBCOMMANDS).get_matches_from(words));
    };
    // Describing the other commands too would take a tenth of the time of a small build.
    let command = describe(slice::from_ref(chosen));
    let builds = command.get_subcommands().flat_map(Command::get_arguments).any(|flag| flag.get_long() == Some("std"));
    Ok(command.get_matches_from(if builds { respell(words).map_err(Failure::of_arguments)? } else { words }))
}

fn parsed<A: Args>(flags: &ArgMatches) -> A {
    A::from_arg_matches(flags).unwrap_or_else(|error| error.exit())
}

fn options(flags: &ArgMatches) -> Result<Options, Failure> {
    Options::from_matches(flags).map_err(Failure::of_arguments)
}

/// Takes one step of a build, and shows its warnings.
fn built<T>(build: Build, step: impl FnOnce(&mut Build) -> Option<T>) -> Result<T, Error> {
    built_with_warnings(build, step).map(|(result, _)| result)
}

fn built_with_warnings<T>(
    mut build: Build,
    step: impl FnOnce(&mut Build) -> Option<T>,
) -> Result<(T, Vec<Diagnostic>), Error> {
    let result = step(&mut build);
    build.notes.iter().for_each(|note| terminal::tell(&format!("note: {note}\n")));
    let diagnostics = build.finish();
    let Some(result) = result else { return Err(diagnostics.into()) };
    diagnostics.iter().for_each(terminal::diagnose);
    Ok((result, diagnostics))
}

/// Hides the flags about running from `--help`. A command such as `build` accepts them only so that scripts can share
/// flags.
fn hide_if_for_running(flag: clap::Arg) -> clap::Arg {
    let is_for_running = flag.get_help_heading() == Some("Running");
    if is_for_running { flag.hide(true) } else { flag }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_help_has_an_example_of_its_command() {
        describe(SUBCOMMANDS).debug_assert();
        for command in describe(SUBCOMMANDS).get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.contains(&format!("mipskit {}", command.get_name())), "{}", command.get_name());
        }
    }
}
