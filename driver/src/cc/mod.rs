//! Reads the command line of `mipskit cc`, which is gcc's.
//!
//! This module takes what only `cc` has: the step to stop at, the inputs in their order, rules for `make` and the
//! linker's flags. Every other flag goes on to [`Options`], as it would from `mipskit build`.

mod dependencies;
mod linker_flags;
mod shared;
mod words;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use mipskit_compiler::Language::C;

use crate::flags::Flags;
use crate::gcc_flags::{lists, refusal};
use crate::{Error, Language, Options};
pub use dependencies::Rules;
use words::Words;

/// These flags come first, since gcc's defaults differ from those of `mipskit build`. Programs ask for `__unix__`
/// before they use POSIX.
const DEFAULTS: [&str; 5] = ["-O0", "--dialect=gnu", "-Wno-everything", "-D__unix__", "-D__unix"];

/// The flags of [`Options`] whose value may be the next word.
const TAKE_A_VALUE: &str = "-I -D -U -L -G -isystem -iquote -include --param";

/// The last step to take. Of several flags, the one that stops earliest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Preprocess,
    Check,
    Assembly,
    Object,
    #[default]
    Link,
}

#[derive(Clone, Debug)]
pub enum Input {
    /// The path `-` is standard input. The language is that of the latest `-x`.
    File(PathBuf, Option<Language>),
    Library(String),
}

#[derive(Debug, Default)]
pub struct Invocation {
    pub step: Step,
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
    pub options: Options,
    /// `-P` sets this.
    pub omits_line_markers: bool,
    /// `-dM` sets this.
    pub lists_macros: bool,
    pub rules: Rules,
    pub is_verbose: bool,
    /// A flag such as `--version`, which is answered in place of any work.
    pub question: Option<String>,
    /// The indices of the inputs that follow `--whole-archive`.
    pub whole_archives: Vec<usize>,
    /// The symbols that `-u` names, which are linked even if nothing refers to them.
    pub kept: Vec<String>,
    /// `-shared` sets this.
    pub is_shared: bool,
    has_soname: bool,
    language: Option<Language>,
    is_in_whole_archive: bool,
    /// A flag for the linker whose value is still to come.
    open_linker_flag: Option<String>,
    flags: Vec<OsString>,
}

impl Invocation {
    pub fn parse(words: Vec<OsString>) -> Result<Self, Error> {
        let (mut invocation, mut words) = (Self::default(), Words::new(words)?);
        while let Some(word) = words.next() {
            match word.to_str().filter(|word| word.starts_with('-') && *word != "-") {
                Some(flag) => invocation.flag(flag, &mut words)?,
                None => invocation.add(Input::File(word.into(), invocation.language)),
            }
        }
        if let Some(flag) = &invocation.open_linker_flag {
            return Err(Error::new(format!("the linker's flag `{flag}` needs a value")));
        }
        // A library that has a soname, or is called `libNAME.so`, is for programs to link with. Any other is for
        // `dlopen`, which nothing can imitate.
        let file_name = invocation.output.as_deref().and_then(Path::file_name).unwrap_or_default();
        if invocation.is_shared && !invocation.has_soname && !file_name.as_encoded_bytes().starts_with(b"lib") {
            return Err(refusal("-shared"));
        }
        // A link without `-O` still optimises the objects of `-flto`, as gcc's does.
        let has_source = |input: &Input| match input {
            Input::File(path, language) => language.or(Language::of_path(path)).is_some(),
            Input::Library(_) => false,
        };
        let only_links = invocation.step == Step::Link && !invocation.inputs.iter().any(has_source);
        let defaults = DEFAULTS.into_iter().chain(only_links.then_some("-O2")).map(OsString::from);
        invocation.options = Options::new().flags(defaults.chain(std::mem::take(&mut invocation.flags)))?;
        if invocation.options.settings().compiler.level > mipskit_compiler::options::Level::O0 {
            invocation.options = invocation.options.after(&["-D__OPTIMIZE__"])?;
        }
        Ok(invocation)
    }

    fn add(&mut self, input: Input) {
        self.whole_archives.extend(self.is_in_whole_archive.then_some(self.inputs.len()));
        self.inputs.push(input);
    }

