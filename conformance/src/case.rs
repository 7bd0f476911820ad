//! One case: its files, and a trial of it from building to the verdict.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use mipskit_assembler::Image;
use mipskit_compiler::Prototype;
use mipskit_diagnostics::{Diagnostic, Disk, Files};
use mipskit_driver::{Build, Error, Language, Options, ProgramFiles, Run, Source, capture, replace_file};
use mipskit_machine::{Config, Report};

use crate::call::Plan;
use crate::expectation::Expectations;
use crate::foreign::{Compiled, Compiler};
use crate::{CaseResult, judge, output};

pub struct Case {
    pub path: PathBuf,
    pub expectations: Expectations,
    /// The other files of its program.
    pub companions: Vec<PathBuf>,
}

impl Case {
    pub fn read(path: PathBuf, shared: &[PathBuf]) -> Result<Self, String> {
        let name = path.display().to_string();
        let source = Disk.read_text(&path).map_err(|error| format!("cannot read `{name}`: {error}"))?;
        let expectations = Expectations::read(&name, &source).map_err(|error| error.to_string())?;
        let own = expectations.companions.iter().map(|companion| folder(&path).join(companion));
        Ok(Self { companions: own.chain(shared.iter().cloned()).collect(), path, expectations })
    }

    pub fn options(&self, options: &Options, variant: &[String]) -> Result<Options, Error> {
        options.flags(variant)?.flags_in(&self.expectations.flags, folder(&self.path))
    }

    pub fn is_compiled(&self) -> bool {
        let mut files = [&self.path].into_iter().chain(&self.companions);
        files.any(|file| matches!(Language::of_path(file), Some(Language::Compiled(_))))
    }

    /// The `.in` or `.out` file, if there is one.
    fn beside(&self, extension: &str) -> Result<Option<Vec<u8>>, String> {
        let path = self.path.with_extension(extension);
        match Disk.read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(|error| format!("cannot read `{}`: {error}", path.display())),
        }
    }
}

fn folder(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// One case with one set of flags. An `Err` anywhere is the reason why it fails.
pub struct Trial<'a> {
    pub case: &'a Case,
    pub options: Options,
    pub compiler: Option<&'a Compiler>,
    /// No flag of the matrix was added, so the case's counts apply.
    pub is_plain: bool,
    pub bless: bool,
    pub result: &'a mut CaseResult,
}

