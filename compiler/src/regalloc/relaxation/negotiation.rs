//! From prices to a plan within the limits, by the method of multipliers.
//!
//! At the best prices many values are torn between two plans, and bidding all at once they jump together. So here they
//! bid in turn, each seeing what the others hold, and a surcharge for overfilling a point grows from round to round.
//! At last each value takes the best plan in the room that the others leave, which always fits.

use super::{Bidder, Decision, Network};

const MOST_ROUNDS: usize = 60;
/// The surcharge grows by this factor from the first round to the last.
const GROWTH: f64 = 100.0;
/// The price of an idle point falls this many times as fast as that of an overfull one rises.
const RELIEF: f64 = 4.0;
/// The first of these passes makes the plan fit, and the others hand out what room that frees.
const CLOSING_PASSES: usize = 3;

/// One way to negotiate. None is the best for every function.
#[derive(Clone, Copy)]
pub struct Tactic {
    /// The surcharge in the last round, as a share of a point's scale and price.
    pressure: f64,
    /// How much the scale counts in that, beside the price.
    share_of_scale: f64,
    is_reversed: bool,
}

impl Tactic {
    pub fn all() -> impl Iterator<Item = Self> {
        let pairs = [1.0, 0.2, 4.0].into_iter().flat_map(|pressure| [(pressure, 1.0), (pressure, 0.02)]);
        pairs.flat_map(|(pressure, share_of_scale)| {
            [false, true].map(|is_reversed| Self { pressure, share_of_scale, is_reversed })
        })
    }
}

pub fn settle(network: &mut Network, opening_prices: &[f64], tactic: Tactic) -> Vec<Decision> {
    let rounds = (network.affordable_rounds() / Tactic::all().count()).min(MOST_ROUNDS);
    let Network { limits, bidders, .. } = network;
    let (mut prices, mut room) = (opening_prices.to_vec(), Vec::from_iter(limits.iter().map(|limit| limit.room)));
    for bidder in bidders.iter_mut() {
        bidder.bid(|span| prices[span.clone()].iter().sum());
        take_room(bidder, &mut room, 1);
    }
    for round in 0..rounds {
        let pressure = tactic.pressure * libm::pow(GROWTH, round as f64 / rounds as f64 - 1.0);
        let surcharge = |at: usize| pressure * (tactic.share_of_scale * limits[at].scale + opening_prices[at]);
        let surcharges: Vec<f64> = (0..prices.len()).map(surcharge).collect();
        bid_in_turn(bidders, &mut room, tactic, |at, room| {
            (prices[at] + surcharges[at] * (0.5 - f64::from(room))).max(0.0)
        });
        for ((price, surcharge), &room) in prices.iter_mut().zip(surcharges).zip(&room) {
            *price = (*price - surcharge * f64::from(room) * if room > 0 { RELIEF } else { 1.0 }).max(0.0);
        }
    }
    for _ in 0..CLOSING_PASSES {
        bid_in_turn(bidders, &mut room, tactic, |_, room| if room > 0 { 0.0 } else { f64::INFINITY });
    }
    debug_assert!(room.iter().all(|&room| room >= 0));
    bidders.iter().map(Bidder::decision).collect()
}

/// `rent` is what a point costs, given the room that the other values leave there.
fn bid_in_turn(bidders: &mut [Bidder], room: &mut [i32], tactic: Tactic, rent: impl Fn(usize, i32) -> f64) {
    for turn in 0..bidders.len() {
        let position = if tactic.is_reversed { bidders.len() - 1 - turn } else { turn };
        let bidder = &mut bidders[position];
        take_room(bidder, room, -1);
        bidder.bid(|span| span.clone().map(|at| rent(at, room[at])).sum::<f64>().round());
        take_room(bidder, room, 1);
    }
}

fn take_room(bidder: &Bidder, room: &mut [i32], registers: i32) {
    bidder.kept().for_each(|span| room[span.clone()].iter_mut().for_each(|room| *room -= registers));
}
