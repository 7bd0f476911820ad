//! `mipskit run` builds a program and runs it. The submodules are the ways of watching a run.

mod edges;
mod gdb;
mod profile;
mod trace;

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use mipskit_assembler::Binary;
use mipskit_driver::flags::Flags;
use mipskit_driver::{Error, Options, Source};
use mipskit_machine::Run;

use super::launch::{Program, Reporting, argument_vector};
use super::output::{Kind, Output};
use super::{Failure, Status};
use crate::terminal;

/// Build a program and run it
///
/// Standard output carries the program's bytes and nothing else. The exit status is the program's, or 121 (it does not
/// build or load), 122 (a fault), 123 (a violation under --deny) or 124 (a limit).
#[derive(Args)]
#[command(
    after_help = "Examples:\n  mipskit run prog.c --stats\n  mipskit run main.s util.s --check all --deny -- first second"
)]
pub struct Arguments {
    /// Any mix of .c, .ml, .tac, .s, .asm, .mips, .S and .o, or one ELF executable
    #[arg(required_unless_present = "arguments", value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The program's arguments. If no FILE comes before `--`, the first word after it is the program
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,

    #[command(flatten)]
    reporting: Reporting,

    /// Show cycles by function and by line on standard error
    #[arg(long)]
    profile: bool,

    /// Write cycles by chain of calls, as the folded stacks that flame-graph tools read
    #[arg(long, value_name = "FILE")]
    folded: Option<PathBuf>,

    /// Count how often each branch goes each way, and write the counts for --use-profile
    #[arg(long, value_name = "FILE", conflicts_with_all = ["gdb", "trace"])]
    write_profile: Option<PathBuf>,

    /// Show each instruction and what it did on standard error
    #[arg(long, conflicts_with = "gdb")]
    trace: bool,

    /// Wait for gdb on this port of 127.0.0.1; 0 takes any free one. Builds with -g, and with -O0 unless told otherwise
    #[arg(long, value_name = "PORT")]
    gdb: Option<u16>,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(mut self, options: &Options) -> Status {
        self.separate_program();
        let stacks = Output::optional(&self.folded, Kind::Named(&[]), &self.files)?;
        let counts = Output::optional(&self.write_profile, Kind::Named(&["profile"]), &self.files)?;
        stacks.iter().chain(&counts).try_for_each(Output::check_writable)?;
        let (mut folded, mut counted) = (None, None);
        let report = self.reporting.of(&self.files, || {
            let program = self.build(options)?;
            let mut run = self.run(&program, &mut counted)?;
            if let Some(profile) = run.profile.take() {
                if self.profile {
                    terminal::tell(&profile::tables(&program, &profile));
                }
                folded = Some(profile::folded(&program.image, &profile));
            }
            Ok(run)
        })?;
        if let (Some(stacks), Some(folded)) = (stacks, folded) {
            stacks.save(folded.as_bytes()).map_err(|failure| Failure::of_arguments(failure.error))?;
        }
        if let (Some(counts), Some(counted)) = (counts, counted) {
            counts.save(counted.as_bytes()).map_err(|failure| Failure::of_arguments(failure.error))?;
        }
        Ok(ExitCode::from(report.status()))
    }

    /// Separates the program from its arguments. A build system that runs an emulator puts no `--` between them.
    fn separate_program(&mut self) {
        if self.files.is_empty() {
            self.files.push(self.arguments.remove(0).into());
        } else if self.files.len() > 1 && is_executable(&self.files[0]) {
            self.arguments.splice(0..0, self.files.drain(1..).map(OsString::from));
        }
    }

    fn build(&self, options: &Options) -> Result<Program, Error> {
        let mut settings = match self.gdb {
            Some(_) => options.after(&["-g", "-O0"])?.settings().clone(),
            None => options.settings().clone(),
        };
        self.reporting.equip(&mut settings.machine);
        settings.compiler.counts_edges = self.write_profile.is_some();
        settings.machine.arguments = argument_vector(&self.files[0], &self.arguments);
        (settings.machine.profile, settings.machine.call_paths) = (self.profile, self.folded.is_some());
        Program::build(Source::read_all(&self.files)?, settings, |_| {})
    }

    fn run(&self, program: &Program, counted: &mut Option<String>) -> Result<Run, Error> {
        match self.gdb {
            Some(port) => program.with_terminal(None, |host| gdb::serve(program, host, port)),
            None if self.write_profile.is_some() => {
                edges::check(program)?;
                Ok(program.with_host(&self.reporting, |host| edges::run(program, host, counted)))
            }
            None if self.trace => Ok(program.with_host(&self.reporting, |host| trace::run(program, host))),
            None => {
                Ok(program
                    .with_host(&self.reporting, |host| mipskit_machine::run(&program.image, &program.config, host)))
            }
        }
    }
}

fn is_executable(path: &Path) -> bool {
    let mut header = [0; 20];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && Binary::is_executable(&header)
}
