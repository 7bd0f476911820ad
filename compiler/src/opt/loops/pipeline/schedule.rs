//! Gives each node of a trip its time, such that a new trip can start every *interval* cycles.
//!
//! Nodes are placed one by one, the most urgent first, in a table that has a row for each cycle of the interval. A node
//! that finds no room takes some anyway, and those that it displaces are placed again.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use super::graph::{Dependence, Graph};

/// An interval is given up after this many placements for each node.
const PLACEMENTS_PER_NODE: usize = 8;

pub struct Schedule {
    pub interval: u32,
    /// The cycle of its own trip in which each node starts.
    pub times: Vec<u32>,
}

impl Schedule {
    pub fn stages(&self) -> u32 {
        self.times.iter().max().map_or(1, |last| last / self.interval + 1)
    }

    pub fn keeps(&self, dependence: &Dependence) -> bool {
        self.times[dependence.to] + dependence.trips * self.interval >= self.times[dependence.from] + dependence.cycles
    }

    /// Estimates the cycles of a trip if trips do not overlap.
    pub fn plain_interval(graph: &Graph) -> Option<u32> {
        let ample = graph.nodes.iter().map(|node| node.latency + node.unit.map_or(0, |(_, busy)| busy)).sum::<u32>();
        let Self { times, .. } = Self::at(graph, 1, 2 * ample + 1)?;
        let ends = graph
            .nodes
            .iter()
            .zip(&times)
            .map(|(node, time)| time + if node.tested_after == Some(0) { node.latency + 2 } else { 1 });
        let carried = graph.dependences.iter().filter(|it| it.trips > 0);
        let waits = carried.map(|it| (times[it.from] + it.cycles).saturating_sub(times[it.to]).div_ceil(it.trips));
        Some(ends.chain(waits).fold(graph.least_interval(), u32::max))
    }

    /// Searches for the acceptable schedule with the shortest of these intervals.
    pub fn tightest(
        graph: &Graph,
        stages: u32,
        intervals: RangeInclusive<u32>,
        is_acceptable: impl Fn(&Self) -> bool,
    ) -> Option<Self> {
        let (mut least, most) = Some(intervals).filter(|intervals| !intervals.is_empty())?.into_inner();
        let attempt = |interval| Self::at(graph, stages, interval).filter(&is_acceptable);
        let mut best = attempt(most)?;
        while least < best.interval {
            let middle = least.midpoint(best.interval);
            match attempt(middle) {
                Some(schedule) => best = schedule,
                None => least = middle + 1,
            }
        }
        Some(best)
    }

    fn at(graph: &Graph, stages: u32, interval: u32) -> Option<Self> {
        let count = graph.nodes.len();
        let mut placer = Placer { graph, interval, times: vec![None; count], tried: vec![None; count] };
        let latest = placer.latest_times(stages)?;
        for _ in 0..=PLACEMENTS_PER_NODE * count {
            let waiting = (0..count).filter(|&node| placer.times[node].is_none());
            let Some(node) = waiting.max_by_key(|&node| Reverse((latest[node], node))) else {
                return Some(Self { interval, times: placer.times.into_iter().flatten().collect() });
            };
            placer.place(node, latest[node])?;
        }
        None
    }
}

struct Placer<'a> {
    graph: &'a Graph,
    interval: u32,
    times: Vec<Option<u32>>,
    /// The time that each node last had. It moves on from there when it must displace others, so that the search ends.
    tried: Vec<Option<u32>>,
}

impl Placer<'_> {
    /// Returns the latest time of each node that leaves enough for all that depend on it. Returns `None` if there is none.
    fn latest_times(&self, stages: u32) -> Option<Vec<u32>> {
        let last = |tested_after: Option<u32>, latency: u32| {
            // The branch and its delay slot end the first stage.
            let for_test =
                tested_after.map_or(Some(u32::MAX), |trips| ((trips + 1) * self.interval).checked_sub(latency + 2));
            Some(for_test?.min(stages * self.interval - 1))
        };
        let mut latest: Vec<u32> =
            self.graph.nodes.iter().map(|node| last(node.tested_after, node.latency)).collect::<Option<_>>()?;
        loop {
            let mut changed = false;
            for &Dependence { from, to, cycles, trips } in self.graph.dependences.iter().rev() {
                let bound = (latest[to] + trips * self.interval).checked_sub(cycles)?;
                changed |= bound < latest[from];
                latest[from] = latest[from].min(bound);
            }
            if !changed {
                return Some(latest);
            }
        }
    }

    fn place(&mut self, node: usize, latest: u32) -> Option<()> {
        let (graph, interval) = (self.graph, self.interval);
        let ready = |it: &Dependence| Some((self.times[it.from]? + it.cycles).saturating_sub(it.trips * interval));
        let earliest = graph.dependences.iter().filter(|it| it.to == node).filter_map(ready).max().unwrap_or(0);
        let free =
            (earliest..=latest.min(earliest + interval - 1)).find(|&time| self.rivals(node, time).next().is_none());
        let time = free.unwrap_or(self.tried[node].map_or(earliest, |tried| earliest.max(tried + 1)));
        (time <= latest).then_some(())?;
        for rival in self.rivals(node, time).collect::<Vec<_>>() {
            self.times[rival] = None;
        }
        for it in graph.dependences.iter().filter(|it| it.from == node) {
            self.times[it.to].take_if(|later| *later + it.trips * interval < time + it.cycles);
        }
        (self.times[node], self.tried[node]) = (Some(time), Some(time));
        Some(())
    }

    /// Lists the nodes that would issue in the same cycle as this one, or would need its unit at the same time.
    fn rivals(&self, node: usize, time: u32) -> impl Iterator<Item = usize> {
        let (nodes, interval) = (&self.graph.nodes, self.interval);
        (0..nodes.len()).filter(move |&other| {
            let Some(other_time) = self.times[other] else { return false };
            let lead = (other_time + interval - time % interval) % interval;
            match nodes[node].unit.zip(nodes[other].unit) {
                Some(((unit, busy), (other_unit, other_busy))) if unit == other_unit => {
                    lead < busy || interval - lead < other_busy
                }
                _ => lead == 0,
            }
        })
    }
}
