//! Shrink-wrapping (Chow, "Minimizing Register Usage Penalty at Procedure Calls"): the record is made only on the paths
//! that need it, so a function that often returns at once does not save registers first.
//!
//! A *region* is all that one block, its top, dominates. The record is made at the top and released on every way out, so
//! nothing that needs it may follow. One region round all the needs always does; several are used where they run less
//! often, as when a function calls only to report errors.

use crate::graph::{Cfg, Dominators, Flow};
use crate::ids::Table;
use crate::mips::code::{
    BlockId, Constant, Function, Immediate, Instruction, Operation, Purpose, Register, RegisterSet,
};

/// Several regions take more code, so together they must run less than this share of the times that one would.
const WORTH_DIVIDING: f32 = 0.8;
const MOST_REGIONS: usize = 16;

pub struct Regions {
    /// The top of each block's region, if it is in one.
    pub top: Table<BlockId, Option<BlockId>>,
    /// By top, the registers that the region saves.
    pub saved: Table<BlockId, RegisterSet>,
}

/// The registers that the function must give back, and that these instructions change.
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
        let count = function.blocks.len();
        let mut regions = Self { top: Table::filled(None, count), saved: Table::filled(RegisterSet::EMPTY, count) };
        for &block in flow.dominators.preorder() {
            let inherited = flow.dominators.immediate(block).and_then(|above| regions.top[above]);
            regions.top[block] = inherited.or(tops.contains(&block).then_some(block));
            if let Some(top) = regions.top[block] {
                regions.saved[top] |= to_save(function, &function.blocks[block].instructions);
            }
        }
        regions
    }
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
    if parts.len() <= MOST_REGIONS && runs < WORTH_DIVIDING * function.blocks[whole].frequency {
        parts
    } else {
        vec![whole]
    }
}

/// For each block, the nearest dominator that can be a top: no edge out of its region leads to a need.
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
