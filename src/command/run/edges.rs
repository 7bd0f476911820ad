//! `--write-profile` runs a program that was compiled to count its own calls and control-flow edges.

use mipskit_compiler::tac::profile;
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::{Error, edge_profile};
use mipskit_machine::{Host, Run, Session};

use crate::command::launch::Program;

/// Refuses a program that has no counters.
pub fn check(program: &Program) -> Result<(), Error> {
    if program.image.symbol(profile::TABLE).is_some() {
        return Ok(());
    }
    let message = "--write-profile needs C, MinCaml or three-address code, compiled by the register back end";
    Err(vec![Diagnostic::error(message)].into())
}

/// Runs the program, and leaves its profile in `text`, unless it has overwritten its counts.
pub fn run(program: &Program, host: &mut dyn Host, text: &mut Option<String>) -> Run {
    let mut session = match Session::start(&program.image, &program.config, host) {
        Ok(session) => session,
        Err(run) => return *run,
    };
    session.run_to_end(host);
    *text = edge_profile(&program.image, &session);
    if text.is_none() {
        host.diagnose(Diagnostic::warning("the program has overwritten its counts, so no profile is written"));
    }
    session.finish()
}
