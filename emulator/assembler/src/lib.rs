//! Internal to mipskit: the assembler, the linker and ELF files.

mod image;
mod notes;
mod options;

use mipskit_diagnostics::{Diagnostic, Files};

pub use image::{CodeRange, Image, Location, ProgramHeaders, Segment, Style, Symbol, SymbolKind};
pub use notes::{HeapEntry, LineRow, Mark, MarkKind, Position};
pub use options::{DelaySlots, Dialect, Entry, LinkOptions, MemoryMap, Options};

/// One assembled file, or one member of an archive.
#[derive(Clone, Debug)]
pub struct Object {
    pub name: String,
    pub dialect: Dialect,
}

pub struct Assembled {
    /// `None` if any diagnostic is an error.
    pub object: Option<Object>,
    pub diagnostics: Vec<Diagnostic>,
}

fn unfinished() -> Diagnostic {
    let _ = MarkKind::parse(b"");
    Diagnostic::error("the assembler is not written yet")
}

impl Dialect {
    /// What `--dialect auto` makes of a file. If any file or object of a program is `Gnu`, assemble all of them with
    /// [`DelaySlots::Padded`].
    pub fn detect(_source: &[u8]) -> Self {
        Self::Gnu
    }
}

pub fn assemble(_name: &str, _source: &[u8], _options: &Options, _files: &dyn Files) -> Assembled {
    Assembled { object: None, diagnostics: vec![unfinished()] }
}

/// Objects are laid out in the order given, so an exception file goes first. `files` is read only to show errors.
pub fn link(
    _objects: &[Object],
    _library: Option<&Library<'_>>,
    _options: &LinkOptions,
    _files: &dyn Files,
) -> Result<Image, Vec<Diagnostic>> {
    Err(vec![unfinished()])
}

/// Objects in a form of which the linker reads only the sections that it reaches.
pub struct Library<'a>(pub &'a [u8]);

impl<'a> Library<'a> {
    /// For a build script. Fails if two objects define one name.
    pub fn pack(_objects: &[Object]) -> Result<Vec<u8>, Diagnostic> {
        Ok(Vec::new())
    }

    /// Opens what [`Self::pack`] wrote, in microseconds.
    pub fn open(bytes: &'a [u8]) -> Self {
        Self(bytes)
    }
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
