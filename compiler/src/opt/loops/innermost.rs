//! The innermost loops, with what a pass must know to decide whether one is worth more code.

use super::counters::{Counter, Test, counters, test};
use super::{Shape, prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Hotness};
use crate::scalar::Comparison;
use crate::tac::{BlockId, Function};

/// A loop that runs once is worth more code only if it makes so many trips.
const LONG: u32 = 1000;
/// A loop that a profile finds to make fewer trips than this on average is not worth it.
const MIN_TRIPS: f32 = 6.0;
/// A loop that is entered less often than this for each trip of the one around it is cold.
const RARE: f32 = 0.05;

/// An innermost loop that can be copied.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub shape: Shape<'a>,
    pub definitions: &'a Definitions,
    pub counters: &'a [Counter],
    /// The test of a counter by which it ends, if it has one.
    pub test: Option<Test>,
    /// The loop is likely to be entered often.
    pub is_hot: bool,
    /// A profile has found it to make many trips for each entry.
    pub is_long: bool,
    /// The likely number of trips for each entry.
    pub likely_trips: f32,
}

impl Candidate<'_> {
    /// Returns the test by which the loop ends, if its number of trips can be computed from that.
    pub fn exact_test(&self) -> Option<Test> {
        self.test.filter(|test| test.comparison == Comparison::Ne)
    }

    /// Tells whether the loop makes many trips in all, and is not known to make fewer than `least` each time.
    pub fn is_busy(&self, least: u32) -> bool {
        let trips = self.test.and_then(|test| test.trips(self.definitions));
        if self.is_hot { trips.is_none_or(|trips| trips >= least) } else { trips >= Some(LONG) }
    }
}

/// Returns true if `change` does so for any loop.
pub fn for_each_innermost(
    function: &mut Function,
    context: &Context,
    mut change: impl FnMut(&mut Function, Candidate) -> bool,
) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let (definitions, hotness) = (&Definitions::of(function), Hotness::of(function, &flow, context.heat));
    let mut changed = false;
    for shape in shapes(&flow) {
        if !shape.is_innermost || !shape.can_be_copied(function) {
            continue;
        }
        let counters = &counters(function, shape, definitions);
        let test = test(function, shape, definitions, counters);
        let around = flow.loops.all[shape.id].parent.map_or(BlockId::ENTRY, |parent| flow.loops.all[parent].header);
        let [outside, entries, trips] = [around, shape.preheader, shape.header].map(|block| hotness.frequency[block]);
        let is_measured = hotness.measured(shape.header).is_some();
        let is_hot = hotness.is_busy(shape.id)
            && match is_measured {
                true => trips >= MIN_TRIPS * entries || test.is_some_and(|test| test.trips(definitions).is_some()),
                false => entries >= RARE * outside,
            };
        let (is_long, likely_trips) = (is_measured && trips >= 2.0 * MIN_TRIPS * entries, trips / entries);
        changed |= change(function, Candidate { shape, definitions, counters, test, is_hot, is_long, likely_trips });
    }
    changed
}
