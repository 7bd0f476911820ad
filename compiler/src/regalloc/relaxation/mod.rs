//! Spilling by Lagrangian relaxation.
//!
//! Placing the loads and stores of one value is an easy problem: a minimum cut. Only the limit on registers at each
//! point ties the values together. So we drop the limit, and instead charge a *price* (a Lagrange multiplier) for
//! holding a register at each point. Every value finds its cheapest plan at those prices. We add up what the values
//! pay, and subtract the price of all the registers. A plan within the limits pays no more in prices than is
//! subtracted, so the result is a lower bound on its cost, *whatever the prices are*.
//!
//! ```text
//! One register is free at a point. Spilling a there costs 5, and spilling b costs 2.
//! price   a pays      b pays       bound
//!   1     1 (kept)    1 (kept)     1 + 1 - 1 = 1
//!   3     3 (kept)    2 (spilled)  3 + 2 - 3 = 2, which is the true optimum
//! ```
//!
//! [`subgradient`] raises the bound by making overfull points dearer and idle ones cheaper. [`feasible`] starts from
//! such prices and finds a plan that is within the limits.

mod feasible;
mod subgradient;

use std::ops::Range;

use super::cut::{Cut, FlowNetwork};

/// Costs are scaled to whole numbers of at most this size, so that sums of them are exact in an `f64`.
const MAX_SCALED_COST: f64 = (1_u64 << 30) as f64;
/// A search looks at about this many spans in all, which makes it shorter for a huge function.
const MAX_SPAN_VISITS: usize = 20_000_000;
/// The search for a plan ends when it has one within this factor of the lower bound.
const NEAR_ENOUGH: f64 = 1.001;

/// A point in the code, with its limit on registers.
#[derive(Clone, Copy)]
pub struct Point {
    /// The number of spans that may be kept in registers here.
    pub room: i32,
    /// How often the point is executed.
    pub weight: f64,
}

/// The problem of one value. A *span* is a range of points. Node `n` of the cut is on if span `n` is kept in a
/// register. The caller may use the later nodes as it likes.
pub struct Subproblem {
    pub cut: Cut,
    pub spans: Vec<Range<usize>>,
}

pub struct LowerBound {
    /// No plan within the limits costs less.
    pub cost: f64,
    /// The prices that prove the bound, each with its point.
    pub prices: Vec<(usize, f64)>,
}

/// One value's part of a plan.
pub struct Decision {
    pub is_on: Vec<bool>,
    pub cost: f64,
}

/// The subproblems of all the values, and the limits that tie them together.
pub struct Relaxation {
    /// The points whose limits are not implied by those of other points. The solvers number only these points.
    limits: Vec<Limit>,
    solvers: Vec<Solver>,
    /// Every cost is multiplied by this factor.
    unit: f64,
}

#[derive(Clone, Copy)]
struct Limit {
    point: usize,
    room: i32,
    /// The size of a step in this point's price. It is less than the point's weight where spans are long, since a long
    /// span pays for many points.
    scale: f64,
}

/// Solves one value's subproblem again whenever the prices change, starting from the flow of the last solution.
struct Solver {
    spans: Vec<Range<usize>>,
    flow: FlowNetwork,
    /// The price that each span is charged now.
    span_prices: Vec<f64>,
    /// The cost of the plan that keeps nothing that it need not. No span is ever worth a higher price than this.
    ceiling: f64,
}

