//! `mipskit completions` and `mipskit man` generate their output from the commands' own descriptions.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::PossibleValuesParser;
use clap::{Arg, Args};
use clap_complete::Shell;
use mipskit_compiler::regalloc::{Allocator, Spill};
use mipskit_driver::Error;
use mipskit_machine::{Check, Engine};

use super::{SUBCOMMANDS, Status, describe};
use crate::terminal;

/// Write the completions for a shell
#[derive(Args)]
#[command(after_help = "Example:\n  mipskit completions bash > ~/.local/share/bash-completion/completions/mipskit")]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Status {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut describe(SUBCOMMANDS).mut_subcommands(|command| command.mut_args(suggest)),
            "mipskit",
            &mut script,
        );
        terminal::write(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Gives a flag some values to complete. These flags also take lists, formulas or numbers, so their parsers cannot name
/// every value.
fn suggest(flag: Arg) -> Arg {
    let values: Vec<String> = match flag.get_long() {
        Some("allocator") => Allocator::ALL.iter().chain(&[Allocator::Exact]).map(ToString::to_string).collect(),
        Some("spill") => Spill::ALL.iter().map(ToString::to_string).collect(),
        Some("backend") => ["registers", "accumulator", "stack", "stack:4"].map(String::from).into(),
        Some("check") => ["calls", "all", "off"]
            .into_iter()
            .chain(Check::ALL.iter().map(|check| check.name()))
            .map(String::from)
            .collect(),
        Some("engine") => Engine::ALL.map(|engine| engine.to_string()).into(),
        Some("disable-pass") => mipskit_compiler::passes().map(|(name, _)| name.into()).collect(),
        _ => return flag,
    };
    flag.value_parser(PossibleValuesParser::new(values.into_iter().map(|value| &*value.leak())))
}

/// Write the manual page
#[derive(Args)]
#[command(after_help = "Examples:\n  mipskit man | man -l -\n  mipskit man ~/.local/share/man/man1")]
pub struct Page {
    /// Write a page for each command into this folder [default: the main page, to standard output]
    folder: Option<PathBuf>,
}

impl Page {
    pub fn execute(self) -> Status {
        let mut page = Vec::new();
        let written = match &self.folder {
            Some(folder) => {
                std::fs::create_dir_all(folder).and_then(|()| clap_mangen::generate_to(describe(SUBCOMMANDS), folder))
            }
            None => clap_mangen::Man::new(describe(SUBCOMMANDS)).render(&mut page),
        };
        written.map_err(|error| Error::new(format!("cannot write the manual: {error}")))?;
        terminal::write(&page)?;
        Ok(ExitCode::SUCCESS)
    }
}
