//! Passes on loops, and the shape into which they first put them.
//!
//! A prepared loop has a *preheader*, which does nothing but enter it, and one *latch*, which leads back. Each edge out
//! of it leads to a block of its own. The empty blocks that this takes are tidied away afterwards.

pub mod bounds;
pub mod carry;
mod counters;
pub mod exit_test;
mod guard;
pub mod hoist;
pub mod idioms;
pub mod induction;
mod innermost;
mod members;
pub mod narrow;
mod overlap;
pub mod pipeline;
pub mod registers;
pub mod rotate;
pub mod separate;
mod streams;
pub mod trailing;
pub mod unroll;
pub mod unswitch;

use rustc_hash::FxHashMap;

use crate::graph::{Flow, Loop, LoopId};
use crate::opt::analysis::cost;
use crate::program::Location;
use crate::tac::{Block, BlockId, Edge, Function, Instruction, Operand, Operation, Terminator};

/// Prepares every loop. Returns `None` if there are none.
pub fn prepare(function: &mut Function) -> Option<Flow> {
    let flow = Some(Flow::of(function)).filter(|flow| !flow.loops.all.is_empty())?;
    let count = function.blocks.len();
    for &from in flow.cfg.reverse_postorder() {
        for index in 0..flow.cfg.successors(from).len() {
            let edge = &function.blocks[from].terminator.edges()[index];
            let is_shared = flow.cfg.predecessors(edge.target).len() > 1 || !edge.arguments.is_empty();
            if flow.loops.is_exit(from, edge.target) && is_shared && function.blocks[edge.target].label.is_none() {
                function.split_edge(from, index);
            }
        }
    }
    for (id, natural) in flow.loops.all.iter() {
        let mut sources = flow.cfg.predecessors(natural.header).to_vec();
        sources.dedup();
        let (inside, outside) = sources.into_iter().partition(|&from| flow.loops.contains(id, from));
        let [back, entering] = [inside, outside].map(|sources| edges_to(function, sources, natural.header, count));
        if !matches!(entering[..], [(only, _)] if matches!(function.blocks[only].terminator, Terminator::Jump(_))) {
            funnel(function, &entering, natural.header);
        }
        if back.len() > 1 {
            funnel(function, &back, natural.header);
        }
    }
    Some(if function.blocks.len() == count { flow } else { Flow::of(function) })
}

/// Lists the edges from `sources` to the header, or from the blocks, numbered from `first_new`, that have since split
/// them.
fn edges_to(function: &Function, sources: Vec<BlockId>, header: BlockId, first_new: usize) -> Vec<(BlockId, usize)> {
    let mut found = Vec::new();
    for from in sources {
        for (index, edge) in function.blocks[from].terminator.edges().iter().enumerate() {
            if edge.target == header {
                found.push((from, index));
            } else if edge.target.0 as usize >= first_new
                && function.blocks[edge.target].terminator.edges()[0].target == header
            {
                found.push((edge.target, 0));
            }
        }
    }
    found
}

/// Leads the edges to the header through one new block.
fn funnel(function: &mut Function, edges: &[(BlockId, usize)], header: BlockId) {
    let arguments = |&(from, index): &(BlockId, usize)| &function.blocks[from].terminator.edges()[index].arguments;
    let mut passed = arguments(&edges[0]).clone();
    let differs: Vec<bool> =
        (0..passed.len()).map(|place| edges.iter().any(|edge| arguments(edge)[place] != passed[place])).collect();
    let mut parameters = Vec::new();
    for place in (0..passed.len()).filter(|&place| differs[place]) {
        parameters.push(function.temp_like(function.blocks[header].parameters[place]));
        passed[place] = parameters[parameters.len() - 1].into();
    }
    let terminator = Terminator::Jump(Edge { target: header, arguments: passed });
    let middle = function.blocks.push(Block { parameters, ..Block::new(terminator, Location::NONE) });
    for &(from, index) in edges {
        let edge = &mut function.blocks[from].terminator.edges_mut()[index];
        let mut differs = differs.iter();
        edge.arguments.retain(|_| differs.next() == Some(&true));
        edge.target = middle;
    }
}

/// Makes the block always take that edge.
fn settle(function: &mut Function, block: BlockId, edge: usize) {
    let terminator = &mut function.blocks[block].terminator;
    *terminator = Terminator::Jump(terminator.edges()[edge].clone());
}

