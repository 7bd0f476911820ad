//! Writes an image as a static ELF executable, which Linux can run if it is a Linux program.

use std::borrow::Cow;

use mipskit_sort::StableSort;
use object::elf;
use object::write::elf::{ProgramHeader, SectionHeader};

use super::ABI_FLAGS_SECTION;
use super::container::{Container, FP_ABI_DOUBLE, NamedSymbol, loaded_flags, section_header, symbol_type};
use super::extras::{self, IMAGE_SECTION, ImageExtras, PARTS_SECTION, PartsExtras};
use crate::link::PAGE;
use crate::{Image, Segment};

const SHT_MIPS_ABIFLAGS: elf::SectionType = elf::SectionType(0x7000_002a);

impl Image {
    pub fn to_elf(&self) -> Vec<u8> {
        let mut file = Container::new(1 + self.segments.len());
        add_abi_flags(&mut file);
        // The first segment starts a page, so this section can use the rest of the page that the headers are on.
        file.add(IMAGE_SECTION, section_header(elf::SHT_PROGBITS, elf::SectionFlags(0), 1), &self.extras());
        // This collects the first address and the index of each section.
        let mut starts = Vec::new();
        for segment in &self.segments {
            self.add_segment(&mut file, segment, &mut starts);
        }
        for (name, contents) in &self.debug_sections {
            file.add(name, section_header(elf::SHT_MIPS_DWARF, elf::SectionFlags(0), 1), contents);
        }
        if self.guest_dialect.is_some() || !self.parts.is_empty() {
            let extras = extras::encode(&PartsExtras { guest_dialect: self.guest_dialect, parts: self.parts.clone() });
            file.add(PARTS_SECTION, section_header(elf::SHT_PROGBITS, elf::SectionFlags(0), 1), &extras);
        }
        let section_of = |address| {
            let started = &starts[..starts.partition_point(|&(start, _)| start <= address)];
            let index = started.last().map(|&(_, index)| index).filter(|&index| index < elf::SHN_LORESERVE.into());
            index.map_or(elf::SHN_ABS, elf::SymbolSection::new)
        };
        let mut symbols: Vec<_> = (self.symbols.iter())
            .map(|symbol| NamedSymbol {
                name: &symbol.name,
                binding: if symbol.global { elf::STB_GLOBAL } else { elf::STB_LOCAL },
                kind: symbol_type(symbol.kind),
                section: section_of(symbol.address),
                value: symbol.address,
                size: symbol.size,
            })
            .collect();
        symbols.stable_sort_by_key(|symbol| symbol.binding != elf::STB_LOCAL);
        file.add_symbols(&symbols);
        file.finish(elf::ET_EXEC, self.entry)
    }

    /// Each segment has a section for its bytes and one for its zeros, since gdb and objdump look only at sections.
    fn add_segment(&self, file: &mut Container, segment: &Segment, starts: &mut Vec<(u32, u32)>) {
        let padding = segment.address.wrapping_sub(file.bytes.len() as u32) % PAGE;
        file.bytes.resize(file.bytes.len() + padding as usize, 0);
        let (offset, stored) = (file.bytes.len() as u64, segment.bytes.len() as u32);
        file.bytes.extend_from_slice(&segment.bytes);
        let optional = |wanted: bool, flag| if wanted { flag } else { elf::ProgramFlags(0) };
        file.segments.push(ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags: elf::PF_R | optional(segment.writable, elf::PF_W) | optional(segment.executable, elf::PF_X),
            p_offset: offset,
            p_vaddr: segment.address.into(),
            p_paddr: segment.address.into(),
            p_filesz: stored.into(),
            p_memsz: segment.size.into(),
            p_align: PAGE.into(),
        });
        let parts = [
            (self.name_of(segment), elf::SHT_PROGBITS, 0, stored),
            (".bss", elf::SHT_NOBITS, stored, segment.size - stored),
        ];
        for (name, kind, start, size) in parts.into_iter().filter(|&(.., size)| size > 0) {
            let address = segment.address + start;
            let alignment = if address.is_multiple_of(4) { 4 } else { 1 };
            let header = SectionHeader {
                sh_addr: address.into(),
                sh_offset: offset + u64::from(start),
                sh_size: size.into(),
                ..section_header(kind, loaded_flags(segment.writable, segment.executable), alignment)
            };
            starts.push((address, file.describe(name, header)));
        }
    }

    fn name_of(&self, segment: &Segment) -> &'static str {
        let memory = &self.memory;
        match segment {
            Segment { executable: true, address, .. } if *address >= memory.kernel_text => ".ktext",
            Segment { executable: true, .. } => ".text",
            Segment { writable: false, .. } => ".rodata",
            Segment { address, .. } if *address >= memory.kernel_data => ".kdata",
            Segment { address, .. } if *address == memory.small_data => ".sdata",
            _ => ".data",
        }
    }

    fn extras(&self) -> Vec<u8> {
        extras::encode(&ImageExtras {
            dialect: self.dialect,
            delay_slots: self.delay_slots,
            own_entry: self.own_entry,
            exception_handler: self.exception_handler,
            memory: self.memory,
            data_end: self.data_end,
            code: self.code.clone(),
            files: self.files.clone(),
            notes: Cow::Borrowed(&self.notes),
        })
    }
}

/// Adds the ABI flags. Without them, Linux and QEMU may give the program 64-bit floating-point registers.
fn add_abi_flags(file: &mut Container) {
    let mut flags = [0; 24];
    // After the version come MIPS32, release 2, 32-bit registers in the CPU and the FPU, and no coprocessor 2.
    flags[2..8].copy_from_slice(&[32, 2, 1, 1, 0, FP_ABI_DOUBLE]);
    file.add(ABI_FLAGS_SECTION, section_header(SHT_MIPS_ABIFLAGS, elf::SectionFlags(0), 8), &flags);
    file.segments.push(ProgramHeader {
        p_type: elf::PT_MIPS_ABIFLAGS,
        p_flags: elf::PF_R,
        p_offset: (file.bytes.len() - flags.len()) as u64,
        p_vaddr: 0,
        p_paddr: 0,
        p_filesz: flags.len() as u64,
        p_memsz: 0,
        p_align: 8,
    });
}
