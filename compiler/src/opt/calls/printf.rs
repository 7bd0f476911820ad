//! Turns a `printf` of plain text, whose result is dropped, into an `fwrite`. A program that prints nothing else then
//! links no formatting code.

use crate::opt::analysis::{Statics, statics};
use crate::program::{Access, AliasKind, Globals, Signature, SymbolKind};
use crate::scalar::{Type, Width};
use crate::tac::{Call, Instruction, Operand, Operation, Program};

pub fn run(program: &mut Program) {
    let Program { globals, functions } = program;
    let is_the_programs = |name| globals.symbols.find(name).is_some_and(|id| globals.symbols[id].defined.is_some());
    if ["printf", "fwrite", "stdout"].into_iter().any(is_the_programs) {
        return;
    }
    let places = statics::places(globals);
    for function in functions {
        for id in function.blocks.ids() {
            for instruction in std::mem::take(&mut function.blocks[id].instructions) {
                let Some((text, length)) = plain_text(&instruction, Statics::new(globals, &places)) else {
                    function.blocks[id].instructions.push(instruction);
                    continue;
                };
                let stream = function.new_temp(Type::I32);
                let (load, call) = write(globals, [text, Operand::int(1), Operand::int(length), stream.into()]);
                let location = instruction.location;
                let steps = [Instruction::assign(stream, load, location), Instruction::effect(call, location)];
                function.blocks[id].instructions.extend(steps);
            }
        }
    }
}

fn plain_text(instruction: &Instruction, statics: Statics) -> Option<(Operand, i32)> {
    let call = instruction.operation.as_call().filter(|_| instruction.result.is_none())?;
    let &[text @ Operand::Symbol(symbol, start)] = &call.arguments[..] else { return None };
    if !matches!(statics.globals.symbols[call.direct()?].name(), "printf" | "__printf_without_floats") {
        return None;
    }
    let length = statics.string_length(symbol, start)?;
    let is_percent = |index| statics.constant(symbol, start + index, Width::U8) == Some(Operand::int(b'%'.into()));
    (!(0..length).any(is_percent)).then_some((text, length))
}

/// The load of `stdout`, and the call.
fn write(globals: &mut Globals, arguments: [Operand; 4]) -> (Operation, Operation) {
    let stdout = Operand::Symbol(globals.symbols.external("stdout", SymbolKind::Data), 0);
    let fwrite = Operand::Symbol(globals.symbols.external("fwrite", SymbolKind::Function), 0);
    let mut access = Access::WORD;
    access.alias.kind = AliasKind::Pointer;
    let call = Call::new(fwrite, arguments.into(), Signature::of_scalars(&[Type::I32; 4], Some(Type::I32)));
    (Operation::Load { address: stdout.into(), access }, Operation::Call(Box::new(call)))
}
