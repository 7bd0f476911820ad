//! Finds the programs to measure: the ones built into the binary, and the user's own files and folders.

use std::io;
use std::path::{Path, PathBuf};

use mipskit_diagnostics::{Disk, Files};
use mipskit_driver::{Build, Error, Language, Source};

use crate::BenchOptions;

pub struct Program {
    /// The program's name in the results. It is the name of its file or folder, with the rest of the path if that is
    /// ambiguous.
    pub name: String,
    /// The file or folder as it was given. A built-in program has none.
    path: Option<PathBuf>,
    /// The file with `main` comes first, and the files of `--with` come last.
    pub sources: Vec<Source>,
    pub input: Vec<u8>,
    /// The input that `profile` trains on, if that is not `input`.
    pub training_input: Option<Vec<u8>>,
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
    ".c": adpcm align avltree calendar chachapoly dct8x8 dijkstra equaliser fft hotcold introsort kdtree lattice life
        lzss merge montgomery motion nbody queens query rangecoder raster scanner sha256 sobel stackvm tiles viterbi
        voxels;
    ".ml": bench_heat bench_integrate bench_queens;
};

/// Loads the programs. Each path is a source file, a folder, or the name of a built-in program. No path at all means
/// every built-in program.
pub fn load(paths: &[PathBuf], options: &BenchOptions) -> Result<Vec<Program>, Error> {
    let (mut programs, finder) = (Vec::new(), Finder { options });
    if paths.is_empty() && options.whole_folders.is_empty() {
        programs.extend(BUILT_IN.iter().map(BuiltIn::program));
    }
    for path in paths {
        if path.is_dir() {
            programs.extend(finder.programs_in(path)?);
        } else if path.extension().is_none() && !path.exists() {
            programs.push(built_in(path)?.program());
        } else {
            programs.push(of_file(path)?);
        }
    }
    for folder in &options.whole_folders {
        programs.push(finder.as_one_program(folder, &finder.list_folder(folder)?)?);
    }
    programs.sort_by(|a, b| (&a.name, &a.path).cmp(&(&b.name, &b.path)));
    programs.dedup_by(|a, b| (&a.name, &a.path) == (&b.name, &b.path));
    for program in programs.chunk_by_mut(|a, b| a.name == b.name).filter(|same_name| same_name.len() > 1).flatten() {
        program.name = program.path.as_ref().map_or(program.sources[0].name.clone(), |path| path.display().to_string());
    }
    let (linked, training_input) = (Source::read_all(&options.with)?, options.training_input.as_deref().map(read_text));
    let training_input = training_input.transpose()?;
    for program in &mut programs {
        program.sources.extend(linked.iter().cloned());
        program.training_input = program.training_input.take().or(training_input.clone());
    }
    Ok(programs)
}

impl Program {
    /// Returns true if this source of the program is in the binary, and not on the disk.
    pub fn is_built_in(&self, source: &Source) -> bool {
        self.path.is_none() && source.name == self.sources[0].name
    }

    /// Reads a program. `stems` are the paths, without extensions, at which its input and its expected output may be.
    fn read(name: String, path: &Path, files: &[&Path], stems: &[PathBuf]) -> Result<Self, Error> {
        let beside = |ending: &str| {
            let mut paths =
                stems.iter().map(|stem| PathBuf::from_iter([[stem.as_os_str(), ending.as_ref()].join("".as_ref())]));
            paths.find(|path| path.exists()).as_deref().map(read_text).transpose()
        };
        Ok(Self {
            name,
            path: Some(path.to_owned()),
            sources: Source::read_all(files)?,
            input: beside(".in")?.unwrap_or_default(),
            training_input: beside(".train.in")?,
            expected: beside(".out")?,
        })
    }
}

