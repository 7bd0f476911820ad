//! Removes loads of what is already known, and stores of what is already there.
//!
//! One pass in reverse postorder carries the latest few places with their contents. At a join, a place that is known on
//! every edge stays known, through a new parameter if need be. At a loop's header, so does one that the loop leaves
//! alone.
//!
//! ```text
//! store p, a; x = load p   =>   store p, a; x = a
//! ```

mod partial;

use crate::graph::Flow;
use crate::ids::{Table, define_id};
use crate::opt::Context;
use crate::opt::analysis::{Memory, Place, Touch};
use crate::program::{Alias, AliasKind};
use crate::scalar::{UnaryOp, Width};
use crate::tac::{BlockId, Function, Instruction, Operand, Operation, Temp, Terminator};

/// Only this many places are remembered, which keeps the work for each instruction bounded.
const MAX_KNOWN: usize = 40;
const MAX_WRITES_IN_LOOP: usize = 64;

define_id!(MergeId, "merge");

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contents {
    Value(Operand),
    Merged(MergeId),
    /// The whole place is zero, whatever its size.
    Zero,
}

#[derive(Clone, Copy)]
struct Known {
    place: Place,
    contents: Contents,
    width: Width,
    /// The contents are extended as a load of that width would extend them.
    is_extended: bool,
    /// No store of any type may have reached the place since. Otherwise the contents are good only for a load of their
    /// own type, which could not legally follow a store of another. A store could, and gives the place its type back
    /// (C11 6.5p6).
    is_untouched: bool,
}

impl Known {
    /// Returns true if every store that a load from `place` could see would have made these contents be forgotten. A
    /// load of another type may see a store that the contents have outlived.
    fn is_valid_for(&self, place: &Place) -> bool {
        let (own, other) = (self.place.alias, place.alias);
        let covers_kind = own.kind == other.kind || own.kind == AliasKind::Any;
        self.is_untouched || covers_kind && (own.field.is_none() || own.field == other.field)
    }
}

/// A parameter that is made only once a load needs it.
struct Merge {
    block: BlockId,
    /// The contents at the end of each predecessor.
    inputs: Vec<Contents>,
    width: Width,
    parameter: Option<Temp>,
}

struct Forwarder<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    memory: Memory<'a>,
    merges: Table<MergeId, Merge>,
    /// The merges whose parameters have no arguments yet.
    wanted: Vec<MergeId>,
    changed: bool,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    forward(function, context, false)
}

/// Does what [`run`] does, and also removes a load after a join if most ways into the join have its value. The others
/// then load it themselves.
pub fn across_joins(function: &mut Function, context: &Context) -> bool {
    // The two edges of a branch may bring different addresses to one join, so one of them needs a block of its own.
    for id in function.blocks.ids() {
        if let Terminator::Branch { edges: [first, second], .. } = &function.blocks[id].terminator
            && first.target == second.target
        {
            function.split_edge(id, 1);
        }
    }
    function.blocks.len() > 2 && forward(function, context, true)
}

fn forward(function: &mut Function, context: &Context, is_partial: bool) -> bool {
    let is_load = |instruction: &Instruction| matches!(instruction.operation, Operation::Load { .. });
    if !function.instructions().any(is_load) {
        return false;
    }
    let flow = Flow::of(function);
    let memory = Memory::of(function, &flow.cfg, context.effects);
    let mut at_end: Table<BlockId, Vec<Known>> = Table::filled(Vec::new(), function.blocks.len());
    let mut waiting: Table<BlockId, usize> = function.blocks.ids().map(|id| flow.cfg.successors(id).len()).collect();
    let mut joins = is_partial.then(|| partial::Joins::of(function, &flow));
    let mut forwarder =
        Forwarder { function, flow: &flow, memory, merges: Table::new(), wanted: Vec::new(), changed: false };
    for &id in flow.cfg.reverse_postorder() {
        let mut known = forwarder.on_entry(id, &at_end);
        if let Some(joins) = &mut joins {
            joins.complete(&mut forwarder, id, &at_end, &mut known);
        }
        for &from in flow.cfg.predecessors(id) {
            waiting[from] -= 1;
            if waiting[from] == 0 {
                at_end[from] = Vec::new();
            }
        }
        let mut instructions = std::mem::take(&mut forwarder.function.blocks[id].instructions);
        instructions.retain_mut(|instruction| forwarder.step(instruction, &mut known));
        forwarder.function.blocks[id].instructions = instructions;
        if waiting[id] > 0 {
            at_end[id] = known;
        }
    }
    forwarder.pass_arguments();
    if let Some(joins) = joins {
        joins.insert_loads(forwarder.function);
    }
    forwarder.changed
}

