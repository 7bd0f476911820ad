//! Writes the results as one HTML page, which needs no script and no other file.

mod chart;
mod intervals;

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use html_escape::encode_quoted_attribute as escape;

use crate::ranking::{Contender, Ranking, Scope};
use crate::rival::is_rival;
use crate::table::{Table, change, grouped, rounded};
use crate::terminal::WINNER;
use crate::{BenchResults, Comparison, FunctionRow, Row};
use chart::{Chart, MAX_SERIES};

/// Only this many of a program's hottest functions are shown. The JSON has them all.
const MAX_SHOWN_FUNCTIONS: usize = 6;
/// A cell of the heat map is at its darkest when it is this share behind the best.
const DARKEST_SLOWDOWN: f64 = 0.5;

impl BenchResults {
    /// Returns the page that `--html` writes.
    pub fn to_html(&self, comparison: Option<&Comparison>) -> String {
        let page = Page { results: self, ranking: Ranking::of(&self.rows), comparison };
        fmt::from_fn(|f| page.write(f)).to_string()
    }
}

/// The quantity that a chart plots.
type Quantity<'a> = &'a dyn Fn(&Contender, Scope) -> f64;

struct Page<'a> {
    results: &'a BenchResults,
    ranking: Ranking<'a>,
    comparison: Option<&'a Comparison>,
}

