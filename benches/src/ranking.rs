//! Ranks the *contenders* of a benchmark. A contender is an allocator with a heuristic, or another compiler. A
//! *contest* is one program on one machine, and only the contests that every contender ran are counted.
//!
//! The means are geometric, so that a program counts the same however long it runs (Fleming and Wallace, "How Not to
//! Lie with Statistics", 1986).

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::statistics::{Difference, log_cycles, mean};
use crate::{BenchResults, Row, Setup};

/// One contender's line of the ranking.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankingEntry {
    pub allocator: String,
    pub spill: String,
    /// The rank counts from 1. Contenders that cannot be told apart share a rank.
    pub rank: usize,
    /// How many per cent more cycles the contender takes than the best.
    pub behind: f64,
    /// The lower end of the 95% interval of `behind`, over programs.
    pub low: f64,
    /// The upper end of the same interval.
    pub high: f64,
    /// The number of programs on which the contender takes fewer cycles than the best.
    pub wins: usize,
    /// The number of programs on which it takes the same cycles as the best.
    pub ties: usize,
    /// The number of programs on which it takes more cycles than the best.
    pub losses: usize,
}

impl BenchResults {
    /// Returns the contenders, fewest cycles first.
    pub fn ranking(&self) -> Vec<RankingEntry> {
        Ranking::of(&self.rows).contenders.into_iter().map(|contender| contender.entry).collect()
    }
}

/// The CPU and the numbers of registers that a program runs with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Machine<'a> {
    pub cpu: &'a str,
    pub float_regs: u32,
    pub regs: u32,
}

impl<'a> Machine<'a> {
    fn of(setup: &'a Setup) -> Self {
        Self { cpu: &setup.cpu, float_regs: setup.float_regs, regs: setup.regs }
    }
}

/// An allocator with a heuristic, or another compiler.
pub struct Contender<'a> {
    pub entry: RankingEntry,
    /// The rows, indexed by program and then by machine. Every contender has rows in the same places.
    rows: Vec<Vec<Option<&'a Row>>>,
    /// For each program, the mean logarithm of its cycles.
    scores: Vec<f64>,
}

pub struct Ranking<'a> {
    /// The contenders, fewest cycles first.
    pub contenders: Vec<Contender<'a>>,
    pub programs: Vec<&'a str>,
    pub machines: Vec<Machine<'a>>,
    /// The number of rows that are left out because some other contender has no row for the same contest.
    pub unmatched: usize,
}

/// Selects the rows that a mean is taken over, by indices into the ranking's programs and machines. `None` selects all.
#[derive(Clone, Copy)]
pub struct Scope {
    pub program: Option<usize>,
    pub machine: Option<usize>,
}

impl Scope {
    pub const ALL: Self = Self { program: None, machine: None };

    pub fn of_program(program: usize) -> Self {
        Self { program: Some(program), machine: None }
    }

    pub fn on(self, machine: usize) -> Self {
        Self { machine: Some(machine), ..self }
    }
}

impl<'a> Ranking<'a> {
    pub fn of(rows: &'a [Row]) -> Self {
        let mut by_contender = BTreeMap::<(&str, &str), BTreeMap<(&str, Machine), &Row>>::new();
        let mut entries = BTreeMap::<(&str, Machine), usize>::new();
        for row @ Row { setup, .. } in rows {
            let contest = (setup.program.as_str(), Machine::of(setup));
            by_contender.entry((&setup.allocator, &setup.spill)).or_default().insert(contest, row);
            *entries.entry(contest).or_default() += 1;
        }
        let unmatched = entries.values().filter(|&&count| count < by_contender.len()).sum();
        entries.retain(|_, count| *count >= by_contender.len());
        let programs = Vec::from_iter(BTreeSet::from_iter(entries.keys().map(|contest| contest.0)));
        let machines = Vec::from_iter(BTreeSet::from_iter(entries.keys().map(|contest| contest.1)));
        let contenders = by_contender.iter().filter(|_| !entries.is_empty()).map(|(&(allocator, spill), own)| {
            let row = |contest| own.get(&contest).copied().filter(|_| entries.contains_key(&contest));
            let of_program = |&program| machines.iter().map(|&machine| row((program, machine))).collect();
            let rows: Vec<Vec<_>> = programs.iter().map(of_program).collect();
            let scores =
                rows.iter().map(|rows| mean(rows.iter().flatten().map(|row| log_cycles(row.cycles)))).collect();
            let entry = RankingEntry { allocator: allocator.into(), spill: spill.into(), ..RankingEntry::default() };
            Contender { entry, rows, scores }
        });
        let mut contenders: Vec<_> = contenders.collect();
        contenders.sort_by(|a, b| a.cycles(Scope::ALL).total_cmp(&b.cycles(Scope::ALL)));
        assign_ranks(&mut contenders);
        Self { contenders, programs, machines, unmatched }
    }

