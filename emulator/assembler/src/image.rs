//! An image is a linked program: its initial memory, its entry point, and all that is known about each address.

use std::fmt;
use std::ops::Range;

use mipskit_diagnostics::Excerpt;
use mipskit_sort::StableSort;
use serde::{Deserialize, Serialize};

use crate::notes::{Notes, at_address, row_at};
use crate::{Behaviour, Dialect, LineRow, Mark, MemoryMap, Position};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub address: u32,
    /// The size in memory. Anything past the end of `bytes` is zero.
    pub size: u32,
    pub bytes: Vec<u8>,
    pub writable: bool,
    pub executable: bool,
}

impl Segment {
    /// Returns the segment's addresses. A segment never wraps around the end of memory.
    pub fn range(&self) -> Range<u32> {
        self.address..self.address + self.size
    }
}

/// A range of instructions that all have the same kind of origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeRange {
    pub range: Range<u32>,
    /// The code was written in the SPIM or MARS dialect.
    pub spim_style: bool,
    /// The code comes from our C library, or is the stub that calls a SPIM program's `main`.
    pub library: bool,
}

/// A range of instructions that all come from one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub range: Range<u32>,
    pub unit: u32,
    pub is_position_independent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SymbolKind {
    /// The symbol is declared as a function, or is a label of handwritten code that is global or called.
    Function,
    Data,
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub address: u32,
    /// The size in bytes, or 0 if it is unknown. A function's size is always known.
    pub size: u32,
    pub kind: SymbolKind,
    pub global: bool,
}

impl Symbol {
    /// Sorts by address, and puts the best name for an address first. A function's name is best, then one with a size,
    /// then one with few leading underscores, then a global one.
    pub(crate) fn sort(symbols: &mut [Self]) {
        let underscores = |name: &str| name.len() - name.trim_start_matches('_').len();
        let rank = |it: &Self| (it.kind, it.size == 0, underscores(&it.name), !it.global);
        symbols.stable_sort_by_key(|it| it.address);
        symbols
            .chunk_by_mut(|one, other| one.address == other.address)
            .for_each(|names| names.stable_sort_by_key(rank));
    }
}

/// A [`Position`] with its file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    /// The column, counted from 1. Column 0 stands for the whole line.
    pub column: u32,
}

impl Location<'_> {
    pub fn excerpt(self) -> Excerpt {
        Excerpt::of_position(self.file, self.line, self.column)
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// The values of `AT_PHDR`, `AT_PHENT` and `AT_PHNUM`, through which glibc finds its thread-local data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramHeaders {
    pub address: u32,
    pub entry_size: u32,
    pub count: u32,
}

/// A linked program. Its lists of segments, code and symbols are sorted by address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// The dialect whose start-up state and behaviour the program expects.
    pub dialect: Dialect,
    /// In a Linux program, the dialect of any files that were written for a simulator.
    pub guest_dialect: Option<Dialect>,
    pub delay_slots: bool,
    /// Segments do not overlap, but may share a page. In SPIM and MARS style, the program's own code ends where its
    /// segment ends, and only SPIM lets it be written.
    pub segments: Vec<Segment>,
    pub entry: u32,
    /// The program's own first instruction, if `entry` is the nine-word stub through which SPIM calls a program. The
    /// stub takes `argc` from `0($sp)`, has its `jal` at `entry + 20`, and then exits with 0.
    pub own_entry: Option<u32>,
    /// The program's own `.ktext` handler.
    pub exception_handler: Option<u32>,
    pub memory: MemoryMap,
    /// The first address after the static data, which is also the symbol `_end`.
    pub data_end: u32,
    /// The place of the program headers, if the ELF file maps them into memory, as GNU ld's files do.
    pub program_headers: Option<ProgramHeaders>,
    pub code: Vec<CodeRange>,
    /// The object that each range of the program's own code came from. The list is empty if it would add nothing.
    pub(crate) parts: Vec<Part>,
    /// If several symbols share an address, the best name comes first.
    pub symbols: Vec<Symbol>,
    /// The addresses of the symbols that are functions.
    pub(crate) function_starts: Vec<u32>,
    /// The file names that [`Position::file`] indexes.
    pub files: Vec<String>,
    pub(crate) notes: Notes,
    /// The name and the linked contents of each `.debug_*` section.
    pub(crate) debug_sections: Vec<(String, Vec<u8>)>,
}

