//! Optimistic colouring (Briggs, Cooper and Torczon, 1994) with iterated coalescing (George and Appel, 1996).
//!
//! It improves on Chaitin's in three ways. A node chosen when the graph is stuck goes on the stack all the same, and is
//! spilled only if its neighbours do take every colour. A copy is coalesced only when that cannot make the graph harder
//! to colour, and is tried again as the graph shrinks. And a spilled constant is made again, not stored and loaded.
//!
//! Caution does not pay once something has to be spilled. SSA form leaves a variable in pieces joined by copies; in a
//! crowded graph none of those copies is safe to coalesce, and to spill a piece turns each into a load or a store. So if
//! a first try spills, the pieces are joined as Chaitin joins them, and the rounds begin with whole variables.

use std::collections::BTreeSet;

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

struct Round<'a, 'f> {
    colouring: Colouring<'a, 'f>,
    /// Each node's copies, by their positions in the list of all.
    copies_of: Table<Register, Vec<usize>>,
    /// These copies could not be coalesced yet, and wait for the graph around them to shrink.
    stalled: Table<Register, Vec<usize>>,
    /// Which copies may yet be coalesced.
    is_open: Vec<bool>,
    /// The open copies that are worth a try now. The heaviest is first.
    ready: BTreeSet<usize>,
    /// Nodes of low degree that stay in the graph for the sake of their copies.
    waiting: Vec<Register>,
}

impl<'a, 'f> Round<'a, 'f> {
    fn new(colouring: Colouring<'a, 'f>) -> Self {
        let mut copies_of = Table::filled(Vec::new(), colouring.candidates.len());
        for (index, copy) in colouring.copies.iter().enumerate() {
            copies_of[copy.to].push(index);
            copies_of[copy.from].push(index);
        }
        let count = colouring.copies.len();
        let (stalled, is_open) = (Table::filled(Vec::new(), copies_of.len()), vec![true; count]);
        Self { colouring, copies_of, stalled, is_open, ready: (0..count).collect(), waiting: Vec::new() }
    }

    /// Empties the graph, always by the most harmless step that is possible.
    fn simplify(&mut self) {
        loop {
            if let Some(node) = self.colouring.low.pop() {
                self.remove_unless_copied(node);
            } else if let Some(copy) = self.ready.pop_first() {
                self.try_to_coalesce(copy);
            } else if let Some(node) = self.waiting.pop() {
                if self.colouring.is_present(node) && self.colouring.is_low(node) {
                    self.colouring.job.record(Step::Freeze { node });
                    self.give_up_copies_and_remove(node);
                }
            } else if let Some(rank) = self.colouring.choose() {
                self.give_up_copies_and_remove(rank.value);
            } else {
                return;
            }
        }
    }

    fn remove_unless_copied(&mut self, node: Register) {
        if !self.colouring.is_present(node) || !self.colouring.is_low(node) {
            return;
        }
        // Its fall below K may be what a copy nearby was waiting for.
        if self.colouring.slack(node) == 0 {
            for near in self.colouring.neighbours(node).chain([node]) {
                self.ready.extend(self.stalled[near].drain(..).filter(|&copy| self.is_open[copy]));
            }
        }
        while self.copies_of[node].pop_if(|copy| !self.is_open[*copy]).is_some() {}
        if self.copies_of[node].is_empty() { self.colouring.push(node) } else { self.waiting.push(node) }
    }

    fn give_up_copies_and_remove(&mut self, node: Register) {
        for copy in std::mem::take(&mut self.copies_of[node]) {
            self.close(copy);
        }
        self.colouring.push(node);
    }

    fn sides(&self, copy: usize) -> [Register; 2] {
        let copy = self.colouring.copies[copy];
        [copy.to, copy.from].map(|side| self.colouring.alias(side))
    }

    fn close(&mut self, copy: usize) {
        if std::mem::take(&mut self.is_open[copy]) {
            self.ready.remove(&copy);
            self.colouring.low.extend(self.sides(copy));
        }
    }

    fn try_to_coalesce(&mut self, copy: usize) {
        let Colouring { graph, job, .. } = &self.colouring;
        let mut sides = self.sides(copy);
        sides.sort_by_key(|&side| (side.is_virtual(), usize::MAX - graph.neighbours[side].len()));
        let [kept, gone] = sides;
        let is_hopeless = match (kept.is_physical(), gone.is_physical()) {
            (_, true) => true,
            (true, _) => !(job.colours(gone) - graph.forbidden[gone]).contains(kept),
            _ => kept == gone || graph.joins(kept, gone),
        };
        if is_hopeless {
            self.close(copy);
        } else if self.passes_george(kept, gone) || kept.is_virtual() && self.passes_briggs(kept, gone) {
            self.colouring.merge(kept, gone, self.colouring.copies[copy]);
            let inherited = std::mem::take(&mut self.copies_of[gone]);
            self.ready.extend(inherited.iter().filter(|&&copy| self.is_open[copy]));
            self.copies_of[kept].extend(inherited);
            self.close(copy);
        } else {
            sides.into_iter().for_each(|side| self.stalled[side].push(copy));
        }
    }

    /// Each neighbour of `gone` is harmless, or is a neighbour of `kept` already.
    fn passes_george(&self, kept: Register, gone: Register) -> bool {
        let Colouring { graph, job, .. } = &self.colouring;
        let meets_kept = |other| graph.forbidden[other].contains(kept) || graph.joins(other, kept);
        let more_forbidden = (graph.forbidden[gone] - graph.forbidden[kept]) & job.colours(gone);
        (kept.is_physical() || more_forbidden.is_empty())
            && self.colouring.neighbours(gone).all(|other| self.colouring.is_low(other) || meets_kept(other))
    }

    /// The merged node would have fewer than K neighbours of degree K or more.
    fn passes_briggs(&self, kept: Register, gone: Register) -> bool {
        let colouring @ Colouring { graph, job, .. } = &self.colouring;
        let room = (job.colours(kept) - graph.forbidden[kept] - graph.forbidden[gone]).len();
        // A neighbour of both loses an edge.
        let stays_high = |&other: &Register| colouring.slack(other) + isize::from(graph.joins(other, gone)) < 0;
        let of_gone_alone = colouring.neighbours(gone).filter(|&other| !graph.joins(other, kept));
        let high = colouring
            .neighbours(kept)
            .filter(stays_high)
            .chain(of_gone_alone.filter(|&other| !colouring.is_low(other)));
        high.take(room).count() < room
    }

    /// Colours the stack. Returns each value to spill, with the node whose slot it shares.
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
