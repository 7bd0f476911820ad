//! Makes the second return of `setjmp` like its first. Every value that lives across the call is stored before it and
//! loaded after it, in a slot that nothing else uses, so no allocator need know that the call is special.
//!
//! ```text
//! call setjmp                 sw   %x, [slot]
//! addu %y, %x, %x             call setjmp
//!                             lw   %x, [slot]
//!                             addu %y, %x, %x
//! ```

use super::code::{Function, Immediate, Instruction, Memory, Object, Operation, Purpose, Register, Slot};
use crate::program::{Symbols, Variable};
use crate::regalloc::{LiveSet, Liveness};

pub fn run(function: &mut Function, symbols: &Symbols) {
    let liveness = Liveness::of(function);
    let mut live = LiveSet::new(function);
    for id in function.blocks.ids() {
        let mut code = std::mem::take(&mut function.blocks[id].instructions);
        let mut calls = Vec::new();
        live.reset(liveness.live_out(id));
        for (index, instruction) in code.iter().enumerate().rev() {
            if let Operation::Call(call) = instruction.operation
                && call.callee.is_some_and(|callee| symbols[callee].returns_twice)
            {
                calls.push((index, call, live.values().to_vec()));
            }
            live.step_back(instruction);
        }
        for (index, call, values) in calls {
            let (stores, loads): (Vec<_>, Vec<_>) =
                values.into_iter().map(|value| store_and_load(function, value, &code[index])).unzip();
            // The copies to and from real registers stay next to the call.
            let passes = |it: &&Instruction| it.destination.is_some_and(|to| call.arguments.contains(to));
            let receives = |it: &&Instruction| it.as_copy().is_some_and(|(_, from)| call.results.contains(from));
            let before = index - code[..index].iter().rev().take_while(passes).count();
            let after = index + 1 + code[index + 1..].iter().take_while(receives).count();
            code.splice(after..after, loads);
            code.splice(before..before, stores);
        }
        function.blocks[id].instructions = code;
    }
}

fn store_and_load(function: &mut Function, value: Register, call: &Instruction) -> (Instruction, Instruction) {
    let (kind, base) = (function.kind(value), function.frame_base);
    let purpose = Purpose::Variable(Variable::TEMPORARY);
    let slot = function.slots.push(Slot { size: kind.size(), align: kind.size(), purpose });
    let (offset, memory) = (Immediate::Slot(slot, 0), Memory::of(Object::Slot(slot)));
    (
        Instruction::new(Operation::Store(kind.store(), offset, memory), None, &[value, base], call.location),
        Instruction::new(Operation::Load(kind.load(), offset, memory), Some(value), &[base], call.location),
    )
}
