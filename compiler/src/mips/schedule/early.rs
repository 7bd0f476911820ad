//! Scheduling before allocation (after Goodman and Hsu, "Code Scheduling and Register Allocation in Large Basic
//! Blocks").
//!
//! Several orders are made, more and less eager to start long chains and to take registers. The one kept has the least
//! sum of its cycles and the spill code that it is likely to cause. The order of the source is among them.
//!
//! ```text
//! lw a, 0(p); addu x, a, a; lw b, 4(p)   =>   lw a, 0(p); lw b, 4(p); addu x, a, a
//! ```

use mipskit_sort::StableSort;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::dependences::{Graph, MAX_NODES, Nodes};
use super::hoist::Hoister;
use super::list;
use super::pipeline::Pipeline;
use crate::graph::{Flow, LoopId, Loops};
use crate::ids::Table;
use crate::mips::Pass;
use crate::mips::code::{BlockId, Class, Function, Instruction, Operation, Register, RegisterSet};
use crate::options::Options;
use crate::regalloc::{LiveSet, Liveness, Palette};

/// A spill costs a store and a load.
const SPILL_CYCLES: f32 = 2.0;
/// Each value beyond the registers costs this much for each instruction that it lasts, since long pressure spills more.
const CROWDING_CYCLES: f32 = 0.1;
/// With more values live than this, so many are spilled that there is no telling what an order costs.
const MAX_LIVE: u32 = 128;
/// A block is taken to need this many registers besides the values that outlive it.
const WORKING_REGISTERS: i32 = 3;
const MAX_HOISTED: i32 = 3;

/// A number for each class of register.
type Counts = [i32; 2];

pub fn run(function: &mut Function, options: &Options) {
    let (liveness, _) = Liveness::trace(function, function.virtual_registers(), MAX_LIVE);
    let palette = Palette::new(function, &options.allocation);
    let count =
        |without: RegisterSet| [Class::Integer, Class::Float].map(|class| (palette.of(class) - without).len() as i32);
    let (registers, unsaved) = (count(RegisterSet::EMPTY), count(palette.callee_saved));
    let mates = mates(function);
    let mut live = LiveSet::new(function);
    let demand = Demand::of(function);
    for id in function.blocks.ids() {
        let mut code = std::mem::take(&mut function.blocks[id].instructions);
        let budget = Budget { registers, unsaved, save_cycles: SPILL_CYCLES / function.blocks[id].frequency.max(1.0) };
        live.reset(liveness.live_out(id));
        for run in code.chunk_by_mut(|first, second| is_movable(function, first) && is_movable(function, second)).rev()
        {
            for part in run.rchunks_mut(MAX_NODES) {
                let is_worth_it = part.len() > 2 && live.values().len() <= MAX_LIVE as usize;
                let graph = is_worth_it.then(|| Graph::of(part, function, &options.cpu, |register| mates[register]));
                let values = graph.as_ref().map(|graph| Values::of(graph, function, &live));
                part.iter().rev().for_each(|instruction| live.step_back(instruction));
                if let Some((graph, values)) = graph.zip(values) {
                    let mut at_start = [0; 2];
                    let wanted = live.values().iter().filter(|&&value| demand.includes(id, value));
                    wanted.for_each(|&value| at_start[function.class(value) as usize] += 1);
                    let region = Region { graph, values, at_start, budget, pipeline: Pipeline::idle(&options.cpu) };
                    part.copy_from_slice(&region.graph.arrange(&region.best_order()));
                }
            }
        }
        function.blocks[id].instructions = code;
    }
    if Pass::Speculate.runs(options) {
        let hoister = Hoister::new(function, &options.cpu, &mates);
        for id in function.blocks.ids() {
            let is_worth_saves = function.blocks[id].frequency > SPILL_CYCLES;
            let words = liveness
                .live_out(id)
                .iter()
                .filter(|&&value| function.class(value) == Class::Integer && demand.includes(id, value))
                .count() as i32;
            // Both the block and its successor need their working registers.
            let room = if is_worth_saves { registers } else { unsaved }[Class::Integer as usize]
                - words
                - 2 * WORKING_REGISTERS;
            hoister.fill(function, id, room.clamp(0, MAX_HOISTED) as usize);
        }
    }
}