impl Relaxation {
    pub fn new(points: &[Point], subproblems: Vec<Subproblem>) -> Self {
        let heaviest = points.iter().map(|point| point.weight).fold(1.0, f64::max);
        let unit = libm::exp2(libm::floor(libm::log2(MAX_SCALED_COST / heaviest)));
        let binding = binding_points(points, &subproblems);
        let renumber = |point: usize| binding.partition_point(|&binding| binding < point);
        let solver = |subproblem: Subproblem| {
            let mut flow = subproblem.cut.scaled(unit).network();
            flow.push_flow(usize::MAX);
            Solver {
                span_prices: vec![0.0; subproblem.spans.len()],
                spans: subproblem
                    .spans
                    .iter()
                    .map(|span| renumber(span.start)..renumber(span.end.max(span.start)))
                    .collect(),
                ceiling: flow.price_with_all_off() + 1.0,
                flow,
            }
        };
        let solvers: Vec<Solver> = subproblems.into_iter().map(solver).collect();
        let limits = binding.iter().zip(mean_lengths(binding.len(), &solvers)).map(|(&point, length)| Limit {
            point,
            room: points[point].room,
            scale: (points[point].weight * unit).ceil() / length.sqrt(),
        });
        Self { limits: limits.collect(), solvers, unit }
    }

    pub fn lower_bound(&mut self) -> LowerBound {
        let (cost, prices) = subgradient::ascend(self);
        let prices = self.limits.iter().zip(prices).map(|(limit, price)| (limit.point, price / self.unit));
        LowerBound { cost: cost / self.unit, prices: prices.collect() }
    }

    /// Searches for a plan within the limits that costs less than `to_beat`. It has a decision for each subproblem.
    pub fn plan(&mut self, mut to_beat: f64) -> Option<Vec<Decision>> {
        let ((lower_bound, prices), mut best) = (subgradient::ascend(self), None);
        for parameters in feasible::Parameters::all() {
            if to_beat <= NEAR_ENOUGH * lower_bound / self.unit {
                break;
            }
            let mut plan = feasible::find_plan(self, &prices, parameters);
            plan.iter_mut().for_each(|decision| decision.cost /= self.unit);
            let cost = plan.iter().map(|decision| decision.cost).sum();
            if cost < to_beat {
                (to_beat, best) = (cost, Some(plan));
            }
        }
        best
    }

    /// Returns how many rounds fit in the work limit. Unlike a time limit, that gives the same answer on every host.
    fn affordable_rounds(&self) -> usize {
        MAX_SPAN_VISITS / self.solvers.iter().map(|solver| solver.spans.len()).sum::<usize>().max(1)
    }
}

impl Solver {
    /// Finds the cheapest plan, given the price of keeping each span in a register.
    fn solve(&mut self, price_of: impl Fn(&Range<usize>) -> f64) {
        let mut has_changed = false;
        for (node, span) in self.spans.iter().enumerate().filter(|(_, span)| !span.is_empty()) {
            let price = price_of(span).min(self.ceiling);
            if price != self.span_prices[node] {
                self.flow.add_to_on_price(node, price - std::mem::replace(&mut self.span_prices[node], price));
                has_changed = true;
            }
        }
        if has_changed {
            self.flow.push_flow(usize::MAX);
        }
    }

    fn kept(&self) -> impl Iterator<Item = &Range<usize>> {
        self.spans.iter().enumerate().filter(|&(node, _)| self.flow.is_on(node)).map(|(_, span)| span)
    }

    /// Returns the plan that was found last, and its cost without the prices.
    fn decision(&self) -> Decision {
        let is_on = self.flow.choice();
        let paid: f64 =
            self.span_prices.iter().zip(&is_on).map(|(&price, &is_on)| if is_on { price } else { 0.0 }).sum();
        Decision { is_on, cost: self.flow.least_price() - paid }
    }
}

/// Returns, for each of `count` points, the mean length of the spans that cover it.
fn mean_lengths(count: usize, solvers: &[Solver]) -> impl Iterator<Item = f64> + use<> {
    let mut changes = vec![[0.0; 2]; count + 1];
    for span in solvers.iter().flat_map(|solver| &solver.spans) {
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

/// Returns the points whose limits matter. A point is left out if it can never be overfull, or only when a neighbour
/// is.
fn binding_points(points: &[Point], subproblems: &[Subproblem]) -> Vec<usize> {
    let (mut started, mut ended) = (vec![0_i64; points.len() + 1], vec![0_i64; points.len() + 1]);
    for span in subproblems.iter().flat_map(|subproblem| &subproblem.spans).filter(|span| !span.is_empty()) {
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
