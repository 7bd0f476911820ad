//! Passes that look across calls.

pub mod arguments;
mod fast_path;
pub mod formats;
pub mod inline;
pub mod internalise;
pub mod no_return;
pub mod printf;
pub mod recursion;
pub mod repeats;
mod splice;
pub mod strings;
pub mod structures;
pub mod tail;
pub mod unused;

use crate::program::Symbols;
use crate::tac::{Call, Function, Operation};

/// Tells whether the function calls something like `setjmp`, whose second return the control-flow graph does not show.
pub fn returns_twice(function: &Function, symbols: &Symbols) -> bool {
    function.calls().any(|call| call.direct().is_some_and(|callee| symbols[callee].returns_twice))
}

/// Tells whether a second return may read variables that nothing marks as needed. After `setjmp` it reads only volatile
/// ones, whose accesses say so, but for the copy of a structure, which stands between barriers.
pub fn is_fragile(function: &Function, symbols: &Symbols) -> bool {
    let has_barrier = || function.instructions().any(|instruction| instruction.operation == Operation::Barrier);
    let mut callees = function.calls().filter_map(Call::direct).map(|callee| &symbols[callee]);
    callees.any(|callee| callee.returns_twice && !callee.may_lose_changes())
        || returns_twice(function, symbols) && has_barrier()
}

/// Tells whether the function depends on having a record of its own.
fn uses_its_record(function: &Function) -> bool {
    function.instructions().any(|instruction| {
        use Operation::*;
        matches!(instruction.operation, Allocate(_) | SaveStack | RestoreStack(_) | UnnamedArguments | FrameAddress)
    })
}

/// Tells whether the call passes what the function expects. In old C it need not.
fn agrees(call: &Call, callee: &Function) -> bool {
    call.signature.parameters == callee.signature.parameters
        && call.signature.passing == callee.signature.passing
        && call.signature.result.is_none_or(|result| callee.signature.result.is_none_or(|given| given == result))
}
