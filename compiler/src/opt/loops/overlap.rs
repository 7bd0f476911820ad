//! Lets several trips of a loop overlap, so that each fills the stalls of the others.
//!
//! In an unrolled loop, a trip cannot start before the trip before it has stored its result, since it might load that
//! result. So the stores are delayed to the end of the unrolled body. That is right unless the pointers are very close,
//! which is tested once, before the loop. If they are, the original loop makes all the trips.
//!
//! ```text
//! x = p[0]; q[0] = x * k          x = p[0]; y = p[1]        unless q is just above p
//! y = p[1]; q[1] = y * k     =>   q[0] = x * k; q[1] = y * k
//! ```

use std::ops::Range;

use mipskit_isa::{CpuModel, Op};
use rustc_hash::FxHashMap;

use super::Shape;
use super::counters::Counter;
use crate::opt::analysis::{Definitions, Expression, Memory, Place, Touch, cost};
use crate::opt::edit::Appender;
use crate::scalar::{BinaryOp, Comparison};
use crate::tac::{BlockId, Function, Instruction, Operand, Operation, Temp};

/// At most this many pairs of pointers are compared before the loop.
const MAX_HAZARDS: usize = 4;
const MAX_STEP: u32 = 1 << 12;

/// An address that changes by the same step on every trip. On the first trip it is the sum of the two `terms`.
#[derive(Clone, Copy, PartialEq)]
struct Stream {
    terms: [Operand; 2],
    step: i32,
}

/// Two streams, and the distances from the second to the first at which a delayed store could be missed by a load.
pub struct Hazard {
    stored: Stream,
    loaded: Stream,
    distances: Range<i64>,
}

/// Estimates how many cycles of a trip are stalls: the longest chain that ends in a store, less the `work` of a trip.
pub fn stalls(function: &Function, shape: Shape, work: u32, cpu: &CpuModel) -> u32 {
    let (mut ready, mut longest) = (FxHashMap::<Temp, u32>::default(), 0);
    for Instruction { result, operation, .. } in shape.instructions(function) {
        let mut start = 0;
        operation.for_each_use(|temp| start = start.max(ready.get(&temp).copied().unwrap_or(0)));
        let latency = match operation {
            Operation::Load { .. } => cpu.timing(Op::Lw).latency,
            _ => cost::cycles(function, operation, cpu),
        };
        match result {
            Some(result) => _ = ready.insert(*result, start + latency),
            None => longest = longest.max(start + 1),
        }
    }
    longest.saturating_sub(work)
}

/// Returns what must be ruled out before the stores of `factor` trips of a one-block loop are delayed. It returns `None`
/// if a test before the loop cannot do that.
pub fn hazards(
    function: &Function,
    shape: Shape,
    definitions: &Definitions,
    counters: &[Counter],
    memory: &Memory,
    factor: u32,
) -> Option<Vec<Hazard>> {
    let stream = |place: &Place| {
        let (base, offset) = definitions.split_constant(place.base);
        let ((one, other), start) = match definitions.expression(base) {
            Some(Expression::Binary(BinaryOp::Add, left, right)) if shape.contains(definitions.block(base)) => {
                (if shape.contains(definitions.block(left)) { (left, right) } else { (right, left) }, offset)
            }
            _ => ((base, Operand::int(0)), offset),
        };
        let counter = counters.iter().find(|counter| one == counter.current.into())?;
        let step = counter.step.as_int().filter(|step| step.unsigned_abs() <= MAX_STEP)?;
        let stream = Stream { terms: [counter.start, other], step };
        (!shape.contains(definitions.block(other))).then_some((stream, i64::from(start) + i64::from(place.offset)))
    };
    let (mut loads, mut stores) = (Vec::new(), Vec::new());
    for (position, Instruction { operation, .. }) in shape.instructions(function).enumerate() {
        match (operation, memory.pointers.places(operation)) {
            (Operation::Load { .. }, (Some(place), _)) => loads.push((position, place)),
            (Operation::Store { .. }, (_, Some(place))) => stores.push((position, place)),
            _ if cost::is_harmless(function, operation) => {}
            _ => return None,
        }
    }
    let mut hazards: Vec<Hazard> = Vec::new();
    for (store_position, store) in &stores {
        for (load_position, load) in &loads {
            // Offsets from one base tell two accesses apart only within one trip.
            if store.base != load.base && !memory.may_change(&Touch::Place(*store), load) {
                continue;
            }
            let ((stored, store_offset), (loaded, load_offset)) = (stream(store)?, stream(load)?);
            let later_trips = i64::from(load_position < store_position)..factor.into();
            let ranges = later_trips.map(|trips| load_offset - store_offset + trips * i64::from(loaded.step));
            let mut ranges = ranges.map(|middle| middle - i64::from(store.size) + 1..middle + i64::from(load.size));
            if stored.step != loaded.step || stored == loaded && ranges.any(|distances| distances.contains(&0)) {
                return None;
            }
            for distances in ranges {
                match hazards.iter_mut().find(|known| (known.stored, known.loaded) == (stored, loaded)) {
                    Some(Hazard { distances: known, .. }) => {
                        *known = known.start.min(distances.start)..known.end.max(distances.end)
                    }
                    None => hazards.push(Hazard { stored, loaded, distances }),
                }
            }
        }
    }
    let is_narrow = |hazard: &Hazard| hazard.distances.end - hazard.distances.start <= i32::MAX.into();
    (hazards.len() <= MAX_HAZARDS && hazards.iter().all(is_narrow)).then_some(hazards)
}

/// Appends the test of the hazards. Its result is not 0 if the trips must not overlap.
pub fn test(out: &mut Appender, hazards: &[Hazard]) -> Operand {
    hazards.iter().fold(Operand::int(0), |any, Hazard { stored, loaded, distances }| {
        let [to, from] = [stored, loaded].map(|stream| out.binary(BinaryOp::Add, stream.terms[0], stream.terms[1]));
        let distance = out.binary(BinaryOp::Sub, to, from);
        let beyond_least = out.binary(BinaryOp::Sub, distance, Operand::int(distances.start as i32));
        let length = Operand::int((distances.end - distances.start) as i32);
        let is_close = out.binary(BinaryOp::Compare(Comparison::LtU), beyond_least, length);
        out.binary(BinaryOp::Or, any, is_close)
    })
}

/// Moves the stores of the copies of a loop's block to the end of the last copy. The copies assign the same
/// temporaries, so each store's operands are kept in new ones.
pub fn delay_stores(function: &mut Function, copies: &[BlockId]) {
    let mut stores = Vec::new();
    for &block in copies {
        for mut instruction in std::mem::take(&mut function.blocks[block].instructions) {
            if !matches!(instruction.operation, Operation::Store { .. }) {
                function.blocks[block].instructions.push(instruction);
                continue;
            }
            instruction.operation.for_each_operand_mut(|operand| {
                let ty = function.type_of(*operand);
                *operand = Appender { function, block }.compute(ty, Operation::Copy(*operand));
            });
            stores.push(instruction);
        }
    }
    function.blocks[copies[copies.len() - 1]].instructions.extend(stores);
}
