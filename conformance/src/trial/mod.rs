//! A *trial* takes one case with one set of flags from building to the verdict.
//!
//! A case has a *part* for each of its calls, and one for the run of `main` if it has that. Each part passes or fails
//! by itself, which gives partial credit. An expectation about all the parts together, such as a count, fails them all.

mod instructions;
mod judge;
mod picture;
mod printed;
mod program;
mod run;
mod subject;

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mipskit_assembler::SUBMITTED_MAIN;
use mipskit_driver::{ProgramFiles, Settings};
use mipskit_machine::{Config, Display, Outcome};

use self::judge::Judge;
use self::program::{Builder, Part};
use self::run::{Finished, Runner};
use self::subject::Sources;
pub use self::subject::{Subject, Submitted};
use crate::CaseResult;
use crate::call::Call;
use crate::case::{Case, Rules, read_text};
use crate::foreign::Breakdown;

/// A result keeps this many of the messages of its build and its runs.
const MAX_DIAGNOSTICS: usize = 20;

pub struct Trial<'a> {
    pub case: &'a Case,
    pub settings: &'a Settings,
    pub rules: &'a Rules,
    pub subject: Subject<'a>,
    /// No flag of the matrix was added, so the case's counts apply.
    pub is_plain: bool,
    pub bless: bool,
}

/// What a grader needs to know besides the result.
#[derive(Default)]
pub struct Verdict {
    /// The share of the case that passed, from 0 to 1.
    pub credit: f64,
    /// The program or the compiler had to be stopped.
    pub is_runaway: bool,
}

/// What is wrong with each part, and with the case as a whole.
#[derive(Default)]
struct Failures {
    parts: Vec<Vec<String>>,
    whole: Vec<String>,
}

