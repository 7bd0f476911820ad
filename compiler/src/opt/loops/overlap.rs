//! Lets several trips of a loop overlap, so that each fills the stalls of the others.
//!
//! In an unrolled loop, a trip cannot start before the trip before it has stored its result, since it might load that
//! result. So the stores are delayed to the end of the unrolled body. That is right unless the pointers are very close,
//! which a [`Guard`] tests before the loop.
//!
//! ```text
//! x = p[0]; q[0] = x * k          x = p[0]; y = p[1]        unless q is just above p
//! y = p[1]; q[1] = y * k     =>   q[0] = x * k; q[1] = y * k
//! ```

use mipskit_isa::{CpuModel, Op};
use rustc_hash::FxHashMap;

use super::Shape;
use super::guard::Guard;
use super::innermost::Candidate;
use super::streams::references;
use crate::opt::analysis::{Memory, cost};
use crate::opt::edit::Appender;
use crate::tac::{BlockId, Function, Instruction, Operation, Temp};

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

/// Returns the test that allows the stores of `factor` trips of a one-block loop to be delayed, if there is one.
pub fn guard<'a>(function: &Function, candidate: Candidate<'a>, memory: &Memory, factor: u32) -> Option<Guard<'a>> {
    let (references, mut guard) = (references(function, candidate, memory)?, Guard::new(candidate));
    for store in references.iter().filter(|it| it.is_store) {
        for load in references.iter().filter(|it| !it.is_store && store.may_feed(it, memory)) {
            let mut later_trips = u32::from(load.position < store.position)..factor;
            later_trips.try_for_each(|trips| guard.keep_apart(store, load, trips))?;
        }
    }
    Some(guard)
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
