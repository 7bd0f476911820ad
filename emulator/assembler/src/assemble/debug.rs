//! Obeys `.file` and `.loc`, and makes the DWARF line table from them (DWARF 5, section 6.2).
//!
//! The table is a program for a small state machine, in which each row is given by its differences from the row before.
//! We encode it ourselves, because a compiler's own `.debug_info` refers to files by their `.file` numbers, and so
//! those numbers must not change.

use std::collections::BTreeMap;
use std::path::Path;

use gimli::constants::*;
use gimli::leb128::write::Leb128;
use mipskit_sort::CollectByInsertion;

use super::Assembler;
use super::cursor::{Cursor, lossy};
use super::expression::Value;
use super::problem::{Outcome, Problem};
use super::symbols::SymbolId;
use crate::object::SectionKind;
use crate::relocation::{RelocationKind, write_word};
use crate::{LineRow, Position};

const MAX_FILE_NUMBER: u32 = 100_000;
const ADDRESS_SIZE: u8 = 4;

/// A row of the line table. The file of its position is a `.file` number.
#[derive(Clone, Copy)]
struct Row {
    offset: u32,
    position: Position,
    is_statement: bool,
    ends_prologue: bool,
}

#[derive(Default)]
pub struct DebugInfo {
    /// Maps each `.file` number to an index in the object's list of files.
    files: BTreeMap<u32, u32>,
    /// The position that `.loc` last gave.
    pub source_position: Option<Position>,
    /// `.loc` has said `is_stmt 0`, so the rows that follow do not begin statements.
    between_statements: bool,
    /// The rows of each section.
    rows: BTreeMap<u32, Vec<Row>>,
}

pub fn leb128(number: i64, signed: bool) -> Leb128 {
    if signed { Leb128::signed(number) } else { Leb128::unsigned(number as u64) }
}