/// A prepared loop.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub flow: &'a Flow,
    pub id: LoopId,
    pub header: BlockId,
    pub preheader: BlockId,
    pub latch: BlockId,
    /// The blocks in reverse postorder, including the blocks of inner loops.
    pub blocks: &'a [BlockId],
    pub is_innermost: bool,
}

/// Lists the loops, inner ones first.
pub fn shapes(flow: &Flow) -> impl DoubleEndedIterator<Item = Shape<'_>> {
    flow.loops.all.iter().map(move |(id, &Loop { header, ref latches, ref blocks, is_innermost, .. })| Shape {
        flow,
        id,
        header,
        preheader: flow.cfg.predecessors(header)[0],
        latch: latches[0],
        blocks,
        is_innermost,
    })
}

impl<'a> Shape<'a> {
    pub fn contains(self, block: BlockId) -> bool {
        self.flow.loops.contains(self.id, block)
    }

    /// Lists the edges that leave the loop, by their two blocks.
    pub fn exits(self) -> impl Iterator<Item = (BlockId, BlockId)> + 'a {
        let edges =
            self.blocks.iter().flat_map(move |&from| self.flow.cfg.successors(from).iter().map(move |&to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(to))
    }

    pub fn instructions<'f>(self, function: &'f Function) -> impl Iterator<Item = &'f Instruction> + use<'a, 'f> {
        self.blocks.iter().flat_map(|&block| &function.blocks[block].instructions)
    }

    pub fn size(self, function: &Function) -> u32 {
        self.blocks.iter().map(|&block| cost::block_size(&function.blocks[block])).sum()
    }

    pub fn has_call(self, function: &Function) -> bool {
        self.instructions(function).any(|instruction| instruction.operation.as_call().is_some())
    }

    /// Tells whether the block runs once in each full trip.
    pub fn runs_each_trip(self, block: BlockId) -> bool {
        self.flow.loops.innermost(block) == Some(self.id) && self.flow.dominators.dominates(block, self.latch)
    }

    /// Tells whether the loop ends only by its one exit, if it ends at all.
    pub fn is_closed(self, function: &Function) -> bool {
        let may_stop = |instruction: &Instruction| match instruction.operation {
            Operation::Call(_) | Operation::CheckBounds { .. } => true,
            Operation::Load { access, .. } | Operation::Store { access, .. } => access.volatile,
            _ => false,
        };
        self.exits().count() == 1 && !self.instructions(function).any(may_stop)
    }

    pub fn can_be_copied(self, function: &Function) -> bool {
        self.blocks.iter().all(|&block| !matches!(function.blocks[block].terminator, Terminator::ComputedGoto { .. }))
    }

    pub fn entry_edge(self, function: &mut Function) -> &mut Edge {
        &mut function.blocks[self.preheader].terminator.edges_mut()[0]
    }

    /// Returns the index of the latch's edge to the header.
    pub fn back_edge(self) -> usize {
        self.flow.cfg.successors(self.latch).iter().position(|&to| to == self.header).expect("a latch leads back")
    }

    /// Returns the values of the header's parameter on entry, and for the next trip.
    pub fn arguments(self, function: &Function, place: usize) -> (Operand, Operand) {
        let argument = |from: BlockId, edge: usize| function.blocks[from].terminator.edges()[edge].arguments[place];
        (argument(self.preheader, 0), argument(self.latch, self.back_edge()))
    }

    /// Adds a copy of the loop that nothing enters as yet, and gives its header and its latch. It assigns the same
    /// temporaries, so SSA form must then be repaired.
    pub fn copy(self, function: &mut Function) -> (BlockId, BlockId) {
        let copies: FxHashMap<BlockId, BlockId> =
            self.blocks.iter().copied().zip((function.blocks.len() as u32..).map(BlockId)).collect();
        for &block in self.blocks {
            let mut copy = function.blocks[block].clone();
            copy.terminator
                .edges_mut()
                .iter_mut()
                .for_each(|edge| edge.target = *copies.get(&edge.target).unwrap_or(&edge.target));
            function.blocks.push(copy);
        }
        (copies[&self.header], copies[&self.latch])
    }
}
