//! The spilling of one class of registers as a [`Network`], which every real allocation satisfies.
//!
//! A *stay* is a stretch of one block over which a content is not read. It is *kept* if some register holds the content
//! throughout, and *dirty* if no slot holds it at any point. A stay that is not kept cannot be dirty. A load is counted
//! where a stay that is not kept meets a read or a kept stay, and a store where a dirty stay meets a clean one.
//!
//! In the allocator's favour, the model lets values move between slots for nothing, lets a constant appear in a register
//! or a slot for nothing, and puts no limit on registers during a run of copies.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::contents::{Content, Contents};
use crate::graph::{Cfg, Lists};
use crate::ids::{Table, define_id};
use crate::mips::code::{BlockId, Call, Class, Function, Instruction, Operation, Register, RegisterSet};
use crate::regalloc::cut::Cut;
use crate::regalloc::liveness::{Liveness, registers_written};
use crate::regalloc::partition::Partition;
use crate::regalloc::problem::is_move;
use crate::regalloc::relaxation::{Demand, Network, Point};

define_id!(StayId, "stay");

const UNLIMITED: i32 = i32::MAX;

pub struct Code<'a> {
    pub function: &'a Function,
    pub cfg: &'a Cfg,
    pub liveness: &'a Liveness,
    pub entering: &'a Table<BlockId, Vec<Content>>,
    pub counts: &'a Table<BlockId, u64>,
    pub clobbers: &'a dyn Fn(Call) -> RegisterSet,
}

#[derive(Clone, Default)]
struct Stay {
    points: Range<usize>,
    /// What it costs not to be kept, because it ends in a read.
    load: f64,
    /// What it costs not to be dirty, because it starts with a new content.
    store: f64,
    /// It may be dirty though it is not kept; see [`opening_tests`].
    may_defer_store: bool,
}

/// A content's passage from one stay to the next, across a read or along an edge.
#[derive(Clone, Copy)]
struct Link {
    from: StayId,
    to: StayId,
    /// What a load or a store costs here.
    price: f64,
    /// The content is in a register at a read in any case, so the next stay needs no load of its own.
    is_read: bool,
}

/// Also says which points have all the registers on offer, none being taken by a call. `None` if the code passes
/// arguments in a way that the model does not know.
pub fn build(code: &Code, class: Class, registers: RegisterSet) -> Option<(Network, Vec<bool>)> {
    let mut builder = Builder {
        code,
        class,
        registers,
        points: Vec::new(),
        is_plain: Vec::new(),
        stays: Table::new(),
        links: Vec::new(),
        open: FxHashMap::default(),
        waiting: FxHashSet::default(),
    };
    let (count, is_test) = (code.function.blocks.len(), opening_tests(code));
    let (mut entering, mut leaving) = (Table::filled(Vec::new(), count), Vec::new());
    for &block in code.cfg.reverse_postorder().iter().filter(|&&block| code.counts[block] > 0) {
        entering[block] = builder.enter(block);
        let contents = builder.walk(block)?;
        for &stay in builder.open.values() {
            builder.stays[stay].points.end = builder.points.len();
            builder.stays[stay].may_defer_store = is_test[block];
        }
        for &successor in code.cfg.successors(block) {
            let stays = code.liveness.live_in(successor).iter().map(|&name| builder.stay_of(contents.of(name)));
            leaving.push((block, successor, stays.collect::<Vec<_>>()));
        }
    }
    let mut arrivals = Table::filled(0, count);
    leaving.iter().for_each(|&(from, to, _)| arrivals[to] += edge_count(code, from, to));
    for (from, to, stays) in leaving {
        // If a block was entered more often than it was finished, a store in it is cheaper than one on every edge.
        let share =
            u128::from(edge_count(code, from, to)) * u128::from(code.counts[to]) / u128::from(arrivals[to].max(1));
        let pairs = stays.into_iter().zip(&entering[to]).filter_map(|(from, &to)| from.zip(to));
        builder.join(pairs.collect(), share.min(edge_count(code, from, to).into()) as f64);
    }
    let demands = builder.demands();
    Some((Network::new(&builder.points, demands), builder.is_plain))
}

/// No edge is critical, so each edge runs as often as the block at one of its ends.
fn edge_count(code: &Code, from: BlockId, to: BlockId) -> u64 {
    code.counts[if code.cfg.successors(from).len() == 1 { from } else { to }]
}

/// The tests that a function starts with, before any call. After allocation, shrink-wrapping may sink a store from one
/// of them to the side that needs it, though the value then waits in a register that the allocator did not count on.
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
    /// Two for each instruction: where it reads, and where it writes.
    points: Vec<Point>,
    is_plain: Vec<bool>,
    stays: Table<StayId, Stay>,
    links: Vec<Link>,
    /// The current stay of each computed content of the block.
    open: FxHashMap<usize, StayId>,
    /// The arguments and results that are still in the registers outside the palette in which they arrived.
    waiting: FxHashSet<usize>,
}