/// The values that each innermost loop reads or writes. Any other that lives through the loop is spilled around it at
/// little cost, and so does not compete for its registers.
struct Demand {
    loops: Loops,
    mentioned: FxHashSet<(LoopId, Register)>,
}

impl Demand {
    fn of(function: &Function) -> Self {
        let (loops, mut mentioned) = (Flow::of(function).loops, FxHashSet::default());
        for (id, natural) in loops.all.iter().filter(|(_, natural)| natural.is_innermost) {
            for instruction in natural.blocks.iter().flat_map(|&block| &function.blocks[block].instructions) {
                mentioned
                    .extend(instruction.sources().iter().chain(&instruction.destination).map(|&value| (id, value)));
            }
        }
        Self { loops, mentioned }
    }

    fn includes(&self, block: BlockId, value: Register) -> bool {
        let innermost = self.loops.innermost(block).filter(|&id| self.loops.all[id].is_innermost);
        innermost.is_none_or(|id| self.mentioned.contains(&(id, value)))
    }
}

/// The copies to and from real registers stay next to the call, the entry or the return that they serve.
pub fn is_movable(function: &Function, instruction: &Instruction) -> bool {
    use Operation::*;
    let is_fixed = |source: &Register| source.is_physical() && !function.reserved.contains(*source);
    let is_plain =
        !matches!(instruction.operation, Call(_) | Entry(_) | Return(_) | TailCall(_) | Jump | Barrier | Unreachable);
    is_plain && instruction.destination.is_none_or(Register::is_virtual) && !instruction.sources().iter().any(is_fixed)
}

/// Each value has one that it is copied to and one that it is copied from. Such a pair can share a register only if
/// the one is not written while the other is still needed.
pub type Mates = Table<Register, [Option<Register>; 2]>;

fn mates(function: &Function) -> Mates {
    let mut mates = Table::filled([None; 2], function.registers.len());
    // Of a value's several copies, the busiest comes last and so counts.
    let mut blocks: Vec<_> = function.blocks.values().collect();
    blocks.stable_sort_by(|one, other| one.frequency.total_cmp(&other.frequency));
    for (to, from) in blocks
        .into_iter()
        .flat_map(|block| &block.instructions)
        .filter_map(Instruction::as_copy)
        .filter(|(to, from)| to.is_virtual() && from.is_virtual())
    {
        (mates[from][0], mates[to][1]) = (Some(to), Some(from));
    }
    mates
}

#[derive(Clone, Copy)]
struct Budget {
    registers: Counts,
    /// The registers that need no saving.
    unsaved: Counts,
    /// The cost of saving one more register, for each run of this block.
    save_cycles: f32,
}

/// How each node changes the number of live values.
struct Values {
    /// The class of each node's result, if anything reads that.
    made: Vec<Option<Class>>,
    /// For each node, the class and all the readers of each input that is dead after the region.
    inputs: Vec<SmallVec<[(Class, Nodes); 3]>>,
}

impl Values {
    fn of(graph: &Graph, function: &Function, live_after: &LiveSet) -> Self {
        let count = graph.nodes.len();
        let mut values = Self { made: vec![None; count], inputs: vec![SmallVec::new(); count] };
        // The walk goes backwards, and this holds the readers of each register's current value, and whether that
        // outlives the region.
        let mut current: FxHashMap<Register, (Nodes, bool)> = FxHashMap::default();
        let mut close = |register: Register, (readers, outlives): (Nodes, bool)| {
            for reader in super::members(readers).filter(|_| !outlives) {
                values.inputs[reader].push((function.class(register), readers));
            }
        };
        for (index, node) in graph.nodes.iter().enumerate().rev() {
            let instruction = &node.instruction;
            if let Some(result) = instruction.destination {
                let later = current.insert(result, (0, false)).unwrap_or((0, live_after.contains(result)));
                values.made[index] = (later != (0, false)).then(|| function.class(result));
                close(result, later);
            }
            for source in instruction.uses().filter(|source| source.is_virtual()) {
                current.entry(source).or_insert((0, live_after.contains(source))).0 |= 1 << index;
            }
        }
        current.into_iter().for_each(|(register, state)| close(register, state));
        values
    }

