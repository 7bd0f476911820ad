//! The output of a pass: the sections as they grow, with the labels and marks that wait for the next instruction or
//! data.

use rustc_hash::FxHashMap;

use super::Assembler;
use super::cursor::lossy;
use super::expression::Value;
use super::problem::{Outcome, Problem, Span};
use super::symbols::{Meaning, SymbolId, Symbols};
use crate::object::{MAX_SIZE, MAX_STORED_BYTES, Section, SectionKind};
use crate::relocation::{Relocation, RelocationKind};
use crate::{LineRow, Mark, MarkKind, Position};

pub struct Output {
    pub sections: Vec<Section>,
    /// The symbol at the start of each section.
    starts: Vec<SymbolId>,
    /// Maps a name to its section. If `.data ADDRESS` has started several of one name, this has the latest.
    by_name: FxHashMap<String, u32>,
    pub current: u32,
    pub previous: u32,
    /// The current and previous sections that each `.pushsection` has saved.
    pub pushed: Vec<(u32, u32)>,
    /// The labels at the current offset, which move along if padding follows.
    pub pending_labels: Vec<SymbolId>,
    waiting_marks: Vec<(MarkKind, Position)>,
    /// Maps the section and end of each gap that alignment has left to the gap's start.
    pub paddings: FxHashMap<(u32, u32), u32>,
    /// Data is aligned to its size automatically, until `.align 0` turns this off.
    pub aligns_data: bool,
    /// The last instruction has a delay slot, which the author must fill.
    pub slot_is_open: bool,
    size: u64,
    stored_bytes: u64,
}

impl Output {
    pub fn new(symbols: &mut Symbols) -> Self {
        Self {
            sections: vec![Section::new(".text", SectionKind::Text)],
            starts: vec![symbols.section_start(0)],
            by_name: FxHashMap::from_iter([(".text".into(), 0)]),
            current: 0,
            previous: 0,
            pushed: Vec::new(),
            pending_labels: Vec::new(),
            waiting_marks: Vec::new(),
            paddings: FxHashMap::default(),
            aligns_data: true,
            slot_is_open: false,
            size: 0,
            stored_bytes: 0,
        }
    }

    pub fn section(&mut self) -> &mut Section {
        &mut self.sections[self.current as usize]
    }

    pub fn offset(&self) -> u32 {
        self.sections[self.current as usize].size
    }

    pub fn in_code(&self) -> bool {
        self.sections[self.current as usize].kind.is_code()
    }

    pub fn start_of(&self, section: u32) -> SymbolId {
        self.starts[section as usize]
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    pub fn switch_to(&mut self, section: u32) {
        self.previous = std::mem::replace(&mut self.current, section);
        self.pending_labels.clear();
        (self.aligns_data, self.slot_is_open) = (true, false);
    }

    /// Appends a few bytes, without checking the size limits.
    pub fn push(&mut self, bytes: &[u8]) {
        let section = &mut self.sections[self.current as usize];
        let stored = section.bytes.len();
        section.bytes.resize(section.size as usize, 0);
        section.bytes.extend_from_slice(bytes);
        section.size = section.bytes.len() as u32;
        self.size += bytes.len() as u64;
        self.stored_bytes += (section.bytes.len() - stored) as u64;
        self.pending_labels.clear();
    }

    /// Notes that the word about to be pushed refers to `symbol`.
    pub fn relocate(&mut self, kind: RelocationKind, symbol: SymbolId, addend: i64) {
        let offset = self.offset();
        self.section().relocations.push(Relocation { offset, kind, symbol: symbol.0, addend: addend as i32 });
    }

    pub fn add_mark(&mut self, address: u32, kind: MarkKind, position: Position) {
        self.section().notes.marks.push(Mark { address, kind, position, before_label: false });
    }
}

impl Assembler<'_> {
    pub(super) fn here(&self) -> Value {
        Value { symbol: Some(self.output.start_of(self.output.current)), number: self.output.offset().into() }
    }

