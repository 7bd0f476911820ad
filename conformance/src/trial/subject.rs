//! The *subject* of a trial is the code or the compiler that the case tests. It decides which sources are built.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use mipskit_assembler::Marks;
use mipskit_compiler::Prototype;
use mipskit_driver::{Error, Fence, Language, Source, replace_file};

use crate::case::{Case, directives, folder_of, read_text, without_directives};
use crate::foreign::{Breakdown, Compiled, Compiler, Refusal};

pub enum Subject<'a> {
    /// The case's own code.
    Itself,
    /// Someone else's compiler. Its output is saved as `kept`, if that is given.
    Compiler { compiler: &'a Compiler, marks: Marks, kept: Option<PathBuf> },
    /// A student's compiler, which sees only a copy of the case without its answers.
    StudentCompiler { compiler: Compiler, marks: Marks, fence: Arc<Fence> },
    /// A student's code, which is linked with the case.
    Submission(&'a Submitted),
}

/// A submission, ready to be linked.
#[derive(Default)]
pub struct Submitted {
    /// The submission's files, as assembly.
    pub sources: Vec<Source>,
    /// The prototypes of the functions that were compiled.
    pub prototypes: Vec<(String, Prototype)>,
    /// Some of the submission was not written in assembly.
    pub is_compiled: bool,
    /// The names that any case of the assignment calls.
    pub entries: Vec<String>,
}

pub enum Sources {
    /// The files of the program, and the names of the files that are under test.
    Program { sources: Vec<Source>, tested: Vec<String> },
    /// The compiler rejected the case, as the case expects.
    Rejected,
}

impl Subject<'_> {
    pub fn sources(&self, case: &Case) -> Result<Sources, Breakdown> {
        let read = |paths: &[PathBuf]| Source::read_all(paths).map_err(|errors| Error::from(errors).to_string());
        let own = || read(std::slice::from_ref(&case.path));
        let names = |sources: &[Source]| sources.iter().map(|source| source.name.clone()).collect();
        let (compiled, marks, name, fence) = match self {
            Self::Itself => {
                let sources = [own()?, read(&case.companions)?].concat();
                return Ok(Sources::Program { tested: names(&sources), sources });
            }
            Self::Submission(submitted) => {
                let own = if case.has_source() { own()? } else { Vec::new() };
                let sources = [own, read(&case.companions)?, submitted.sources.clone()].concat();
                return Ok(Sources::Program { sources, tested: names(&submitted.sources) });
            }
            Self::Compiler { compiler, marks, kept } => {
                let compiled = compiler.compile(&case.path)?;
                if let (Compiled::Assembly(text), Some(path)) = (&compiled, kept) {
                    fs::create_dir_all(folder_of(path))
                        .map_err(|it| format!("cannot keep `{}`: {it}", path.display()))?;
                    replace_file(path, text).map_err(|error| error.to_string())?;
                }
                let name = kept.as_ref().map_or(format!("{}.s", case.path.display()), |it| it.display().to_string());
                (compiled, *marks, name, None)
            }
            Self::StudentCompiler { compiler, marks, fence } => {
                let file_name = case.path.file_name().unwrap_or_default().to_string_lossy();
                let compiled = compiler.compile_text(&file_name, &without_directives(&read_text(&case.path)?))?;
                (compiled, *marks, format!("{file_name}.s"), Some(fence.clone()))
            }
        };
        match compiled {
            Compiled::Refused(refusal) => judge_refusal(case, refusal).map(|()| Sources::Rejected).map_err(Into::into),
            Compiled::Assembly(_) if case.expectations.expects_error() => {
                Err("expected an error, but the compiler accepted the case".to_owned().into())
            }
            Compiled::Assembly(text) => {
                let mut source = Source::in_language(name, text, Some(Language::Assembly));
                if source.language == Language::Binary && fence.is_some() {
                    return Err("the compiler must write assembly, but it wrote an object file".to_owned().into());
                }
                (source.marks, source.fence) = (marks, fence);
                let tested = vec![source.name.clone()];
                Ok(Sources::Program { sources: [vec![source], read(&case.companions)?].concat(), tested })
            }
        }
    }
}

fn judge_refusal(case: &Case, refusal: Refusal) -> Result<(), String> {
    if !case.expectations.expects_error() {
        return Err(refusal.to_string());
    }
    // A compiler that quotes the offending line quotes the expected text with it, and that does not count.
    let (source, mut said) = (read_text(&case.path)?, refusal.said.clone());
    for directive in directives(&String::from_utf8_lossy(&source)) {
        said = said.replace(directive.line[directive.keyword..directive.span.end].trim_end(), "");
    }
    match case.expectations.endings.iter().find(|expected| !said.contains(&expected.text)) {
        Some(expected) => Err(format!("expected the compiler to say `{}`, but {refusal}", expected.text)),
        None => Ok(()),
    }
}
