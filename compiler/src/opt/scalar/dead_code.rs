//! Removes the instructions and parameters on which no effect and no branch depends. Marking starts from those, so a
//! variable that only feeds itself round a loop goes too.
//!
//! ```text
//! t = a * a; return a   =>   return a
//! ```

use crate::graph::Lists;
use crate::ids::Table;
use crate::opt::{Context, edit};
use crate::tac::{Function, Instruction, Operand, Operation, Temp};

pub fn run(function: &mut Function, context: &Context) -> bool {
    let is_needed = |instruction: &Instruction| match &instruction.operation {
        Operation::Call(call) => !context.effects.of_call(call).is_removable(),
        operation => operation.has_effect(),
    };
    let mut inputs: Vec<(Temp, Temp)> = Vec::with_capacity(2 * function.temps.len());
    let mut work = Vec::new();
    for block in function.blocks.values() {
        for instruction in &block.instructions {
            match instruction.result {
                _ if is_needed(instruction) => instruction.operation.for_each_use(|temp| work.push(temp)),
                Some(result) => instruction.operation.for_each_use(|temp| inputs.push((result, temp))),
                None => {}
            }
        }
        block.terminator.for_each_input(|operand| work.extend(operand.as_temp()));
        for edge in block.terminator.edges() {
            for (&parameter, argument) in function.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                if let Operand::Temp(argument) = *argument {
                    inputs.push((parameter, argument));
                }
            }
        }
    }
    let inputs = Lists::group(function.temps.len(), &inputs);
    let mut live = Table::filled(false, function.temps.len());
    while let Some(temp) = work.pop() {
        if !std::mem::replace(&mut live[temp], true) {
            work.extend(inputs.of(temp));
        }
    }

    let mut changed = edit::retain_parameters(function, |parameter| live[parameter]);
    for block in function.blocks.values_mut() {
        block.instructions.retain_mut(|instruction| {
            let stays = instruction.result.is_some_and(|result| live[result]) || is_needed(instruction);
            if instruction.operation.as_call().is_some() {
                instruction.result = instruction.result.filter(|&result| live[result]);
            }
            changed |= !stays;
            stays
        });
    }
    changed
}
