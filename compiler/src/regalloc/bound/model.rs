//! Models the spilling of one register class as a [`Relaxation`], in such a way that every real allocation is a
//! solution.
//!
//! An *interval* is a stretch of one block over which a content is not read. It is *kept* if some register holds the
//! content throughout, and *dirty* if no slot holds the content at any point. An interval that is not kept cannot be
//! dirty. A load is counted where an interval that is not kept meets a read or a kept interval. A store is counted
//! where a dirty interval meets a clean one.
//!
//! ```text
//! write x -------------- read x -------------- read x
//!          kept, dirty        ^   not kept    ^
//!                             a store         a load
//! ```
//!
//! In the allocator's favour, the model lets values move between slots for nothing, lets a constant appear in a
//! register or a slot for nothing, and puts no limit on registers during a run of copies.

use std::ops::Range;

use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::{Content, Contents};
use crate::graph::{Cfg, Lists};
use crate::ids::{Table, define_id};
use crate::mips::code::{BlockId, Call, Class, Function, Instruction, Operation, Register, RegisterSet};
use crate::regalloc::cut::Cut;
use crate::regalloc::disjoint_sets::DisjointSets;
use crate::regalloc::liveness::{Liveness, registers_written};
use crate::regalloc::problem::is_move;
use crate::regalloc::relaxation::{Point, Relaxation, Subproblem};

define_id!(IntervalId, "interval");

const UNLIMITED: i32 = i32::MAX;

/// The function to model, with its analyses and its block counts.
pub struct Code<'a> {
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    pub liveness: &'a Liveness,
    pub entering: &'a Table<BlockId, Vec<Content>>,
    pub counts: &'a Table<BlockId, u64>,
    pub clobbers: &'a dyn Fn(Call) -> RegisterSet,
}

#[derive(Clone, Default)]
struct Interval {
    points: Range<usize>,
    /// The cost of not keeping the interval, if it ends in a read.
    load: f64,
    /// The cost of the interval being clean, if it starts with a new content.
    store: f64,
    /// The interval may be dirty although it is not kept; see [`opening_tests`].
    may_defer_store: bool,
}

/// The passage of a content from one interval to the next, across a read or along an edge.
#[derive(Clone, Copy)]
struct Link {
    from: IntervalId,
    to: IntervalId,
    /// The cost of a load or a store here.
    price: f64,
    /// At a read the content is in a register in any case, so the next interval needs no load of its own.
    is_read: bool,
}

/// Builds the model, and says for each point whether all the registers are on offer there, with none taken by a call.
/// Returns `None` if the code passes arguments in a way that the model does not know.
pub fn build(code: &Code, class: Class, registers: RegisterSet) -> Option<(Relaxation, Vec<bool>)> {
    let mut builder = Builder {
        code,
        class,
        registers,
        points: Vec::new(),
        is_plain: Vec::new(),
        intervals: Table::new(),
        links: Vec::new(),
        open: FxHashMap::default(),
        waiting: FxHashSet::default(),
    };
    let (count, is_test) = (code.function.blocks.len(), opening_tests(code));
    let (mut entering, mut leaving) = (Table::filled(Vec::new(), count), Vec::new());
    for &block in code.cfg.reverse_postorder().iter().filter(|&&block| code.counts[block] > 0) {
        entering[block] = builder.enter(block);
        let contents = builder.walk(block)?;
        for &interval in builder.open.values() {
            builder.intervals[interval].points.end = builder.points.len();
            builder.intervals[interval].may_defer_store = is_test[block];
        }
        for &successor in code.cfg.successors(block) {
            let intervals = code.liveness.live_in(successor).iter().map(|&name| builder.interval_of(contents.of(name)));
            leaving.push((block, successor, intervals.collect::<Vec<_>>()));
        }
    }
    let mut arrivals = Table::filled(0, count);
    leaving.iter().for_each(|&(from, to, _)| arrivals[to] += edge_count(code, from, to));
    for (from, to, intervals) in leaving {
        // If a block was entered more often than it was finished, a store in it is cheaper than one on every edge.
        let share =
            u128::from(edge_count(code, from, to)) * u128::from(code.counts[to]) / u128::from(arrivals[to].max(1));
        let pairs = intervals.into_iter().zip(&entering[to]).filter_map(|(from, &to)| from.zip(to));
        builder.join(pairs.collect(), share.min(edge_count(code, from, to).into()) as f64);
    }
    let subproblems = builder.subproblems();
    Some((Relaxation::new(&builder.points, subproblems), builder.is_plain))
}

