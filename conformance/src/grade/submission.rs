//! Turns whatever a student handed in into assembly that can be linked with a case.
//!
//! Each file is first built alone. That shows which files only serve as includes, and which have errors. A file with
//! errors is left out, so it costs only the cases that need it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mipskit_assembler::Marks;
use mipskit_compiler::Prototype;
use mipskit_diagnostics::{Diagnostic, Files};
use mipskit_driver::{Build, Fence, Language, Settings, Source};
use walkdir::WalkDir;

use crate::trial::{Subject, Submitted};

/// Course work has a few files of some kilobytes, and a game with its pictures as data has a megabyte or two.
const MAX_FILES: usize = 100;
const MAX_ENTRIES: usize = 10_000;
const MAX_BYTES: usize = 8 << 20;
/// A student is shown this many errors, and as many warnings, for each file.
const MAX_MESSAGES: usize = 10;
/// A file whose name begins with one of these is not assembly, unless it is handed in alone.
const OTHER_NAMES: [&str; 4] = ["readme", "makefile", "license", "notes"];

#[derive(Default)]
pub struct Prepared {
    submitted: Submitted,
    /// The reasons why files could not be used.
    pub errors: Vec<String>,
    pub warnings: Vec<String>,
}

impl Prepared {
    pub fn refused(reason: impl ToString) -> Self {
        Self { errors: vec![reason.to_string()], ..Self::default() }
    }

    /// Returns the code to link with a case, or the reason why there is none.
    pub fn subject(&self) -> Result<Subject<'_>, String> {
        match self.errors.first() {
            Some(first) if self.submitted.sources.is_empty() => Err(first.clone()),
            _ => Ok(Subject::Submission(&self.submitted)),
        }
    }
}

/// One file after it has been built alone.
struct File {
    path: PathBuf,
    /// The file's name does not say that it is a source.
    is_doubtful: bool,
    /// The file as assembly, or `None` if it has errors.
    assembly: Option<Source>,
    prototypes: Option<Vec<(String, Prototype)>>,
    has_instructions: bool,
    diagnostics: Vec<Diagnostic>,
    included: Vec<PathBuf>,
}

/// Reads and builds a submission. `names` are the functions and labels that the assignment asks for.
pub fn prepare(path: &Path, fence: &Fence, settings: &Settings, names: &[String]) -> Prepared {
    let sources = match read(path, fence) {
        Ok(sources) => sources,
        Err(reason) => return Prepared::refused(reason),
    };
    let mut files: Vec<_> =
        sources.into_iter().map(|(path, source)| build(path, source, fence, settings, names)).collect();
    let included: HashSet<_> = files.iter().flat_map(|file| file.included.iter().cloned()).collect();
    let is_included = |file: &File| file.path.canonicalize().is_ok_and(|path| included.contains(&path));
    if !files.iter().all(is_included) {
        files.retain(|file| !is_included(file));
    }
    let is_source = |file: &File| !file.is_doubtful || file.assembly.is_some() && file.has_instructions;
    if files.iter().any(is_source) {
        files.retain(is_source);
    }

    let mut prepared = Prepared::default();
    prepared.submitted.entries = names.to_vec();
    for file in files {
        let shown = |is_error: bool| {
            let chosen = file.diagnostics.iter().filter(move |diagnostic| diagnostic.is_error() == is_error);
            chosen.take(MAX_MESSAGES).map(ToString::to_string)
        };
        prepared.errors.extend(shown(true));
        prepared.warnings.extend(shown(false));
        prepared.submitted.is_compiled |= file.prototypes.is_some();
        prepared.submitted.prototypes.extend(file.prototypes.into_iter().flatten());
        prepared.submitted.sources.extend(file.assembly);
    }
    prepared
}

/// A file that may be a source, with its text or with the reason why it has none.
type Candidate = (PathBuf, Result<Source, String>);

fn read(path: &Path, fence: &Fence) -> Result<Vec<Candidate>, String> {
    let paths = if path.is_dir() { candidates(path, fence)? } else { vec![path.to_owned()] };
    let (mut sources, mut total) = (Vec::new(), 0);
    for file in paths {
        let source = read_file(&file, fence);
        total += source.as_ref().map_or(0, |source| source.bytes.len());
        if total > MAX_BYTES {
            return Err(format!("`{}` has more than {} MiB of text", path.display(), MAX_BYTES >> 20));
        }
        sources.push((file, source));
    }
    Ok(sources)
}

