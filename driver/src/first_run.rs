//! The run that some allocation options make before the real build. It changes no file and prints nothing.
//!
//! `--spill profile` counts edges, just as `--write-profile` does. `--allocator exact` and `bench --bound` must know
//! exactly how often each block of machine code ran, which no profile of three-address code tells, so they count those.

use std::io::{self, Read};
use std::sync::Arc;

use mipskit_assembler::{Image, MarkKind};
use mipskit_compiler::options::{Backend, Options};
use mipskit_compiler::regalloc::{self, Spill};
use mipskit_compiler::{mips, tac};
use mipskit_machine::{Checks, Config, Host, Limits, Session, Streams};

use crate::Build;

/// A first run stops here, so that a program which never ends can still be built.
const MAX_INSTRUCTIONS: u64 = 20_000_000_000;

/// What a first run has counted. A build makes each kind of run only once.
#[derive(Default)]
pub(crate) struct Counts {
    edges: Option<Arc<str>>,
    blocks: Option<Arc<[u64]>>,
}

/// Returns the profile that a program has left in its memory, or `None` if it has overwritten its counts.
pub fn edge_profile(image: &Image, session: &Session) -> Option<String> {
    let symbol = image.symbol(tac::profile::TABLE)?;
    let mut table = vec![0; symbol.size as usize];
    session.memory().read(symbol.address, &mut table).ok()?;
    tac::profile::text(&table)
}

impl Build<'_> {
    /// Returns the options, with the counts of a first run if they ask for one.
    pub(crate) fn final_options(&mut self) -> Option<Options> {
        let mut options = self.options();
        let earlier = self.diagnostics.len();
        // A program has one table of counts, and `--write-profile` needs it.
        let may_count_edges = options.backend == Backend::Registers && !options.counts_edges;
        if matches!(options.allocation.spill, Spill::Profile) && may_count_edges && self.counts.edges.is_none() {
            self.counts.edges = Some(self.count_edges(&options)?.into());
        }
        if options.allocation.wants_block_counts() && self.counts.blocks.is_none() {
            self.counts.blocks = Some(self.count_blocks(&options)?.into());
        }
        // The real build will warn of the same things.
        self.diagnostics.truncate(earlier);
        (options.spill_profile, options.allocation.block_counts) =
            (self.counts.edges.clone(), self.counts.blocks.clone());
        Some(options)
    }

    /// Runs the program with counters, and returns its edge profile. The profile is empty if the program cannot be run
    /// or overwrites its counts.
    fn count_edges(&mut self, options: &Options) -> Option<String> {
        let counting = match self.optimised {
            Some(program) => mips::with_counters(program),
            None => mips::with_counters(&self.optimise()?),
        };
        // Any allocation will do for counting, and the default one is the quickest.
        let plain = Options { allocation: regalloc::Options::default(), ..options.clone() };
        let compiled = self.with_compiler(&plain, |compiler| compiler.generate(&counting))?;
        let image = self.link(Some(&compiled.text))?;
        let profile = self.dry_run(|config, host| {
            let mut session = Session::start(&image, &config, host).ok()?;
            session.run_to_end(host);
            edge_profile(&image, &session)
        });
        Some(profile.unwrap_or_default())
    }

    fn count_blocks(&mut self, options: &Options) -> Option<Vec<u64>> {
        // These passes would copy a block's mark, or let a jump pass it by.
        let mut plain = options.clone();
        plain.disabled_passes.extend(["tail-duplication", "schedule", "delay-slots"].map(String::from));
        let compiled = self.compile_with(&plain)?;
        let image = self.link(Some(&compiled.text))?;
        let profile = self
            .dry_run(|config, host| mipskit_machine::run(&image, &Config { profile: true, ..config }, host).profile);
        let mut counts = Vec::new();
        for mark in image.marks() {
            if let MarkKind::Block(block) = mark.kind {
                counts.resize(counts.len().max(block as usize + 1), 0);
                counts[block as usize] = profile.as_ref().map_or(0, |profile| profile.at(mark.address).instructions);
            }
        }
        Some(counts)
    }

    /// Gives `run` the configuration and the host of a first run. A program with no `main` is not run.
    fn dry_run<T>(&mut self, run: impl FnOnce(Config, &mut dyn Host) -> Option<T>) -> Option<T> {
        let machine = &self.settings.machine;
        let limits = Limits { instructions: machine.limits.instructions.or(Some(MAX_INSTRUCTIONS)), ..machine.limits };
        let config = Config { is_dry_run: true, checks: Checks::OFF, limits, ..machine.clone() };
        let mut nothing = io::empty();
        let input: &mut dyn Read = match &mut self.profile_input {
            Some(input) => input,
            None => &mut nothing,
        };
        let host = &mut Streams { input, output: &mut io::sink(), errors: &mut io::sink(), diagnose: &mut drop };
        self.called.is_empty().then(|| run(config, host)).flatten()
    }
}
