//! `mipskit mars` imitates the command line of MARS (`docs/spim-and-mars.md`).
//!
//! Scripts read what MARS prints around a program's output, so we print that in the same shape and on the same stream.
//! Our own fuller messages also go to standard error.

mod display;
mod words;

use std::cell::RefCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use mipskit_assembler::{Behaviour, DelaySlots, Dialect, Entry, MARS_WARNS_TOO};
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::{Build, Error, Settings};
use mipskit_machine::{Host, Outcome, Report, Run, Session};

use self::words::Mars;
use super::launch::{Program, Reporting, argument_vector};
use super::output::{Kind, Output};
use super::peer::{CommandLine, banner, read_sources};
use super::{Failure, Status};
use crate::terminal;

/// Run a program with MARS's own arguments, in place of `java -jar Mars.jar`
///
/// Flags of `mipskit run` that start with two dashes, such as --check and --report, may come before `pa`.
#[derive(Args)]
#[command(after_help = "Examples:\n  mipskit mars nc sm ae1 se2 1000000 runner.asm lab.asm pa first second\n  \
    mipskit mars a dump .text HexText code.txt cpu_test.asm")]
pub struct Arguments {
    /// Files, and a, ae<N>, se<N>, b, db, dec, hex, ascii, dump SEGMENT FORMAT FILE, ic, mc CONFIG, me, nc, np, p, sm,
    /// smc, we, a limit on steps, registers and ranges FROM-TO to show, and last pa ARG...
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true, value_name = "WORD")]
    words: Vec<OsString>,
}

/// Scripts often name a dump `NAME.out`.
const DUMP: Kind = Kind::Named(&["out"]);

impl Arguments {
    pub fn execute(self) -> Status {
        let ends_with_pa = |words: &[OsString]| words.last().is_some_and(|word| word.eq_ignore_ascii_case("pa"));
        let CommandLine { words, reporting, settings } = CommandLine::parse(self.words, Dialect::Mars, ends_with_pa)?;
        let mars = Mars::parse(words).map_err(|reason| Failure::of_arguments(Error::new(reason)))?;
        let files = mars.all_files()?;
        mars.dumps.iter().try_for_each(|dump| Output::new(&dump.file, DUMP, &files).map(drop))?;
        if !mars.has_no_banner {
            mars.say(&banner(format!("MARS 4.5 command line, served by mipskit {}\n\n", env!("CARGO_PKG_VERSION"))))?;
        }
        let mut output_result = Ok(());
        let report = reporting.of(&files, || {
            let program = mars
                .build(&files, settings)
                .inspect_err(|error| output_result = mars.say_errors(error.diagnostics()))?;
            Ok(mars.run(&program, &reporting, &mut output_result))
        })?;
        output_result?;
        Ok(ExitCode::from(match report.outcome {
            Outcome::Error => mars.assembly_status,
            Outcome::Limit if mars.has_used_steps(&report) => 0,
            Outcome::Fault | Outcome::Limit => mars.run_status,
            _ => report.status(),
        }))
    }
}

