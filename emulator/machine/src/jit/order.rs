//! Puts the nodes of a region in a *weak topological order* (Bourdoncle, "Efficient chaotic iteration strategies with
//! widenings"): each loop is contiguous and starts with its head, and only edges to a head lead backward.
//!
//! Blocks overlap, so a loop can often be entered at several nodes. Its head is then its busiest node, which cuts the
//! most cycles, unless that is so busy that it must belong to an inner loop.
//!
//! ```text
//! entry -> a, b     a, b -> x     x -> a, b, exit          entry (x a b) exit
//! ```

use super::region::{Node, Predecessors};

/// Loops that are nested more deeply than this are left in reverse postorder.
const MAX_DEPTH: usize = 12;
/// A node that runs this many times as often as any entry of a loop is taken to lie in an inner loop.
const INNER_RATIO: u64 = 2;
/// A node is *cold* if the head of its loop runs this many times as often.
const COLD_RATIO: u64 = 12;

struct Orderer<'a> {
    nodes: &'a [Node],
    predecessors: &'a [Predecessors],
    /// The number of the latest set of nodes that each has been put in.
    sets: Vec<usize>,
    last_set: usize,
    order: Vec<(usize, bool)>,
}

/// Returns the nodes in order, each with whether it is cold. Node 0 reaches all the others, and none reaches it.
pub(super) fn weak_topological_order(nodes: &[Node], predecessors: &[Predecessors]) -> Vec<(usize, bool)> {
    let mut orderer = Orderer { nodes, predecessors, sets: vec![0; nodes.len()], last_set: 0, order: Vec::new() };
    orderer.place(0, 0, 0);
    orderer.order
}

impl Orderer<'_> {
    fn new_set(&mut self) -> usize {
        self.last_set += 1;
        self.last_set
    }

    /// Places the set that `head` is in. Its nodes are cold below the `least_runs` of the loops around it.
    fn place(&mut self, head: usize, least_runs: u64, depth: usize) {
        let least_runs = least_runs.max(self.nodes[head].runs / COLD_RATIO);
        self.order.push((head, self.nodes[head].runs < least_runs));
        let (postorder, unplaced) = self.search_from(head);
        for &node in postorder.iter().rev() {
            if self.sets[node] != unplaced {
                continue;
            }
            if self.predecessors[node].iter().all(|&(from, _)| self.sets[from] != unplaced) {
                self.sets[node] = self.new_set();
                self.order.push((node, self.nodes[node].runs < least_runs));
                continue;
            }
            // As in Kosaraju's algorithm, the unplaced nodes that reach this one are its strongly connected component.
            let (mut component, mut visited, set) = (vec![node], 0, self.new_set());
            self.sets[node] = set;
            while let Some(&member) = component.get(visited).filter(|_| depth < MAX_DEPTH) {
                for &(from, _) in &self.predecessors[member] {
                    if self.sets[from] == unplaced {
                        self.sets[from] = set;
                        component.push(from);
                    }
                }
                visited += 1;
            }
            self.place(self.head_of(&component, set), least_runs, depth + 1);
        }
    }

    fn head_of(&self, component: &[usize], set: usize) -> usize {
        let runs = |node: usize| self.nodes[node].runs;
        let (mut busiest, mut entry) = (component[0], component[0]);
        for &node in component {
            busiest = if runs(node) > runs(busiest) { node } else { busiest };
            let is_entry = self.predecessors[node].iter().any(|&(from, _)| self.sets[from] != set);
            entry = if is_entry && runs(node) > runs(entry) { node } else { entry };
        }
        if runs(busiest) <= INNER_RATIO * runs(entry) { busiest } else { entry }
    }

    /// Moves the other nodes of the head's set to a new one. Returns them in postorder, with the number of that set.
    fn search_from(&mut self, head: usize) -> (Vec<usize>, usize) {
        let (old, new) = (self.sets[head], self.new_set());
        self.sets[head] = self.new_set();
        let (mut postorder, mut path) = (Vec::new(), vec![(head, self.nodes[head].edges.iter())]);
        while let Some((node, edges)) = path.last_mut() {
            match edges.find(|edge| self.sets[edge.to] == old) {
                Some(edge) => {
                    self.sets[edge.to] = new;
                    path.push((edge.to, self.nodes[edge.to].edges.iter()));
                }
                None => {
                    postorder.push(*node);
                    path.pop();
                }
            }
        }
        (postorder, new)
    }
}