impl Trial<'_> {
    /// Runs the trial and fills in `result`. The messages of the build and the runs may name the cause of a failure, so
    /// they are added to its message.
    pub fn run(&self, result: &mut CaseResult) -> Verdict {
        let attempt = catch_unwind(AssertUnwindSafe(|| self.attempt(result)));
        let attempt = attempt.unwrap_or_else(|_| Err("mipskit itself failed here, which is a bug".to_owned().into()));
        let (failures, is_runaway) = match attempt {
            Ok(failures) => (failures, result.report.as_ref().is_some_and(|it| it.outcome == Outcome::Limit)),
            Err(Breakdown { cause, is_runaway }) => (Failures { parts: Vec::new(), whole: vec![cause] }, is_runaway),
        };
        let mut seen = HashSet::new();
        result.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        result.diagnostics.truncate(MAX_DIAGNOSTICS);
        let causes: Vec<_> = failures.parts.iter().flatten().chain(&failures.whole).cloned().collect();
        result.passed = causes.is_empty();
        if !result.passed {
            result.message = [&causes[..], &result.diagnostics].concat().join("\n").trim_end().to_owned();
        }
        let passed_parts = failures.parts.iter().filter(|part| part.is_empty()).count();
        let credit = match failures.whole.is_empty() {
            true if result.passed => 1.0,
            true => passed_parts as f64 / failures.parts.len() as f64,
            false => 0.0,
        };
        let titles = self.case.expectations.calls.iter().map(|call| call.text.clone());
        let titles = titles.chain(["the run of main".to_owned()]);
        result.parts = titles.zip(failures.parts.iter().map(Vec::is_empty)).collect();
        Verdict { credit, is_runaway: is_runaway && !result.passed }
    }

    fn attempt(&self, result: &mut CaseResult) -> Result<Failures, Breakdown> {
        let (case, expected) = (self.case, &self.case.expectations);
        let Sources::Program { sources, tested } = self.subject.sources(case)? else { return Ok(Failures::default()) };
        let submitted = if let Subject::Submission(submitted) = self.subject { Some(submitted) } else { None };
        let lists_instructions = self.rules.restricts_instructions();
        if lists_instructions && submitted.is_some_and(|submitted| submitted.is_compiled) {
            return Err("this case restricts the instructions, so the answer must be in assembly".to_owned().into());
        }
        let input = case.input.as_deref().map(read_text).transpose()?.unwrap_or_default();
        let (sources, tested, input, settings) = (&sources[..], &tested[..], &input[..], self.settings);
        let mut builder =
            Builder { case, sources, tested, settings, submitted, lists_instructions, input, warnings: Vec::new() };
        let parts = builder.parts(self.bless)?;
        result.diagnostics = builder.warnings;

        let called = expected.calls.iter().map(|call| call.function.clone());
        let called = called.chain([SUBMITTED_MAIN.to_owned()]);
        let entries = called.chain(submitted.iter().flat_map(|it| it.entries.iter().cloned())).collect();
        let runner = Runner { case, sources, config: self.config(result), input, entries };
        let mut finished = runner.run_all(&parts);
        let total = finished.iter().map(|it| it.run.report.clone()).reduce(|total, next| total.followed_by(next));
        let total = total.expect("a case has a part");
        (result.cycles, result.instructions) = (total.cycles, total.instructions);

        let file = result.name.clone();
        let judge = Judge {
            expected,
            file: &file,
            is_foreign: !matches!(self.subject, Subject::Itself),
            denies: self.settings.machine.deny,
            allows_limit: self.has_picture() && case.gives_flag("--max-instructions"),
        };
        let mut failures = Failures::default();
        let runs_main = parts.iter().any(|part| part.call.is_none());
        for (part, finished) in parts.iter().zip(&mut finished) {
            let mut causes = self.judge_part(part, finished, &judge, runs_main);
            if let (Ok(program), true) = (&*part.built, lists_instructions) {
                let joined = program.joined.iter().filter(|joined| joined.case_starts);
                let used = part.call.map_or_else(|| joined.flat_map(|it| it.used.clone()).collect(), |it| it.names());
                let used =
                    if matches!(self.subject, Subject::Itself | Subject::Submission(_)) { used } else { Vec::new() };
                let mut broken_rules = instructions::broken_rules(self.rules, program, &used, &runner.entries);
                causes.extend(broken_rules.first().map(|first| first.message.clone()));
                for broken_rule in broken_rules.iter_mut().take(MAX_DIAGNOSTICS) {
                    broken_rule.load_lines(&ProgramFiles(sources));
                    result.diagnostics.push(broken_rule.to_string());
                }
            }
            let mut messages = std::mem::take(&mut finished.run.messages);
            messages.retain(|message| !result.diagnostics.contains(message));
            if let Some(call) = part.call {
                causes.iter_mut().for_each(|cause| *cause = format!("{}: {cause}", call.text));
                messages
                    .extend((!messages.is_empty() && part.built.is_ok()).then(|| format!("in the call {}", call.text)));
            }
            result.diagnostics.extend(messages);
            failures.parts.push(causes);
        }
        if let Err(cause) = judge.expected_endings(finished.iter().map(|it| &it.run.report), &total) {
            failures = Failures { parts: Vec::new(), whole: vec![cause] };
        } else {
            // The picture to judge is the one that the last part left.
            if let Some((Some(screen), causes)) =
                finished.last().map(|it| &it.seen.screen).zip(failures.parts.last_mut())
                && self.has_picture()
                && causes.is_empty()
            {
                causes.extend(self.judge_picture(screen, result).err());
            }
            // If `main` runs, the `.out` file holds its output, and not the output of the calls.
            let printing = if runs_main { finished.len() - 1 } else { 0 };
            let judged = self.judge_output(
                &parts[printing..],
                &finished[printing..],
                &mut failures.parts[printing..],
                input,
                result,
            );
            failures.whole.extend(judged.err());
            let passed = finished.iter().zip(&failures.parts).filter(|(_, causes)| causes.is_empty());
            let counted = judge.counts(passed.map(|(it, _)| &it.run.report), failures.parts.iter().all(Vec::is_empty));
            failures.whole.extend(counted.err().filter(|_| self.is_plain));
        }
        result.report = Some(total);
        Ok(failures)
    }

    fn config(&self, result: &CaseResult) -> Config {
        let (machine, expected) = (&self.settings.machine, &self.case.expectations);
        // To reach a second expected ending, the run has to outlive the first.
        let deny = machine.deny && expected.endings.len() < 2;
        let arguments = [&result.name].into_iter().chain(&expected.arguments).map(|it| it.clone().into_bytes());
        let display = machine.display.or_else(|| self.has_picture().then(Display::default));
        Config { deny, display, arguments: arguments.collect(), ..machine.clone() }
    }

    /// Returns what is wrong with how one part ended, and with what it left in the machine.
    fn judge_part(&self, part: &Part, finished: &mut Finished, judge: &Judge, runs_main: bool) -> Vec<String> {
        let (Finished { run, seen }, exit) = (finished, self.case.expectations.exit);
        // A function may end the program only if the case says so, by giving the status.
        let needs_return =
            |call: &Call| runs_main || call.result.is_some() || call.arguments.iter().any(|it| it.after.is_some());
        let may_exit = exit.is_some() && !part.call.is_some_and(needs_return);
        let status = exit.filter(|_| part.call.is_none() || !runs_main).unwrap_or(0);
        let joined = part.built.as_ref().as_ref().ok().and_then(|program| program.joined.as_ref());
        let mut causes = match judge.ending(&run.report, status) {
            _ if seen.exited_early && !may_exit => vec!["the program exited, and the function never returned".into()],
            Err(cause) => vec![cause],
            Ok(()) if part.call.is_none() && joined.is_some_and(|it| it.case_starts && it.used.is_empty()) => {
                vec!["the submission defines nothing that this case uses".into()]
            }
            Ok(()) => std::mem::take(&mut seen.wrong),
        };
        if let Some(missing_return) = seen.missing_return.take().filter(|_| !causes.is_empty()) {
            if seen.has_left_the_code || seen.exited_early {
                // The machine's own message would advise the function to exit, so it is dropped.
                (causes, run.messages) = (Vec::new(), Vec::new());
            }
            // A function may run on into another on purpose, so the other causes are still shown.
            causes.push(missing_return.message.clone());
            run.messages.push(missing_return.to_string());
        }
        causes
    }
}
