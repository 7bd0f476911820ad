//! The graph of decoded blocks, which the interpreter runs and the translator compiles.
//!
//! What a block costs depends only on what is still in flight when it starts. So a block has one *version* for each
//! such state. The scoreboard runs once over a version, and leaves a constant cost and a next state on each of its two
//! exits; an exit is linked to the next version when it is first taken.

use std::ops::Range;
use std::sync::Arc;

use mipskit_assembler::Image;
use mipskit_isa::{CpuModel, Flow, Instruction, Op};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::calls::Role;
use crate::calls::unusual::UnusualJumps;
use crate::memory::{Memory, PAGE_BYTES};
use crate::semantics::{IsaVariant, Kind, MicroOp, test, written_by};
use crate::timing::{Cost, Counts, Pending, Scoreboard};

pub(crate) type VersionId = u32;
pub(crate) type StateId = u32;

pub(crate) const UNLINKED: VersionId = u32::MAX;
/// The state in which nothing is in flight.
pub(crate) const IDLE: StateId = 0;

const MAX_BLOCK_INSTRUCTIONS: usize = 255;
/// Beyond this many versions, a block is left to the scoreboard when it is entered in a new state.
const MAX_VERSIONS_OF_BLOCK: usize = 128;
/// The graph has room for this many versions, and for two more for each instruction in the program's image, up to the
/// maximum. So a large program fits, while one that generates code cannot exhaust the host. A full graph is dropped.
const BASIC_VERSIONS: usize = 1 << 17;
pub(crate) const MAX_VERSIONS: usize = 1 << 22;
const OPS_PER_VERSION: usize = 8;
const MAX_OPS: usize = 1 << 24;
/// The graph may pass `MAX_OPS` by its last block and that block's delay slot.
#[cfg(translator)]
pub(crate) const MAX_DECODED_OPS: usize = MAX_OPS + MAX_BLOCK_INSTRUCTIONS + 1;
/// This many targets of one indirect jump are remembered.
const MAX_TARGETS: usize = 512;
const RECENT_JUMPS: usize = 1024;
/// A page that has stayed the same for so long has repaid its decoding, and its earlier changes are forgiven.
const SETTLED_INSTRUCTIONS: u64 = 1 << 18;

/// How a block ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum End {
    /// It ends in a branch or jump that does not call, or by running into the next block.
    Branch,
    /// It ends in a direct call, which may be conditional.
    Call,
    Register(Role),
    Syscall,
}

pub(crate) struct Block {
    pub versions: SmallVec<[VersionId; 2]>,
    /// The addresses to which the jump through a register at its end has gone, other than by returning.
    pub targets: Vec<u32>,
    shape: Shape,
}

/// What all versions of a block share. Each has a copy, to keep the interpreter's loop short.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub address: u32,
    pub first_op: u32,
    pub length: u32,
    /// The place of the branch or jump among the instructions, or their number if there is none.
    pub jump_index: u32,
    /// A bit for each slot that the block may change.
    pub writes: u64,
    pub end: End,
}

impl Shape {
    #[inline]
    pub fn ops(&self) -> Range<usize> {
        self.first_op as usize..self.first_op as usize + self.length as usize
    }

    #[inline]
    pub fn address_of(&self, index: u32) -> u32 {
        self.address.wrapping_add(4 * index)
    }

    #[inline]
    pub fn jump(&self) -> u32 {
        self.address_of(self.jump_index)
    }
}

pub(crate) struct Version {
    pub shape: Shape,
    /// When `runs` has reached this, the interpreter offers the version to the translator.
    pub alarm: u64,
    /// The exits for a branch that is not taken, and for one that is.
    pub exits: [Exit; 2],
    pub state: StateId,
    /// A bit for each of the latest runs in the interpreter, which is set if the branch was taken.
    #[cfg(translator)]
    pub history: u64,
}

