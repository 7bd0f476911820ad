//! `mipskit explain` runs a program, and writes an HTML page about it.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use mipskit_driver::flags::Flags;
use mipskit_driver::{Language, Options, ProgramFiles, Source};
use mipskit_explain::{Subject, page};

use super::Status;
use super::launch::{Program, argument_vector};
use super::output::{Kind, Output};

/// Run a program, and write one HTML page about it that works offline
///
/// The page has source, three-address code and assembly side by side with their cycles, control flow, register
/// allocation step by step, the stack at each call, and the pipeline of the hottest loop.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  mipskit explain prog.c -o prog.html\n  mipskit explain prog.c -O1 --allocator chaitin --regs 4 -o spills.html"
)]
pub struct Arguments {
    /// As for `run`
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The program's arguments
    #[arg(last = true, value_name = "ARG")]
    arguments: Vec<OsString>,

    /// Where to write the page
    #[arg(short, long, value_name = "PAGE")]
    output: PathBuf,

    #[command(flatten)]
    flags: Flags,
}

impl Arguments {
    pub fn execute(self, options: &Options) -> Status {
        let output = Output::new(&self.output, Kind::Markup, &self.files)?;
        let sources = Source::read_all(&self.files)?;
        let mut settings = options.settings().clone();
        settings.machine.arguments = argument_vector(&self.files[0], &self.arguments);
        let mut insight = None;
        let program = Program::build(sources, settings, |build| insight = build.inspect())?;

        let sources = &program.sources;
        let names: Vec<_> = sources.iter().map(|source| source.name.as_str()).collect();
        let texts = sources.iter().filter(|source| source.language != Language::Binary);
        let subject = Subject {
            title: names.join(" "),
            flags: options.words().iter().map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "),
            image: &program.image,
            config: &program.config,
            files: &ProgramFiles(sources),
            own_files: texts.map(|source| source.name.as_str()).collect(),
            records: &program.records,
            warnings: &program.warnings,
            insight: insight.as_ref(),
        };
        let page = page(&subject, &mut program.input(std::io::stdin()));
        output.save(page.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