/// No edge is critical, so each edge runs as often as the block at one of its ends.
fn edge_count(code: &Code, from: BlockId, to: BlockId) -> u64 {
    code.counts[if code.cfg.successors(from).len() == 1 { from } else { to }]
}

/// Marks the branching blocks that the function starts with, before any call. After allocation, shrink-wrapping may
/// sink a store from such a block to the side that needs it. The value then waits in a register that the allocator did
/// not count on.
fn opening_tests(code: &Code) -> Table<BlockId, bool> {
    let mut is_test = Table::filled(false, code.function.blocks.len());
    let mut work = vec![Function::ENTRY];
    while let Some(id) = work.pop() {
        let block = &code.function.blocks[id];
        if block.successors.len() == 2 && !block.instructions.iter().any(Instruction::is_call) {
            is_test[id] = true;
            work.extend(&block.successors);
        }
    }
    is_test
}

struct Builder<'a> {
    code: &'a Code<'a>,
    class: Class,
    registers: RegisterSet,
    /// Each instruction has two points: one where it reads, and one where it writes.
    points: Vec<Point>,
    is_plain: Vec<bool>,
    intervals: Table<IntervalId, Interval>,
    links: Vec<Link>,
    /// The current interval of each computed content of the block.
    open: FxHashMap<usize, IntervalId>,
    /// The arguments and results that arrived in registers outside the palette, and are still there.
    waiting: FxHashSet<usize>,
}

