//! `--spill profile`: the allocator weighs blocks by an [edge profile](tac::profile) of the optimised code.
//!
//! It is the mechanism of `--write-profile` and `--use-profile`, applied after the optimiser in place of before it. Only
//! the allocator is told the counts. So it gets the same code as with any other heuristic, and a comparison is fair.

use rustc_hash::FxHashMap;

use super::code::{BlockId, Function};
use crate::graph::Flow;
use crate::ids::Table;
use crate::program::SymbolId;
use crate::tac::{self, Likelihood};

/// Returns the optimised program with counters in it, for the first run.
pub fn with_counters(program: &tac::Program) -> tac::Program {
    let mut counting = super::with_words_only(program);
    tac::profile::instrument(&mut counting);
    counting
}

/// The functions that the first run called, with the probabilities that it measured.
#[derive(Default)]
pub struct Measured {
    functions: FxHashMap<SymbolId, tac::Function>,
}

impl Measured {
    /// `profile` is the text that the first run of the same program left.
    pub fn new(program: &tac::Program, profile: &str) -> Self {
        let mut program = program.clone();
        // A program can overwrite its own counts. It is then allocated by the estimates, which needs no warning.
        tac::profile::apply(&mut program, "", profile);
        let was_called = |function: &tac::Function| function.attributes.measured_calls > Some(0.0);
        Self { functions: program.functions.into_iter().filter(was_called).map(|it| (it.symbol, it)).collect() }
    }

    /// Runs `allocate` with the measured frequencies in place of the estimated ones.
    pub fn during<T>(&self, function: &mut Function, allocate: impl FnOnce(&mut Function) -> T) -> T {
        let Some(source) = self.functions.get(&function.symbol) else { return allocate(function) };
        let mut frequencies = frequencies(function, source);
        let mut exchange = |function: &mut Function| {
            let pairs = function.blocks.values_mut().zip(frequencies.values_mut());
            pairs.for_each(|(block, other)| std::mem::swap(&mut block.frequency, other));
        };
        exchange(function);
        let result = allocate(function);
        exchange(function);
        result
    }
}

/// Selection makes several blocks of some source blocks. One that only leads on to another source block stands for an
/// edge, and the others keep their estimated share of their source block.
fn frequencies(function: &Function, source: &tac::Function) -> Table<BlockId, f32> {
    let likelihood = Likelihood::of(source, &Flow::of(source));
    let mut edges: FxHashMap<(BlockId, BlockId), f32> = FxHashMap::default();
    for (from, block) in source.blocks.iter() {
        for (index, edge) in block.terminator.edges().iter().enumerate() {
            *edges.entry((from, edge.target)).or_default() += likelihood.probability(source, from, index);
        }
    }
    // Blocks are in reverse postorder, so the first block of each source block is met before its others.
    let mut firsts: Table<BlockId, BlockId> = function.blocks.ids().collect();
    let mut frequencies = Table::new();
    for (id, block) in function.blocks.iter() {
        let first = &function.blocks[firsts[id]];
        let origin = first.origin.expect("every block is made from a source block");
        let onward = if let [only] = block.successors[..] { function.blocks[only].origin } else { None };
        let share = match onward.and_then(|target| edges.get(&(origin, target))) {
            _ if block.origin.is_some() => 1.0,
            Some(&probability) => probability,
            None => block.frequency / first.frequency.max(f32::MIN_POSITIVE),
        };
        frequencies.push(likelihood.frequency[origin] * share);
        for &successor in block.successors.iter().filter(|&&it| function.blocks[it].origin.is_none()) {
            firsts[successor] = firsts[id];
        }
    }
    frequencies
}
