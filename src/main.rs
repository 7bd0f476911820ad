//! The `mipskit` command.

mod command;
mod terminal;

use std::process::ExitCode;

fn main() -> ExitCode {
    command::execute().unwrap_or_else(|failure| {
        failure.error.diagnostics().iter().for_each(terminal::diagnose);
        ExitCode::from(failure.status)
    })
}
