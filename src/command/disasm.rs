//! `mipskit disasm` lists the instructions of a program or an object.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use mipskit_assembler::{Binary, Object};
use mipskit_driver::flags::Flags;
use mipskit_driver::{Build, Language, Options, ProgramFiles, Source};

use super::{Status, built, hide_if_for_running};
use crate::terminal;

/// Disassemble an executable, an object, or a program built from source
#[derive(Args)]
#[command(mut_args = hide_if_for_running)]
#[command(after_help = "Examples:\n  mipskit disasm a.out\n  mipskit disasm prog.c -O1")]
pub struct Arguments {
    /// An executable, an object, or any files that `mipskit run` takes
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Show the C library's code too
    #[arg(long)]
    library: bool,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(self, options: &Options) -> Status {
        let sources = Source::read_all(&self.files)?;
        let listing = if let [Source { name, bytes, language: Language::Binary, .. }] = &sources[..]
            && let Binary::Objects(objects) = Binary::read(name, bytes).map_err(|error| vec![error])?
        {
            objects.iter().map(Object::disassemble).collect()
        } else {
            let image = built(Build::new(&sources, options.settings()), |build| build.image())?.image;
            image.disassemble(&ProgramFiles(&sources), self.library)
        };
        terminal::write(listing.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
