//! The interference graph. An edge joins two values that cannot share a register, because one is written while the
//! other is live. A copy does not make its two sides interfere, since they hold the same value (Chaitin).
//!
//! ```text
//! li    %a, 1
//! li    %b, 2         %a is live here, so %a and %b interfere
//! addu  %c, %a, %b    both die here, so %c may take the register of either
//! ```

use rustc_hash::FxHashSet;

use super::liveness::{Liveness, registers_written, value_written};
use crate::ids::Table;
use crate::mips::code::{Function, Register, RegisterSet};

pub struct Interference {
    /// The virtual neighbours of each value.
    pub neighbours: Table<Register, Vec<Register>>,
    /// The physical registers that interfere with each value, because they carry arguments or a call destroys them
    /// while the value is live.
    pub forbidden: Table<Register, RegisterSet>,
    /// Each value's neighbours with lower numbers, sorted for searching, as the graph was first built.
    earlier: Table<Register, Vec<Register>>,
    /// The edges that coalescing has added since the graph was built. The lower number of each pair comes first.
    added: FxHashSet<(Register, Register)>,
}

impl Interference {
    pub fn of(function: &Function, liveness: &Liveness) -> Self {
        let count = function.registers.len();
        let mut neighbours: Table<Register, Vec<Register>> = Table::filled(Vec::new(), count);
        liveness.walk(function, |_, instruction, live| {
            let Some(written) = value_written(instruction) else { return };
            let (copied, class) = (instruction.as_copy().map(|(_, from)| from), function.class(written));
            for &other in live.values() {
                if other != written && Some(other) != copied && function.class(other) == class {
                    neighbours[written].push(other);
                    neighbours[other].push(written);
                }
            }
        });
        let (mut last_seen_by, mut earlier) = (Table::filled(Register::ZERO, count), Table::filled(Vec::new(), count));
        for (value, list) in neighbours.iter_mut() {
            list.retain(|&other| std::mem::replace(&mut last_seen_by[other], value) != value);
            list.iter().filter(|&&other| other > value).for_each(|&other| earlier[other].push(value));
        }
        Self { neighbours, forbidden: forbidden(function, liveness), earlier, added: FxHashSet::default() }
    }

    pub fn interferes(&self, first: Register, second: Register) -> bool {
        let (low, high) = (first.min(second), first.max(second));
        self.earlier[high].binary_search(&low).is_ok() || self.added.contains(&(low, high))
    }

    /// Adds an edge, and returns true if it is new.
    pub fn add(&mut self, first: Register, second: Register) -> bool {
        let is_new = !self.interferes(first, second);
        if is_new {
            self.added.insert((first.min(second), first.max(second)));
            self.neighbours[first].push(second);
            self.neighbours[second].push(first);
        }
        is_new
    }

    /// Returns the number of neighbours that could take one of `colours` from the value.
    pub fn degree(&self, value: Register, colours: RegisterSet) -> usize {
        self.neighbours[value].len() + (self.forbidden[value] & colours).len()
    }
}

/// Finds the physical registers that interfere with each value.
fn forbidden(function: &Function, liveness: &Liveness) -> Table<Register, RegisterSet> {
    let mut forbidden = Table::filled(RegisterSet::EMPTY, function.registers.len());
    liveness.walk(function, |_, instruction, live| {
        let copied = instruction.as_copy().map(|(_, from)| from);
        if let Some(value) = value_written(instruction) {
            forbidden[value] |= live.physical - copied.into_iter().filter(|from| from.is_physical()).collect();
        }
        let written = registers_written(instruction);
        if !written.is_empty() {
            let others = live.values().iter().filter(|&&value| Some(value) != copied);
            others
                .filter(|&&value| Some(value) != instruction.destination)
                .for_each(|&value| forbidden[value] |= written);
        }
    });
    forbidden
}
