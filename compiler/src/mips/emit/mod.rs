//! Writes finished code as assembly text.

mod spell;
mod unwind;

use std::fmt::{Display, from_fn};

use mipskit_isa::Convention;
use mipskit_sort::StableSort;

use super::FunctionReport;
use super::abi::write_stub;
use super::code::{Function, Instruction, Operation, TableId};
use super::frame::Frame;
use super::listing::{Listing, Piece, PieceId, inverted};
use super::text::{Assembly, Header, Section, section_of};
use super::unit::Unit;
use crate::debug_info;
use crate::ids::Table;
use crate::options::Level;
use crate::program::Passing;
use crate::program::SymbolId;
use crate::program::assembly::InlineAssembly;
use crate::scalar::Value;
use crate::tac;
use unwind::Unwinder;

/// A branch can span this many instructions. SPIM 8 keeps only fourteen bits of the distance.
const REACH: usize = 32_000;
const SPIM_REACH: usize = 8_000;
/// The most that an assembler makes of one of our pseudo-instructions.
const MACRO_WORDS: usize = 6;

/// A function whose code is finished.
pub struct Finished<'a> {
    pub source: &'a tac::Function,
    /// The function still has its slots, but its instructions have moved to the listing.
    pub function: Function,
    pub frame: Frame,
    pub listing: Listing,
    pub near_tables: Table<TableId, bool>,
    pub stray_labels: Vec<SymbolId>,
}

pub fn program(unit: &Unit, functions: &[Finished], reports: &[FunctionReport]) -> String {
    let mut out = Assembly::new(unit.globals, unit.options);
    for code in functions {
        Writer { out: &mut out, unit, code }.function();
    }
    out.allow_macros(true);
    literals(&mut out, unit);
    for data in &unit.globals.data {
        out.datum(data, section_of(data, unit.storage.is_near(data.symbol)));
    }
    let keeps_variables = unit.options.level == Level::O0;
    let is_o32 = unit.options.convention.as_ref().is_none_or(|convention| *convention == Convention::o32());
    let described = functions.iter().zip(reports).map(|(code, report)| debug_info::Function {
        attributes: &code.source.attributes,
        record: &report.record,
        keeps_variables,
        is_o32: is_o32 && code.source.signature.passing != Passing::Separate,
    });
    debug_info::write(&mut out, described);
    out.finish()
}

fn literal_label(number: u32) -> impl Display {
    from_fn(move |f| write!(f, ".Lliteral{number}"))
}

/// Doubles come first, so that none needs padding.
fn literals(out: &mut Assembly, unit: &Unit) {
    for (is_near, section) in [(true, Section::SmallData), (false, Section::ReadOnly)] {
        let numbered = (0..).zip(&unit.storage.literals);
        let mut table: Vec<(u32, Value)> =
            numbered.filter(|(_, it)| it.1 == is_near).map(|(number, it)| (number, it.0)).collect();
        table.stable_sort_by_key(|(_, value)| std::cmp::Reverse(value.ty().size()));
        if !table.is_empty() {
            out.open_section("literals", section, 8);
        }
        for (number, value) in table {
            let (low, high) = (value.bits() as i32, (value.bits() >> 32) as i32);
            out.label(literal_label(number));
            match value {
                Value::I32(_) => out.instruction(".word", low),
                Value::F32(_) => out.instruction(".word", format_args!("{low}\t# {value}")),
                _ => out.instruction(".word", format_args!("{low}, {high}\t# {value}")),
            }
        }
    }
}

struct Writer<'a, 'unit> {
    out: &'a mut Assembly<'unit>,
    unit: &'a Unit<'unit>,
    code: &'a Finished<'unit>,
}

