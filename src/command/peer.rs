//! The parts that `mipskit spim` and `mipskit mars` share (`docs/spim-and-mars.md`).

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser};
use mipskit_assembler::Dialect;
use mipskit_driver::flags::Flags;
use mipskit_driver::{Error, Language, Options, Settings, Source};

use super::Failure;
use super::launch::Reporting;

/// Scripts that compare output with what the real tool printed can put its banner here.
const BANNER_VARIABLE: &str = "MIPSKIT_BANNER";

/// Our own flags, which neither tool could mistake for one of its own.
#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, name = "mipskit")]
struct OwnFlags {
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    flags: Flags,
}

/// A command line, with our own flags taken out.
pub struct CommandLine {
    pub words: Vec<OsString>,
    pub reporting: Reporting,
    pub settings: Settings,
}

impl CommandLine {
    /// Takes our own flags out of `given`. Once `is_last` accepts the words so far, the rest are the program's, and are
    /// left alone.
    pub fn parse(
        given: Vec<OsString>,
        dialect: Dialect,
        is_last: impl Fn(&[OsString]) -> bool,
    ) -> Result<Self, Failure> {
        let command = OwnFlags::command();
        let takes_value = |name: &str| {
            command.get_arguments().any(|flag| flag.get_long() == Some(name) && flag.get_action().takes_values())
        };
        let (mut given, mut words, mut own) = (given.into_iter(), Vec::new(), Vec::new());
        while !is_last(&words)
            && let Some(word) = given.next()
        {
            match word.to_str().and_then(|word| word.strip_prefix("--")).map(takes_value) {
                Some(has_value) => own.extend([word].into_iter().chain(given.by_ref().take(has_value.into()))),
                None => words.push(word),
            }
        }
        words.extend(given);
        let matches = command.get_matches_from(own);
        let reporting = Reporting::from_arg_matches(&matches).expect("the matches are of these flags");
        let options =
            Options::from_matches(&matches).and_then(|options| options.after(&["--check=off", "--allow-dir=."]));
        let mut settings = options.map_err(Failure::of_arguments)?.settings().clone();
        settings.dialect.get_or_insert(dialect);
        reporting.equip(&mut settings.machine);
        Ok(Self { words, reporting, settings })
    }
}

/// Reads the files as assembly, whatever their names are.
pub fn read_sources(files: &[PathBuf]) -> Result<Vec<Source>, Error> {
    let read =
        |file: &PathBuf| Source::read_as(file, Some(Language::Assembly)).map_err(|error| Error::from(vec![error]));
    files.iter().map(read).collect()
}

/// Returns the banner to print, which is `ours` unless the environment gives another.
pub fn banner(ours: String) -> String {
    match std::env::var(BANNER_VARIABLE) {
        Ok(given) if given.is_empty() => given,
        Ok(given) => given + "\n",
        Err(_) => ours,
    }
}
