//! Which allocators, heuristics and numbers of registers a benchmark tries, and on what terms.

use std::path::PathBuf;

use mipskit_compiler::options::Backend;
use mipskit_compiler::regalloc::{self, Allocator, Spill};
use mipskit_driver::{Error, Options, Shard};

const USUAL_REGS: [u32; 3] = [6, 8, 16];

type Pairing = (Allocator, Spill);

/// The flags of `mipskit bench`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BenchOptions {
    /// What all runs share, such as the CPU. The lists below take the place of `--allocator`, `--spill` and `--regs`.
    pub options: Options,
    /// None is `briggs`.
    pub allocators: Vec<Allocator>,
    /// [`Spill::custom`] makes one of your own. None is each allocator's own heuristic or, if no allocator is named
    /// either, every heuristic but `optimal`.
    pub spills: Vec<Spill>,
    /// The values of K. None is 6, 8 and 16.
    pub regs: Vec<u32>,
    /// Files to build into every program.
    pub with: Vec<PathBuf>,
    /// What every program finds in `argv` after its name.
    pub arguments: Vec<String>,
    /// How many runs go on at once. `None` is one for each processor.
    pub jobs: Option<usize>,
    pub shard: Shard,
}

impl Default for BenchOptions {
    fn default() -> Self {
        Self {
            options: Options::new(),
            allocators: Vec::new(),
            spills: Vec::new(),
            regs: Vec::new(),
            with: Vec::new(),
            arguments: Vec::new(),
            jobs: None,
            shard: Shard::WHOLE,
        }
    }
}

impl BenchOptions {
    pub(crate) fn register_counts(&self) -> Result<Vec<u32>, Error> {
        let mut counts = if self.regs.is_empty() { USUAL_REGS.to_vec() } else { self.regs.clone() };
        counts.sort();
        counts.dedup();
        regalloc::Options { regs: Some(counts[0]), ..Default::default() }.validate().map_err(Error::new)?;
        Ok(counts)
    }

    /// The pairings to try, and a note for each allocator that some were skipped for.
    pub(crate) fn pairings(&self) -> Result<(Vec<Pairing>, Vec<String>), Error> {
        if self.options.settings().compiler.backend != Backend::Registers {
            return Err(Error::new("the stack back ends allocate no registers, so there is nothing to compare"));
        }
        let allocators = if self.allocators.is_empty() { &[Allocator::Briggs][..] } else { &self.allocators };
        let is_usual = |spill: &&Spill| !matches!(spill, Spill::Default | Spill::Optimal);
        let spills = match (self.spills.is_empty(), self.allocators.is_empty()) {
            (true, true) => Spill::ALL.iter().filter(is_usual).cloned().collect(),
            (true, false) => vec![Spill::Default],
            (false, _) => self.spills.clone(),
        };
        let (mut pairings, mut notes) = (Vec::new(), Vec::new());
        for allocator in once_each(allocators) {
            let (taken, skipped): (Vec<_>, Vec<_>) = once_each(&spills).partition(|spill| allocator.takes(spill));
            pairings.extend(taken.into_iter().map(|spill| (*allocator, spill.clone())));
            if !skipped.is_empty() {
                let names = skipped.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
                notes.push(format!("skipped `{allocator}` with {names}: it has no use for a heuristic but `default`"));
            }
        }
        if pairings.is_empty() {
            Err(Error::new(format!("nothing to run: {}", notes[0])))
        } else {
            Ok((pairings, notes))
        }
    }
}

/// Leaves out what has the name of an earlier item.
fn once_each<T: ToString>(items: &[T]) -> impl Iterator<Item = &T> {
    let mut seen = std::collections::HashSet::new();
    items.iter().filter(move |item| seen.insert(item.to_string()))
}
