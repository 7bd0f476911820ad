//! The command `mipskit cc`. The driver parses its arguments, and this module reads and writes the files.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::slice;

use clap::Args;
use mipskit_compiler::{Form, Preprocessed};
use mipskit_diagnostics::{Diagnostic, MAX_FILE_BYTES};
use mipskit_driver::cc::{Input, Invocation, Step};
use mipskit_driver::{Build, Error, Language, Source};

use super::output::{Kind, Output};
use super::{Failure, Status, built};
use crate::terminal;

const C: Language = Language::Compiled(mipskit_compiler::Language::C);
const STANDARD_INPUT: &str = "<stdin>";
const MACHINE: &str = "mipsel-linux-gnu";
const VERSION: &str = concat!("mipskit cc ", env!("CARGO_PKG_VERSION"), ", which takes gcc's arguments\n");

/// Compile with gcc's arguments, so as to serve as CC in a Makefile
#[derive(Args)]
#[command(after_help = "Examples:
  mipskit cc -std=c99 -O2 -c util.c
  mipskit cc -o prog main.o util.o -L. -lz
  make CC='mipskit cc'")]
pub struct Arguments {
    /// Files, -c, -S, -E, -o FILE, -std=, -O, -g, -I, -D, -U, -L, -l, -x, -M and its family, -W..., -f..., @FILE,
    /// and the long flags of `mipskit build`. A flag that cannot be obeyed is refused by name
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARG")]
    words: Vec<OsString>,
}

