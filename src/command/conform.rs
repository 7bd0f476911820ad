//! `mipskit conform` tests someone else's C compiler. The crate `mipskit-conform` does the work.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use mipskit_conform::{Conform, Level, Request, Results, Selection};
use mipskit_conformance::foreign::Compiler;
use mipskit_conformance::grade::printable;
use mipskit_driver::{Error, Options};

use super::output::{Kind, Output};
use super::test::describe;
use super::{Failure, Status};
use crate::terminal::{self, BAD, GOOD};

const USUAL_TIMEOUT: Duration = Duration::from_secs(20);
/// One bug often fails many cases. After this many, each failure is shown by its first line alone.
const FAILURES_SHOWN_IN_FULL: usize = 3;

/// Test a C compiler of your own with the built-in suite
///
/// The suite has nine levels of C: 1 integers, 2 control, 3 calls, 4 stack, 5 memory, 6 types, 7 structures, 8 floats
/// and 9 indirect. No level needs a preprocessor, a library or start-up code. The other side of each call is mipskit's,
/// and holds the compiler to the letter of the calling convention.
#[derive(Args)]
#[command(after_help = "Examples:
  mipskit conform --compiler './mycc {input} -o {output}' --level 3
  mipskit conform --compiler './mycc {input} -o {output}' --random 100 --keep failures
  mipskit conform --export suite")]
pub struct Arguments {
    /// The compiler, which turns C into assembly; it runs without a shell
    #[arg(long, value_name = "COMMAND {input} {output}", required_unless_present = "export")]
    compiler: Option<String>,

    /// Run levels 1 to N
    #[arg(long = "level", value_name = "N", default_value = "9")]
    highest: Level,

    /// Add N random programs of the highest level; one that fails is reduced and kept
    #[arg(long, value_name = "N", default_value = "0", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    random: u32,

    /// The seed of the first random program
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,

    /// Run only the cases whose names contain TEXT; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,

    /// Keep the cases and the compiler's assembly here [default: the failures stay in a temporary folder]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,

    /// Write the cases to this folder, for `mipskit test`, and run nothing
    #[arg(long, value_name = "DIR", conflicts_with_all = ["compiler", "keep", "json", "junit"])]
    export: Option<PathBuf>,

    /// The calling convention: o32, caller-save, accumulator or a TOML file [default: o32]
    #[arg(long, value_name = "NAME|FILE")]
    convention: Option<PathBuf>,

    /// Read the compiler's assembly as this tool does: gnu, spim or mars [default: guessed from the text]
    #[arg(long, value_name = "DIALECT")]
    dialect: Option<String>,

    /// Link this file, such as the compiler's own run-time routines, with every case
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,

    /// How long the compiler may take over one case [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = mipskit_driver::values::seconds)]
    compiler_timeout: Option<Duration>,

    /// Stop a case after this many instructions [default: 10000000]
    #[arg(long, value_name = "N")]
    max_instructions: Option<String>,

    /// Obey `#@ unchecked` and `#@ convention` in what the compiler writes
    #[arg(long)]
    trust_marks: bool,

    /// Taken so that the flags of `test` work: the suite always runs so
    #[arg(long, hide = true)]
    strict: bool,

    /// Start no more cases once one has failed
    #[arg(long)]
    fail_fast: bool,

    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Write the results as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// How many cases run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Show every failure in full, and list the cases that pass
    #[arg(short, long)]
    verbose: bool,
}