impl Image {
    /// Makes a program that is just `words` at the usual address, with delay slots.
    pub fn from_words(words: &[u32]) -> Self {
        let MemoryMap { text, data, .. } = MemoryMap::DEFAULT;
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        let segment = Segment { address: text, size: bytes.len() as u32, bytes, writable: false, executable: true };
        let code = vec![CodeRange { range: segment.range(), spim_style: false, library: false }];
        Self { delay_slots: true, segments: vec![segment], entry: text, data_end: data, code, ..Self::default() }
    }

    pub fn segment_at(&self, address: u32) -> Option<&Segment> {
        containing(&self.segments, address, Segment::range)
    }

    /// Returns the word that is at `address` before the program runs.
    pub fn word_at(&self, address: u32) -> Option<u32> {
        let segment = self.segment_at(address)?;
        let offset = (address - segment.address) as usize;
        Some(u32::from_le_bytes([0, 1, 2, 3].map(|byte| segment.bytes.get(offset + byte).copied().unwrap_or(0))))
    }

    pub fn code_at(&self, address: u32) -> Option<&CodeRange> {
        containing(&self.code, address, |code| code.range.clone())
    }

    pub fn is_spim_style(&self, address: u32) -> bool {
        self.code_at(address).is_some_and(|code| code.spim_style)
    }

