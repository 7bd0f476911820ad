//! The machinery that the two colouring allocators share: a graph that shrinks as nodes are removed or merged, the
//! choice of a node to spill when no node can be removed, and the colouring of the removed nodes in reverse order.
//!
//! It rests on Kempe's observation that a node with fewer than K neighbours can be coloured whatever colours they get.
//! Such a node can be set aside, which lowers the degrees of its neighbours in turn. [`super::chaitin`] has an example.

use std::cell::Cell;

use super::candidates::{self, Rank, SpillBenefit};
use super::copies::{self, Affinity};
use super::interference::Interference;
use super::palette::Picker;
use super::tournament::Tournament;
use super::trace::Step;
use super::{Candidate, Job};
use crate::graph::Lists;
use crate::ids::{Id, Table};
use crate::mips::code::{Register, RegisterSet};

/// A list of neighbours up to this length is quick to walk, however many of them have left the graph.
const SHORT_LIST: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Present,
    /// The node is on the stack, is spilled, or does not appear in the code at all.
    Removed,
    /// The node was coalesced with another value or with a physical register.
    Merged,
}

pub struct Colouring<'a, 'f> {
    pub job: &'a mut Job<'f>,
    pub graph: Interference,
    pub copies: Vec<Affinity>,
    pub candidates: Table<Register, Candidate>,
    /// Nodes whose degree is below K, and which can therefore be removed.
    pub simplify_worklist: Vec<Register>,
    /// The removed nodes that are to be coloured.
    pub stack: Vec<Register>,
    state: Table<Register, State>,
    /// Each node's degree, which counts only physical registers and the neighbours that are still in the graph.
    degree: Table<Register, usize>,
    /// For each node, the length of the prefix of its neighbour list that is known to have left the graph.
    removed_prefix: Table<Register, usize>,
    /// The node that each node was merged into, or else the node itself. Each look-up shortens the chain.
    pub(super) aliases: Table<Register, Cell<Register>>,
    queue: Tournament<Rank>,
    /// The nodes whose entries in the queue are out of date.
    stale_ranks: Vec<Register>,
    is_ranked: Table<Register, bool>,
    colours: Table<Register, Option<Register>>,
    partners: Lists<Register>,
    pub picker: Picker,
}

impl<'a, 'f> Colouring<'a, 'f> {
    pub fn new(job: &'a mut Job<'f>) -> Self {
        let graph = Interference::of(job.function, &job.liveness);
        let candidates = candidates::measure(job);
        let copies = copies::affinities(job.function);
        let ids = job.function.registers.ids();
        let state = |id| if candidates[id].defs > 0.0 { State::Present } else { State::Removed };
        let mut colouring = Self {
            state: ids.clone().map(state).collect(),
            degree: ids.clone().map(|id| graph.degree(id, job.colours(id))).collect(),
            removed_prefix: Table::filled(0, ids.len()),
            aliases: ids.clone().map(Cell::new).collect(),
            is_ranked: Table::filled(false, ids.len()),
            colours: ids.clone().map(|id: Register| id.is_physical().then_some(id)).collect(),
            partners: copies::partners(job.function, &copies),
            picker: Picker::new(job.palette),
            queue: Tournament::new(ids.len()),
            simplify_worklist: Vec::new(),
            stack: Vec::new(),
            stale_ranks: Vec::new(),
            job,
            graph,
            copies,
            candidates,
        };
        colouring.stale_ranks = ids.filter(|&id| colouring.is_present(id)).collect();
        colouring.simplify_worklist =
            colouring.stale_ranks.iter().copied().filter(|&node| colouring.is_low(node)).collect();
        colouring.job.begin_round(&colouring.stale_ranks, &colouring.graph, &colouring.copies);
        colouring
    }

    pub fn is_present(&self, node: Register) -> bool {
        self.state[node] == State::Present
    }

    /// Returns how many more neighbours the node could have and still be sure of a colour.
    pub fn slack(&self, node: Register) -> isize {
        self.job.colours(node).len() as isize - 1 - self.degree[node] as isize
    }

    pub fn is_low(&self, node: Register) -> bool {
        self.slack(node) >= 0
    }

    pub fn neighbours(&self, node: Register) -> impl Iterator<Item = Register> {
        self.graph.neighbours[node][self.removed_prefix[node]..].iter().copied().filter(|&other| self.is_present(other))
    }

    /// Returns the node that now represents `node`, after all merges.
    pub fn alias(&self, mut node: Register) -> Register {
        let mut end = node;
        while self.aliases[end].get() != end {
            end = self.aliases[end].get();
        }
        while node != end {
            node = self.aliases[node].replace(end);
        }
        end
    }

    /// Takes the node out of the graph.
    pub fn remove(&mut self, node: Register) {
        self.leave(node, State::Removed, |_, _| false);
    }

    /// Takes the node out of the graph, to be coloured later.
    pub fn push(&mut self, node: Register) {
        self.job.record(Step::Remove { node, degree: self.degree[node] });
        self.remove(node);
        self.stack.push(node);
    }

