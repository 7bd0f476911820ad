//! What makes `exact` of `split`: a search of all plans, guided by prices, in place of a few local improvements.

use super::plan::{Choice, Plan, cut_of_value};
use crate::regalloc::relaxation::{Decision, Demand, Network, Point};

/// Replaces the plan if the search finds a cheaper one.
pub fn run(plan: &mut Plan) {
    let timeline = plan.timeline;
    if plan.kept.values().all(|&kept| kept) {
        return;
    }
    let mut points = Vec::with_capacity(timeline.room.len());
    for &block in &timeline.order {
        let weight = timeline.frequency[block].into();
        points.extend(timeline.room[timeline.points[block].clone()].iter().map(|&room| Point { room, weight }));
    }
    let demands = timeline.values.iter().map(|&value| Demand {
        cut: cut_of_value(timeline, value),
        spans: timeline.gaps_of.of(value).iter().map(|&gap| timeline.gaps[gap].points.clone()).collect(),
    });
    let cost_now = timeline.values.iter().map(|&value| f64::from(plan.cost[value])).sum();
    let decisions = Network::new(&points, demands.collect()).plan(cost_now);
    for (&value, Decision { is_on: mut kept, cost }) in timeline.values.iter().zip(decisions.into_iter().flatten()) {
        let mut dirty = kept.split_off(timeline.gaps_of.of(value).len());
        // A constant has no nodes for being dirty, since it always counts as such.
        dirty.resize(kept.len(), true);
        plan.adopt(value, &Choice { kept, dirty, cost: cost as f32 });
    }
}
