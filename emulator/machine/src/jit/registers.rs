//! Chooses the guest registers that live in host registers where paths join. The others are memory operands, unless a
//! block finds a register for them as it goes.
//!
//! Calls and returns use one common map. A region starts from that, and each loop from the map of the loop around it,
//! and swaps in a register where the interpreter's counts say that its uses repay the moves at the boundary.
//!
//! ```text
//! at a call:                        $sp $v0 $a0 $v1 $a1 ...
//! in a loop that works on $t3:      $sp $v0 $a0 $t3 $a1 ...
//! ```

use mipskit_isa::Reg;

use super::host::MAPPED_REGISTERS;
use super::region::Region;
use super::usage::{Slots, Usage, bit, members};
use crate::blocks::{End, Graph};
use crate::calls::Role;
use crate::cpu::{FIRST_FLOAT, HI, LO, PREDICATE, Slot, ZERO};

/// The slot that each of the guest's host registers holds, or `ZERO` if none. `$sp` is first wherever it may change.
pub(super) type RegisterMap = [Slot; MAPPED_REGISTERS];

/// The slots that a host register may hold.
pub(super) const MAPPABLE: Slots = (bit(FIRST_FLOAT) - 1) & !bit(ZERO) | bit(HI) | bit(LO) | bit(PREDICATE);
const SLOTS: usize = PREDICATE as usize + 1;
/// This many nodes may be visited, for each in the region, before deeper loops go without maps of their own.
const EFFORT: usize = 16;
/// The price of a load or a store that only moves a slot between a register and the context.
const MOVE: u64 = 2;

/// A map, and the slots whose places in the context may be out of date under it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Assignment {
    pub map: RegisterMap,
    pub dirty: Slots,
}

impl Assignment {
    /// Returns the assignment at calls and returns, if `available` host registers are free.
    pub fn common(available: usize) -> Self {
        let favourites = [Reg::SP, Reg::V0, Reg::A0, Reg::V1, Reg::A1, Reg::S0, Reg::A2, Reg::T0, Reg::S1, Reg::A3];
        let mut map = [ZERO; _];
        map.iter_mut().zip(&favourites[..available]).for_each(|(slot, register)| *slot = register.number());
        Self { map, dirty: slots_in(&map) }
    }
}

pub(super) fn slots_in(map: &RegisterMap) -> Slots {
    map.iter().fold(0, |all, &slot| all | bit(slot)) & !bit(ZERO)
}

/// What a node asks of the host's registers. Each mask has a bit for each place in the map.
pub(super) struct Demand<'a> {
    pub usage: &'a [Usage],
    /// These places must keep what the common map has in them.
    pub fixed: u16,
    /// The node needs these registers as scratch for a moment.
    pub borrowed: u16,
}

/// Chooses an assignment for each node.
pub(super) fn assign(region: &Region, graph: &Graph, demands: &[Demand], common: Assignment) -> Vec<Assignment> {
    let count = region.nodes.len();
    let version = |node: usize| &graph.versions[region.nodes[node].version as usize];
    let prices: Vec<_> = demands.iter().map(|demand| prices_in_memory(demand.usage)).collect();
    let improve = |outer: Assignment, body: &[usize], crossings: u64| {
        let (mut worth, mut interruptions, mut fixed, mut writes) = ([0; SLOTS], [0; MAPPED_REGISTERS], 0, 0);
        for &node in body {
            let (runs, (prices, own_writes)) = (region.nodes[node].runs, &prices[node]);
            worth.iter_mut().zip(prices).for_each(|(worth, &price)| *worth += u64::from(price) * runs);
            let calls = matches!(version(node).shape.end, End::Call | End::Register(Role::Call));
            for (index, count) in interruptions.iter_mut().enumerate() {
                *count += if calls || demands[node].borrowed >> index & 1 != 0 { runs } else { 0 };
            }
            (fixed, writes) = (fixed | demands[node].fixed, writes | own_writes);
        }
        let mut map = outer.map;
        loop {
            let outside = members(MAPPABLE & !slots_in(&map));
            let best = outside.max_by_key(|&slot| worth[usize::from(slot)]).expect("the host has fewer registers");
            // A swap is a store and a load, and is taken only if it repays them twice over, since the counts are rough.
            let price = |index: usize| {
                let swaps = crossings + if map[index] == common.map[index] { 2 * interruptions[index] } else { 0 };
                worth[usize::from(map[index])] + swaps * if map[index] == ZERO { 2 * MOVE } else { 4 * MOVE }
            };
            match (0..map.len()).filter(|index| fixed >> index & 1 == 0).min_by_key(|&index| price(index)) {
                Some(index) if price(index) < worth[usize::from(best)] => map[index] = best,
                _ => return Assignment { map, dirty: (outer.dirty | writes) & slots_in(&map) },
            }
        }
    };

    let returns = (0..count).filter(|&node| version(node).shape.end == End::Register(Role::Return));
    let crossings = 2 * returns.map(|node| region.nodes[node].runs).sum::<u64>();
    let mut assignments = vec![improve(common, &Vec::from_iter(0..count), crossings); count];

    let predecessors = region.predecessors();
    let (mut loop_of, mut effort) = (vec![usize::MAX; count], 0);
    for head in (0..count).filter(|&head| predecessors[head].iter().any(|&(from, _)| from >= head)) {
        let (mut body, mut visited, mut entries) = (vec![head], 0, 0);
        loop_of[head] = head;
        while let Some(&node) = body.get(visited) {
            for &(from, runs) in &predecessors[node] {
                if from < head {
                    entries += runs;
                } else if std::mem::replace(&mut loop_of[from], head) != head {
                    body.push(from);
                }
            }
            visited += 1;
        }
        let own = improve(assignments[head], &body, 2 * entries);
        body.iter().for_each(|&node| assignments[node] = own);
        effort += body.len();
        if effort > EFFORT * count {
            break;
        }
    }
    assignments
}

/// Returns what it would cost a block to have each slot in memory, and the slots that it writes. The first read and the
/// last write are a `MOVE` each, while the uses between them can often be given a register.
fn prices_in_memory(block: &[Usage]) -> ([u16; SLOTS], Slots) {
    let (mut prices, mut read_first, mut written) = ([0; SLOTS], 0, 0);
    for usage in block {
        for slots in [usage.reads, usage.writes] {
            members(slots & MAPPABLE).for_each(|slot| prices[usize::from(slot)] += 1);
        }
        (read_first, written) = (read_first | usage.reads & !written, written | usage.writes);
    }
    for (slots, extra) in [(read_first, 1), (written, 2)] {
        members(slots & MAPPABLE).for_each(|slot| prices[usize::from(slot)] += extra);
    }
    (prices, written)
}
