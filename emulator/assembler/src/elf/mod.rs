//! Reads and writes ELF files, following the System V ABI and its MIPS supplement. The crate `object` writes them, and
//! `goblin` reads them.
//!
//! ELF has no place for marks, lines of assembly or a program's dialect. They travel in sections of our own (`extras`),
//! which other tools ignore.

mod container;
mod extras;
pub(crate) mod lines;
mod read_executable;
mod read_object;
mod relocations;
mod write_archive;
mod write_executable;
mod write_object;

use std::cell::Cell;

use goblin::archive::Archive;
use goblin::elf::section_header::SHT_NOBITS;
use goblin::elf::{Elf, SectionHeader, Sym, header, sym};
use mipskit_diagnostics::{Diagnostic, Excerpt};
use object::elf;

use crate::object::MAX_STORED_BYTES;
use crate::{Image, Object, SymbolKind};

const ELF_MAGIC: &[u8] = b"\x7fELF";
const ARCHIVE_MAGIC: &[u8] = b"!<arch>\n";
const THIN_ARCHIVE_MAGIC: &[u8] = b"!<thin>\n";
const ABI_FLAGS_SECTION: &str = ".MIPS.abiflags";
const REBUILD: &str = "build it with `mipsel-linux-gnu-gcc -static -march=mips32r2`";

/// The contents of an ELF file or an archive.
pub enum Binary {
    Executable(Box<Image>),
    /// One object, or the members of an archive, which are linked only if needed.
    Objects(Vec<Object>),
}

impl Binary {
    /// Returns whether `bytes` begin as an ELF file or an archive does.
    pub fn recognises(bytes: &[u8]) -> bool {
        [ELF_MAGIC, ARCHIVE_MAGIC, THIN_ARCHIVE_MAGIC].iter().any(|magic| bytes.starts_with(magic))
    }

    /// Returns whether `bytes` begin as a static ELF executable does.
    pub fn is_executable(bytes: &[u8]) -> bool {
        const TYPE_OFFSET: usize = 16;
        bytes.starts_with(ELF_MAGIC)
            && bytes.get(TYPE_OFFSET..).is_some_and(|it| it.starts_with(&header::ET_EXEC.to_le_bytes()))
    }

    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Diagnostic> {
        let budget = Budget(Cell::new(MAX_STORED_BYTES));
        let binary = match bytes.starts_with(ARCHIVE_MAGIC) {
            true => read_archive(name, bytes, &budget).map(Self::Objects),
            false if bytes.starts_with(THIN_ARCHIVE_MAGIC) => {
                Err(Diagnostic::error("this is a thin archive, which only names its members")
                    .help("make it without the `T` or `--thin` of `ar`"))
            }
            false => read_elf(name, bytes, &budget),
        };
        binary.map_err(|error| error.at(Excerpt::of_position(name, 0, 0)))
    }
}

fn read_elf(name: &str, bytes: &[u8], budget: &Budget) -> Outcome<Binary> {
    if !bytes.starts_with(ELF_MAGIC) {
        return Err(Diagnostic::error("this is not an ELF file"));
    }
    check_target(&Elf::parse_header(bytes).map_err(damaged)?)?;
    let file = File { elf: Elf::parse(bytes).map_err(damaged)?, bytes, budget };
    file.check_floating_point()?;
    match file.elf.header.e_type {
        header::ET_REL => Ok(Binary::Objects(vec![file.object(name)?])),
        header::ET_EXEC if file.elf.interpreter.is_none() => Ok(Binary::Executable(Box::new(file.image()?))),
        header::ET_EXEC | header::ET_DYN => Err(unsupported("dynamically linked or position-independent")),
        _ => Err(Diagnostic::error("this ELF file is neither an executable nor an object")),
    }
}

fn read_archive(name: &str, bytes: &[u8], budget: &Budget) -> Outcome<Vec<Object>> {
    let archive = Archive::parse(bytes).map_err(damaged)?;
    let mut objects = Vec::new();
    for member in (0..archive.len()).filter_map(|index| archive.get_at(index)) {
        let member_name = format!("{name}({})", budget.name(member.extended_name())?);
        let contents = slice(bytes, member.offset, member.size() as u64)?;
        match read_elf(&member_name, contents, budget).map_err(|error| error.note(format!("in {member_name}")))? {
            Binary::Objects(one) => {
                objects.extend(one.into_iter().map(|it| Object { archive: Some(name.into()), ..it }))
            }
            Binary::Executable(_) => return Err(Diagnostic::error(format!("{member_name} is not an object"))),
        }
    }
    Ok(objects)
}

