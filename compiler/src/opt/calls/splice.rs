//! Puts the code of a callee in place of a call. [`inline`](super::inline) and [`recursion`](super::recursion) choose
//! the calls.
//!
//! ```text
//! before; y = f(a); after   =>   before; x = a; the blocks of f, whose returns jump to rest(y); rest(y): after
//! ```

use mipskit_sort::StableSort;

use crate::ids::Table;
use crate::program::{Location, Parameter};
use crate::tac::{Block, BlockId, Call, Edge, Function, Incoming, Instruction, Operand, Operation, Temp, Terminator};

/// Returns a copy of the caller with calls replaced. `chosen` gives, for each block, which calls, and by what.
pub fn expanded(caller: &Function, chosen: Table<BlockId, Vec<(usize, &Function)>>) -> Function {
    let mut caller = caller.clone();
    for (id, mut sites) in chosen.ids().zip(chosen.into_values()).filter(|(_, sites)| !sites.is_empty()) {
        sites.stable_sort_by_key(|&(index, _)| index);
        let (mut sites, mut calls) = (sites.into_iter().peekable(), 0..);
        let mut next_callee =
            || calls.next().and_then(|count| sites.next_if(|&(index, _)| index == count)).map(|(_, callee)| callee);
        let block = &mut caller.blocks[id];
        let (terminator, end) = (std::mem::replace(&mut block.terminator, Terminator::Unreachable), block.location);
        let mut current = id;
        for instruction in std::mem::take(&mut block.instructions) {
            match instruction.operation.as_call().and_then(|call| Some((call, next_callee()?))) {
                Some((call, callee)) => {
                    let rest = Block {
                        parameters: instruction.result.into_iter().collect(),
                        ..Block::new(Terminator::Unreachable, end)
                    };
                    let rest = caller.blocks.push(rest);
                    splice(&mut caller, current, call, instruction.location, callee, Some(rest));
                    current = rest;
                }
                None => caller.blocks[current].instructions.push(instruction),
            }
        }
        match terminator.as_call().and_then(|call| Some((call, next_callee()?))) {
            Some((call, callee)) => splice(&mut caller, current, call, end, callee, None),
            None => caller.blocks[current].terminator = terminator,
        }
    }
    caller.remove_unreachable();
    caller
}

/// Ends `from` with a copy of the callee, which goes on to `rest`. Without `rest`, its returns are the caller's.
fn splice(
    caller: &mut Function,
    from: BlockId,
    call: &Call,
    location: Location,
    callee: &Function,
    rest: Option<BlockId>,
) {
    let [temps, slots, blocks] =
        [caller.temps.len(), caller.slots.len(), caller.blocks.len()].map(|count| count as u32);
    callee.temps.values().for_each(|temp| _ = caller.temps.push(temp.clone()));
    callee.slots.values().for_each(|slot| _ = caller.slots.push(slot.clone()));
    let renamed = |operand| match operand {
        Operand::Temp(temp) => Operand::Temp(Temp(temp.0 + temps)),
        Operand::Slot(slot, offset) => Operand::Slot(crate::tac::SlotId(slot.0 + slots), offset),
        other => other,
    };
    let passed = callee.parameters.iter().zip(&callee.signature.parameters).zip(&call.arguments);
    caller.blocks[from].instructions.extend(passed.map(|((incoming, parameter), &argument)| {
        match (*incoming, *parameter) {
            (Incoming::Aggregate(slot), Parameter::Aggregate { size, align }) => Instruction::effect(
                Operation::CopyBytes { to: renamed(Operand::Slot(slot, 0)), from: argument, size, align },
                location,
            ),
            (Incoming::Scalar(temp), _) => {
                Instruction::assign(Temp(temp.0 + temps), Operation::Copy(argument), location)
            }
            (Incoming::Aggregate(_), Parameter::Scalar(_)) => unreachable!("a signature agrees with its parameters"),
        }
    }));
    caller.blocks[from].terminator = Terminator::Jump(BlockId(blocks).into());
    caller.blocks[from].location = location;
    for original in callee.blocks.values() {
        let mut block = original.clone();
        let results = block.instructions.iter_mut().filter_map(|instruction| instruction.result.as_mut());
        block.parameters.iter_mut().chain(results).for_each(|temp| temp.0 += temps);
        block.for_each_operand_mut(|operand| *operand = renamed(*operand));
        block.terminator.edges_mut().iter_mut().for_each(|edge| edge.target.0 += blocks);
        let calls = block.instructions.iter_mut().filter(|instruction| instruction.operation.as_call().is_some());
        calls.filter(|inner| !inner.location.is_known()).for_each(|inner| inner.location = location);
        if let Some(rest) = rest {
            return_to(caller, &mut block, rest);
        } else if let (Terminator::Return(value), None) = (&mut block.terminator, caller.signature.result) {
            *value = None;
        }
        caller.blocks.push(block);
    }
}

fn return_to(caller: &mut Function, block: &mut Block, rest: BlockId) {
    let value = match &block.terminator {
        Terminator::Return(value) => *value,
        Terminator::TailCall(call) => {
            let result = call.signature.result.map(|ty| caller.new_temp(ty));
            block.instructions.push(Instruction {
                result,
                operation: Operation::Call(call.clone()),
                location: block.location,
            });
            result.map(Operand::Temp)
        }
        _ => return,
    };
    let argument = |&result: &Temp| {
        let ty = caller.temps[result].ty;
        value.filter(|&value| caller.type_of(value) == ty).unwrap_or(Operand::zero(ty))
    };
    let arguments = caller.blocks[rest].parameters.iter().map(argument).collect();
    block.terminator = Terminator::Jump(Edge { target: rest, arguments });
}
