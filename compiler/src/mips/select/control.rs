//! Selects instructions for jumps, with the copies that give a block its parameters.

use mipskit_isa::Op;
use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Selector;
use crate::mips::code::{Block, BlockId, Fault, Operation, Register};
use crate::tac::{Edge, Terminator};

impl<'a> Selector<'a, '_> {
    pub(super) fn terminator(&mut self, terminator: &'a Terminator) {
        match terminator {
            Terminator::Jump(edge) => self.follow(edge),
            Terminator::Branch { condition, edges, .. } => {
                let share =
                    |index| self.frequency() * self.likelihood.probability(self.source, self.source_block, index);
                let targets =
                    [(&edges[0], share(0)), (&edges[1], share(1))].map(|(edge, share)| self.landing(edge, share));
                self.branch(*condition, targets);
            }
            Terminator::Switch { value, cases, edges } => self.switch(*value, cases, edges),
            Terminator::ComputedGoto { address, edges } => {
                let address = self.register(*address);
                self.end(Operation::JumpRegister(None), &[address], edges.iter().map(|edge| edge.target));
            }
            Terminator::Return(value) => {
                let value = value.map(|value| self.value(value));
                self.leave(value);
            }
            Terminator::TailCall(call) => {
                if !self.tail_call(call) {
                    let result = self.call(call, true);
                    self.leave(result);
                }
            }
            Terminator::Trap => {
                self.emit(Operation::Trap(Op::Teq, Fault::Trap), None, &[Register::ZERO; 2]);
                self.emit(Operation::Unreachable, None, &[]);
            }
            Terminator::Unreachable => self.emit(Operation::Unreachable, None, &[]),
        }
    }

    pub(super) fn frequency(&self) -> f32 {
        self.code.blocks[self.block].frequency
    }

    /// Adds a block in the same loops as the current one.
    pub(super) fn new_block(&mut self, frequency: f32) -> BlockId {
        self.code.blocks.push(Block::new(frequency, self.code.blocks[self.block].loop_depth))
    }

    pub(super) fn end(
        &mut self,
        operation: Operation,
        sources: &[Register],
        successors: impl IntoIterator<Item = BlockId>,
    ) {
        self.emit(operation, None, sources);
        self.code.blocks[self.block].successors = successors.into_iter().collect();
    }

    pub(super) fn jump(&mut self, to: BlockId) {
        self.end(Operation::Jump, &[], [to]);
    }

    pub(super) fn branch_to(&mut self, op: Op, sources: &[Register], targets: [BlockId; 2]) {
        self.end(Operation::Branch(op, 0), sources, targets);
    }

    /// Returns where a block with several successors goes to take `edge`. No other edge leads there.
    pub(super) fn landing(&mut self, edge: &Edge, frequency: f32) -> BlockId {
        if edge.arguments.is_empty() && self.flow.cfg.predecessors(edge.target).len() == 1 {
            return edge.target;
        }
        let (from, location, middle) = (self.block, self.location, self.new_block(frequency));
        let depth = &mut self.code.blocks[middle].loop_depth;
        *depth = self.flow.loops.depth(edge.target).min(*depth);
        (self.block, self.location) = (middle, crate::program::Location::NONE);
        self.follow(edge);
        (self.block, self.location) = (from, location);
        middle
    }

    fn follow(&mut self, edge: &Edge) {
        let (mut copies, mut variables) = (Vec::new(), FxHashSet::default());
        for (&parameter, &argument) in self.source.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
            let (to, from) = (self.held[parameter], self.value(argument));
            if argument.as_temp().is_some_and(|temp| self.definitions[temp].is_none()) {
                variables.extend([from.low, from.high]);
            }
            copies.extend([(to.low, from.low), (to.high, from.high)].into_iter().filter(|(to, from)| to != from));
        }
        // A variable's old value is read before its new one arrives, so that the two do not interfere.
        copies.stable_sort_by_key(|&(_, from)| !variables.contains(&from));
        self.copy_at_once(&copies);
        self.jump(edge.target);
    }

    /// A copy is made once nothing else has to read its destination. What that leaves is cycles, each of which is
    /// opened by setting one value aside.
    fn copy_at_once(&mut self, copies: &[(Register, Register)]) {
        let mut waiting: FxHashMap<Register, Register> = copies.iter().copied().collect();
        let mut readers: FxHashMap<Register, u32> = FxHashMap::default();
        copies.iter().for_each(|&(_, from)| *readers.entry(from).or_default() += 1);
        for &(mut to, _) in copies {
            while readers.get(&to).is_none_or(|&count| count == 0)
                && let Some(from) = waiting.remove(&to)
            {
                self.copy(to, from);
                readers.entry(from).and_modify(|count| *count -= 1);
                to = from;
            }
        }
        for &(first, _) in copies {
            if waiting.contains_key(&first) {
                let (aside, mut to) = (self.copy_of(first, self.code.kind(first)), first);
                while let Some(from) = waiting.remove(&to) {
                    self.copy(to, if from == first { aside } else { from });
                    to = from;
                }
            }
        }
    }
}
