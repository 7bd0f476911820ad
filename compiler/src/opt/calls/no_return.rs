//! Finds the functions that never return, such as one that prints a message and calls `exit`. The code after a call of
//! one is dropped, and the other passes then know that the path to the call is rare.
//!
//! ```text
//! if p == 0 { die("no memory") }        if p == 0 { die("no memory"); unreachable }
//! use(p)                           =>   use(p)
//! ```

use crate::ids::Table;
use crate::opt::analysis::CallGraph;
use crate::tac::{BlockId, Call, Function, Instruction, Terminator};

/// Returns a flag for each function that changed.
pub fn run(functions: &mut [Function], graph: &CallGraph) -> Vec<bool> {
    let returns = returning(functions, graph);
    let stops = |instruction: &Instruction| {
        instruction.operation.as_call().and_then(|call| graph.callee(call)).is_some_and(|callee| !returns[callee])
    };
    let cut = |function: &mut Function| {
        let mut changed = false;
        for block in function.blocks.values_mut() {
            let Some(position) = block.instructions.iter().position(stops) else { continue };
            changed |= position + 1 < block.instructions.len() || block.terminator != Terminator::Unreachable;
            block.instructions.truncate(position + 1);
            block.terminator = Terminator::Unreachable;
        }
        if changed {
            function.remove_unreachable();
        }
        changed
    };
    functions.iter_mut().map(cut).collect()
}

/// Finds, for each function of the program, whether some path through it comes to a return.
pub fn returning(functions: &[Function], graph: &CallGraph) -> Vec<bool> {
    let mut returns = vec![false; functions.len()];
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &number in &graph.bottom_up {
            if !returns[number]
                && reaches_return(&functions[number], |call| graph.callee(call).is_none_or(|callee| returns[callee]))
            {
                returns[number] = true;
                changed |= graph.is_recursive[number];
            }
        }
    }
    returns
}

pub fn reaches_return(function: &Function, returns: impl Fn(&Call) -> bool) -> bool {
    let mut seen = Table::filled(false, function.blocks.len());
    let mut work = vec![BlockId::ENTRY];
    while let Some(id) = work.pop() {
        let block = &function.blocks[id];
        if !std::mem::replace(&mut seen[id], true) && block.calls().all(&returns) {
            if matches!(block.terminator, Terminator::Return(_) | Terminator::TailCall(_)) {
                return true;
            }
            work.extend(block.terminator.edges().iter().map(|edge| edge.target));
        }
    }
    false
}