impl Page<'_> {
    fn write(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(f, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(f, "<title>mipskit bench</title>\n<style>\n{}", include_str!("style.css"))?;
        (0..MAX_SERIES).try_for_each(|rank| chart::write_series_style(f, rank))?;
        writeln!(f, "</style>\n<main>\n<h1>Allocators and spill heuristics by cycles</h1>")?;
        self.summary(f)?;
        if !self.ranking.contenders.is_empty() {
            writeln!(
                f,
                "<h2>Ranking</h2>\n<p>{}. K is the number of registers.",
                escape(&self.ranking.caption(self.results.has_flags))
            )?;
            writeln!(f, "Contenders that cannot be told apart share a rank.</p>")?;
            write_table(f, &self.ranking.table())?;
            intervals::write(f, &self.ranking)?;
            writeln!(f, "<h2>By K</h2>\n<p>The winner for each K has a ring round it in the charts.</p>")?;
            write_table(f, &self.winners())?;
            self.charts(f, Scope::ALL, self.ranking.contenders.len())?;
            self.heat_map(f)?;
        }
        if let Some((sentence, table)) = self.ranking.bounds() {
            writeln!(f, "<h2>Bounds</h2>\n<p>{sentence}.</p>")?;
            write_table(f, &table)?;
        }
        if let Some((sentence, table)) = self.results.proofs() {
            writeln!(f, "<h2>Proofs</h2>\n<p>{sentence}</p>")?;
            write_table(f, &table)?;
        }
        if !self.ranking.contenders.is_empty() {
            writeln!(f, "<h2>By function</h2>\n<p>Open a program for its own charts, runs and hottest functions.</p>")?;
            (0..self.ranking.programs.len()).try_for_each(|program| self.program(f, program))?;
        }
        writeln!(f, "</main>\n</html>")
    }

    fn summary(&self, f: &mut Formatter) -> fmt::Result {
        for line in self.results.verdict(&self.ranking) {
            writeln!(f, "<p class=\"verdict\">{}</p>", escape(&line))?;
        }
        if let Some(version) = &self.results.conditions.mipskit {
            writeln!(f, "<p>Measured by mipskit {}.</p>", escape(version))?;
        }
        for (name, command) in &self.results.conditions.compilers {
            writeln!(f, "<p>{} is <code>{}</code>.</p>", escape(name), escape(command))?;
        }
        if !self.results.flags.is_empty() {
            writeln!(f, "<p>The shared flags were <code>{}</code>.</p>", escape(&self.results.flags.join(" ")))?;
        }
        self.results.notes.iter().try_for_each(|note| writeln!(f, "<p>Note: {}.</p>", escape(note)))?;
        for failure in &self.results.failures {
            writeln!(f, "<pre class=\"wrong\">{}</pre>", escape(&format!("{}: {}", failure.setup, failure.message)))?;
        }
        if let Some(comparison) = self.comparison {
            writeln!(f, "<h2>Change</h2>\n<p>{}</p>", comparison.verdict())?;
            write_table(f, &comparison.table())?;
        }
        Ok(())
    }

    fn winners(&self) -> Table {
        let mut table = Table::new(&["", "winner"], ["cycles"]);
        for (column, &machine) in self.ranking.machines.iter().enumerate() {
            let scope = Scope::ALL.on(column);
            let [winner, _] = self.ranking.extremes(scope);
            table.add(
                &[&self.ranking.machine_name(machine), &self.ranking.name(winner)],
                [rounded(winner.cycles(scope))],
            );
        }
        table
    }

    /// Charts the `count` fastest contenders in the scope. Each figure has a few of them, and each kind of machine has
    /// its own figures.
    fn charts(&self, f: &mut Formatter, scope: Scope, count: usize) -> fmt::Result {
        let mut contenders: Vec<_> = self.ranking.contenders.iter().collect();
        contenders.sort_by(|a, b| a.cycles(scope).total_cmp(&b.cycles(scope)));
        let machines: Vec<_> = self.ranking.machines.iter().copied().enumerate().collect();
        for family in machines.chunk_by(|(_, a), (_, b)| (a.cpu, a.float_regs) == (b.cpu, b.float_regs)) {
            let scopes: Vec<_> = family.iter().map(|&(column, _)| scope.on(column)).collect();
            let register_counts: Vec<_> = family.iter().map(|(_, machine)| machine.regs).collect();
            for (first, group) in (1..=count).step_by(MAX_SERIES).zip(contenders.chunks(MAX_SERIES)) {
                let places =
                    (contenders.len() > MAX_SERIES).then(|| format!("Places {first} to {} ", first + group.len() - 1));
                let heading = places.unwrap_or_default() + &self.ranking.family_name(family[0].1);
                write!(f, "<figure>")?;
                if !heading.is_empty() {
                    writeln!(f, "<h4>{}</h4>", escape(heading.trim_end()))?;
                }
                self.figure(f, group, &scopes, &register_counts)?;
                writeln!(f, "</figure>")?;
            }
        }
        Ok(())
    }

    fn figure(
        &self,
        f: &mut Formatter,
        group: &[&Contender],
        scopes: &[Scope],
        register_counts: &[u32],
    ) -> fmt::Result {
        let ranking = &self.ranking;
        let behind =
            |it: &Contender, scope: Scope| 100.0 * (it.cycles(scope) / ranking.extremes(scope)[0].cycles(scope) - 1.0);
        let spill_code = |it: &Contender, scope: Scope| match is_rival(&it.entry.allocator) {
            true => f64::NAN,
            false => it.share(scope, Row::spill_traffic),
        };
        let charts: [(_, _, Quantity, _); 3] = [
            ("Cycles", "", &|contender, scope| contender.cycles(scope), true),
            ("Cycles behind the best", "%", &behind, true),
            ("Spill code among instructions", "%", &spill_code, false),
        ];
        let names: Vec<_> = group.iter().map(|contender| ranking.name(contender)).collect();
        for (title, unit, value, has_winner) in charts {
            let series = group.iter().map(|it| scopes.iter().map(|&scope| value(it, scope)).collect()).collect();
            let winning = |&scope: &Scope| if has_winner { value(ranking.extremes(scope)[0], scope) } else { f64::NAN };
            let winning = scopes.iter().map(winning).collect();
            write!(f, "{}", Chart { title, unit, register_counts, names: &names, series, winning })?;
        }
        chart::write_legend(f, &names)
    }

    fn heat_map(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "<h2>By program</h2>\n<p>Cycles behind the best for that program, over all K.</p>")?;
        write!(f, "<div class=\"scroll\"><table class=\"heat\">\n<tr><th class=\"word\">program")?;
        for contender in &self.ranking.contenders {
            write!(f, "<th>{}", escape(&self.ranking.name(contender)))?;
        }
        for (position, program) in self.ranking.programs.iter().enumerate() {
            write!(f, "\n<tr><td class=\"word\">{}", escape(program))?;
            let scope = Scope::of_program(position);
            let fewest = self.ranking.extremes(scope)[0].cycles(scope);
            for ratio in self.ranking.contenders.iter().map(|contender| contender.cycles(scope) / fewest) {
                let heat = ((ratio - 1.0) / DARKEST_SLOWDOWN).min(1.0).sqrt();
                write!(
                    f,
                    "<td style=\"--heat:{heat:.2}\">{}",
                    if ratio == 1.0 { "best".into() } else { change(ratio) }
                )?;
            }
        }
        writeln!(f, "\n</table></div>")
    }

    fn program(&self, f: &mut Formatter, position: usize) -> fmt::Result {
        let (program, scope) = (self.ranking.programs[position], Scope::of_program(position));
        let [best, _] = self.ranking.extremes(scope);
        let (name, cycles) = (self.ranking.name(best), rounded(best.cycles(scope)));
        writeln!(
            f,
            "<details><summary>{} <span>{cycles} cycles with {}</span></summary>",
            escape(program),
            escape(&name)
        )?;
        self.charts(f, scope, MAX_SERIES)?;
        for (column, &machine) in self.ranking.machines.iter().enumerate() {
            let contenders = self.ranking.contenders.iter();
            let runs = contenders.flat_map(|it| it.rows_in(scope.on(column)).map(|row| (self.ranking.name(it), row)));
            let mut runs: Vec<_> = runs.collect();
            runs.sort_by_key(|(_, row)| row.cycles);
            if !runs.is_empty() {
                writeln!(f, "<h3>{}</h3>", escape(&self.ranking.machine_name(machine)))?;
                write_table(f, &totals(&runs))?;
                write_table(f, &self.functions(&runs))?;
            }
        }
        writeln!(f, "</details>")
    }

    fn functions(&self, runs: &[(String, &Row)]) -> Table {
        let mut cycles = BTreeMap::<&str, u64>::new();
        for function in self.results.functions_of(&runs[0].1.setup).iter().filter(|it| it.row.cycles > 0) {
            cycles.insert(&function.function, function.row.cycles);
        }
        let mut hottest: Vec<_> = cycles.keys().copied().collect();
        hottest.sort_by_key(|name| std::cmp::Reverse(cycles[name]));
        hottest.truncate(MAX_SHOWN_FUNCTIONS);
        let mut table = Table::new(&["cycles (spill code) in"], &hottest);
        for (name, row) in runs.iter().filter(|_| !hottest.is_empty()) {
            let functions = self.results.functions_of(&row.setup);
            let cell = |name: &&str| functions.iter().find(|it| it.function == *name).map_or("-".into(), function_cell);
            table.add(&[name], hottest.iter().map(cell));
        }
        table
    }
}

