//! The order that a stretch of straight code must keep, as a graph.
//!
//! A load or a store does not depend on a step of its own pointer, such as `addiu $t0, $t0, 4`. If the two change
//! places, its offset makes up for that.

use std::ops::Range;

use mipskit_isa::{CpuModel, Op};
use rustc_hash::FxHashMap;

use super::memory;
use super::pipeline::{Cell, Step, cells};
use crate::mips::code::{Function, Immediate, Instruction, Label, Operation, Register, SlotId};

/// A bit for each node.
pub type Nodes = u128;

/// Longer code is scheduled in parts, which keeps the time linear.
pub const MAX_NODES: usize = Nodes::BITS as usize;

/// An offset and all the steps that it may cross each stay within this, so that their sum fits an instruction.
const MAX_SHIFT: u32 = 10_000;

pub fn members(mut nodes: Nodes) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (nodes != 0).then(|| nodes.trailing_zeros() as usize)?;
        nodes &= nodes - 1;
        Some(lowest)
    })
}

pub struct Node {
    pub instruction: Instruction,
    pub step: Step,
    pub predecessors: Nodes,
    pub successors: Nodes,
    /// The cycles from the node's start until all that depends on it is done.
    pub height: u32,
    /// The nodes whose results this one reads.
    inputs: Nodes,
    /// The amount that the instruction adds to its register, if it is a step that accesses may cross.
    stride: Option<i32>,
    /// An access that may cross steps has this offset from where its base pointed before them.
    floating_offset: Option<i32>,
}

pub struct Graph {
    /// The nodes are in the original order of their instructions.
    pub nodes: Vec<Node>,
}

/// What has happened to one cell so far.
#[derive(Clone, Copy, Default)]
struct History {
    writer: Nodes,
    readers: Nodes,
    clobberers: Nodes,
    /// The latest writer that was not a step, the accesses through it since, and how far and much the steps have moved
    /// it.
    origin: Nodes,
    floating: Nodes,
    shift: i32,
    travel: u32,
}

/// The bytes that an access touches, counted from something that does not change.
struct Extent {
    base: (Register, Nodes),
    anchor: (Option<Label>, Option<SlotId>),
    bytes: Range<i64>,
}

impl Extent {
    fn of(instruction: &Instruction, history: History) -> Option<Self> {
        let (anchor, offset) = match instruction.immediate() {
            Immediate::Number(offset) => ((None, None), offset),
            Immediate::Slot(slot, offset) => ((None, Some(slot)), offset),
            Immediate::Global(at) | Immediate::Low(at) | Immediate::Absolute(at) => ((Some(at.label), None), at.offset),
            _ => return None,
        };
        let op = instruction.op();
        let start = i64::from(offset) + i64::from(history.shift) - if matches!(op, Op::Lwl | Op::Swl) { 3 } else { 0 };
        let base = (instruction.sources()[instruction.base_position()], history.origin);
        Some(Self { base, anchor, bytes: start..start + i64::from(op.memory_bytes()) })
    }

    fn is_apart(&self, other: &Self) -> bool {
        let do_not_meet = self.bytes.end <= other.bytes.start || other.bytes.end <= self.bytes.start;
        self.base == other.base && self.anchor == other.anchor && do_not_meet
    }
}

/// Returns the base and the offset of a load or a store whose offset may be changed.
pub fn floating_base(instruction: &Instruction) -> Option<(Register, i32)> {
    let (Operation::Load(_, Immediate::Number(offset), _) | Operation::Store(_, Immediate::Number(offset), _)) =
        instruction.operation
    else {
        return None;
    };
    let base = instruction.sources()[instruction.base_position()];
    let mentions =
        instruction.destination.iter().chain(instruction.sources()).filter(|&&register| register == base).count();
    (mentions == 1 && offset.unsigned_abs() < MAX_SHIFT).then_some((base, offset))
}

/// Returns what the instruction adds to a register, if that is all it does.
pub fn stride_of(instruction: &Instruction) -> Option<i32> {
    match (instruction.operation, instruction.destination, instruction.sources()) {
        (Operation::Compute(Op::Addiu, Immediate::Number(stride)), Some(to), &[from])
            if to == from && to != Register::SP =>
        {
            Some(stride)
        }
        _ => None,
    }
}

