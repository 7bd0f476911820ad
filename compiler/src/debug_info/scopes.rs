//! Describes local variables in nested blocks, so that a debugger shows the right one of two variables with the same
//! name.
//!
//! The back ends do not know the source's blocks, so they are rebuilt here. A variable is in scope on a run of lines,
//! and its block is the code that came from those lines.

use gimli::constants::*;
use mipskit_sort::StableSort;
use rustc_hash::FxHashSet;

use super::Variable;
use super::entries::Entries;
use crate::mips::text::Extent;

struct Block<'a> {
    last_line: u32,
    names: FxHashSet<&'a str>,
}

/// Writes the `locals`, which must be in the order of their declarations.
pub(super) fn write(entries: &mut Entries, extent: &Extent, locals: &[Variable]) {
    let mut by_line: Vec<usize> = (0..extent.lines.len()).collect();
    by_line.stable_sort_by_key(|&index| (extent.lines[index].1.file, extent.lines[index].1.line));
    let function_end = extent.last_line();
    let mut open = vec![Block { last_line: function_end, names: FxHashSet::default() }];
    for variable in locals {
        let last_line = if variable.last_line == 0 { function_end } else { variable.last_line.min(function_end) };
        while open.pop_if(|block| block.last_line < last_line).is_some() {
            entries.close();
        }
        let innermost = open.last_mut().expect("no scope outlasts the function");
        if innermost.last_line != last_line || !innermost.names.insert(variable.name) {
            let before = |line| {
                let place = |index: usize| (extent.lines[index].1.file, extent.lines[index].1.line);
                by_line.partition_point(|&index| place(index) < (variable.declared.file, line))
            };
            let mut inside = by_line[before(variable.declared.line.min(last_line))..before(last_line + 1)].to_vec();
            inside.stable_sort();
            let runs = inside.chunk_by(|a, b| a + 1 == *b);
            let code = entries.ranges(runs.map(|run| (extent.lines[run[0]].0, extent.label_after(run[run.len() - 1]))));
            entries.open(DW_TAG_lexical_block, [(DW_AT_ranges, code)]);
            open.push(Block { last_line, names: FxHashSet::from_iter([variable.name]) });
        }
        entries.leaf(DW_TAG_variable, variable.attributes());
    }
    open.iter().skip(1).for_each(|_| entries.close());
}