    /// Counts the pairs of a program and a machine that have no runs, as happens when a shard is missing.
    pub fn gaps(&self) -> usize {
        self.contenders.first().map_or(0, |first| first.rows.iter().flatten().filter(|row| row.is_none()).count())
    }

    /// Returns the contenders with the fewest and the most cycles. A tie goes to the higher rank.
    pub fn extremes(&self, scope: Scope) -> [&Contender<'a>; 2] {
        let all = self.contenders.iter().map(|contender| (contender.cycles(scope), contender));
        let by_cycles = |a: &(f64, _), b: &(f64, _)| a.0.total_cmp(&b.0);
        [all.clone().min_by(by_cycles), all.max_by(by_cycles)].map(|found| found.expect("a ranking has contenders").1)
    }

    /// Returns the shortest name that tells the contender from the others.
    pub fn name(&self, contender: &Contender) -> String {
        let RankingEntry { allocator, spill, .. } = &contender.entry;
        let all = |same: &dyn Fn(&RankingEntry) -> bool| {
            self.contenders.len() > 1 && self.contenders.iter().all(|other| same(&other.entry))
        };
        if all(&|other| other.allocator == *allocator) {
            spill.clone()
        } else if all(&|other| other.spill == *spill) {
            allocator.clone()
        } else {
            format!("{allocator} {spill}")
        }
    }

    /// Returns a name such as `K=8`, with whatever else sets the machine apart from the others.
    pub fn machine_name(&self, machine: Machine) -> String {
        format!("K={} {}", machine.regs, self.family_name(machine)).trim_end().to_owned()
    }

    /// Returns what sets the machine apart from others with the same K.
    pub fn family_name(&self, machine: Machine) -> String {
        let differs = |other: fn(Machine, Machine) -> bool| self.machines.iter().any(|&it| other(it, machine));
        let floats = differs(|a, b| a.float_regs != b.float_regs).then(|| format!("F={}", machine.float_regs));
        let cpu = differs(|a, b| a.cpu != b.cpu).then(|| machine.cpu.to_owned());
        floats.into_iter().chain(cpu).collect::<Vec<_>>().join(" ")
    }
}

/// Fills in the entries of the sorted contenders. A rank runs from its fastest contender to the last one that cannot be
/// told apart from that.
fn assign_ranks(contenders: &mut [Contender]) {
    let Some(best) = contenders.first().map(|best| best.scores.clone()) else { return };
    let mut first = 0;
    while let Some(leader) = contenders.get(first) {
        let is_tied = |other: &Contender| !other.against(leader).is_clear();
        let last = first + contenders[first..].iter().rposition(is_tied).unwrap_or(0);
        for Contender { entry, scores, .. } in &mut contenders[first..=last] {
            let Difference { mean, low, high } = Difference::between(scores, &best);
            let count = |order| scores.iter().zip(&best).filter(|(own, best)| own.total_cmp(best) == order).count();
            (entry.rank, entry.behind, entry.low, entry.high) = (first + 1, mean, low, high);
            [entry.wins, entry.ties, entry.losses] =
                [std::cmp::Ordering::Less, std::cmp::Ordering::Equal, std::cmp::Ordering::Greater].map(count);
        }
        first = last + 1;
    }
}

impl<'a> Contender<'a> {
    pub fn against(&self, other: &Self) -> Difference {
        Difference::between(&self.scores, &other.scores)
    }

    pub fn rows_in(&self, scope: Scope) -> impl Iterator<Item = &'a Row> {
        part(&self.rows, scope.program).iter().flat_map(move |rows| part(rows, scope.machine)).flatten().copied()
    }

    /// Returns `count` as a percentage of a run's instructions. The mean is arithmetic, because such counts are often
    /// 0, which would make a geometric mean 0.
    pub fn share(&self, scope: Scope, count: fn(&Row) -> u64) -> f64 {
        100.0 * mean(self.rows_in(scope).map(|row| count(row) as f64 / row.instructions.max(1) as f64))
    }

    /// Returns the geometric mean of the cycles, or NaN if the scope has no rows.
    pub fn cycles(&self, scope: Scope) -> f64 {
        libm::exp(match scope.machine {
            None => mean(part(&self.scores, scope.program).iter().copied()),
            Some(_) => mean(self.rows_in(scope).map(|row| log_cycles(row.cycles))),
        })
    }

    /// Returns the total of the spill loads and stores, and the total of their bounds, over the rows that have a bound.
    pub fn traffic_and_bound(&self, scope: Scope) -> Option<(f64, f64)> {
        let pairs = self.rows_in(scope).filter_map(|row| Some((row.spill_traffic() as f64, row.spill_bound? as f64)));
        pairs.reduce(|sum, next| (sum.0 + next.0, sum.1 + next.1))
    }
}

/// Returns the one item at `position`, or all the items if there is no position.
fn part<T>(items: &[T], position: Option<usize>) -> &[T] {
    position.map_or(items, |position| &items[position..=position])
}
