//! Prints the three textbook ways to store three-address code (Aho, Lam, Sethi and Ullman, *Compilers*, section 6.2).
//!
//! A *quadruple* names its result. A *triple* has no result field. Other triples refer to it by its position, so it
//! cannot be moved. Here is `x = a * b + c` in both forms:
//!
//! ```text
//!    op  arg1  arg2  result               op  arg1  arg2
//! 0  *   a     b     t1              (0)  *   a     b
//! 1  +   t1    c     x               (1)  +   (0)   c
//!                                    (2)  =   x     (1)
//! ```
//!
//! *Indirect triples* add a list of statements that point at the triples, so that only that list need be reordered.

use rustc_hash::FxHashMap;

use super::listing::{Line, Listing, Outcome};
use crate::LinkedText;
use crate::ids::Table;
use crate::program::{Globals, Location};
use crate::tac::BlockId;

/// A row of a table: its place in the source, and its cells.
type Row = (Location, Vec<String>);

pub fn quadruples(listing: &Listing, globals: &Globals) -> LinkedText {
    let starts = starts(listing, |_| 1);
    let row = |(number, line): (usize, &Line)| {
        let result = match &line.outcome {
            Outcome::None => String::new(),
            Outcome::Temporary(name) | Outcome::Variable(name) | Outcome::Stored(name) => name.clone(),
            Outcome::Jump(target) => format!("({})", starts[*target]),
        };
        let [first, second] = two_fields(&line.arguments);
        (line.location, vec![number.to_string(), line.op.clone(), first, second, result])
    };
    table(&["", "op", "arg1", "arg2", "result"], lines(listing).enumerate().map(row).collect(), globals)
}

pub fn triples(listing: &Listing, indirect: bool, globals: &Globals) -> LinkedText {
    let starts = starts(listing, |line| 1 + usize::from(needs_two_triples(line)));
    let mut positions = FxHashMap::default();
    let mut position = 0;
    for line in lines(listing) {
        if let Outcome::Temporary(name) = &line.outcome {
            positions.insert(name, format!("({position})"));
        }
        position += 1 + usize::from(needs_two_triples(line));
    }
    let refer = |name: &String| positions.get(name).unwrap_or(name).clone();

    let mut rows: Vec<Row> = Vec::new();
    for line in lines(listing) {
        let mut add = |op: &str, [first, second]: [String; 2]| {
            let position = format!("({})", rows.len());
            rows.push((line.location, vec![position.clone(), op.to_owned(), first, second]));
            position
        };
        let arguments = two_fields(&line.arguments.iter().map(refer).collect::<Vec<_>>());
        match &line.outcome {
            Outcome::None | Outcome::Temporary(_) => add(&line.op, arguments),
            Outcome::Variable(name) => {
                let value = if needs_two_triples(line) { add(&line.op, arguments) } else { arguments[0].clone() };
                add("=", [name.clone(), value])
            }
            Outcome::Stored(value) => {
                let place = add(&line.op, arguments);
                add("=", [place, refer(value)])
            }
            Outcome::Jump(target) => {
                let target = if indirect { format!("S{}", starts[*target]) } else { format!("({})", starts[*target]) };
                match (line.arguments.len(), line.op.split_once(' ').unwrap_or(("if", &line.op))) {
                    (0, _) => add(&line.op, [target, String::new()]),
                    (1, _) => add(&line.op, [arguments[0].clone(), target]),
                    (_, (jump, test)) => {
                        let test = add(test, arguments);
                        add(jump, [test, target])
                    }
                }
            }
        };
    }
    let statement =
        |(number, (location, _)): (usize, &Row)| (*location, vec![format!("S{number}"), format!("({number})")]);
    let statements = indirect.then(|| rows.iter().enumerate().map(statement).collect());
    let statements = statements.map(|statements| table(&["statement", "triple"], statements, globals));
    LinkedText::join(statements.into_iter().chain([table(&["", "op", "arg1", "arg2"], rows, globals)]))
}

/// Returns true if the line needs a second triple, to hold what a quadruple has in its result field.
fn needs_two_triples(line: &Line) -> bool {
    match line.outcome {
        Outcome::None | Outcome::Temporary(_) => false,
        Outcome::Variable(_) => line.op != "=",
        Outcome::Stored(_) => true,
        Outcome::Jump(_) => line.arguments.len() > 1,
    }
}

fn lines<'listing>(listing: &'listing Listing) -> impl Iterator<Item = &'listing Line> {
    listing.blocks.values().flat_map(|block| &block.lines)
}

/// Returns the number of the first row of each block.
fn starts(listing: &Listing, rows: impl Fn(&Line) -> usize) -> Table<BlockId, usize> {
    let sizes = listing.blocks.values().map(|block| block.lines.iter().map(&rows).sum::<usize>());
    sizes.scan(0, |next, size| Some(std::mem::replace(next, *next + size))).collect()
}

fn two_fields(arguments: &[String]) -> [String; 2] {
    arguments.split_first().map(|(first, rest)| [first.clone(), rest.join(", ")]).unwrap_or_default()
}

fn table(headings: &[&str], mut rows: Vec<Row>, globals: &Globals) -> LinkedText {
    rows.insert(0, (Location::NONE, headings.iter().map(|&heading| heading.to_owned()).collect()));
    let width = |column: usize| rows.iter().map(|(_, row)| row[column].chars().count()).max().unwrap_or(0).min(40);
    let widths: Vec<_> = (0..headings.len()).map(width).collect();
    let mut text = LinkedText::default();
    for (location, row) in &rows {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        text.link_location(*location, globals);
        text.push_str(cells.trim_end());
        text.push_str("\n");
    }
    text
}
