//! A program as the page describes it, and building it.

use std::path::Path;

use mipskit_assembler::{Behaviour, Image};
use mipskit_compiler::mips::abi::Record;
use mipskit_diagnostics::{Diagnostic, Disk, Files};
use mipskit_driver::{Build, Error, Options, Source};
use mipskit_machine::Config;
use serde::Deserialize;

use crate::message::{Failure, Message};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Program {
    /// The names of the files to link. The first names the program.
    pub files: Vec<String>,
    /// The flags that the page's controls stand for.
    flags: Vec<String>,
    /// More flags, and the program's arguments, both as they would be typed in a shell.
    typed_flags: String,
    arguments: String,
    /// What the user typed in the last run. A run with no console reads this, unless the program has a `.in` file.
    typed_input: String,
}

pub struct Built {
    pub sources: Vec<Source>,
    pub image: Image,
    pub config: Config,
    pub records: Vec<Record>,
    pub warnings: Vec<Diagnostic>,
    /// The contents of the program's `.in` file, if it has one.
    pub stored_input: Option<Vec<u8>>,
}

impl Program {
    pub fn options(&self) -> Result<Options, Failure> {
        let typed = words(&self.typed_flags, "flags")?;
        if typed.iter().any(|word| word.contains("exec:")) {
            return Err("`exec:` starts another program, which a web page cannot do".into());
        }
        Ok(Options::new().flags(&self.flags)?.flags(typed)?)
    }

    pub fn name(&self) -> Result<&str, Failure> {
        let none = "there is no program here; the name of a source file ends in .s, .asm, .c, .ml or .tac";
        self.files.first().map(String::as_str).ok_or_else(|| none.into())
    }

    fn stored_input(&self) -> Option<Vec<u8>> {
        Disk.read_text(&Path::new(self.files.first()?).with_extension("in")).ok()
    }

    /// Returns the input for a run that has no console.
    pub fn batch_input(&self) -> Vec<u8> {
        self.stored_input().unwrap_or_else(|| self.typed_input.clone().into_bytes())
    }

    /// Takes any `step` of a build, and returns its result with the sources and the warnings.
    pub fn with_build<T>(
        &self,
        step: impl FnOnce(&mut Build) -> Option<T>,
    ) -> Result<(T, Vec<Source>, Vec<Diagnostic>), Failure> {
        self.name()?;
        let (options, sources) = (self.options()?, Source::read_all(&self.files).map_err(Error::from)?);
        let input = self.batch_input();
        let mut unread = &input[..];
        let mut build = Build::new(&sources, options.settings());
        build.profile_input = Some(&mut unread);
        let result = step(&mut build);
        let diagnostics = build.finish();
        Ok((result.ok_or_else(|| Failure::from(&diagnostics[..]))?, sources, diagnostics))
    }

    pub fn build(&self) -> Result<Built, Failure> {
        let (built, sources, warnings) = self.with_build(|build| build.image())?;
        let arguments = [self.name()?.to_owned()].into_iter().chain(words(&self.arguments, "arguments")?);
        let arguments = arguments.map(String::into_bytes).collect();
        let stored_input = self.stored_input();
        // A key that a person presses is taken at once, as in MARS's window.
        let typed = Behaviour { reads_characters_by_line: false, ..*built.image.behaviour() };
        let behaviour = stored_input.is_none().then_some(typed);
        Ok(Built {
            sources,
            image: built.image,
            config: Config { arguments, behaviour, ..self.options()?.settings().machine.clone() },
            records: built.compiled.map(|compiled| compiled.records).unwrap_or_default(),
            warnings,
            stored_input,
        })
    }
}

impl Built {
    pub fn warning_messages(&self) -> Vec<Message> {
        self.warnings.iter().map(Message::from).collect()
    }
}

fn words(text: &str, noun: &str) -> Result<Vec<String>, String> {
    shlex::split(text).ok_or_else(|| format!("a quotation in the {noun} is never closed"))
}
