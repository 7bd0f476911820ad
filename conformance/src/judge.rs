//! Whether a case's runs ended as its comments say.

use std::path::Path;

use mipskit_driver::Run;
use mipskit_machine::{Outcome, Report};

use crate::CaseResult;
use crate::expectation::{Ending, Expectations};

pub struct Judge<'a> {
    pub expected: &'a Expectations,
    pub file: &'a str,
    /// Someone else's compiler made the code, which then need not say what line of the case it came from.
    pub is_foreign: bool,
    pub denies: bool,
}

/// An error, fault or violation in a report.
struct Found<'a> {
    ending: Ending,
    file: &'a str,
    line: u32,
}

impl Judge<'_> {
    pub fn endings(&self, runs: &[Run]) -> Result<(), String> {
        let found: Vec<_> = runs.iter().flat_map(|run| found_in(&run.report)).collect();
        let last = &runs.last().expect("a case runs something").report;
        let is_limited = runs.iter().any(|run| run.report.outcome == Outcome::Limit);
        let stray = found.iter().find(|found| !self.allows(found));
        let happened = match stray.or(found.first()) {
            Some(Found { ending, line: 0, .. }) => ending.to_string(),
            Some(Found { ending, file, line }) => format!("{ending} at {file}:{line}"),
            None if is_limited => "a limit".to_owned(),
            None => format!("exit status {}", last.exit),
        };
        if let Some((ending, line)) =
            self.expected.endings.iter().find(|expected| !found.iter().any(|found| self.is(found, expected)))
        {
            return Err(format!("expected {ending} at line {line}, but got {happened}"));
        }
        if stray.is_some() {
            return Err(happened);
        }
        if is_limited {
            return Err("the run reached a limit".into());
        }
        let status = self.expected.exit.unwrap_or(0);
        if last.outcome == Outcome::Exit && last.exit != status {
            return Err(format!("expected exit status {status}, but got {}", last.exit));
        }
        Ok(())
    }

    fn is(&self, found: &Found, &(ending, line): &(Ending, u32)) -> bool {
        let is_in_case = Path::new(found.file) == Path::new(self.file);
        found.ending == ending && if is_in_case { found.line == line } else { self.is_foreign }
    }

    /// One error may bring others in its train, and a violation that is not denied is only a warning.
    fn allows(&self, found: &Found) -> bool {
        match found.ending {
            Ending::Error => self.expected.expects_error(),
            Ending::Violation(_) if !self.denies => true,
            _ => self.expected.endings.iter().any(|expected| self.is(found, expected)),
        }
    }
}

fn found_in(report: &Report) -> impl Iterator<Item = Found<'_>> {
    let errors = report.errors.iter().map(|it| (Ending::Error, &it.file, it.line));
    let violations = report.violations.iter().map(|it| (Ending::Violation(it.kind), &it.file, it.line));
    let fault = report.fault.iter().map(|it| (Ending::Fault(it.kind), &it.file, it.line));
    errors.chain(violations).chain(fault).map(|(ending, file, line)| Found { ending, file, line })
}

pub fn counts(expected: &Expectations, result: &CaseResult) -> Result<(), String> {
    let counted =
        [("cycles", expected.cycles, result.cycles), ("instructions", expected.instructions, result.instructions)];
    for (noun, expected, actual) in counted {
        if let Some(expected) = expected.filter(|expected| !expected.allows(actual)) {
            return Err(format!("expected {expected} {noun}, but counted {actual}"));
        }
    }
    Ok(())
}
