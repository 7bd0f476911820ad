//! Shrink-wrapping (Chow, "Minimizing Register Usage Penalty at Procedure Calls"): the record is made only on the paths
//! that need it, so a function that often returns at once does not save registers first.
//!
//! A *region* is all that one block, its top, dominates. The record is made at the top and released on every way out,
//! so nothing that needs it may follow. One region round all the needs always does; several are used where they run
//! less often, as when a function calls only to report errors. Within the record's regions, a register that only rare
//! paths use gets smaller regions of its own.
//!
//! ```text
//! make the record; save $ra, $s0          if p == 0 return
//! if p == 0 goto done                =>   make the record; save $ra
//! call f; if rare then use $s0            call f; if rare then { save $s0; use $s0; restore $s0 }
//! done: restore both; return              restore $ra; return
//! ```

use crate::graph::{Cfg, Dominators, Flow};
use crate::ids::Table;
use crate::mips::code::{
    Block, BlockId, Constant, Function, Immediate, Instruction, Operation, Purpose, Register, RegisterSet,
};

/// Several regions take more code, so together they must run less than this share of the times that one would.
const WORTH_DIVIDING: f32 = 0.8;
const MAX_REGIONS: usize = 16;
/// A register gets regions of its own if they run less than this share of the times that it would else be saved.
const WORTH_SEPARATING: f32 = 0.6;
/// Each way out of such a region takes a load, so there may be only so many more of them.
const MAX_EXTRA_RESTORES: usize = 3;

pub struct Regions {
    /// The top of each block's region, if it is in one.
    pub top: Table<BlockId, Option<BlockId>>,
    /// The registers that are saved at the start of each block.
    pub saves: Table<BlockId, RegisterSet>,
    /// The registers that are restored at the end of each block.
    pub restores: Table<BlockId, RegisterSet>,
}

/// Returns the registers that the function must give back, and that these instructions change.
pub fn to_save<'a>(function: &Function, code: impl IntoIterator<Item = &'a Instruction>) -> RegisterSet {
    let changed = |all: RegisterSet, instruction: &Instruction| {
        all | instruction.clobbers() | instruction.definitions().collect()
    };
    code.into_iter().fold(RegisterSet::of(function.frame_base), changed) & function.callee_saved.with(Register::RA)
}

impl Regions {
    pub fn of(function: &Function, saved: RegisterSet, shrinks: bool) -> Self {
        let flow = Flow::of(function);
        let is_needy =
            |id: &BlockId| function.blocks[*id].instructions.iter().any(|it| needs_record(function, it, saved));
        let needy: Vec<BlockId> = function.blocks.ids().filter(is_needy).collect();
        let tops = match needy[..] {
            [] if function.frame_base == Register::SP => Vec::new(),
            _ if !shrinks => vec![Function::ENTRY],
            _ => choose_tops(function, &flow, &needy),
        };
        let top = tops_by_block(&flow.dominators, function.blocks.len(), &tops);
        let mut by_top = Table::filled(RegisterSet::EMPTY, top.len());
        for (id, block) in function.blocks.iter() {
            top[id].inspect(|&top| by_top[top] |= to_save(function, &block.instructions));
        }
        let mut restores = Table::filled(RegisterSet::EMPTY, top.len());
        ways_out(function, &top).for_each(|(exit, top)| restores[exit] = by_top[top]);
        let mut regions = Self { top, saves: by_top, restores };
        if shrinks && function.blocks.len() > 2 {
            let mentioned = |block: &Block| {
                let of_one = |it: &Instruction| it.clobbers() | it.uses().chain(it.definitions()).collect();
                block.instructions.iter().fold(RegisterSet::EMPTY, |all, instruction| all | of_one(instruction))
            };
            let mentions: Table<BlockId, RegisterSet> = function.blocks.values().map(mentioned).collect();
            for register in saved.iter() {
                let users: Vec<BlockId> = mentions.ids().filter(|&id| mentions[id].contains(register)).collect();
                regions.separate(function, &flow, register, &users);
            }
        }
        regions
    }

    /// Moves the saving of one register down to the paths that use it, if those run much less often.
    fn separate(&mut self, function: &Function, flow: &Flow, register: Register, users: &[BlockId]) {
        if users.is_empty() || users[0] == Function::ENTRY {
            return;
        }
        let tops = choose_tops(function, flow, users);
        let frequency = |id: BlockId| function.blocks[id].frequency;
        let before: f32 = self.saves.ids().filter(|&id| self.saves[id].contains(register)).map(frequency).sum();
        let after: f32 = tops.iter().copied().map(frequency).sum();
        if after >= WORTH_SEPARATING * before || tops.iter().any(|&top| self.top[top].is_none()) {
            return;
        }
        let top = tops_by_block(&flow.dominators, function.blocks.len(), &tops);
        let exits: Vec<BlockId> = ways_out(function, &top).map(|(exit, _)| exit).collect();
        if exits.len() > self.restores.values().filter(|set| set.contains(register)).count() + MAX_EXTRA_RESTORES {
            return;
        }
        self.saves.values_mut().chain(self.restores.values_mut()).for_each(|set| *set = set.without(register));
        tops.into_iter().for_each(|top| self.saves[top].insert(register));
        exits.into_iter().for_each(|exit| self.restores[exit].insert(register));
    }
}

