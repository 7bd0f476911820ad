//! Runs the parts of a case, within limits that hold for all of them together.

use mipskit_assembler::Image;
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::{ProgramFiles, Run, Source, capture};
use mipskit_isa::Reg;
use mipskit_machine::{CallSetup, Config, Host, Limits, Outcome, Picture, Report, Session};

use super::program::{Part, Program};
use crate::call::{Call, Plan};
use crate::case::Case;

/// The outcome of one part.
pub struct Finished {
    pub run: Run,
    pub seen: Observations,
}

/// What was seen in the machine after a run.
#[derive(Default)]
pub struct Observations {
    /// A message for each result, register or label that is not as expected.
    pub wrong: Vec<String>,
    /// The program exited during a call, or inside the submission that the case's `main` had called.
    pub exited_early: bool,
    /// The error that names a function without its `jr $ra`, if there is one.
    pub missing_return: Option<Diagnostic>,
    /// The program ran past its last instruction.
    pub has_left_the_code: bool,
    pub screen: Option<Picture>,
}

impl Observations {
    /// Records the last observations, and ends the session. `functions` are the functions under test, which must
    /// return.
    fn finish(&mut self, session: Session, functions: &[u32]) -> Report {
        let pc = session.cpu().pc;
        let is_just_outside =
            session.image().code_at(pc).is_none() && session.image().code_at(pc.wrapping_sub(4)).is_some();
        self.has_left_the_code =
            session.has_run_off_the_end() || is_just_outside && session.report().outcome == Outcome::Fault;
        let active = session.guest().calls.activations().map(|it| it.callee).find(|callee| functions.contains(callee));
        if let Some(function) = active.filter(|_| self.has_left_the_code && self.missing_return.is_none()) {
            let name = session.image().describe(function);
            let error = Diagnostic::error(format!("`{name}` runs past the last instruction without a `jr $ra`"));
            let last_line = session.image().location(pc.wrapping_sub(4)).map(|location| location.excerpt());
            let error = last_line.into_iter().fold(error, Diagnostic::at);
            self.missing_return = Some(error.help("a function goes back to its caller only by `jr $ra`"));
        }
        let run = session.finish();
        self.screen = run.screen;
        run.report
    }
}

pub struct Runner<'a> {
    pub case: &'a Case,
    pub sources: &'a [Source],
    pub config: Config,
    pub input: &'a [u8],
    /// The functions that this case or the other cases of its assignment call.
    pub entries: Vec<String>,
}

impl Runner<'_> {
    /// Runs every part. Each first gets an equal share of the limits, and one that needs more then runs again with all
    /// that the others have left. So an endless call cannot starve the calls after it.
    pub fn run_all(&self, parts: &[Part]) -> Vec<Finished> {
        let (whole, count) = (self.config.limits, parts.len() as u64);
        let (instructions, output) = (whole.instructions.map(|it| it / count), whole.output.map(|it| it / count));
        let share = Limits { instructions, output, ..whole };
        let mut finished: Vec<_> = parts.iter().map(|part| self.run(part, share)).collect();
        let is_limited = |it: &Finished| it.run.report.outcome == Outcome::Limit;
        let mut left = finished.iter().filter(|it| !is_limited(it)).fold(whole, after);
        for (part, first) in parts.iter().zip(&mut finished).filter(|(_, first)| is_limited(first)) {
            let has_more_instructions =
                left.instructions > instructions && Some(first.run.report.instructions) >= instructions;
            if has_more_instructions || left.output > output && Some(printed(first)) >= output {
                *first = self.run(part, left);
                left = after(left, first);
            }
        }
        finished
    }

    fn run(&self, part: &Part, limits: Limits) -> Finished {
        let (config, mut seen) = (Config { limits, ..self.config.clone() }, Observations::default());
        let run = capture(&ProgramFiles(self.sources), self.input, |host| {
            let attempt = match (&*part.built, part.call) {
                (Ok(program), Some(call)) => self.call(call, program, &config, host, &mut seen),
                (Ok(program), None) => self.main(program, &config, host, &mut seen),
                (Err(errors), _) => {
                    errors.iter().for_each(|error| host.diagnose(error.clone()));
                    Ok(Report::of_errors(errors))
                }
            };
            attempt.unwrap_or_else(|cause| {
                seen.wrong.push(cause);
                Report::of_errors(&[])
            })
        });
        if let Some(diagnostic) = &mut seen.missing_return {
            diagnostic.load_lines(&ProgramFiles(self.sources));
        }
        Finished { run, seen }
    }

    fn call(
        &self,
        call: &Call,
        Program { image, prototypes, .. }: &Program,
        config: &Config,
        host: &mut dyn Host,
        seen: &mut Observations,
    ) -> Result<Report, String> {
        let prototype = prototypes.iter().find(|(name, _)| *name == call.function).map(|(_, prototype)| prototype);
        let mut plan = Plan::new(call, prototype, image, &config.convention)?;
        plan.setup.entries = addresses(image, &self.entries);
        let mut session = match Session::start_call(image, config, host, &plan.setup) {
            Ok(session) => session,
            Err(run) => return Ok(run.report),
        };
        plan.changes.apply(&mut session)?;
        let stack_pointer = session.cpu().get(Reg::SP);
        session.run_to_end(host);
        let has_returned = session.has_returned();
        seen.wrong = if has_returned { plan.check(&session, stack_pointer) } else { call.state.check(&session) };
        seen.exited_early = !has_returned && session.report().outcome == Outcome::Exit;
        seen.missing_return = session.missing_return();
        Ok(seen.finish(session, &[plan.setup.function]))
    }

    fn main(
        &self,
        program: &Program,
        config: &Config,
        host: &mut dyn Host,
        seen: &mut Observations,
    ) -> Result<Report, String> {
        let (state, mut setup) = (&self.case.expectations.state, CallSetup::default());
        let changes = state.changes(&program.image, &mut setup)?;
        if !setup.placed.is_empty() {
            return Err("before `main`, a string or an array can be set only at a label".into());
        }
        let mut session = match Session::start(&program.image, config, host) {
            Ok(session) => session,
            Err(run) => return Ok(run.report),
        };
        if !state.is_empty() {
            session.run_to_main();
            changes.apply(&mut session)?;
        }
        session.run_to_end(host);
        seen.wrong = state.check(&session);
        let driver = program.joined.as_ref().filter(|joined| joined.case_starts);
        let entries = driver.map(|joined| addresses(&program.image, &joined.used)).unwrap_or_default();
        let is_inside = session.guest().calls.activations().any(|it| entries.contains(&it.callee));
        seen.exited_early = is_inside && session.report().outcome == Outcome::Exit;
        let known = [&entries[..], &addresses(&program.image, &self.entries)].concat();
        seen.missing_return = entries.iter().find_map(|&function| session.missing_return_in(function, &known));
        Ok(seen.finish(session, &entries))
    }
}

/// Returns the address of each of `names` that the program has.
pub fn addresses(image: &Image, names: &[String]) -> Vec<u32> {
    names.iter().filter_map(|name| image.symbol(name)).map(|symbol| symbol.address).collect()
}

fn printed(finished: &Finished) -> u64 {
    (finished.run.stdout.len() + finished.run.stderr.len()) as u64
}

/// Returns what is left of `limits` after a run.
fn after(limits: Limits, finished: &Finished) -> Limits {
    Limits {
        instructions: limits.instructions.map(|it| it.saturating_sub(finished.run.report.instructions)),
        output: limits.output.map(|it| it.saturating_sub(printed(finished))),
        ..limits
    }
}
