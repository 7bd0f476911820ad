//! Ends a block at a call of a function that has no way to return, whether or not it is declared so. The code after the
//! call goes, and the path to it is known to be rare.
//!
//! ```text
//! fail(message)            fail(message)
//! jump rest           =>   unreachable
//! ```

use super::tail::returning;
use crate::opt::analysis::CallGraph;
use crate::tac::{Function, Instruction, Terminator};

/// Sets `changed` for each function that changes.
pub fn run(functions: &mut [Function], graph: &CallGraph, changed: &mut [bool]) {
    let returns = returning(functions, graph);
    let never_returns = |instruction: &Instruction| {
        instruction.operation.as_call().and_then(|call| graph.callee(call)).is_some_and(|callee| !returns[callee])
    };
    for (function, changed) in functions.iter_mut().zip(changed) {
        let mut is_cut = false;
        for block in function.blocks.values_mut() {
            let Some(call) = block.instructions.iter().position(never_returns) else { continue };
            is_cut |= call + 1 < block.instructions.len() || block.terminator != Terminator::Unreachable;
            block.instructions.truncate(call + 1);
            block.terminator = Terminator::Unreachable;
        }
        if is_cut {
            function.remove_unreachable();
            *changed = true;
        }
    }
}
