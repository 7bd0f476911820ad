//! `mipskit spim` imitates the command line of SPIM (`docs/spim-and-mars.md`).

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use mipskit_assembler::{Behaviour, DelaySlots, Dialect};
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::{Error, Settings};

use super::launch::{Program, Reporting, argument_vector};
use super::peer::{CommandLine, banner, read_sources};
use super::{Failure, Status};
use crate::terminal;

const FILE_FLAGS: [&str; 2] = ["-file", "-f"];
const HANDLER_FLAGS: [&str; 4] = ["-exception_file", "-ef", "-trap_file", "-tf"];
const STACK_FLAGS: [&str; 4] = ["-sstack", "-ss", "-lstack", "-ls"];
const MEMORY_FLAGS: [&str; 12] =
    ["-stext", "-st", "-sdata", "-sd", "-ldata", "-ld", "-sktext", "-skt", "-skdata", "-skd", "-lkdata", "-lkd"];

/// Run a program with SPIM's own arguments, in place of `spim`
///
/// Flags of `mipskit run` that start with two dashes, such as --check, --max-instructions and --report, may come
/// before -file.
#[derive(Args)]
#[command(after_help = "Examples:\n  mipskit spim -file prog.s first second\n  \
    mipskit spim --check all --max-instructions 1000000 -exception_file trap.handler -file prog.s")]
pub struct Arguments {
    /// -file FILE ARG..., -exception_file FILE, -noexception, -quiet, -bare, -delayed_branches, -delayed_loads,
    /// -nopseudo, -mapped_io, and the sizes such as -lstack N
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARG")]
    words: Vec<OsString>,
}

#[derive(Default)]
struct Spim {
    settings: Settings,
    has_no_handler: bool,
    handler: Option<PathBuf>,
    is_quiet: bool,
    is_bare: bool,
    has_delayed_branches: bool,
    has_delayed_loads: bool,
    has_no_pseudo_instructions: bool,
    /// The file, then its arguments.
    program: Vec<OsString>,
}

impl Arguments {
    pub fn execute(self) -> Status {
        let CommandLine { words, reporting, settings } = CommandLine::parse(self.words, Dialect::Spim, ends_with_file)?;
        let mut spim = Spim { settings, ..Spim::default() };
        spim.parse(words).map_err(Failure::of_arguments)?;
        terminal::write(spim.banner().as_bytes())?;
        match spim.program.first() {
            Some(file) => spim.run(&[file.into()], &reporting),
            None => spim.run_prompt(&reporting),
        }
    }
}

fn takes_value(flag: &OsString) -> bool {
    [&HANDLER_FLAGS[..], &STACK_FLAGS, &MEMORY_FLAGS].concat().iter().any(|known| flag == known)
}

fn ends_with_file(words: &[OsString]) -> bool {
    matches!(words, [before @ .., last] if !last.as_encoded_bytes().starts_with(b"-") && !before.last().is_some_and(takes_value))
}

