//! Parses the flags of `bench` that take lists, with commas between the items.

use std::path::{Path, PathBuf};

use mipskit_compiler::regalloc::{Allocator, MIN_REGISTERS, Spill};
use mipskit_driver::values::{self, OrExec};

/// The alias keeps clap from treating the flag as one that may be repeated.
pub type List<T> = Vec<T>;

/// Splits at commas, except those inside a formula's brackets or a command's quotation marks.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quote) = (0, None);
    text.split(move |character: char| {
        match (quote, character) {
            (None, '\'' | '"') => quote = Some(character),
            (None, '(') => depth += 1,
            (None, ')') => depth -= 1,
            _ if quote == Some(character) => quote = None,
            _ => {}
        }
        character == ',' && depth == 0 && quote.is_none()
    })
}

/// Parses a list of allocators or heuristics. An `exec:` command may have commas of its own, so it continues until the
/// next item that is valid by itself.
fn contenders<T: Clone + std::str::FromStr<Err = String>>(text: &str, all: &[T]) -> Result<List<OrExec<T>>, String> {
    let mut list: List<OrExec<T>> = Vec::new();
    for item in items(text) {
        match item.trim().parse::<OrExec<T>>() {
            Ok(parsed) => list.push(parsed),
            Err(_) if item.trim() == "all" => list.extend(all.iter().cloned().map(OrExec::BuiltIn)),
            Err(problem) => match list.last_mut() {
                Some(OrExec::Exec(command)) => command.push_str(&format!(",{item}")),
                _ => return Err(problem),
            },
        }
    }
    Ok(list)
}

pub fn allocators(text: &str) -> Result<List<OrExec<Allocator>>, String> {
    contenders(text, Allocator::ALL)
}

pub fn spills(text: &str) -> Result<List<OrExec<Spill>>, String> {
    contenders(text, Spill::ALL)
}

/// Separates the built-in choices from the `exec:` commands.
pub fn separate<T: Clone>(list: &Option<List<OrExec<T>>>) -> (Vec<T>, Vec<String>) {
    let (mut built_in, mut commands) = (Vec::new(), Vec::new());
    for item in list.iter().flatten().cloned() {
        match item {
            OrExec::BuiltIn(choice) => built_in.push(choice),
            OrExec::Exec(command) => commands.push(command),
        }
    }
    (built_in, commands)
}

pub fn register_counts(text: &str) -> Result<List<u32>, String> {
    counts(text, values::register_count)
}

pub fn float_register_counts(text: &str) -> Result<List<u32>, String> {
    counts(text, values::float_register_count)
}

/// Parses a list in which each item is a number, or a range such as `4-8`.
fn counts(text: &str, count: fn(&str) -> Result<u32, String>) -> Result<List<u32>, String> {
    let mut list = Vec::new();
    for item in items(text) {
        let (first, last) = item.split_once(['-', '–']).unwrap_or((item, item));
        match (count(first.trim())?, count(last.trim())?) {
            (..MIN_REGISTERS, _) => return Err(format!("allocation needs at least {MIN_REGISTERS} registers")),
            (first, last) if first > last => return Err(format!("the range runs backwards; write {last}-{first}")),
            (first, last) => list.extend(first..=last),
        }
    }
    Ok(list)
}

/// Parses a list of CPUs. If the whole text names a file, it is one CPU even if it has a comma.
pub fn cpus(text: &str) -> Result<List<PathBuf>, String> {
    Ok(if Path::new(text).exists() {
        vec![text.into()]
    } else {
        text.split(',').map(|cpu| cpu.trim().into()).collect()
    })
}
