//! A small structure that is passed by value becomes so many words. o32 passes those in the same places, so callers and
//! callees that are not in sight still agree, and neither side needs the structure in memory.
//!
//! ```text
//! f(the 8 bytes at p)   =>   f(load p, load p + 4)
//! ```

use crate::opt::Context;
use crate::program::{Access, Location, Parameter};
use crate::scalar::Type;
use crate::tac::{Address, BlockId, Function, Incoming, Instruction, Operand, Operation};

const MAX_BYTES: u32 = 24;

/// Returns the offsets of the words that stand for the parameter.
fn words(parameter: Parameter) -> Option<impl Iterator<Item = i32>> {
    let Parameter::Aggregate { size: size @ 4..=MAX_BYTES, align: 4 } = parameter else { return None };
    size.is_multiple_of(4).then(|| (0..size as i32).step_by(4))
}

fn in_words(parameters: &[Parameter]) -> Vec<Parameter> {
    let split = |&parameter: &Parameter| match words(parameter) {
        Some(words) => std::iter::repeat_n(Parameter::Scalar(Type::I32), words.count()),
        None => std::iter::repeat_n(parameter, 1),
    };
    parameters.iter().flat_map(split).collect()
}

pub fn run(function: &mut Function, context: &Context) -> bool {
    let has_structure = |parameters: &[Parameter]| parameters.iter().any(|&parameter| words(parameter).is_some());
    let is_wanted = has_structure(&function.signature.parameters)
        || function.calls().any(|call| has_structure(&call.signature.parameters));
    if !is_wanted || context.options.convention.is_some() {
        return false;
    }
    receive_words(function);
    function.blocks.ids().for_each(|block| pass_words(function, block));
    true
}

fn receive_words(function: &mut Function) {
    let mut stores = Vec::new();
    for (incoming, parameter) in
        std::mem::take(&mut function.parameters).into_iter().zip(function.signature.parameters.clone())
    {
        let (Incoming::Aggregate(slot), Some(words)) = (incoming, words(parameter)) else {
            function.parameters.push(incoming);
            continue;
        };
        for offset in words {
            let word = function.new_temp(Type::I32);
            let address = Address { base: Operand::Slot(slot, 0), offset };
            stores.push(Instruction::effect(
                Operation::Store { address, value: word.into(), access: Access::WORD },
                Location::NONE,
            ));
            function.parameters.push(Incoming::Scalar(word));
        }
    }
    function.signature.parameters = in_words(&function.signature.parameters);
    function.blocks[BlockId::ENTRY].instructions.splice(..0, stores);
}

fn pass_words(function: &mut Function, block: BlockId) {
    let mut emitted = Vec::new();
    for mut instruction in std::mem::take(&mut function.blocks[block].instructions) {
        if let Operation::Call(call) = &mut instruction.operation {
            for (base, &parameter) in std::mem::take(&mut call.arguments).into_iter().zip(&call.signature.parameters) {
                let Some(words) = words(parameter) else {
                    call.arguments.push(base);
                    continue;
                };
                for offset in words {
                    let word = function.new_temp(Type::I32);
                    let load = Operation::Load { address: Address { base, offset }, access: Access::WORD };
                    emitted.push(Instruction::assign(word, load, instruction.location));
                    call.arguments.push(word.into());
                }
            }
            call.signature.parameters = in_words(&call.signature.parameters);
        }
        emitted.push(instruction);
    }
    function.blocks[block].instructions = emitted;
}
