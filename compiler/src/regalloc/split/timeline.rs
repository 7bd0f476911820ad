//! Lays the function out as one line of *points*, and cuts the live ranges of one register class into *gaps*.
//!
//! Blocks are in reverse postorder. Instruction `n` reads at point `2n` and writes at point `2n + 1`, so a result may
//! take the register of an operand that dies.
//!
//! ```text
//! point     0  1     2  3     4  5     6  7     8  9
//! code      x = ..   ......   .. = x   ......   .. = x
//! x            W     [gap ]   R  [    gap   ]   R
//! ```
//!
//! An instruction needs its operands and its result in registers. Those points (`R` and `W` above) belong to no gap,
//! and their registers are already subtracted from [`Timeline::room`]. A copy needs less, since it can become a load or
//! a store.

use std::ops::Range;

use crate::graph::{Flow, Lists};
use crate::ids::{Id, Table, define_id};
use crate::mips::code::{BlockId, Class, Constant, Function, Instruction, Register, RegisterSet};
use crate::regalloc::Job;
use crate::regalloc::liveness::{LiveSet, registers_live_before, registers_written, value_written, values_read};
use crate::regalloc::spilling::as_foldable_copy;

define_id!(GapId, "gap");

/// A stretch of one block over which a value is live but is neither read nor written.
#[derive(Clone, Debug)]
pub struct Gap {
    pub value: Register,
    pub block: BlockId,
    pub start: Start,
    pub end: End,
    /// The points at which the gap holds a register if it is kept.
    pub points: Range<usize>,
    /// The gap's index among the gaps of its value.
    pub rank: usize,
}

/// The event that a gap starts with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    /// The beginning of the block.
    Entry,
    Read,
    Write,
    /// A write that keeps part of the old value, in the same register.
    Update,
    /// A copy from a physical register, which becomes a store if the gap is not kept.
    Receive,
    /// The definition of a constant, which is left out if the gap is not kept.
    Constant,
}

/// The event that a gap ends with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The end of the block.
    Exit,
    Read,
    /// A copy from the value, which becomes a load if the gap is not kept. The point where it reads belongs to the gap.
    Send,
    /// Nothing reads what was written, and the gap is empty.
    Dead,
}

impl Gap {
    /// Returns the number of the instruction that starts the gap. It is meaningless for a gap that enters its block.
    pub fn first_instruction(&self) -> usize {
        (self.points.start - 1) / 2
    }

    pub fn starts_with_new_value(&self) -> bool {
        !matches!(self.start, Start::Entry | Start::Read)
    }
}

/// A value's passage along an edge, from the gap that leaves one block to the gap that enters the next.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub from: GapId,
    pub to: GapId,
    pub frequency: f32,
    /// The cost of an instruction on the edge.
    pub price: f32,
}

/// This factor breaks a tie in favour of spill code beside the read or write, and against spill code on an edge.
const EDGE_PREMIUM: f32 = 1.01;

/// The costs that a plan is charged, where an ordinary spill load or store costs 1.
#[derive(Clone, Copy)]
pub struct CostModel {
    /// The cost of a load or a store that replaces a copy, which might not have been free either.
    pub folded: f32,
    /// The cost of a load or a store on an edge that would otherwise need no block, and so also costs a jump.
    pub with_jump: f32,
    /// The cost of each instruction that rematerialises a constant.
    pub constant: f32,
    /// The cost of saving and restoring a callee-saved register.
    pub save: f32,
}

impl CostModel {
    /// Aims at the fewest cycles. A restore seldom stalls, whereas a reload comes just before its use, so a save and a
    /// restore together count as one.
    pub const CYCLES: Self = Self { folded: 0.4, with_jump: 2.0, constant: 1.0, save: 1.0 };
    /// Aims at the fewest spill loads and stores. Everything else costs only enough to break ties.
    pub const SPILL_TRAFFIC: Self = Self { folded: 1.0, with_jump: 1.03, constant: 0.02, save: 0.02 };
}

