//! The search for prices that give a high floor, by subgradient ascent (Held, Wolfe and Crowder, 1974).
//!
//! In each round every value bids, and each price moves with the excess of demand over room at its point. The steps
//! shrink steadily, so the prices of hot points settle first and the fine ones last. Every round gives a true floor, and
//! the best is kept. The constants were fitted to the built-in programs, and affect only how high it gets.

use super::Network;

const MOST_ROUNDS: usize = 400;
const FEWEST_ROUNDS: usize = 20;
/// The first and the last step, as shares of a point's weight.
const STEPS: (f64, f64) = (0.6, 0.003);
/// A price also moves by up to this share of itself, so that one far from its point's weight is found quickly.
const OWN_STEP: f64 = 0.1;
/// How much the latest excess counts against the earlier ones, which damps the swings between two plans.
const FRESHNESS: f64 = 0.1;
/// No excess moves a price more than this many times as far as an excess of one does.
const SATURATION: f64 = 10.0;
/// The mean of the prices looks back over about one round in this many.
const AVERAGED: f64 = 10.0;

/// The best floor that was found, and its prices.
pub fn ascend(network: &mut Network) -> (f64, Vec<f64>) {
    let (count, rounds) = (network.limits.len(), network.affordable_rounds().clamp(FEWEST_ROUNDS, MOST_ROUNDS));
    let (mut prices, mut mean, mut trend) = (vec![0.0; count], vec![0.0; count], vec![0.0; count]);
    let mut best = (0.0, prices.clone());
    for round in 0..rounds {
        let (floor, excess) = hold_auction(network, &prices);
        if floor > best.0 {
            best = (floor, prices.clone());
        }
        if excess.iter().zip(&prices).all(|(&excess, &price)| excess == 0 || excess < 0 && price == 0.0) {
            // The bids fit, and nobody pays for room that is idle, so the floor is the cost of a plan.
            return best;
        }
        let shrunk = libm::pow(STEPS.1 / STEPS.0, round as f64 / rounds as f64);
        for (index, limit) in network.limits.iter().enumerate() {
            // Idle room at a point that is free already must not build up a trend that takes long to undo.
            let excess = f64::from(if prices[index] == 0.0 { excess[index].max(-1) } else { excess[index] });
            trend[index] += FRESHNESS * (excess / (1.0 + excess.abs() / SATURATION) - trend[index]);
            let step = STEPS.0 * shrunk * limit.scale + OWN_STEP * shrunk.sqrt() * prices[index];
            prices[index] = (prices[index] + step * trend[index]).max(0.0).round();
            mean[index] += (prices[index] - mean[index]) * AVERAGED / (AVERAGED + round as f64);
        }
    }
    mean.iter_mut().for_each(|price| *price = price.round());
    let (floor, _) = hold_auction(network, &mean);
    if floor > best.0 { (floor, mean) } else { best }
}

/// The floor at these prices, and by how much the bids exceed the room at each point.
fn hold_auction(network: &mut Network, prices: &[f64]) -> (f64, Vec<i32>) {
    let mut sums = vec![0.0; prices.len() + 1];
    (0..prices.len()).for_each(|index| sums[index + 1] = sums[index] + prices[index]);
    let (mut floor, mut changes) = (0.0, vec![0; prices.len() + 1]);
    for bidder in &mut network.bidders {
        bidder.bid(|span| sums[span.end] - sums[span.start]);
        floor += bidder.pipes.least_price();
        for span in bidder.kept() {
            changes[span.start] += 1;
            changes[span.end] -= 1;
        }
    }
    let mut held = 0;
    let excess = network.limits.iter().zip(prices).zip(changes).map(|((limit, price), change)| {
        floor -= price * f64::from(limit.room);
        held += change;
        held - limit.room
    });
    let excess = excess.collect();
    (floor, excess)
}
