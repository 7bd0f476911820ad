//! Presents the results in words and tables. The HTML page shows the same ones beside its charts.

use std::collections::BTreeSet;
use std::fmt;

use crate::ranking::{Contender, Ranking, RankingEntry, Scope};
use crate::rival::is_rival;
use crate::statistics::Difference;
use crate::table::{Table, change, counted, listed, rounded};
use crate::{BenchResults, Row};

/// With fewer programs than this, a bootstrap's intervals are much too narrow.
const ENOUGH_PROGRAMS: usize = 8;
/// This marks the fewest cycles in a column.
pub const WINNER: &str = "*";

impl fmt::Display for BenchResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranking = Ranking::of(&self.rows);
        if !ranking.contenders.is_empty() {
            writeln!(f, "{}\n\n{}", ranking.caption(self.has_flags), ranking.table())?;
            writeln!(f, "The fewest cycles for each program\n\n{}", ranking.by_program())?;
        }
        for (sentence, table) in ranking.bounds().into_iter().chain(self.proofs()) {
            writeln!(f, "{sentence}\n")?;
            if !table.rows.is_empty() {
                writeln!(f, "{table}")?;
            }
        }
        for failure in &self.failures {
            writeln!(f, "wrong: {}: {}\n", failure.setup, failure.message)?;
        }
        self.verdict(&ranking).iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}

impl BenchResults {
    /// Returns the conclusions, one on each line.
    pub(crate) fn verdict(&self, ranking: &Ranking) -> Vec<String> {
        let runs = counted(self.rows.len() + self.failures.len(), "run");
        let mut text = match self.failures.len() {
            0 => format!("{runs}, none wrong."),
            wrong => format!("{runs}, {wrong} wrong."),
        };
        for (parts, present) in &self.conditions.shards {
            let present: Vec<_> = present.iter().map(|part| format!("{part}/{parts}")).collect();
            text +=
                &format!(" Shards are missing: this has only {}, so it is not the whole benchmark.", listed(&present));
        }
        if ranking.unmatched > 0 {
            text +=
                &format!(" The ranking leaves out {} that not all took part in.", counted(ranking.unmatched, "run"));
        }
        if ranking.gaps() > 0 {
            let pairs = counted(ranking.gaps(), "pair");
            text += &format!(" It lacks {pairs} of a program and a K, as a shard does, so the columns do not compare.");
        }
        let all: Vec<_> = ranking.contenders.iter().collect();
        text.extend(conclusion(&all, |contender| ranking.name(contender)).map(|sentence| format!(" The {sentence}")));
        let mut lines = vec![text];
        let allocators = BTreeSet::from_iter(all.iter().map(|contender| &contender.entry.allocator));
        for &allocator in allocators.iter().filter(|_| allocators.len() > 1) {
            let own: Vec<_> = all.iter().copied().filter(|it| it.entry.allocator == *allocator).collect();
            let sentence = conclusion(&own, |contender| contender.entry.spill.clone());
            lines.extend(sentence.map(|sentence| format!("For {allocator}, the {sentence}")));
        }
        if all.len() > 1 && ranking.programs.len() < ENOUGH_PROGRAMS {
            let programs = counted(ranking.programs.len(), "program");
            lines.push(format!("With only {programs}, the intervals and ranks say little about any other program."));
        }
        lines
    }

    /// Reports how many of the choices of `optimal` are proved, with a table of the gaps of the others.
    pub(crate) fn proofs(&self) -> Option<(String, Table)> {
        let spilling = self.functions.iter().filter(|function| function.row.spilled_values > 0);
        let solved: Vec<_> = spilling.filter_map(|function| Some((function, function.gap?))).collect();
        let mut table = Table::new(&["program", "function", "allocator"], ["K", "gap"]);
        for (function, gap) in solved.iter().filter(|(_, gap)| *gap > 0.0) {
            let setup = &function.row.setup;
            let numbers = [setup.regs.to_string(), format!("{:.2}%", 100.0 * gap)];
            table.add(&[&setup.program, &function.function, &setup.allocator], numbers);
        }
        let (proved, all) = (solved.len() - table.rows.len(), counted(solved.len(), "function"));
        let sentence = format!(
            "The choice of optimal is proved for {proved} of {all} with spills. It is the cheapest set of values to \
             spill everywhere, at the estimated frequencies, and no floor: `--bound` gives one."
        );
        (!solved.is_empty()).then_some((sentence, table))
    }
}

