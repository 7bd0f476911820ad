//! Shrink-wrapping (Chow, "Minimizing Register Usage Penalty at Procedure Calls"): a register is saved, and the record
//! is made, only on the paths that need them. So a function that often returns at once does not save registers first.
//!
//! In each block, a callee-saved register either holds the caller's value or has been saved. It must have been saved
//! wherever the function uses it, and must hold the caller's value at the entry and at each return. An edge between the
//! two states costs a store or a load, so the best choice for the other blocks is a minimum cut. The same method then
//! chooses the blocks that have a record.
//!
//! ```text
//! make the record; save $ra, $s0          if p == 0 return
//! if p == 0 goto done                =>   make the record; save $ra
//! call f; if rare then use $s0            call f; if rare then { save $s0; use $s0; restore $s0 }
//! done: restore both; return              restore $ra; return
//! ```

use crate::graph::Cfg;
use crate::ids::{Id, Table};
use crate::mips::code::{
    Block, BlockId, Constant, Function, Immediate, Instruction, Operation, Purpose, Register, RegisterSet, SlotId,
};
use crate::regalloc::Cut;

/// One more instruction in the code is worth this many cycles in each call.
const SIZE_PRICE: f32 = 0.1;
/// This is the price of an edge on which no code can be put.
const FORBIDDEN: f32 = 1e15;

/// What has been set up while a block runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct State {
    pub has_record: bool,
    pub saved: RegisterSet,
}

impl State {
    /// The state in which a function starts and ends.
    pub const BARE: Self = Self { has_record: false, saved: RegisterSet::EMPTY };
}

/// Returns the registers that the function must give back, and that it changes.
pub fn to_save(function: &Function) -> RegisterSet {
    let changed = |all: RegisterSet, instruction: &Instruction| {
        all | instruction.clobbers() | instruction.definitions().collect()
    };
    let changed = function.instructions().fold(RegisterSet::of(function.frame_base), changed);
    changed & function.callee_saved.with(Register::RA)
}

/// Tells whether the block ends by leaving the function.
pub fn leaves(block: &Block) -> bool {
    matches!(block.terminator().operation, Operation::Return(_) | Operation::TailCall(_))
}

/// Chooses the state of each block. Unless it `shrinks`, everything is set up at the entry.
pub fn states(function: &Function, cfg: &Cfg, saved: RegisterSet, shrinks: bool) -> Table<BlockId, State> {
    let count = function.blocks.len();
    if !shrinks {
        let has_record = !saved.is_empty()
            || function.frame_base != Register::SP
            || function.instructions().any(|instruction| uses_record(function, instruction));
        return Table::filled(State { has_record, saved }, count);
    }
    let registers = in_use(function, cfg, |instruction| {
        let written = instruction.clobbers() | instruction.definitions().collect();
        (instruction.uses().collect::<RegisterSet>().0, written.0)
    });
    let mut states = Table::filled(State::BARE, count);
    for register in saved.iter() {
        let is_needed = registers.values().map(|&used| RegisterSet(used).contains(register)).collect();
        let is_saved = cheapest_cover(function, cfg, is_needed);
        is_saved.ids().filter(|&id| is_saved[id]).for_each(|id| states[id].saved.insert(register));
    }
    let mut is_needed = holding_data(function, cfg);
    states.iter().for_each(|(id, state)| is_needed[id] |= !state.saved.is_empty());
    for (id, &has_record) in cheapest_cover(function, cfg, is_needed).iter() {
        states[id].has_record = has_record;
    }
    states
}

/// Chooses blocks, among them all that are needed, so that the edges into and out of them cost as little as possible.
fn cheapest_cover(function: &Function, cfg: &Cfg, is_needed: Table<BlockId, bool>) -> Table<BlockId, bool> {
    let everywhere = |is_covered| Table::filled(is_covered, function.blocks.len());
    if is_needed[Function::ENTRY] || !is_needed.values().any(|&is_needed| is_needed) {
        return everywhere(is_needed[Function::ENTRY]);
    }
    let size = SIZE_PRICE / function.importance;
    let price = |id: BlockId| function.blocks[id].frequency + size;
    // A node of the cut is on if its block is left uncovered.
    let mut cut = Cut::new(is_needed.values().map(|is_needed| !is_needed).collect());
    let mut price_of_all = 0.0;
    for (id, block) in function.blocks.iter() {
        let ends = price(id) * f32::from(u8::from(id == Function::ENTRY) + u8::from(leaves(block)));
        cut.charge(id.index(), false, ends);
        price_of_all += ends;
        for &to in &block.successors {
            let price = match (cfg.predecessors(to), block.terminator().operation) {
                ([_], _) => price(to),
                (_, Operation::Jump) => price(id),
                _ => FORBIDDEN,
            };
            cut.charge_pair(id.index(), to.index(), price);
            cut.charge_pair(to.index(), id.index(), price);
        }
    }
    let (is_uncovered, least) = cut.solve();
    if least < price_of_all {
        is_uncovered.into_iter().map(|is_uncovered| !is_uncovered).collect()
    } else {
        everywhere(true)
    }
}

