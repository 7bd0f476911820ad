//! Weighs callee-saved registers against spill code. Each callee-saved register that is used costs a save and a restore
//! whenever the frame is built. So a value that crosses only a cold call is better off stored around that call:
//!
//! ```text
//! x in $s0                      x in $t0
//! save $s0                      if (rare) { store x; call; load x }
//! if (rare) call                read x
//! read x; restore $s0
//! ```

use super::plan::{Choice, Plan};
use super::timeline::GapId;
use crate::graph::Flow;
use crate::ids::Table;
use crate::mips::code::{BlockId, Function, Register};

/// A guess at the blocks that will have a frame after shrink-wrapping: those dominated by the nearest block outside any
/// loop that dominates every call. The other blocks are better off without callee-saved registers.
pub struct FramedRegion {
    pub contains: Table<BlockId, bool>,
    /// How often the region is entered.
    pub frequency: f32,
}

impl FramedRegion {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let calling = function.blocks.iter().filter(|(_, block)| block.instructions.iter().any(|it| it.is_call()));
        let mut top = calling.map(|(id, _)| id).reduce(|a, b| flow.dominators.common(a, b)).unwrap_or(Function::ENTRY);
        while let Some(above) = flow.dominators.immediate(top).filter(|_| flow.loops.depth(top) > 0) {
            top = above;
        }
        if function.blocks[top].frequency > 0.95 {
            top = Function::ENTRY;
        }
        let contains = function.blocks.ids().map(|block| flow.dominators.dominates(top, block)).collect();
        Self { contains, frequency: function.blocks[top].frequency }
    }
}

/// Takes callee-saved registers out of the plan's room one by one, until one is worth its save.
pub fn economize(plan: &mut Plan, frame_frequency: f32) {
    let needs_save = plan.timeline.needs_save.len() as i32;
    let unused = plan.room.iter().copied().min().unwrap_or(0).min(needs_save);
    shrink(plan, unused);
    let mut effort = plan.timeline.effort();
    for _ in unused..needs_save {
        shrink(plan, 1);
        let mut undo = Vec::new();
        if make_fit(plan, plan.timeline.cost_model.save * frame_frequency, &mut effort, &mut undo).is_none() {
            plan.undo(&undo);
            return shrink(plan, -1);
        }
    }
}

fn shrink(plan: &mut Plan, registers: i32) {
    plan.room.iter_mut().for_each(|room| *room -= registers);
}

/// Evicts a value from each overfull point. Returns `None` if that costs more than `budget`, or the effort runs out.
fn make_fit(plan: &mut Plan, mut budget: f32, effort: &mut usize, undo: &mut Vec<(Register, Choice)>) -> Option<()> {
    let timeline = plan.timeline;
    for &block in &timeline.order {
        for point in timeline.points[block].clone() {
            if plan.room[point] >= 0 {
                continue;
            }
            *effort = effort.checked_sub(timeline.gaps_in[block].len() / 8)?;
            let mut best: Option<(f32, Register, Choice)> = None;
            for gap in
                timeline.gaps_in(block).filter(|&gap| plan.kept[gap] && timeline.gaps[gap].points.contains(&point))
            {
                let value = timeline.gaps[gap].value;
                let own = timeline.gaps_of.of(value);
                *effort = effort.checked_sub(own.len())?;
                let choice = plan.best(value);
                let extra = choice.cost - plan.cost[value];
                let price = extra / overfull_points_held(plan, own) as f32;
                if extra < budget && best.as_ref().is_none_or(|best| price < best.0) {
                    best = Some((price, value, choice));
                }
            }
            let (_, value, choice) = best?;
            budget -= choice.cost - plan.cost[value];
            undo.push((value, plan.current(value)));
            plan.adopt(value, &choice);
        }
    }
    Some(())
}

/// Counts the overfull points at which these gaps hold a register.
fn overfull_points_held(plan: &Plan, gaps: &[GapId]) -> usize {
    let held = gaps.iter().filter(|&&gap| plan.kept[gap]).flat_map(|&gap| plan.timeline.gaps[gap].points.clone());
    held.filter(|&point| plan.room[point] < 0).count()
}
