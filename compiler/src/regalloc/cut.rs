//! The cheapest way to switch each of some nodes on or off, found as a minimum cut.
//!
//! A node has a price for being on and one for being off, and a pair may have a price for the first being off while the
//! second is on. Think of the prices as pipes: a node that would rather be off has that much water to get rid of, and
//! one that would rather be on can drain that much. Push all the water that can go (Goldberg and Tarjan's preflow).
//! The nodes that can still reach a drain are on, and no cheapest answer has fewer.

use crate::graph::Lists;
use crate::ids::{Id, define_id};

define_id!(Node, "node");

/// Each wave takes linear time. If they run out, the answer is allowed but may not be the cheapest.
const MOST_WAVES: usize = 40;
const CUT_OFF: u32 = u32::MAX;

pub struct Cut {
    may_be_on: Vec<bool>,
    /// The price of being off, then of being on.
    prices: Vec<[f64; 2]>,
    pairs: Vec<(usize, usize, f64)>,
}

impl Cut {
    pub fn new(may_be_on: Vec<bool>) -> Self {
        Self { prices: vec![[0.0; 2]; may_be_on.len()], may_be_on, pairs: Vec::new() }
    }

    pub fn charge(&mut self, node: usize, when_on: bool, price: impl Into<f64>) {
        self.prices[node][usize::from(when_on)] += price.into();
    }

    /// Charges for `off` being off while `on` is on.
    pub fn charge_pair(&mut self, off: usize, on: usize, price: impl Into<f64>) {
        match (self.may_be_on[off], self.may_be_on[on]) {
            (true, true) => self.pairs.push((off, on, price.into())),
            (false, true) => self.charge(on, true, price),
            (_, false) => {}
        }
    }

    /// The same cut with every price multiplied by `unit` and rounded down.
    pub fn scaled(mut self, unit: f64) -> Self {
        let prices = self.prices.iter_mut().flatten().chain(self.pairs.iter_mut().map(|pair| &mut pair.2));
        prices.for_each(|price| *price = (*price * unit).floor());
        self
    }

    /// Which nodes are on, and the total price. It takes linear time.
    pub fn solve(self) -> (Vec<bool>, f32) {
        let is_on: Vec<bool> = if self.pairs.is_empty() {
            self.water().map(|water| water < 0.0).collect()
        } else {
            let mut pipes = self.pipes();
            pipes.drain(MOST_WAVES);
            pipes.choice()
        };
        let of_nodes: f64 = self.prices.iter().zip(&is_on).map(|(prices, &on)| prices[usize::from(on)]).sum();
        let of_pairs: f64 = self.pairs.iter().filter(|pair| !is_on[pair.0] && is_on[pair.1]).map(|pair| pair.2).sum();
        (is_on, (of_nodes + of_pairs) as f32)
    }

    fn water(&self) -> impl Iterator<Item = f64> {
        self.prices.iter().zip(&self.may_be_on).map(|(&[off, on], &may_be_on)| if may_be_on { on - off } else { 0.0 })
    }

    /// The cut in a form that can be solved again and again as its prices change.
    pub fn pipes(&self) -> Pipes {
        let ends = self.pairs.iter().flat_map(|&(from, to, _)| [(from, to), (to, from)]);
        let pipes: Vec<_> = (0..).zip(ends).map(|(pipe, (from, to))| (Node::new(from), (pipe, to as u32))).collect();
        Pipes {
            leaving: Lists::group(self.prices.len(), &pipes),
            capacity: self.pairs.iter().flat_map(|pair| [pair.2, 0.0]).collect(),
            water: self.water().collect(),
            all_off: self.prices.iter().map(|prices| prices[0]).sum(),
            height: vec![CUT_OFF; self.prices.len()],
            order: Vec::with_capacity(self.prices.len()),
        }
    }
}

