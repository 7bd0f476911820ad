//! Writes an object as a relocatable ELF file, which GNU ld can link too.

use std::borrow::Cow;

use mipskit_diagnostics::Diagnostic;
use mipskit_sort::StableSort;
use object::write::elf::{AttributesWriter, Rel, SectionHeader};
use object::{Endianness, elf};

use super::container::{Container, FP_ABI_DOUBLE, NamedSymbol, encoder, loaded_flags, section_header, symbol_type};
use super::extras::{self, ASSUMPTIONS_SECTION, OBJECT_SECTION, ObjectExtras, SOURCE_SECTION, SectionExtras};
use super::relocations::{read_addends, store_addends};
use crate::object::{Binding, Definition, MAX_STORED_BYTES, ObjectSymbol, Section, SectionKind};
use crate::relocation::{Relocation, RelocationKind};
use crate::{Object, Position};

/// Each section may need another for its relocations, and ELF can number only 65,280 sections without an extension.
const MAX_SECTIONS: usize = 32_000;

impl Object {
    pub fn to_elf(&self) -> Result<Vec<u8>, Diagnostic> {
        let written = self.sections_to_write()?;
        let mut file = Container::new(0);
        let mut indices = vec![None; self.sections.len()];
        let (mut relocations, mut sections) = (Vec::new(), Vec::new());
        for (number, section) in written {
            indices[number] = Some(file.next_index());
            let (ordered, extras) = self.add_section(&mut file, section);
            relocations.extend((!ordered.is_empty()).then_some((number, ordered)));
            sections.push(extras);
        }
        let mut symbols: Vec<_> = self.symbols.iter().map(|it| self.named_symbol(it, &indices)).enumerate().collect();
        symbols.stable_sort_by_key(|(_, symbol)| symbol.binding != elf::STB_LOCAL);
        let mut symbol_indices = vec![0; symbols.len()];
        (1..).zip(&symbols).for_each(|(index, &(number, _))| symbol_indices[number] = index);
        let symbol_table = file.add_symbols(&symbols.into_iter().map(|(_, symbol)| symbol).collect::<Vec<_>>());
        for (number, ordered) in relocations {
            let mut table = Vec::new();
            for Relocation { offset, kind, symbol, .. } in ordered {
                let r_sym = symbol_indices[symbol as usize];
                let entry = Rel { r_offset: offset.into(), r_sym, r_type: kind.elf_type(), r_addend: 0 };
                encoder().relocation(&mut table, false, &entry);
            }
            let sh_info = indices[number].expect("the section was written");
            let header = SectionHeader { sh_link: symbol_table, sh_info, ..encoder().relocation_section_header(false) };
            file.add(&format!(".rel{}", self.sections[number].name), header, &table);
        }
        add_abi(&mut file);
        let assumptions: String = self.assumptions.iter().map(|(key, value)| format!("{key} {value}\n")).collect();
        let extras = self.extras(sections);
        let own_sections = [
            (OBJECT_SECTION, &extras[..]),
            (ASSUMPTIONS_SECTION, assumptions.as_bytes()),
            (SOURCE_SECTION, self.source.as_deref().unwrap_or_default()),
        ];
        for (name, contents) in own_sections.into_iter().filter(|(_, contents)| !contents.is_empty()) {
            file.add(name, section_header(elf::SHT_PROGBITS, elf::SHF_EXCLUDE, 1), contents);
        }
        Ok(file.finish(elf::ET_REL, 0))
    }

    /// Returns the sections to write, each with its number. Notes for other tools and the room of common symbols are
    /// left out.
    fn sections_to_write(&self) -> Result<Vec<(usize, &Section)>, Diagnostic> {
        let mut is_wanted: Vec<bool> = self.sections.iter().map(|it| it.kind != SectionKind::Ignored).collect();
        for symbol in &self.symbols {
            if let (Binding::Common, Definition::InSection { section, .. }) = (symbol.binding, symbol.definition) {
                is_wanted[section as usize] = false;
            }
        }
        let written: Vec<_> = self.sections.iter().enumerate().filter(|&(number, _)| is_wanted[number]).collect();
        let stored = written.iter().filter(|(_, section)| !is_all_zeros(section)).map(|(_, it)| u64::from(it.size));
        if written.len() > MAX_SECTIONS {
            Err(Diagnostic::error(format!("an object file can hold at most {MAX_SECTIONS} sections")))
        } else if stored.sum::<u64>() > MAX_STORED_BYTES {
            let message = format!("an object file can hold at most {} MiB of code and data", MAX_STORED_BYTES >> 20);
            Err(Diagnostic::error(message).help("a large `.space` takes no room in `.bss`"))
        } else {
            Ok(written)
        }
    }

