//! The plan says when each value is in a register, and so where its loads and stores go.
//!
//! A load is needed wherever a value that is not in a register is read, or enters a kept gap. A gap is *dirty* if the
//! value's slot may be out of date there, and a store is needed wherever it stops being dirty. With the plans of the
//! other values fixed, the cheapest loads and the cheapest stores are each a minimum cut through the value's own gaps.
//!
//! ```text
//! as evicted                       as planned
//! x = ...; store x                 x = ...
//! loop {                           loop {
//!     if (rare) call                   if (rare) { store x; call; load x }
//!     load x; read x                   read x
//! }                                }
//! ```

use mipskit_sort::StableSort;

use super::timeline::{End, Gap, GapId, Start, Timeline};
use crate::ids::Table;
use crate::mips::code::Register;
use crate::regalloc::cut::Cut;

pub struct Plan<'t> {
    pub timeline: &'t Timeline,
    pub kept: Table<GapId, bool>,
    /// Only a kept gap can be dirty, except that every gap of a constant counts as dirty, since it is never stored.
    pub dirty: Table<GapId, bool>,
    /// At each point, the number of further gaps that could be kept.
    pub room: Vec<i32>,
    /// The expected cost of each value's loads and stores.
    pub cost: Table<Register, f32>,
}

/// One value's part of a plan. The lists are indexed by [`Gap::rank`].
pub struct Choice {
    pub kept: Vec<bool>,
    pub dirty: Vec<bool>,
    pub cost: f32,
}

impl<'t> Plan<'t> {
    /// Starts a plan from the evictor's choice. It has no stores or costs until [`Self::improve`] has run.
    pub fn new(timeline: &'t Timeline, kept: Table<GapId, bool>) -> Self {
        let mut room = timeline.room.clone();
        for (_, gap) in timeline.gaps.iter().filter(|&(id, _)| kept[id]) {
            room[gap.points.clone()].iter_mut().for_each(|room| *room -= 1);
        }
        let (dirty, cost) = (Table::filled(true, kept.len()), Table::filled(0.0, timeline.constants.len()));
        Self { timeline, kept, dirty, room, cost }
    }

    /// Replans each value that is a constant or was evicted. The first round frees the room that was kept in vain, and
    /// the second hands that room to the most expensive values.
    pub fn improve(&mut self) {
        let timeline = self.timeline;
        let needs_choice = |&value: &Register| {
            timeline.constants[value].is_some() || timeline.gaps_of.of(value).iter().any(|&gap| !self.kept[gap])
        };
        let mut values: Vec<_> = timeline.values.iter().copied().filter(needs_choice).collect();
        let has_evictions = self.kept.values().any(|&kept| !kept);
        for _ in 0..1 + usize::from(has_evictions) {
            values.iter().for_each(|&value| self.adopt(value, &self.best(value)));
            values.stable_sort_by(|&first, &second| self.cost[second].total_cmp(&self.cost[first]));
        }
    }

    pub fn current(&self, value: Register) -> Choice {
        let of = |table: &Table<GapId, bool>| self.timeline.gaps_of.of(value).iter().map(|&gap| table[gap]).collect();
        Choice { kept: of(&self.kept), dirty: of(&self.dirty), cost: self.cost[value] }
    }

    pub fn adopt(&mut self, value: Register, choice: &Choice) {
        for (rank, &gap) in self.timeline.gaps_of.of(value).iter().enumerate() {
            let freed = i32::from(self.kept[gap]) - i32::from(choice.kept[rank]);
            if freed != 0 {
                self.room[self.timeline.gaps[gap].points.clone()].iter_mut().for_each(|room| *room += freed);
            }
            (self.kept[gap], self.dirty[gap]) = (choice.kept[rank], choice.dirty[rank]);
        }
        self.cost[value] = choice.cost;
    }

    /// Restores earlier choices. `replaced` lists them in the order in which they were replaced.
    pub fn undo(&mut self, replaced: &[(Register, Choice)]) {
        replaced.iter().rev().for_each(|(value, choice)| self.adopt(*value, choice));
    }

    pub fn has_room(&self, gap: GapId) -> bool {
        let needed = i32::from(!self.kept[gap]);
        self.room[self.timeline.gaps[gap].points.clone()].iter().all(|&room| room >= needed)
    }

