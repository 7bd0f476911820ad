//! A *segment* is an unbroken stretch of one block over which a value is in a register. It consists of kept gaps and
//! the reads and writes beside them. Registers are assigned to segments.
//!
//! ```text
//! write x ... read x ............ read x ... read x
//!         kept        not kept          kept
//! [----segment-----]            [-----segment-----]    the second starts with a reload
//! ```

use std::ops::Range;

use super::plan::Plan;
use super::timeline::{End, GapId, Start};
use crate::graph::Lists;
use crate::ids::{Table, define_id};
use crate::mips::code::{BlockId, Function, Register};

define_id!(SegmentId, "segment");

/// A reload is placed up to this many instructions early if there is room, to hide its latency.
const MAX_RELOAD_LEAD: usize = 2;

#[derive(Clone, Debug)]
pub struct Segment {
    pub value: Register,
    pub block: BlockId,
    pub points: Range<usize>,
    pub origin: Origin,
    /// The segment lasts to the end of the block, and its value is still live afterwards.
    pub is_live_out: bool,
}

/// How a segment's value gets into its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Entry,
    /// The value is reloaded or rematerialised.
    Fetch,
    Write,
}

/// The other side of a copy.
#[derive(Clone, Copy, Debug)]
pub enum Partner {
    Register(Register),
    Segment(SegmentId),
}

pub struct Segments {
    pub all: Table<SegmentId, Segment>,
    /// The segment that each kept gap is part of.
    pub of_gap: Table<GapId, Option<SegmentId>>,
    pub partners: Lists<Partner>,
}

impl Segments {
    pub fn new(function: &Function, plan: &Plan) -> Self {
        let timeline = plan.timeline;
        let mut all: Table<SegmentId, Segment> = Table::new();
        let mut of_gap = Table::filled(None, timeline.gaps.len());
        let mut open: Table<Register, Option<SegmentId>> = Table::filled(None, function.registers.len());
        // The segment that a copy reads or writes at each point.
        let mut copied = vec![None; timeline.room.len()];
        let mut room = plan.room.clone();
        for (id, gap) in timeline.gaps.iter() {
            let (Range { start, end }, kept) = (gap.points.clone(), plan.kept[id] && gap.end != End::Dead);
            let segment =
                |origin, points| Segment { value: gap.value, block: gap.block, points, origin, is_live_out: false };
            let first = match (gap.start, open[gap.value]) {
                (Start::Write, _) => Some(all.push(segment(Origin::Write, start - 1..start))),
                (Start::Update, Some(read)) => Some(read).inspect(|&read| all[read].points.end = start),
                _ if !kept => None,
                (Start::Entry, _) => Some(all.push(segment(Origin::Entry, start..end))),
                (Start::Receive | Start::Constant, _) => Some(all.push(segment(Origin::Write, start..end))),
                (_, Some(read)) => Some(read),
                (_, None) => Some(all.push(segment(Origin::Fetch, start - 1..end))),
            };
            if gap.starts_with_new_value() {
                copied[2 * gap.first_instruction() + 1] = first;
            }
            of_gap[id] = first.filter(|_| kept);
            open[gap.value] = of_gap[id];
            if let Some(held) = of_gap[id] {
                all[held].is_live_out = gap.end == End::Exit;
                all[held].points.end = end + usize::from(gap.end == End::Read);
            } else if gap.end == End::Read {
                let early = fetch_point(function, plan, id, &mut room);
                open[gap.value] = Some(all.push(segment(Origin::Fetch, early..end + 1)));
            }
            if gap.end == End::Send {
                copied[end - 1] = of_gap[id];
            }
        }
        let partners = Lists::group(all.len(), &partners(function, plan, &copied));
        Self { all, of_gap, partners }
    }
}

/// Returns the point at which to fetch the value for the read that ends this gap.
fn fetch_point(function: &Function, plan: &Plan, id: GapId, room: &mut [i32]) -> usize {
    let gap = &plan.timeline.gaps[id];
    let mut point = gap.points.end;
    if plan.timeline.constants[gap.value].is_some_and(|constant| !constant.is_load()) {
        return point;
    }
    for _ in 0..MAX_RELOAD_LEAD {
        if point < gap.points.start + 2 || room[point - 2..point].iter().any(|&room| room <= 0) {
            break;
        }
        let passed = &function.blocks[gap.block].instructions[(point - 2 - plan.timeline.points[gap.block].start) / 2];
        if passed.is_call() || passed.as_copy().is_some() {
            break;
        }
        room[point - 2..point].iter_mut().for_each(|room| *room -= 1);
        point -= 2;
    }
    point
}

fn partners(function: &Function, plan: &Plan, copied: &[Option<SegmentId>]) -> Vec<(SegmentId, Partner)> {
    let mut partners = Vec::new();
    for (id, block) in function.blocks.iter() {
        for (instruction, point) in block.instructions.iter().zip(plan.timeline.points[id].clone().step_by(2)) {
            let Some((to, from)) = instruction.as_copy() else { continue };
            let side = |register: Register, point: usize| match register.is_physical() {
                true => Some(Partner::Register(register)),
                false => copied[point].map(Partner::Segment),
            };
            partners.extend(copied[point].zip(side(to, point + 1)));
            partners.extend(copied[point + 1].zip(side(from, point)));
        }
    }
    partners
}
