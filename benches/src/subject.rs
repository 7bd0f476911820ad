//! One program on one CPU, which is built in each way that is asked for, and then run, judged and measured.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use mipskit_assembler::Image;
use mipskit_compiler::regalloc::{self, Allocator, Spill};
use mipskit_compiler::{Compiled, tac};
use mipskit_conformance::output;
use mipskit_driver::{Build, Built, Error, Options, ProgramFiles, Run, Settings, capture};
use mipskit_machine::{Config, Limits, Outcome, Profile};

use crate::conditions::digest;
use crate::measure::Measurement;
use crate::options::{Entrant, Registers};
use crate::programs::Program;
use crate::rival::Rival;
use crate::{BenchOptions, FunctionRow, Row, Setup};

/// These limits apply unless the flags set their own, so that an endless program is an error and not a hang.
const MAX_INSTRUCTIONS: u64 = 5_000_000_000;
const MAX_OUTPUT: u64 = 64 << 20;

/// A run that gave the right answer.
pub struct Success {
    pub row: Row,
    pub functions: Vec<FunctionRow>,
    /// How long the allocator took, if that was asked for.
    pub time: Option<Duration>,
}

#[derive(Clone)]
pub enum Failure {
    /// Another compiler made no assembly of the program.
    Untranslated(String),
    Wrong(String),
}

type Verdict = Result<Measurement, Failure>;

/// A program that has been optimised once, so that only the back end is left to run.
pub struct Subject<'a> {
    pub program: &'a Program,
    cpu: &'a str,
    settings: Settings,
    optimised: tac::Program,
    /// The run of `spill-all`, which is too simple to be wrong in the ways that the other allocators could be.
    reference: Run,
    /// The verdicts so far, keyed by the hash of our assembly or by another compiler's command. The same code need not
    /// run twice.
    verdicts: Mutex<HashMap<String, Arc<OnceLock<Verdict>>>>,
}

impl<'a> Subject<'a> {
    pub fn new(
        program: &'a Program,
        (cpu, shared): &'a (String, Options),
        asked: &BenchOptions,
    ) -> Result<Self, Error> {
        let mut settings = shared.settings().clone();
        settings.machine = config(settings.machine, program, &asked.arguments);
        let mut build = Build::new(&program.sources, &settings);
        let optimised = build.optimise().ok_or_else(|| build.finish())?;
        // From here on, the symbolic checker proves each allocation.
        settings.compiler.verify = true;
        settings.compiler.allocation = regalloc::Options { is_timed: asked.is_timed, ..Default::default() };
        let plain = regalloc::Options { allocator: Allocator::SpillAll, ..Default::default() };
        let (image, _) = generate(program, &optimised, &settings, plain)?;
        let (reference, _) = run(program, &image, &settings.machine);
        let problem = ending_problem(&reference).or_else(|| {
            let expected =
                program.expected.as_ref().filter(|expected| !output::matches(expected, &reference.stdout))?;
            Some(output::difference(expected, &reference.stdout))
        });
        match problem {
            Some(problem) => Err(Error::new(format!("`{}` is wrong: {problem}", program.sources[0].name))),
            None => Ok(Self { program, cpu, settings, optimised, reference, verdicts: Mutex::default() }),
        }
    }

    pub fn setup(&self, entrant: &Entrant, registers: Registers) -> Setup {
        let ((allocator, spill), program) = (entrant.names(), self.program.name.clone());
        Setup { program, allocator, spill, regs: registers.integer, float_regs: registers.float, cpu: self.cpu.into() }
    }

    pub fn attempt(&self, entrant: &Entrant, registers: Registers) -> Result<Success, Failure> {
        let setup = self.setup(entrant, registers);
        match entrant {
            Entrant::Ours(choice) => {
                let choice =
                    regalloc::Options { is_timed: self.settings.compiler.allocation.is_timed, ..choice.clone() };
                let (image, compiled) = self.generate(choice, registers).map_err(|error| wrong(&error))?;
                let measurement = self.once(digest(compiled.text.as_bytes()), || self.judge(&image))?;
                let (row, functions) = measurement.rows(&setup, Some(&compiled.allocations));
                Ok(Success { row, functions, time: compiled.allocations.iter().map(|(_, outcome)| outcome.time).sum() })
            }
            Entrant::Rival(rival) => {
                let command = rival.command_for(registers);
                let (row, functions) =
                    self.once(command.clone(), || self.judge_rival(rival, &command))?.rows(&setup, None);
                Ok(Success { row, functions, time: None })
            }
        }
    }

    /// Returns the lower bound on the spill loads and stores of any allocation to these registers, on the program's
    /// input.
    pub fn bound(&self, registers: Registers) -> Result<u64, Error> {
        let (_, compiled) = self.generate(regalloc::Options { bound: true, ..Default::default() }, registers)?;
        Ok(compiled.allocations.iter().filter_map(|(_, outcome)| outcome.bound).sum())
    }

    fn generate(&self, choice: regalloc::Options, registers: Registers) -> Result<(Image, Compiled), Error> {
        let choice = regalloc::Options { regs: Some(registers.integer), float_regs: Some(registers.float), ..choice };
        generate(self.program, &self.optimised, &self.settings, choice)
    }

    fn once(&self, key: String, judge: impl FnOnce() -> Verdict) -> Verdict {
        let verdict = self.verdicts.lock().expect("no holder panics").entry(key).or_default().clone();
        verdict.get_or_init(judge).clone()
    }

    fn judge_rival(&self, rival: &Rival, command: &str) -> Verdict {
        let sources = rival.compile(self.program, command).map_err(Failure::Untranslated)?;
        let mut build = Build::new(&sources, &self.settings);
        let built = build.image().ok_or_else(|| wrong(&build.finish().into()))?;
        self.judge(&built.image)
    }

    fn judge(&self, image: &Image) -> Verdict {
        let (run, profile) = run(self.program, image, &self.settings.machine);
        let (report, right) = (&run.report, &self.reference);
        let problem = if let Some(problem) = ending_problem(&run) {
            problem
        } else if run.stdout != right.stdout {
            output::difference(&right.stdout, &run.stdout)
        } else if report.exit != right.report.exit {
            format!("it exits with {}, and should with {}", report.exit, right.report.exit)
        } else if !report.violations.is_empty() && right.report.violations.is_empty() {
            format!("it breaks a rule\n{}", run.messages.join("\n"))
        } else {
            return Ok(Measurement::of(image, report, &profile));
        };
        Err(Failure::Wrong(problem))
    }
}

fn wrong(error: &Error) -> Failure {
    Failure::Wrong(error.to_string())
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

fn generate(
    program: &Program,
    optimised: &tac::Program,
    shared: &Settings,
    choice: regalloc::Options,
) -> Result<(Image, Compiled), Error> {
    // Only `profile` uses the training input. `exact` and the bound are about the very run that is measured.
    let training_input = program.training_input.as_deref().filter(|_| matches!(choice.spill, Spill::Profile));
    let (mut settings, mut input) = (shared.clone(), training_input.unwrap_or(&program.input));
    settings.compiler.allocation = choice;
    let mut build = Build::new(&program.sources, &settings);
    build.optimised = Some(optimised);
    build.profile_input = Some(&mut input);
    let Built { image, compiled, .. } = build.image().ok_or_else(|| build.finish())?;
    Ok((image, compiled.expect("every program has a file for the compiler")))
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