impl Version {
    #[inline]
    pub fn runs(&self) -> u64 {
        self.exits[0].runs + self.exits[1].runs
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Exit {
    /// The cost of the whole block, when it ends this way.
    pub cost: Cost,
    pub runs: u64,
    pub next: VersionId,
    /// The next address. It means nothing after a jump through a register.
    pub address: u32,
    pub state: StateId,
}

#[derive(Clone, Copy)]
struct RecentJump {
    from: VersionId,
    target: u32,
    to: VersionId,
}

/// Where jumps through a register have lately gone.
pub(crate) struct RecentJumps(Box<[RecentJump; RECENT_JUMPS]>);

impl RecentJumps {
    /// Returns the version that followed `from` the last time it had this target.
    #[inline]
    pub fn find(&self, from: VersionId, target: u32) -> VersionId {
        let recent = &self.0[Self::place(from, target)];
        if (recent.from, recent.target) == (from, target) { recent.to } else { UNLINKED }
    }

    fn note(&mut self, jump: RecentJump) {
        self.0[Self::place(jump.from, jump.target)] = jump;
    }

    #[inline]
    fn place(from: VersionId, target: u32) -> usize {
        (target >> 2 ^ from << 4) as usize % RECENT_JUMPS
    }
}

pub(crate) struct Graph<'a> {
    model: &'a CpuModel,
    isa_variant: IsaVariant,
    /// The jumps that are left to the scoreboard.
    unusual: Arc<UnusualJumps>,
    /// The addresses that no block may hold, since a debugger wants to stop there.
    pub breakpoints: FxHashSet<u32>,
    /// The number of versions that there is room for.
    capacity: usize,
    pub ops: Vec<MicroOp>,
    /// The address of each of `ops`, and the instruction that it was lowered from.
    pub instructions: Vec<(u32, Instruction)>,
    pub blocks: FxHashMap<u32, Block>,
    pub versions: Vec<Version>,
    states: Vec<Pending>,
    state_ids: FxHashMap<Pending, StateId>,
    pub recent_jumps: RecentJumps,
    /// The alarm that new versions get.
    alarm: u64,
    /// Pages that keep changing: how often each has, and the count of instructions before which it is not decoded.
    unsettled: FxHashMap<u32, (u32, u64)>,
    /// The number of times that the graph has been dropped.
    pub generation: u64,
}

impl<'a> Graph<'a> {
    pub fn new(
        image: &Image,
        model: &'a CpuModel,
        isa_variant: IsaVariant,
        unusual: Arc<UnusualJumps>,
        alarm: u64,
    ) -> Self {
        let code = image.segments.iter().filter(|segment| segment.executable);
        let instructions: usize = code.map(|segment| segment.bytes.len() / 4).sum();
        Self::with_capacity((BASIC_VERSIONS + 2 * instructions).min(MAX_VERSIONS), model, isa_variant, unusual, alarm)
    }

    fn with_capacity(
        capacity: usize,
        model: &'a CpuModel,
        isa_variant: IsaVariant,
        unusual: Arc<UnusualJumps>,
        alarm: u64,
    ) -> Self {
        Self {
            model,
            isa_variant,
            unusual,
            breakpoints: FxHashSet::default(),
            capacity,
            ops: Vec::new(),
            instructions: Vec::new(),
            blocks: FxHashMap::default(),
            versions: Vec::new(),
            states: vec![Pending::default()],
            state_ids: [(Pending::default(), IDLE)].into_iter().collect(),
            recent_jumps: RecentJumps(Box::new([RecentJump { from: UNLINKED, target: 0, to: UNLINKED }; _])),
            alarm,
            unsettled: FxHashMap::default(),
            generation: 0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.versions.len().max(self.states.len()) >= self.capacity
            || self.ops.len() >= (OPS_PER_VERSION * self.capacity).min(MAX_OPS)
    }

    /// Drops everything, because it is full or because `changed_pages` held code. Each time a page changes it is left
    /// to the scoreboard for twice as long, so data that shares a page with code causes few of these.
    pub fn clear(&mut self, changed_pages: &[u32], instructions: u64) {
        let mut unsettled = std::mem::take(&mut self.unsettled);
        for &page in changed_pages {
            let (changes, until) = unsettled.entry(page).or_default();
            if instructions > *until + SETTLED_INSTRUCTIONS {
                *changes = 0;
            }
            *until = instructions + (((1 << (*changes).min(16)) - 1) << 8);
            *changes += 1;
        }
        let empty = Self::with_capacity(self.capacity, self.model, self.isa_variant, self.unusual.clone(), self.alarm);
        let breakpoints = std::mem::take(&mut self.breakpoints);
        *self = Self { unsettled, breakpoints, generation: self.generation + 1, ..empty };
    }

    pub fn scoreboard(&self, state: StateId) -> Scoreboard<'a> {
        Scoreboard::new(self.model, &self.states[state as usize])
    }

