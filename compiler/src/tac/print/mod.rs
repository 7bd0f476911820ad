//! Prints three-address code. [`View::Code`] is the stored format, which [`super::parse`] reads back.

mod listing;
mod names;
mod tables;

use std::fmt::Write;

use mipskit_sort::StableSort;

use super::{BlockId, Function, Incoming, Operand, Program, Terminator, ssa};
use crate::LinkedText;
use crate::graph::Flow;
use crate::ids::Table;
use crate::program::{Data, DataItem, Globals, Hook, Inline, Linkage, Location, Passing, Symbol, SymbolId, SymbolKind};
use crate::scalar::Type;
use listing::{Listing, Records};
use names::{quoted, symbol_name};

pub use listing::ALIAS_KINDS;
pub(super) use names::is_name_byte;

/// The version of the stored format.
pub(super) const VERSION: u64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Code,
    Ssa,
    Quadruples,
    Triples,
    IndirectTriples,
    /// The control-flow graph, in Graphviz's DOT.
    Graph,
}

/// Prints a program, which may be in plain form or in SSA form.
pub fn show(program: &Program, view: View) -> String {
    show_linked(program, view).text
}

pub fn show_linked(program: &Program, view: View) -> LinkedText {
    let globals = &program.globals;
    let mut out = LinkedText::from(match view {
        View::Code | View::Ssa => declarations(program),
        View::Graph => "digraph program {\n  node [shape=box, fontname=\"monospace\"];\n".to_owned(),
        _ => String::new(),
    });
    let mut records = Records::default();
    for (number, function) in program.functions.iter().enumerate() {
        let function = in_form(function, view);
        let listing = Listing::of(&function, globals, view, &mut records);
        let header = header(&function, globals, &listing);
        match view {
            View::Code | View::Ssa => code(&mut out, &header, &listing, globals),
            View::Graph => graph(&mut out.text, number, &function, &header, &listing),
            View::Quadruples | View::Triples | View::IndirectTriples => {
                _ = writeln!(out, "{header}");
                out.append(match view {
                    View::Quadruples => tables::quadruples(&listing, globals),
                    _ => tables::triples(&listing, view == View::IndirectTriples, globals),
                });
                out.push_str("\n");
            }
        }
    }
    if view == View::Graph {
        out.push_str("}\n");
    }
    out
}

/// Returns the labels and statements of a function in plain form, each with its place in the source.
pub fn located_lines(function: &Function, globals: &Globals) -> Vec<(Location, String)> {
    let listing = Listing::of(&in_form(function, View::Code), globals, View::Code, &mut Records::default());
    let mut lines = Vec::new();
    for block in listing.blocks.values() {
        lines.extend(block.label.iter().map(|label| (Location::NONE, format!("{label}:"))));
        lines.extend(
            block.lines.iter().filter(|line| !line.text.is_empty()).map(|line| (line.location, line.text.clone())),
        );
    }
    lines
}

/// Gives each temporary the name that [`located_lines`] shows for it.
pub fn name_temps(function: &mut Function, globals: &Globals) {
    let listing = Listing::of(&in_form(function, View::Code), globals, View::Code, &mut Records::default());
    for (temp, info) in function.temps.iter_mut() {
        info.name = Some(listing.names.temp(temp)).filter(|name| !name.is_empty()).map(Into::into).or(info.name.take());
    }
}

fn in_form(function: &Function, view: View) -> Function {
    let mut function = function.clone();
    if view == View::Ssa {
        ssa::construct(&mut function);
        // A φ-function labels each operand with its predecessor, so two edges from one block must be told apart.
        for block in function.blocks.ids() {
            let mut targets = rustc_hash::FxHashSet::default();
            for index in 0..function.blocks[block].terminator.edges().len() {
                let edge = &function.blocks[block].terminator.edges()[index];
                if !targets.insert(edge.target) && !edge.arguments.is_empty() {
                    function.split_edge(block, index);
                }
            }
        }
    } else if function.blocks.values().any(|block| !block.parameters.is_empty()) {
        super::coalesce::coalesce(&mut function);
        ssa::destruct(&mut function);
    } else {
        return function;
    }
    function.keep_blocks(&Flow::of(&function).reading_order());
    function
}

