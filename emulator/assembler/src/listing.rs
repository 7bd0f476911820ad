//! The disassembler lists each instruction with its address and word, under its labels and the line that it came from.

use std::fmt::Write;
use std::ops::Range;
use std::path::Path;

use mipskit_diagnostics::Files;
use mipskit_isa::{Instruction, Op, Operand, Reg};
use rustc_hash::FxHashMap;

use crate::notes::at_address;
use crate::object::{Binding, Definition, Section};
use crate::relocation::{OPERATORS, Relocation};
use crate::{Image, Location, Object, Segment, Symbol, SymbolKind};

/// A longer run of zero words is shown as one line.
const MAX_ZEROS_SHOWN: u32 = 8;
/// A longer line of source is truncated.
const MAX_CHARACTERS_SHOWN: usize = 120;

impl Image {
    /// Returns a listing with labels, and with source lines where `files` has them.
    pub fn disassemble(&self, files: &dyn Files, with_library: bool) -> String {
        let mut listing = Listing::new(self, Some(files));
        for code in self.code.iter().filter(|code| with_library || !code.library) {
            let mut upper_halves = [None; 32];
            listing.add(code.range.clone(), |_, instruction| self.address_formed(instruction?, &mut upper_halves));
        }
        listing.text
    }

    /// Returns the text of the instruction `word` at `address`, with a label for its target.
    pub fn instruction_text(&self, address: u32, word: u32) -> String {
        match Instruction::decode(word) {
            Some(instruction) => instruction.display_with(address, |target| self.describe(target)).to_string(),
            None => format!(".word {word:#010x}"),
        }
    }

    /// Names the address that `instruction` forms, as `ori` does after `lui`. `upper_halves` tracks what `lui` last
    /// left in each register.
    fn address_formed(&self, instruction: Instruction, upper_halves: &mut [Option<u32>; 32]) -> Option<String> {
        let base = match instruction.rs() {
            Reg::GP if self.program_headers.is_none() => Some(self.memory.gp),
            register => upper_halves[register.index()],
        };
        let address = match instruction.op {
            Op::Ori => base.map(|base| base | instruction.unsigned()),
            op if op == Op::Addiu || op.operands().contains(&Operand::Memory) => {
                base.map(|base| base.wrapping_add_signed(instruction.signed()))
            }
            _ => None,
        };
        instruction.writes().iter().filter_map(|it| it.as_integer()).for_each(|it| upper_halves[it.index()] = None);
        if instruction.op == Op::Lui {
            upper_halves[instruction.rt().index()] = Some(instruction.unsigned() << 16);
        }
        let (address, symbol) = (address?, self.symbol_before(address?)?);
        (address - symbol.address < symbol.size.max(1)).then(|| self.describe(address))
    }
}

impl Object {
    /// Returns a listing with offsets and relocations.
    pub fn disassemble(&self) -> String {
        let mut symbols = vec![Vec::new(); self.sections.len()];
        for symbol in self.symbols.iter().filter(|symbol| !symbol.name.is_empty()) {
            if let Definition::InSection { section, offset } = symbol.definition {
                let (name, global) = (symbol.name.clone(), symbol.binding != Binding::Local);
                symbols[section as usize].push(Symbol {
                    name,
                    address: offset,
                    size: symbol.size,
                    kind: symbol.kind,
                    global,
                });
            }
        }
        let code = self.sections.iter().zip(symbols).filter(|(section, _)| section.kind.is_code() && section.size > 0);
        let mut image = Image { files: self.files.clone(), ..Image::default() };
        code.map(|(section, symbols)| self.list_section(section, symbols, &mut image)).collect::<Vec<_>>().join("\n")
    }

    /// Lists one section, by loading it into `image` as if it were a whole program.
    fn list_section(&self, section: &Section, mut symbols: Vec<Symbol>, image: &mut Image) -> String {
        Symbol::sort(&mut symbols);
        let (size, bytes) = (section.size, section.bytes.clone());
        image.segments = vec![Segment { address: 0, size, bytes, writable: false, executable: true }];
        image.notes = section.notes.clone();
        image.set_symbols(symbols);
        let mut listing = Listing::new(image, None);
        listing.relocations = &section.relocations;
        listing.text = format!("section {}\n", printable(&section.name));
        listing.add(0..size, |relocation, _| Some(self.reference(relocation?)));
        listing.text
    }

