//! Rows arranged for comparing: who took part, in which contests, and how they did on average.
//!
//! The means are geometric, so that a program counts the same however long it runs (Fleming and Wallace, "How Not to
//! Lie with Statistics", 1986).

use std::collections::{BTreeMap, BTreeSet};

use crate::Row;

/// An allocator with a heuristic.
pub struct Contender<'a> {
    pub allocator: &'a str,
    pub spill: &'a str,
    /// Every contender has the same programs and K, in the same order.
    pub rows: Vec<&'a Row>,
}

pub struct Ranking<'a> {
    /// Fewest cycles first.
    pub contenders: Vec<Contender<'a>>,
    pub programs: Vec<&'a str>,
    pub register_counts: Vec<u32>,
    /// How many rows are left out because some contender has none to set beside them.
    pub unmatched: usize,
}

/// Which rows a mean is over.
#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub program: Option<&'a str>,
    pub regs: Option<u32>,
}

impl Scope<'_> {
    pub const ALL: Self = Self { program: None, regs: None };

    pub fn at(self, regs: u32) -> Self {
        Self { regs: Some(regs), ..self }
    }
}

impl<'a> Ranking<'a> {
    pub fn of(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let mut by_contender = BTreeMap::<(&str, &str), Vec<&Row>>::new();
        let mut entries = BTreeMap::<(&str, u32), usize>::new();
        for row @ Row { setup, .. } in rows {
            by_contender.entry((&setup.allocator, &setup.spill)).or_default().push(row);
            *entries.entry((&setup.program, setup.regs)).or_default() += 1;
        }
        let unmatched = entries.values().filter(|&&count| count < by_contender.len()).sum();
        entries.retain(|_, count| *count == by_contender.len());
        let contenders = by_contender.into_iter().map(|((allocator, spill), mut rows)| {
            rows.retain(|row| entries.contains_key(&(&row.setup.program, row.setup.regs)));
            Contender { allocator, spill, rows }
        });
        let mut contenders: Vec<_> = contenders.filter(|contender| !contender.rows.is_empty()).collect();
        contenders.sort_by(|a, b| a.cycles(Scope::ALL).total_cmp(&b.cycles(Scope::ALL)));
        let programs: BTreeSet<_> = entries.keys().map(|&(program, _)| program).collect();
        let register_counts: BTreeSet<_> = entries.keys().map(|&(_, regs)| regs).collect();
        Self {
            contenders,
            programs: Vec::from_iter(programs),
            register_counts: Vec::from_iter(register_counts),
            unmatched,
        }
    }

    /// How many pairs of a program and a K have no runs, as when a shard is missing.
    pub fn gaps(&self) -> usize {
        self.programs.len() * self.register_counts.len() - self.contenders.first().map_or(0, |first| first.rows.len())
    }

    /// The contenders with the fewest and the most cycles. A tie goes to the higher rank.
    pub fn extremes(&self, scope: Scope) -> [&Contender<'a>; 2] {
        let by_cycles = |a: &&Contender, b: &&Contender| a.cycles(scope).total_cmp(&b.cycles(scope));
        let all = self.contenders.iter();
        [all.clone().min_by(by_cycles), all.max_by(by_cycles)].map(|found| found.expect("a ranking has contenders"))
    }

    /// The shortest name that tells the contender from the others.
    pub fn name(&self, contender: &Contender) -> String {
        let all = |same: &dyn Fn(&Contender) -> bool| self.contenders.len() > 1 && self.contenders.iter().all(same);
        if all(&|other| other.allocator == contender.allocator) {
            contender.spill.into()
        } else if all(&|other| other.spill == contender.spill) {
            contender.allocator.into()
        } else {
            format!("{} {}", contender.allocator, contender.spill)
        }
    }
}

impl Contender<'_> {
    pub fn rows_in(&self, scope: Scope) -> impl Iterator<Item = &Row> {
        self.rows.iter().copied().filter(move |Row { setup, .. }| {
            scope.program.is_none_or(|program| program == setup.program) && scope.regs.is_none_or(|k| k == setup.regs)
        })
    }

    /// The mean percentage of a run's instructions. Such counts are often 0, which would rule a geometric mean.
    pub fn share(&self, scope: Scope, count: fn(&Row) -> u64) -> f64 {
        let shares = self.rows_in(scope).map(|row| count(row) as f64 / row.instructions.max(1) as f64);
        100.0 * shares.sum::<f64>() / self.rows_in(scope).count() as f64
    }

    /// Not a number if the scope has no rows.
    pub fn cycles(&self, scope: Scope) -> f64 {
        geometric_mean(self.rows_in(scope).map(|row| row.cycles.max(1) as f64))
    }
}

/// The host's own logarithms differ in their last bit from one system to the next.
pub fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + libm::log(value), count + 1.0));
    libm::exp(sum / count)
}
