//! Spilling by Lagrangian relaxation.
//!
//! Each value by itself is an easy problem, a minimum cut. Only the limit on registers at each point ties the values
//! together. So drop the limit, and charge a price for holding a register at each point instead. Let every value find
//! its cheapest plan, add up what they pay, and take off what all the registers would fetch. A plan within the limits
//! pays no more rent than is taken off, so the result is a floor for its cost, *whatever the prices are*.
//!
//! [`prices`] raises the floor by making crowded points dearer and idle ones cheaper. [`negotiation`] starts from such
//! prices and finds a plan that is within the limits.

mod negotiation;
mod prices;

use std::ops::Range;

use super::cut::{Cut, Pipes};

/// Costs are scaled to whole numbers of at most this size, so that sums of them are exact in an `f64`.
const HEAVIEST: f64 = (1_u64 << 30) as f64;
/// A search looks at about this many spans in all, which makes it shorter for a huge function.
const EFFORT: usize = 20_000_000;
/// The search for a plan ends when it has one within this factor of the floor.
const NEAR_ENOUGH: f64 = 1.001;

#[derive(Clone, Copy)]
pub struct Point {
    /// How many spans may be kept here.
    pub room: i32,
    /// How often it runs.
    pub weight: f64,
}

/// One value's problem. Node `n` of the cut is on if span `n` is kept in a register; later nodes are the value's own.
pub struct Demand {
    pub cut: Cut,
    pub spans: Vec<Range<usize>>,
}

pub struct Floor {
    /// No plan within the limits costs less.
    pub cost: f64,
    /// The prices that prove it, each with its point.
    pub prices: Vec<(usize, f64)>,
}

/// One value's part of a plan.
pub struct Decision {
    pub is_on: Vec<bool>,
    pub cost: f64,
}

pub struct Network {
    /// The points whose limits are not implied by those of others. The rest of the network numbers only these.
    limits: Vec<Limit>,
    bidders: Vec<Bidder>,
    /// What a cost of 1 is scaled to.
    unit: f64,
}

#[derive(Clone, Copy)]
struct Limit {
    point: usize,
    room: i32,
    /// The size of a step in its price. That is less than its weight where spans are long and pay for many points.
    scale: f64,
}

/// A value that answers to prices. Its cut is solved again from where the last solution left it.
struct Bidder {
    spans: Vec<Range<usize>>,
    pipes: Pipes,
    /// What each span is charged now.
    rents: Vec<f64>,
    /// The cost with nothing kept that need not be. No rent above this is ever paid.
    ceiling: f64,
}

impl Network {
    pub fn new(points: &[Point], demands: Vec<Demand>) -> Self {
        let heaviest = points.iter().map(|point| point.weight).fold(1.0, f64::max);
        let unit = libm::exp2(libm::floor(libm::log2(HEAVIEST / heaviest)));
        let binding = binding_points(points, &demands);
        let renumber = |point: usize| binding.partition_point(|&binding| binding < point);
        let bidder = |demand: Demand| {
            let mut pipes = demand.cut.scaled(unit).pipes();
            pipes.drain(usize::MAX);
            Bidder {
                rents: vec![0.0; demand.spans.len()],
                spans: demand
                    .spans
                    .iter()
                    .map(|span| renumber(span.start)..renumber(span.end.max(span.start)))
                    .collect(),
                ceiling: pipes.price_with_all_off() + 1.0,
                pipes,
            }
        };
        let bidders: Vec<Bidder> = demands.into_iter().map(bidder).collect();
        let limits = binding.iter().zip(mean_lengths(binding.len(), &bidders)).map(|(&point, length)| Limit {
            point,
            room: points[point].room,
            scale: (points[point].weight * unit).ceil() / length.sqrt(),
        });
        Self { limits: limits.collect(), bidders, unit }
    }

    pub fn floor(&mut self) -> Floor {
        let (cost, prices) = prices::ascend(self);
        let prices = self.limits.iter().zip(prices).map(|(limit, price)| (limit.point, price / self.unit));
        Floor { cost: cost / self.unit, prices: prices.collect() }
    }

