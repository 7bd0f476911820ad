//! Translates a region in one pass: its blocks in order, then what is rarely run, then its constants.

use std::collections::VecDeque;

use dynasmrt::{DynamicLabel, DynasmApi};
use rustc_hash::FxHashMap;

use super::allocation::{place_of, scratch_of};
use super::checks::{Known, Watched};
use super::float::FloatCopies;
use super::operands::Flags;
use super::{Assembler, ECX, EDX, Host, MAPPED, PERMANENT, Routines};
use crate::Guest;
use crate::blocks::{End, Graph, Shape, Version};
use crate::calls::Role;
use crate::cpu::{GP, SP, Slot, ZERO};
use crate::jit::alignment::{self, Alignments};
use crate::jit::bursts::skipped_accesses;
use crate::jit::code::{Entry, Progress, Recovery, Site, Summary, Tables};
use crate::jit::deferred::Deferred;
use crate::jit::frames::FrameLayout;
use crate::jit::pins::Pins;
use crate::jit::region::{Region, Way};
use crate::jit::registers::{Assignment, Demand, assign};
use crate::jit::usage::{self, Slots, Usage, bit};
use crate::semantics::{Kind, MicroOp};
use crate::shadow::Shadow;
use crate::timing::{Cost, Meter};

#[derive(Clone, Copy)]
pub(in crate::jit) struct Job<'a> {
    pub region: &'a Region,
    pub guest: &'a Guest<'a>,
    pub graph: &'a Graph<'a>,
    pub meter: &'a Meter,
    pub routines: &'a Routines,
    pub pins: &'a Pins,
    /// This is present if the code is to do the shadow checks.
    pub shadow: Option<&'a Shadow<'a>>,
    /// The value of `$gp`, if no translated code changes it.
    pub global_pointer: Option<u32>,
    /// The offset in the cache at which the code will lie. It starts with what a call enters.
    pub offset: usize,
}

/// The start of a node's code, and what that expects.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub label: DynamicLabel,
    /// The assignment of the node's loop.
    pub usual: Assignment,
    /// The registers and the deferred operations on arrival. If only one edge leads here, that edge decides them.
    pub holdings: Option<(Assignment, Deferred)>,
    pub alignments: Alignments,
    /// What is owed on arrival. The first edge that leads here decides it.
    pub owed: Option<Cost>,
    /// The most used of the nodes that lead forward to it.
    pub parent: Option<usize>,
    pub heads_loop: bool,
    /// Its code comes after that of all the other nodes, since it is cold or has been merged into another's.
    pub is_postponed: bool,
}

/// What is to be emitted for the instructions of a node.
#[derive(Default)]
pub(super) struct Plan {
    pub ops: Vec<MicroOp>,
    pub usage: Vec<Usage>,
    /// The slots whose values at the start nothing can see, unless the code is left right there.
    pub dead: Slots,
    pub skipped_accesses: Vec<bool>,
    /// This is empty without the shadow checks.
    pub watched: Vec<Watched>,
}

impl Plan {
    fn new(shape: &Shape, Job { graph, shadow, meter, global_pointer, .. }: Job) -> Self {
        let watch = |shadow| graph.instructions[shape.ops()].iter().map(move |&it| Watched::new(shadow, it));
        let watched: Vec<_> = shadow.into_iter().flat_map(watch).collect();
        let (mut ops, mut usage) = usage::analyse(graph, shape);
        // A constant needs no host register.
        usage.iter_mut().filter(|_| global_pointer.is_some()).for_each(|usage| usage.reads &= !bit(GP));
        let dead =
            usage::drop_dead_results(&mut ops, &mut usage, &|index| watched.get(index).is_some_and(Watched::has_code));
        Self { ops, usage, dead, watched, skipped_accesses: skipped_accesses(graph, shape, meter) }
    }