    /// Adds a section to the file. Returns its relocations in the order in which to write them, and its extras.
    fn add_section<'a>(&self, file: &mut Container, section: &'a Section) -> (Vec<Relocation>, SectionExtras<'a>) {
        let Section { name, kind, size, fixed_address, .. } = section;
        let is_local = |symbol: u32| self.symbols[symbol as usize].binding == Binding::Local;
        let mut bytes = section.bytes.clone();
        let ordered = store_addends(&mut bytes, &section.relocations, is_local);
        let mut recovered = ordered.clone();
        read_addends(&bytes, &mut recovered, is_local);
        let is_lost = |(it, recovered): &(&Relocation, Relocation)| match it.kind {
            RelocationKind::Low => false,
            _ => it.addend != recovered.addend,
        };
        let addends = ordered.iter().zip(recovered).filter(is_lost).map(|(it, _)| (it.offset, it.addend)).collect();
        let header = header_of(section);
        if is_all_zeros(section) {
            file.describe(name, SectionHeader { sh_type: elf::SHT_NOBITS, sh_size: (*size).into(), ..header });
        } else {
            bytes.resize(*size as usize, 0);
            file.add(name, header, &bytes);
        }
        let (name, notes) = (name.clone(), Cow::Borrowed(&section.notes));
        (ordered, SectionExtras { name, size: *size, kind: *kind, fixed_address: *fixed_address, notes, addends })
    }

    fn named_symbol<'a>(&self, symbol: &'a ObjectSymbol, indices: &[Option<u32>]) -> NamedSymbol<'a> {
        let mut kind = symbol_type(symbol.kind);
        let (section, value) = match symbol.definition {
            Definition::Undefined | Definition::InMember { .. } => (elf::SHN_UNDEF, 0),
            Definition::Absolute(value) => (elf::SHN_ABS, value),
            Definition::InSection { section, .. } if symbol.binding == Binding::Common => {
                (elf::SHN_COMMON, self.sections[section as usize].alignment)
            }
            Definition::InSection { section, offset } => {
                let index = indices[section as usize];
                if symbol.name.is_empty() && offset == 0 && index.is_some() {
                    kind = elf::STT_SECTION;
                } else if self.sections[section as usize].kind == SectionKind::ThreadLocal {
                    kind = elf::STT_TLS;
                }
                (index.map_or(elf::SHN_ABS, elf::SymbolSection::new), offset)
            }
        };
        let binding = match symbol.binding {
            Binding::Local => elf::STB_LOCAL,
            Binding::Weak => elf::STB_WEAK,
            Binding::Common | Binding::Global => elf::STB_GLOBAL,
        };
        NamedSymbol { name: &symbol.name, binding, kind, section, value, size: symbol.size }
    }

    fn extras(&self, sections: Vec<SectionExtras>) -> Vec<u8> {
        let placed = self.symbols.iter().filter(|it| it.position != Position::default() && !it.name.is_empty());
        extras::encode(&ObjectExtras {
            dialect: self.dialect,
            delay_slots: self.delay_slots,
            files: self.files.clone(),
            sections,
            positions: placed.map(|symbol| (Cow::Borrowed(&*symbol.name), symbol.position)).collect(),
        })
    }
}

/// Adds the attribute for our floating-point ABI. Without it, GNU ld would mark a program as fit for 64-bit
/// floating-point registers too.
fn add_abi(file: &mut Container) {
    const FP_ABI_TAG: u64 = 4;
    let mut attributes = AttributesWriter::new(Endianness::Little);
    attributes.start_subsection(b"gnu");
    attributes.start_subsubsection(elf::Tag_File);
    attributes.write_attribute_tag(FP_ABI_TAG);
    attributes.write_attribute_integer(FP_ABI_DOUBLE.into());
    attributes.end_subsubsection();
    attributes.end_subsection();
    file.add(".gnu.attributes", encoder().gnu_attributes_section_header(), &attributes.data());
}

fn is_all_zeros(section: &Section) -> bool {
    let has_such_a_name = [".sbss", ".scommon", ".tbss"].iter().any(|name| section.name.starts_with(name));
    section.bytes.is_empty() && (section.kind == SectionKind::Zero || has_such_a_name)
}

fn header_of(section: &Section) -> SectionHeader {
    let data = loaded_flags(true, false);
    let (kind, flags) = match section.kind {
        SectionKind::Text | SectionKind::KernelText => (elf::SHT_PROGBITS, loaded_flags(false, true)),
        SectionKind::ReadOnly => (elf::SHT_PROGBITS, loaded_flags(false, false)),
        SectionKind::Small => (elf::SHT_PROGBITS, data | elf::SHF_MIPS_GPREL),
        SectionKind::Data | SectionKind::KernelData | SectionKind::Zero => (elf::SHT_PROGBITS, data),
        SectionKind::ThreadLocal => (elf::SHT_PROGBITS, data | elf::SHF_TLS),
        _ if section.is_backward_list() => (elf::SHT_PROGBITS, data),
        SectionKind::Constructors if section.name.starts_with(".preinit") => (elf::SHT_PREINIT_ARRAY, data),
        SectionKind::Constructors => (elf::SHT_INIT_ARRAY, data),
        SectionKind::Destructors => (elf::SHT_FINI_ARRAY, data),
        SectionKind::Debug | SectionKind::Ignored => (elf::SHT_MIPS_DWARF, elf::SectionFlags(0)),
    };
    section_header(kind, flags, section.alignment)
}