impl<'unit> Writer<'_, 'unit> {
    fn function(&mut self) {
        let Finished { source, listing, .. } = self.code;
        let (conventions, symbol) = (&self.unit.conventions, source.symbol);
        let is_body = conventions.has_stub(symbol);
        if is_body {
            write_stub(self.out, symbol, &source.signature, conventions.own(), source.start);
        }
        let convention = &conventions.of_function(symbol).name;
        let header = Header { symbol, is_body, convention, marks: &source.attributes.marks, location: source.start };
        self.out.begin_function(&header);

        let order = listing.order();
        let mut unwinder = Unwinder::begin(self.out, self.code, &order, self.unit.options.debug);
        let far = self.far_branches(&order);
        let mut is_target = Table::filled(false, listing.pieces.len());
        order.iter().flat_map(|&id| &listing.pieces[id].targets).for_each(|&target| is_target[target] = true);
        for &id in &order {
            let piece = &listing.pieces[id];
            piece.labels.iter().for_each(|&label| self.out.label(self.out.name(label)));
            if is_target[id] {
                self.out.label(self.piece_label(id));
            }
            unwinder.enter(self.out, id);
            self.piece(id, piece, far[id], &mut unwinder);
        }
        self.code.stray_labels.iter().for_each(|&label| self.out.label(self.out.name(label)));
        // The address of the function's end, which a last call returns to, must not be that of the next function.
        if order.last().is_some_and(|&last| listing.pieces[last].jump.is_none()) || !self.code.stray_labels.is_empty() {
            self.out.line("\tnop");
        }
        unwinder.end(self.out);
        self.out.end_function(&header);
        self.data(&order);
    }

    fn piece(&mut self, id: PieceId, piece: &Piece, is_far: bool, unwinder: &mut Unwinder) {
        for instruction in &piece.body {
            self.instruction(instruction);
            unwinder.step(self.out, instruction);
        }
        let Some(jump) = piece.jump else { return };
        if let Some(assembly) = self.assembly_of(piece) {
            // What fills the delay slot of a call runs before the callee.
            if let Some(slot) = &piece.slot {
                self.instruction(slot);
                unwinder.step(self.out, slot);
            }
            self.out.locate(jump.location);
            return self.out.inline_assembly(&assembly.text);
        }
        let target = piece.targets.first().map(|&target| self.piece_label(target).to_string()).unwrap_or_default();
        let past = is_far.then(|| format!("{}_past", self.piece_label(id)));
        self.jump(&if is_far { inverted(jump) } else { jump }, past.as_ref().unwrap_or(&target));
        match &piece.slot {
            Some(slot) => {
                self.instruction(slot);
                unwinder.step(self.out, slot);
            }
            None if self.unit.is_spim() => {}
            None => self.out.line("\tnop"),
        }
        if let Some(past) = past {
            self.out.jump("j", target);
            self.out.label(past);
        }
    }

    fn assembly_of(&self, piece: &Piece) -> Option<&'unit InlineAssembly> {
        let Operation::Call(call) = piece.jump?.operation else { return None };
        self.unit.globals.symbols[call.callee?].assembly.as_deref()
    }

    /// Finds the branches that may not reach their targets, and so must branch round a jump instead.
    fn far_branches(&self, order: &[PieceId]) -> Table<PieceId, bool> {
        let pieces = &self.code.listing.pieces;
        let words = |instruction: &Instruction| if instruction.is_macro() { MACRO_WORDS } else { 1 };
        let (mut spans, mut end) = (Table::filled((0, 0), pieces.len()), 0);
        for &id in order {
            let start = end;
            end += pieces[id].body.iter().map(words).sum::<usize>() + if pieces[id].is_branch() { 4 } else { 2 };
            end += self.assembly_of(&pieces[id]).map_or(0, |it| it.text.split(['\n', ';']).count() * MACRO_WORDS);
            spans[id] = (start, end);
        }
        let reach = if self.unit.is_spim() { SPIM_REACH } else { REACH };
        pieces
            .iter()
            .map(|(id, piece)| piece.is_branch() && spans[id].1.abs_diff(spans[piece.targets[0]].0) > reach)
            .collect()
    }

    /// Writes the jump tables that are still used, and a static record.
    fn data(&mut self, order: &[PieceId]) {
        let Finished { listing, near_tables, frame, source, .. } = self.code;
        let mut is_used = Table::filled(false, listing.tables.len());
        for jump in order.iter().filter_map(|&id| listing.pieces[id].jump) {
            if let Operation::JumpRegister(Some(table)) = jump.operation {
                is_used[table] = true;
            }
        }
        let name = self.out.name(source.symbol);
        for (table, entries) in listing.tables.iter().filter(|&(table, _)| is_used[table]) {
            let section = if near_tables[table] { Section::SmallData } else { Section::ReadOnly };
            self.out.open_section(format_args!("{name}.{table}"), section, 4);
            self.out.label(table_label(source.symbol, table));
            entries.iter().for_each(|&entry| self.out.instruction(".word", self.piece_label(entry)));
        }
        if let Some(record) = frame.fixed.filter(|record| record.size > 0) {
            let label = name.with_suffix(".record");
            self.out.open_section(
                label,
                if record.is_near { Section::SmallZeroed } else { Section::Zeroed },
                record.align,
            );
            self.out.label(label);
            self.out.instruction(".space", record.size);
        }
    }

    fn piece_label(&self, piece: PieceId) -> impl Display + use<> {
        let function = self.code.source.symbol.0;
        from_fn(move |f| write!(f, ".L{function}_{piece}"))
    }
}

fn table_label(function: SymbolId, table: TableId) -> impl Display {
    from_fn(move |f| write!(f, ".L{}_{table}", function.0))
}