    /// Returns the rules for the program's start-up and system calls. A Linux program that includes files written for
    /// MARS keeps MARS's system calls.
    pub fn behaviour(&self) -> &'static Behaviour {
        const MARS: &Behaviour = Dialect::Mars.behaviour();
        const LINUX_WITH_MARS: &Behaviour = &Behaviour {
            prints_java_floats: MARS.prints_java_floats,
            reads_whole_lines: MARS.reads_whole_lines,
            reads_characters_by_line: MARS.reads_characters_by_line,
            silent_close: MARS.silent_close,
            failed_calls_raise: MARS.failed_calls_raise,
            ..*Dialect::Gnu.behaviour()
        };
        if self.guest_dialect == Some(Dialect::Mars) { LINUX_WITH_MARS } else { self.dialect.behaviour() }
    }

    /// Returns the rules for the instruction at `address`. It acts as in the dialect that it was written in, whatever
    /// it is linked with.
    pub fn behaviour_at(&self, address: u32) -> &'static Behaviour {
        self.guest_dialect.filter(|_| self.is_spim_style(address)).unwrap_or(self.dialect).behaviour()
    }

    /// Returns the first and last address of the code in [`Self::guest_dialect`]. The linker puts it after all other
    /// code.
    pub fn guest_code(&self) -> Option<(u32, u32, Dialect)> {
        let guests = || self.code.iter().filter(|code| code.spim_style).map(|code| &code.range);
        Some((guests().next()?.start, guests().next_back()?.end - 1, self.guest_dialect?))
    }

    /// Returns a number that identifies the object whose code lies at `address`. The whole library has one number, and
    /// so has the whole of an executable that does not say where its code came from.
    pub fn unit_at(&self, address: u32) -> Option<u32> {
        let own = || containing(&self.parts, address, |part| part.range.clone()).map_or(0, |part| part.unit);
        self.code_at(address).map(|code| if code.library { u32::MAX } else { own() })
    }

    /// Returns whether the code at `address` follows the conventions of `.abicalls`, under which a callee may change
    /// `$gp`.
    pub fn is_position_independent(&self, address: u32) -> bool {
        containing(&self.parts, address, |part| part.range.clone()).is_some_and(|part| part.is_position_independent)
    }

    pub fn is_library(&self, address: u32) -> bool {
        self.code_at(address).is_some_and(|code| code.library)
    }

    /// Returns the size of the program's own code, without the library's.
    pub fn own_code_bytes(&self) -> u32 {
        self.code.iter().filter(|code| !code.library).map(|code| code.range.len() as u32).sum()
    }

    pub fn code_bytes(&self) -> u32 {
        self.code.iter().map(|code| code.range.len() as u32).sum()
    }

    /// Finds a symbol by a linear search. It prefers the program's own to the library's, and a global one to a private
    /// one.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let named = self.symbols.iter().filter(|symbol| symbol.name == name);
        named.min_by_key(|symbol| (self.is_library(symbol.address), !symbol.global))
    }

    /// Returns the symbols that are exactly at `address`, with the best name first.
    pub fn symbols_at(&self, address: u32) -> &[Symbol] {
        at_address(&self.symbols, address, |symbol| symbol.address)
    }

    /// Returns the nearest symbol at or before `address` in the same segment.
    pub fn symbol_before(&self, address: u32) -> Option<&Symbol> {
        let segment = self.segment_at(address)?;
        let nearest = self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)].last()?;
        self.symbols_at(nearest.address).first().filter(|symbol| symbol.address >= segment.address)
    }

    /// Writes an address as `name` or `name+offset`, or in hexadecimal if no symbol is near.
    pub fn describe(&self, address: u32) -> String {
        match self.symbol_before(address) {
            Some(symbol) if symbol.address == address => symbol.name.clone(),
            Some(symbol) => format!("{}+{}", symbol.name, address - symbol.address),
            None => format!("{address:#010x}"),
        }
    }

    /// Returns the best name of each function.
    pub fn functions(&self) -> impl Iterator<Item = &Symbol> {
        let best = self.symbols.chunk_by(|a, b| a.address == b.address).map(|names| &names[0]);
        best.filter(|symbol| symbol.kind == SymbolKind::Function)
    }

    pub(crate) fn set_symbols(&mut self, symbols: Vec<Symbol>) {
        self.symbols = symbols;
        self.function_starts = self.functions().map(|function| function.address).collect();
    }

    /// Returns the function that contains `address`.
    pub fn function_at(&self, address: u32) -> Option<&Symbol> {
        let start = *self.function_starts[..self.function_starts.partition_point(|&start| start <= address)].last()?;
        self.symbols_at(start).first().filter(|function| address - function.address < function.size)
    }

    /// Returns the contents of a section such as `.debug_info`. A missing section is empty.
    pub fn debug_section(&self, name: &str) -> &[u8] {
        self.debug_sections.iter().find(|(known, _)| known == name).map_or(&[], |(_, contents)| contents)
    }

    pub fn locate(&self, position: Position) -> Option<Location<'_>> {
        let file = self.files.get(position.file as usize).filter(|_| position.line != 0)?;
        Some(Location { file, line: position.line, column: position.column })
    }

    /// Returns the line to show a user: the source line if the code was compiled, or else the line of assembly.
    pub fn location(&self, address: u32) -> Option<Location<'_>> {
        self.source_location(address).or_else(|| self.assembly_location(address))
    }

    /// Returns the source line that `.loc`, or the DWARF of an ELF file, gives for `address`.
    pub fn source_location(&self, address: u32) -> Option<Location<'_>> {
        self.locate(row_at(&self.notes.source_lines, address)?.position)
    }

    /// Returns the line of assembly for `address`. For code that a macro made, this is the line that used the macro.
    pub fn assembly_location(&self, address: u32) -> Option<Location<'_>> {
        self.locate(row_at(&self.notes.assembly_lines, address)?.position)
    }

    pub fn source_lines(&self) -> &[LineRow] {
        &self.notes.source_lines
    }

    /// Returns a row for each statement, so all the words of a pseudo-instruction share one row.
    pub fn assembly_lines(&self) -> &[LineRow] {
        &self.notes.assembly_lines
    }

    pub fn marks(&self) -> &[Mark] {
        &self.notes.marks
    }

    /// Returns the marks at `address` in the order written. All of them run when control falls through or returns to
    /// it.
    pub fn marks_at(&self, address: u32) -> &[Mark] {
        at_address(&self.notes.marks, address, |mark| mark.address)
    }

    /// Returns the marks that run when the branch, jump or call at `jump` arrives at `target`. These are the marks that
    /// were written after the label that it names.
    pub fn marks_after_jump(&self, jump: u32, target: u32) -> &[Mark] {
        let marks = self.marks_at(target);
        let skipped = match at_address(&self.notes.landings, jump, |landing| landing.address) {
            [landing, ..] => landing.skipped as usize,
            [] => marks.iter().take_while(|mark| mark.before_label).count(),
        };
        marks.get(skipped..).unwrap_or_default()
    }
}

fn containing<T>(sorted: &[T], address: u32, range: impl Fn(&T) -> Range<u32>) -> Option<&T> {
    let started = &sorted[..sorted.partition_point(|item| range(item).start <= address)];
    started.last().filter(|item| range(item).contains(&address))
}
