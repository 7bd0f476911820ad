//! Collects what the compiler did with each function, for `mipskit explain`.

use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::options::{Backend, Level, Options};
use crate::pipeline::Compiler;
use crate::program::Symbols;
use crate::regalloc::{Allocator, Round};
use crate::{mips, tac};

pub struct Insight {
    pub functions: Vec<Inspected>,
    pub symbols: Symbols,
    /// A stack machine has no allocator.
    pub allocator: Option<Allocator>,
    /// The allocator that made the colouring rounds. If the chosen allocator colours no graph, `chaitin` is run on the
    /// same code.
    pub colourer: Option<Allocator>,
    /// The functions whose calls the optimiser may have inlined or turned into loops, sorted by name.
    pub reshaped: Vec<String>,
}

pub struct Inspected {
    pub name: String,
    pub tac: Vec<TacLine>,
    pub rounds: Vec<Round>,
}

pub struct TacLine {
    pub text: String,
    pub file: String,
    /// The source line, or 0 if the instruction comes from none.
    pub line: u32,
}

impl Compiler<'_> {
    pub fn inspect(&mut self) -> Option<Insight> {
        self.on_large_stack(|compiler| {
            let allocator =
                (compiler.options.backend == Backend::Registers).then_some(compiler.options.allocation.allocator);
            let colourer = allocator.map(|own| if own == Allocator::Briggs { own } else { Allocator::Chaitin });
            let program = if allocator.is_some() { compiler.optimised() } else { compiler.lowered() }?;
            let mut reports = match colourer {
                Some(colourer) => {
                    let mut named = program.clone();
                    named.functions.iter_mut().for_each(|function| tac::name_temps(function, &program.globals));
                    compiler.checked(mips::generate(&named, &traced(compiler.options, colourer)))?.functions
                }
                None => Vec::new(),
            };
            let is_optimised = allocator.is_some() && compiler.options.level != Level::O0;
            let reshaped = if is_optimised { reshaped(&compiler.lowered()?, &program) } else { Vec::new() };
            let globals = &program.globals;
            let inspect = |function: &tac::Function| {
                let line = |(location, text): (crate::program::Location, String)| {
                    let file = if location.is_known() { globals.files[location.file].clone() } else { String::new() };
                    TacLine { text, file, line: location.line }
                };
                let report = reports.iter_mut().find(|report| report.symbol == function.symbol);
                Inspected {
                    name: globals.symbols[function.symbol].name().to_owned(),
                    tac: tac::located_lines(function, globals).into_iter().map(line).collect(),
                    rounds: report.map(|report| std::mem::take(&mut report.allocation.rounds)).unwrap_or_default(),
                }
            };
            let functions = program.functions.iter().map(inspect).collect();
            Some(Insight { functions, symbols: program.globals.symbols, allocator, colourer, reshaped })
        })
    }
}

/// Returns the program's own functions that call themselves, that are gone, or that a remaining function calls from
/// fewer places than it did.
fn reshaped(before: &tac::Program, after: &tac::Program) -> Vec<String> {
    let remaining: FxHashSet<_> = after.functions.iter().map(|it| after.globals.symbols[it.symbol].name()).collect();
    let own: FxHashSet<_> = before.functions.iter().map(|it| before.globals.symbols[it.symbol].name()).collect();
    let later = call_sites(after);
    let changed = call_sites(before).into_iter().filter(|&((caller, callee), count)| {
        let has_fewer = remaining.contains(caller) && later.get(&(caller, callee)).is_none_or(|&left| left < count);
        own.contains(callee) && (has_fewer || caller == callee || !remaining.contains(callee))
    });
    let mut names: Vec<_> = changed.map(|((_, callee), _)| callee.to_owned()).collect();
    names.stable_sort();
    names.dedup();
    names
}

/// Counts the direct calls for each pair of caller and callee.
fn call_sites(program: &tac::Program) -> FxHashMap<(&str, &str), usize> {
    let symbols = &program.globals.symbols;
    let mut counts = FxHashMap::default();
    for function in &program.functions {
        for callee in function.calls().filter_map(tac::Call::direct) {
            *counts.entry((symbols[function.symbol].name(), symbols[callee].name())).or_default() += 1;
        }
    }
    counts
}

fn traced(options: &Options, allocator: Allocator) -> Options {
    let mut options = options.clone();
    (options.allocation.allocator, options.allocation.trace) = (allocator, true);
    options
}
