//! The flags that say how cases are found, run and judged, which `test` and `grade` share.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use mipskit_conformance::{Compare, Mnemonics, TestOptions};
use mipskit_driver::values::seconds;
use mipskit_driver::{Options, Shard};

use super::Failure;

#[derive(Args)]
pub struct SuiteFlags {
    /// A command that compiles each case to assembly, such as your own compiler; it runs without a shell
    #[arg(long, value_name = "COMMAND {input} {output}")]
    pub compiler: Option<String>,

    /// How long that compiler may take over one case [default: 20; 10 in `grade`]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub compiler_timeout: Option<Duration>,

    /// Obey `#@ unchecked`, `#@ convention` and `#@ heap` in what that compiler writes
    #[arg(long, requires = "compiler")]
    trust_marks: bool,

    /// Which files in a folder are cases, such as '*.cl'
    #[arg(long, value_name = "GLOB")]
    pattern: Option<String>,

    /// Link this file with every case
    #[arg(long, value_name = "FILE")]
    pub with: Vec<PathBuf>,

    /// How much of the output must match: exact, trimmed or numbers [default: exact; trimmed in `grade`]
    #[arg(long, value_name = "HOW")]
    compare: Option<Compare>,

    /// Instructions that the code under test may not use, separated by commas; `pseudo` means every pseudo-instruction
    #[arg(long, value_name = "NAMES")]
    forbid: Vec<Mnemonics>,

    /// The only instructions that the code under test may use
    #[arg(long, value_name = "NAMES")]
    permit: Vec<Mnemonics>,

    /// How many jobs run at once [default: one for each processor]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,

    /// Run only part K of N, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1")]
    shard: Shard,
}

impl SuiteFlags {
    pub fn test_options(&self, options: Options) -> Result<TestOptions, Failure> {
        let mut request = TestOptions::default();
        request.options = options;
        request.compiler.clone_from(&self.compiler);
        request.compiler_timeout = self.compiler_timeout.unwrap_or(request.compiler_timeout);
        request.trust_marks = self.trust_marks;
        request.pattern.clone_from(&self.pattern);
        request.with.clone_from(&self.with);
        request.rules.compare = self.compare;
        request.rules.forbid = self.forbid.iter().cloned().collect();
        request.rules.permit = self.permit.iter().cloned().collect();
        request.jobs = self.jobs.map(NonZeroUsize::get);
        request.shard = self.shard;
        request.validate().map_err(Failure::of_arguments)?;
        Ok(request)
    }
}
