//! Reads a relocatable ELF file into an object.

use std::collections::VecDeque;

use goblin::elf::section_header::{SHF_COMPRESSED, SHF_GROUP, SHF_TLS, SHN_ABS, SHN_COMMON, SHN_UNDEF, SHT_NOBITS};
use goblin::elf::{SectionHeader, Sym, reloc, sym};
use mipskit_diagnostics::Diagnostic;
use mipskit_sort::StableSort;
use rustc_hash::FxHashMap;

use super::extras::{self, ASSUMPTIONS_SECTION, OBJECT_SECTION, ObjectExtras, SOURCE_SECTION};
use super::relocations::{clear_addend, read_addends};
use super::{ABI_FLAGS_SECTION, File, Outcome, damaged, symbol_kind};
use crate::object::{Binding, Definition, FLOAT_ASSUMPTION, MAX_ALIGNMENT, ObjectSymbol, Section, SectionKind};
use crate::relocation::{Relocation, RelocationKind};
use crate::{DelaySlots, Dialect, Object, Position, SymbolKind};

const SHN_MIPS_SCOMMON: u32 = object::elf::SHN_MIPS_SCOMMON.0 as u32;
const SHN_MIPS_SUNDEFINED: u32 = object::elf::SHN_MIPS_SUNDEFINED.0 as u32;
const FP_ABI_SINGLE: u8 = 2;
const FP_ABI_SOFT: u8 = 3;

