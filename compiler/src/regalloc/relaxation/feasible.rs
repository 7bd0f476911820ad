//! Turns prices into a plan that is within the limits, by the method of multipliers (an augmented Lagrangian).
//!
//! At the best prices, many values have two plans of equal cost, and if all choose at once they all switch together. So
//! here they choose in turn, each seeing which registers the others hold. A penalty for overfilling a point grows from
//! round to round. At the end each value takes its best plan in the room that the others leave, which always fits.

use super::{Decision, Relaxation, Solver};

const MAX_ROUNDS: usize = 60;
/// The penalty grows by this factor from the first round to the last.
const PENALTY_GROWTH: f64 = 100.0;
/// The price of an idle point falls this many times as fast as that of an overfull one rises.
const IDLE_PRICE_DECAY: f64 = 4.0;
/// The first of these passes makes the plan fit, and the others hand out what room that frees.
const CLOSING_PASSES: usize = 3;

/// One setting of the search's parameters. No setting is the best for every function, so several are tried.
#[derive(Clone, Copy)]
pub struct Parameters {
    /// The penalty in the last round, as a share of a point's scale and price.
    penalty_weight: f64,
    /// The weight of the scale in that penalty, where the price has a weight of 1.
    share_of_scale: f64,
    is_reversed: bool,
}

impl Parameters {
    pub fn all() -> impl Iterator<Item = Self> {
        let pairs =
            [1.0, 0.2, 4.0].into_iter().flat_map(|penalty_weight| [(penalty_weight, 1.0), (penalty_weight, 0.02)]);
        pairs.flat_map(|(penalty_weight, share_of_scale)| {
            [false, true].map(|is_reversed| Self { penalty_weight, share_of_scale, is_reversed })
        })
    }
}

/// Returns a plan within the limits, with one decision for each value.
pub fn find_plan(relaxation: &mut Relaxation, initial_prices: &[f64], parameters: Parameters) -> Vec<Decision> {
    let rounds = (relaxation.affordable_rounds() / Parameters::all().count()).min(MAX_ROUNDS);
    let Relaxation { limits, solvers, .. } = relaxation;
    let (mut prices, mut room) = (initial_prices.to_vec(), Vec::from_iter(limits.iter().map(|limit| limit.room)));
    for solver in solvers.iter_mut() {
        solver.solve(|span| prices[span.clone()].iter().sum());
        take_room(solver, &mut room, 1);
    }
    for round in 0..rounds {
        let penalty_weight = parameters.penalty_weight * libm::pow(PENALTY_GROWTH, round as f64 / rounds as f64 - 1.0);
        let penalty = |at: usize| penalty_weight * (parameters.share_of_scale * limits[at].scale + initial_prices[at]);
        let penalties: Vec<f64> = (0..prices.len()).map(penalty).collect();
        solve_in_turn(solvers, &mut room, parameters, |at, room| {
            (prices[at] + penalties[at] * (0.5 - f64::from(room))).max(0.0)
        });
        for ((price, penalty), &room) in prices.iter_mut().zip(penalties).zip(&room) {
            *price = (*price - penalty * f64::from(room) * if room > 0 { IDLE_PRICE_DECAY } else { 1.0 }).max(0.0);
        }
    }
    for _ in 0..CLOSING_PASSES {
        solve_in_turn(solvers, &mut room, parameters, |_, room| if room > 0 { 0.0 } else { f64::INFINITY });
    }
    debug_assert!(room.iter().all(|&room| room >= 0));
    solvers.iter().map(Solver::decision).collect()
}

/// Lets each value choose again. `price_of` gives the price of a point, given the room that the other values leave
/// there.
fn solve_in_turn(
    solvers: &mut [Solver],
    room: &mut [i32],
    parameters: Parameters,
    price_of: impl Fn(usize, i32) -> f64,
) {
    for turn in 0..solvers.len() {
        let position = if parameters.is_reversed { solvers.len() - 1 - turn } else { turn };
        let solver = &mut solvers[position];
        take_room(solver, room, -1);
        solver.solve(|span| span.clone().map(|at| price_of(at, room[at])).sum::<f64>().round());
        take_room(solver, room, 1);
    }
}

fn take_room(solver: &Solver, room: &mut [i32], registers: i32) {
    solver.kept().for_each(|span| room[span.clone()].iter_mut().for_each(|room| *room -= registers));
}