pub struct Timeline {
    pub cost_model: CostModel,
    /// The registers of the class.
    pub registers: RegisterSet,
    /// Using one of these registers costs a save and a restore.
    pub needs_save: RegisterSet,
    pub order: Vec<BlockId>,
    pub points: Table<BlockId, Range<usize>>,
    pub frequency: Table<BlockId, f32>,
    /// At each point, the registers that carry arguments or results, or that a call destroys.
    pub fixed: Vec<RegisterSet>,
    /// At each point, the number of gaps that can be kept.
    pub room: Vec<i32>,
    /// The gaps are sorted by their first points.
    pub gaps: Table<GapId, Gap>,
    pub gaps_in: Table<BlockId, Range<usize>>,
    pub gaps_of: Lists<GapId>,
    pub links_from: Lists<Link>,
    pub links_to: Lists<Link>,
    /// The values of the class.
    pub values: Vec<Register>,
    pub constants: Table<Register, Option<Constant>>,
}

impl Timeline {
    pub fn new(job: &Job, flow: &Flow, class: Class, cost_model: CostModel) -> Self {
        let function = &*job.function;
        let order = flow.cfg.reverse_postorder().to_vec();
        let (mut points, mut length) = (Table::filled(0..0, function.blocks.len()), 0);
        for &id in &order {
            points[id] = length..length + 2 * function.blocks[id].instructions.len();
            length = points[id].end;
        }
        let mut cutter = Cutter::new(job, class, length);
        order.iter().rev().for_each(|&id| cutter.cut_block(id, points[id].clone()));
        let Cutter { gaps, fixed, room, constants, registers, .. } = cutter;

        let mut gaps: Table<GapId, Gap> = gaps.into_iter().rev().collect();
        let mut gaps_in = Table::filled(0..0, function.blocks.len());
        let mut counts = Table::filled(0, function.registers.len());
        for (id, gap) in gaps.iter_mut() {
            let first = if gaps_in[gap.block].is_empty() { id.index() } else { gaps_in[gap.block].start };
            gaps_in[gap.block] = first..id.index() + 1;
            gap.rank = counts[gap.value];
            counts[gap.value] += 1;
        }
        let links = links(function, flow, &gaps, &gaps_in, cost_model);
        let by =
            |end: fn(&Link) -> GapId| Lists::group(gaps.len(), &Vec::from_iter(links.iter().map(|it| (end(it), *it))));
        let written = fixed.iter().fold(RegisterSet::EMPTY, |all, &here| all | here);
        Self {
            needs_save: (job.palette.callee_saved & registers) - written,
            frequency: function.blocks.values().map(|block| block.frequency).collect(),
            gaps_of: Lists::group(counts.len(), &Vec::from_iter(gaps.iter().map(|(id, gap)| (gap.value, id)))),
            links_from: by(|link| link.from),
            links_to: by(|link| link.to),
            values: counts.ids().filter(|&value| counts[value] > 0).collect(),
            cost_model,
            registers,
            order,
            points,
            fixed,
            room,
            gaps,
            gaps_in,
            constants,
        }
    }

    /// Returns the block's gaps, starting with those that enter it.
    pub fn gaps_in(&self, block: BlockId) -> impl Iterator<Item = GapId> + Clone + use<> {
        self.gaps_in[block].clone().map(GapId::new)
    }

    pub fn entering(&self, block: BlockId) -> impl Iterator<Item = GapId> + Clone {
        self.gaps_in(block).take_while(|&gap| self.gaps[gap].start == Start::Entry)
    }

    /// Returns how many gaps a search for a better plan may look at. That is all of them many times over, unless the
    /// function is huge.
    pub fn effort(&self) -> usize {
        (30 * self.gaps.len()).min(100_000 + self.gaps.len())
    }

    /// Returns the cost of bringing the value into a register.
    pub fn fetch_cost(&self, value: Register) -> f32 {
        self.constants[value].map_or(1.0, |constant| self.cost_model.constant * constant.cost() as f32)
    }
}

/// Finds the gaps, from the last to the first.
struct Cutter<'a> {
    job: &'a Job<'a>,
    class: Class,
    registers: RegisterSet,
    constants: Table<Register, Option<Constant>>,
    live: LiveSet,
    /// How and at which point the current gap of each live value ends.
    ends: Table<Register, (End, usize)>,
    gaps: Vec<Gap>,
    fixed: Vec<RegisterSet>,
    room: Vec<i32>,
}

impl<'a> Cutter<'a> {
    fn new(job: &'a Job, class: Class, length: usize) -> Self {
        Self {
            job,
            class,
            registers: job.palette.of(class),
            constants: job.constants(),
            live: LiveSet::new(job.function),
            ends: Table::filled((End::Dead, 0), job.function.registers.len()),
            gaps: Vec::with_capacity(length),
            fixed: vec![RegisterSet::EMPTY; length],
            room: vec![0; length],
        }
    }