    /// Returns the counts after `node`, which comes straight after those `placed`.
    fn after(&self, mut counts: Counts, node: usize, placed: Nodes) -> Counts {
        for &(class, readers) in &self.inputs[node] {
            counts[class as usize] -= i32::from(readers & !placed == 1 << node);
        }
        self.made[node].inspect(|&class| counts[class as usize] += 1);
        counts
    }
}

struct Region {
    graph: Graph,
    values: Values,
    at_start: Counts,
    budget: Budget,
    pipeline: Pipeline,
}

impl Region {
    fn best_order(&self) -> Vec<usize> {
        let mut best = self.with_spare_last((0..self.graph.nodes.len()).collect());
        let mut least = self.cost(&best);
        let Budget { registers, unsaved, .. } = self.budget;
        let tighter = registers.map(|count| count - WORKING_REGISTERS);
        for (by_height, limit) in [(false, registers), (true, registers), (true, tighter), (true, unsaved)] {
            if least <= best.len() as f32 {
                break;
            }
            let order = self.with_spare_last(self.order(by_height, limit));
            let cost = self.cost(&order);
            if cost < least {
                (best, least) = (order, cost);
            }
        }
        best
    }

    /// Moves an instruction that nothing waits for down to the branch, so that no reuse of registers can keep it from
    /// the delay slot.
    fn with_spare_last(&self, mut order: Vec<usize>) -> Vec<usize> {
        let nodes = &self.graph.nodes;
        let Some(branch) = order.len().checked_sub(1).filter(|&last| nodes[last].instruction.is_terminator()) else {
            return order;
        };
        let is_spare = |&node: &usize| {
            let is_copy = matches!(nodes[node].instruction.operation, Operation::Copy(_) | Operation::Constant(_));
            nodes[node].successors == 0 && nodes[node].step.latency == 1 && !is_copy
        };
        if let Some(position) = order[..branch].iter().rposition(is_spare).filter(|&position| position + 1 < branch) {
            let mut moved = order.clone();
            moved[position..branch].rotate_left(1);
            if self.cost(&moved) <= self.cost(&order) + CROWDING_CYCLES {
                order = moved;
            }
        }
        order
    }

    fn order(&self, by_height: bool, limit: Counts) -> Vec<usize> {
        let nodes = &self.graph.nodes;
        let branch = nodes.last().filter(|last| last.instruction.is_terminator()).map(|_| nodes.len() - 1);
        let wanted = self.graph.all() & !branch.map_or(0, |branch| 1 << branch);
        let (mut counts, mut counted) = (self.at_start, 0);
        let mut order = list(&self.graph, wanted, self.pipeline.clone(), |node, wait, placed| {
            if placed != counted {
                counts = self.values.after(counts, (placed ^ counted).trailing_zeros() as usize, counted);
                counted = placed;
            }
            let after = self.values.after(counts, node, placed);
            let overflows = (0..2).any(|class| after[class] > counts[class].max(limit[class]));
            let is_tight = (0..2).any(|class| counts[class] >= limit[class]);
            let relief = if is_tight { (after[0] + after[1] - counts[0] - counts[1]).min(0) } else { 0 };
            let urgency = if by_height && !overflows { nodes[node].height } else { 0 };
            (
                wait + if overflows { SPILL_CYCLES as u32 } else { 0 },
                overflows,
                relief,
                std::cmp::Reverse(urgency),
                node,
            )
        });
        order.extend(branch);
        order
    }

    fn cost(&self, order: &[usize]) -> f32 {
        let Budget { registers, unsaved, save_cycles } = self.budget;
        let (mut counts, mut peak, mut crowding, mut placed) = (self.at_start, self.at_start, 0, 0);
        for &node in order {
            counts = self.values.after(counts, node, placed);
            placed |= 1 << node;
            for class in 0..2 {
                peak[class] = peak[class].max(counts[class]);
                crowding += (counts[class] - registers[class]).max(0);
            }
        }
        let for_class = |class: usize| {
            let saved = peak[class].min(registers[class]) - unsaved[class].max(self.at_start[class]);
            SPILL_CYCLES * (peak[class] - registers[class]).max(0) as f32 + save_cycles * saved.max(0) as f32
        };
        self.pipeline.after(self.graph.steps(order)).time as f32
            + for_class(0)
            + for_class(1)
            + CROWDING_CYCLES * crowding as f32
    }
}