impl Trial<'_> {
    /// What the build and the runs said may name the cause of a failure, so it goes with it.
    pub fn run(mut self) -> Result<(), String> {
        self.attempt().map_err(|reason| [&[reason], &self.result.diagnostics[..]].concat().join("\n"))
    }

    fn attempt(&mut self) -> Result<(), String> {
        let expected = &self.case.expectations;
        let own = match self.compiler.map(|compiler| compiler.compile(&self.case.path)).transpose()? {
            Some(Compiled::Refused(_)) if expected.expects_error() => return Ok(()),
            Some(Compiled::Refused(how)) => return Err(how.to_string()),
            Some(Compiled::Assembly(_)) if expected.expects_error() => {
                return Err("expected an error, but the compiler accepted the case".into());
            }
            Some(Compiled::Assembly(text)) => Source::new(format!("{}.s", self.result.name), text),
            None => Source::read(&self.case.path),
        };
        let mut sources = vec![own.map_err(|error| error.to_string())?];
        sources.extend(Source::read_all(&self.case.companions).map_err(|errors| Error::from(errors).to_string())?);

        let input = self.case.beside("in")?.unwrap_or_default();
        let output = self.case.beside("out")?;
        let (mut runs, mut wrong_calls) = (Vec::new(), Vec::new());
        if expected.calls.is_empty() {
            runs.push(self.run_program(&sources, &input));
        } else {
            wrong_calls = self.run_calls(&sources, &input, &mut runs)?;
            if (output.is_some() || expected.exit.is_some() || self.bless) && self.has_main(&sources) {
                // The `.out` file is then that of the program, and not of the calls.
                runs.iter_mut().for_each(|run| run.stdout.clear());
                runs.push(self.run_program(&sources, &input));
            }
        }

        self.result.report = runs.last().map(|run| run.report.clone());
        self.result.cycles = runs.iter().map(|run| run.report.cycles).sum();
        self.result.instructions = runs.iter().map(|run| run.report.instructions).sum();
        self.result.diagnostics.extend(runs.iter_mut().flat_map(|run| run.messages.drain(..)));
        if !wrong_calls.is_empty() {
            return Err(wrong_calls.join("\n"));
        }
        let denies = self.options.settings().machine.deny;
        let judged = judge::Judge { expected, file: &self.result.name, is_foreign: self.compiler.is_some(), denies };
        judged.endings(&runs)?;
        let printed: Vec<u8> = runs.into_iter().flat_map(|run| run.stdout).collect();
        self.compare_output(output.as_deref(), &printed, &input)?;
        if self.is_plain { judge::counts(expected, self.result) } else { Ok(()) }
    }

    fn config(&self) -> Config {
        let machine = &self.options.settings().machine;
        // To reach a second expected ending, the run has to outlive the first.
        let deny = machine.deny && self.case.expectations.endings.len() < 2;
        Config { deny, arguments: vec![self.result.name.clone().into_bytes()], ..machine.clone() }
    }

    fn has_main(&self, sources: &[Source]) -> bool {
        let mut build = Build::new(sources, self.options.settings());
        build.called = vec!["main".into()];
        build.image().is_some_and(|built| built.image.symbol("main").is_some())
    }

    fn run_program(&mut self, sources: &[Source], input: &[u8]) -> Run {
        let mut first_input = input;
        let mut build = Build::new(sources, self.options.settings());
        build.profile_input = Some(&mut first_input);
        match build.image() {
            Some(built) => {
                let config = self.config();
                self.result.diagnostics.extend(build.finish().iter().map(ToString::to_string));
                capture(&ProgramFiles(sources), input, |host| mipskit_machine::run(&built.image, &config, host).report)
            }
            None => not_built(sources, &build.finish()),
        }
    }

    /// Returns what is wrong with each call that gave a wrong answer.
    fn run_calls(&mut self, sources: &[Source], input: &[u8], runs: &mut Vec<Run>) -> Result<Vec<String>, String> {
        let calls = &self.case.expectations.calls;
        let mut build = Build::new(sources, self.options.settings());
        build.called = calls.iter().map(|call| call.function.clone()).collect();
        let Some((image, prototypes)) = image_and_prototypes(&mut build) else {
            runs.push(not_built(sources, &build.finish()));
            return Ok(Vec::new());
        };
        self.result.diagnostics.extend(build.finish().iter().map(ToString::to_string));
        let (config, mut wrong) = (self.config(), Vec::new());
        for call in calls {
            let prototype = prototypes.iter().find(|(name, _)| *name == call.function).map(|(_, prototype)| prototype);
            let about = |cause: String| format!("{}: {cause}", call.text);
            let plan = Plan::new(call, prototype, &image, &config.convention).map_err(about)?;
            let mut verdict = Ok(());
            let mut run = capture(&ProgramFiles(sources), input, |host| plan.run(&image, &config, host, &mut verdict));
            wrong.extend(verdict.err().map(about));
            if !run.messages.is_empty() {
                run.messages.push(format!("in the call {}", call.text));
            }
            runs.push(run);
        }
        Ok(wrong)
    }

    fn compare_output(&mut self, expected: Option<&[u8]>, actual: &[u8], input: &[u8]) -> Result<(), String> {
        if expected.map_or(actual.is_empty() || !self.bless, |expected| output::matches(expected, actual)) {
            return Ok(());
        }
        if self.bless {
            self.result.blessed = true;
            return replace_file(&self.case.path.with_extension("out"), actual).map_err(|error| error.to_string());
        }
        let expected = expected.unwrap_or_default();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        self.result.outputs = Some((text(expected), text(actual)));
        let note = output::hidden_cause(expected, actual, input).map(|cause| format!("\nnote: {cause}"));
        Err(output::difference(expected, actual) + &note.unwrap_or_default())
    }
}

fn image_and_prototypes(build: &mut Build) -> Option<(Image, Vec<(String, Prototype)>)> {
    let built = build.image()?;
    let prototypes = if built.compiled.is_some() { build.prototypes()? } else { Vec::new() };
    Some((built.image, prototypes))
}

fn not_built(sources: &[Source], diagnostics: &[Diagnostic]) -> Run {
    capture(&ProgramFiles(sources), b"", |host| {
        diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).for_each(|error| host.diagnose(error.clone()));
        Report::of_errors(diagnostics)
    })
}
