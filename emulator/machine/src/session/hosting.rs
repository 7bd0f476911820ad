//! A session's input and output: pushed in and taken out by hand, or through a [`Host`].

use std::io::{self, ErrorKind};

use mipskit_diagnostics::Diagnostic;

use super::{Event, Session};
use crate::{Host, Outcome, Output, Report};

/// What a shell shows for a program that `SIGPIPE` has ended.
pub const CLOSED_PIPE_STATUS: u8 = 141;
/// Output is shown this often, so that a program stuck in a loop still shows what it has printed.
const INSTRUCTIONS_PER_SLICE: u64 = 1 << 21;
/// A program that polls a live keyboard gets new keys, and shows its output, this often.
const INSTRUCTIONS_PER_LIVE_SLICE: u64 = 1 << 16;

impl Session<'_> {
    /// Adds to the program's standard input.
    pub fn push_input(&mut self, bytes: &[u8]) {
        if !self.is_recording {
            self.system.console.input.forget_the_past();
        }
        self.system.console.input.push(bytes, self.machine.counts().instructions);
        self.progress.wanted = None;
    }

    /// Says that no more input will come.
    pub fn end_input(&mut self) {
        self.system.console.input.end();
        self.progress.wanted = None;
    }

    /// Returns what the program has printed and what has been said about it, since the last call.
    pub fn take_output(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.system.console.queue)
    }

    /// Shows the output so far on `host`, and then does there what `event` asks for.
    pub fn attend(&mut self, event: Event, host: &mut dyn Host) {
        self.show_output(host);
        host.watch(self, event);
        match event {
            _ if self.has_ended() => return,
            Event::NeedsInput(wanted) => match host.read(wanted) {
                bytes if bytes.is_empty() => {
                    host.watch(self, Event::Tick);
                    self.end_input();
                }
                bytes => self.push_input(&bytes),
            },
            Event::Sleep(time) => host.wait(time),
            Event::Tick | Event::Stopped | Event::Violation | Event::Ended => {}
        }
        if self.system.console.has_polled {
            self.push_input(&host.typed_keys());
        }
    }

    /// Runs for a short while on `host`, and tells what ended that.
    pub fn run_slice(&mut self, host: &mut dyn Host) -> Event {
        let event = match self.system.console.has_polled {
            true => self.run_for(INSTRUCTIONS_PER_LIVE_SLICE),
            false => self.run_for_about(INSTRUCTIONS_PER_SLICE),
        };
        self.attend(event, host);
        if self.has_ended() { Event::Ended } else { event }
    }

    pub fn run_to_end(&mut self, host: &mut dyn Host) {
        while self.run_slice(host) != Event::Ended {}
    }

    pub(crate) fn show_output(&mut self, host: &mut dyn Host) {
        let mut written = Ok(());
        for output in self.take_output() {
            match output {
                Output::Stdout(bytes) => written = written.and_then(|()| host.write_stdout(&bytes)),
                Output::Stderr(bytes) => written = written.and_then(|()| host.write_stderr(&bytes)),
                Output::Message(diagnostic) => host.diagnose(diagnostic),
            }
        }
        // A fault, a violation or a limit says more about the run than a failed write does.
        if let Err(error) = written
            && self.progress.report.outcome == Outcome::Exit
        {
            self.end_for_lost_output(&error, host);
        }
    }

    fn end_for_lost_output(&mut self, error: &io::Error, host: &mut dyn Host) {
        let report = &mut self.progress.report;
        self.progress.has_ended = true;
        if error.kind() == ErrorKind::BrokenPipe {
            report.exit = CLOSED_PIPE_STATUS;
            return;
        }
        let diagnostic = Diagnostic::error(format!("cannot write the program's output: {error}"));
        (report.outcome, report.exit) = (Outcome::Error, 0);
        report.errors = Report::of_errors(std::slice::from_ref(&diagnostic)).errors;
        host.diagnose(diagnostic);
    }
}
