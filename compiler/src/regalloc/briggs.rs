//! Optimistic colouring (Briggs, Cooper and Torczon, 1994) with iterated coalescing (George and Appel, 1996).
//!
//! It improves on [Chaitin's allocator](super::chaitin) in three ways. First, a node that is chosen when the graph is
//! stuck still goes on the stack, and is spilled only if its neighbours really take every colour. With K = 2, every
//! node of this square has degree 2, so Chaitin spills one. Optimistic colouring finds that two colours are enough:
//!
//! ```text
//! a --- b         $t0 --- $s0
//! |     |    =>    |       |
//! d --- c         $s0 --- $t0
//! ```
//!
//! Second, a copy is coalesced only when that cannot make the graph harder to colour, and it is tried again as the
//! graph shrinks. Third, a spilled constant is rematerialised (computed again at each use) and never stored.
//!
//! Conservative coalescing does not pay once something has to be spilled. SSA form leaves a variable in pieces that are
//! joined by copies. In a dense graph none of those copies is safe to coalesce, and spilling a piece turns each of them
//! into a load or a store. So if the first try spills, the pieces are coalesced aggressively, as Chaitin does, and the
//! rounds start again with whole variables.

use std::collections::BTreeSet;

use mipskit_sort::{CollectByInsertion, StableSort};

use super::colouring::Colouring;
use super::palette::SAVE_COST;
use super::trace::Step;
use super::{Allocate, Job, copies, spilling};
use crate::ids::Table;
use crate::mips::code::Register;

pub struct Briggs;

impl Allocate for Briggs {
    fn allocate(&self, job: &mut Job) {
        let mut is_first_try = true;
        loop {
            let mut round = Round::new(Colouring::new(job));
            round.simplify();
            let spilled = round.select();
            if spilled.is_empty() {
                let registers = round.colouring.finish();
                return job.assign(&registers);
            }
            if std::mem::take(&mut is_first_try) && copies::coalesce(job) {
                job.rounds.iter_mut().for_each(Vec::clear);
            } else {
                spilling::spill_groups(job, spilled);
            }
        }
    }
}

/// One attempt to colour the graph. The worklists have the names that George and Appel gave them.
struct Round<'a, 'f> {
    colouring: Colouring<'a, 'f>,
    /// The copies that each node takes part in, as indices into [`Colouring::copies`].
    move_list: Table<Register, Vec<usize>>,
    /// For each node, the copies that could not be coalesced yet. They wait for the graph around them to shrink.
    active_moves: Table<Register, Vec<usize>>,
    /// For each copy, this is true until the copy has been coalesced or given up.
    is_pending: Vec<bool>,
    /// The pending copies that are worth trying now. The most expensive comes first.
    worklist_moves: BTreeSet<usize>,
    /// Nodes of low degree that stay in the graph because their copies may still be coalesced.
    freeze_worklist: Vec<Register>,
}

impl<'a, 'f> Round<'a, 'f> {
    fn new(colouring: Colouring<'a, 'f>) -> Self {
        let mut move_list = Table::filled(Vec::new(), colouring.candidates.len());
        for (index, copy) in colouring.copies.iter().enumerate() {
            move_list[copy.to].push(index);
            move_list[copy.from].push(index);
        }
        let count = colouring.copies.len();
        let (active_moves, is_pending) = (Table::filled(Vec::new(), move_list.len()), vec![true; count]);
        Self {
            colouring,
            move_list,
            active_moves,
            is_pending,
            worklist_moves: (0..count).collect_by_insertion(),
            freeze_worklist: Vec::new(),
        }
    }

    /// Empties the graph. It prefers removing a node to coalescing, coalescing to freezing, and freezing to choosing a
    /// node that may have to be spilled.
    fn simplify(&mut self) {
        loop {
            if let Some(node) = self.colouring.simplify_worklist.pop() {
                self.remove_unless_move_related(node);
            } else if let Some(copy) = self.worklist_moves.pop_first() {
                self.try_to_coalesce(copy);
            } else if let Some(node) = self.freeze_worklist.pop() {
                if self.colouring.is_present(node) && self.colouring.is_low(node) {
                    self.colouring.job.record(Step::Freeze { node });
                    self.freeze_and_remove(node);
                }
            } else if let Some(rank) = self.colouring.choose() {
                self.freeze_and_remove(rank.value);
            } else {
                return;
            }
        }
    }

    fn remove_unless_move_related(&mut self, node: Register) {
        if !self.colouring.is_present(node) || !self.colouring.is_low(node) {
            return;
        }
        // The node's degree has just fallen below K, so the copies around it may now be safe to coalesce.
        if self.colouring.slack(node) == 0 {
            for near in self.colouring.neighbours(node).chain([node]) {
                self.worklist_moves.extend(self.active_moves[near].drain(..).filter(|&copy| self.is_pending[copy]));
            }
        }
        while self.move_list[node].pop_if(|copy| !self.is_pending[*copy]).is_some() {}
        if self.move_list[node].is_empty() { self.colouring.push(node) } else { self.freeze_worklist.push(node) }
    }

