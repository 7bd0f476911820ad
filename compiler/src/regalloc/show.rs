//! Prints `--emit liveness` and `--emit interference`. Both take a function that has not been allocated yet.

use std::fmt::{self, Display, Formatter, Write, from_fn};

use mipskit_sort::StableSort;

use super::interference::Interference;
use super::liveness::{LiveSet, Liveness, value_written};
use super::palette::Palette;
use super::{Options, Placement, copies};
use crate::LinkedText;
use crate::ids::Table;
use crate::mips::code::{Class, Printer, Register};
use crate::program::Globals;

/// Shows the code with the values that are live into each block and after each instruction.
pub fn show_liveness(printer: Printer<'_>, globals: &Globals) -> LinkedText {
    let mut out = LinkedText::default();
    let function = printer.function;
    let liveness = Liveness::of(function);
    let list = |live: &LiveSet| {
        let mut values = live.values().to_vec();
        values.stable_sort();
        let all = (live.physical - function.reserved).iter().chain(values);
        all.map(|register| format!(" {}", printer.register(register))).collect::<String>()
    };
    _ = writeln!(out, "function {}", printer.symbols[function.symbol].name());
    let mut live = LiveSet::new(function);
    for (id, block) in function.blocks.iter() {
        live.reset(liveness.live_out(id));
        let mut lines = Vec::new();
        for instruction in block.instructions.iter().rev() {
            let mut text = printer.instruction(instruction).to_string();
            if instruction.is_terminator() && !block.successors.is_empty() {
                text += &format!(" -> {:?}", block.successors);
            }
            let when = if instruction.is_terminator() { "live out" } else { "live" };
            lines.push((instruction.location, format!("    {text:<44} # {when}:{}\n", list(&live))));
            live.step_back(instruction);
        }
        out.unlink();
        _ = writeln!(out, "{:<48} # live in:{}", format!("{id}:"), list(&live));
        for (location, line) in lines.into_iter().rev() {
            out.link_location(location, globals);
            out.push_str(&line);
        }
    }
    out
}

/// Shows the interference graph as a DOT subgraph. Each node is coloured by the register that `placements` gives it,
/// and dashed edges are copies.
pub fn show_interference<'a>(
    printer: Printer<'a>,
    options: &'a Options,
    placements: &'a Table<Register, Placement>,
) -> impl Display + 'a {
    from_fn(move |f| {
        let function = printer.function;
        let graph = Interference::of(function, &Liveness::of(function));
        let palette = Palette::new(function, options);
        let node = |value: Register| format!("f{}_{}", function.symbol.0, value.0);
        let (integers, floats) = (palette.of(Class::Integer).len(), palette.of(Class::Float).len());
        let name = quoted(printer.symbols[function.symbol].name());
        writeln!(f, "  subgraph cluster_{} {{", function.symbol.0)?;
        writeln!(f, "    label=\"{name} ({}, K = {integers}, {floats} for floats)\";", options.allocator)?;
        let mut values: Vec<_> = function.instructions().filter_map(value_written).collect();
        values.stable_sort();
        values.dedup();
        for &value in &values {
            write!(f, "    {} [label=\"{}\\n", node(value), quoted(&printer.register(value).to_string()))?;
            write_placement(f, palette, function.class(value), placements[value])?;
        }
        for &value in &values {
            let later = graph.neighbours[value].iter().filter(|&&other| other > value);
            later.into_iter().try_for_each(|&other| writeln!(f, "    {} -- {};", node(value), node(other)))?;
        }
        for copy in copies::affinities(function).iter().filter(|copy| copy.to.is_virtual() && copy.from.is_virtual()) {
            writeln!(f, "    {} -- {} [style=dashed];", node(copy.to), node(copy.from))?;
        }
        writeln!(f, "  }}")
    })
}

/// Ends a node's label with where the value lives, and adds its colour.
fn write_placement(f: &mut Formatter<'_>, palette: Palette, class: Class, placement: Placement) -> fmt::Result {
    let Placement { registers, is_spilled } = placement;
    let text = match (registers.is_empty(), is_spilled) {
        (true, true) => "spilled".to_owned(),
        (true, false) => "no register".to_owned(),
        (false, true) => format!("{registers}, spilled"),
        (false, false) => registers.to_string(),
    };
    let shape = if class == Class::Float { "box" } else { "ellipse" };
    let style = if is_spilled { "filled,dashed" } else { "filled" };
    // Steps of the golden ratio keep any number of hues well apart.
    let fill = match palette.all.iter().position(|register| registers.contains(register)) {
        Some(index) => format!("{:.3} 0.45 1.0", (index as f64 * 0.618).fract()),
        None => "lightgray".to_owned(),
    };
    writeln!(f, "{text}\", shape={shape}, style=\"{style}\", fillcolor=\"{fill}\"];")
}

fn quoted(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
