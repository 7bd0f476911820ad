//! Removes the functions and data that cannot be reached from any exported symbol. It also makes a variable read-only
//! if nothing writes it.
//!
//! ```text
//! static int f(void) { return 1; }
//! int main(void) { return 0; }       =>   int main(void) { return 0; }
//! ```

use crate::graph::Lists;
use crate::ids::Table;
use crate::opt::analysis::Effects;
use crate::options::Options;
use crate::program::SymbolKind;
use crate::tac::edit::symbols_in;
use crate::tac::{Operand, Program};

pub fn remove(program: &mut Program, options: &Options) {
    let Program { globals, functions } = program;
    let mut mentions = Vec::new();
    for function in functions.iter() {
        function.for_each_operand(|operand| {
            if let Operand::Symbol(symbol, _) = *operand {
                mentions.push((function.symbol, symbol));
            }
        });
        mentions.extend(function.blocks.values().filter_map(|block| Some((block.label?, function.symbol))));
    }
    mentions.extend(globals.data.iter().flat_map(|data| symbols_in(data).map(|symbol| (data.symbol, symbol))));
    let mentions = Lists::group(globals.symbols.len(), &mentions);

    let exported = globals.exported(&options.entry_points);
    // A debugger may be asked for any variable.
    let is_root = |symbol| exported[symbol] || options.debug && globals.symbols[symbol].kind == SymbolKind::Data;
    let mut work: Vec<_> = exported.ids().filter(|&symbol| is_root(symbol)).collect();
    let mut is_used = Table::filled(false, globals.symbols.len());
    while let Some(symbol) = work.pop() {
        if !std::mem::replace(&mut is_used[symbol], true) {
            work.extend(mentions.of(symbol));
        }
    }
    functions.retain(|function| is_used[function.symbol]);
    globals.data.retain(|data| is_used[data.symbol]);
}

pub fn mark_read_only(program: &mut Program, effects: &Effects) {
    for data in &mut program.globals.data {
        let variable = effects.variable(data.symbol);
        // Zeros take no room in the file unless they are read-only.
        let is_worthwhile = !data.items.is_empty() || data.size <= 8;
        data.read_only |= variable.is_private && !variable.is_written && !variable.is_volatile && is_worthwhile;
        data.is_never_written |= variable.is_tracked && !variable.is_written;
    }
}