impl Arguments {
    pub fn execute(self) -> Status {
        let mut cc =
            Cc { invocation: Invocation::parse(self.words).map_err(Failure::of_arguments)?, paths: Vec::new() };
        if cc.invocation.is_verbose {
            terminal::tell(&format!("{VERSION}Target: {MACHINE}\nThread model: posix\n"));
        }
        match &cc.invocation.question {
            Some(question) => terminal::write(cc.answer(question)?.as_bytes())?,
            None if cc.invocation.inputs.is_empty() && cc.invocation.is_verbose => {}
            None => cc.work()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

struct Cc {
    invocation: Invocation,
    /// The files that are read, which no output may replace.
    paths: Vec<PathBuf>,
}

impl Cc {
    fn answer(&self, question: &str) -> Result<String, Failure> {
        Ok(match question.split_once('=').unwrap_or((question, "")) {
            ("--version", _) => VERSION.into(),
            ("-dumpmachine" | "-print-multiarch", _) => format!("{MACHINE}\n"),
            ("-dumpversion" | "-dumpfullversion", _) => {
                let text = b"__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__".into();
                let numbers = self.preprocess(&Source::in_language("version".into(), text, Some(C)), Form::Bare)?.text;
                String::from_utf8_lossy(&numbers).split_whitespace().collect::<Vec<_>>().join(".") + "\n"
            }
            // This is gcc's answer for what it does not find.
            ("-print-prog-name" | "-print-file-name", name) => format!("{name}\n"),
            ("-print-multi-directory" | "-print-multi-os-directory", _) => ".\n".into(),
            ("-print-search-dirs", _) => "programs: =\nlibraries: =\n".into(),
            ("-print-sysroot", _) => "\n".into(),
            _ => return Err(wrong_arguments(format!("`{question}` is not supported"))),
        })
    }

    fn work(&mut self) -> Result<(), Failure> {
        let (sources, whole_archives) = self.read_inputs()?;
        let Invocation { step, output, kept, is_shared, .. } = &self.invocation;
        if *step == Step::Link {
            let path = output.as_deref().unwrap_or(Path::new("a.out"));
            let output = Output::new(path, if *is_shared { Kind::Named(&["so"]) } else { Kind::Elf }, &self.paths)?;
            let mut build = self.build(&sources);
            (build.kept, build.whole_archives) = (kept.clone(), whole_archives);
            output.save(&match is_shared {
                true => built(build, |build| build.shared_library())?,
                false => built(build, |build| build.image())?.image.to_elf(),
            })?;
            return self.write_rules_beside(path, &sources);
        }
        let (sources, unused): (Vec<_>, Vec<_>) = sources.into_iter().partition(|it| it.language != Language::Binary);
        for Source { name, .. } in unused {
            terminal::diagnose(&Diagnostic::warning(format!("`{name}` is not used, since nothing is linked")));
        }
        if *step == Step::Preprocess {
            return self.write_preprocessed(&sources);
        } else if output.is_some() && sources.len() > 1 && *step != Step::Check {
            return Err(wrong_arguments("`-o` names one file, but `-c` and `-S` write one for each source"));
        }
        // As gcc does, this goes on after a file that fails.
        let failures: Vec<Failure> = sources.iter().filter_map(|source| self.translate(source).err()).collect();
        let Some(status) = failures.first().map(|failure| failure.status) else { return Ok(()) };
        let errors: Vec<_> = failures.iter().flat_map(|failure| failure.error.diagnostics().to_vec()).collect();
        Err(Failure { error: errors.into(), status })
    }

    /// Returns the sources, and the names of those that are archives to be linked whole.
    fn read_inputs(&mut self) -> Result<(Vec<Source>, Vec<String>), Failure> {
        let Invocation { inputs, step, options, whole_archives, .. } = &self.invocation;
        let (mut sources, mut whole) = (Vec::new(), Vec::new());
        for (index, input) in inputs.iter().enumerate() {
            let (path, language) = match input {
                Input::File(path, language) => (path.clone(), *language),
                Input::Library(_) if *step != Step::Link => continue,
                Input::Library(name) => match options.settings().archives.find(name).map_err(|error| vec![error])? {
                    Some(path) => (path, None),
                    None => continue,
                },
            };
            let mut source = read(&path, language)?;
            if source.language == Language::Unknown && *step == Step::Preprocess {
                source.language = C;
            } else if source.language == Language::Unknown {
                let error =
                    Diagnostic::error(format!("the name `{}` does not tell a language that we take", source.name));
                return Err(vec![error.help("put `-x c` or `-x assembler` before it")].into());
            }
            whole.extend(whole_archives.contains(&index).then(|| source.name.clone()));
            sources.push(source);
            self.paths.push(path);
        }
        if sources.is_empty() { Err(wrong_arguments("there are no input files")) } else { Ok((sources, whole)) }
    }

    fn build<'a>(&'a self, sources: &'a [Source]) -> Build<'a> {
        Build::new(sources, self.invocation.options.settings())
    }

    /// Takes one source to an object or to assembly, or only checks it.
    fn translate(&self, source: &Source) -> Result<(), Failure> {
        let (sources, is_object) = (slice::from_ref(source), self.invocation.step == Step::Object);
        if self.invocation.step == Step::Check {
            return Ok(built(self.build(sources), |build| build.check())?);
        }
        let (extension, kind) = if is_object { ("o", Kind::Elf) } else { ("s", Kind::Named(&["s", "asm"])) };
        let path = self.invocation.output.clone().unwrap_or_else(|| named_after(source, extension));
        let output = Output::new(&path, kind, &self.paths)?;
        let bytes = match is_object {
            true => built(self.build(sources), |build| build.object())?.to_elf().map_err(|error| vec![error])?,
            false => built(self.build(sources), |build| build.assembly())?.into_bytes(),
        };
        output.save(&bytes)?;
        self.write_rules_beside(&path, sources)
    }

    fn preprocess(&self, source: &Source, form: Form) -> Result<Preprocessed, Error> {
        built(self.build(slice::from_ref(source)), |build| build.preprocess(source, form))
    }

    fn write_preprocessed(&self, sources: &[Source]) -> Result<(), Failure> {
        let Invocation { output, rules, lists_macros, omits_line_markers, .. } = &self.invocation;
        let (mut text, mut rule_text) = (Vec::new(), String::new());
        for source in sources.iter().filter(|source| is_preprocessed(source)) {
            let form = match source.language {
                _ if *lists_macros => Form::Macros,
                Language::Preprocessed => Form::Assembly,
                _ if *omits_line_markers => Form::Bare,
                _ => Form::Marked,
            };
            let preprocessed = self.preprocess(source, form)?;
            rule_text += &self.rule(&named_after(source, "o"), source, &preprocessed);
            text.extend(preprocessed.text);
        }
        let output = output.as_deref().unwrap_or(Path::new("-"));
        if rules.replaces_text {
            return self.write_rules(output, &rule_text);
        }
        Output::new(output, Kind::Named(&["i", "s", "out"]), &self.paths)?.save(&text)?;
        match sources.first().filter(|_| rules.is_wanted) {
            Some(source) if output == "-" => self.write_rules(&named_after(source, "d"), &rule_text),
            Some(_) => self.write_rules(&output.with_extension("d"), &rule_text),
            None => Ok(()),
        }
    }

    /// Writes the rules of `-MD` and `-MMD`. The sources have been compiled, so their warnings have been shown.
    fn write_rules_beside(&self, output: &Path, sources: &[Source]) -> Result<(), Failure> {
        let mut text = String::new();
        for source in sources.iter().filter(|source| self.invocation.rules.is_wanted && is_preprocessed(source)) {
            let form = if source.language == C { Form::Macros } else { Form::Assembly };
            let preprocessed = self.build(slice::from_ref(source)).preprocess(source, form).unwrap_or_default();
            text += &self.rule(output, source, &preprocessed);
        }
        if text.is_empty() { Ok(()) } else { self.write_rules(&output.with_extension("d"), &text) }
    }

    fn rule(&self, output: &Path, source: &Source, preprocessed: &Preprocessed) -> String {
        let name = Some(source.name.as_str()).filter(|&name| name != STANDARD_INPUT);
        self.invocation.rules.rule(&output.to_string_lossy(), name, &preprocessed.dependencies)
    }

    /// Writes rules to the `usual` file, or to the one that `-MF` names.
    fn write_rules(&self, usual: &Path, text: &str) -> Result<(), Failure> {
        let path = self.invocation.rules.file.as_deref().unwrap_or(usual);
        Output::new(path, Kind::Named(&["d"]), &self.paths)?.save(text.as_bytes())
    }
}

fn read(path: &Path, language: Option<Language>) -> Result<Source, Error> {
    if path != "-" {
        return Source::read_as(path, language).map_err(|error| vec![error].into());
    }
    let mut bytes = Vec::new();
    match io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes) {
        Ok(size) if size as u64 <= MAX_FILE_BYTES => Ok(Source::in_language(STANDARD_INPUT.into(), bytes, language)),
        Ok(_) => Err(Error::new(format!("standard input is larger than {} MiB", MAX_FILE_BYTES >> 20))),
        Err(error) => Err(Error::new(format!("cannot read standard input: {error}"))),
    }
}

fn is_preprocessed(source: &Source) -> bool {
    matches!(source.language, C | Language::Preprocessed)
}

/// Returns the source's name in the current folder, with another extension.
fn named_after(source: &Source, extension: &str) -> PathBuf {
    let name = if source.name == STANDARD_INPUT { "-" } else { &source.name };
    Path::new(Path::new(name).file_name().unwrap_or_default()).with_extension(extension)
}

fn wrong_arguments(message: impl std::fmt::Display) -> Failure {
    Failure::of_arguments(Error::new(message))
}
