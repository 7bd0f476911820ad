//! Software pipelining by modulo scheduling (Rau, "Iterative Modulo Scheduling").
//!
//! A trip is cut into *stages*. The new loop, the *kernel*, runs the first stage of one trip together with the later
//! stages of the trips before it, so that each fills the others' stalls. A *prologue* starts the first trips and an
//! *epilogue* ends the last. The loop's test belongs to the first stage, so no trip starts that the program would not make.
//!
//! ```text
//!                                      x = load p; y = x * k; p += 8; if p == end goto last
//! do { x = load p; y = x * k     =>    do { x = load p; store p - 8, y; y = x * k; p += 8 } while p != end
//!      store p, y; p += 8 }            last: store p - 8, y
//! ```

mod expand;
mod graph;
mod schedule;

use mipskit_isa::CpuModel;

use self::graph::Graph;
use self::schedule::Schedule;
use super::guard::Guard;
use super::innermost::{Candidate, for_each_innermost};
use super::streams::references;
use crate::opt::Context;
use crate::opt::analysis::Memory;
use crate::tac::Function;

const MAX_LOOP_SIZE: u32 = 100;
const MAX_STAGES: u32 = 3;
/// A loop that makes fewer trips than this spends most of its time in the prologue and the epilogue.
const MIN_TRIPS: u32 = 4;
/// The loop that unrolling leaves for the odd trips is likely to make no more than this.
const MAX_ODD_TRIPS: f32 = 2.2;
/// Each stage after the first adds about a copy of the loop, and must save one cycle in this many.
const CYCLES_PER_SAVED: u32 = 10;
/// The integer and the floating-point values that may be live at once in the kernel.
const MAX_LIVE: [u32; 2] = [20, 14];

pub fn run(function: &mut Function, context: &Context) -> bool {
    let mut memory = None;
    for_each_innermost(function, context, |function, candidate| {
        let shape = candidate.shape;
        let is_busy = candidate.is_busy(MIN_TRIPS) && candidate.likely_trips > MAX_ODD_TRIPS;
        if shape.blocks.len() > 1 || !is_busy || shape.size(function) > MAX_LOOP_SIZE {
            return false;
        }
        let memory = memory.get_or_insert_with(|| Memory::of(function, &shape.flow.cfg, context.effects));
        let Some((graph, schedule, guard)) = plan(function, candidate, memory, &context.options.cpu) else {
            return false;
        };
        let start = expand::run(function, candidate, &graph, &schedule);
        guard.divert(function, shape, start.into());
        true
    })
}

/// Returns the best schedule that pays, and the test that it needs.
fn plan<'a>(
    function: &Function,
    candidate: Candidate<'a>,
    memory: &Memory,
    cpu: &CpuModel,
) -> Option<(Graph, Schedule, Guard<'a>)> {
    let references = references(function, candidate, memory)?;
    let mut graph = Graph::of(function, candidate, cpu);
    let least = graph.least_interval();
    let worthwhile = |interval: u32| interval.saturating_sub(interval.div_ceil(CYCLES_PER_SAVED).max(2));
    let guarded = graph.order_references(&references, memory, &Guard::new(candidate));
    let plain = Schedule::plain_interval(&graph.with(&guarded))?;
    let (mut most, mut best) = (worthwhile(plain), None);
    // A loop that has been unrolled may make too few trips to repay a guard.
    let is_counted = candidate.test.is_some_and(|test| test.trips(candidate.definitions).is_some());
    let repaying_trips = if is_counted || candidate.likely_trips >= MIN_TRIPS as f32 { MIN_TRIPS } else { 0 };
    for stages in 2..=MAX_STAGES {
        let fits = |schedule: &Schedule| {
            graph.live_values(schedule).into_iter().zip(MAX_LIVE).all(|(live, most)| live <= most)
        };
        let Some(schedule) = Schedule::tightest(&graph, stages, least..=most, fits) else { continue };
        let mut guard = Guard::new(candidate);
        for order in &guarded {
            let [store, load] = order.references.map(|number| &references[number]);
            let reversed = |&trips: &u32| !schedule.keeps(&order.dependence.after(trips));
            (order.dependence.trips..)
                .take_while(reversed)
                .try_for_each(|trips| guard.keep_apart(store, load, trips))?;
        }
        if (plain - schedule.interval) * repaying_trips >= guard.size() {
            most = worthwhile(schedule.interval);
            best = Some((schedule, guard));
        }
    }
    best.filter(|(schedule, _)| schedule.stages() > 1).map(|(schedule, guard)| (graph, schedule, guard))
}
