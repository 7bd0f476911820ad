//! Builds the image: copies the placed sections into segments, applies their relocations, and gathers their symbols and
//! notes.

use mipskit_diagnostics::Diagnostic;
use mipskit_isa::{Field, Instruction, Op, Reg};
use rustc_hash::FxHashMap;

use super::layout::{Group, Layout, LinkerSymbol, PAGE};
use super::start::Start;
use super::{Linker, Origin, SectionId, Target, simulator_dialect};
use crate::elf::lines::add_dwarf_lines;
use crate::image::Part;
use crate::object::{Binding, Definition, SectionKind};
use crate::relocation::{Relocation, RelocationKind, high_half, read_word, write_word};
use crate::{CodeRange, Dialect, Image, Segment, Symbol};

/// The exception handler of MIPS I lay this far below that of MIPS32. The runtime of COOL still uses that address.
const OLD_HANDLER_DISTANCE: u32 = 0x100;

impl Linker<'_> {
    pub(super) fn build(&mut self, layout: &Layout, start: Start) -> Image {
        let memory = self.options.memory;
        let has_guests = self.dialect == Dialect::Gnu && self.objects.iter().any(|it| it.dialect != Dialect::Gnu);
        let mut image = Image {
            dialect: self.dialect,
            guest_dialect: has_guests.then(|| simulator_dialect(self.objects)),
            delay_slots: self.has_delay_slots(),
            entry: start.entry.map_or(memory.text, |entry| self.address(entry, layout)),
            own_entry: start.own_entry.map(|entry| self.address(entry, layout)),
            memory,
            data_end: layout.extents[Group::Zero as usize].end,
            ..Image::default()
        };
        let file_numbers = self.merge_files(&mut image);
        let mut got = Some(self.got_segment(layout)).filter(|got| got.size > 0);
        for &(id, group) in &layout.pieces {
            let (address, size) = (self.address_of(id), self.section(id).size);
            image.segments.extend(got.take_if(|got| got.address <= address));
            if size > 0 {
                let writable =
                    if group.is_code() { self.dialect.behaviour().writable_code } else { group != Group::Constants };
                let piece =
                    Segment { address, size, bytes: self.relocated(id, layout), writable, executable: group.is_code() };
                add_piece(&mut image.segments, piece, self.alignment_of(id));
                let file = |file: u32| file_numbers[id.unit].get(file as usize).copied().unwrap_or(u32::MAX);
                image.notes.append(&self.section(id).notes, address, size, file);
                self.note_code(id, &mut image.code);
            }
        }
        image.segments.extend(got);
        image.parts = self.parts(layout);
        let handlers = [memory.exception_handler, memory.exception_handler - OLD_HANDLER_DISTANCE];
        let starts_at = |address| layout.pieces.iter().any(|&(id, _)| self.section(id).fixed_address == Some(address));
        let written = |address: &u32| image.code_at(*address).is_some();
        image.exception_handler = (handlers.into_iter().filter(written).find(|&address| starts_at(address)))
            .or(Some(memory.exception_handler).filter(written));
        image.set_symbols(self.symbols());
        image.debug_sections = self.debug_sections(layout);
        let is_foreign = |object: &&crate::Object| object.files.is_empty();
        if !image.debug_sections.is_empty() && self.objects.iter().any(is_foreign) {
            add_dwarf_lines(&mut image);
        }
        image
    }

    fn address(&self, target: Target, layout: &Layout) -> u32 {
        match target {
            Target::Inside(section, offset) => self.address_of(section).wrapping_add(offset),
            Target::Absolute(address) => address,
            Target::LinkerSymbol(LinkerSymbol::Gp | LinkerSymbol::GpDistance) => self.options.memory.gp,
            Target::LinkerSymbol(LinkerSymbol::Start(group)) => layout.extents[group as usize].start,
            Target::LinkerSymbol(LinkerSymbol::End(group)) => layout.extents[group as usize].end,
        }
    }

    /// Adds each unit's file names to the image, and returns their new numbers, unit by unit.
    fn merge_files(&self, image: &mut Image) -> Vec<Vec<u32>> {
        let mut numbers = FxHashMap::default();
        let mut number = |name: &String| {
            *numbers.entry(name.clone()).or_insert_with(|| {
                image.files.push(name.clone());
                image.files.len() as u32 - 1
            })
        };
        self.units
            .iter()
            .map(|unit| unit.object.files.iter().filter(|_| unit.is_used).map(&mut number).collect())
            .collect()
    }

    fn got_segment(&self, layout: &Layout) -> Segment {
        let mut bytes = vec![0; 4 * self.got.len()];
        for (entry, index) in &self.got {
            let address = self.address(entry.target, layout).wrapping_add_signed(entry.addend);
            write_word(&mut bytes, 4 * index, if entry.is_page { high_half(address) << 16 } else { address });
        }
        let address = self.options.memory.small_data;
        Segment { address, size: bytes.len() as u32, bytes, writable: true, executable: false }
    }

    fn relocated(&mut self, id: SectionId, layout: &Layout) -> Vec<u8> {
        let mut bytes = self.section(id).bytes.clone();
        for index in 0..self.section(id).relocations.len() {
            let relocation @ Relocation { offset, kind, symbol, addend } = self.section(id).relocations[index];
            let target =
                self.units[id.unit].targets[symbol as usize].expect("a kept section's references were followed");
            let address = match kind.uses_got() {
                true => self.options.memory.small_data + 4 * self.got[&self.got_entry(id.unit, relocation, target)],
                false => self.address(target, layout).wrapping_add_signed(addend),
            };
            if target == Target::LinkerSymbol(LinkerSymbol::GpDistance) && kind == RelocationKind::Low {
                drop_function_address(&mut bytes, offset);
            }
            match kind.apply(read_word(&bytes, offset), self.address_of(id) + offset, address, self.options.memory.gp) {
                Ok(word) => write_word(&mut bytes, offset, word),
                Err(why) => self.report_unreachable(id, relocation, target, why),
            }
        }
        if self.section(id).is_backward_list() {
            bytes.resize(self.section(id).size as usize, 0);
            bytes.as_chunks_mut::<4>().0.reverse();
        }
        bytes
    }

    fn report_unreachable(&mut self, id: SectionId, relocation: Relocation, target: Target, why: &str) {
        let name = self.units[id.unit].object.symbols[relocation.symbol as usize].name.clone();
        let is_jump = matches!(relocation.kind, RelocationKind::Jump | RelocationKind::Branch);
        let is_data = matches!(target, Target::Inside(section, _) if !self.section(section).kind.is_code());
        let subject = if name.is_empty() { "the target".into() } else { format!("`{name}`") };
        let error = match is_jump && is_data {
            true => Diagnostic::error(format!("{subject} is in a data segment, so no jump can go there"))
                .help("if it is code, put `.text` before its label"),
            false => Diagnostic::error(format!("{subject} {why}")),
        };
        self.report(&name, |linker| error.at(linker.excerpt_in(id, relocation.offset)));
    }

    fn note_code(&self, id: SectionId, code: &mut Vec<CodeRange>) {
        let (unit, section, address) = (&self.units[id.unit], self.section(id), self.address_of(id));
        let (spim_style, library) = (unit.object.dialect.behaviour().is_handwritten, unit.origin != Origin::Program);
        match code.last_mut() {
            _ if !section.kind.is_code() => {}
            Some(last) if (last.range.end, last.spim_style, last.library) == (address, spim_style, library) => {
                last.range.end += section.size;
            }
            _ => code.push(CodeRange { range: address..address + section.size, spim_style, library }),
        }
    }

    fn parts(&self, layout: &Layout) -> Vec<Part> {
        let position_independent: Vec<bool> = self.objects.iter().map(|it| it.is_position_independent()).collect();
        let mut parts: Vec<Part> = Vec::new();
        for &(id, _) in layout.pieces.iter().filter(|(id, group)| group.is_code() && self.section(*id).size > 0) {
            let Some(&is_position_independent) = position_independent.get(id.unit) else { continue };
            let (range, unit) = (self.address_of(id)..self.address_of(id) + self.section(id).size, id.unit as u32);
            match parts.last_mut() {
                Some(last) if last.unit == unit => last.range.end = range.end,
                _ => parts.push(Part { range, unit, is_position_independent }),
            }
        }
        if matches!(parts[..], [Part { is_position_independent: false, .. }]) { Vec::new() } else { parts }
    }

    fn symbols(&self) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        for (index, unit) in self.units.iter().enumerate() {
            for symbol in unit.object.symbols.iter().filter(|symbol| !symbol.name.is_empty()) {
                if let Definition::InSection { section, offset } = symbol.definition
                    && let placement = unit.placements[section as usize]
                    && placement.is_kept
                {
                    let wins = self.globals.get(&*symbol.name).is_none_or(|&(winner, _)| winner == index);
                    let (address, global) =
                        (placement.address.wrapping_add(offset), symbol.binding != Binding::Local && wins);
                    symbols.push(Symbol {
                        name: symbol.name.clone(),
                        address,
                        size: symbol.size,
                        kind: symbol.kind,
                        global,
                    });
                }
            }
        }
        Symbol::sort(&mut symbols);
        symbols
    }

    /// Joins the `.debug_*` sections of each name. As in GNU ld, a reference to what was dropped becomes 0, or 1
    /// where two zeros would end a list.
    fn debug_sections(&mut self, layout: &Layout) -> Vec<(String, Vec<u8>)> {
        let mut joined = std::collections::BTreeMap::<&str, Vec<u8>>::new();
        let mut pieces = Vec::new();
        for (unit, &object) in self.objects.iter().enumerate() {
            for (index, section) in object.sections.iter().enumerate() {
                if section.kind == SectionKind::Debug {
                    let bytes = joined.entry(&section.name).or_default();
                    let start = bytes.len();
                    bytes.extend(&section.bytes);
                    bytes.resize(start + section.size as usize, 0);
                    self.units[unit].placements[index].address = start as u32;
                    pieces.push((unit, section, start as u32));
                }
            }
        }
        for (unit, section, start) in pieces {
            let bytes = joined.get_mut(&*section.name).expect("it was joined above");
            let dropped = u32::from(matches!(&*section.name, ".debug_ranges" | ".debug_loc"));
            for relocation in &section.relocations {
                // A function's own description must not follow its name to the definition that replaced it.
                let own = self.defined(unit, self.objects[unit].symbols[relocation.symbol as usize].definition);
                let target = own.filter(|&own| self.is_present(own)).or_else(|| {
                    let is_code = matches!(own, Some(Target::Inside(id, _)) if self.section(id).kind.is_code());
                    self.target_of(unit, relocation.symbol).filter(|&target| !is_code && self.is_present(target))
                });
                let address = target
                    .map_or(dropped, |target| self.address(target, layout).wrapping_add_signed(relocation.addend));
                write_word(bytes, start + relocation.offset, address);
            }
        }
        joined.into_iter().map(|(name, bytes)| (name.into(), bytes)).collect()
    }

    fn is_present(&self, target: Target) -> bool {
        let Target::Inside(id, _) = target else { return true };
        self.units[id.unit].placements[id.section].is_kept || self.section(id).kind == SectionKind::Debug
    }
}

