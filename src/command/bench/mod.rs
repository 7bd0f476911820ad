//! `mipskit bench` compares allocators, spill heuristics and compilers. The crate `mipskit-bench` does the work.

mod lists;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Args;
use mipskit_bench::{BenchOptions, BenchResults, bench_with_progress};
use mipskit_compiler::regalloc::{Allocator, Spill};
use mipskit_driver::flags::{BuildFlags, RunFlags};
use mipskit_driver::values::{self, OrExec};
use mipskit_driver::{Error, Options, Shard};

use super::Status;
use super::output::{Kind, Output};
use crate::terminal;
use lists::List;

// The flags that `bench` and `tune` share.
#[derive(Args)]
pub struct Programs {
    /// Source files, each a program; folders; or names of built-in programs [default: all that are built in]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// A folder whose files are all one program, even if `main` is not among them
    #[arg(long = "program", value_name = "DIR")]
    whole_folders: Vec<PathBuf>,

    /// Build this file into every program
    #[arg(long, value_name = "FILE")]
    with: Vec<PathBuf>,

    /// Numbers of integer registers, from 4, or ranges such as 4-8; `all` is 25 [default: 6,8,16]
    #[arg(long = "regs", value_name = "LIST", value_parser = lists::register_counts)]
    register_counts: Option<List<u32>>,

    /// How many runs go on at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Every program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<String>,
}

impl Programs {
    pub fn inputs(&self) -> Vec<PathBuf> {
        [&self.files[..], &self.with].concat()
    }

    pub fn options(&self, shared: Options) -> BenchOptions {
        let mut request = BenchOptions::default();
        request.options = shared;
        request.regs = self.register_counts.clone().unwrap_or_default();
        request.whole_folders = self.whole_folders.clone();
        request.with = self.with.clone();
        request.arguments = self.arguments.clone();
        request.jobs = self.jobs.map(NonZeroUsize::get);
        request
    }
}

/// The flags that say what to run, which `--merge` has no use for.
const RUNNING: [&str; 12] = [
    "allocators",
    "bound",
    "compilers",
    "cpus",
    "float_register_counts",
    "register_counts",
    "shard",
    "spills",
    "times",
    "train",
    "whole_folders",
    "with",
];

/// Compare allocators, spill heuristics and compilers by cycles
///
/// Every program is allocated in every way asked for, proved right by the symbolic checker, run, and compared with its
/// right answer: NAME.out beside it, or else what it prints with `spill-all`. NAME.in is its input.
#[derive(Args)]
#[command(after_help = "Examples:
  mipskit bench --html heuristics.html
  mipskit bench --allocator 'all,exact,exec:python3 examples/allocator.py' --regs 4-8,all --bound
  mipskit bench prog.c --spill 'cost-degree,optimal,formula:cost/length' --json now.json --baseline before.json")]
pub struct Arguments {
    #[command(flatten)]
    programs: Programs,

    /// Any of split, chaitin, briggs, linear-scan and spill-all, or `all` of those; exact; exec:COMMAND
    /// [default: split,briggs]
    #[arg(long = "allocator", value_name = "LIST", value_parser = lists::allocators)]
    allocators: Option<List<OrExec<Allocator>>>,

    /// Any heuristics that `run` takes, or `all` [default: each allocator's own; with no --allocator, all but optimal]
    #[arg(long = "spill", value_name = "LIST", value_parser = lists::spills)]
    spills: Option<List<OrExec<Spill>>>,

    /// Another compiler to compare with. Besides {input} and {output}, its command may have {fixed} for the -ffixed-REG
    /// flags that hold gcc to K registers, {regs} and {float_regs} for the numbers, and {flags} for -D, -U and -I
    #[arg(long = "compiler", value_name = "NAME=COMMAND")]
    compilers: Vec<String>,

    /// How long that compiler may take over one file [default: 20]
    #[arg(long, value_name = "SECONDS", requires = "compilers", value_parser = values::seconds)]
    compiler_timeout: Option<Duration>,

    /// Numbers of floating-point registers, from 4, or ranges; `all` is 16 [default: all]
    #[arg(long = "float-regs", value_name = "LIST", value_parser = lists::float_register_counts)]
    float_register_counts: Option<List<u32>>,

