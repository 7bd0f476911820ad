//! Compares a benchmark's cycles with those of an earlier one, the *baseline*. Runs are repeatable, so any difference
//! is real.

use std::collections::BTreeSet;
use std::fmt;

use mipskit_driver::Error;

use crate::conditions::flag_difference;
use crate::statistics::geometric_mean;
use crate::table::{Table, change, counted, grouped};
use crate::{BenchResults, Row, Setup};

/// The runs that a benchmark and its baseline both have. It displays as a table of the runs that changed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// Each pair is the baseline's row and then the new row.
    pub pairs: Vec<(Row, Row)>,
    unmatched: usize,
    tolerance: f64,
}

impl BenchResults {
    /// Compares these results with a baseline. A run's cycles may rise by `tolerance` per cent before that counts as a
    /// regression. A baseline with other flags, sources or CPUs is refused, but one from another version of mipskit is
    /// accepted.
    pub fn compare(&self, baseline: &Self, tolerance: f64) -> Result<Comparison, Error> {
        let has_flags = self.has_flags && baseline.has_flags;
        let difference = baseline.conditions.difference(&self.conditions).or_else(|| {
            let flags = flag_difference(&baseline.flags, &self.flags, false);
            flags.or_else(|| self.machine_difference(baseline)).filter(|_| has_flags)
        });
        match difference {
            Some(cause) => Err(Error::new(format!(
                "the baseline is unlike these runs: {cause}; make a new baseline, or compare anyway with `--allow-unlike`"
            ))),
            None => self.compare_unlike(baseline, tolerance),
        }
    }

    /// Compares as [`Self::compare`] does, whatever the conditions were. If each side ran on one CPU with one number of
    /// floating-point registers, their runs are set side by side even if those differ.
    pub fn compare_unlike(&self, baseline: &Self, tolerance: f64) -> Result<Comparison, Error> {
        let (own, theirs) = (self.machines(), baseline.machines());
        let earlier = |setup: &Setup| {
            let (cpu, float_regs) = match theirs.first() {
                Some(&only) if own.len() == 1 && theirs.len() == 1 => only,
                _ => (baseline.conditions.own_name_of(&setup.cpu, &self.conditions), setup.float_regs),
            };
            baseline.row(&Setup { cpu: cpu.into(), float_regs, ..setup.clone() }).cloned()
        };
        let pairs: Vec<_> = self.rows.iter().filter_map(|row| Some((earlier(&row.setup)?, row.clone()))).collect();
        match self.rows.first() {
            Some(row) if pairs.is_empty() => {
                Err(Error::new(format!("the baseline has none of these runs, such as `{}`", row.setup)))
            }
            _ => Ok(Comparison { unmatched: self.rows.len() - pairs.len(), pairs, tolerance }),
        }
    }

    /// Returns each combination of a CPU and a number of floating-point registers that was used.
    fn machines(&self) -> BTreeSet<(&str, u32)> {
        self.rows.iter().map(|row| (row.setup.cpu.as_str(), row.setup.float_regs)).collect()
    }

    fn machine_difference(&self, baseline: &Self) -> Option<String> {
        let (own, theirs) = (self.machines(), baseline.machines());
        let is_shared = |&(cpu, floats): &(&str, u32)| {
            theirs.contains(&(baseline.conditions.own_name_of(cpu, &self.conditions), floats))
        };
        let [before, now] =
            [theirs.first()?, own.first()?].map(|(cpu, floats)| format!("`--cpu {cpu} --float-regs {floats}`"));
        (!own.iter().any(is_shared)).then(|| format!("it ran with {before}, and they with {now}"))
    }
}

fn ratio((before, after): &(Row, Row)) -> f64 {
    after.cycles.max(1) as f64 / before.cycles.max(1) as f64
}

impl Comparison {
    /// Returns the number of runs that take more cycles than the tolerance allows.
    pub fn regressions(&self) -> usize {
        self.pairs.iter().filter(|pair| self.is_regression(pair)).count()
    }

    fn is_regression(&self, pair: &(Row, Row)) -> bool {
        ratio(pair) > 1.0 + self.tolerance / 100.0
    }

    pub(crate) fn table(&self) -> Table {
        let mut table =
            Table::new(&["", "program", "allocator", "spill"], ["K", "F", "CPU", "baseline", "now", "change"]);
        let mut changed: Vec<_> = self.pairs.iter().filter(|(before, after)| before.cycles != after.cycles).collect();
        changed.sort_by(|a, b| ratio(a).total_cmp(&ratio(b)));
        for pair @ (before, after @ Row { setup, .. }) in changed {
            let mark = if self.is_regression(pair) { "regression" } else { "" };
            let numbers = [
                setup.regs.to_string(),
                setup.float_regs.to_string(),
                setup.cpu.clone(),
                grouped(before.cycles),
                grouped(after.cycles),
                change(ratio(pair)),
            ];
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