    /// Gives up coalescing the node's copies, and puts the node on the stack.
    fn freeze_and_remove(&mut self, node: Register) {
        for copy in std::mem::take(&mut self.move_list[node]) {
            self.retire_copy(copy);
        }
        self.colouring.push(node);
    }

    fn sides(&self, copy: usize) -> [Register; 2] {
        let copy = self.colouring.copies[copy];
        [copy.to, copy.from].map(|side| self.colouring.alias(side))
    }

    /// Marks the copy as coalesced or given up. Either side of it may now be free to leave the graph.
    fn retire_copy(&mut self, copy: usize) {
        if std::mem::take(&mut self.is_pending[copy]) {
            self.worklist_moves.remove(&copy);
            self.colouring.simplify_worklist.extend(self.sides(copy));
        }
    }

    fn try_to_coalesce(&mut self, copy: usize) {
        let Colouring { graph, job, .. } = &self.colouring;
        let mut sides = self.sides(copy);
        sides.stable_sort_by_key(|&side| (side.is_virtual(), usize::MAX - graph.neighbours[side].len()));
        let [kept, gone] = sides;
        let is_constrained = match (kept.is_physical(), gone.is_physical()) {
            (_, true) => true,
            (true, _) => !(job.colours(gone) - graph.forbidden[gone]).contains(kept),
            _ => kept == gone || graph.interferes(kept, gone),
        };
        if is_constrained {
            self.retire_copy(copy);
        } else if self.passes_george(kept, gone) || kept.is_virtual() && self.passes_briggs(kept, gone) {
            self.colouring.merge(kept, gone, self.colouring.copies[copy]);
            let inherited = std::mem::take(&mut self.move_list[gone]);
            self.worklist_moves.extend(inherited.iter().filter(|&&copy| self.is_pending[copy]));
            self.move_list[kept].extend(inherited);
            self.retire_copy(copy);
        } else {
            sides.into_iter().for_each(|side| self.active_moves[side].push(copy));
        }
    }

    /// George's test passes if each neighbour of `gone` has a low degree or is already a neighbour of `kept`.
    fn passes_george(&self, kept: Register, gone: Register) -> bool {
        let Colouring { graph, job, .. } = &self.colouring;
        let interferes_with_kept = |other| graph.forbidden[other].contains(kept) || graph.interferes(other, kept);
        let more_forbidden = (graph.forbidden[gone] - graph.forbidden[kept]) & job.colours(gone);
        (kept.is_physical() || more_forbidden.is_empty())
            && self.colouring.neighbours(gone).all(|other| self.colouring.is_low(other) || interferes_with_kept(other))
    }

    /// Briggs's test passes if the merged node would have fewer than K neighbours of degree K or more.
    fn passes_briggs(&self, kept: Register, gone: Register) -> bool {
        let colouring @ Colouring { graph, job, .. } = &self.colouring;
        let room = (job.colours(kept) - graph.forbidden[kept] - graph.forbidden[gone]).len();
        // A neighbour of both nodes loses an edge when they merge.
        let stays_high = |&other: &Register| colouring.slack(other) + isize::from(graph.interferes(other, gone)) < 0;
        let neighbours_of_gone_only = colouring.neighbours(gone).filter(|&other| !graph.interferes(other, kept));
        let high = colouring
            .neighbours(kept)
            .filter(stays_high)
            .chain(neighbours_of_gone_only.filter(|&other| !colouring.is_low(other)));
        high.take(room).count() < room
    }

    /// Pops the stack and colours each node. Returns each value to spill, paired with the node whose slot it shares.
    fn select(&mut self) -> Vec<(Register, Register)> {
        let colouring = &mut self.colouring;
        let mut is_spilled = Table::filled(false, colouring.candidates.len());
        while let Some(node) = colouring.stack.pop() {
            let free = colouring.free_colours(node);
            let candidate = colouring.candidates[node];
            let needs_save = (free - colouring.picker.unsaved).is_empty();
            if free.is_empty() || needs_save && candidate.calls > 0.0 && candidate.cost < SAVE_COST.into() {
                let victim = colouring.victim(node);
                colouring.job.record(Step::Spill { node: victim });
                is_spilled[victim] = true;
            } else {
                colouring.assign(node, free);
            }
        }
        let group = |value| if is_spilled[value] { value } else { colouring.alias(value) };
        is_spilled.ids().map(|value| (value, group(value))).filter(|&(_, group)| is_spilled[group]).collect()
    }
}