impl File<'_> {
    /// Reads the object. Its sections and symbols keep the numbers that they have in the file.
    pub(super) fn object(&self, name: &str) -> Outcome<Object> {
        let mut sections = self.elf.section_headers.iter().map(|it| self.section(it)).collect::<Outcome<Vec<_>>>()?;
        let symbols = self.elf.syms.iter().map(|it| self.symbol(&it, &mut sections)).collect::<Outcome<_>>()?;
        let mut object = Object {
            name: name.into(),
            dialect: Dialect::Gnu,
            delay_slots: DelaySlots::Filled,
            archive: None,
            assumptions: self.assumptions()?,
            source: None,
            sections,
            symbols,
            files: Vec::new(),
        };
        self.read_relocations(&mut object)?;
        match self.contents_of(OBJECT_SECTION)?.map(extras::decode).transpose()?.flatten() {
            Some(extras) => {
                object.take_extras(extras)?;
                // Only `ld -r` adds ABI flags to one of our objects, and then the stored source may cover just a part
                // of it.
                if self.contents_of(ABI_FLAGS_SECTION)?.is_none() {
                    object.source = self.contents_of(SOURCE_SECTION)?.map(|text| self.copy(text)).transpose()?;
                }
            }
            None => object.size_functions(),
        }
        Ok(object)
    }

    fn assumptions(&self) -> Outcome<Vec<(String, String)>> {
        let text = self.copy(self.contents_of(ASSUMPTIONS_SECTION)?.unwrap_or_default())?;
        let text = String::from_utf8_lossy(&text);
        let float = match self.float_abi()? {
            Some(FP_ABI_SINGLE) => Some((FLOAT_ASSUMPTION, "single")),
            Some(FP_ABI_SOFT) => Some((FLOAT_ASSUMPTION, "soft")),
            _ => None,
        };
        let pairs = text.lines().filter_map(|line| line.split_once(' ')).chain(float);
        Ok(pairs.map(|(key, value)| (key.into(), value.into())).collect())
    }

    fn section(&self, header: &SectionHeader) -> Outcome<Section> {
        let name = self.budget.name(self.section_name(header))?;
        let has = |flag: u32| header.sh_flags & u64::from(flag) != 0;
        let kind = match SectionKind::of_name(&name) {
            Some(SectionKind::Debug) if !has(SHF_COMPRESSED) && header.sh_type != SHT_NOBITS => SectionKind::Debug,
            _ if !header.is_alloc() || has(SHF_COMPRESSED) => SectionKind::Ignored,
            Some(SectionKind::Debug) => SectionKind::Ignored,
            Some(kind) => kind,
            None if header.is_executable() => SectionKind::Text,
            None if has(SHF_TLS) => SectionKind::ThreadLocal,
            None if header.sh_type == SHT_NOBITS => SectionKind::Zero,
            None if header.is_writable() => SectionKind::Data,
            None => SectionKind::ReadOnly,
        };
        let mut section = Section::new(&name, kind);
        if kind != SectionKind::Ignored {
            section.alignment = section.alignment.max(alignment(header.sh_addralign)?);
            (section.size, section.bytes) = (header.sh_size as u32, self.copy(self.contents(header)?)?);
        }
        Ok(section)
    }

    /// Converts a symbol. A common symbol gets a new section.
    fn symbol(&self, symbol: &Sym, sections: &mut Vec<Section>) -> Outcome<ObjectSymbol> {
        let (value, size) = (symbol.st_value as u32, symbol.st_size as u32);
        let mut binding = match symbol.st_bind() {
            sym::STB_LOCAL => Binding::Local,
            sym::STB_WEAK => Binding::Weak,
            _ => Binding::Global,
        };
        let definition = match symbol.st_shndx as u32 {
            SHN_UNDEF if binding == Binding::Local => Definition::Absolute(0),
            SHN_UNDEF | SHN_MIPS_SUNDEFINED => Definition::Undefined,
            SHN_ABS => Definition::Absolute(value),
            index @ (SHN_COMMON | SHN_MIPS_SCOMMON) => {
                binding = Binding::Common;
                sections.push(Section::common(size, alignment(value.into())?, index == SHN_MIPS_SCOMMON));
                Definition::InSection { section: sections.len() as u32 - 1, offset: 0 }
            }
            section if let Some(header) = self.elf.section_headers.get(section as usize) => {
                // Several objects may hold the same group of sections, such as an inline function's. The first wins.
                let is_shared = header.sh_flags & u64::from(SHF_GROUP) != 0
                    || self.section_name(header).starts_with(".gnu.linkonce.");
                if is_shared && binding == Binding::Global {
                    binding = Binding::Weak;
                }
                Definition::InSection { section, offset: value }
            }
            _ => return Err(damaged("a symbol is in no section")),
        };
        let (name, kind) = (self.symbol_name(symbol)?, symbol_kind(symbol));
        Ok(ObjectSymbol { name, binding, kind, definition, size, position: Position::default() })
    }

    fn read_relocations(&self, object: &mut Object) -> Outcome {
        let Object { sections, symbols, .. } = object;
        let is_local = |symbol: u32| symbols[symbol as usize].binding == Binding::Local;
        let assumed_gp = self.assumed_gp()?;
        for (index, table) in &self.elf.shdr_relocs {
            let target = sections.get_mut(self.elf.section_headers[*index].sh_info as usize);
            let section = target.ok_or_else(|| damaged("relocations apply to no section"))?;
            if section.kind == SectionKind::Ignored {
                continue;
            }
            self.budget.spend(table.len() * size_of::<Relocation>())?;
            // `R_MIPS_JALR` is only a hint.
            let entries = || table.iter().filter(|it| !matches!(it.r_type, reloc::R_MIPS_NONE | reloc::R_MIPS_JALR));
            let mut relocations = Vec::new();
            for entry in entries() {
                let kind = RelocationKind::of_elf_type(entry.r_type).ok_or_else(|| unknown_type(entry.r_type))?;
                if entry.r_offset + 4 > section.bytes.len() as u64 || entry.r_sym >= symbols.len() {
                    return Err(damaged("a relocation lies outside its section, or has no symbol"));
                }
                relocations.push(Relocation {
                    offset: entry.r_offset as u32,
                    kind,
                    symbol: entry.r_sym as u32,
                    addend: 0,
                });
            }
            read_addends(&section.bytes, &mut relocations, is_local);
            for (relocation, entry) in relocations.iter_mut().zip(entries()) {
                clear_addend(&mut section.bytes, relocation);
                let from_gp = matches!(relocation.kind, RelocationKind::GpRelative | RelocationKind::GpRelativeWord);
                let more = if from_gp && is_local(relocation.symbol) { assumed_gp } else { 0 };
                relocation.addend =
                    relocation.addend.wrapping_add(more).wrapping_add(entry.r_addend.unwrap_or(0) as i32);
            }
            section.relocations.append(&mut relocations);
        }
        sections.iter_mut().for_each(|section| section.relocations.stable_sort_by_key(|relocation| relocation.offset));
        Ok(())
    }

    /// Returns the value of `$gp` from which the addends of local symbols count. It is 0, unless `ld -r` made the file.
    fn assumed_gp(&self) -> Outcome<i32> {
        const OFFSET: usize = 20;
        let word = self.contents_of(".reginfo")?.and_then(|registers| registers.get(OFFSET..)?.first_chunk());
        Ok(word.map_or(0, |word| i32::from_le_bytes(*word)))
    }
}

