//! Improves a plan in ways that no value can by itself: one steps aside within a loop, the spilled ones take what they
//! can use of its room, and it takes back what is left. The exchange stands if the plan has become cheaper.
//!
//! Belady's rule looks only at distance. This is what lets a value that is used on every trip take the register of one
//! that is used sooner, but only on some.

use std::collections::BTreeMap;

use super::plan::Plan;
use super::timeline::{End, GapId};
use crate::graph::Flow;
use crate::mips::code::{BlockId, Register};

/// How many of a loop's values are asked to step aside.
const HOLDERS: usize = 16;

/// Takes the hottest loop first, and the whole function last.
pub fn run(plan: &mut Plan, flow: &Flow) {
    let timeline = plan.timeline;
    if !plan.room.contains(&0) || plan.kept.values().all(|&kept| kept) {
        return;
    }
    let mut regions: Vec<&[BlockId]> = flow.loops.all.values().map(|natural| &natural.blocks[..]).collect();
    regions.sort_by(|first, second| timeline.frequency[second[0]].total_cmp(&timeline.frequency[first[0]]));
    regions.push(&timeline.order);
    let mut search = Search { effort: timeline.effort(), plan };
    regions.into_iter().try_for_each(|blocks| search.within(blocks));
}

struct Search<'a, 't> {
    plan: &'a mut Plan<'t>,
    /// Each step gives `None` once this has run out.
    effort: usize,
}

/// A value's gaps within the region.
struct Stay {
    value: Register,
    gaps: Vec<GapId>,
    /// How often it is read there for each point that it lasts.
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
        let stays = self.stays(blocks);
        let in_the_way =
            |&gap: &GapId| self.plan.kept[gap] && self.plan.room[timeline.gaps[gap].points.clone()].contains(&0);
        let holders = stays.iter().filter(|stay| stay.gaps.iter().any(in_the_way));
        let holders: Vec<_> = holders.take(HOLDERS).collect();
        holders.into_iter().try_for_each(|holder| self.exchange(holder, &stays))
    }

    /// The sparsest first.
    fn stays(&self, blocks: &[BlockId]) -> Vec<Stay> {
        let timeline = self.plan.timeline;
        let mut gaps_of = BTreeMap::<Register, Vec<GapId>>::new();
        for gap in blocks.iter().flat_map(|&block| timeline.gaps_in(block)) {
            gaps_of.entry(timeline.gaps[gap].value).or_default().push(gap);
        }
        let stays = gaps_of.into_iter().map(|(value, gaps)| {
            let all = gaps.iter().map(|&gap| &timeline.gaps[gap]);
            let reads: f32 =
                all.clone().filter(|gap| gap.end != End::Exit).map(|gap| timeline.frequency[gap.block]).sum();
            let length: usize = all.map(|gap| gap.points.len()).sum();
            Stay { value, gaps, density: reads / (1 + length) as f32 }
        });
        let mut stays: Vec<_> = stays.collect();
        stays.sort_by(|first, second| first.density.total_cmp(&second.density));
        stays
    }

    fn exchange(&mut self, holder: &Stay, stays: &[Stay]) -> Option<()> {
        let plan = &mut *self.plan;
        let own = &plan.timeline.gaps_of;
        let mut undo = vec![(holder.value, plan.current(holder.value))];
        let mut aside = plan.current(holder.value);
        holder.gaps.iter().for_each(|&gap| aside.kept[plan.timeline.gaps[gap].rank] = false);
        plan.adopt(holder.value, &aside);

        let (mut gain, mut work) = (0.0, stays.len() / 8 + own.of(holder.value).len());
        for Stay { value, gaps, .. } in stays.iter().rev().filter(|stay| stay.value != holder.value) {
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
