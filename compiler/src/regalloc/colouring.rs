//! What the two colouring allocators share: a graph that shrinks as nodes are removed or merged, the choice of a node
//! when it is stuck, and the colouring of the removed nodes in reverse.
//!
//! It rests on Kempe's observation: a node with fewer than K neighbours can be coloured whatever they get, so it can be
//! set aside, which lowers their degrees in turn.

use std::cell::Cell;

use super::candidates::{self, Rank, Relief};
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
    /// On the stack, spilled, or not in the code at all.
    Removed,
    /// Coalesced with another value, or with a physical register.
    Merged,
}

pub struct Colouring<'a, 'f> {
    pub job: &'a mut Job<'f>,
    pub graph: Interference,
    pub copies: Vec<Affinity>,
    pub candidates: Table<Register, Candidate>,
    /// Nodes whose degree has fallen below K, or began there.
    pub low: Vec<Register>,
    /// The removed nodes that are to be coloured.
    pub stack: Vec<Register>,
    state: Table<Register, State>,
    /// Counts only the neighbours that are present, and physical ones.
    degree: Table<Register, usize>,
    /// How many of the first neighbours in each node's list are known to have left the graph.
    departed: Table<Register, usize>,
    /// What each node was merged into, or else itself. Looking one up shortens the chain.
    pub(super) aliases: Table<Register, Cell<Register>>,
    queue: Tournament<Rank>,
    /// The nodes whose entries in the queue are out of date.
    unranked: Vec<Register>,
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
            departed: Table::filled(0, ids.len()),
            aliases: ids.clone().map(Cell::new).collect(),
            is_ranked: Table::filled(false, ids.len()),
            colours: ids.clone().map(|id: Register| id.is_physical().then_some(id)).collect(),
            partners: copies::partners(job.function, &copies),
            picker: Picker::new(job.palette),
            queue: Tournament::new(ids.len()),
            low: Vec::new(),
            stack: Vec::new(),
            unranked: Vec::new(),
            job,
            graph,
            copies,
            candidates,
        };
        colouring.unranked = ids.filter(|&id| colouring.is_present(id)).collect();
        colouring.low = colouring.unranked.iter().copied().filter(|&node| colouring.is_low(node)).collect();
        colouring.job.begin_round(&colouring.unranked, &colouring.graph, &colouring.copies);
        colouring
    }

    pub fn is_present(&self, node: Register) -> bool {
        self.state[node] == State::Present
    }

    /// How many more neighbours the node could have and still be sure of a colour.
    pub fn slack(&self, node: Register) -> isize {
        self.job.colours(node).len() as isize - 1 - self.degree[node] as isize
    }

    pub fn is_low(&self, node: Register) -> bool {
        self.slack(node) >= 0
    }

    pub fn neighbours(&self, node: Register) -> impl Iterator<Item = Register> {
        self.graph.neighbours[node][self.departed[node]..].iter().copied().filter(|&other| self.is_present(other))
    }

    /// What the value has been merged into.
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

    /// Gives the edges of `gone` to `kept`, which may be physical.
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

    /// `replace_edge` says whether it gave a neighbour a new edge for the one that it loses.
    fn leave(&mut self, node: Register, state: State, replace_edge: impl Fn(&mut Interference, Register) -> bool) {
        self.state[node] = state;
        self.unrank(node);
        for index in self.departed[node]..self.graph.neighbours[node].len() {
            let other = self.graph.neighbours[node][index];
            if self.is_present(other) && !replace_edge(&mut self.graph, other) {
                self.set_degree(other, self.degree[other] - 1);
                if self.slack(other) == 0 {
                    self.low.push(other);
                }
            }
        }
    }

    fn set_degree(&mut self, node: Register, degree: usize) {
        self.degree[node] = degree;
        self.unrank(node);
        if self.graph.neighbours[node].len() - self.departed[node] > 4 * degree + SHORT_LIST {
            self.set_aside_departed(node);
        }
    }

    /// Moves the neighbours that have left to the front of the list, so that a walk over the rest stays short.
    fn set_aside_departed(&mut self, node: Register) {
        let list = &mut self.graph.neighbours[node][self.departed[node]..];
        let mut first_present = list.len();
        for index in (0..list.len()).rev() {
            if self.state[list[index]] == State::Present {
                first_present -= 1;
                list.swap(index, first_present);
            }
        }
        self.departed[node] += first_present;
    }

    fn unrank(&mut self, node: Register) {
        if std::mem::take(&mut self.is_ranked[node]) {
            self.unranked.push(node);
        }
    }

    fn candidate(&self, node: Register) -> Candidate {
        Candidate { degree: self.degree[node] as f64, ..self.candidates[node] }
    }

    fn rank(&self, node: Register) -> Rank {
        Rank::by(self.job.heuristic_or_cost_by_degree(), self.job, node, &self.candidate(node))
    }

    /// The node that the heuristic would spill, unless the graph is empty.
    pub fn choose(&mut self) -> Option<Rank> {
        while let Some(node) = self.unranked.pop() {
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

    /// The colours that no neighbour has taken.
    pub fn free_colours(&self, node: Register) -> RegisterSet {
        let taken = self.graph.neighbours[node].iter().filter_map(|&other| self.colour(other)).collect();
        self.job.colours(node) - self.graph.forbidden[node] - taken
    }

    /// Gives the node one of `free`, by preference that of something that it is copied to or from.
    pub fn assign(&mut self, node: Register, free: RegisterSet) {
        let hint =
            self.partners.of(node).iter().filter_map(|&other| self.colour(other)).find(|&hint| free.contains(hint));
        let register = self.picker.pick(free, hint).expect("a colour is free");
        self.colours[node] = Some(register);
        self.job.record(Step::Assign { node, register });
    }

    /// What to spill for a node that got no colour: itself, or if it is a temporary, a value in its way.
    pub fn victim(&self, node: Register) -> Register {
        if !self.job.is_temporary(node) {
            return node;
        }
        let ranks = self.graph.neighbours[node].iter().map(|&other| self.rank(other));
        let best = self.job.choose(ranks, |other| self.candidate(other));
        best.filter(|rank| rank.relief != Relief::None)
            .expect("an instruction needs more registers than there are")
            .value
    }

    /// The register of each value, once every node has one.
    pub fn finish(self) -> Table<Register, Option<Register>> {
        self.colours.ids().map(|value| self.colour(value)).collect()
    }
}
