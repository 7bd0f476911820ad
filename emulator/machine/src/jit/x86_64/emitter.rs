//! Translates a region in one pass: its blocks in order, then what is rarely run, then its constants.

use dynasmrt::{DynamicLabel, DynasmApi};
use rustc_hash::FxHashMap;

use super::checks::{Known, Watched};
use super::float::FloatCopies;
use super::operands::{Comparison, Flags};
use super::{Assembler, Routines};
use crate::Guest;
use crate::blocks::{Graph, Shape, Version};
use crate::cpu::ZERO;
use crate::jit::alignment::{self, Alignments};
use crate::jit::bursts::skipped_accesses;
use crate::jit::code::{Entry, Progress, Recovery, Site, Summary, Tables};
use crate::jit::frames::FrameLayout;
use crate::jit::pins::Pins;
use crate::jit::region::Region;
use crate::jit::registers::{RegisterMap, choose_maps};
use crate::jit::simplify::{Usage, simplify};
use crate::semantics::MicroOp;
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
    /// The offset in the cache at which the code will lie. It starts with what a call enters.
    pub offset: usize,
}

/// The start of a node's code, and what that expects.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub label: DynamicLabel,
    pub map: RegisterMap,
    pub alignments: Alignments,
    /// What is owed on arrival. The first edge that leads here decides it.
    pub owed: Option<Cost>,
    /// The most used of the nodes that lead forward to it.
    pub parent: Option<usize>,
    pub heads_loop: bool,
}

/// What is to be emitted for the instructions of a node.
pub(super) struct Plan {
    pub ops: Vec<MicroOp>,
    pub usage: Vec<Usage>,
    pub skipped_accesses: Vec<bool>,
    /// This is empty without the shadow checks.
    pub watched: Vec<Watched>,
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
    pub known: Known,
}

type Aside<'a> = Box<dyn FnOnce(&mut Emitter<'a>) + 'a>;

pub(super) struct Emitter<'a> {
    pub code: Assembler,
    pub job: Job<'a>,
    pub tables: &'a mut Tables,
    pub frame: FrameLayout,
    /// The slots that the region's own instructions write.
    pub writes: u64,
    pub landings: Vec<Landing>,
    pub plans: Vec<Plan>,
    pub at: Cursor,
    pub flags: Option<Flags>,
    pub comparisons: Vec<Comparison>,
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
    (0..job.region.nodes.len()).for_each(|node| emitter.block(node));
    emitter.finish()
}

impl<'a> Emitter<'a> {
    fn new(job: Job<'a>, tables: &'a mut Tables) -> Self {
        let Job { region, graph, guest, routines, .. } = job;
        let mut code = Assembler::new(0);
        code.reserve_ops(32 * region.instructions);
        let maps = choose_maps(region, graph, routines.common_map);
        let alignments = alignment::analyse(region, graph, &guest.calls);
        let landings = maps.into_iter().zip(region.predecessors()).enumerate().map(|(node, (map, predecessors))| {
            let forward = predecessors.iter().filter(|&&(from, _)| from < node);
            let parent = forward.max_by_key(|(_, runs)| runs).map(|&(from, _)| from);
            let heads_loop = predecessors.iter().any(|&(from, _)| from >= node);
            Landing {
                label: code.new_dynamic_label(),
                map,
                alignments: alignments[node],
                owed: None,
                parent,
                heads_loop,
            }
        });
        let landings = landings.collect();

        let (root, conventions) = (region.nodes[0].version, &guest.calls.conventions);
        let shape = |version: u32| &graph.versions[version as usize].shape;
        let restored_by = |callee: u32| conventions.rules(conventions.of_function(shape(callee).address)).saved;
        let writes = region.nodes.iter().fold(0, |all, node| all | shape(node.version).writes);
        let callees = region.nodes.iter().flat_map(|node| &node.callees);
        let unrestored = u64::from(guest.calls.unrestored());
        let all_writes = callees.fold(writes, |all, &callee| all | !restored_by(callee) | unrestored);
        let frame = FrameLayout { saved: all_writes & restored_by(root), has_excuses: unrestored != 0 };
        let recovery = Recovery {
            region: tables.regions.len() as u32,
            version: root,
            map: routines.common_map,
            owed: Cost::default(),
            unnoted: Default::default(),
            is_shown: false,
        };
        let plan = |shape: &Shape| {
            let watch = |shadow| graph.instructions[shape.ops()].iter().map(move |&it| Watched::new(shadow, it));
            let watched: Vec<_> = job.shadow.into_iter().flat_map(watch).collect();
            let (ops, usage) = simplify(graph, shape, |index| watched.get(index).is_some_and(Watched::has_code));
            Plan { ops, usage, watched, skipped_accesses: skipped_accesses(graph, shape, job.meter) }
        };
        tables.regions.push(Summary { root, frame, writes: all_writes });
        tables.entries.resize(graph.versions.len(), None);
        Self {
            code,
            job,
            tables,
            frame,
            writes,
            landings,
            plans: region.nodes.iter().map(|node| plan(shape(node.version))).collect(),
            at: Cursor { node: 0, restart: 0, recovery, unfilled: None, known: Known::default() },
            flags: None,
            comparisons: Vec::new(),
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
            self.comparisons.clear();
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

    pub fn version(&self) -> &'a Version {
        &self.job.graph.versions[self.at.recovery.version as usize]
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