fn candidates(folder: &Path, fence: &Fence) -> Result<Vec<PathBuf>, String> {
    let is_visible = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "__MACOSX" && !fence.is_secret(entry.path())
    };
    let (mut candidates, mut others) = (Vec::new(), Vec::new());
    for (count, entry) in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(is_visible).enumerate() {
        let entry = entry.map_err(|error| format!("cannot read `{}`: {error}", folder.display()))?;
        if count > MAX_ENTRIES || candidates.len() > MAX_FILES {
            return Err(format!("`{}` has too many files; at most {MAX_FILES} may be sources", folder.display()));
        }
        if !entry.file_type().is_dir() {
            let list = if may_be_source(entry.path()) { &mut candidates } else { &mut others };
            list.push(entry.into_path());
        }
    }
    match (candidates.is_empty(), &others[..]) {
        (false, _) => Ok(candidates),
        (true, [_]) => Ok(others),
        (true, _) => Err(format!("`{}` holds no source file, such as one that ends in .s or .asm", folder.display())),
    }
}

fn may_be_source(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_plain_text = path.extension().is_none() || name.ends_with(".txt");
    language_of(path).is_some() || is_plain_text && !OTHER_NAMES.iter().any(|other| name.starts_with(other))
}

/// Returns the language that a file's name gives, ignoring the `.txt` that Notepad and some course systems add.
fn language_of(path: &Path) -> Option<Language> {
    let has_txt = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"));
    Language::of_path(&if has_txt { path.with_extension("") } else { path.to_owned() })
}

fn read_file(path: &Path, fence: &Fence) -> Result<Source, String> {
    let name = path.display().to_string();
    let bytes = fence.read(path).map_err(|error| format!("cannot read `{name}`: {error}"))?;
    let mut source = Source::in_language(name.clone(), bytes, language_of(path).or(Some(Language::Assembly)));
    source.marks = Marks::None;
    let kinds: [(&[u8], &str); 4] = [
        (b"PK\x03\x04", "a zip archive or a Word document"),
        (b"%PDF", "a PDF"),
        (b"{\\rtf", "rich text"),
        (b"\x1f\x8b", "compressed"),
    ];
    let kind = kinds.into_iter().find(|(magic, _)| source.bytes.starts_with(magic)).map(|(_, kind)| kind);
    let is_binary = source.language == Language::Binary || source.bytes.iter().filter(|&&byte| byte == 0).count() > 8;
    match kind.or(is_binary.then_some("a binary file")) {
        Some(kind) => Err(format!("`{name}` is {kind}; hand in the source as plain text")),
        None if source.bytes.trim_ascii().is_empty() => Err(format!("`{name}` is empty")),
        None => Ok(source),
    }
}

fn build(path: PathBuf, source: Result<Source, String>, fence: &Fence, settings: &Settings, names: &[String]) -> File {
    let mut file = File {
        is_doubtful: language_of(&path).is_none(),
        path,
        assembly: None,
        prototypes: None,
        has_instructions: false,
        diagnostics: Vec::new(),
        included: Vec::new(),
    };
    let fence = Arc::new(fence.fresh());
    match source {
        Ok(source) => file.build(Source { fence: Some(fence.clone()), ..source }, settings, names),
        Err(reason) => file.diagnostics.push(Diagnostic::error(reason)),
    }
    let own = file.path.canonicalize().ok();
    file.included = fence.files_read().into_iter().filter(|included| Some(included) != own.as_ref()).collect();
    if let Some(error) = file.diagnostics.iter_mut().find(|it| it.is_error()).filter(|_| fence.has_refused()) {
        let rule = "a submission may include only files in its own folder, and one that is a single file has none";
        *error = error.clone().note(rule);
    }
    file
}

impl File {
    fn build(&mut self, mut source: Source, settings: &Settings, names: &[String]) {
        if matches!(source.language, Language::Compiled(_)) {
            let mut build = Build::new(std::slice::from_ref(&source), settings);
            build.called = names.to_vec();
            let text = build.assembly();
            self.diagnostics = build.finish();
            let Some(text) = text else { return };
            self.prototypes = Build::new(std::slice::from_ref(&source), settings).prototypes();
            source.name += ".s";
            (source.bytes, source.language, source.marks) = (text.into_bytes(), Language::Assembly, Marks::Untrusted);
        }
        // An object for SPIM has no delay slots, so it is assembled as it will be in a program of its own.
        let mut settings = settings.clone();
        settings.compiler.target = mipskit_compiler::options::Target::Spim;
        let mut build = Build::new(std::slice::from_ref(&source), &settings);
        build.assembling.lists_instructions = true;
        let object = build.object();
        self.has_instructions = build.instructions.iter().any(|(_, instructions)| !instructions.is_empty());
        self.diagnostics.extend(build.finish());
        let limit = settings.machine.limits.memory;
        match object.map(|object| object.size()) {
            Some(size) if size > limit => self.diagnostics.push(Diagnostic::error(format!(
                "`{}` takes {size} bytes of memory, and the limit is {limit}",
                source.name
            ))),
            Some(_) => self.assembly = Some(source),
            None => {}
        }
    }
}