    fn demand(&self, shape: &Shape) -> Demand<'_> {
        let has_frame = matches!(shape.end, End::Call | End::Register(Role::Call | Role::Return));
        let moves_stack = self.usage.iter().any(|usage| usage.writes & bit(SP) != 0);
        let needs_stack_pointer = has_frame || moves_stack || self.ops.iter().any(|op| op.kind == Kind::PushLink);
        let for_jump = if matches!(shape.end, End::Register(_)) { place_of(EDX) } else { 0 };
        let borrowed = self.ops.iter().fold(for_jump, |all, op| all | scratch_of(op.plain()));
        Demand { usage: &self.usage, fixed: needs_stack_pointer.into(), borrowed }
    }
}

/// Where in the guest's code the emitter is.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub node: usize,
    /// The instruction that the scoreboard is to redo if this one cannot complete.
    pub restart: u16,
    pub recovery: Recovery,
    /// The place in the map of a host register that does not yet hold the value of its slot.
    pub unfilled: Option<usize>,
    /// An operand that has just lost its host register to a result, and can be read there once more.
    pub lingering: Option<(Slot, Host)>,
    /// The slots whose places in the context may be out of date, if they are in host registers.
    pub dirty: Slots,
    /// A bit for each place in the map whose register is in use as scratch.
    pub reserved: u16,
    /// The deferred comparison that the block's branch is about to decide, or `ZERO`.
    pub deciding: Slot,
    /// The host's flags hold the branch's decision, and the delay slot must keep them.
    pub holds_flags: bool,
    /// The number of branches that the node's code has converted, and whether the last of them took in the delay slot.
    pub conversions: u8,
    pub is_slot_done: bool,
    pub known: Known,
}

type Aside<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

pub(super) struct Emitter<'a> {
    pub code: Assembler,
    pub job: Job<'a>,
    pub tables: &'a mut Tables,
    pub frame: FrameLayout,
    /// A bit for each place in the map whose register may hold a slot.
    pub usable: u16,
    pub landings: Vec<Landing>,
    /// The nodes that have no code yet, in reverse order. The second list has those that were passed over.
    waiting: Vec<usize>,
    postponed: VecDeque<usize>,
    /// There is a plan for each node, and then one for each pair of merged arms.
    pub plans: Vec<Plan>,
    pub at: Cursor,
    pub flags: Option<Flags>,
    /// The operations in this block that have been materialised, and still define their results.
    pub definitions: Vec<MicroOp>,
    /// The plan that is being followed, and the place of the next operation in it.
    pub lookahead: (usize, usize),
    pub alignments: Alignments,
    pub copies: FloatCopies,
    /// The most instructions that are owed at the end of a block that tests the budget.
    pub max_owed: i32,
    asides: Vec<(DynamicLabel, Cursor, Aside<'a>)>,
    /// The labels that only leave the code, each with the index of its recovery and its progress.
    departures: Vec<(DynamicLabel, u32, Progress)>,
    constants: FxHashMap<[u32; 4], DynamicLabel>,
}

