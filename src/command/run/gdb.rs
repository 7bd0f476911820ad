//! `--gdb` waits for one gdb to connect on the loopback address, and hands it the program.

use std::net::{Ipv4Addr, TcpListener};

use mipskit_diagnostics::Diagnostic;
use mipskit_driver::{Error, Language, Source};
use mipskit_machine::{Debugger, Host, Run, serve_gdb};

use crate::command::launch::Program;
use crate::terminal;

pub fn serve(program: &Program, host: &mut dyn Host, port: u16) -> Result<Run, Error> {
    let debugger = match Debugger::start(&program.image, &program.config, host) {
        Ok(debugger) => debugger,
        Err(run) => return Ok(*run),
    };
    let accept = || {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        terminal::tell(&format!("waiting for: gdb-multiarch -ex 'target remote {address}'\n"));
        listener.accept()
    };
    let (connection, _) =
        accept().map_err(|error| Error::new(format!("cannot wait for gdb on port {port}: {error}")))?;
    let (run, failure) = serve_gdb(debugger, host, &executable(program), connection);
    if let Some(failure) = failure {
        terminal::diagnose(&Diagnostic::warning(format!("the link to gdb broke: {failure}")));
    }
    Ok(run)
}

fn executable(program: &Program) -> Vec<u8> {
    // Only an input that is an executable maps its own headers, so this passes such a file on unchanged.
    match &program.sources[..] {
        [Source { bytes, language: Language::Binary, .. }] if program.image.program_headers.is_some() => bytes.clone(),
        _ => program.image.to_elf(),
    }
}
