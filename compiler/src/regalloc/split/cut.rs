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

    pub fn charge(&mut self, node: usize, when_on: bool, price: f32) {
        self.prices[node][usize::from(when_on)] += f64::from(price);
    }

    /// Charges for `off` being off while `on` is on.
    pub fn charge_pair(&mut self, off: usize, on: usize, price: f32) {
        match (self.may_be_on[off], self.may_be_on[on]) {
            (true, true) => self.pairs.push((off, on, price.into())),
            (false, true) => self.charge(on, true, price),
            (_, false) => {}
        }
    }

    /// Which nodes are on, and the total price.
    pub fn solve(self) -> (Vec<bool>, f32) {
        let surplus = |(&[off, on], &may_be_on): (&[f64; 2], _)| if may_be_on { on - off } else { 0.0 };
        let mut water: Vec<f64> = self.prices.iter().zip(&self.may_be_on).map(surplus).collect();
        let is_on = match self.pairs.is_empty() {
            true => water.iter().map(|&water| water < 0.0).collect(),
            false => Pipes::new(water.len(), &self.pairs).drain(&mut water),
        };
        let of_nodes: f64 = self.prices.iter().zip(&is_on).map(|(prices, &on)| prices[usize::from(on)]).sum();
        let of_pairs: f64 = self.pairs.iter().filter(|pair| !is_on[pair.0] && is_on[pair.1]).map(|pair| pair.2).sum();
        (is_on, (of_nodes + of_pairs) as f32)
    }
}

/// Pipe `n ^ 1` is pipe `n` backwards: what has flowed one way may be sent back.
struct Pipes {
    /// The pipes out of each node, with where they lead.
    leaving: Lists<(usize, usize)>,
    capacity: Vec<f64>,
}

impl Pipes {
    fn new(nodes: usize, pairs: &[(usize, usize, f64)]) -> Self {
        let ends = pairs.iter().flat_map(|&(from, to, _)| [(from, to), (to, from)]);
        let pipes: Vec<_> = ends.enumerate().map(|(pipe, (from, to))| (Node::new(from), (pipe, to))).collect();
        Self { leaving: Lists::group(nodes, &pipes), capacity: pairs.iter().flat_map(|pair| [pair.2, 0.0]).collect() }
    }

    /// Returns which nodes can reach a drain in the end.
    fn drain(mut self, water: &mut [f64]) -> Vec<bool> {
        let (mut height, mut order) = (vec![CUT_OFF; water.len()], Vec::with_capacity(water.len()));
        for _ in 0..MOST_WAVES {
            self.measure_heights(water, &mut height, &mut order);
            if order.iter().all(|&node| water[node] <= 0.0) {
                break;
            }
            for &node in order.iter().rev() {
                for &(pipe, to) in self.leaving.of(Node::new(node)) {
                    let amount = water[node].min(self.capacity[pipe]);
                    if amount > 0.0 && height[to] < height[node] {
                        self.capacity[pipe] -= amount;
                        self.capacity[pipe ^ 1] += amount;
                        water[node] -= amount;
                        water[to] += amount;
                    }
                }
            }
        }
        height.iter().map(|&height| height != CUT_OFF).collect()
    }

    /// A node's height is its distance from a drain. `order` gets the nodes that have one, lowest first.
    fn measure_heights(&self, water: &[f64], height: &mut [u32], order: &mut Vec<usize>) {
        height.fill(CUT_OFF);
        order.clear();
        order.extend((0..water.len()).filter(|&node| water[node] < 0.0));
        order.iter().for_each(|&node| height[node] = 0);
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for &(pipe, from) in self.leaving.of(Node::new(node)) {
                if height[from] == CUT_OFF && self.capacity[pipe ^ 1] > 0.0 {
                    height[from] = height[node] + 1;
                    order.push(from);
                }
            }
            next += 1;
        }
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
                cut.charge(index, false, off.into());
                cut.charge(index, true, on.into());
            }
            pairs.iter().for_each(|&(off, on, price)| cut.charge_pair(off, on, price.into()));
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
