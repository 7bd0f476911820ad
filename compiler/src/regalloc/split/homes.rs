//! Picks a register, its *home*, for each segment that cannot be served by looking at its block alone.
//!
//! Segments that meet on edges form a *web*, and a web in one register needs no copies. The hottest web chooses first.
//! One that finds no register free throughout is broken at its coldest edges: its segments are joined again, hottest
//! edge first, for as long as some register suits all that are joined.

use std::ops::Range;

use super::saves::FramedRegion;
use super::segments::{Origin, Partner, SegmentId, Segments};
use super::timeline::Timeline;
use crate::graph::Lists;
use crate::ids::Table;
use crate::mips::code::{Register, RegisterSet};
use crate::regalloc::partition::Partition;

/// Within this many points, two values are better off in different registers: the scheduler cannot move the write of
/// one above the last read of the other.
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

/// Two segments of a value that meet on an edge, and the price of a copy there.
type Joint = (SegmentId, SegmentId, f32);

pub fn choose(timeline: &Timeline, segments: &Segments, region: &FramedRegion) -> Homes {
    let count = segments.all.len();
    let links = timeline.gaps.ids().flat_map(|gap| timeline.links_from.of(gap));
    let joints: Vec<Joint> =
        links.filter_map(|link| Some((segments.of_gap[link.from]?, segments.of_gap[link.to]?, link.price))).collect();
    let mut webs = Partition::new(count);
    joints.iter().for_each(|&(from, to, _)| webs.join(from, to));
    let members = Lists::group(count, &Vec::from_iter(segments.all.ids().map(|id| (webs.find(id), id))));
    let joints = Lists::group(count, &Vec::from_iter(joints.iter().map(|&joint| (webs.find(joint.0), joint))));

    let homes = Homes { of: Table::filled(None, count), taken: timeline.fixed.clone(), unsaved: timeline.costly };
    let mut chooser = Chooser {
        timeline,
        segments,
        region,
        homes,
        free: Table::filled(RegisterSet::EMPTY, count),
        pieces: Partition::new(count),
        wanted: timeline.fixed.iter().filter(|fixed| fixed.len() <= 6).fold(RegisterSet::EMPTY, |all, &it| all | it),
    };
    let mut order: Vec<_> = (segments.all.ids())
        .filter(|&web| members.of(web).iter().any(|&member| chooser.needs_home(member)))
        .map(|web| (chooser.priority(members.of(web)), web))
        .collect();
    order.sort_by(|first, second| second.0.total_cmp(&first.0));
    order.iter().for_each(|&(_, web)| chooser.settle_web(members.of(web), joints.of(web)));
    chooser.homes
}

struct Chooser<'a> {
    timeline: &'a Timeline,
    segments: &'a Segments,
    region: &'a FramedRegion,
    homes: Homes,
    /// The registers that suit each segment of the web in hand, or each piece if the segment stands for one.
    free: Table<SegmentId, RegisterSet>,
    pieces: Partition<SegmentId>,
    /// The registers that carry arguments and results here, which are best left to the values that go there.
    wanted: RegisterSet,
}

impl Chooser<'_> {
    fn needs_home(&self, id: SegmentId) -> bool {
        let segment = &self.segments.all[id];
        let is_hinted =
            |partner: &Partner| matches!(partner, Partner::Register(it) if self.timeline.registers.contains(*it));
        segment.origin == Origin::Entry
            || segment.leaves
            || self.segments.partners.of(id).iter().any(is_hinted)
            || self.timeline.fixed[segment.points.clone()].iter().any(|fixed| !fixed.is_empty())
    }

    fn priority(&self, members: &[SegmentId]) -> f32 {
        let segments = members.iter().map(|&id| &self.segments.all[id]);
        segments.map(|segment| self.timeline.frequency[segment.block] * segment.points.len() as f32).sum()
    }

    fn settle_web(&mut self, members: &[SegmentId], joints: &[Joint]) {
        let mut common = self.timeline.registers;
        for &id in members {
            let segment = &self.segments.all[id];
            let free = self.timeline.registers - self.homes.taken_during(segment.points.clone());
            let unsaved = free - self.timeline.costly;
            self.free[id] = if self.region.contains[segment.block] || unsaved.is_empty() { free } else { unsaved };
            common = common & self.free[id];
        }
        if !common.is_empty() {
            return self.settle(members, common);
        }
        let mut joints = joints.to_vec();
        joints.sort_by(|first, second| second.2.total_cmp(&first.2));
        for (from, to, _) in joints {
            let (from, to) = (self.pieces.find(from), self.pieces.find(to));
            if self.free[from].intersects(self.free[to]) {
                self.pieces.join(from, to);
                self.free[from] = self.free[from] & self.free[to];
            }
        }
        let mut members = members.to_vec();
        members.sort_by_cached_key(|&id| self.pieces.find(id));
        let mut rest = &members[..];
        while let Some(piece) = rest.first().map(|&first| self.pieces.find(first)) {
            let length = rest.iter().take_while(|&&id| self.pieces.find(id) == piece).count();
            self.settle(&rest[..length], self.free[piece]);
            rest = &rest[length..];
        }
    }

    /// Gives all the members one of `free`: the one that saves most copies, less the cost of saving it.
    fn settle(&mut self, members: &[SegmentId], free: RegisterSet) {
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
                !self.timeline.costly.contains(register),
                !near.contains(register),
                !self.wanted.contains(register),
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
