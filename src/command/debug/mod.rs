//! `mipskit debug`: steps through a program in the terminal, forwards and backwards (`docs/debugging.md`).

mod commands;
mod operands;
mod prompt;
mod stops;
mod values;
mod views;

use std::ffi::OsString;
use std::io::{self, BufRead, IsTerminal, Read};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Args;
use mipskit_diagnostics::{Diagnostic, Disk, Files};
use mipskit_driver::flags::Flags;
use mipskit_driver::{Error, Options, Source};
use mipskit_machine::{Debugger, Host};

use self::commands::Dialogue;
use self::prompt::Prompt;
use super::launch::{Program, argument_vector};
use super::{Failure, Status};
use crate::terminal;

/// Step through a program, forwards and backwards
///
/// It builds with -g -O0 and stops at any violation of --check all, unless told otherwise. Type `help` for the
/// commands.
#[derive(Args)]
#[command(after_help = "Examples:\n  mipskit debug prog.s\n  mipskit debug prog.c --input prog.in -- first second")]
pub struct Arguments {
    /// Whatever `mipskit run` takes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,

    /// The program's standard input [default: the lines that you type while it runs]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(self, options: &Options) -> Status {
        let mut settings =
            options.after(&["-g", "-O0", "--check=all"]).map_err(Failure::of_arguments)?.settings().clone();
        settings.machine.arguments = argument_vector(&self.files[0], &self.arguments);
        let is_typed = self.input.is_none() && io::stdin().is_terminal();
        let input: Box<dyn Read> = match &self.input {
            Some(path) => {
                let unreadable = |error| Error::new(format!("cannot read `{}`: {error}", path.display()));
                Box::new(io::Cursor::new(Disk.read_text(path).map_err(unreadable)?))
            }
            None => Box::new(TypedLines),
        };
        let program = Program::build(Source::read_all(&self.files)?, settings, |_| {})?;
        let debug = |host: &mut dyn Host| match Debugger::start(&program.image, &program.config, host) {
            Ok(debugger) => converse(&program, debugger, host),
            Err(_) => Ok(ExitCode::FAILURE),
        };
        if is_typed { program.with_terminal(None, debug) } else { program.with_input(input, debug) }
    }
}

fn converse<'a>(program: &'a Program, debugger: Debugger<'a>, host: &'a mut dyn Host) -> Status {
    let interrupted = Arc::new(AtomicBool::new(false));
    let mut prompt = Prompt::new()?;
    if prompt.is_typed() {
        signal_hook::flag::register(signal_hook::consts::SIGINT, interrupted.clone()).map_err(Error::new)?;
        terminal::print("Type `help` for the commands. Tab completes a name.\n")?;
    }
    let mut dialogue = Dialogue::new(program, debugger, host, interrupted);
    terminal::print(&dialogue.begin())?;
    let mut last = String::new();
    loop {
        let line = prompt.read(|| dialogue.names())?;
        let Some(line) = line.filter(|line| !["quit", "q", "exit"].contains(&line.as_str())) else {
            return Ok(ExitCode::SUCCESS);
        };
        if !line.is_empty() {
            last = line;
        }
        match dialogue.answer(&last) {
            Ok(answer) => terminal::print(&[terminal::line_break(), &answer].concat())?,
            Err(reason) => terminal::diagnose(&Diagnostic::error(reason)),
        }
    }
}

/// Reads standard input no more than a line at a time, since the next may be a command.
struct TypedLines;

impl Read for TypedLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut line = Vec::new();
        io::stdin().lock().take(buffer.len() as u64).read_until(b'\n', &mut line)?;
        line.as_slice().read(buffer)
    }
}