/// Returns the code of a region, and adds to the tables.
pub(in crate::jit) fn translate<'a>(job: Job<'a>, tables: &'a mut Tables) -> Vec<u8> {
    let mut emitter = Emitter::new(job, tables);
    emitter.prologue();
    while let Some(node) = emitter.take_node() {
        emitter.block(node);
    }
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn new(job: Job<'a>, tables: &'a mut Tables) -> Self {
        let Job { region, graph, guest, routines, .. } = job;
        let mut code = Assembler::new(0);
        code.reserve_ops(32 * region.instructions);
        let shape = |version: u32| &graph.versions[version as usize].shape;
        let plans: Vec<_> = region.nodes.iter().map(|node| Plan::new(shape(node.version), job)).collect();
        let has_spare_scratch = job.shadow.is_none() && !job.meter.can_freeze();
        let usable =
            (1 << if has_spare_scratch { MAPPED.len() } else { PERMANENT[usize::from(job.shadow.is_some())] }) - 1;
        let demands = region.nodes.iter().zip(&plans).map(|(node, plan)| {
            let mut demand = plan.demand(shape(node.version));
            // One register always floats, and the shadow checks expect `$sp` in its place.
            demand.fixed |= !usable | place_of(ECX) | u16::from(job.shadow.is_some());
            demand
        });
        let usual = assign(region, graph, &demands.collect::<Vec<_>>(), routines.common);
        let alignments = alignment::analyse(region, graph, &guest.calls, job.global_pointer);
        let landings = region.predecessors().into_iter().enumerate().map(|(node, predecessors)| {
            let inherits = matches!(predecessors[..], [(from, _)] if from < node && usual[from] == usual[node] && {
                region.nodes[from].edges.iter().all(|edge| matches!(edge.way, Way::Branch(_)))
            });
            let forward = predecessors.iter().filter(|&&(from, _)| from < node);
            let parent = forward.max_by_key(|(_, runs)| runs).map(|&(from, _)| from);
            let heads_loop = predecessors.iter().any(|&(from, _)| from >= node);
            Landing {
                label: code.new_dynamic_label(),
                usual: usual[node],
                holdings: (!inherits).then_some((usual[node], Deferred::default())),
                alignments: alignments[node],
                owed: None,
                parent,
                heads_loop,
                is_postponed: region.nodes[node].is_cold,
            }
        });
        let landings = landings.collect();

        let (root, conventions) = (region.nodes[0].version, &guest.calls.conventions);
        let restored_by = |callee: u32| conventions.rules(conventions.of_function(shape(callee).address)).saved;
        let writes = region.nodes.iter().fold(0, |all, node| all | shape(node.version).writes);
        let callees = region.nodes.iter().flat_map(|node| &node.callees);
        let unrestored = u64::from(guest.calls.unrestored());
        let all_writes = callees.fold(writes, |all, &callee| all | !restored_by(callee) | unrestored);
        let frame = FrameLayout { saved: all_writes & restored_by(root), has_excuses: unrestored != 0 };
        let recovery = Recovery {
            region: tables.regions.len() as u32,
            version: root,
            map: routines.common.map,
            deferred: Deferred::default(),
            owed: Cost::default(),
            twin: None,
            unnoted: Default::default(),
            is_shown: false,
        };
        tables.regions.push(Summary { root, frame, writes: all_writes });
        tables.entries.resize(graph.versions.len(), None);
        Self {
            code,
            job,
            tables,
            frame,
            usable,
            landings,
            waiting: (0..region.nodes.len()).rev().collect(),
            postponed: VecDeque::new(),
            plans,
            at: Cursor {
                node: 0,
                restart: 0,
                recovery,
                unfilled: None,
                lingering: None,
                dirty: routines.common.dirty,
                reserved: 0,
                deciding: ZERO,
                holds_flags: false,
                conversions: 0,
                is_slot_done: false,
                known: Known::default(),
            },
            flags: None,
            definitions: Vec::new(),
            lookahead: (0, 0),
            alignments: Alignments::default(),
            copies: FloatCopies::default(),
            max_owed: 0,
            asides: Vec::new(),
            departures: Vec::new(),
            constants: FxHashMap::default(),
        }
    }

    fn finish(mut self) -> Vec<u8> {
        while let Some((label, at, aside)) = self.asides.pop() {
            (self.at, self.flags) = (at, None);
            self.definitions.clear();
            asm!(self; =>label);
            aside(&mut self);
        }
        for (label, recovery, progress) in std::mem::take(&mut self.departures) {
            self.tables.sites.push(Site { offset: self.offset(), recovery, progress });
            asm!(self; =>label);
            self.call_routine(self.job.routines.leave);
        }
        self.code.align(16, 0xcc);
        for (words, label) in std::mem::take(&mut self.constants) {
            asm!(self; =>label);
            words.into_iter().for_each(|word| self.code.push_u32(word));
        }
        let overrun = self.max_owed as u32 + self.job.region.longest_path(self.job.graph);
        self.tables.overrun = self.tables.overrun.max(overrun);
        self.code.finalize().expect("every label is defined")
    }

    /// Returns the node whose code will follow the present one's.
    pub fn next_node(&mut self) -> Option<usize> {
        while let Some(node) = self.waiting.pop_if(|node| self.landings[*node].is_postponed) {
            self.postponed.push_back(node);
        }
        self.waiting.last().or(self.postponed.front()).copied()
    }

    fn take_node(&mut self) -> Option<usize> {
        self.next_node()?;
        self.waiting.pop().or_else(|| self.postponed.pop_front())
    }

    pub fn version(&self) -> &'a Version {
        &self.job.graph.versions[self.at.recovery.version as usize]
    }

    /// Returns the usage of the next operation and of the rest of its block.
    pub fn ahead(&self) -> &[Usage] {
        &self.plans[self.lookahead.0].usage[self.lookahead.1..]
    }

    /// Returns whether instructions get no code but their own: no caches, predictor, profile or shadow checks.
    pub fn is_bare(&self) -> bool {
        self.job.shadow.is_none() && !self.job.meter.can_freeze() && self.job.meter.by_address.is_none()
    }

    pub fn offset(&self) -> u32 {
        (self.job.offset + self.code.offset().0) as u32
    }

    pub fn label(&mut self) -> DynamicLabel {
        self.code.new_dynamic_label()
    }

    pub fn call_routine(&mut self, offset: usize) {
        const CALL_BYTES: i32 = 5;
        let distance = offset as i32 - self.offset() as i32 - CALL_BYTES;
        asm!(self; call DWORD distance);
    }

    /// Returns the label of sixteen bytes that lie after the code.
    pub fn constant(&mut self, words: [u32; 4]) -> DynamicLabel {
        *self.constants.entry(words).or_insert_with(|| self.code.new_dynamic_label())
    }

    /// Returns a label for code that is emitted out of the way, with the cursor as it is now.
    pub fn aside(&mut self, emit: impl FnOnce(&mut Self) + 'a) -> DynamicLabel {
        let label = self.label();
        self.asides.push((label, self.at, Box::new(emit)));
        label
    }

    /// Returns labels for an aside that comes back, and for the place to which it does.
    pub fn detour(&mut self, emit: impl FnOnce(&mut Self) + 'a) -> (DynamicLabel, DynamicLabel) {
        let back = self.label();
        let there = self.aside(move |emitter| {
            emit(emitter);
            asm!(emitter; jmp =>back);
        });
        (there, back)
    }

    fn intern_recovery(&mut self) -> u32 {
        let mut recovery = self.at.recovery;
        self.at.unfilled.into_iter().for_each(|index| recovery.map[index] = ZERO);
        self.tables.intern(recovery)
    }

    /// Notes that Rust may enter the cursor's version here.
    pub fn mark_entry(&mut self) {
        let entry = Entry {
            offset: self.offset(),
            recovery: self.tables.intern(self.at.recovery),
            alignments: self.alignments,
        };
        self.tables.entries[self.at.recovery.version as usize] = Some(entry);
    }

    /// Notes that the code which follows may call the routine that leaves, or fault.
    pub fn mark_site(&mut self, progress: Progress) {
        let site = Site { offset: self.offset(), recovery: self.intern_recovery(), progress };
        self.tables.sites.push(site);
    }

    pub fn leave(&mut self, progress: Progress) {
        self.mark_site(progress);
        self.call_routine(self.job.routines.leave);
    }

    /// Returns a label that leaves.
    pub fn departure(&mut self, progress: Progress) -> DynamicLabel {
        let recovery = self.intern_recovery();
        match self.departures.last() {
            Some(&(label, same_recovery, same_progress)) if (same_recovery, same_progress) == (recovery, progress) => {
                label
            }
            _ => {
                let label = self.label();
                self.departures.push((label, recovery, progress));
                label
            }
        }
    }

    /// Returns a label that leaves the instruction to the scoreboard. Nothing may have changed that a second try would
    /// notice.
    pub fn give_up(&mut self) -> DynamicLabel {
        self.departure(Progress::Inside(self.at.restart))
    }
}
