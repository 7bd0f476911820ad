//! Compares each case's cycles with a *baseline*, which is the JSON of an earlier test. Runs are repeatable, so any
//! difference is real.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use mipskit_driver::Error;
use serde::Deserialize;

use crate::case::read_text;
use crate::{CaseResult, TestResults};

pub struct Baseline {
    /// The cycles of each case that passed, keyed by its path and its variant.
    cycles: HashMap<(PathBuf, String), u64>,
    /// A case's cycles may rise by this many per cent.
    tolerance: f64,
}

#[derive(Deserialize)]
struct Stored {
    version: u32,
    cases: Vec<CaseResult>,
}

impl Baseline {
    /// Reads a baseline. It refuses one that has none of `cases`, since a comparison with that could not fail.
    pub fn read<'a>(path: &Path, tolerance: f64, mut cases: impl Iterator<Item = &'a Path>) -> Result<Self, Error> {
        let refuse = |cause: String| Error::new(format!("the baseline `{}` {cause}", path.display()));
        let stored: Stored = serde_json::from_slice(&read_text(path).map_err(Error::new)?)
            .map_err(|error| refuse(format!("is not what `mipskit test --json` writes: {error}")))?;
        if stored.version != 1 {
            return Err(refuse(format!("is of version {}, and this mipskit reads version 1", stored.version)));
        }
        let measured = stored.cases.iter().filter(|case| is_measured(case));
        let cycles: HashMap<_, _> =
            measured.map(|case| (key(case.name.as_ref(), &case.variant), case.cycles)).collect();
        if cycles.is_empty() {
            return Err(refuse("has no case that ran and passed".into()));
        }
        if !cases.any(|case| cycles.contains_key(&key(case, ""))) {
            let example = stored.cases.first().map_or("", |case| &case.name);
            return Err(refuse(format!("has none of these cases; its own have names such as `{example}`")));
        }
        Ok(Self { cycles, tolerance })
    }

    /// Says by how much a case that passed has become slower, if that is more than the tolerance.
    pub fn regression(&self, case: &CaseResult) -> Option<String> {
        let (before, now) = (self.cycles_before(case).filter(|_| is_measured(case))?, case.cycles);
        let percent = now.saturating_sub(before) as f64 * 100.0 / before as f64;
        (percent > self.tolerance)
            .then(|| format!("a regression: the cycles rose from {before} in the baseline to {now}, by {percent:.2}%"))
    }

    pub fn summary(&self, results: &TestResults) -> String {
        let ran: Vec<_> = results.cases.iter().filter(|case| case.cycles > 0 && !case.xfail).collect();
        let ratios: Vec<_> =
            ran.iter().filter_map(|it| Some(it.cycles as f64 / self.cycles_before(it)? as f64)).collect();
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len().max(1) as f64).exp();
        let lacking = ran.iter().filter(|case| self.cycles_before(case).is_none()).count();
        let lacking = if lacking > 0 { format!(" It lacks {lacking}.") } else { String::new() };
        format!(
            "Against the baseline: {:+.2}% cycles over {} of the cases.{lacking}",
            (mean - 1.0) * 100.0,
            ratios.len()
        )
    }

    fn cycles_before(&self, case: &CaseResult) -> Option<u64> {
        self.cycles.get(&key(case.name.as_ref(), &case.variant)).copied()
    }
}

fn is_measured(case: &CaseResult) -> bool {
    case.passed && !case.xfail && case.cycles > 0
}

/// Returns the key of a case, which is the same whether its path is relative or absolute.
fn key(path: &Path, variant: &str) -> (PathBuf, String) {
    (std::path::absolute(path).unwrap_or_else(|_| path.to_owned()), variant.to_owned())
}