impl Graph {
    /// Writing a register also waits for the readers of its `mates`.
    pub fn of(
        code: &[Instruction],
        function: &Function,
        cpu: &CpuModel,
        mates: impl Fn(Register) -> [Option<Register>; 2],
    ) -> Self {
        let mut nodes: Vec<Node> = Vec::with_capacity(code.len());
        let mut histories: FxHashMap<Cell, History> =
            FxHashMap::with_capacity_and_hasher(2 * code.len(), Default::default());
        let mut ordered: Vec<(usize, Option<Extent>)> = Vec::new();
        for (index, &instruction) in code.iter().enumerate() {
            let step = Step::of(&instruction, cpu);
            let mut node = Node {
                instruction,
                step,
                predecessors: 0,
                successors: 0,
                height: 0,
                inputs: 0,
                stride: None,
                floating_offset: None,
            };
            if memory::is_ordered(&instruction) {
                let base = instruction.memory().map(|_| instruction.sources()[instruction.base_position()]);
                let extent =
                    base.and_then(|base| Extent::of(&instruction, histories.get(&base).copied().unwrap_or_default()));
                for (earlier, other) in &ordered {
                    let is_apart = extent.as_ref().zip(other.as_ref()).is_some_and(|(one, other)| one.is_apart(other));
                    node.predecessors |=
                        Nodes::from(memory::must_precede(function, &code[*earlier], &instruction, is_apart)) << earlier;
                }
                ordered.push((index, extent));
            }
            for mate in instruction.destination.into_iter().flat_map(&mates).flatten() {
                node.predecessors |= histories.get(&mate).map_or(0, |history| history.readers | history.floating);
            }
            node.follow_cells(1 << index, &mut histories);
            members(node.predecessors).for_each(|earlier| nodes[earlier].successors |= 1 << index);
            nodes.push(node);
        }
        for index in (0..nodes.len()).rev() {
            let latency = nodes[index].step.latency;
            let through =
                |later: usize| nodes[later].height + if nodes[later].inputs >> index & 1 != 0 { latency } else { 1 };
            nodes[index].height = members(nodes[index].successors).map(through).fold(latency, u32::max);
        }
        Self { nodes }
    }

    pub fn all(&self) -> Nodes {
        Nodes::MAX.unbounded_shr(Nodes::BITS - self.nodes.len() as u32)
    }

    pub fn steps<'a>(&'a self, order: &'a [usize]) -> impl Iterator<Item = &'a Step> {
        order.iter().map(|&node| &self.nodes[node].step)
    }

    /// Returns the instructions in a new order, with their offsets put right.
    pub fn arrange(&self, order: &[usize]) -> Vec<Instruction> {
        let mut shifts: FxHashMap<Register, i32> = FxHashMap::default();
        let place = |&index: &usize| {
            let Node { mut instruction, stride, floating_offset, .. } = self.nodes[index];
            if let Some(offset) = floating_offset {
                let shift = shifts.get(&instruction.sources()[instruction.base_position()]);
                instruction.set_immediate(Immediate::Number(offset - shift.unwrap_or(&0)));
            }
            match (instruction.destination, stride) {
                (Some(pointer), Some(stride)) => *shifts.entry(pointer).or_default() += stride,
                (Some(result), None) => _ = shifts.remove(&result),
                _ => {}
            }
            instruction
        };
        order.iter().map(place).collect()
    }
}

impl Node {
    fn follow_cells(&mut self, this: Nodes, histories: &mut FxHashMap<Cell, History>) {
        let floating = floating_base(&self.instruction);
        for &cell in &self.step.reads {
            let history = histories.entry(cell).or_default();
            if let Some((_, offset)) = floating.filter(|&(base, _)| base == cell) {
                self.inputs |= history.origin;
                self.floating_offset = Some(offset + history.shift);
                history.floating |= this;
            } else {
                self.inputs |= history.writer;
                history.readers |= this;
            }
        }
        self.predecessors |= self.inputs;
        // What `mul` leaves in HI and LO is never read, so one `mul` may pass another.
        for cell in cells(self.instruction.state_spoiled()).filter(|_| !self.instruction.is_call()) {
            let history = histories.entry(cell).or_default();
            self.predecessors |= history.writer | history.readers;
            history.clobberers |= this;
        }
        for &cell in &self.step.writes {
            let history = histories.entry(cell).or_default();
            self.predecessors |= history.writer | history.readers | history.clobberers;
            self.stride =
                stride_of(&self.instruction).filter(|stride| history.travel + stride.unsigned_abs() < MAX_SHIFT);
            *history = match self.stride {
                Some(stride) => {
                    let (shift, travel) = (history.shift + stride, history.travel + stride.unsigned_abs());
                    History { writer: this, readers: 0, shift, travel, ..*history }
                }
                None => {
                    self.predecessors |= history.floating;
                    History { writer: this, origin: this, ..History::default() }
                }
            };
        }
        self.predecessors &= !this;
    }
}
