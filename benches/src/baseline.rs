//! Today's cycles beside those of an earlier benchmark. Runs are repeatable, so any difference is real.

use std::fmt;

use mipskit_driver::Error;

use crate::ranking::geometric_mean;
use crate::table::{Table, change, counted, grouped};
use crate::{BenchResults, Row};

/// The runs that a benchmark and its baseline both have. It displays as a table of those that changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The baseline's row, then the new one.
    pub pairs: Vec<(Row, Row)>,
    unmatched: usize,
    tolerance: f64,
}

impl BenchResults {
    /// `tolerance` is by how many per cent a run's cycles may rise before that counts as a regression.
    pub fn compare(&self, baseline: &Self, tolerance: f64) -> Result<Comparison, Error> {
        let pairs: Vec<_> =
            self.rows.iter().filter_map(|row| Some((baseline.row(&row.setup)?.clone(), row.clone()))).collect();
        match self.rows.first() {
            Some(row) if pairs.is_empty() => {
                Err(Error::new(format!("the baseline has none of these runs, such as `{}`", row.setup)))
            }
            _ => Ok(Comparison { unmatched: self.rows.len() - pairs.len(), pairs, tolerance }),
        }
    }
}

fn ratio((before, after): &(Row, Row)) -> f64 {
    after.cycles.max(1) as f64 / before.cycles.max(1) as f64
}

impl Comparison {
    /// How many runs take more cycles than the tolerance allows.
    pub fn regressions(&self) -> usize {
        self.pairs.iter().filter(|pair| self.is_regression(pair)).count()
    }

    fn is_regression(&self, pair: &(Row, Row)) -> bool {
        ratio(pair) > 1.0 + self.tolerance / 100.0
    }

    pub(crate) fn table(&self) -> Table {
        let mut table = Table::new(&["", "program", "allocator", "spill"], ["K", "baseline", "now", "change"]);
        let mut changed: Vec<_> = self.pairs.iter().filter(|(before, after)| before.cycles != after.cycles).collect();
        changed.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        for pair @ (before, after @ Row { setup, .. }) in changed {
            let mark = if self.is_regression(pair) { "regression" } else { "" };
            let numbers = [setup.regs.to_string(), grouped(before.cycles), grouped(after.cycles), change(ratio(pair))];
            table.add(&[mark, &setup.program, &setup.allocator, &setup.spill], numbers);
        }
        table
    }

    pub(crate) fn verdict(&self) -> String {
        let (mean, runs) = (change(geometric_mean(self.pairs.iter().map(ratio))), counted(self.pairs.len(), "run"));
        let mut text =
            format!("Against the baseline: {mean} over {runs}, {}.", counted(self.regressions(), "regression"));
        if self.unmatched > 0 {
            text += &format!(" It lacks {}.", counted(self.unmatched, "run"));
        }
        text
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let table = self.table();
        if !table.rows.is_empty() {
            writeln!(f, "{table}")?;
        }
        writeln!(f, "{}", self.verdict())
    }
}
