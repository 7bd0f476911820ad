//! Picks a preferred register, the *home*, for each segment that cannot be served by looking at its block alone.
//!
//! Segments that meet on edges form a *web*, and a web that stays in one register needs no copies. The hottest web
//! chooses first. A web that finds no register free throughout is broken at its coldest edges. To do that, its segments
//! are joined again, hottest edge first, for as long as some register suits all that are joined.
//!
//! ```text
//!              before the loop    the loop      after the loop
//! free there   $t0                $t1 $s0       $t0 $s0
//! home         $t0                $s0           $s0              one copy, on the edge into the loop
//! ```

use std::ops::Range;

use mipskit_sort::StableSort;

use super::saves::FramedRegion;
use super::segments::{Origin, Partner, SegmentId, Segments};
use super::timeline::Timeline;
use crate::graph::Lists;
use crate::ids::Table;
use crate::mips::code::{Register, RegisterSet};
use crate::regalloc::disjoint_sets::DisjointSets;

/// Within this many points, two values are better off in different registers, because the scheduler cannot move a write
/// of a register above the last read of its old value.
pub const NEARBY: usize = 5;

pub struct Homes {
    pub of: Table<SegmentId, Option<Register>>,
    /// At each point, the registers that are fixed or are some segment's home.
    pub taken: Vec<RegisterSet>,
    /// The callee-saved registers that nothing uses yet.
    pub unsaved: RegisterSet,
}

impl Homes {
    pub fn taken_during(&self, points: Range<usize>) -> RegisterSet {
        self.taken[points].iter().fold(RegisterSet::EMPTY, |all, &here| all | here)
    }

    pub fn register_of(&self, partner: Partner) -> Option<Register> {
        match partner {
            Partner::Register(register) => Some(register),
            Partner::Segment(segment) => self.of[segment],
        }
    }
}

/// Two segments of a value that meet on an edge, and the price of a copy on that edge.
type WebEdge = (SegmentId, SegmentId, f32);

pub fn choose(timeline: &Timeline, segments: &Segments, region: &FramedRegion) -> Homes {
    let count = segments.all.len();
    let links = timeline.gaps.ids().flat_map(|gap| timeline.links_from.of(gap));
    let web_edges: Vec<WebEdge> =
        links.filter_map(|link| Some((segments.of_gap[link.from]?, segments.of_gap[link.to]?, link.price))).collect();
    let mut webs = DisjointSets::new(count);
    web_edges.iter().for_each(|&(from, to, _)| webs.join(from, to));
    let members = Lists::group(count, &Vec::from_iter(segments.all.ids().map(|id| (webs.find(id), id))));
    let web_edges =
        Lists::group(count, &Vec::from_iter(web_edges.iter().map(|&web_edge| (webs.find(web_edge.0), web_edge))));

    let homes = Homes { of: Table::filled(None, count), taken: timeline.fixed.clone(), unsaved: timeline.needs_save };
    let mut chooser = Chooser {
        timeline,
        segments,
        region,
        homes,
        free: Table::filled(RegisterSet::EMPTY, count),
        pieces: DisjointSets::new(count),
        argument_registers: timeline
            .fixed
            .iter()
            .filter(|fixed| fixed.len() <= 6)
            .fold(RegisterSet::EMPTY, |all, &it| all | it),
    };
    let mut order: Vec<_> = (segments.all.ids())
        .filter(|&web| members.of(web).iter().any(|&member| chooser.needs_home(member)))
        .map(|web| (chooser.priority(members.of(web)), web))
        .collect();
    order.stable_sort_by(|first, second| second.0.total_cmp(&first.0));
    order.iter().for_each(|&(_, web)| chooser.choose_for_web(members.of(web), web_edges.of(web)));
    chooser.homes
}