fn check_target(file: &header::Header) -> Outcome {
    const MIPS16_OR_MICROMIPS: u32 = 0x0600_0000;
    let flags = elf::FileFlags(file.e_flags);
    let has = |flag: elf::FileFlags| flags.0 & flag.0 != 0;
    let release_6 = [elf::EF_MIPS_ARCH_32R6, elf::EF_MIPS_ARCH_64R6];
    let what = match () {
        _ if file.e_machine != header::EM_MIPS => &format!("for {}, not MIPS", header::machine_to_str(file.e_machine)),
        _ if file.e_ident[header::EI_CLASS] != header::ELFCLASS32 => "64-bit",
        _ if file.e_ident[header::EI_DATA] != header::ELFDATA2LSB => "big-endian",
        _ if has(elf::EF_MIPS_ABI2) => "for the n32 ABI",
        _ if file.e_flags & elf::EF_MIPS_ABI > elf::EF_MIPS_ABI_O32.0 => "for an ABI other than o32",
        _ if release_6.iter().any(|arch| file.e_flags & elf::EF_MIPS_ARCH == arch.0) => "for MIPS release 6",
        _ if file.e_flags & MIPS16_OR_MICROMIPS != 0 => "in MIPS16 or microMIPS code",
        _ if has(elf::EF_MIPS_FP64) => "for 64-bit floating-point registers",
        _ if has(elf::EF_MIPS_NAN2008) => "for the NaNs of IEEE 754-2008",
        _ => return Ok(()),
    };
    Err(unsupported(what))
}

type Outcome<T = ()> = Result<T, Diagnostic>;

fn unsupported(what: &str) -> Diagnostic {
    Diagnostic::error(format!("this file is {what}"))
        .note("only static, little-endian, o32 MIPS32 programs can run")
        .help(REBUILD)
}

fn damaged(why: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("this file is damaged: {why}"))
}

fn slice(bytes: &[u8], offset: u64, size: u64) -> Outcome<&[u8]> {
    let range = usize::try_from(offset).ok().zip(usize::try_from(offset.saturating_add(size)).ok());
    range.and_then(|(start, end)| bytes.get(start..end)).ok_or_else(|| damaged("it ends too soon"))
}

/// The number of bytes that may still be copied out of a file. Its headers could name the same bytes any number of
/// times.
struct Budget(Cell<u64>);

impl Budget {
    fn spend(&self, bytes: usize) -> Outcome {
        let too_much =
            || Diagnostic::error(format!("this file holds more than the limit of {} MiB", MAX_STORED_BYTES >> 20));
        self.0.set(self.0.get().checked_sub(bytes as u64).ok_or_else(too_much)?);
        Ok(())
    }

    fn name(&self, name: &str) -> Outcome<String> {
        self.spend(name.len()).map(|()| name.into())
    }
}

/// An ELF file for our machine.
struct File<'a> {
    elf: Elf<'a>,
    bytes: &'a [u8],
    budget: &'a Budget,
}

impl<'a> File<'a> {
    fn section_name(&self, section: &SectionHeader) -> &'a str {
        self.elf.shdr_strtab.get_at(section.sh_name).unwrap_or_default()
    }

    fn contents(&self, section: &SectionHeader) -> Outcome<&'a [u8]> {
        if section.sh_type == SHT_NOBITS { Ok(&[]) } else { slice(self.bytes, section.sh_offset, section.sh_size) }
    }

    fn contents_of(&self, name: &str) -> Outcome<Option<&'a [u8]>> {
        let section = self.elf.section_headers.iter().find(|section| self.section_name(section) == name);
        section.map(|section| self.contents(section)).transpose()
    }

    fn copy(&self, bytes: &[u8]) -> Outcome<Vec<u8>> {
        self.budget.spend(bytes.len()).map(|()| bytes.into())
    }

    /// Returns a symbol's name. It is empty for a section's or a file's symbol, and for a compiler's private labels.
    fn symbol_name(&self, symbol: &Sym) -> Outcome<String> {
        let name = self.elf.strtab.get_at(symbol.st_name).unwrap_or_default();
        let is_private = symbol.st_bind() == sym::STB_LOCAL && (name.starts_with("$L") || name.starts_with(".L"));
        let is_nameless = is_private || matches!(symbol.st_type(), sym::STT_SECTION | sym::STT_FILE);
        self.budget.name(if is_nameless { "" } else { name })
    }

    /// Returns how the file's code passes floating-point numbers, if the file says.
    fn float_abi(&self) -> Outcome<Option<u8>> {
        const FP_ABI_OFFSET: usize = 7;
        Ok(self.contents_of(ABI_FLAGS_SECTION)?.and_then(|flags| flags.get(FP_ABI_OFFSET).copied()))
    }

    /// Refuses code that was built with `-mfp64`, which some versions of the GNU tools do not record in the header's
    /// flags.
    fn check_floating_point(&self) -> Outcome {
        const NEEDS_64_BIT_REGISTERS: [u8; 3] = [4, 6, 7];
        match self.float_abi()? {
            Some(abi) if NEEDS_64_BIT_REGISTERS.contains(&abi) => {
                Err(unsupported("for 64-bit floating-point registers"))
            }
            _ => Ok(()),
        }
    }
}

fn symbol_kind(symbol: &Sym) -> SymbolKind {
    match symbol.st_type() {
        sym::STT_FUNC => SymbolKind::Function,
        sym::STT_OBJECT | sym::STT_TLS | sym::STT_COMMON => SymbolKind::Data,
        _ => SymbolKind::Label,
    }
}
