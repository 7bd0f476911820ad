//! Writes to standard output and standard error, with colour only where it is wanted, and without a panic when a pipe
//! closes.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressStyle};
use mipskit_diagnostics::Diagnostic;
use mipskit_driver::Error;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// A program's last line of output has no newline yet.
static IS_MID_LINE: AtomicBool = AtomicBool::new(false);

/// Standard output, for a running program.
pub struct ProgramOutput;

impl Write for ProgramOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = io::stdout().write(bytes)?;
        bytes[..length].last().inspect(|&&last| IS_MID_LINE.store(last != b'\n', Ordering::Relaxed));
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}

/// Returns what to write so that a message starts on a line of its own after a program's output.
pub fn line_break() -> &'static str {
    if IS_MID_LINE.swap(false, Ordering::Relaxed) { "\n" } else { "" }
}

/// Writes `bytes` to standard output as they are.
pub fn write(bytes: &[u8]) -> Result<(), Error> {
    finish(io::stdout().lock(), bytes)
}

/// Writes text that may hold colours to standard output.
pub fn print(text: &str) -> Result<(), Error> {
    finish(anstream::stdout().lock(), text.as_bytes())
}

fn finish(mut output: impl Write, bytes: &[u8]) -> Result<(), Error> {
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes text that may hold colours to standard error. If that fails, there is nowhere to say so.
pub fn tell(text: &str) {
    let start = if io::stdout().is_terminal() && io::stderr().is_terminal() { line_break() } else { "" };
    let _ = anstream::stderr().write_all([start, text].concat().as_bytes());
}

pub fn diagnose(diagnostic: &Diagnostic) {
    tell(&(diagnostic.coloured() + "\n"));
}

/// Makes a progress bar on standard error. It is hidden unless that is a terminal.
pub fn progress(steps: usize) -> ProgressBar {
    let is_plain = AutoStream::choice(&io::stderr()) == ColorChoice::Never;
    let template = if is_plain { "{bar:40} {pos}/{len} {wide_msg}" } else { "{bar:40.green} {pos}/{len} {wide_msg}" };
    ProgressBar::new(steps as u64).with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}

/// Formats `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}