    fn flag(&mut self, flag: &str, words: &mut Words) -> Result<(), Error> {
        match flag {
            "-c" => self.step = self.step.min(Step::Object),
            "-S" => self.step = self.step.min(Step::Assembly),
            "-fsyntax-only" => self.step = self.step.min(Step::Check),
            "-E" => self.step = Step::Preprocess,
            "-shared" => self.is_shared = true,
            "-P" => self.omits_line_markers = true,
            "-dM" => self.lists_macros = true,
            "-v" | "--verbose" => self.is_verbose = true,
            "-M" | "-MM" | "-MD" | "-MMD" => {
                (self.rules.is_wanted, self.rules.omits_system_headers) = (true, flag.starts_with("-MM"));
                if !flag.ends_with('D') {
                    (self.step, self.rules.replaces_text) = (Step::Preprocess, true);
                }
            }
            "-MP" => self.rules.has_phony_targets = true,
            "-Xlinker" => self.linker_word(&words.text(flag, flag)?)?,
            "-Xassembler" => assembler_word(&words.text(flag, flag)?)?,
            "-Xpreprocessor" => {}
            "-u" => self.kept.push(words.text(flag, flag)?),
            "-z" => drop(words.value(flag, flag)?),
            _ if lists("--version -dumpversion -dumpfullversion -dumpmachine -print-*", flag) => {
                self.question = Some(flag.into());
            }
            _ if flag.starts_with("-MF") => self.rules.file = Some(words.value(flag, "-MF")?.into()),
            _ if flag.starts_with("-MT") => self.rules.targets.push(words.text(flag, "-MT")?),
            _ if flag.starts_with("-MQ") => self.rules.targets.push(dependencies::quoted(&words.text(flag, "-MQ")?)),
            _ if flag.starts_with("-o") => self.output = Some(words.value(flag, "-o")?.into()),
            _ if flag.starts_with("-x") => self.language = language(&words.text(flag, "-x")?)?,
            _ if flag.starts_with("-l") => self.add(Input::Library(words.text(flag, "-l")?)),
            _ if let Some(list) = flag.strip_prefix("-Wl,") => {
                list.split(',').try_for_each(|it| self.linker_word(it))?
            }
            _ if let Some(list) = flag.strip_prefix("-Wa,") => list.split(',').try_for_each(assembler_word)?,
            _ if let Some(list) = flag.strip_prefix("-Wp,") => {
                // To the preprocessor itself, `-MD` takes the name of the file.
                words.push_front(list.replace("MD,", "MD,-MF,").split(',').map(OsString::from).collect());
            }
            _ if lists(TAKE_A_VALUE, flag) || is_own_flag_with_value(flag) => {
                self.flags.extend([flag.into(), words.value(flag, flag)?]);
            }
            // Unlike ours, gcc's `-O` never takes the next word.
            "-O" => self.flags.push("-O1".into()),
            _ if lists("-C -CC -B* -T* -A* -H -Q -e* -k* -v* -c* -S* -P* --sysroot* --coverage", flag) => {
                return Err(refusal(flag));
            }
            _ => self.flags.push(flag.into()),
        }
        Ok(())
    }
}

/// Returns whether the flag is one of our own long ones and takes a value, as in `--cpu cached`.
fn is_own_flag_with_value(flag: &str) -> bool {
    flag.strip_prefix("--").is_some_and(|name| {
        Flags::command().get_arguments().any(|own| own.get_long() == Some(name) && own.get_action().takes_values())
    })
}

fn language(name: &str) -> Result<Option<Language>, Error> {
    Ok(match name {
        "none" => None,
        "c" | "c-header" | "cpp-output" => Some(Language::Compiled(C)),
        "assembler" => Some(Language::Assembly),
        "assembler-with-cpp" => Some(Language::Preprocessed),
        _ => return Err(refusal(&format!("-x {name}"))),
    })
}

fn assembler_word(word: &str) -> Result<(), Error> {
    let is_harmless = lists("--noexecstack --fatal-warnings --no-warn -W -g -EL -mips32 -mips32r2 -32", word);
    if is_harmless { Ok(()) } else { Err(refusal(&format!("-Wa,{word}"))) }
}
