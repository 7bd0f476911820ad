//! Internal to mipskit: the assembler, the linker and ELF files.

mod assemble;
mod image;
mod library;
mod link;
mod notes;
mod object;
mod options;
mod relocation;
mod suggest;

use mipskit_diagnostics::{Diagnostic, Files};

pub use assemble::{Assembled, assemble};
pub use image::{CodeRange, Image, Location, ProgramHeaders, Segment, Style, Symbol, SymbolKind};
pub use library::Library;
pub use link::link;
pub use notes::{HeapEntry, LineRow, Mark, MarkKind, Position};
pub use object::Object;
pub use options::{DelaySlots, Dialect, Entry, LinkOptions, MemoryMap, Options};

fn unfinished() -> Diagnostic {
    Diagnostic::error("ELF files are not written yet")
}

/// What a file that is not text holds.
pub enum Binary {
    Executable(Box<Image>),
    /// One object, or an archive's, which are linked only if needed.
    Objects(Vec<Object>),
}

impl Binary {
    /// Whether `bytes` begin as an ELF file or an archive does.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(b"\x7fELF") || bytes.starts_with(b"!<arch>\n")
    }

    pub fn read(_name: &str, _bytes: &[u8]) -> Result<Self, Diagnostic> {
        Err(unfinished())
    }
}

impl Object {
    pub fn to_elf(&self) -> Result<Vec<u8>, Diagnostic> {
        Err(unfinished())
    }

    /// A listing with offsets and relocations.
    pub fn disassemble(&self) -> String {
        String::new()
    }
}

impl Image {
    pub fn to_elf(&self) -> Vec<u8> {
        Vec::new()
    }

    /// A listing with labels, and source lines where `files` has them; with the library's code only if asked.
    pub fn disassemble(&self, _files: &dyn Files, _with_library: bool) -> String {
        String::new()
    }

    /// The text of the instruction `word` at `address`, with its target by name.
    pub fn instruction_text(&self, _address: u32, _word: u32) -> String {
        String::new()
    }
}
