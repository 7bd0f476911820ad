//! The functions for building and running that the `mipskit` library exports.

use std::path::Path;

use mipskit_assembler::Image;
use mipskit_diagnostics::{Diagnostic, Files};
use mipskit_machine::{Config, Host, Report, Streams};

use crate::{Build, Error, Options, ProgramFiles, Source};

/// A program that is ready to run.
#[derive(Clone, Debug)]
pub struct Program {
    image: Image,
    sources: Vec<Source>,
    warnings: Vec<String>,
}

impl Program {
    /// The ELF executable that `mipskit build` writes.
    pub fn to_elf(&self) -> Vec<u8> {
        self.image.to_elf()
    }

    /// Returns the warnings of the compiler and the assembler, as the command line shows them.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

/// What a run printed, and how it ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    pub report: Report,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// Violations, warnings and any fault or limit, as the command line shows them.
    pub messages: Vec<String>,
}

/// Compiles, assembles and links `files`, as `mipskit build` does.
pub fn build(files: impl IntoIterator<Item = impl AsRef<Path>>, options: &Options) -> Result<Program, Error> {
    let sources = Source::read_all(files)?;
    let mut build = Build::new(&sources, options.settings());
    let built = build.image();
    let diagnostics = build.finish();
    let warnings = diagnostics.iter().map(Diagnostic::to_string).collect();
    Ok(Program { image: built.ok_or(diagnostics)?.image, sources, warnings })
}

/// Runs a program as `mipskit run` does, with `arguments` after its name and `input` as its standard input.
pub fn run(program: &Program, options: &Options, arguments: &[&str], input: &[u8]) -> Run {
    let name = program.sources.first().map_or("", |source| &source.name);
    let arguments = [name].iter().chain(arguments).map(|word| word.as_bytes().to_vec()).collect();
    let config = Config { arguments, ..options.settings().machine.clone() };
    capture(&ProgramFiles(&program.sources), input, |host| mipskit_machine::run(&program.image, &config, host).report)
}

/// Calls `execute` with standard streams in memory, and returns what was written to them.
pub fn capture(files: &dyn Files, mut input: &[u8], execute: impl FnOnce(&mut dyn Host) -> Report) -> Run {
    let (mut stdout, mut stderr, mut messages) = (Vec::new(), Vec::new(), Vec::new());
    let diagnose = &mut |mut diagnostic: Diagnostic| {
        diagnostic.load_lines(files);
        messages.push(diagnostic.to_string());
    };
    let report = execute(&mut Streams { input: &mut input, output: &mut stdout, errors: &mut stderr, diagnose });
    Run { report, stdout, stderr, messages }
}
