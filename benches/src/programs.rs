//! The programs to measure: those built into the binary, and the user's own.

use std::io;
use std::path::{Path, PathBuf};

use mipskit_diagnostics::{Disk, Files};
use mipskit_driver::{Error, Language, Source};

pub struct Program {
    /// What the results call it: its file's name, without the folder and the extension if that is unambiguous.
    pub name: String,
    pub sources: Vec<Source>,
    pub input: Vec<u8>,
    pub expected: Option<Vec<u8>>,
}

struct BuiltIn {
    name: &'static str,
    file: &'static str,
    source: &'static [u8],
    expected: &'static [u8],
}

macro_rules! built_in {
    ($($extension:literal: $($name:ident)*;)*) => {
        &[$($(BuiltIn {
            name: stringify!($name),
            file: concat!(stringify!($name), $extension),
            source: include_bytes!(concat!("../programs/", stringify!($name), $extension)),
            expected: include_bytes!(concat!("../programs/", stringify!($name), ".out")),
        },)*)*]
    };
}

const BUILT_IN: &[BuiltIn] = built_in! {
    ".c": align avltree calendar chachapoly dct8x8 dijkstra fft hotcold introsort lzss nbody queens sha256 stackvm;
    ".ml": bench_heat bench_integrate bench_queens;
};

/// Each path is a source file, a folder of them, or the name of a built-in program. None is all that are built in.
pub fn load(paths: &[PathBuf], linked: &[PathBuf]) -> Result<Vec<Program>, Error> {
    let mut programs = Vec::new();
    if paths.is_empty() {
        programs.extend(BUILT_IN.iter().map(BuiltIn::program));
    }
    for path in paths {
        if path.is_dir() {
            for file in sources_in(path)?.iter().filter(|file| !linked.contains(file)) {
                programs.push(read(file)?);
            }
        } else if path.extension().is_none() && !path.exists() {
            programs.push(built_in(path)?.program());
        } else {
            programs.push(read(path)?);
        }
    }
    programs.sort_by(|a, b| (&a.name, &a.sources[0].name).cmp(&(&b.name, &b.sources[0].name)));
    programs.dedup_by(|a, b| a.sources[0].name == b.sources[0].name && a.sources[0].bytes == b.sources[0].bytes);
    for namesakes in programs.chunk_by_mut(|a, b| a.name == b.name).filter(|namesakes| namesakes.len() > 1) {
        namesakes.iter_mut().for_each(|program| program.name = program.sources[0].name.clone());
    }
    let linked = Source::read_all(linked)?;
    programs.iter_mut().for_each(|program| program.sources.extend(linked.iter().cloned()));
    Ok(programs)
}

impl BuiltIn {
    fn program(&self) -> Program {
        let source = Source::new(self.file, self.source.to_vec()).expect("its extension tells its language");
        Program {
            name: self.name.into(),
            sources: vec![source],
            input: Vec::new(),
            expected: Some(self.expected.into()),
        }
    }
}

fn built_in(name: &Path) -> Result<&'static BuiltIn, Error> {
    BUILT_IN.iter().find(|program| name == Path::new(program.name)).ok_or_else(|| {
        let names = BUILT_IN.iter().map(|program| program.name).collect::<Vec<_>>().join(", ");
        Error::new(format!("`{}` is no file, folder or built-in program; those are {names}", name.display()))
    })
}

fn is_compiled(path: &Path) -> bool {
    matches!(Language::of_path(path), Some(Language::Compiled(_)))
}

fn sources_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| unreadable(folder, &error))?;
    let is_hidden = |file: &Path| file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    files.retain(|file| is_compiled(file) && !is_hidden(file));
    if files.is_empty() {
        Err(Error::new(format!("`{}` has no .c, .ml or .tac file", folder.display())))
    } else {
        Ok(files)
    }
}

fn read(path: &Path) -> Result<Program, Error> {
    if !is_compiled(path) {
        let problem = match path.extension() {
            Some(extension) if extension == "json" => "is no program; `--merge` takes the results of benchmarks",
            _ => "is not C, MinCaml or three-address code, so it has no registers to allocate",
        };
        return Err(Error::new(format!("`{}` {problem}", path.display())));
    }
    let beside = |extension| {
        let path = path.with_extension(extension);
        path.exists().then(|| Disk.read_text(&path).map_err(|error| unreadable(&path, &error))).transpose()
    };
    Ok(Program {
        name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
        sources: Source::read_all([path])?,
        input: beside("in")?.unwrap_or_default(),
        expected: beside("out")?,
    })
}

pub fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot read `{}`: {error}", path.display()))
}
