//! Tells the linker when no format of `scanf` in this code can hold `%m`, the conversion that allocates. If that is
//! true of the whole program, the linker leaves out that conversion's code and the heap that it needs.
//!
//! It is known when every use of a function of the `scanf` family is a call with a constant format that lacks it.

use crate::ids::Table;
use crate::opt::analysis::{Statics, statics};
use crate::program::{DataItem, SymbolId};
use crate::scalar::Width;
use crate::tac::{Call, Operand, Program};

/// The library's function that carries out `%m`.
const ALLOCATING_SCAN: &str = "__scan_allocated";

pub fn run(program: &mut Program) {
    if never_allocates(program) {
        program.globals.assumptions.push(("unused", ALLOCATING_SCAN.into()));
    }
}

fn never_allocates(Program { globals, functions }: &Program) -> bool {
    let symbols = || globals.symbols.iter().map(|(_, symbol)| symbol);
    let scans: Table<SymbolId, bool> =
        symbols().map(|symbol| symbol.defined.is_none() && symbol.name().contains("scanf")).collect();
    // Assembly may call anything.
    let has_assembly = !globals.assembly.is_empty() || symbols().any(|symbol| symbol.assembly.is_some());
    if has_assembly || !scans.values().any(|&it| it) {
        return false;
    }
    let places = statics::places(globals);
    let in_data = globals.data.iter().flat_map(|data| &data.items);
    let mut mentions =
        in_data.filter(|(_, item)| matches!(item, DataItem::Address { symbol, .. } if scans[*symbol])).count();
    let mut plain_calls = 0;
    for function in functions {
        for (_, block) in function.blocks.iter() {
            block.for_each_operand(|it| mentions += usize::from(matches!(*it, Operand::Symbol(it, _) if scans[it])));
        }
        let calls = function.calls().filter(|call| call.direct().is_some_and(|callee| scans[callee]));
        plain_calls +=
            calls.filter(|call| has_plain_format(call, Statics::new(globals, &places)) == Some(true)).count();
    }
    plain_calls > 0 && plain_calls == mentions
}

/// Tells whether the call's format lacks the modifier `m`, if the format is known.
fn has_plain_format(call: &Call, statics: Statics) -> Option<bool> {
    let position = match statics.globals.symbols[call.direct()?].name() {
        "scanf" => 0,
        "fscanf" | "sscanf" => 1,
        _ => return None,
    };
    let &Operand::Symbol(symbol, start) = call.arguments.get(position)? else { return None };
    let byte = |index| Some(statics.constant(symbol, start + index, Width::U8)?.as_int()? as u8);
    let format: Vec<u8> = (0..statics.string_length(symbol, start)?).map(byte).collect::<Option<_>>()?;
    Some(!format.windows(2).any(|pair| matches!(pair, [b'%' | b'*' | b'0'..=b'9', b'm'])))
}