fn totals(runs: &[(String, &Row)]) -> Table {
    let headings = ["cycles", "instructions", "spill loads", "spill stores", "moves", "spilled values", "code bytes"];
    let mut table = Table::new(&[""], headings);
    for (name, row) in runs {
        let Row { cycles, instructions, spill_loads, spill_stores, moves, spilled_values, code_bytes, .. } = **row;
        let counts = [cycles, instructions, spill_loads, spill_stores, moves, spilled_values, code_bytes];
        table.add(&[name], counts.map(grouped));
    }
    table
}

fn function_cell(FunctionRow { row, gap, .. }: &FunctionRow) -> String {
    let proof = match gap {
        None => String::new(),
        Some(0.0) => ", proved".into(),
        Some(gap) => format!(", gap {:.2}%", 100.0 * gap),
    };
    format!("{} ({}{proof})", grouped(row.cycles), grouped(row.spill_traffic()))
}

fn write_table(f: &mut Formatter, table: &Table) -> fmt::Result {
    if table.rows.is_empty() {
        return Ok(());
    }
    write!(f, "<div class=\"scroll\"><table>")?;
    for (tag, cells) in [("th", &table.headings)].into_iter().chain(table.rows.iter().map(|cells| ("td", cells))) {
        write!(f, "\n<tr>")?;
        for (column, cell) in cells.iter().enumerate() {
            let class = match cell.starts_with(WINNER) {
                _ if column < table.word_columns => " class=\"word\"",
                true => " class=\"winner\"",
                false => "",
            };
            write!(f, "<{tag}{class}>{}", escape(cell))?;
        }
    }
    writeln!(f, "\n</table></div>")
}