impl Arguments {
    pub fn execute(self, options: Options) -> Status {
        let selection =
            Selection { level: self.highest, random: self.random, seed: self.seed, only: self.only.clone() };
        if let Some(folder) = &self.export {
            let count = mipskit_conform::export(&selection, &options, folder)?;
            terminal::print(&format!("wrote {count} cases to {}\n", folder.display()))?;
            return Ok(ExitCode::SUCCESS);
        }
        let command = self.compiler.as_deref().expect("the compiler is required without --export");
        let compiler = Compiler::new(command, self.compiler_timeout.unwrap_or(USUAL_TIMEOUT));
        let compiler = compiler.map_err(|cause| Failure::of_arguments(Error::new(cause)))?;
        let inputs: Vec<_> = compiler.words().iter().map(PathBuf::from).chain(self.with.clone()).collect();
        let junit = Output::optional(&self.junit, Kind::Markup, &inputs)?;
        let json = Output::optional(&self.json, Kind::Json, &inputs)?;

        let request = Request {
            selection,
            command: self.command(command, &options),
            options,
            with: self.with,
            keep: self.keep,
            jobs: self.jobs.map(NonZeroUsize::get),
            trusts_marks: self.trust_marks,
            stops_at_failure: self.fail_fast,
        };
        let compile = |source: &Path| compiler.compile(source);
        let suite = Conform::new(&request, &compile).map_err(Failure::of_arguments)?;
        let progress = terminal::progress(suite.case_count());
        let results = suite.run(&|result| {
            if !result.passed {
                progress.set_message(format!("failed: {}", result.name));
            }
            progress.inc(1);
        });
        progress.finish_and_clear();
        let results = results?;

        let text = failures(&results, self.verbose) + &scores(&results);
        // If a file of results goes to standard output, nothing else may go there.
        if junit.iter().chain(&json).any(Output::is_standard) {
            terminal::tell(&text);
        } else {
            terminal::print(&text)?;
        }
        junit.iter().try_for_each(|file| file.save(results.tests.to_junit().as_bytes()))?;
        json.iter().try_for_each(|file| file.save(results.to_json().as_bytes()))?;
        Ok(if results.tests.failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// Returns a shell command that would judge a case in the same way again.
    fn command(&self, compiler: &str, options: &Options) -> String {
        let mut words = ["mipskit", "conform", "--compiler", compiler].map(str::to_owned).to_vec();
        for word in options.words() {
            words.extend(word.to_string_lossy().splitn(2, '=').map(str::to_owned));
        }
        words.extend(self.with.iter().flat_map(|file| ["--with".to_owned(), file.display().to_string()]));
        words.extend(self.trust_marks.then(|| "--trust-marks".to_owned()));
        let timeout = self.compiler_timeout.map(|limit| limit.as_secs_f64().to_string());
        words.extend(timeout.into_iter().flat_map(|seconds| ["--compiler-timeout".to_owned(), seconds]));
        shlex::try_join(words.iter().map(String::as_str)).expect("an argument holds no zero byte")
    }
}

fn failures(results: &Results, is_verbose: bool) -> String {
    let (mut text, mut failed) = (String::new(), 0);
    for case in &results.tests.cases {
        failed += usize::from(!case.passed);
        text += &if is_verbose || case.passed || failed <= FAILURES_SHOWN_IN_FULL {
            describe(case, is_verbose)
        } else {
            format!(
                "{BAD}FAIL{BAD:#} {}\n    {}\n",
                case.name,
                printable(case.message.lines().next().unwrap_or_default())
            )
        };
    }
    if failed > FAILURES_SHOWN_IN_FULL && !is_verbose {
        text += "\n--verbose shows every failure in full.\n";
    }
    match &results.folder {
        Some(folder) if failed > 0 => text + &format!("The files of the failures are in {}.\n\n", folder.display()),
        _ => text,
    }
}

fn scores(results: &Results) -> String {
    let style = |failed| if failed == 0 { GOOD } else { BAD };
    let mut text = String::new();
    for score in results.levels.iter().filter(|score| score.passed + score.failed > 0) {
        let (style, count) = (style(score.failed), score.passed + score.failed);
        text += &format!("level {} {:<10} {style}{:>3} of {count}{style:#}\n", score.level, score.name, score.passed);
    }
    let (passed, failed) = (results.tests.passed, results.tests.failed);
    text + &format!("{0}{passed} passed, {failed} failed{0:#}\n", style(failed))
}
