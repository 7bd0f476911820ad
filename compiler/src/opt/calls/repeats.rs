//! Reuses the result of an earlier call with the same arguments, if the function writes nothing and nothing on the way
//! writes what it reads. So `for (i = 0; i < strlen(s); i++)`, once rotated, keeps only the call in its guard.
//!
//! ```text
//! a = strlen(s); b = strlen(s)   =>   a = strlen(s); b = a
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Cfg, Dominators};
use crate::opt::Context;
use crate::opt::analysis::Memory;
use crate::tac::{BlockId, Call, Function, Instruction, Operation};

/// At most this many instructions and blocks may lie between two calls, which keeps the work for each call bounded.
const MAX_DISTANCE: usize = 400;
const MAX_TRIED: usize = 4;

/// A block, and the index of an instruction in it.
type Site = (BlockId, usize);

pub fn run(function: &mut Function, context: &Context) -> bool {
    let is_repeatable = |call: &&Call| context.effects.of_call(call).is_repeatable();
    if function.calls().filter(is_repeatable).count() < 2 {
        return false;
    }
    let cfg = Cfg::of(function);
    let (dominators, memory) = (Dominators::of(&cfg), Memory::of(function, &cfg, context.effects));
    let mut earlier: FxHashMap<&Call, Vec<_>> = FxHashMap::default();
    let mut reused = Vec::new();
    for &block in cfg.reverse_postorder() {
        for (index, instruction) in function.blocks[block].instructions.iter().enumerate() {
            let call = instruction.operation.as_call().filter(is_repeatable);
            let Some((call, result)) = call.zip(instruction.result) else { continue };
            let effect = context.effects.of_call(call);
            let disturbs = |instruction: &Instruction| {
                memory.touches(&instruction.operation).1.is_some_and(|write| memory.may_change_result(&write, effect))
            };
            let serves = |site: Site| {
                dominators.dominates(site.0, block)
                    && (!effect.reads_memory() || is_clear(function, &cfg, site, (block, index), disturbs))
            };
            let sites = earlier.entry(call).or_default();
            match sites.iter().rev().take(MAX_TRIED).find(|&&(site, _)| serves(site)) {
                Some(&(_, value)) => reused.push((block, index, value)),
                None => sites.push(((block, index), result)),
            }
        }
    }
    for &(block, index, value) in &reused {
        function.blocks[block].instructions[index].operation = Operation::Copy(value.into());
    }
    !reused.is_empty()
}

/// Walks every path back from `to` until it meets `from`, which dominates it.
fn is_clear(function: &Function, cfg: &Cfg, from: Site, to: Site, disturbs: impl Fn(&Instruction) -> bool) -> bool {
    let (mut pending, mut seen, mut length) = (vec![to], FxHashSet::default(), 0);
    while let Some((block, end)) = pending.pop() {
        let (start, predecessors) = if block == from.0 { (from.1, &[][..]) } else { (0, cfg.predecessors(block)) };
        length += end - start + predecessors.len();
        if length > MAX_DISTANCE || function.blocks[block].instructions[start..end].iter().any(&disturbs) {
            return false;
        }
        let unseen = predecessors.iter().filter(|&&earlier| seen.insert(earlier));
        pending.extend(unseen.map(|&earlier| (earlier, function.blocks[earlier].instructions.len())));
    }
    true
}
