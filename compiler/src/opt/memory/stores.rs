//! Removes stores that nothing reads: those that are overwritten on every path, those to a slot as the function
//! returns, and those to a slot or a private variable that is never read at all.
//!
//! ```text
//! store p, 1; store p, 2   =>   store p, 2
//! ```

use crate::graph::Cfg;
use crate::ids::Table;
use crate::opt::Context;
use crate::opt::analysis::{Memory, Object, Place, Touch};
use crate::program::Alias;
use crate::tac::{BlockId, Function, Instruction, Operand, Operation, Terminator};

/// Only this many places are remembered, which keeps the work for each instruction bounded.
const MAX_DEAD: usize = 32;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let cfg = Cfg::of(function);
    let memory = Memory::of(function, &cfg, context.effects);
    let mut is_read = Table::filled(false, function.slots.len());
    for instruction in function.instructions() {
        if let Some(Place { object: Some(Object::Slot(slot)), .. }) = memory.pointers.places(&instruction.operation).0 {
            is_read[slot] = true;
        }
    }
    let is_never_read = |place: &Place| match place.object {
        Some(Object::Slot(slot)) => !is_read[slot] && !memory.is_shared(place),
        // A store to a constant stays, so that it faults.
        Some(Object::Symbol(symbol)) if context.statics.data(symbol).is_some_and(|data| data.read_only) => false,
        Some(Object::Symbol(symbol)) => !context.effects.variable(symbol).is_read && !memory.is_shared(place),
        _ => false,
    };
    let whole_slots = function.slots.iter().take(MAX_DEAD / 2).map(|(id, slot)| Place {
        base: Operand::Slot(id, 0),
        offset: 0,
        size: slot.size,
        alias: Alias::ANY,
        object: Some(Object::Slot(id)),
    });
    let whole_slots: Vec<Place> = whole_slots.collect();

    // The entry is empty for a block that is yet to be seen, so nothing is carried round a loop.
    let mut dead_on_entry: Table<BlockId, Vec<Place>> = Table::filled(Vec::new(), function.blocks.len());
    let mut changed = false;
    for &id in cfg.reverse_postorder().iter().rev() {
        let block = &mut function.blocks[id];
        let mut dead = match (&block.terminator, cfg.successors(id)) {
            (Terminator::Return(_), _) => whole_slots.clone(),
            (_, []) => Vec::new(),
            (_, successors) => {
                let is_dead_in =
                    |block: BlockId, place: &Place| dead_on_entry[block].iter().any(|dead| dead.covers(place));
                let candidates = successors.iter().take(2).flat_map(|&successor| &dead_on_entry[successor]);
                let mut dead: Vec<Place> = Vec::new();
                for place in candidates.filter(|place| successors.iter().all(|&successor| is_dead_in(successor, place)))
                {
                    if dead.len() < MAX_DEAD && !dead.contains(place) {
                        dead.push(*place);
                    }
                }
                dead
            }
        };
        let count = block.instructions.len();
        block.instructions.reverse();
        block.instructions.retain(|instruction| step(instruction, &mut dead, &memory, is_never_read));
        block.instructions.reverse();
        changed |= block.instructions.len() < count;
        dead_on_entry[id] = dead;
    }
    changed
}

/// Goes back over an instruction, and says whether it stays.
fn step(
    instruction: &Instruction,
    dead: &mut Vec<Place>,
    memory: &Memory,
    is_never_read: impl Fn(&Place) -> bool,
) -> bool {
    let (read, write) = memory.touches(&instruction.operation);
    let is_volatile = matches!(instruction.operation, Operation::Store { access, .. } if access.volatile);
    if let (Some(Touch::Place(place)), false) = (write, is_volatile) {
        if is_never_read(&place) || dead.iter().any(|later| later.covers(&place)) {
            return false;
        }
        if dead.len() == MAX_DEAD {
            dead.remove(MAX_DEAD / 2);
        }
        // The earlier store may be of another type, and so may a load that reads it.
        dead.push(Place { alias: Alias::ANY, ..place });
    }
    if let Some(read) = read {
        dead.retain(|place| !memory.may_read(&read, place));
    }
    true
}
