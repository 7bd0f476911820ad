//! The results as one HTML page, which needs no script and no other file.

mod chart;

use std::collections::BTreeMap;
use std::fmt::{self, Formatter};

use html_escape::encode_quoted_attribute as escape;

use crate::ranking::{Contender, Ranking, Scope};
use crate::table::{Table, change, grouped, rounded};
use crate::{BenchResults, Comparison, FunctionRow, Row};
use chart::Chart;

/// How many of a program's functions are shown. The JSON has them all.
const HOTTEST: usize = 6;
/// A cell is at its darkest this far behind the best.
const DARKEST: f64 = 0.5;

impl BenchResults {
    /// What `--html` writes.
    pub fn to_html(&self, comparison: Option<&Comparison>) -> String {
        let page = Page { results: self, ranking: Ranking::of(&self.rows), comparison };
        fmt::from_fn(|f| page.write(f)).to_string()
    }
}

/// What a chart plots.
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
        (0..self.ranking.contenders.len()).try_for_each(|rank| chart::write_series_style(f, rank))?;
        writeln!(f, "</style>\n<main>\n<h1>Allocators and spill heuristics by cycles</h1>")?;
        self.summary(f)?;
        if !self.ranking.contenders.is_empty() {
            writeln!(f, "<h2>Ranking</h2>\n<p>{}. K is the number of registers.</p>", self.ranking.caption())?;
            write_table(f, &self.ranking.table())?;
            self.charts(f, Scope::ALL)?;
            self.heat_map(f)?;
        }
        if let Some((sentence, table)) = self.results.proofs() {
            writeln!(f, "<h2>Proofs</h2>\n<p>{sentence}</p>")?;
            write_table(f, &table)?;
        }
        if !self.ranking.contenders.is_empty() {
            writeln!(f, "<h2>By function</h2>\n<p>Open a program for its own charts, runs and hottest functions.</p>")?;
            self.ranking.programs.iter().try_for_each(|program| self.program(f, program))?;
        }
        writeln!(f, "</main>\n</html>")
    }

    fn summary(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "<p class=\"verdict\">{}</p>", escape(&self.results.verdict(&self.ranking)))?;
        if !self.results.flags.is_empty() {
            writeln!(f, "<p>Every run had <code>{}</code>.</p>", escape(&self.results.flags.join(" ")))?;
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

    fn charts(&self, f: &mut Formatter, scope: Scope) -> fmt::Result {
        let ranking = &self.ranking;
        let behind =
            |it: &Contender, scope: Scope| 100.0 * (it.cycles(scope) / ranking.extremes(scope)[0].cycles(scope) - 1.0);
        let charts: [(_, _, Quantity); 3] = [
            ("Cycles", "", &|contender, scope| contender.cycles(scope)),
            ("Cycles behind the best", "%", &behind),
            ("Spill code among instructions", "%", &|contender, scope| contender.share(scope, Row::spill_traffic)),
        ];
        let names: Vec<_> = ranking.contenders.iter().map(|contender| ranking.name(contender)).collect();
        writeln!(f, "<figure>")?;
        for (title, unit, value) in charts {
            let series = |contender| ranking.register_counts.iter().map(|&k| value(contender, scope.at(k))).collect();
            let series = ranking.contenders.iter().map(series).collect();
            write!(f, "{}", Chart { title, unit, register_counts: &ranking.register_counts, names: &names, series })?;
        }
        chart::write_legend(f, &names)?;
        writeln!(f, "</figure>")
    }

    fn heat_map(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "<h2>By program</h2>\n<p>Cycles behind the best for that program, over all K.</p>")?;
        write!(f, "<div class=\"scroll\"><table class=\"heat\">\n<tr><th class=\"word\">program")?;
        for contender in &self.ranking.contenders {
            write!(f, "<th>{}", escape(&self.ranking.name(contender)))?;
        }
        for &program in &self.ranking.programs {
            write!(f, "\n<tr><td class=\"word\">{}", escape(program))?;
            let scope = Scope { program: Some(program), regs: None };
            let fewest = self.ranking.extremes(scope)[0].cycles(scope);
            for ratio in self.ranking.contenders.iter().map(|contender| contender.cycles(scope) / fewest) {
                let heat = ((ratio - 1.0) / DARKEST).min(1.0).sqrt();
                write!(
                    f,
                    "<td style=\"--heat:{heat:.2}\">{}",
                    if ratio == 1.0 { "best".into() } else { change(ratio) }
                )?;
            }
        }
        writeln!(f, "\n</table></div>")
    }

    fn program(&self, f: &mut Formatter, program: &str) -> fmt::Result {
        let scope = Scope { program: Some(program), regs: None };
        let [best, _] = self.ranking.extremes(scope);
        let (name, cycles) = (self.ranking.name(best), rounded(best.cycles(scope)));
        writeln!(
            f,
            "<details><summary>{} <span>{cycles} cycles with {}</span></summary>",
            escape(program),
            escape(&name)
        )?;
        self.charts(f, scope)?;
        for regs in best.rows_in(scope).map(|row| row.setup.regs) {
            let contenders = self.ranking.contenders.iter();
            let runs = contenders.flat_map(|it| it.rows_in(scope.at(regs)).map(|row| (self.ranking.name(it), row)));
            let mut runs: Vec<_> = runs.collect();
            runs.sort_by_key(|(_, row)| row.cycles);
            writeln!(f, "<h3>K = {regs}</h3>")?;
            write_table(f, &totals(&runs))?;
            write_table(f, &self.functions(&runs))?;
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
        hottest.truncate(HOTTEST);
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
            write!(f, "<{tag}{}>{}", if column < table.word_columns { " class=\"word\"" } else { "" }, escape(cell))?;
        }
    }
    writeln!(f, "\n</table></div>")
}
