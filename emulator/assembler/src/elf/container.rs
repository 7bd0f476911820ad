//! The parts of an ELF file that objects and executables have in common: sections, the symbol table and the headers.

use object::write::StringTable;
use object::write::elf::{Encoder, FileHeader, FileHeaderLayout, ProgramHeader, SectionHeader, Sym};
use object::{LittleEndian, elf};

use crate::SymbolKind;

/// The floating-point ABI in which a double lies in a pair of 32-bit registers.
pub const FP_ABI_DOUBLE: u8 = 1;

pub fn encoder() -> Encoder<LittleEndian> {
    Encoder::new(LittleEndian, false, elf::EM_MIPS)
}

pub struct Container {
    pub bytes: Vec<u8>,
    pub segments: Vec<ProgramHeader>,
    sections: Vec<(String, SectionHeader)>,
}

/// A symbol whose name is not yet in a string table.
pub struct NamedSymbol<'a> {
    pub name: &'a str,
    pub binding: elf::SymbolBind,
    pub kind: elf::SymbolType,
    pub section: elf::SymbolSection,
    pub value: u32,
    pub size: u32,
}

pub fn symbol_type(kind: SymbolKind) -> elf::SymbolType {
    match kind {
        SymbolKind::Function => elf::STT_FUNC,
        SymbolKind::Data => elf::STT_OBJECT,
        SymbolKind::Label => elf::STT_NOTYPE,
    }
}

pub fn loaded_flags(writable: bool, executable: bool) -> elf::SectionFlags {
    let optional = |wanted: bool, flag| if wanted { flag } else { elf::SectionFlags(0) };
    elf::SHF_ALLOC | optional(writable, elf::SHF_WRITE) | optional(executable, elf::SHF_EXECINSTR)
}

pub fn section_header(sh_type: elf::SectionType, sh_flags: elf::SectionFlags, alignment: u32) -> SectionHeader {
    SectionHeader { sh_type, sh_flags, sh_addralign: alignment.into(), ..SectionHeader::default() }
}

impl Container {
    /// Leaves room for the headers of the file and of its segments.
    pub fn new(segment_count: usize) -> Self {
        let headers = encoder().file_header_size() + segment_count as u64 * encoder().program_header_size();
        Self { bytes: vec![0; headers as usize], segments: Vec::new(), sections: Vec::new() }
    }

    /// Returns the index that the next section will have.
    pub fn next_index(&self) -> u32 {
        self.sections.len() as u32 + 1
    }

    /// Adds a section whose header is complete.
    pub fn describe(&mut self, name: &str, header: SectionHeader) -> u32 {
        self.sections.push((name.into(), header));
        self.sections.len() as u32
    }

    pub fn add(&mut self, name: &str, header: SectionHeader, contents: &[u8]) -> u32 {
        let sh_offset = self.align();
        self.bytes.extend_from_slice(contents);
        self.describe(name, SectionHeader { sh_offset, sh_size: contents.len() as u64, ..header })
    }

    fn align(&mut self) -> u64 {
        self.bytes.resize(self.bytes.len().next_multiple_of(8), 0);
        self.bytes.len() as u64
    }

    /// Adds the symbol table, and returns the index of its section. The local symbols must come first.
    pub fn add_symbols(&mut self, symbols: &[NamedSymbol<'_>]) -> u32 {
        let (names, offsets) = string_table(symbols.iter().map(|symbol| symbol.name));
        let mut table = Vec::new();
        encoder().null_symbol(&mut table);
        for (symbol, st_name) in symbols.iter().zip(offsets) {
            let entry = Sym {
                section: None,
                st_name,
                st_info: elf::SymbolInfo::new(symbol.binding, symbol.kind),
                st_other: elf::SymbolOther(0),
                st_shndx: symbol.section,
                st_value: symbol.value.into(),
                st_size: symbol.size.into(),
            };
            encoder().symbol(&mut table, &entry);
        }
        let locals = 1 + symbols.partition_point(|symbol| symbol.binding == elf::STB_LOCAL) as u32;
        let names = self.add(".strtab", encoder().strtab_section_header(), &names);
        self.add(".symtab", encoder().symtab_section_header(names, locals), &table)
    }

    pub fn finish(mut self, e_type: elf::FileType, entry: u32) -> Vec<u8> {
        const NAMES: &str = ".shstrtab";
        let (names, offsets) = string_table(self.sections.iter().map(|(name, _)| &**name).chain([NAMES]));
        let shstrtab_index = self.add(NAMES, encoder().strtab_section_header(), &names);
        let layout = FileHeaderLayout {
            e_phoff: if self.segments.is_empty() { 0 } else { encoder().file_header_size() },
            segment_num: self.segments.len() as u32,
            e_shoff: self.align(),
            section_num: self.next_index(),
            shstrtab_index,
        };
        encoder().null_section_header(&mut self.bytes, &layout);
        for ((_, header), sh_name) in self.sections.into_iter().zip(offsets) {
            encoder().section_header(&mut self.bytes, &SectionHeader { sh_name, ..header });
        }
        let header = FileHeader {
            os_abi: elf::ELFOSABI_NONE,
            abi_version: 0,
            e_type,
            e_machine: elf::EM_MIPS,
            e_entry: entry.into(),
            e_flags: elf::EF_MIPS_NOREORDER | elf::EF_MIPS_ABI_O32 | elf::EF_MIPS_ARCH_32R2,
        };
        let mut headers = Vec::new();
        encoder().file_header(&mut headers, &header, &layout).expect("the file has sections");
        self.segments.iter().for_each(|segment| encoder().program_header(&mut headers, segment));
        self.bytes[..headers.len()].copy_from_slice(&headers);
        self.bytes
    }
}

/// Returns a string table, and the offset of each name in it. A name is cut off at its first zero byte.
fn string_table<'a>(names: impl Iterator<Item = &'a str>) -> (Vec<u8>, Vec<u32>) {
    let mut table = StringTable::new_in_order(1);
    let offset_of = |name: &'a str| match name.split('\0').next() {
        None | Some("") => 0,
        Some(name) => {
            let id = table.add(name.as_bytes());
            table.get_offset(id)
        }
    };
    let offsets = names.map(offset_of).collect();
    let mut bytes = Vec::new();
    encoder().strtab(&mut bytes, &mut table).expect("no name has a zero byte");
    (bytes, offsets)
}