impl Forwarder<'_> {
    fn on_entry(&mut self, id: BlockId, at_end: &Table<BlockId, Vec<Known>>) -> Vec<Known> {
        let Flow { cfg, dominators, .. } = self.flow;
        let predecessors = cfg.predecessors(id);
        let (earlier, later) =
            predecessors.split_at(predecessors.partition_point(|&from| cfg.position(from) < cfg.position(id)));
        let Some(&first) = earlier.first().filter(|_| later.iter().all(|&from| dominators.dominates(id, from))) else {
            return Vec::new();
        };
        let mut known = at_end[first].clone();
        if !later.is_empty() && !known.is_empty() {
            self.forget_written_in_loop(id, &mut known);
        }
        known.retain_mut(|entry| {
            let mut inputs = smallvec::SmallVec::<[Contents; 4]>::from_elem(entry.contents, 1);
            for &from in &earlier[1..] {
                let matches = |other: &&Known| other.place == entry.place && other.width.ty() == entry.width.ty();
                let Some(other) = at_end[from].iter().find(matches) else { return false };
                entry.is_extended &= other.is_extended && other.width == entry.width;
                entry.is_untouched &= other.is_untouched;
                inputs.push(other.contents);
            }
            if inputs.iter().all(|&input| input == entry.contents) {
                return true;
            }
            let merge = MergeId(self.merges.len() as u32);
            inputs.extend(later.iter().map(|_| Contents::Merged(merge)));
            self.merges.push(Merge { block: id, inputs: inputs.to_vec(), width: entry.width, parameter: None });
            entry.contents = Contents::Merged(merge);
            entry.place.size == entry.width.size()
        });
        known
    }

    fn forget_written_in_loop(&self, header: BlockId, known: &mut Vec<Known>) {
        let loops = &self.flow.loops;
        let blocks = &loops.all[loops.innermost(header).expect("a header is in its loop")].blocks;
        let instructions = blocks.iter().flat_map(|&block| &self.function.blocks[block].instructions);
        for (count, write) in
            instructions.filter_map(|instruction| self.memory.touches(&instruction.operation).1).enumerate()
        {
            known.retain_mut(|entry| count < MAX_WRITES_IN_LOOP && self.survives(entry, &write));
            if known.is_empty() {
                return;
            }
        }
    }

    fn survives(&self, entry: &mut Known, write: &Touch) -> bool {
        if self.memory.may_change(write, &entry.place) {
            return false;
        }
        entry.is_untouched =
            entry.is_untouched && !self.memory.may_change(write, &Place { alias: Alias::ANY, ..entry.place });
        true
    }

    /// Goes over one instruction, and returns true if it stays.
    fn step(&mut self, instruction: &mut Instruction, known: &mut Vec<Known>) -> bool {
        if instruction.operation.is_arithmetic() {
            return true;
        }
        let (read, write) = self.memory.touches(&instruction.operation);
        let learnt = match (&instruction.operation, read, write) {
            (&Operation::Load { access, .. }, Some(Touch::Place(place)), _) if !access.volatile => {
                let holds = |entry: &&Known| {
                    entry.place.is_same(&place) || entry.contents == Contents::Zero && entry.place.covers(&place)
                };
                if let Some(entry) = known.iter().rfind(holds).filter(|entry| entry.is_valid_for(&place)) {
                    instruction.operation = self.reuse(entry, access.width);
                    self.changed = true;
                    return true;
                }
                let contents = Contents::Value(instruction.result.expect("a load has a result").into());
                Some(Known { place, contents, width: access.width, is_extended: true, is_untouched: true })
            }
            (&Operation::Store { value, access, .. }, _, Some(Touch::Place(place))) if !access.volatile => {
                let contents = Contents::Value(value);
                if known.iter().any(|entry| entry.place == place && entry.contents == contents && entry.is_untouched) {
                    self.changed = true;
                    return false;
                }
                Some(Known { place, contents, width: access.width, is_extended: false, is_untouched: true })
            }
            (Operation::ClearBytes { .. }, _, Some(Touch::Place(place))) => Some(Known {
                place,
                contents: Contents::Zero,
                width: Width::I32,
                is_extended: true,
                is_untouched: true,
            }),
            _ => None,
        };
        if let Some(write) = write {
            known.retain_mut(|entry| self.survives(entry, &write));
        }
        if learnt.is_some() && known.len() >= MAX_KNOWN {
            known.drain(..MAX_KNOWN / 4);
        }
        known.extend(learnt);
        true
    }

    fn reuse(&mut self, entry: &Known, width: Width) -> Operation {
        let value = self.operand(entry.contents, width);
        if self.function.type_of(value) != width.ty() {
            Operation::Unary(UnaryOp::Reinterpret(width.ty()), value)
        } else if entry.is_extended && entry.width == width {
            Operation::Copy(value)
        } else {
            super::as_loaded(value, width)
        }
    }

    fn operand(&mut self, contents: Contents, width: Width) -> Operand {
        match contents {
            Contents::Value(value) => value,
            Contents::Zero => Operand::zero(width.ty()),
            Contents::Merged(id) => {
                let merge = &mut self.merges[id];
                Operand::Temp(*merge.parameter.get_or_insert_with(|| {
                    self.wanted.push(id);
                    self.function.new_temp(merge.width.ty())
                }))
            }
        }
    }

    fn pass_arguments(&mut self) {
        while let Some(id) = self.wanted.pop() {
            let Merge { block, width, parameter, .. } = self.merges[id];
            self.function.blocks[block].parameters.extend(parameter);
            let mut inputs: Vec<_> =
                self.flow.cfg.predecessors(block).iter().zip(std::mem::take(&mut self.merges[id].inputs)).collect();
            inputs.dedup_by_key(|(from, _)| **from);
            for (&from, contents) in inputs {
                let argument = self.operand(contents, width);
                let edges = self.function.blocks[from].terminator.edges_mut().iter_mut();
                edges.filter(|edge| edge.target == block).for_each(|edge| edge.arguments.push(argument));
            }
        }
    }
}
