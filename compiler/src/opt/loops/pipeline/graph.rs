//! The dependences of a loop of one block, within a trip and between trips, and what each instruction takes of the CPU.

use mipskit_isa::{CpuModel, Op, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_STAGES;
use super::schedule::Schedule;
use crate::opt::analysis::{Memory, cost};
use crate::opt::loops::guard::Guard;
use crate::opt::loops::innermost::Candidate;
use crate::opt::loops::streams::Reference;
use crate::scalar::BinaryOp;
use crate::tac::{Function, Instruction, Operand, Operation, Temp};

/// One machine instruction, or a few that belong together.
#[derive(Clone)]
pub struct Node {
    pub latency: u32,
    /// The unit that the instruction uses, and how long it keeps that busy.
    pub unit: Option<(Unit, u32)>,
    /// The loop's test reads the result in the same trip, or in the one so many trips later.
    pub tested_after: Option<u32>,
    is_float: bool,
}

/// `to` starts at least `cycles` after the `from` of so many `trips` before.
#[derive(Clone, Copy)]
pub struct Dependence {
    pub from: usize,
    pub to: usize,
    pub cycles: u32,
    pub trips: u32,
}

impl Dependence {
    pub fn after(self, trips: u32) -> Self {
        Self { trips, ..self }
    }
}

/// The order of a store and a later load, which a schedule may reverse if a [`Guard`] keeps the two apart.
pub struct GuardedOrder {
    pub references: [usize; 2],
    pub dependence: Dependence,
}

#[derive(Clone)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// The node of each instruction. The step of a counter has none, since any stage can work out a counter's value.
    pub node_of: Vec<Option<usize>>,
    pub dependences: Vec<Dependence>,
    /// These dependences pass a value from one node to another.
    flows: Vec<Dependence>,
    /// The machine instructions of a trip, with the steps and the branch.
    pub size: u32,
    /// The integer and the floating-point registers that hold counters and values from outside the loop.
    fixed_registers: [u32; 2],
}

impl Graph {
    pub fn of(function: &Function, candidate: Candidate, cpu: &CpuModel) -> Self {
        let block = &function.blocks[candidate.shape.header];
        let steady: Vec<_> = candidate.counters.iter().filter(|counter| counter.step.as_int().is_some()).collect();
        let positions: FxHashMap<Temp, usize> =
            block.instructions.iter().enumerate().filter_map(|(position, it)| Some((it.result?, position))).collect();
        let sums = fused_sums(function, candidate, &positions);
        let mut graph = Self {
            nodes: Vec::new(),
            node_of: Vec::new(),
            dependences: Vec::new(),
            flows: Vec::new(),
            size: 1 + steady.len() as u32,
            fixed_registers: [steady.len() as u32, 0],
        };
        for (position, Instruction { result, operation, .. }) in block.instructions.iter().enumerate() {
            let is_step = steady.iter().any(|counter| counter.next.as_temp() == *result);
            let has_node = !is_step && !sums.contains_key(&position);
            graph.node_of.push(has_node.then_some(graph.nodes.len()));
            if has_node {
                let product = sums.iter().find(|&(_, &sum)| sum == position);
                let operation = product.map_or(operation, |(&product, _)| &block.instructions[product].operation);
                let is_float = result.is_some_and(|result| function.temps[result].ty.is_float());
                graph.add_node(cost::instructions(function, operation), is_float, cpu);
            }
        }
        sums.iter().for_each(|(&product, &sum)| graph.node_of[product] = graph.node_of[sum]);

        // A parameter of the header stands for what an earlier trip passed to it.
        let node_of = graph.node_of.clone();
        let source = |operand: Operand| {
            let earlier = |&operand: &Operand| {
                let place = block.parameters.iter().position(|&parameter| operand == parameter.into())?;
                Some(candidate.shape.arguments(function, place).1)
            };
            let mut chain = std::iter::successors(Some(operand), earlier).take(MAX_STAGES as usize + 1).zip(0..);
            chain.find_map(|(operand, trips)| Some((node_of[*positions.get(&operand.as_temp()?)?]?, trips)))
        };
        let mut outside = FxHashSet::default();
        for (instruction, to) in block.instructions.iter().zip(&node_of).filter_map(|(it, node)| Some((it, (*node)?))) {
            instruction.operation.for_each_operand(|&operand| match source(operand) {
                Some((from, trips)) => graph.add_flow(from, to, trips),
                None if candidate.shape.contains(candidate.definitions.block(operand)) => {}
                None if operand.as_int().is_some_and(|number| i16::try_from(number).is_ok()) => {}
                None => _ = outside.insert(operand),
            });
        }
        outside.into_iter().for_each(|it| graph.fixed_registers[usize::from(function.type_of(it).is_float())] += 1);
        block.terminator.for_each_input(|&operand| {
            if let Some((node, trips)) = source(operand) {
                let tested_after = &mut graph.nodes[node].tested_after;
                *tested_after = Some(tested_after.map_or(trips, |known| known.min(trips)));
            }
        });
        graph
    }

