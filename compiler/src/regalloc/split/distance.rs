//! Estimates the *next-use distance*: the number of instructions that pass before a value is next read. This follows
//! Braun and Hack ("Register Spilling and Live-Range Splitting for SSA-Form Programs", 2009), but weights each branch
//! by its probability.
//!
//! At a branch, the square roots of the distances are averaged. So a likely read nearby counts for more than a remote
//! one on the other path, and yet a read on a cold path does not look near. Two equally likely paths with distances of
//! 4 and 100 give ((2 + 10) / 2)² = 36.

use super::timeline::{End, GapId, Start, Timeline};
use crate::graph::{Flow, LoopId};
use crate::ids::Table;
use crate::mips::code::Register;

/// Each pass carries distances once more round the loops.
const PASSES: usize = 3;
/// A live value is assumed to be read with at least this probability.
const MIN_READ_PROBABILITY: f32 = 1e-3;
const MAX_DISTANCE: f32 = 1e12;

/// Returns, for each gap, the distance from its end to the next read of its value.
pub fn beyond_gaps(flow: &Flow, timeline: &Timeline) -> Table<GapId, f32> {
    let mut measurer = Measurer {
        flow,
        timeline,
        loop_lengths: loop_lengths(flow, timeline),
        last_reader: Table::filled(Register::ZERO, flow.loops.all.len()),
        beyond: Table::filled(0.0, timeline.gaps.len()),
    };
    timeline.values.iter().for_each(|&value| measurer.measure(value));
    measurer.beyond
}

/// Estimates how many instructions each loop runs from its entry to its exit.
fn loop_lengths(flow: &Flow, timeline: &Timeline) -> Table<LoopId, f32> {
    let lengths = flow.loops.all.values().map(|natural| {
        let run = |&block| timeline.frequency[block] * (timeline.points[block].len() / 2) as f32;
        let outside = flow.cfg.predecessors(natural.header).iter().filter(|block| !natural.latches.contains(block));
        let entries: f32 = outside.map(|&block| timeline.frequency[block]).sum();
        (natural.blocks.iter().map(run).sum::<f32>() / entries).min(MAX_DISTANCE)
    });
    lengths.collect()
}

struct Measurer<'a> {
    flow: &'a Flow,
    timeline: &'a Timeline,
    loop_lengths: Table<LoopId, f32>,
    /// For each loop, the latest value that was found to be read in it.
    last_reader: Table<LoopId, Register>,
    beyond: Table<GapId, f32>,
}

impl Measurer<'_> {
    fn measure(&mut self, value: Register) {
        let (loops, gaps) = (&self.flow.loops, &self.timeline.gaps);
        let own = self.timeline.gaps_of.of(value);
        let leaving = own.iter().rev().copied().filter(|&gap| gaps[gap].end == End::Exit);
        if leaving.clone().next().is_none() {
            return;
        }
        for gap in own.iter().map(|&gap| &gaps[gap]).filter(|gap| gap.end != End::Exit) {
            for around in loops.around(gap.block) {
                if std::mem::replace(&mut self.last_reader[around], value) == value {
                    break;
                }
            }
        }
        let mut is_in_loop = false;
        for gap in leaving.clone() {
            if let Some(around) = loops.innermost(gaps[gap].block) {
                is_in_loop = true;
                self.beyond[gap] = if self.last_reader[around] == value { 0.0 } else { self.loop_lengths[around] };
            }
        }
        for _ in 0..if is_in_loop { PASSES } else { 1 } {
            leaving.clone().for_each(|gap| self.beyond[gap] = self.after_block(gap));
        }
    }

    fn after_block(&self, leaving: GapId) -> f32 {
        let (loops, gaps) = (&self.flow.loops, &self.timeline.gaps);
        let (block, value) = (gaps[leaving].block, gaps[leaving].value);
        let links = self.timeline.links_from.of(leaving);
        let (mut roots, mut counted, mut live) = (0.0, 0.0, 0.0);
        for link in links {
            let next = &gaps[link.to];
            debug_assert_eq!(next.start, Start::Entry);
            let mut distance = (next.points.len() / 2) as f32 + self.beyond[link.to];
            live += link.frequency;
            if let Some(left) = loops.innermost(block).filter(|_| loops.is_exit(block, next.block)) {
                // A value that the loop reads can give up its register on the way out, so later reads do not matter.
                if self.last_reader[left] == value && links.len() > 1 {
                    continue;
                }
                distance += self.loop_lengths[left];
            }
            roots += link.frequency * distance.sqrt();
            counted += link.frequency;
        }
        let (root, chance) =
            (roots / counted, (live / self.timeline.frequency[block]).clamp(MIN_READ_PROBABILITY, 1.0));
        // If no edge was counted, `root` is NaN, and `min` turns that into the greatest distance.
        (root * root / chance).min(MAX_DISTANCE)
    }
}
