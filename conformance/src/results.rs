//! The result of each case, and the files that CI systems and graders read.

use std::path::Path;
use std::time::Duration;

use mipskit_machine::Report;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use serde::{Deserialize, Serialize};

/// The results of a suite, in the order of the cases' paths.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TestResults {
    version: u32,
    pub passed: usize,
    pub failed: usize,
    /// The number of cases that were skipped, and so have neither passed nor failed.
    pub skipped: usize,
    pub cases: Vec<CaseResult>,
}

/// The result of one case, run in one way.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CaseResult {
    /// The path of the case's file.
    pub name: String,
    /// The flags that the matrix added. The plain run has none.
    pub variant: String,
    pub passed: bool,
    /// The case has a `test: skip`, and was not run.
    #[serde(default)]
    pub skipped: bool,
    /// The case has a `test: xfail`, so it passes by failing.
    #[serde(default)]
    pub xfail: bool,
    /// `--bless` wrote the case's `.out` file or its picture.
    pub blessed: bool,
    /// The cycles of all the case's runs together. `instructions` is added up in the same way.
    pub cycles: u64,
    pub instructions: u64,
    /// The reason why the case failed, was skipped or was expected to fail. Otherwise it is empty.
    pub message: String,
    /// The errors, warnings, violations and faults of the case's build and runs, as `mipskit run` shows them.
    pub diagnostics: Vec<String>,
    /// A shell command that runs just this case again.
    pub command: String,
    /// The report of all the case's runs together, if the case got that far.
    pub report: Option<Report>,
    /// The expected and the actual output, if they differ.
    #[serde(skip)]
    #[doc(hidden)]
    pub outputs: Option<(String, String)>,
    #[serde(skip)]
    #[doc(hidden)]
    pub time: Duration,
    /// Each call and the run of `main`, with whether it passed. It is empty if the case did not get so far.
    #[serde(skip)]
    #[doc(hidden)]
    pub parts: Vec<(String, bool)>,
}

impl CaseResult {
    #[doc(hidden)]
    pub fn new(path: &Path, variant: String, command: String) -> Self {
        Self {
            name: path.display().to_string(),
            variant,
            passed: false,
            skipped: false,
            xfail: false,
            blessed: false,
            cycles: 0,
            instructions: 0,
            message: String::new(),
            diagnostics: Vec::new(),
            command,
            report: None,
            outputs: None,
            time: Duration::ZERO,
            parts: Vec::new(),
        }
    }

    /// Returns true if the case was run, and did not pass.
    pub fn has_failed(&self) -> bool {
        !self.passed && !self.skipped
    }

    /// Returns the name, with the variant in brackets if there is one.
    pub fn title(&self) -> String {
        if self.variant.is_empty() { self.name.clone() } else { format!("{} [{}]", self.name, self.variant) }
    }
}

impl TestResults {
    #[doc(hidden)]
    pub fn new(cases: Vec<CaseResult>) -> Self {
        let count = |is_counted: fn(&&CaseResult) -> bool| cases.iter().filter(is_counted).count();
        let (passed, failed) = (count(|case| case.passed), count(|case| case.has_failed()));
        Self { version: 1, passed, failed, skipped: cases.len() - passed - failed, cases }
    }

    /// Returns the text that `--json` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("results are plain data") + "\n"
    }

    /// Returns the XML that `--junit` writes.
    pub fn to_junit(&self) -> String {
        let mut suite = TestSuite::new("mipskit");
        suite.add_test_cases(self.cases.iter().map(junit_case));
        let mut report = quick_junit::Report::new("mipskit");
        report.add_test_suite(suite);
        // XML cannot hold these two characters, even escaped.
        report.to_string().expect("writing to memory does not fail").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    }
}

fn junit_case(case: &CaseResult) -> TestCase {
    let mut status = TestCaseStatus::success();
    if case.skipped {
        status = TestCaseStatus::skipped();
        status.set_message(&case.message);
    } else if !case.passed {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(case.message.lines().next().unwrap_or_default());
        status.set_description(format!("{}\nrepeat with: {}", case.message, case.command));
    }
    let mut junit = TestCase::new(case.title(), status);
    junit.set_classname(case.name.rsplit_once(['/', '\\']).map_or(".", |(folder, _)| folder)).set_time(case.time);
    junit.add_property(("cycles", case.cycles.to_string().as_str()));
    junit.add_property(("instructions", case.instructions.to_string().as_str()));
    junit
}
