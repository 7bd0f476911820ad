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

use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::gcc_flags::respell;
use mipskit_driver::{Build, Error, Options, interrupt};

use crate::terminal;

/// Compiles C and MinCaml to MIPS32, assembles it, and runs it on an emulator that counts cycles and checks the
/// calling convention
#[derive(Parser)]
#[command(name = "mipskit", version, args_override_self = true, max_term_width = 120)]
#[command(after_help = "Examples:\n  mipskit run prog.c --stats\n  mipskit test cases/\n  mipskit bench")]
enum Command {
    Run(run::Arguments),
    Build(build::Arguments),
    Cc(cc::Arguments),
    Test(test::Arguments),
    Grade(grade::Arguments),
    Conform(conform::Arguments),
    Bench(bench::Arguments),
    Tune(tune::Arguments),
    Explain(explain::Arguments),
    Debug(debug::Arguments),
    Disasm(disasm::Arguments),
    Spim(spim::Arguments),
    Mars(mars::Arguments),
    Passes(passes::Arguments),
    Completions(manual::Completions),
    Man(manual::Page),
    Confined(confined::Arguments),
}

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
    if let Some(arguments) = cc::Arguments::of_command_line() {
        interrupt::install().map_err(Error::new)?;
        return arguments.execute();
    }
    let matches = matches()?;
    let command = Command::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let (_, flags) = matches.subcommand().expect("a command is required");
    let options = || Options::from_matches(flags).map_err(Failure::of_arguments);
    // The debugger has its own use for Ctrl-C.
    if !matches!(command, Command::Debug(_)) {
        interrupt::install().map_err(Error::new)?;
    }
    match command {
        Command::Run(arguments) => arguments.execute(&options()?),
        Command::Build(arguments) => arguments.execute(&options()?),
        Command::Cc(arguments) => arguments.execute(),
        Command::Test(arguments) => arguments.execute(options()?),
        Command::Grade(arguments) => arguments.execute(options()?),
        Command::Confined(arguments) => arguments.execute(),
        Command::Conform(arguments) => arguments.execute(options()?),
        Command::Bench(arguments) => arguments.execute(options()?),
        Command::Tune(arguments) => arguments.execute(options()?),
        Command::Explain(arguments) => arguments.execute(&options()?),
        Command::Debug(arguments) => arguments.execute(&options()?),
        Command::Spim(arguments) => arguments.execute(),
        Command::Mars(arguments) => arguments.execute(),
        Command::Disasm(arguments) => arguments.execute(&options()?),
        Command::Passes(arguments) => arguments.execute(),
        Command::Completions(arguments) => arguments.execute(),
        Command::Man(arguments) => arguments.execute(),
    }
}

/// Parses the command line. Any command that builds also takes gcc's spelling of its flags, such as `-std=c99`.
fn matches() -> Result<ArgMatches, Failure> {
    let (command, words) = (Command::command(), std::env::args_os().collect::<Vec<_>>());
    let chosen = words.get(1).and_then(|name| command.find_subcommand(name));
    let builds = chosen.is_some_and(|chosen| chosen.get_arguments().any(|flag| flag.get_long() == Some("std")));
    Ok(command.get_matches_from(if builds { respell(words).map_err(Failure::of_arguments)? } else { words }))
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
        Command::command().debug_assert();
        for command in Command::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            assert!(help.contains(&format!("mipskit {}", command.get_name())), "{}", command.get_name());
        }
    }
}
