//! Tests the C front end's messages, limits and stages. The cases in `conformance/cases/c` show that C programs run
//! correctly.

mod flags;
mod fuzz;
mod limits;
mod messages;
mod sight;
mod stages;

use std::fs;
use std::path::{Path, PathBuf};

use mipskit_compiler::options::{Level, Options};
use mipskit_compiler::tac::View;
use mipskit_compiler::{Compiler, Input, Language, Stage};
use mipskit_diagnostics::{Diagnostic, Disk};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Returns the C files in a folder of cases, with their text.
fn cases(folder: &str) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(repository().join("conformance/cases").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "c"));
    paths.sort();
    paths.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

/// Serves the library's headers from the source tree.
struct Files(Vec<(String, Vec<u8>)>);

impl mipskit_diagnostics::Files for Files {
    fn read(&self, path: &Path) -> std::io::Result<Vec<u8>> {
        Disk.read(path)
    }

    fn system_header(&self, name: &str) -> Option<&[u8]> {
        self.0.iter().find(|(known, _)| known == name).map(|(_, text)| &text[..])
    }
}

static FILES: std::sync::LazyLock<Files> = std::sync::LazyLock::new(|| {
    let root = repository().join("compiler/runtime/include");
    let (mut folders, mut headers) = (vec![String::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(root.join(&folder)).unwrap().map(Result::unwrap) {
            let name = format!("{folder}{}", entry.file_name().display());
            match fs::read(entry.path()) {
                Ok(text) => headers.push((name, text)),
                Err(_) => folders.push(name + "/"),
            }
        }
    }
    Files(headers)
});

fn show(stage: Stage, sources: &[(&str, &[u8])]) -> (Option<String>, Vec<Diagnostic>) {
    let inputs: Vec<_> = sources.iter().map(|&(name, source)| Input { name, source, language: Language::C }).collect();
    let options = Options { level: Level::O0, debug: true, verify: true, ..Options::default() };
    let mut diagnostics = Vec::new();
    let text =
        Compiler { inputs: &inputs, options: &options, files: &*FILES, diagnostics: &mut diagnostics }.show(stage);
    (text, diagnostics)
}

/// Returns the assembly text of the files, if they have no errors.
fn compile(sources: &[&str], options: &Options) -> Option<String> {
    let inputs: Vec<_> =
        sources.iter().map(|source| Input { name: "a.c", source: source.as_bytes(), language: Language::C }).collect();
    Compiler { inputs: &inputs, options, files: &*FILES, diagnostics: &mut Vec::new() }.compile().map(|it| it.text)
}

/// Returns the diagnostics and, if the file has no errors, its verified three-address code.
fn translate(name: &str, source: &[u8]) -> (Option<String>, Vec<Diagnostic>) {
    show(Stage::Tac(View::Code), &[(name, source)])
}
