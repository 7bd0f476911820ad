//! The step that turns `split` into `exact`: a search of all plans, guided by the prices of the
//! [relaxation](crate::regalloc::relaxation).

use super::plan::{Choice, Plan, cut_of_value};
use crate::regalloc::relaxation::{Decision, Point, Relaxation, Subproblem};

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
    let subproblems = timeline.values.iter().map(|&value| Subproblem {
        cut: cut_of_value(timeline, value),
        spans: timeline.gaps_of.of(value).iter().map(|&gap| timeline.gaps[gap].points.clone()).collect(),
    });
    let cost_now = timeline.values.iter().map(|&value| f64::from(plan.cost[value])).sum();
    let decisions = Relaxation::new(&points, subproblems.collect()).plan(cost_now);
    for (&value, Decision { is_on: mut kept, cost }) in timeline.values.iter().zip(decisions.into_iter().flatten()) {
        let mut dirty = kept.split_off(timeline.gaps_of.of(value).len());
        // A constant has no nodes for being dirty, since it always counts as dirty.
        dirty.resize(kept.len(), true);
        plan.adopt(value, &Choice { kept, dirty, cost: cost as f32 });
    }
}