    /// Adds a section that no later directive can name.
    pub(super) fn add_section(&mut self, section: Section) -> u32 {
        let index = self.output.sections.len() as u32;
        self.output.size += u64::from(section.size);
        self.output.sections.push(section);
        self.output.starts.push(self.symbols.section_start(index));
        index
    }

    /// Resumes the section called `name`, or starts it. A fixed address always starts a new section.
    pub(super) fn enter(&mut self, name: &str, kind: SectionKind, fixed_address: Option<u32>) {
        let index = self.output.find(name).filter(|_| fixed_address.is_none()).unwrap_or_else(|| {
            let index = self.add_section(Section { fixed_address, ..Section::new(name, kind) });
            self.output.by_name.insert(name.into(), index);
            index
        });
        self.output.switch_to(index);
    }

    /// Fails if `stored` more bytes, and then `zeros` zeros, would take the file past a size limit.
    pub(super) fn check_room(&mut self, stored: u64, zeros: u64, span: Span) -> Outcome {
        let section = self.output.section();
        let skipped = if stored > 0 { u64::from(section.size) - section.bytes.len() as u64 } else { 0 };
        if self.output.size.saturating_add(stored).saturating_add(zeros) > MAX_SIZE {
            Err(self.stop(span, format!("this makes the program larger than the limit of {} GiB", MAX_SIZE >> 30)))
        } else if self.output.stored_bytes + skipped + stored > MAX_STORED_BYTES {
            let message = format!("this takes code and data past the limit of {} MiB", MAX_STORED_BYTES >> 20);
            Err(self.stop(span, message).help("a large `.space` takes no room at the end of a section, or in `.bss`"))
        } else {
            Ok(())
        }
    }

    pub(super) fn emit(&mut self, bytes: &[u8], span: Span) -> Outcome {
        self.emit_repeated(bytes, 1, span)
    }

    pub(super) fn emit_repeated(&mut self, bytes: &[u8], count: u64, span: Span) -> Outcome {
        let total = count.saturating_mul(bytes.len() as u64);
        if self.output.in_code() && total > 0 {
            self.note_assembly_line();
        }
        let is_zero_section = self.output.section().kind == SectionKind::Zero;
        if bytes.iter().all(|&byte| byte == 0) && (count > 1 || is_zero_section) {
            self.output.pending_labels.clear();
            return self.emit_zeros(total, span);
        }
        self.check_room_for_data(total, span)?;
        (0..count).for_each(|_| self.output.push(bytes));
        Ok(())
    }

    fn check_room_for_data(&mut self, size: u64, span: Span) -> Outcome {
        if self.output.section().kind == SectionKind::Zero {
            let message = format!("`{}` can hold only zeros", self.output.section().name);
            return Err(Problem::new(span, message).help("put this in `.data`"));
        }
        self.check_room(size, 0, span)
    }

    fn emit_zeros(&mut self, count: u64, span: Span) -> Outcome {
        self.check_room(0, count, span)?;
        self.output.section().size += count as u32;
        self.output.size += count;
        Ok(())
    }

    /// Emits a word of data that holds an address.
    pub(super) fn emit_address(&mut self, kind: RelocationKind, symbol: SymbolId, addend: i64, span: Span) -> Outcome {
        self.check_room_for_data(4, span)?;
        if self.output.section().kind != SectionKind::Debug {
            self.note_assembly_line();
        }
        self.output.relocate(kind, symbol, addend);
        self.output.push(&[0; 4]);
        Ok(())
    }

    /// Pads to a multiple of `alignment`, which is a power of two, and returns the length of the padding.
    pub(super) fn align(&mut self, alignment: u32, moves_labels: bool, span: Span) -> Outcome<u32> {
        let section = self.output.section();
        section.alignment = section.alignment.max(alignment);
        let padding = section.fixed_address.unwrap_or(0).wrapping_add(section.size).wrapping_neg() & (alignment - 1);
        if padding > 0 {
            let (section, start) = (self.output.current, self.output.offset());
            self.emit_zeros(padding.into(), span)?;
            let earliest = self.output.paddings.get(&(section, start)).copied().unwrap_or(start);
            self.output.paddings.insert((section, start + padding), earliest);
            if !moves_labels {
                self.output.pending_labels.clear();
            }
            let meaning = Meaning::Label { section: self.output.current, offset: self.output.offset() };
            self.output.pending_labels.iter().for_each(|&label| self.symbols[label].meaning = meaning);
        }
        Ok(padding)
    }

