//! Tells the linker which rare features of `printf` and `scanf` the whole program cannot reach, so that it links
//! neither their code nor the heap that `%m` needs. That is known when every use is a call with a constant format.

use crate::ids::Table;
use crate::opt::analysis::{Statics, statics};
use crate::program::{DataItem, SymbolId};
use crate::scalar::Width;
use crate::tac::{Call, Operand, Program};

struct Feature {
    /// The library's function that provides it.
    function: &'static str,
    /// A format without this byte does not use it.
    sign: u8,
    /// Whether a function of the library with this name takes such a format.
    takes_format: fn(&str) -> bool,
}

const FEATURES: [Feature; 2] = [
    Feature {
        function: "__numbered_argument",
        sign: b'$',
        takes_format: |name| {
            name.contains("printf") || matches!(name.trim_start_matches('v'), "err" | "errx" | "warn" | "warnx")
        },
    },
    Feature { function: "__scan_allocated", sign: b'm', takes_format: |name| name.contains("scanf") },
];

pub fn run(program: &mut Program) {
    // Assembly may call anything.
    let globals = &program.globals;
    if !globals.assembly.is_empty() || globals.symbols.iter().any(|(_, symbol)| symbol.assembly.is_some()) {
        return;
    }
    let unused = FEATURES.iter().filter(|feature| is_unused(feature, program));
    let names: Vec<&str> = unused.map(|feature| feature.function).collect();
    if !names.is_empty() {
        program.globals.assumptions.push(("unused", names.join(",")));
    }
}

fn is_unused(feature: &Feature, Program { globals, functions }: &Program) -> bool {
    let takes_format = |symbol: SymbolId| {
        globals.symbols[symbol].defined.is_none() && (feature.takes_format)(globals.symbols[symbol].name())
    };
    let is_concerned: Table<SymbolId, bool> = globals.symbols.iter().map(|(symbol, _)| takes_format(symbol)).collect();
    let places = statics::places(globals);
    let in_data = globals.data.iter().flat_map(|data| &data.items);
    let mut mentions =
        in_data.filter(|(_, item)| matches!(item, DataItem::Address { symbol, .. } if is_concerned[*symbol])).count();
    let mut plain_calls = 0;
    for function in functions {
        for (_, block) in function.blocks.iter() {
            block.for_each_operand(|it| {
                mentions += usize::from(matches!(*it, Operand::Symbol(it, _) if is_concerned[it]))
            });
        }
        let calls = function.calls().filter(|call| call.direct().is_some_and(|callee| is_concerned[callee]));
        plain_calls +=
            calls.filter(|call| lacks(call, feature.sign, Statics::new(globals, &places)) == Some(true)).count();
    }
    plain_calls > 0 && plain_calls == mentions
}

/// Whether the format of the call lacks `sign`, if the format is known.
fn lacks(call: &Call, sign: u8, statics: Statics) -> Option<bool> {
    let position = match statics.globals.symbols[call.direct()?].name() {
        "printf" | "__printf_without_floats" | "scanf" => 0,
        "fprintf" | "sprintf" | "fscanf" | "sscanf" => 1,
        "snprintf" => 2,
        _ => return None,
    };
    let &Operand::Symbol(symbol, start) = call.arguments.get(position)? else { return None };
    let byte = |index| Some(statics.constant(symbol, start + index, Width::U8)?.as_int()? as u8);
    Some((0..statics.string_length(symbol, start)?).all(|index| byte(index).is_some_and(|byte| byte != sign)))
}
