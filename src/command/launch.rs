//! The steps that are shared by the commands that run a program: building it, connecting it to the terminal, and
//! reporting on the run.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::PathBuf;

use clap::Args;
use mipskit_assembler::Image;
use mipskit_compiler::mips::abi::Record;
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::{Build, Built, Error, ProgramFiles, Recorded, Settings, Source, picture};
use mipskit_machine::{Config, Display, Host, Outcome, Picture, Report, Run, Streams};

use super::interactive::Interactive;
use super::output::{Kind, Output};
use super::{Failure, built_with_warnings, stats};
use crate::terminal;

pub struct Program {
    pub sources: Vec<Source>,
    pub image: Image,
    pub records: Vec<Record>,
    pub warnings: Vec<Diagnostic>,
    pub config: Config,
    /// The part of standard input that `--spill profile` has already read for its first run.
    input_taken: Vec<u8>,
}

impl Program {
    /// Builds a program, and shows any warnings.
    pub fn build(sources: Vec<Source>, settings: Settings, adjust: impl FnOnce(&mut Build)) -> Result<Self, Error> {
        let mut input = Recorded::new(io::stdin());
        let mut build = Build::new(&sources, &settings);
        build.profile_input = Some(&mut input);
        adjust(&mut build);
        let (Built { image, compiled }, warnings) = built_with_warnings(build, |build| build.image())?;
        let records = compiled.map(|compiled| compiled.records).unwrap_or_default();
        Ok(Self { sources, image, records, warnings, config: settings.machine, input_taken: input.bytes })
    }

    pub fn diagnose(&self, mut diagnostic: Diagnostic) {
        diagnostic.load_lines(&ProgramFiles(&self.sources));
        terminal::diagnose(&diagnostic);
    }

    /// Returns all of the program's input: what the build has read, and then `rest`.
    pub fn input(&self, rest: impl Read) -> impl Read {
        self.input_taken.as_slice().chain(rest)
    }

    /// Calls `execute` with a host on the standard streams. If there is a terminal, keys come from it and devices are
    /// drawn on it.
    pub fn with_host<T>(&self, reporting: &Reporting, execute: impl FnOnce(&mut dyn Host) -> T) -> T {
        let save = |picture: &Picture| {
            let saved = reporting.screen_output(&[]).and_then(|output| save_screen(output, Some(picture)));
            saved.err().iter().flat_map(|failure| failure.error.diagnostics()).for_each(terminal::diagnose);
        };
        self.with_terminal(reporting.screen.as_ref().map(|_| &save as &dyn Fn(&Picture)), execute)
    }

    /// Is like [`Self::with_host`]. If Ctrl-C ends the run, `save` is given the bitmap display.
    pub fn with_terminal<T>(&self, save: Option<&dyn Fn(&Picture)>, execute: impl FnOnce(&mut dyn Host) -> T) -> T {
        self.with_input(io::empty(), |streams| {
            execute(&mut Interactive::new(streams, self.input_taken.clone(), &self.config, save))
        })
    }

    pub fn with_input<T>(&self, input: impl Read, execute: impl FnOnce(&mut dyn Host) -> T) -> T {
        execute(&mut Streams {
            input: &mut self.input(input),
            output: &mut terminal::ProgramOutput,
            errors: &mut io::stderr(),
            diagnose: &mut |diagnostic| self.diagnose(diagnostic),
        })
    }
}

/// Makes a program's `argv`.
pub fn argument_vector(name: impl AsRef<OsStr>, arguments: &[impl AsRef<OsStr>]) -> Vec<Vec<u8>> {
    let words = [name.as_ref()].into_iter().chain(arguments.iter().map(AsRef::as_ref));
    words.map(|word| word.as_encoded_bytes().to_vec()).collect()
}

#[derive(Args)]
pub struct Reporting {
    /// Show instructions, cycles, stalls and stack depth on standard error
    #[arg(long)]
    stats: bool,

    /// Write how the run ended and what it cost, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,

    /// Write the bitmap display as a PNG, however the run ends
    #[arg(long, value_name = "FILE")]
    screen: Option<PathBuf>,
}

fn save_screen(output: Option<Output>, picture: Option<&Picture>) -> Result<(), Failure> {
    output.zip(picture).map_or(Ok(()), |(output, picture)| output.save(&picture::to_png(picture)))
}

fn save_report(output: &Output, report: &Report) -> Result<(), Failure> {
    let json = serde_json::to_string_pretty(report).expect("a report is plain data") + "\n";
    output.save(json.as_bytes()).map_err(|failure| Failure::of_arguments(failure.error))
}

impl Reporting {
    /// Gives the machine the usual display, if a picture is wanted and it has none.
    pub fn equip(&self, config: &mut Config) {
        config.display = config.display.or(self.screen.as_ref().map(|_| Display::default()));
    }

    fn screen_output(&self, inputs: &[PathBuf]) -> Result<Option<Output<'_>>, Failure> {
        Output::optional(&self.screen, Kind::Named(&["png"]), inputs)
    }

    /// Calls `work`, which builds and runs `inputs`, and then writes the reports that were asked for, even if the build
    /// failed.
    pub fn of(&self, inputs: &[PathBuf], work: impl FnOnce() -> Result<Run, Error>) -> Result<Report, Failure> {
        let output = Output::optional(&self.report, Kind::Json, inputs)?;
        let screen_output = self.screen_output(inputs)?;
        output.iter().chain(&screen_output).try_for_each(Output::check_writable)?;
        // If a signal ends this process, an earlier report must not pass for this run's.
        if let Some(output) = output.as_ref().filter(|output| output.holds_results) {
            save_report(output, &Error::new("the run has not ended, or was interrupted").report())?;
        }
        let Run { report, screen, .. } = work().unwrap_or_else(|error| {
            error.diagnostics().iter().for_each(terminal::diagnose);
            Run { report: error.report(), profile: None, screen: None }
        });
        save_screen(screen_output, screen.as_ref()).map_err(|failure| Failure::of_arguments(failure.error))?;
        if self.stats && report.outcome != Outcome::Error {
            terminal::tell(&stats::summary(&report));
        }
        output.iter().try_for_each(|output| save_report(output, &report))?;
        Ok(report)
    }
}
