//! Spills a value *everywhere*. The value lives in a stack slot. Each read of it becomes a load into a new, short-lived
//! temporary, and each write becomes a store.
//!
//! ```text
//! before                after spilling %a
//! addiu %a, %x, 1       addiu  %t1, %x, 1
//!                       spill  %t1 to slot 0
//! addu  %b, %a, %y      reload %t2 from slot 0
//!                       addu   %b, %t2, %y
//! ```
//!
//! A constant can instead be *rematerialised*, which means that it is computed again wherever it is read.

use super::Job;
use super::liveness::{Liveness, value_written, values_read};
use crate::ids::Table;
use crate::mips::code::{Constant, Function, Instruction, Kind, Register, SlotId};
use crate::program::Location;

/// The place that a value is fetched from when it is not in a register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backing {
    Slot(SlotId),
    Constant(Constant),
}

impl Backing {
    pub fn fetch(self, kind: Kind, to: Register, location: Location) -> Instruction {
        match self {
            Self::Slot(slot) => Instruction::reload(kind, to, slot, location),
            Self::Constant(constant) => Instruction::constant(to, constant, location),
        }
    }
}

/// Returns, for each value, the constant that all of its definitions make, if there is one.
pub fn constants(function: &Function) -> Table<Register, Option<Constant>> {
    let mut constants = Table::filled(None, function.registers.len());
    let mut is_written = Table::filled(false, function.registers.len());
    for instruction in function.instructions() {
        if let Some(value) = value_written(instruction) {
            let is_first = !std::mem::replace(&mut is_written[value], true);
            constants[value] = instruction.as_constant().filter(|&made| is_first || constants[value] == Some(made));
        }
    }
    constants
}

/// Returns the destination and source of a copy that can become a load or a store. A copy into a reserved register,
/// such as `$sp`, cannot.
pub fn as_foldable_copy(function: &Function, instruction: &Instruction) -> Option<(Register, Register)> {
    instruction.as_copy().filter(|&(to, _)| !function.reserved.contains(to))
}

/// Spills each value to a slot of its own.
pub fn spill(job: &mut Job, values: impl IntoIterator<Item = Register>) {
    spill_groups(job, values.into_iter().map(|value| (value, value)));
}

/// Spills the value of each `(value, group)` pair. The values of one group must not interfere, because they share a
/// slot. Returns where each value went.
pub fn spill_groups(
    job: &mut Job,
    values: impl IntoIterator<Item = (Register, Register)>,
) -> Table<Register, Option<Backing>> {
    let count = job.function.registers.len();
    let constants = job.constants();
    let (mut backing, mut slots) = (Table::filled(None, count), Table::filled(None, count));
    for (value, group) in values {
        let mut slot = || *slots[group].get_or_insert_with(|| job.function.new_spill_slot(job.function.kind(value)));
        backing[value] = Some(constants[value].map_or_else(|| Backing::Slot(slot()), Backing::Constant));
        job.note_spill(value);
        if let Some(Backing::Slot(slot)) = backing[value] {
            job.function.spilled.push((slot, value));
        }
    }
    for id in job.function.blocks.ids() {
        let old = std::mem::take(&mut job.function.blocks[id].instructions);
        let mut rewriter = Rewriter { function: job.function, backing: &backing, code: Vec::with_capacity(old.len()) };
        old.into_iter().for_each(|instruction| rewriter.rewrite(instruction));
        job.function.blocks[id].instructions = rewriter.code;
    }
    job.liveness = Liveness::of(job.function);
    backing
}

struct Rewriter<'a> {
    function: &'a mut Function,
    backing: &'a Table<Register, Option<Backing>>,
    code: Vec<Instruction>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, mut instruction: Instruction) {
        let location = instruction.location;
        let written = value_written(&instruction).and_then(|value| Some((value, self.backing[value]?)));
        match (as_foldable_copy(self.function, &instruction), written) {
            (_, Some((_, Backing::Constant(_)))) => return,
            (Some((_, from)), Some((_, backing))) if self.backing[from] == Some(backing) => return,
            (Some((to, from)), Some((_, Backing::Slot(slot)))) => {
                let from = self.fetch(from, location);
                return self.code.push(Instruction::spill(self.function.kind(to), slot, from, location));
            }
            (Some((to, from)), None) => {
                if let Some(backing) = self.backing[from] {
                    return self.code.push(backing.fetch(self.function.kind(from), to, location));
                }
            }
            (None, _) => {}
        }
        for value in values_read(&instruction) {
            let temporary = self.fetch(value, location);
            instruction.rename(|name| if name == value { temporary } else { name });
        }
        let Some((value, Backing::Slot(slot))) = written else { return self.code.push(instruction) };
        let renamed = instruction.destination.filter(|_| instruction.reads_destination());
        let temporary = renamed.unwrap_or_else(|| self.function.new_register_like(value));
        instruction.destination = Some(temporary);
        self.code.extend([instruction, Instruction::spill(self.function.kind(value), slot, temporary, location)]);
    }

    /// Returns a register that holds the value here, and first loads it if the value is spilled.
    fn fetch(&mut self, value: Register, location: Location) -> Register {
        let Some(backing) = self.backing[value] else { return value };
        let temporary = self.function.new_register_like(value);
        self.code.push(backing.fetch(self.function.kind(value), temporary, location));
        temporary
    }
}
