//! Runs the jobs of a benchmark in parallel, and gathers their results.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use mipskit_driver::{Error, in_parallel};

use crate::conditions::Conditions;
use crate::options::{Entrant, Registers};
use crate::programs::{self, Program};
use crate::subject::{Failure, Subject, Success};
use crate::{BenchFailure, BenchOptions, BenchResults, Setup};

/// Compares allocators, spill heuristics and compilers, as `mipskit bench` does. Each of `programs` is a source file, a
/// folder, or the name of a built-in program. An empty list means every built-in program.
///
/// A program that does not build, or is wrong however it is allocated, is an error. A run that differs from the right
/// answer is among the [`failures`](BenchResults::failures).
pub fn bench(
    programs: impl IntoIterator<Item = impl AsRef<Path>>,
    options: &BenchOptions,
) -> Result<BenchResults, Error> {
    let paths: Vec<_> = programs.into_iter().map(|path| path.as_ref().to_owned()).collect();
    bench_with_progress(&paths, options, &|_| ())
}

/// Works like [`bench`], and calls `progress` after each step with the total number of steps.
pub fn bench_with_progress(
    paths: &[PathBuf],
    options: &BenchOptions,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<BenchResults, Error> {
    let ((entrants, notes), register_counts) = (options.entrants()?, options.register_counts()?);
    let (processors, programs) = (options.processors()?, programs::load(paths, options)?);
    // A shard has either all the contenders for a program on a machine or none, so that it can rank them by itself.
    let mut numbers = 0..;
    let mut work = Vec::new();
    for (program, processor) in programs.iter().flat_map(|program| processors.iter().map(move |it| (program, it))) {
        let taken =
            register_counts.iter().copied().filter(|_| numbers.next().is_some_and(|it| options.shard.takes(it)));
        work.extend(Some((program, processor, Vec::from_iter(taken))).filter(|(.., taken)| !taken.is_empty()));
    }
    let subjects =
        in_parallel(&work, options.jobs, |&(program, processor, _)| Subject::new(program, processor, options))?;
    let subjects = subjects.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut contests: Vec<(&Subject, Registers)> = Vec::new();
    for (subject, (.., taken)) in subjects.iter().zip(&work) {
        contests.extend(taken.iter().map(|&registers| (subject, registers)));
    }

    let steps = contests.len() * (entrants.len() + usize::from(options.bound));
    let bounds = in_parallel(&contests, options.jobs, |&(subject, registers)| {
        options.bound.then(|| subject.bound(registers).inspect(|_| progress(steps))).transpose()
    })?;
    let mut runs = Vec::new();
    for (&(subject, registers), bound) in contests.iter().zip(bounds) {
        let bound = bound?;
        runs.extend(entrants.iter().map(|entrant| Attempt { subject, entrant, registers, bound }));
    }
    let outcomes = in_parallel(&runs, options.jobs, |run| {
        let outcome = run.subject.attempt(run.entrant, run.registers);
        progress(steps);
        outcome
    })?;

    let conditions = Conditions::of(&programs, &processors, &entrants, options)?;
    let mut results = BenchResults::new(options.flags(), conditions, notes);
    gather(&runs, outcomes, &mut results);
    results.in_order().map_err(Error::new)
}

struct Attempt<'a> {
    subject: &'a Subject<'a>,
    entrant: &'a Entrant,
    registers: Registers,
    bound: Option<u64>,
}

fn gather(runs: &[Attempt], outcomes: Vec<Result<Success, Failure>>, results: &mut BenchResults) {
    let mut languages = BTreeMap::<String, BTreeSet<&str>>::new();
    for (run, outcome) in runs.iter().zip(&outcomes) {
        if !matches!(outcome, Err(Failure::Untranslated(_))) {
            languages.entry(run.entrant.names().0).or_default().insert(extension(run.subject.program));
        }
    }
    for (run, outcome) in runs.iter().zip(outcomes) {
        let setup @ Setup { allocator: name, .. } = &run.subject.setup(run.entrant, run.registers);
        let extension = extension(run.subject.program);
        if matches!(run.entrant, Entrant::Rival(rival) if !rival.heeds_registers()) {
            let note =
                format!("the command of `{name}` has no {{fixed}} or {{regs}}, so its code is the same for every K");
            results.notes.push(note);
        }
        match outcome {
            Ok(Success { mut row, functions, time }) => {
                row.spill_bound = run.bound.filter(|_| matches!(run.entrant, Entrant::Ours(_)));
                results.rows.push(row);
                results.functions.extend(functions);
                results.times.extend(time.map(|time| (setup.clone(), time)));
            }
            // A compiler for one language is not wrong for refusing every program in another.
            Err(Failure::Untranslated(_)) if languages.get(name).is_some_and(|known| !known.contains(extension)) => {
                results.notes.push(format!("skipped `{name}` on the .{extension} programs, none of which it compiles"));
            }
            Err(Failure::Untranslated(message) | Failure::Wrong(message)) => {
                results.failures.push(BenchFailure { setup: setup.clone(), message });
            }
        }
    }
}

fn extension(program: &Program) -> &str {
    program.sources[0].name.rsplit('.').next().unwrap_or_default()
}
