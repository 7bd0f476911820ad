//! Writes the prologue, the kernel and the epilogues of a schedule.
//!
//! Each is made of *steps*. A step runs one stage of each trip that is under way, and then moves every trip on to its next
//! stage. A value has a temporary for each stage, so moving on is a row of copies, which the repair of SSA form removes.

use std::ops::RangeInclusive;

use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::graph::Graph;
use super::schedule::Schedule;
use crate::opt::edit::Appender;
use crate::opt::loops::innermost::Candidate;
use crate::program::Location;
use crate::scalar::BinaryOp;
use crate::tac::{Block, BlockId, Edge, Function, Instruction, Operand, Operation, Temp, Terminator};

/// Where a trip finds its value of one of the loop's temporaries.
#[derive(Clone)]
enum Home {
    /// A result has a temporary for each stage.
    Staged(Vec<Temp>),
    /// A counter's `variable` is right for the first stage, and is `lead` steps behind this value there.
    Counted { variable: Temp, step: i32, lead: i32 },
    /// A parameter has `start` on the first trip, and then the `next` of the trip before. That trip has ended by the
    /// last stage, and so has left the value in `variable`.
    Passed { variable: Temp, start: Operand, next: Operand },
}

struct Expander<'a> {
    function: &'a mut Function,
    original: Block,
    staying: usize,
    homes: FxHashMap<Temp, Home>,
    /// The position and the stage of each instruction, in the kernel's order.
    order: Vec<(usize, u32)>,
    last_stage: u32,
}

/// Adds the pipelined loop beside the original one, and returns its first block.
pub fn run(function: &mut Function, candidate: Candidate, graph: &Graph, schedule: &Schedule) -> BlockId {
    let (shape, last_stage) = (candidate.shape, schedule.stages() - 1);
    let timed =
        graph.node_of.iter().enumerate().filter_map(|(position, node)| Some((position, schedule.times[(*node)?])));
    let mut order: Vec<_> = timed.collect();
    order.stable_sort_by_key(|&(_, time)| time % schedule.interval);
    let order = order.into_iter().map(|(position, time)| (position, time / schedule.interval)).collect();
    let original = function.blocks[shape.header].clone();
    let mut expander =
        Expander { function, original, staying: shape.back_edge(), homes: FxHashMap::default(), order, last_stage };
    let starts: Vec<BlockId> = (0..=last_stage).map(|_| expander.new_block()).collect();
    expander.find_homes(candidate, starts[0]);

    // The kernel and the last step of the prologue leave the same trips unfinished.
    let epilogues: Vec<BlockId> = (0..last_stage).map(|step| expander.epilogue(step)).collect();
    for step in 0..=last_stage {
        let block = starts[step as usize];
        expander.run_stages(block, step, 0..=step);
        let mut test = expander.original.terminator.clone();
        test.for_each_input_mut(|operand| *operand = expander.kept(block, *operand, 0, step));
        test.edges_mut()[expander.staying] = starts[(step + 1).min(last_stage) as usize].into();
        test.edges_mut()[1 - expander.staying] = epilogues[step.min(last_stage - 1) as usize].into();
        expander.move_on(block, step);
        expander.function.blocks[block].terminator = test;
    }
    starts[0]
}