    /// Returns the cheapest choice for the value in the room that the other values leave.
    pub fn best(&self, value: Register) -> Choice {
        let timeline = self.timeline;
        let own = timeline.gaps_of.of(value);
        let has_room: Vec<bool> = own.iter().map(|&gap| self.has_room(gap)).collect();
        let mut loads = Cut::new(has_room.clone());
        charge_loads(timeline, own, &mut loads);
        let (mut kept, load_cost) = loads.solve();
        if timeline.constants[value].is_some() {
            return Choice { kept, dirty: vec![true; own.len()], cost: load_cost };
        }
        let mut stores = Cut::new(free_to_keep(timeline, own, &kept, has_room));
        charge_stores(timeline, own, &mut stores, 0);
        let (dirty, store_cost) = stores.solve();
        // A dirty value must stay in a register until its store, all the way back from where it last had one.
        let mut waiting: Vec<usize> = (0..own.len()).filter(|&rank| dirty[rank]).collect();
        while let Some(rank) = waiting.pop() {
            if !std::mem::replace(&mut kept[rank], true) {
                waiting.extend(timeline.links_to.of(own[rank]).iter().map(|link| timeline.gaps[link.from].rank));
            }
        }
        Choice { kept, dirty, cost: load_cost + store_cost }
    }
}

fn ranked<'a>(timeline: &'a Timeline, own: &'a [GapId]) -> impl Iterator<Item = (GapId, &'a Gap, f32)> {
    own.iter().map(|&id| (id, &timeline.gaps[id], timeline.frequency[timeline.gaps[id].block]))
}

/// Models the value's loads and stores as one cut. The first nodes say which gaps are kept, and the rest say which are
/// dirty.
pub fn cut_of_value(timeline: &Timeline, value: Register) -> Cut {
    let (own, is_stored) = (timeline.gaps_of.of(value), timeline.constants[value].is_none());
    let mut cut = Cut::new(vec![true; own.len() << usize::from(is_stored)]);
    charge_loads(timeline, own, &mut cut);
    if is_stored {
        charge_stores(timeline, own, &mut cut, own.len());
        (0..own.len()).for_each(|rank| cut.charge_pair(rank, own.len() + rank, f64::INFINITY));
    }
    cut
}

/// Adds the prices of the loads to the cut. Node `n` is on if the gap of rank `n` is kept.
fn charge_loads(timeline: &Timeline, own: &[GapId], cut: &mut Cut) {
    for (id, gap, frequency) in ranked(timeline, own) {
        let fetch = timeline.fetch_cost(gap.value);
        match gap.end {
            End::Read => cut.charge(gap.rank, false, frequency * fetch),
            End::Send => cut.charge(gap.rank, false, frequency * (fetch - 1.0 + timeline.cost_model.folded)),
            End::Exit | End::Dead => {}
        }
        if gap.start == Start::Constant {
            cut.charge(gap.rank, true, frequency * fetch);
        }
        for link in timeline.links_from.of(id) {
            cut.charge_pair(gap.rank, timeline.gaps[link.to].rank, link.price * fetch);
        }
    }
}

/// Marks the gaps that are kept, and those that could be kept without any more loads.
fn free_to_keep(timeline: &Timeline, own: &[GapId], kept: &[bool], mut has_room: Vec<bool>) -> Vec<bool> {
    let mut lost: Vec<usize> = (0..own.len()).filter(|&rank| !has_room[rank]).collect();
    while let Some(rank) = lost.pop() {
        for next in timeline.links_from.of(own[rank]).iter().map(|link| timeline.gaps[link.to].rank) {
            if !kept[next] && std::mem::take(&mut has_room[next]) {
                lost.push(next);
            }
        }
    }
    has_room
}

/// Adds the prices of the stores to the cut. Node `first + n` is on if the gap of rank `n` is dirty.
fn charge_stores(timeline: &Timeline, own: &[GapId], cut: &mut Cut, first: usize) {
    for (id, gap, frequency) in ranked(timeline, own) {
        let node = first + gap.rank;
        match gap.start {
            Start::Entry => {}
            Start::Read => cut.charge_pair(node, node - 1, frequency * 1.01),
            Start::Receive => cut.charge(node, false, frequency * timeline.cost_model.folded),
            Start::Write | Start::Update | Start::Constant => cut.charge(node, false, frequency),
        }
        for link in timeline.links_from.of(id) {
            cut.charge_pair(first + timeline.gaps[link.to].rank, node, link.price);
        }
    }
}