impl Assembler<'_> {
    /// `.file [number] ["folder"] "name" [md5 ...]`
    pub(super) fn source_file(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        if cursor.peek() != b'"' {
            let number = self.bounded(cursor, MAX_FILE_NUMBER, "a file's number")?;
            let mut name = lossy(&cursor.string()?).into_owned();
            if cursor.peek() == b'"' {
                name = Path::new(&name).join(&*lossy(&cursor.string()?)).to_string_lossy().into_owned();
            }
            self.debug.files.insert(number, self.sources.number(&name.replace('\0', "")));
        }
        cursor.rest();
        Ok(())
    }

    /// `.loc file line [column] [option [value]] ...`
    pub(super) fn source_line(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (start, number) = (cursor.at, self.bounded(cursor, MAX_FILE_NUMBER, "a file's number")?);
        let undeclared = || Problem::new(cursor.since(start), format!("no `.file {number}` comes before this"));
        let file = *self.debug.files.get(&number).ok_or_else(undeclared)?;
        let line = self.bounded(cursor, u32::MAX, "a line")?;
        let column = if cursor.peek().is_ascii_digit() { self.bounded(cursor, u32::MAX, "a column")? } else { 0 };
        let mut ends_prologue = false;
        while cursor.more() {
            match cursor.name()? {
                b"is_stmt" => self.debug.between_statements = self.constant(cursor)? == 0,
                b"prologue_end" => ends_prologue = true,
                b"view" if !matches!(cursor.peek(), b'-' | b'0') => {
                    let name = cursor.name()?;
                    self.assign(name, Value::of(0), cursor.span_of(name))?;
                }
                b"view" | b"discriminator" | b"isa" => drop(self.constant(cursor)?),
                _ => {}
            }
        }
        // Line 0 is code that a compiler made up, which is best shown with the line before it.
        if line != 0 {
            self.debug.source_position = Some(Position { file, line, column });
        }
        let (offset, position) = (self.output.offset(), Position { file: number, line, column });
        let row = Row { offset, position, is_statement: !self.debug.between_statements, ends_prologue };
        self.debug.rows.entry(self.output.current).or_default().push(row);
        Ok(())
    }

    pub(super) fn note_source_line(&mut self) {
        let (address, position) = (self.output.offset(), self.debug.source_position.unwrap_or_default());
        let rows = &mut self.output.section().notes.source_lines;
        if rows.last().map(|row| row.position).unwrap_or_default() != position {
            rows.push(LineRow { address, position });
        }
    }

    /// Adds the line table to a file that has DWARF. If debug information is asked for and the file has none, adds the
    /// least that gdb needs.
    pub(super) fn write_line_table(&mut self) {
        let size = |name| self.output.find(name).map_or(0, |section| self.output.sections[section as usize].size);
        let (has_unit, has_table) = (size(".debug_info") > 0, size(".debug_line") > 0);
        if has_table || !has_unit && !self.options.debug {
            return;
        }
        let mut rows = std::mem::take(&mut self.debug.rows);
        let is_handwritten = rows.is_empty();
        if is_handwritten && !has_unit {
            rows = self.assembly_rows();
        }
        rows.retain(|&section, _| self.output.sections[section as usize].kind.is_code());
        self.enter(".debug_line", SectionKind::Debug, None);
        self.with_length(|assembler| {
            assembler.output.push(&[5, 0, ADDRESS_SIZE, 0]);
            assembler.with_length(Self::line_header);
            rows.iter().for_each(|(&section, rows)| assembler.line_sequence(section, rows));
        });
        if !has_unit && !rows.is_empty() {
            let language = if is_handwritten { DW_LANG_Mips_Assembler } else { DW_LANG_C11 };
            self.minimal_unit(&rows.into_keys().collect::<Vec<_>>(), language);
        }
    }

    fn assembly_rows(&mut self) -> BTreeMap<u32, Vec<Row>> {
        self.debug.files = (0..self.sources.names.len() as u32).map(|file| (file + 1, file)).collect_by_insertion();
        let row = |&LineRow { address, position }: &LineRow| {
            let position = Position { file: position.file + 1, column: 0, ..position };
            Row { offset: address, position, is_statement: true, ends_prologue: false }
        };
        let sections = (0..).zip(&self.output.sections).filter(|(_, section)| !section.notes.assembly_lines.is_empty());
        sections
            .map(|(index, section)| (index, section.notes.assembly_lines.iter().map(row).collect()))
            .collect_by_insertion()
    }

    /// Returns the file that the compile unit is named after.
    fn main_file(&self) -> u32 {
        self.debug.files.first_key_value().map_or(0, |(_, &file)| file)
    }

    fn line_header(&mut self) {
        // An instruction has four bytes and one operation, rows begin statements by default, and no special opcode is
        // used.
        self.output.push(&[4, 1, 1, 0, 1, 13]);
        let standard_operand_counts = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
        self.output.push(&standard_operand_counts);
        let (path, string) = (DW_LNCT_path.0 as u8, DW_FORM_string.0 as u8);
        // There is one folder and it has no name, so files are found from the debugger's working folder.
        self.output.push(&[1, path, string, 1, 0]);
        self.output.push(&[1, path, string]);
        let count = self.debug.files.last_key_value().map_or(1, |(&number, _)| number + 1);
        self.push_unsigned(count);
        for number in 0..count {
            let file = self.debug.files.get(&number).copied().or((number == 0).then(|| self.main_file()));
            self.output.push(file.map_or("?", |file| self.sources.name(file)).as_bytes());
            self.output.push(&[0]);
        }
    }

    fn line_sequence(&mut self, section: u32, rows: &[Row]) {
        self.output.push(&[0, 1 + ADDRESS_SIZE, DW_LNE_set_address.0]);
        self.push_address(self.output.start_of(section), 0);
        let position = Position { file: 1, line: 1, column: 0 };
        let mut last = Row { offset: 0, position, is_statement: true, ends_prologue: false };
        for &row in rows {
            self.line_operation(DW_LNS_set_file, row.position.file, last.position.file);
            self.line_operation(DW_LNS_set_column, row.position.column, last.position.column);
            self.line_operation(DW_LNS_advance_pc, row.offset.div_ceil(4) - last.offset.div_ceil(4), 0);
            self.output.push(&[DW_LNS_advance_line.0]);
            self.output.push(leb128(i64::from(row.position.line) - i64::from(last.position.line), true).bytes());
            if row.is_statement != last.is_statement {
                self.output.push(&[DW_LNS_negate_stmt.0]);
            }
            if row.ends_prologue {
                self.output.push(&[DW_LNS_set_prologue_end.0]);
            }
            self.output.push(&[DW_LNS_copy.0]);
            last = row;
        }
        let size = self.output.sections[section as usize].size;
        self.line_operation(DW_LNS_advance_pc, size.div_ceil(4) - last.offset.div_ceil(4), 0);
        self.output.push(&[0, 1, DW_LNE_end_sequence.0]);
    }

    /// Writes `operation` with `operand`, unless the operand equals `unchanged`.
    fn line_operation(&mut self, operation: DwLns, operand: u32, unchanged: u32) {
        if operand != unchanged {
            self.output.push(&[operation.0]);
            self.push_unsigned(operand);
        }
    }

    /// Writes a DWARF 4 compile unit that names the line table and the code that it covers.
    fn minimal_unit(&mut self, code: &[u32], language: DwLang) {
        let line_table = self.output.start_of(self.output.current);
        let ranges = self.enter_debug_section(".debug_ranges");
        for &section in code {
            self.push_address(self.output.start_of(section), 0);
            self.push_address(self.output.start_of(section), self.output.sections[section as usize].size);
        }
        self.output.push(&[0; 8]);
        let abbreviations = self.enter_debug_section(".debug_abbrev");
        self.output.push(&[1, DW_TAG_compile_unit.0 as u8, DW_CHILDREN_no.0]);
        for (attribute, form) in [
            (DW_AT_stmt_list, DW_FORM_sec_offset),
            (DW_AT_low_pc, DW_FORM_addr),
            (DW_AT_ranges, DW_FORM_sec_offset),
            (DW_AT_language, DW_FORM_data2),
            (DW_AT_name, DW_FORM_string),
        ] {
            self.output.push(&[attribute.0 as u8, form.0 as u8]);
        }
        self.output.push(&[0; 3]);
        self.enter_debug_section(".debug_info");
        self.with_length(|assembler| {
            assembler.output.push(&4u16.to_le_bytes());
            assembler.push_address(abbreviations.0, abbreviations.1);
            assembler.output.push(&[ADDRESS_SIZE, 1]);
            assembler.push_address(line_table, 0);
            assembler.output.push(&[0; 4]);
            assembler.push_address(ranges.0, ranges.1);
            assembler.output.push(&language.0.to_le_bytes());
            assembler.output.push(&[assembler.sources.name(assembler.main_file()).as_bytes(), &[0]].concat());
        });
    }

    /// Enters a debug section, and returns its current end as a symbol and an offset.
    pub(super) fn enter_debug_section(&mut self, name: &str) -> (SymbolId, u32) {
        self.enter(name, SectionKind::Debug, None);
        (self.output.start_of(self.output.current), self.output.offset())
    }

    /// Writes a length word, followed by the bytes that `write` produces.
    pub(super) fn with_length(&mut self, write: impl FnOnce(&mut Self)) {
        self.output.push(&[0; 4]);
        let start = self.output.offset();
        write(self);
        let length = self.output.offset() - start;
        write_word(&mut self.output.section().bytes, start - 4, length);
    }

    pub(super) fn push_address(&mut self, symbol: SymbolId, offset: u32) {
        self.output.relocate(RelocationKind::Word, symbol, offset.into());
        self.output.push(&[0; 4]);
    }

    fn push_unsigned(&mut self, number: u32) {
        self.output.push(leb128(number.into(), false).bytes());
    }
}