    /// A plan within the limits that costs less than `to_beat`, with a decision for each demand, if the search finds one.
    pub fn plan(&mut self, mut to_beat: f64) -> Option<Vec<Decision>> {
        let ((floor, prices), mut best) = (prices::ascend(self), None);
        for tactic in negotiation::Tactic::all() {
            if to_beat <= NEAR_ENOUGH * floor / self.unit {
                break;
            }
            let mut plan = negotiation::settle(self, &prices, tactic);
            plan.iter_mut().for_each(|decision| decision.cost /= self.unit);
            let cost = plan.iter().map(|decision| decision.cost).sum();
            if cost < to_beat {
                (to_beat, best) = (cost, Some(plan));
            }
        }
        best
    }

    /// Unlike a limit on time, this gives the same answer on every host.
    fn affordable_rounds(&self) -> usize {
        EFFORT / self.bidders.iter().map(|bidder| bidder.spans.len()).sum::<usize>().max(1)
    }
}

impl Bidder {
    /// Finds the cheapest plan when each span costs this much to keep.
    fn bid(&mut self, rent: impl Fn(&Range<usize>) -> f64) {
        let mut has_changed = false;
        for (node, span) in self.spans.iter().enumerate().filter(|(_, span)| !span.is_empty()) {
            let rent = rent(span).min(self.ceiling);
            if rent != self.rents[node] {
                self.pipes.pour(node, rent - std::mem::replace(&mut self.rents[node], rent));
                has_changed = true;
            }
        }
        if has_changed {
            self.pipes.drain(usize::MAX);
        }
    }

    fn kept(&self) -> impl Iterator<Item = &Range<usize>> {
        self.spans.iter().enumerate().filter(|&(node, _)| self.pipes.is_on(node)).map(|(_, span)| span)
    }

    /// The plan of the last bid, and its cost without the rents.
    fn decision(&self) -> Decision {
        let is_on = self.pipes.choice();
        let rents: f64 = self.rents.iter().zip(&is_on).map(|(&rent, &is_on)| if is_on { rent } else { 0.0 }).sum();
        Decision { is_on, cost: self.pipes.least_price() - rents }
    }
}

/// For each of `count` points, the mean length of the spans over it.
fn mean_lengths(count: usize, bidders: &[Bidder]) -> impl Iterator<Item = f64> + use<> {
    let mut changes = vec![[0.0; 2]; count + 1];
    for span in bidders.iter().flat_map(|bidder| &bidder.spans) {
        for (point, sign) in [(span.start, 1.0), (span.end, -1.0)] {
            changes[point] = [changes[point][0] + sign * span.len() as f64, changes[point][1] + sign];
        }
    }
    let (mut lengths, mut spans) = (0.0, 0.0);
    changes.into_iter().map(move |change| {
        (lengths, spans) = (lengths + change[0], spans + change[1]);
        f64::max(lengths / spans, 1.0)
    })
}

/// Leaves out each point that can never be over-full, or only if its neighbour is.
fn binding_points(points: &[Point], demands: &[Demand]) -> Vec<usize> {
    let (mut started, mut ended) = (vec![0_i64; points.len() + 1], vec![0_i64; points.len() + 1]);
    for span in demands.iter().flat_map(|demand| &demand.spans).filter(|span| !span.is_empty()) {
        started[span.start] += 1;
        ended[span.end] += 1;
    }
    for point in 1..points.len() {
        started[point] += started[point - 1];
        ended[point] += ended[point - 1];
    }
    let room = |point: usize| i64::from(points[point].room);
    let mut binding: Vec<usize> = Vec::new();
    for point in (0..points.len()).filter(|&point| started[point] - ended[point] > room(point)) {
        if binding.last().is_none_or(|&last| room(last) + started[point] - started[last] > room(point)) {
            while binding.pop_if(|&mut last| room(point) + ended[point] - ended[last] <= room(last)).is_some() {}
            binding.push(point);
        }
    }
    binding
}