/// Pipe `n ^ 1` is pipe `n` backwards: what has flowed one way may be sent back.
pub struct Pipes {
    /// The pipes out of each node, with where they lead.
    leaving: Lists<(u32, u32)>,
    capacity: Vec<f64>,
    /// What each node has to get rid of, or below 0, what it can still drain.
    water: Vec<f64>,
    all_off: f64,
    /// Each node's distance from a drain.
    height: Vec<u32>,
    /// The nodes that can reach a drain, lowest first.
    order: Vec<u32>,
}

impl Pipes {
    /// Adds to the price of the node being on. The amount may be negative.
    pub fn pour(&mut self, node: usize, amount: f64) {
        self.water[node] += amount;
    }

    pub fn drain(&mut self, most_waves: usize) {
        for _ in 0..most_waves {
            self.measure_heights();
            if self.order.iter().all(|&node| self.water[node as usize] <= 0.0) {
                break;
            }
            for node in self.order.iter().rev().map(|&node| node as usize) {
                for (pipe, to) in self.leaving.of(Node::new(node)).iter().map(|it| (it.0 as usize, it.1 as usize)) {
                    if self.water[node] <= 0.0 {
                        break;
                    }
                    let amount = self.water[node].min(self.capacity[pipe]);
                    if amount > 0.0 && self.height[to] < self.height[node] {
                        self.capacity[pipe] -= amount;
                        self.capacity[pipe ^ 1] += amount;
                        self.water[node] -= amount;
                        self.water[to] += amount;
                    }
                }
            }
        }
    }

    fn measure_heights(&mut self) {
        let Self { leaving, capacity, water, height, order, .. } = self;
        height.fill(CUT_OFF);
        order.clear();
        order.extend((0..water.len() as u32).filter(|&node| water[node as usize] < 0.0));
        order.iter().for_each(|&node| height[node as usize] = 0);
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for &(pipe, from) in leaving.of(Node(node)) {
                if height[from as usize] == CUT_OFF && capacity[pipe as usize ^ 1] > 0.0 {
                    height[from as usize] = height[node as usize] + 1;
                    order.push(from);
                }
            }
            next += 1;
        }
    }

    pub fn is_on(&self, node: usize) -> bool {
        self.height[node] != CUT_OFF
    }

    pub fn choice(&self) -> Vec<bool> {
        (0..self.height.len()).map(|node| self.is_on(node)).collect()
    }

    pub fn price_with_all_off(&self) -> f64 {
        self.all_off
    }

    /// No choice is cheaper than this, however little has been drained. Once all has, the choice costs just this.
    pub fn least_price(&self) -> f64 {
        self.all_off + self.water.iter().map(|water| water.min(0.0)).sum::<f64>()
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::Cut;
    use crate::regalloc::tests::seeded;

    proptest! {
        #![proptest_config(seeded(300))]
        #[test]
        fn is_as_cheap_as_trying_everything(
            nodes in vec((prop::bool::weighted(0.8), 0..9_u8, 0..9_u8), 7),
            pairs in vec((0..7_usize, 0..7_usize, 1..9_u8), 0..14),
        ) {
            let mut cut = Cut::new(nodes.iter().map(|node| node.0).collect());
            for (index, &(_, off, on)) in nodes.iter().enumerate() {
                cut.charge(index, false, off);
                cut.charge(index, true, on);
            }
            pairs.iter().for_each(|&(off, on, price)| cut.charge_pair(off, on, price));
            let price = |choice: u32| {
                let is_on = |node: usize| choice >> node & 1 == 1;
                let of_nodes = nodes.iter().enumerate().map(|(index, node)| match (is_on(index), node.0) {
                    (true, false) => 1000,
                    (true, true) => node.2.into(),
                    (false, _) => node.1.into(),
                });
                let broken = pairs.iter().filter(|pair| !is_on(pair.0) && is_on(pair.1));
                of_nodes.chain(broken.map(|pair| pair.2.into())).sum::<u32>()
            };
            prop_assert_eq!(cut.solve().1, (0..128).map(price).min().unwrap() as f32);
        }
    }
}
