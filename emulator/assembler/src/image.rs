//! A linked program: its memory, where it starts, and all that is known about each address.

use std::fmt;
use std::ops::Range;

use mipskit_diagnostics::Excerpt;
use serde::{Deserialize, Serialize};

use crate::notes::{Notes, at_address, row_at};
use crate::{Behaviour, Dialect, LineRow, Mark, MemoryMap, Position};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    pub address: u32,
    /// In memory. What `bytes` does not cover is zero.
    pub size: u32,
    pub bytes: Vec<u8>,
    pub writable: bool,
    pub executable: bool,
}

impl Segment {
    /// Never wraps.
    pub fn range(&self) -> Range<u32> {
        self.address..self.address + self.size
    }
}

/// A stretch of instructions of one origin.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeRange {
    pub range: Range<u32>,
    /// Written in the SPIM or MARS dialect.
    pub spim_style: bool,
    /// From our C library, or the stub that calls a SPIM program's `main`.
    pub library: bool,
}

/// A stretch of instructions from one object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub range: Range<u32>,
    pub unit: u32,
    pub is_position_independent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SymbolKind {
    /// Declared as one, or in handwritten code a label that is global or called.
    Function,
    Data,
    Label,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub address: u32,
    /// 0 if unknown, which it never is for a function.
    pub size: u32,
    pub kind: SymbolKind,
    pub global: bool,
}

impl Symbol {
    /// By address, and there the best name first: a function's, a global one, one with few leading underscores.
    pub(crate) fn sort(symbols: &mut [Self]) {
        let underscores = |name: &str| name.len() - name.trim_start_matches('_').len();
        symbols.sort_by_key(|it| (it.address, it.kind, it.size == 0, underscores(&it.name), !it.global));
    }
}

/// A [`Position`] with its file's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: u32,
    /// From 1; 0 is the whole line.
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

/// `AT_PHDR`, `AT_PHENT` and `AT_PHNUM`, through which glibc finds its thread-local data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ProgramHeaders {
    pub address: u32,
    pub entry_size: u32,
    pub count: u32,
}

/// Every list is in order of address.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    /// Whose start-up state and habits the program expects.
    pub dialect: Dialect,
    /// In a Linux program, the dialect of any files that were written for a simulator.
    pub guest_dialect: Option<Dialect>,
    pub delay_slots: bool,
    /// They do not overlap, but may share a page. In SPIM and MARS style the program's own text ends with its
    /// segment, and is writable only for SPIM.
    pub segments: Vec<Segment>,
    pub entry: u32,
    /// Set if `entry` is the nine-word stub through which SPIM calls a program: the program's own first instruction.
    /// The stub takes `argc` from `0($sp)`, has its `jal` at `entry + 20`, and then exits with 0.
    pub own_entry: Option<u32>,
    /// The program's own `.ktext` handler.
    pub exception_handler: Option<u32>,
    pub memory: MemoryMap,
    /// `_end`: the first address after the static data.
    pub data_end: u32,
    /// Set if an ELF file maps its own headers, as GNU ld's do.
    pub program_headers: Option<ProgramHeaders>,
    pub code: Vec<CodeRange>,
    /// Which object each stretch of the program's own code came from. This is empty if that tells nothing.
    pub(crate) parts: Vec<Part>,
    /// At one address, the best name comes first.
    pub symbols: Vec<Symbol>,
    /// The addresses of the symbols that are functions.
    pub(crate) function_starts: Vec<u32>,
    /// What a [`Position`] counts in.
    pub files: Vec<String>,
    pub(crate) notes: Notes,
    /// Linked `.debug_*` sections, by name.
    pub(crate) debug_sections: Vec<(String, Vec<u8>)>,
}

impl Image {
    /// A program that is just `words` at the usual address, with delay slots.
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

    /// The word at `address` before the program runs.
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

