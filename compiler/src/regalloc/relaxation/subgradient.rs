//! Searches for prices that give a high lower bound, by subgradient ascent (Held, Wolfe and Crowder, 1974).
//!
//! In each round every value chooses its cheapest plan. Each point's price then moves with its *excess*, which is the
//! number of registers wanted there less the number on offer. The steps shrink steadily, so the prices of hot points
//! settle first and the fine ones last. Every round gives a true lower bound, and the best is kept. The constants were
//! fitted to the built-in programs, and affect only how high the bound gets.

use super::Relaxation;

const MAX_ROUNDS: usize = 400;
const MIN_ROUNDS: usize = 20;
/// The first and the last step, as shares of a point's weight.
const STEPS: (f64, f64) = (0.6, 0.003);
/// A price also moves by up to this share of itself, so that one far from its point's weight is found quickly.
const RELATIVE_STEP: f64 = 0.1;
/// The weight of the latest excess against the earlier ones. This smoothing damps the swings between two plans.
const SMOOTHING: f64 = 0.1;
/// No excess moves a price more than this many times as far as an excess of one does.
const SATURATION: f64 = 10.0;
/// The mean of the prices looks back over about one round in this many.
const AVERAGING_RATIO: f64 = 10.0;

/// Returns the best lower bound that was found, and its prices.
pub fn ascend(relaxation: &mut Relaxation) -> (f64, Vec<f64>) {
    let (count, rounds) = (relaxation.limits.len(), relaxation.affordable_rounds().clamp(MIN_ROUNDS, MAX_ROUNDS));
    let (mut prices, mut mean, mut trend) = (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
    let mut best = (0.0, prices.clone());
    for round in 0..rounds {
        let (bound, excess) = evaluate_prices(relaxation, &prices);
        if bound > best.0 {
            best = (bound, prices.clone());
        }
        if excess.iter().zip(&prices).all(|(&excess, &price)| excess == 0 || excess < 0 && price == 0.0) {
            // The plans fit, and every idle register is free of charge, so the bound is the cost of a real plan.
            return best;
        }
        let shrunk = libm::pow(STEPS.1 / STEPS.0, round as f64 / rounds as f64);
        for (index, limit) in relaxation.limits.iter().enumerate() {
            // Idle room at a point whose price is already 0 must not build up a trend that takes long to undo.
            let excess = f64::from(if prices[index] == 0.0 { excess[index].max(-1) } else { excess[index] });
            trend[index] += SMOOTHING * (excess / (1.0 + excess.abs() / SATURATION) - trend[index]);
            let step = STEPS.0 * shrunk * limit.scale + RELATIVE_STEP * shrunk.sqrt() * prices[index];
            prices[index] = (prices[index] + step * trend[index]).max(0.0).round();
            mean[index] += (prices[index] - mean[index]) * AVERAGING_RATIO / (AVERAGING_RATIO + round as f64);
        }
    }
    mean.iter_mut().for_each(|price| *price = price.round());
    let (bound, _) = evaluate_prices(relaxation, &mean);
    if bound > best.0 { (bound, mean) } else { best }
}

/// Returns the lower bound at these prices, and the excess at each point.
fn evaluate_prices(relaxation: &mut Relaxation, prices: &[f64]) -> (f64, Vec<i32>) {
    let mut sums = vec![0.0; prices.len() + 1];
    (0..prices.len()).for_each(|index| sums[index + 1] = sums[index] + prices[index]);
    let (mut bound, mut changes) = (0.0, vec![0; prices.len() + 1]);
    for solver in &mut relaxation.solvers {
        solver.solve(|span| sums[span.end] - sums[span.start]);
        bound += solver.flow.least_price();
        for span in solver.kept() {
            changes[span.start] += 1;
            changes[span.end] -= 1;
        }
    }
    let mut held = 0;
    let excess = relaxation.limits.iter().zip(prices).zip(changes).map(|((limit, price), change)| {
        bound -= price * f64::from(limit.room);
        held += change;
        held - limit.room
    });
    let excess = excess.collect();
    (bound, excess)
}
