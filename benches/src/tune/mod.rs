//! `mipskit tune` searches for a good spill formula.
//!
//! It changes the best formula so far at random, in a few ways at a time, and keeps any change that is better. A search
//! will always find something that suits the programs that it is shown. So a third of the programs are *held out* of
//! the search, and only they say whether the gain is real.

mod genome;

use std::collections::BTreeSet;
use std::fmt;
use std::path::PathBuf;

use fastrand::Rng;
use mipskit_compiler::regalloc::{self, Allocator, Spill};
use mipskit_driver::{Error, in_parallel};
use serde::Serialize;

use crate::BenchOptions;
use crate::options::{Entrant, Registers};
use crate::programs;
use crate::statistics::{Difference, log_cycles, mean};
use crate::subject::{Failure, Subject};
use crate::table::counted;
use genome::Genome;

/// This many changes of one formula are tried before the best formula so far takes its place.
const MUTATIONS_PER_GENERATION: usize = 4;
/// One program in this many is held out of the search.
const HOLD_OUT_RATIO: usize = 3;

/// The flags of `mipskit tune`.
pub struct TuneOptions {
    /// The programs' files and arguments, the machines and the shared flags. Its contenders are not used.
    pub bench: BenchOptions,
    pub allocator: Allocator,
    /// The number of formulas to try.
    pub budget: usize,
    pub seed: u64,
}

/// The best formula that a search found. It displays as `mipskit tune` prints it.
#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    version: u32,
    pub formula: String,
    pub allocator: String,
    pub regs: Vec<u32>,
    pub flags: Vec<String>,
    pub seed: u64,
    pub tried: usize,
    pub training: Gain,
    /// The gain on the held-out programs, or `None` if there was only one program.
    pub held_out: Option<Gain>,
}

/// How many per cent fewer cycles the formula takes than the allocator's own heuristic, with the 95% interval.
#[derive(Clone, Debug, Serialize)]
pub struct Gain {
    pub programs: Vec<String>,
    pub gain: f64,
    pub low: f64,
    pub high: f64,
}

/// Runs the search, and calls `progress` after each formula.
pub fn tune(paths: &[PathBuf], options: &TuneOptions, progress: &dyn Fn()) -> Result<Tuned, Error> {
    let (asked, allocator) = (&options.bench, options.allocator);
    if !allocator.takes(&Spill::Cost) {
        return Err(Error::new(format!("`{allocator}` takes no spill formula, so there is nothing to tune")));
    }
    asked.entrants()?;
    let (registers, processors) = (asked.register_counts()?, asked.processors()?);
    let programs = programs::load(paths, asked)?;
    let programs: Vec<_> = programs.iter().collect();
    let subjects = in_parallel(&programs, asked.jobs, |&program| Subject::new(program, &processors[0], asked))?;
    let mut subjects = subjects.into_iter().collect::<Result<Vec<_>, _>>()?;

    let mut random = Rng::with_seed(options.seed);
    subjects.sort_by_cached_key(|_| random.u64(..));
    let (held_out, training) = subjects.split_at((subjects.len() + 1) / HOLD_OUT_RATIO);
    let [held_out, training] =
        [held_out, training].map(|subjects| Trial { subjects, allocator, registers: &registers, jobs: asked.jobs });
    let formula = search(&training, options.budget, &mut random, progress)?.to_string();
    Ok(Tuned {
        version: 1,
        allocator: allocator.to_string(),
        regs: Vec::from_iter(BTreeSet::from_iter(registers.iter().map(|registers| registers.integer))),
        flags: asked.flags(),
        seed: options.seed,
        tried: options.budget,
        training: training.gain(&formula)?,
        held_out: (!held_out.subjects.is_empty()).then(|| held_out.gain(&formula)).transpose()?,
        formula,
    })
}

fn search(trial: &Trial, budget: usize, random: &mut Rng, progress: &dyn Fn()) -> Result<Genome, Error> {
    let (mut tried, mut best, mut parent) =
        (BTreeSet::new(), (f64::INFINITY, Genome::STARTING_POINTS[0]), Genome::STARTING_POINTS[0]);
    for number in 0..budget {
        if number % MUTATIONS_PER_GENERATION == 0 {
            parent = best.1;
        }
        let mut genome = Genome::STARTING_POINTS.get(number).copied().unwrap_or(parent);
        while !tried.insert(genome) {
            genome = genome.mutated(random);
        }
        let score = mean(trial.scores(spill_by(&genome.to_string()))?.into_iter());
        if score < best.0 {
            best = (score, genome);
        }
        progress();
    }
    Ok(best.1)
}

fn spill_by(formula: &str) -> Spill {
    Spill::Formula(formula.parse().expect("every genome is a formula"))
}

/// A set of programs, and the settings to run them with.
struct Trial<'a> {
    subjects: &'a [Subject<'a>],
    allocator: Allocator,
    registers: &'a [Registers],
    jobs: Option<usize>,
}

impl Trial<'_> {
    /// Returns, for each program, the mean logarithm of its cycles.
    fn scores(&self, spill: Spill) -> Result<Vec<f64>, Error> {
        let entrant = Entrant::Ours(regalloc::Options { allocator: self.allocator, spill, ..Default::default() });
        let runs = self.subjects.iter().flat_map(|subject| self.registers.iter().map(move |&it| (subject, it)));
        let scores = in_parallel(&Vec::from_iter(runs), self.jobs, |&(subject, registers)| {
            subject.attempt(&entrant, registers).map(|success| log_cycles(success.row.cycles)).map_err(
                |(Failure::Wrong(cause) | Failure::Untranslated(cause))| {
                    Error::new(format!("`{}` is wrong: {cause}", subject.setup(&entrant, registers)))
                },
            )
        })?;
        let scores = scores.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(scores.chunks(self.registers.len()).map(|scores| mean(scores.iter().copied())).collect())
    }

    fn gain(&self, formula: &str) -> Result<Gain, Error> {
        let Difference { mean, low, high } =
            Difference::between(&self.scores(spill_by(formula))?, &self.scores(Spill::Default)?);
        let mut programs: Vec<_> = self.subjects.iter().map(|subject| subject.program.name.clone()).collect();
        programs.sort();
        Ok(Gain { programs, gain: 0.0 - mean, low: 0.0 - high, high: 0.0 - low })
    }
}

impl Tuned {
    /// Returns the text that `--json` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the result is plain data") + "\n"
    }
}

impl fmt::Display for Tuned {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { formula, allocator, seed, .. } = self;
        writeln!(f, "The best of {} for {allocator}, with seed {seed}:\n", counted(self.tried, "formula"))?;
        writeln!(f, "    --allocator {allocator} --spill 'formula:{formula}'\n")?;
        writeln!(f, "Its gain is the share of cycles that it saves against the allocator's own heuristic.")?;
        writeln!(f, "In the search: {}", self.training)?;
        let Some(held_out) = &self.held_out else {
            return writeln!(f, "One program leaves none to hold out, so this says nothing about any other program.");
        };
        writeln!(f, "Held out of the search: {held_out}")?;
        match held_out {
            Gain { programs, .. } if programs.len() == 1 => {
                writeln!(f, "One program is too few to say that a gain holds.")
            }
            Gain { low, .. } if *low > 0.0 => writeln!(f, "The gain holds on the programs that the search never saw."),
            _ => writeln!(f, "The programs that the search never saw show no clear gain."),
        }
    }
}

impl fmt::Display for Gain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { programs, gain, low, high } = self;
        write!(f, "{gain:+.2}% on {} (95% interval {low:+.2}% to {high:+.2}%)", counted(programs.len(), "program"))
    }
}
