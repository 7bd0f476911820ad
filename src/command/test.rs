//! `mipskit test`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use mipskit_conformance::{CaseResult, Suite, TestOptions};
use mipskit_driver::flags::Flags;
use mipskit_driver::{Options, Shard};

use super::output::{Kind, Output};
use super::{Failure, Status};
use crate::terminal::{self, BAD, GOOD};

const USUAL_FOLDER: &str = "conformance/cases";

/// Run the cases in files and folders
///
/// A case is a source file. Beside it, NAME.out is its exact output and NAME.in its input. Comments add expectations:
/// `test: exit 3`, `test: flags --cpu cached`, `test: with util.s`, `test: call gcd(12, 18) = 6`, `test: cycles <= 42`,
/// `test: instructions 30`, and at the line concerned `test: error`, `test: fault KIND` or `test: violation KIND`.
#[derive(Args)]
#[command(after_help = "Examples:
  mipskit test cases/ --junit results.xml
  mipskit test cases/ --compiler './mycc {input} -o {output}' --pattern '*.cl'")]
pub struct Arguments {
    /// Cases, and folders to search for them [default: conformance/cases if it exists, or else this folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Someone else's compiler, which writes assembly; it runs without a shell
    #[arg(long, value_name = "COMMAND {input} {output}")]
    compiler: Option<String>,

    /// How long that compiler may take over one case [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    compiler_timeout: Option<Duration>,

    /// Which files in a folder are cases, such as '*.cl'
    #[arg(long, value_name = "GLOB")]
    pattern: Option<String>,

    /// Link this file with every case
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,

    /// Run each case through every back end, allocator and level that applies
    #[arg(long)]
    matrix: bool,

    /// Write the .out file of each case that ends as it should
    #[arg(long)]
    bless: bool,

    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// How many cases run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Run only part K of N, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,

    /// Also list the cases that pass, with their cycles and warnings
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    flags: Flags,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}

impl Arguments {
    pub fn execute(mut self, options: Options) -> Status {
        let junit = Output::optional(&self.junit, Kind::Markup, &self.paths)?;
        let json = Output::optional(&self.json, Kind::Json, &self.paths)?;
        if self.paths.is_empty() {
            self.paths.push(if Path::new(USUAL_FOLDER).is_dir() { USUAL_FOLDER } else { "." }.into());
        }
        let mut asked = TestOptions::default();
        asked.options = options;
        asked.compiler = self.compiler;
        asked.compiler_timeout = self.compiler_timeout.unwrap_or(asked.compiler_timeout);
        asked.pattern = self.pattern;
        asked.with = self.with;
        asked.matrix = self.matrix;
        asked.bless = self.bless;
        asked.jobs = self.jobs.map(NonZeroUsize::get);
        asked.shard = self.shard;
        asked.validate().map_err(Failure::of_arguments)?;

        let suite = Suite::find(&self.paths, &asked)?;
        let progress = terminal::progress(suite.run_count());
        let results = suite.run(&|result| {
            if !result.passed {
                progress.set_message(format!("failed: {}", result.title()));
            }
            progress.inc(1);
        });
        progress.finish_and_clear();
        let results = results?;

        let mut text: String = results.cases.iter().map(|result| describe(result, self.verbose)).collect();
        let style = if results.failed == 0 { GOOD } else { BAD };
        text += &format!("{style}{} passed, {} failed{style:#}\n", results.passed, results.failed);
        terminal::print(&text)?;
        junit.iter().try_for_each(|file| file.save(results.to_junit().as_bytes()))?;
        json.iter().try_for_each(|file| file.save(results.to_json().as_bytes()))?;
        Ok(if results.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn describe(result: &CaseResult, is_verbose: bool) -> String {
    let title = result.title();
    let indented = |text: &str| text.lines().map(|line| format!("    {line}\n")).collect::<String>();
    if !result.passed {
        format!("{BAD}FAIL{BAD:#} {title}\n{}    repeat with: {}\n\n", indented(&result.message), result.command)
    } else if result.blessed {
        format!("{GOOD}blessed{GOOD:#} {title}\n")
    } else if is_verbose {
        let diagnostics = indented(&result.diagnostics.join("\n"));
        format!("{GOOD}ok{GOOD:#}   {title} ({} cycles)\n{diagnostics}", terminal::grouped(result.cycles))
    } else {
        String::new()
    }
}
