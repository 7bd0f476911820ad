//! Profiles: how often each function was called and each edge of its branches and switches was taken.
//!
//! The edges are those of the code as it is first lowered, so a profile serves at any level of optimisation.
//! Only `--spill profile` counts those of the optimised code.
//!
//! The program keeps the counts in one table, which also holds the names and checksums that go with them.

use std::fmt::Write;

use mipskit_diagnostics::Diagnostic;
use rustc_hash::FxHashMap;

use super::{Address, BlockId, Function, Instruction, Operand, Operation, Program, Terminator};
use crate::program::{Access, Data, DataItem, Location, SymbolId, SymbolKind, Symbols};
use crate::scalar::{BinaryOp, Type, Value};

/// The symbol of the table. Two words give the sizes of its parts: the 64-bit counters, and then lines that describe them.
pub const TABLE: &str = "__mipskit_profile";
const FIRST_LINE: &str = "mipskit profile 1";
const LAST_LINE: &str = "end";
/// An edge that was never taken is still taken to be this likely.
const MIN_PROBABILITY: f32 = 1e-4;

/// Returns the edges that have counters, in the order of the counters. The count of calls comes before them.
fn counted_edges(function: &Function) -> Vec<(BlockId, usize)> {
    let choices = function.blocks.iter().filter(|(_, block)| is_choice(&block.terminator));
    choices.flat_map(|(id, block)| (0..block.terminator.edges().len()).map(move |edge| (id, edge))).collect()
}

fn is_choice(terminator: &Terminator) -> bool {
    matches!(terminator, Terminator::Branch { .. } | Terminator::Switch { .. })
}

/// Returns the function's name, without the number that keeps it apart from others, and a checksum of its edges.
fn key(function: &Function, symbols: &Symbols) -> (String, String) {
    let mut checksum = 0x811c_9dc5_u32;
    for block in function.blocks.values() {
        for word in block.terminator.edges().iter().map(|edge| edge.target.0).chain([u32::MAX]) {
            checksum = (checksum ^ word).wrapping_mul(0x0100_0193);
        }
    }
    let name = symbols[function.symbol].name().split(['.', ' ']).find(|part| !part.is_empty()).unwrap_or("_");
    (name.to_owned(), format!("{checksum:08x}"))
}

/// Makes a program in either form count its calls and edges.
pub fn instrument(program: &mut Program) {
    let table = program.globals.symbols.external(TABLE, SymbolKind::Data);
    let (mut lines, mut offset) = (String::new(), 8);
    for function in &mut program.functions {
        let ((name, checksum), edges) = (key(function, &program.globals.symbols), counted_edges(function));
        _ = writeln!(lines, "{} {name} {checksum}", 1 + edges.len());
        let landings: Vec<BlockId> = edges.into_iter().map(|(from, edge)| function.split_edge(from, edge)).collect();
        for block in std::iter::once(BlockId::ENTRY).chain(landings) {
            count(function, block, table, offset);
            offset += 8;
        }
    }
    let sizes = [offset - 8, lines.len() as u32].map(u32::to_le_bytes).concat();
    let zeroed = Data::zeroed(table, offset + lines.len() as u32, 8);
    let items = vec![(0, DataItem::Bytes(sizes)), (offset, DataItem::Bytes(lines.into_bytes()))];
    program.globals.data.push(Data { items, ..zeroed });
    let symbol = &mut program.globals.symbols[table];
    (symbol.defined, symbol.is_kept) = (Some(Location::NONE), true);
}

fn count(function: &mut Function, block: BlockId, table: SymbolId, offset: u32) {
    let (address, access) = (Address::from(Operand::Symbol(table, offset as i32)), Access::plain(Type::I64));
    let [old, new] = [(); 2].map(|()| function.new_temp(Type::I64));
    let steps = [
        Instruction::assign(old, Operation::Load { address, access }, Location::NONE),
        Instruction::assign(new, Operation::Binary(BinaryOp::Add, old.into(), Value::I64(1).into()), Location::NONE),
        Instruction::effect(Operation::Store { address, value: new.into(), access }, Location::NONE),
    ];
    function.blocks[block].instructions.splice(..0, steps);
}

