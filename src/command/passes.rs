//! `mipskit passes` lists the optimisations.

use std::process::ExitCode;

use clap::Args;

use super::Status;
use crate::terminal;

/// List the optimisations that --disable-pass can leave out
#[derive(Args)]
#[command(after_help = "Example:\n  mipskit passes\n  mipskit run prog.c --stats --disable-pass inline")]
pub struct Arguments {}

impl Arguments {
    pub fn execute(self) -> Status {
        let width = mipskit_compiler::passes().map(|(name, _)| name.len()).max().unwrap_or(0);
        let rows = mipskit_compiler::passes().map(|(name, purpose)| format!("{name:width$}  {purpose}\n"));
        terminal::write(rows.collect::<String>().as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}