/// Joins `piece` to the last segment if only padding lies between them. A gap in code stays unmapped.
fn add_piece(segments: &mut Vec<Segment>, piece: Segment, alignment: u32) {
    let joins = |last: &&mut Segment| {
        (last.writable, last.executable) == (piece.writable, piece.executable)
            && piece
                .address
                .checked_sub(last.range().end)
                .is_some_and(|gap| gap < if piece.executable { alignment } else { PAGE })
    };
    let Some(last) = segments.last_mut().filter(joins) else { return segments.push(piece) };
    if !piece.bytes.is_empty() {
        last.bytes.resize((piece.address - last.address) as usize, 0);
        last.bytes.extend(piece.bytes);
    }
    last.size = piece.address + piece.size - last.address;
}

/// Position-independent code adds `$t9` to `_gp_disp`, but a `jal` does not set `$t9`. So add `$zero` instead.
fn drop_function_address(code: &mut [u8], from: u32) {
    const MAX_PROLOGUE_INSTRUCTIONS: usize = 256;
    let sum = Field::RT.get(read_word(code, from));
    for offset in (from..code.len() as u32 - 3).step_by(4).take(MAX_PROLOGUE_INSTRUCTIONS) {
        let add = Instruction::decode(read_word(code, offset));
        if let Some(add) = add.filter(|add| add.op == Op::Addu && add.field(Field::RS) == sum && add.rt() != Reg::ZERO)
        {
            return write_word(code, offset, add.with(Field::RT, 0).word);
        }
    }
}
