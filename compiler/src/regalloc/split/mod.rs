//! The default allocator, which splits live ranges: a value may be in a register here, in memory there, and in another
//! register further on.
//!
//! ```text
//! before                    after, if the loop needs every register
//! x = ...                   $t0 = ...
//!                           spill  $t0 to slot 0
//! loop that ignores x       loop, which may use $t0
//!                           reload $t1 from slot 0
//! loop that reads x         loop that reads $t1
//! ```
//!
//! It first decides *when* each value is in a register, caring only that no more than K are at once, and then *which*.
//! The second question can always be answered, at worst with a few copies, so nothing is ever started again.
//!
//! 1. [`timeline`] cuts each live range into *gaps*, at every read, write and block boundary. To *keep* a gap is to
//!    hold the value in a register throughout it.
//! 2. [`eviction`] walks forwards. Wherever too many gaps overlap, it drops the one whose value is read last.
//! 3. [`plan`] takes each value in turn, and finds the cheapest places for its loads and stores in the room that the
//!    others leave. This moves them out of loops and onto cold paths. [`exchange`] then lets values trade room.
//! 4. [`saves`] gives up callee-saved registers for as long as the spill code costs less than saving them would.
//! 5. [`segments`] joins the kept gaps, and [`homes`] picks a register for the segments that connect across blocks.
//! 6. [`assign`] walks forwards again, gives out the other registers, and writes the code.
//!
//! `exact` is the same allocator with a [`CostModel`] that counts only spill loads and stores, and with a [`search`]
//! after step 3.

mod assign;
mod distance;
mod eviction;
mod exchange;
mod homes;
mod plan;
mod saves;
mod search;
mod segments;
mod timeline;

use super::liveness::value_written;
use super::{Allocate, Job, copies};
use crate::graph::Flow;
use crate::mips::code::Class;
use plan::Plan;
use saves::FramedRegion;
use segments::Segments;
use timeline::{CostModel, Timeline};

pub struct Split;

impl Allocate for Split {
    fn allocate(&self, job: &mut Job) {
        allocate(job, CostModel::CYCLES, |_| ());
    }
}

pub struct Exact;

impl Allocate for Exact {
    fn allocate(&self, job: &mut Job) {
        allocate(job, CostModel::SPILL_TRAFFIC, search::run);
    }
}

fn allocate(job: &mut Job, cost_model: CostModel, refine: fn(&mut Plan)) {
    copies::coalesce(job);
    let flow = Flow::of(&*job.function);
    for class in [Class::Float, Class::Integer] {
        if job.function.instructions().filter_map(value_written).any(|value| job.function.class(value) == class) {
            let timeline = Timeline::new(job, &flow, class, cost_model);
            allocate_class(job, &flow, &timeline, refine);
        }
    }
}

fn allocate_class(job: &mut Job, flow: &Flow, timeline: &Timeline, refine: fn(&mut Plan)) {
    let mut plan = Plan::new(timeline, eviction::choose(job, flow, timeline));
    plan.improve();
    exchange::run(&mut plan, flow);
    refine(&mut plan);
    let region = FramedRegion::of(job.function, flow);
    saves::economize(&mut plan, region.frequency);
    let segments = Segments::new(job.function, &plan);
    let homes = homes::choose(timeline, &segments, &region);
    assign::rewrite(job, &plan, &segments, homes);
}
