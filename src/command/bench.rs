//! `mipskit bench`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use mipskit_bench::{BenchOptions, BenchResults, bench_with_progress};
use mipskit_compiler::regalloc::{Allocator, FEWEST_REGISTERS, Spill};
use mipskit_driver::flags::{BuildFlags, RunFlags};
use mipskit_driver::{Error, Options, Shard, values};

use super::Status;
use super::output::{Kind, Output};
use crate::terminal;

/// Compare allocators and spill heuristics by cycles
///
/// Every program is allocated in every way asked for, proved right by the symbolic checker, run, and compared with its
/// right answer: NAME.out beside it, or else what it prints with `spill-all`. NAME.in is its input.
#[derive(Args)]
#[command(after_help = "Examples:
  mipskit bench --html heuristics.html
  mipskit bench --allocator all --regs 4,8,all
  mipskit bench prog.c --spill 'cost-degree,optimal,formula:cost/length' --json now.json --baseline before.json")]
pub struct Arguments {
    /// Source files, each a program; folders of them; or names of built-in programs [default: all that are built in]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Any of split, chaitin, briggs, linear-scan and spill-all, or `all` [default: briggs]
    #[arg(long = "allocator", value_name = "LIST", value_parser = allocators)]
    allocators: Option<List<Allocator>>,

    /// Any heuristics that `run` takes, or `all` [default: each allocator's own; with no --allocator, all but optimal]
    #[arg(long = "spill", value_name = "LIST", value_parser = spills)]
    spills: Option<List<Spill>>,

    /// Numbers of integer registers, from 4; `all` is 25 [default: 6,8,16]
    #[arg(long = "regs", value_name = "LIST", value_parser = register_counts)]
    register_counts: Option<List<u32>>,

    /// Build this file into every program
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,

    /// Write every run, and every function of it, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write every run as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Write a page of charts and tables
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Show the change from this earlier JSON or CSV, and fail if a run takes more cycles
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// By how much a run's cycles may rise [default: 0]
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = percentage)]
    tolerance: Option<f64>,

    /// Run nothing: the files are the JSON of earlier benchmarks or shards, to be reported as one
    #[arg(long, requires = "files", conflicts_with_all = ["allocators", "spills", "register_counts", "with", "shard"])]
    merge: bool,

    /// How many runs go on at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Do only part K of N, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,

    /// Every program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,

    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
}

/// The alias keeps clap from taking the flag for one that is repeated.
type List<T> = Vec<T>;

/// Splits at commas, but not at those within a formula's brackets.
fn list<T>(text: &str, items: impl Fn(&str) -> Result<Vec<T>, String>) -> Result<List<T>, String> {
    let mut depth = 0;
    let words = text.split(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    });
    words.map(str::trim).try_fold(Vec::new(), |before, word| Ok(before.into_iter().chain(items(word)?).collect()))
}

fn allocators(text: &str) -> Result<List<Allocator>, String> {
    list(text, |word| Ok(if word == "all" { Allocator::ALL.to_vec() } else { vec![word.parse()?] }))
}

fn spills(text: &str) -> Result<List<Spill>, String> {
    list(text, |word| Ok(if word == "all" { Spill::ALL.to_vec() } else { vec![word.parse()?] }))
}

fn register_counts(text: &str) -> Result<List<u32>, String> {
    list(text, |word| match values::register_count(word)? {
        ..FEWEST_REGISTERS => Err(format!("allocation needs at least {FEWEST_REGISTERS} registers")),
        count => Ok(vec![count]),
    })
}

fn percentage(text: &str) -> Result<f64, &'static str> {
    text.trim_end_matches('%').parse().ok().filter(|&percent| percent >= 0.0).ok_or("expected a number from 0")
}

impl Arguments {
    pub fn execute(self, options: Options) -> Status {
        let inputs = [&self.files[..], &self.with].concat();
        let json = Output::optional(&self.json, Kind::Json, &inputs)?;
        let csv = Output::optional(&self.csv, Kind::Csv("program"), &inputs)?;
        let html = Output::optional(&self.html, Kind::Markup, &inputs)?;
        let baseline = self.baseline.as_ref().map(BenchResults::read).transpose()?;
        let results = match self.merge {
            true => BenchResults::merge(self.files.iter().map(BenchResults::read).collect::<Result<Vec<_>, _>>()?)?,
            false => self.measure(options)?,
        };
        let comparison = baseline.map(|baseline| results.compare(&baseline, self.tolerance.unwrap_or(0.0))).transpose();
        let compared = comparison.as_ref().ok().and_then(Option::as_ref);

        results.notes.iter().for_each(|note| terminal::tell(&format!("note: {note}\n")));
        let text = results.to_string() + &compared.map_or_else(String::new, |comparison| format!("\n{comparison}"));
        if [&json, &csv, &html].into_iter().flatten().any(Output::is_standard) {
            terminal::tell(&text)
        } else {
            terminal::print(&text)?
        }
        json.iter().try_for_each(|file| file.save(results.to_json().as_bytes()))?;
        csv.iter().try_for_each(|file| file.save(results.to_csv().as_bytes()))?;
        html.iter().try_for_each(|file| file.save(results.to_html(compared).as_bytes()))?;
        let has_passed = results.failures.is_empty() && comparison?.is_none_or(|it| it.regressions() == 0);
        Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn measure(&self, options: Options) -> Result<BenchResults, Error> {
        let mut asked = BenchOptions::default();
        asked.options = options;
        asked.allocators = self.allocators.clone().unwrap_or_default();
        asked.spills = self.spills.clone().unwrap_or_default();
        asked.regs = self.register_counts.clone().unwrap_or_default();
        asked.with = self.with.clone();
        asked.arguments = self.arguments.clone();
        asked.jobs = self.jobs.map(NonZeroUsize::get);
        asked.shard = self.shard;
        let progress = terminal::progress(1);
        let results = bench_with_progress(&self.files, &asked, &|runs| {
            progress.set_length(runs as u64);
            progress.inc(1);
        });
        progress.finish_and_clear();
        results
    }
}