/// Finds the top of each block's region, if it is in one.
fn tops_by_block(dominators: &Dominators, count: usize, tops: &[BlockId]) -> Table<BlockId, Option<BlockId>> {
    let mut top = Table::filled(None, count);
    for &block in dominators.preorder() {
        let inherited = dominators.immediate(block).and_then(|above| top[above]);
        top[block] = inherited.or(tops.contains(&block).then_some(block));
    }
    top
}

/// Lists the blocks that end by leaving their regions, each with the top of its region.
fn ways_out(function: &Function, top: &Table<BlockId, Option<BlockId>>) -> impl Iterator<Item = (BlockId, BlockId)> {
    function.blocks.iter().filter_map(|(id, block)| {
        let returns = matches!(block.terminator().operation, Operation::Return(_) | Operation::TailCall(_));
        Some((id, top[id].filter(|_| returns || block.successors.iter().any(|&to| top[to] != top[id]))?))
    })
}

fn choose_tops(function: &Function, Flow { cfg, dominators, .. }: &Flow, needy: &[BlockId]) -> Vec<BlockId> {
    let nearest = nearest_tops(cfg, dominators, needy);
    let whole = nearest[needy.iter().fold(needy[0], |common, &block| dominators.common(common, block))];
    let mut is_wanted = Table::filled(false, function.blocks.len());
    needy.iter().for_each(|&block| is_wanted[nearest[block]] = true);
    let mut parts: Vec<BlockId> = Vec::new();
    for &block in dominators.preorder().iter().filter(|&&block| is_wanted[block]) {
        if parts.last().is_none_or(|&last| !dominators.dominates(last, block)) {
            parts.push(block);
        }
    }
    let runs: f32 = parts.iter().map(|&top| function.blocks[top].frequency).sum();
    if parts.len() <= MAX_REGIONS && runs < WORTH_DIVIDING * function.blocks[whole].frequency {
        parts
    } else {
        vec![whole]
    }
}

/// Finds, for each block, the nearest dominator that can be a top: no edge out of its region leads to a need.
fn nearest_tops(cfg: &Cfg, dominators: &Dominators, needy: &[BlockId]) -> Table<BlockId, BlockId> {
    let mut leads_to_need = Table::filled(false, cfg.block_count());
    let mut work = needy.to_vec();
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut leads_to_need[block], true) {
            work.extend(cfg.predecessors(block));
        }
    }
    // An edge stays within the regions of just those blocks that dominate its target's immediate dominator.
    let mut earliest_reach: Table<BlockId, u32> = Table::filled(u32::MAX, cfg.block_count());
    for &block in dominators.preorder().iter().rev() {
        let reached =
            cfg.successors(block).iter().filter(|&&to| leads_to_need[to]).filter_map(|&to| dominators.immediate(to));
        let below = dominators.children(block).iter().map(|&child| earliest_reach[child]);
        earliest_reach[block] = reached.map(|above| cfg.position(above)).chain(below).fold(u32::MAX, u32::min);
    }
    let mut nearest = Table::filled(Function::ENTRY, cfg.block_count());
    for &block in dominators.preorder() {
        let is_closed = earliest_reach[block] >= cfg.position(block);
        nearest[block] = dominators.immediate(block).filter(|_| !is_closed).map_or(block, |above| nearest[above]);
    }
    nearest
}

fn needs_record(function: &Function, instruction: &Instruction, saved: RegisterSet) -> bool {
    let slot = match (instruction.operation, instruction.immediate()) {
        (Operation::Call(_) | Operation::Spill(..) | Operation::Reload(..), _) => return true,
        (Operation::Constant(Constant::Slot(slot, _)), _) | (_, Immediate::Slot(slot, _)) => Some(slot),
        _ => None,
    };
    let is_own = slot.is_some_and(|slot| !matches!(function.slots[slot].purpose, Purpose::Incoming(..)));
    // An address made from `$sp` in two steps would be wrong if `$sp` moved between them.
    let base = instruction.sources().get(instruction.base_position());
    let is_indirect = if slot.is_some() {
        base.is_some_and(|&base| base != Register::SP)
    } else {
        instruction.sources().contains(&Register::SP)
    };
    is_own
        || is_indirect
        || instruction.uses().chain(instruction.definitions()).any(|register| saved.contains(register))
}