/// Says which of several contenders is the best, and how sure that is. They must be sorted fastest first. The caller
/// puts "the" before the sentence.
fn conclusion(contenders: &[&Contender], name: impl Fn(&Contender) -> String) -> Option<String> {
    let [best, next, ..] = contenders else { return None };
    let tied = contenders[1..].iter().filter(|other| !other.against(best).is_clear());
    let tied: Vec<_> = tied.map(|other| name(other)).collect();
    Some(if tied.is_empty() {
        let difference = next.against(best);
        let (mean, interval) = (difference.mean, difference.interval());
        format!("best is {}; {} takes {mean:.2}% more cycles ({interval}).", name(best), name(next))
    } else {
        format!("fewest cycles are those of {}, but {} cannot be told apart from it.", name(best), listed(&tied))
    })
}

impl Ranking<'_> {
    /// Returns the caption of the table. `knows_cpus` is false for CSV from the first release, which does not record
    /// its CPU.
    pub fn caption(&self, knows_cpus: bool) -> String {
        let cpus = Vec::from_iter(BTreeSet::from_iter(self.machines.iter().map(|machine| machine.cpu.to_owned())));
        format!(
            "Geometric means of cycles over {}{}, with {WINNER} on the fewest of each column. Wins, ties and losses are \
             programs, against the first line",
            counted(self.programs.len(), "program"),
            if knows_cpus { format!(" on the CPU {}", listed(&cpus)) } else { String::new() }
        )
    }

    fn machine_headings(&self) -> impl Iterator<Item = String> {
        self.machines.iter().map(|&machine| self.machine_name(machine))
    }

    fn scopes(&self, scope: Scope) -> impl Iterator<Item = Scope> {
        (0..self.machines.len()).map(move |machine| scope.on(machine))
    }

    pub fn table(&self) -> Table {
        let has_bounds = self.contenders.iter().any(|contender| contender.traffic_and_bound(Scope::ALL).is_some());
        let overall = ["behind", "95% interval", "win/tie/loss", "spill code", "moves"].into_iter();
        let overall = overall.chain(has_bounds.then_some("over bound")).map(String::from);
        let mut table = Table::new(&["rank", "allocator", "spill"], self.machine_headings().chain(overall));
        let fewest: Vec<_> = self.scopes(Scope::ALL).map(|scope| self.extremes(scope)[0].cycles(scope)).collect();
        for contender in &self.contenders {
            let RankingEntry { ref allocator, ref spill, rank, behind, low, high, wins, ties, losses } =
                contender.entry;
            let cycles = self.scopes(Scope::ALL).map(|scope| contender.cycles(scope)).zip(&fewest);
            let cycles =
                cycles.map(|(own, &fewest)| format!("{}{}", if own == fewest { WINNER } else { "" }, rounded(own)));
            let spill_code = format!("{:.2}%", contender.share(Scope::ALL, Row::spill_traffic));
            let overall = [
                format!("{behind:+.2}%"),
                Difference { mean: behind, low, high }.interval(),
                format!("{wins}/{ties}/{losses}"),
                if is_rival(allocator) { "-".into() } else { spill_code },
                format!("{:.2}%", contender.share(Scope::ALL, |row| row.moves)),
            ];
            let over_bound = has_bounds.then(|| contender.traffic_and_bound(Scope::ALL).map_or("-".into(), excess));
            table.add(&[&rank.to_string(), allocator, spill], cycles.chain(overall).chain(over_bound));
        }
        table
    }

    fn by_program(&self) -> Table {
        let mut table = Table::new(&["program", "best"], self.machine_headings().chain(["worst".into()]));
        for (position, program) in self.programs.iter().enumerate() {
            let scope = Scope::of_program(position);
            let fewest = self.scopes(scope).map(|scope| rounded(self.extremes(scope)[0].cycles(scope)));
            let [best, worst] = self.extremes(scope);
            table.add(&[program, &self.name(best)], fewest.chain([change(worst.cycles(scope) / best.cycles(scope))]));
        }
        table
    }

    /// Reports each program's bound, and how near the best contender comes to it.
    pub fn bounds(&self) -> Option<(String, Table)> {
        let nearest = |scope: Scope| {
            let all = self.contenders.iter().filter_map(|contender| contender.traffic_and_bound(scope));
            all.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        nearest(Scope::ALL)?;
        let mut table = Table::new(&["program"], self.machine_headings());
        for (position, program) in self.programs.iter().enumerate() {
            let cell = |scope| nearest(scope).map_or("-".into(), |it| format!("{} ({})", rounded(it.1), excess(it)));
            table.add(&[program], self.scopes(Scope::of_program(position)).map(cell));
        }
        let sentence =
            "No allocation executes fewer spill loads and stores than these, and the nearest has this many more";
        Some((sentence.into(), table))
    }
}

/// Formats how far spill loads and stores are above their bound: as a percentage or, if the bound is 0, as a count.
fn excess((traffic, bound): (f64, f64)) -> String {
    if bound > 0.0 { change(traffic / bound) } else { format!("+{}", rounded(traffic)) }
}