    /// Merges `gone` into `kept`, which takes over its edges. `kept` may be a physical register.
    pub fn merge(&mut self, kept: Register, gone: Register, copy: Affinity) {
        self.job.record(Step::Coalesce { kept, gone });
        self.aliases[gone].set(kept);
        if kept.is_physical() {
            self.picker.unsaved = self.picker.unsaved.without(kept);
            return self.leave(gone, State::Merged, |graph, other| {
                let before = graph.forbidden[other];
                graph.forbidden[other].insert(kept);
                !before.contains(kept)
            });
        }
        let listed = self.graph.neighbours[kept].len();
        self.leave(gone, State::Merged, |graph, other| graph.add(kept, other));
        let (inherited, other) = (self.graph.forbidden[gone] - self.graph.forbidden[kept], self.candidates[gone]);
        self.graph.forbidden[kept] |= inherited;
        let frequency = copy.weight / copies::copy_cost(self.job.function.class(kept));
        self.candidates[kept].absorb(other, frequency.into());
        let gained = self.graph.neighbours[kept].len() - listed + (inherited & self.job.colours(kept)).len();
        self.set_degree(kept, self.degree[kept] + gained);
    }

    /// Takes the node out of the graph and lowers its neighbours' degrees. `replace_edge` is called for each neighbour,
    /// and returns true if it gave that neighbour a new edge in place of the lost one.
    fn leave(&mut self, node: Register, state: State, replace_edge: impl Fn(&mut Interference, Register) -> bool) {
        self.state[node] = state;
        self.invalidate_rank(node);
        for index in self.removed_prefix[node]..self.graph.neighbours[node].len() {
            let other = self.graph.neighbours[node][index];
            if self.is_present(other) && !replace_edge(&mut self.graph, other) {
                self.set_degree(other, self.degree[other] - 1);
                if self.slack(other) == 0 {
                    self.simplify_worklist.push(other);
                }
            }
        }
    }

    fn set_degree(&mut self, node: Register, degree: usize) {
        self.degree[node] = degree;
        self.invalidate_rank(node);
        if self.graph.neighbours[node].len() - self.removed_prefix[node] > 4 * degree + SHORT_LIST {
            self.move_removed_to_front(node);
        }
    }

    /// Moves the neighbours that have left to the front of the list, so that a walk over the rest stays short.
    fn move_removed_to_front(&mut self, node: Register) {
        let list = &mut self.graph.neighbours[node][self.removed_prefix[node]..];
        let mut first_present = list.len();
        for index in (0..list.len()).rev() {
            if self.state[list[index]] == State::Present {
                first_present -= 1;
                list.swap(index, first_present);
            }
        }
        self.removed_prefix[node] += first_present;
    }

    /// Marks the node's entry in the spill queue as out of date.
    fn invalidate_rank(&mut self, node: Register) {
        if std::mem::take(&mut self.is_ranked[node]) {
            self.stale_ranks.push(node);
        }
    }

    fn candidate(&self, node: Register) -> Candidate {
        Candidate { degree: self.degree[node] as f64, ..self.candidates[node] }
    }

    fn rank(&self, node: Register) -> Rank {
        Rank::by(self.job.heuristic_or_cost_by_degree(), self.job, node, &self.candidate(node))
    }

    /// Returns the node that the heuristic would spill, or `None` if the graph is empty.
    pub fn choose(&mut self) -> Option<Rank> {
        while let Some(node) = self.stale_ranks.pop() {
            self.is_ranked[node] = true;
            self.queue.set(node.index(), self.is_present(node).then(|| self.rank(node)));
        }
        let best = match self.job.policy {
            Some(_) => self.job.choose(self.queue.sorted().into_iter(), |node| self.candidate(node))?,
            None => self.queue.least()?,
        };
        if self.job.is_tracing() {
            let scores = self.queue.sorted().iter().map(|rank| (rank.value, rank.score)).collect();
            self.job.record(Step::Choose { node: best.value, candidate: self.candidate(best.value), scores });
        }
        Some(best)
    }

    pub fn colour(&self, value: Register) -> Option<Register> {
        self.colours[self.alias(value)]
    }

    /// Returns the colours that no neighbour of the node has taken.
    pub fn free_colours(&self, node: Register) -> RegisterSet {
        let taken = self.graph.neighbours[node].iter().filter_map(|&other| self.colour(other)).collect();
        self.job.colours(node) - self.graph.forbidden[node] - taken
    }

    /// Gives the node one of the `free` colours. It prefers the colour of a value that the node is copied to or from.
    pub fn assign(&mut self, node: Register, free: RegisterSet) {
        let hint =
            self.partners.of(node).iter().filter_map(|&other| self.colour(other)).find(|&hint| free.contains(hint));
        let register = self.picker.pick(free, hint).expect("a colour is free");
        self.colours[node] = Some(register);
        self.job.record(Step::Assign { node, register });
    }

    /// Returns the value to spill when `node` got no colour. That is the node itself or, if the node is a spill
    /// temporary, one of its neighbours.
    pub fn victim(&self, node: Register) -> Register {
        if !self.job.is_temporary(node) {
            return node;
        }
        let ranks = self.graph.neighbours[node].iter().map(|&other| self.rank(other));
        let best = self.job.choose(ranks, |other| self.candidate(other));
        best.filter(|rank| rank.benefit != SpillBenefit::None)
            .expect("an instruction needs more registers than there are")
            .value
    }

    /// Returns the register of each value. Every node must have been coloured.
    pub fn finish(self) -> Table<Register, Option<Register>> {
        self.colours.ids().map(|value| self.colour(value)).collect()
    }
}