fn alignment(bytes: u64) -> Outcome<u32> {
    let alignment = Some(bytes.max(1) as u32).filter(|it| it.is_power_of_two() && *it <= MAX_ALIGNMENT);
    alignment.ok_or_else(|| damaged(format_args!("it asks for an alignment of {bytes}")))
}

fn unknown_type(number: u32) -> Diagnostic {
    let name = reloc::r_to_str(number, goblin::elf::header::EM_MIPS);
    Diagnostic::error(format!("relocation {number} ({name}) is not supported"))
        .help("compile with `-fno-pic -mno-abicalls`")
}

impl Object {
    fn take_extras(&mut self, extras: ObjectExtras) -> Outcome {
        let ObjectExtras { dialect, delay_slots, files, sections, positions } = extras;
        (self.dialect, self.delay_slots, self.files) = (dialect, delay_slots, files);
        let mut by_name = FxHashMap::<_, VecDeque<_>>::default();
        sections.into_iter().for_each(|it| by_name.entry((it.name.clone(), it.size)).or_default().push_back(it));
        for section in self.sections.iter_mut().filter(|section| section.kind != SectionKind::Ignored) {
            let Some(extras) = by_name.get_mut(&(section.name.clone(), section.size)).and_then(VecDeque::pop_front)
            else {
                continue;
            };
            let is_misplaced = extras.kind.is_code() && extras.fixed_address.is_some_and(|it| !it.is_multiple_of(4));
            if !extras.notes.is_sorted()
                || is_misplaced
                || (extras.kind == SectionKind::Debug) != (section.kind == SectionKind::Debug)
            {
                return Err(extras::unreadable());
            }
            (section.kind, section.fixed_address, section.notes) =
                (extras.kind, extras.fixed_address, extras.notes.into_owned());
            for (offset, addend) in extras.addends {
                let index = section.relocations.binary_search_by_key(&offset, |relocation| relocation.offset);
                section.relocations[index.map_err(|_| extras::unreadable())?].addend = addend;
            }
        }
        let positions: FxHashMap<_, _> = positions.into_iter().collect();
        self.symbols.iter_mut().for_each(|it| it.position = positions.get(&*it.name).copied().unwrap_or_default());
        self.size_functions();
        Ok(())
    }

    /// A global label in code counts as a function, and a function with no size extends to the next function.
    fn size_functions(&mut self) {
        let place = |symbol: &ObjectSymbol| match symbol.definition {
            Definition::InSection { section, offset } => {
                let Section { kind, size, .. } = self.sections[section as usize];
                let is_function =
                    symbol.kind == SymbolKind::Function || symbol.kind == SymbolKind::Label && symbol.is_exported();
                (is_function && kind.is_code() && offset < size).then_some((section, offset))
            }
            _ => None,
        };
        let mut starts: Vec<_> = self.symbols.iter().filter_map(place).collect();
        starts.stable_sort();
        for symbol in &mut self.symbols {
            let Some((section, offset)) = place(symbol) else {
                symbol.kind = if symbol.kind == SymbolKind::Function { SymbolKind::Label } else { symbol.kind };
                continue;
            };
            let next = starts.get(starts.partition_point(|&start| start <= (section, offset)));
            let section_end = self.sections[section as usize].size;
            let end = match symbol.size {
                0 => next.filter(|next| next.0 == section).map_or(section_end, |next| next.1),
                size => offset.saturating_add(size).min(section_end),
            };
            (symbol.kind, symbol.size) = (SymbolKind::Function, end - offset);
        }
    }
}
