//! The results in words and tables. The page shows the same ones beside its charts.

use std::fmt;

use crate::ranking::{Ranking, Scope};
use crate::table::{Table, change, counted, rounded};
use crate::{BenchResults, Row};

impl fmt::Display for BenchResults {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ranking = Ranking::of(&self.rows);
        if !ranking.contenders.is_empty() {
            writeln!(f, "{}\n\n{}", ranking.caption(), ranking.table())?;
            writeln!(f, "The fewest cycles for each program\n\n{}", ranking.by_program())?;
        }
        if let Some((sentence, table)) = self.proofs() {
            writeln!(f, "{sentence}\n")?;
            if !table.rows.is_empty() {
                writeln!(f, "{table}")?;
            }
        }
        for failure in &self.failures {
            writeln!(f, "wrong: {}: {}\n", failure.setup, failure.message)?;
        }
        writeln!(f, "{}", self.verdict(&ranking))
    }
}

impl BenchResults {
    pub(crate) fn verdict(&self, ranking: &Ranking) -> String {
        let runs = counted(self.rows.len() + self.failures.len(), "run");
        let mut text = match self.failures.len() {
            0 => format!("{runs}, none wrong."),
            wrong => format!("{runs}, {wrong} wrong."),
        };
        if ranking.unmatched > 0 {
            text +=
                &format!(" The ranking leaves out {} that not all took part in.", counted(ranking.unmatched, "run"));
        }
        if ranking.gaps() > 0 {
            let pairs = counted(ranking.gaps(), "pair");
            text += &format!(" It lacks {pairs} of a program and a K, as a shard does, so the columns do not compare.");
        }
        if let [first, second, ..] = &ranking.contenders[..] {
            let (best, next) = (ranking.name(first), ranking.name(second));
            text += &match second.cycles(Scope::ALL) / first.cycles(Scope::ALL) {
                1.0 => format!(" {best} and {next} tie for the fewest cycles."),
                ratio => format!(" The best is {best}; {next} takes {:.2}% more cycles.", 100.0 * (ratio - 1.0)),
            };
        }
        text
    }

    /// How many of the choices of `optimal` are proved, and the gap of each that is not.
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
        (!solved.is_empty())
            .then(|| (format!("The choice of optimal is proved for {proved} of {all} with spills."), table))
    }
}

impl Ranking<'_> {
    pub fn caption(&self) -> String {
        format!(
            "Geometric means of cycles over {}, and the share of instructions that are spill code and moves",
            counted(self.programs.len(), "program")
        )
    }

    fn register_headings(&self) -> impl Iterator<Item = String> {
        self.register_counts.iter().map(|regs| format!("K={regs}"))
    }

    pub fn table(&self) -> Table {
        let headings = self.register_headings().chain(["behind", "spill code", "moves"].map(String::from));
        let mut table = Table::new(&["rank", "allocator", "spill"], headings);
        for (rank, contender) in (1..).zip(&self.contenders) {
            let cycles = self.register_counts.iter().map(|&regs| rounded(contender.cycles(Scope::ALL.at(regs))));
            let overall = [
                change(contender.cycles(Scope::ALL) / self.contenders[0].cycles(Scope::ALL)),
                format!("{:.2}%", contender.share(Scope::ALL, Row::spill_traffic)),
                format!("{:.2}%", contender.share(Scope::ALL, |row| row.moves)),
            ];
            table.add(&[&format!("{rank}"), contender.allocator, contender.spill], cycles.chain(overall));
        }
        table
    }

    fn by_program(&self) -> Table {
        let mut table = Table::new(&["program", "best"], self.register_headings().chain(["worst".into()]));
        for &program in &self.programs {
            let scope = Scope { program: Some(program), regs: None };
            let fewest = |&regs| rounded(self.extremes(scope.at(regs))[0].cycles(scope.at(regs)));
            let [best, worst] = self.extremes(scope);
            let spread = change(worst.cycles(scope) / best.cycles(scope));
            table.add(&[program, &self.name(best)], self.register_counts.iter().map(fewest).chain([spread]));
        }
        table
    }
}
