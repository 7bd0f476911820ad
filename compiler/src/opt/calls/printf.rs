//! Turns a `printf` whose result is dropped into something simpler: `fwrite` for plain text, `putchar` for `"%c"` and
//! `puts` for `"%s\n"`. A program that prints nothing else then links no formatting code.
//!
//! ```text
//! printf("%s\n", name)   =>   puts(name)
//! ```

use crate::opt::analysis::{Statics, statics};
use crate::program::{Access, AliasKind, Globals, Signature, SymbolKind, library};
use crate::scalar::{Type, Width};
use crate::tac::{Call, Instruction, Operand, Operation, Program};

pub fn run(program: &mut Program) {
    let Program { globals, functions } = program;
    let is_available = |name| library::is_available(&globals.symbols, name);
    if !["printf", "fwrite", "putchar", "puts", "stdout"].into_iter().all(is_available) {
        return;
    }
    let places = statics::places(globals);
    for function in functions {
        for id in function.blocks.ids() {
            for instruction in std::mem::take(&mut function.blocks[id].instructions) {
                let location = instruction.location;
                let is_word = |value| function.type_of(value) == Type::I32;
                let format = format(&instruction, Statics::new(globals, &places));
                let operation = match format.as_ref().map(|(format, arguments)| (&format[..], *arguments)) {
                    Some((b"%c", &[_, value])) if is_word(value) => call(globals, "putchar", &[value]),
                    Some((b"%s\n", &[_, value])) if is_word(value) => call(globals, "puts", &[value]),
                    Some((bytes, &[text])) if !bytes.contains(&b'%') => {
                        let stream = function.new_temp(Type::I32);
                        function.blocks[id].instructions.push(Instruction::assign(stream, stdout(globals), location));
                        call(
                            globals,
                            "fwrite",
                            &[text, Operand::int(1), Operand::int(bytes.len() as i32), stream.into()],
                        )
                    }
                    _ => instruction.operation,
                };
                function.blocks[id].instructions.push(Instruction { result: instruction.result, operation, location });
            }
        }
    }
}

/// Returns the constant format of a `printf` whose result is dropped, and all its arguments.
fn format<'a>(instruction: &'a Instruction, statics: Statics) -> Option<(Vec<u8>, &'a [Operand])> {
    let call = instruction.operation.as_call().filter(|_| instruction.result.is_none())?;
    let &Operand::Symbol(symbol, start) = call.arguments.first()? else { return None };
    if !matches!(statics.globals.symbols[call.direct()?].name(), "printf" | "__printf_without_floats") {
        return None;
    }
    let byte = |index| Some(statics.constant(symbol, start + index, Width::U8)?.as_int()? as u8);
    Some(((0..statics.string_length(symbol, start)?).map(byte).collect::<Option<_>>()?, &call.arguments))
}

fn call(globals: &mut Globals, name: &str, words: &[Operand]) -> Operation {
    let callee = Operand::Symbol(globals.symbols.external(name, SymbolKind::Function), 0);
    let signature = Signature::of_scalars(&vec![Type::I32; words.len()], Some(Type::I32));
    Operation::Call(Box::new(Call::new(callee, words.into(), signature)))
}

fn stdout(globals: &mut Globals) -> Operation {
    let mut access = Access::WORD;
    access.alias.kind = AliasKind::Pointer;
    Operation::Load { address: Operand::Symbol(globals.symbols.external("stdout", SymbolKind::Data), 0).into(), access }
}