impl Expander<'_> {
    fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::new(Terminator::Unreachable, self.original.location))
    }

    fn assign(&mut self, block: BlockId, temp: Temp, value: Operand) {
        self.function.blocks[block].instructions.push(Instruction::assign(
            temp,
            Operation::Copy(value),
            Location::NONE,
        ));
    }

    /// Makes the temporaries, and gives the variables their first values in `block`.
    fn find_homes(&mut self, candidate: Candidate, block: BlockId) {
        for result in self.original.instructions.clone().into_iter().filter_map(|instruction| instruction.result) {
            let temps: Vec<_> = (0..=self.last_stage).map(|_| self.function.temp_like(result)).collect();
            // Moving on copies stages that are still empty, whose temporaries would then be live all the way back.
            let zero = Operand::zero(self.function.temps[result].ty);
            temps.iter().for_each(|&temp| self.assign(block, temp, zero));
            self.homes.insert(result, Home::Staged(temps));
        }
        for (place, parameter) in self.original.parameters.clone().into_iter().enumerate() {
            let (start, next) = candidate.shape.arguments(self.function, place);
            let variable = self.function.temp_like(parameter);
            self.assign(block, variable, start);
            let counter = candidate.counters.iter().find(|counter| counter.current == parameter);
            match (counter.and_then(|counter| counter.step.as_int()), next) {
                (Some(step), Operand::Temp(next)) => self.homes.extend(
                    [(parameter, 0), (next, 1)].map(|(temp, lead)| (temp, Home::Counted { variable, step, lead })),
                ),
                _ => _ = self.homes.insert(parameter, Home::Passed { variable, start, next }),
            }
        }
    }

    /// Returns what an operand of the original loop is for the trip that is in `stage`, in the step with this number.
    fn value(&mut self, block: BlockId, operand: Operand, stage: u32, step_number: u32) -> Operand {
        match operand.as_temp().and_then(|temp| self.homes.get(&temp)) {
            None => operand,
            Some(Home::Staged(temps)) => temps[stage as usize].into(),
            Some(&Home::Counted { variable, step, lead }) => {
                let offset = Operand::int(step.wrapping_mul(lead - stage as i32));
                Appender { function: self.function, block }.binary(BinaryOp::Add, variable.into(), offset)
            }
            Some(&Home::Passed { variable, .. }) if stage == self.last_stage => variable.into(),
            Some(&Home::Passed { start, .. }) if stage == step_number => start,
            Some(&Home::Passed { next, .. }) => self.value(block, next, stage + 1, step_number),
        }
    }

    /// Returns the value in a temporary that moving on leaves alone.
    fn kept(&mut self, block: BlockId, operand: Operand, stage: u32, step_number: u32) -> Operand {
        let (ty, value) = (self.function.type_of(operand), self.value(block, operand, stage, step_number));
        Appender { function: self.function, block }.compute(ty, Operation::Copy(value))
    }

    fn run_stages(&mut self, block: BlockId, step_number: u32, stages: RangeInclusive<u32>) {
        for (position, stage) in self.order.clone().into_iter().filter(|(_, stage)| stages.contains(stage)) {
            let mut instruction = self.original.instructions[position].clone();
            instruction
                .operation
                .for_each_operand_mut(|operand| *operand = self.value(block, *operand, stage, step_number));
            instruction.result =
                instruction.result.and_then(|result| self.value(block, result.into(), stage, step_number).as_temp());
            self.function.blocks[block].instructions.push(instruction);
        }
    }

    fn move_on(&mut self, block: BlockId, step_number: u32) {
        let mut copies = Vec::new();
        for temp in self.original.definitions().collect::<Vec<_>>() {
            match self.homes[&temp].clone() {
                Home::Staged(temps) => copies.extend(temps.windows(2).rev().map(|pair| (pair[1], pair[0].into()))),
                Home::Counted { variable, lead: 1, .. } => {
                    copies.push((variable, self.value(block, temp.into(), 0, step_number)))
                }
                Home::Passed { variable, next, .. } if step_number >= self.last_stage => {
                    copies.push((variable, self.kept(block, next, self.last_stage, step_number)))
                }
                Home::Counted { .. } | Home::Passed { .. } => {}
            }
        }
        copies.into_iter().for_each(|(temp, value)| self.assign(block, temp, value));
    }

    /// Returns a block that ends the trips which are under way after the step with this number, and leaves the loop.
    fn epilogue(&mut self, after: u32) -> BlockId {
        let block = self.new_block();
        for stage in 1..=self.last_stage {
            if stage > 1 {
                self.move_on(block, after + stage - 1);
            }
            self.run_stages(block, after + stage, stage..=after + stage);
        }
        // What follows the loop reads the last trip's values under their own names.
        for temp in self.original.definitions().collect::<Vec<_>>() {
            let value = self.value(block, temp.into(), self.last_stage, after + self.last_stage);
            self.assign(block, temp, value);
        }
        let exit: Edge = self.original.terminator.edges()[1 - self.staying].clone();
        self.function.blocks[block].terminator = Terminator::Jump(exit);
        block
    }
}