    fn add_node(&mut self, instructions: &[Op], is_float: bool, cpu: &CpuModel) {
        let timings = || instructions.iter().map(|&op| cpu.timing(op));
        let busy = timings().filter(|timing| timing.unit.is_some()).map(|timing| timing.busy).sum();
        let unit = timings().find_map(|timing| timing.unit).map(|unit| (unit, busy));
        let latency = timings().map(|timing| timing.latency).sum::<u32>().max(1);
        self.size += instructions.len() as u32;
        self.nodes.push(Node { latency, unit, tested_after: None, is_float });
    }

    fn add_flow(&mut self, from: usize, to: usize, trips: u32) {
        if (from, trips) == (to, 0) {
            return;
        }
        let flow = Dependence { from, to, cycles: self.nodes[from].latency, trips };
        self.flows.push(flow);
        self.dependences.push(flow);
        // A value that is read before the next trip's is made needs no copy, which a trip would have to pay for.
        if trips == 0 || trips == 1 && to < from {
            self.dependences.push(Dependence { from: to, to: from, cycles: 1, trips: 1 - trips });
        }
    }

    /// Keeps the order of the references that may touch the same bytes, but for the pairs that it returns.
    pub fn order_references(&mut self, references: &[Reference], memory: &Memory, guard: &Guard) -> Vec<GuardedOrder> {
        let mut guarded = Vec::new();
        for (first_number, first) in references.iter().enumerate() {
            for (second_number, second) in references.iter().enumerate() {
                let (Some(from), Some(to)) = (self.node_of[first.position], self.node_of[second.position]) else {
                    continue;
                };
                let may_conflict = match (first.is_store, second.is_store) {
                    (_, true) => from != to && first.may_meet(second, memory),
                    (true, false) => first.may_feed(second, memory),
                    (false, false) => false,
                };
                let mut later = u32::from(from >= to)..MAX_STAGES;
                let is_open = |&trips: &u32| first.meets_after(second, trips) != Some(false);
                let Some(trips) = later.clone().find(is_open).filter(|_| may_conflict) else { continue };
                let dependence = Dependence { from, to, cycles: 1, trips };
                if !second.is_store && later.all(|trips| guard.clone().keep_apart(first, second, trips).is_some()) {
                    guarded.push(GuardedOrder { references: [first_number, second_number], dependence });
                } else {
                    self.dependences.push(dependence);
                }
            }
        }
        guarded
    }

    /// Returns the graph as it is if no guard is used.
    pub fn with(&self, orders: &[GuardedOrder]) -> Self {
        let mut graph = self.clone();
        graph.dependences.extend(orders.iter().map(|order| order.dependence));
        graph
    }

    /// Returns the cycles that a trip needs to issue its instructions, or on its busiest unit.
    pub fn least_interval(&self) -> u32 {
        let busy = |unit| self.nodes.iter().filter_map(|node| node.unit).filter(|it| it.0 == unit).map(|it| it.1).sum();
        self.nodes.iter().filter_map(|node| node.unit).map(|(unit, _)| busy(unit)).fold(self.size, u32::max)
    }

    /// Estimates how many integer and how many floating-point values are live at once in the kernel.
    pub fn live_values(&self, schedule: &Schedule) -> [u32; 2] {
        let mut ends = schedule.times.clone();
        for flow in &self.flows {
            ends[flow.from] = ends[flow.from].max(schedule.times[flow.to] + flow.trips * schedule.interval);
        }
        let mut live = vec![self.fixed_registers; schedule.interval as usize];
        for ((node, &start), end) in self.nodes.iter().zip(&schedule.times).zip(ends) {
            (start..end).for_each(|time| live[(time % schedule.interval) as usize][usize::from(node.is_float)] += 1);
        }
        [0, 1].map(|class| live.iter().map(|counts| counts[class]).max().unwrap_or(0))
    }
}

/// Finds the floating-point products that become one instruction with a sum. It maps each to its sum, by position.
fn fused_sums(
    function: &Function,
    candidate: Candidate,
    positions: &FxHashMap<Temp, usize>,
) -> FxHashMap<usize, usize> {
    let block = &function.blocks[candidate.shape.header];
    let product = |operand: Operand| {
        let position = *positions.get(&operand.as_temp()?).filter(|_| function.type_of(operand).is_float())?;
        let mut uses = 0;
        block.for_each_operand(|&used| uses += u32::from(used == operand));
        (uses == 1 && matches!(block.instructions[position].operation, Operation::Binary(BinaryOp::Mul, ..)))
            .then_some(position)
    };
    let fused = |(position, instruction): (usize, &Instruction)| match instruction.operation {
        Operation::Binary(BinaryOp::Add, left, right) => Some((product(right).or_else(|| product(left))?, position)),
        Operation::Binary(BinaryOp::Sub, left, _) => Some((product(left)?, position)),
        _ => None,
    };
    block.instructions.iter().enumerate().filter_map(fused).collect()
}