    /// How the program starts and how its system calls act. Files written for MARS keep its system calls.
    pub fn behaviour(&self) -> &'static Behaviour {
        const MARS: &Behaviour = Dialect::Mars.behaviour();
        const LINUX_WITH_MARS: &Behaviour = &Behaviour {
            prints_java_floats: MARS.prints_java_floats,
            reads_whole_lines: MARS.reads_whole_lines,
            silent_close: MARS.silent_close,
            failed_calls_raise: MARS.failed_calls_raise,
            ..*Dialect::Gnu.behaviour()
        };
        if self.guest_dialect == Some(Dialect::Mars) { LINUX_WITH_MARS } else { self.dialect.behaviour() }
    }

    /// How the instruction at `address` acts: as in the dialect that it was written in, whatever it is linked with.
    pub fn behaviour_at(&self, address: u32) -> &'static Behaviour {
        self.guest_dialect.filter(|_| self.is_spim_style(address)).unwrap_or(self.dialect).behaviour()
    }

    /// The first and last address of the code in [`Self::guest_dialect`], which the linker puts after all other code.
    pub fn guest_code(&self) -> Option<(u32, u32, Dialect)> {
        let guests = || self.code.iter().filter(|code| code.spim_style).map(|code| &code.range);
        Some((guests().next()?.start, guests().next_back()?.end - 1, self.guest_dialect?))
    }

    /// A number for the object whose code lies at `address`. The whole library has one number, and so has the whole of
    /// an executable that does not say where its code came from.
    pub fn unit_at(&self, address: u32) -> Option<u32> {
        let own = || containing(&self.parts, address, |part| part.range.clone()).map_or(0, |part| part.unit);
        self.code_at(address).map(|code| if code.library { u32::MAX } else { own() })
    }

    /// Whether the code at `address` follows the conventions of `.abicalls`, under which a callee may change `$gp`.
    pub fn is_position_independent(&self, address: u32) -> bool {
        containing(&self.parts, address, |part| part.range.clone()).is_some_and(|part| part.is_position_independent)
    }

    pub fn is_library(&self, address: u32) -> bool {
        self.code_at(address).is_some_and(|code| code.library)
    }

    /// The size of the program's own code, without the library's.
    pub fn own_code_bytes(&self) -> u32 {
        self.code.iter().filter(|code| !code.library).map(|code| code.range.len() as u32).sum()
    }

    pub fn code_bytes(&self) -> u32 {
        self.code.iter().map(|code| code.range.len() as u32).sum()
    }

    /// Prefers the program's own symbol to the library's, and a global one to a private one. Searches them all.
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        let named = self.symbols.iter().filter(|symbol| symbol.name == name);
        named.min_by_key(|symbol| (self.is_library(symbol.address), !symbol.global))
    }

    /// The symbols exactly at `address`, the best name first.
    pub fn symbols_at(&self, address: u32) -> &[Symbol] {
        at_address(&self.symbols, address, |symbol| symbol.address)
    }

    /// The nearest symbol at or before `address`, in the same segment.
    pub fn symbol_before(&self, address: u32) -> Option<&Symbol> {
        let segment = self.segment_at(address)?;
        let nearest = self.symbols[..self.symbols.partition_point(|symbol| symbol.address <= address)].last()?;
        self.symbols_at(nearest.address).first().filter(|symbol| symbol.address >= segment.address)
    }

    /// `name` or `name+offset`, or else the address in hexadecimal.
    pub fn describe(&self, address: u32) -> String {
        match self.symbol_before(address) {
            Some(symbol) if symbol.address == address => symbol.name.clone(),
            Some(symbol) => format!("{}+{}", symbol.name, address - symbol.address),
            None => format!("{address:#010x}"),
        }
    }

    /// One name for each function.
    pub fn functions(&self) -> impl Iterator<Item = &Symbol> {
        let best = self.symbols.chunk_by(|a, b| a.address == b.address).map(|names| &names[0]);
        best.filter(|symbol| symbol.kind == SymbolKind::Function)
    }

    pub(crate) fn set_symbols(&mut self, symbols: Vec<Symbol>) {
        self.symbols = symbols;
        self.function_starts = self.functions().map(|function| function.address).collect();
    }

    /// The function that holds `address`.
    pub fn function_at(&self, address: u32) -> Option<&Symbol> {
        let start = *self.function_starts[..self.function_starts.partition_point(|&start| start <= address)].last()?;
        self.symbols_at(start).first().filter(|function| address - function.address < function.size)
    }

    /// The contents of a section such as `.debug_info`, which are empty if there is none.
    pub fn debug_section(&self, name: &str) -> &[u8] {
        self.debug_sections.iter().find(|(known, _)| known == name).map_or(&[], |(_, contents)| contents)
    }

    pub fn locate(&self, position: Position) -> Option<Location<'_>> {
        let file = self.files.get(position.file as usize).filter(|_| position.line != 0)?;
        Some(Location { file, line: position.line, column: position.column })
    }

    /// The line to show a user: that of the source if the code was compiled, or else that of the assembly.
    pub fn location(&self, address: u32) -> Option<Location<'_>> {
        self.source_location(address).or_else(|| self.assembly_location(address))
    }

    /// By `.loc`, or by the DWARF of an ELF file.
    pub fn source_location(&self, address: u32) -> Option<Location<'_>> {
        self.locate(row_at(&self.notes.source_lines, address)?.position)
    }

    /// For what a macro made, the line that used the macro.
    pub fn assembly_location(&self, address: u32) -> Option<Location<'_>> {
        self.locate(row_at(&self.notes.assembly_lines, address)?.position)
    }

    pub fn source_lines(&self) -> &[LineRow] {
        &self.notes.source_lines
    }

    /// A row for each statement, so all the words of a pseudo-instruction share one.
    pub fn assembly_lines(&self) -> &[LineRow] {
        &self.notes.assembly_lines
    }

    pub fn marks(&self) -> &[Mark] {
        &self.notes.marks
    }

    /// In the order written. All of them run when control falls through or returns to `address`.
    pub fn marks_at(&self, address: u32) -> &[Mark] {
        at_address(&self.notes.marks, address, |mark| mark.address)
    }

    /// The marks that run when the branch, jump or call at `jump` arrives at `target`: those after its label.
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
