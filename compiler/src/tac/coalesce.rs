//! Gives a block's parameter and its arguments one name wherever their live ranges do not overlap, so that code which leaves
//! SSA form needs few copies and reads like the source. The register allocators do their own coalescing.
//!
//! ```text
//! L(i1):                      L:
//!     i2 = i1 + 1                 i = i + 1
//!     goto L(i2)                  goto L
//! ```

use std::ops::RangeInclusive;

use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::{BlockId, Function, Incoming, Operand, Temp};
use crate::graph::Cfg;
use crate::ids::Table;

/// The stretches of each block in which a name is in use. Instruction n reads at 2n + 1 and writes at 2n + 2.
type LiveRange = FxHashMap<BlockId, Vec<RangeInclusive<usize>>>;

/// Afterwards the function is no longer in SSA form, and is fit only for [`super::ssa::destruct`].
pub fn coalesce(function: &mut Function) {
    let mut pairs = Vec::new();
    for edge in function.blocks.values().flat_map(|block| block.terminator.edges()) {
        let passed = function.blocks[edge.target].parameters.iter().zip(&edge.arguments);
        pairs.extend(passed.filter_map(|(&parameter, argument)| Some([parameter, argument.as_temp()?])));
    }
    let mut ranges = ranges(function, pairs.iter().flatten().map(|&temp| (temp, LiveRange::default())).collect());
    let mut names: Table<Temp, Temp> = function.temps.ids().collect();
    let name = |names: &Table<Temp, Temp>, mut temp: Temp| {
        while names[temp] != temp {
            temp = names[temp];
        }
        temp
    };
    for pair in pairs {
        let mut pair = pair.map(|temp| name(&names, temp));
        pair.stable_sort_by_key(|temp| ranges[temp].len());
        let [shorter, longer] = pair;
        if !overlap(&ranges[&shorter], &ranges[&longer]) {
            for (block, stretches) in ranges.remove(&shorter).into_iter().flatten() {
                ranges.entry(longer).or_default().entry(block).or_default().extend(stretches);
            }
            names[shorter] = longer;
            function.temps[longer].name = pair.iter().rev().find_map(|&temp| function.temps[temp].name.clone());
        }
    }
    let rename = |temp: &mut Temp| *temp = name(&names, *temp);
    for incoming in &mut function.parameters {
        if let Incoming::Scalar(temp) = incoming {
            rename(temp);
        }
    }
    for block in function.blocks.values_mut() {
        let results = block.instructions.iter_mut().filter_map(|instruction| instruction.result.as_mut());
        block.parameters.iter_mut().chain(results).for_each(rename);
        block.for_each_operand_mut(|operand| {
            if let Operand::Temp(temp) = operand {
                rename(temp);
            }
        });
    }
}

fn overlap(first: &LiveRange, second: &LiveRange) -> bool {
    first.iter().any(|(block, stretches)| {
        let mut others = second.get(block).into_iter().flatten();
        others.any(|other| stretches.iter().any(|one| one.start() <= other.end() && other.start() <= one.end()))
    })
}

/// Fills in the live ranges of the given temporaries, by walking back from each use to the definition.
fn ranges(function: &Function, mut ranges: FxHashMap<Temp, LiveRange>) -> FxHashMap<Temp, LiveRange> {
    let cfg = Cfg::of(function);
    let mut uses = Vec::new();
    for (id, block) in function.blocks.iter() {
        let incoming = function.scalar_parameters().filter(|_| id == BlockId::ENTRY);
        let parameters = incoming.chain(block.parameters.iter().copied()).map(|temp| (temp, 0));
        let results =
            block.instructions.iter().enumerate().filter_map(|(n, instruction)| Some((instruction.result?, 2 * n + 2)));
        for (temp, at) in parameters.chain(results) {
            ranges.entry(temp).and_modify(|range| _ = range.insert(id, Vec::from([at..=at])));
        }
        for (n, instruction) in block.instructions.iter().enumerate() {
            instruction.operation.for_each_use(|temp| uses.push((temp, id, 2 * n + 1)));
        }
        let end = 2 * block.instructions.len() + 1;
        block.terminator.for_each_operand(|operand| uses.extend(operand.as_temp().map(|temp| (temp, id, end))));
    }
    while let Some((temp, block, at)) = uses.pop() {
        let Some(range) = ranges.get_mut(&temp) else { continue };
        let stretch = &mut range.entry(block).or_insert_with(|| {
            uses.extend(cfg.predecessors(block).iter().map(|&from| (temp, from, usize::MAX)));
            Vec::from([0..=at])
        })[0];
        *stretch = *stretch.start()..=at.max(*stretch.end());
    }
    ranges
}
