//! Estimates how often each block runs, from the probability of each edge (Wu and Larus, "Static Branch Frequency and
//! Program Profile Analysis").
//!
//! Frequencies flow forwards along the edges. A loop that repeats with probability p runs 1 / (1 - p) times for each
//! entry, so loops are solved first, from the innermost outwards.
//!
//! ```text
//! entry                        1
//! do {                        10      the loop repeats with probability 0.9
//!     if (c) then-block        3      c is true with probability 0.3
//! } while (...)
//! exit                         1
//! ```

use super::{BlockId, Cfg, Loops};
use crate::ids::Table;

/// The flow is carried this many times round an *irreducible* cycle, which is one with several ways in.
const IRREDUCIBLE_ROUNDS: usize = 8;
/// Frequencies are clamped to this range, so that deep nests and long chains of tests do not overflow or underflow
/// `f32`.
const FREQUENCY_RANGE: (f32, f32) = (1e-6, 1e12);

/// Returns how often each block runs for each call of the function. `probability(block, n)` is the probability of
/// leaving the block by its nth edge. No loop is taken to repeat more than `max_trips` times.
pub fn frequencies(
    cfg: &Cfg,
    loops: &Loops,
    max_trips: f32,
    probability: impl Fn(BlockId, usize) -> f32,
) -> Table<BlockId, f32> {
    let mut frequency = Table::filled(0.0_f32, cfg.block_count());
    let mut trips = Table::filled(1.0, cfg.block_count());
    let closes_loop = |from, to| loops.is_header(to) && loops.innermost(to).is_some_and(|id| loops.contains(id, from));
    // Spreads one run of the first block forwards, and returns the share that comes back to that block.
    let mut spread = |blocks: &[BlockId], trips: &Table<BlockId, f32>| {
        let (mut returning, mut carried) = (0.0, Vec::new());
        for _ in 0..IRREDUCIBLE_ROUNDS {
            blocks.iter().for_each(|&block| frequency[block] = 0.0);
            (frequency[blocks[0]], returning) = (1.0, 0.0);
            carried.drain(..).for_each(|(block, share): (BlockId, f32)| frequency[block] += share);
            for &block in blocks {
                frequency[block] = (frequency[block] * trips[block]).clamp(FREQUENCY_RANGE.0, FREQUENCY_RANGE.1);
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
        trips[natural.header] = 1.0 / (1.0 - cyclic).max(1.0 / max_trips);
    }
    spread(cfg.reverse_postorder(), &trips);
    frequency
}
