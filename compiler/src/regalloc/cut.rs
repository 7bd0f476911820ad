//! Finds the cheapest way to switch each of a set of nodes on or off, as a minimum cut.
//!
//! Each node has a price for being on and a price for being off. A pair of nodes may also have a price, which is paid
//! if the first is off while the second is on.
//!
//! ```text
//! node   off   on     a pair                     the four choices
//! a       0    2      a off and b on costs 3     both off: 5    only a on: 7
//! b       5    0                                 both on:  2    only b on: 3
//! ```
//!
//! The prices become a flow network. A node that is cheaper off is a source, and the difference is its *excess*. A node
//! that is cheaper on is a sink that can absorb the difference. A pair is an edge whose capacity is its price. We push
//! as much flow as possible (Goldberg and Tarjan's preflow method). The nodes that can still reach a sink are on, and
//! no other cheapest answer has fewer nodes on. Here `a` sends its 2 to `b`, the edge is not full, and so both are on.

use crate::graph::Lists;
use crate::ids::{Id, define_id};

define_id!(Node, "node");

/// A *wave* pushes flow once from every node, in linear time. If the waves run out, the answer is still valid but may
/// not be the cheapest.
const MAX_WAVES: usize = 40;
const UNREACHABLE: u32 = u32::MAX;

pub struct Cut {
    may_be_on: Vec<bool>,
    /// Each node's price for being off, and then for being on.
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

    /// Adds a price that is paid if the node `off` is off while the node `on` is on.
    pub fn charge_pair(&mut self, off: usize, on: usize, price: impl Into<f64>) {
        match (self.may_be_on[off], self.may_be_on[on]) {
            (true, true) => self.pairs.push((off, on, price.into())),
            (false, true) => self.charge(on, true, price),
            (_, false) => {}
        }
    }

    /// Returns the same cut with every price multiplied by `unit` and rounded down.
    pub fn scaled(mut self, unit: f64) -> Self {
        let prices = self.prices.iter_mut().flatten().chain(self.pairs.iter_mut().map(|pair| &mut pair.2));
        prices.for_each(|price| *price = (*price * unit).floor());
        self
    }

    /// Returns which nodes are on, and the total price. It takes linear time.
    pub fn solve(self) -> (Vec<bool>, f32) {
        let is_on: Vec<bool> = if self.pairs.is_empty() {
            self.excess().map(|excess| excess < 0.0).collect()
        } else {
            let mut network = self.network();
            network.push_flow(MAX_WAVES);
            network.choice()
        };
        let node_prices: f64 = self.prices.iter().zip(&is_on).map(|(prices, &on)| prices[usize::from(on)]).sum();
        let pair_prices: f64 =
            self.pairs.iter().filter(|pair| !is_on[pair.0] && is_on[pair.1]).map(|pair| pair.2).sum();
        (is_on, (node_prices + pair_prices) as f32)
    }

    fn excess(&self) -> impl Iterator<Item = f64> {
        self.prices.iter().zip(&self.may_be_on).map(|(&[off, on], &may_be_on)| if may_be_on { on - off } else { 0.0 })
    }

    /// Builds the flow network, which can be solved again and again as the prices change.
    pub fn network(&self) -> FlowNetwork {
        let ends = self.pairs.iter().flat_map(|&(from, to, _)| [(from, to), (to, from)]);
        let edges: Vec<_> = (0..).zip(ends).map(|(edge, (from, to))| (Node::new(from), (edge, to as u32))).collect();
        FlowNetwork {
            leaving: Lists::group(self.prices.len(), &edges),
            capacity: self.pairs.iter().flat_map(|pair| [pair.2, 0.0]).collect(),
            excess: self.excess().collect(),
            all_off: self.prices.iter().map(|prices| prices[0]).sum(),
            height: vec![UNREACHABLE; self.prices.len()],
            order: Vec::with_capacity(self.prices.len()),
        }
    }
}

/// The residual network of a [`Cut`]. Edge `n ^ 1` is the reverse of edge `n`, along which flow can be sent back.
pub struct FlowNetwork {
    /// The edges out of each node, each with the node that it leads to.
    leaving: Lists<(u32, u32)>,
    capacity: Vec<f64>,
    /// The flow that each node has yet to pass on. A negative number is the flow that the node can still absorb.
    excess: Vec<f64>,
    all_off: f64,
    /// Each node's distance from a sink.
    height: Vec<u32>,
    /// The nodes that can reach a sink, nearest first.
    order: Vec<u32>,
}

impl FlowNetwork {
    /// Adds to the price of the node being on. The amount may be negative.
    pub fn add_to_on_price(&mut self, node: usize, amount: f64) {
        self.excess[node] += amount;
    }

    /// Pushes excess towards the sinks until no more can move, or the waves run out.
    pub fn push_flow(&mut self, max_waves: usize) {
        for _ in 0..max_waves {
            self.measure_heights();
            if self.order.iter().all(|&node| self.excess[node as usize] <= 0.0) {
                break;
            }
            for node in self.order.iter().rev().map(|&node| node as usize) {
                for (edge, to) in self.leaving.of(Node::new(node)).iter().map(|it| (it.0 as usize, it.1 as usize)) {
                    if self.excess[node] <= 0.0 {
                        break;
                    }
                    let amount = self.excess[node].min(self.capacity[edge]);
                    if amount > 0.0 && self.height[to] < self.height[node] {
                        self.capacity[edge] -= amount;
                        self.capacity[edge ^ 1] += amount;
                        self.excess[node] -= amount;
                        self.excess[to] += amount;
                    }
                }
            }
        }
    }

    fn measure_heights(&mut self) {
        let Self { leaving, capacity, excess, height, order, .. } = self;
        height.fill(UNREACHABLE);
        order.clear();
        order.extend((0..excess.len() as u32).filter(|&node| excess[node as usize] < 0.0));
        order.iter().for_each(|&node| height[node as usize] = 0);
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for &(edge, from) in leaving.of(Node(node)) {
                if height[from as usize] == UNREACHABLE && capacity[edge as usize ^ 1] > 0.0 {
                    height[from as usize] = height[node as usize] + 1;
                    order.push(from);
                }
            }
            next += 1;
        }
    }

    pub fn is_on(&self, node: usize) -> bool {
        self.height[node] != UNREACHABLE
    }

    pub fn choice(&self) -> Vec<bool> {
        (0..self.height.len()).map(|node| self.is_on(node)).collect()
    }

    pub fn price_with_all_off(&self) -> f64 {
        self.all_off
    }

    /// Returns a lower bound on the price of any choice. Once the flow is maximal, [`Self::choice`] costs exactly this.
    pub fn least_price(&self) -> f64 {
        self.all_off + self.excess.iter().map(|excess| excess.min(0.0)).sum::<f64>()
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
                let node_prices = nodes.iter().enumerate().map(|(index, node)| match (is_on(index), node.0) {
                    (true, false) => 1000,
                    (true, true) => node.2.into(),
                    (false, _) => node.1.into(),
                });
                let broken = pairs.iter().filter(|pair| !is_on(pair.0) && is_on(pair.1));
                node_prices.chain(broken.map(|pair| pair.2.into())).sum::<u32>()
            };
            prop_assert_eq!(cut.solve().1, (0..128).map(price).min().unwrap() as f32);
        }
    }
}
