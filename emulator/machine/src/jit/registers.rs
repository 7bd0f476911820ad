//! Chooses the guest registers that live in host registers. The others are memory operands.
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
use super::simplify::Usage;
use crate::blocks::{End, Graph};
use crate::calls::Role;
use crate::cpu::{FIRST_FLOAT, HI, LO, Slot, ZERO};

/// The slot that each of the guest's host registers holds, or `ZERO` if none. `$sp` is always first.
pub(super) type RegisterMap = [Slot; MAPPED_REGISTERS];

const SLOTS: usize = LO as usize + 1;
/// This many nodes may be visited, for each in the region, before deeper loops go without maps of their own.
const EFFORT: usize = 16;
/// A block of this many instructions changes its map as it goes, since that repays putting it back at the end.
pub(super) const LONG_BLOCK: u32 = 32;
/// Such a block looks this many instructions ahead.
const HORIZON: usize = 24;
/// A value must be wanted this much sooner than another to take its register.
const MARGIN: usize = 4;

/// Returns the map at calls and returns, if `available` host registers are free.
pub(super) fn common_map(available: usize) -> RegisterMap {
    let favourites = [Reg::SP, Reg::V0, Reg::A0, Reg::V1, Reg::A1, Reg::S0, Reg::A2, Reg::T0, Reg::S1, Reg::A3];
    std::array::from_fn(|index| favourites.get(index).filter(|_| index < available).map_or(ZERO, |it| it.number()))
}

/// Chooses a map for each node.
pub(super) fn choose_maps(region: &Region, graph: &Graph, common: RegisterMap) -> Vec<RegisterMap> {
    let count = region.nodes.len();
    let version = |node: usize| &graph.versions[region.nodes[node].version as usize];
    let uses: Vec<_> = (0..count).map(|node| uses_in(graph, version(node).shape.ops())).collect();
    let improve = |mut map: RegisterMap, body: &[usize], crossings: u64| {
        let (mut worth, mut calls) = ([0; SLOTS], 0);
        for &node in body {
            let runs = version(node).runs();
            worth.iter_mut().zip(uses[node]).for_each(|(worth, uses)| *worth += u64::from(uses) * runs);
            calls += if matches!(version(node).shape.end, End::Call | End::Register(Role::Call)) { runs } else { 0 };
        }
        loop {
            let outside = (1..FIRST_FLOAT).chain([HI, LO]).filter(|slot| !map.contains(slot));
            let best = outside.max_by_key(|&slot| worth[usize::from(slot)]).expect("the host has fewer registers");
            // Each crossing takes a store and a load.
            let price = |index: usize| {
                worth[usize::from(map[index])]
                    + 2 * (crossings + if map[index] == common[index] { 2 * calls } else { 0 })
            };
            match (1..map.len()).filter(|&index| common[index] != ZERO).min_by_key(|&index| price(index)) {
                Some(index) if price(index) < worth[usize::from(best)] => map[index] = best,
                _ => return map,
            }
        }
    };

    let returns = (0..count).filter(|&node| version(node).shape.end == End::Register(Role::Return));
    let crossings = 2 * returns.map(|node| version(node).runs()).sum::<u64>();
    let mut maps = vec![improve(common, &Vec::from_iter(0..count), crossings); count];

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
        let map = improve(maps[head], &body, 2 * entries + if head == 0 { crossings } else { 0 });
        body.iter().for_each(|&node| maps[node] = map);
        effort += body.len();
        if effort > EFFORT * count {
            break;
        }
    }
    maps
}

/// If the result of the first of these instructions, the rest of a long block, is wanted sooner than some value that
/// has a host register, it takes that register. This returns the register's place in the map, and the result's slot.
pub(super) fn make_way(map: RegisterMap, rest: &[Usage]) -> Option<(usize, Slot)> {
    let wait = |slot: Slot, code: &[Usage]| {
        let next = code.iter().take(HORIZON).position(|usage| (usage.reads | usage.writes) >> slot & 1 != 0);
        next.filter(|&next| code[next].reads >> slot & 1 != 0).unwrap_or(HORIZON)
    };
    let result = rest[0].writes.trailing_zeros() as Slot;
    if !rest[0].writes.is_power_of_two() || result >= FIRST_FLOAT || map.contains(&result) {
        return None;
    }
    let idlest = (1..map.len()).filter(|&index| map[index] != ZERO).max_by_key(|&index| wait(map[index], rest))?;
    (wait(result, &rest[1..]) + MARGIN < wait(map[idlest], rest)).then_some((idlest, result))
}

/// Returns how many accesses to memory each slot would cost these instructions. A write weighs more, since a later read
/// waits.
fn uses_in(graph: &Graph, ops: std::ops::Range<usize>) -> [u16; SLOTS] {
    let mut uses = [0; SLOTS];
    for (_, instruction) in &graph.instructions[ops] {
        for (resources, weight) in [(instruction.reads(), 1), (instruction.writes(), 2)] {
            for resource in resources.iter().filter(|resource| resource.index() < SLOTS) {
                uses[resource.index()] += weight;
            }
        }
    }
    uses
}