/// Makes the text of a profile from the bytes of the table after a run. It fails if the program has overwritten them.
pub fn text(table: &[u8]) -> Option<String> {
    let word = |at: usize| Some(u32::from_le_bytes(table.get(at..at + 4)?.try_into().ok()?) as usize);
    let (counters, rest) = table.get(8..)?.split_at_checked(word(0)?)?;
    let mut counts = counters.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
    let mut text = format!("{FIRST_LINE}\n");
    for line in std::str::from_utf8(rest.get(..word(4)?)?).ok()?.lines() {
        let (length, key) = line.split_once(' ')?;
        text += key;
        counts.by_ref().take(length.parse().ok()?).for_each(|count| _ = write!(text, " {count}"));
        text.push('\n');
    }
    Some(text + LAST_LINE + "\n")
}

/// The counts of each function, by its name and checksum. The counts of functions that share both are added up.
type Counts<'a> = FxHashMap<(&'a str, &'a str), Vec<f64>>;

/// An error is the number of the first line that is wrong.
fn parse(text: &str) -> Result<Counts<'_>, usize> {
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    lines.next().filter(|&(_, line)| line == FIRST_LINE).ok_or(1_usize)?;
    let mut functions = Counts::default();
    for (number, line) in lines {
        if line == LAST_LINE {
            return Ok(functions);
        }
        let mut words = line.split_whitespace();
        let key = words.next().zip(words.next()).ok_or(number)?;
        let counts: Vec<u64> = words.map(str::parse).collect::<Result<_, _>>().map_err(|_| number)?;
        let sums = functions.entry(key).or_insert_with(|| vec![0.0; counts.len()]);
        if counts.is_empty() || sums.len() != counts.len() {
            return Err(number);
        }
        sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count as f64);
    }
    Err(text.lines().count())
}

/// Gives a program the probabilities of the profile called `file`. It returns a warning if the profile does not fit.
pub fn apply(program: &mut Program, file: &str, text: &str) -> Option<Diagnostic> {
    let help = "write it again with `mipskit run --write-profile`";
    let functions = match parse(text) {
        Ok(functions) => functions,
        Err(line) => {
            let message = format!("the profile {file} is damaged at line {line}, so it is not used");
            return Some(Diagnostic::warning(message).help(help));
        }
    };
    let steps = functions.values().flatten().sum::<f64>().max(1.0);
    let mut stale = Vec::new();
    for function in &mut program.functions {
        let (name, checksum) = key(function, &program.globals.symbols);
        let length = 1 + counted_edges(function).len();
        match functions.get(&(name.as_str(), checksum.as_str())).filter(|counts| counts.len() == length) {
            Some(counts) => annotate(function, counts, steps),
            None => stale.push(name.clone()),
        }
    }
    let others = match stale.len() {
        0 => return None,
        1 => String::new(),
        2 => " or for 1 other function".to_owned(),
        count => format!(" or for {} other functions", count - 1),
    };
    let message = format!("the profile {file} is out of date: it has no counts that fit for `{}`{others}", stale[0]);
    Some(Diagnostic::warning(message).help(help))
}

fn annotate(function: &mut Function, counts: &[f64], steps: f64) {
    function.attributes.measured_calls = Some((1e6 * counts[0] / steps) as f32);
    let mut rest = &counts[1..];
    for block in function.blocks.values_mut().filter(|block| is_choice(&block.terminator)) {
        let own;
        (own, rest) = rest.split_at(block.terminator.edges().len());
        let total: f64 = own.iter().sum();
        let share = |edge: usize| (own[edge] / total) as f32;
        match &mut block.terminator {
            _ if total == 0.0 => {}
            Terminator::Branch { probability, .. } => {
                *probability = Some(share(0).clamp(MIN_PROBABILITY, 1.0 - MIN_PROBABILITY));
            }
            Terminator::Switch { cases, .. } => {
                let mut sharers = vec![0.0; own.len()];
                cases.iter().for_each(|case| sharers[case.edge] += 1.0);
                let least = MIN_PROBABILITY / cases.len() as f32;
                cases
                    .iter_mut()
                    .for_each(|case| case.probability = Some(share(case.edge).max(least) / sharers[case.edge]));
            }
            _ => unreachable!("it is a choice"),
        }
    }
}