/// Finds the places that each block reads or writes, or that hold a live value there. A place is one bit of a word,
/// and `access` gives those that an instruction reads and writes.
fn in_use(function: &Function, cfg: &Cfg, access: impl Fn(&Instruction) -> (u64, u64)) -> Table<BlockId, u64> {
    let summary = |block: &Block| {
        let step =
            |(needs, writes): (u64, u64), (read, written): (u64, u64)| (needs | read & !writes, writes | written);
        block.instructions.iter().map(&access).fold((0, 0), step)
    };
    let (mut live, written): (Vec<u64>, Vec<u64>) = function.blocks.values().map(summary).unzip();
    let mut work = cfg.reverse_postorder().to_vec();
    while let Some(id) = work.pop() {
        for &from in cfg.predecessors(id) {
            let more = live[id.index()] & !written[from.index()] & !live[from.index()];
            live[from.index()] |= more;
            work.extend((more != 0).then_some(from));
        }
    }
    live.into_iter().zip(written).map(|(live, written)| live | written).collect()
}

/// Finds the blocks that use the record, and those in which it may hold something that is read later.
fn holding_data(function: &Function, cfg: &Cfg) -> Table<BlockId, bool> {
    let spills = function.slots.iter().filter(|(_, slot)| slot.purpose == Purpose::Spill);
    let mut bits = Table::filled(0_u64, function.slots.len());
    spills.zip(0..u64::BITS).for_each(|((slot, _), bit)| bits[slot] = 1 << bit);
    let spilled = in_use(function, cfg, |instruction| match instruction.operation {
        Operation::Reload(_, slot) => (bits[slot], 0),
        Operation::Spill(_, slot) => (0, bits[slot]),
        _ => (0, 0),
    });
    // A pointer may lead to a variable, so a slot that has no bit is taken to be live from its first mention on.
    let mentions_other = |block: &Block| {
        block.instructions.iter().filter_map(|instruction| own_slot(function, instruction)).any(|slot| bits[slot] == 0)
    };
    let mut work: Vec<BlockId> = function.blocks.ids().filter(|&id| mentions_other(&function.blocks[id])).collect();
    let mut is_needed = Table::filled(false, function.blocks.len());
    while let Some(id) = work.pop() {
        if !std::mem::replace(&mut is_needed[id], true) {
            work.extend(cfg.successors(id));
        }
    }
    for (id, block) in function.blocks.iter() {
        is_needed[id] |= spilled[id] != 0 || block.instructions.iter().any(|it| uses_record(function, it));
    }
    is_needed
}

fn slot(instruction: &Instruction) -> Option<SlotId> {
    match (instruction.operation, instruction.immediate()) {
        (Operation::Spill(_, slot) | Operation::Reload(_, slot) | Operation::Constant(Constant::Slot(slot, _)), _)
        | (_, Immediate::Slot(slot, _)) => Some(slot),
        _ => None,
    }
}

/// Returns the slot that the instruction names, unless that lies in the caller's record.
fn own_slot(function: &Function, instruction: &Instruction) -> Option<SlotId> {
    slot(instruction).filter(|&slot| !matches!(function.slots[slot].purpose, Purpose::Incoming(..)))
}

fn uses_record(function: &Function, instruction: &Instruction) -> bool {
    // An address made from `$sp` in two steps would be wrong if `$sp` moved between them.
    let base = instruction.sources().get(instruction.base_position());
    let is_indirect = match slot(instruction) {
        Some(_) => base.is_some_and(|&base| base != Register::SP),
        None => instruction.sources().contains(&Register::SP),
    };
    instruction.is_call() || is_indirect || own_slot(function, instruction).is_some()
}