fn code(out: &mut LinkedText, header: &str, listing: &Listing, globals: &Globals) {
    _ = writeln!(out, "\n{header}");
    for declaration in &listing.declarations {
        _ = writeln!(out, "    {declaration}");
    }
    for block in listing.blocks.values() {
        if let Some(label) = &block.label {
            _ = writeln!(out, "{label}:");
        }
        for line in block.lines.iter().filter(|line| !line.text.is_empty()) {
            out.link_location(line.location, globals);
            _ = writeln!(out, "    {}", line.text);
        }
        out.unlink();
    }
    out.push_str("end\n");
}

fn graph(out: &mut String, number: usize, function: &Function, header: &str, listing: &Listing) {
    let escaped = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    _ = writeln!(out, "  subgraph cluster_{number} {{\n    label=\"{}\";", escaped(header));
    for (id, block) in listing.blocks.iter() {
        let title = block.label.as_ref().map(|label| format!("{label}:"));
        let lines = title.iter().chain(block.lines.iter().map(|line| &line.text)).filter(|text| !text.is_empty());
        let text: String = lines.map(|text| escaped(text) + "\\l").collect();
        _ = writeln!(out, "    f{number}_{id} [label=\"{text}\"];");
        let terminator = &function.blocks[id].terminator;
        for (index, edge) in terminator.edges().iter().enumerate() {
            let is_branch = matches!(terminator, Terminator::Branch { .. });
            let note = if is_branch { [" [label=\"true\"]", " [label=\"false\"]"][index] } else { "" };
            _ = writeln!(out, "    f{number}_{id} -> f{number}_{}{note};", edge.target);
        }
    }
    out.push_str("  }\n");
}

fn header(function: &Function, globals: &Globals, listing: &Listing) -> String {
    let parameter = |incoming: &Incoming| match *incoming {
        Incoming::Scalar(temp) if function.temps[temp].ty == Type::I32 => listing.names.temp(temp).to_owned(),
        Incoming::Scalar(temp) => format!("{} {}", function.temps[temp].ty.name(), listing.names.temp(temp)),
        Incoming::Aggregate(slot) => listing.names.slot_with_size(function, slot),
    };
    let dots = (function.signature.passing == Passing::Variadic).then(|| "...".to_owned());
    let parameters: Vec<_> = function.parameters.iter().map(parameter).chain(dots).collect();
    let mut text = format!("function {}({})", symbol_name(globals, function.symbol), parameters.join(", "));
    if function.signature.result != Some(Type::I32) {
        _ = write!(text, " -> {}", function.signature.result.map_or("void", Type::name));
    }
    text += &specifiers(&globals.symbols[function.symbol]);
    text += match function.attributes.inline {
        Inline::Auto => "",
        Inline::Hinted => " inline",
        Inline::Always => " always_inline",
        Inline::Never => " noinline",
    };
    text += when(function.signature.passing == Passing::Separate, " separate");
    text += when(function.attributes.collected, " collected");
    for mark in &function.attributes.marks {
        _ = write!(text, " mark {}", quoted(mark.as_bytes()));
    }
    text
}

fn when(condition: bool, word: &str) -> &str {
    if condition { word } else { "" }
}

fn specifiers(symbol: &Symbol) -> String {
    let section = symbol.section.as_ref().map(|name| format!(" section {}", quoted(name.as_bytes())));
    [
        when(symbol.linkage == Linkage::Internal, " static"),
        when(symbol.linkage == Linkage::Weak, " weak"),
        when(symbol.no_return, " noreturn"),
        when(symbol.returns_twice, " returns_twice"),
        when(symbol.is_kept, " used"),
        section.as_deref().unwrap_or_default(),
    ]
    .concat()
}

