//! Tables of text, for both the terminal and the page, and the formatting of numbers in them.

use std::fmt;

pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The number of leading columns that hold words. The others hold numbers, and line up on the right.
    pub word_columns: usize,
}

impl Table {
    pub fn new(words: &[&str], numbers: impl IntoIterator<Item = impl ToString>) -> Self {
        let headings = words.iter().map(ToString::to_string).chain(numbers.into_iter().map(|it| it.to_string()));
        Self { headings: headings.collect(), rows: Vec::new(), word_columns: words.len() }
    }

    pub fn add(&mut self, words: &[&str], numbers: impl IntoIterator<Item = String>) {
        self.rows.push(words.iter().map(ToString::to_string).chain(numbers).collect());
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = [&self.headings].into_iter().chain(&self.rows);
        let width = |column: usize| lines.clone().map(|cells| cells[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.headings.len()).map(width).collect();
        for cells in lines {
            let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                let space = " ".repeat(width - cell.chars().count());
                if column < self.word_columns { format!("{cell}{space}") } else { format!("{space}{cell}") }
            });
            writeln!(f, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
        }
        Ok(())
    }
}

/// Formats a number as in `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// Formats a mean as a whole number, or as a dash if there was nothing to take the mean of.
pub fn rounded(mean: f64) -> String {
    if mean.is_nan() { "-".into() } else { grouped(mean.round() as u64) }
}

/// Formats a ratio as a change, so 1.025 becomes `+2.50%`.
pub fn change(ratio: f64) -> String {
    if ratio.is_nan() { "-".into() } else { format!("{:+.2}%", 100.0 * (ratio - 1.0)) }
}

/// Formats a count with its noun, as in `1 run` and `2 runs`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Joins names as in `a`, `a and b` and `a, b and c`.
pub fn listed(names: &[String]) -> String {
    match names {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => names.concat(),
    }
}
