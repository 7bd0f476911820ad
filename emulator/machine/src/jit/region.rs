//! A region: the versions that have been seen to follow a root within one activation. It is the unit of translation.
//!
//! A call is an edge to its return point, and tail calls and jump tables are edges like any other. What has never run
//! is left out, so a region grows when it is translated again.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::order::weak_topological_order;
use crate::blocks::{End, Graph, StateId, UNLINKED, VersionId};
use crate::calls::Role;
use crate::semantics::Kind;

const MAX_INSTRUCTIONS: usize = 1 << 15;
const MAX_NODES: usize = 1 << 12;
const MAX_EDGES: usize = 1 << 14;
/// A call may come back in this many states without leaving the region.
const MAX_RETURN_STATES: usize = 8;

/// What chooses an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Way {
    /// The branch is taken, or is not.
    Branch(bool),
    /// The jump through a register goes to this address.
    Target(u32),
    /// The call comes back in this state.
    Return(StateId),
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub way: Way,
    pub to: usize,
    /// The number of times that the interpreter took the edge, or an estimate.
    pub runs: u64,
}

/// The edges that lead to a node, each as the node that it comes from and its runs.
pub(super) type Predecessors = SmallVec<[(usize, u64); 2]>;

#[derive(Clone, Default)]
pub(super) struct Node {
    pub version: VersionId,
    pub runs: u64,
    /// The node runs seldom for its loop, so its code lies out of the way.
    pub is_cold: bool,
    /// The edges, starting with the least used.
    pub edges: SmallVec<[Edge; 2]>,
    /// The versions that the node's call has been seen to enter.
    pub callees: SmallVec<[VersionId; 2]>,
}

impl Node {
    pub fn edge(&self, way: Way) -> Option<Edge> {
        self.edges.iter().copied().find(|edge| edge.way == way)
    }
}

pub(super) struct Region {
    /// Once sorted, the nodes are in weak topological order, with the most used successor next where possible. The first is the
    /// root, to which no edge leads: a root that lies in a loop has a second node.
    pub nodes: Vec<Node>,
    pub instructions: usize,
    /// The number of its edges and callees together.
    pub links: usize,
}

impl Region {
    pub fn around(root: VersionId, graph: &Graph) -> Self {
        let length = |version: VersionId| graph.versions[version as usize].shape.length as usize;
        let mut region = Self { nodes: Vec::new(), instructions: length(root), links: 0 };
        let mut versions = vec![root];
        let mut indices: FxHashMap<VersionId, usize> = [(root, 0)].into_iter().collect();
        while let Some(&version) = versions.get(region.nodes.len()) {
            let (successors, callees) = neighbours(version, graph);
            let mut edges = SmallVec::<[Edge; 2]>::new();
            for (way, successor, runs) in successors.into_iter().take(MAX_EDGES.saturating_sub(region.links)) {
                let has_room = versions.len() < MAX_NODES && region.instructions < MAX_INSTRUCTIONS;
                if has_room && !indices.contains_key(&successor) {
                    indices.insert(successor, versions.len());
                    versions.push(successor);
                    region.instructions += length(successor);
                }
                edges.extend(indices.get(&successor).map(|&to| Edge { way, to, runs }));
            }
            edges.sort_by_key(|edge| edge.runs);
            let callees = if region.links < MAX_EDGES { callees } else { SmallVec::new() };
            region.links += edges.len() + callees.len();
            let runs = graph.versions[version as usize].runs();
            region.nodes.push(Node { version, runs, is_cold: false, edges, callees });
        }
        region
    }

    fn peel_root(&mut self) {
        let (copy, mut is_in_loop, mut repeats) = (self.nodes.len(), false, 0);
        for edge in self.nodes.iter_mut().flat_map(|node| &mut node.edges).filter(|edge| edge.to == 0) {
            (edge.to, is_in_loop, repeats) = (copy, true, repeats + edge.runs);
        }
        if is_in_loop {
            self.nodes.push(self.nodes[0].clone());
            let root = &mut self.nodes[0];
            root.runs = root.runs.saturating_sub(repeats);
            root.edges.iter_mut().for_each(|edge| edge.runs = edge.runs.min(root.runs));
        }
    }

    /// Puts the nodes in the order in which they are translated.
    pub fn sort(&mut self) {
        self.peel_root();
        let order = weak_topological_order(&self.nodes, &self.predecessors());
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &(node, _))| places[node] = place);
        self.nodes = order
            .into_iter()
            .map(|(node, is_cold)| Node { is_cold, ..std::mem::take(&mut self.nodes[node]) })
            .collect();
        self.nodes.iter_mut().flat_map(|node| &mut node.edges).for_each(|edge| edge.to = places[edge.to]);
    }

    pub fn predecessors(&self) -> Vec<Predecessors> {
        let mut predecessors = vec![SmallVec::new(); self.nodes.len()];
        for (from, node) in self.nodes.iter().enumerate() {
            node.edges.iter().for_each(|edge| predecessors[edge.to].push((from, edge.runs)));
        }
        predecessors
    }

    /// Returns the most instructions on a path that never leads backward.
    pub fn longest_path(&self, graph: &Graph) -> u32 {
        let mut longest = vec![0; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let onward = node.edges.iter().map(|edge| longest[edge.to]).max().unwrap_or(0);
            longest[index] = onward + graph.versions[node.version as usize].shape.length;
        }
        longest.into_iter().max().unwrap_or(0)
    }
}

type Successors = SmallVec<[(Way, VersionId, u64); 2]>;

/// Returns what follows a version in its own activation, and what it calls.
fn neighbours(id: VersionId, graph: &Graph) -> (Successors, SmallVec<[VersionId; 2]>) {
    let version = &graph.versions[id as usize];
    let shape = &version.shape;
    let estimate = |other: VersionId| version.runs().min(graph.versions[other as usize].runs());
    let after = |taken: bool| {
        let exit = &version.exits[usize::from(taken)];
        if exit.next == UNLINKED { graph.existing_version(exit.address, exit.state) } else { Some(exit.next) }
    };
    let always_jumps = graph.jump_of(shape).map(|op| op.kind == Kind::Jump);
    let branch = |taken: bool| {
        let next = after(taken).filter(|_| always_jumps.map_or(!taken, |always| taken || !always))?;
        Some((Way::Branch(taken), next, version.exits[usize::from(taken)].runs))
    };
    let targets = || {
        let seen = graph.blocks[&shape.address].targets.iter();
        seen.filter_map(|&target| Some((target, graph.existing_version(target, version.exits[1].state)?)))
    };
    let returns = || {
        let versions = graph.blocks.get(&version.exits[0].address).into_iter().flat_map(|block| &block.versions);
        let edge = |&next: &VersionId| (Way::Return(graph.versions[next as usize].state), next, estimate(next));
        versions.take(MAX_RETURN_STATES).map(edge)
    };
    match shape.end {
        End::Branch => ([false, true].into_iter().filter_map(branch).collect(), SmallVec::new()),
        End::Call => (returns().chain(branch(false)).collect(), after(true).into_iter().collect()),
        End::Register(Role::Call) => (returns().collect(), targets().map(|(_, callee)| callee).collect()),
        End::Syscall => Default::default(),
        End::Register(_) => {
            (targets().map(|(target, next)| (Way::Target(target), next, estimate(next))).collect(), SmallVec::new())
        }
    }
}
