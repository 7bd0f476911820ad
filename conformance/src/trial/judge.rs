//! Judges whether a case's runs ended as its comments say.

use std::path::Path;

use mipskit_machine::{Outcome, Report};

use crate::case::{Count, Ending, Expectations, ExpectedEnding};

pub struct Judge<'a> {
    pub expected: &'a Expectations,
    pub file: &'a str,
    /// The code is someone else's, so an ending need not be reported at a line of the case.
    pub is_foreign: bool,
    pub denies: bool,
    /// The case stops a program that never ends, such as a game, to look at its picture.
    pub allows_limit: bool,
}

/// An error, fault or violation in a report.
struct Found<'a> {
    ending: Ending,
    file: &'a str,
    line: u32,
    message: &'a str,
}

impl Found<'_> {
    fn describe(&self) -> String {
        match self {
            Self { ending: Ending::Error, line: 0, message, .. } => (*message).to_owned(),
            Self { ending, line: 0, .. } => ending.to_string(),
            Self { ending, file, line, .. } => format!("{ending} at {file}:{line}"),
        }
    }
}

impl Judge<'_> {
    /// Fails if an ending that the case expects is in none of its runs. `total` is the report of all the runs together.
    pub fn expected_endings<'r>(
        &self,
        reports: impl Iterator<Item = &'r Report>,
        total: &Report,
    ) -> Result<(), String> {
        let found: Vec<_> = reports.flat_map(found_in).collect();
        for expected @ ExpectedEnding { ending, line, text } in &self.expected.endings {
            let candidates: Vec<_> = found.iter().filter(|found| self.is(found, expected)).collect();
            let Some(first) = candidates.first() else {
                let happened = match found.iter().find(|found| !self.allows(found)).or(found.first()) {
                    Some(found) => found.describe(),
                    None if total.outcome == Outcome::Limit => "a limit".to_owned(),
                    None => format!("exit status {}", total.exit),
                };
                return Err(format!("expected {ending} at line {line}, but got {happened}"));
            };
            if !candidates.iter().any(|found| found.message.contains(text)) {
                return Err(format!(
                    "expected the error at line {line} to say `{text}`, but it says: {}",
                    first.message
                ));
            }
        }
        Ok(())
    }

    /// Fails if one run ended in a way that the case does not expect.
    pub fn ending(&self, report: &Report, status: u8) -> Result<(), String> {
        if let Some(stray) = found_in(report).find(|found| !self.allows(found)) {
            return Err(stray.describe());
        }
        match report.outcome {
            Outcome::Limit if !self.allows_limit => Err("the run reached a limit".into()),
            Outcome::Exit if report.exit != status => {
                Err(format!("expected exit status {status}, but got {}", report.exit))
            }
            _ => Ok(()),
        }
    }

    /// Judges the counts of the runs that passed. `are_all` says whether those are all of the case's runs.
    pub fn counts<'r>(&self, reports: impl Iterator<Item = &'r Report> + Clone, are_all: bool) -> Result<(), String> {
        let cycles = ("cycles", self.expected.cycles, reports.clone().map(|it| it.cycles).sum::<u64>());
        let instructions = ("instructions", self.expected.instructions, reports.map(|it| it.instructions).sum());
        for (noun, expected, actual) in [cycles, instructions] {
            let allows = |count: &Count| if are_all { *count } else { count.for_part() }.allows(actual);
            if let Some(expected) = expected.filter(|count| !allows(count)) {
                return Err(format!("expected {expected} {noun}, but counted {actual}"));
            }
        }
        Ok(())
    }

    fn is(&self, found: &Found, expected: &ExpectedEnding) -> bool {
        let is_in_case = Path::new(found.file) == Path::new(self.file);
        found.ending == expected.ending && if is_in_case { found.line == expected.line } else { self.is_foreign }
    }

    /// Returns true if the case allows this ending. One expected error may bring others with it, and a violation that
    /// is not denied is only a warning.
    fn allows(&self, found: &Found) -> bool {
        match found.ending {
            Ending::Error => self.expected.expects_error(),
            Ending::Violation(_) if !self.denies => true,
            _ => self.expected.endings.iter().any(|expected| self.is(found, expected)),
        }
    }
}

fn found_in(report: &Report) -> impl Iterator<Item = Found<'_>> {
    let errors = report.errors.iter().map(|it| (Ending::Error, &it.file, it.line, &it.message));
    let violations = report.violations.iter().filter(|it| !it.tolerated);
    let violations = violations.map(|it| (Ending::Violation(it.kind), &it.file, it.line, &it.message));
    let fault = report.fault.iter().map(|it| (Ending::Fault(it.kind), &it.file, it.line, &it.message));
    errors.chain(violations).chain(fault).map(|(ending, file, line, message)| Found { ending, file, line, message })
}
