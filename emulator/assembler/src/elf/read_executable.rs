//! Reads a static ELF executable into an image.

use goblin::elf::program_header::PT_LOAD;
use goblin::elf::section_header::{SHF_COMPRESSED, SHN_ABS, SHN_UNDEF};
use goblin::elf::{ProgramHeader, sym};
use mipskit_diagnostics::Diagnostic;
use mipskit_sort::StableSort;

use super::extras::{self, IMAGE_SECTION, ImageExtras, PARTS_SECTION, PartsExtras};
use super::{File, Outcome, damaged, lines, slice, symbol_kind};
use crate::image::Part;
use crate::object::MAX_SIZE;
use crate::{CodeRange, Image, MemoryMap, ProgramHeaders, Segment, Symbol, SymbolKind};

impl File<'_> {
    pub(super) fn image(&self) -> Outcome<Image> {
        let segments = self.segments()?;
        let mut image = Image {
            delay_slots: true,
            entry: self.elf.entry as u32,
            data_end: segments.last().map_or(0, |last| last.range().end),
            program_headers: self.mapped_headers(),
            segments,
            ..Image::default()
        };
        if !image.segment_at(image.entry).is_some_and(|segment| segment.executable) {
            return Err(damaged(format_args!("it starts at {:#010x}, where it has no code", image.entry)));
        }
        for section in &self.elf.section_headers {
            let name = self.section_name(section);
            if name.starts_with(".debug_") && section.sh_flags & u64::from(SHF_COMPRESSED) == 0 {
                image.debug_sections.push((self.budget.name(name)?, self.copy(self.contents(section)?)?));
            }
        }
        match self.contents_of(IMAGE_SECTION)?.map(extras::decode).transpose()?.flatten() {
            Some(extras) => image.take_extras(extras)?,
            None => {
                image.code = self.code_ranges(&image);
                lines::add_dwarf_lines(&mut image);
            }
        }
        if let Some(extras) = self.contents_of(PARTS_SECTION)?.map(extras::decode).transpose()?.flatten() {
            PartsExtras { guest_dialect: image.guest_dialect, parts: image.parts } = extras;
        } else if self.elf.header.e_flags & (object::elf::EF_MIPS_PIC | object::elf::EF_MIPS_CPIC).0 != 0 {
            image.parts = vec![Part { range: 0..u32::MAX, unit: 0, is_position_independent: true }];
        }
        image.set_symbols(self.image_symbols(&image)?);
        Ok(image)
    }

    fn loaded(&self) -> impl Iterator<Item = &ProgramHeader> {
        self.elf.program_headers.iter().filter(|header| header.p_type == PT_LOAD && header.p_memsz > 0)
    }

    fn segments(&self) -> Outcome<Vec<Segment>> {
        if self.loaded().map(|header| header.p_memsz).sum::<u64>() > MAX_SIZE {
            return Err(Diagnostic::error(format!("the program is larger than the limit of {} GiB", MAX_SIZE >> 30)));
        }
        let mut segments = Vec::new();
        for header in self.loaded() {
            if header.p_filesz > header.p_memsz || header.p_vaddr + header.p_memsz > u32::MAX.into() {
                return Err(damaged("a segment does not fit in its memory"));
            }
            let offset = if header.p_filesz == 0 { 0 } else { header.p_offset };
            segments.push(Segment {
                address: header.p_vaddr as u32,
                size: header.p_memsz as u32,
                bytes: self.copy(slice(self.bytes, offset, header.p_filesz)?)?,
                writable: header.is_write(),
                executable: header.is_executable(),
            });
        }
        segments.stable_sort_by_key(|segment| segment.address);
        match segments.is_sorted_by(|low, high| low.range().end <= high.address) {
            true => Ok(segments),
            false => Err(damaged("two segments overlap")),
        }
    }

    fn mapped_headers(&self) -> Option<ProgramHeaders> {
        let header = &self.elf.header;
        let holder = self.loaded().find(|it| (it.p_offset..it.p_offset + it.p_filesz).contains(&header.e_phoff))?;
        Some(ProgramHeaders {
            address: (holder.p_vaddr + header.e_phoff - holder.p_offset) as u32,
            entry_size: header.e_phentsize.into(),
            count: header.e_phnum.into(),
        })
    }

    /// Finds the code. GNU ld puts constants in the same segment as code, so only the sections tell them apart.
    fn code_ranges(&self, image: &Image) -> Vec<CodeRange> {
        let sections = self.elf.section_headers.iter().filter(|section| section.is_alloc() && section.is_executable());
        let mut ranges: Vec<_> = sections
            .map(|section| section.sh_addr as u32..(section.sh_addr + section.sh_size) as u32)
            .filter(|range| image.holds_code(range))
            .collect();
        ranges.stable_sort_by_key(|range| range.start);
        if ranges.is_empty() || !ranges.is_sorted_by(|low, high| low.end <= high.start) {
            ranges = image.segments.iter().filter(|segment| segment.executable).map(Segment::range).collect();
        }
        ranges.into_iter().map(|range| CodeRange { range, spim_style: false, library: false }).collect()
    }

    fn image_symbols(&self, image: &Image) -> Outcome<Vec<Symbol>> {
        let mut symbols = Vec::new();
        for symbol in &self.elf.syms {
            let name = self.symbol_name(&symbol)?;
            let has_address =
                symbol.st_type() != sym::STT_TLS && !matches!(symbol.st_shndx as u32, SHN_UNDEF | SHN_ABS);
            if has_address && !name.is_empty() {
                let (address, size) = (symbol.st_value as u32, symbol.st_size as u32);
                let global = symbol.st_bind() != sym::STB_LOCAL;
                symbols.push(Symbol { name, address, size, kind: symbol_kind(&symbol), global });
            }
        }
        symbols.stable_sort_by_key(|symbol| symbol.address);
        size_functions(&mut symbols, image);
        Symbol::sort(&mut symbols);
        Ok(symbols)
    }
}

/// A function that was written in assembly often has no size. It is then taken to extend to the next function.
fn size_functions(symbols: &mut [Symbol], image: &Image) {
    let (mut next, mut current) = (u32::MAX, u32::MAX);
    for function in symbols.iter_mut().rev().filter(|symbol| symbol.kind == SymbolKind::Function) {
        if function.address < current {
            (next, current) = (current, function.address);
        }
        match image.code_at(function.address) {
            Some(code) if function.size == 0 => function.size = next.min(code.range.end) - function.address,
            Some(code) => function.size = function.size.min(code.range.end - function.address),
            None => function.kind = SymbolKind::Label,
        }
    }
}

impl Image {
    fn holds_code(&self, range: &std::ops::Range<u32>) -> bool {
        let segment = self.segment_at(range.start);
        !range.is_empty() && segment.is_some_and(|segment| segment.executable && range.end <= segment.range().end)
    }

    fn take_extras(&mut self, extras: ImageExtras) -> Outcome {
        let ImageExtras { dialect, delay_slots, own_entry, exception_handler, memory, data_end, code, files, notes } =
            extras;
        let is_sound = MemoryMap::PRESETS.iter().any(|(_, preset)| *preset == memory)
            && code.iter().all(|code| self.holds_code(&code.range))
            && code.is_sorted_by(|low, high| low.range.end <= high.range.start)
            && notes.is_sorted();
        if !is_sound {
            return Err(extras::unreadable());
        }
        let (notes, loaded) = (notes.into_owned(), std::mem::take(self));
        *self =
            Self { dialect, delay_slots, own_entry, exception_handler, memory, data_end, code, files, notes, ..loaded };
        Ok(())
    }
}