struct Chooser<'a> {
    timeline: &'a Timeline,
    segments: &'a Segments,
    region: &'a FramedRegion,
    homes: Homes,
    /// The registers that suit each segment of the current web. The representative of a piece has those of the piece.
    free: Table<SegmentId, RegisterSet>,
    pieces: DisjointSets<SegmentId>,
    /// The registers that carry arguments and results in this function, which are best left to the values that go
    /// there.
    argument_registers: RegisterSet,
}

impl Chooser<'_> {
    fn needs_home(&self, id: SegmentId) -> bool {
        let segment = &self.segments.all[id];
        let is_hinted =
            |partner: &Partner| matches!(partner, Partner::Register(it) if self.timeline.registers.contains(*it));
        segment.origin == Origin::Entry
            || segment.is_live_out
            || self.segments.partners.of(id).iter().any(is_hinted)
            || self.timeline.fixed[segment.points.clone()].iter().any(|fixed| !fixed.is_empty())
    }

    fn priority(&self, members: &[SegmentId]) -> f32 {
        let segments = members.iter().map(|&id| &self.segments.all[id]);
        segments.map(|segment| self.timeline.frequency[segment.block] * segment.points.len() as f32).sum()
    }

    fn choose_for_web(&mut self, members: &[SegmentId], web_edges: &[WebEdge]) {
        let mut common = self.timeline.registers;
        for &id in members {
            let segment = &self.segments.all[id];
            let free = self.timeline.registers - self.homes.taken_during(segment.points.clone());
            let unsaved = free - self.timeline.needs_save;
            self.free[id] = if self.region.contains[segment.block] || unsaved.is_empty() { free } else { unsaved };
            common = common & self.free[id];
        }
        if !common.is_empty() {
            return self.choose_for_piece(members, common);
        }
        let mut web_edges = web_edges.to_vec();
        web_edges.stable_sort_by(|first, second| second.2.total_cmp(&first.2));
        for (from, to, _) in web_edges {
            let (from, to) = (self.pieces.find(from), self.pieces.find(to));
            if self.free[from].intersects(self.free[to]) {
                self.pieces.join(from, to);
                self.free[from] = self.free[from] & self.free[to];
            }
        }
        let mut members = members.to_vec();
        members.stable_sort_by_cached_key(|&id| self.pieces.find(id));
        let mut rest = &members[..];
        while let Some(piece) = rest.first().map(|&first| self.pieces.find(first)) {
            let length = rest.iter().take_while(|&&id| self.pieces.find(id) == piece).count();
            self.choose_for_piece(&rest[..length], self.free[piece]);
            rest = &rest[length..];
        }
    }

    /// Gives all the members the register of `free` that avoids the most copies, less the cost of saving that register.
    fn choose_for_piece(&mut self, members: &[SegmentId], free: RegisterSet) {
        let mut gain = [0.0_f32; Register::FIRST_VIRTUAL as usize];
        for &id in members {
            for register in self.segments.partners.of(id).iter().filter_map(|&it| self.homes.register_of(it)) {
                gain[register.0 as usize] += self.timeline.frequency[self.segments.all[id].block];
            }
        }
        let mut near = RegisterSet::EMPTY;
        for segment in members.iter().map(|&id| &self.segments.all[id]).filter(|it| it.origin != Origin::Entry) {
            near |= self.homes.taken_during(segment.points.start.saturating_sub(NEARBY)..segment.points.start);
        }
        let merit = |register: Register| {
            let save = if self.homes.unsaved.contains(register) { 2.0 * self.region.frequency } else { 0.0 };
            (
                gain[register.0 as usize] - save,
                !self.timeline.needs_save.contains(register),
                !near.contains(register),
                !self.argument_registers.contains(register),
            )
        };
        let Some(home) = free.iter().reduce(|best, next| if merit(next) > merit(best) { next } else { best }) else {
            return;
        };
        self.homes.unsaved = self.homes.unsaved.without(home);
        for &id in members {
            self.homes.of[id] = Some(home);
            self.homes.taken[self.segments.all[id].points.clone()].iter_mut().for_each(|taken| taken.insert(home));
        }
    }
}
