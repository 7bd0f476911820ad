//! Finds which registers hold the same *content*. After `move %b, %a`, an allocator may serve both names with one
//! physical register, so a lower bound has to count contents and not names.
//!
//! This analysis knows every equality that the [checker](crate::regalloc::checker) lets an allocator rely on. A copy
//! shares the content of its source, and two names share a content after a join if they did on every path to it.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::graph::Cfg;
use crate::ids::Table;
use crate::mips::code::{BlockId, Constant, Function, Instruction, Register, RegisterSet};
use crate::regalloc::liveness::Liveness;
use crate::regalloc::prepare;
use crate::regalloc::problem::is_move;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// A constant can be rematerialised at any time, so it needs neither a load nor a store.
    Constant(Constant),
    /// The content of a reserved register, such as `$sp`, is always available.
    Reserved(Register),
    /// The result of some instruction. The number means something only within one block.
    Computed(usize),
}

/// The content of each register at one point of a block.
pub struct Contents {
    held: FxHashMap<Register, Content>,
    next: usize,
}

impl Contents {
    pub fn new(names: &[Register], contents: &[Content]) -> Self {
        Self { held: names.iter().copied().zip(contents.iter().copied()).collect(), next: names.len() }
    }

    pub fn of(&self, name: Register) -> Content {
        self.held.get(&name).copied().unwrap_or(Content::Reserved(name))
    }

    /// Updates the contents to those that hold after the instruction.
    pub fn step(&mut self, function: &Function, instruction: &Instruction) {
        if let Some(to) = instruction.destination.filter(|_| is_move(function, instruction)) {
            let made = instruction.as_constant().map(Content::Constant);
            self.held.insert(to, made.unwrap_or_else(|| self.of(instruction.sources()[0])));
            return;
        }
        let reserved: RegisterSet = function.reserved;
        for name in instruction.definitions().filter(|&name| !reserved.contains(name)) {
            self.held.insert(name, Content::Computed(self.next));
            self.next += 1;
        }
    }
}

/// Returns, for each block, the contents of its live-in values, in the order of [`Liveness::live_in`].
pub fn on_entry(function: &Function, cfg: &Cfg, liveness: &Liveness) -> Table<BlockId, Vec<Content>> {
    let mut known: Table<BlockId, Option<Vec<Content>>> = Table::filled(None, function.blocks.len());
    let zero = |&unwritten: &Register| Content::Constant(prepare::zero(function.kind(unwritten)));
    known[Function::ENTRY] = Some(liveness.live_in(Function::ENTRY).iter().map(zero).collect());
    let mut work = BTreeSet::new();
    work.insert((0, Function::ENTRY));
    while let Some((_, block)) = work.pop_first() {
        let mut contents = Contents::new(liveness.live_in(block), known[block].as_deref().unwrap_or_default());
        function.blocks[block].instructions.iter().for_each(|instruction| contents.step(function, instruction));
        for &successor in cfg.successors(block) {
            let arriving: Vec<_> = liveness.live_in(successor).iter().map(|&name| contents.of(name)).collect();
            let met = Some(meet(known[successor].as_ref().unwrap_or(&arriving), &arriving));
            if known[successor] != met {
                known[successor] = met;
                work.insert((cfg.position(successor), successor));
            }
        }
    }
    known.into_values().map(Option::unwrap_or_default).collect()
}

/// Returns the equalities that hold on both of two paths, with computed contents numbered from 0.
fn meet(first: &[Content], second: &[Content]) -> Vec<Content> {
    let mut numbers = FxHashMap::default();
    let both = first.iter().zip(second).map(|(&one, &other)| {
        let next = Content::Computed(numbers.len());
        if one == other && !matches!(one, Content::Computed(_)) {
            one
        } else {
            *numbers.entry((one, other)).or_insert(next)
        }
    });
    both.collect()
}
