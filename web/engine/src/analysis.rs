//! The requests that build a program and report on it in one go, with no console.

use std::path::{Path, PathBuf};

use mipskit_assembler::MarkKind;
use mipskit_compiler::Stage;
use mipskit_conformance::{TestOptions, test_file};
use mipskit_driver::{Language, ProgramFiles};
use mipskit_explain::Subject;
use mipskit_machine::{Checks, Config, Report, Streams};
use serde::Serialize;

use crate::message::{Failure, Place};
use crate::program::Program;

// A program that never ends is measured and explained up to these counts, unless its flags set a limit.
const MAX_MEASURED_INSTRUCTIONS: u64 = 500_000_000;
const MAX_EXPLAINED_INSTRUCTIONS: u64 = 50_000_000;

/// Returns the lines of one stage of the compiler, each with the line of source that it came from.
pub fn stage(program: &Program, name: &str) -> Result<Vec<(Option<Place>, String)>, Failure> {
    let (_, stage) = Stage::NAMED.into_iter().find(|(known, _)| *known == name).ok_or("there is no such stage")?;
    let (listing, ..) = program.with_build(|build| build.linked_stage(stage))?;
    let place = |(file, line): &(String, u32)| Place { file: file.clone(), line: *line };
    Ok(listing.lines().map(|(origin, text)| (origin.map(place), text.to_owned())).collect())
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Measurement {
    report: Report,
    /// The size of the program's own code, without the library's.
    code_bytes: u32,
    /// How many loads and stores of spilled values ran.
    spills: u64,
}

pub fn measure(program: &Program) -> Result<Measurement, Failure> {
    let built = program.build()?;
    let config = Config { profile: true, checks: Checks::OFF, ..limited(built.config, MAX_MEASURED_INSTRUCTIONS) };
    let (input, mut output, mut errors) = (program.batch_input(), std::io::sink(), std::io::sink());
    let host = &mut Streams { input: &mut &input[..], output: &mut output, errors: &mut errors, diagnose: &mut drop };
    let run = mipskit_machine::run(&built.image, &config, host);
    let profile = run.profile.unwrap_or_default();
    let spills = built.image.marks().iter().filter(|mark| matches!(mark.kind, MarkKind::Spill | MarkKind::Reload));
    let spills = spills.filter(|mark| !built.image.is_library(mark.address));
    Ok(Measurement {
        report: run.report,
        code_bytes: built.image.own_code_bytes(),
        spills: spills.map(|mark| profile.at(mark.address).instructions).sum(),
    })
}

/// Returns the facts that the views of `mipskit explain` draw, as JSON.
pub fn explain(program: &Program) -> Result<String, Failure> {
    let (built, (insight, ..)) = (program.build()?, program.with_build(|build| Some(build.inspect()))?);
    let texts = built.sources.iter().filter(|source| source.language != Language::Binary);
    let subject = Subject {
        title: program.files.join(" "),
        flags: program.options()?.words().join(" ".as_ref()).to_string_lossy().into_owned(),
        image: &built.image,
        config: &limited(built.config, MAX_EXPLAINED_INSTRUCTIONS),
        files: &ProgramFiles(&built.sources),
        own_files: texts.map(|source| source.name.as_str()).collect(),
        records: &built.records,
        warnings: &built.warnings,
        insight: insight.as_ref(),
    };
    Ok(mipskit_explain::facts(&subject, &mut &program.batch_input()[..]))
}

fn limited(mut config: Config, instructions: u64) -> Config {
    config.limits.instructions.get_or_insert(instructions);
    config
}

#[derive(Serialize)]
pub struct Verdict {
    passed: bool,
    skipped: bool,
    message: String,
    cycles: u64,
    /// Each call and the run of `main`, with whether it passed.
    parts: Vec<(String, bool)>,
}

/// Judges the program's first file by its `test:` comments, as `mipskit test` does.
pub fn test(program: &Program) -> Result<Verdict, Failure> {
    let mut options = TestOptions::default();
    options.options = program.options()?;
    options.with = program.files.iter().skip(1).map(PathBuf::from).collect();
    let result = test_file(Path::new(program.name()?), &options)?;
    let (passed, skipped, cycles) = (result.passed, result.skipped, result.cycles);
    Ok(Verdict { passed, skipped, message: result.message, cycles, parts: result.parts })
}