impl BuiltIn {
    fn program(&self) -> Program {
        Program {
            name: self.name.into(),
            path: None,
            sources: vec![Source::in_language(self.file.into(), self.source.to_vec(), None)],
            input: Vec::new(),
            training_input: None,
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

fn of_file(path: &Path) -> Result<Program, Error> {
    if !matches!(Language::of_path(path), Some(Language::Compiled(_))) {
        let problem = match path.extension() {
            Some(extension) if extension == "json" => "is no program; `--merge` takes the results of benchmarks",
            _ => "is not C, MinCaml or three-address code, so it has no registers to allocate",
        };
        return Err(Error::new(format!("`{}` {problem}", path.display())));
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    Program::read(name, path, &[path], &[path.with_extension("")])
}

/// The contents of a folder, sorted by name. Hidden files and the files of `--with` are left out.
#[derive(Default)]
struct FolderContents {
    with_main: Vec<PathBuf>,
    without_main: Vec<PathBuf>,
    assembly: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl FolderContents {
    fn is_one_program(&self) -> bool {
        self.with_main.len() == 1 && !self.without_main.is_empty()
    }
}

struct Finder<'a> {
    options: &'a BenchOptions,
}

impl Finder<'_> {
    /// Finds the programs in a folder. A folder of several sources with one `main` among them is one program. In any
    /// other folder, each source is a program, and so is each subfolder that has one `main`.
    fn programs_in(&self, folder: &Path) -> Result<Vec<Program>, Error> {
        let contents = self.list_folder(folder)?;
        if contents.is_one_program() {
            return Ok(vec![self.as_one_program(folder, &contents)?]);
        }
        let files = contents.with_main.iter().chain(&contents.without_main);
        let mut programs = files.map(|file| of_file(file)).collect::<Result<Vec<_>, _>>()?;
        for inner in &contents.folders {
            let contents = self.list_folder(inner)?;
            if contents.with_main.len() == 1 {
                programs.push(self.as_one_program(inner, &contents)?);
            }
        }
        if programs.is_empty() { Err(without_sources(folder)) } else { Ok(programs) }
    }

    fn as_one_program(&self, folder: &Path, contents: &FolderContents) -> Result<Program, Error> {
        let mut files: Vec<&Path> =
            contents.with_main.iter().chain(&contents.without_main).map(PathBuf::as_path).collect();
        let first = *files.first().ok_or_else(|| without_sources(folder))?;
        // A `NAME.s` beside `NAME.c` is some compiler's output for it, and is left out.
        let is_handwritten = |file: &&Path| files.iter().all(|source| source.file_stem() != file.file_stem());
        files.extend(Vec::from_iter(contents.assembly.iter().map(PathBuf::as_path).filter(is_handwritten)));
        let whole_path = std::path::absolute(folder).map_err(|error| unreadable(folder, &error))?;
        let name = whole_path.file_name().or(first.file_stem()).unwrap_or_default();
        let stems = [folder.join(name), first.with_extension(""), whole_path.with_file_name(name)];
        Program::read(name.to_string_lossy().into_owned(), folder, &files, &stems)
    }

    fn list_folder(&self, folder: &Path) -> Result<FolderContents, Error> {
        let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = entries.map_err(|error| unreadable(folder, &error))?;
        let linked: Vec<_> = self.options.with.iter().filter_map(|file| file.canonicalize().ok()).collect();
        paths.retain(|path| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".")));
        paths.retain(|path| !path.canonicalize().is_ok_and(|path| linked.contains(&path)));
        paths.sort();
        let mut contents = FolderContents::default();
        for path in paths {
            match Language::of_path(&path) {
                _ if path.is_dir() => contents.folders.push(path),
                Some(Language::Compiled(_)) if self.lacks_main(&path) => contents.without_main.push(path),
                Some(Language::Compiled(_)) => contents.with_main.push(path),
                Some(_) => contents.assembly.push(path),
                None => {}
            }
        }
        Ok(contents)
    }

    /// Returns true if the file defines no `main`. MinCaml always has one. The errors of a file that does not compile
    /// are reported later, when its program is built.
    fn lacks_main(&self, file: &Path) -> bool {
        let Ok(source) = Source::read(file) else { return true };
        source.language != Language::Compiled(mipskit_compiler::Language::MinCaml) && {
            let functions = Build::new(&[source], self.options.options.settings()).prototypes();
            functions.is_none_or(|functions| functions.iter().all(|(name, _)| name != "main"))
        }
    }
}

fn read_text(path: &Path) -> Result<Vec<u8>, Error> {
    Disk.read_text(path).map_err(|error| unreadable(path, &error))
}

fn without_sources(folder: &Path) -> Error {
    Error::new(format!("`{}` has no .c, .ml or .tac file", folder.display()))
}

pub fn unreadable(path: &Path, error: &io::Error) -> Error {
    Error::new(format!("cannot read `{}`: {error}", path.display()))
}
