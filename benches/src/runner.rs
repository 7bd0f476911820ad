//! Builds, runs and judges every program in every way.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use mipskit_assembler::Image;
use mipskit_compiler::regalloc::{self, Allocator, Spill};
use mipskit_compiler::tac;
use mipskit_conformance::output;
use mipskit_driver::{Build, Built, Error, ProgramFiles, Run, Settings, capture, in_parallel};
use mipskit_machine::{Config, Limits, Outcome, Profile};

use crate::measure::Measurement;
use crate::programs::{self, Program};
use crate::{BenchFailure, BenchOptions, BenchResults, FunctionRow, Row, Setup};

/// Unless the flags set their own, so that an endless program is an error and not a hang.
const MAX_INSTRUCTIONS: u64 = 5_000_000_000;
const MAX_OUTPUT: u64 = 64 << 20;

/// Compares allocators and spill heuristics, as `mipskit bench` does. Each of `programs` is a source file, a folder of
/// them, or the name of a built-in program; none at all means every built-in program.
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

/// `progress` is called after each run, with how many there are in all.
pub fn bench_with_progress(
    paths: &[PathBuf],
    options: &BenchOptions,
    progress: &(dyn Fn(usize) + Sync),
) -> Result<BenchResults, Error> {
    let ((pairings, notes), register_counts) = (options.pairings()?, options.register_counts()?);
    let programs = programs::load(paths, &options.with)?;
    // A shard has all the pairings for a program and a K or none, so that it can rank them by itself.
    let mut cells = 0..;
    let mut is_taken = |_: &u32| cells.next().is_some_and(|cell| options.shard.takes(cell));
    let mut work: Vec<(&Program, Vec<u32>)> = programs
        .iter()
        .map(|program| (program, register_counts.iter().copied().filter(&mut is_taken).collect()))
        .collect();
    work.retain(|(_, register_counts)| !register_counts.is_empty());

    let subjects = in_parallel(&work, options.jobs, |(program, _)| Subject::new(program, options))?;
    let subjects = subjects.into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut runs = Vec::new();
    for (subject, (_, register_counts)) in subjects.iter().zip(&work) {
        runs.extend(register_counts.iter().flat_map(|&regs| pairings.iter().map(move |it| (subject, it, regs))));
    }
    let attempts = in_parallel(&runs, options.jobs, |&(subject, (allocator, spill), regs)| {
        let outcome = subject.attempt(*allocator, spill, regs);
        progress(runs.len());
        outcome
    })?;

    let flags = options.options.words().iter().map(|word| word.to_string_lossy().into_owned());
    let mut results = BenchResults::new(flags.collect(), notes);
    for outcome in attempts {
        match outcome {
            Ok((row, functions)) => {
                results.rows.push(row);
                results.functions.extend(functions);
            }
            Err(failure) => results.failures.push(failure),
        }
    }
    results.in_order().map_err(Error::new)
}

type Verdict = Result<Measurement, String>;

/// A program that has been optimised, so that only its allocation is left to vary.
struct Subject<'a> {
    program: &'a Program,
    settings: Settings,
    optimised: tac::Program,
    /// The run of `spill-all`, which is too plain to be wrong in the ways that the others could be.
    reference: Run,
    /// By assembly text. Heuristics often agree, and the same code need not run twice.
    verdicts: Mutex<HashMap<String, Arc<OnceLock<Verdict>>>>,
}

