//! Compiles the library with our own compiler, for both targets.
//!
//! Leaves in `OUT_DIR` a packed library for each, and for SPIM also the assembly text, with a form feed between files.
//! It also leaves the table of headers.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io, process, thread};

use mipskit_assembler::{Dialect, Library, Object, assemble};
use mipskit_compiler::options::{Options, Sight, Target};
use mipskit_compiler::{Compiler, Input, Language};
use mipskit_diagnostics::{Diagnostic, Disk, Files};

/// The text of each header, by the name that `#include` gives it.
static HEADERS: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let read = |path: String| (path["include/".len()..].to_owned(), fs::read(path).expect("the headers can be read"));
    files_in("include").map(read).collect()
});

struct Sources;

impl Files for Sources {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        Disk.read(path)
    }

    fn system_header(&self, name: &str) -> Option<&[u8]> {
        HEADERS.get(name).map(Vec::as_slice)
    }
}

fn main() {
    println!("cargo::rerun-if-changed=library");
    println!("cargo::rerun-if-changed=include");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let entry =
        |name| format!(r#"("{name}", include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/include/{name}"))),"#);
    let table = format!("&[{}]", HEADERS.keys().map(entry).collect::<String>());
    fs::write(out.join("headers.rs"), table).expect("OUT_DIR can be written");
    let written = thread::scope(|scope| {
        let spim = scope.spawn(|| {
            let (packed, text) = build(Target::Spim);
            fs::write(out.join("spim.library"), packed).and(fs::write(out.join("spim.s"), text))
        });
        fs::write(out.join("linux.library"), build(Target::Linux).0).and(spim.join().expect("no step panics"))
    });
    written.expect("OUT_DIR can be written");
}

fn build(target: Target) -> (Vec<u8>, String) {
    let (texts, objects): (Vec<String>, Vec<Object>) = sources(target).iter().map(|name| member(name, target)).unzip();
    let packed = Library::pack(&objects).unwrap_or_else(|error| fail("the library", target, &[error]));
    (packed, texts.join("\x0c"))
}

/// Returns the library's source files, without those that are for the other system.
fn sources(target: Target) -> Vec<String> {
    let others = match target {
        Target::Linux => ["spim.c", "spim_start.s"],
        Target::Spim => ["linux.c", "linux_start.s"],
    };
    let is_source = |path: &String| path.ends_with(".c") || path.ends_with(".s");
    files_in("library")
        .filter(is_source)
        .filter(|path| !others.iter().any(|it| Path::new(path).ends_with(it)))
        .collect()
}

fn files_in(folder: &str) -> impl Iterator<Item = String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the library's folders can be read").into_path());
    paths.filter(|path| path.is_file()).map(|path| path.to_string_lossy().replace('\\', "/"))
}

fn member(name: &str, target: Target) -> (String, Object) {
    let source = fs::read_to_string(name).expect("the library's files can be read");
    let text = if name.ends_with(".c") { compile(name, &source, target) } else { source };
    let dialect = Some(if target == Target::Linux { Dialect::Gnu } else { Dialect::Spim });
    let options = mipskit_assembler::Options { dialect, ..Default::default() };
    let assembled = assemble(name, text.as_bytes(), &options, &Sources);
    match assembled.object {
        Some(object) if assembled.diagnostics.is_empty() => (text, object),
        _ => fail(&format!("the assembly text of {name}"), target, &assembled.diagnostics),
    }
}

fn compile(name: &str, source: &str, target: Target) -> String {
    let inputs = [Input { name, source: source.as_bytes(), language: Language::C }];
    let options = Options { target, sight: Sight::Library, ..Options::default() };
    let mut diagnostics = Vec::new();
    let mut compiler = Compiler { inputs: &inputs, options: &options, files: &Sources, diagnostics: &mut diagnostics };
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| compiler.compile())) {
        Ok(Some(compiled)) => {
            diagnostics.iter().for_each(|warning| println!("cargo::warning={name}: {}", warning.message));
            compiled.text
        }
        Ok(None) => fail(name, target, &diagnostics),
        Err(_) => fail(name, target, &[Diagnostic::error("the compiler panicked, as shown above")]),
    }
}

fn fail(what: &str, target: Target, diagnostics: &[Diagnostic]) -> ! {
    eprintln!("In compiler/runtime, {what} does not build for {target:?}:");
    diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    process::exit(1)
}
