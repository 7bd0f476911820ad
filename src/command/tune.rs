//! `mipskit tune` searches for a spill formula. The crate `mipskit-bench` does the work.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use mipskit_bench::{TuneOptions, tune};
use mipskit_compiler::regalloc::Allocator;
use mipskit_driver::Options;
use mipskit_driver::flags::{BuildFlags, MachineFlags, RunFlags};

use super::Status;
use super::bench::Programs;
use super::output::{Kind, Output};
use crate::terminal;

/// Search for a spill formula, and measure its gain on programs that the search never saw
///
/// A third of the programs, picked by the seed, are held out. The same flags always give the same formula.
#[derive(Args)]
#[command(after_help = "Examples:
  mipskit tune --allocator briggs --regs 6,8 --budget 100
  mipskit tune kernels/ --seed 7 --json best.json")]
pub struct Arguments {
    #[command(flatten)]
    programs: Programs,

    /// The allocator to tune for: split, chaitin, briggs or linear-scan
    #[arg(id = "tuned", long = "allocator", value_name = "ALLOCATOR", default_value = "split")]
    allocator: Allocator,

    /// How many formulas to try
    #[arg(long, value_name = "N", default_value = "40")]
    budget: NonZeroUsize,

    /// Decides which programs are held out, and which formulas are tried
    #[arg(long, value_name = "N", default_value = "1")]
    seed: u64,

    /// Write the best formula and its gains as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    #[command(flatten)]
    build: BuildFlags,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    run: RunFlags,
}

impl Arguments {
    pub fn execute(self, options: Options) -> Status {
        let json = Output::optional(&self.json, Kind::Json, &self.programs.inputs())?;
        let Self { allocator, budget, seed, .. } = self;
        let request = TuneOptions { bench: self.programs.options(options), allocator, budget: budget.get(), seed };
        let progress = terminal::progress(budget.get());
        let tuned = tune(&self.programs.files, &request, &|| progress.inc(1));
        progress.finish_and_clear();
        let tuned = tuned?;
        match json.as_ref().is_some_and(Output::is_standard) {
            true => terminal::tell(&tuned.to_string()),
            false => terminal::print(&tuned.to_string())?,
        }
        json.iter().try_for_each(|file| file.save(tuned.to_json().as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}
