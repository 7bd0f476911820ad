//! How often each block runs, from the probability of each edge (Wu and Larus, "Static Branch Frequency and Program
//! Profile Analysis"). A loop that repeats with probability p runs 1 / (1 - p) times for each entry.

use super::{BlockId, Cfg, Loops};
use crate::ids::Table;

/// How many times the flow is carried round a cycle that has several ways in.
const IRREDUCIBLE_ROUNDS: usize = 8;
/// Keeps deep nests and long chains of tests within what sums and products of `f32` can bear.
const RANGE: (f32, f32) = (1e-6, 1e12);

/// Runs for each entry to the function. `probability(block, n)` is that of leaving by the block's nth edge.
pub fn frequencies(
    cfg: &Cfg,
    loops: &Loops,
    most_trips: f32,
    probability: impl Fn(BlockId, usize) -> f32,
) -> Table<BlockId, f32> {
    let mut frequency = Table::filled(0.0_f32, cfg.block_count());
    let mut trips = Table::filled(1.0, cfg.block_count());
    let closes_loop = |from, to| loops.is_header(to) && loops.innermost(to).is_some_and(|id| loops.contains(id, from));
    // Spreads one run of the first block forwards, and gives the share that comes back to it.
    let mut spread = |blocks: &[BlockId], trips: &Table<BlockId, f32>| {
        let (mut returning, mut carried) = (0.0, Vec::new());
        for _ in 0..IRREDUCIBLE_ROUNDS {
            blocks.iter().for_each(|&block| frequency[block] = 0.0);
            (frequency[blocks[0]], returning) = (1.0, 0.0);
            carried.drain(..).for_each(|(block, share): (BlockId, f32)| frequency[block] += share);
            for &block in blocks {
                frequency[block] = (frequency[block] * trips[block]).clamp(RANGE.0, RANGE.1);
                for (index, &successor) in cfg.successors(block).iter().enumerate() {
                    let share = frequency[block] * probability(block, index);
                    if successor == blocks[0] {
                        returning += share;
                    } else if cfg.position(successor) > cfg.position(block) {
                        frequency[successor] += share;
                    } else if !closes_loop(block, successor) {
                        carried.push((successor, share));
                    }
                }
            }
            if carried.is_empty() {
                break;
            }
        }
        returning
    };
    for natural in loops.all.values() {
        let cyclic: f32 = spread(&natural.blocks, &trips);
        trips[natural.header] = 1.0 / (1.0 - cyclic).max(1.0 / most_trips);
    }
    spread(cfg.reverse_postorder(), &trips);
    frequency
}