fn declarations(program: &Program) -> String {
    let globals = &program.globals;
    let name = |symbol| symbol_name(globals, symbol);
    let mut out = format!("version {VERSION}\n");
    let mut externals: Vec<_> =
        undefined_symbols(program).into_iter().map(|id| (name(id), &globals.symbols[id])).collect();
    externals.stable_sort_by(|first, second| first.0.cmp(&second.0));
    for (name, symbol) in externals {
        if let Some(assembly) = &symbol.assembly {
            _ = writeln!(out, "# {name} is the inline assembly {}", quoted(assembly.text.as_bytes()));
        }
        let kind = if symbol.kind == SymbolKind::Function { "function" } else { "data" };
        _ = writeln!(out, "extern {kind} {name}{}", specifiers(symbol).replace(" static", ""));
    }
    for data in &globals.data {
        let specifiers = specifiers(&globals.symbols[data.symbol]) + when(data.read_only, " const");
        _ = writeln!(
            out,
            "global {}[{}] align {}{specifiers}{}",
            name(data.symbol),
            data.size,
            data.align,
            contents(data, globals)
        );
    }
    for &(new, old) in &globals.aliases {
        _ = writeln!(out, "alias {}{} = {}", name(new), specifiers(&globals.symbols[new]), name(old));
    }
    for (word, functions) in [("constructor", &globals.constructors), ("destructor", &globals.destructors)] {
        for hook in functions {
            let priority = format!(" priority {}", hook.priority);
            let is_given = hook.priority != Hook::DEFAULT_PRIORITY;
            _ = writeln!(out, "{word} {}{}", name(hook.function), when(is_given, &priority));
        }
    }
    out
}

fn undefined_symbols(program: &Program) -> Vec<SymbolId> {
    let globals = &program.globals;
    let mut wanted = Table::filled(false, globals.symbols.len());
    for function in &program.functions {
        function.for_each_operand(|operand| {
            if let Operand::Symbol(symbol, _) = *operand {
                wanted[symbol] = true;
            }
        });
    }
    globals.data.iter().flat_map(super::edit::symbols_in).for_each(|symbol| wanted[symbol] = true);
    globals.hooks().for_each(|symbol| wanted[symbol] = true);
    globals.aliases.iter().for_each(|&(_, old)| wanted[old] = true);

    globals.aliases.iter().for_each(|&(new, _)| wanted[new] = false);
    globals.data.iter().for_each(|data| wanted[data.symbol] = false);
    for function in &program.functions {
        wanted[function.symbol] = false;
        function.blocks.values().filter_map(|block| block.label).for_each(|label| wanted[label] = false);
    }
    wanted.ids().filter(|&symbol| wanted[symbol]).collect()
}

fn contents(data: &Data, globals: &Globals) -> String {
    let mut parts = Vec::new();
    let mut end = 0;
    for (offset, item) in &data.items {
        if *offset > end {
            parts.push(format!("zero {}", offset - end));
        }
        end = offset + super::edit::item_size(item);
        parts.push(match *item {
            DataItem::Bytes(ref bytes) => bytes_text(bytes, data.align),
            DataItem::Address { symbol, offset } => names::address(&symbol_name(globals, symbol), offset),
            DataItem::Difference(first, second) => {
                format!("&{} - &{}", symbol_name(globals, first), symbol_name(globals, second))
            }
        });
    }
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() { String::new() } else { format!(" = {}", parts.join(", ")) }
}

/// Prints bytes as a list of words if they can be words and do not look like text, and otherwise as a string.
fn bytes_text(bytes: &[u8], align: u32) -> String {
    let is_text =
        bytes.len() > 4 && bytes[..bytes.len() - 1].iter().all(|byte| (b' '..=b'~').contains(byte) || *byte == b'\n');
    match bytes.as_chunks::<4>() {
        (words, []) if align >= 4 && !is_text => {
            words.iter().map(|&word| i32::from_le_bytes(word).to_string()).collect::<Vec<_>>().join(", ")
        }
        _ => quoted(bytes),
    }
}

/// Returns the block that is printed after this one, and so is reached without a jump.
fn following(block: BlockId) -> BlockId {
    BlockId(block.0 + 1)
}
