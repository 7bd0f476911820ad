//! The files of a program.

use std::io;
use std::path::Path;
use std::sync::Arc;

use mipskit_assembler::{Binary, Marks};
use mipskit_compiler::Input;
use mipskit_diagnostics::{Diagnostic, Disk, Excerpt, Files, decode_text};

use crate::Fence;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Compiled(mipskit_compiler::Language),
    Assembly,
    /// Assembly that goes through C's preprocessor first.
    Preprocessed,
    /// An ELF file or an archive.
    Binary,
    /// Text whose name does not tell. It is assembly if `--dialect` is given, and otherwise an error.
    Unknown,
}

impl Language {
    /// Returns the language that the extension of a text file stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        use mipskit_compiler::Language::*;
        let extension = path.extension()?.to_str()?;
        Some(match extension.to_ascii_lowercase().as_str() {
            "s" if extension == "S" => Self::Preprocessed,
            "s" | "asm" | "mips" => Self::Assembly,
            "c" | "i" => Self::Compiled(C),
            "ml" => Self::Compiled(MinCaml),
            "tac" => Self::Compiled(Tac),
            _ => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: String,
    pub bytes: Vec<u8>,
    pub language: Language,
    /// Which `#@` marks are obeyed, if this is assembly.
    pub marks: Marks,
    /// An untrusted source can read only what lies within its fence.
    pub fence: Option<Arc<Fence>>,
}

impl Source {
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Result<Self, Diagnostic> {
        Ok(Self::in_language(name.into(), bytes, None))
    }

    /// Makes a source. If it is text, it is in the `given` language, or else in the one that its name tells.
    pub fn in_language(name: String, bytes: Vec<u8>, given: Option<Language>) -> Self {
        let (language, bytes) = match Binary::recognises(&bytes) {
            true => (Language::Binary, bytes),
            false => (given.or(Language::of_path(Path::new(&name))).unwrap_or(Language::Unknown), decode_text(&bytes)),
        };
        Self { name, bytes, language, marks: Marks::All, fence: None }
    }

    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        Self::read_as(path, None)
    }

    /// Reads a source. If it is text, it is in the `language` given, whatever its name.
    pub fn read_as(path: &Path, language: Option<Language>) -> Result<Self, Diagnostic> {
        let name = path.display().to_string();
        let unreadable =
            |error| Diagnostic::error(format!("cannot read `{name}`: {error}")).at(Excerpt::of_position(&name, 0, 0));
        Ok(Self::in_language(name.clone(), Disk.read(path).map_err(unreadable)?, language))
    }

    /// Reads the sources, and reports every file that cannot be read.
    pub fn read_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<Self>, Vec<Diagnostic>> {
        let (mut sources, mut errors) = (Vec::new(), Vec::new());
        for path in paths {
            match Self::read(path.as_ref()) {
                Ok(source) => sources.push(source),
                Err(error) => errors.push(error),
            }
        }
        if errors.is_empty() { Ok(sources) } else { Err(errors) }
    }

    pub(crate) fn unknown_language(&self) -> Diagnostic {
        Diagnostic::error(format!("`{}` is not an ELF file, and its name does not tell its language", self.name))
            .at(Excerpt::of_position(&self.name, 0, 0))
            .help("source files end in .c, .ml, .tac, .s, .asm, .mips or .S; with `--dialect`, any other is assembly")
    }

    #[doc(hidden)]
    pub fn as_input(&self) -> Option<Input<'_>> {
        let Language::Compiled(language) = self.language else { return None };
        Some(Input { name: &self.name, source: &self.bytes, language })
    }
}

/// The files whose lines a message about a program may quote. Since a source can claim to come from any file, a program
/// with an untrusted source is quoted only from within that source's fence.
pub struct ProgramFiles<'a>(pub &'a [Source]);

impl Files for ProgramFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let fence = self.0.iter().find_map(|source| source.fence.as_deref());
        IncludedFiles { sources: self.0, fence }.read(path)
    }

    fn system_header(&self, name: &str) -> Option<&[u8]> {
        mipskit_runtime::header(name)
    }
}

/// The files that one source can include: the program's other sources, the C library's headers, and beyond those the
/// disk.
pub(crate) struct IncludedFiles<'a> {
    pub sources: &'a [Source],
    /// The source's fence, which takes the place of the disk and of the trusted sources.
    pub fence: Option<&'a Fence>,
}

impl Files for IncludedFiles<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let mut within_reach = self.sources.iter().filter(|source| self.fence.is_none() || source.fence.is_some());
        match (within_reach.find(|source| Path::new(&source.name) == path), self.fence) {
            (Some(source), _) => Ok(source.bytes.clone()),
            (None, Some(fence)) => fence.read(path),
            (None, None) => Disk.read(path),
        }
    }

    fn system_header(&self, name: &str) -> Option<&[u8]> {
        mipskit_runtime::header(name)
    }
}