    fn cut_block(&mut self, block: BlockId, points: Range<usize>) {
        let (job, class) = (self.job, self.class);
        self.live.reset(&[]);
        for &value in job.liveness.live_out(block).iter().filter(|&&value| job.function.class(value) == class) {
            self.live.insert(value);
            self.ends[value] = (End::Exit, points.end);
        }
        for (index, instruction) in job.function.blocks[block].instructions.iter().enumerate().rev() {
            self.cut_at(block, instruction, points.start + 2 * index);
        }
        for index in 0..self.live.values().len() {
            self.close(self.live.values()[index], block, Start::Entry, points.start);
        }
    }

    fn cut_at(&mut self, block: BlockId, instruction: &Instruction, reads: usize) {
        let (function, class, writes) = (&*self.job.function, self.class, reads + 1);
        let (after, written) = (self.live.physical, registers_written(instruction));
        self.live.physical = registers_live_before(instruction, after);
        self.reserve(reads, self.live.physical);
        // A value must leave a register before the instruction writes it, so it cannot move into one that is still to
        // be read.
        self.reserve(
            writes,
            if written.intersects(self.registers) { after | written | self.live.physical } else { after },
        );
        let copy = as_foldable_copy(function, instruction);
        if let Some(value) = value_written(instruction).filter(|&value| function.class(value) == class) {
            let start = match copy {
                Some((_, from)) if from.is_physical() => Start::Receive,
                _ if self.constants[value].is_some() => Start::Constant,
                _ if instruction.reads_destination() => Start::Update,
                _ => Start::Write,
            };
            let needs_register = matches!(start, Start::Write | Start::Update);
            self.room[writes] -= i32::from(needs_register);
            let first = writes + usize::from(needs_register);
            if !self.live.contains(value) {
                self.ends[value] = (End::Dead, first);
            }
            self.close(value, block, start, first);
            self.live.remove(value);
        }
        for value in values_read(instruction).filter(|&value| function.class(value) == class) {
            if self.live.contains(value) {
                self.close(value, block, Start::Read, writes);
            }
            self.live.insert(value);
            self.ends[value] = if copy.is_some() { (End::Send, writes) } else { (End::Read, reads) };
            self.room[reads] -= i32::from(copy.is_none());
        }
    }

    fn reserve(&mut self, point: usize, physical: RegisterSet) {
        self.fixed[point] = physical & self.registers;
        self.room[point] = (self.registers - physical).len() as i32;
    }

    fn close(&mut self, value: Register, block: BlockId, start: Start, first: usize) {
        let (end, last) = self.ends[value];
        self.gaps.push(Gap { value, block, start, end, points: first..last, rank: 0 });
    }
}

fn links(
    function: &Function,
    flow: &Flow,
    gaps: &Table<GapId, Gap>,
    gaps_in: &Table<BlockId, Range<usize>>,
    cost_model: CostModel,
) -> Vec<Link> {
    let ids = |block: BlockId| gaps_in[block].clone().map(GapId::new);
    let is_only_an_edge = |id: BlockId| {
        let block = &function.blocks[id];
        let joins = matches!(block.successors[..], [next] if flow.cfg.predecessors(next).len() > 1);
        let forks = matches!(flow.cfg.predecessors(id), &[last] if function.blocks[last].successors.len() > 1);
        block.body().is_empty() && joins && forks
    };
    let mut links = Vec::new();
    let mut last_gap = Table::filled(GapId(0), function.registers.len());
    for &id in flow.cfg.reverse_postorder() {
        ids(id).for_each(|gap| last_gap[gaps[gap].value] = gap);
        let successors = &function.blocks[id].successors;
        for &successor in successors {
            let frequency = function.blocks[if successors.len() == 1 { id } else { successor }].frequency;
            let premium =
                if is_only_an_edge(id) || is_only_an_edge(successor) { cost_model.with_jump } else { EDGE_PREMIUM };
            let entering = ids(successor).take_while(|&gap| gaps[gap].start == Start::Entry);
            links.extend(entering.map(|to| Link {
                from: last_gap[gaps[to].value],
                to,
                frequency,
                price: frequency * premium,
            }));
        }
    }
    links
}