    /// The CPUs to count cycles on and to schedule for: names of presets, or TOML files [default: classic]
    #[arg(long = "cpu", value_name = "LIST", value_parser = lists::cpus)]
    cpus: Option<List<PathBuf>>,

    /// The input on which `--spill profile` trains, for a program with no NAME.train.in [default: the measured one]
    #[arg(long, value_name = "FILE")]
    train: Option<PathBuf>,

    /// Work out how few spill loads and stores any allocation could execute
    #[arg(long)]
    bound: bool,

    /// Write every run, and every function of it, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write every run as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Write a page of charts and tables
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Write the seconds that each allocation took as CSV; unlike all else, they vary from run to run
    #[arg(long, value_name = "FILE")]
    times: Option<PathBuf>,

    /// Show the change from this earlier JSON or CSV, and fail if a run takes more cycles
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,

    /// By how much a run's cycles may rise [default: 0]
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = values::percentage)]
    tolerance: Option<f64>,

    /// Compare with the baseline even if its flags, sources or CPU differ
    #[arg(long, requires = "baseline")]
    allow_unlike: bool,

    /// Do not run anything; join the JSON of earlier benchmarks or shards, which are given as the files
    #[arg(long, requires = "files", conflicts_with_all = RUNNING)]
    merge: bool,

    /// Do only part K of N, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,

    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    run: RunFlags,
}

impl Arguments {
    pub fn execute(self, options: Options) -> Status {
        let inputs = self.programs.inputs();
        let json = Output::optional(&self.json, Kind::Json, &inputs)?;
        let csv = Output::optional(&self.csv, Kind::Csv("program"), &inputs)?;
        let html = Output::optional(&self.html, Kind::Markup, &inputs)?;
        let times = Output::optional(&self.times, Kind::Csv("program"), &inputs)?;
        let baseline = self.baseline.as_ref().map(BenchResults::read).transpose()?;
        let results = match self.merge {
            true => BenchResults::merge(inputs.iter().map(BenchResults::read).collect::<Result<Vec<_>, _>>()?)?,
            false => self.measure(options)?,
        };
        let compare = if self.allow_unlike { BenchResults::compare_unlike } else { BenchResults::compare };
        let comparison =
            baseline.map(|baseline| compare(&results, &baseline, self.tolerance.unwrap_or(0.0))).transpose();
        let compared = comparison.as_ref().ok().and_then(Option::as_ref);

        results.notes.iter().for_each(|note| terminal::tell(&format!("note: {note}\n")));
        let text = results.to_string() + &compared.map_or_else(String::new, |comparison| format!("\n{comparison}"));
        if [&json, &csv, &html, &times].into_iter().flatten().any(Output::is_standard) {
            terminal::tell(&text)
        } else {
            terminal::print(&text)?
        }
        json.iter().try_for_each(|file| file.save(results.to_json().as_bytes()))?;
        csv.iter().try_for_each(|file| file.save(results.to_csv().as_bytes()))?;
        html.iter().try_for_each(|file| file.save(results.to_html(compared).as_bytes()))?;
        times.iter().try_for_each(|file| file.save(results.times_to_csv().as_bytes()))?;
        let has_passed = comparison?.is_none_or(|it| it.regressions() == 0) && results.failures.is_empty();
        Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn measure(&self, options: Options) -> Result<BenchResults, Error> {
        let mut request = self.programs.options(options);
        (request.allocators, request.allocator_commands) = lists::separate(&self.allocators);
        (request.spills, request.spill_commands) = lists::separate(&self.spills);
        request.compilers = self.compilers.clone();
        request.compiler_timeout = self.compiler_timeout.unwrap_or(request.compiler_timeout);
        request.float_regs = self.float_register_counts.clone().unwrap_or_default();
        request.cpus = self.cpus.clone().unwrap_or_default();
        request.training_input = self.train.clone();
        (request.bound, request.is_timed, request.shard) = (self.bound, self.times.is_some(), self.shard);
        let progress = terminal::progress(1);
        let results = bench_with_progress(&self.programs.files, &request, &|steps| {
            progress.set_length(steps as u64);
            progress.inc(1);
        });
        progress.finish_and_clear();
        results
    }
}
