//! `mipskit test` runs cases and reports on them. The crate `mipskit-conformance` does the work.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use mipskit_conformance::grade::printable;
use mipskit_conformance::{CaseResult, Suite};
use mipskit_driver::Options;
use mipskit_driver::flags::Flags;

use super::Status;
use super::output::{Kind, Output};
use super::suite_flags::SuiteFlags;
use crate::terminal::{self, BAD, GOOD};

const USUAL_FOLDER: &str = "conformance/cases";

/// Run the test cases in files and folders
///
/// A case is a source file. Beside it, NAME.out is its output, NAME.in its input and NAME.png its picture. Comments add
/// expectations: `test: exit 3`, `test: call gcd(12, 18) = 6`, `test: set $s0 = 5`, `test: expect table = [1, 2]`,
/// `test: cycles <= 42`, and at the line concerned `test: error`, `test: fault KIND` or `test: violation KIND`. Others
/// say how to run it: `test: args a b`, `test: flags --cpu cached`, `test: with util.s`, `test: skip WHY`, `test: xfail
/// WHY`.
#[derive(Args)]
#[command(after_help = "Examples:
  mipskit test cases/ --junit results.xml
  mipskit test cases/ --compiler './mycc {input} -o {output}' --pattern '*.cl'")]
pub struct Arguments {
    /// Cases, and folders to search for them [default: conformance/cases if it exists, or else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    suite: SuiteFlags,

    /// Keep what --compiler writes in this folder, and point messages at it
    #[arg(long, value_name = "DIR", requires = "compiler")]
    keep: Option<PathBuf>,

    /// Run each case through every back end, allocator and level that applies
    #[arg(long)]
    matrix: bool,

    /// Save each case's output as its .out file, if the case otherwise ends as it should
    #[arg(long)]
    bless: bool,

    /// Fail each case that takes more cycles than in this earlier --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// By how much a case's cycles may rise [default: 0]
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = mipskit_driver::values::percentage)]
    tolerance: Option<f64>,

    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Also list the cases that pass, with their cycles and warnings
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(mut self, options: Options) -> Status {
        let junit = Output::optional(&self.junit, Kind::Markup, &self.paths)?;
        let json = Output::optional(&self.json, Kind::Json, &self.paths)?;
        if self.paths.is_empty() {
            self.paths.push(if Path::new(USUAL_FOLDER).is_dir() { USUAL_FOLDER } else { "." }.into());
        }
        let mut request = self.suite.test_options(options)?;
        (request.matrix, request.bless, request.keep) = (self.matrix, self.bless, self.keep);
        (request.baseline, request.tolerance) = (self.baseline, self.tolerance.unwrap_or(0.0));

        let suite = Suite::find(&self.paths, &request)?;
        let progress = terminal::progress(suite.run_count());
        let results = suite.run(&|result| {
            if result.has_failed() {
                progress.set_message(format!("failed: {}", printable(&result.title())));
            }
            progress.inc(1);
        });
        progress.finish_and_clear();
        let results = results?;

        let mut text: String = results.cases.iter().map(|result| describe(result, self.verbose)).collect();
        text.extend(suite.baseline_summary(&results).map(|summary| summary + "\n"));
        let style = if results.failed == 0 { GOOD } else { BAD };
        let skipped = if results.skipped > 0 { format!(", {} skipped", results.skipped) } else { String::new() };
        text += &format!("{style}{} passed, {} failed{skipped}{style:#}\n", results.passed, results.failed);
        // If a file of results goes to standard output, nothing else may go there.
        if junit.iter().chain(&json).any(Output::is_standard) {
            terminal::tell(&text);
        } else {
            terminal::print(&text)?;
        }
        junit.iter().try_for_each(|file| file.save(results.to_junit().as_bytes()))?;
        json.iter().try_for_each(|file| file.save(results.to_json().as_bytes()))?;
        Ok(if results.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

pub(super) fn describe(result: &CaseResult, is_verbose: bool) -> String {
    let (title, message) = (printable(&result.title()), printable(&result.message));
    let indented = |text: &str| text.lines().map(|line| format!("    {line}\n")).collect::<String>();
    if result.has_failed() {
        format!("{BAD}FAIL{BAD:#} {title}\n{}    repeat with: {}\n\n", indented(&message), printable(&result.command))
    } else if result.skipped {
        format!("skip {title}: {message}\n")
    } else if result.blessed {
        format!("{GOOD}blessed{GOOD:#} {title}\n")
    } else if is_verbose && result.xfail {
        format!("{GOOD}ok{GOOD:#}   {title} (fails as expected: {message})\n")
    } else if is_verbose {
        let diagnostics = indented(&printable(&result.diagnostics.join("\n")));
        format!("{GOOD}ok{GOOD:#}   {title} ({} cycles)\n{diagnostics}", terminal::grouped(result.cycles))
    } else {
        String::new()
    }
}
