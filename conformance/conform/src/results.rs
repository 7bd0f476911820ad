//! The results of `mipskit test`, with a score for each level.

use std::path::PathBuf;

use mipskit_conformance::{CaseResult, TestResults};
use serde::Serialize;

use crate::level::Level;

#[derive(Clone, Debug, Serialize)]
pub struct Results {
    #[serde(flatten)]
    pub tests: TestResults,
    pub levels: Vec<Score>,
    /// The folder that has the files of the cases, if any were kept.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub level: usize,
    pub name: &'static str,
    pub passed: usize,
    pub failed: usize,
}

impl Results {
    pub(crate) fn new(cases: Vec<(Level, CaseResult)>, highest: Level, folder: Option<PathBuf>) -> Self {
        let score = |level: Level| {
            let count = |passed| cases.iter().filter(|(own, case)| *own == level && case.passed == passed).count();
            Score { level: level.number(), name: level.name(), passed: count(true), failed: count(false) }
        };
        let levels = Level::ALL.into_iter().filter(|&level| level <= highest).map(score).collect();
        Self { tests: TestResults::new(cases.into_iter().map(|(_, case)| case).collect()), levels, folder }
    }

    /// Returns the text that `--json` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("results are plain data") + "\n"
    }
}