    pub fn state_of(&mut self, scoreboard: &Scoreboard) -> StateId {
        *self.state_ids.entry(scoreboard.pending()).or_insert_with_key(|pending| {
            self.states.push(pending.clone());
            self.states.len() as StateId - 1
        })
    }

    /// Decodes the block and times the version if they are new. Returns `None` if the scoreboard must run this code.
    /// `now` is the count of instructions.
    pub fn version(&mut self, address: u32, state: StateId, memory: &mut Memory, now: u64) -> Option<VersionId> {
        if let Some(found) = self.existing_version(address, state) {
            return Some(found);
        }
        if self.is_full() {
            return None;
        }
        let shape = match self.blocks.get(&address) {
            Some(block) if block.versions.len() == MAX_VERSIONS_OF_BLOCK => return None,
            Some(block) => block.shape,
            None => self.decode(address, memory, now)?,
        };
        let exits = self.time(&shape, state);
        let id = self.versions.len() as VersionId;
        self.versions.push(Version {
            shape,
            alarm: self.alarm,
            exits,
            state,
            #[cfg(translator)]
            history: 0,
        });
        let block =
            self.blocks.entry(address).or_insert(Block { versions: SmallVec::new(), targets: Vec::new(), shape });
        block.versions.push(id);
        Some(id)
    }

    pub fn existing_version(&self, address: u32, state: StateId) -> Option<VersionId> {
        self.blocks.get(&address)?.versions.iter().copied().find(|&id| self.versions[id as usize].state == state)
    }

    /// Finds the version that follows `from` at `target`, and remembers it.
    #[inline(never)]
    pub fn link(
        &mut self,
        from: VersionId,
        taken: bool,
        target: u32,
        memory: &mut Memory,
        now: u64,
    ) -> Option<VersionId> {
        let to = self.version(target, self.versions[from as usize].exits[usize::from(taken)].state, memory, now)?;
        let version = &mut self.versions[from as usize];
        let End::Register(role) = version.shape.end else {
            version.exits[usize::from(taken)].next = to;
            return Some(to);
        };
        self.recent_jumps.note(RecentJump { from, target, to });
        if role != Role::Return {
            self.note_target(from, target);
        }
        Some(to)
    }

    /// Remembers where the jump through a register at the end of a version has gone.
    pub fn note_target(&mut self, from: VersionId, target: u32) {
        let block = self.blocks.get_mut(&self.versions[from as usize].shape.address).expect("a version has a block");
        if block.targets.len() < MAX_TARGETS
            && let Err(place) = block.targets.binary_search(&target)
        {
            block.targets.insert(place, target);
        }
    }

    /// Adds what all complete runs of blocks have cost.
    pub fn add_to_profile(&self, by_address: &mut FxHashMap<u32, Counts>) {
        for version in &self.versions {
            for (taken, exit) in [false, true].into_iter().zip(&version.exits).filter(|(_, exit)| exit.runs > 0) {
                self.replay(&version.shape, version.state, taken, |address, cost| {
                    by_address.entry(address).or_default().add_times(cost, exit.runs);
                });
            }
        }
    }