    fn reference(&self, relocation: &Relocation) -> String {
        let symbol = &self.symbols[relocation.symbol as usize];
        let name = match symbol.definition {
            Definition::InSection { section, .. } if symbol.name.is_empty() => &self.sections[section as usize].name,
            _ => &symbol.name,
        };
        let start = match symbol.definition {
            Definition::InSection { offset, .. } if symbol.name.is_empty() => offset,
            _ => 0,
        };
        let target = match relocation.addend.wrapping_add_unsigned(start) {
            0 => name.clone(),
            addend => format!("{name}{addend:+}"),
        };
        match OPERATORS.iter().find(|(_, kind)| *kind == relocation.kind) {
            Some((operator, _)) => format!("%{operator}({target})"),
            None => target,
        }
    }
}

struct Listing<'a> {
    image: &'a Image,
    files: Option<&'a dyn Files>,
    /// The relocations of the section being listed, sorted by offset. An image has none.
    relocations: &'a [Relocation],
    /// The lines of each file that has been read.
    lines: FxHashMap<&'a str, Vec<String>>,
    /// The source line of the last instruction, so that a heading is not repeated.
    shown: Option<Location<'a>>,
    text: String,
}

impl<'a> Listing<'a> {
    fn new(image: &'a Image, files: Option<&'a dyn Files>) -> Self {
        Self { image, files, relocations: &[], lines: FxHashMap::default(), shown: None, text: String::new() }
    }

    /// Lists the instructions in `range`. `refers_to` names the symbol that an instruction refers to, if there is one.
    fn add(
        &mut self,
        range: Range<u32>,
        mut refers_to: impl FnMut(Option<&Relocation>, Option<Instruction>) -> Option<String>,
    ) {
        let mut address = range.start;
        while address < range.end {
            self.add_headings(address);
            let zeros = self.zero_words(address..range.end);
            if zeros > MAX_ZEROS_SHOWN {
                self.line(format_args!("  {address:08x}            .space {}", 4 * zeros));
                address += 4 * zeros;
                continue;
            }
            let word = self.image.word_at(address).unwrap_or(0);
            let relocation = at_address(self.relocations, address, |it| it.offset).first();
            let mut comment = refers_to(relocation, Instruction::decode(word));
            let text = match Instruction::decode(word).filter(|it| relocation.is_some() && it.target(0).is_some()) {
                Some(jump) => {
                    let target = comment.take().unwrap_or_default();
                    jump.display_with(address, |_| target.clone()).to_string()
                }
                None => self.image.instruction_text(address, word),
            };
            let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
            let mut line = format!("  {address:08x}  {word:08x}  {mnemonic:<7} {operands:<24}");
            line.extend(comment.map(|comment| format!(" # {comment}")));
            line.extend(self.image.marks_at(address).iter().map(|mark| format!(" #@ {}", mark.kind)));
            self.line(format_args!("{}", printable(line.trim_end())));
            address = address.saturating_add(4);
        }
    }

    /// Counts the zero words at the start of `range`, up to the next label.
    fn zero_words(&self, range: Range<u32>) -> u32 {
        let Some(segment) = self.image.segment_at(range.start) else { return 0 };
        let stored = segment.bytes.get((range.start - segment.address) as usize..).unwrap_or_default();
        let symbols = &self.image.symbols;
        let next = symbols.get(symbols.partition_point(|symbol| symbol.address <= range.start));
        let room = next.map_or(range.end, |next| next.address.min(range.end)) - range.start;
        stored.iter().take(room as usize).position(|&byte| byte != 0).map_or(room, |zeros| zeros as u32) / 4
    }

    fn add_headings(&mut self, address: u32) {
        let symbols = self.image.symbols_at(address);
        if symbols.first().is_some_and(|symbol| symbol.kind == SymbolKind::Function) && !self.text.is_empty() {
            self.text.push('\n');
        }
        symbols.iter().for_each(|symbol| self.line(format_args!("{}:", printable(&symbol.name))));
        let location = self.image.location(address).map(|location| Location { column: 0, ..location });
        if let Some(location) = location.filter(|_| location != self.shown) {
            let heading = format!("# {location}  {}", self.source_line(location));
            self.line(format_args!("  {}", printable(heading.trim_end())));
        }
        self.shown = location;
    }

    fn source_line(&mut self, location: Location<'a>) -> &str {
        let lines = self.lines.entry(location.file).or_insert_with(|| {
            let bytes = self.files.and_then(|files| files.read_text(Path::new(location.file)).ok()).unwrap_or_default();
            let shown = |line: &str| line.trim().chars().take(MAX_CHARACTERS_SHOWN).collect();
            String::from_utf8_lossy(&bytes).lines().map(shown).collect()
        });
        lines.get(location.line as usize - 1).map_or("", |line| line)
    }

    fn line(&mut self, text: std::fmt::Arguments<'_>) {
        writeln!(self.text, "{text}").expect("a string takes any text");
    }
}

/// Replaces control characters with spaces, so that names and source from a user's file cannot steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}