impl Builder<'_> {
    fn is_in_class(&self, name: Register) -> bool {
        self.code.function.class(name) == self.class && !self.code.function.reserved.contains(name)
    }

    fn is_outside_palette(&self, name: Register) -> bool {
        name.is_physical() && self.is_in_class(name) && !self.registers.contains(name)
    }

    fn interval_of(&self, content: Content) -> Option<IntervalId> {
        if let Content::Computed(number) = content { self.open.get(&number).copied() } else { None }
    }

    fn begin(&mut self, number: usize, first: usize, store: f64) -> IntervalId {
        let interval = self.intervals.push(Interval { points: first..first, store, ..Interval::default() });
        self.open.insert(number, interval);
        interval
    }

    /// Starts a block, and returns the first interval of each of its live-in values.
    fn enter(&mut self, block: BlockId) -> Vec<Option<IntervalId>> {
        self.open.clear();
        self.waiting.clear();
        let live = self.code.liveness.live_in(block).iter().zip(&self.code.entering[block]);
        let intervals = live.map(|(&name, &content)| match content {
            Content::Computed(number) if self.is_in_class(name) => {
                self.interval_of(content).or_else(|| Some(self.begin(number, self.points.len(), 0.0)))
            }
            _ => None,
        });
        intervals.collect()
    }

    /// Models the instructions of a block, and returns the contents at its end.
    fn walk(&mut self, block: BlockId) -> Option<Contents> {
        let Code { function, liveness, entering, counts, .. } = *self.code;
        let mut contents = Contents::new(liveness.live_in(block), &entering[block]);
        for instruction in &function.blocks[block].instructions {
            match is_move(function, instruction) {
                true => self.model_move(instruction, &mut contents, counts[block] as f64)?,
                false => self.model_computation(instruction, &mut contents, counts[block] as f64),
            }
        }
        Some(contents)
    }

    fn model_move(&mut self, instruction: &Instruction, contents: &mut Contents, weight: f64) -> Option<()> {
        if let Some((to, from)) = instruction.as_copy() {
            if let (true, Content::Computed(number)) = (self.is_outside_palette(from), contents.of(from)) {
                self.waiting.take(&number)?;
                self.begin(number, self.points.len(), weight);
            }
            if self.is_outside_palette(to) {
                self.read(contents.of(from), weight);
            }
        }
        contents.step(self.code.function, instruction);
        self.points.extend([Point { room: UNLIMITED, weight }; 2]);
        self.is_plain.extend([false; 2]);
        Some(())
    }

    fn model_computation(&mut self, instruction: &Instruction, contents: &mut Contents, weight: f64) {
        let mut operands = Vec::new();
        for name in instruction.uses() {
            if self.is_in_class(name) && !self.is_outside_palette(name) && !operands.contains(&contents.of(name)) {
                operands.push(contents.of(name));
                self.read(contents.of(name), weight);
            }
        }
        contents.step(self.code.function, instruction);
        let taken = match instruction.operation {
            Operation::Call(call) => (self.code.clobbers)(call) | call.results,
            _ => registers_written(instruction),
        };
        let mut room_after = (self.registers - taken).len() as i32;
        for name in instruction.definitions() {
            match contents.of(name) {
                Content::Computed(number) if self.is_outside_palette(name) => _ = self.waiting.insert(number),
                Content::Computed(number) if self.is_in_class(name) => {
                    self.begin(number, self.points.len() + 2, weight);
                    room_after -= i32::from(name.is_virtual());
                }
                _ => {}
            }
        }
        let room_before = self.registers.len() as i32 - operands.len() as i32;
        self.points.extend([room_before, room_after].map(|room| Point { room, weight }));
        self.is_plain.extend([true, !taken.intersects(self.registers)]);
    }

    /// Records that the next instruction needs the content in a register.
    fn read(&mut self, content: Content, weight: f64) {
        let (Some(from), Content::Computed(number)) = (self.interval_of(content), content) else { return };
        (self.intervals[from].points.end, self.intervals[from].load) = (self.points.len(), weight);
        let to = self.begin(number, self.points.len() + 1, 0.0);
        self.links.push(Link { from, to, price: weight, is_read: true });
    }

    /// Links the intervals that leave along an edge to those that continue them. One content may continue as several,
    /// which a single load serves, so it first passes through an interval of no length.
    fn join(&mut self, mut pairs: Vec<(IntervalId, IntervalId)>, price: f64) {
        pairs.stable_sort();
        pairs.dedup();
        for continuations in pairs.chunk_by(|first, second| first.0 == second.0).filter(|_| price > 0.0) {
            let from = continuations[0].0;
            let to =
                if continuations.len() == 1 { continuations[0].1 } else { self.intervals.push(Interval::default()) };
            self.links.push(Link { from, to, price, is_read: false });
            let onwards = continuations.iter().filter(|_| continuations.len() > 1);
            self.links.extend(onwards.map(|continuation| Link {
                from: to,
                to: continuation.1,
                price: f64::INFINITY,
                is_read: false,
            }));
        }
    }

    /// Marks the intervals from which a read can be reached. The others need neither a register nor a slot.
    fn needed(&self) -> Table<IntervalId, bool> {
        let earlier =
            Lists::group(self.intervals.len(), &Vec::from_iter(self.links.iter().map(|link| (link.to, link.from))));
        let mut is_needed = Table::filled(false, self.intervals.len());
        let mut work: Vec<_> = self.intervals.ids().filter(|&id| self.intervals[id].load > 0.0).collect();
        while let Some(id) = work.pop() {
            if !std::mem::replace(&mut is_needed[id], true) {
                work.extend(earlier.of(id));
            }
        }
        is_needed
    }

    /// Returns one subproblem for each *web*, which is a set of intervals that links connect.
    fn subproblems(&self) -> Vec<Subproblem> {
        let (count, is_needed) = (self.intervals.len(), self.needed());
        let links = self.links.iter().filter(|link| is_needed[link.to]);
        let mut webs = DisjointSets::new(count);
        links.clone().for_each(|link| webs.join(link.from, link.to));
        let needed = self.intervals.ids().filter(|&id| is_needed[id]);
        let members = Lists::group(count, &Vec::from_iter(needed.map(|id| (webs.find(id), id))));
        let links = Lists::group(count, &Vec::from_iter(links.map(|&link| (webs.find(link.to), link))));
        let webs = self.intervals.ids().filter(|&web| !members.of(web).is_empty());
        webs.map(|web| self.subproblem(members.of(web), links.of(web))).collect()
    }

    fn subproblem(&self, members: &[IntervalId], links: &[Link]) -> Subproblem {
        let kept = |id: IntervalId| members.binary_search(&id).expect("a link stays within its web");
        let dirty = |id: IntervalId| members.len() + kept(id);
        let mut cut = Cut::new(vec![true; 2 * members.len()]);
        for &id in members {
            let interval = &self.intervals[id];
            cut.charge(kept(id), false, interval.load);
            cut.charge(dirty(id), false, interval.store);
            if !interval.may_defer_store {
                cut.charge_pair(kept(id), dirty(id), f64::INFINITY);
            }
        }
        for &Link { from, to, price, is_read } in links {
            cut.charge_pair(dirty(to), dirty(from), price);
            if !is_read {
                cut.charge_pair(kept(from), kept(to), price);
            }
            if self.intervals[from].may_defer_store && !self.intervals[to].may_defer_store {
                cut.charge_pair(kept(from), dirty(to), f64::INFINITY);
            }
        }
        Subproblem { cut, spans: members.iter().map(|&id| self.intervals[id].points.clone()).collect() }
    }
}