    fn decode(&mut self, address: u32, memory: &mut Memory, now: u64) -> Option<Shape> {
        let fetch = |address: u32| {
            let settled = self.unsettled.get(&(address / PAGE_BYTES)).is_none_or(|&(_, until)| now >= until);
            let word = memory.fetch(address).ok().filter(|_| settled && !self.breakpoints.contains(&address))?;
            let instruction = Instruction::decode(word)?;
            Some((address, instruction))
        };
        let first_op = self.ops.len();
        let (mut next, mut end, mut jump_index) = (address, End::Branch, None);
        while self.instructions.len() - first_op < MAX_BLOCK_INSTRUCTIONS
            && let Some(found @ (_, instruction)) = fetch(next)
        {
            if instruction.op.has_delay_slot() {
                let slot = fetch(next.wrapping_add(4)).filter(|_| self.isa_variant.delay_slots);
                let slot = slot.filter(|(_, slot)| !slot.op.has_delay_slot() && slot.op != Op::Syscall);
                if slot.is_some() == self.isa_variant.delay_slots && self.unusual.at(next).is_none() {
                    jump_index = Some((self.instructions.len() - first_op) as u32);
                    self.instructions.extend([found].into_iter().chain(slot));
                    end = match (Role::of(instruction, next, self.isa_variant), instruction.op.flow()) {
                        (role, Flow::JumpRegister) => End::Register(role),
                        (Role::Call, _) => End::Call,
                        _ => End::Branch,
                    };
                }
                break;
            }
            self.instructions.push(found);
            if instruction.op == Op::Syscall {
                end = End::Syscall;
                break;
            }
            next = next.wrapping_add(4);
        }

        let decoded = &self.instructions[first_op..];
        memory.watch(decoded.last()?.0);
        memory.watch(address);
        let mut writes = 0;
        for &(address, instruction) in decoded {
            let op = self.isa_variant.lower(instruction, address);
            writes |= written_by(instruction, op);
            self.ops.push(op);
        }
        let length = decoded.len() as u32;
        Some(Shape {
            address,
            first_op: first_op as u32,
            length,
            jump_index: jump_index.unwrap_or(length),
            writes,
            end,
        })
    }

    fn time(&mut self, shape: &Shape, state: StateId) -> [Exit; 2] {
        let exit = |graph: &mut Self, taken, address| {
            let mut total = Cost::default();
            let scoreboard = graph.replay(shape, state, taken, |_, cost| total = total.plus(cost));
            Exit { cost: total, runs: 0, next: UNLINKED, address, state: graph.state_of(&scoreboard) }
        };
        let not_taken = exit(self, false, shape.address_of(shape.length));
        let Some(&(jump, instruction)) = self.instructions[shape.ops()].get(shape.jump_index as usize) else {
            return [not_taken; 2];
        };
        let address = instruction.target(jump).unwrap_or(0);
        let same_timing = self.isa_variant.delay_slots && !self.annuls(shape);
        [not_taken, if same_timing { Exit { address, ..not_taken } } else { exit(self, true, address) }]
    }

    /// Returns whether the delay slot is skipped when the branch is not taken.
    pub fn annuls(&self, shape: &Shape) -> bool {
        self.jump_of(shape).is_some_and(|op| op.kind == Kind::OtherBranch && op.d & test::LIKELY != 0)
    }

    /// Returns the branch or jump that ends a block.
    pub fn jump_of(&self, shape: &Shape) -> Option<MicroOp> {
        self.ops[shape.ops()].get(shape.jump_index as usize).copied()
    }

    /// Runs the scoreboard over a block, and gives `charge` each cost with the address that is to blame.
    fn replay(&self, shape: &Shape, state: StateId, taken: bool, mut charge: impl FnMut(u32, Cost)) -> Scoreboard<'a> {
        let mut scoreboard = self.scoreboard(state);
        let annulled = !taken && self.annuls(shape);
        for &(address, instruction) in &self.instructions[shape.ops()][..shape.length as usize - usize::from(annulled)]
        {
            charge(address, scoreboard.issue(instruction));
        }
        let bubbles =
            !self.isa_variant.delay_slots && self.jump_of(shape).is_some_and(|jump| scoreboard.bubbles_after(jump));
        if annulled || taken && bubbles {
            charge(shape.jump(), scoreboard.bubble());
        }
        scoreboard
    }
}
