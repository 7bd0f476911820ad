//! Makes recursion take fewer calls. A small function gets copies of itself in place of its own calls, and where it
//! starts by testing for its base case, the calls that remain make that test first.
//!
//! ```text
//! a = fib(n - 1)   =>   if n - 1 < 2 then a = n - 1 else a = fib(n - 1)
//! ```

use super::agrees;
use super::fast_path::with_restarts;
use super::inline::can_be_copied;
use super::splice::expanded;
use crate::opt::Context;
use crate::opt::analysis::cost;
use crate::program::Linkage;
use crate::tac::{Block, BlockId, Call, Function, Operation, Terminator};

/// A function may grow to this many instructions. The test and the base case may each take `MAX_GUARD_SIZE`.
const MAX_SIZE: u32 = 100;
const MAX_GUARD_SIZE: u32 = 6;

pub fn run(function: &mut Function, context: &Context) -> bool {
    let symbols = &context.statics.globals.symbols;
    let sites = function.calls().filter(|call| is_recursive(call, function)).count() as u32;
    if sites == 0
        || !function.slots.is_empty()
        || symbols[function.symbol].linkage == Linkage::Weak
        || !can_be_copied(function, symbols)
    {
        return false;
    }
    let guard = guard(function);
    let is_small = cost::function_size(function) * (1 + sites) <= MAX_SIZE;
    if is_small {
        *function = with_calls_replaced(function, function);
    }
    if let Some(guard) = guard.as_ref().filter(|_| sites <= 4) {
        *function = with_calls_replaced(function, guard);
    }
    is_small || guard.is_some()
}

fn is_recursive(call: &Call, function: &Function) -> bool {
    call.direct() == Some(function.symbol) && agrees(call, function)
}

fn with_calls_replaced(function: &Function, copy: &Function) -> Function {
    let sites = |block: &Block| {
        let inner = block.instructions.iter().filter_map(|instruction| instruction.operation.as_call());
        inner.enumerate().filter(|(_, call)| is_recursive(call, function)).map(|(index, _)| (index, copy)).collect()
    };
    expanded(function, function.blocks.values().map(sites).collect())
}

/// Makes a function that does the same, but has only the base case, and calls the whole for any other.
fn guard(function: &Function) -> Option<Function> {
    let test = straight_run(function, BlockId::ENTRY, |operation| !operation.has_effect())?;
    let Terminator::Branch { edges, .. } = &function.blocks[test].terminator else { return None };
    let returns = |from| {
        let last = straight_run(function, from, |operation| operation.as_call().is_none());
        last.is_some_and(|last| matches!(function.blocks[last].terminator, Terminator::Return(_)))
    };
    let base_case = edges.iter().position(|edge| returns(edge.target))?;
    Some(with_restarts(function, &[(test, 1 - base_case)]))
}

/// Returns the block where the jumps from this one end, if the way there is short and all of it is allowed.
fn straight_run(function: &Function, mut id: BlockId, allows: impl Fn(&Operation) -> bool) -> Option<BlockId> {
    let mut room = MAX_GUARD_SIZE;
    loop {
        let block = &function.blocks[id];
        room = room.checked_sub(cost::block_size(block).max(1))?;
        match &block.terminator {
            _ if !block.instructions.iter().all(|instruction| allows(&instruction.operation)) => return None,
            Terminator::Jump(edge) => id = edge.target,
            _ => return Some(id),
        }
    }
}