impl Builder<'_> {
    fn is_ours(&self, name: Register) -> bool {
        self.code.function.class(name) == self.class && !self.code.function.reserved.contains(name)
    }

    fn is_outside(&self, name: Register) -> bool {
        name.is_physical() && self.is_ours(name) && !self.registers.contains(name)
    }

    fn stay_of(&self, content: Content) -> Option<StayId> {
        if let Content::Computed(number) = content { self.open.get(&number).copied() } else { None }
    }

    fn begin(&mut self, number: usize, first: usize, store: f64) -> StayId {
        let stay = self.stays.push(Stay { points: first..first, store, ..Stay::default() });
        self.open.insert(number, stay);
        stay
    }

    /// Gives the first stay of each value that is live into the block.
    fn enter(&mut self, block: BlockId) -> Vec<Option<StayId>> {
        self.open.clear();
        self.waiting.clear();
        let live = self.code.liveness.live_in(block).iter().zip(&self.code.entering[block]);
        let stays = live.map(|(&name, &content)| match content {
            Content::Computed(number) if self.is_ours(name) => {
                self.stay_of(content).or_else(|| Some(self.begin(number, self.points.len(), 0.0)))
            }
            _ => None,
        });
        stays.collect()
    }

    /// Gives the contents at the end of the block.
    fn walk(&mut self, block: BlockId) -> Option<Contents> {
        let Code { function, liveness, entering, counts, .. } = *self.code;
        let mut contents = Contents::new(liveness.live_in(block), &entering[block]);
        for instruction in &function.blocks[block].instructions {
            match is_move(function, instruction) {
                true => self.pass_move(instruction, &mut contents, counts[block] as f64)?,
                false => self.pass_work(instruction, &mut contents, counts[block] as f64),
            }
        }
        Some(contents)
    }

    fn pass_move(&mut self, instruction: &Instruction, contents: &mut Contents, weight: f64) -> Option<()> {
        if let Some((to, from)) = instruction.as_copy() {
            if let (true, Content::Computed(number)) = (self.is_outside(from), contents.of(from)) {
                self.waiting.take(&number)?;
                self.begin(number, self.points.len(), weight);
            }
            if self.is_outside(to) {
                self.read(contents.of(from), weight);
            }
        }
        contents.step(self.code.function, instruction);
        self.points.extend([Point { room: UNLIMITED, weight }; 2]);
        self.is_plain.extend([false; 2]);
        Some(())
    }

    fn pass_work(&mut self, instruction: &Instruction, contents: &mut Contents, weight: f64) {
        let mut operands = Vec::new();
        for name in instruction.uses() {
            if self.is_ours(name) && !self.is_outside(name) && !operands.contains(&contents.of(name)) {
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
                Content::Computed(number) if self.is_outside(name) => _ = self.waiting.insert(number),
                Content::Computed(number) if self.is_ours(name) => {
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

    /// The next instruction needs the content in a register.
    fn read(&mut self, content: Content, weight: f64) {
        let (Some(from), Content::Computed(number)) = (self.stay_of(content), content) else { return };
        (self.stays[from].points.end, self.stays[from].load) = (self.points.len(), weight);
        let to = self.begin(number, self.points.len() + 1, 0.0);
        self.links.push(Link { from, to, price: weight, is_read: true });
    }

    /// Links the stays that leave along an edge to those that they become. One content may become several, which a
    /// single load serves, so it first passes through a stay of no length.
    fn join(&mut self, mut pairs: Vec<(StayId, StayId)>, price: f64) {
        pairs.sort();
        pairs.dedup();
        for heirs in pairs.chunk_by(|first, second| first.0 == second.0).filter(|_| price > 0.0) {
            let from = heirs[0].0;
            let to = if heirs.len() == 1 { heirs[0].1 } else { self.stays.push(Stay::default()) };
            self.links.push(Link { from, to, price, is_read: false });
            let onwards = heirs.iter().filter(|_| heirs.len() > 1);
            self.links.extend(onwards.map(|heir| Link { from: to, to: heir.1, price: f64::INFINITY, is_read: false }));
        }
    }

    /// The stays from which a read can be reached. Nothing is asked of the others.
    fn needed(&self) -> Table<StayId, bool> {
        let earlier =
            Lists::group(self.stays.len(), &Vec::from_iter(self.links.iter().map(|link| (link.to, link.from))));
        let mut is_needed = Table::filled(false, self.stays.len());
        let mut work: Vec<_> = self.stays.ids().filter(|&id| self.stays[id].load > 0.0).collect();
        while let Some(id) = work.pop() {
            if !std::mem::replace(&mut is_needed[id], true) {
                work.extend(earlier.of(id));
            }
        }
        is_needed
    }

    /// One demand for each set of stays that links connect.
    fn demands(&self) -> Vec<Demand> {
        let (count, is_needed) = (self.stays.len(), self.needed());
        let links = self.links.iter().filter(|link| is_needed[link.to]);
        let mut webs = Partition::new(count);
        links.clone().for_each(|link| webs.join(link.from, link.to));
        let needed = self.stays.ids().filter(|&id| is_needed[id]);
        let members = Lists::group(count, &Vec::from_iter(needed.map(|id| (webs.find(id), id))));
        let links = Lists::group(count, &Vec::from_iter(links.map(|&link| (webs.find(link.to), link))));
        let webs = self.stays.ids().filter(|&web| !members.of(web).is_empty());
        webs.map(|web| self.demand(members.of(web), links.of(web))).collect()
    }

    fn demand(&self, members: &[StayId], links: &[Link]) -> Demand {
        let kept = |id: StayId| members.binary_search(&id).expect("a link stays within its web");
        let dirty = |id: StayId| members.len() + kept(id);
        let mut cut = Cut::new(vec![true; 2 * members.len()]);
        for &id in members {
            let stay = &self.stays[id];
            cut.charge(kept(id), false, stay.load);
            cut.charge(dirty(id), false, stay.store);
            if !stay.may_defer_store {
                cut.charge_pair(kept(id), dirty(id), f64::INFINITY);
            }
        }
        for &Link { from, to, price, is_read } in links {
            cut.charge_pair(dirty(to), dirty(from), price);
            if !is_read {
                cut.charge_pair(kept(from), kept(to), price);
            }
            if self.stays[from].may_defer_store && !self.stays[to].may_defer_store {
                cut.charge_pair(kept(from), dirty(to), f64::INFINITY);
            }
        }
        Demand { cut, spans: members.iter().map(|&id| self.stays[id].points.clone()).collect() }
    }
}