impl<'a> Subject<'a> {
    fn new(program: &'a Program, options: &BenchOptions) -> Result<Self, Error> {
        let mut settings = options.options.settings().clone();
        settings.machine = config(settings.machine, program, &options.arguments);
        let mut build = Build::new(&program.sources, &settings);
        let optimised = build.optimise().ok_or_else(|| build.finish())?;
        // From here on, the symbolic checker proves each allocation.
        settings.compiler.verify = true;
        let plain = allocated(&settings, Allocator::SpillAll, &Spill::Default, regalloc::MOST_REGISTERS);
        let (reference, _) = run(program, &generate(program, &optimised, &plain)?.image, &settings.machine);
        let problem = ending_problem(&reference).or_else(|| {
            let expected =
                program.expected.as_ref().filter(|expected| !output::matches(expected, &reference.stdout))?;
            Some(output::difference(expected, &reference.stdout))
        });
        match problem {
            Some(problem) => Err(Error::new(format!("`{}` is wrong: {problem}", program.sources[0].name))),
            None => Ok(Self { program, settings, optimised, reference, verdicts: Mutex::default() }),
        }
    }

    fn attempt(&self, allocator: Allocator, spill: &Spill, regs: u32) -> Result<(Row, Vec<FunctionRow>), BenchFailure> {
        let program = self.program.name.clone();
        let setup = Setup { program, allocator: allocator.to_string(), spill: spill.to_string(), regs };
        let fail = |message: String| BenchFailure { setup: setup.clone(), message };
        let built = generate(self.program, &self.optimised, &allocated(&self.settings, allocator, spill, regs));
        let Built { image, compiled } = built.map_err(|error| fail(error.to_string()))?;
        let compiled = compiled.expect("every program has a file for the compiler");
        let verdict = self.verdicts.lock().expect("no holder panics").entry(compiled.text).or_default().clone();
        match verdict.get_or_init(|| self.judge(&image)) {
            Ok(measurement) => Ok(measurement.rows(&setup, &compiled.allocations)),
            Err(message) => Err(fail(message.clone())),
        }
    }

    fn judge(&self, image: &Image) -> Verdict {
        let (run, profile) = run(self.program, image, &self.settings.machine);
        let (report, right) = (&run.report, &self.reference);
        if let Some(problem) = ending_problem(&run) {
            Err(problem)
        } else if run.stdout != right.stdout {
            Err(output::difference(&right.stdout, &run.stdout))
        } else if report.exit != right.report.exit {
            Err(format!("it exits with {}, and should with {}", report.exit, right.report.exit))
        } else if !report.violations.is_empty() && right.report.violations.is_empty() {
            Err(format!("it breaks a rule\n{}", run.messages.join("\n")))
        } else {
            Ok(Measurement::of(image, report, &profile))
        }
    }
}

fn config(given: Config, program: &Program, arguments: &[String]) -> Config {
    let arguments = [&program.sources[0].name].into_iter().chain(arguments).map(|word| word.as_bytes().to_vec());
    let limits = Limits {
        instructions: given.limits.instructions.or(Some(MAX_INSTRUCTIONS)),
        output: given.limits.output.or(Some(MAX_OUTPUT)),
        ..given.limits
    };
    Config { arguments: arguments.collect(), limits, profile: true, ..given }
}

fn allocated(common: &Settings, allocator: Allocator, spill: &Spill, regs: u32) -> Settings {
    let mut settings = common.clone();
    let allocation = &mut settings.compiler.allocation;
    (allocation.allocator, allocation.spill, allocation.regs) = (allocator, spill.clone(), Some(regs));
    settings
}

fn generate(program: &Program, optimised: &tac::Program, settings: &Settings) -> Result<Built, Error> {
    let mut input = &program.input[..];
    let mut build = Build::new(&program.sources, settings);
    build.optimised = Some(optimised);
    build.profile_input = Some(&mut input);
    build.image().ok_or_else(|| build.finish().into())
}

fn run(program: &Program, image: &Image, config: &Config) -> (Run, Profile) {
    let mut profile = None;
    let run = capture(&ProgramFiles(&program.sources), &program.input, |host| {
        let finished = mipskit_machine::run(image, config, host);
        profile = finished.profile;
        finished.report
    });
    (run, profile.unwrap_or_default())
}

fn ending_problem(run: &Run) -> Option<String> {
    (run.report.outcome != Outcome::Exit).then(|| format!("it does not run to its end\n{}", run.messages.join("\n")))
}
