//! `mipskit run`.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::flags::Flags;
use mipskit_driver::{Build, Error, Options, ProgramFiles, Source};
use mipskit_machine::{Config, Host, Outcome, Report};

use super::{Failure, Status, built, refuse_overwriting, save, stats};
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
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,

    /// Show instructions, cycles, stalls and stack depth on standard error
    #[arg(long)]
    stats: bool,

    /// Write how the run ended and what it cost, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(self, options: &Options) -> Status {
        self.report.iter().try_for_each(|path| refuse_overwriting(path, &self.files))?;
        let report = self.build_and_run(options).unwrap_or_else(|error| {
            error.diagnostics().iter().for_each(terminal::diagnose);
            error.report()
        });
        if self.stats && report.outcome != Outcome::Error {
            terminal::tell(&stats::summary(&report));
        }
        if let Some(path) = &self.report {
            let json = serde_json::to_string_pretty(&report).expect("a report is plain data") + "\n";
            save(path, json.as_bytes()).map_err(Failure::of_arguments)?;
        }
        Ok(ExitCode::from(report.status()))
    }

    fn build_and_run(&self, options: &Options) -> Result<Report, Error> {
        let sources = Source::read_all(&self.files)?;
        let words = [self.files[0].as_os_str()].into_iter().chain(self.arguments.iter().map(OsString::as_os_str));
        let mut settings = options.settings().clone();
        settings.machine.arguments = words.map(|word| word.as_encoded_bytes().to_vec()).collect();

        let mut first_input = Recorded::default();
        let mut build = Build::new(&sources, &settings);
        build.profile_input = Some(&mut first_input);
        let image = built(build, |build| build.image())?.image;

        let config: &Config = &settings.machine;
        let host = Host {
            input: &mut first_input.0.as_slice().chain(io::stdin()),
            output: &mut io::stdout(),
            errors: &mut io::stderr(),
            diagnose: &mut |mut diagnostic: Diagnostic| {
                diagnostic.load_lines(&ProgramFiles(&sources));
                terminal::diagnose(&diagnostic);
            },
        };
        Ok(mipskit_machine::run(&image, config, host).report)
    }
}

/// Standard input, and a copy of what `--spill profile` has taken of it for its first run.
#[derive(Default)]
struct Recorded(Vec<u8>);

impl Read for Recorded {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = io::stdin().read(buffer)?;
        self.0.extend(&buffer[..length]);
        Ok(length)
    }
}