impl Spim {
    fn parse(&mut self, words: Vec<OsString>) -> Result<(), Error> {
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            let flag = word.to_string_lossy();
            let mut value = || words.next().ok_or_else(|| Error::new(format!("`{flag}` needs a value")));
            let machine = &mut self.settings.machine;
            match &*flag {
                "-asm" | "-a" | "-bare" | "-b" => {
                    let is_bare = flag.starts_with("-b");
                    (self.has_no_pseudo_instructions, self.has_delayed_branches) = (is_bare, is_bare);
                    (self.has_delayed_loads, self.is_bare) = (is_bare, is_bare);
                    self.is_quiet |= is_bare;
                }
                "-delayed_branches" | "-db" => self.has_delayed_branches = true,
                "-delayed_loads" | "-dl" => self.has_delayed_loads = true,
                "-exception" | "-e" | "-trap" | "-t" => self.has_no_handler = false,
                "-noexception" | "-ne" | "-notrap" | "-nt" => self.has_no_handler = true,
                "-pseudo" | "-p" => self.has_no_pseudo_instructions = false,
                "-nopseudo" | "-np" => self.has_no_pseudo_instructions = true,
                "-quiet" | "-q" => self.is_quiet = true,
                "-noquiet" | "-nq" => self.is_quiet = false,
                // The devices are always there.
                "-mapped_io" | "-mio" | "-nomapped_io" | "-nmio" => {}
                "-assemble" | "-dump" | "-full_dump" => {
                    return Err(Error::new(format!(
                        "`{flag}` is not supported; `mipskit disasm FILE` lists a program"
                    )));
                }
                flag if HANDLER_FLAGS.contains(&flag) => {
                    (self.handler, self.has_no_handler) = (Some(value()?.into()), false)
                }
                flag if takes_value(&word) => {
                    let bytes = value()?.to_string_lossy().parse::<u32>();
                    let bytes = bytes.map_err(|_| Error::new(format!("`{flag}` needs a size in bytes")))?;
                    // A size is a minimum, so no program fails here for having more room than it asked for.
                    if STACK_FLAGS.contains(&flag) {
                        machine.limits.stack = machine.limits.stack.max(bytes);
                    }
                    machine.limits.memory = machine.limits.memory.max(2 * u64::from(bytes));
                }
                flag if FILE_FLAGS.contains(&flag) => {
                    self.program = [value()?].into_iter().chain(words.by_ref()).collect()
                }
                flag if flag.starts_with('-') => {
                    terminal::diagnose(&Diagnostic::warning(format!("unknown argument `{flag}` is ignored")))
                }
                _ => self.program = [word.clone()].into_iter().chain(words.by_ref()).collect(),
            }
        }
        Ok(())
    }

    /// Makes the banner. Scripts drop SPIM's by counting its lines or by matching their first words, so ours agrees in
    /// both.
    fn banner(&self) -> String {
        let loaded = match &self.handler {
            _ if self.has_no_handler => String::new(),
            Some(file) => format!("Loaded: {}\n", file.display()),
            None => "Loaded: the built-in stand-in for exceptions.s\n".into(),
        };
        banner(format!(
            "SPIM Version 8.0 command line, served by mipskit {}\nCopyright the authors of mipskit.\n\
             All Rights Reserved.\nSee the file LICENSE for a full copyright notice.\n{loaded}",
            env!("CARGO_PKG_VERSION")
        ))
    }

    fn run(&self, files: &[PathBuf], reporting: &Reporting) -> Status {
        let mut settings = self.settings.clone();
        settings.machine.arguments = argument_vector(&files[0], self.program.get(1..).unwrap_or_default());
        settings.no_warnings |= self.is_quiet;
        let files: Vec<_> = self.handler.iter().filter(|_| !self.has_no_handler).chain(files).cloned().collect();
        let report = reporting.of(&files, || {
            let mut program = Program::build(read_sources(&files)?, settings, |build| {
                if self.is_bare {
                    build.assembling.memory.data = build.assembling.memory.small_data;
                }
                build.assembling.allows_beginner_mistakes = true;
                build.assembling.no_pseudo_instructions = self.has_no_pseudo_instructions;
                build.assembling.delay_slots =
                    if self.has_delayed_branches { DelaySlots::Filled } else { DelaySlots::None };
            })?;
            program.config.behaviour = Some(Behaviour {
                skips_exceptions: !self.has_no_handler,
                announces_exceptions: !self.is_quiet,
                delayed_loads: self.has_delayed_loads,
                ..program.image.dialect.imitated()
            });
            Ok(program.with_host(reporting, |host| mipskit_machine::run(&program.image, &program.config, host)))
        })?;
        Ok(ExitCode::from(report.status()))
    }

    /// Imitates as much of SPIM's interactive prompt as the scripts that pipe commands to it need.
    fn run_prompt(&self, reporting: &Reporting) -> Status {
        let (mut files, mut status) = (Vec::new(), ExitCode::SUCCESS);
        loop {
            terminal::write(b"(spim) ")?;
            let Some(Ok(line)) = io::stdin().lines().next() else { return Ok(status) };
            let (command, operand) = line.trim().split_once([' ', '\t']).unwrap_or((line.trim(), ""));
            match command {
                "" => {}
                "load" | "lo" | "read" | "re" => files.push(PathBuf::from(operand.trim().trim_matches('"'))),
                "reinitialize" | "reinit" | "rei" => files.clear(),
                "run" | "ru" if !files.is_empty() => status = self.run(&files, reporting)?,
                "quit" | "exit" | "q" | "ex" => return Ok(status),
                _ => {
                    let error =
                        Diagnostic::error("this prompt takes `load \"FILE\"`, then `run`, `reinitialize` and `quit`");
                    terminal::diagnose(&error.help("`mipskit debug FILE` steps through a program"));
                }
            }
        }
    }
}
