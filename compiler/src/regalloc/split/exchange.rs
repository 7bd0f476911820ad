//! Improves a plan by local search, in ways that no value can find by itself. One value gives up its register within a
//! loop, the spilled values take what they can use of that room, and the first value takes back what is left. The
//! exchange stands if the plan has become cheaper.
//!
//! Belady's rule looks only at distance. In this loop it may keep `a`, which is read sooner. The exchange gives the
//! register to `b`, which is read on every iteration:
//!
//! ```text
//! loop:  if (rare) read a
//!        read b
//! ```

use std::collections::BTreeMap;

use mipskit_sort::StableSort;

use super::plan::Plan;
use super::timeline::{End, GapId};
use crate::graph::Flow;
use crate::mips::code::{BlockId, Register};

/// At most this many of a loop's values are asked to give up their registers.
const MAX_HOLDERS: usize = 16;
/// The search gets this much less effort than other searches, since its gains come early, in the hottest loops.
const EFFORT_DIVISOR: usize = 3;

/// Tries exchanges in the hottest loop first, and in the whole function last.
pub fn run(plan: &mut Plan, flow: &Flow) {
    let timeline = plan.timeline;
    if !plan.room.contains(&0) || plan.kept.values().all(|&kept| kept) {
        return;
    }
    let mut regions: Vec<&[BlockId]> = flow.loops.all.values().map(|natural| &natural.blocks[..]).collect();
    regions.stable_sort_by(|first, second| timeline.frequency[second[0]].total_cmp(&timeline.frequency[first[0]]));
    regions.push(&timeline.order);
    let mut search = Search { effort: timeline.effort() / EFFORT_DIVISOR, plan };
    regions.into_iter().try_for_each(|blocks| search.within(blocks));
}

struct Search<'a, 't> {
    plan: &'a mut Plan<'t>,
    /// The work that the search may still do. Each step returns `None` once this has run out.
    effort: usize,
}

/// A value's gaps within one region, which is a loop or the whole function.
struct LocalRange {
    value: Register,
    gaps: Vec<GapId>,
    /// How often the value is read in the region, divided by the number of points at which it is live there.
    density: f32,
}

impl Search<'_, '_> {
    fn spend(&mut self, gaps: usize) -> Option<()> {
        self.effort = self.effort.checked_sub(gaps)?;
        Some(())
    }

    fn within(&mut self, blocks: &[BlockId]) -> Option<()> {
        let timeline = self.plan.timeline;
        let is_full = |&block: &BlockId| self.plan.room[timeline.points[block].clone()].contains(&0);
        let has_full_point = blocks.iter().any(is_full);
        self.spend(blocks.iter().map(|&block| timeline.gaps_in[block].len()).sum())?;
        if !has_full_point {
            return Some(());
        }
        let local_ranges = self.local_ranges(blocks);
        let in_the_way =
            |&gap: &GapId| self.plan.kept[gap] && self.plan.room[timeline.gaps[gap].points.clone()].contains(&0);
        let holders = local_ranges.iter().filter(|range| range.gaps.iter().any(in_the_way));
        let holders: Vec<_> = holders.take(MAX_HOLDERS).collect();
        holders.into_iter().try_for_each(|holder| self.exchange(holder, &local_ranges))
    }

    /// Returns the live range of each value within the blocks, the least dense first.
    fn local_ranges(&self, blocks: &[BlockId]) -> Vec<LocalRange> {
        let timeline = self.plan.timeline;
        let mut gaps_of = BTreeMap::<Register, Vec<GapId>>::new();
        for gap in blocks.iter().flat_map(|&block| timeline.gaps_in(block)) {
            gaps_of.entry(timeline.gaps[gap].value).or_default().push(gap);
        }
        let local_ranges = gaps_of.into_iter().map(|(value, gaps)| {
            let all = gaps.iter().map(|&gap| &timeline.gaps[gap]);
            let reads: f32 =
                all.clone().filter(|gap| gap.end != End::Exit).map(|gap| timeline.frequency[gap.block]).sum();
            let length: usize = all.map(|gap| gap.points.len()).sum();
            LocalRange { value, gaps, density: reads / (1 + length) as f32 }
        });
        let mut local_ranges: Vec<_> = local_ranges.collect();
        local_ranges.stable_sort_by(|first, second| first.density.total_cmp(&second.density));
        local_ranges
    }

    fn exchange(&mut self, holder: &LocalRange, local_ranges: &[LocalRange]) -> Option<()> {
        let plan = &mut *self.plan;
        let own = &plan.timeline.gaps_of;
        let mut undo = vec![(holder.value, plan.current(holder.value))];
        let mut aside = plan.current(holder.value);
        holder.gaps.iter().for_each(|&gap| aside.kept[plan.timeline.gaps[gap].rank] = false);
        plan.adopt(holder.value, &aside);

        let (mut gain, mut work) = (0.0, local_ranges.len() / 8 + own.of(holder.value).len());
        // A value that is read less densely than the holder seldom makes better use of the register.
        let rivals = local_ranges.iter().rev().take_while(|range| range.density >= holder.density);
        for LocalRange { value, gaps, .. } in rivals.filter(|range| range.value != holder.value) {
            if plan.cost[*value] > 0.0 && gaps.iter().any(|&gap| !plan.kept[gap] && plan.has_room(gap)) {
                work += own.of(*value).len();
                let choice = plan.best(*value);
                if choice.cost < plan.cost[*value] {
                    gain += plan.cost[*value] - choice.cost;
                    undo.push((*value, plan.current(*value)));
                    plan.adopt(*value, &choice);
                }
            }
        }
        match (gain > 0.0).then(|| plan.best(holder.value)) {
            Some(choice) if choice.cost < aside.cost + gain => plan.adopt(holder.value, &choice),
            _ => plan.undo(&undo),
        }
        self.spend(work)
    }
}
