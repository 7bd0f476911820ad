//! A wrapper around a host, which intercepts its messages.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use mipskit_diagnostics::Diagnostic;
use mipskit_machine::host::FileSystem;
use mipskit_machine::{Event, Host, Session, Wanted};

/// Passes everything on to `host` except messages. Those go to `diagnose`, which may pass them on itself.
pub struct Tap<'a, F: FnMut(&mut dyn Host, Diagnostic)> {
    pub host: &'a mut dyn Host,
    pub diagnose: F,
}

impl<F: FnMut(&mut dyn Host, Diagnostic)> Host for Tap<'_, F> {
    fn read(&mut self, wanted: Wanted) -> Vec<u8> {
        self.host.read(wanted)
    }

    fn write_stdout(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.host.write_stdout(bytes)
    }

    fn write_stderr(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.host.write_stderr(bytes)
    }

    fn diagnose(&mut self, diagnostic: Diagnostic) {
        (self.diagnose)(self.host, diagnostic);
    }

    fn file_system(&self, allowed_folders: &[PathBuf]) -> Result<Box<dyn FileSystem>, String> {
        self.host.file_system(allowed_folders)
    }

    fn is_live(&self) -> bool {
        self.host.is_live()
    }

    fn typed_keys(&mut self) -> Vec<u8> {
        self.host.typed_keys()
    }

    fn wait(&mut self, time: Duration) {
        self.host.wait(time);
    }

    fn watch(&mut self, session: &Session, event: Event) {
        self.host.watch(session, event);
    }
}
