//! `mipskit build` writes an executable, an object or a stage of the compiler.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use mipskit_compiler::Stage;
use mipskit_driver::flags::Flags;
use mipskit_driver::values::choice;
use mipskit_driver::{Build, Options, Source};

use super::output::{Kind, Output};
use super::{Failure, Status, built, hide_if_for_running};

/// Write an ELF executable, an object, assembly or any stage of the compiler
#[derive(Args)]
#[command(mut_args = hide_if_for_running)]
#[command(after_help = "Examples:
  mipskit build main.c util.s -o prog
  mipskit build prog.c -S --target spim -o prog.s
  mipskit build prog.c --emit cfg | dot -Tsvg > cfg.svg")]
pub struct Arguments {
    /// Any mix of .c, .ml, .tac, .s, .asm, .mips, .S and .o
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Where to write [default: a.out; NAME.o with -c; standard output with -S and --emit]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,

    /// Write an object, and do not link
    #[arg(short = 'c', conflicts_with_all = ["assembly", "emit"])]
    object: bool,

    /// Write assembly
    #[arg(short = 'S', conflicts_with = "emit")]
    assembly: bool,

    /// Write this stage of the compiler; cfg and interference are graphs in Graphviz's DOT
    #[arg(long, value_name = "STAGE", value_parser = choice(&Stage::NAMED))]
    emit: Option<Stage>,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(self, options: &Options) -> Status {
        match &self.output {
            Some(output) => self.write(&self.files, output, options)?,
            None if self.object => {
                for file in self.files.chunks(1) {
                    let output = Path::new(file[0].file_name().unwrap_or_default()).with_extension("o");
                    self.write(file, &output, options)?;
                }
            }
            None => self.write(&self.files, Path::new(if self.stage().is_some() { "-" } else { "a.out" }), options)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn stage(&self) -> Option<Stage> {
        self.emit.or(self.assembly.then_some(Stage::Asm))
    }

    fn write(&self, files: &[PathBuf], output: &Path, options: &Options) -> Result<(), Failure> {
        let kind = match self.stage() {
            None => Kind::Elf,
            Some(Stage::Asm) => Kind::Named(&["s", "asm", "mips"]),
            Some(Stage::Tac(_)) => Kind::Named(&["tac"]),
            Some(_) => Kind::Named(&[]),
        };
        let output = Output::new(output, kind, &self.files)?;
        let sources = Source::read_all(files)?;
        let build = Build::new(&sources, options.settings());
        let bytes = match self.stage() {
            Some(stage) => built(build, |build| build.stage(stage))?.into_bytes(),
            None if self.object => built(build, |build| build.object())?.to_elf().map_err(|error| vec![error])?,
            None => built(build, |build| build.image())?.image.to_elf(),
        };
        output.save(&bytes)
    }
}