impl Mars {
    /// Returns the files to assemble. In a project, the others in the first file's folder follow it, sorted by name.
    fn all_files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files = self.files.clone();
        if self.is_project {
            let folder = files[0].parent().unwrap_or(Path::new(""));
            let names = Path::new(".")
                .join(folder)
                .read_dir()
                .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>, _>>());
            let mut names =
                names.map_err(|error| Error::new(format!("cannot list `{}`: {error}", folder.display())))?;
            names.sort();
            let is_assembly = |file: &PathBuf| {
                file.extension().is_some_and(|it| it.eq_ignore_ascii_case("s") || it.eq_ignore_ascii_case("asm"))
            };
            let is_new =
                |file: &PathBuf| self.files.iter().all(|given| given.canonicalize().ok() != file.canonicalize().ok());
            let neighbours: Vec<_> =
                names.iter().map(|name| folder.join(name)).filter(is_assembly).filter(is_new).collect();
            files.splice(1..1, neighbours);
        }
        Ok(files)
    }

    fn build(&self, files: &[PathBuf], mut settings: Settings) -> Result<Program, Error> {
        let machine = &mut settings.machine;
        machine.arguments = argument_vector(&files[0], &self.arguments);
        machine.limits.instructions = self.steps.or(machine.limits.instructions);
        let adjust = |build: &mut Build| {
            build.assembling.allows_beginner_mistakes = true;
            build.assembling.no_pseudo_instructions = self.has_no_pseudo_instructions;
            build.assembling.delay_slots =
                if self.has_delayed_branches { DelaySlots::Filled } else { DelaySlots::None };
            build.assembling.memory = self.memory;
            build.entry = if self.starts_at_main { Entry::GlobalMain } else { Entry::Usual };
        };
        let sources = read_sources(files)?;
        if self.denies_warnings {
            let mut trial = Build::new(&sources, &settings);
            adjust(&mut trial);
            trial.image();
            let is_mars_own =
                |diagnostic: &Diagnostic| diagnostic.is_error() || diagnostic.flag == Some(MARS_WARNS_TOO);
            let as_error = |diagnostic| Diagnostic { severity: mipskit_diagnostics::Severity::Error, ..diagnostic };
            let errors: Vec<_> = trial.finish().into_iter().filter(is_mars_own).map(as_error).collect();
            if !errors.is_empty() {
                return Err(errors.into());
            }
        }
        let mut program = Program::build(sources, settings, adjust)?;
        program.config.behaviour =
            Some(Behaviour { self_modifying: self.is_self_modifying, ..program.image.dialect.imitated() });
        Ok(program)
    }

    /// Runs the program. Any failure to show or dump the results is left in `output_result`.
    fn run(&self, program: &Program, reporting: &Reporting, output_result: &mut Result<(), Error>) -> Run {
        let errors = RefCell::new(Vec::new());
        program.with_host(reporting, |host| {
            let diagnose = |host: &mut dyn Host, diagnostic: Diagnostic| {
                errors.borrow_mut().extend(diagnostic.is_error().then(|| diagnostic.clone()));
                host.diagnose(diagnostic);
            };
            let host = &mut super::tap::Tap { host, diagnose };
            let mut session = match Session::start(&program.image, &program.config, host) {
                Ok(session) => session,
                Err(run) => return *run,
            };
            if !self.only_assembles {
                session.run_to_end(host);
                *output_result = self.say_ending(&session, &errors.take());
            }
            for dump in &self.dumps {
                let written = match display::dump(dump, &session) {
                    Some(bytes) => Output::new(&dump.file, DUMP, &[])
                        .and_then(|file| file.save(&bytes))
                        .map_err(|failure| failure.error),
                    None => self.say("This segment has not been written to, there is nothing to dump.\n"),
                };
                *output_result = std::mem::replace(output_result, Ok(())).and(written);
            }
            session.finish()
        })
    }

    fn has_used_steps(&self, report: &Report) -> bool {
        self.steps.is_some_and(|steps| report.outcome == Outcome::Limit && report.instructions >= steps)
    }

    fn say_ending(&self, session: &Session, errors: &[Diagnostic]) -> Result<(), Error> {
        let report = session.report();
        if self.has_used_steps(&report) {
            self.say(&format!("\nProgram terminated when maximum step limit {} reached.\n", report.instructions))?;
        } else if report.outcome != Outcome::Exit {
            let prefix = format!("Runtime exception at {:#010x}: ", session.culprit().unwrap_or(session.cpu().pc));
            self.say_reports(errors, &prefix)?;
        }
        if self.counts_instructions {
            // MARS counts fetches, including that of an instruction that faults, and the one past the end of the code.
            let has_faulted = report.outcome == Outcome::Fault && session.culprit() == Some(session.cpu().pc);
            let has_fetched = has_faulted || session.has_run_off_the_end();
            self.say(&format!("\n{}\n", report.instructions + u64::from(has_fetched)))?;
        }
        self.say("\n")?;
        self.registers
            .iter()
            .try_for_each(|(name, register)| self.say(&display::register(self, name, *register, session)))?;
        self.ranges
            .iter()
            .try_for_each(|range| display::memory(self, range.clone(), session).try_for_each(|line| self.say(&line)))
    }

    fn say_errors(&self, diagnostics: &[Diagnostic]) -> Result<(), Error> {
        self.say_reports(diagnostics, "")
    }

    fn say_reports(&self, diagnostics: &[Diagnostic], prefix: &str) -> Result<(), Error> {
        for error in diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
            let place = error.excerpt.as_ref().map_or(String::new(), |at| match (at.line, at.column) {
                (0, _) => at.file.clone(),
                (line, column) if column == 0 || !prefix.is_empty() => format!("{} line {line}", at.file),
                (line, column) => format!("{} line {line} column {column}", at.file),
            });
            self.say(&format!("Error in {place}: {prefix}{}\n", error.message))?;
        }
        self.say("\nProcessing terminated due to errors.\n")
    }

    fn say(&self, text: &str) -> Result<(), Error> {
        if self.speaks_on_standard_error {
            terminal::tell(text);
            return Ok(());
        }
        terminal::write(text.as_bytes())
    }
}