    pub(super) fn define_label(&mut self, label: SymbolId, span: Span) -> Outcome {
        self.define(label, Meaning::Label { section: self.output.current, offset: self.output.offset() }, span)?;
        self.symbols[label].marks_before = self.output.waiting_marks.len() as u32;
        self.output.pending_labels.push(label);
        Ok(())
    }

    pub(super) fn define(&mut self, symbol: SymbolId, meaning: Meaning, span: Span) -> Outcome {
        let info = &mut self.symbols[symbol];
        if info.meaning != Meaning::Undefined {
            let first = info.position;
            let message = format!("`{}` is defined twice", self.symbols.name(symbol));
            return Err(Problem::new(span, message).note("the first definition is here", first));
        }
        (info.meaning, info.position) = (meaning, Position { column: span.start as u32 + 1, ..self.written_at });
        Ok(())
    }

    /// Obeys `name = value`. Unlike a label, such a name may be defined again.
    pub(super) fn assign(&mut self, name: &[u8], value: Value, span: Span) -> Outcome {
        self.clues.rules_out_mars = true;
        if name == b"." {
            return self.move_to(value, span);
        }
        let symbol = self.symbols.intern(name);
        let meaning = match value.symbol.map(|base| (base, self.place_of(base))) {
            None => Meaning::Number(value.number),
            Some((_, Some((section, offset)))) => {
                Meaning::Label { section, offset: offset.wrapping_add(value.number as u32) }
            }
            Some((base, None)) if base == symbol => {
                return Err(Problem::new(span, format!("`{}` is defined in terms of itself", lossy(name))));
            }
            Some((base, None)) => Meaning::Alias(base, value.number),
        };
        if self.symbols[symbol].first_assigned.is_some() {
            self.symbols[symbol].meaning = Meaning::Undefined;
        }
        self.define(symbol, meaning, span)?;
        self.symbols[symbol].first_assigned.get_or_insert(meaning);
        Ok(())
    }

    /// Skips forward to an offset in the current section, as `.org` does.
    pub(super) fn move_to(&mut self, target: Value, span: Span) -> Outcome {
        let base = match target.symbol {
            Some(symbol) => self.place_of(symbol).filter(|place| place.0 == self.output.current).map(|place| place.1),
            None => Some(0),
        };
        let gap = base.and_then(|base| u64::try_from(target.plus(i64::from(base) - self.here().number).number).ok());
        let gap = gap.ok_or_else(|| Problem::new(span.clone(), "this is not further on in the current section"))?;
        self.emit_repeated(&[0], gap, span)
    }

    /// Keeps a mark until the next instruction, to which it belongs.
    pub(super) fn await_instruction(&mut self, mark: MarkKind) {
        self.output.waiting_marks.push((mark, self.mark_position()));
    }

    pub(super) fn mark_position(&self) -> Position {
        self.debug.source_position.unwrap_or(self.position)
    }

    fn note_assembly_line(&mut self) {
        let row = LineRow { address: self.output.offset(), position: self.position };
        self.output.section().notes.assembly_lines.push(row);
    }

    /// Records where the next instruction was written, and attaches the waiting marks to it.
    pub(super) fn begin_instruction(&mut self, span: Span) -> Outcome {
        self.align(4, true, span.clone())?;
        self.check_room_for_data(4, span)?;
        self.note_assembly_line();
        self.note_source_line();
        for (kind, position) in std::mem::take(&mut self.output.waiting_marks) {
            self.output.add_mark(self.output.offset(), kind, position);
        }
        Ok(())
    }
}
