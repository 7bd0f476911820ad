//! Sends a `scanf` whose format is known to have no `%m` to a version that cannot allocate. A program that only reads
//! numbers then links no heap.

use crate::opt::analysis::{Statics, statics};
use crate::program::{SymbolKind, library};
use crate::scalar::Width;
use crate::tac::{Call, Operand, Operation, Program};

/// Each with the position of its format.
const FUNCTIONS: [(&str, usize); 3] = [("scanf", 0), ("fscanf", 1), ("sscanf", 1)];

pub fn run(program: &mut Program) {
    let Program { globals, functions } = program;
    if FUNCTIONS.iter().all(|(name, _)| globals.symbols.find(name).is_none()) {
        return;
    }
    let places = statics::places(globals);
    for function in functions {
        for id in function.blocks.ids() {
            for instruction in &mut function.blocks[id].instructions {
                if let Operation::Call(call) = &mut instruction.operation
                    && let Some(name) = plain_callee(call, Statics::new(globals, &places))
                {
                    let plain = globals.symbols.external(&format!("__plain_{name}"), SymbolKind::Function);
                    call.callee = Operand::Symbol(plain, 0);
                }
            }
        }
    }
}

fn plain_callee(call: &Call, statics: Statics) -> Option<&'static str> {
    let callee = library::name(&statics.globals.symbols[call.direct()?])?;
    let (name, position) = FUNCTIONS.into_iter().find(|(name, _)| *name == callee)?;
    let &Operand::Symbol(symbol, start) = call.arguments.get(position)? else { return None };
    let is_plain = |index| {
        let byte = statics.constant(symbol, start + index, Width::U8).and_then(|value| value.as_int());
        byte.is_some_and(|byte| byte as u8 != b'm')
    };
    (0..statics.string_length(symbol, start)?).all(is_plain).then_some(name)
}
