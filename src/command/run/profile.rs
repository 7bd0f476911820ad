//! `--profile` and `--folded` show where the cycles went.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use mipskit_assembler::Image;
use mipskit_machine::{Counts, Profile};

use crate::command::launch::Program;
use crate::command::source_text::{SourceText, function_name};
use crate::terminal::grouped;

const ROWS: usize = 20;

/// Makes tables of the costliest functions, and of the costliest lines in the program's own code.
pub fn tables(program: &Program, profile: &Profile) -> String {
    let image = &program.image;
    let (mut functions, mut lines) = (BTreeMap::<_, Counts>::new(), BTreeMap::<_, Counts>::new());
    for &(address, counts) in &profile.addresses {
        *functions.entry(function_name(image, address)).or_default() += counts;
        if let Some(location) = image.location(address).filter(|_| !image.is_library(address)) {
            *lines.entry((location.file, location.line)).or_default() += counts;
        }
    }
    let total = functions.values().map(|counts| counts.cycles).sum();
    let mut text = SourceText::new(program);
    let line = |(file, line)| {
        let source = text.line(file, line).unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        format!("{file}:{line:<4} {source}")
    };
    let tables = [table("function", functions, total, |name| name), table("line", lines, total, line)];
    tables.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn table<Key>(
    noun: &str,
    rows: BTreeMap<Key, Counts>,
    total: u64,
    mut name: impl FnMut(Key) -> String,
) -> Option<String> {
    let mut rows: Vec<_> = rows.into_iter().collect();
    rows.sort_by_key(|(_, counts)| Reverse(counts.cycles));
    let rest = rows.split_off(rows.len().min(ROWS));
    let mut named: Vec<_> = rows.into_iter().map(|(key, counts)| (name(key), counts)).collect();
    if !rest.is_empty() {
        let mut sum = Counts::default();
        rest.iter().for_each(|&(_, counts)| sum += counts);
        named.push((format!("({} more)", rest.len()), sum));
    }
    let mut text =
        format!("{:>13} {:>6} {:>13} {:>12} {:<8}  {noun}\n", "cycles", "share", "instructions", "stalls", "mostly");
    for (name, counts) in &named {
        let causes = counts.stalls.by_cause();
        let [cycles, instructions, stalls] =
            [counts.cycles, counts.instructions, causes.iter().map(|cause| cause.1).sum()].map(grouped);
        let cause = causes.iter().filter(|cause| cause.1 > 0).max_by_key(|cause| cause.1).map_or("", |cause| cause.0);
        let share = 100.0 * counts.cycles as f64 / total.max(1) as f64;
        text +=
            &format!("{cycles:>13} {share:>5.1}% {instructions:>13} {stalls:>12} {cause:<8}  {}\n", name.trim_end());
    }
    (!named.is_empty()).then_some(text)
}

/// Makes a line such as `main;sort;swap 1234` for each chain of calls, with the cycles spent in its last function.
pub fn folded(image: &Image, profile: &Profile) -> String {
    let mut chains: Vec<String> = Vec::new();
    let mut cycles = BTreeMap::<String, u64>::new();
    for path in &profile.paths {
        let name = function_name(image, path.function)
            .replace(|character: char| character == ';' || character.is_whitespace(), "_");
        let chain = path.parent.map_or(name.clone(), |parent| format!("{};{name}", chains[parent]));
        if path.own_cycles > 0 {
            *cycles.entry(chain.clone()).or_default() += path.own_cycles;
        }
        chains.push(chain);
    }
    cycles.iter().map(|(chain, cycles)| format!("{chain} {cycles}\n")).collect()
}
