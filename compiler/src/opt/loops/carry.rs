//! Predictive commoning: a value that one trip loads or stores, and that the next trip would load, is handed over in a
//! parameter of the loop's header. Unrolling then removes the copies that this takes.
//!
//! ```text
//!                                     x0 = load p0
//! loop(p):                            loop(p, x):
//!     x = load p                 =>
//!     y = load p + 4                      y = load p + 4
//!     … goto loop(p + 4)                  … goto loop(p + 4, y)
//! ```

use super::counters::{Counter, counters};
use super::hoist::{certain_blocks, may_stop};
use super::{Shape, prepare, shapes};
use crate::opt::Context;
use crate::opt::analysis::{Definitions, Hotness, Memory, Place, Touch};
use crate::tac::{Address, BlockId, Function, Instruction, Operand, Operation};

/// A larger loop is not unrolled, so its copies would cost as much as the loads did.
const MAX_LOOP_SIZE: u32 = 64;
/// Each carried value holds a register all through the loop.
const MAX_CARRIED: usize = 6;

/// A load whose value the trip before already has.
struct Reuse {
    block: BlockId,
    index: usize,
    /// The value of the load's base on the first trip.
    start: Operand,
    source: Operand,
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(flow) = prepare(function) else { return false };
    let (definitions, hotness) = (Definitions::of(function), Hotness::of(function, &flow, context.heat));
    let memory = Memory::of(function, &flow.cfg, context.effects);
    let mut changed = false;
    for shape in shapes(&flow).filter(|shape| shape.is_innermost && hotness.is_busy(shape.id)) {
        let is_plain = !shape.has_call(function)
            && !shape.instructions(function).any(|instruction| may_stop(&instruction.operation, context));
        if is_plain && shape.size(function) <= MAX_LOOP_SIZE {
            for reuse in reuses(function, shape, &counters(function, shape, &definitions), &memory) {
                carry(function, shape, &reuse);
                changed = true;
            }
        }
    }
    changed
}

fn reuses(function: &Function, shape: Shape, counters: &[Counter], memory: &Memory) -> Vec<Reuse> {
    let in_block = |&block: &BlockId| {
        function.blocks[block]
            .instructions
            .iter()
            .enumerate()
            .map(move |(index, instruction)| (block, index, instruction))
    };
    let code: Vec<(BlockId, usize, &Instruction)> = shape.blocks.iter().flat_map(in_block).collect();
    let is_certain = certain_blocks(shape);
    let reuse = |(position, &(block, index, load)): (usize, &(BlockId, usize, &Instruction))| {
        let Operation::Load { address, access } = load.operation else { return None };
        let counter = counters.iter().find(|counter| address.base == counter.current.into())?;
        let step =
            counter.step.as_int().filter(|step| (access.width.size()..1 << 12).contains(&step.unsigned_abs()))?;
        let place = memory.pointers.places(&load.operation).0.filter(|_| is_certain(block) && !access.volatile)?;
        let ahead = Place { offset: place.offset.checked_add(step)?, ..place };
        let mut source = None;
        let mut is_stored = false;
        for (other_position, &(other_block, _, other)) in code.iter().enumerate() {
            let is_twin = |at: Address| at == address.plus(step) && shape.runs_each_trip(other_block);
            match other.operation {
                Operation::Load { address: at, access: its } if is_twin(at) && its == access && !is_stored => {
                    source = other.result.map(Operand::Temp);
                }
                Operation::Store { address: at, value, access: its }
                    if is_twin(at) && its == access && access.width.size() >= 4 =>
                {
                    (source, is_stored) = (Some(value), true);
                }
                _ => {
                    let changes = |write: Touch| {
                        memory.may_change(&write, &ahead)
                            || other_position < position && memory.may_change(&write, &place)
                    };
                    if memory.touches(&other.operation).1.is_some_and(changes) {
                        return None;
                    }
                }
            }
        }
        Some(Reuse { block, index, start: counter.start, source: source? })
    };
    code.iter().enumerate().filter_map(reuse).take(MAX_CARRIED).collect()
}

fn carry(function: &mut Function, shape: Shape, &Reuse { block, index, start, source }: &Reuse) {
    let mut first_load = function.blocks[block].instructions[index].clone();
    let loaded = first_load.result.expect("a load has a result");
    let [first, carried] = [(); 2].map(|()| function.temp_like(loaded));
    first_load.result = Some(first);
    first_load.operation.for_each_operand_mut(|base| *base = start);
    function.blocks[shape.preheader].instructions.push(first_load);
    shape.entry_edge(function).arguments.push(first.into());
    function.blocks[shape.header].parameters.push(carried);
    function.blocks[shape.latch].terminator.edges_mut()[shape.back_edge()].arguments.push(source);
    function.blocks[block].instructions[index].operation = Operation::Copy(carried.into());
}
